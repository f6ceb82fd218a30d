/* How each agent's hook answers. A reply of json_null() is no output at all; NULL is a failure. */
#pragma once

#include "base/json.h"

enum decision {
    DECISION_ASK,   /* the agent asks its user first */
    DECISION_LEAVE, /* the agent's own rules decide */
    DECISION_ALLOW, /* it needs no prompt */
};

struct replies {
    /* Before a tool. `input` replaces the tool's, unless it is NULL. `reason` is NULL unless the user is asked. */
    json_t *(*before)(json_t *input, enum decision decision, const char *reason);

    /* To block a tool, where status 2 does not tell the model why; else NULL. */
    json_t *(*block)(const char *reason);

    /* At MOMENT_GATE, for an agent that has one. A `refusal` blocks the command. */
    json_t *(*gate)(const char *refusal, bool needs_no_prompt);

    /* After a tool: ends the agent's turn or, if nothing can, tells the model. */
    json_t *(*stop)(const char *reason);

    bool needs_output; /* even with nothing to say */
};

extern const struct replies claude_replies, codex_replies, copilot_replies, cursor_replies, gemini_replies,
    opencode_replies, trae_replies;
