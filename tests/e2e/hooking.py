"""Stands in for an agent: calls its hook as the agent's protocol says, and runs what comes back."""

import dataclasses
import json
import re

TOOLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "cursor": "Shell", "trae": "RunCommand",
         "copilot": "bash", "opencode": "bash"}
AGENTS = list(TOOLS)


@dataclasses.dataclass
class Reply:
    input: dict
    decision: str = None
    reason: str = None

    @property
    def command(self):
        return self.input["command"]

    @property
    def token(self):
        return re.search(r"--approval (\w+)", self.command)[1]


def call_hook(home, agent, line, start="$P", cwd=None, event=(), terminal=None, **tool_input):
    """`start` is where the agent was started, and `cwd` where its shell is now."""
    start, cwd = str(home.expand(start)), str(home.expand(cwd or start))
    message = {"session_id": "s1", "cwd": cwd, "tool_name": TOOLS[agent], "tool_input": {"command": line, **tool_input}}
    if agent == "copilot":
        message = {"sessionId": "s1", "cwd": cwd, "toolName": "bash", "toolArgs": message["tool_input"]}
    if agent in ("cursor", "opencode", "trae"):
        message["workspace_roots"] = [start]
    variables = [f"{agent.upper()}_PROJECT_DIR={start}"] if agent in ("claude", "gemini", "copilot") else []
    argv = ["env", *variables, home.program, "hook", agent]
    if terminal:
        # A session's leader gets the first terminal that it opens as its own.
        argv = ["sh", "-c", 'exec 3<>"$0" && exec "$@"', terminal.name, *argv]
    job = home.spawn(argv, cwd=start if agent == "codex" else cwd)
    return job.finish(json.dumps({**message, **dict(event)}).encode())


def hook(home, agent, line, **how):
    reply = json.loads(call_hook(home, agent, line, **how).ok())
    if agent in ("cursor", "opencode"):
        return Reply(reply["updated_input"], reply["permission"])
    if agent == "copilot":
        assert "permissionDecision" not in reply
        event = {"sessionId": "s1", "toolName": "bash", "toolArgs": reply["modifiedArgs"]}
        job = home.spawn(["env", "STILE_HOOK_ASKS=1", home.program, "hook", agent])
        second = json.loads(job.finish(json.dumps(event).encode()).ok())
        return Reply(reply["modifiedArgs"], second.get("permissionDecision"), second.get("permissionDecisionReason"))
    inner = reply["hookSpecificOutput"]
    if agent == "gemini":
        return Reply(inner["tool_input"], reply.get("decision"), reply.get("systemMessage"))
    assert inner["hookEventName"] == "PreToolUse"
    return Reply(inner["updatedInput"], inner.get("permissionDecision"), inner.get("permissionDecisionReason"))


def send(home, agent, line, **how):
    """Runs the line as an agent would whose user says yes to all."""
    return home.bare(hook(home, agent, line, **how).command, cwd=how.get("cwd") or how.get("start", "$P"))


def blocked(result):
    """The reason that the model is given."""
    assert (result.status, result.out) == (2, ""), result
    return result.err


def released_entry(home, agent):
    """As stile 0.1.0 installed it."""
    command = f"{home.program} hook {agent} || exit 2"
    if agent == "claude":
        return {"matcher": "Bash|Monitor", "hooks": [{"type": "command", "command": f"{{ {command}; }}"}]}
    return {"matcher": "^Bash$", "hooks": [{"type": "command", "command": command}]}
