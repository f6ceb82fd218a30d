#include "app/hook/generated_files.h"

#include "app/hook/entries.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"

#define HEADING(agent) GENERATED_MARK " " agent "`, which replaces any change.\n"

/* A `case` branch for the very line of stile's own hook, which needs no shell of its own. */
static void add_own_hook_branch(struct buf *out, enum moment moment, const char *program)
{
    const struct agent *claude;
    auto_buf line = { 0 };
    struct error unused;

    if (find_agent("claude", &claude, &unused) < 0)
        return;
    add_hook_command(&line, claude, moment, program);
    quote_for_shell(out, buf_text(&line));
    buf_printf(out, ")\n    [ -z \"$CLAUDE_PROJECT_DIR\" ] || { %s; exit 0; } ;;\n", buf_text(&line));
    out->failed |= line.failed;
}

/* The script passes the user's own hooks on by itself, so that they go on working if stile is gone. */
static void write_claude_shell(struct buf *out, const char *program, const char *folder)
{
    (void)folder;
    buf_add_text(out, "#!/bin/sh\n# " HEADING("claude"));
    buf_add_text(out, "# Hooks, the status line and MCP servers come here too, and run as they are. They are told the\n"
                      "# project's folder and, unlike a command, do not end by noting their own.\n"
                      "# stile's own hooks need no further shell.\n"
                      "case $1 in\n"
                      "*'pwd -P >|'*) ;;\n");
    add_own_hook_branch(out, MOMENT_BEFORE, program);
    add_own_hook_branch(out, MOMENT_AFTER, program);
    buf_add_text(out, "*) [ -z \"$CLAUDE_PROJECT_DIR\" ] || exec /bin/sh -c \"$1\" ;;\n"
                      "esac\n"
                      "exec ");
    quote_for_shell(out, program);
    buf_add_text(out, " agent-shell -- claude \"$1\"\n");
}

static void write_opencode_shell(struct buf *out, const char *program, const char *folder)
{
    (void)folder;
    buf_add_text(out, "#!/bin/sh\n# " HEADING("opencode"));
    buf_add_text(out, "# The terminal panel comes here too, with no command.\n"
                      "case \" $* \" in\n"
                      "'  ' | ' -l ') exec \"${SHELL:-/bin/sh}\" \"$@\" ;;\n"
                      "esac\n"
                      "for line; do :; done\n"
                      "exec ");
    quote_for_shell(out, program);
    buf_add_text(out, " agent-shell -- opencode \"$line\"\n");
}

/* JavaScript, Starlark and TOML all read JSON's strings. Text that is not UTF-8 fails the buffer. */
static void add_string(struct buf *out, const char *text)
{
    auto_json *string = json_string(text);
    auto_free char *literal = json_dumps(string, JSON_ENCODE_ANY);

    if (literal)
        buf_add_text(out, literal);
    else
        out->failed = true;
}

static const char plugin[] =
    "import { spawnSync } from 'node:child_process';\n"
    "\n"
    "export const Stile = async ({ client, directory }) => {\n"
    "  let config = {};\n"
    "  const tasks = new Map();\n"
    "  // A subagent's session is part of its parent's task.\n"
    "  const taskOf = async (id) => {\n"
    "    if (!tasks.has(id)) {\n"
    "      const parent = (await client.session.get({ path: { id } })).data?.parentID;\n"
    "      tasks.set(id, parent ? await taskOf(parent) : id);\n"
    "    }\n"
    "    return tasks.get(id);\n"
    "  };\n"
    "  const send = async (name, { sessionID, callID, tool }, args) => {\n"
    "    const input = JSON.stringify({\n"
    "      hook_event_name: name, session_id: await taskOf(sessionID), tool_use_id: callID, tool_name: tool,\n"
    "      tool_input: args, cwd: directory, workspace_roots: [directory], shell: config.shell,\n"
    "    });\n"
    "    return spawnSync(program, ['hook', 'opencode'], { input, encoding: 'utf8' });\n"
    "  };\n"
    "  return {\n"
    "    config: async (given) => { config = given; config.shell = shell; },\n"
    "    'shell.env': async ({ sessionID }, { env }) => { if (sessionID) env.STILE_TASK = await taskOf(sessionID); },\n"
    "    'chat.message': async (event) => {\n"
    "      if (await taskOf(event.sessionID) === event.sessionID) await send('UserPromptSubmit', event);\n"
    "    },\n"
    "    'tool.execute.before': async (event, { args }) => {\n"
    "      if (config.shell === shell && !existsSync(shell)) throw new Error(`stile: ${shell} is gone`);\n"
    "      const hook = await send('PreToolUse', event, args);\n"
    "      if (hook.status !== 0) throw new Error(hook.stderr || `stile: the hook failed: ${hook.error ?? "
    "hook.signal}`);\n"
    "      if (hook.stdout) args.command = JSON.parse(hook.stdout).updated_input.command;\n"
    "    },\n"
    "    'tool.execute.after': async (event, result) => {\n"
    "      const hook = await send('PostToolUse', event, event.args);\n"
    "      if (hook.stderr) result.output += `\\n${hook.stderr}`;\n"
    "      if (!hook.stdout) return;\n"
    "      const message = JSON.parse(hook.stdout).stopReason;\n"
    "      result.output += `\\n${message}`;\n"
    "      await client.tui.showToast({ body: { message, variant: 'error' } });\n"
    "      client.session.abort({ path: { id: await taskOf(event.sessionID) } });\n"
    "    },\n"
    "  };\n"
    "};\n";

