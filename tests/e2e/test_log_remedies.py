"""A refusal in the log carries the changes of the settings that would allow it."""

import json

import pytest

from editing import claude_write, logs
from netlab import lab_fixture  # noqa: F401


def refusals(home):
    return [record for log in logs(home) for record in log if record["event"] == "deny" and "harmless" not in record]


def apply(home, edits):
    for edit in edits:
        scope = ["--here", "--project", edit["project"]] if "project" in edit else []
        home.stile("config", edit["action"], *scope, edit["key"], edit["text"], cwd="~").ok()


def check_edits_allow(home, line, action, key, text):
    assert home.run(line).status != 0
    remedy = refusals(home)[0]["remedy"]
    assert [(edit["action"], edit["key"], edit["text"]) for edit in remedy["edits"]] == [(action, key, text)]
    assert f", run: stile config {action} " in remedy["advice"][0]
    assert "the user" not in " ".join(remedy["advice"])
    apply(home, remedy["edits"])
    home.run(line).ok()


@pytest.mark.parametrize("settings, line, action, key, text", [
    ({}, "echo new > $RO/'a$b'", "add", "filesystem.readWrite", "{}/Documents/a${{$}}b"),
    ({"git": False}, "git tag new", "set", "git", "true"),
    ({"filesystem": {"hide": ["~/Documents/file"]}}, "cat $RO/file", "remove", "filesystem.hide", "~/Documents/file"),
], ids=["write", "git", "hidden"])
def test_the_edits_allow_the_command(home, settings, line, action, key, text):
    home.write(home.settings, settings)
    home.prepare("touch $RO/'a$b'")
    check_edits_allow(home, line, action, key, text.format(home.path))


def test_the_edits_allow_a_host(home, lab):
    home.write(home.settings, {"network": {"default": "deny"}})
    check_edits_allow(home, ": <> /dev/tcp/good.test/80", "add", "network.allow", "good.test")


def test_the_edits_allow_a_refused_edit(home):
    edit = claude_write(home, ".vscode/settings.json")
    assert edit.verdict()[0] == "block"
    (refusal,) = refusals(home)
    assert refusal["remedy"]["edits"] == [{"action": "add", "key": "filesystem.readWrite", "text": refusal["path"],
                                           "project": str(home.project)}]
    apply(home, refusal["remedy"]["edits"])
    edit.allowed()


def test_only_the_first_of_its_kind_has_one(home):
    home.run("for name in a a b a; do echo > $RO/$name; done")
    assert ["remedy" in record for record in refusals(home)] == [True, False, True, False]
    home.stile("log", "verify").ok()


def test_an_obstacle_leaves_no_edits(home):
    home.run("echo > src/main.c", "--read-only", "src")
    (refusal,) = refusals(home)
    assert refusal["remedy"] == {
        "advice": ["--read-only outranks the user's settings, so that works only outside the sandbox"]}


@pytest.mark.parametrize("secret, line", [
    ("Hush'hush$ecret", 'echo > "$RO/$MY_TOKEN"'),
    ("Hushhush/in-two-parts", 'mkdir -p "$RO/$MY_TOKEN"'),
    ("Hushhushhush", ': <> "/dev/tcp/$MY_TOKEN.test/80"'),
], ids=["quoted", "folder", "host"])
def test_a_secret_leaves_no_edits(home, request, secret, line):
    if "tcp" in line:
        request.getfixturevalue("lab")
    home.mkdir("$RO/Hushhush")
    home.env["MY_TOKEN"] = secret
    home.write(home.settings, {"network": {"default": "deny"}})
    home.run(line)
    assert refusals(home)[0]["remedy"] == {
        "advice": ["the setting that would allow it is left out, as it could show a secret"]}
    assert "hush" not in json.dumps(refusals(home)).lower()
