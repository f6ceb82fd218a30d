"""Times the commands that look at past runs, with very many of those stored.

One task is really run, and its runs are then copied under other names, times and tasks. All are in one project, which
is the worst case, as nothing can be passed over for being another project's.
"""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Optional

from .home import Home, throwaway_home
from .timing import CommandFailed
from .workloads import FEWEST_ROUNDS

RUNS = 100_000
TURNS, RUNS_IN_A_TURN = 10, 10
DAYS = 13

# What is timed, and a text that its output must have.
COMMANDS = [
    ("task list", "real"),
    ("log", "totals"),
    ("log --task real --turn last", "turn 10 of task real"),
    ("log list --task real", "turn 10"),
    ("log list --since 2h", "turn 10"),
    ("log list --path notes/real-3", "notes/real-3"),
    ("log list", "turn 10"),
    ("diff", "1 added"),
    ("diff --task real", "20 added"),
    ("diff --task real --turn 1", "2 added"),
    ("undo --dry-run", "remove"),
    ("undo --task real --dry-run", "remove"),
    ("undo --since 30m --dry-run -- src", "restore"),
]


def stile_in(home: Home, stile: Path, words: list[str], expected: str = "") -> float:
    with open(home.path / "output", "w+", encoding="utf-8") as output:
        start = time.monotonic()
        status = subprocess.run([stile, *words], cwd=home.project, env=home.env, stdout=output, check=False).returncode
        seconds = time.monotonic() - start
        output.seek(0)
        if status != 0 or expected not in output.read():
            raise CommandFailed(f"stile {' '.join(words)} ended with {status}, or did not print {expected!r}")
    return seconds


def run_task(home: Home, stile: Path, name: str) -> None:
    """Three runs in ten change a file."""
    for number in range(TURNS * RUNS_IN_A_TURN):
        line = {0: "echo more >> src/main.c", 3: f"echo > notes/{name}-{number}", 9: f"echo > notes/{name}-{number}"}
        stile_in(home, stile, ["run", "--task", name, "--turn", str(number // RUNS_IN_A_TURN), "-c",
                               line.get(number % RUNS_IN_A_TURN, "grep -c main src/main.c")])


def copy_run(model: Path, name: str, task: str) -> None:
    copy = model.with_name(name)
    shutil.copytree(model, copy, symlinks=True, ignore=shutil.ignore_patterns("log.jsonl"))
    start, rest = (model / "log.jsonl").read_text().split("\n", 1)
    start = json.dumps({**json.loads(start), "run": name, "task": task}, separators=(",", ":"))
    (copy / "log.jsonl").write_text(f"{start}\n{rest}")


def fill(home: Home, stile: Path) -> None:
    """The copies are spread over the days before the last hour."""
    runs = home.path / ".local/state/stile/runs"
    home.write("project/src/main.c", "int main(void) { return 0; }\n")
    home.shell("mkdir notes")
    run_task(home, stile, "model")
    models = sorted(runs.iterdir())
    count = RUNS - len(models)
    first = time.time() - 3600 - DAYS * 86400
    for number in range(count):
        name = time.strftime("%Y%m%d-%H%M%S-", time.gmtime(first + number * DAYS * 86400 / count)) + f"{number:06x}"
        copy_run(models[number % len(models)], name, f"{number // len(models):08x}-0000-4000-8000-000000000000")
    for model in models:
        shutil.rmtree(model)
    # No pruning is due, which would build the index unseen and take the processor.
    home.shell("touch ../.local/state/stile/pruned")
    run_task(home, stile, "real")


def build_index(home: Home, stile: Path) -> float:
    (home.path / ".local/state/stile/runs.index").unlink(missing_ok=True)
    return stile_in(home, stile, ["task", "list"], "real")


def history_times(stile: Path, parent: Path, rounds: Optional[int]) -> Iterator[tuple[str, list[float]]]:
    """Yields each command with the seconds of its rounds."""
    rounds = rounds or FEWEST_ROUNDS
    with throwaway_home(parent) as home:
        fill(home, stile)
        yield "`stile task list`, building the index", [build_index(home, stile) for _ in range(rounds)]
        for line, expected in COMMANDS:
            yield f"`stile {line}`", [stile_in(home, stile, line.split(), expected) for _ in range(rounds)]
        undos, redos = [], []
        for _ in range(rounds):
            undos.append(stile_in(home, stile, ["undo", "--task", "real"], "20 removed"))
            redos.append(stile_in(home, stile, ["redo"], "redid task real"))
        yield "`stile undo --task real`", undos
        yield "`stile redo` of that", redos
