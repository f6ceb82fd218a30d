/* A thread that the notify back end traces, as attach.c and attach_stop.c share it. Hold the lock for all of this. */
#pragma once

#include "tracer/attach.h"

enum flags_phase { FLAGS_NONE, FLAGS_TO_ADD, FLAGS_TO_REMOVE };

struct attached_thread {
    pid_t tid;
    bool watches_signals; /* else it is let go as soon as nothing below is wanted of it */
    bool wants_release;
    bool in_group_stop;
    struct registers *registers; /* where to put them, while somebody waits for them */
    enum flags_phase flags_phase;
    struct added_flags flags;
    struct raw_call flagged_call;
    bool may_wait; /* a signal may rightly end `latest_call` with EINTR */
    struct raw_call latest_call;
    struct pending_restart restart;
};

struct attached_thread *attach_find(const struct attach *attach, pid_t tid);

/* The entry of a thread that is traced already; made if there is none. NULL without memory. */
struct attached_thread *attach_remember(struct attach *attach, pid_t tid);

void attach_forget(struct attach *attach, pid_t tid);
