"""A range never passes for whole when a run of it was pruned, is damaged or cannot be read."""

import json
import os
import signal
import time

import pytest

from harness import RUN_OPTIONS, python
from processes import end_descendants, happens, is_gone, parent_of
from undoing import DAY, RUNS, limit, refused, runs, tree

STATE = "~/.local/state/stile"
PRUNED_LIST = f"{STATE}/pruned-runs.jsonl"


def act(home, line, turn, *options, task="t", **how):
    """Gives the run's folder."""
    result = home.run(line, "--task", task, "--turn", turn, *options, **how)
    result.ok()
    return home.expand(RUNS) / result.report["run"]


def make_old(*folders):
    for folder in folders:
        for path in (folder / "log.jsonl", *folder.glob("promised")):
            os.utime(path, (time.time() - 30 * DAY,) * 2)


def prune(home, *folders):
    assert end_descendants(wait=True) == []
    make_old(*folders)
    limit(home, maxDays=14)
    home.stile("log", "prune").ok()


def check_refused(home, cause, *words):
    before = tree(home.project)
    assert cause in refused(home.stile("undo", *(words or ["--task", "t"])))
    assert tree(home.project) == before


def lose_start(folder, damage):
    log = folder / "log.jsonl"
    log.chmod(0o600)
    log.write_bytes(b"" if damage == "emptied" else b"x" + log.read_bytes()[1:])


@pytest.mark.parametrize("words", [[], ["--task", "t"]])
@pytest.mark.parametrize("old", ["run", "undo", "redo", "run undo redo"])
def test_a_run_that_was_redone_stands_whatever_is_pruned(home, words, old):
    act(home, "touch a", "1")
    home.stile("undo", *words).ok()
    home.stile("redo").ok()
    folders = dict(zip(("run", "undo", "redo"), runs(home)))
    act(home, "touch b", "2")
    prune(home, *(folders[name] for name in old.split()))
    assert [name for name, folder in folders.items() if not folder.exists()] == ([] if old == "undo" else old.split())
    status = home.stile("undo", "--task", "t").status
    assert [home.exists("a"), home.exists("b")] == [status == 1] * 2
    assert status == 1 or "run" not in old


def test_a_pruned_run_that_went_outside_is_missed(home):
    home.stile("allow", "add", "touch").ok()
    home.stile("run", "--task", "t", "--", "touch", "a").ok()
    act(home, "echo > b", "2")
    prune(home, runs(home)[0])
    check_refused(home, "was pruned")


@pytest.mark.parametrize("line, is_undone", [("touch a; rm a", False), ("touch a", True)])
def test_a_pruned_run_of_which_nothing_stands_is_not_missed(home, line, is_undone):
    first = act(home, line, "1")
    if is_undone:
        home.stile("undo").ok()
    act(home, "touch b", "2")
    prune(home, first)
    home.stile("undo", "--task", "t").ok()
    assert not first.exists() and not home.exists("b")


def test_a_run_stays_if_its_pruning_cannot_be_noted(home):
    first = act(home, "touch a", "1")
    act(home, "touch b", "2")
    home.mkdir(PRUNED_LIST)
    make_old(first)
    assert home.stile("log", "prune").status == 125
    home.stile("undo", "--task", "t").ok()
    assert not home.exists("a")


def test_a_pruning_on_a_full_disk_notes_the_run(home):
    enter = ["unshare", "--user", "--map-root-user", "--mount"]
    if home.bare([*enter, "true"]).status != 0:
        pytest.skip("needs user namespaces")
    disk = home.mkdir("~/disk")
    result = home.bare([*enter, "bash", "-c", f"""
        mount -t tmpfs -o size=2m tmpfs {disk} || exit
        export XDG_STATE_HOME={disk}
        stile run --task t -- touch a && stile run --task t -- touch b && stile log prune || exit
        touch -d '30 days ago' $(ls -d {disk}/stile/runs/* | head -n 1)/log.jsonl
        cat /dev/zero > {disk}/filler; stile log prune; rm {disk}/filler; stile undo --task t"""])
    assert "runs removed: 1" in result.out and result.status == 1 and "was pruned" in result.err
    assert home.exists("b")


