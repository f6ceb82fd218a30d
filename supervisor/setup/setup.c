#include "supervisor/setup/setup.h"

#include <fcntl.h>
#include <limits.h>

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/settings/build.h"
#include "policy/paths/project.h"
#include "policy/settings/file.h"
#include "supervisor/platform/platform.h"
#include "supervisor/setup/host_world.h"
#include "supervisor/setup/user_settings.h"
#include "base/os/host.h"

/* `file` lacks only its text. */
static int apply_text(struct setup *setup, struct settings_file file, const struct buf *text, int outcome,
                      struct error *error)
{
    const char *name = file.name;

    file.text = buf_text(text);
    file.length = text->length;
    if (outcome == -EFBIG)
        return fail(error, outcome, "%s: a settings file may hold at most 1 MiB", name);
    if (outcome == -EINVAL)
        return fail(error, outcome, "%s: settings must be a regular file", name);
    if (outcome < 0)
        return fail_with_cause(error, outcome, "cannot read the settings in %s", name);
    return settings_apply(&setup->settings, &setup->world, &file, error);
}

static int apply_if_present(struct setup *setup, struct settings_file file, struct error *error)
{
    auto_buf text = { 0 };
    int r = read_file_at(AT_FDCWD, file.name, MAX_SETTINGS_SIZE, &text);

    return r == -ENOENT || r == -ENOTDIR ? 0 : apply_text(setup, file, &text, r, error);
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

    if (r == 0)
        r = apply_if_present(setup, (struct settings_file){ .name = world->settings }, error);
    if (r == 0 && world->other_settings)
        r = apply_if_present(setup, (struct settings_file){ .name = world->other_settings, .only_tightens = true },
                             error);
    return r;
}

/* It may be a pipe, as in --policy <(...). */
static int apply_named(struct setup *setup, const char *name, struct error *error)
{
    auto_close int fd = open(name, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    auto_buf text = { 0 };
    int r = fd < 0 ? last_error() : read_all(fd, MAX_SETTINGS_SIZE, &text);

    /* What a failed generator leaves. Taken for no settings, it would drop the rules that were meant. */
    if (r >= 0 && text.length == 0)
        return fail(error, -EINVAL, "%s: the policy is empty; for one with no settings, write {}", name);
    return apply_text(setup, (struct settings_file){ .name = name }, &text, r, error);
}

static int apply_option(struct setup *setup, const struct given *given, struct error *error)
{
    const struct key *key = settings_key(given->row->key);
    char source[32], *end = NULL;
    struct value value = { given->value, !after_prefix(given->row->name, "no-"), source, LAYER_OPTION };
    struct error cause;
    int r;

    snprintf(source, sizeof(source), "--%s", given->row->name);
    if (key->type == KEY_SECONDS || key->type == KEY_NUMBER) {
        value.number = strtod(given->value, &end);
        if (end == given->value || *end)
            value.number = -1;
    }
    r = settings_set(&setup->settings, key, &value, &cause);
    return r < 0 ? fail(error, r, "%s %.300s", source, cause.text) : 0;
}

static int apply_options(struct setup *setup, const struct arguments *arguments, struct error *error)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < arguments->count; i++)
        if (arguments->options[i].row->key)
            r = apply_option(setup, &arguments->options[i], error);
    return r;
}

static int collect(const struct arguments *arguments, const char *name, struct strv *values, struct error *error)
{
    for (size_t i = 0; i < arguments->count; i++)
        if (equal(arguments->options[i].row->name, name) && strv_add(values, arguments->options[i].value) < 0)
            return fail_with_cause(error, -ENOMEM, "cannot read the options");
    return 0;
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

static int apply_layers(struct setup *setup, const struct arguments *arguments, const struct strv *files,
                        struct error *error)
{
    const struct strv *projects = &setup->policy.projects;
    int r = apply_user_files(setup, error);

    for (size_t i = 0; r == 0 && i < files->count; i++)
        r = apply_named(setup, files->items[i], error);
    if (r == 0)
        r = apply_options(setup, arguments, error);
    for (size_t i = 0; r == 0 && i < projects->count; i++)
        r = apply_project(setup, projects->items[i], error);
    return r;
}

static int start_empty(struct setup *setup, struct error *error)
{
    int r = host_world(&setup->world, error);

    if (r == 0 && setup->agent_loads_env_file)
        r = distrust_added_variables(&setup->world, error);
    settings_init(&setup->settings);
    return r == 0 && policy_init(&setup->policy) < 0 ? fail_with_cause(error, -ENOMEM, "cannot build the policy") : r;
}

int setup_closed(struct setup *setup, const struct arguments *arguments, struct error *error)
{
    int r = start_empty(setup, error);

    setup->settings.risky = RISKY_SKIP;
    return r < 0 ? r : apply_options(setup, arguments, error);
}

int setup_for_history(struct setup *setup, const struct arguments *arguments, struct error *error)
{
    auto_strv named = { 0 };
    int r = start_empty(setup, error);

    if (r == 0)
        r = collect(arguments, "project", &named, error);
    if (r == 0)
        r = find_projects(&setup->world, &named, &setup->policy.projects, error);
    for (size_t i = 0; r == 0 && named.count && i < setup->policy.projects.count; i++)
        r = host_read_env_files(&setup->world, setup->policy.projects.items[i], error);
    return r;
}

int setup_load(struct setup *setup, const struct arguments *arguments, struct error *error)
{
    auto_strv own_files = { 0 };
    int r = setup_for_history(setup, arguments, error);

    if (argument(arguments, "seatbelt"))
        setup->world.system = SYSTEM_MACOS;
    if (r == 0)
        r = collect(arguments, "policy", &own_files, error);
    if (r == 0)
        r = apply_layers(setup, arguments, &own_files, error);
    if (r == 0 &&
        (strv_adopt(&own_files, own_program()) < 0 || (platform.helper_paths && platform.helper_paths(&own_files) < 0)))
        r = fail(error, -ENOENT, "cannot find stile's own program; the sandbox needs /proc");
    return r < 0 ? r : policy_build(&setup->policy, &setup->world, &setup->settings, &own_files, error);
}

bool sandbox_can_write(const struct setup *setup, const char *path)
{
    auto_free char *real = NULL;

    return *path != '/' || resolve_links(&setup->world, "/", path, NULL, &real) < 0 ||
           policy_allows(&setup->policy, real, NEED_CONTENT);
}

void setup_free(struct setup *setup)
{
    policy_free(&setup->policy);
    settings_free(&setup->settings);
    host_world_free(&setup->world);
}
