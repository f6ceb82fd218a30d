#include "supervisor/live/linux/stop.h"

#include <poll.h>

#include "base/clock.h"
#include "base/os/linux/proc.h"
#include "store/live/live_log.h"

#define POLL_MS 5
#define REPEAT_SECONDS 0.25
#define PORT_SECONDS 1

/* By then a supervisor has killed its tree, if it took the request. */
#define INSIST_SECONDS (STOP_GRACE_SECONDS + 2)

/* Sealing a large journal takes its time. */
#define GIVE_UP_SECONDS 60

void live_note_stop(const struct run *run)
{
    if (!atomic_exchange(&run->shared->is_stopped, true))
        live_log_own_stop(&run->record->log, run->record->id);
}

/* Any of them may be suspended. */
static void signal_and_continue(struct process_id process, int signal)
{
    if (process_signal(process, signal) == 0)
        process_signal(process, SIGCONT);
}

static void signal_all(const struct live_processes *processes, int signal)
{
    for (size_t i = 0; i < processes->count; i++)
        signal_and_continue(processes->items[i].id, signal);
}

static bool is_any_alive(const struct live_processes *processes)
{
    for (size_t i = 0; i < processes->count; i++)
        if (process_is_alive(processes->items[i].id))
            return true;
    return false;
}

/* A needless SIGCONT could cancel a debugger's or a leak checker's stop. A traced process does not show its need. */
static void signal_stile(struct process_id process, int signal, bool insists)
{
    struct process_stat now;

    if (insists || process_stat(process.pid, &now) < 0 || now.state == 'T')
        signal_and_continue(process, signal);
    else
        process_signal(process, signal);
}

/* SIGTERM has a supervisor kill its tree at once. A front without one waits for an answer, or for its session. */
static void ask_to_end(const struct live_run *run, bool insists)
{
    for (size_t i = 0; i < run->supervisors.count; i++)
        signal_stile(run->supervisors.items[i].id, insists ? SIGTERM : STOP_SIGNAL, insists);
    if (!run->supervisors.count && run->front.pid)
        signal_stile(run->front, SIGTERM, insists);
}

static void begin(const struct live_scope *scope, const struct live_run *run, int port)
{
    auto_close int folder = -1;

    if (scope->own)
        live_log_stop_of(&scope->own->log, scope->own->id, run->id, port);
    if (run->is_asking) {
        signal_all(&run->processes, SIGTERM);
        return;
    }
    folder = live_run_open_folder(scope, run->id);
    /* Without this, its log only lacks who it was. */
    live_log_announce_stop(folder, scope->own ? scope->own->id : NULL);
    ask_to_end(run, false);
}

static bool has_ended(const struct live_scope *scope, const struct live_run *run)
{
    auto_close int folder = -1;

    if (run->is_asking)
        return !is_any_alive(&run->processes);
    if (is_any_alive(&run->supervisors) || process_is_alive(run->front))
        return false;
    folder = live_run_open_folder(scope, run->id);
    return !store_run_is_live(folder);
}

static bool await_ends(const struct live_scope *scope, struct live_runs *runs, int64_t deadline)
{
    for (;;) {
        bool have_all = true;

        for (struct live_run *run = runs->items; run < runs->items + runs->count; run++) {
            if (!run->is_chosen || run->has_ended)
                continue;
            run->has_ended = has_ended(scope, run);
            have_all &= run->has_ended;
        }
        if (have_all || ms_until(deadline) == 0)
            return have_all;
        poll(NULL, 0, POLL_MS);
    }
}

/* A run may have gone on to a question or to a retry meanwhile, so its processes are looked for anew. */
static void ask_again(const struct live_scope *scope, const struct live_runs *runs, int64_t waited_ms)
{
    auto_live_runs present = { 0 };

    live_runs_find(scope, &present);
    for (const struct live_run *run = runs->items; run < runs->items + runs->count; run++) {
        const struct live_run *now = live_runs_get(&present, run->id);

        if (!run->is_chosen || run->has_ended)
            continue;
        if (run->is_asking && waited_ms >= STOP_GRACE_SECONDS * 1000L)
            signal_all(&run->processes, SIGKILL);
        if (!run->is_asking && now)
            ask_to_end(now, waited_ms >= INSIST_SECONDS * 1000L);
    }
}

static bool is_any_socket_left(const struct live_run *run)
{
    auto_listeners all = { 0 };

    if (run->listeners.count)
        listeners_read(&all);
    for (size_t i = 0; i < run->listeners.count; i++)
        if (listeners_find(&all, run->listeners.items[i].inode))
            return true;
    return false;
}

/* A process's last thread closes its sockets, and may outlast the first by a moment. */
static void await_sockets(const struct live_runs *runs)
{
    int64_t deadline = deadline_in(PORT_SECONDS);

    for (const struct live_run *run = runs->items; run < runs->items + runs->count; run++)
        while (run->has_ended && ms_until(deadline) != 0 && is_any_socket_left(run))
            poll(NULL, 0, POLL_MS);
}

void live_stop(const struct live_scope *scope, struct live_runs *runs, int port)
{
    int64_t began = now_ms(), give_up = deadline_in(GIVE_UP_SECONDS);

    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].is_chosen)
            begin(scope, &runs->items[i], port);
    while (!await_ends(scope, runs, deadline_in(REPEAT_SECONDS)) && ms_until(give_up) != 0)
        ask_again(scope, runs, now_ms() - began);
    await_sockets(runs);
}
