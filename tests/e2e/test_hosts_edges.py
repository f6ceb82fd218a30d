"""Under host rules, less usual uses of a socket: they work as without, and lead to no other host."""

import socket
import subprocess

import pytest

from asking import control_fixture  # noqa: F401
from harness import python
from netlab import BAD4, GOOD4, HERE4, HERE6, NAMES4, NAMES6, lab_fixture  # noqa: F401
from netlab_clients import allow, deny, machine_fixture, query, replies  # noqa: F401
from netlab_names import NXDOMAIN, make_query
from test_proxies import PORT as PROXY_PORT, start_proxy

ROUTE_LOCALNET = "/proc/sys/net/ipv4/conf/far/route_localnet"
NEAR = "import socket, struct; near = socket.if_nametoindex('near'); own = socket.inet_aton"
SOURCE4 = f"[(socket.SOL_IP, 8, struct.pack('i4s4x', near, own('{HERE4}')))]"
SOURCE6 = f"[(socket.IPPROTO_IPV6, socket.IPV6_PKTINFO, struct.pack('10x2s4si', b'\\xff\\xff', own('{HERE4}'), near))]"
STEERINGS = [
    "four.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b'near'); four.sendto(b'x', to)",
    "four.setsockopt(socket.SOL_SOCKET, 62, near); four.sendto(b'x', to)",
    "four.setsockopt(socket.SOL_IP, 50, socket.htonl(near)); four.sendto(b'x', to)",
    f"four.sendmsg([b'x'], {SOURCE4}, 0, to)",
    f"four.connect(to); four.sendmsg([b'x'], {SOURCE4})",
    f"six.sendmsg([b'x'], {SOURCE6}, 0, ('::ffff:' + to[0], to[1]))",
]


@pytest.mark.parametrize("host", ["0.0.0.0", "zero.test"])
def test_the_unspecified_address_is_loopback_whatever_the_socket_is_bound_to(home, lab, host):
    lab.names.zone["zero.test"] = [("A", "0.0.0.0")]
    lab.serve_tcp(HERE4, 80)
    lab.serve_udp(HERE4, 7000)
    home.run(python(f"""
        import socket
        for kind, port in (socket.SOCK_STREAM, 80), (socket.SOCK_DGRAM, 7000):
            client = socket.socket(type=kind); client.bind(('{HERE4}', 0)); client.connect(('{host}', port))
            client.send(b'hello'); client.recv(99)"""), *allow("zero.test"), *deny(HERE4)).ok()
    assert lab.reached() == {("127.0.0.1", 80), ("127.0.0.1", 7000)}


@pytest.mark.parametrize("rules", [allow("good.test"), ["--net", "loopback"]], ids=["rules", "loopback"])
def test_what_is_for_loopback_is_not_sent_to_the_router(home, lab, rules):
    """A router with route_localnet, as a node of Kubernetes is, takes it for its own."""
    lab.need_peer()
    lab.need_ipv6()
    script = python(f"""
        {NEAR}
        to = '127.0.0.9', 7002
        for steering in {STEERINGS}:
            four, six = (socket.socket(family, socket.SOCK_DGRAM) for family in (socket.AF_INET, socket.AF_INET6))
            try:
                exec(steering)
            except OSError:
                pass""")
    with lab.new_socket(kind=socket.SOCK_DGRAM, remote=True) as router:
        router.bind(("", 7002))
        subprocess.run([*lab.as_admin(remote=True), "sh", "-c", f"echo 1 > {ROUTE_LOCALNET}"], check=True)
        home.run(script, *rules).ok()
        home.bare(python(f"""
            {NEAR}
            socket.socket(type=socket.SOCK_DGRAM).sendmsg([b'bare'], {SOURCE4}, 0, ('127.0.0.9', 7002))""")).ok()
        assert list(iter(lambda: router.recv(99), b"bare")) == []


def test_a_datagram_for_another_machine_can_name_its_device(home, lab, machine):
    """Servers reply so, with what IP_PKTINFO has told them."""
    lab.need_peer()
    home.run(python(f"""
        {NEAR}
        socket.socket(type=socket.SOCK_DGRAM).sendmsg([b'hello'], {SOURCE4}, 0, ('{GOOD4}', 7000))"""),
             *deny("bad.test")).ok()
    assert lab.reached() == {(GOOD4, 7000)}


