"""--share-project: a container that has the real project."""

import pytest

from test_modes import CHANGES, COMMIT

CONTAINER = ("--mode", "container")
SHARING = (*CONTAINER, "--share-project")


def test_only_the_project_is_real(home):
    options = (*SHARING, "--session", "s")
    result = home.run(f"echo p > made; echo q | tee ~/.bashrc > /tmp/note; ls -A ~; ls {home.documents}", *options)
    assert result.out.split() == [".bashrc", "project"] and "No such file" in result.err
    assert (home.read("made"), home.read("~/.bashrc")) == ("p\n", "# profile\n")
    assert home.run("cat ~/.bashrc /tmp/note", *options).ok() == "q\nq\n"


def test_protected_names_hold_in_the_real_project(home):
    home.check_holds(CHANGES, *SHARING)


def test_the_real_project_cannot_be_moved_away_from_its_rules(home):
    home.prepare("mkdir -p ~/deep/down; git init -q ~/deep/down/p; git init -q ~/deep/down/p/nested")
    git = ("~/deep/down/p/.git", "~/deep/down/p/nested/.git")
    before = home.guarded(*git)
    script = """mv ~/deep ~/moved; mv ~/deep/down ~/deep/moved; mv ~/deep/down/p ~/p
        for top in ~/moved/down/p ~/deep/moved/p ~/p .; do echo x | tee "$top"/{,nested/}.git/config; done"""
    home.run(script, *SHARING, cwd="~/deep/down/p")
    assert home.guarded(*git) == before


def test_changes_to_the_real_project_are_shown_and_undone(home):
    home.run("echo new > src/main.c; echo x > made; echo x > ~/note", *SHARING, "--task", "t").ok()
    assert home.stile("diff", "--stat").ok().splitlines()[:2] == ["added    made", "modified src/main.c"]
    assert home.stile("session", "list").ok() == ""
    home.stile("undo", "--task", "t").ok()
    assert "main" in home.read("src/main.c") and not home.exists("made")


@pytest.mark.parametrize("folder", ["$P", "~/side"])
def test_git_commits_in_the_real_project_only_with_the_option(home, folder):
    home.prepare("git worktree add -q ~/side")
    assert "run again with --git" in home.run(COMMIT, *SHARING, cwd=folder).err
    home.run(COMMIT, *SHARING, "--git", cwd=folder).ok()
    assert home.bare("git log -1 --format=%s", cwd=folder).ok() == "inside\n"


def test_a_session_does_not_change_between_a_copy_and_the_real_project(home):
    for name, first, second in (("a", SHARING, CONTAINER), ("b", CONTAINER, SHARING)):
        home.run("true", *first, "--session", name).ok()
        result = home.run("echo x > made", *second, "--session", name)
        assert result.status == 125 and "--share-project" in result.err and not home.exists("made")


@pytest.mark.parametrize("option", [("--share-project",), ("--lend", "/usr")], ids=lambda option: option[0])
@pytest.mark.parametrize("mode", ["local", "quarantine"])
def test_both_options_need_a_container(home, mode, option):
    result = home.run("echo ran", "--mode", mode, *option)
    assert result.status == 125 and f"{option[0]} needs --mode container" in result.err


WORK_TREES = """git worktree add -q ~/side; git worktree add -q --detach ~/trees/other; git worktree add -q ~/gone
    rm -r ~/gone; touch -d '5 months ago' .git/worktrees/*/*"""


@pytest.mark.parametrize("folder", ["$P", "~/side"])
@pytest.mark.parametrize("command", ["git worktree prune", "git gc -q"])
def test_git_prunes_only_the_work_trees_that_are_gone_from_the_host(home, folder, command):
    home.prepare(WORK_TREES)
    home.run(command, *SHARING, "--git", cwd=folder).ok()
    assert home.bare("ls .git/worktrees").ok().split() == ["other", "side"]
    assert home.run("ls ~/trees/other; git -C ~/trees/other status", *SHARING, cwd=folder).out == ""


def test_a_copy_of_the_repository_keeps_its_other_work_trees(home):
    home.prepare(WORK_TREES)
    for _ in range(2):
        result = home.run("git worktree prune; ls .git/worktrees", *CONTAINER, "--session", "s")
        assert result.ok().split() == ["other", "side"]


def test_a_stand_in_goes_with_its_work_tree(home):
    session = (*CONTAINER, "--session", "s")
    home.prepare("git worktree add -q ~/side; git worktree add -q ~/taken")
    home.run("rm ~/taken/.git; echo mine > ~/taken/.git", *session).ok()
    home.prepare("git worktree remove ~/side; git worktree remove ~/taken")
    result = home.run("ls ~; cat ~/taken/.git; git worktree add -q ~/side", *session)
    assert result.ok().split() == ["project", "taken", "mine"]
    home.run("git -C ~/side status", *session).ok()


def test_a_work_tree_behind_a_link_is_not_pruned(home):
    home.prepare("git worktree add -q ~/trees/other; mv ~/trees ~/moved; ln -s moved ~/trees")
    home.run("git worktree prune", *SHARING, "--git")
    home.bare("git -C ~/trees/other status").ok()


@pytest.mark.parametrize("mode", [SHARING, ("--mode", "quarantine")], ids=["container", "quarantine"])
def test_undo_takes_back_a_commit_in_a_linked_work_tree(home, mode):
    home.prepare("git worktree add -q ~/side")
    before = home.bare("git log --oneline; git status --short", cwd="~/side").ok()
    home.run(COMMIT, *mode, "--git", cwd="~/side").ok()
    home.stile("undo", cwd="~/side").ok()
    assert home.bare("git log --oneline; git status --short", cwd="~/side").ok() == before
