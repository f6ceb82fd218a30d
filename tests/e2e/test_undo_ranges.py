"""`stile diff` and `stile undo` over a task, a turn, a time or some paths."""

import json
import os

import pytest

from editing import claude_write
from harness import SWITCH_USER
from undoing import ORIGINAL, RUNS, SOURCE, Puppet, await_notes, kept_files, refused, runs, tree


def act(home, line, turn=None, *options, task="t"):
    result = home.run(line, "--task", task, *(["--turn", turn] if turn else []), "--risky", "run", *options)
    result.ok()
    return result.report["run"]


def undo(home, *words):
    return home.stile("undo", "--task", "t", *words)


def stat(home, *words):
    return home.stile("diff", "--stat", *words).ok().splitlines()[:-1]


def check_refused(home, *hints):
    before, count = tree(home.project), len(runs(home))
    for words in ([], ["--dry-run"]):
        message = refused(undo(home, *words))
        assert all(hint in message for hint in hints), message
    assert (tree(home.project), len(runs(home))) == (before, count)


def test_a_diff_is_the_net_change(home):
    home.write("same", "same\n")
    act(home, f"echo one >> {SOURCE}; echo x > passing; echo other > same; mkdir d")
    act(home, f"sed -i s/one/two/ {SOURCE}; rm passing; echo same > same; echo new > d/f")
    act(home, "mv d e")
    out = home.stile("diff", "--task", "t").ok()
    assert stat(home, "--task", "t") == ["added    e/", "added    e/f", f"modified {SOURCE}"]
    assert "+two\n" in out and "one" not in out and out.endswith("task t: 2 added, 0 deleted, 1 modified, 0 moved\n")
    change, = map(json.loads, home.stile("diff", "--task", "t", "--json", "--", "src").ok().splitlines())
    assert (change["change"], change["path"]) == ("modified", str(home.expand(SOURCE))) and "+two\n" in change["diff"]


def test_the_diff_of_an_earlier_turn_has_that_turn_s_lines(home):
    act(home, f"echo first >> {SOURCE}; echo made > f", "x")
    act(home, f"echo second >> {SOURCE}; rm f", "y")
    out = home.stile("diff", "--task", "t", "--turn", "1").ok()
    assert "+first\n" in out and "+made\n" in out and "second" not in out


@pytest.mark.parametrize("copy", ["cp -p a b", "ln a b"])
def test_a_turn_that_was_passed_over_brings_nothing_back(home, copy):
    home.write("a", "first\n")
    before = tree(home.project)
    for line in ("echo x > other", copy, f"rm b; {copy}"):
        home.run(line, "--task", "t").ok()
    home.stile("undo", "--task", "t", "--turn", "last").ok()
    assert not home.exists("b")
    home.stile("undo", "--task", "t").ok()
    assert tree(home.project) == before


