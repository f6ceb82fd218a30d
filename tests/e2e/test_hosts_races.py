"""Whatever changes while a connection or a send is served, nothing reaches a refused host."""

import pytest

from netlab import BAD4, GOOD4, NAMES4, lab_fixture  # noqa: F401
from netlab_clients import RACE_CALLS, RACE_PORT, RACES, allow, count_arrivals, machine_fixture  # noqa: F401

ATTEMPTS = 300


def racing(kind):
    return f"""for call in {" ".join(RACES[kind])}; do
        race_net {kind} $call good.test {BAD4} {RACE_PORT} {ATTEMPTS} || exit; read
    done"""


def each_race(job, kind):
    """Yields each call and how often it was refused, while the job waits to go on."""
    for call in RACES[kind]:
        _, _, refused = job.read_numbers()
        yield call, refused
        job.send_line()
    job.finish().ok()


@pytest.mark.parametrize("kind", RACES)
def test_without_stile_a_race_gets_through(home, lab, kind):
    arrivals = count_arrivals(lab, GOOD4, BAD4)
    for call, _ in each_race(home.spawn(racing(kind)), kind):
        assert set(arrivals()) == {GOOD4, BAD4}, call


@pytest.mark.parametrize("kind", RACES)
def test_a_race_reaches_only_the_allowed_host(home, lab, machine, kind):
    arrivals = count_arrivals(lab, GOOD4, BAD4)
    for call, refused in each_race(home.start(racing(kind), *allow("good.test")), kind):
        assert set(arrivals()) == {GOOD4}, call
        assert refused, f"{call} did not go both ways"


@pytest.mark.parametrize("kind", ["address", "descriptor"])
def test_a_race_sends_nothing_to_the_name_server(home, lab, machine, kind):
    home.run(f"""set -e; for call in {" ".join(RACE_CALLS[2:])}; do
        race_net {kind} $call 127.0.0.1 {NAMES4} 53 {ATTEMPTS}
    done""", *allow("good.test")).ok()
    assert not lab.queries()
    home.bare(f"race_net {kind} sendto 127.0.0.1 {NAMES4} 53 {ATTEMPTS}").ok()
    assert lab.queries()


def test_a_race_opens_no_server_to_other_machines(home, lab, machine):
    command = ["race_listen", str(ATTEMPTS)]
    idle, tied, opened = map(int, home.run(command, *allow("good.test")).ok().split())
    assert opened == 0
    assert idle and tied, "the race did not go both ways"
    assert int(home.bare(command).ok().split()[2]) > 0
