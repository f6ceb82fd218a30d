/* stile config set. */
#include "app/cli/commands.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "base/text.h"
#include "policy/paths/expand.h"
#include "policy/settings/setup.h"
#include "policy/settings/spelling.h"
#include "supervisor/platform.h"
#include "supervisor/setup/save.h"
#include "supervisor/setup/user_settings.h"

static int find_key(const char *name, const struct key **ret, struct error *error)
{
    const struct key *key = settings_key(name);
    char nearest[MAX_KEY_NAME];

    if (!key) {
        settings_nearest_key(name, false, nearest);
        return fail(error, -EINVAL, "unknown key \"%.80s\"; the nearest is \"%s\"", name, nearest);
    }
    if (!key_holds_one_value(key))
        return fail(error, -EINVAL, "\"%s\" holds a list, and stile config set takes only a key with one value", name);
    *ret = key;
    return 0;
}

/* Gives `text` as the file would hold it, and sets the key in `wanted`. */
static int read_value(const struct key *key, const char *text, struct settings *wanted, json_t **ret,
                      struct error *error)
{
    struct value value = { .text = text, .source = "stile config" };
    auto_json *json = NULL;
    struct error cause;

    if (key->type == KEY_SWITCH) {
        if (!word_in_list(text, "true false"))
            return fail(error, -EINVAL, "\"%s\" takes true or false, not \"%.80s\"", key->name, text);
        json = json_boolean(text_equal(text, "true"));
        value.number = json_is_true(json);
    } else if (key->type == KEY_SECONDS || key->type == KEY_NUMBER) {
        json = json_loads(text, JSON_DECODE_ANY, NULL);
        value.number = json_is_number(json) ? json_number_value(json) : -1;
    } else {
        json = json_bytes(text);
    }
    if (settings_set(wanted, key, &value, &cause) < 0)
        return fail(error, -EINVAL, "\"%s\" %.300s", key->name, cause.text);
    *ret = json_incref(json);
    return 0;
}

/* Sets `*ret` to NULL for a setting that is for all projects. */
static int choose_project(const struct setup *setup, const struct arguments *arguments, const struct key *key,
                          const char **ret, struct error *error)
{
    const struct strv *projects = &setup->policy.projects;

    *ret = NULL;
    if (!option_value(arguments, "here") && !option_value(arguments, "project"))
        return 0;
    if (key->spans_projects)
        return fail(error, -EINVAL, "\"%s\" cannot be set for one project", key->name);
    if (projects->count == 0)
        return fail(error, -ENOENT, "there is no project here; go to one, or name it with --project DIR");
    if (projects->count > 1)
        return fail(error, -EINVAL, "stile config takes --project only once");
    *ret = projects->items[0];
    return 0;
}

static bool has_taken_effect(const struct setup *setup, const struct key *key, const struct settings *wanted)
{
    const struct strv *projects = &setup->policy.projects;

    if (text_equal(key->name, "git") && projects->count)
        return settings_open_git(&setup->settings, projects->items[0]) == wanted->git;
    return key->type == KEY_GATE || settings_agree_on(&setup->settings, wanted, key);
}

static void tell_if_outranked(const struct arguments *arguments, const struct key *key, const struct settings *wanted)
{
    auto_setup setup = { 0 };
    struct error error;

    if (load_from_options(setup_load, &setup, arguments, &error) < 0)
        log_notice("%s", error.text);
    else if (!has_taken_effect(&setup, key, wanted))
        log_notice("it has no effect here, as %s outranks it",
                   text_or(settings_source(&setup.settings, key)->name, "another setting"));
}

/* The settings are not loaded first, so that this can mend a wrong value in them. */
static int set(const struct arguments *arguments, const struct key *key, const char *text, struct error *error)
{
    auto_free char *path = NULL;
    auto_setup setup = { 0 };
    auto_json *value = NULL;
    auto_settings wanted;
    const char *project;
    int r;

    settings_init(&wanted);
    r = read_value(key, text, &wanted, &value, error);
    if (r < 0)
        return r;
    r = load_from_options(setup_load_projects, &setup, arguments, error);
    if (r < 0)
        return r;
    r = choose_project(&setup, arguments, key, &project, error);
    if (r < 0)
        return r;
    r = choose_user_settings(&setup, error);
    if (r < 0)
        return r;
    r = save_value(&setup.world, project, key->name, value, error);
    if (r < 0)
        return r;
    path = settings_path(&setup.world);
    print_line("Set \"%s\" to %s for %s, in %s.", key->name, text, text_or(project, "all projects"),
               text_or(path, "your settings"));
    fflush(stdout);
    tell_if_outranked(arguments, key, &wanted);
    return 0;
}

int cmd_config(const struct arguments *arguments, struct error *error)
{
    char *const *words = arguments->operands;
    const struct key *key;
    int r;

    if (!words[0] || !text_equal(words[0], "set") || !words[1] || !words[2] || words[3])
        return fail(error, -EINVAL, "stile config takes set KEY VALUE");
    r = require_outside("change stile's settings", error);
    if (r < 0)
        return r;
    r = find_key(words[1], &key, error);
    if (r < 0)
        return r;
    return set(arguments, key, words[2], error);
}
