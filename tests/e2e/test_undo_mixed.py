"""A seeded mix of runs, the user's edits, open files, background jobs, retries, undo, redo and pruning.

Each write from outside a run holds a token of its own. After every step, every token that the user has not destroyed
must be in the user's files or in the store. And a plain undo or redo may take out of the user's files only a token that
an earlier one put back there. STILE_TEST_SEED is the first seed, and STILE_TEST_ROUNDS the number of seeds.
"""

import random
import re

import pytest

from asking import control_fixture  # noqa: F401
from processes import happens
from undoing import MIB, RUNS, SEEDS, Puppet, await_notes, await_watch, limit, runs, tree, write_bytes

STEPS = 60
PLACES = ["a", "b", "c", "d/a", "d/b", "~/.local/share/app/a"]
TOKEN = re.compile(rb"<mine \d+>")
LINKS = "stat -Lc %h /proc/$$/fd/7"

# What a command does to its one or two paths.
DEEDS = ["echo run > {0}", "echo run >> {0}", "rm {0}", "mv {0} {1}", "sed -i 1d {0}", "truncate -s 3 {0}", ": <> {0}",
         "chmod 600 {0}", "mkdir -p d", "rm -r d", "mv d e; mkdir d; mv e/a d; rm -r e", 'mv {0} "$T/gone"',
         'echo run > "$T/draft"; mv "$T/draft" {0}', "echo run >> {0}; rm {0}", 'rm -r d; mv -T "{upload}" d']
EDITS = ["echo '{1}' >> {0}", "echo '{1}' > {0}", "echo '{1}' > ~/draft; mv ~/draft {0}", "mkdir d; echo '{1}' >> {0}",
         "rm {0}"]


def tokens_in(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if ".git" not in path.parts]
    return {token for path in files if path.is_file() and path.stat().st_size < MIB
            for token in TOKEN.findall(path.read_bytes())}


class Day:
    def __init__(self, home, control, seed):
        self.home, self.control, self.chance = home, control, random.Random(seed)
        self.folders = [home.project, home.mkdir("~/.local/share/app")]
        self.user = Puppet(home).start_outside()
        self.job = None
        self.job_holds = self.user_holds = False
        self.serial = 0
        self.owed, self.put_back = set(), set()
        self.story = []
        self.steps_taken = 0
        home.write(".gitignore", "target\n")
        limit(home, maxMiB=6)

    def visible(self):
        return tokens_in(*self.folders)

    def findable(self):
        return self.visible() | tokens_in(*self.home.expand(RUNS).glob("*/kept"))

    def token(self):
        self.serial += 1
        return f"<mine {self.serial}>"

    def deeds(self):
        count = self.chance.randint(1, 3)
        upload = self.home.write(f"$T/upload{len(self.story)}/a", "uploaded\n").parent
        return "; ".join(self.chance.choice(DEEDS).format(*self.chance.sample(PLACES, 2), upload=upload)
                         for _ in range(count))

    def as_user(self, line):
        self.story.append(f"user: {line}")
        # What goes to a file that the user has deleted is the user's own loss.
        self.user.do(f'before=$({LINKS}); {line}; [ "$({LINKS})" -lt "$before" ] && exec 7>&-')
        self.owed = self.findable()

    def edit(self):
        self.as_user(self.chance.choice(EDITS).format(self.chance.choice(PLACES), self.token()))

    def open_file(self):
        self.user_holds = not self.user_holds
        self.as_user(f"command exec 7>> {self.chance.choice(PLACES)}" if self.user_holds else "exec 7>&-")

    def write_open_file(self):
        token = self.token()
        self.user.do(f"[ -e /proc/$$/fd/7 ] && echo '{token}' >&7 && touch ~/written")
        self.story.append(f"user: writes {token} to the open file")
        if self.home.exists("~/written"):
            self.home.expand("~/written").unlink()
            self.owed.add(token.encode())

    def run(self):
        self.story.append(f"run: {(line := self.deeds())}")
        self.home.run(line, "--risky", "run")

    def retry(self):
        self.story.append(f"retried: {(line := self.deeds())}")
        self.control.start(f'{line}; touch "$RO/file"', "--risky", "run")
        self.control.expect("retry")
        self.check()
        self.edit()
        self.control.choose("grant")
        self.control.finish()

    def start_or_end_job(self):
        if self.job:
            self.story.append("job: ends")
            self.job.end()
            self.job, self.job_holds = None, False
        else:
            self.story.append(f"job: starts after {(line := self.deeds())}")
            self.job = Puppet(self.home).start_in_background(f"touch started; {line}", "--risky", "run")

    def act_in_job(self):
        if self.job:
            self.story.append(f"job: {(line := self.deeds())}")
            # The last change is there to have a note that can be waited for.
            self.job.do(f"{line}; touch started{self.token().split()[1][:-1]}")
            await_notes(self.job.run)

    def edit_the_jobs_log(self):
        if not self.job or self.job_holds:
            return
        self.job_holds = True
        self.job.do(f"exec 8>> {(name := f'log{self.serial}')}; echo run >&8")
        await_watch(self.job.supervisor, self.home.expand(name))
        length = (self.job.run / "undo").stat().st_size
        self.as_user(f"echo '{self.token()}' >> {name}")
        assert happens(lambda: (self.job.run / "undo").stat().st_size > length)
        self.job.do(f"echo run >&8; {self.chance.choice(['true', f': > {name}', f'rm {name}'])}")

    def step(self):
        named = [self.chance.choice(runs(self.home)).name] if self.home.exists(RUNS) else []
        words = self.chance.choice([["undo"]] * 4 + [["redo"]] * 2 + [["undo", *named]] * 2 + [["undo", "--force"],
                                                                                               ["redo", "--force"]])
        before, files = self.visible(), [tree(folder) for folder in self.folders]
        result = self.home.stile(*words)
        self.story.append(f"stile {' '.join(words)}: {result.status} {result.out} {result.err}")
        assert result.status in (0, 1)
        assert result.out or [tree(folder) for folder in self.folders] == files
        assert "--force" in words or before - self.visible() <= self.put_back
        self.put_back |= self.visible() - before
        self.steps_taken += result.status == 0

    def prune(self):
        self.story.append("large files are deleted, and the store is pruned")
        for path in ("target/output", "recording"):
            write_bytes(self.home, path, 2 * MIB)
        self.home.run("rm target/output recording").ok()
        self.home.stile("log", "prune").ok()

    def check(self):
        assert not self.owed - self.findable()

    def live(self):
        actions = {self.edit: 6, self.open_file: 1, self.write_open_file: 2, self.run: 5, self.retry: 1,
                   self.start_or_end_job: 2, self.act_in_job: 3, self.edit_the_jobs_log: 1, self.step: 8, self.prune: 1}
        for count in range(4 * STEPS):
            if count >= STEPS and self.steps_taken and self.owed:
                break
            self.chance.choices(list(actions), actions.values())[0]()
            self.check()
        if self.job:
            self.start_or_end_job()
        self.user.end()
        self.check()


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_that_was_written_outside_a_run_is_lost(home, control, seed):
    day = Day(home, control, seed)
    try:
        day.live()
    finally:
        print("\n".join(day.story))
    assert day.owed and day.steps_taken
