"""Sockets under host rules behave as they do outside: their peers, their receives, and who can reach a server."""

import errno
import socket

import pytest

from asking import control_fixture  # noqa: F401
from harness import FOLLOWS_IDS, python
from netlab import BAD4, GOOD4, HERE4, lab_fixture  # noqa: F401

GOOD = ("--allow-host", "*.good.test")


@pytest.fixture(name="machine", params=[(), ("pidfd_getfd", "process_vm_readv", "process_vm_writev")],
                ids=["borrowing", "with-copies"])
def machine_fixture(request, lab):
    lab.go_without(*request.param)


@pytest.mark.usefixtures("machine")
def test_a_client_sees_the_peer_that_it_named_and_can_connect_to_it_again(home, lab):
    home.run(python("""
        import errno, socket
        address = socket.gethostbyname('four.good.test')
        for family, named in (socket.AF_INET, address), (socket.AF_INET6, '::ffff:' + address):
            first = socket.socket(family)
            first.connect((named, 80))
            assert first.getpeername()[:2] == (named, 80)
            assert first.connect_ex((named, 80)) == errno.EISCONN
            socket.socket(family).connect((first.getpeername()[0], 8080))
        closed = socket.socket()
        assert closed.connect_ex((address, 81)) == errno.ECONNREFUSED
        try:
            sys.exit(str(closed.getpeername()))
        except OSError as error:
            assert error.errno == errno.ENOTCONN"""), *GOOD).ok()
    assert lab.reached() == {(GOOD4, 80), (GOOD4, 8080)}


@pytest.mark.usefixtures("machine")
def test_a_receive_on_a_redirected_socket_is_what_the_kernel_would_give(home):
    home.check_same_as_bare(python("""
        import signal, socket, struct
        peer = socket.gethostbyname('four.good.test'), 7000
        client = socket.socket(type=socket.SOCK_DGRAM)
        client.setsockopt(socket.IPPROTO_IP, 12, 1)  # IP_RECVTTL
        client.sendto(b'x', peer)
        data, source = client.recvfrom(3, socket.MSG_PEEK); print(data, source == peer)
        pieces = [bytearray(2), bytearray(4)]
        *rest, source = client.recvmsg_into(pieces, 100); print(pieces, rest, source == peer)
        client.sendto(b'x', peer)
        count, source = client.recvfrom_into(bytearray(4), 4, socket.MSG_TRUNC); print(count, source == peer)

        def stop(*_):
            raise InterruptedError('by a signal')

        def signal_once_blocked(pid):
            while open(f'/proc/{pid}/stat').read().split()[2] not in 'St':
                os.sched_yield()
            open('/dev/null', 'w')  # Calls are received in order.
            os.kill(pid, signal.SIGALRM); os._exit(0)

        def attempt(*args):
            try:
                print(client.recvfrom(*args))
            except OSError as error:
                print(error)

        attempt(9, socket.MSG_DONTWAIT)
        signal.signal(signal.SIGALRM, stop)
        forked, told = os.pipe()
        if os.fork() == 0:
            os.read(forked, 1); signal_once_blocked(os.getppid())
        os.write(told, b'x'); attempt(9); os.wait()
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack('2q', 0, 30000)); attempt(9)"""), *GOOD)


@pytest.mark.usefixtures("machine")
def test_local_sockets_work_as_outside(home):
    home.check_same_as_bare(python("""
        import socket, struct
        server = socket.socket(socket.AF_UNIX); server.bind('socket'); server.listen(); server.listen(9)
        client = socket.socket(socket.AF_UNIX); client.connect('socket')
        served = server.accept()[0]
        print(struct.unpack('3i', client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1:])
        for sender, receiver in (client, served), socket.socketpair(type=socket.SOCK_DGRAM):
            socket.send_fds(sender, [b'file'], [os.open('/etc/hosts', os.O_RDONLY)])
            data, (descriptor,), *_ = socket.recv_fds(receiver, 9, 1)
            print(data, os.read(descriptor, 9))
        try:
            client.listen()
        except OSError as error:
            print(error)
        client.close(); print(served.recv(9), socket.if_nameindex())"""), *GOOD)


@pytest.mark.skipif(not FOLLOWS_IDS, reason="needs root, and STILE_TEST_USER=root")
def test_a_local_server_keeps_the_user_that_it_has_become(home):
    assert home.run(python("""
        import socket, struct
        server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
        server.bind(''); os.setgid(71); os.setuid(70); server.listen(); client.connect(server.getsockname())
        print(*struct.unpack('3i', client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1:])"""),
                    *GOOD).ok() == "70 71\n"


