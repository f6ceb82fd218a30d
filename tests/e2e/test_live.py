"""`stile ps` and `stile stop`, called from outside the sandbox."""

import os
import signal
import socket

import pytest

from harness import python
from processes import happens, is_gone, parent_of, state_of
from serving import answers, live_names, live_runs, second_project, serve, stops_in_log

pytestmark = pytest.mark.usefixtures("servers")


def test_ps_shows_a_background_job_with_its_task_and_ports(home):
    home.run("true").ok()
    server = serve(home, "tcp udp", "--task", "work")
    [run] = live_runs(home)
    assert (run["run"], run["task"], run["state"], run["where"]) == (server.run, "work", "background", "inside")
    assert [(process["pid"], process["argv"][-2:]) for process in run["processes"]] == [(server.pid, ["tcp", "udp"])]
    assert run["ports"] == [{"port": port, "protocol": protocol, "address": "127.0.0.1", "pid": server.pid}
                            for port, protocol in zip(server.ports, ("tcp", "udp"))]
    text = home.stile("ps").ok()
    for part in (server.run, "(task work)", f"127.0.0.1:{server.port}/tcp", f"[{server.pid}]"):
        assert part in text


def test_a_server_whose_first_thread_has_ended_is_shown_and_stopped(home):
    result = home.run(python("import ctypes, os, signal, socket, threading; s = socket.create_server(('127.0.0.1', 0));"
                             "os.fork() and os._exit(0); threading.Thread(target=signal.pause).start();"
                             "print(os.getpid(), s.getsockname()[1], flush=True); os.close(1); os.close(2);"
                             "ctypes.CDLL(None).pthread_exit(None)"))
    pid, port = map(int, result.ok().split())
    assert happens(lambda: state_of(pid) == "Z")
    [run] = live_runs(home)
    assert [(process["pid"], "python" in process["argv"][0]) for process in run["processes"]] == [(pid, True)]
    home.stile("stop", "--port", port).ok()
    assert not answers(port)


def test_ipv6_ports_are_shown_and_stopped(home):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6 on loopback")
    server = serve(home, "tcp6 udp6")
    text = home.stile("ps").ok()
    assert f"[::1]:{server.ports[0]}/tcp" in text and f"[::1]:{server.ports[1]}/udp" in text
    home.stile("stop", "--port", server.ports[1]).ok()
    assert is_gone(server.pid)


def test_ps_keeps_to_the_project_unless_all_are_asked_for(home):
    mine, other = serve(home), serve(home, cwd=second_project(home))
    assert live_names(home) == live_names(home, cwd="src") == [mine.run]
    assert live_names(home, "--all") == [mine.run, other.run]


def test_ps_masks_secrets_and_escapes_text(home):
    home.env["API_TOKEN"] = "from-the-caller"
    home.write(".env", "DB_PASSWORD=from-the-file\n")
    before = "MY_SECRET=from-the-line; . ./.env; export OWN_TOKEN=$(echo from-the-job | tr a-z A-Z)"
    serve(home, "$API_TOKEN $DB_PASSWORD $MY_SECRET $OWN_TOKEN $'\\e[2J' --password by-its-looks", "--task", "a\x1bb",
          before=before)
    del home.env["API_TOKEN"]
    [run] = live_runs(home)
    assert run["processes"][0]["argv"][-7:] == [*["***"] * 4, "\x1b[2J", "--password", "***"]
    assert "\x1b" not in home.stile("ps").ok()


def test_ps_masks_what_only_a_program_that_has_ended_had_in_its_environment(home):
    home.write("key", "known-to-no-live-process")
    home.run("""export OWN_TOKEN=$(cat key); sh -c 'env -u OWN_TOKEN server.py plain $OWN_TOKEN &'""").ok()
    [run] = live_runs(home)
    assert run["processes"][0]["argv"][-2:] == ["plain", "***"]


