#include "supervisor/guard/guard.h"

#include <poll.h>
#include <sys/wait.h>

#include "base/debug.h"
#include "base/os/linux/outer_network.h"
#include "base/os/linux/proc.h"
#include "base/output.h"
#include "base/text.h"
#include "policy/git/nested.h"
#include "store/log/records.h"
#include "store/runs/made_repositories.h"
#include "supervisor/guard/hosts.h"
#include "supervisor/guard/outer_endpoints.h"
#include "supervisor/guard/own_edits.h"

/* As git itself ends when it cannot go on. */
#define STATUS_GIT_REFUSED 128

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

struct withdrawal guard_until_caller_leaves(struct caller *caller)
{
    return (struct withdrawal){ .is_withdrawn = caller_has_left, .context = caller };
}

bool guard_await_turn(pthread_mutex_t *turn, struct caller *caller)
{
    if (pthread_mutex_trylock(turn) == 0)
        return true;
    backend.callers->announce_wait(caller);
    return await_turn(turn, guard_until_caller_leaves(caller));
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
    auto_git_member member = git_member_of(guard, caller);

    git_note_pause(&member);
    if (!ask_is_preset(run->asker, question->kind)) {
        backend.callers->announce_wait(caller);
        add_origin(question, caller, run->setup->settings.stacks);
    }
    if (caller_is_interrupted(caller))
        return answer_safely(question->choices, ANSWER_WITHDRAWN);
    return ask(run->asker, question, guard_until_caller_leaves(caller));
}

struct answer guard_ask_as_is(struct guard *guard, struct caller *caller, const struct question *question)
{
    backend.callers->announce_wait(caller);
    return ask(guard->run->asker, question, guard_until_caller_leaves(caller));
}

/* An agent that runs in the sandbox as a whole collects a command's output itself, long before the run's summary. */
void guard_tell_caller(struct caller *caller, const char *format, ...)
{
    auto_close int fd = backend.callers->borrow_stderr(caller);
    struct pollfd room = { .fd = fd, .events = POLLOUT };
    struct stat theirs, ours;
    va_list args;

    if (fd < 0 || fstat(fd, &theirs) < 0 || poll(&room, 1, 0) != 1)
        return;
    if (fstat(STDERR_FILENO, &ours) == 0 && inode_key(&ours) == inode_key(&theirs))
        return;
    va_start(args, format);
    write_line(fd, "stile: ", format, args);
    va_end(args);
}

/* A `.git` that the run has only moved may be the user's. */
static void note_new_repository(struct guard *guard, const struct change *change)
{
    const struct place *place = change->kind == CHANGE_MOVE ? change->to : change->at;
    bool is_new = change->kind == CHANGE_MAKE && !change->linked;

    if (!text_equal(place->name, ".git") || settings_copy_project(&guard->run->setup->settings))
        return;
    if (is_new || (change->kind == CHANGE_MOVE && made_files_has(&guard->made, &change->at->st)))
        made_repository_note(guard->run->record->folder, place->path);
}

static int on_change(void *context, struct caller *caller, const struct change *change, struct change_maker maker)
{
    struct guard *guard = context;
    const struct run *run = guard->run;
    auto_git_member member = git_member_of(guard, caller);
    int r = 0;

    if (touches_unfinished_file(change))
        return -EBUSY;
    if (member.is_git && change->kind == CHANGE_MOVE && ends_with(change->at->name, ".lock"))
        r = guard_prepare_commit(guard, caller, &member, change->at);
    if (change->kind == CHANGE_REMOVE)
        r = guard_check_deletion(guard, caller, change->at);
    if (r < 0)
        return r;
    if (guard_disguises_socket(guard, caller, change))
        return -EPERM;
    if (!run_is_audited(run))
        return run->shared->log.failure;
    rewritten_note(&guard->rewritten, &guard->made, member.invocation, change);
    r = guard_make_undoable(guard, caller, &member, change, maker);
    if (r < 0)
        return r;
    note_new_repository(guard, change);
    if (run->setup->settings.audit >= AUDIT_WRITES)
        audit_write(&run->record->log, caller_process(caller), change->op, change->at->path,
                    change->to ? change->to->path : NULL);
    return r;
}

static enum verdict on_exec(void *context, struct caller *caller, const struct execution *execution)
{
    struct guard *guard = context;

    daemon_guard_note_exec(&guard->daemons, execution->argv);
    return guard_on_exec(guard, caller, execution);
}

static enum verdict on_connection(void *context, struct caller *caller, const struct connection *connection,
                                  struct denial *denial)
{
    struct guard *guard = context;
    bool is_loopback_stream = connection->kind == CONNECTION_LOOPBACK && !connection->is_datagram;

