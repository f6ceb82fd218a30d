"""Random everyday work with git goes the same under --git as it does bare, with nobody to ask.

An even seed and the next share out all the chores of git_work.py. A seed's commands run bare, and then again in a fresh
home at the same path, some with a run each and some together. After each run, output and files must be the same.

STILE_TEST_SEED is the first seed, STILE_TEST_GIT_ROUNDS the number of seeds, and STILE_TEST_NEW_GIT a current git.
"""

import dataclasses
import difflib
import os
import random
import stat
import struct

import pytest

from git_work import CHORES, SETTINGS, SURROUNDINGS, Work
from harness import SYSTEM_PATH

FIRST_SEED = int(os.environ.get("STILE_TEST_SEED") or 0)
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("STILE_TEST_GIT_ROUNDS") or 2))
NEW_GIT = os.environ.get("STILE_TEST_NEW_GIT")
OPTIONS = ("--git", "--risky", "run")
RUN_LENGTHS = [1, 1, 1, 1, 2, 4, 12]
LEAST_SUCCESS = 0.9

ENVIRONMENT = {"GIT_AUTHOR_DATE": "1700000000 +0000", "GIT_COMMITTER_DATE": "1700000000 +0000", "GIT_EDITOR": "true"}
RELATIVE = "git config --global worktree.useRelativePaths true\n"
REFTABLE = "git config --global init.defaultRefFormat reftable\n"
NEW_FORMATS = [RELATIVE, RELATIVE + REFTABLE, REFTABLE, ""]
CHECK_OBJECTS = "git fsck --no-dangling && git for-each-ref && git reflog --all"

ENTRY = struct.Struct(">24xI12x20sH")
EXTENDED = 0x4000


def index_entries(data):
    """Each entry's path, mode, object and flags. Its times and its inode differ from one home to the next."""
    signature, version, count = struct.unpack_from(">4sII", data)
    assert signature == b"DIRC" and version in (2, 3)
    entries, at = [], 12
    for _ in range(count):
        mode, name, flags = ENTRY.unpack_from(data, at)
        start = at + ENTRY.size + (2 if flags & EXTENDED else 0)
        end = data.index(b"\0", start)
        entries.append((data[start:end], oct(mode), name.hex(), data[at + ENTRY.size - 2:start].hex()))
        at += (end - at + 8) // 8 * 8
    return entries


def contents(path):
    with open(path, "rb", buffering=0) as file:
        return file.read()


def add_folder(state, folder):
    for entry in os.scandir(folder):
        mode = entry.stat(follow_symlinks=False).st_mode
        if stat.S_ISLNK(mode):
            value = os.readlink(entry.path)
        elif stat.S_ISREG(mode):
            value = contents(entry.path)
            if entry.name == "index" and value.startswith(b"DIRC"):
                value = index_entries(value)
        elif entry.name == "reftable":
            # The tables' names are random.
            names = contents(f"{entry.path}/tables.list").decode().split()
            value = [contents(f"{entry.path}/{name}") for name in names], len(os.listdir(entry.path))
        else:
            value = None
            if entry.name != "objects":
                add_folder(state, entry.path)
        state[entry.path] = (oct(mode), value)


def state_of(home):
    """Every file of the work trees and repositories, and so their refs, reflogs and settings. Objects are left out."""
    state = {}
    for folder in (home.project, home.tmp, *home.path.glob("new*")):
        add_folder(state, folder)
    return state


def describe(status, out, err, denials):
    return f"exit status {status}\noutput:\n{out}\nerrors:\n{err}\ndenials: {denials}\n".splitlines(keepends=True)


@dataclasses.dataclass
class Run:
    """Commands that go into one `stile run`, and what came of them bare."""

    cwd: str
    is_outside: bool
    room: int
    commands: list = dataclasses.field(default_factory=list)
    results: list = dataclasses.field(default_factory=list)
    state: dict = None

    def script(self):
        if len(self.commands) == 1:
            return self.commands[0]
        return "\n".join(f'{command}; echo "status $?"' for command in self.commands)

    def outcome(self):
        if len(self.results) == 1:
            return self.results[0].status, self.results[0].out, self.results[0].err
        return (0, "".join(f"{result.out}status {result.status}\n" for result in self.results),
                "".join(result.err for result in self.results))

    def __str__(self):
        return f"# {'outside' if self.is_outside else 'one run'}, in {self.cwd}\n{self.script()}"


