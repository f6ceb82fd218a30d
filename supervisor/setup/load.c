#include "supervisor/setup/load.h"

#include <fcntl.h>
#include <limits.h>

#include "base/io.h"
#include "base/os/host.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/git/nested.h"
#include "policy/paths/defaults.h"
#include "policy/paths/project.h"
#include "policy/settings/build.h"
#include "policy/settings/file.h"
#include "policy/settings/foreign/foreign.h"
#include "policy/settings/hosts.h"
#include "policy/settings/numbers.h"
#include "store/runs/made_repositories.h"
#include "supervisor/platform.h"
#include "supervisor/setup/host_world.h"
#include "supervisor/setup/installation.h"
#include "supervisor/setup/user_settings.h"

/* `file` lacks only its text. */
static int apply_text(struct setup *setup, struct settings_file file, const struct buf *text, int outcome,
                      struct error *error)
{
    const char *name = file.name;

    file.text = buf_text(text);
    file.length = text->length;
    file.projects = &setup->policy.projects;
    if (outcome == -EFBIG)
        return fail(error, outcome, "%s: a settings file may hold at most 1 MiB", name);
    if (outcome == -EINVAL)
        return fail(error, outcome, "%s: settings must be a regular file", name);
    if (outcome < 0)
        return fail_with_cause(error, outcome, "cannot read the settings in %s", name);
    if (file.may_be_foreign)
        return settings_apply_any_format(&setup->settings, &setup->world, &file, error);
    return settings_apply(&setup->settings, &setup->world, &file, error);
}

static int apply_if_present(struct setup *setup, struct settings_file file, struct error *error)
{
    auto_buf text = { 0 };
    int r = read_file_at(AT_FDCWD, file.name, MAX_SETTINGS_SIZE, &text);

    if (r == -ENOENT || r == -ENOTDIR)
        return 0;
    return apply_text(setup, file, &text, r, error);
}

static int apply_project_file(struct setup *setup, const char *project, struct error *error)
{
    auto_free char *name = path_join(project, ".stile.json");

    if (!name)
        return fail_with_cause(error, -ENOMEM, "cannot read the settings");
    return apply_if_present(setup, (struct settings_file){ .name = name, .project = project }, error);
}

static int apply_user_files(struct setup *setup, struct error *error)
{
    const struct world *world = &setup->world;
    int r = choose_user_settings(setup, error);

    if (r < 0)
        return r;
    r = apply_if_present(setup, (struct settings_file){ .name = world->settings }, error);
    if (r < 0)
        return r;
    if (world->other_settings)
        r = apply_if_present(setup, (struct settings_file){ .name = world->other_settings, .only_tightens = true },
                             error);
    return r;
}

