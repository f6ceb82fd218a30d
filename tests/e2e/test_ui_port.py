"""No sandboxed command reaches the port that `stile ui` has claimed, or replaces its server."""

import fcntl
import select
import shutil
import socket
import struct

import pytest

from asking import control_fixture  # noqa: F401
from hooking import send

REASON = "it is the port of stile ui, which no sandboxed command may reach"
HOST_RULES = ("--allow-host", "127.0.0.1")


class Page:
    """Listens on loopback, and claims its port as the server does. It accepts nothing, so a visit stays visible."""

    def __init__(self, home, listener):
        self.home, self.listener, self.port = home, listener, listener.getsockname()[1]

    def claim(self):
        """The claim lasts until the returned file is closed."""
        file = open(self.home.write(f"~/.local/state/stile/questions/port-{self.port}", ""), "w")
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 1234, 1, 0))
        return file

    def was_reached(self):
        return bool(select.select([self.listener], [], [], 0)[0])


@pytest.fixture
def page(home):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Page(home, listener)


@pytest.mark.parametrize("options", [(), ("--net", "loopback", "--on-deny", "ask"), HOST_RULES,
                                     ("--mode", "quarantine"), ("--mode", "container")], ids=" ".join)
def test_the_port_is_closed_while_it_is_claimed(home, page, options):
    if "--mode" in options and home.run("true", *options).status == 125:
        pytest.skip("needs user namespaces")
    if "container" in options:
        options += ("--net", "all", "--allow-host", f"localhost:{page.port}")
    ways = ["tcp 127.0.0.1 {}", "tcp 0.0.0.0 {}", "tcp-nonblocking 127.0.0.1 {} mapped",
            "fastopen-sendto 127.0.0.1 {}", "fastopen-sendmsg 127.0.0.1 {}"]
    home.write("reach.py", (home.site.bin / "reach.py").read_text())
    job = home.start(["bash", "-c", f"""echo started; read; /usr/bin/python3 -IS reach.py "$@"
                                        : > /dev/udp/127.0.0.1/{page.port} && echo udp
                                        read; : <> /dev/tcp/127.0.0.1/{page.port}""",
                      "bash", *(way.format(page.port) for way in ways)], *options)
    assert job.read_line() == "started"
    with page.claim():
        job.send_line()
        assert [job.read_line() for _ in ways] == ["EACCES"] * len(ways)
        assert job.read_line() == "udp" and not page.was_reached()
    result = job.finish(b"\n")
    assert result.status == 0 and page.was_reached()
    assert {denial["rule"] for denial in result.report["denials"]} == {REASON}


def test_fast_open_reaches_other_ports(home, page):
    line = ["python3", "-ISc", "import socket\n"
            f"socket.socket().sendto(b'hello', socket.MSG_FASTOPEN, ('127.0.0.1', {page.port}))"]
    if home.bare(line).status:
        pytest.skip("needs TCP Fast Open")
    page.listener.accept()[0].close()
    home.run(line).ok()
    with page.listener.accept()[0] as connection:
        assert connection.recv(9) == b"hello"


@pytest.mark.needs("curl")
def test_a_proxy_is_not_asked_for_the_port(home, page):
    with socket.create_server(("127.0.0.1", 0)) as proxy, page.claim():
        home.env["http_proxy"] = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        result = home.run(f"curl -sp 127.0.0.1:{page.port}; curl -s alias.test:{page.port}",
                          "--allow-host", "alias.test")
        assert not select.select([proxy], [], [], 0)[0]
    assert [(denial["rule"], denial["count"]) for denial in result.report["denials"]] == [(REASON, 2)]


def test_no_way_around_is_offered(home, page, control):
    line = f": <> /dev/tcp/127.0.0.1/{page.port}"
    with page.claim():
        control.start(line, "--net", "none", "--retry", "always")
        for result in (control.finish(), send(home, "claude", line)):
            assert result.status != 0 and REASON in result.err
            assert "outside" not in result.err and "stile config" not in result.err
    assert not page.was_reached()


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_run_cannot_put_a_program_in_the_servers_place(home, is_installed):
    home.program = shutil.copy(home.program, home.mkdir("tools"))
    if is_installed:
        home.write("tools/stile-ui")
    home.check_access(writable=["tools/other"], read_only=["tools/stile-ui"])
