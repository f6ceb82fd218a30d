/* What a live run's log and folder have to do with finding the run and with stopping it. */
#pragma once

#include <sys/stat.h>

#include "store/layout.h"
#include "store/log/writer.h"

/* Whether `path` has the form of a log's. If so, gives the name of its run. */
bool live_log_run_of(const char *path, char id[RUN_ID_SIZE]);

/* Whether `file` is the log in a run's folder. */
bool live_log_is(int folder, const struct stat *file);

/* Gives up this process's share in the lock that keeps the run from an undo. The log stays open. */
void live_log_unlock(const struct audit_log *log);

/* Leaves word in a run's folder of who is about to stop it: the run `by` or, with NULL, the user. */
int live_log_announce_stop(int folder, const char *by);

bool live_log_stop_is_announced(int folder);

/* Writes a `stop` record to the log of the run `id` itself, with who announced it. */
void live_log_own_stop(const struct audit_log *log, const char *id);

/* Writes a `stop` record to the log of the run `by`, which stops the run `id`. `port` is 0 unless it was named. */
void live_log_stop_of(const struct audit_log *log, const char *by, const char *id, int port);
