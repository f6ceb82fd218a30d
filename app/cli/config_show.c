#include "app/cli/config_show.h"

#include "app/cli/config_change.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "base/text.h"
#include "policy/paths/expand.h"
#include "supervisor/setup/save.h"

#define NO_SOURCE "default"

struct view {
    struct setup setup;
    const char *project; /* the run's, or NULL */
    bool is_here_only;
    json_t *saved; /* the user's file */
    char *file;
};

static void view_free(struct view *view)
{
    setup_free(&view->setup);
    json_decref(view->saved);
    free(view->file);
}

#define auto_view CLEANUP(view_free) struct view

static int view_open(struct view *view, const struct arguments *arguments, struct error *error)
{
    const struct strv *projects = &view->setup.policy.projects;
    int r = load_from_options(setup_load, &view->setup, arguments, error);

    if (r < 0)
        return r;
    r = config_choose_project(&view->setup, arguments, &view->project, error);
    if (r < 0)
        return r;
    if (projects->count)
        view->project = projects->items[0];
    view->is_here_only = option_value(arguments, "here");
    view->file = settings_path(&view->setup.world);
    return saved_settings_read(&view->setup.world, &view->saved, error);
}

const struct entries *config_entries(const struct settings *settings, const struct key *key)
{
    if (key->type != KEY_LIST)
        return NULL;
    return (const void *)((const char *)settings + key->offset);
}

void config_spell_value(struct buf *out, const json_t *value)
{
    auto_free char *text = json_to_bytes(value);

    if (!text)
        text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    buf_add_text(out, text_or(text, ""));
}

static json_t *choice_at(const char *choices, int index)
{
    while (index-- > 0)
        choices = strchr(choices, '|') + 1;
    return json_stringn(choices, strcspn(choices, "|"));
}

static json_t *plain_number(double number)
{
    json_int_t whole = (json_int_t)number;

    if ((double)whole == number)
        return json_integer(whole);
    return json_real(number);
}

static json_t *single_value(const struct view *view, const struct key *key)
{
    const struct settings *settings = &view->setup.settings;
    const void *field = (const char *)settings + key->offset;

    if (text_equal(key->name, "git") && view->project)
        return json_boolean(settings_open_git(settings, view->project));
    switch (key->type) {
    case KEY_SWITCH:
        return json_boolean(*(const bool *)field);
    case KEY_CHOICE:
        return choice_at(key->choices, *(const int *)field);
    case KEY_GATE:
        return choice_at(key->choices, *(const int *)field == NETWORK_NONE);
    case KEY_SECONDS:
    case KEY_NUMBER:
        return plain_number(*(const double *)field);
    default:
        return json_bytes(*(char *const *)field);
    }
}

/* Each of these gives {"value", "source"}. That of a list also has "entries", with the same two for each. */

static json_t *describe(json_t *value, const char *source)
{
    return json_pack("{so? so}", "value", value, "source", json_bytes(text_or(source, NO_SOURCE)));
}

static json_t *describe_empty_list(void)
{
    return json_pack("{s[] ss s[]}", "value", "source", NO_SOURCE, "entries");
}

static void add_entry(json_t *list, json_t *value, const char *source)
{
    json_array_append(json_object_get(list, "value"), value);
    json_object_set_new(list, "source", json_bytes(source));
    json_array_append_new(json_object_get(list, "entries"), describe(value, source));
}

static json_t *describe_entries(const struct view *view, const struct entries *entries)
{
    json_t *list = describe_empty_list();

    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];

        if (!view->is_here_only || (entry->project && entry->layer == LAYER_USER))
            add_entry(list, json_bytes(entry->text), entry->source);
    }
    return list;
}

static json_t *describe_key(const struct view *view, const struct key *key)
{
    const struct settings *settings = &view->setup.settings;
    const struct key *holder = key;

    if (key->type == KEY_LIST)
        return describe_entries(view, config_entries(settings, key));
    if (view->is_here_only)
        return describe(settings_stored_value(&view->setup.world, view->saved, view->project, key->name), view->file);
    if (key->type == KEY_GATE)
        holder = settings_key("net");
    return describe(single_value(view, key), settings_source(settings, holder)->name);
}

static bool has_value(const json_t *described)
{
    const json_t *value = json_object_get(described, "value");

    if (json_is_array(value))
        return json_array_size(value) > 0;
    return !json_is_null(value);
}

static void print_row(const char *key, const json_t *described)
{
    auto_free char *source = json_to_bytes(json_object_get(described, "source"));
    auto_buf value = { 0 };

    if (has_value(described))
        config_spell_value(&value, json_object_get(described, "value"));
    else
        buf_add_text(&value, "(none)");
    print_line("%-21s %-24s  %s", key, buf_text(&value), text_or(source, ""));
}

static void print_rows(json_t *all)
{
    const json_t *described;
    const char *key;

    json_object_foreach(all, key, described) {
        const json_t *entries = json_object_get(described, "entries");

        if (json_array_size(entries) == 0)
            print_row(key, described);
        for (size_t i = 0; i < json_array_size(entries); i++)
            print_row(key, json_array_get(entries, i));
    }
}

static int print_json(const json_t *value, struct error *error)
{
    int r = json_print(value);

    if (r < 0)
        return fail_with_cause(error, r, "cannot print the settings");
    return 0;
}

int config_show(const struct arguments *arguments, struct error *error)
{
    auto_json *all = json_object();
    auto_view view = { 0 };
    int r = view_open(&view, arguments, error);

    if (r < 0)
        return r;
    for (const struct key *key = settings_keys; key->name; key++) {
        auto_json *described = describe_key(&view, key);

        if (view.is_here_only && !has_value(described))
            continue;
        if (json_object_set(all, key->name, described) < 0)
            return fail_with_cause(error, -ENOMEM, "cannot print the settings");
    }
    if (option_value(arguments, "json"))
        return print_json(all, error);
    print_rows(all);
    return 0;
}

static void print_value(const json_t *value)
{
    auto_buf text = { 0 };

    config_spell_value(&text, value);
    print_line("%s", buf_text(&text));
}

int config_get(const struct arguments *arguments, const struct key *key, struct error *error)
{
    auto_json *described = NULL;
    auto_view view = { 0 };
    const json_t *value;
    int r = view_open(&view, arguments, error);

    if (r < 0)
        return r;
    described = describe_key(&view, key);
    value = json_object_get(described, "value");
    if (!value)
        return fail_with_cause(error, -ENOMEM, "cannot print the settings");
    if (json_is_null(value))
        return 1;
    if (option_value(arguments, "json"))
        return print_json(described, error);
    if (!json_is_array(value))
        print_value(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        print_value(json_array_get(value, i));
    return 0;
}
