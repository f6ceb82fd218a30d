"""The commands that are timed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Optional

from . import fixtures
from .home import Home

# No time in a default run rests on fewer.
FEWEST_ROUNDS = 10


@dataclass(frozen=True)
class Workload:
    name: str
    # The timed shell lines. Each is launched anew, and a sample is the sum of their times.
    commands: tuple[str, ...]
    # For the bare command and stile. More go to the work that is short, or on which the two are close.
    rounds: int = FEWEST_ROUNDS
    # The other launchers that run as many. The rest run the fewest.
    close_to_stile: tuple[str, ...] = ()
    # Untimed: `prepare` runs once, `reset` before each sample, and `check` after it to prove that the work was done.
    prepare: Optional[Callable[[Home], None]] = None
    reset: str = ""
    check: str = ""
    # The variants of stile that have a target on this work.
    variants: tuple[str, ...] = ()
    # The peers that would take minutes over it, and run only when --launcher names them.
    too_slow: tuple[str, ...] = ()
    # Whether the lines are sent as calls of Claude Code's Bash tool, with stile's hook and without.
    hooked: bool = False
    by_default: bool = True


# Look around, edit, compile, test and tidy up. A day is ten of these.
AGENT_TASK = (
    "ls -la",
    "git status --short",
    "git log --oneline -5",
    "cat README.md",
    "find . -name '*.h' -not -path './.git/*' | sort | head -50",
    "grep -rn include base policy | head -40",
    "sed -n 1,80p base/buf.c",
    "wc -l base/*.c",
    "mkdir -p work/src",
    "cp base/buf.c work/src/draft.c",
    "sed -i s/buf/buffer/g work/src/draft.c",
    "diff -u base/buf.c work/src/draft.c | head -40",
    "echo 'int main(void) { return 0; }' > work/src/main.c",
    "cc -o work/main work/src/main.c",
    "work/main",
    "python3 -c 'import json; json.dump([1], open(\"work/out.json\", \"w\"))'",
    "mv work/out.json work/result.json",
    "git diff --stat",
    "rm work/src/draft.c work/main",
    "cat work/result.json >> work/done",
)

AGENT_DAY = Workload(
    "agent-day",
    AGENT_TASK * 10,
    rounds=12,
    prepare=fixtures.commit_checkout,
    reset="rm -rf work",
    check='test "$(wc -c < work/done)" = 30',
    too_slow=("srt",),
)

START_UP_VARIANTS = ("records", "no-records", "quarantine", "container", "new-quarantine", "new-container")

WORKLOADS = (
    Workload(
        "start-up",
        ("true",),
        rounds=300,
        close_to_stile=("bubblewrap", "landstrip", *START_UP_VARIANTS),
        variants=START_UP_VARIANTS,
    ),
    Workload(
        "git-status",
        ("git status --short > ../.cache/status",),
        rounds=60,
        close_to_stile=("bubblewrap",),
        prepare=fixtures.commit_system_files,
        reset="rm -f ../.cache/status",
        check="grep -q untracked ../.cache/status",
    ),
    Workload(
        "grep",
        ("grep -rc define tree > counts",),
        rounds=40,
        prepare=fixtures.copy_system_files,
        reset="rm -f counts",
        check='test "$(wc -l < counts)" = 10000',
        variants=("hide-secrets",),
    ),
    Workload(
        "spawns",
        ('i=0; while [ $i -lt 300 ]; do /bin/echo $i; i=$((i + 1)); done > lines',),
        rounds=50,
        reset="rm -f lines",
        check='test "$(wc -l < lines)" = 300',
    ),
    Workload(
        "build",
        ("meson setup build -Doptimization=0 -Ddebug=false && ninja -C build base/libbase.a tracer/libtracer.a",),
        rounds=20,
        prepare=fixtures.copy_checkout,
        reset="rm -rf build; sync -f .",
        check="test -s build/tracer/libtracer.a",
    ),
    Workload(
        "self-build",
        ("meson setup build && ninja -C build",),
        prepare=fixtures.copy_checkout,
        reset="rm -rf build; sync -f .",
        check="test -x build/app/stile",
        by_default=False,
    ),
    Workload(
        "untar",
        ("tar -xf ../tree.tar",),
        rounds=15,
        prepare=fixtures.make_archive,
        reset="rm -rf tree; sync -f .",
        check='test "$(find tree -type f | wc -l)" = 10000',
    ),
    Workload(
        "remove",
        ("rm -rf tree",),
        prepare=fixtures.make_removable_archive,
        reset="tar -xf ../tree.tar; sync -f .",
        check="test ! -e tree",
    ),
    Workload(
        "npm-install",
        ("npm install --offline",),
        rounds=15,
        prepare=fixtures.make_packages,
        reset="rm -rf node_modules package-lock.json; sync -f .",
        check="test \"$(find node_modules -name '*.js' | wc -l)\" = 1550",
    ),
    AGENT_DAY,
    Workload("hooked-start-up", ("true",), rounds=300, hooked=True),
    replace(AGENT_DAY, name="hooked-day", rounds=FEWEST_ROUNDS, hooked=True),
)
