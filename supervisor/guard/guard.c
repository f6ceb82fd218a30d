#include "supervisor/guard/guard.h"

#include "base/os/linux/proc.h"
#include "store/log/records.h"

int guard_refusal(const struct caller *caller)
{
    if (caller_is_interrupted(caller))
        return backend.callers->interruption(caller);
    return -EPERM;
}

static bool caller_has_left(void *caller)
{
    return backend.callers->has_left(caller);
}

static struct withdrawal until_caller_leaves(struct caller *caller)
{
    return (struct withdrawal){ .is_withdrawn = caller_has_left, .context = caller };
}

bool guard_await_turn(pthread_mutex_t *turn, struct caller *caller)
{
    if (pthread_mutex_trylock(turn) == 0)
        return true;
    backend.callers->announce_wait(caller);
    return await_turn(turn, until_caller_leaves(caller));
}

void guard_begin_question(struct question *question, enum question_kind kind, const struct caller *caller)
{
    auto_strv argv = { 0 };
    char cwd[PATH_MAX];

    process_arguments(caller_thread(caller), &argv);
    question_init(question, kind, argv.items, process_cwd(caller_thread(caller), cwd, sizeof(cwd)));
}

static void add_origin(struct question *question, struct caller *caller, bool with_stack)
{
    struct ancestry ancestry;

    question->pid = caller_process(caller);
    if (!question->is_deferred) {
        ancestry_of(question->pid, &ancestry);
        ancestry_list_programs(&ancestry, &question->chain);
    }
    question->has_stack = with_stack;
    stack_free(&question->stack);
    if (with_stack)
        backend.callers->read_stack(caller, &question->stack);
}

struct answer guard_ask(struct guard *guard, struct caller *caller, struct question *question)
{
    const struct run *run = guard->run;

    if (!ask_is_preset(run->asker, question->kind)) {
        backend.callers->announce_wait(caller);
        add_origin(question, caller, run->setup->settings.stacks);
    }
    if (caller_is_interrupted(caller))
        return answer_safely(question->choices, ANSWER_WITHDRAWN);
    return ask(run->asker, question, until_caller_leaves(caller));
}

static int on_change(void *context, struct caller *caller, const struct change *change, struct change_maker maker)
{
    struct guard *guard = context;
    const struct run *run = guard->run;
    int r = 0;

    if (change->kind == CHANGE_REMOVE)
        r = guard_check_deletion(guard, caller, change->at);
    if (r < 0)
        return r;
    if (guard_disguises_socket(guard, caller, change))
        return -EPERM;
    if (!run_is_audited(run))
        return run->shared->log.failure;
    r = guard_make_undoable(guard, caller, change, maker);
    if (r >= 0 && run->setup->settings.audit >= AUDIT_WRITES)
        audit_write(&run->record->log, caller_process(caller), change->op, change->at->path,
                    change->to ? change->to->path : NULL);
    return r;
}

static void on_read(void *context, struct caller *caller, const struct place *place)
{
    const struct guard *guard = context;

    audit_read(&guard->run->record->log, caller_process(caller), place->path);
}

static void start_recorder(struct guard *guard)
{
    const struct run *run = guard->run;
    const struct run_record *record = run->record;
    int folder = record->failure ? record->failure : record->folder;

    recorder_init(&guard->recorder, run->setup, &guard->made, folder, &run->setup->policy.projects,
                  &run->shared->journal);
    /* stile's own trials and helpers have no folder, and miss none. */
    if (record->folder < 0 && !record->failure)
        guard->recorder.off = true;
    if (recorder_works(&guard->recorder))
        notes_start_timer(&guard->recorder.notes);
}

struct event_handlers guard_init(struct guard *guard, const struct run *run)
{
    struct event_handlers handlers = { .context = guard,
                                       .on_denial = guard_on_denial,
                                       .on_exec = guard_on_exec,
                                       .on_change = on_change,
                                       .on_connection = guard_on_connection,
                                       .on_request = guard_on_request };

    *guard = (struct guard){ .run = run,
                             .denials.turn = PTHREAD_MUTEX_INITIALIZER,
                             .deletions.turn = PTHREAD_MUTEX_INITIALIZER,
                             .losses.turn = PTHREAD_MUTEX_INITIALIZER,
                             .requests.turn = PTHREAD_MUTEX_INITIALIZER,
                             .deferred.lock = PTHREAD_MUTEX_INITIALIZER };
    made_files_init(&guard->made);
    git_ignore_helper_init(&guard->git_ignore, &run->setup->policy);
    guard->git_ignore.off = run->setup->helpers_off;
    start_recorder(guard);
    handlers.watches_cuts = !guard->recorder.off;
    if (run->setup->settings.audit == AUDIT_ALL)
        handlers.on_read = on_read;
    return handlers;
}
