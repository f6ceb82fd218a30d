/* Stores an edit as a run like any other, so that the log, diff and undo need know nothing of edits. */
#pragma once

#include "policy/refusal/denial.h"
#include "supervisor/edit/edit_request.h"

/* A run that changed nothing, with a `deny` record that gives `cause` as its rule. */
int store_refused_edit(const struct edit_request *request, const struct denial *denial, const char *cause, int status);

/* A run of the files that have changed. It has a journal if `is_kept` says that their old states were kept. */
int store_made_edit(const struct edit_request *request, const struct pending_edit *edit, bool is_kept);
