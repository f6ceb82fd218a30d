"""What the tests of undo share: trees to compare, the store, and processes that act when they are told to."""

import os
import stat
import subprocess

import pytest

from harness import give_to_user
from processes import happens

FIRST_SEED = int(os.environ.get("STILE_TEST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("STILE_TEST_ROUNDS", 6)))
RUNS = "~/.local/state/stile/runs"
SOURCE = "src/main.c"
ORIGINAL = "int main(void) { return 0; }\n"
KIB, MIB, DAY = 1024, 1024 * 1024, 86400


def tree(top):
    """What an undo promises to bring back."""
    found = {}
    for folder, folders, files in os.walk(top):
        for path in [os.path.join(folder, name) for name in folders + files]:
            st = os.lstat(path)
            found[path] = [st.st_mode, st.st_uid]
            if stat.S_ISLNK(st.st_mode):
                found[path].append(os.readlink(path))
            elif stat.S_ISREG(st.st_mode):
                with open(path, "rb") as file:
                    found[path] += [file.read(), st.st_mtime_ns]
    return found


def runs(home):
    return sorted(home.expand(RUNS).iterdir())


def folder_of(home, result):
    return home.expand(RUNS) / result.report["run"]


def kept_files(run):
    return sorted((run / "kept").glob("*"))


def write_bytes(home, path, size):
    """A file of that size, with contents of its own."""
    return home.write(path, os.urandom(size // 2).hex())


def limit(home, **history):
    home.write(home.settings, {"history": history})


def refused(result):
    """The message of an undo that must have changed nothing."""
    assert (result.status, result.out) == (1, ""), result
    return result.err


def is_noted(run):
    """Whether the journal's first record, which each note brings up to date, has its present length."""
    journal = (run / "undo").read_bytes() if (run / "undo").exists() else b"\0" b"0\0"
    return int(journal.split(b"\0")[1]) == len(journal) > 3


def await_notes(run):
    assert happens(lambda: is_noted(run))


def await_end(run):
    assert happens(lambda: (run / "undo").read_bytes().endswith(b"Z. 0\0\0\0"))


def await_later_time(home):
    """Until a file that is written gets a later time than the latest journal has, as that clock is coarse."""
    ended = (runs(home)[-1] / "undo").stat().st_mtime_ns
    assert happens(lambda: home.write("$T/clock").stat().st_mtime_ns > ended)


def await_watch(supervisor, path):
    """Until the supervisor has asked to be told when a writer closes the file."""
    def is_watched():
        found = subprocess.run(["grep", "-rqs", f"^inotify .* ino:{path.stat().st_ino:x} ",
                                f"/proc/{supervisor}/fdinfo"], check=False)
        return found.returncode == 0

    assert happens(is_watched)


class Puppet:
    """A shell that runs each line that it is sent. As a background job, it outlives the command that started it."""

    def __init__(self, home):
        self.home = home
        self.name = home.records / f"puppet-{next(home.site.serial)}"
        for end in ("in", "out"):
            os.mkfifo(f"{self.name}.{end}")
            give_to_user(f"{self.name}.{end}")
        self.lines = os.open(f"{self.name}.in", os.O_RDWR)
        self.replies = os.open(f"{self.name}.out", os.O_RDWR | os.O_NONBLOCK)
        self.loop = (f'while read -r line && [ "$line" != exit ]; do eval "$line"; echo > {self.name}.out; done '
                     f"< {self.name}.in &> /dev/null")
        self.job = self.run = self.supervisor = None

    def start_outside(self):
        self.job = self.home.spawn(self.loop)
        return self

    def start_in_background(self, first="true", *options):
        result = self.home.run(f"echo $PPID; {first}; ({self.loop}) &> /dev/null &", *options)
        self.supervisor, self.run = int(result.ok()), folder_of(self.home, result)
        return self

    def start_in_foreground(self, *options):
        self.job = self.home.start(f"echo $PPID; {self.loop}", *options)
        self.supervisor, = self.job.read_numbers()
        self.run = runs(self.home)[-1]
        return self

    def has_replied(self):
        try:
            return os.read(self.replies, 1)
        except BlockingIOError:
            return False

    def do(self, line):
        os.write(self.lines, line.encode() + b"\n")
        assert happens(self.has_replied), line

    def end(self):
        os.write(self.lines, b"exit\n")
        if self.job:
            self.job.finish()
        else:
            assert happens(lambda: not os.path.exists(f"/proc/{self.supervisor}/fd/0"))
        os.close(self.lines)
        os.close(self.replies)


@pytest.fixture(name="small_disk")
def small_disk_fixture(home):
    """The state folder, on a file system of its own that holds 256 kB."""
    state = home.mkdir("~/.local/state")
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "none", state], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    give_to_user(state)
    yield state
    subprocess.run(["umount", "--lazy", state], check=True)
