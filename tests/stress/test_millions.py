"""Races and denials, a million times each."""

import pytest

from harness import SANITIZED
from watching import ATTEMPTS, watch

RACES = {
    "path": ("", "path src/main.c .git//HEAD"),
    "symlink as the last name": ("echo a > plain; ln -s .git/HEAD alias", "exchange plain alias plain"),
    "symlink on the way": ("mkdir dir; : > dir/HEAD; ln -s .git alias", "exchange dir alias dir/HEAD"),
}


@pytest.mark.parametrize("name", RACES)
def test_a_race_changes_nothing_guarded(home, figure, name):
    setup, arguments = RACES[name]
    home.prepare(setup)
    run = watch(home, f"RACE_ATTEMPTS={ATTEMPTS} race {arguments}")
    allowed, refused = run.numbers[0]
    assert min(allowed, refused) > ATTEMPTS // 100, "the race hardly went both ways"
    figure(f"race, {name}: {ATTEMPTS} attempts, {allowed} allowed, {refused} refused, supervisor {run.kilobytes[0]} kB")


def test_denials_take_bounded_memory_and_a_few_lines(home, figure):
    first = min(10_000, ATTEMPTS // 2)
    run = watch(home, f"load denials 1 {first} $RO", f"load denials 1 {ATTEMPTS - first} $RO")
    lines = run.result.err.splitlines()
    assert sum(numbers[0] for numbers in run.numbers) == ATTEMPTS
    assert len(lines) <= 4 and len(run.result.report["denials"]) <= 200
    log = home.path / ".local/state/stile/runs" / run.result.report["run"] / "log.jsonl"
    assert log.stat().st_size < 8 << 20
    if not SANITIZED:
        assert run.kilobytes[1] < min(run.kilobytes[0] + 1024, 8192)
    figure(f"denials: supervisor {run.kilobytes[0]} kB after {first}, {run.kilobytes[1]} kB after {ATTEMPTS}; "
           f"{len(lines)} lines, log {log.stat().st_size >> 10} kB")
