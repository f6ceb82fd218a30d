#include "app/hook/replies.h"

static const char *const decision_words[] = {
    [DECISION_ASK] = "ask", [DECISION_LEAVE] = NULL, [DECISION_ALLOW] = "allow"
};

static json_t *before_claude(json_t *input, enum decision decision, const char *reason)
{
    if (!input && decision == DECISION_LEAVE)
        return json_null();
    return json_pack("{s{ss ss* ss* sO*}}", "hookSpecificOutput", "hookEventName", "PreToolUse", "permissionDecision",
                     decision_words[decision], "permissionDecisionReason", reason, "updatedInput", input);
}

/* Codex takes a new input only with "allow", and that only with a new input. It drops any other reply, and goes on. */
static json_t *before_codex(json_t *input, enum decision decision, const char *reason)
{
    if (decision == DECISION_ASK)
        return NULL;
    return before_claude(input, input ? DECISION_ALLOW : DECISION_LEAVE, reason);
}

/* Trae's docs do not say that a new input counts with no decision. */
static json_t *before_trae(json_t *input, enum decision decision, const char *reason)
{
    if (input && decision == DECISION_LEAVE)
        decision = DECISION_ALLOW;
    return before_claude(input, decision, reason);
}

/* No reply skips Gemini CLI's prompt. Its policy file does that. */
static json_t *before_gemini(json_t *input, enum decision decision, const char *reason)
{
    return json_pack("{ss* ss* s{ss sO*}}", "decision", decision == DECISION_ASK ? "ask" : NULL, "systemMessage",
                     reason, "hookSpecificOutput", "hookEventName", "BeforeTool", "tool_input", input);
}

/* "allow" would take a call past the user's rules and the gate, which can say that too. */
static json_t *before_copilot(json_t *input, enum decision decision, const char *reason)
{
    if (decision == DECISION_ALLOW)
        decision = DECISION_LEAVE;
    return json_pack("{ss* ss* sO*}", "permissionDecision", decision_words[decision], "permissionDecisionReason",
                     reason, "modifiedArgs", input);
}

static json_t *before_flat(json_t *input, enum decision decision, const char *reason)
{
    (void)reason;
    if (decision == DECISION_ASK)
        return NULL;
    if (!input)
        return json_null();
    return json_pack("{ss sO}", "permission", "allow", "updated_input", input);
}

static json_t *block_copilot(const char *reason)
{
    return json_pack("{ss ss}", "permissionDecision", "deny", "permissionDecisionReason", reason);
}

static json_t *gate_copilot(const char *refusal, bool needs_no_prompt)
{
    if (refusal)
        return json_pack("{ss ss sb}", "behavior", "deny", "message", refusal, "interrupt", true);
    return json_pack("{ss*}", "behavior", needs_no_prompt ? "allow" : NULL);
}

static json_t *gate_cursor(const char *refusal, bool needs_no_prompt)
{
    (void)needs_no_prompt;
    return json_pack("{ss* ss*}", "permission", refusal ? "deny" : NULL, "user_message", refusal);
}

static json_t *stop_turn(const char *reason)
{
    return json_pack("{sb ss}", "continue", false, "stopReason", reason);
}

static json_t *tell_copilot(const char *reason)
{
    return json_pack("{ss}", "additionalContext", reason);
}

static json_t *tell_cursor(const char *reason)
{
    return json_pack("{ss}", "additional_context", reason);
}

const struct replies claude_replies = { .before = before_claude, .stop = stop_turn };
const struct replies codex_replies = { .before = before_codex, .stop = stop_turn };
const struct replies copilot_replies = {
    .before = before_copilot, .block = block_copilot, .gate = gate_copilot, .stop = tell_copilot
};
const struct replies cursor_replies = {
    .before = before_flat, .gate = gate_cursor, .stop = tell_cursor, .needs_output = true
};
const struct replies gemini_replies = { .before = before_gemini, .stop = stop_turn };
const struct replies opencode_replies = { .before = before_flat, .stop = stop_turn };
const struct replies trae_replies = { .before = before_trae, .stop = stop_turn };