def test_a_process_that_only_reads_a_log_is_no_run(home):
    run = home.run("true").report["run"]
    reader = home.spawn(["python3", "-c", "import signal, sys; signal.pthread_sigmask(signal.SIG_BLOCK, range(1, 32)); "
                         "log = open(sys.argv[1]); print(flush=True); input()",
                         home.expand(f"~/.local/state/stile/runs/{run}/log.jsonl")])
    reader.read_line()
    assert live_runs(home) == []
    assert home.stile("stop", run).status == 1


def test_stop_ends_a_daemon_politely_and_the_run_can_be_undone_at_once(home):
    server = serve(home, "tcp daemon tidy", before="echo changed > src/main.c")
    out = home.stile("stop", server.run[-6:]).ok()
    assert is_gone(server.pid) and not answers(server.port) and home.exists("tidied")
    assert server.run in out and str(server.port) in out
    home.stile("undo").ok()
    assert "main" in home.read("src/main.c") and not home.exists("tidied")
    assert stops_in_log(home, server.run) == [(server.run, "user")]
    assert f"stop of run {server.run}, by user" in home.stile("log", server.run).ok()
    folder = f"~/.local/state/stile/runs/{server.run}"
    records = len(home.read(f"{folder}/log.jsonl").splitlines())
    assert os.readlink(home.expand(f"{folder}/seal")).startswith(f"{records}:")
    assert live_runs(home) == []


def test_stop_kills_what_ignores_the_signal_and_wakes_what_is_suspended(home):
    deaf, suspended = serve(home, "tcp deaf"), serve(home, "tcp tidy")
    os.kill(suspended.pid, signal.SIGSTOP)
    os.kill(parent_of(deaf.pid), signal.SIGSTOP)
    assert happens(lambda: state_of(suspended.pid) in "Tt")
    home.stile("stop", "--all").ok()
    assert is_gone(deaf.pid) and is_gone(suspended.pid) and home.exists("tidied")


def test_a_stopped_command_is_not_retried(home):
    job = home.start('touch "$RO/new"; exec server.py tcp tidy', "--retry", "always")
    pid, port = job.read_numbers()
    assert [run["state"] for run in live_runs(home)] == ["running"]
    home.stile("stop", "--port", port).ok()
    result = job.finish()
    assert result.status == -signal.SIGTERM and "ended by stile stop" in result.err
    assert is_gone(pid) and '"question"' not in home.stile("log", "--json").ok()


def start_controlled(home, command, *options):
    ours, theirs = socket.socketpair()
    with theirs:
        job = home.start(command, "--control-fd", theirs.fileno(), *options, pass_fds=[theirs.fileno()])
    return job, ours.makefile("rw")


def test_a_run_that_waits_for_an_answer_is_stopped(home):
    job, channel = start_controlled(home, "touch made", "--outside")
    assert '"question"' in channel.readline()
    [run] = live_runs(home)
    assert run["state"] == "waiting"
    home.stile("stop", run["run"]).ok()
    assert job.finish().status == -signal.SIGTERM and not home.exists("made")
    assert stops_in_log(home, run["run"]) == [(run["run"], "user")]


def test_a_retried_run_is_one_run_with_the_jobs_of_both_attempts(home):
    job, channel = start_controlled(home, 'server.py tcp & touch "$RO/new"')
    first = job.read_numbers()
    assert '"retry"' in channel.readline()
    print('{"id": "q1", "choice": "outside"}', file=channel, flush=True)
    second = job.read_numbers()
    job.finish().ok()
    [run] = live_runs(home)
    assert run["where"] == "outside"
    assert {(port["pid"], port["port"]) for port in run["ports"]} == {tuple(first), tuple(second)}
    home.stile("stop", "--port", second[1]).ok()
    assert is_gone(first[0]) and is_gone(second[0])
    assert stops_in_log(home, run["run"]) == [(run["run"], "user")]


