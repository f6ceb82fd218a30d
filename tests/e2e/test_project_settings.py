"""Settings for one project, and stile config set."""

import json
import os

import pytest

from asking import settings_of
from serving import second_project

TWO = ("--project", ".", "--project", "../other")


def can_branch(home, folder, *options, cwd=None):
    name = f"b{next(home.site.serial)}"
    home.run(["git", "-C", home.expand(folder), "branch", name], *options, cwd=cwd or folder)
    return bool(home.prepare(f"git -C {home.expand(folder)} branch --list {name}"))


@pytest.fixture(name="other")
def other_fixture(home):
    made = second_project(home)
    home.prepare(f"git -C {made} commit -q --allow-empty -m first")
    return made


def test_here_opens_git_in_this_project_alone(home, other):
    home.write(home.settings, {"askTimeout": 7})
    assert not can_branch(home, "$P")
    assert str(home.project) in home.stile("config", "set", "--here", "git", "true", cwd="src").ok()
    assert settings_of(home) == {"askTimeout": 7, "projects": {str(home.project): {"git": True}}}
    assert home.prepare("git status --short") == "?? .vscode/\n"
    assert can_branch(home, "$P") and not can_branch(home, other)
    assert can_branch(home, "$P", *TWO) and not can_branch(home, other, *TWO, cwd="$P")
    home.stile("config", "set", "--here", "git", "false").ok()
    assert not can_branch(home, "$P") and can_branch(home, "$P", "--git")


def test_a_section_can_close_what_is_open_elsewhere(home, other):
    home.stile("config", "set", "--project", home.expand(other), "git", "false").ok()
    home.stile("config", "set", "git", "true").ok()
    assert can_branch(home, "$P", *TWO) and not can_branch(home, other, *TWO, cwd="$P")
    assert "config.json:4 outranks it" in home.stile("config", "set", "git", "true", cwd=other).err


@pytest.mark.parametrize("make", ["git worktree add -q inner", "git clone -q . inner"])
def test_an_inner_work_tree_is_a_project_of_its_own(home, make):
    home.prepare(make)
    home.stile("config", "set", "--here", "git", "true").ok()
    assert not can_branch(home, "inner")
    home.stile("config", "set", "--here", "git", "true", cwd="inner").ok()
    assert can_branch(home, "inner")


def test_the_projects_own_file_outranks_a_section_and_cannot_have_one(home):
    home.write(".stile.json", {"projects": {str(home.project): {"git": True}}})
    assert '.stile.json:1: ignoring "projects"' in home.run("true").err and not can_branch(home, "$P")
    home.write(".stile.json", {"git": False})
    assert ".stile.json:1 outranks it" in home.stile("config", "set", "--here", "git", "true").err
    assert not can_branch(home, "$P")


def test_a_relative_path_in_a_section_starts_at_its_project(home, other):
    home.write(home.settings, {"projects": {"~/other": {"filesystem": {"readOnly": ["data"], "readWrite": ["$RO"]}}}})
    home.check_access(*TWO, writable=["data/a", "$RO/a"], read_only=["~/other/data/a"])
    home.check_access(writable=["data/b"], read_only=["$RO/b"])


def test_a_run_cannot_hand_a_section_to_another_project(home, other):
    home.mkdir("sub")
    home.stile("config", "set", "--here", "--project", "sub", "git", "true").ok()
    home.run("rmdir sub && ln -s ~/other sub").ok()
    assert "taking only the restrictions" in home.run("true", cwd=other).err and not can_branch(home, other)
    home.stile("config", "set", "--here", "git", "true", cwd=other).ok()
    assert can_branch(home, other)


@pytest.mark.parametrize("name", ["~/project/", "~/code"])
def test_the_users_own_spelling_is_kept(home, name):
    home.prepare("ln -s project ~/code")
    home.write(home.settings, {"projects": {name: {"git": False, "history.maxFileMiB": 1}}})
    home.stile("config", "set", "--here", "git", "true").ok()
    home.stile("config", "set", "--here", "history.maxFileMiB", "2").ok()
    assert settings_of(home) == {"projects": {name: {"git": True, "history.maxFileMiB": 2}}}
    assert can_branch(home, "$P")


@pytest.mark.parametrize("name", ['a "*$b\\', os.fsdecode(b"caf\xe9\n")], ids=["signs", "bytes"])
def test_a_project_may_have_any_name(home, name):
    folder = home.path / name
    home.bare(["git", "clone", "-q", home.project, folder]).ok()
    home.bare(["env", "-C", folder, home.program, "config", "set", "--here", "git", "true"]).ok()
    home.bare(["env", "-C", folder, *home.run_argv("--", "git", "branch", "b")]).ok()
    assert (folder / ".git/refs/heads/b").exists()


def test_set_makes_the_file_and_gives_each_value_its_type(home):
    home.prepare("rm -r ~/.config")
    for words in ("net none", "history.maxDays 30", "timeout 1.5", "shell 5", "undo false"):
        assert home.stile("config", "set", *words.split()).err == ""
    assert settings_of(home) == {"net": "none", "history": {"maxDays": 30}, "timeout": 1.5, "shell": "5", "undo": False}
    assert home.settings.stat().st_mode & 0o777 == 0o600


def test_set_mends_a_wrong_value_and_leaves_another_mistake_alone(home):
    home.write(home.settings, {"net": "some"})
    result = home.stile("config", "set", "git", "true")
    assert result.status == 125 and '"net" takes' in result.err and settings_of(home) == {"net": "some"}
    home.stile("config", "set", "net", "all").ok()
    home.run("true").ok()


@pytest.mark.parametrize("words, cause", [
    ("set git yes", "true or false"), ("set net some", "all|ask|loopback|none"), ("set timeout nan", "from 0 to"),
    ("set timeout -- -1", "from 0 to"), ("set timeout true", "from 0 to"), ("set gti true", 'nearest is "git"'),
    ("set allow make", "holds a list"), ("set git", "KEY VALUE"), ("set git true x", "KEY VALUE"), ("", "KEY VALUE"),
    ("get git true", "takes KEY"), ("set --here git true", "no project"), ("set --project x git true", "no such"),
    ("set --project project history.maxDays 1", "for one project"),
    ("set --project project --project Documents git true", "only once"),
])
def test_a_wrong_call_changes_nothing(home, words, cause):
    result = home.stile("config", *words.split(), cwd="~")
    assert (result.status, result.out) == (125, "") and cause in result.err
    assert home.settings.read_text() == "{}\n"


def test_a_run_cannot_set_anything(home):
    result = home.run("stile config set --here git true")
    assert result.status == 125 and "from inside" in result.err and settings_of(home) == {}


def test_a_mistake_in_another_projects_section_is_named(home):
    home.write(home.settings, json.dumps({"projects": {"/a": {"git": True}, "/b": {"gti": True}}}, indent=1))
    result = home.run("touch ran")
    assert result.status == 125 and 'config.json:7: unknown key "gti"' in result.err and not home.exists("ran")


def test_a_badly_pasted_path_of_a_project_draws_a_warning(home):
    home.write(home.settings, {"projects": {"~/project ": {"net": "none"}, "~/gone": {"net": "none"}}})
    assert home.run("true").err.endswith('"~/project " has a space at one end, and paths are compared byte for byte\n')


def test_changes_at_once_all_arrive(home):
    home.prepare("for n in 1 2 3 4 5 6; do mkdir $n; stile config set --project $n git true & done; wait")
    assert len(settings_of(home)["projects"]) == 6
