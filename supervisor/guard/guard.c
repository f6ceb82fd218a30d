#include "supervisor/guard/guard.h"

#include "base/os/linux/proc.h"


/* Signals that keep coming in ordinary work must not withdraw a question and ask it anew. They wait. */
static bool caller_has_left(void *caller)
{
    return caller_interrupted(caller, true) != 0;
}

bool guard_await_turn(pthread_mutex_t *turn, struct caller *caller)
{
    if (pthread_mutex_trylock(turn) == 0)
        return true;
    caller->call->ops->blocks(caller->call);
    return await_turn(turn, caller_has_left, caller);
}

struct answer guard_ask(struct guard *guard, struct caller *caller, json_t *question)
{
    struct lineage lineage;

    caller->call->ops->blocks(caller->call);
    lineage_of(caller, &lineage);
    json_object_set_new(question, "pid", json_integer(caller_pid(caller)));
    if (!json_object_get(question, "chain"))
        json_object_set_new(question, "chain", lineage_chain(&lineage));
    if (guard->run->setup->settings.stacks)
        json_object_set_new(question, "stack", caller_stack(caller));
    if (caller->interruption)
        return question_safe_answer(question, ENDING_WITHDRAWN);
    return run_ask(guard->run, question, caller_has_left, caller);
}

json_t *question_about(const struct caller *caller, const char *kind, const char *choices, const char *reason)
{
    auto_strv argv = { 0 };
    char cwd[PATH_MAX];

    process_arguments(caller->tid, &argv);
    return question_new(kind, choices, argv.items, process_cwd(caller->tid, cwd, sizeof(cwd)), reason);
}

static int on_change(void *context, struct caller *caller, const struct change *change, struct change_maker maker)
{
    struct guard *guard = context;
    int r = change->kind == CHANGE_REMOVE ? guard_deletion(guard, caller, change->at) : 0;

    if (guard_disguises_socket(guard, caller, change))
        return -EPERM;
    if (r < 0 || !run_is_audited(guard->run))
        return r < 0 ? r : guard->run->board->log.failure;
    r = guard_make_undoable(guard, caller, change, maker);
    if (r >= 0 && guard->run->setup->settings.audit >= AUDIT_WRITES)
        log_add(&guard->run->log, "write",
                json_pack("{si ss so so*}", "pid", caller_pid(caller), "op", change->op, "path",
                          json_bytes(change->at->path), "to", json_bytes(change->to ? change->to->path : NULL)));
    return r;
}

static void note_read(void *context, struct caller *caller, const struct place *place)
{
    const struct guard *guard = context;

    log_add(&guard->run->log, "read", json_pack("{si so}", "pid", caller_pid(caller), "path", json_bytes(place->path)));
}

struct hooks guard_init(struct guard *guard, struct run *run)
{
    const struct settings *settings = &run->setup->settings;

    *guard = (struct guard){ .run = run,
                             .approvals.lock = PTHREAD_MUTEX_INITIALIZER,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .writes.turn = PTHREAD_MUTEX_INITIALIZER,
                             .deletions.turn = PTHREAD_MUTEX_INITIALIZER,
                             .losses.turn = PTHREAD_MUTEX_INITIALIZER };
    made_files_init(&guard->made);
    ignored_init(&guard->ignored, &run->setup->policy);
    guard->ignored.off = run->setup->helpers_off;
    recorder_init(&guard->recorder, run->setup, &guard->made, run->store_failure ? run->store_failure : run->folder,
                  &run->setup->policy.projects, &run->board->journal);
    /* stile's own trials and helpers have no folder, and miss none. */
    guard->recorder.off |= run->folder < 0 && !run->store_failure;
    if (recorder_works(&guard->recorder))
        notes_start_timer(&guard->recorder.notes);
    return (struct hooks){ .context = guard,
                           .decide = guard_decide,
                           .exec = guard_exec,
                           .read = settings->audit == AUDIT_ALL ? note_read : NULL,
                           .change = on_change,
                           .connect = guard_connect,
                           .watches_cuts = !guard->recorder.off };
}
