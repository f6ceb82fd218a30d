#include "supervisor/isolate/mount_tree.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "base/os/linux/pin.h"
#include "supervisor/isolate/git_folders.h"
#include "base/os/file_tree.h"
#include "base/io.h"

/* Where the tree is put together, in the session's folder. */
#define STAGE "root"

int view_open(struct view *view)
{
    auto_free char *sessions = path_parent(view->session->path);
    int r;

    view->state = sessions ? path_parent(sessions) : NULL;
    r = view->state ? find_git_folders(view->setup, view->state, &view->git_folders) : -ENOMEM;
    if (r < 0)
        return fail_with_cause(view->error, r, "cannot find the project's git directory");
    view->store = open_folder(AT_FDCWD, view->session->path);
    if (view->store < 0)
        return fail_with_cause(view->error, view->store, "cannot open %s", view->session->path);
    return or_errno(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

void view_close(struct view *view)
{
    close_fd(&view->store);
    close_fd(&view->root);
    free(view->state);
    strv_free(&view->git_folders);
}

bool view_is_project(const struct view *view, const char *path)
{
    for (size_t i = 0; i < view->git_folders.count; i++)
        if (path_within(path, view->git_folders.items[i]))
            return true;
    return policy_project_of(&view->setup->policy, path);
}

static int pin_target(const struct view *view, const char *path)
{
    return equal(path, "/") ? make_below(view->store, STAGE) : pin_below(view->root, path);
}

static int mounted(struct view *view, const char *what, const char *path, int r)
{
    if (r == 0 && equal(path, "/")) {
        close_fd(&view->root);
        view->root = pin_below(view->store, STAGE);
        /* Or the tree would appear inside itself, with any folder above the stage. */
        r = view->root < 0 ? view->root : or_errno(mount(NULL, PIN_PATH(view->root), NULL, MS_UNBINDABLE, NULL));
    }
    return r < 0 ? fail_with_cause(view->error, r, "cannot mount %s at %s", what, path) : 0;
}

int view_bind(struct view *view, const char *source, const char *path, unsigned attributes)
{
    struct mount_attr change = { .attr_set = MOUNT_ATTR_NOSUID | attributes };
    auto_close int target = pin_target(view, path), tree = -1;
    int r = target;

    if (r >= 0)
        r = tree = or_errno(syscall(SYS_open_tree, AT_FDCWD, source, OPEN_TREE_CLONE | O_CLOEXEC | AT_RECURSIVE));
    if (r >= 0)
        r = or_errno(syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof(change)));
    if (r == 0)
        r = or_errno(syscall(SYS_move_mount, tree, "", target, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH));
    return mounted(view, source, path, r);
}

int view_mount(struct view *view, const char *type, const char *path, unsigned long flags, const char *options)
{
    auto_close int target = pin_target(view, path);

    return mounted(view, type, path,
                   target < 0 ? target : or_errno(mount(type, PIN_PATH(target), type, flags | MS_NOSUID, options)));
}

/* The top of an overlay has the mode and the owner of its upper folder. */
static int make_layer(const struct view *view, int layer, const char *path, const struct stat *st)
{
    if (mkdirat(layer, "upper", 0700) == 0) {
        if (!view->owns_one_id && fchownat(layer, "upper", st->st_uid, st->st_gid, 0) < 0)
            return last_error();
        if (fchmodat(layer, "upper", (st->st_mode & 07777) | S_IRWXU, 0) < 0)
            return last_error();
    }
    if ((symlinkat(path, layer, "path") < 0 && errno != EEXIST) ||
        (mkdirat(layer, "work", 0700) < 0 && errno != EEXIST))
        return last_error();
    /* A volatile overlay leaves a mark here that forbids the next mount. */
    return remove_tree(layer, "work/work");
}

int view_overlay(struct view *view, const char *path)
{
    auto_free char *name = layer_name(path), *options = NULL;
    auto_close int lower = or_errno(open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    auto_close int layer = name ? make_below(view->store, name) : -ENOMEM;
    struct stat st;
    int r = lower < 0 ? lower : layer < 0 ? layer : or_errno(fstat(lower, &st));

    if (r == 0)
        r = make_layer(view, layer, path, &st);
    if (r < 0)
        return fail_with_cause(view->error, r, "cannot make the session's layer over %s", path);
    /* By descriptor, so that no comma or colon needs quoting. Unless it is volatile, its end syncs the whole disk. */
    options = format_text("lowerdir=/proc/self/fd/%d,upperdir=/proc/self/fd/%d/upper,workdir=/proc/self/fd/%d/work,"
                          "userxattr,index=off,volatile",
                          lower, layer, layer);
    r = options ? view_mount(view, "overlay", path, MS_NODEV, options) : -ENOMEM;
    if (r < 0)
        error_set(view->error,
                  "cannot lay an overlay over %s: %s; this mode needs overlayfs (Linux 5.13), a folder with no mount "
                  "below it, and stile's state ($XDG_STATE_HOME) on a local file system that is no overlay itself",
                  path, strerror(-r));
    return r;
}

int view_enter(struct view *view)
{
    const char *cwd = view->setup->world.cwd;

    if (fchdir(view->root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 ||
        chdir("/") < 0)
        return fail_with_cause(view->error, last_error(), "cannot enter the session's file tree");
    if (cwd && chdir(cwd) < 0)
        return fail_with_cause(view->error, last_error(), "cannot enter %s in the session; start in the project", cwd);
    return 0;
}

void view_sift_rules(struct view *view, bool (*keeps)(const struct view *view, const struct rule *rule))
{
    struct policy *policy = &view->setup->policy;
    size_t kept = 0;

    for (size_t i = 0; i < policy->count; i++) {
        struct rule rule = policy->rules[i];
        bool on_writing =
            rule.effect == EFFECT_READ_ONLY || rule.effect == EFFECT_READ_WRITE || rule.effect == EFFECT_FIXED;

        if (!on_writing || keeps(view, &rule)) {
            policy->rules[kept++] = rule;
        } else {
            free(rule.pattern);
            free(rule.path);
        }
    }
    policy->count = kept;
}

int view_add_rule(struct view *view, enum effect effect, enum subject subject, const char *why, const char *path)
{
    int r = anchor_literally(&view->setup->policy, &(struct rule){ effect, ORIGIN_DEFAULT, subject, why }, path);

    return r < 0 ? fail_with_cause(view->error, r, "cannot build the policy") : 0;
}
