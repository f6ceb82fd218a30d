/* The table of coding agents, and how each one's hook speaks. */
#pragma once

#include "base/error.h"
#include "base/json.h"

enum decision {
    DECISION_ASK,   /* the agent asks its user first */
    DECISION_LEAVE, /* the agent's own rules decide */
    DECISION_ALLOW, /* one of the user's own rules allows it */
};

enum layout {
    LAYOUT_GROUPS, /* hooks.EVENT[].hooks[] */
    LAYOUT_FLAT,   /* hooks.EVENT[] */
    LAYOUT_PLUGIN, /* a file of stile's own */
};

struct agent {
    const char *name, *title;

    /* Its settings are `file` in the folder that `variable` names, else in `folder` of the home folder. */
    const char *variable, *folder, *file;
    bool variable_is_home; /* `folder` lies in what the variable names */
    enum layout layout;
    const char *event, *matcher;
    bool read_by_cursor; /* which may append a here-document to the hook's command */
    const char *notes;   /* lines for whoever installs the hook */

    const char *local_files[4]; /* its settings in the folder that it was started in; ended by NULL */
    bool reads_parents;         /* and in those above, up to the project's top */
    bool loads_env_file;        /* the nearest `.env`, into its own environment and that of its hooks and shells */

    const char *tools;          /* those that run a shell line, separated by spaces */
    const char *start_variable; /* names the folder that it was started in */
    bool starts_hook_there;     /* the hook's own working directory is that folder */
    bool asks_on_terminal;      /* without one, it waits for an answer for ever */
    bool distrusts_seen_flags;  /* those in any output so far, where -c is common */
    bool can_ask, keeps_cwd, uses_login_shell, has_claude_rules;
    double timeout; /* seconds that it gives a command by default; 0 for no limit */

    /* What the hook prints to have the tool called with `input`. `reason` is NULL unless the user is asked. */
    json_t *(*reply)(json_t *input, enum decision decision, const char *reason);
};

int find_agent(const char *name, const struct agent **ret, struct error *error);

/* The file that holds its hook, newly allocated, or NULL. */
char *agent_settings_path(const struct agent *agent, const char *home);
