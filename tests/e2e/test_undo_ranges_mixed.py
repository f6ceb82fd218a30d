"""A seeded mix of two tasks, their background jobs, the user's edits, and undos of turns, tasks, times and paths.

Each of the two tasks has a folder of its own, and the test keeps a picture of that folder before each turn. An undo has
to give back exactly one of those pictures and leave the other folder alone, or else change nothing at all.
"""

import json
import random

import pytest

from undoing import SEEDS, Puppet, await_notes, runs, tree

STEPS = 45
PLACES = ["a", "b", "c", "d/a", "d/b", "e/a", "d/f/a"]
DEEDS = ["echo {n} > {0}", "echo {n} > {0}", "echo {n} >> {0}", "rm {0}", "mv {0} {1}", "sed -i s/$/{n}/ {0}",
         "truncate -s 1 {0}", ": <> {0}", "chmod 600 {0}", "chmod 755 {0}", "mkdir -p d/f", "rm -r d", "mv -T d e",
         "mv -T e d", "rm -r e", "ln -s nowhere{n} {0}.link", "rm {0}.link", "cp -p {0} {1}",
         "echo {n} > tmp; mv tmp {0}", 'mv {0} "$T/gone{n}"', "touch {0}", "chmod 700 d",
         "echo {n} >> one", "echo {n} > two"]


class Task:
    def __init__(self, home, name):
        self.name, self.folder = name, home.mkdir(name)
        for place in [*PLACES[:5], "one"]:
            home.write(f"{name}/{place}", f"first {place}\n")
        home.prepare(f"ln {name}/one {name}/two")
        self.first = tree(self.folder)
        self.turns = 0
        self.standing = []  # (turn, the picture before it)


class Day:
    def __init__(self, home, seed):
        self.home, self.chance = home, random.Random(seed)
        self.tasks = [Task(home, "left"), Task(home, "right")]
        self.story, self.serial, self.undone = [], 0, 0

    def pictures(self):
        return {**tree(self.tasks[0].folder), **tree(self.tasks[1].folder)}

    def deeds(self, task):
        """Each makes a file of its own too, so that no turn is without a change."""
        self.serial += 1
        lines = [self.chance.choice(DEEDS).format(*self.chance.sample(PLACES, 2), n=f"{self.serial}.{i}")
                 for i in range(self.chance.randint(1, 3))]
        return f"cd $P/{task.name}; {'; '.join(lines)}; echo > mark{self.serial}"

    def stile(self, *words, status=0):
        result = self.home.stile(*words)
        self.story.append(f"stile {' '.join(words)}: {result.status}\n{result.out}{result.err}")
        assert result.status == status
        return result.out

    def run(self, task, *options):
        self.story.append(f"run {options}: {(line := self.deeds(task))}")
        return self.home.run(line, "--risky", "run", *options).report["run"]

    def turn(self, task):
        task.turns += 1
        task.standing.append((task.turns, tree(task.folder)))
        options = ["--task", task.name, "--turn", f"id{task.turns}"]
        job = None
        if self.chance.random() < 0.25:
            job = Puppet(self.home).start_in_background("true", "--risky", "run", *options)
        for _ in range(self.chance.randint(1, 3)):
            self.run(task, *options)
            if job:
                self.story.append(f"job: {(line := self.deeds(task))}")
                job.do(line)
                await_notes(job.run)
        if job:
            job.end()

    def undo(self, task, words, wanted):
        """Returns whether it is left undone."""
        before = self.pictures()
        expected = {**{path: before[path] for path in before.keys() - tree(task.folder).keys()}, **wanted}
        self.stile("undo", *words, "--dry-run")
        assert self.pictures() == before
        self.stile("undo", *words)
        assert self.pictures() == expected
        self.undone += 1
        while self.chance.random() < 0.5:
            self.stile("redo")
            assert self.pictures() == before
            if self.chance.random() < 0.6:
                return False
            self.stile("undo")
            assert self.pictures() == expected
        return True

    def undo_turn(self, task):
        if task.standing:
            number, wanted = task.standing[-1]
            if self.undo(task, ["--task", task.name, "--turn", self.chance.choice(["last", str(number)])], wanted):
                task.standing.pop()

    def undo_task(self, task):
        if task.standing and self.undo(task, ["--task", task.name], task.first):
            task.standing.clear()

    def undo_a_path_first(self, task):
        """The rest of the task must still come back."""
        changes = self.stile("diff", "--task", task.name, "--json", "--stat").splitlines() if task.standing else []
        if not changes:
            return
        path = json.loads(self.chance.choice(changes))["path"]
        before = self.pictures()
        result = self.home.stile("undo", "--task", task.name, "--", path)
        self.story.append(f"undo of {path}: {result.status}\n{result.out}{result.err}")
        if result.status:
            assert self.pictures() == before
            return
        if self.chance.random() < 0.3:
            self.stile("redo")
            assert self.pictures() == before
            return
        # A lost folder that has come back for the path can be in the way of one that was moved; see docs/tasks.md.
        if "/\n" in result.out and self.home.stile("undo", "--task", task.name, "--dry-run").status:
            self.stile("redo")
        if tree(task.folder) != task.first:
            self.stile("undo", "--task", task.name)
        assert tree(task.folder) == task.first
        task.standing.clear()

    def undo_a_run_by_itself(self, task):
        before = tree(task.folder)
        task.turns += 1
        if not self.undo(task, [self.run(task, "--task", task.name)], before):
            task.standing.append((task.turns, before))

    def undo_since(self, task):
        """What was done since then includes an undo of earlier work."""
        before = self.pictures()
        first = self.home.run("true").report["run"]
        if task.standing and self.chance.random() < 0.5:
            self.stile("undo", "--task", task.name, "--turn", "last")
        for each in self.chance.choices(self.tasks, k=2):
            self.run(each)
        self.stile("undo", "--since", first)
        assert self.pictures() == before

    def get_in_the_way(self, task):
        """The user edits the file that the task has made last."""
        if not task.standing:
            return
        mark = max(task.folder.glob("mark*"), key=lambda path: int(path.name[4:]))
        self.home.prepare(f"cp -p {mark} $T/saved; echo mine >> {mark}")
        before, count = self.pictures(), len(runs(self.home))
        self.stile("undo", "--task", task.name, status=1)
        assert (self.pictures(), len(runs(self.home))) == (before, count)
        self.home.prepare(f"cp -p $T/saved {mark}")

    def live(self):
        actions = {self.turn: 12, self.undo_turn: 4, self.undo_task: 1, self.undo_a_path_first: 1,
                   self.undo_a_run_by_itself: 2, self.undo_since: 2, self.get_in_the_way: 1}
        for _ in range(STEPS):
            self.chance.choices(list(actions), actions.values())[0](self.chance.choice(self.tasks))
        for task in self.tasks:
            self.turn(task)
            self.stile("undo", "--task", task.name)
            assert tree(task.folder) == task.first


@pytest.mark.parametrize("seed", SEEDS)
def test_each_range_gives_back_the_tree_from_before_it(home, seed):
    day = Day(home, seed)
    try:
        day.live()
    finally:
        print("\n".join(day.story))
    assert day.undone