class History:
    """The work of one seed, as it went bare."""

    def __init__(self, home, seed, formats=""):
        self.home, self.seed, self.setup = home, seed, SETTINGS + formats + SURROUNDINGS
        self.chance = random.Random(seed)
        self.runs = []
        self.work = Work(home, self.chance, self.record)
        home.env.update(ENVIRONMENT)
        home.prepare(self.setup)

    def record(self, command, cwd, is_outside):
        run = self.runs[-1] if self.runs else None
        if not run or (run.cwd, run.is_outside) != (cwd, is_outside) or len(run.commands) == run.room:
            self.end_run()
            run = Run(cwd, is_outside, room=1 if is_outside else self.chance.choice(RUN_LENGTHS))
            self.runs.append(run)
        run.commands.append(command)
        run.results.append(self.home.bare(command, cwd=cwd))
        return run.results[-1].status

    def end_run(self):
        if self.runs and not self.runs[-1].is_outside:
            self.runs[-1].state = state_of(self.home)

    def statuses(self):
        return [result.status for run in self.runs if not run.is_outside for result in run.results]

    def difference(self, run, options):
        """Repeats a run, and says what went otherwise."""
        if run.is_outside:
            self.home.bare(run.script(), cwd=run.cwd).ok()
            return None
        result = self.home.run(run.script(), *options, cwd=run.cwd)
        expected, found = describe(*run.outcome(), []), describe(result.status, result.out, result.err, result.denials)
        if found != expected:
            return "".join(difflib.unified_diff(expected, found, "bare", "under stile"))
        state = state_of(self.home)
        return "\n".join(f"{path}\n  bare:        {run.state.get(path)}\n  under stile: {state.get(path)}"
                         for path in sorted({*state, *run.state}) if state.get(path) != run.state.get(path))

    def repeat(self, *options):
        self.end_run()
        self.home.reset()
        self.home.prepare(self.setup)
        for count, run in enumerate(self.runs, 1):
            difference = self.difference(run, options)
            if difference:
                script = "\n".join(map(str, self.runs[:count]))
                pytest.fail(f"{self.setup}{script}\n\nSTILE_TEST_SEED={self.seed}: the last run above differs\n"
                            f"{difference}", pytrace=False)


def check_seed(home, seed, formats=""):
    chores = random.Random(seed // 2).sample(list(CHORES), len(CHORES))[seed % 2::2]
    history = History(home, seed, formats)
    history.work.begin(is_new=seed % 3 == 1)
    history.work.do_chores(chores)
    history.work.do(CHECK_OBJECTS)
    statuses = history.statuses()
    assert history.work.done == set(chores)
    assert statuses.count(0) >= LEAST_SUCCESS * len(statuses)
    history.repeat(*OPTIONS)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.long
def test_the_systems_git(home, seed):
    check_seed(home, seed)


@pytest.mark.skipif(not NEW_GIT, reason="needs a current git in STILE_TEST_NEW_GIT; ./dev test gets one by micromamba")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.long
def test_a_current_git(home, seed):
    home.env["PATH"] = f"{home.site.bin}:{os.path.dirname(NEW_GIT)}:{SYSTEM_PATH}"
    assert home.prepare("command -v git") == f"{NEW_GIT}\n"
    check_seed(home, seed, NEW_FORMATS[seed % len(NEW_FORMATS)])


@pytest.mark.parametrize("command, options, shown", [
    ("git tag v1", (), "+exit status 128"),
    ("grep Seccomp /proc/self/status | git hash-object -w --stdin | xargs git tag v1", OPTIONS, "refs/tags/v1"),
    ("grep Seccomp /proc/self/status > a; git add a; rm a", OPTIONS, ".git/index"),
])
def test_a_difference_is_noticed_and_shown_with_its_script(home, command, options, shown):
    history = History(home, seed=7)
    history.work.begin(is_new=False)
    history.work.do(command)
    with pytest.raises(pytest.fail.Exception) as failure:
        history.repeat(*options)
    assert all(text in str(failure.value) for text in ("STILE_TEST_SEED=7", command, shown))
