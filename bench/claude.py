"""Stands in for Claude Code: starts the processes that it starts for a call of its Bash tool, and times them."""

import json
import re
import shlex
import uuid
from pathlib import Path
from typing import Any, Optional

from .home import Home
from .timing import CommandFailed, time_command

PREFIX_VARIABLE = "CLAUDE_CODE_SHELL_PREFIX"


class Claude:
    """One conversation. Given no stile, it has no settings, and so no hooks."""

    def __init__(self, home: Home, stile: Optional[Path]) -> None:
        self.home = home
        self.session, self.prompt = str(uuid.uuid4()), str(uuid.uuid4())
        self.settings: dict[str, Any] = {"hooks": {}, "env": {}}
        if stile:
            time_command([str(stile), "hook", "install", "claude"], home)
            self.settings = json.loads((home.path / ".claude/settings.json").read_text())
        self.variables = {**self.settings["env"], "CLAUDE_CODE_SESSION_ID": self.session, "SHELL": "/bin/bash"}
        self.transcript = home.path / f".claude/projects/project/{self.session}.jsonl"
        self.snapshot = home.path / ".claude/shell-snapshots/snapshot.sh"
        for path in (self.transcript, self.snapshot):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        self.run_hooks("UserPromptSubmit", {"prompt": "Work."})

    def prefixed(self, line: str) -> str:
        prefix = self.variables.get(PREFIX_VARIABLE)
        return shlex.join([prefix, line]) if prefix else line

    def run_hooks(self, name: str, details: dict[str, Any]) -> float:
        """With the script in place, stile's hook replies only to ask or to refuse, and nobody is here to answer."""
        event = json.dumps({"session_id": self.session, "prompt_id": self.prompt, "cwd": str(self.home.project),
                            "transcript_path": str(self.transcript), "permission_mode": "default",
                            "hook_event_name": name, **details})
        variables = {**self.variables, "CLAUDE_PROJECT_DIR": str(self.home.project)}
        hooks = [hook for entry in self.settings["hooks"].get(name, []) for hook in entry["hooks"]
                 if re.fullmatch(entry.get("matcher", ".*"), details.get("tool_name", ""))]
        seconds = 0.0
        for hook in hooks:
            done = time_command(["/bin/sh", "-c", self.prefixed(hook["command"])], self.home, variables, event)
            if done.output:
                raise CommandFailed(f"the {name} hook did not let the command pass: {done.output[-2000:]!r}")
            seconds += done.seconds
        return seconds

    def note(self, role: str, content: dict[str, Any]) -> None:
        """The hook reads the transcript, for folders that the user has added."""
        with self.transcript.open("a") as transcript:
            print(json.dumps({"type": role, "message": {"role": role, "content": [content]}}), file=transcript)

    def call(self, command: str) -> float:
        """The seconds from the hook before the command to the end of the one after it, without the agent's own work."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        cwd_file = self.home.path / ".cache/claude-cwd"
        line = (f"source {shlex.quote(str(self.snapshot))} 2>/dev/null || true && shopt -u extglob 2>/dev/null || true"
                f" && eval {shlex.quote(command)} < /dev/null && pwd -P >| {shlex.quote(str(cwd_file))}")
        self.note("assistant", {"type": "tool_use", "name": "Bash", "input": call["tool_input"]})
        before = self.run_hooks("PreToolUse", call)
        done = time_command(["/bin/bash", "-c", self.prefixed(line)], self.home, self.variables)
        output = done.output.decode(errors="replace")
        cwd_file.unlink()
        after = self.run_hooks("PostToolUse", {**call, "tool_response": {"stdout": output, "stderr": ""}})
        self.note("user", {"type": "tool_result", "content": output})
        return before + done.seconds + after

    def confined_runs(self) -> int:
        """How many of this conversation's commands the log shows to have run inside the sandbox."""
        count = 0
        for log in self.home.path.glob(".local/state/stile/runs/*/log.jsonl"):
            records = {record["event"]: record for record in map(json.loads, log.read_text().splitlines())}
            if records["start"].get("task") == self.session and records.get("exit", {}).get("where") == "inside":
                count += 1
        return count
