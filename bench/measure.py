"""Takes the samples of one workload, with the launchers interleaved."""

import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Optional

from .claude import Claude
from .home import Home
from .launchers import Kind, Launcher, Programs
from .timing import CommandFailed, time_command
from .workloads import FEWEST_ROUNDS, Workload

# Runs a shell line, and returns its seconds.
Runner = Callable[[str], float]


@dataclass
class Series:
    """One launcher's samples of one workload."""

    launcher: Launcher
    seconds: list[float] = field(default_factory=list)
    failure: str = ""


def runner_behind(prefix: list[str], home: Home) -> Runner:
    return lambda command: time_command([*prefix, "sh", "-c", command], home).seconds


def sample(workload: Workload, run: Runner, home: Home) -> float:
    # Even if empty. The first process after a sandbox has ended is slower, by a tenth of the bare start-up.
    home.shell(workload.reset)
    seconds = sum(map(run, workload.commands))
    if workload.check:
        home.shell(workload.check)
    return seconds


def extend(series: Series, workload: Workload, run: Runner, home: Home) -> None:
    try:
        series.seconds.append(sample(workload, run, home))
    except (CommandFailed, subprocess.CalledProcessError) as error:
        if series.launcher.kind is Kind.BARE:
            raise
        series.failure = str(error)
        series.seconds.clear()


def rounds_of(launcher: Launcher, workload: Workload) -> int:
    if launcher.kind in (Kind.BARE, Kind.STILE) or launcher.name in workload.close_to_stile:
        return workload.rounds
    return FEWEST_ROUNDS


def take_samples(workload: Workload, runners: dict[Launcher, Runner], home: Home,
                 rounds: Optional[int]) -> list[Series]:
    everyone = [Series(launcher) for launcher in runners]
    # Writes out the fixture and warms the caches.
    home.shell("sync -f .")
    sample(workload, runners[everyone[0].launcher], home)
    # Shuffled, so that no launcher always runs in the wake of the same other one.
    order = random.Random(0)
    total = rounds or workload.rounds
    for done in range(total):
        for series in order.sample(everyone, len(everyone)):
            # Fewer rounds are spread over all, so that they meet the same changes of load as the bare command's.
            share = (rounds or rounds_of(series.launcher, workload)) / total
            if not series.failure and len(series.seconds) < round((done + 1) * share):
                extend(series, workload, runners[series.launcher], home)
    return everyone


def measure_hooked(workload: Workload, launchers: list[Launcher], programs: Programs, home: Home,
                   rounds: Optional[int]) -> list[Series]:
    bare, stile = launchers
    plain, hooked = Claude(home, None), Claude(home, programs.stile)
    unhooked, series = take_samples(workload, {bare: plain.call, stile: hooked.call}, home, rounds)
    sent, logged = len(series.seconds) * len(workload.commands), hooked.confined_runs()
    if not series.failure and logged != sent:
        series = Series(stile, failure=f"the log shows {logged} of {sent} commands inside the sandbox")
    return [unhooked, series]


def measure(workload: Workload, launchers: list[Launcher], programs: Programs, home: Home,
            rounds: Optional[int]) -> list[Series]:
    """The bare command comes first. A number of rounds, where given, holds for every launcher."""
    if workload.prepare:
        workload.prepare(home)
    if workload.hooked:
        return measure_hooked(workload, launchers, programs, home, rounds)
    runners = {launcher: runner_behind(launcher.set_up(programs, home), home) for launcher in launchers}
    return take_samples(workload, runners, home, rounds)
