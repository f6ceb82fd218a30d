"""A container's network: a loopback of its own, and sockets of the machine's for what lies beyond."""

import socket

import pytest

from harness import python
from netlab import BAD4, GOOD4, GOOD6, HERE4, STUB, lab_fixture  # noqa: F401
from serving import answers

CONTAINER = ("--mode", "container")
with_and_without_rules = pytest.mark.parametrize("rules", [(), ("--allow-host", "good.test", "--allow-host", GOOD4)],
                                                 ids=["open", "rules"])


def inside(home, code, *options):
    return home.run(python("from socket import *\nimport select, errno\n" + code), *CONTAINER, *options)


def test_two_sessions_have_the_same_port_and_the_same_abstract_socket(home):
    server = python("""
        from socket import *
        servers = create_server(('', 3000)), create_server('\\0same', family=AF_UNIX)
        print(flush=True)
        for server in servers:
            server.accept()[0].send(sys.argv[1].encode())""")
    client = """
for family, address in (AF_INET, ('localhost', 3000)), (AF_UNIX, '\\0same'):
    client = socket(family)
    print(client.connect_ex(address) and 'none' or client.recv(9).decode())"""
    jobs = [home.start(f"{server} {name}", *CONTAINER, "--session", name) for name in "ab"]
    assert [job.read_line() for job in jobs] == ["", ""]
    assert inside(home, client).ok().split() == ["none", "none"]
    for name, job in zip("ab", jobs):
        assert inside(home, client, "--session", name).ok().split() == [name, name]
        job.finish().ok()


@with_and_without_rules
def test_other_machines_are_reached_by_name_and_the_hosts_loopback_is_not(home, lab, rules):
    lab.write("resolv.conf", f"nameserver {STUB}\n")
    result = inside(home, """
address = getaddrinfo('good.test', 80, AF_INET, SOCK_STREAM, flags=AI_ADDRCONFIG)[0][4]
for kind, port in (SOCK_STREAM, 80), (SOCK_DGRAM, 7000):
    client = socket(AF_INET, kind)
    client.connect((address[0], port)); client.send(b'hello')
    print(client.recv(99).decode().strip(), client.getpeername()[0] == address[0])
for address in '127.0.0.1', '0.0.0.0', '127.0.0.53':
    assert socket().connect_ex((address, 80)) == errno.ECONNREFUSED""", *rules)
    assert result.ok().split() == [GOOD4, "True"] * 2 and lab.reached() == {(GOOD4, 80), (GOOD4, 7000)}


def test_ipv6_is_reached_too(home, lab):
    lab.need_ipv6()
    result = inside(home, """
found = getaddrinfo('good.test', 80, AF_INET6, SOCK_STREAM, flags=AI_ADDRCONFIG)[0][4]
client = create_connection(found[:2]); client.send(b'hello'); print(client.recv(99).decode().strip())
server = create_server(('::1', 3000), family=AF_INET6); create_connection(('::1', 3000))""")
    assert result.ok() == f"{GOOD6}\n"


@pytest.mark.parametrize("rules", [("--allow-host", "good.test"), ("--deny-host", BAD4), ("--net", "loopback")])
def test_the_rules_hold(home, lab, rules):
    result = inside(home, f"""
print(socket().connect_ex(('{BAD4}', 80)) == errno.EACCES, flush=True)
socket(AF_INET, SOCK_DGRAM).sendmsg([b'x'], [], 0, ('{BAD4}', 7000))""", *rules)
    assert (result.out, lab.reached()) == ("True\n", set()) and "PermissionError" in result.err
    assert result.report["denials"]


@with_and_without_rules
def test_a_socket_keeps_what_was_set_on_it_before_it_connects(home, lab, rules):
    """As nginx and Go do, it is in an epoll set by then."""
    result = inside(home, f"""
import fcntl
for kind, port, inherited in (SOCK_STREAM, 80, False), (SOCK_DGRAM, 7000, True):
    client = socket(AF_INET, kind | SOCK_NONBLOCK); client.set_inheritable(inherited)
    client.setsockopt(SOL_SOCKET, SO_KEEPALIVE, 1); client.setsockopt(SOL_SOCKET, SO_RCVBUF, 9000)
    client.bind(('', 0))
    watcher = select.epoll(); watcher.register(client, select.EPOLLIN)
    if kind == SOCK_STREAM:
        assert client.connect_ex(('{GOOD4}', port)) in (0, errno.EINPROGRESS)
        select.select([], [client], []); client.send(b'hello')
    else:
        client.sendto(b'hello', ('{GOOD4}', port))
    assert watcher.poll(10) == [(client.fileno(), select.EPOLLIN)]
    print(client.recv(99).decode().strip(), client.get_inheritable() == inherited, os.get_blocking(client.fileno()),
          client.getsockopt(SOL_SOCKET, SO_KEEPALIVE), client.getsockopt(SOL_SOCKET, SO_RCVBUF))
    watcher.unregister(client)""", *rules)
    assert result.ok().splitlines() == [f"{GOOD4} True False 1 18000"] * 2