static void write_opencode_plugin(struct buf *out, const char *program, const char *folder)
{
    auto_free char *shell = path_join(folder, SHELL_SCRIPT);

    buf_add_text(out, "// " HEADING("opencode") "const program = ");
    add_string(out, program);
    buf_add_text(out, ";\nconst shell = ");
    add_string(out, shell);
    buf_printf(out, ";\n\nimport { existsSync } from 'node:fs';\n%s", plugin);
}

static void add_gemini_rule(struct buf *out, const char *prefix, const char *rest)
{
    buf_add_text(out, "\n[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = ");
    add_string(out, prefix);
    buf_printf(out, "\nallowRedirection = true\npriority = 2\n%s", rest);
}

/* Gemini CLI holds its policies against a command after all hooks, and also where it calls none. */
static void write_gemini_policy(struct buf *out, const char *program, const char *folder)
{
    auto_buf run = { 0 };
    size_t length;

    (void)folder;
    buf_add_text(out, "# " HEADING("gemini"));
    buf_add_text(
        out, "# The priorities are low, so that your own rules outrank these.\n\n"
             "[[rule]]\ntoolName = \"run_shell_command\"\ncommandRegex = '.'\ndecision = \"deny\"\npriority = 1\n"
             "denyMessage = \"This command would run outside stile's sandbox, as its hook is off here or another "
             "hook has changed the command. Stop, and tell the user to trust this folder or to see stile doctor.\"\n");
    quote_for_shell(&run, program);
    length = run.length;
    buf_add_text(&run, " run --agent gemini --call");
    add_gemini_rule(out, buf_text(&run), "decision = \"ask_user\"\nmodes = [\"default\", \"autoEdit\"]\n");
    add_gemini_rule(out, buf_text(&run), "decision = \"allow\"\nmodes = [\"yolo\"]\n");
    buf_cut(&run, length);
    buf_add_text(&run, " run --unprompted");
    add_gemini_rule(out, buf_text(&run), "decision = \"allow\"\nmodes = [\"default\", \"autoEdit\", \"yolo\"]\n");
    out->failed |= run.failed;
}

/* A command that a rule allows runs outside Codex's own sandbox, where stile can keep its log. */
static void write_codex_rule(struct buf *out, const char *program, const char *folder)
{
    (void)folder;
    buf_add_text(out, "# " HEADING("codex"));
    buf_add_text(
        out, "# Such a run starts only if the hook has let it pass, under \"hooks.noPrompts\" in stile's settings.\n"
             "prefix_rule(pattern = [");
    add_string(out, program);
    buf_add_text(out, ", \"run\", \"--unprompted\"], decision = \"allow\")\n");
}

const struct generated_file generated_files[] = {
    { "claude", SHELL_SCRIPT, 0700, write_claude_shell },
    { "codex", "rules/stile.rules", 0600, write_codex_rule },
    { "gemini", "policies/stile.toml", 0600, write_gemini_policy },
    { "opencode", SHELL_SCRIPT, 0700, write_opencode_shell },
    { "opencode", "plugins/stile.js", 0600, write_opencode_plugin },
    { 0 },
};

bool is_shell_script(const char *path)
{
    return path && *path == '/' && text_equal(path_name(path), SHELL_SCRIPT);
}
