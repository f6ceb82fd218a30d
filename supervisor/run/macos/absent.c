/*
 * Where portable code calls a part that needs the tracer. A command is refused by name. The rest has nothing to act
 * on: platform_admit() lets no session through, no journal is begun, and no question comes while a command runs.
 */
#include "base/os/linux/terminal_readers.h"
#include "app/commands.h"
#include "supervisor/ask/risk_targets.h"
#include "store/runs/prune.h"
#include "supervisor/isolate/mode.h"
#include "supervisor/platform/platform.h"
#include "store/undo/keep.h"
#include "store/undo/steps.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

int cmd_diff(const struct arguments *arguments, struct error *error)
{
    return platform_refuse("stile diff", error);
}

int cmd_undo(const struct arguments *arguments, struct error *error)
{
    return platform_refuse("stile undo", error);
}

int cmd_redo(const struct arguments *arguments, struct error *error)
{
    return platform_refuse("stile redo", error);
}

int cmd_session(const struct arguments *arguments, struct error *error)
{
    return platform_refuse("stile session", error);
}

int find_step(const struct step_request *request, struct past_run *past, struct error *error)
{
    return platform_refuse("the record of what a run changed", error);
}

void past_run_free(struct past_run *past)
{
}

bool node_is_changed(const struct node *node)
{
    return false;
}

bool path_before(const struct node *node, struct buf *out)
{
    return false;
}

bool path_now(const struct node *node, struct buf *out)
{
    return false;
}

const char *keep_failure_text(int failure)
{
    return strerror(-failure);
}

void shed_kept_files(struct pruning *pruning, enum shedding kind)
{
}

int mode_settle(struct setup *setup, const struct arguments *arguments, struct error *error)
{
    return 0;
}

int mode_begin(struct run *run, struct error *error)
{
    return 0;
}

void mode_end(struct run *run)
{
}

void session_close(struct session *session)
{
}

bool made_files_likely_has(struct made_files *made, int folder, const char *name, const struct stat *st)
{
    return false;
}

bool ignored_by_git(struct ignored *ignored, const char *path)
{
    return false;
}

void readers_hold(struct readers *readers, int terminal)
{
}

void readers_release(struct readers *readers)
{
}

/* NOLINTEND(misc-unused-parameters) */
