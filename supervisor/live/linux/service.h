/* Carries out `stile ps` and `stile stop`: in the calling process or, from inside a run, in that run's supervisor. */
#pragma once

#include "supervisor/live/linux/choose.h"

struct live_request {
    bool stops;
    struct live_choice choice; /* if it stops */
    bool of_every_project;     /* if it only lists */
};

/*
 * Gives a new object, whose `runs` are as live_run_to_json() makes them. After a stop each has `ended`, and `portHeld`
 * says that the port is still not free. -ESRCH if there is nothing to stop.
 */
int live_call(const struct live_request *request, json_t **ret, struct error *error);

/* The supervisor's side. The text is the caller's own, and only chooses among what the scope may see. */
int live_serve_text(const struct live_scope *scope, const char *text, struct buf *reply);
