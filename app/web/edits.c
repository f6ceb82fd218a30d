#include "app/web/edits.h"

#include "app/actions/config_value.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/setup/save.h"

struct given_edit {
    struct settings_edit edit; /* it owns the value */
    struct typed_value typed;
    char *project, *text;
};

static void given_edit_free(struct given_edit *given)
{
    json_decref(given->edit.value);
    free(given->project);
    free(given->text);
}

#define auto_given_edit CLEANUP(given_edit_free) struct given_edit

static int read_value(struct given_edit *given, struct error *error)
{
    const struct typed_value *typed = &given->typed;
    struct settings_edit *edit = &given->edit;

    if (typed->key->spans_projects && edit->project)
        return fail(error, -EINVAL, "\"%s\" cannot be set for one project", edit->key);
    if (edit->action != EDIT_REMOVE && (edit->action == EDIT_SET) != key_holds_one_value(typed->key))
        return fail(error, -EINVAL, "\"%s\" cannot be changed in that way", edit->key);
    if (edit->action != EDIT_REMOVE && !*text_or(typed->text, ""))
        return fail(error, -EINVAL, "the value is empty");
    if (!typed->text)
        return 0;
    /* The page shows an entry as the file has it. */
    if (edit->action == EDIT_REMOVE) {
        edit->value = json_bytes(typed->text);
        if (!edit->value)
            return fail_with_cause(error, -ENOMEM, "cannot read the value");
        return 0;
    }
    if (!edit->project && config_value_is_relative(typed))
        return fail(error, -EINVAL,
                    "start the path with / or ~/; for that name in each project, with $WORKSPACE_FOLDER/");
    return config_value_read(typed, &edit->value, error);
}

static int read_edit(const struct setup *setup, const json_t *object, struct given_edit *given, struct error *error)
{
    int action = choice_index("set|add|remove", json_text(object, "action"));
    int r = config_find_key(json_text(object, "key"), &given->typed.key, error);

    if (r < 0)
        return r;
    given->project = json_to_bytes(json_object_get(object, "project"));
    given->text = json_to_bytes(json_object_get(object, "text"));
    if (action < 0)
        return fail(error, -EINVAL, "\"action\" takes set, add or remove");
    given->edit = (struct settings_edit){ .action = (enum edit_action)action,
                                          .key = given->typed.key->name,
                                          .project = given->project,
                                          .was = json_object_get(object, "was"),
                                          .may_mend = true };
    given->typed.setup = setup;
    given->typed.project = given->project;
    given->typed.text = given->text;
    /* One that is no string can only be taken out. */
    if (action == EDIT_REMOVE && !given->text)
        given->edit.value = json_deep_copy(json_object_get(object, "entry"));
    return read_value(given, error);
}

int edit_save(const struct setup *setup, const json_t *object, struct error *error)
{
    auto_given_edit given = { 0 };
    auto_settings wanted;
    int r;

    settings_init(&wanted);
    r = read_edit(setup, object, &given, error);
    if (r < 0)
        return r;
    if (given.edit.action != EDIT_REMOVE)
        r = config_value_check(&given.typed, given.edit.value, &wanted, error);
    if (r < 0)
        return r;
    return save_edit(&setup->world, &given.edit, error);
}

bool edit_is_saved(const struct setup *setup, const json_t *saved, const json_t *object)
{
    auto_json *copy = json_deep_copy(saved);
    auto_given_edit given = { 0 };
    struct error unused;

    return copy && read_edit(setup, object, &given, &unused) == 0 &&
           settings_edit_apply(&setup->world, copy, &given.edit) == 0;
}

/* False if the edit has no project left to be saved for. */
static bool follow_project(json_t *edit, const char *project)
{
    auto_free char *logged = json_to_bytes(json_object_get(edit, "project")), *moved = NULL;
    auto_free char *text = json_to_bytes(json_object_get(edit, "text"));
    bool is_exception;

    if (!logged || access(logged, F_OK) == 0)
        return true;
    if (!project || !text || access(project, F_OK) < 0)
        return false;
    json_object_set_new(edit, "project", json_bytes(project));
    is_exception = *text == '!';
    if (!path_within(text + is_exception, logged))
        return true;
    moved = format_text("%s$WORKSPACE_FOLDER%s", is_exception ? "!" : "", text + is_exception + strlen(logged));
    return json_object_set_new(edit, "text", json_bytes(moved)) == 0;
}

void remedy_follow_project(json_t *remedy, const char *project)
{
    json_t *edits = json_object_get(remedy, "edits");

    for (size_t i = 0; i < json_array_size(edits); i++)
        if (!follow_project(json_array_get(edits, i), project))
            json_array_clear(edits);
}
