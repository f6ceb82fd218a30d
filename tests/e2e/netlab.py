"""A network of the tests' own. With the fixture `lab`, all that `home` starts runs in it, and can reach nothing else.

    from netlab import lab_fixture  # noqa: F401

Commands run in a network and mount namespace with the lab's resolv.conf, hosts, nsswitch.conf and /run. The hosts of
ZONE are in a second network namespace, behind a veth pair. Each of them, and loopback too, answers on TCP_PORTS and
UDP_PORTS with its own address: as a page to an HTTP request, and as a line to anything else.

Descriptors keep the namespaces alive and the servers are threads, so a test has no process of the lab's around it.
"""

import collections
import contextlib
import dataclasses
import functools
import os
import re
import select
import shutil
import socket
import struct
import subprocess
import sys
import threading

import pytest

import netlab_setup
from harness import SWITCH_USER, SYSTEM_PATH, USER, Home, as_argv
from netlab_names import NameServer
from netlab_setup import HAS_IPV6, HERE4, HERE6  # noqa: F401
from processes import TIME_LIMIT

GOOD4, GOOD6 = "192.0.2.1", "2001:db8::1"
OTHER4, OTHER6 = "192.0.2.2", "2001:db8::2"
BAD4, BAD6 = "192.0.2.3", "2001:db8::3"
# No name leads to these two; the next two are in another subnet.
NAMELESS4, NAMELESS6 = "192.0.2.4", "2001:db8::4"
DISTANT4, DISTANT6 = "198.51.100.1", "2001:db8:1::1"
LINK_LOCAL = "169.254.7.7"
# resolv.conf names only the first. The stub is where systemd-resolved has its own.
NAMES4, NAMES6, OTHER_NAMES4, OTHER_NAMES6 = "192.0.2.53", "2001:db8::53", "192.0.2.54", "2001:db8::54"
STUB = "127.0.0.53"
TCP_PORTS = (80, 8080)
UDP_PORTS = (7000, 7001)

ZONE = {
    "good.test": [("A", GOOD4), ("AAAA", GOOD6), ("TXT", "text of good")],
    "www.good.test": [("A", OTHER4), ("AAAA", OTHER6)],
    "four.good.test": [("A", GOOD4)],
    "six.good.test": [("AAAA", GOOD6)],
    "alias.good.test": [("CNAME", "other.test")],
    "_db._tcp.good.test": [("SRV", (8080, "www.good.test"))],
    "twin.test": [("A", GOOD4), ("AAAA", GOOD6)],
    "other.test": [("A", OTHER4), ("AAAA", OTHER6)],
    "bad.test": [("A", BAD4), ("AAAA", BAD6), ("TXT", "text of bad")],
    "distant.test": [("A", DISTANT4), ("AAAA", DISTANT6)],
}
FILES = {
    "resolv.conf": f"nameserver {NAMES4}\n",
    "hosts": "127.0.0.1 localhost\n::1 localhost\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nshadow: files\nhosts: files dns\nservices: files\n",
}
ADMIN_PATH = f"{SYSTEM_PATH}:/usr/sbin:/sbin"
PRIVILEGED = os.getuid() == 0


class Unavailable(Exception):
    """This machine cannot have a lab. The text says what it lacks."""


@dataclasses.dataclass
class Visit:
    """A connection or a datagram that came to `address` and `port`. `data` is the first that the client sent."""

    transport: str
    address: str
    port: int
    client: tuple
    data: bytes = b""
    ended: threading.Event = dataclasses.field(default_factory=threading.Event)


def family_of(address):
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def in_thread(function, *args):
    threading.Thread(target=function, args=args, daemon=True).start()


def tell_address(connection, visit):
    """The usual server. Unless it has served a page, it keeps the connection until the client ends it."""
    visit.data = connection.recv(65536)
    if re.match(rb"[A-Z]+ \S+ HTTP/", visit.data):
        while b"\r\n\r\n" not in visit.data and (more := connection.recv(65536)):
            visit.data += more
        head = f"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {len(visit.address)}\r\n\r\n"
        connection.sendall((head + visit.address).encode())
        return
    connection.sendall(visit.address.encode() + b"\n")
    while connection.recv(65536):
        pass


