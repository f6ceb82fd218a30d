#include "store/runs/tasks.h"

#include "base/text.h"

#define MAX_CANDIDATES 8

static struct task *task_of(struct tasks *tasks, struct number_map *places, const struct run_facts *facts)
{
    uint64_t *place = number_map_add(places, facts->task_key);

    if (!place || (!*place && array_grow(&tasks->items, tasks->count, sizeof(struct task)) < 0))
        return NULL;
    if (!*place) {
        tasks->items[tasks->count++] = (struct task){ .key = facts->task_key, .agent = "" };
        *place = tasks->count;
    }
    return &tasks->items[*place - 1];
}

static void count_run(struct run_index *index, struct task *task, const struct run_facts *facts)
{
    if (!task->name) {
        task->name = run_text(facts, RUN_TASK);
        task->cwd = run_text(facts, RUN_CWD);
        task->started = run_id_time(facts->id).tv_sec;
    }
    if (!*task->agent)
        task->agent = run_text(facts, RUN_AGENT);
    task->last_activity = LARGER(task->last_activity, facts->last_activity);
    if (*run_text(facts, RUN_TOOL))
        task->edits++;
    else
        task->runs++;
    task->live += (facts->flags & RUN_IS_LIVE) != 0;
    task->is_here = task->is_here || index_kinship(index, facts) != KIN_NONE;
}

static int latest_first(const void *a, const void *b)
{
    const struct task *first = a, *second = b;

    if (first->last_activity != second->last_activity)
        return first->last_activity < second->last_activity ? 1 : -1;
    return strcmp(second->latest_run, first->latest_run);
}

int tasks_read(struct run_index *index, struct tasks *tasks, struct error *error)
{
    auto_number_map places = { 0 }, turns = { 0 };
    size_t stored = 0;
    int r = index_load_all(index, error);

    if (r < 0)
        return r;
    for (size_t i = 0; i < index->count; i++) {
        struct index_entry *entry = &index->entries[i];
        struct task *task;
        uint64_t *turn;

        if (!entry->facts || !entry->facts->task_key)
            continue;
        task = task_of(tasks, &places, entry->facts);
        turn = number_map_add(&turns, entry->facts->turn_key);
        if (!task || !turn)
            return fail_with_cause(error, -ENOMEM, "cannot list the tasks");
        if (!*turn)
            *turn = ++task->turns;
        entry->turn = (uint32_t)*turn;
        task->latest_run = entry->id;
        if (!entry->is_gone)
            count_run(index, task, entry->facts);
    }
    for (size_t i = 0; i < tasks->count; i++)
        if (tasks->items[i].name)
            tasks->items[stored++] = tasks->items[i];
    tasks->count = stored;
    if (stored)
        qsort(tasks->items, stored, sizeof(struct task), latest_first);
    return 0;
}

static int refuse_unknown(const struct tasks *tasks, const char *name, struct error *error)
{
    for (size_t i = 0; i < tasks->count; i++)
        if (after_prefix(tasks->items[i].name, name))
            return fail(error, -ENOENT, "task %.200s has no run in this project; it started in %.600s",
                        tasks->items[i].name, tasks->items[i].cwd);
    return fail(error, -ENOENT, "there is no task %.200s, or it was pruned; see stile task list", name);
}

int tasks_find(const struct tasks *tasks, const char *name, bool all, const struct task **ret, struct error *error)
{
    const struct task *found = NULL;
    auto_buf candidates = { 0 };
    size_t count = 0;

    if (!*name)
        return fail(error, -EINVAL, "--task needs a name; see stile task list");
    for (size_t i = 0; i < tasks->count; i++) {
        const struct task *task = &tasks->items[i];

        /* The whole name of another project's task must not be taken for the start of one of this project's. */
        if (text_equal(task->name, name) && !all && !task->is_here)
            return refuse_unknown(&(struct tasks){ &tasks->items[i], 1 }, name, error);
        if (text_equal(task->name, name)) {
            *ret = task;
            return 0;
        }
        if ((!all && !task->is_here) || !after_prefix(task->name, name))
            continue;
        found = task;
        if (++count <= MAX_CANDIDATES)
            buf_printf(&candidates, "%s%.80s", count > 1 ? ", " : "", task->name);
    }
    if (!found)
        return refuse_unknown(tasks, name, error);
    if (count > MAX_CANDIDATES)
        buf_printf(&candidates, " and %zu more", count - MAX_CANDIDATES);
    if (count > 1)
        return fail(error, -EINVAL, "more than one task starts with %.200s: %s", name, buf_text(&candidates));
    *ret = found;
    return 0;
}
