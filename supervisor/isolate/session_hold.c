#include "supervisor/isolate/session_hold.h"

#include <poll.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/os/linux/daemon.h"
#include "base/os/linux/outer_network.h"
#include "base/output.h"
#include "base/text.h"
#include "store/queue/queue.h"
#include "store/sessions/changes.h"
#include "store/sessions/live_locks.h"
#include "supervisor/isolate/keeper.h"

#define LOCK_POLL_MS 20

/* -ESTALE if the session was removed meanwhile. It stays unlocked if a signal or --timeout sets `result`. */
static int await_session(const struct run *run, struct run_result *result)
{
    double timeout = run->setup->settings.timeout;
    int64_t deadline = deadline_in(timeout);
    bool is_named = run->setup->settings.session;
    int r = session_lock(run->session, is_named), signal;

    if (r == -EWOULDBLOCK)
        log_notice("waiting for the session %s, which is being applied, or was started without --session",
                   session_name(run->session));
    for (; r == -EWOULDBLOCK; r = session_lock(run->session, is_named)) {
        if (ms_until(deadline) == 0) {
            log_notice("nothing was run: the session was still in use after %g s (--timeout)", timeout);
            *result = RESULT_TIMED_OUT;
            return 0;
        }
        poll(NULL, 0, LOCK_POLL_MS);
        if (!signal_take_interrupt(&signal))
            continue;
        if (signal != SIGTSTP) {
            *result = result_of_wait(W_EXITCODE(0, signal));
            return 0;
        }
        signal_take_default_action(SIGTSTP);
    }
    return r;
}

static int claim(const struct run *run, struct error *error)
{
    const struct settings *settings = &run->setup->settings;
    const struct session_terms terms = { .mode = mode_name(settings->mode),
                                         .projects = &run->setup->policy.projects,
                                         .shares_project =
                                             settings->mode == MODE_CONTAINER && settings->shares_project };

    return session_claim(run->session, terms, error);
}

static int join_live_runs(const struct run *run, struct error *error)
{
    struct keeper *keeper = malloc(sizeof(*keeper));
    int r = -ENOMEM;

    run->isolation->keeper = keeper;
    if (keeper) {
        *keeper = (struct keeper){ .locks = live_locks_open(run->session), .pidfd = -1 };
        r = keeper->locks;
    }
    if (r >= 0)
        r = live_locks_join(keeper->locks);
    if (r == 0)
        r = live_locks_take_turn(keeper->locks);
    if (r < 0)
        return fail_with_cause(error, r, "cannot lock the session %s", session_name(run->session));
    r = claim(run, error);
    if (r == 0)
        r = keeper_find(run->session, run->setup->settings.mode, keeper, error);
    live_locks_end_turn(keeper->locks);
    return r;
}

static int open_outer_network(const struct run *run, struct error *error)
{
    auto_free struct outer_network *outer = malloc(sizeof(*outer));
    int r = outer ? outer_network_open(outer) : -ENOMEM;

    if (r < 0)
        return fail_with_cause(error, r, "cannot set up the container's network");
    run->isolation->outer_network = take_pointer(&outer);
    return 0;
}

/* Where nothing reaps orphans, each run would leave a zombie. */
static void close_outer_network(const struct run *run, bool is_still_used)
{
    auto_free struct outer_network *outer = take_pointer(&run->isolation->outer_network);

    if (!outer)
        return;
    if (!is_still_used)
        shutdown(outer->link, SHUT_RDWR);
    close(outer->link);
    if (!is_still_used)
        waitpid(outer->maker, NULL, 0);
}

int session_hold_take(const struct run *run, struct run_result *result, struct error *error)
{
    const struct setup *setup = run->setup;
    const char *name = text_or(setup->settings.session, run->record->id);
    int r;

    do {
        session_close(run->session);
        r = session_open(run->session, &setup->world, name, true, error);
        if (r < 0)
            return r;
        r = await_session(run, result);
    } while (r == -ESTALE);
    if (r < 0)
        return fail_with_cause(error, r, "cannot lock the session %s", name);
    if (result->outcome != OUTCOME_ERROR)
        return 0;
    run->asker->queue = queue_open(&setup->world, true);
    if (setup->settings.session)
        r = join_live_runs(run, error);
    else
        r = claim(run, error);
    if (r < 0 || setup->settings.mode != MODE_CONTAINER)
        return r;
    return open_outer_network(run, error);
}

static bool has_no_changes(const struct session *session)
{
    auto_session_changes changes = { 0 };
    struct error ignored;

    return session_changes_find(&changes, session, &ignored) == 0 && !changes.count;
}

/* The run's own lock goes with its last job. The first look is made unlocked, lest it hold up an apply. */
_Noreturn static void remove_when_idle(struct session *session)
{
    if (process_become_daemon("stile-session", -1) < 0 || session_await_idle(session) < 0 || !has_no_changes(session))
        _exit(0);
    if (session_lock(session, false) == 0 && has_no_changes(session))
        session_remove(session);
    _exit(0);
}

static void leave_unnamed(const struct run *run, bool has_background_jobs)
{
    const char *name = run->record->id;
    bool is_empty = has_no_changes(run->session);

    if (is_empty && !has_background_jobs) {
        session_remove(run->session);
        return;
    }
    session_outwait_baselines(run->session);
    if (is_empty && fork() == 0)
        remove_when_idle(run->session);
    if (!is_empty)
        log_notice("what this run wrote is kept in a session; to see it, run: stile session diff %s", name);
    else if (run->setup->settings.mode != MODE_CONTAINER || settings_copy_project(&run->setup->settings))
        log_notice("what its background jobs write will be kept in a session; to see it, run: stile session diff %s",
                   name);
}

void session_hold_release(const struct run *run, bool has_background_jobs)
{
    close_outer_network(run, has_background_jobs);
    /* The supervisor may not have gone yet when the next run starts. */
    if (run->isolation->keeper && !has_background_jobs)
        live_locks_end_loans(run->isolation->keeper->locks);
    keeper_free(&run->isolation->keeper);
    if (run->session->record && run->setup->settings.session)
        session_outwait_baselines(run->session);
    else if (run->session->record)
        leave_unnamed(run, has_background_jobs);
    session_close(run->session);
}
