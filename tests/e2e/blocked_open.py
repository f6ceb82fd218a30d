"""A command that waits to open a FIFO, for tests that then send it one signal.

That the process sleeps does not show that the open has begun: the supervisor may not have received the call yet, and a
signal until then counts as one before the call. Calls are received in order, so the answer to a later one shows it.
"""

from harness import python
from processes import happens, state_of

# The witness is no child of the opener, whose wait its SIGCHLD would disturb.
START_WITNESS = "( (read < asked; mkdir answered) &> /dev/null & )"


def opener(home, call, first=""):
    """A script that runs `first` in Python, prints its process id, and makes the `call`, which opens `pipe`."""
    home.prepare("mkfifo pipe asked")
    return f"{START_WITNESS}; exec " + python(f"{first}\nprint(os.getpid(), flush=True); {call}")


def await_blocked(home, pid):
    assert happens(lambda: state_of(pid) in "SDt")
    home.bare("echo > asked").ok()
    assert happens(lambda: home.exists("answered"))
