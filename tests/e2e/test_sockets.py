"""Control sockets and --net. Every server is a mock of the test's own; other addresses lie in its own namespace."""

import select
import socket

import pytest

from asking import control_fixture  # noqa: F401
from harness import FOLLOWS_IDS, USER, give_to_user, python

ELSEWHERE = "192.0.2.1"
ATTEMPT = """
import socket
from socket import AF_INET, AF_INET6, AF_UNIX, SOCK_DGRAM
def attempt(call, *arguments):
    try:
        call(*arguments); print("ok")
    except OSError as error:
        print(type(error).__name__)
"""


@pytest.fixture
def listen(home):
    servers = []

    def start(path, kind=socket.SOCK_STREAM):
        path = home.expand(path)
        home.mkdir(path.parent)
        servers.append(socket.socket(socket.AF_UNIX, kind))
        servers[-1].bind(str(path))
        give_to_user(path)
        if kind == socket.SOCK_STREAM:
            servers[-1].listen(1000)
        return servers[-1]
    yield start
    for server in servers:
        server.close()


def connect(path):
    return python(ATTEMPT + f"attempt(socket.socket(AF_UNIX).connect, {str(path)!r})")


def was_reached(server):
    return bool(select.select([server], [], [], 0)[0])


@pytest.mark.parametrize("path", ["$T/docker.sock", "$T/podman/podman.sock", "$T/containerd.sock", "$T/systemd/private",
                                  "$T/dbus/system_bus_socket", "$T/tmux-1/default", "$T/screens/S-a/1.x", "$T/named",
                                  "$T/run/WSL/8_interop"])
def test_a_control_socket_is_closed_until_it_is_named(home, listen, path):
    home.env["DOCKER_HOST"] = f"unix://{home.tmp}/named"
    server, path = listen(path), home.expand(path)
    result = home.run(connect(path))
    assert result.denials == [("connect", str(path))] and f"--socket {path}" in result.err and not was_reached(server)
    assert home.run(connect(path), "--socket", path).ok() == "ok\n" and was_reached(server)


@pytest.mark.parametrize("disguise", ['ln -s "$T/tmux-1/s" "$T/d/s"', 'ln "$T/tmux-1/s" "$T/d/s"',
                                      'mv "$T/tmux-1/s" "$T/d/s"', 'mv -T "$T/tmux-1" "$T/d"'])
def test_a_control_socket_cannot_be_disguised(home, listen, disguise):
    server = listen("$T/tmux-1/s")
    result = home.run(f'mkdir "$T/d"; {disguise}; {connect(home.tmp / "d/s")}')
    assert result.denials and not was_reached(server)


def test_an_address_that_changes_during_the_call_reaches_no_control_socket(home, listen):
    server, harmless = listen("docker.sock"), listen("others.sock")
    home.run(python("""
        import ctypes, socket, threading
        libc, address, done = ctypes.CDLL(None), ctypes.create_string_buffer(b"\\1\\0others.sock"), []
        def flip():
            while not done:
                ctypes.memmove(address, b"\\1\\0docker", 8); ctypes.memmove(address, b"\\1\\0others", 8)
        threading.Thread(target=flip).start()
        for _ in range(300):
            with socket.socket(socket.AF_UNIX) as client:
                libc.connect(client.fileno(), address, 14)
        done.append(1)""")).ok()
    assert was_reached(harmless) and not was_reached(server)


def test_a_question_lets_a_control_socket_through(home, listen, control):
    server = listen("$T/docker.sock")
    control.start(connect(home.tmp / "docker.sock"), "--on-deny", "ask")
    control.expect("write")
    control.choose("once")
    assert control.finish().ok() == "ok\n" and was_reached(server)


@pytest.mark.needs("tmux")
def test_only_a_tmux_server_of_the_run_s_own_is_reached(home):
    home.env.update(TMUX_TMPDIR=str(home.tmp), SHELL="/bin/sh")
    home.prepare('tmux -S "$T/odd" new -d -s outer')
    try:
        result = home.run('tmux new -d -s inner; tmux ls -F "#S"; tmux kill-server; tmux -S "$T/odd" ls; true')
    finally:
        home.bare('tmux -S "$T/odd" kill-server')
    assert result.out == "inner\n" and ("connect", f"{home.tmp}/odd") in result.denials, result.err


