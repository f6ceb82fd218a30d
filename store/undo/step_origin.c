#include "store/undo/step_origin.h"

#include "base/text.h"
#include "store/log/records.h"

#define MAX_COMMAND 200

static json_t *start_of(const struct world *world, const char *id)
{
    auto_close int folder = store_open_run(world, id);

    if (folder < 0)
        return NULL;
    return store_read_start(folder);
}

static void count_runs(struct buf *out, size_t count)
{
    buf_printf(out, "%zu run%s", count, count == 1 ? "" : "s");
}

static void describe_start(const json_t *start, struct step_origin *origin)
{
    auto_free char *range = json_to_bytes(json_object_get(start, "range"));

    if (range) {
        buf_add_text(&origin->title, range);
        count_runs(&origin->command, json_array_size(json_object_get(start, "covers")));
        return;
    }
    buf_printf(&origin->title, "run %s", origin->id);
    if (start)
        record_command_line(&origin->command, start);
    else
        buf_add_text(&origin->command, "(its log is gone)");
    buf_abbreviate(&origin->command, MAX_COMMAND);
}

void step_origin_find(const struct past_run *past, const struct world *world, struct step_origin *origin)
{
    const json_t *redo = json_object_get(past->start, "redo");
    auto_json *start = json_incref(past->start);

    if (past_run_is_range(past)) {
        range_describe(&past->set->range, &origin->title);
        count_runs(&origin->command, run_set_count_undone(past->set));
        return;
    }
    copy_text(origin->id, sizeof(origin->id), past->id);
    for (int i = 0; i < MAX_UNDO_CHAIN && *json_text(start, "undoes"); i++) {
        if (!origin->covers.count) {
            json_to_words(json_object_get(start, "covers"), &origin->covers);
            copy_text(origin->covered_by, sizeof(origin->covered_by), origin->id);
        }
        origin->is_undo = !origin->is_undo;
        if (json_object_get(start, "range"))
            break;
        copy_text(origin->id, sizeof(origin->id), json_text(start, "undoes"));
        json_decref(start);
        start = start_of(world, origin->id);
    }
    if (redo)
        origin->is_undo = !json_is_true(redo);
    describe_start(start, origin);
}

void step_origin_free(struct step_origin *origin)
{
    buf_free(&origin->title);
    buf_free(&origin->command);
    strv_free(&origin->covers);
}

void step_name_run(const struct world *world, const char *id, struct buf *out)
{
    auto_step_origin origin = { 0 };
    auto_past_run(past);

    buf_printf(out, "run %s", id);
    if (past_run_open(&past, world, id) < 0)
        return;
    step_origin_find(&past, world, &origin);
    buf_printf(out, " (%s)", buf_text(&origin.command));
}

/* The `undoes` of a set's undo is the run of the set that goes furthest back. */
void step_first_command(const struct world *world, const char *id, char ret[RUN_ID_SIZE])
{
    copy_text(ret, RUN_ID_SIZE, id);
    for (int i = 0; i < MAX_UNDO_CHAIN; i++) {
        auto_json *start = start_of(world, ret);

        if (!*json_text(start, "undoes"))
            return;
        copy_text(ret, RUN_ID_SIZE, json_text(start, "undoes"));
    }
}
