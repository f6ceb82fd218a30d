"""Stands in for an agent's edit tool: calls the hook before it and after it, as the agent's protocol says."""

import itertools
import json

from undoing import RUNS

BEFORE = {"gemini": "BeforeTool", "cursor": "preToolUse"}
AFTER = {"gemini": "AfterTool", "cursor": "postToolUse"}
PENDING = "~/.local/state/stile/agents/edits"
serial = itertools.count()


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


class Edit:
    """One call of a tool. The test makes the tool's change itself, between before() and after()."""

    def __init__(self, home, agent, tool, arguments, cwd="$P", task="s1"):
        self.home, self.agent, self.tool, self.arguments, self.task = home, agent, tool, arguments, task
        self.cwd = str(home.expand(cwd))
        self.id = f"call-{next(serial)}"

    def event(self, name):
        if self.agent == "copilot":
            return {"sessionId": self.task, "cwd": self.cwd, "toolName": self.tool, "toolArgs": self.arguments}
        event = {"hook_event_name": name, "session_id": self.task, "cwd": self.cwd, "tool_name": self.tool,
                 "tool_input": self.arguments}
        if self.agent in ("cursor", "opencode", "trae"):
            event["workspace_roots"] = [str(self.home.project)]
        if self.agent != "gemini":
            event["tool_use_id"] = self.id
        return event

    def start(self, event):
        variables = [f"{self.agent.upper()}_PROJECT_DIR={self.home.project}"]
        job = self.home.spawn(["env", *variables, self.home.program, "hook", self.agent])
        job.process.stdin.write(json.dumps(event).encode())
        return job

    def before(self):
        return self.start(self.event(BEFORE.get(self.agent, "PreToolUse"))).finish()

    def verdict(self):
        """"allow", "ask" or "block", and the words that go with it."""
        result = self.before()
        if result.status == 2:
            return "block", result.err
        reply = json.loads(result.ok() or "{}")
        reply = reply.get("hookSpecificOutput", reply)
        decision = reply.get("permissionDecision", "allow")
        return {"deny": "block"}.get(decision, decision), reply.get("permissionDecisionReason", "")

    def allowed(self):
        assert self.verdict() == ("allow", "")
        return self

    def after_event(self, response=(), failed=False):
        event = self.event("PostToolUseFailure" if failed else AFTER.get(self.agent, "PostToolUse"))
        if failed:
            event["error"] = "it failed"
        elif self.agent == "copilot":
            event["toolResult"] = {"resultType": "success"}
        else:
            event["tool_response"] = dict(response)
        return event

    def after(self, response=(), failed=False):
        return self.start(self.after_event(response, failed)).finish()

    def make(self, script, **how):
        """The whole call, with a shell script in the place of the tool."""
        self.allowed()
        self.home.prepare(script)
        self.after(**how).ok()


def claude_write(home, path, content="new", **how):
    return Edit(home, "claude", "Write", {"file_path": str(home.expand(path)), "content": content}, **how)


def codex_patch(home, *lines, **how):
    return Edit(home, "codex", "apply_patch", {"command": patch(*lines)}, **how)


def logs(home):
    """The records of each stored run."""
    return [[json.loads(line) for line in path.read_text().splitlines()]
            for path in sorted(home.expand(RUNS).glob("*/log.jsonl"))]


def logged(home, event):
    """The records of that event in all runs, as (operation, path)."""
    return [(record["op"], record["path"]) for log in logs(home) for record in log if record["event"] == event]


def pending(home):
    return [path for path in home.expand(PENDING).glob("*") if path.is_dir()]