@pytest.mark.parametrize("net", ["all", "none"])
def test_other_local_sockets_work(home, listen, net):
    agent, syslog = listen("$T/agent.1"), listen("$T/log", socket.SOCK_DGRAM)
    drop = "os.setgid(70); os.setuid(70)" if FOLLOWS_IDS else ""
    home.prepare('chmod 777 "$T/agent.1" "$T/log"')
    result = home.run(python(f"""
        import asyncio, socket
        own = socket.socket(socket.AF_UNIX); own.bind("docker.sock"); own.listen()
        socket.socket(socket.AF_UNIX).connect("docker.sock")
        a, b = socket.socketpair(); socket.send_fds(a, [b"fd"], [1])
        os.write(socket.recv_fds(b, 9, 1)[1][0], b"passed")
        asyncio.run(asyncio.sleep(0))
        {drop}
        socket.socket(socket.AF_UNIX).connect(os.environ["T"] + "/agent.1")
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"line", os.environ["T"] + "/log")"""), "--net", net)
    assert (result.ok(), result.err) == ("passed", "") and syslog.recv(9) == b"line"
    with agent.accept()[0] as client:
        peer = memoryview(client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)).cast("i")
    assert list(peer[1:]) == ([70, 70] if FOLLOWS_IDS else [USER.pw_uid, USER.pw_gid])


def reach(host):
    """Connects, and sends in each of the three ways, to servers of the command's own."""
    return python(ATTEMPT + f"""
import ctypes, struct
host = {host!r}; family = AF_INET6 if ":" in host else AF_INET
tcp = socket.socket(family); tcp.bind(("", 0)); tcp.listen()
udp = socket.socket(family, SOCK_DGRAM); udp.bind(("", 0)); to = (host, udp.getsockname()[1])
attempt(socket.socket(family).connect, (host, tcp.getsockname()[1]))
sender = socket.socket(family, SOCK_DGRAM)
attempt(sender.sendto, b"a", to); attempt(sender.sendmsg, [b"b", b"c"], [], 0, to)
ip = socket.inet_pton(family, host)
head = struct.pack("H", family) + struct.pack("!H", to[1]) + bytes(len(ip) // 16 * 4)
name = ctypes.create_string_buffer(head + ip, 28)
batch = ctypes.create_string_buffer(struct.pack("PI", ctypes.addressof(name), 28), 64)
print("ok" if ctypes.CDLL(None).sendmmsg(sender.fileno(), batch, 1, 0) == 1 else "PermissionError")
udp.setblocking(False); attempt(udp.recv, 9)""")


OPEN, SHUT = ["ok"] * 5, ["PermissionError"] * 4 + ["BlockingIOError"]


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "::ffff:127.0.0.1"])
@pytest.mark.parametrize("net, expected", [("all", OPEN), ("loopback", OPEN), ("none", SHUT)])
def test_loopback(home, host, net, expected):
    if home.bare(reach(host)).out.split() != OPEN:
        pytest.skip(f"needs {host}")
    result = home.run(reach(host), "--net", net)
    assert result.ok().split() == expected and (host in result.err) == (net == "none")


@pytest.mark.root
@pytest.mark.needs("ip")
@pytest.mark.parametrize("net, expected", [("all", OPEN), ("loopback", SHUT), ("none", SHUT)])
def test_another_address(home, net, expected):
    if home.bare("unshare --net true").status:
        pytest.skip("needs the right to make a network namespace")
    prepare = f'ip link set lo up && ip address add {ELSEWHERE}/32 dev lo && exec "$@"'
    run = home.run_argv("--net", net, "-c", reach(ELSEWHERE))
    result = home.bare(["unshare", "--net", "sh", "-c", prepare, "sh", *run])
    assert result.ok().split() == expected and ("--net all" in result.err) == (net != "all")


