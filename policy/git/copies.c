/* New contents that are harmless because the user has the very same elsewhere. */
#include <limits.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"
#include "policy/git/judgement.h"
#include "policy/secrets/env_files.h"

/* Whether the user has the very same at `path`, where no run can have put it. */
static bool is_copy_of(const struct judgement *judgement, const char *path)
{
    const struct guarded_update *update = judgement->update;
    auto_free char *resolved = NULL;
    auto_buf original = { 0 };
    char target[PATH_MAX];

    if (path && !text_equal(path, update->path))
        resolved = resolve_firmly(judgement, "/", path);
    if (!resolved)
        return false;
    if (update->is_link)
        return judgement->world->read_link(path, target, sizeof(target)) == 0 &&
               text_equal(target, buf_text(update->after));
    return !policy_allows(judgement->policy, resolved, NEED_CONTENT) &&
           judgement->world->read_file(resolved, MAX_COMPARED, &original) == 0 && buf_equal(&original, update->after);
}

/* Any command can make a `.git`, so what counts is that the project's own file is protected for the same reason. */
static bool is_as_in_project(const struct judgement *judgement, const char *project, const char *name)
{
    auto_free char *path = path_join(project, name);
    struct ruling ruling;

    if (!path)
        return false;
    ruling = policy_judge(judgement->policy, path, NEED_CONTENT);
    return ruling.verdict == VERDICT_DENY && ruling.cause == CAUSE_RULE &&
           ruling.rule->subject == judgement->update->rule->subject && is_copy_of(judgement, path);
}

/* Runs in the main work tree keep the same names read-only. Other hooks may be this work tree's alone. */
static bool is_protected_everywhere(const struct guarded_update *update)
{
    const struct ruling ruling = { .cause = CAUSE_RULE, .rule = update->rule };

    return update->rule->subject == SUBJECT_TOOL_SETTINGS || is_husky_wrapper(&ruling, update->path);
}

/* A linked work tree gets the settings and the hooks that the project has, or that its main work tree has. */
bool is_as_in_main_work_tree(const struct judgement *judgement)
{
    const char *path = judgement->update->path, *project = policy_project_of(judgement->policy, path);
    auto_free char *top = path_parent(path), *main_top = NULL, *original = NULL;

    if (!project || !top)
        return false;
    for (; !text_equal(top, project); path_cut_name(top)) {
        auto_free char *pointer = path_join(top, ".git");

        if (pointer && judgement->world->kind(pointer) == FILE_PLAIN)
            return is_as_in_project(judgement, project, path_below(path, top));
    }
    if (is_protected_everywhere(judgement->update))
        main_top = locate_shared_git_directory(judgement->world, project);
    if (!main_top || !text_equal(path_name(main_top), ".git"))
        return false;
    path_cut_name(main_top);
    original = path_join(main_top, path_below(path, project));
    return is_copy_of(judgement, original);
}

/* `git init` and `git clone` copy the hooks of the user's template. */
bool is_from_template(const struct judgement *judgement)
{
    const struct world *world = judgement->world;
    const char *template = trusted_variable(world, "GIT_TEMPLATE_DIR");
    auto_free char *name = format_text("%s/%s", path_name(judgement->folder), path_name(judgement->update->path));
    auto_free char *folder = NULL, *original = NULL;
    auto_git_settings user = { 0 };

    if (!template && read_user_git_settings(world, NULL, &user) < 0)
        return false;
    for (size_t i = 0; i < user.count; i++)
        if (text_equal(user.items[i].key, "init.templatedir"))
            template = user.items[i].value;
    if (template)
        folder = git_config_path(world, "/", template);
    if (folder && name)
        original = path_join(folder, name);
    return is_copy_of(judgement, original);
}
