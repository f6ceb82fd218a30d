"""An undo leaves a repository whole."""

import pytest

from undoing import ORIGINAL, SOURCE, Puppet, await_later_time, kept_files, refused, runs, tree

COMMIT = f"echo // >> {SOURCE}; git commit -qam agent"
# git refreshes the index when a file's time no longer fits its entry.
REFRESH = f"touch -d '2001-01-01' {SOURCE}"
ORIGIN = """
    git clone -q . "$T/origin"; git remote add origin "$T/origin"; cd "$T/origin"
    for n in 1 2 3; do echo $n > file; git add file; git commit -qm $n; done
"""


def git(home, line, **how):
    return home.bare(f"git {line}", **how).ok()


def check_whole(home, **how):
    git(home, "fsck --strict --no-dangling", **how)
    git(home, "log --all --patch", **how)


@pytest.mark.parametrize("setup, run, later", [
    ("true", COMMIT, "git branch keep"),
    ("true", f"echo // >> {SOURCE}; git stash -q", "git tag keep stash"),
    (ORIGIN, "git fetch -q origin", "git branch keep origin/main"),
    (ORIGIN, "git -c fetch.unpackLimit=1 fetch -q origin", "git branch keep origin/main"),
    (ORIGIN + 'git checkout -q --orphan apart; git commit -qm 4; git commit -qm 5 --allow-empty',
     "git fetch -q --depth 1 origin apart", "git branch keep FETCH_HEAD"),
    ("git gc -q", COMMIT + "; git repack -qad --write-midx; git commit-graph write --reachable", "git branch keep"),
    ("true", COMMIT + "; git gc -q", "git branch keep"),
])
def test_objects_stay_for_a_later_branch(home, setup, run, later):
    home.prepare(setup)
    first = git(home, "rev-parse HEAD")
    home.run(run, "--git", "--risky", "run").ok()
    home.prepare(later)
    for command in ("undo", "redo", "undo"):
        home.stile(command).ok()
        check_whole(home)
    assert git(home, "rev-parse HEAD") == first and home.read(SOURCE) == ORIGINAL


def test_objects_that_a_run_removed_come_back(home):
    home.prepare(COMMIT + "; git branch side; git reset -q --hard HEAD~")
    home.run("git branch -qD side; git reflog expire --expire=now --all; git gc -q --prune=now", "--git", "--risky",
             "run").ok()
    home.stile("undo").ok()
    check_whole(home)
    assert git(home, "log --format=%s -1 side") == "agent\n"


def test_a_branch_may_be_called_objects(home):
    home.run("git branch objects/x", "--git").ok()
    home.stile("undo").ok()
    assert git(home, "branch") == "* main\n"


def test_a_repository_that_the_run_made_goes_whole_unless_it_has_new_commits(home):
    home.run("git clone -q . inner").ok()
    home.prepare("cd inner; git status -s; git update-index -q --force-write-index")
    home.stile("undo").ok()
    assert not home.exists("inner")
    home.stile("redo").ok()
    home.prepare("cd inner; git commit -qm mine --allow-empty")
    refused(home.stile("undo"))
    check_whole(home, cwd="inner")


@pytest.mark.parametrize("setup", [
    "true", "git update-index --index-version 4", "touch later; git add -N later",
    "git config core.untrackedCache true",
    "rm -rf .git; git init -q --object-format=sha256; git add src; git commit -qm first"])
def test_a_refreshed_index_is_no_step_and_takes_no_room(home, setup):
    home.prepare(setup)
    home.run("touch new").ok()
    home.prepare(REFRESH)
    before = home.expand(".git/index").read_bytes()
    home.run("git status -s", "--git").ok()
    assert home.expand(".git/index").read_bytes() != before and not kept_files(runs(home)[-1])
    home.stile("undo").ok()
    assert not home.exists("new")


def test_a_refreshed_index_is_no_conflict_but_a_changed_one_is(home):
    home.write("new")
    home.run("git add new", "--git").ok()
    home.prepare(f"{REFRESH}; git status -s")
    home.stile("undo").ok()
    assert git(home, "ls-files") == f"{SOURCE}\n"
    home.stile("redo").ok()
    home.prepare(f"git update-index --chmod=+x {SOURCE}")
    assert ".git/index" in refused(home.stile("undo"))


def test_a_refresh_in_the_middle_of_a_run_is_none_either(home):
    home.prepare("touch one two")
    job = Puppet(home).start_in_background("git add one", "--git")
    home.prepare(f"{REFRESH}; git status -s")
    job.do("git add two")
    job.end()
    home.stile("undo").ok()
    assert git(home, "ls-files") == f"{SOURCE}\n"


def test_a_linked_work_tree_is_covered_like_any_other(home):
    home.prepare("git worktree add -q ~/side -b side")
    first = git(home, "rev-parse side")
    home.run(COMMIT, "--git", cwd="~/side").ok()
    home.prepare("git branch keep side")
    home.run("git status -s", "--git", cwd="~/side").ok()
    home.stile("undo", cwd="~/side").ok()
    assert git(home, "rev-parse side") == first and git(home, "status -s", cwd="~/side") == ""
    check_whole(home)


@pytest.mark.parametrize("later, names", [("git pack-refs --all", "packed-refs"), ("git checkout -q side", "HEAD"),
                                          ("git worktree add -q ~/tree side", "worktrees/tree/HEAD")])
def test_a_new_branch_that_has_since_been_packed_or_checked_out(home, later, names):
    home.run("git branch side", "--git").ok()
    await_later_time(home)
    home.prepare(later)
    assert f"changed since the run: .git/{names}" in refused(home.stile("undo"))
    assert "side" in git(home, "branch")


def test_a_folder_does_not_become_a_repository_by_a_runs_say_so(home):
    home.write("src/objects/old")
    before = tree(home.project)
    home.run("cd src; touch HEAD commondir objects/new; mkdir refs").ok()
    home.stile("undo").ok()
    assert tree(home.project) == before


def test_a_fetch_that_brings_nothing_is_no_step(home):
    home.prepare(ORIGIN + 'cd "$P"; git fetch -q origin')
    home.run("touch earlier").ok()
    home.run("git fetch -q origin", "--git").ok()
    home.stile("undo").ok()
    assert not home.exists("earlier")