    if (is_loopback_stream && guard_refuses_port(guard, connection->endpoint.port, denial))
        return VERDICT_DENY;
    if (daemon_guard_refuses(&guard->daemons, guard->run->setup, caller, connection, denial))
        return VERDICT_DENY;
    return guard_on_connection(guard, caller, connection, denial);
}

static void on_bind(void *context, struct caller *caller)
{
    const struct guard *guard = context;

    daemon_guard_await_client(&guard->daemons, caller);
}

static bool is_outer_endpoint(void *context, enum op op, const struct endpoint *endpoint)
{
    const struct guard *guard = context;

    return guard->outer_endpoints && outer_endpoints_have(guard->outer_endpoints, guard->run->policy, op, endpoint);
}

static int open_outer_socket(void *context, int family, int type, int protocol)
{
    const struct guard *guard = context;

    return outer_network_socket(run_outer_network(guard->run), family, type, protocol);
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

/* A disk with no times of birth cannot have its repositories noted, but this run still knows its own. */
static bool is_made_by_runs(void *context, const struct world *world, const char *dot_git)
{
    struct guard *guard = context;
    struct stat st;

    return (lstat(dot_git, &st) == 0 && made_files_has(&guard->made, &st)) || made_repository_is_noted(world, dot_git);
}

static bool is_always_withdrawn(void *context)
{
    (void)context;
    return true;
}

int guard_conclude(struct guard *guard, int wait_status, struct withdrawal withdrawal)
{
    bool was_killed = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL;

    /* Nobody wants to be asked about what is left of a command that they have just interrupted. */
    if (WIFSIGNALED(wait_status))
        withdrawal.is_withdrawn = is_always_withdrawn;
    drafts_settle_ended(guard, withdrawal);
    if (guard->git.invocations.has_refused_command && (was_killed || wait_status == 0))
        return W_EXITCODE(STATUS_GIT_REFUSED, 0);
    if (guard->drafts.has_unheard_refusal && wait_status == 0)
        return W_EXITCODE(EXIT_FAILURE, 0);
    return wait_status;
}

void guard_end(struct guard *guard)
{
    drafts_settle_ended(guard, (struct withdrawal){ .is_withdrawn = is_always_withdrawn });
    git_invocations_end(guard);
    guard_remove_loans(guard);
    audit_log_await_reserved(&guard->run->record->log);
}

bool guard_rest_helpers(struct guard *guard)
{
    bool had_git = git_ignore_helper_rest(&guard->git_ignore);
    bool had_reader = guard->hosts && dns_reader_rest(&guard->hosts->reader);

    return had_git || had_reader;
}

struct event_handlers guard_init(struct guard *guard, const struct run *run)
{
    struct event_handlers handlers = { .context = guard,
                                       .on_denial = guard_on_denial,
                                       .on_proposal = guard_on_proposal,
                                       .on_call = drafts_catch_up,
                                       .holds_drafts = &guard->drafts.has_any,
                                       .on_exec = on_exec,
                                       .on_change = on_change,
                                       .on_connection = on_connection,
                                       .on_bind = on_bind,
                                       .on_signal = guard_on_signal,
                                       .on_request = guard_on_request };

    *guard = (struct guard){ .run = run,
                             .rewritten.lock = PTHREAD_MUTEX_INITIALIZER,
                             .denials.turn = PTHREAD_MUTEX_INITIALIZER,
                             .deletions.turn = PTHREAD_MUTEX_INITIALIZER,
                             .losses.turn = PTHREAD_MUTEX_INITIALIZER,
                             .requests.turn = PTHREAD_MUTEX_INITIALIZER,
                             .lists.turn = PTHREAD_MUTEX_INITIALIZER,
                             .deferred.lock = PTHREAD_MUTEX_INITIALIZER,
                             .git.invocations.lock = PTHREAD_MUTEX_INITIALIZER,
                             .git.lock = PTHREAD_MUTEX_INITIALIZER,
                             .drafts.lock = PTHREAD_MUTEX_INITIALIZER };
    made_files_init(&guard->made);
    set_repository_origin(run->policy, (struct repository_origin){ is_made_by_runs, guard });
    git_ignore_helper_init(&guard->git_ignore, &run->setup->policy);
    guard->git_ignore.off = run->setup->helpers_off;
    start_recorder(guard);
    handlers.watches_cuts = !guard->recorder.off;
    if (run->setup->settings.audit == AUDIT_ALL)
        handlers.on_read = on_read;
    if (policy_has_host_rules(&run->setup->policy)) {
        invariant(run->name_sources);
        guard->hosts = host_guard_new(guard);
        handlers.on_destination = guard_on_destination;
    }
    if (run_outer_network(run)) {
        guard->outer_endpoints = outer_endpoints_new(run->setup);
        handlers.is_outer_endpoint = is_outer_endpoint;
        handlers.open_outer_socket = open_outer_socket;
    }
    return handlers;
}
