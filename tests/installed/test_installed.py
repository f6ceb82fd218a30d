"""stile's main job, its helper program and its manual, from where they were installed."""

import json
import os
import re
import shutil
import subprocess
import urllib.request

import pytest

only_deb = pytest.mark.skipif(os.environ["STILE_PREFIX"] != "/usr", reason="needs the .deb")


def run(*argv):
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)


def output(*argv):
    result = run(*argv)
    assert result.returncode == 0, result.stderr
    return result.stdout


def needed(program):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", output("readelf", "--dynamic", program))


def test_the_path_finds_it(prefix):
    assert shutil.which("stile") == str(prefix / "bin/stile")
    output("stile", "doctor")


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


def test_one_command_sandboxes_an_agent(prefix, project):
    output("stile", "hook", "install", "claude")
    (entry,) = json.loads((project / "../.claude/settings.json").read_text())["hooks"]["PreToolUse"]
    hook = entry["hooks"][0]["command"]
    assert str(prefix / "bin/stile") in hook
    event = {"session_id": "s", "cwd": str(project), "tool_name": "Bash", "tool_input": {"command": "touch new ~/new"}}
    reply = subprocess.check_output(["sh", "-c", hook], input=json.dumps(event), text=True, timeout=120,
                                    env={**os.environ, "CLAUDE_PROJECT_DIR": str(project)})
    run("bash", "-c", json.loads(reply)["hookSpecificOutput"]["updatedInput"]["command"])
    assert (project / "new").exists() and not (project / "../new").exists()


def test_the_mcp_server_runs_a_command(project):
    with subprocess.Popen(["stile", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        def send(method, **more):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **more}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in more else None

        send("initialize", id=1, params={"protocolVersion": "2025-11-25", "capabilities": {},
                                         "clientInfo": {"name": "test", "version": "1"}})
        send("notifications/initialized")
        result = send("tools/call", id=2, params={"name": "run", "arguments": {"command": "touch new ~/new"}})
    assert result["isError"] and (project / "new").exists() and not (project / "../new").exists()


def test_stacks_find_their_helper(project):
    """Without stile-unwind, a stack is its innermost frame alone."""
    run("stile", "run", "--stacks", "--", "mkdir", project / "../new")
    (denial,) = map(json.loads, output("stile", "log", "--json", "--event", "deny").splitlines())
    assert "__libc_start_main" in [frame.get("function") for frame in denial["stack"][1:]]


def test_the_page_is_served_without_its_sources(project):
    with subprocess.Popen(["stile", "ui", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            with urllib.request.urlopen(server.stdout.readline().split("#")[0] + "main.js") as response:
                assert b"import" in response.read()
        finally:
            server.terminate()


@pytest.mark.parametrize("section, word", [("1", "--hide-secrets"), ("5", "filesystem.readWrite")])
def test_man_shows_the_page(project, section, word):
    result = run("man", "--warnings", section, "stile")
    assert word in result.stdout and result.stderr == ""


def test_the_schema_and_the_apparmor_profile_are_there(prefix):
    assert "filesystem" in json.loads((prefix / "share/stile/settings.schema.json").read_text())["properties"]
    assert "userns" in (prefix / "share/doc/stile/contrib/apparmor/stile").read_text()


@only_deb
@pytest.mark.parametrize("program", ["/usr/bin/stile", "/usr/libexec/stile-unwind", "/usr/libexec/stile-ui"])
def test_the_package_is_stripped_and_depends_on_each_library(program):
    assert not re.search(r"\.symtab|\.debug_", output("readelf", "--sections", "--wide", program))
    depends = re.findall(r"(?:^|, )([^ ,]+)", output("dpkg-query", "-W", "-f", "${Depends}", "stile"))
    for library in needed(program):
        owners = re.findall(r"^[^:]+", output("dpkg-query", "-S", f"*/{library}"), re.M)
        assert set(owners) & set(depends), library


@only_deb
def test_the_package_is_whole_and_carries_its_licences(prefix):
    assert output("dpkg", "--verify", "stile") == ""
    text = (prefix / "share/doc/stile/copyright").read_text()
    assert text.startswith("MIT License")
    sources = output("dpkg-query", "-W", "-f", "${Built-Using}", "stile")
    for program, library, source in [("bin/stile", "libc", "glibc"), ("bin/stile", "libjansson", "jansson"),
                                     ("bin/stile", "libmd", "libmd"),
                                     ("libexec/stile-unwind", "libunwind", "libunwind")]:
        if not any(re.match(rf"{library}[.-]", name) for name in needed(prefix / program)):
            assert re.search(rf"code from {library}6?-dev", text) and f"{source} (= " in sources, library
