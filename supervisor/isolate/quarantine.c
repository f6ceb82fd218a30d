/* The tree of --mode quarantine: the host read-only, overlays where the user could write, the real project on top. */
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/isolate/mount_tree.h"

/* Past this many entries, a folder is not searched for places of the user's. */
#define MAX_SEARCHED 64

/* An ordinary user's folders outside the home are looked for among the entries of these. */
static const char *const searched[] = {
    "/",          "/home",          "/media",   "/mnt",     "/opt", "/srv",      "/var",
    "/usr/local", "/usr/local/lib", "/var/lib", "/var/www", "/run", "/run/user", "/usr/local/share",
    "/var/cache", "/var/log"
};

static const char *const kernel_folders[] = { "/dev", "/proc", "/sys" };

static bool is_kernel_path(const char *path)
{
    for (size_t i = 0; i < COUNT(kernel_folders); i++)
        if (path_within(path, kernel_folders[i]))
            return !path_within(path, "/dev/shm");
    return false;
}

/* access() leaves out the capabilities that an ordinary user has for now. */
static bool is_writable_folder(const char *path, struct stat *st)
{
    return lstat(path, st) == 0 && S_ISDIR(st->st_mode) && access(path, W_OK | X_OK) == 0;
}

/* Adds the highest folder from which a change at `place` can be copied up: one with only the user's own below it. */
static int add_top(struct strv *tops, const char *place)
{
    char path[PATH_MAX], parent[PATH_MAX];
    struct stat st, above;

    copy_text(path, sizeof(path), place);
    while (!text_equal(path, "/") && (lstat(path, &st) < 0 || S_ISREG(st.st_mode)))
        path_cut_name(path);
    if (is_kernel_path(path) || !is_writable_folder(path, &st))
        return 0;
    while (!text_equal(path, "/") && st.st_uid == geteuid() && st.st_gid == getegid()) {
        copy_text(parent, sizeof(parent), path);
        path_cut_name(parent);
        if (!is_writable_folder(parent, &above) || above.st_dev != st.st_dev)
            break;
        copy_text(path, sizeof(path), parent);
        st = above;
    }
    if (strv_contains(tops, path))
        return 0;
    return strv_add(tops, path);
}

static int add_entries(struct strv *tops, const char *folder)
{
    auto_strv names = { 0 };
    struct stat st;
    int r = 0;

    list_folder_at(AT_FDCWD, folder, &names);
    for (size_t i = 0; r == 0 && names.count <= MAX_SEARCHED && i < names.count; i++) {
        auto_free char *path = path_join(folder, names.items[i]);

        if (path && is_writable_folder(path, &st))
            r = add_top(tops, path);
    }
    return r;
}

/* A toolchain that the user installed, wherever it lies, is on the PATH. */
static int add_search_path(struct strv *tops)
{
    const char *search_path = getenv("PATH");
    auto_free char *listed = strdup(text_or(search_path, ""));
    int r = 0;

    if (!listed)
        r = -ENOMEM;
    for (char *rest = listed, *folder; r == 0 && (folder = strsep(&rest, ":"));) {
        auto_free char *real = NULL;

        if (*folder == '/' && access(folder, W_OK) == 0)
            real = realpath(folder, NULL);
        if (real)
            r = add_top(tops, real);
    }
    return r;
}

static int find_user_places(const struct mount_tree *tree, struct strv *tops)
{
    const struct policy *policy = &tree->setup->policy;
    const char *home = tree->setup->world.home;
    int r = session_layers(tree->session, tops);

    if (r < 0)
        return r;
    r = add_top(tops, home);
    for (size_t i = 0; r == 0 && i < policy->count; i++) {
        const struct rule *rule = &policy->rules[i];
        bool usual = rule->origin == ORIGIN_DEFAULT && path_within(rule->path, home);

        if (rule->effect == EFFECT_READ_WRITE && !usual)
            r = add_top(tops, rule->path);
    }
    for (size_t i = 0; r == 0 && i < COUNT(searched); i++)
        r = add_entries(tops, searched[i]);
    if (r < 0)
        return r;
    return add_search_path(tops);
}

/* Root can write anywhere, and can lay an overlay over a whole mount. */
static int find_mounts(struct strv *tops)
{
    auto_fclose FILE *table = fopen("/proc/self/mounts", "re");
    int r;

    if (!table)
        return last_error();
    r = strv_add(tops, "/");
    for (const struct mntent *entry; r == 0 && (entry = getmntent(table));)
        if (!is_kernel_path(entry->mnt_dir) && !strv_contains(tops, entry->mnt_dir))
            r = strv_add(tops, entry->mnt_dir);
    return r;
}

/* Outside the projects the overlays protect the host, so only what the user asked for and stile's own files stay. */
static bool still_applies(const struct mount_tree *tree, const struct rule *rule)
{
    if (mount_tree_is_project(tree, rule->path) || is_kernel_path(rule->path))
        return true;
    return rule->effect != EFFECT_READ_WRITE && rule->origin != ORIGIN_DEFAULT;
}

