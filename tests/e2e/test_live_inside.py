"""`stile ps` and `stile stop` inside a run, and the summary that points to them."""

import json

import pytest

from harness import python
from processes import is_gone
from serving import answers, live_names, objects_in, second_project, serve, stops_in_log

pytestmark = pytest.mark.usefixtures("servers")

REQUEST_PRCTL = 0x7374696D


@pytest.mark.parametrize("options", ["", "--net none", "--hide-secrets", "--hide $RO", "--audit all"])
def test_a_server_is_found_and_stopped_by_its_port(home, options):
    options = [home.expand(word) if "$" in word else word for word in options.split()]
    server = serve(home, "tcp daemon")
    listed = home.run("stile ps --json", *options)
    assert [(run["run"], run["ports"][0]["port"]) for run in objects_in(listed.ok())] == [(server.run, server.port)]
    result = home.run(f"stile stop --port {server.port}", *options)
    assert server.run in result.ok()
    assert is_gone(server.pid) and not answers(server.port)
    assert (listed.err, result.err) == ("", "")
    stop = (server.run, result.report["run"])
    assert stops_in_log(home, server.run) == stops_in_log(home, result.report["run"]) == [stop]


def test_another_project_is_out_of_reach_wherever_the_caller_goes(home):
    other = serve(home, "tcp", "--task", "work", cwd=second_project(home))
    result = home.run(f"""cd ~/other; stile ps --all
        for words in {other.run} '--port {other.port}' '--task work' --all; do stile stop $words; echo $?; done""")
    assert result.out.split() == ["1"] * 4 and answers(other.port)
    home.run("stile stop --all", "--project", home.expand("~/other")).ok()
    assert is_gone(other.pid)


@pytest.mark.parametrize("words", ["--all", "--task wo"])
def test_the_asking_run_goes_on(home, words):
    server = serve(home, "tcp", "--task", "work")
    result = home.run(f"stile stop {words} && {{ stile stop {words}; echo $? > after; }}", "--task", "work")
    assert result.status == 0 and is_gone(server.pid) and home.read("after") == "1\n"


def test_the_asking_run_cannot_stop_itself_by_name(home):
    job = home.start("echo; read name; stile stop $name; echo $?")
    job.read_line()
    job.send_line(*live_names(home))
    assert job.finish().ok() == "1\n"


@pytest.mark.parametrize("manner", ["tidy", "deaf"])
def test_a_port_of_the_asking_run_ends_only_its_listener(home, manner):
    result = home.run(f"""set -- $(server.py tcp daemon {manner}) $(server.py tcp daemon); echo $*
        stile ps --json; stile stop --port $2 >&2""")
    numbers, listed = result.ok().splitlines()
    pid, port, _, other_port = map(int, numbers.split())
    assert json.loads(listed)["self"] and f"process {pid} of this run" in result.err
    assert is_gone(pid) and not answers(port) and answers(other_port)
    assert home.exists("tidied") == (manner == "tidy")


@pytest.mark.parametrize("mode", ["quarantine", "container"])
def test_an_isolated_run_reaches_only_itself_and_is_stopped_from_the_host(home, mode):
    if home.run("true", "--mode", mode).status != 0:
        pytest.skip("needs namespaces")
    host = serve(home)
    home.prepare("cp $(command -v stile server.py) .")
    result = home.run(f"""./server.py tcp daemon | cut -d ' ' -f 2; ./stile ps --json
        for words in {host.run} '--port {host.port}' --all; do ./stile stop $words; echo $?; done""", "--mode", mode)
    port, listed, *statuses = result.ok().splitlines()
    assert json.loads(listed)["run"] == result.report["run"]
    assert statuses == ["1"] * 3 and answers(host.port) and answers(int(port)) == (mode == "quarantine")
    assert live_names(home) == [host.run, result.report["run"]]
    home.stile("stop", "--port", port).ok()
    assert live_names(home) == [host.run] and not answers(int(port)) and answers(host.port)
    assert stops_in_log(home, result.report["run"]) == [(result.report["run"], "user")]


