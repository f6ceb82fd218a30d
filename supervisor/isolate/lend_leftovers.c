#include "supervisor/isolate/lend_leftovers.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "store/sessions/links.h"
#include "store/sessions/live_locks.h"

bool outlasts_the_run(const struct mount_tree *tree, const char *path)
{
    return path_within(path, tree->setup->world.home) || path_within(path, "/tmp") || path_within(path, "/var/tmp");
}

bool others_have_loans(const struct mount_tree *tree)
{
    return tree->keeper && live_locks_have_loans(tree->keeper->locks);
}

/* The session may have stored files through a link that leads to its own folders. Any other leads nowhere by now. */
static bool is_link_of_use(const struct mount_tree *tree, const char *path, const char *target)
{
    for (size_t i = 0; i < tree->lent.count; i++)
        if (path_within(tree->lent.items[i], path))
            return false;
    for (size_t i = 0; i < tree->lent_links.count; i++)
        if (path_within(tree->lent_links.items[i], path))
            return false;
    return outlasts_the_run(tree, target);
}

/* Whatever the session has put in its place stays. */
static void remove_link(const struct mount_tree *tree, const char *path, const char *target)
{
    auto_close int folder = pin_parent_below(tree->root, path);
    char found[PATH_MAX];

    if (folder >= 0 && read_link_at(folder, path_name(path), found, sizeof(found)) == 0 && text_equal(found, target) &&
        unlinkat(folder, path_name(path), 0) < 0)
        return;
    session_link_forget_mount_point(tree->store, path, target);
}

static int remove_links(const struct mount_tree *tree)
{
    auto_strv paths = { 0 }, targets = { 0 };
    int r = session_link_list_mount_points(tree->store, &paths, &targets);

    for (size_t i = 0; r == 0 && i < paths.count; i++)
        if (!is_link_of_use(tree, paths.items[i], targets.items[i]))
            remove_link(tree, paths.items[i], targets.items[i]);
    return r;
}

/* Unless it is of that type. Only an empty file or folder goes. */
static void remove_empty(const struct mount_tree *tree, const char *path, mode_t type)
{
    auto_close int folder = pin_parent_below(tree->root, path);
    struct stat st;

    if (folder < 0 || fstatat(folder, path_name(path), &st, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    if (S_ISREG(st.st_mode) && !st.st_size && type != S_IFREG)
        unlinkat(folder, path_name(path), 0);
    else if (S_ISDIR(st.st_mode) && type != S_IFDIR)
        unlinkat(folder, path_name(path), AT_REMOVEDIR);
}

/* Since an earlier run was lent it, the host may have made it a thing of another type. */
static void make_room(const struct mount_tree *tree, const char *path, mode_t type)
{
    auto_free char *above = strdup(path);

    if (!above || !outlasts_the_run(tree, path) || mount_tree_is_project(tree, path))
        return;
    for (path_cut_name(above); above[1] && outlasts_the_run(tree, above); path_cut_name(above))
        remove_empty(tree, above, S_IFDIR);
    remove_empty(tree, path, type);
}

static int clear(const struct mount_tree *tree)
{
    int r = remove_links(tree);

    for (size_t i = 0; i < tree->lent.count; i++) {
        const char *path = tree->lent.items[i];

        make_room(tree, path, tree->setup->world.kind(path) >= FILE_FOLDER ? S_IFDIR : S_IFREG);
    }
    for (size_t i = 0; i < tree->lent_links.count; i++)
        make_room(tree, tree->lent_links.items[i], S_IFREG);
    return r;
}

int lend_clear_leftovers(struct mount_tree *tree)
{
    int r;

    if (!tree->keeper)
        return 0;
    r = live_locks_take_turn(tree->keeper->locks);
    if (r == 0 && !others_have_loans(tree))
        r = clear(tree);
    if (r == 0 && tree->lent.count)
        r = live_locks_begin_loan(tree->keeper->locks);
    live_locks_end_turn(tree->keeper->locks);
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot clear away what the session was lent before");
    return 0;
}
