#include "app/cli/log_list.h"

#include "app/cli/history.h"
#include "base/output.h"
#include "base/text.h"
#include "store/runs/path_keys.h"
#include "supervisor/wording/refusals.h"

/* As much of a task's name as tells an agent's ids apart. */
#define SHORT_TASK_LENGTH 8

struct lister {
    const struct list_request *request;
    const struct setup *setup;
    struct number_map named_by_undos; /* only these runs can be undone */
    struct buf line;
};

static void lister_free(struct lister *lister)
{
    number_map_free(&lister->named_by_undos);
    buf_free(&lister->line);
}

static int note_undo(struct lister *lister, const struct run_facts *facts)
{
    for (const char *at = run_text(facts, RUN_UNDOES), *end; (end = strchr(at, ' ')); at = end + 1)
        if (end - at == RUN_ID_SIZE - 1 && !number_map_add(&lister->named_by_undos, run_id_key(at)))
            return -ENOMEM;
    return 0;
}

static enum run_standing standing_of(const struct lister *lister, const struct run_facts *facts)
{
    if (!number_map_find(&lister->named_by_undos, run_id_key(facts->id)))
        return RUN_STANDS;
    return run_standing_read(&lister->setup->world, facts->id);
}

static int print_object(const struct lister *lister, const struct index_entry *entry)
{
    const struct run_facts *facts = entry->facts;
    auto_close int folder = store_open_run(&lister->setup->world, entry->id);
    auto_json *start = store_read_start(folder), *end = store_read_exit(folder);
    auto_json *object = json_pack("{so sb sO* sO* sO* sO* sO* sO* sO*}", "run", json_bytes(entry->id), "live",
                                  (facts->flags & RUN_IS_LIVE) != 0, "time", json_object_get(start, "time"), "cwd",
                                  json_object_get(start, "cwd"), "argv", json_object_get(start, "argv"), "undoes",
                                  json_object_get(start, "undoes"), "status", json_object_get(end, "status"), "outcome",
                                  json_object_get(end, "outcome"), "where", json_object_get(end, "where"));
    enum run_standing standing = standing_of(lister, facts);

    json_object_update_new(object,
                           json_pack("{sI sI sO* sO* sO*}", "changes", (json_int_t)facts->changes, "refusals",
                                     (json_int_t)facts->refusals, "task", json_object_get(start, "task"), "agent",
                                     json_object_get(start, "agent"), "tool", json_object_get(start, "tool")));
    if (run_passed_limit(facts))
        json_object_set_new(object, "limit", json_string(run_passed_limit(facts)));
    if (entry->turn)
        json_object_set_new(object, "turn", json_integer(entry->turn));
    if (standing != RUN_STANDS)
        json_object_set_new(object, "undone", json_string(standing == RUN_UNDONE ? "all" : "part"));
    return json_print(object);
}

/* An edit is its tool and its files. */
static void describe_command(struct buf *out, const struct setup *setup, const struct run_facts *facts)
{
    const char *command = run_text(facts, RUN_COMMAND), *tool = run_text(facts, RUN_TOOL);

    buf_add_text(out, *tool ? tool : command);
    for (const char *end; *tool && (end = strchr(command, '\n')); command = end + 1) {
        auto_free char *path = strndup(command, (size_t)(end - command));

        if (path)
            buf_printf(out, " %s", shown_path(setup, path));
    }
}

static const char *edit_state(int status)
{
    if (status == EDIT_STATUS_ASKED)
        return "edit asked";
    if (status)
        return "edit refused";
    return "edit";
}

static void add_state(struct buf *line, const struct run_facts *facts)
{
    const char *outcome = run_text(facts, RUN_OUTCOME);
    size_t end = line->length + strlen("signaled 130");

    if (!*outcome)
        buf_add_text(line, facts->flags & RUN_IS_LIVE ? "live" : "killed");
    else if (*run_text(facts, RUN_TOOL))
        buf_add_text(line, edit_state(facts->status));
    else
        buf_printf(line, "%s %d", outcome, facts->status);
    while (line->length < end && !line->failed)
        buf_add_char(line, ' ');
}

