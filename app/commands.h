/* The table of subcommands. */
#pragma once

#include "app/options/options.h"

struct command {
    const char *name;
    const char *summary;          /* NULL for one that only stile itself calls */
    const char *usage, *examples; /* lines */
    unsigned options;             /* the OPTIONS_ sets that it takes */
    /* Returns the exit status, or -errno with the error described. */
    int (*main)(const struct arguments *arguments, struct error *error);
};

/* Ended by a row without a name. */
extern const struct command commands[];

int find_command(const char *name, const struct command **ret, struct error *error);

/* Fails inside a run, for what a confined command must not do. */
int require_outside(const char *action, struct error *error);

int cmd_run(const struct arguments *arguments, struct error *error);
int cmd_run_for_agent(const struct arguments *arguments, struct error *error);
int cmd_hook(const struct arguments *arguments, struct error *error);
int cmd_read_only(const struct arguments *arguments, struct error *error);
int cmd_check(const struct arguments *arguments, struct error *error);
int cmd_allow(const struct arguments *arguments, struct error *error);
int cmd_mcp(const struct arguments *arguments, struct error *error);
int cmd_watch(const struct arguments *arguments, struct error *error);
int cmd_pending(const struct arguments *arguments, struct error *error);
int cmd_answer(const struct arguments *arguments, struct error *error);
int cmd_log(const struct arguments *arguments, struct error *error);
int cmd_diff(const struct arguments *arguments, struct error *error);
int cmd_undo(const struct arguments *arguments, struct error *error);
int cmd_redo(const struct arguments *arguments, struct error *error);
int cmd_session(const struct arguments *arguments, struct error *error);
int cmd_explain(const struct arguments *arguments, struct error *error);
int cmd_doctor(const struct arguments *arguments, struct error *error);
