"""Bounded users of memory and processes, and ways to see what the limits make of them."""

import json
import textwrap
from pathlib import Path

from harness import python
from processes import TIME_LIMIT, happens, parent_of, status_of

MEMORY, PROCESSES = ("--max-memory", "64M"), ("--max-processes", "6")

PRELUDE = """
import time
def hold(mebibytes):
    return bytearray(b"x") * (mebibytes << 20)
def idle():
    while True:
        time.sleep(1000)
def fork(count, work=lambda: None):
    "Returns when each child has done the work. The children last as long as standard input."
    done, tell = os.pipe()
    for _ in range(count):
        if not os.fork():
            kept = work(); os.write(tell, b"."); os.read(0, 1); os._exit(0)
        os.read(done, 1)
def rest():
    print(os.getpid(), flush=True); os.read(0, 1)
"""


def program(code):
    return "exec " + python(PRELUDE + textwrap.dedent(code))


# No one process of either is over a limit.
HUNGRY = program("fork(3, lambda: hold(30)); idle()")
MANY = "for _ in 1 2 3 4 5 6; do sleep 1000 & done; wait"
# Four processes, each of which forks its successor and ends.
REPLACING = f"""
for _ in range(4):
    if not os.fork():
        end = time.monotonic() + {2 * TIME_LIMIT}
        while time.monotonic() < end and not os.fork():
            os.setsid()
        os._exit(0)
"""
EXCESSES = {"memory": (HUNGRY, MEMORY), "processes": (MANY, PROCESSES)}


def await_end(job):
    """Unlike finish(), it leaves standard input open until the run has ended."""
    assert happens(lambda: job.process.poll() is not None), "no limit has ended it"
    return job.finish()


def check_ended_by(limit, result):
    assert (result.status, result.report["outcome"], result.report["limit"]) == (137, "limit", limit), result.err


def await_samples(command):
    """Returns once the supervisor has sampled the tree as it is now, or has ended."""
    threads = Path(f"/proc/{parent_of(command)}/task")

    def pauses():
        found = [status_of(thread.name) for thread in threads.glob("*")]
        return sum(int(status["voluntary_ctxt_switches"]) for status in found if status.get("Name") == "stile-limits")

    assert happens(lambda: pauses() or not threads.exists())
    wanted = pauses() + 3
    assert happens(lambda: pauses() >= wanted or not threads.exists())


def check_stays_within(job):
    """For a program that has come to rest()."""
    await_samples(*job.read_numbers())
    result = job.finish()
    assert (result.status, result.err, result.report["outcome"]) == (0, "", "exited") and "limit" not in result.report


def means(home, *prefix):
    return json.loads(home.bare([*prefix, home.program, "doctor", "--json"]).ok())["limits"]
