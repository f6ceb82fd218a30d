"""State that a released stile stored still opens, whole. released/make_state.py made it."""

import hashlib
import json
import os
import stat
from pathlib import Path

import pytest

from harness import give_to_user
from undoing import refused

RELEASED_HOME = "/home/dev"
OLD_FILES = ["src/written", "src/deleted", "src/replaced", "docs/moved", "mode", "undone", "redone"]


def layer_of(home):
    return hashlib.sha256(f"{home}/app".encode()).hexdigest()[:32]


def unpack(home, stored_home):
    """Lays the state out in the test's home, saying `stored_home` where it said RELEASED_HOME. Gives the runs."""
    def moved(text):
        return text.replace(RELEASED_HOME, str(stored_home)).replace(layer_of(RELEASED_HOME), layer_of(stored_home))

    for entry in json.loads((Path(__file__).with_name("released") / "0.1.0.json").read_text()):
        path = home.path / moved(entry["path"])
        if stat.S_ISDIR(entry["mode"]):
            home.mkdir(path)
        elif stat.S_ISLNK(entry["mode"]):
            path.symlink_to(moved(entry["target"]))
            give_to_user(path)
        else:
            home.write(path, moved(entry["contents"])).chmod(stat.S_IMODE(entry["mode"]))
        os.utime(path, ns=(entry["modified"],) * 2, follow_symlinks=False)
    listed = home.stile("log", "list", "--all", "--json").ok()
    return [json.loads(line) for line in reversed(listed.splitlines())]


def named(runs, word):
    return next(run["run"] for run in runs if run["argv"][-1].endswith(f"# {word}"))


def check_all_is_old(home):
    assert [home.read(f"~/app/{name}") for name in OLD_FILES] == [f"old {name}\n" for name in OLD_FILES]
    assert sorted(os.listdir(home.expand("~/app"))) == ["docs", "link", "mode", "outside", "redone", "src", "undone"]
    assert os.readlink(home.expand("~/app/link")) == "src/written"
    assert stat.S_IMODE(home.expand("~/app/mode").stat().st_mode) == 0o644


def test_its_very_bytes_verify_and_are_undone(home):
    runs = unpack(home, RELEASED_HOME)
    assert len(runs) == 9
    for run in runs:
        assert home.stile("log", "verify", run["run"]).ok().startswith("ok:")
    for word in ("redone", "all kinds"):
        home.stile("undo", "--project", "app", named(runs, word), cwd="~").ok()
    check_all_is_old(home)


def test_its_runs_are_a_range(home):
    runs = unpack(home, home.path)
    first = named(runs, "all kinds")
    assert home.stile("log", "list", "--path", "src/deleted", cwd="~/app").ok().split()[0] == first
    assert "-old src/written\n+new\n" in home.stile("diff", "--since", first, cwd="~/app").ok()
    home.stile("undo", "--since", first, cwd="~/app").ok()
    check_all_is_old(home)


def test_its_history_steps_back_and_forward(home):
    runs = unpack(home, home.path)
    assert "-old src/written\n+new\n" in home.stile("diff", named(runs, "all kinds"), cwd="~/app").ok()
    assert "was undone already" in refused(home.stile("undo", named(runs, "undone"), cwd="~/app"))
    for command, word in [("redo", "undone"), ("undo", "undone"), ("undo", "redone"), ("undo", "all kinds")]:
        assert f"run {named(runs, word)}: " in home.stile(command, cwd="~/app").ok()
    check_all_is_old(home)
    assert "ran outside" in refused(home.stile("undo", cwd="~/app"))


def test_a_cut_in_its_journal_shows(home):
    run = named(unpack(home, home.path), "all kinds")
    journal = home.expand(f"~/.local/state/stile/runs/{run}/undo")
    journal.write_bytes(journal.read_bytes().partition(b"R. ")[0])
    assert "cut short" in refused(home.stile("undo", run, cwd="~/app"))


@pytest.mark.parametrize("command, expected", [("allow list", "/bin/touch outside"), ("log prune", "removed: 0 "),
                                               ("session diff kept", "added    from-session")])
def test_its_settings_and_its_session_open(home, command, expected):
    unpack(home, home.path)
    assert expected in home.stile(*command.split(), cwd="~/app").ok()
