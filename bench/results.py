"""What a run found, and the statistics drawn from it."""

import random
from dataclasses import dataclass, field
from statistics import median, quantiles
from typing import Optional

from .launchers import LAUNCHERS, Kind
from .measure import Series

FEWEST_FOR_INTERVAL = 5


@dataclass(frozen=True)
class Row:
    workload: str
    # The bare command's comes first.
    series: list[Series]
    # What stands in place of a figure, by the name of a launcher that did not run.
    absent: dict[str, str] = field(default_factory=dict)

    @property
    def bare(self) -> list[float]:
        return self.series[0].seconds

    def of_kind(self, *kinds: Kind) -> list[Series]:
        return [series for series in self.series if series.launcher.kind in kinds]

    def named(self, name: str) -> Optional[Series]:
        return next((series for series in self.series if series.launcher.name == name), None)

    def multiple(self, series: Series) -> float:
        return median(series.seconds) / median(self.bare)

    def interval(self, series: Series) -> Optional[tuple[float, float]]:
        """The multiple's 95% bootstrap interval. Whole rounds are drawn where the launcher ran in all of them."""
        own, bare = series.seconds, self.bare
        if len(own) < FEWEST_FOR_INTERVAL:
            return None
        chance = random.Random(0)
        multiples = []
        for _ in range(1000):
            rounds = chance.choices(range(len(own)), k=len(own))
            base = [bare[at] for at in rounds] if len(own) == len(bare) else chance.choices(bare, k=len(bare))
            multiples.append(median(own[at] for at in rounds) / median(base))
        cuts = quantiles(multiples, n=40)
        return cuts[0], cuts[-1]


def compared(rows: list[Row]) -> list[str]:
    """The names of stile and the peers, as far as they have a figure or a note in these rows."""
    return [each.name for each in LAUNCHERS if each.kind in (Kind.STILE, Kind.PEER)
            and any(row.named(each.name) or each.name in row.absent for row in rows)]


@dataclass
class Results:
    machine: str
    # The reason, by launcher.
    left_out: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    # A download and new connections, with and without host rules.
    network: list[Row] = field(default_factory=list)
    # The peak resident KiB of all of stile's processes together, by kind of work.
    memory: dict[str, int] = field(default_factory=dict)
    # The seconds of each round, by command, with many stored runs.
    history: dict[str, list[float]] = field(default_factory=dict)