def test_the_last_turn_again_and_again(home):
    pictures = []
    for turn in "xyz":
        pictures.append(tree(home.project))
        act(home, f"echo {turn} >> {SOURCE}", turn)
        act(home, f"touch {turn}; rm -f x", turn)
        act(home, "ls", f"looks after {turn}")
    for number in (5, 3, 1):
        assert f"turn {number} of task t" in home.stile("diff", "--task", "t", "--turn", "last").ok()
        assert f"undid turn {number} of task t" in undo(home, "--turn", "last").ok()
        assert tree(home.project) == pictures[number // 2]
    assert "nothing to undo" in refused(undo(home, "--turn", "last"))
    assert "redid turn 1 of task t" in home.stile("redo").ok()
    assert tree(home.project) == pictures[1]


@pytest.mark.parametrize("meddling", [f"echo mine >> {SOURCE}", f"chmod 600 {SOURCE}", f"mv {SOURCE} mine",
                                      "echo mine > d/mine", "echo mine > gone"])
@pytest.mark.parametrize("by_task", [False, True])
def test_somebody_else_s_change_between_two_runs(home, meddling, by_task):
    home.write("gone")
    act(home, f"echo 1 >> {SOURCE}; mkdir d; rm gone; touch bystander")
    if by_task:
        act(home, meddling, task="other")
    else:
        home.prepare(meddling)
    act(home, f"echo 2 > {SOURCE}; rm -r d; echo 2 > gone")
    check_refused(home, "in between", "--force")


def test_force_keeps_what_it_overwrites(home):
    before = tree(home.project)
    act(home, f"echo 1 >> {SOURCE}")
    home.prepare(f"echo between >> {SOURCE}")
    act(home, f"echo 2 > {SOURCE}; touch f")
    home.prepare("echo afterwards > f")
    check_refused(home, SOURCE, "changed since those runs: f")
    result = undo(home, "--force")
    assert result.status == 0 and tree(home.project) == before
    assert "between" in home.read(result.err.split("that version is in ")[1].strip())
    home.stile("redo").ok()
    assert home.read("f") == "afterwards\n"


def test_the_user_s_edit_before_the_task_touches_a_file_is_kept(home):
    act(home, "touch f")
    home.prepare(f"echo mine >> {SOURCE}")
    act(home, f"rm {SOURCE}")
    undo(home).ok()
    assert home.read(SOURCE) == ORIGINAL + "mine\n"


def test_an_earlier_turn_alone(home):
    act(home, "echo 1 > a", "x")
    act(home, "echo 1 > b", "y")
    act(home, "echo 2 > b", "z")
    assert "changed since" in refused(undo(home, "--turn", "2"))
    undo(home, "--turn", "1").ok()
    assert not home.exists("a") and home.read("b") == "2\n"


@pytest.mark.parametrize("options, hint", [([], "ran outside"), (["--no-undo"], "not recorded")])
def test_a_run_that_stile_did_not_record(home, options, hint):
    act(home, "touch a")
    if not options:
        home.stile("allow", "add", "touch").ok()
    home.run(["touch", "b"], "--task", "t", *options).ok()
    check_refused(home, hint, "--force")
    assert hint in home.stile("diff", "--task", "t").err
    assert undo(home, "--force").status == 1
    assert not home.exists("a") and home.exists("b")
    assert "nothing to undo" in refused(undo(home))


def test_contents_that_are_gone(home):
    act(home, f"rm {SOURCE}")
    act(home, "touch f")
    kept_files(runs(home)[0])[0].unlink()
    check_refused(home, "cannot be restored", SOURCE)
    assert undo(home, "--force").status == 1 and not home.exists("f")


@pytest.mark.skipif(not SWITCH_USER, reason="needs root to take a folder away, and a user whom that binds")
def test_a_failure_halfway_puts_all_back(home):
    home.mkdir("~/.local/share/app")
    act(home, f"echo 1 >> {SOURCE}; touch f")
    act(home, "touch ~/.local/share/app/made")
    os.chown(home.expand("~/.local/share/app"), 0, 0)
    before = tree(home.project)
    assert "all is as it was" in refused(undo(home))
    assert tree(home.project) == before
    home.expand("~/.local/share/app").chmod(0o777)
    home.stile("undo").ok()
    assert home.exists("f") and not home.exists("~/.local/share/app/made")
    undo(home).ok()
    assert home.read(SOURCE) == ORIGINAL and not home.exists("f")


def test_a_background_job_takes_turns_with_later_runs(home):
    before = tree(home.project)
    job = Puppet(home).start_in_background(f"echo job >> {SOURCE}; mkdir d", "--task", "t")
    act(home, f"echo run >> {SOURCE}; mv d e; echo run > e/f")
    # A removal gets no note, and the last change must have one to wait for.
    job.do(f"echo job >> {SOURCE}; mv e/f g; rmdir e; touch noted")
    await_notes(job.run)
    act(home, "rm g")
    check_refused(home, f"stile stop {job.run.name}")
    job.end()
    undo(home).ok()
    assert tree(home.project) == before


def test_a_forced_undo_leaves_a_job_s_later_changes_to_the_next(home):
    job = Puppet(home).start_in_background("touch early", "--task", "t")
    undo(home, "--force").ok()
    job.do("touch late")
    job.end()
    assert stat(home, "--task", "t") == ["added    late"]
    home.stile("undo").ok()
    assert not home.exists("early") and not home.exists("late")


def test_a_path_and_then_the_rest(home):
    home.write("a", "0\n")
    before = tree(home.project)
    act(home, "echo 1 > tmp; mv tmp a; echo 1 > tmp; mv tmp b; rm -r src")
    act(home, "echo 2 > a; echo 2 > b")
    undo(home, "--", "a", SOURCE).ok()
    assert (home.read("a"), home.read("b"), home.read(SOURCE)) == ("0\n", "2\n", ORIGINAL)
    assert stat(home, "--task", "t") == ["added    b"]
    assert "nothing to undo" in refused(undo(home, "--", "a"))
    home.stile("undo").ok()
    assert (home.read("a"), home.read("b")) == ("0\n", "1\n")
    home.stile("undo").ok()
    assert tree(home.project) == before
    for _ in range(3):
        home.stile("redo").ok()
    assert (home.read("a"), home.read("b"), home.exists("src")) == ("2\n", "2\n", False)


@pytest.mark.parametrize("line", ["rm -r src", "rm -r src; mkdir src; touch src/new", "mv src old; rm -r old",
                                  "mv src old; rm old/other"])
def test_a_path_in_a_folder_that_was_lost(home, line):
    home.write("src/other")
    before = tree(home.project)
    act(home, line)
    undo(home, "--", "old" if home.exists("old") else SOURCE).ok()
    assert home.read(SOURCE) == ORIGINAL
    act(home, "touch f")
    undo(home).ok()
    assert tree(home.project) == before


def test_paths_without_a_range_mean_the_latest_change_to_them(home):
    first = act(home, "echo 1 > a; echo 1 > b")
    act(home, "echo 2 > b")
    assert stat(home, "--", "a") == stat(home, first, "--", "a") == ["added    a"]
    assert stat(home, "--", first[-6:]) == ["added    a", "added    b (changed again since)"]
    home.prepare("echo mine > b")
    home.stile("undo", "--", "../a", cwd="src").ok()
    assert not home.exists("a") and home.read("b") == "mine\n"
    assert "those paths" in refused(home.stile("undo", first, "--", "a"))


def test_since_reverses_an_undo_of_earlier_work(home):
    act(home, f"echo 1 >> {SOURCE}; touch f")
    then = tree(home.project)
    start = act(home, "touch g")
    home.stile("undo").ok()
    home.stile("undo").ok()
    home.stile("undo", "--since", start).ok()
    assert tree(home.project) == then
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL and not home.exists("f")


def test_a_large_deletion_is_undone_by_the_turn_after_a_redo(home):
    """Past a size the undo hands out the kept files themselves, and the redo keeps them again."""
    home.prepare("truncate -s 70M large; touch -d 2020-01-01 large")
    inode = home.expand("large").stat().st_ino
    act(home, "touch f", "x")
    act(home, "touch -c large; rm large", "y")
    undo(home).ok()
    assert home.expand("large").stat().st_nlink == 1
    home.stile("redo").ok()
    undo(home, "--turn", "last").ok()
    assert home.exists("f") and home.expand("large").stat().st_ino == inode


def test_a_file_with_two_names(home):
    home.prepare("echo old > one; ln one two; ln one three")
    before = tree(home.project)
    act(home, "rm three; echo 1 >> one")
    act(home, "echo 2 > two; ln two four")
    act(home, "echo 3 >> four")
    undo(home).ok()
    assert tree(home.project) == before


def test_commits_with_the_user_s_git_status_in_between(home):
    head = home.prepare("git rev-parse HEAD")
    for line in (f"echo // >> {SOURCE}; git commit -qam one", "touch src/*; git status", "git switch -qc topic",
                 "touch new; git add new; git commit -qm two", "git gc -q"):
        act(home, line, None, "--git")
        home.prepare("git status")
    undo(home).ok()
    assert home.prepare("git fsck --no-dangling; git status --porcelain -uno; git rev-parse HEAD") == head
    assert home.prepare("git branch") == "* main\n" and home.read(SOURCE) == ORIGINAL
    home.stile("redo").ok()
    assert home.prepare("git fsck --no-dangling; git log --format=%s") == "two\none\nfirst\n"


@pytest.mark.parametrize("mine", ["git commit -q --allow-empty -m mine", "touch mine; git add mine"])
def test_the_user_s_work_in_git_between_two_commits(home, mine):
    act(home, "git commit -q --allow-empty -m one; touch f; git add f", None, "--git")
    home.prepare(mine)
    act(home, "git status; git commit -q --allow-empty -m two", None, "--git")
    check_refused(home, "in between", ".git/")


def test_a_repository_that_the_task_made_goes_whole(home):
    before = tree(home.mkdir("~/.local/share/new"))
    for line in ("git init -q --template= r", "cd r; touch f; git add f", "cd r; git commit -qm one"):
        act(home, f"cd ~/.local/share/new; {line}", None, "--git")
    undo(home).ok()
    assert tree(home.expand("~/.local/share/new")) == before


def test_json(home):
    names = [act(home, "touch a", "x"), act(home, f"mv {SOURCE} b", "x")]
    changes = [{"change": "remove", "path": str(home.expand("a"))},
               {"change": "move", "path": str(home.expand(SOURCE)), "from": str(home.expand("b"))}]
    expected = {"action": "undo", "outcome": "whole", "runs": names, "task": "t", "turn": 1, "changes": changes,
                "problems": []}
    assert json.loads(undo(home, "--turn", "1", "--json", "--dry-run").ok()) == {**expected, "dryRun": True}
    report = json.loads(undo(home, "--turn", "1", "--json").ok())
    assert (home.expand(RUNS) / report.pop("run")).is_dir() and report == {**expected, "dryRun": False}
    assert json.loads(home.stile("redo", "--json").ok())["action"] == "redo"
    home.write("a", "mine")
    result = undo(home, "--json")
    assert (result.status, json.loads(result.out)["outcome"]) == (1, "refused")
    assert json.loads(result.out)["problems"] == [{"kind": "changed", "path": str(home.expand("a"))}]
    assert "nothing to redo" in json.loads(home.stile("redo", "--json").out)["reason"]


def test_edits_are_on_the_timeline(home):
    before = tree(home.project)
    claude_write(home, "notes").make("echo edited > notes")
    act(home, "mv notes moved", task="s1")
    claude_write(home, "moved").make("echo again >> moved")
    lines = home.stile("log", "list", "--task", "s1").ok().splitlines()
    assert lines[0].split()[1:3] == ["edit", "*"] and lines[0].endswith("  Write moved")
    assert "1 run, 2 edits" in home.stile("task", "list").ok()
    assert f"edit {runs(home)[0].name}: Write" in home.stile("log", "--task", "s1").ok()
    home.stile("undo", "--task", "s1").ok()
    assert tree(home.project) == before


def test_of_several_undos_at_once_one_does_it(home):
    before = tree(home.project)
    act(home, f"echo 1 >> {SOURCE}; touch f{{1..200}}")
    act(home, f"rm {SOURCE}")
    jobs = [home.spawn([home.program, "undo", "--task", "t"]) for _ in range(4)]
    assert sorted(job.finish().status for job in jobs) == [0, 1, 1, 1]
    assert tree(home.project) == before and len(runs(home)) == 3


@pytest.mark.parametrize("change", ["echo x > b", "echo x >> b", "echo x > b; rm b", "chmod 600 b"])
@pytest.mark.parametrize("links", [["ln a b"], ["ln a b; ln a d"], ["mv a d", "ln d b"]], ids=str)
def test_a_change_through_a_link_that_a_redo_has_made_is_not_left_behind(home, links, change):
    home.write("a", "first\n")
    before = tree(home.project)
    for line in links:
        home.run(line, "--task", "t").ok()
    home.stile("undo").ok()
    home.stile("redo").ok()
    home.run(change, "--task", "t").ok()
    after = tree(home.project)
    assert home.stile("undo", "--task", "t").status == 1 and tree(home.project) == after
    if "rm" not in change:
        home.stile("undo").ok()
        home.stile("undo", "--task", "t").ok()
        assert tree(home.project) == before
