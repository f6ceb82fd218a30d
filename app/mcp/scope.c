#include "app/mcp/scope.h"

#include <sys/stat.h>

#include "base/os/host.h"
#include "base/os/token.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/project.h"
#include "policy/refusal/grants.h"
#include "store/agents/task_answers.h"
#include "supervisor/setup/host_world.h"

static bool is_in_a_project(const struct strv *projects, const char *path)
{
    return path && path_within_any(path, projects);
}

static int fix_projects(struct scope *scope, struct error *error)
{
    auto_world world = { 0 };
    int r = host_world(&world, error);

    if (r < 0)
        return r;
    r = find_projects(&world, &scope->options.projects, &scope->projects, error);
    if (r < 0)
        return r;
    if (!scope->projects.count)
        return fail(error, -EINVAL, "%s is no project; start stile mcp in one, or give --project DIR",
                    text_or(world.cwd, "the working directory"));
    scope->options.request.projects = scope->projects.items;
    if (!is_in_a_project(&scope->projects, world.cwd) && chdir(scope->projects.items[0]) < 0)
        return fail_with_cause(error, last_error(), "cannot enter the project %s", scope->projects.items[0]);
    return 0;
}

static int check_policy_files(const struct strv *files, struct error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        struct stat st;

        if (stat(files->items[i], &st) == 0 && !S_ISREG(st.st_mode))
            return fail(error, -EINVAL, "--policy %s must be a regular file, as each call reads it", files->items[i]);
    }
    return 0;
}

static int name_task(struct scope *scope, struct error *error)
{
    const char *given = text_or(getenv("STILE_TASK"), "");
    char token[RANDOM_TOKEN_SIZE];
    int r;

    if (!copy_text(scope->task, sizeof(scope->task), given))
        return fail(error, -ENAMETOOLONG, "$STILE_TASK may have at most %d bytes", MAX_TASK_NAME);
    if (*given)
        return 0;
    r = random_token(token);
    if (r < 0)
        return fail_with_cause(error, r, "cannot name the server's task");
    snprintf(scope->task, sizeof(scope->task), "mcp-%.12s", token);
    return 0;
}

int scope_open(struct scope *scope, const struct arguments *arguments, struct error *error)
{
    auto_setup setup = { 0 };
    int r = setup_options_read(&scope->options, arguments, error);

    if (r < 0)
        return r;
    scope->arguments = arguments;
    scope->program = own_program();
    if (!scope->program)
        return fail(error, -ENOENT, "cannot find stile's own program");
    r = name_task(scope, error);
    if (r < 0)
        return r;
    r = fix_projects(scope, error);
    if (r < 0)
        return r;
    r = check_policy_files(&scope->options.policy_files, error);
    if (r < 0)
        return r;
    return scope_load(scope, &setup, error);
}

void scope_free(struct scope *scope)
{
    free(scope->program);
    strv_free(&scope->projects);
    setup_options_free(&scope->options);
}

int scope_load(const struct scope *scope, struct setup *setup, struct error *error)
{
    int r = setup_load(setup, &scope->options.request, error);

    for (size_t i = 0; r == 0 && i < scope->projects.count; i++) {
        const char *project = scope->projects.items[i];
        const struct grant git = { .kind = GRANT_GIT, .path = project };

        if (!strv_contains(&setup->policy.projects, project))
            return fail(error, -ESTALE, "the project %s now leads elsewhere; have the user restart the server",
                        project);
        if (task_answer_is_stored(&setup->world, scope->task, &git))
            r = grant_apply(&setup->policy, &setup->world, &git, error);
    }
    return r;
}

static int add_option(struct strv *argv, const struct given_option *given)
{
    if (given->row->value)
        return strv_adopt(argv, format_text("--%s=%s", given->row->name, given->value));
    return strv_adopt(argv, format_text("--%s", given->row->name));
}

int scope_command(const struct scope *scope, const char *command, bool all, struct strv *argv)
{
    const struct arguments *arguments = scope->arguments;
    int r = strv_add_all(argv, (char *[]){ scope->program, (char *)command, NULL });

    for (size_t i = 0; r == 0 && all && i < arguments->count; i++)
        if (!text_equal(arguments->options[i].row->name, "project"))
            r = add_option(argv, &arguments->options[i]);
    for (size_t i = 0; r == 0 && i < scope->projects.count; i++)
        r = strv_adopt(argv, format_text("--project=%s", scope->projects.items[i]));
    return r;
}
