/* Serves the `stile ps` and `stile stop` that are called inside the run. */
#include "supervisor/guard/guard.h"
#include "supervisor/live/linux/service.h"

int guard_on_request(void *context, struct caller *caller, const char *request, struct buf *reply)
{
    struct guard *guard = context;
    const struct run *run = guard->run;
    struct live_scope scope = { .setup = run->setup, .own = run->record, .caller = caller_process(caller) };
    int r;

    /* Such as a helper of stile's own. What it stopped would be in no log. */
    if (run->record->folder < 0 || !run_is_audited(run))
        return -EPERM;
    if (!guard_await_turn(&guard->requests.turn, caller))
        return guard_refusal(caller);
    backend.callers->announce_wait(caller);
    r = live_serve_text(&scope, request, reply);
    pthread_mutex_unlock(&guard->requests.turn);
    return r;
}
