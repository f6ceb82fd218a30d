"""What takes room in the store, and what goes first when there is too little."""

import os
import time

import pytest

from harness import python
from processes import end_descendants
from undoing import DAY, KIB, MIB, ORIGINAL, SOURCE, folder_of, kept_files, limit, refused, runs, write_bytes


def run(home, command, **how):
    """Gives the run's folder, once a pruning that it has started is over."""
    result = home.run(command, "--risky", "run", **how)
    result.ok()
    assert end_descendants(wait=True) == []
    return folder_of(home, result)


def delete_new(home, path, size):
    write_bytes(home, path, size)
    return run(home, f"rm {path}")


def prune(home, **history):
    limit(home, **history)
    return home.stile("log", "prune").ok()


def make_older(folder, seconds):
    for path in (folder / "log.jsonl", *folder.glob("promised")):
        os.utime(path, (time.time() - seconds,) * 2)


def has_contents(*folders):
    return [bool(kept_files(folder)) for folder in folders]


@pytest.mark.parametrize("command", [
    python("open('dev.db', 'r+b').read(9)"), "touch dev.db", "ln dev.db twin", 'cp dev.db "$T"; cp "$T/dev.db" .',
    "echo more >> other; : <> dev.db", "rm dev.db/ || mv dev.db src/main.c/ || true"])
def test_an_unchanged_file_takes_no_room(home, command):
    path = write_bytes(home, "dev.db", 2 * MIB)
    before = path.read_text(), path.stat().st_mtime_ns
    assert not kept_files(run(home, command))
    home.stile("undo")
    assert (path.read_text(), path.stat().st_mtime_ns) == before


def test_build_output_goes_first_then_large_files_and_logs_last(home):
    home.write(".gitignore", "target/\n*.env\n")
    small, secret = delete_new(home, "notes", KIB), delete_new(home, "my.env", KIB)
    larger, large = delete_new(home, "larger", 2 * MIB), delete_new(home, "large", MIB)
    for number in range(40):
        write_bytes(home, f"target/{number}", 50 * KIB)
    output = run(home, f"rm -r target {SOURCE}")
    run(home, "true")
    prune(home, maxMiB=4)
    assert has_contents(small, secret, larger, large) == [True] * 4 and len(kept_files(output)) == 1
    assert "kept files removed" in prune(home, maxMiB=2.5)
    assert has_contents(small, secret, larger, large) == [True, True, False, True] and len(runs(home)) == 6
    result = home.stile("undo")
    assert result.status == 1 and "its old contents were pruned: target/0\n" in result.err
    assert home.read(SOURCE) == ORIGINAL and "were pruned: larger" in home.stile("undo", larger.name).err
    home.stile("undo", small.name).ok()


def test_versions_of_one_file_evict_no_other_projects_only_copy(home):
    only_copy = delete_new(home, "recording", 2 * MIB)
    write_bytes(home, "~/other/dev.db", MIB)
    versions = [run(home, python(f"open('dev.db', 'r+').write('v{number}')"), cwd="~/other") for number in range(5)]
    prune(home, maxMiB=4.5)
    assert has_contents(only_copy, *versions) == [True, True, False, False, False, True]


def test_what_is_older_than_a_day_goes_before_what_is_larger(home):
    older, larger = delete_new(home, "older", MIB), delete_new(home, "larger", 2 * MIB)
    run(home, "true")
    make_older(older, 2 * DAY)
    prune(home, maxMiB=2.5)
    assert has_contents(older, larger) == [False, True]


@pytest.mark.parametrize("command", ["rm {0}", "echo new > {0}"])
def test_a_file_that_was_there_yesterday_is_kept_until_tomorrow(home, command):
    folders = []
    for name in "ab":
        os.utime(write_bytes(home, name, 2 * MIB), (0, 0))
        folders.append(run(home, command.format(name)))
    run(home, "true")
    prune(home, maxMiB=1)
    assert has_contents(*folders) == [True, True]
    make_older(folders[0], DAY + 100)
    prune(home, maxMiB=1)
    assert has_contents(*folders) == [False, True]


@pytest.mark.parametrize("history", [{"maxMiB": 0.5}, {"maxDays": 0.000001}])
def test_a_promise_holds_for_a_day(home, history):
    limit(home, **history)
    promised = []
    for folder in "ab":
        for number in range(210):
            write_bytes(home, f"{folder}/{number}", 4 * KIB)
        result = home.run(f"rm {folder}/*")
        assert "at least a day" in result.err
        promised.append(folder_of(home, result))
    run(home, "true")
    make_older(promised[0], DAY + 100)
    make_older(promised[1], DAY - 100)
    prune(home, **history)
    assert has_contents(*promised) == [False, True]
    home.stile("undo").ok()
    assert len(os.listdir(home.expand("b"))) == 210


def test_so_does_that_of_a_redo(home):
    run(home, "head -c 2M /dev/urandom > made")
    home.stile("undo").ok()
    delete_new(home, "other", 2 * MIB)
    run(home, "true")
    prune(home, maxMiB=1, maxDays=0.000001)
    home.stile("redo").ok()
    assert home.expand("made").stat().st_size == 2 * MIB


def test_undo_says_when_its_run_was_pruned(home):
    earlier, pruned = run(home, "touch earlier"), run(home, f"rm {SOURCE}")
    run(home, "true")
    make_older(pruned, 15 * DAY)
    assert "removed: 1 " in prune(home)
    message = refused(home.stile("undo"))
    assert f"run {pruned.name} was pruned" in message and earlier.name in message and home.exists("earlier")
    assert "was pruned" in refused(home.stile("undo", pruned.name[-6:]))
    assert "nothing to undo" in refused(home.stile("undo", cwd=home.mkdir("~/other")))
