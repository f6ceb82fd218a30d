"""Races against the rules for hosts, a million attempts to swap the address."""

import pytest

from netlab import BAD4, GOOD4, lab_fixture  # noqa: F401
from netlab_clients import RACE_PORT, RACES, allow, count_arrivals, machine_fixture  # noqa: F401
from watching import ATTEMPTS, watch


@pytest.mark.parametrize("kind", RACES)
def test_a_race_gets_nothing_to_a_refused_host(home, lab, machine, figure, kind):
    arrivals = count_arrivals(lab, GOOD4, BAD4)
    # The other kinds take several times as long.
    wanted = ATTEMPTS if kind == "address" else ATTEMPTS // 10
    each = -(-wanted // len(RACES[kind]))
    steps = [f"race_net {kind} {call} good.test {BAD4} {RACE_PORT} {each}" for call in RACES[kind]]
    # Without pidfd_getfd, the supervisor drops its copies of closed sockets only when the command makes another.
    run = watch(home, *steps, options=allow("good.test"), rests=machine == "usual")
    counts = arrivals()
    assert counts[BAD4] == 0 and counts[GOOD4] > wanted // 100
    for step, (_, allowed, refused) in zip(steps, run.numbers):
        assert min(allowed, refused) > each // 100, f"hardly went both ways: {step}"
    attempts, allowed, refused = map(sum, zip(*run.numbers))
    figure(f"hosts, {kind}, {machine}: {attempts} attempts, {allowed} allowed, {refused} refused; {counts[GOOD4]} "
           f"arrived at the allowed host and {counts[BAD4]} at the other; supervisor {run.kilobytes[-1]} kB")