/* It may be a pipe, as in --policy <(...). */
static int apply_named(struct setup *setup, const char *name, struct error *error)
{
    auto_close int fd = open(name, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    auto_buf text = { 0 };
    int r;

    if (fd < 0)
        r = last_error();
    else
        r = read_all(fd, MAX_SETTINGS_SIZE, &text);
    /* What a failed generator leaves. Taken for no settings, it would drop the rules that were meant. */
    if (r >= 0 && text.length == 0)
        return fail(error, -EINVAL, "%s: the policy is empty; for one with no settings, write {}", name);
    return apply_text(setup, (struct settings_file){ .name = name, .may_be_foreign = true }, &text, r, error);
}

static int apply_option(struct setup *setup, const struct setting_option *option, struct error *error)
{
    const struct key *key = settings_key(option->key);
    char source[32], *end = NULL;
    struct value value = {
        .text = option->value, .number = !after_prefix(option->name, "no-"), .source = source, .layer = LAYER_OPTION
    };
    struct error cause;
    int r;

    snprintf(source, sizeof(source), "--%s", option->name);
    if (key_holds_number(key)) {
        value.number = strtod(option->value, &end);
        if (end == option->value || *end)
            value.number = -1;
    }
    r = settings_set(&setup->settings, key, &value, &cause);
    if (r < 0)
        return fail(error, r, "%s %.300s", source, cause.text);
    return 0;
}

static int apply_options(struct setup *setup, const struct setup_request *request, struct error *error)
{
    for (size_t i = 0; i < request->option_count; i++) {
        int r = apply_option(setup, &request->options[i], error);

        if (r < 0)
            return r;
    }
    return settings_close_for_allowed_hosts(&setup->settings, error);
}

/* The files of enclosing work trees count too, or a .git planted in a subfolder would shake off their rules. */
static int apply_project(struct setup *setup, const char *project, struct error *error)
{
    char folder[PATH_MAX];
    int r = apply_project_file(setup, project, error);

    copy_text(folder, sizeof(folder), project);
    for (path_cut_name(folder); r == 0 && !path_within(setup->world.home, folder); path_cut_name(folder))
        if (is_work_tree(&setup->world, folder))
            r = apply_project_file(setup, folder, error);
    return r;
}

static int apply_layers(struct setup *setup, const struct setup_request *request, struct error *error)
{
    const struct strv *projects = &setup->policy.projects;
    int r = apply_user_files(setup, error);

    for (char *const *file = request->policy_files; r == 0 && file && *file; file++)
        r = apply_named(setup, *file, error);
    if (r < 0)
        return r;
    r = apply_options(setup, request, error);
    for (size_t i = 0; r == 0 && i < projects->count; i++)
        r = apply_project(setup, projects->items[i], error);
    return r;
}

static int start_empty(struct setup *setup, const struct setup_request *request, struct error *error)
{
    int r;

    settings_init(&setup->settings);
    r = host_world(&setup->world, error);
    if (r < 0)
        return r;
    if (request->for_macos)
        setup->world.system = SYSTEM_MACOS;
    if (policy_init(&setup->policy) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot build the policy");
    if (request->agent_loads_env_file)
        return distrust_added_variables(&setup->world, error);
    return 0;
}

int setup_imply(struct setup *setup, const char *key, struct value value, struct error *error)
{
    value.layer = LAYER_IMPLIED;
    return settings_set(&setup->settings, settings_key(key), &value, error);
}

int setup_load_closed(struct setup *setup, const struct setup_request *request, struct error *error)
{
    int r = start_empty(setup, request, error);

    if (r < 0)
        return r;
    r = setup_imply(setup, "risky", (struct value){ .text = "skip", .source = "stile's own run" }, error);
    if (r < 0)
        return r;
    r = setup_imply(setup, "ask", (struct value){ .text = "never", .source = "stile's own run" }, error);
    if (r < 0)
        return r;
    return apply_options(setup, request, error);
}

int setup_load_projects(struct setup *setup, const struct setup_request *request, struct error *error)
{
    auto_strv named = { 0 };
    int r = start_empty(setup, request, error);

    if (r < 0)
        return r;
    if (strv_add_all(&named, request->projects) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot read the options");
    r = find_projects(&setup->world, &named, &setup->policy.projects, error);
    for (size_t i = 0; r == 0 && named.count && i < setup->policy.projects.count; i++)
        r = host_read_env_files(&setup->world, setup->policy.projects.items[i], error);
    return r;
}

/* No run may write these. */
static bool list_own_files(const struct setup_request *request, struct strv *files)
{
    auto_free char *program = own_program();

    if (!program || strv_add_all(files, request->policy_files) < 0)
        return false;
    return installation_list_files(program, files) == 0;
}

static bool is_made_by_runs(void *context, const struct world *world, const char *dot_git)
{
    (void)context;
    return made_repository_is_noted(world, dot_git);
}

/* A Seatbelt profile is fixed before any of them is known. */
static int protect_nested(struct setup *setup, struct error *error)
{
    int r = 0;

    if (setup->world.system == SYSTEM_LINUX)
        r = protect_nested_repositories(&setup->policy, &setup->world, (struct repository_origin){ is_made_by_runs });
    if (r < 0)
        return fail_with_cause(error, r, "cannot build the policy");
    return 0;
}

static int load_here(struct setup *setup, const struct setup_request *request, struct error *error)
{
    auto_strv own_files = { 0 };
    int r = setup_load_projects(setup, request, error);

    if (r < 0)
        return r;
    r = apply_layers(setup, request, error);
    if (r < 0)
        return r;
    if (!list_own_files(request, &own_files))
        return fail(error, -ENOENT, "cannot find stile's own program; the sandbox needs /proc");
    r = policy_build(&setup->policy, &setup->world, &setup->settings, &own_files, error);
    if (r < 0)
        return r;
    return protect_nested(setup, error);
}

static void replace_cwd(struct world *world, char *cwd)
{
    free((char *)world->cwd);
    world->cwd = cwd;
}

/* A run that starts in / has no project. */
static int load_without_project(struct setup *setup, const struct setup_request *request, struct error *error)
{
    auto_close int here = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int r;

    if (here < 0 || chdir("/") < 0)
        return fail_with_cause(error, last_error(), "cannot use the working directory");
    r = load_here(setup, request, error);
    if (fchdir(here) < 0)
        return fail_with_cause(error, last_error(), "cannot return to the working directory");
    replace_cwd(&setup->world, getcwd(NULL, 0));
    return r;
}

int setup_load(struct setup *setup, const struct setup_request *request, struct error *error)
{
    const struct strv *projects = &setup->policy.projects;
    int r;

    if (request->for_agent && !(request->projects && *request->projects))
        r = load_without_project(setup, request, error);
    else
        r = load_here(setup, request, error);
    if (r < 0)
        return r;
    for (size_t i = 0; request->agent_loads_env_file && i < projects->count; i++) {
        r = protect_env_files(&setup->policy, &setup->world, projects->items[i]);
        if (r < 0)
            return fail_with_cause(error, r, "cannot build the policy");
    }
    if (request->has_other_cwd)
        replace_cwd(&setup->world, request->other_cwd ? strdup(request->other_cwd) : NULL);
    return 0;
}

int setup_take_over(struct setup *setup, struct setup *loaded, struct error *error)
{
    /* These rules point to the world, which is about to move. */
    policy_forget_nested(&loaded->policy);
    *setup = *loaded;
    *loaded = (struct setup){ 0 };
    setup->policy.adding = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    replace_cwd(&setup->world, getcwd(NULL, 0));
    return protect_nested(setup, error);
}
