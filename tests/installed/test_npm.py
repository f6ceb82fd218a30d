"""The npm package in a project, through npx and across an upgrade, each installed by the real npm."""

import json
import os
import re
import shutil

import pytest

from running import PLATFORM, output, run

PACKAGE = os.environ["STILE_PACKAGES"] + "/stile.tgz"
LOCAL = "node_modules/.bin/stile"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    for name, value in {"offline": "true", "audit": "false", "update_notifier": "false", "yes": "true"}.items():
        monkeypatch.setenv(f"npm_config_{name}", value)


@pytest.fixture
def local(project):
    """The package, as a dependency of the project."""
    (project / "package.json").write_text('{"name": "app", "type": "module"}')
    output("npm", "install", PACKAGE)
    return project / "node_modules/stile-sandbox"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_has_no_script_and_no_dependency(prefix):
    manifest = json.loads((prefix / "package.json").read_text())
    assert not [key for key in manifest if re.search("scripts|ependencies", key)]
    assert output("stile", "--version").split()[1] == manifest["version"]


def test_the_command_starts_no_node(native, project):
    output("strace", "-f", "-o", "trace", "-e", "trace=execve", "-e", "status=successful", "stile", "--version")
    started = re.findall(r'execve\("([^"]*)"', (project / "trace").read_text())
    assert [os.path.basename(path) for path in started] == ["stile", "uname", "readlink", "grep", "stile"]
    assert started[-1] == str(native)


def test_the_client_runs_a_command(local, project):
    (project / "agent.js").write_text("""
        import { run } from 'stile-sandbox';
        const { stdout, report } = await run('echo hello; touch new ~/new');
        console.log(JSON.stringify([stdout, report.denials.map(({ path }) => path)]));
    """)
    assert json.loads(output("node", "agent.js")) == ["hello\n", [str(project.parent / "new")]]
    assert (project / "new").exists() and not (project / "../new").exists()
    assert (local / json.loads((local / "package.json").read_text())["types"]).is_file()


def test_in_a_project_a_command_cannot_replace_it(local, project):
    before = contents(local)
    result = run("npx", "stile", "run", "--risky", "run", "-c",
                 f"ln -sf /bin/true {LOCAL}; find {local} -type f -exec cp /bin/true {{}} ';'; rm -rf node_modules")
    assert result.returncode == 1 and contents(local) == before and (project / LOCAL).resolve() == local / "bin/stile"


def test_npm_in_the_sandbox_installs_other_packages(local, project):
    (project / "tool").mkdir()
    (project / "tool/package.json").write_text('{"name": "tool", "version": "1.0.0", "bin": "cli.js"}')
    (project / "tool/cli.js").write_text("#!/bin/sh\necho the tool\n")
    output("npm", "pack", "./tool")
    assert "stile:" not in run(LOCAL, "run", "--", "npm", "install", "./tool-1.0.0.tgz").stderr
    assert output("node_modules/.bin/tool") == "the tool\n"


@pytest.mark.parametrize("command", ["npm ci", "npm uninstall stile-sandbox"])
def test_npm_in_the_sandbox_is_told_why_it_cannot_replace_stile(local, command):
    before = contents(local)
    result = run(LOCAL, "run", "-c", command)
    assert result.returncode != 0 and contents(local) == before
    assert re.search(r"^stile: .*node_modules.* \(stile's own", result.stderr, re.M), result.stderr
    output(LOCAL, "run", "--", "true")


def test_npx_runs_it_from_its_cache_but_installs_no_hook(project):
    npx = ["npx", "--package", PACKAGE, "stile"]
    result = run(*npx, "run", "-c", "touch new ~/new; echo > ~/.npm/_npx/*/node_modules/stile-sandbox/bin/stile")
    assert (project / "new").exists() and not (project / "../new").exists() and "stile's own" in result.stderr
    result = run(*npx, "hook", "install", "claude")
    assert result.returncode == 125 and "npm install -g" in result.stderr and not (project / "../.claude").exists()


def test_a_hook_outlasts_an_upgrade_and_blocks_once_stile_is_removed(project):
    prefix = project.parent / ".local"
    npm = ["npm", "--global", "--prefix", prefix]
    output(*npm, "install", PACKAGE)
    output(prefix / "bin/stile", "hook", "install", "codex")
    hook = json.loads((project / "../.codex/hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    event = {"session_id": "s", "cwd": str(project), "tool_name": "Bash", "tool_input": {"command": "touch new ~/new"}}

    newer = shutil.copytree(prefix / "lib/node_modules/stile-sandbox", project.parent / "newer")
    output("npm", "pkg", "set", "version=99.0.0", cwd=newer)
    output("npm", "pack", newer)
    output(*npm, "install", "./stile-sandbox-99.0.0.tgz")
    assert "99.0.0" in output(*npm, "list") and f"native/{PLATFORM}/bin/stile" in hook
    reply = json.loads(output("sh", "-c", hook, input=json.dumps(event)))
    run("bash", "-c", reply["hookSpecificOutput"]["updatedInput"]["command"])
    assert (project / "new").exists() and not (project / "../new").exists()

    output(*npm, "uninstall", "stile-sandbox")
    assert run("sh", "-c", hook, input=json.dumps(event)).returncode == 2
