/* The runs, newest first and a page at a time, and what tells that they have changed. */
#include "app/web/handlers.h"
#include "app/web/history.h"
#include "app/web/search.h"
#include "base/text.h"

#define ROWS_AT_A_TIME 200

/* For so long, a run with no log yet may be about to write one. */
#define STARTING_SECONDS 10

static bool is_under_way(const struct run_facts *facts)
{
    if (facts->flags & RUN_HAS_EMPTY_LOG)
        return time(NULL) - run_id_time(facts->id).tv_sec < STARTING_SECONDS;
    return facts->flags & RUN_IS_LIVE;
}

int get_activity(struct call *call, struct error *error)
{
    const char *latest = "", *latest_undo = "", *oldest = "";
    json_int_t count = 0;
    auto_json *live = json_array();
    auto_history(history);
    int r = history_open(&history, call, error);

    if (r < 0)
        return r;
    for (size_t i = 0; i < history.index.count; i++) {
        const struct index_entry *entry = &history.index.entries[i];

        if (entry->is_gone)
            continue;
        if (!count++)
            oldest = entry->id;
        if (is_under_way(entry->facts))
            json_array_append_new(live, json_string(entry->id));
        else if (*run_text(entry->facts, RUN_UNDOES))
            latest_undo = entry->id;
        if (!(entry->facts->flags & RUN_HAS_EMPTY_LOG))
            latest = entry->id;
    }
    return call_reply(call, error, "{sO sI ss ss ss}", "live", live, "count", count, "oldest", oldest, "latest", latest,
                      "latestUndo", latest_undo);
}

int get_timeline(struct call *call, struct error *error)
{
    const char *before = call_text(call, "before"), *text = call_text(call, "text");
    const char *from = text_or(call_text(call, "from"), ""), *also = text_or(call_text(call, "also"), "");
    auto_json *rows = json_array();
    bool has_more = false;
    auto_history(history);
    int r = history_open(&history, call, error);

    if (r < 0)
        return r;
    for (size_t i = history.index.count; i-- > 0 && !has_more;) {
        struct index_entry *entry = &history.index.entries[i];

        if ((before && strcmp(entry->id, before) >= 0) ||
            (strcmp(entry->id, from) < 0 && !word_in_list(entry->id, also)))
            continue;
        if (!history_has(&history, entry) || (text && !run_mentions(&history.setup.world, entry->facts, text)))
            continue;
        has_more = json_array_size(rows) == ROWS_AT_A_TIME;
        if (!has_more && json_array_append_new(rows, history_row(&history, entry)) < 0)
            return fail_with_cause(error, -ENOMEM, "cannot list the runs");
    }
    return call_reply(call, error, "{sO sb}", "rows", rows, "hasMore", has_more);
}
