/*
 * What a session remembers of the things that its runs were lent, in its `loans` folder. A loan is known by its path
 * and its target, which is "" unless it is a link. `folder` is the session's.
 */
#pragma once

#include "base/strv.h"

/* Pins such a link, for a run to mount, and makes it if there is none. */
int session_loan_pin_link(int folder, const char *path, const char *target);

/* Notes that the mount point at `path` is stile's, and not the session's own. A link has to be pinned first. */
int session_loan_note(int folder, const char *path, const char *target);
void session_loan_forget(int folder, const char *path, const char *target);

/* Appends the path and the target of each noted loan, at the same index. */
int session_loans_list(int folder, struct strv *paths, struct strv *targets);
