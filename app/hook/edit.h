/* An agent's edit tools: judged by the policy before they run, and logged and kept for undo afterwards. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "policy/settings/setup.h"
#include "store/runs/task_ref.h"

struct edit_call {
    const struct setup *setup; /* loaded as for a command of that agent, its own settings files read-only */
    struct task_ref task;      /* task.agent is claude, codex, gemini, cursor, opencode, trae or copilot */
    const char *tool;          /* the tool's name */
    const json_t *input;       /* the tool's arguments: an object, or a string for a free-form tool */
    const json_t *event;       /* the hook's whole input */
    const char *call_id;       /* the agent's id of this call, or NULL if it has none */
    const char *cwd;           /* what relative paths start at */
    struct strv agent_folders; /* those of the agent's user settings, such as ~/.claude; one for each edition */
    bool has_run;
};

bool is_edit_tool(const char *agent, const char *tool);

/* Appends their names, joined by '|', for a matcher. */
void edit_tools_list(const char *agent, struct buf *out);

/*
 * Before the tool. 0: go on. 1: the user should be asked first, with `question` saying what is at stake. -errno:
 * blocked, and `error` tells the model why and the way on. Neither text is escaped for a terminal.
 */
int edit_before(const struct edit_call *call, bool can_ask, struct buf *question, struct error *error);

/* After it, whether it succeeded or failed. */
int edit_after(const struct edit_call *call, struct error *error);
