"""`stile dns-reader`, which interprets name servers' replies for the supervisor."""

import pytest

from harness import python
from netlab import GOOD4, OTHER4, lab_fixture  # noqa: F401

RULES = ("--net", "none", "--allow-host", "good.test", "--allow-host", "other.test")


@pytest.mark.parametrize("mode", ["local", "quarantine", "container"])
def test_names_are_looked_up_in_each_mode_and_no_job_is_left(home, lab, mode):
    result = home.run(python("""
        import socket
        for name in 'good.test', 'other.test':
            client = socket.socket()
            client.connect((name, 80)); client.send(b'hello')
            print(client.recv(99).decode().strip())"""), "--mode", mode, *RULES)
    assert (result.ok().split(), result.err) == ([GOOD4, OTHER4], "")
    assert home.stile("ps", "--json").ok().strip() in ("", "[]")