def test_a_refusal_comes_as_it_does_outside(home, lab):
    result = inside(home, f"""
print(errno.errorcode[socket().connect_ex(('{GOOD4}', 81))])
client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK); client.connect_ex(('{GOOD4}', 81))
select.select([], [client], []); print(errno.errorcode[client.getsockopt(SOL_SOCKET, SO_ERROR)])""")
    assert result.ok().split() == ["ECONNREFUSED"] * 2


@with_and_without_rules
def test_a_socket_that_has_been_outside_is_no_way_to_the_hosts_loopback(home, lab, rules):
    """Nor is a copy of it, which the broker does not replace along with it."""
    result = inside(home, f"""
def used(kind, port):
    client = socket(AF_INET, kind); client.connect_ex(('{GOOD4}', port))
    return client.dup(), client
for client in used(SOCK_STREAM, 81):
    print(errno.errorcode[client.connect_ex(('127.0.0.1', 80))])
own = socket(AF_INET, SOCK_DGRAM); own.bind(('127.0.0.1', 7001))
for client, send in zip(used(SOCK_DGRAM, 7000), (lambda to: client.sendto(b'x', to),
                                                 lambda to: client.sendmsg([b'x'], [], 0, to))):
    send(('127.0.0.1', 7001)); print(own.recv(9).decode())
server = used(SOCK_STREAM, 81)[0]; server.bind(('127.0.0.1', 8080)); server.listen()
create_connection(('127.0.0.1', 8080)); server.accept()""", *rules)
    assert result.ok().split() == ["ECONNREFUSED"] * 2 + ["x"] * 2 and lab.reached() == set()


def test_a_connection_or_a_server_is_never_replaced(home, lab):
    result = inside(home, f"""
server = create_server(('', 3000)); client = create_connection(('127.0.0.1', 3000))
print(errno.errorcode[client.connect_ex(('{GOOD4}', 80))]); client.send(b'a'); print(server.accept()[0].recv(9))
server = socket(AF_INET, SOCK_DGRAM); server.bind(('', 5000))
print(errno.errorcode[server.connect_ex(('{GOOD4}', 7000))], server.getsockname()[1])""")
    assert result.ok().split() == ["EISCONN", "b'a'", "ENETUNREACH", "5000"]


@pytest.mark.parametrize("net", [(), ("--net", "all"), ("--net", "none")], ids=" ".join)
def test_a_port_that_a_rule_names_is_the_hosts(home, lab, net):
    rules = (*net, "--allow-host", "localhost:80", "--allow-host", "127.0.0.1:3000", "--allow-host", "localhost")
    job = home.start(python("""
        from socket import *
        create_connection(('127.0.0.1', 80)); assert socket().connect_ex(('127.0.0.1', 8080))
        server = create_server(('', 3000)); print(flush=True); server.accept()[0].send(b'served')"""),
                     *CONTAINER, *rules)
    job.read_line()
    if lab.has_peer:
        with lab.new_socket(remote=True) as stranger:
            assert stranger.connect_ex((HERE4, 3000)) != 0
    with lab.new_socket() as client:
        client.connect(("127.0.0.1", 3000))
        assert client.recv(9) == b"served"
    job.finish().ok()
    assert lab.reached() == {("127.0.0.1", 80)}


def test_a_project_cannot_open_a_port_of_the_hosts(home):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        home.write(".stile.json", {"network": {"default": "deny", "allow": [f"localhost:{port}"]}})
        assert answers(port) and "Connection refused" in home.run(f": <> /dev/tcp/127.0.0.1/{port}", *CONTAINER).err


@pytest.mark.needs("curl")
@with_and_without_rules
def test_the_users_proxy_on_loopback_is_reached(home, lab, rules):
    home.write(home.settings, {"keepEnv": ["http_proxy"]})
    home.env["http_proxy"] = "http://127.0.0.1:8080"
    assert home.run("curl -sS http://good.test/", *CONTAINER, *rules).ok() == "127.0.0.1"


def test_without_pidfd_getfd_no_container_starts(home):
    result = home.bare(["without", "pidfd_getfd", *home.run_argv(*CONTAINER, "-c", "echo ran")])
    assert (result.status, result.out) == (125, "") and "needs pidfd_getfd" in result.err


@pytest.mark.parametrize("mode, rule, is_idle", [
    ("container", "localhost:5432", False), ("local", "localhost:5432", True),
    ("container", "localhost", True), ("container", "a.test:80", True)])
def test_a_rule_that_shares_a_port_draws_no_warning(home, mode, rule, is_idle):
    result = home.run("true", "--mode", mode, "--net", "all", "--allow-host", rule)
    assert (result.status, "has no effect" in result.err) == (0, is_idle)
