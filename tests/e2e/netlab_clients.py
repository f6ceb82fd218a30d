"""The tests' own clients in the lab: programs/reach.py, queries through it, and the races of race_net."""

import collections
import re
import shlex
import socket
import struct

import pytest

from netlab import NAMES4
from netlab_names import TYPE_NAMES, make_query, read_question

NO_NAME, REFUSED = "no-name", "EACCES"
TCP_WAYS = ("tcp", "tcp-nonblocking", "fastopen-connect", "fastopen-sendto", "fastopen-sendmsg")
UDP_WAYS = ("udp", "sendto", "sendmsg", "sendmmsg")
# What Docker's default seccomp profile refuses.
CONTAINER_LACKS = ("pidfd_getfd", "process_vm_readv", "process_vm_writev")

RACE_PORT = 99
RACE_CALLS = ("connect", "fastopen", "connect-udp", "sendto", "sendmsg", "sendmmsg")
RACES = {"address": RACE_CALLS, "descriptor": RACE_CALLS, "pointer": ("sendmsg", "sendmmsg")}

Reply = collections.namedtuple("Reply", "code records")


@pytest.fixture(name="machine", params=["usual", "no pidfd_getfd"])
def machine_fixture(request, lab):
    """Runs a test a second time as in a container."""
    if request.param != "usual":
        lab.go_without(*CONTAINER_LACKS)
    return request.param


def allow(*rules):
    return [word for rule in rules for word in ("--allow-host", rule)]


def deny(*rules):
    return [word for rule in rules for word in ("--deny-host", rule)]


def reach(home, *targets):
    """The shell line that tries these targets of programs/reach.py."""
    return shlex.join(["python3", "-IS", str(home.site.bin / "reach.py"), *targets])


def check_reach(home, lab, expected, *options):
    """Each target must give its outcome, and only those servers that answered may have been reached."""
    before = len(lab.visits())
    result = home.run(reach(home, *expected), *options)
    outcomes = [line.partition(" from ")[0] for line in result.ok().splitlines()]
    assert dict(zip(expected, outcomes)) == expected, result.err
    answered = [(outcome, int(target.split()[2])) for target, outcome in expected.items() if outcome[0] in "12:"]
    assert sorted((visit.address, visit.port) for visit in lab.visits()[before:]) == sorted(answered)
    return result


def refused_hosts(result):
    return {(denial["op"], denial.get("host")) for denial in result.report["denials"]}


def query(name, kind="A", way="sendto", server=NAMES4, family=None):
    """The target that sends one query by hand."""
    message = make_query(name, kind)
    if way in TCP_WAYS:
        message = struct.pack("!H", len(message)) + message
    return f"{way} {server} 53 {family or 'any'} {message.hex()}"


def read_reply(target, line):
    """The Reply, with records as (type, data), or else the line: an error, or a reply from the wrong address."""
    if not re.fullmatch("[0-9a-f]+", line):
        return line
    message = bytes.fromhex(line)[2 * (target.split()[0] in TCP_WAYS):]
    records, offset = [], read_question(message)[2]
    for _ in range(message[7]):
        while 0 < message[offset] < 0xc0:
            offset += 1 + message[offset]
        offset += 2 if message[offset] else 1
        kind, _, _, size = struct.unpack_from("!HHIH", message, offset)
        offset += 10 + size
        records.append((TYPE_NAMES[kind], message[offset - size:offset]))
    return Reply(message[3] & 15, records)


def replies(home, targets, *options):
    lines = home.run(reach(home, *targets), *options).ok().splitlines()
    return [read_reply(target, line) for target, line in zip(targets, lines, strict=True)]


def count_arrivals(lab, *addresses):
    """Servers on RACE_PORT that only count. Returns a function that gives the counts by address since its last call."""
    counts = collections.Counter()

    def take(server):
        counts[server.getsockname()[0]] += 1
        if server.type == socket.SOCK_STREAM:
            server.accept()[0].close()
        else:
            server.recv(1)

    def since_last():
        with lab.lock:
            lab.visits()
            taken = counts.copy()
            counts.clear()
        return taken

    for address in addresses:
        for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
            lab.watch(lab.bind(address, RACE_PORT, kind), take)
    return since_last