static void add_marks(const struct lister *lister, const struct run_facts *facts, struct buf *line)
{
    static const char standings[] = { [RUN_STANDS] = '*', [RUN_PARTLY_UNDONE] = 'p', [RUN_UNDONE] = 'u' };
    char marks[] = "       ";

    if (facts->changes)
        marks[2] = standings[standing_of(lister, facts)];
    if (facts->refusals)
        marks[3] = '!';
    if (facts->flags & RUN_PASSED_MEMORY_LIMIT)
        marks[4] = 'M';
    if (facts->flags & RUN_PASSED_PROCESS_LIMIT)
        marks[4] = 'P';
    if (facts->flags & RUN_IS_LIVE)
        marks[4] = '&';
    buf_add_text(line, marks);
}

static void add_turn(const struct lister *lister, const struct index_entry *entry, struct buf *line)
{
    const char *task = run_text(entry->facts, RUN_TASK);
    size_t length = strnlen(task, SHORT_TASK_LENGTH);

    /* Not in the middle of a character. */
    while ((task[length] & 0xC0) == 0x80)
        length++;
    if (lister->request->range->task.key)
        buf_printf(line, "turn %u  ", entry->turn);
    else if (entry->turn)
        buf_printf(line, "[%.*s turn %u]  ", (int)length, task, entry->turn);
}

static int print_row(struct lister *lister, const struct index_entry *entry)
{
    const struct run_facts *facts = entry->facts;
    struct buf *line = &lister->line;
    bool is_elsewhere = lister->request->all || index_kinship(lister->request->index, facts) != KIN_SAME;

    buf_cut(line, 0);
    add_state(line, facts);
    add_marks(lister, facts, line);
    add_turn(lister, entry, line);
    describe_command(line, lister->setup, facts);
    if (facts->flags & RUN_ENDED_OUTSIDE)
        buf_add_text(line, " (outside)");
    if (is_elsewhere && *run_text(facts, RUN_CWD))
        buf_printf(line, " (in %s)", run_text(facts, RUN_CWD));
    print_line("%s  %s", entry->id, buf_text(line));
    return buf_status(line);
}

static int print_run(struct lister *lister, const struct index_entry *entry)
{
    auto_log_reader reader = { .fd = -1 };
    auto_close int folder = -1;
    struct error error;

    if (entry->facts->flags & RUN_IS_UNREADABLE) {
        folder = store_open_run(&lister->setup->world, entry->id);
        if (log_reader_open(&reader, folder, entry->id, &error) < 0)
            log_notice("%s", error.text);
        return 0;
    }
    if (lister->request->json)
        return print_object(lister, entry);
    return print_row(lister, entry);
}

int list_stored_runs(const struct list_request *request, struct error *error)
{
    struct run_index *index = request->index;
    CLEANUP(lister_free) struct lister lister = { .request = request, .setup = index->setup };
    auto_path_search search = { .setup = index->setup, .paths = request->paths };
    auto_tasks tasks = { 0 };
    int r = 0;

    /* That numbers the turns. */
    if (!request->range->task.key)
        r = tasks_read(index, &tasks, error);
    if (r < 0)
        return r;
    /* Whoever reads only the first lines ends this process before it is done. */
    history_save(index);
    for (size_t i = index->count; r >= 0 && i-- > 0 && !ferror(stdout);) {
        struct index_entry *entry = &index->entries[i];

        if (entry->is_gone)
            continue;
        r = note_undo(&lister, entry->facts);
        if (r == 0)
            r = range_has(request->range, index, entry, error);
        if (r > 0 && request->paths->count)
            r = path_search_matches(&search, entry->facts);
        if (r > 0)
            r = print_run(&lister, entry);
    }
    if (r < 0)
        return fail_with_cause(error, r, "cannot list the runs in stile's state folder");
    return 0;
}
