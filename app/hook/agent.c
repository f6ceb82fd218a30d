#include "app/hook/agent.h"

#include "base/text.h"

static json_t *reply_claude(json_t *input, enum decision decision, const char *reason)
{
    static const char *const words[] = { [DECISION_ASK] = "ask", [DECISION_LEAVE] = NULL, [DECISION_ALLOW] = "allow" };

    return json_pack("{s{ss ss* ss* sO}}", "hookSpecificOutput", "hookEventName", "PreToolUse", "permissionDecision",
                     words[decision], "permissionDecisionReason", reason, "updatedInput", input);
}

static json_t *reply_gemini(json_t *input, enum decision decision, const char *reason)
{
    return json_pack("{ss* ss* s{ss sO}}", "decision", decision == DECISION_ASK ? "ask" : NULL, "systemMessage", reason,
                     "hookSpecificOutput", "hookEventName", "BeforeTool", "tool_input", input);
}

/* With any other decision, or none, Codex drops the reply and runs the command as the model wrote it. */
static json_t *reply_codex(json_t *input, enum decision decision, const char *reason)
{
    if (decision == DECISION_ASK)
        return NULL;
    return reply_claude(input, DECISION_ALLOW, reason);
}

static json_t *reply_flat(json_t *input, enum decision decision, const char *reason)
{
    (void)reason;
    if (decision == DECISION_ASK)
        return NULL;
    return json_pack("{ss sO}", "permission", "allow", "updated_input", input);
}

static const struct agent agents[] = {
    { "claude", "Claude Code", "CLAUDE_CONFIG_DIR", ".claude", "settings.json", .event = "PreToolUse",
      .matcher = "Bash|Monitor", .read_by_cursor = true,
      .notes =
          "Claude Code now sees each command as `stile run ...`, so it prompts for more of them, even for ls.\n"
          "stile applies the Bash rules in its settings files to the real command; rules from options or a server,\n"
          "and approvals for one session, no longer match. To rely on the sandbox, not on prompts, allow Bash.\n"
          "Its Read and Edit rules no longer stop a command such as `cat .env`: put those paths under\n"
          "filesystem.hide or filesystem.readOnly in stile's settings.\n"
          "Leave Claude Code's own sandbox off.",
      .local_files = { ".claude", ".mcp.json" }, .tools = "Bash Monitor", .start_variable = "CLAUDE_PROJECT_DIR",
      .can_ask = true, .keeps_cwd = true, .uses_login_shell = true, .has_claude_rules = true, .timeout = 120,
      .reply = reply_claude },
    { "codex", "Codex", "CODEX_HOME", ".codex", "hooks.json", .event = "PreToolUse", .matcher = "^Bash$",
      .notes = "NOT ACTIVE YET: Codex skips a hook until you trust it. Start Codex, and trust it under /hooks.\n"
               "stile has no log or undo in Codex's own sandbox, so start Codex with --sandbox danger-full-access.\n"
               "Its edit tool, and a shell that the model names for a command, are then NOT SANDBOXED. To cover them,\n"
               "run all of Codex under `stile run`, as agents.md in its docs shows.\n"
               "Codex takes a rewritten command only with the decision \"allow\", and its own rules and prompts for\n"
               "certain commands no longer match, as it sees each one as `stile run ...`.",
      .local_files = { ".codex" }, .reads_parents = true, .tools = "Bash", .starts_hook_there = true,
      .uses_login_shell = true, .reply = reply_codex },
    { "gemini", "Gemini CLI", "GEMINI_CLI_HOME", ".gemini", "settings.json", .variable_is_home = true,
      .event = "BeforeTool", .matcher = "^run_shell_command$",
      .notes = "Gemini CLI runs no hook in a folder that you have not trusted, nor for an editor (--acp). Commands\n"
               "there are NOT SANDBOXED.\n"
               "Gemini CLI still prompts, but sees each command as `stile run ...`: its rules for certain commands no\n"
               "longer match, and to always allow stile is to allow them all.",
      .local_files = { ".gemini" }, .reads_parents = true, .loads_env_file = true, .tools = "run_shell_command",
      .start_variable = "GEMINI_PROJECT_DIR", .can_ask = true, .asks_on_terminal = true, .distrusts_seen_flags = true,
      .timeout = 300, .reply = reply_gemini },
    { "cursor", "Cursor", NULL, ".cursor", "hooks.json", .layout = LAYOUT_FLAT, .event = "preToolUse",
      .matcher = "^Shell$", .read_by_cursor = true,
      .notes = "The hook answers Cursor with the permission \"allow\", and Cursor's own rules and prompts for certain\n"
               "commands no longer match, as it sees each one as `stile run ...`.\n"
               "Leave Cursor's own sandbox off.",
      .local_files = { ".cursor", ".claude" }, .tools = "Shell", .keeps_cwd = true, .uses_login_shell = true,
      .timeout = 30, .reply = reply_flat },
    { "opencode", "opencode", "XDG_CONFIG_HOME", ".config", "opencode/plugins/stile.js", .layout = LAYOUT_PLUGIN,
      .notes = "opencode sees each command as `stile run ...`, so its permission rules and prompts for certain\n"
               "commands no longer match; a rule for all of bash still does.",
      .local_files = { ".opencode", "opencode.json", "opencode.jsonc" }, .reads_parents = true, .tools = "bash",
      .uses_login_shell = true, .timeout = 120, .reply = reply_flat },
};

int find_agent(const char *name, const struct agent **ret, struct error *error)
{
    auto_buf known = { 0 };

    for (size_t i = 0; i < COUNT(agents); i++) {
        if (text_equal(agents[i].name, name)) {
            *ret = &agents[i];
            return 0;
        }
        buf_printf(&known, "%s%s", i ? ", " : "", agents[i].name);
    }
    return fail(error, -EINVAL, "unknown agent \"%.80s\"; there are hooks for %s", name, buf_text(&known));
}

char *agent_settings_path(const struct agent *agent, const char *home)
{
    const char *named = NULL;

    if (agent->variable)
        named = getenv(agent->variable);
    if (named && *named && !agent->variable_is_home)
        return format_text("%s/%s", named, agent->file);
    return format_text("%s/%s/%s", named && *named ? named : home, agent->folder, agent->file);
}
