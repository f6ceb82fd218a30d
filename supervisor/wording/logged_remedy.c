#include "supervisor/wording/logged_remedy.h"

/* NULL unless all are there, as they work only together. */
static json_t *list_edits(const struct advice *advice)
{
    auto_json *list = json_array();

    if (!advice->edit_count || advice->lacks_edit)
        return NULL;
    for (size_t i = 0; i < advice->edit_count; i++) {
        const struct advised_edit *edit = &advice->edits[i];
        json_t *item = json_pack("{ss ss so so*}", "action", edit_action_name(edit->action), "key", edit->key, "text",
                                 json_bytes(edit->text), "project", json_bytes(edit->project));

        if (json_array_append_new(list, item) < 0 || (edit->project && !json_object_get(item, "project")))
            return NULL;
    }
    return json_incref(list);
}

json_t *advice_to_json(const struct advice *advice)
{
    if (!advice->lines.count)
        return NULL;
    return json_pack("{so so*}", "advice", json_strv(&advice->lines), "edits", list_edits(advice));
}