def test_the_list_of_pruned_runs_is_trimmed_but_for_stored_tasks(home):
    first = act(home, "touch a", "1")
    other = act(home, "touch x", "1", task="other")
    act(home, "touch b", "2")
    prune(home, first)
    line = json.loads(home.read(PRUNED_LIST))
    padding = json.dumps({**line, "task": "gone"}, separators=(",", ":")) + "\n"
    home.write(PRUNED_LIST, home.read(PRUNED_LIST) + padding * 5000)
    prune(home, other)
    assert len(home.read(PRUNED_LIST)) < 300 * 1024
    check_refused(home, "was pruned")


def test_the_last_turn_is_not_sought_past_a_pruned_one_without_the_index(home):
    folders = [act(home, f"touch {name}", name) for name in "abc"]
    prune(home, folders[1])
    home.expand(f"{STATE}/runs.index").unlink()
    home.stile("undo", "--task", "t", "--turn", "last").ok()
    check_refused(home, "was pruned", "--task", "t", "--turn", "last")


@pytest.mark.parametrize("damage", ["emptied", "garbled"])
def test_a_run_that_has_lost_its_start_may_be_the_tasks(home, damage):
    folders = [act(home, f"touch {name}", name) for name in "abcd"]
    lose_start(folders[1], damage)
    check_refused(home, "may be part of this task")
    check_refused(home, "may be part of this task", "--task", "t", "--turn", "1")
    home.stile("undo", "--task", "t", "--turn", "last").ok()
    home.stile("undo", "--since", "1h").ok()
    assert not any(home.exists(name) for name in "abcd")


@pytest.mark.parametrize("words", [["--since", "1h"], ["--task", "t"]])
def test_another_projects_run_that_has_lost_its_start_is_left_alone(home, words):
    home.prepare("git init -q ~/other")
    act(home, "touch a", "1")
    lose_start(act(home, "touch theirs", "1", task="other", cwd="~/other"), "garbled")
    home.stile("undo", *words).ok()
    assert home.exists("~/other/theirs") and not home.exists("a")


@pytest.mark.user
@pytest.mark.parametrize("words", [["--since", "1h"], ["--task", "t"], ["--dry-run"]])
def test_a_run_that_cannot_be_opened_is_not_passed_over(home, words):
    act(home, "touch a", "1")
    closed = act(home, "touch b", "2")
    closed.chmod(0)
    check_refused(home, "cannot be read", *words)
    assert closed.name in home.stile("log", "list").err
    closed.chmod(0o700)


@pytest.mark.user
def test_the_index_keeps_no_passing_failure(home):
    folder = act(home, "touch a", "1")
    (folder / "undo").chmod(0)
    prune(home)
    (folder / "undo").chmod(0o600)
    assert folder.name in home.stile("log", "list", "--path", "a").ok()


@pytest.mark.skipif("ptrace" in RUN_OPTIONS, reason="needs the notify back end, where a job outlives its supervisor")
def test_the_index_waits_for_what_a_killed_runs_job_still_writes(home):
    home.write("f", "old\n")
    home.prepare("mkfifo $T/go")
    job = ("import os; file = os.open('f', os.O_RDWR); go = os.open(os.environ['T'] + '/go', os.O_RDWR);"
           "os.fork() and os._exit(0); print(os.getpid(), flush=True); os.close(1); os.close(2);"
           "os.read(go, 1); os.write(file, b'new')")
    pid = int(home.run(python(job), "--task", "t").ok())
    supervisor = parent_of(pid)
    os.kill(supervisor, signal.SIGKILL)
    assert happens(lambda: is_gone(supervisor))
    home.stile("log", "prune").ok()
    home.prepare("echo > $T/go")
    assert happens(lambda: home.read("f") == "new\n")
    assert runs(home)[0].name in home.stile("log", "list", "--path", "f").ok()


def test_a_short_name_that_two_runs_share_is_refused(home):
    first, second = act(home, "touch a", "1"), act(home, "touch b", "2")
    first.rename(first.with_name(f"20200101-000000-{second.name[-6:]}"))
    result = home.stile("undo", second.name[-6:])
    assert result.status != 0 and "give the whole name" in result.err and home.exists("b")


def test_a_date_before_all_runs(home):
    act(home, "touch a", "1")
    home.stile("undo", "--since", "0999-01-01").ok()
    assert not home.exists("a")
