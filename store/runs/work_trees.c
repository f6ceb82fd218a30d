#include "store/runs/work_trees.h"

#include <limits.h>

#include "base/path.h"
#include "base/text.h"

/* The git directory that all work trees of the project's repository share, newly allocated, or NULL. */
static char *common_directory(const struct world *world, const char *project)
{
    auto_free char *dot_git = path_join(project, ".git"), *own = NULL, *common = NULL;
    auto_buf text = { 0 };
    const char *target;

    if (!dot_git)
        return NULL;
    if (world->kind(dot_git) >= FILE_FOLDER)
        return realpath(dot_git, NULL);
    if (world->read_file(dot_git, PATH_MAX, &text) < 0)
        return NULL;
    buf_cut(&text, strcspn(buf_text(&text), "\r\n"));
    target = after_prefix(buf_text(&text), "gitdir: ");
    if (target)
        own = path_join(project, target);
    if (own)
        common = realpath(own, NULL);
    if (!common)
        return NULL;
    /* A linked work tree's own is worktrees/NAME in the common one. */
    free(take_pointer(&own));
    own = path_parent(common);
    if (own && text_equal(path_name(own), "worktrees"))
        return path_parent(own);
    return take_pointer(&common);
}

static bool is_work_tree_beside(const struct world *world, const char *other, const char *project)
{
    auto_free char *ours = common_directory(world, project), *theirs = NULL;

    if (!ours)
        return false;
    theirs = common_directory(world, other);
    if (theirs)
        return text_equal(ours, theirs);
    if (world->kind(other) != FILE_ABSENT || !text_equal(path_name(ours), ".git"))
        return false;
    path_cut_name(ours);
    return path_within(other, ours);
}

bool started_in_work_tree_beside(const json_t *start, const struct setup *setup)
{
    const struct strv *ours = &setup->policy.projects;
    auto_strv theirs = { 0 };

    json_to_words(json_object_get(start, "projects"), &theirs);
    for (size_t i = 0; i < theirs.count; i++)
        for (size_t j = 0; j < ours->count; j++)
            if (is_work_tree_beside(&setup->world, theirs.items[i], ours->items[j]))
                return true;
    return false;
}