def test_a_socket_that_is_passed_in_becomes_no_server_for_other_machines(home, lab, machine):
    lab.need_peer()
    with lab.new_socket() as server, lab.new_socket(remote=True) as client:
        server.bind(("", 9000))
        home.run(python("""
            import contextlib, socket
            with contextlib.suppress(PermissionError):
                socket.socket(fileno=0).listen()"""), *allow("good.test"), stdin=server.fileno()).ok()
        with pytest.raises(ConnectionRefusedError):
            client.connect((HERE4, 9000))


def test_a_denied_reverse_zone_is_not_asked(home, lab):
    assert replies(home, [query("1.2.0.192.in-addr.arpa", "PTR")], *deny("*.in-addr.arpa"))[0].code == NXDOMAIN
    assert not lab.queries()


def test_a_child_looks_names_up_on_the_socket_of_its_ended_parent(home, lab):
    """As a daemon does. The stray datagram has the look-up see whether it is still wanted."""
    lab.names.respond = lambda seen: [b"stray", *lab.names.truthfully(seen)]
    result = home.run(python(f"""
        import socket, time
        client = socket.socket(type=socket.SOCK_DGRAM); client.connect(('{NAMES4}', 53))
        parent = os.getpid()
        if os.fork():
            os._exit(0)
        while os.path.exists(f'/proc/{{parent}}'):
            time.sleep(0.01)
        client.send({make_query("good.test")})
        print(client.recv(512)[3] & 15)""") + " | cat", *allow("good.test"))
    assert result.ok() == "0\n"


def test_a_client_that_sends_no_more_gets_no_denied_address_from_the_proxy(home, lab):
    lab.names.respond = lambda seen: [b"stray", *lab.names.truthfully(seen)]
    asked = start_proxy(lab, "127.0.0.1")
    home.env["http_proxy"] = f"127.0.0.1:{PROXY_PORT}"
    home.run(python(f"""
        import socket
        for host in 'bad.test', 'good.test':
            client = socket.create_connection(('127.0.0.1', {PROXY_PORT}))
            client.send(f'GET http://{{host}}/ HTTP/1.1\\r\\nHost: {{host}}\\r\\n\\r\\n'.encode(), socket.MSG_MORE)
            client.shutdown(socket.SHUT_WR); client.recv(99)"""), *deny(BAD4)).ok()
    assert asked == ["http://good.test/"]


def test_a_question_that_is_withdrawn_is_no_denial(home, lab, control):
    home.prepare("mkfifo $T/go")
    control.start(python(f"""
        import socket
        if not (child := os.fork()):
            socket.socket(type=socket.SOCK_DGRAM).sendto({make_query("bad.test", "TXT")}, ('{NAMES4}', 53))
            open('{home.expand("$T/go")}').read(); os._exit(0)
        os.wait(); socket.create_connection(('good.test', 80))"""), "--net", "ask")
    control.expect("host")
    home.prepare("echo > $T/go")
    assert control.receive()["type"] != "question"
    control.expect("host")
    control.choose("this-run")
    assert not control.finish().denials


def test_chromiums_test_for_ipv6_is_neither_a_question_nor_a_denial(home, lab):
    lab.need_ipv6()
    result = home.run(python("""
        import errno, socket
        client = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
        print(errno.errorcode[client.connect_ex(('2001:4860:4860::8888', 443))])"""), "--net", "ask")
    assert (result.ok(), result.denials) == ("ENETUNREACH\n", [])


@pytest.mark.parametrize("binding", [
    f"client.bind(('{HERE6}', 0))",
    "client.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1); client.bind(('', 0))",
], ids=["address", "only"])
def test_a_socket_that_is_bound_to_ipv6_looks_names_up(home, lab, machine, binding):
    """dig binds its socket so."""
    lab.need_ipv6()
    lab.write("resolv.conf", f"nameserver {NAMES6}\n")
    result = home.run(python(f"""
        import socket
        client = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM); {binding}
        for query in {make_query("good.test")}, {make_query("bad.test")}:
            client.sendto(query, ('{NAMES6}', 53)); reply, source = client.recvfrom(512)
            print(reply[3] & 15, *source[:2])
        client = socket.socket(socket.AF_INET6); {binding}
        client.connect(('{NAMES6}', 53)); client.send(len(query).to_bytes(2, 'big') + query)
        print(client.recv(512)[5] & 15, *client.getpeername()[:2])"""), *allow("good.test"))
    assert result.ok().splitlines() == [f"{code} {NAMES6} 53" for code in (0, NXDOMAIN, NXDOMAIN)]
    assert lab.looked_up() == {"good.test"}
