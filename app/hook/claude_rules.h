/* Holds Claude Code's permission rules against a command that it sees only inside a `stile run`. */
#pragma once

#include "app/hook/agent_settings.h"
#include "app/hook/tool_call.h"
#include "policy/shell/line.h"

/*
 * Fails if a deny rule matches. An ask rule is described in `why`. Those two match generously; allow rules only if
 * they cover each command of a line that holds no redirection, assignment or expansion.
 */
int claude_rules_judge(const struct tool_call *call, const struct agent_settings *settings, const struct line *line,
                       enum decision *ret, struct buf *why, struct error *error);
