/* A thread that the notify back end traces, as attach.c and attach_stop.c share it. Hold the lock for all of this. */
#pragma once

#include "tracer/linux/abi/tracee.h"
#include "tracer/linux/attach.h"
#include "tracer/linux/inject.h"

/* What is to be done to a call that the thread makes again. The first two wait for its start. */
enum edit { EDIT_NONE, EDIT_ADD_FLAGS, EDIT_HAND_OVER, EDIT_REMOVE_FLAGS, EDIT_INJECTING };

struct attached_thread {
    pid_t tid;
    bool watches_signals; /* else it is let go as soon as nothing below is wanted of it */
    bool wants_release;
    bool in_group_stop;
    struct registers *registers; /* where to put them, while somebody waits for them */
    enum edit edit;
    struct raw_call edited_call;
    struct added_flags flags;
    struct reply reply; /* for EDIT_HAND_OVER */
    struct user_regs_struct saved;
    struct injection injection;
    bool may_wait; /* a signal may rightly end `latest_call` with EINTR */
    struct raw_call latest_call;
    struct pending_restart restart;
};

struct attached_thread *attach_find(const struct attach *attach, pid_t tid);

/* The entry of a thread that is traced already; made if there is none. NULL without memory. */
struct attached_thread *attach_remember(struct attach *attach, pid_t tid);

/* Sets `edit` to EDIT_NONE, and closes a descriptor that was to be handed over. */
void attach_drop_edit(struct attached_thread *thread);

void attach_forget(struct attach *attach, pid_t tid);
