#include "app/mcp/scope.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/project.h"
#include "supervisor/setup/host_world.h"
#include "store/undo/steps.h"
#include "base/os/host.h"

static int add_option(struct arguments *arguments, struct given given)
{
    int r = array_grow(&arguments->options, arguments->count, sizeof(given));

    if (r == 0)
        arguments->options[arguments->count++] = given;
    return r;
}

static int pin_projects(struct scope *scope, const struct strv *named, struct error *error)
{
    CLEANUP(host_world_free) struct world world = { 0 };
    bool within = false;
    int r = host_world(&world, error);

    if (r == 0)
        r = find_projects(&world, named, &scope->projects, error);
    if (r < 0)
        return r;
    if (!scope->projects.count)
        return fail(error, -EINVAL, "%s is no project; start stile mcp in one, or give --project DIR",
                    world.cwd ? world.cwd : "the working directory");
    for (size_t i = 0; r == 0 && i < scope->projects.count; i++) {
        within |= world.cwd && path_within(world.cwd, scope->projects.items[i]);
        r = add_option(&scope->arguments, (struct given){ option_named("project"), scope->projects.items[i] });
    }
    if (r == 0 && !within)
        r = or_errno(chdir(scope->projects.items[0]));
    return r < 0 ? fail_with_cause(error, r, "cannot enter the project %s", scope->projects.items[0]) : 0;
}

static int check_policy_files(const struct arguments *arguments, struct error *error)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const struct given *given = &arguments->options[i];
        struct stat st;

        if (equal(given->row->name, "policy") && stat(given->value, &st) == 0 && !S_ISREG(st.st_mode))
            return fail(error, -EINVAL, "--policy %s must be a regular file, as each call reads it", given->value);
    }
    return 0;
}

int scope_open(struct scope *scope, const struct arguments *arguments, struct error *error)
{
    auto_setup setup = { 0 };
    auto_strv named = { 0 };
    int r = 0;

    for (size_t i = 0; r == 0 && i < arguments->count; i++) {
        struct given given = arguments->options[i];

        r = equal(given.row->name, "project") ? strv_add(&named, given.value) : add_option(&scope->arguments, given);
    }
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the options");
    scope->program = own_program();
    if (!scope->program)
        return fail(error, -ENOENT, "cannot find stile's own program");
    r = pin_projects(scope, &named, error);
    if (r == 0)
        r = check_policy_files(arguments, error);
    return r < 0 ? r : scope_load(scope, &setup, error);
}

void scope_free(struct scope *scope)
{
    free(scope->program);
    strv_free(&scope->projects);
    arguments_free(&scope->arguments);
}

int scope_load(const struct scope *scope, struct setup *setup, struct error *error)
{
    int r = setup_load(setup, &scope->arguments, error);

    for (size_t i = 0; r == 0 && i < scope->projects.count; i++)
        if (!strv_contains(&setup->policy.projects, scope->projects.items[i]))
            return fail(error, -ESTALE, "the project %s now leads elsewhere; have the user restart the server",
                        scope->projects.items[i]);
    return r;
}

int scope_command(const struct scope *scope, const char *command, bool all, struct strv *argv)
{
    int r = strv_add_all(argv, (char *[]){ scope->program, (char *)command, NULL });

    for (size_t i = 0; r == 0 && i < scope->arguments.count; i++) {
        const struct given *given = &scope->arguments.options[i];

        if (all || equal(given->row->name, "project"))
            r = strv_adopt(argv, format_text("--%s%s%s", given->row->name, given->row->value ? "=" : "", given->value));
    }
    return r;
}

static int refuse_stranger(const char *id, struct error *error)
{
    return fail(error, -EPERM, "run %s belongs to another project", id);
}

int scope_find_run(const struct setup *setup, const char *name, char id[RUN_ID_SIZE], struct error *error)
{
    auto_close int folder = store_find_run(setup, name, id, error);

    return folder < 0 ? folder : store_run_is_ours(folder, setup) ? 0 : refuse_stranger(id, error);
}

/* The user may have started the run with more rights than the model has, and those must not pass to it. */
static int check_node(const struct setup *setup, const struct node *node, enum need need, struct error *error)
{
    auto_buf before = { 0 }, now = { 0 };
    const char *paths[] = { path_before(node, &before) ? before.data : NULL, path_now(node, &now) ? now.data : NULL };

    if (before.failed || now.failed)
        return fail_with_cause(error, -ENOMEM, "cannot list the run's changes");
    for (size_t i = 0; i < COUNT(paths); i++)
        if (paths[i] && !policy_allows(&setup->policy, paths[i], need))
            return fail(error, -EPERM,
                        "that run changed %.700s, which is %s here; only the user can do this, with stile %s", paths[i],
                        need == NEED_READ ? "hidden" : "not writable", need == NEED_READ ? "diff" : "undo");
    return 0;
}

int scope_find_changes(const struct setup *setup, const char *name, enum need need, char id[RUN_ID_SIZE],
                       struct error *error)
{
    auto_past_run(past);
    struct step_request request = { .setup = setup, .kind = need == NEED_READ ? STEP_SHOW : STEP_UNDO, .name = name };
    int r = find_step(&request, &past, error);

    for (size_t i = 0; r == 0 && i < past.projects.count; i++)
        if (!strv_contains(&setup->policy.projects, past.projects.items[i]))
            r = refuse_stranger(past.id, error);
    if (r == 0 && !past.projects.count)
        r = refuse_stranger(past.id, error);
    for (size_t i = 0; r == 0 && i < past.story.count; i++)
        if (node_is_changed(past.story.nodes[i]))
            r = check_node(setup, past.story.nodes[i], need, error);
    if (r == 0)
        copy_text(id, RUN_ID_SIZE, past.id);
    return r;
}
