#include "supervisor/isolate/lend_leftovers.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "store/sessions/live_locks.h"
#include "store/sessions/loans.h"

bool outlasts_the_run(const struct mount_tree *tree, const char *path)
{
    return path_within(path, tree->setup->world.home) || path_within(path, "/tmp") || path_within(path, "/var/tmp");
}

bool is_lent_to_another(const struct mount_tree *tree, const char *path)
{
    return tree->keeper && live_locks_have_loan(tree->keeper->locks, path);
}

static mode_t type_on_host(const struct mount_tree *tree, const char *path)
{
    return tree->setup->world.kind(path) >= FILE_FOLDER ? S_IFDIR : S_IFREG;
}

/* Unless it is of the type `wanted`. Only an empty file or folder goes. */
static void remove_empty(const struct mount_tree *tree, const char *path, mode_t wanted)
{
    auto_close int folder = pin_parent_below(tree->root, path);
    struct stat st;

    if (folder < 0 || fstatat(folder, path_name(path), &st, AT_SYMLINK_NOFOLLOW) < 0 ||
        (st.st_mode & S_IFMT) == wanted || is_lent_to_another(tree, path))
        return;
    if (S_ISREG(st.st_mode) && !st.st_size)
        unlinkat(folder, path_name(path), 0);
    else if (S_ISDIR(st.st_mode))
        unlinkat(folder, path_name(path), AT_REMOVEDIR);
}

/* The link or file of this run's that is lent where `path` has one of the folders above it, or NULL. */
static const char *loan_above(const struct mount_tree *tree, const char *path)
{
    for (size_t i = 0; i < tree->lent_links.count; i++)
        if (path_within(path, tree->lent_links.items[i]) && !text_equal(path, tree->lent_links.items[i]))
            return tree->lent_links.items[i];
    for (size_t i = 0; i < tree->lent.count; i++)
        if (path_within(path, tree->lent.items[i]) && !text_equal(path, tree->lent.items[i]) &&
            type_on_host(tree, tree->lent.items[i]) != S_IFDIR)
            return tree->lent.items[i];
    return NULL;
}

/* The session may have stored files through a link that leads to something in its own folders. */
static bool is_link_of_use(const struct mount_tree *tree, const char *path, const char *target)
{
    auto_close int pin = -1;

    if (strv_contains(&tree->lent_links, path)) {
        auto_free char *present = realpath(path, NULL);

        return present && text_equal(present, target);
    }
    if (path_holds_any(path, &tree->lent) || path_holds_any(path, &tree->lent_links) || !outlasts_the_run(tree, target))
        return false;
    pin = pin_below(tree->root, target);
    return pin >= 0;
}

/* Returns whether it is gone. Whatever the session has put in its place stays. */
static bool clear_link(const struct mount_tree *tree, const char *path, const char *target, bool is_in_the_way)
{
    auto_close int folder = pin_parent_below(tree->root, path);
    char found[PATH_MAX];

    if (folder < 0 || read_link_at(folder, path_name(path), found, sizeof(found)) < 0 || !text_equal(found, target))
        return true;
    if (!is_in_the_way && is_link_of_use(tree, path, target))
        return false;
    return unlinkat(folder, path_name(path), 0) == 0;
}

static void remove_empty_up_to(const struct mount_tree *tree, const char *path, const char *top)
{
    auto_free char *at = strdup(path);

    for (; at && !text_equal(at, top); path_cut_name(at))
        remove_empty(tree, at, 0);
}

static void clear_loan(const struct mount_tree *tree, const char *path, const char *target)
{
    const char *above = loan_above(tree, path);
    bool is_gone = above;

    if (is_lent_to_another(tree, path))
        return;
    if (*target)
        is_gone = clear_link(tree, path, target, above);
    if (above)
        remove_empty_up_to(tree, path, above);
    if (is_gone)
        session_loan_forget(tree->store, path, target);
}

int lend_clear_leftovers(struct mount_tree *tree)
{
    auto_strv paths = { 0 }, targets = { 0 };
    int r = 0;

    if (tree->keeper)
        r = session_loans_list(tree->store, &paths, &targets);
    if (r == 0 && paths.count) {
        r = live_locks_take_turn(tree->keeper->locks);
        for (size_t i = 0; r == 0 && i < paths.count; i++)
            clear_loan(tree, paths.items[i], targets.items[i]);
        live_locks_end_turn(tree->keeper->locks);
    }
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot clear away what the session was lent before");
    return 0;
}

/* Since an earlier run was lent it, the host may have made it a thing of another type. */
static int claim_path(const struct mount_tree *tree, const char *path, mode_t type)
{
    auto_free char *above = strdup(path);

    if (!above)
        return -ENOMEM;
    if (!outlasts_the_run(tree, path) || mount_tree_is_project(tree, path))
        return 0;
    for (path_cut_name(above); above[1] && outlasts_the_run(tree, above); path_cut_name(above))
        remove_empty(tree, above, S_IFDIR);
    remove_empty(tree, path, type);
    return live_locks_begin_loan(tree->keeper->locks, path);
}

int lend_claim_paths(struct mount_tree *tree)
{
    int r;

    if (!tree->keeper || !tree->lent.count)
        return 0;
    r = live_locks_take_turn(tree->keeper->locks);
    for (size_t i = 0; r == 0 && i < tree->lent.count; i++)
        r = claim_path(tree, tree->lent.items[i], type_on_host(tree, tree->lent.items[i]));
    /* A link can be mounted on a file, which may be the session's own. */
    for (size_t i = 0; r == 0 && i < tree->lent_links.count; i++)
        r = claim_path(tree, tree->lent_links.items[i], S_IFREG);
    live_locks_end_turn(tree->keeper->locks);
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot lock the session %s", session_name(tree->session));
    return 0;
}
