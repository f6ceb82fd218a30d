"""The server's task, and the ranges of its tools log, diff and undo."""

import json

import pytest

from asking import SOURCE
from test_mcp import STATELESS, connect_fixture  # noqa: F401


def tasks(home):
    return [json.loads(line) for line in home.stile("task", "list", "--json").ok().splitlines()]


def existing(home, names):
    return "".join(name for name in names if home.exists(name))


@pytest.fixture
def client(home, connect):
    home.env["STILE_TASK"] = "ours"
    made = connect("--hide", "secret", version=STATELESS)
    del home.env["STILE_TASK"]
    return made


def test_each_server_has_a_task_of_its_own(home, connect, client):
    first, second = connect(), connect()
    for server, name in [(first, "a"), (second, "b"), (first, "c"), (client, "d")]:
        server.run(f"touch {name}")
    runs = {task["name"]: task["runs"] for task in tasks(home)}
    assert runs.pop("ours") == 1 and sorted(runs.values()) == [1, 2] and all(name[:4] == "mcp-" for name in runs)
    first.text("undo", task="current")
    assert existing(home, "abcd") == "bd"
    home.stile("undo", "--task", "ours").ok()
    assert existing(home, "abcd") == "b"


def test_a_task_name_that_is_too_long_stops_the_server(home):
    home.env["STILE_TASK"] = "x" * 201
    result = home.stile("mcp")
    assert result.status == 125 and "at most 200 bytes" in result.err


def test_a_task_is_shown_and_undone(home, client):
    before = home.read(SOURCE)
    client.run(f"echo one >> {SOURCE}; touch a")
    home.run("touch b").ok()
    client.run(f"echo two >> {SOURCE}")
    log, diff = client.text("log", task="current"), client.text("diff", task="ou")
    assert "echo one" in log and "echo two" in log and "touch b" not in log
    assert "+one\n+two" in diff and "+one" not in client.text("diff", task="current", turn=2)
    assert SOURCE in client.text("undo", task="current", dryRun=True) and home.read(SOURCE) == before + "one\ntwo\n"
    client.text("undo", task="current")
    assert (home.read(SOURCE), existing(home, "ab")) == (before, "b")


def test_the_last_turn_goes_further_back_each_time(home, client):
    for command in ("touch a", "touch b", "true"):
        client.run(command)
    assert "touch" not in client.text("log", turn="last") and "touch a" in client.text("log", turn="1")
    for left in ("a", ""):
        client.text("undo", turn="last")
        assert existing(home, "ab") == left
    assert "still stands" in client.text("undo", fails=True, turn="last")


def test_since_a_run_or_a_time(home, client):
    runs = [client.run(f"touch {name}")["run"] for name in "abc"]
    assert "touch a" in client.text("log", since="1h") and "touch a" not in client.text("log", since=runs[1])
    client.text("undo", since=runs[1][-6:])
    assert existing(home, "abc") == "a"
    client.text("undo", since="1h")
    assert existing(home, "abc") == ""


def test_paths_narrow_a_run_a_turn_and_a_task(home, client):
    client.run("touch a b ./--force " + "\uefff")
    client.run("touch c")
    listed = client.text("log", list=True, task="current", paths=["c"])
    assert "touch c" in listed and "touch a" not in listed and "touch a" in client.text("log", list=True)
    assert "added    a" not in client.text("diff", task="current", paths=["b", "c"])
    client.text("undo", paths=["a"])
    assert existing(home, "abc") == "bc"
    client.text("undo", turn="last", paths=["b"])
    assert existing(home, "abc") == "c" and home.exists("--force") and home.exists("\udcff")
    client.text("undo", task="current", paths=["--force", "\uefff"])
    assert home.exists("c") and not home.exists("--force") and not home.exists("\udcff")


def test_a_range_is_refused_whole_after_the_users_edit(home, client):
    client.run("touch a")
    client.run(f"echo more >> {SOURCE}")
    home.write(SOURCE, "the user's\n")
    assert "the user's own `stile undo --force`" in client.text("undo", fails=True, task="current")
    assert (home.exists("a"), home.read(SOURCE)) == (True, "the user's\n")


def test_a_range_gives_no_rights_that_a_run_does_not(home, client):
    home.run("echo x > .vscode/settings.json; touch a", "--write", ".vscode", "--task", "ours").ok()
    home.run("echo private > secret; touch b", "--task", "ours").ok()
    home.prepare("ln -s .vscode link")
    client.run("touch c")
    for range_ in ({"task": "current"}, {"since": "1h"}, {"turn": 1}, {"task": "ours", "paths": ["a"]},
                   {"paths": ["link"]}, {"paths": ["a"]}, {"turn": "last", "paths": [".vscode"]}):
        assert "not writable here" in client.text("undo", fails=True, **range_)
    for range_ in ({"task": "current"}, {"since": "1h"}, {"turn": 2}, {"paths": ["b"]}, {"paths": ["secret"]}):
        assert "hidden here" in client.text("diff", fails=True, **range_)
    assert (existing(home, "abc"), home.read(".vscode/settings.json")) == ("abc", "x\n")


