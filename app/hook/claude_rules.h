/* Claude Code holds its permission rules against the rewritten command, so the hook holds them against the real one. */
#pragma once

#include "app/hook/tool_call.h"
#include "policy/shell/line.h"

/*
 * Fails if a deny rule matches. An ask rule is described in `why`. Those two match generously; allow rules only if
 * they cover each command of a line that holds no redirection, assignment or expansion.
 */
int claude_rules_judge(const struct tool_call *call, const char *home, const struct line *line, enum decision *ret,
                       struct buf *why, struct error *error);