static int keep_read_only(struct mount_tree *tree, const char *path, const char *why)
{
    /* The broker lets a process write a few of its own files in /proc. */
    int r = mount_tree_bind(tree, path, path, text_equal(path, "/proc") ? 0 : MOUNT_ATTR_RDONLY);

    if (r < 0)
        return r;
    return mount_tree_add_rule(tree, EFFECT_READ_ONLY, SUBJECT_OTHER, why, path);
}

static int open_up(struct mount_tree *tree, const char *path)
{
    bool temporary = word_in_list(path, "/tmp /var/tmp /dev/shm");
    int r = mount_tree_add_rule(tree, EFFECT_OPENING, SUBJECT_OTHER, "the quarantine", path);

    if (r < 0)
        return r;
    return mount_tree_add_rule(tree, EFFECT_READ_WRITE, temporary ? SUBJECT_SHARED_TEMPORARY : SUBJECT_OTHER,
                               "the quarantine", path);
}

/* The host may have removed a folder since it was found, or the session in an earlier run. */
static int unless_gone(const char *path, int r)
{
    if (r == -ENOENT && !text_equal(path, "/"))
        return 0;
    return r;
}

/* In a user namespace no overlay can lie over a folder with a mount below it. Its subfolders get one each. */
static int cover_for_user(struct mount_tree *tree, const char *path, int depth, size_t *count)
{
    auto_strv names = { 0 };
    struct stat st;
    int r;

    if (mount_tree_is_project(tree, path) || is_kernel_path(path) || !is_writable_folder(path, &st))
        return 0;
    r = mount_tree_overlay(tree, path);
    *count += r == 0;
    if (r < 0 && r != -EINVAL)
        return unless_gone(path, r);
    if (r != -EINVAL)
        return open_up(tree, path);
    r = 0;
    if (depth < 2)
        list_folder_at(AT_FDCWD, path, &names);
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *inner = path_join(path, names.items[i]);

        if (!inner)
            return -ENOMEM;
        r = cover_for_user(tree, inner, depth + 1, count);
    }
    return r;
}

static int cover_for_root(struct mount_tree *tree, const char *path, size_t *count)
{
    struct stat st;
    int r;

    if (mount_tree_is_project(tree, path) || lstat(path, &st) < 0)
        return 0;
    r = is_writable_folder(path, &st) ? mount_tree_overlay(tree, path) : -EINVAL;
    *count += r == 0;
    if (r == -EINVAL)
        r = keep_read_only(tree, path, "no overlay can lie over it");
    else if (r == 0)
        r = open_up(tree, path);
    for (size_t i = 0; r == 0 && text_equal(path, "/") && i < COUNT(kernel_folders); i++)
        r = keep_read_only(tree, kernel_folders[i], "it belongs to the kernel");
    return unless_gone(path, r);
}

static int cover_host(struct mount_tree *tree)
{
    auto_strv tops = { 0 };
    size_t count = 0;
    int r;

    if (tree->owns_one_id)
        r = find_user_places(tree, &tops);
    else
        r = find_mounts(&tops);
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot find the folders to put under quarantine");
    strv_sort(&tops);
    mount_tree_sift_rules(tree, still_applies);
    if (tree->owns_one_id)
        r = mount_tree_bind(tree, "/", "/", MOUNT_ATTR_RDONLY);
    if (r < 0)
        return r;
    if (tree->owns_one_id)
        r = keep_read_only(tree, "/proc", "it belongs to the kernel");
    for (size_t i = 0; r == 0 && i < tops.count; i++)
        if (!i || !text_equal(tops.items[i], tops.items[i - 1])) {
            if (tree->owns_one_id)
                r = cover_for_user(tree, tops.items[i], 0, &count);
            else
                r = cover_for_root(tree, tops.items[i], &count);
        }
    /* With no overlay at all this would be no quarantine. The latest refusal is described. */
    if (r >= 0 && !count)
        return -EINVAL;
    return r;
}

/* A socket that is seen through an overlay leads nowhere, so each that the user has allowed is put on top. */
static int show_sockets(struct mount_tree *tree)
{
    const struct policy *policy = &tree->setup->policy;
    struct stat st;
    int r = 0;

    for (size_t i = 0; r == 0 && i < policy->count; i++) {
        const char *path = policy->rules[i].path;
        auto_close int there = -1;

        if (policy->rules[i].effect == EFFECT_SOCKET)
            there = pin_below(tree->root, path);
        if (there >= 0 && lstat(path, &st) == 0 && S_ISSOCK(st.st_mode) && !mount_tree_is_project(tree, path))
            r = mount_tree_bind(tree, path, path, MOUNT_ATTR_RDONLY);
    }
    return r;
}

int build_quarantine(struct mount_tree *tree)
{
    auto_free char *sessions = path_parent(tree->session->path);
    int r;

    if (!sessions)
        return -ENOMEM;
    r = cover_host(tree);
    if (r < 0)
        return r;
    r = mount_tree_bind_projects(tree);
    if (r < 0)
        return r;
    r = show_sockets(tree);
    if (r < 0)
        return r;
    /* An overlay must not be asked for its own upper folder, and no session reads another. */
    r = mount_tree_bind(tree, tree->state, tree->state, MOUNT_ATTR_RDONLY);
    if (r < 0)
        return r;
    return mount_tree_mount(tree, "tmpfs", sessions, MS_RDONLY, "mode=755");
}
