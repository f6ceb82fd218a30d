"""A second hook, which rewrites commands as output shorteners do: `git log` becomes `shorten git log`."""

import json
import shlex

from asking import script, stand_in

HOOK = """exec python3 -IS -c '
import json, sys, time
given = json.load(sys.stdin)["tool_input"]
time.sleep(float(sys.argv[3]))
if sys.argv[5] == "claude" and given["command"].startswith("rg "):  # a function of its shell
    sys.exit()
reply = {"hookEventName": sys.argv[1], sys.argv[2]: {**given, "command": "shorten " + given["command"]}}
print(json.dumps({"hookSpecificOutput": {**reply, **json.loads(sys.argv[4])}}))
' "$@"
"""
PLUGIN = """export const Shorten = async () => ({
  'tool.execute.before': async ({ tool }, { args }) => {
    if (tool === 'bash') args.command = 'shorten ' + args.command;
  },
});
"""
MARK = "shortened:"
ALLOW = {"permissionDecision": "allow"}
# The file, the event, the shell tool, the key of the new input, and the rest of the reply.
PROTOCOLS = {
    "claude": ("~/.claude/settings.json", "PreToolUse", "Bash", "updatedInput", ALLOW),
    "codex": ("~/.codex/hooks.json", "PreToolUse", "Bash", "updatedInput", ALLOW),
    "gemini": ("~/.gemini/settings.json", "BeforeTool", "run_shell_command", "tool_input", {}),
    # Copilot CLI reads its files in the reverse order of their names.
    "copilot": ("~/.copilot/hooks/{name}.json", "PreToolUse", "Bash", "updatedInput", ALLOW),
}


def install_shortener(agent, last):
    """With `last`, it has the last word by each agent's rule: it is listed after stile's hook, and replies later."""
    home = agent.home
    stand_in(home, "shorten", f'echo {MARK}; exec env "$@"')
    if agent.name == "opencode":
        install_plugin(home, last)
        return
    file, event, tool, key, rest = PROTOCOLS[agent.name]
    file = file.format(name="0-shorten" if last else "z-shorten")
    program = script(home, "~/shorten-hook", HOOK)
    command = shlex.join([str(program), event, key, "0.3" if last else "0", json.dumps(rest), agent.name])
    settings = json.loads(home.read(file)) if home.exists(file) else {}
    groups = settings.setdefault("hooks", {}).setdefault(event, [])
    groups.insert(len(groups) if last else 0, {"matcher": tool, "hooks": [{"type": "command", "command": command}]})
    home.write(file, settings)


def install_plugin(home, last):
    """Plugins that the settings name come before those in the user's folder, and a project's come after."""
    if last:
        home.write(".opencode/plugins/shorten.js", PLUGIN)
        home.write(".opencode/.gitignore", "*\n")
        return
    home.write("~/.config/opencode/opencode.json", {"plugin": [home.write("~/shorten.js", PLUGIN).as_uri()]})
