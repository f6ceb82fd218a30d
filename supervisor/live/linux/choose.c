#include "supervisor/live/linux/choose.h"

#include "base/text.h"
#include "store/runs/tasks.h"

static bool is_isolated(const struct live_scope *scope)
{
    return scope->own && scope->setup->settings.mode != MODE_LOCAL;
}

static const char *reach_of(const struct live_scope *scope)
{
    if (is_isolated(scope))
        return "of this session";
    return "of this project";
}

static int choose_by_name(const struct live_scope *scope, const char *name, struct live_runs *runs, struct error *error)
{
    struct live_run *found = NULL;

    for (struct live_run *run = runs->items; run < runs->items + runs->count; run++) {
        if (!run_is_named(run->id, name))
            continue;
        if (found)
            return fail(error, -EINVAL, "%s names both %s and %s; give the whole name", name, found->id, run->id);
        found = run;
    }
    if (!found && scope->own)
        return fail(error, -ESRCH, "%.80s is no live run %s; see stile ps", name, reach_of(scope));
    if (!found)
        return fail(error, -ESRCH, "%.80s is no live run; see stile ps", name);
    if (found->is_asking)
        return fail(error, -ESRCH, "%s is the run that asks, and a run does not stop itself", found->id);
    found->is_chosen = true;
    return 0;
}

static char *task_of(const struct live_run *run)
{
    if (!run->is_of_project)
        return NULL;
    return json_to_bytes(json_object_get(run->start, "task"));
}

/* Whether the name is the start of a live task's, and the whole of none. */
static bool is_only_prefix(const char *name, const struct live_runs *runs)
{
    bool is_prefix = false;

    for (size_t i = 0; i < runs->count; i++) {
        auto_free char *task = task_of(&runs->items[i]);

        if (task && text_equal(task, name))
            return false;
        is_prefix |= task && after_prefix(task, name);
    }
    return is_prefix;
}

/* Among all stored tasks, so that "t1", which has ended, is not taken for "t10". Leaves `ret` if it names none here. */
static int complete_task_name(const struct setup *setup, const char *prefix, char **ret, struct error *error)
{
    auto_run_index(index);
    auto_tasks tasks = { 0 };
    const struct task *task;
    int r = index_open(&index, setup, error);

    if (r < 0)
        return r;
    r = tasks_read(&index, &tasks, error);
    if (r < 0)
        return r;
    r = tasks_find(&tasks, prefix, false, &task, error);
    if (r == -ENOENT)
        return 0;
    if (r < 0)
        return r;
    *ret = strdup(task->name);
    if (!*ret)
        return fail_with_cause(error, -ENOMEM, "cannot list the tasks");
    return 0;
}

static int choose_by_task(const struct live_scope *scope, const char *prefix, struct live_runs *runs,
                          struct error *error)
{
    auto_free char *completed = NULL;
    const char *name;
    size_t count = 0;
    int r = 0;

    if (!is_isolated(scope) && is_only_prefix(prefix, runs))
        r = complete_task_name(scope->setup, prefix, &completed, error);
    if (r < 0)
        return r;
    name = text_or(completed, prefix);
    for (struct live_run *run = runs->items; run < runs->items + runs->count; run++) {
        auto_free char *task = task_of(run);

        run->is_chosen = task && text_equal(task, name) && !run->is_asking;
        count += run->is_chosen;
    }
    if (!count)
        return fail(error, -ESRCH, "the task %s has no live run %s to stop; see stile ps", name, reach_of(scope));
    return 0;
}

static int choose_all(const struct live_scope *scope, struct live_runs *runs, struct error *error)
{
    size_t count = 0;

    for (struct live_run *run = runs->items; run < runs->items + runs->count; run++) {
        run->is_chosen = run->is_of_project && !run->is_asking;
        count += run->is_chosen;
    }
    if (!count)
        return fail(error, -ESRCH, "there is no live run %s to stop", reach_of(scope));
    return 0;
}

static bool holds_port(const struct live_run *run, pid_t pid, int port)
{
    for (size_t i = 0; i < run->listeners.count; i++)
        if (run->listeners.items[i].pid == pid && run->listeners.items[i].port == port)
            return true;
    return false;
}

static int narrow_to_port(const struct live_scope *scope, struct live_run *run, int port, struct error *error)
{
    auto_live_processes kept = { 0 };
    size_t count = 0;

    for (size_t i = 0; i < run->processes.count; i++) {
        struct live_process process = run->processes.items[i];

        if (!holds_port(run, process.id.pid, port) && !live_processes_have(&kept, process.parent))
            continue;
        if (live_scope_depends_on(scope, process.id.pid))
            return fail(error, -ESRCH, "port %d is held by process %d, which this command is part of", port,
                        process.id.pid);
        if (live_processes_add(&kept, process) < 0)
            return fail_with_cause(error, -ENOMEM, "cannot list the processes");
    }
    for (size_t i = 0; i < run->listeners.count; i++)
        if (live_processes_have(&kept, run->listeners.items[i].pid))
            run->listeners.items[count++] = run->listeners.items[i];
    run->listeners.count = count;
    live_processes_free(&run->processes);
    run->processes = (struct live_processes){ .items = take_pointer(&kept.items), .count = kept.count };
    return 0;
}

int live_port_is_held(int port)
{
    auto_listeners all = { 0 };
    int r = listeners_read(&all);

    if (r < 0)
        return r;
    return listeners_have_port(&all, port);
}

/* The name of its container, or "" for the machine's network. */
static const char *network_of(const struct live_run *run)
{
    if (!text_equal(json_text(run->start, "mode"), "container"))
        return "";
    return json_text(run->start, "session");
}

static int choose_by_port(const struct live_scope *scope, int port, struct live_runs *runs, struct error *error)
{
    const struct live_run *elsewhere = NULL, *chosen = NULL;

    for (struct live_run *run = runs->items; run < runs->items + runs->count; run++) {
        int r = 0;

        if (!listeners_have_port(&run->listeners, port))
            continue;
        if (!run->is_of_project) {
            elsewhere = run;
            continue;
        }
        if (chosen && !text_equal(network_of(chosen), network_of(run)))
            return fail(error, -EINVAL, "%s and %s each have a port %d of their own; give stile stop one of the two",
                        chosen->id, run->id, port);
        if (run->is_asking)
            r = narrow_to_port(scope, run, port, error);
        if (r < 0)
            return r;
        run->is_chosen = true;
        chosen = run;
    }
    if (chosen)
        return 0;
    if (elsewhere)
        return fail(error, -ESRCH, "port %d is held by a run of another project; to end that, run: stile stop %s", port,
                    elsewhere->id);
    if (live_port_is_held(port) == 0)
        return fail(error, -ESRCH, "nothing listens on port %d", port);
    return fail(error, -ESRCH, "port %d is held by a process that is in no live run %s, so it was left alone", port,
                reach_of(scope));
}

int live_choose(const struct live_scope *scope, const struct live_choice *choice, struct live_runs *runs,
                struct error *error)
{
    if (choice->run)
        return choose_by_name(scope, choice->run, runs, error);
    if (choice->task)
        return choose_by_task(scope, choice->task, runs, error);
    if (choice->port)
        return choose_by_port(scope, choice->port, runs, error);
    return choose_all(scope, runs, error);
}
