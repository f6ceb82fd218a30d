#include "app/hook/edit.h"

#include "app/hook/edit_paths.h"
#include "app/hook/edit_places.h"
#include "base/text.h"
#include "supervisor/edit/after_tool.h"
#include "supervisor/edit/before_tool.h"

/* A call, as far as it has been read. */
struct reading {
    const struct edit_tool *tool;
    struct edit_targets targets;
    struct buf exact_key, loose_key;
    struct edit_request request; /* which points into the rest */
};

static void reading_free(struct reading *reading)
{
    edit_targets_free(&reading->targets);
    buf_free(&reading->exact_key);
    buf_free(&reading->loose_key);
}

/* Without an id, a call is known by its arguments, and loosely by its first file. */
static int make_keys(const struct edit_call *call, struct reading *reading)
{
    auto_free char *arguments = NULL;

    buf_printf(&reading->loose_key, "%s\n%s\n", call->task.agent, text_or(call->task.name, ""));
    if (call->call_id && *call->call_id) {
        buf_add_text(&reading->loose_key, call->call_id);
        return buf_status(&reading->loose_key);
    }
    buf_printf(&reading->loose_key, "%s\n%s", call->tool, reading->targets.items->path);
    arguments = json_dumps(call->input, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_COMPACT);
    if (!arguments)
        return -ENOMEM;
    buf_add_text(&reading->exact_key, arguments);
    if (reading->loose_key.failed)
        return -ENOMEM;
    return buf_status(&reading->exact_key);
}

/* Returns 1, or 0 for a call that changes no file. */
static int read_call(const struct edit_call *call, struct reading *reading, struct error *error)
{
    auto_edit_names names = { 0 };
    int r;

    reading->tool = edit_tool_of(call);
    if (!reading->tool)
        return fail(error, -EINVAL, "%.80s is no edit tool of %s", call->tool, call->task.agent);
    r = edit_read_names(reading->tool, call, &names, error);
    if (r < 0)
        return r;
    r = edit_find_targets(reading->tool, call, &names, &reading->targets, error);
    if (r < 0 || !reading->targets.count)
        return r;
    for (size_t i = 0; i < reading->targets.count; i++)
        edit_find_owner(call, &reading->targets.items[i]);
    r = make_keys(call, reading);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the edit");
    reading->request = (struct edit_request){ .setup = call->setup,
                                              .task = call->task,
                                              .tool = call->tool,
                                              .keys = { .exact = buf_text(&reading->exact_key),
                                                        .loose = buf_text(&reading->loose_key) },
                                              .account = edit_read_account(reading->tool, call),
                                              .targets = reading->targets.items,
                                              .count = reading->targets.count };
    reading->request.account.has_several_files = names.written.count + names.removed.count > 1;
    return 1;
}

int edit_before(const struct edit_call *call, bool can_ask, struct buf *question, struct error *error)
{
    CLEANUP(reading_free) struct reading reading = { 0 };
    int r = read_call(call, &reading, error);

    if (r <= 0)
        return r;
    return edit_prepare(&reading.request, can_ask, question, error);
}

int edit_after(const struct edit_call *call, struct error *error)
{
    CLEANUP(reading_free) struct reading reading = { 0 };
    int r = read_call(call, &reading, error);

    /* A call that cannot be read was blocked, and the model has been told. */
    if (r < 0 && reading.tool && edit_read_account(reading.tool, call).has_failed)
        return 0;
    if (r <= 0)
        return r;
    return edit_finish(&reading.request, error);
}