def test_undos_at_once_do_not_reach_a_turn_that_was_not_checked(home, client):
    home.run("echo x > .vscode/settings.json", "--write", ".vscode", "--task", "ours").ok()
    client.run("touch a")
    call = {"jsonrpc": "2.0", "method": "tools/call",
            "params": {"name": "undo", "arguments": {"turn": "last"}, **client.meta}}
    client.write("".join(json.dumps({**call, "id": f"undo {number}"}) + "\n" for number in range(20)).encode())
    assert not all([client.receive()["result"]["isError"] for _ in range(20)])
    assert not home.exists("a") and home.read(".vscode/settings.json") == "x\n"


def test_other_projects_stay_out_of_reach(home, client):
    other = home.mkdir("~/other")
    home.run("touch theirs", "--task", "elsewhere", cwd=other).ok()
    home.run("touch shared", "--task", "ours", cwd=other).ok()
    client.run("touch a")
    for tool in ("log", "diff", "undo"):
        assert client.text(tool, fails=True, task="else") == "stile: this project has no task else"
        assert "another project" in client.text(tool, fails=True, task="current")
    assert "another project" in client.text("log", fails=True, list=True, task="current")
    assert client.text("log", list=True, paths=[str(other)]) == ""
    assert "touch a" in client.text("log", list=True, paths=["a"])
    assert "theirs" not in client.text("log", since="1h") + client.text("log", list=True)
    client.text("undo", since="1h")
    assert not home.exists("a") and home.exists("~/other/theirs") and home.exists("~/other/shared")


def test_another_work_tree_stays_out_of_reach(home, connect):
    home.prepare("git init -q ~/repo && cd ~/repo && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a "
                 "&& git worktree add -q ~/tree")
    home.run("touch theirs", "--task", "beside", cwd="~/tree").ok()
    client = connect(cwd="~/repo")
    client.run("touch mine")
    latest = home.run("touch theirs-too", cwd="~/tree").report["run"]
    for arguments in ({}, {"since": "1h"}, {"list": True}, {"list": True, "since": "1h"},
                      {"list": True, "paths": [".", "../tree"]}):
        shown = client.text("log", **arguments)
        assert "touch mine" in shown and "theirs" not in shown
    for tool, arguments in [("log", {"run": latest}), ("log", {"task": "beside", "list": True}),
                            ("log", {"task": "beside"}), ("diff", {"task": "beside"}), ("undo", {"task": "beside"})]:
        assert "another project" in client.text(tool, fails=True, **arguments)
    assert home.exists("~/tree/theirs") and "theirs" in home.stile("log", "list", cwd="~/repo").ok()
    for words in (["list", "--all"], ["--task", "beside"], [latest]):
        result = home.stile("log", "--here", *words, cwd="~/repo")
        assert (result.status, result.out) == (125, "") and "--here does not go with" in result.err


def test_an_error_names_arguments_and_no_options(client):
    client.run("touch a")
    for arguments, words in [({"event": "bogus"}, 'stile: "event" takes start|'), ({"turn": 0}, "stile: turn takes"),
                             ({"since": "soon"}, "stile: since takes"), ({"run": "abcdef"}, "call log with list=true"),
                             ({"since": "abcdef"}, "call log with list=true")]:
        shown = client.text("log", fails=True, **arguments)
        assert words in shown and "--" not in shown


def test_the_servers_task_is_not_taken_for_the_start_of_another(home, client):
    home.run("touch a", "--task", "ours-too").ok()
    assert "no stored run yet" in client.text("undo", fails=True, task="current") and home.exists("a")


def test_a_bad_range_changes_nothing(home, client):
    run = client.run("touch a")["run"]
    for arguments, words in [({"run": run, "task": "current"}, "not both"), ({"turn": "first"}, "stile: turn takes"),
                             ({"turn": 9}, "no turn 9"), ({"turn": 1.5}, "must be a string"),
                             ({"since": "soon"}, "stile: since takes"), ({"task": "--force"}, "no task --force"),
                             ({"paths": []}, "1 to 100"), ({"paths": "a"}, "1 to 100"), ({"paths": [""]}, "not empty"),
                             ({"paths": ["a"] * 101}, "1 to 100"), ({"paths": ["a\0"]}, "NUL"),
                             ({"paths": ["a" * 5000]}, "at most"), ({"force": True}, 'no argument "force"')]:
        assert words in client.text("undo", fails=True, **arguments)
    assert home.exists("a")
