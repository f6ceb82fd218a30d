"""stile's main job, its helper program and its manual, from where they were installed."""

import json
import os
import re
import shutil
import subprocess
import urllib.request

import pytest

from running import output, run


def test_the_path_finds_it(native, project):
    assert shutil.which("stile") == os.environ["STILE_COMMAND"]
    assert output("stile", "doctor") == output(native, "doctor")


def test_only_the_project_is_written_and_undo_takes_it_back(project):
    result = run("stile", "run", "-c", "echo changed > src/main.c; touch .git/new ~/new")
    assert (project / "src/main.c").read_text() == "changed\n"
    assert not (project / ".git/new").exists() and not (project / "../new").exists()
    assert result.returncode == 1 and re.search(r"^stile: .*\.git is read-only", result.stderr, re.M)
    output("stile", "undo")
    assert (project / "src/main.c").read_text() == "keep\n"


def test_a_high_risk_command_is_skipped(project):
    assert run("stile", "run", "--", "rm", "-rf", "src").returncode == 126
    assert (project / "src/main.c").exists()


def test_one_command_sandboxes_an_agent(native, project):
    output("stile", "hook", "install", "claude")
    (entry,) = json.loads((project / "../.claude/settings.json").read_text())["hooks"]["PreToolUse"]
    hook = entry["hooks"][0]["command"]
    assert f"{native} hook claude" in hook
    event = {"session_id": "s", "cwd": str(project), "tool_name": "Bash", "tool_input": {"command": "touch new ~/new"}}
    reply = subprocess.check_output(["sh", "-c", hook], input=json.dumps(event), text=True, timeout=120,
                                    env={**os.environ, "CLAUDE_PROJECT_DIR": str(project)})
    run("bash", "-c", json.loads(reply)["hookSpecificOutput"]["updatedInput"]["command"])
    assert (project / "new").exists() and not (project / "../new").exists()


def test_a_hooked_command_starts_only_shells_and_the_native_program(native, project):
    """Calls the hook and the script as Claude Code does, and lists every program that is started."""
    output("stile", "hook", "install", "claude")
    assert json.loads(output("stile", "doctor", "--json"))["hooks"][0]["problems"] == []
    settings = json.loads((project / "../.claude/settings.json").read_text())
    script = settings["env"]["CLAUDE_CODE_SHELL_PREFIX"]
    env = {**os.environ, **settings["env"], "CLAUDE_CODE_SESSION_ID": "s"}
    trace = project / "../trace"
    traced = ["strace", "-f", "-A", "-o", trace, "-e", "trace=execve,execveat", script]
    line = "/usr/bin/touch new ~/new"

    def call_hook(name):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(project), "tool_name": "Bash",
                 "tool_use_id": "c", "tool_input": {"command": line}}
        output(*traced, settings["hooks"][name][0]["hooks"][0]["command"], input=json.dumps(event),
               env={**env, "CLAUDE_PROJECT_DIR": str(project)})

    call_hook("PreToolUse")
    run(*traced, f"true && eval '{line}' < /dev/null && pwd -P >| {project}/cwd", env=env)
    call_hook("PostToolUse")
    assert (project / "new").exists() and not (project / "../new").exists()
    started = set(re.findall(r'execve(?:at)?\([^"]*"([^"]*)"', trace.read_text()))
    others = {path for path in started if os.path.basename(path) not in ("sh", "bash", "git")} - {"/proc/self/exe"}
    assert others == {script, str(native), "/usr/bin/touch"}


def test_the_mcp_server_runs_a_command(native, project):
    with subprocess.Popen(["stile", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        def send(method, **more):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **more}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in more else None

        send("initialize", id=1, params={"protocolVersion": "2025-11-25", "capabilities": {},
                                         "clientInfo": {"name": "test", "version": "1"}})
        send("notifications/initialized")
        assert os.readlink(f"/proc/{server.pid}/exe") == str(native)
        result = send("tools/call", id=2, params={"name": "run", "arguments": {"command": "touch new ~/new"}})
    assert result["isError"] and (project / "new").exists() and not (project / "../new").exists()


def test_stacks_find_their_helper(project):
    """Without stile-unwind, a stack is its innermost frame alone."""
    run("stile", "run", "--stacks", "--", "mkdir", project / "../new")
    (denial,) = map(json.loads, output("stile", "log", "--json", "--event", "deny").splitlines())
    assert "__libc_start_main" in [frame.get("function") for frame in denial["stack"][1:]]


def test_the_page_is_served_without_its_sources_and_lists_a_run(project):
    output("stile", "run", "--", "true")
    with subprocess.Popen(["stile", "ui", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            origin, code = server.stdout.readline().strip().split("/#code=")

            def fetch(path, body=None, token=""):
                request = urllib.request.Request(origin + path, body and json.dumps(body).encode(),
                                                 {"Origin": origin, "Authorization": f"Bearer {token}"})
                with urllib.request.urlopen(request, timeout=120) as response:
                    return response.read().decode()

            assert "main.js" in fetch("/") and "import" in fetch("/main.js")
            token = json.loads(fetch("/api/enter", {"code": code}))["data"]["token"]
            assert str(project) in fetch("/api/projects", token=token)
        finally:
            server.terminate()


@pytest.mark.parametrize("section, word", [("1", "--hide-secrets"), ("5", "filesystem.readWrite")])
def test_man_shows_the_page(project, section, word):
    result = run("man", "--warnings", section, "stile")
    assert word in result.stdout and result.stderr == ""


def test_the_schema_the_docs_and_the_apparmor_profile_are_there(prefix):
    assert "filesystem" in json.loads((prefix / "share/stile/settings.schema.json").read_text())["properties"]
    assert "userns" in (prefix / "share/doc/stile/contrib/apparmor/stile").read_text()
    assert "apparmor_parser" in (prefix / "share/doc/stile/docs/modes.md").read_text()
