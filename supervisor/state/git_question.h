/* The question whether git may change a project's repository, and what follows from the answer. */
#pragma once

#include "supervisor/state/run.h"

/* Fills in a question that has been begun as a QUESTION_GIT. It borrows `project`. */
void git_question_init(struct question *question, const struct run *run, const char *project);

/*
 * Acts on the answer: opens the repository for the run, and stores what is to last longer. Returns whether it is open.
 * One thread at a time, as for run_apply_grants().
 */
bool git_question_settle(const struct run *run, const char *project, const struct answer *answer);

/* Opens the repository for the run if the user has said so for its task. Returns whether they have. */
bool git_question_recall(const struct run *run, const char *project);

/* Whether this attempt has had its question about the project, and no yes. */
bool git_question_was_declined(const struct run *run, const char *project);
