#include "supervisor/isolate/other_work_trees.h"

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"
#include "policy/paths/anchor.h"
#include "supervisor/isolate/lend_leftovers.h"

/* With the real text, git would work there, and see every file as deleted. */
#define STAND_IN "This work tree is not in stile's container.\n"

/* In the session's folder: the paths of the latest run's stand-ins, each ended by a NUL. */
#define LIST "stand-ins"
#define MAX_LIST (1 << 20)

static bool make_stand_in(struct mount_tree *tree, const char *dot_git, struct strv *stand_ins)
{
    int r;

    if (!text_equal(path_name(dot_git), ".git"))
        return false;
    r = mount_tree_make_file(tree, dot_git, STAND_IN);
    *tree->error->text = '\0';
    return (r == 0 || r == -EEXIST) && strv_add(stand_ins, dot_git) >= 0;
}

/* `folder` is the work tree's own, in the git directory. */
static int add_work_tree(struct mount_tree *tree, const char *folder, struct strv *stand_ins)
{
    const struct world *world = &tree->setup->world;
    auto_free char *named = git_read_pointer(world, folder, "gitdir", ""), *dot_git = NULL;
    auto_strv links = { 0 };
    int r;

    if (!named)
        return 0;
    r = resolve_links(world, folder, named, &links, &dot_git);
    if (r < 0)
        return r;
    if (world->kind(dot_git) == FILE_ABSENT)
        return 0;
    if (!links.count && (mount_tree_is_project(tree, dot_git) || make_stand_in(tree, dot_git, stand_ins)))
        return 0;
    return mount_tree_add_rule(tree, EFFECT_READ_ONLY, SUBJECT_OTHER, "of a work tree that the container lacks",
                               folder);
}

static int add_for_project(struct mount_tree *tree, const char *project, struct strv *stand_ins)
{
    auto_free char *shared = locate_shared_git_directory(&tree->setup->world, project), *all = NULL;
    auto_strv names = { 0 };
    int r = 0;

    if (shared)
        all = path_join(shared, "worktrees");
    if (!all)
        return -ENOMEM;
    if (mount_tree_is_project(tree, all))
        tree->setup->world.list(all, &names);
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *folder = path_join(all, names.items[i]);

        r = folder ? add_work_tree(tree, folder, stand_ins) : -ENOMEM;
    }
    return r;
}

/* Whatever the session has put in its place stays. */
static void remove_stand_in(const struct mount_tree *tree, const char *dot_git)
{
    auto_free char *work_tree = path_parent(dot_git);
    auto_close int file = open_file_below(tree->root, dot_git), folder = -1, parent = -1;
    auto_buf text = { 0 };

    if (!work_tree || file < 0 || read_all(file, sizeof(STAND_IN), &text) < 0 || !text_equal(buf_text(&text), STAND_IN))
        return;
    folder = pin_below(tree->root, work_tree);
    parent = pin_parent_below(tree->root, work_tree);
    if (folder >= 0 && parent >= 0 && unlinkat(folder, ".git", 0) == 0 && !is_lent_to_another(tree, work_tree))
        unlinkat(parent, path_name(work_tree), AT_REMOVEDIR);
}

/* A session's own folders outlast the run, and git makes no work tree where a stand-in is. */
static int remove_stale(struct mount_tree *tree, const struct strv *stand_ins)
{
    auto_buf earlier = { 0 }, present = { 0 };
    auto_strv listed = { 0 };
    int r;

    read_file_at(tree->store, LIST, MAX_LIST, &earlier);
    r = strv_add_packed(&listed, &earlier);
    if (r < 0)
        return r;
    for (size_t i = 0; i < listed.count; i++)
        if (!strv_contains(stand_ins, listed.items[i]))
            remove_stand_in(tree, listed.items[i]);
    for (size_t i = 0; i < stand_ins->count; i++)
        buf_add(&present, stand_ins->items[i], strlen(stand_ins->items[i]) + 1);
    if (present.failed)
        r = -ENOMEM;
    else if (!buf_equal(&earlier, &present))
        r = replace_file_at(tree->store, LIST, present.data, present.length, 0600);
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot write %s/" LIST, tree->session->path);
    return 0;
}

int other_work_trees_add(struct mount_tree *tree)
{
    const struct strv *projects = &tree->setup->policy.projects;
    auto_strv stand_ins = { 0 };
    int r = 0;

    for (size_t i = 0; r == 0 && i < projects->count; i++)
        r = add_for_project(tree, projects->items[i], &stand_ins);
    if (r < 0)
        return r;
    return remove_stale(tree, &stand_ins);
}