@pytest.mark.usefixtures("machine")
@pytest.mark.parametrize("options, from_peer, from_here", [
    (GOOD, False, True), (("--net", "ask"), False, True), (("--net", "none", *GOOD), False, False),
    (("--net", "none", "--allow-host", "localhost:9000"), False, True), (("--deny-host", "other.test"), True, True)])
def test_a_server_is_as_closed_as_the_network(home, lab, options, from_peer, from_here):
    lab.need_peer()
    job = home.start(python("""
        import socket
        server = socket.create_server(('', 9000)); server.listen(9); print(flush=True); input()"""), *options)
    job.read_line()
    with lab.new_socket(remote=True) as remote, lab.new_socket() as local:
        remote.bind((BAD4, 0))
        results = [remote.connect_ex((HERE4, 9000)), local.connect_ex(("127.0.0.1", 9000))]
    job.finish(b"\n").ok()
    assert results == [0 if is_open else errno.ECONNREFUSED for is_open in (from_peer, from_here)]


def test_a_socket_cannot_be_given_a_route_of_its_own(home, lab):
    lab.need_ipv6()
    result = home.run(python("""
        import socket
        client = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
        for level, option in (0, 4), (41, 57), (41, 6), (41, 32), (1, 25), (1, 62), (0, 50), (41, 76), (41, 50):
            try:
                client.setsockopt(level, option, b'')
            except PermissionError:
                continue
            sys.exit(f'option {option} was set')
        client.setsockopt(41, socket.IPV6_UNICAST_HOPS, 9)"""), *GOOD)
    result.ok()
    assert {op for op, _ in result.denials} == {f"setsockopt:{name}" for name in (
        "IP_OPTIONS", "IPV6_RTHDR", "IPV6_2292PKTOPTIONS", "FLOW_LABEL_MANAGER", "SO_BINDTODEVICE", "SO_BINDTOIFINDEX",
        "IP_UNICAST_IF", "IPV6_UNICAST_IF", "IPV6_PKTINFO")}


def test_a_send_that_cannot_be_checked_fails(home, lab):
    """With neither a copy of the socket nor ptrace, another thread could put an internet socket in its place."""
    lab.go_without("pidfd_getfd", "ptrace")
    # LeakSanitizer needs ptrace.
    home.env["ASAN_OPTIONS"] += ":detect_leaks=0"
    result = home.run(python("""
        import socket
        socket.create_connection(('four.good.test', 80)).close()
        socket.socketpair()[0].sendmsg([b'x'])"""), *GOOD, "--backend", "notify")
    assert result.denials == [("sendmsg", "")] and "PermissionError" in result.err
    assert lab.reached() == {(GOOD4, 80)}


def test_a_deny_rule_leaves_a_closed_network_closed_to_datagrams_from_outside(home, lab):
    lab.need_peer()
    job = home.start(python("""
        import socket
        server = socket.socket(type=socket.SOCK_DGRAM); server.bind(('', 9000)); print(flush=True)
        print(server.recv(9).decode())"""), "--net", "loopback", "--deny-host", "other.test")
    job.read_line()
    with lab.new_socket(kind=socket.SOCK_DGRAM, remote=True) as remote, lab.new_socket(kind=socket.SOCK_DGRAM) as local:
        remote.connect((HERE4, 9000))
        remote.send(b"remote")
        with pytest.raises(ConnectionRefusedError):
            remote.recv(1)
        local.sendto(b"local", ("127.0.0.1", 9000))
    assert job.finish().ok() == "local\n"


def test_a_deny_rule_holds_once_a_retry_has_opened_the_network(home, lab, control):
    control.start(f"curl -s {GOOD4} && ! curl -s {BAD4}", "--net", "none", "--deny-host", BAD4)
    control.expect("retry")
    control.choose("grant")
    assert control.finish().ok() == GOOD4
    assert lab.reached() == {(GOOD4, 80)}


@pytest.mark.parametrize("net", ["loopback", "none"])
def test_a_closed_network_closes_the_daemons_that_look_names_up(home, lab, net):
    lab.serve_local("/run/nscd/socket")
    connect = python("import socket; print(socket.socket(socket.AF_UNIX).connect_ex('/run/nscd/socket'))")
    closed = home.run(connect, "--net", net)
    assert (closed.ok(), closed.denials) == (f"{errno.ECONNREFUSED}\n", [])
    assert home.run(connect).ok() == "0\n"