class Lab:
    """`names` is the test's NameServer. What a test changes or adds is gone for the next one."""

    def __init__(self, folder):
        self.folder = folder
        self.spare_sockets = collections.defaultdict(list)
        self.listeners = {}
        self.poller = select.epoll()
        self.lock = threading.RLock()
        self.added = []
        (folder / "run").mkdir(parents=True)
        for path in (folder, folder / "run"):
            path.chmod(0o755)
        self.reset()
        self._build()
        self._open_servers()
        self.added = []
        in_thread(self._serve)
        self._wait_for_link()

    # What the tests use

    def write(self, name, text):
        """Replaces the text of /etc/resolv.conf, /etc/hosts or /etc/nsswitch.conf."""
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o644)

    def go_without(self, *features):
        """From now on, commands start on a machine that lacks these features of tests/helpers/without.c."""
        self.missing = features

    def need_ipv6(self):
        if not HAS_IPV6:
            pytest.skip("needs IPv6")

    def need_peer(self):
        if not self.has_peer:
            pytest.skip("needs veth")

    def visits(self):
        """Every Visit so far, with those that still wait in a server's queue."""
        self._take_arrivals()
        return list(self._visits)

    def reached(self):
        """The set of (address, port) that a connection or a datagram came to. Name servers do not count."""
        return {(visit.address, visit.port) for visit in self.visits()}

    def queries(self):
        """Every Query that came to any of the name servers."""
        self._take_arrivals()
        return list(self.names.queries)

    def looked_up(self):
        return {query.name for query in self.queries()}

    def new_socket(self, family=socket.AF_INET, kind=socket.SOCK_STREAM, remote=False):
        """A new socket of the commands' machine or, with `remote`, of the peer. The caller closes it."""
        spare = self.spare_sockets[family, kind, remote]
        if not spare:
            spare += self._set_up(self.as_admin(remote), "sockets", int(family), int(kind))
        made = socket.socket(fileno=spare.pop())
        made.settimeout(TIME_LIMIT)
        return made

    def bind(self, address, port, kind=socket.SOCK_STREAM):
        """A server's socket, on the side that has the address. It is closed after the test."""
        made = self.new_socket(family_of(address), kind, remote=address in netlab_setup.REMOTE4 + netlab_setup.REMOTE6)
        self.added.append(made)
        if kind == socket.SOCK_STREAM:
            made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        made.bind((address, port))
        if kind == socket.SOCK_STREAM:
            made.listen(4096)
        return made

    def serve_tcp(self, address, port, serve=tell_address):
        """Calls serve(connection, visit) in a thread for each connection, and then closes it."""
        self.watch(self.bind(address, port), lambda listener: self._accept(listener, serve))

    def serve_udp(self, address, port):
        self.watch(self.bind(address, port, socket.SOCK_DGRAM), self._answer_datagram)

    def serve_local(self, path):
        """Listens on a local socket under /run, and hangs up on each client. Visits have the path as their address."""
        def accept(listener):
            listener.accept()[0].close()
            self._visits.append(Visit("unix", path, 0, ()))

        real = self.folder / path.lstrip("/")
        real.parent.mkdir(parents=True, exist_ok=True)
        real.unlink(missing_ok=True)
        made = socket.socket(socket.AF_UNIX)
        self.added.append(made)
        made.bind(str(real))
        made.listen(4096)
        for part in (real, *real.parents[:path.count("/") - 1]):
            part.chmod(0o777)
        self.watch(made, accept)

    def watch(self, server, on_ready):
        """Calls on_ready(server), which must not block, whenever a socket from bind() has something to take."""
        server.setblocking(False)
        with self.lock:
            self.listeners[server.fileno()] = (server, on_ready)
            self.poller.register(server, select.EPOLLIN)

    def as_admin(self, remote=False):
        """The words before a command that is to run as the lab's root: here or, with `remote`, on the peer."""
        spaces = {"mount": self.mounts, "net": self.networks[-1 if remote else 0]}
        if not PRIVILEGED:
            spaces["user"] = self.users
        return [shutil.which("nsenter", path=ADMIN_PATH), "--preserve-credentials",
                *(f"--{kind}=/proc/{os.getpid()}/fd/{number}" for kind, number in spaces.items())]

    def as_user(self, remote=False):
        """The same for the user who runs the tests' commands."""
        if SWITCH_USER:
            return [*self.as_admin(remote), "setpriv", f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}",
                    "--clear-groups"]
        if PRIVILEGED:
            return self.as_admin(remote)
        return [*self.as_admin(remote), "unshare", f"--map-user={os.getuid()}", f"--map-group={os.getgid()}"]

    def spawn(self, home, command, cwd="$P", remote=False, **how):
        """Takes the place of home.spawn(). So home.bare(COMMAND, remote=True) runs a command on the peer."""
        lacking = [word for feature in self.missing for word in (home.site.bin / "without", feature)]
        argv = [*self.as_user(remote), "env", "-C", home.expand(cwd), *lacking, *as_argv(command)]
        return Home.spawn(home, argv, cwd=cwd, **{"user": None, "group": None, "extra_groups": None, **how})

    def reset(self):
        with self.lock:
            for server in self.added:
                if self.listeners.pop(server.fileno(), None):
                    self.poller.unregister(server)
                server.close()
            self._take_arrivals()
            self.added, self._visits, self.missing = [], [], ()
            self.names = NameServer(ZONE)
        for name, text in FILES.items():
            self.write(name, text)

    # The namespaces

    def _set_up(self, enter, *args):
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                done = subprocess.run(as_argv([*enter, sys.executable, "-IS", netlab_setup.__file__, *args]),
                                      stdin=theirs, capture_output=True, text=True, env={"PATH": ADMIN_PATH})
            assert done.returncode == 0, done.stderr
            descriptors = socket.recv_fds(ours, 1, netlab_setup.BATCH)[1]
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        return descriptors

    def _build(self):
        for program in ("unshare", "nsenter", "setpriv", "mount", "ip"):
            if not shutil.which(program, path=ADMIN_PATH):
                raise Unavailable(f"needs {program}")
        for name in netlab_setup.ETC_FILES:
            if not os.path.exists(f"/etc/{name}"):
                raise Unavailable(f"needs an /etc/{name} to mount over")
        unshare = ["unshare", "--net", "--mount", *([] if PRIVILEGED else ["--map-root-user"])]
        trial = subprocess.run([*unshare, "ip", "link", "set", "lo", "up"], capture_output=True, text=True,
                               env={"PATH": ADMIN_PATH})
        if trial.returncode:
            raise Unavailable(f"needs network and mount namespaces: {trial.stderr.strip()}")
        self.users, self.mounts, *self.networks = self._set_up(unshare, "build", self.folder)
        self.has_peer = len(self.networks) == 2

    def _wait_for_link(self):
        for address in (GOOD4, GOOD6)[:1 + HAS_IPV6]:
            with self.new_socket(family_of(address)) as probe:
                probe.connect((address, TCP_PORTS[0]))
        self.reset()

    # The servers

    def _open_servers(self):
        name_servers = (NAMES4, NAMES6, OTHER_NAMES4, OTHER_NAMES6, STUB)
        for address in (*netlab_setup.REMOTE4, *netlab_setup.REMOTE6, STUB, "127.0.0.1", "::1"):
            if ":" in address and not HAS_IPV6:
                continue
            if address in name_servers:
                self.watch(self.bind(address, 53), self._accept_queries)
                self.watch(self.bind(address, 53, socket.SOCK_DGRAM), self._take_query)
                continue
            for port in TCP_PORTS:
                self.serve_tcp(address, port)
            for port in UDP_PORTS:
                self.serve_udp(address, port)

    def _serve(self):
        while True:
            self.poller.poll()
            self._take_arrivals()

    def _take_arrivals(self):
        with self.lock:
            while ready := self.poller.poll(0):
                for number, _ in ready:
                    server, on_ready = self.listeners[number]
                    with contextlib.suppress(OSError):
                        on_ready(server)

    def _accept(self, listener, serve):
        def converse():
            with connection, contextlib.suppress(OSError):
                serve(connection, visit)
            visit.ended.set()

        connection, client = listener.accept()
        visit = Visit("tcp", *listener.getsockname()[:2], client)
        self._visits.append(visit)
        in_thread(converse)

    def _answer_datagram(self, server):
        data, client = server.recvfrom(65536)
        visit = Visit("udp", *server.getsockname()[:2], client, data)
        self._visits.append(visit)
        server.sendto(visit.address.encode() + b"\n", client)

    def _take_query(self, server):
        def reply(names, query):
            with contextlib.suppress(OSError):
                for message in names.replies_to(query):
                    server.sendto(message, client)

        message, client = server.recvfrom(65536)
        in_thread(reply, self.names, self.names.note(message, "udp", server.getsockname()[0]))

    def _accept_queries(self, listener):
        def converse(names):
            with connection, connection.makefile("rb") as stream, contextlib.suppress(OSError):
                while len(size := stream.read(2)) == 2:
                    query = names.note(stream.read(*struct.unpack("!H", size)), "tcp", listener.getsockname()[0])
                    for message in names.replies_to(query):
                        connection.sendall(struct.pack("!H", len(message)) + message)

        connection, _ = listener.accept()
        in_thread(converse, self.names)


@functools.cache
def lab_of(site):
    """The one lab of this process, or why there is none."""
    try:
        return Lab(site.top / "lab")
    except Unavailable as reason:
        return str(reason)


@pytest.fixture(name="lab")
def lab_fixture(home):
    lab = lab_of(home.site)
    if isinstance(lab, str):
        pytest.skip(lab)
    home.spawn = functools.partial(lab.spawn, home)
    yield lab
    lab.names.released.set()
    lab.reset()