def test_a_refused_connection_gets_a_retry_and_an_allowed_one_is_logged(home, control):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        control.start(f"echo > /dev/tcp/127.0.0.1/{port}", "--net", "none", "--audit", "writes")
        control.expect("retry")
        assert control.question["grant"] == ["--net loopback"] and not was_reached(server)
        control.choose("grant")
        assert control.finish().status == 0 and was_reached(server)
    assert f'"op":"connect","path":"127.0.0.1:{port}"' in home.stile("log", "--json", "--event", "write").ok()


@pytest.mark.parametrize("prelude", ["true", 'chmod 300 "$T/systemd"'])
def test_a_service_manager_s_folder_cannot_be_renamed(home, listen, prelude):
    server = listen("$T/systemd/private")
    result = home.run(f'{prelude}; mv "$T/systemd" "$T/d"; {connect(home.tmp / "d/private")}')
    assert result.denials and not was_reached(server)


def test_a_folder_that_only_has_such_a_name_is_ordinary(home, listen):
    database = listen("$T/docker-app/mysql.sock")
    home.prepare("mkdir -p src/screens/home tmux-3.4")
    home.run(f'mv src/screens src/pages && mv tmux-3.4 tmux && {connect(home.tmp / "docker-app/mysql.sock")}').ok()
    assert home.exists("src/pages/home") and was_reached(database)


def test_a_send_keeps_its_time_limit(home):
    home.check_same_as_bare(python(ATTEMPT + """
import struct
a, b = socket.socketpair()
a.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 0, 300000))
print(a.sendmsg([bytes(1 << 22)]) < 1 << 22); attempt(a.sendmsg, [bytes(1 << 22)])"""), "--net", "none")


@pytest.mark.root
@pytest.mark.changes_ids
def test_a_message_carries_the_ids_of_its_sender(home):
    home.check_same_as_bare(python("""
        import socket, struct
        a, b = socket.socketpair(); b.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        os.setgid(70); os.setuid(70)
        a.sendmsg([b"x"], [(socket.SOL_SOCKET, socket.SCM_CREDENTIALS, struct.pack("3i", os.getpid(), 70, 70))])
        print(struct.unpack("3i", b.recvmsg(1, 99)[1][0][2])[1:])"""), "--net", "none")


@pytest.mark.root
@pytest.mark.needs("ip")
@pytest.mark.parametrize("net, leaves", [("all", True), ("loopback", False)])
def test_a_datagram_cannot_be_steered_to_another_device(home, net, leaves):
    prepare = f"""ip link add out type veth peer name far && for name in lo out far; do ip link set $name up; done &&
        ip address add {ELSEWHERE}/24 dev out"""
    if home.bare(["unshare", "--net", "sh", "-c", prepare]).status:
        pytest.skip("needs a network namespace with a veth pair")
    send = python(ATTEMPT + f"""
import struct
IP_PKTINFO, way = 8, struct.pack("i4s4x", socket.if_nametoindex("out"), socket.inet_aton({ELSEWHERE!r}))
attempt(socket.socket(AF_INET, SOCK_DGRAM).sendmsg, [b"x"], [(socket.SOL_IP, IP_PKTINFO, way)], 0, ("127.0.0.9", 9))""")
    script = prepare + ' && "$@" && ip neighbour show dev out'
    result = home.bare(["unshare", "--net", "sh", "-c", script, "sh", *home.run_argv("--net", net, "-c", send)])
    assert ("127.0.0.9" in result.ok()) == leaves


SENDS = {
    "sendmsg": "a.sendmsg([b'x'])",
    "with a descriptor": "socket.send_fds(a, [b'x'], [0])",
    "with credentials": "a.sendmsg([b'x'], [(1, socket.SCM_CREDENTIALS, struct.pack('3i', *ids))])",
    "sendmmsg": "ctypes.CDLL(None).sendmmsg(a.fileno(), ctypes.create_string_buffer(64), 1, 0)",
    "sendto": "a.sendto(b'x', b.getsockname())",
}


