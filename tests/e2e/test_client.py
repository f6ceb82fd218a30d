"""The npm package's client: the tests of tests/client, its example, and its types against what stile prints."""

import json
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import RUN_OPTIONS
from netlab import lab_fixture  # noqa: F401

pytestmark = pytest.mark.needs("node")
TOP = Path(__file__).resolve().parents[2]
PACKAGE = TOP / "packaging/npm"
TESTS = TOP / "tests/client"
TSC = TOP / "node_modules/.bin/tsc"
NODE_ARCH = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
needs_tsc = pytest.mark.skipif(not TSC.exists(), reason="needs the tools of package.json, which ./dev test installs")


@pytest.fixture(name="agent")
def agent_fixture(home):
    """The folder of a program that has the package installed, with the tests and the example in it."""
    manifest = json.loads((PACKAGE / "package.json").read_text())
    installed = f"~/agent/node_modules/{manifest['name']}"
    home.write(f"{installed}/package.json", manifest)
    for path in (PACKAGE / "client").iterdir():
        home.write(f"{installed}/client/{path.name}", path.read_text())
    (home.mkdir(f"{installed}/native/linux-{NODE_ARCH}/bin") / "stile").symlink_to(home.program)
    for path in (*TESTS.glob("*.js"), PACKAGE / "example.js"):
        home.write(f"~/agent/{path.name}", path.read_text())
    if "--backend" in RUN_OPTIONS:
        home.env["BACKEND"] = RUN_OPTIONS[RUN_OPTIONS.index("--backend") + 1]
    return home.write("~/agent/package.json", {"type": "module"}).parent


@pytest.mark.parametrize("name", sorted(path.name for path in TESTS.glob("*.test.js")))
def test_the_client(home, agent, name):
    result = home.bare(["node", "--test-reporter=tap", name], cwd=agent)
    assert result.status == 0 and re.search(r"^# pass [1-9]", result.out, re.M), result.out + result.err


def test_the_example_runs(home, agent):
    lines = home.bare(["node", agent / "example.js"]).ok().splitlines()
    assert "hello" in lines and "asked (risk): it removes folders with all that is in them" in lines
    assert lines[-4:] == ["status: 1", f"refused: create {home.path}/outside", f"added: {home.project}/hello.txt",
                          "undo: whole"]
    assert [home.exists(path) for path in ("src/main.c", "hello.txt", "~/outside")] == [True, False, False]


def test_the_manual_shows_the_example():
    example = (PACKAGE / "example.js").read_text()
    assert len(example.splitlines()) <= 20
    assert f"```js\n{example}```\n" in (TOP / "docs/client.md").read_text()


def check_types(agent, lists):
    """Compiles each list as a literal of its type, where a member that the type lacks is an error too."""
    lines = ["import type * as Api from 'stile-sandbox';", "declare global { interface AbortSignal {} }"]
    for number, (name, values) in enumerate(lists.items()):
        lines.append(f"const list{number}: ({name})[] = {json.dumps(values, indent=1)};")
    (agent / "samples.ts").write_text("\n".join(lines))
    options = ["--strict", "--noEmit", "--module", "nodenext", "--lib", "es5", "--skipLibCheck"]
    result = subprocess.run([shutil.which("node"), TSC, *options, "samples.ts"], cwd=agent, text=True,
                            capture_output=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def take_samples(home, agent, *words):
    samples = json.loads(home.bare(["node", "samples.js", *words], cwd=agent).ok())
    return {f"Api.{name}": values for name, values in samples.items()}


def options_for_users(home):
    """The options of `stile run` in camel case, but for those of hooks and those that the client sets."""
    rows = re.findall(r"^  --([a-z-]+)(.*)", home.stile("run", "--help").ok(), re.M)
    names = [name for name, text in rows if not re.search("for (hooks|stile mcp):", text)]
    return [re.sub("-(.)", lambda match: match[1].upper(), name) for name in names
            if name not in ("report", "control-fd")]


@needs_tsc
def test_the_types_fit_what_stile_prints(home, agent):
    samples = take_samples(home, agent, "files")
    reports = [result["report"] for result in samples["Api.RunResult"]] + samples["Api.Report"]
    assert {report["outcome"] for report in reports} == {"exited", "signaled", "timeout", "skipped", "error"}
    assert {question["kind"] for question in samples["Api.Question"]} == {
        "risk", "git", "write", "bulk-delete", "cannot-undo", "retry", "outside"}
    assert {change["change"] for change in samples["Api.Diff"][0]["changes"]} == {
        "added", "deleted", "modified", "moved"}
    assert {undo["outcome"] for undo in samples["Api.UndoResult"]} == {"whole", "incomplete", "refused"}
    options = options_for_users(home)
    assert "hideSecrets" in options
    check_types(agent, {**samples, "keyof Api.SandboxOptions": options})


@needs_tsc
@pytest.mark.usefixtures("lab")
def test_the_types_fit_a_refused_host(home, agent):
    samples = take_samples(home, agent, "hosts", "four.good.test")
    assert samples["Api.Question"][0]["host"] == "four.good.test"
    assert samples["Api.RunResult"][0]["report"]["denials"][0]["port"] == 80
    check_types(agent, samples)