@pytest.mark.parametrize("text", [
    "", "[]", '{"version": 2, "stop": true, "port": 0}', '{"version": 1, "stop": true, "port": "80"}',
    '{"version": 1, "stop": true, "port": 0, "task": 5}', '{"version": 1, "stop": true, "port": 0, "project": "/"}',
    "x" * 5000], ids=range(7))
def test_a_malformed_request_stops_nothing(home, text):
    server = serve(home)
    result = home.run(python(f"""
        import ctypes
        fd = ctypes.CDLL(None).prctl({REQUEST_PRCTL}, {text.encode()!r}, 0, 0, 0)
        print(os.pread(fd, 1000, 0).decode() if fd >= 0 else "error")"""))
    assert "error" in result.ok() and answers(server.port)


@pytest.mark.root
@pytest.mark.changes_ids
def test_a_process_that_gave_up_root_cannot_stop_the_runs_of_root(home):
    server = serve(home)
    result = home.run(python('os.setuid(70); os.execvp("stile", ["stile", "stop", "--all"])'))
    assert result.status == 125 and "only the user" in result.err and answers(server.port)


def require_landlock(home):
    if not json.loads(home.stile("doctor", "--json").out)["landlock"]:
        pytest.skip("needs Landlock, which refuses the look")


def needing(line):
    return pytest.param(line, marks=pytest.mark.needs(line.split()[0]))


@pytest.mark.parametrize("line", map(needing, [
    "lsof -ti :{port}", "lsof -nP -iTCP -sTCP:LISTEN", "fuser {port}/tcp",
    "ss -ltnp", "ss -ltnp 'sport = :{port}'", "lsof -p {pid}", "readlink /proc/{pid}/fd/3"]))
def test_a_look_at_another_run_draws_the_pointer(home, line):
    require_landlock(home)
    server = serve(home)
    result = home.run(line.format(port=server.port, pid=server.pid))
    assert answers(server.port) and "socket:" not in result.out and f"pid={server.pid}" not in result.out
    assert "stile ps" in result.err and result.denials == []
    home.prepare(result.err[result.err.index("stile stop"):])
    assert is_gone(server.pid)


@pytest.mark.needs("lsof")
def test_an_agent_is_pointed_to_a_command_that_works_in_its_next_run(home):
    require_landlock(home)
    server = serve(home)
    as_agent = ["--agent", "claude", "--project", home.project, "-c"]
    result = home.bare(home.run_argv(*as_agent, f"lsof -i :{server.port}"))
    assert "`stile ps`" in result.err and "do not retry" not in result.err
    home.bare(home.run_argv(*as_agent, result.err.split("`")[-2])).ok()
    assert is_gone(server.pid)


@pytest.mark.parametrize("line", map(needing, ["fuser -k {port}/tcp {other}/tcp", "pkill -f {tag}"]))
@pytest.mark.parametrize("in_shell", [False, True])
def test_a_kill_that_nobody_could_approve_draws_the_pointer(home, line, in_shell):
    tag = f"{home.site.top.name}-{home.path.name}"
    server = serve(home, f"tcp {tag}")
    other = serve(home, f"tcp {tag}", cwd=second_project(home))
    line = line.format(port=server.port, other=other.port, tag=tag)
    result = home.run(f"true; {line}" if in_shell else line.split())
    assert result.report["skipped"] and answers(server.port)
    home.prepare(result.err[result.err.index("stile stop"):])
    assert is_gone(server.pid) and answers(other.port)


@pytest.mark.needs("lsof")
@pytest.mark.needs("fuser")
@pytest.mark.needs("ss")
def test_other_tools_and_other_ports_draw_no_pointer(home):
    assert "stile" not in home.run("lsof -i; ss -ltnp").err
    server = serve(home)
    other = serve(home, cwd=second_project(home))
    result = home.run(f"""ps aux; pgrep -f server.py; top -bn1; ss -ltn; lsof src/main.c; fuser src/main.c
        cat /proc/{server.pid}/status; kill -0 {server.pid}; lsof -ti :{other.port}; echo {server.port}
        pkill -f {home.site.top.name}-no-such-process""")
    assert "stile ps" not in result.err
