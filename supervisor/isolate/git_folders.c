#include "supervisor/isolate/git_folders.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"

/* In a policy that starts empty, the only grant is the one for a git directory that points back. */
static int add_for_project(const struct setup *setup, const char *project, const char *state, struct strv *folders)
{
    CLEANUP(policy_free) struct policy trial = { 0 };
    struct world world = setup->world;
    int r = policy_init(&trial);

    world.warn = warn_nobody;
    if (r < 0)
        return r;
    r = open_git_directories(&trial, &world, project);
    for (size_t i = 0; r == 0 && i < trial.count; i++) {
        const char *path = trial.rules[i].path;

        if (trial.rules[i].effect == EFFECT_READ_WRITE && !policy_project_of(&setup->policy, path) &&
            !path_within(world.home, path) && !path_within(state, path) && !strv_contains(folders, path))
            r = strv_add(folders, path);
    }
    return r;
}

int find_git_folders(const struct setup *setup, const char *state, struct strv *folders)
{
    const struct strv *projects = &setup->policy.projects;
    int r = 0;

    for (size_t i = 0; r == 0 && i < projects->count; i++) {
        auto_free char *pointer = path_join(projects->items[i], ".git");

        if (!pointer)
            return -ENOMEM;
        if (setup->world.kind(pointer) != FILE_FOLDER && setup->world.kind(pointer) != FILE_ABSENT)
            r = add_for_project(setup, projects->items[i], state, folders);
    }
    strv_sort(folders);
    return r;
}
