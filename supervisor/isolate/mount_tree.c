#include "supervisor/isolate/mount_tree.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/io.h"
#include "base/os/file_tree.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "store/sessions/loans.h"
#include "supervisor/isolate/git_folders.h"

/* Where the tree is put together, in the session's folder. */
#define STAGE "root"

int mount_tree_open(struct mount_tree *tree)
{
    auto_free char *sessions = path_parent(tree->session->path);
    int r;

    if (sessions)
        tree->state = path_parent(sessions);
    else
        tree->state = NULL;
    r = tree->state ? find_git_folders(tree->setup, tree->state, &tree->git_folders) : -ENOMEM;
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot find the project's git directory");
    tree->store = open_folder(AT_FDCWD, tree->session->path);
    if (tree->store < 0)
        return fail_with_cause(tree->error, tree->store, "cannot open %s", tree->session->path);
    return or_errno(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

void mount_tree_close(struct mount_tree *tree)
{
    close_fd(&tree->store);
    close_fd(&tree->root);
    free(tree->state);
    strv_free(&tree->git_folders);
    strv_free(&tree->lent);
    strv_free(&tree->lent_links);
}

bool mount_tree_is_project(const struct mount_tree *tree, const char *path)
{
    return path_within_any(path, &tree->git_folders) || policy_project_of(&tree->setup->policy, path);
}

static int pin_target(const struct mount_tree *tree, const char *path)
{
    if (text_equal(path, "/"))
        return make_below(tree->store, STAGE);
    return pin_below(tree->root, path);
}

static int mounted(struct mount_tree *tree, const char *what, const char *path, int r)
{
    if (r == 0 && text_equal(path, "/")) {
        close_fd(&tree->root);
        tree->root = pin_below(tree->store, STAGE);
        /* Or the tree would appear inside itself, with any folder above the stage. */
        if (tree->root < 0)
            r = tree->root;
        else
            r = or_errno(mount(NULL, PIN_PATH(tree->root), NULL, MS_UNBINDABLE, NULL));
    }
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot mount %s at %s", what, path);
    return 0;
}

static int attach(int mount, int target)
{
    return or_errno(syscall(SYS_move_mount, mount, "", target, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH));
}

int mount_tree_bind(struct mount_tree *tree, const char *source, const char *path, unsigned attributes)
{
    struct mount_attr change = { .attr_set = MOUNT_ATTR_NOSUID | attributes };
    auto_close int target = pin_target(tree, path), copy = -1;
    int r = target;

    if (r >= 0)
        r = copy = or_errno(syscall(SYS_open_tree, AT_FDCWD, source, OPEN_TREE_CLONE | O_CLOEXEC | AT_RECURSIVE));
    if (r >= 0)
        r = or_errno(syscall(SYS_mount_setattr, copy, "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof(change)));
    if (r == 0)
        r = attach(copy, target);
    return mounted(tree, source, path, r);
}

int mount_tree_mount(struct mount_tree *tree, const char *type, const char *path, unsigned long flags,
                     const char *options)
{
    auto_close int target = pin_target(tree, path);

    if (target < 0)
        return mounted(tree, type, path, target);
    return mounted(tree, type, path, or_errno(mount(type, PIN_PATH(target), type, flags | MS_NOSUID, options)));
}

struct mount_option {
    const char *key, *value; /* a flag has no value */
};

/* Returns a mount that is attached nowhere. */
static int make_mount(const char *type, const struct mount_option *options, size_t count)
{
    auto_close int settings = or_errno(syscall(SYS_fsopen, type, FSOPEN_CLOEXEC));

    if (settings < 0)
        return settings;
    if (syscall(SYS_fsconfig, settings, FSCONFIG_SET_STRING, "source", type, 0) < 0)
        return last_error();
    for (size_t i = 0; i < count; i++) {
        int command = options[i].value ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG;

        if (syscall(SYS_fsconfig, settings, command, options[i].key, options[i].value, 0) < 0)
            return last_error();
    }
    if (syscall(SYS_fsconfig, settings, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
        return last_error();
    return or_errno(syscall(SYS_fsmount, settings, FSMOUNT_CLOEXEC, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV));
}

static int mount_once(struct mount_tree *tree, const char *path, const struct shared_mount *shared)
{
    auto_close int target = pin_target(tree, path), mount = -1;

    if (target < 0)
        return target;
    if (tree->keeper)
        mount = keeper_share_mount(tree->keeper, shared);
    else
        mount = shared->make(shared->context);
    if (mount < 0)
        return mount;
    return attach(mount, target);
}

static int make_memory(const void *context)
{
    (void)context;
    return make_mount("tmpfs", &(struct mount_option){ "mode", "1777" }, 1);
}

int mount_tree_share_memory(struct mount_tree *tree, const char *name, const char *path)
{
    const struct shared_mount memory = { .name = name, .make = make_memory };

    return mounted(tree, "tmpfs", path, mount_once(tree, path, &memory));
}

/* The top of an overlay has the mode and the owner of its upper folder. */
static int make_layer(const struct mount_tree *tree, int layer, const char *path, const struct stat *st)
{
    if (mkdirat(layer, "upper", 0700) == 0) {
        if (!tree->owns_one_id && fchownat(layer, "upper", st->st_uid, st->st_gid, 0) < 0)
            return last_error();
        if (fchmodat(layer, "upper", (st->st_mode & 07777) | S_IRWXU, 0) < 0)
            return last_error();
    }
    if ((symlinkat(path, layer, "path") < 0 && errno != EEXIST) ||
        (mkdirat(layer, "work", 0700) < 0 && errno != EEXIST))
        return last_error();
    return 0;
}

static int open_layer(const struct mount_tree *tree, const char *name, const char *path, int lower)
{
    auto_close int layer = -1;
    struct stat st;
    int r;

    if (fstat(lower, &st) < 0)
        return last_error();
    layer = make_below(tree->store, name);
    if (layer < 0)
        return layer;
    r = make_layer(tree, layer, path, &st);
    if (r < 0)
        return r;
    return take_fd(&layer);
}

struct overlay {
    int lower, layer;
};

static int make_overlay(const void *context)
{
    const struct overlay *overlay = context;
    /* By descriptor, so that no comma or colon needs quoting. */
    const struct pin_name lower = pin_name(overlay->lower);
    auto_free char *upper = path_join(PIN_PATH(overlay->layer), "upper");
    auto_free char *work = path_join(PIN_PATH(overlay->layer), "work");
    /* Unless it is volatile, its end syncs the whole disk. */
    const struct mount_option options[] = { { "lowerdir", lower.path }, { "upperdir", upper }, { "workdir", work },
                                            { "index", "off" },         { "userxattr" },       { "volatile" } };
    int r;

    if (!upper || !work)
        return -ENOMEM;
    /* A volatile overlay leaves a mark here that forbids the next mount. */
    r = remove_tree(overlay->layer, "work/work");
    if (r < 0)
        return r;
    return make_mount("overlay", options, COUNT(options));
}

static int mount_overlay(struct mount_tree *tree, const char *path, const char *name, struct overlay overlay)
{
    auto_free char *source = NULL;
    struct stat st;

    if (fstat(overlay.lower, &st) < 0)
        return last_error();
    source = format_text("%s-%jx-%jx", name, (uintmax_t)st.st_dev, (uintmax_t)st.st_ino);
    if (!source)
        return -ENOMEM;
    return mount_once(
        tree, path,
        &(struct shared_mount){ .name = name, .source = source, .make = make_overlay, .context = &overlay });
}

int mount_tree_overlay(struct mount_tree *tree, const char *path)
{
    auto_close int lower = or_errno(open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)), layer = -1;
    auto_free char *name = session_layer_name(path);
    int r = name ? lower : -ENOMEM;

    if (r >= 0)
        r = layer = open_layer(tree, name, path, lower);
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot make the session's layer over %s", path);
    r = mount_overlay(tree, path, path_name(name), (struct overlay){ .lower = lower, .layer = layer });
    if (r == -ESTALE && tree->keeper)
        return fail(
            tree->error, r,
            "%s has been replaced, and the session's live runs still have the old folder; end them, as stile ps "
            "lists them, or take another session",
            path);
    r = mounted(tree, "overlay", path, r);
    if (r < 0)
        error_set(tree->error,
                  "cannot lay an overlay over %s: %s; this mode needs overlayfs (Linux 5.13), a folder with no mount "
                  "below it, and stile's state ($XDG_STATE_HOME) on a local file system that is no overlay itself",
                  path, strerror(-r));
    return r;
}

int mount_tree_make_folder(struct mount_tree *tree, const char *path)
{
    auto_close int folder = make_below(tree->root, path);

    if (folder < 0)
        return fail_with_cause(tree->error, folder, "cannot make %s in the session", path);
    return 0;
}

static int make_parent(const struct mount_tree *tree, const char *path)
{
    auto_free char *parent = path_parent(path);

    if (!parent)
        return -ENOMEM;
    return make_below(tree->root, parent);
}

int mount_tree_make_file(struct mount_tree *tree, const char *path, const char *text)
{
    auto_close int folder = text ? make_parent(tree, path) : -ENOMEM, file = -1;
    int r = folder;

    if (r >= 0)
        r = file = or_errno(openat(folder, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
    if (r >= 0)
        r = write_all(file, text, strlen(text));
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot make %s in the session", path);
    return 0;
}

int mount_tree_make_link(struct mount_tree *tree, const char *path, const char *target)
{
    auto_close int folder = make_parent(tree, path);
    int r = folder;

    if (r >= 0)
        r = or_errno(symlinkat(target, folder, path_name(path)));
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot make %s in the session", path);
    return 0;
}

/* A device node in an image would lead to the host's device. */
int mount_tree_show(struct mount_tree *tree, const char *source, const char *path)
{
    unsigned attributes = MOUNT_ATTR_RDONLY | (path_within(path, "/dev") ? 0 : MOUNT_ATTR_NODEV);
    struct stat st;
    int r;

    if (stat(source, &st) < 0)
        return 0;
    if (S_ISDIR(st.st_mode))
        r = mount_tree_make_folder(tree, path);
    else
        r = mount_tree_make_file(tree, path, "");
    if (r < 0 && r != -EEXIST)
        return r;
    *tree->error->text = '\0';
    return mount_tree_bind(tree, source, path, attributes);
}

int mount_tree_show_link(struct mount_tree *tree, const char *path, const char *target)
{
    auto_close int folder = make_parent(tree, path), link = session_loan_pin_link(tree->store, path, target), copy = -1;
    int r;

    if (folder < 0 || link < 0)
        return SMALLER(folder, link);
    /* A folder's listing gives the type of the mount point. */
    r = or_errno(symlinkat(target, folder, path_name(path)));
    if (r == 0)
        r = session_loan_note(tree->store, path, target);
    if (r < 0 && r != -EEXIST)
        return r;
    copy = or_errno(syscall(SYS_open_tree, link, "", OPEN_TREE_CLONE | O_CLOEXEC | AT_EMPTY_PATH));
    if (copy < 0)
        return copy;
    return or_errno(syscall(SYS_move_mount, copy, "", folder, path_name(path), MOVE_MOUNT_F_EMPTY_PATH));
}

int mount_tree_bind_projects(struct mount_tree *tree)
{
    const struct strv *projects = &tree->setup->policy.projects;
    int r = strv_add_all(&tree->policy->real_git_folders, tree->git_folders.items);

    for (size_t i = 0; r == 0 && i < tree->git_folders.count; i++)
        r = mount_tree_bind(tree, tree->git_folders.items[i], tree->git_folders.items[i], 0);
    for (size_t i = 0; r == 0 && i < projects->count; i++) {
        r = mount_tree_bind(tree, projects->items[i], projects->items[i], 0);
        if (r < 0)
            return r;
        r = mount_tree_add_rule(tree, EFFECT_OPENING, SUBJECT_OTHER, "the project", projects->items[i]);
    }
    return r;
}

int mount_tree_enter(struct mount_tree *tree)
{
    const char *cwd = tree->setup->world.cwd;

    if (fchdir(tree->root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 ||
        chdir("/") < 0)
        return fail_with_cause(tree->error, last_error(), "cannot enter the session's file tree");
    if (cwd && chdir(cwd) < 0)
        return fail_with_cause(tree->error, last_error(), "cannot enter %s in the session; start in the project", cwd);
    return 0;
}

struct sieve {
    const struct mount_tree *tree;
    bool (*keeps)(const struct mount_tree *tree, const struct rule *rule);
};

static bool passes_sieve(const struct rule *rule, const void *context)
{
    const struct sieve *sieve = context;
    bool on_writing = rule->effect == EFFECT_READ_ONLY || rule->effect == EFFECT_READ_WRITE ||
                      rule->effect == EFFECT_FIXED || rule->effect == EFFECT_GIT_DIRECTORY;

    return !on_writing || sieve->keeps(sieve->tree, rule);
}

void mount_tree_sift_rules(struct mount_tree *tree,
                           bool (*keeps)(const struct mount_tree *tree, const struct rule *rule))
{
    policy_sift(tree->policy, passes_sieve, &(struct sieve){ .tree = tree, .keeps = keeps });
}

int mount_tree_add_rule(struct mount_tree *tree, enum effect effect, enum subject subject, const char *why,
                        const char *path)
{
    int r = anchor_literally(tree->policy, &(struct rule){ effect, ORIGIN_DEFAULT, subject, why }, path);

    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot build the policy");
    return 0;
}
