"""The lab itself: the tests of host rules mean something only if, without rules, all of it can be reached."""

import os

from asking import REMOVE, SOURCE, control_fixture, person_fixture, user_fixture  # noqa: F401
from harness import USER, python
from netlab import BAD4, BAD6, HERE4, OTHER4, lab_fixture  # noqa: F401


def test_without_rules_a_run_reaches_every_host_by_its_real_address(home, lab):
    lab.need_ipv6()
    lab.names.respond = lab.names.only_over_tcp
    result = home.run(python("""
        import socket
        for name, family in ('alias.good.test', socket.AF_INET), ('bad.test', socket.AF_INET6):
            for kind, port in (socket.SOCK_STREAM, 80), (socket.SOCK_DGRAM, 7000):
                client = socket.socket(family, kind)
                client.connect((name, port)); client.send(b'hello')
                assert client.recv(99).decode().strip() == client.getpeername()[0]
        print(os.getuid(), os.getcwd())"""))
    assert result.ok() == f"{USER.pw_uid} {home.project}\n"
    assert lab.reached() == {(OTHER4, 80), (OTHER4, 7000), (BAD6, 80), (BAD6, 7000)}
    assert {(query.name, query.transport) for query in lab.queries()} == {
        (name, transport) for name in ("alias.good.test", "bad.test") for transport in ("udp", "tcp")}


def test_the_peer_reaches_a_server_in_a_run_without_rules(home, lab):
    lab.need_peer()
    job = home.start(python("""
        import socket
        server = socket.create_server(('', 9000)); print(flush=True); print(server.accept()[1][0])"""))
    job.read_line()
    with lab.new_socket(remote=True) as client:
        client.bind((BAD4, 0))
        client.connect((HERE4, 9000))
    assert job.finish().ok() == f"{BAD4}\n"


def test_questions_are_asked_in_the_lab(home, lab, user):
    job = user.start(REMOVE)
    user.expect("risk")
    assert os.stat(f"/proc/{job.pid}/ns/net").st_ino == os.fstat(lab.networks[0]).st_ino
    user.choose("run")
    user.finish().ok()
    assert not home.exists(SOURCE)
