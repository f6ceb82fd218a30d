#include "packaging/schema.h"

#include "packaging/describe.h"
#include "policy/settings/file.h"
#include "policy/settings/numbers.h"
#include "policy/settings/sections.h"

static json_t *choice_list(const char *choices)
{
    json_t *list = json_array();

    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        json_array_append_new(list, json_stringn(choices, length));
    }
    return list;
}

static json_t *text_schema(void)
{
    return json_pack("{ss ss}", "type", "string", "pattern", "[^ \t]");
}

static json_t *size_schema(double initial)
{
    static const char pattern[] = "^[0-9]*\\.?[0-9]+ ?([KMGTkmgt]([Ii]?[Bb])?|[Bb](ytes)?)?$";

    return json_pack("{s[{ss ss} {ss sI sI} {si}] sI}", "anyOf", "type", "string", "pattern", pattern, "type", "number",
                     "minimum", (json_int_t)SMALLEST_SIZE, "maximum", (json_int_t)LARGEST_SIZE, "const", 0, "default",
                     (json_int_t)initial);
}

static json_t *type_schema(const struct key *key, const void *initial)
{
    json_t *choices;

    switch (key->type) {
    case KEY_LIST:
        return json_pack("{ss so si}", "type", "array", "items", text_schema(), "maxItems", MAX_LIST_ENTRIES);
    case KEY_SWITCH:
        return json_pack("{ss sb}", "type", "boolean", "default", *(const bool *)initial);
    case KEY_CHOICE:
    case KEY_GATE:
        choices = choice_list(key->choices);
        return json_pack("{so sO}", "enum", choices, "default", json_array_get(choices, *(const int *)initial));
    case KEY_SECONDS:
    case KEY_NUMBER:
        return json_pack("{ss si si si}", "type", "number", "minimum", 0, "maximum", MAX_SECONDS, "default",
                         (int)*(const double *)initial);
    case KEY_COUNT:
        return json_pack("{ss si si si}", "type", "integer", "minimum", 0, "maximum", LARGEST_COUNT, "default",
                         (int)*(const double *)initial);
    case KEY_SIZE:
        return size_schema(*(const double *)initial);
    case KEY_TEXT:
        return text_schema();
    }
    return NULL;
}

json_t *key_schema(const struct key *key)
{
    auto_json *schema = json_pack("{ss}", "description", key->help);
    struct settings initial;

    settings_init(&initial);
    if (json_object_update_new(schema, type_schema(key, (char *)&initial + key->offset)) < 0)
        return NULL;
    return json_incref(schema);
}

static json_t *object_schema(void)
{
    return json_pack("{ss sb s{}}", "type", "object", "additionalProperties", false, "properties");
}

static int add_key(json_t *members, const struct key *key)
{
    const char *dot = strchr(key->name, '.');

    if (dot) {
        size_t length = (size_t)(dot - key->name);

        if (!json_object_getn(members, key->name, length))
            json_object_setn_new(members, key->name, length, object_schema());
        members = json_object_get(json_object_getn(members, key->name, length), "properties");
    }
    return json_object_set_new(members, dot ? dot + 1 : key->name, key_schema(key));
}

static json_t *projects_schema(void)
{
    auto_json *section = object_schema();

    for (const struct key *key = settings_keys; key->name; key++)
        if (!key->spans_projects && add_key(json_object_get(section, "properties"), key) < 0)
            return NULL;
    return json_pack("{ss ss si s{ss} sO}", "description", "Settings for single projects, each under its path.", "type",
                     "object", "maxProperties", MAX_LIST_ENTRIES, "propertyNames", "pattern", "^(/|~/|~$)",
                     "additionalProperties", section);
}

int print_schema(void)
{
    auto_json *root =
        json_pack("{ss ss}", "$schema", "http://json-schema.org/draft-07/schema#", "title", "stile's settings");
    int r = json_object_update_new(root, object_schema());
    json_t *members = json_object_get(root, "properties");

    if (r == 0)
        r = json_object_update_new(members, json_pack("{s{ss ss} s{ss si}}", "$schema", "description",
                                                      "Where an editor finds this schema. stile ignores it.", "type",
                                                      "string", "version", "description", "The format of the file.",
                                                      "const", SETTINGS_VERSION));
    for (const struct key *key = settings_keys; r == 0 && key->name; key++)
        r = add_key(members, key);
    if (r == 0)
        r = json_object_set_new(members, PROJECTS_KEY, projects_schema());
    if (r < 0 || json_dumpf(root, stdout, JSON_INDENT(2)) < 0)
        return -EINVAL;
    putchar('\n');
    return 0;
}
