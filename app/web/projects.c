/* The projects that have stored runs, each with its tasks. */
#include "app/web/handlers.h"
#include "app/web/history.h"

static json_t *describe_project(const struct world *world, const char *path)
{
    return json_pack("{so sb si si s[]}", "path", json_bytes(path), "isGone", world->kind(path) < FILE_FOLDER, "runs",
                     0, "live", 0, "tasks");
}

static json_t *describe_task(const struct task *task)
{
    return json_pack("{so so sI sI sI sI}", "name", json_bytes(task->name), "agent", json_bytes(task->agent),
                     "lastActivity", (json_int_t)task->last_activity, "turns", (json_int_t)task->turns, "runs",
                     (json_int_t)task->runs + (json_int_t)task->edits, "live", (json_int_t)task->live);
}

static void count_one(json_t *project, const char *name)
{
    json_t *count = json_object_get(project, name);

    json_integer_set(count, json_integer_value(count) + 1);
}

/* `listed` gets a key for each task in each project. */
static int count_runs(const struct history *history, json_t *projects, struct number_map *listed)
{
    for (size_t i = 0; i < history->index.count; i++) {
        const struct index_entry *entry = &history->index.entries[i];
        int place;

        if (entry->is_gone)
            continue;
        place = history_project_of(history, entry->facts);
        if (place < 0)
            continue;
        count_one(json_array_get(projects, (size_t)place), "runs");
        if (entry->facts->flags & RUN_IS_LIVE)
            count_one(json_array_get(projects, (size_t)place), "live");
        if (entry->facts->task_key && !number_map_add(listed, entry->facts->task_key + (uint64_t)place))
            return -ENOMEM;
    }
    return 0;
}

int get_projects(struct call *call, struct error *error)
{
    auto_json *projects = json_array();
    auto_number_map listed = { 0 };
    auto_history(history);
    const struct world *world = &history.setup.world;
    int r = history_open(&history, call, error);

    if (r < 0)
        return r;
    for (size_t i = 0; r == 0 && i < history.projects.count; i++)
        r = json_array_append_new(projects, describe_project(world, history.projects.items[i]));
    if (r < 0 || count_runs(&history, projects, &listed) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot list the projects");
    for (size_t i = 0; i < history.tasks.count; i++)
        for (size_t place = 0; place < history.projects.count; place++)
            if (number_map_find(&listed, history.tasks.items[i].key + place))
                json_array_append_new(json_object_get(json_array_get(projects, place), "tasks"),
                                      describe_task(&history.tasks.items[i]));
    return call_reply(call, error, "{sO so*}", "projects", projects, "here",
                      json_bytes(*strv_items(&history.setup.policy.projects)));
}
