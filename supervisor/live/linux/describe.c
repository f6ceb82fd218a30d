#include "supervisor/live/linux/describe.h"

#include "base/os/linux/proc.h"
#include "supervisor/live/linux/secrets.h"

#define MAX_COMMAND 4096

/* Only after masking, as the start of a secret would not be known for one. */
static json_t *shortened(const json_t *argv)
{
    auto_strv words = { 0 }, kept = { 0 };
    size_t room = MAX_COMMAND;

    if (!argv || json_to_words(argv, &words) < 0)
        return NULL;
    for (size_t i = 0; i < words.count && room; i++) {
        auto_buf word = { 0 };

        buf_add_text(&word, words.items[i]);
        buf_abbreviate(&word, room);
        room -= SMALLER(room, word.length + 1);
        if (strv_add(&kept, buf_text(&word)) < 0)
            return NULL;
    }
    return json_strv(&kept);
}

static json_t *processes_to_json(const struct live_scope *scope, const struct live_run *run)
{
    CLEANUP(masking_free) struct masking masking = { 0 };
    auto_json *list = json_array();

    if (live_learn_secrets(&masking, scope, run) < 0)
        return NULL;
    for (size_t i = 0; i < SMALLER(run->processes.count, MAX_SHOWN_PROCESSES); i++) {
        const struct live_process *process = &run->processes.items[i];
        auto_json *words = live_masked_words(&masking, process_living_thread(process->id.pid));
        json_t *entry =
            json_pack("{si si so}", "pid", process->id.pid, "ppid", process->parent, "argv", shortened(words));

        if (json_array_append_new(list, entry) < 0)
            return NULL;
    }
    return json_incref(list);
}

/* A socket that several processes share goes with the first of them, which is nearest to the command. */
static json_t *ports_to_json(const struct listeners *listeners)
{
    auto_json *list = json_array();

    for (size_t i = 0; i < listeners->count; i++) {
        const struct listener *listener = &listeners->items[i];

        if (listeners_find(listeners, listener->inode) != listener)
            continue;
        if (json_array_append_new(list,
                                  json_pack("{si ss ss si}", "port", listener->port, "protocol", listener->protocol,
                                            "address", listener->address, "pid", listener->pid)) < 0)
            return NULL;
    }
    return json_incref(list);
}

static const char *state_of(const struct live_run *run)
{
    if (!run->supervisors.count)
        return "waiting";
    for (size_t i = 0; i < run->supervisors.count; i++) {
        pid_t parent = run->supervisors.items[i].parent;

        /* In a container, the front has no number. */
        if (parent == 0 || parent == record_number(run->start, "pid"))
            return "running";
    }
    return "background";
}

json_t *live_run_to_json(const struct live_scope *scope, const struct live_run *run)
{
    static const char *const from_start[] = { "time", "task", "turn", "agent", "session", "cwd", "argv" };
    auto_close int folder = live_run_open_folder(scope, run->id);
    auto_json *object = json_pack("{ss ss ss}", "run", run->id, "state", state_of(run), "where",
                                  store_run_went_outside(folder) ? "outside" : "inside");

    for (size_t i = 0; i < COUNT(from_start); i++)
        json_object_set(object, from_start[i], json_object_get(run->start, from_start[i]));
    if (run->is_asking)
        json_object_set_new(object, "self", json_true());
    if (json_object_set_new(object, "ports", ports_to_json(&run->listeners)) < 0 ||
        json_object_set_new(object, "processes", processes_to_json(scope, run)) < 0)
        return NULL;
    if (run->processes.count > MAX_SHOWN_PROCESSES)
        json_object_set_new(object, "processesOmitted",
                            json_integer((json_int_t)run->processes.count - MAX_SHOWN_PROCESSES));
    return json_incref(object);
}
