#include "supervisor/isolate/other_work_trees.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"
#include "policy/paths/anchor.h"

/* With the real text, git would work there, and see every file as deleted. */
#define STAND_IN "This work tree is not in stile's container.\n"

static bool make_stand_in(struct mount_tree *tree, const char *dot_git)
{
    int r;

    if (!text_equal(path_name(dot_git), ".git"))
        return false;
    r = mount_tree_make_file(tree, dot_git, STAND_IN);
    *tree->error->text = '\0';
    return r == 0 || r == -EEXIST;
}

/* `folder` is the work tree's own, in the git directory. */
static int add_work_tree(struct mount_tree *tree, const char *folder)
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
    if (!links.count && (mount_tree_is_project(tree, dot_git) || make_stand_in(tree, dot_git)))
        return 0;
    return mount_tree_add_rule(tree, EFFECT_READ_ONLY, SUBJECT_OTHER, "of a work tree that the container lacks",
                               folder);
}

static int add_for_project(struct mount_tree *tree, const char *project)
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

        r = folder ? add_work_tree(tree, folder) : -ENOMEM;
    }
    return r;
}

int other_work_trees_add(struct mount_tree *tree)
{
    const struct strv *projects = &tree->setup->policy.projects;
    int r = 0;

    for (size_t i = 0; r == 0 && i < projects->count; i++)
        r = add_for_project(tree, projects->items[i]);
    return r;
}