def test_a_daemon_that_runs_outside_is_found_and_holds_up_no_undo(home):
    home.write(home.settings, {"allow": ["server.py"]})
    home.run("echo changed > src/main.c").ok()
    result = home.run(["server.py", "tcp", "daemon"])
    pid, port = map(int, result.ok().split())
    assert [(run["where"], run["ports"][0]["port"]) for run in live_runs(home)] == [("outside", port)]
    assert '"live":true' not in home.stile("log", "list", "--json").ok().replace(" ", "")
    home.stile("stop", "--port", port).ok()
    assert is_gone(pid)
    assert stops_in_log(home, result.report["run"]) == [(result.report["run"], "user")]
    home.stile("log", "verify").ok()


def test_a_task_is_named_by_a_unique_prefix(home):
    short, long, *others = (serve(home, "tcp", "--task", name) for name in ("ab", "abc", "xy", "xy"))
    elsewhere = serve(home, "tcp", "--task", "xy", cwd=second_project(home))
    assert home.stile("stop", "--task", "a").status == 125
    home.stile("stop", "--task", "ab").ok()
    home.stile("stop", "--task", "x").ok()
    assert [is_gone(server.pid) for server in (short, long, *others, elsewhere)] == [True, False, True, True, False]


def test_the_name_of_a_task_that_has_ended_is_no_prefix_of_a_live_one(home):
    home.run("true", "--task", "t1").ok()
    home.run("true", "--task", "t10", cwd=second_project(home)).ok()
    server = serve(home, "tcp", "--task", "t100")
    for name, status in (("t1", 1), ("t10", 1), ("t", 125)):
        assert home.stile("stop", "--task", name).status == home.run(f"stile stop --task {name}").status == status
    assert answers(server.port)


def test_a_port_stops_its_whole_run_and_no_other(home):
    result = home.run("server.py tcp daemon | cat; server.py tcp daemon | cat")
    (first, first_port), (second, second_port) = (map(int, line.split()) for line in result.ok().splitlines())
    bystander = serve(home)
    out = home.stile("stop", "--port", first_port).ok()
    assert is_gone(first) and is_gone(second) and answers(bystander.port)
    assert f":{first_port}/" in out and f":{second_port}/" in out


def test_a_port_of_a_stranger_or_of_another_project_is_left_alone(home):
    _, port = home.spawn("exec server.py tcp").read_numbers()
    other = serve(home, cwd=second_project(home))
    result = home.stile("stop", "--port", port)
    assert result.status == 1 and "left alone" in result.err and answers(port)
    result = home.stile("stop", "--port", other.port)
    assert result.status == 1 and f"stile stop {other.run}" in result.err
    assert home.stile("stop", "--all").status == 1 and answers(other.port)
    home.stile("stop", other.run).ok()
    assert not answers(other.port)
    result = home.stile("stop", "--port", other.port)
    assert result.status == 1 and "nothing listens" in result.err


@pytest.mark.parametrize("words, status", [
    ([], 125), (["--all", "--port", "80"], 125), (["abcdef", "--all"], 125), (["--port", "0"], 125),
    (["--port", "65536"], 125), (["--port", "80x"], 125), (["--task", ""], 125), ([""], 125), (["x" * 5000], 125),
    (["abcdef"], 1), (["--task", "other"], 1)])
def test_a_stop_that_names_no_live_run_ends_nothing(home, words, status):
    server = serve(home, "tcp", "--task", "work")
    result = home.stile("stop", *words)
    assert (result.status, result.out) == (status, "") and result.err
    assert answers(server.port)


def test_the_work_trees_of_a_repository_are_one_project(home):
    home.prepare("git worktree add -q ~/beside")
    server = serve(home, cwd="~/beside")
    assert live_names(home) == [server.run] and not live_names(home, cwd=second_project(home))
    assert server.run not in home.run("stile ps").ok()
    home.stile("stop", "--port", str(server.port)).ok()
    assert not answers(server.port)
