"""Runs a load while watching what the supervisor holds, and checks the records that it leaves."""

import dataclasses
import os

from harness import Result
from processes import happens, status_of

ATTEMPTS = int(os.environ.get("STILE_STRESS_ATTEMPTS") or 1_000_000)
GUARDED = ".git/HEAD"

# What a supervisor at rest may hold: its own files, and a few idle threads with handles on their last callers.
MAX_DESCRIPTORS = 48
MAX_THREADS = 12


@dataclasses.dataclass
class Watched:
    result: Result
    numbers: list    # for each step, those that it printed
    kilobytes: list  # the supervisor's resident memory after each step


def holdings(pid):
    return len(os.listdir(f"/proc/{pid}/fd")), int(status_of(pid)["Threads"])


def is_at_rest(pid):
    descriptors, threads = holdings(pid)
    return descriptors <= MAX_DESCRIPTORS and threads <= MAX_THREADS


def watch(home, *steps, options=(), rests=True):
    """Runs commands that each print a line of numbers, in one run. With `rests`, the supervisor must come to rest
    after each."""
    job = home.start("set -e; echo $PPID\n" + "".join(f"{step}; read\n" for step in steps), *options)
    supervisor, = job.read_numbers()
    numbers, kilobytes = [], []
    for _ in steps:
        numbers.append(job.read_numbers())
        assert not rests or happens(lambda: is_at_rest(supervisor)), f"descriptors and threads: {holdings(supervisor)}"
        kilobytes.append(int(status_of(supervisor)["VmRSS"].split()[0]))
        job.send_line()
    result = job.finish()
    result.ok()
    check_log(home, result)
    return Watched(result, numbers, kilobytes)


def check_log(home, result):
    assert home.stile("log", "verify", result.report["run"]).ok().startswith("ok:")


def check_kept_files(folder, count):
    """Each thread of `load` leaves a file that holds its own name, and nothing else."""
    files = list(folder.glob("kept-*"))
    assert len(files) == count and not list(folder.glob("work-*"))
    assert all(file.read_text() == file.name and file.stat().st_mode & 0o777 == 0o640 for file in files)


def check_undo(home, result):
    """The journal has to account for all that `load` made."""
    home.stile("undo", result.report["run"]).ok()
    assert sorted(os.listdir(home.project)) == [".git", ".vscode", "src"]
