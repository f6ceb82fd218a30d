"""Whom the server of `stile ui` lets in, and what it takes from them. tests/page drives the page itself."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess

import pytest

from harness import SWITCH_USER, python
from processes import TIME_LIMIT, happens

FETCH = python("""
    import http.client
    connection = http.client.HTTPConnection("127.0.0.1", int(os.environ["PORT"]))
    connection.request("GET", "/api/settings", headers={"Authorization": "Bearer " + os.environ["TOKEN"]})
    response = connection.getresponse()
    print(response.status, response.read().decode()[:80])
""").replace("-IS", "-I")


class Server:
    def __init__(self, home, *options):
        self.home, self.job = home, home.spawn([home.program, "ui", *options])
        self.port, self.code = re.fullmatch(r"http://127.0.0.1:(\d+)/#code=(\w{32})", self.job.read_line()).groups()
        self.origin, self.token = f"http://127.0.0.1:{self.port}", ""

    def connect(self):
        """As the server's user, whose socket it has to be."""
        if SWITCH_USER:
            os.seteuid(os.stat(self.home.path).st_uid)
        try:
            end = socket.create_connection(("127.0.0.1", self.port), TIME_LIMIT)
        finally:
            os.seteuid(os.getuid())
        # The server can see only the descriptors of its user's processes.
        holder = self.home.spawn(["cat"], cwd="~", pass_fds=[end.fileno()])
        return end, holder

    def request(self, path, body=None, method=None, **headers):
        """The response, with its `text`. A header that is None is left out."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.sock, holder = self.connect()
        headers = {"Authorization": f"Bearer {self.token}", "Origin": self.origin, **headers}
        connection.request(method or ("GET" if body is None else "POST"), path,
                           body if body is None or isinstance(body, str) else json.dumps(body),
                           {name.replace("_", "-"): value for name, value in headers.items() if value is not None})
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        holder.finish()
        return response

    def call(self, path, body=None):
        response = self.request(f"/api/{path}", body)
        return response.status, json.loads(response.text)["data"]

    def enter(self, code):
        status, data = self.call("enter", {"code": code})
        if status == 200:
            self.token, self.reload = data["token"], data["reload"]
        return status

    def end(self):
        self.job.process.terminate()
        return self.job.finish()


@pytest.fixture
def locked(home):
    server = Server(home, "--no-open")
    yield server
    server.end()


@pytest.fixture
def server(locked):
    assert locked.enter(locked.code) == 200
    locked.home.env.update(PORT=locked.port, TOKEN=locked.token)
    return locked


def test_a_code_works_once_and_nothing_works_without_one(locked):
    page = locked.request("/", Authorization=None, Origin=None)
    assert page.status == 200 and "<title>stile" in page.text
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    for locked.token in ("", locked.code, "0" * 32):
        assert [locked.call(path)[0] for path in ("settings", "questions", "news", "nothing")] == [401] * 4
    assert [locked.enter(code) for code in ("", "0" * 32, locked.code, locked.code)] == [401, 401, 200, 401]
    old_token, reload = locked.token, locked.reload
    assert [locked.enter(reload), locked.enter(reload), locked.call("settings")[0]] == [200, 401, 200]
    assert locked.request("/api/settings", Authorization=f"Bearer {old_token}").status == 401
    kept = locked.home.bare(f"cat /proc/{locked.job.pid}/{{cmdline,environ}}; find ~ -type f -exec cat {{}} +").out
    assert "stile-ui" in kept
    assert not any(secret in kept for secret in (locked.code, locked.token, locked.reload))


def test_other_hosts_and_origins_are_refused_even_with_the_token(server):
    change = {"action": "add", "key": "allow", "text": "make deploy"}
    for host in ("other.test", f"other.test:{server.port}", f"localhost:{server.port}", "127.0.0.1", ""):
        assert [server.request(path, Host=host).status for path in ("/", "/api/settings")] == [421, 421]
    for origin in (None, "null", "http://127.0.0.1:1", server.origin + ".other.test"):
        assert server.request("/api/settings", change, Origin=origin).status == 403
    assert server.request("/api/settings", Origin="http://127.0.0.1:1").status == 403
    assert server.request("/api/settings", Origin=None, Sec_Fetch_Site="same-site").status == 403
    assert server.request("/api/settings", method="OPTIONS").status == 405
    assert server.home.settings.read_text() == "{}\n"
    assert server.call("settings", change) == (200, {"hasChanged": True})


def test_a_confined_process_is_refused_even_with_the_token(home, server):
    assert home.bare(FETCH).ok().startswith("200 ")
    assert "PermissionError" in home.run(FETCH).err
    # A run with another state folder does not know the port, so the server's own check is all that is left.
    home.env["XDG_STATE_HOME"] = str(home.mkdir("~/other-state"))
    home.prepare('cp "$(command -v stile)" ~/renamed')
    home.program = home.expand("~/renamed")
    assert home.run(FETCH).ok().startswith("403 stile ui serves no process that stile runs")
    assert home.run(f"(setsid {FETCH} &) | cat").ok().startswith("403 ")


@pytest.mark.skipif(not SWITCH_USER, reason="needs two users")
def test_another_user_is_refused_even_with_the_token(home, server):
    result = subprocess.run(["sh", "-c", FETCH], env=home.env, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("403 stile ui serves only the user who started it")


@pytest.mark.skipif(not SWITCH_USER, reason="needs two users")
def test_a_connection_that_no_visible_process_holds_is_refused(server):
    end, holder = server.connect()
    holder.finish()
    with end:
        end.sendall(f"GET / HTTP/1.0\r\nHost: 127.0.0.1:{server.port}\r\n\r\n".encode())
        reply = end.makefile().read()
    assert " 403 " in reply and "cannot tell which process" in reply


def test_requests_have_limits(server):
    assert server.request("/api/try", "", Content_Length=str((1 << 20) + 1)).status == 413
    assert server.request("/api/enter", "", Content_Length="2000").status == 413
    assert server.request("/api/try", "", Transfer_Encoding="chunked").status == 411
    for body in ("", "[]", "{", '{"path": "a\\u0000b"}'):
        assert server.request("/api/try", body).status == 400
    assert [server.call(path)[0] for path in ("timeline?text=%FF", "timeline?text=a%00b", "nothing")] == [400, 400, 404]
    assert server.call("try", {"command": "true " * 10000})[1]["verdict"] == "inside"


def test_a_request_that_lacks_a_part_is_not_taken_for_a_wider_one(home, server):
    home.run("touch a b", "--task", "job").ok()
    here = {"project": str(home.project), "task": "job"}
    digest = server.call("preview", here)[1]["digest"]
    for wrong in ({"paths": []}, {"paths": "a"}, {"paths": ["a"]}, {"paths": [1]}, {"turn": 7}, {"task": ""}):
        assert server.call("undo", {**here, "digest": digest, **wrong})[0] == 422, wrong
    assert server.call("undo", here)[0] == 409
    assert server.call("stop", {"project": str(home.project)})[0] == 422
    for project in ("", str(home.path), str(home.path / "gone")):
        assert server.call("settings", {"action": "set", "key": "git", "text": "true", "project": project})[0] == 404
    assert home.exists("a") and home.exists("b") and home.settings.read_text() == "{}\n"
    assert server.call("undo", {**here, "digest": digest})[1]["outcome"] == "whole" and not home.exists("a")


def test_a_renamed_project_keeps_its_runs(home, server):
    home.run("touch a .vscode/new; true", "--task", "job").ok()
    moved = home.project.rename(home.path / "moved")
    home.run("touch b", cwd=moved).ok()
    [project] = server.call("projects")[1]["projects"]
    assert (project["path"], project["runs"], project["tasks"][0]["name"]) == (str(moved), 2, "job")
    changes = server.call("preview", {"project": str(moved), "task": "job"})[1]["changes"]
    assert changes == [{"change": "remove", "path": str(moved / "a")}]
    [edit] = server.call("audit")[1]["refusals"][0]["remedy"]["edits"]
    assert edit.pop("isSaved") is False and server.call("settings", edit)[0] == 200
    home.run("touch .vscode/new", cwd=moved).ok()


def test_the_port_is_claimed_for_as_long_as_it_serves(home, locked):
    claim = home.expand(f"~/.local/state/stile/questions/port-{locked.port}")
    taken = home.stile("ui", "--no-open", "--port", locked.port)
    assert taken.status == 125 and "is in use" in taken.err and claim.exists()
    home.prepare("mv ~/.local/state ~/old-state")
    assert happens(claim.exists)
    locked.job.process.terminate()
    assert locked.job.process.wait(TIME_LIMIT) == -signal.SIGTERM and not claim.exists()


def test_the_browser_is_opened_with_a_code_of_its_own_and_never_by_a_planted_program(home):
    for folder in ("$P/bin", "~/tools"):
        home.write(f"{folder}/xdg-open", '#!/bin/sh\necho "$1" > "$0.new"; mv "$0.new" "$0.opened"\n').chmod(0o755)
    home.env["PATH"] = f"{home.project}/bin:{home.path}/tools:{home.env['PATH']}"
    server = Server(home)
    try:
        assert happens(lambda: home.exists("~/tools/xdg-open.opened"))
        opened = home.read("~/tools/xdg-open.opened").strip().removeprefix(f"{server.origin}/#code=")
        assert [server.enter(code) for code in (opened, server.code)] == [200, 200]
    finally:
        server.end()
    assert not home.exists("bin/xdg-open.opened")


def test_enter_prints_another_address_and_ctrl_c_ends_it(terminal):
    job = terminal.spawn(["stile", "ui", "--no-open"])
    first = terminal.expect(r"#code=(\w+)\n")[1]
    terminal.expect("Enter prints another")
    terminal.type("\n")
    assert terminal.expect(r"#code=(\w+)\n")[1] != first
    terminal.type("\x03")
    assert job.process.wait(TIME_LIMIT) == -signal.SIGINT


@pytest.mark.parametrize("line, message", [
    ("stile ui --port 65536", "--port takes a number"), ("stile ui --port x", "--port takes a number"),
    ("stile ui now", "takes only options"), ("stile-ui", "run: stile ui"),
    ("stile run -- stile ui", "from inside a stile run"),
    ("stile run -- stile-ui stile 0 -", "from inside a stile run"),
    ("echo {} | stile run -- stile ui-call", "from inside a stile run"),
])
def test_wrong_starts(home, line, message):
    result = home.bare(line)
    assert result.status == 125 and message in result.err and not result.out
