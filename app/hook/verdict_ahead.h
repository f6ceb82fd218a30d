/* Judges an agent's shell line before the agent runs it, and says what the user is to be asked first. */
#pragma once

#include "app/hook/tool_call.h"
#include "store/agents/hook_state.h"
#include "supervisor/risk/plan.h"

struct verdict_ahead {
    enum decision decision;
    struct buf why;                /* for DECISION_ASK */
    char token[RANDOM_TOKEN_SIZE]; /* with which the run learns of a yes; or "" */
};

void verdict_ahead_free(struct verdict_ahead *verdict);

/* Makes the verdict a question, if the line calls for one and the agent can ask it. `task` may be NULL. */
int verdict_ahead_add_question(struct verdict_ahead *verdict, const struct tool_call *call, const struct plan *plan,
                               const char *task);
