#include "app/actions/config_view.h"

#include "base/text.h"
#include "policy/paths/expand.h"
#include "policy/settings/numbers.h"
#include "supervisor/setup/save.h"

#define NO_SOURCE "default"

void config_view_free(struct config_view *view)
{
    setup_free(&view->setup);
    json_decref(view->saved);
    free(view->file);
}

int config_view_read_file(struct config_view *view, struct error *error)
{
    const struct strv *projects = &view->setup.policy.projects;

    if (projects->count)
        view->project = projects->items[0];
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

static json_t *size_value(double bytes)
{
    if (bytes == 0)
        return json_integer(0);
    return json_string(size_text((uint64_t)bytes).text);
}

static json_t *single_value(const struct config_view *view, const struct key *key)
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
    case KEY_COUNT:
        return plain_number(*(const double *)field);
    case KEY_SIZE:
        return size_value(*(const double *)field);
    default:
        return json_bytes(*(char *const *)field);
    }
}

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

static json_t *describe_entries(const struct config_view *view, const struct entries *entries)
{
    json_t *list = describe_empty_list();

    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];

        if (!view->is_here_only || (entry->project && entry->layer == LAYER_USER))
            add_entry(list, json_bytes(entry->text), entry->source);
    }
    return list;
}

json_t *config_describe_key(const struct config_view *view, const struct key *key)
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
