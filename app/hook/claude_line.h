/*
 * Takes apart the line that Claude Code assembles around a command, and hands to its shell prefix:
 *
 *     PREAMBLE && eval COMMAND [< /dev/null] && pwd -P >| FILE
 */
#pragma once

#include "base/buf.h"

struct claude_line {
    struct buf preamble; /* loads the user's aliases, functions and variables */
    struct buf command;
    struct buf cwd_file; /* empty if there is none */
    bool has_no_input;
};

#define auto_claude_line CLEANUP(claude_line_free) struct claude_line

/* Fills a zeroed one. Text of any other form is all command. */
int claude_line_parse(struct claude_line *line, const char *text);
void claude_line_free(struct claude_line *line);

/* Whether the system will take the command, which Claude Code quotes once for `eval` and once more for the prefix. */
bool claude_line_fits(const char *command);
