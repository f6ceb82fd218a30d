/* What a high-risk command would cost: its targets as they are on the disk. */
#pragma once

#include "base/json.h"
#include "policy/risk/risk.h"
#include "store/undo/git_ignore_helper.h"
#include "store/undo/made_files.h"
#include "supervisor/setup/setup.h"
#include "tracer/events.h"

struct stakes {
    const struct setup *setup;
    const char *cwd;         /* the command's; NULL if it is not known */
    struct made_files *made;       /* NULL before a run */
    struct ignored *ignored; /* NULL unless a script or build tool is at work */
    bool is_unexpanded;      /* the targets are words of a line that the shell has yet to read */
};

/* As rm sees it: the last name is followed only before a slash or as a dot. Newly allocated, or NULL. */
char *stakes_resolve_target(const struct stakes *stakes, const char *target);

/* Whether each target is absent, temporary, made by this run or ignored by git, so that no question is due. */
bool stakes_are_nil(const struct stakes *stakes, const struct risk *risk);

/* The `risk` question for a command, with its resolved targets and how much they hold. */
json_t *risk_question(const struct stakes *stakes, const struct risk *risk, char *const *argv);
