"""Waiting for events, and keeping track of the processes that the tests start."""

import contextlib
import ctypes
import os
import signal
import time
from pathlib import Path

PATIENCE = float(os.environ.get("STILE_TEST_PATIENCE") or 1)
TIME_LIMIT = 15 * PATIENCE
# For a command that makes thousands of changes: on a busy machine it is slow, and does not hang.
BULK_TIME_LIMIT = 4 * TIME_LIMIT
PR_SET_CHILD_SUBREAPER = 36


def happens(condition):
    """Whether `condition()` comes true within the time limit."""
    deadline, pause = time.monotonic() + TIME_LIMIT, 0.001
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return True


def status_of(pid):
    """The fields of /proc/PID/status; none if the process is gone."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return {}
    return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}


def state_of(pid):
    return status_of(pid).get("State", "X")[0]


def is_gone(pid):
    return state_of(pid) in "ZX"


def parent_of(pid):
    return int(status_of(pid).get("PPid", 0))


def children_of(pid):
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and parent_of(name) == pid]


def family_of(pid):
    """The process and its descendants."""
    family = [pid]
    for member in family:
        family += children_of(member)
    return family


def adopt_orphans():
    """Keeps whatever a test starts among our descendants, so that none is lost sight of."""
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def stop_passing_on_ignored_signals():
    """Under nohup or `&` these are ignored, which exec would inherit; a handler it resets."""
    for name in ("HUP", "INT", "QUIT", "TSTP", "TTIN", "TTOU"):
        number = signal.Signals["SIG" + name]
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def reap_children():
    """Whether no child is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


def kill_children():
    children = children_of(os.getpid())
    names = [status_of(pid).get("Name") for pid in children]
    for pid in children:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return names


def end_descendants(wait):
    """Kills what still runs. With `wait`, lets it end first and returns the names of what did not."""
    if wait and happens(reap_children):
        return []
    names = kill_children()
    assert happens(lambda: not kill_children() or reap_children())
    return names if wait else []
