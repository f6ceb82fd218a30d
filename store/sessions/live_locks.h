/*
 * The locks by which runs share a live session, on the file `live` in its folder. Each belongs to an open file, so a
 * forked child shares it, and it goes with the last process that could need it.
 */
#pragma once

#include <sys/types.h>

#include "store/sessions/session.h"

/* Returns a descriptor with no lock. */
int live_locks_open(const struct session *session);

/* Counts the run as a member. It waits while the keeper is leaving. */
int live_locks_join(int locks);

/* One run at a time may make the session's record, its keeper or a shared mount, or clear away mount points. */
int live_locks_take_turn(int locks);
void live_locks_end_turn(int locks);

/* Says that the run has found a keeper. Should that be killed, the run may still have its mounts. */
int live_locks_use_keeper(int locks);
bool live_locks_have_users(int locks);

/* Says that the run is lent `path`, and so needs the mount point there. The last asks that of the other runs. */
int live_locks_begin_loan(int locks, const char *path);
void live_locks_end_loans(int locks);
bool live_locks_have_loan(int locks, const char *path);

/* Makes this process the keeper. It must have no other descriptor of the file. */
int live_locks_keep(int locks);

/* For the keeper. Afterwards no run can join until it has gone. */
int live_locks_await_no_members(int locks);

/* The keeper's process id; -ESRCH if there is none, and -EREMOTE if it has no number in this PID namespace. */
pid_t live_locks_find_keeper(int locks);

/* For a session that is locked against runs: waits until its keeper, if it had one, has given up its mounts. */
int live_locks_await_no_keeper(const struct session *session);
