"""Behind the user's own proxy, host rules apply to the host that each request names."""

import json
import shutil
import socket

import pytest

from asking import control_fixture  # noqa: F401
from netlab import BAD4, OTHER4, lab_fixture  # noqa: F401

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")

PORT = 3128
ALLOW = ("--allow-host", "good.test")
DENY = ("--deny-host", "bad.test")
PAGE = b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\npage\n"


def start_proxy(lab, address):
    """An HTTP and SOCKS5 proxy that makes up each page. Returns the list of the targets that it is asked for."""
    asked = []

    def shake_hands(connection, stream):
        stream.read(stream.read(2)[1])
        connection.sendall(b"\5\0")
        if header := stream.read(4):
            is_name = header[3] == 3
            host = stream.read(stream.read(1)[0]).decode() if is_name else socket.inet_ntoa(stream.read(4))
            asked.append(f"{host}:{int.from_bytes(stream.read(2), 'big')}")
            connection.sendall(b"\5\0\0\1" + bytes(6))

    def serve(connection, _visit):
        with connection.makefile("rb") as stream:
            if stream.peek(1).startswith(b"\5"):
                shake_hands(connection, stream)
            while line := stream.readline():
                method, target, _ = line.decode().split()
                while stream.readline().strip():
                    pass
                if not target.startswith("/"):
                    asked.append(target)
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n" if method == "CONNECT" else PAGE)

    lab.serve_tcp(address, PORT, serve)
    return asked


@pytest.mark.parametrize("rules", [ALLOW, DENY], ids=["allow", "deny"])
@pytest.mark.parametrize("host, address", [("localhost", "127.0.0.1"), (OTHER4, OTHER4), ("other.test", OTHER4)])
def test_each_request_is_judged_by_its_host(home, lab, rules, host, address):
    asked = start_proxy(lab, address)
    home.env["http_proxy"] = f"http://{host}:{PORT}"
    result = home.run("curl -s good.test/a bad.test/b; curl -sp good.test:22 bad.test:22", *rules)
    assert result.out == "page\nstile: the sandbox does not allow bad.test:80\npage\n"
    assert asked == ["http://good.test/a", "good.test:22"]
    assert {denial["host"] for denial in result.report["denials"]} == {"bad.test"}
    assert lab.reached() == {(address, PORT)}
    assert not lab.looked_up() & {"good.test", "bad.test"}


@pytest.mark.parametrize("scheme", ["socks5h", "socks5"])
def test_a_socks_proxy_gets_the_allowed_name(home, lab, scheme):
    asked = start_proxy(lab, "127.0.0.1")
    home.env["all_proxy"] = f"{scheme}://127.0.0.1:{PORT}"
    assert home.run(f"curl -s4 good.test bad.test {BAD4}", *ALLOW).out == "page\n"
    assert asked == ["good.test:80"]


@pytest.mark.parametrize("route", [OTHER4, "www.good.test"])
def test_another_spelling_of_the_proxy_hides_nothing(home, lab, route):
    asked = start_proxy(lab, OTHER4)
    home.env["http_proxy"] = f"other.test:{PORT}"
    home.run(f"curl -s4 -x {route}:{PORT} good.test/a bad.test/b", *DENY)
    assert asked == ["http://good.test/a"]


def test_a_proxy_on_one_loopback_address_is_found_from_the_other(home, lab):
    lab.need_ipv6()
    start_proxy(lab, "127.0.0.1")
    home.env["http_proxy"] = f"localhost:{PORT}"
    assert home.run(f"curl -s -x '[::1]:{PORT}' good.test", *ALLOW).out == "page\n"


def test_no_tunnel_leads_back_to_the_proxy(home, lab):
    asked = start_proxy(lab, "127.0.0.1")
    home.env["http_proxy"] = f"127.0.0.1:{PORT}"
    home.run(f"curl -sp --noproxy '' good.test localhost:{PORT} 127.0.0.2:{PORT}", *DENY)
    assert asked == ["good.test:80"]


def test_a_proxy_from_the_projects_env_file_needs_a_rule(home, lab):
    asked = start_proxy(lab, OTHER4)
    home.env["http_proxy"] = f"{OTHER4}:{PORT}"
    home.write("$P/.env", f"http_proxy={OTHER4}:{PORT}\n")
    home.run("curl -s good.test/a", *ALLOW)
    assert lab.reached() == set()
    home.run("curl -s good.test/b bad.test/c", *ALLOW, "--allow-host", OTHER4)
    assert asked == ["http://good.test/b"]


def test_a_proxy_inside_tls_is_refused(home, lab):
    start_proxy(lab, "127.0.0.1")
    home.env["http_proxy"] = f"https://127.0.0.1:{PORT}"
    assert home.run("curl -s good.test", *ALLOW).denials == [("connect", f"127.0.0.1:{PORT}")]
    assert lab.reached() == set()


def test_the_question_and_the_log_name_the_real_host(home, lab, control):
    asked = start_proxy(lab, OTHER4)
    home.env["http_proxy"] = f"other.test:{PORT}"
    job = control.start("curl -sp good.test:22", "--net", "ask")
    control.expect("host")
    assert (control.question["host"], control.question["port"], asked) == ("good.test", 22, [])
    control.choose("this-run")
    assert job.finish().ok() == "page\n"
    records = [json.loads(line) for line in home.stile("log", "--json").ok().splitlines()]
    assert ("good.test", f"{OTHER4}:{PORT}") in [(record.get("host"), record.get("proxy")) for record in records]