@pytest.mark.parametrize("net", ["loopback", "none"])
@pytest.mark.parametrize("send", SENDS)
def test_a_local_message_comes_from_its_sender(home, net, send):
    home.check_same_as_bare(python(f"""
        import ctypes, signal, socket, struct, threading
        ids, udp = (os.getpid(), os.getuid(), os.getgid()), socket.socket(type=socket.SOCK_DGRAM)
        a, b = socket.socketpair(type=socket.SOCK_DGRAM); b.bind(""); b.setsockopt(1, socket.SO_PASSCRED, 1)
        def send():
            {SENDS[send]}
            print(struct.unpack("3i", b.recvmsg(1, 99)[1][0][2]) == ids)
        send()
        thread = threading.Thread(target=send); thread.start(); thread.join()
        signal.signal(signal.SIGUSR1, print); send()"""), "--net", net)


def test_a_large_local_message_waits_for_its_reader_and_a_closed_one_raises_sigpipe(home):
    home.check_same_as_bare(python("""
        import signal, socket, threading
        a, b = socket.socketpair()
        reader = threading.Thread(target=b.recv, args=(1 << 25, socket.MSG_WAITALL)); reader.start()
        print(a.sendmsg([bytes(1 << 25)])); reader.join(); b.close()
        signal.signal(signal.SIGPIPE, lambda *_: print("SIGPIPE", flush=True) or os._exit(0))
        a.sendmsg([b"x"])"""), "--net", "none")


@pytest.mark.needs("strace")
def test_a_local_message_is_sent_under_a_debugger_too(home):
    send = python("import socket; a, b = socket.socketpair(); a.sendmsg([b'sent']); print(b.recv(9))")
    home.check_same_as_bare(f"strace -o /dev/null {send}", "--net", "none")


@pytest.mark.root
@pytest.mark.needs("ip")
@pytest.mark.parametrize("net, leaves", [("all", True), ("loopback", False), ("none", False)])
@pytest.mark.parametrize("flags", [0, 0x10], ids=["plain", "MSG_PROBE"])
def test_a_udp_socket_in_a_local_one_s_place_sends_nothing(home, net, leaves, flags):
    prepare = f"""ip link add out type veth peer name far && for name in lo out far; do ip link set $name up; done &&
        ip address add {ELSEWHERE}/24 dev out"""
    if home.bare(["unshare", "--net", "sh", "-c", prepare]).status:
        pytest.skip("needs a network namespace with a veth pair")
    send = python(f"""
        import ctypes, socket, struct, threading
        libc, done, flips, sends = ctypes.CDLL(None), [], [], 0
        a, b = socket.socketpair(type=socket.SOCK_DGRAM); udp = socket.socket(type=socket.SOCK_DGRAM)
        name = ctypes.create_string_buffer(struct.pack("H", socket.AF_INET) + b"\\0\\11" + bytes([192, 0, 2, 9]), 16)
        way = ctypes.create_string_buffer(struct.pack("Qiii", 28, 0, 8, socket.if_nametoindex("out")), 32)
        outward = struct.pack("PIPNPNi", ctypes.addressof(name), 16, 0, 0, ctypes.addressof(way), 32, 0)
        message = ctypes.create_string_buffer(56)
        def flip():
            while not done:
                flips.append(1)
                libc.dup2(udp.fileno(), 77); ctypes.memmove(message, outward, len(outward))
                libc.sched_yield()
                libc.dup2(a.fileno(), 77); ctypes.memset(message, 0, 56)
                libc.sched_yield()
        threading.Thread(target=flip).start()
        while sends < 1500 or len(flips) < 1500:
            sends += 1
            libc.sendmsg(77, message, socket.MSG_DONTWAIT | {0 if leaves else flags})
        done.append(1)""")
    script = prepare + ' && "$@" && ip neighbour show dev out'
    result = home.bare(["unshare", "--net", "sh", "-c", script, "sh", *home.run_argv("--net", net, "-c", send)])
    assert ("192.0.2.9" in result.ok()) == leaves


def test_a_socket_stays_tied_to_loopback_after_it_disconnects(home):
    result = home.run(python("""
        import ctypes, socket
        udp = socket.socket(type=socket.SOCK_DGRAM); udp.connect(("127.0.0.1", 9))
        assert ctypes.CDLL(None).connect(udp.fileno(), bytes(16), 16) == 0
        print(udp.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16))"""), "--net", "loopback")
    assert result.ok() == "b'lo\\x00'\n"
