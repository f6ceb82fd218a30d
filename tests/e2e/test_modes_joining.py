"""Runs that share a live session: its files, its network and its processes, and what is left when they end."""

import contextlib
import json
import os
import re
import signal

import pytest

from harness import AS_ROOT, python
from processes import children_of, family_of, happens, is_gone, reap_children, status_of
from serving import live_runs, objects_in, serve

CONTAINER = ("--mode", "container", "--session", "s")
QUARANTINE = ("--mode", "quarantine", "--session", "s")
both_modes = pytest.mark.parametrize("session", [QUARANTINE, CONTAINER], ids=lambda session: session[1])
SERVER = python("import socket; s = socket.create_server(('', 3000)); print(flush=True); os.close(1); os.close(2)\n"
                "while True: s.accept()[0].sendall(b'served\\n')")
CLIENT = "head -1 < /dev/tcp/127.0.0.1/3000"


def hold(home, *options, script=":"):
    """A run that keeps the session live until it is finished."""
    job = home.start(f"{script}; echo ready; read line; eval \"$line\"", *options)
    assert job.read_line() == "ready"
    return job


def keepers():
    return [pid for pid in children_of(os.getpid()) if status_of(pid).get("Name") == "stile-session"
            and not is_gone(pid)]


def test_a_later_run_calls_a_server_and_ends_it(home):
    home.run(f"{SERVER} & echo $! > /tmp/pid", *CONTAINER).ok()
    assert home.run(CLIENT, *CONTAINER).ok() == "served\n"
    assert "is in use" in home.stile("session", "remove", "s").err
    home.run("kill $(cat /tmp/pid)", *CONTAINER).ok()
    assert happens(lambda: not live_runs(home))
    assert "Connection refused" in home.run(CLIENT, *CONTAINER).err
    home.stile("session", "remove", "s").ok()


@pytest.mark.needs("pkill")
def test_pkill_ends_the_sessions_server_with_no_question(home):
    first = home.run(f"{SERVER} mark-of-server &", *CONTAINER)
    result = home.run(["pkill", "-f", "mark-of-server"], *CONTAINER)
    assert (result.status, result.report["skipped"]) == (0, [])
    assert happens(lambda: not live_runs(home))
    home.stile("log", "verify", first.report["run"]).ok()


def test_ps_and_stop_in_a_container_reach_its_session_and_no_other(home):
    lend = ("--lend", home.site.bin)
    own = serve(home, "tcp", *CONTAINER, *lend)
    other = serve(home, "tcp", "--mode", "container", "--session", "other", *lend)
    seen = objects_in(home.run("stile ps --json", *CONTAINER, *lend).ok())
    assert [(run["run"], [port["port"] for port in run["ports"]]) for run in seen if "self" not in run] == [
        (own.run, own.ports)]
    assert home.run(f"stile stop {other.run}", *CONTAINER, *lend).status != 0
    home.run(f"stile stop --port {own.port}", *CONTAINER, *lend).ok()
    assert [(run["run"], run["session"]) for run in live_runs(home)] == [(other.run, "other")]
    home.stile("stop", "--port", str(other.port)).ok()


def test_stop_does_not_guess_between_two_sessions_with_one_port(home):
    for name in "ab":
        home.run(f"{SERVER} &", "--mode", "container", "--session", name).ok()
    result = home.stile("stop", "--port", "3000")
    assert result.status != 0 and "each have a port 3000" in result.err and len(live_runs(home)) == 2
    home.stile("stop", "--all").ok()


@both_modes
def test_live_runs_see_each_others_changes_at_once(home, session):
    places = "src/main.c ~/new /tmp/new-$$ /dev/shm/new-$$".replace("$$", home.site.top.name)
    first = hold(home, *session, script=f"cat {places} &> /dev/null")
    home.run(f"echo second | tee {places}", *session).ok()
    assert first.finish(f"cat {places}\n".encode()).ok() == "second\n" * 4
    assert not home.exists("~/new")


def test_a_run_that_joins_sees_what_the_host_has_changed_meanwhile(home):
    first = hold(home, *CONTAINER, script="cat src/main.c new &> /dev/null")
    home.prepare("echo saved > draft; mv draft src/main.c; echo made > new")
    assert home.run("cat src/main.c new", *CONTAINER).ok() == "saved\nmade\n"
    first.finish(b"\n").ok()


@both_modes
def test_the_session_outlasts_the_run_that_began_it(home, session):
    first, second = hold(home, *session), hold(home, *session)
    for pid in family_of(first.pid):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    first.finish()
    home.run("echo third > ~/note", *session).ok()
    assert second.finish(b"cat ~/note\n").ok() == "third\n"
    assert happens(reap_children)


@both_modes
def test_many_first_runs_share_one_session(home, session):
    script = 'echo "$0" >> ~/all; echo ready; read line; sort ~/all | tr -d "\\n"'
    jobs = [home.start(["bash", "-c", script, number], *session) for number in range(8)]
    assert [job.read_line() for job in jobs] == ["ready"] * 8 and len(keepers()) == 1
    assert [job.finish(b"\n").ok() for job in jobs] == ["01234567"] * 8


def test_a_time_out_ends_only_its_own_run(home):
    first = hold(home, *CONTAINER)
    assert home.run("setsid sleep 600 & sleep 600", *CONTAINER, "--timeout", "0.1").status == 124
    assert "sleep" not in first.finish(b"cat /proc/[0-9]*/comm\n").ok()


def test_a_command_that_kills_its_supervisor_does_not_live_on_in_the_session(home):
    first = hold(home, *CONTAINER)
    result = home.run("sleep 600 & kill -KILL $PPID; wait", *CONTAINER)
    assert result.status == 125 and "the supervisor was killed" in result.err
    assert happens(lambda: family_of(keepers()[0]) == keepers())
    first.finish(b"\n").ok()


def test_no_process_of_stiles_leads_out_of_a_container(home):
    home.env["API_TOKEN"] = "secret"
    first = hold(home, *CONTAINER, script=": words-of-the-first")
    script = """
        for p in /proc/[0-9]*; do
            [ "$p" = /proc/$$ ] && continue
            ls $p/root/ $p/cwd/; cat $p/environ; for fd in $p/fd/{0..20}; do ls $fd/; echo x > $fd/made; done
        done 2> /dev/null; tr '\\0' ' ' < /proc/1/cmdline; cut -d' ' -f5 /proc/1/mountinfo | grep -c /."""
    for options in ((), ("--hide-secrets",)):
        assert home.run(script, *CONTAINER, *options).ok().split() == ["stile-session", "2"]
    first.finish(b"\n").ok()


def test_each_run_keeps_its_own_rules(home):
    first = hold(home, *CONTAINER, "--lend", home.documents)
    second = home.run(f"ls -A {home.documents}; echo x > src/main.c", *CONTAINER, "--read-only", "src")
    assert (second.out, second.denials) == ("", [("write", f"{home.project}/src/main.c")])
    assert first.finish(f"cat {home.documents}/file; echo x > src/main.c\n".encode()).ok() == "keep\n"


def test_no_second_overlay_is_laid_after_the_keeper_was_killed(home):
    first = hold(home, *QUARANTINE)
    os.kill(keepers()[0], signal.SIGKILL)
    assert happens(lambda: not keepers())
    result = home.run("echo ran", *QUARANTINE)
    assert (result.status, result.out) == (125, "") and "was killed" in result.err
    first.finish(b"\n").ok()
    home.run("true", *QUARANTINE).ok()


def test_a_session_without_a_name_is_waited_for(home):
    first = hold(home, "--mode", "container", script="echo first > file")
    name = json.loads(home.stile("session", "list", "--json").ok())["name"]
    options = ("--mode", "container", "--session", name)
    second, third = (home.start("cat file", *options) for _ in range(2))
    for job in (second, third):
        assert b"waiting for the session" in job.process.stderr.readline()
    assert home.run("cat file", *options, "--timeout", "0.01").status == 124
    third.process.terminate()
    assert third.finish().status == -signal.SIGTERM
    first.finish(b"\n").ok()
    assert second.finish().ok() == "first\n"


def test_the_terminal_has_a_name_in_a_container(home, terminal):
    job = terminal.start('name=$(tty) && echo "through $name" > "$name"', *CONTAINER)
    terminal.expect("through /dev/console")
    assert job.finish().status == 0
    assert home.run("test -e /dev/console", *CONTAINER).status == 1


MAKEFILE = "all:\n\tmkdir -p obj gen; touch obj/a.o gen/table\nclean:\n\trm -rf obj gen\nscrap:\n\trm -rf src\n"
CLEANERS = [QUARANTINE, CONTAINER, (*CONTAINER, "--share-project")]


@pytest.mark.needs("make")
@pytest.mark.parametrize("session", CLEANERS, ids=" ".join)
def test_make_clean_asks_no_more_than_in_local_mode(home, session):
    """git ignores one folder, which is the user's. An earlier run has made the other."""
    home.write("Makefile", MAKEFILE)
    home.write(".gitignore", "obj\n")
    home.write("obj/old.o")
    home.write("src/draft.c")
    if b"ld-linux" not in home.program.read_bytes()[:4096]:
        home.env["LD_LIBRARY_PATH"] = "/usr/local/lib"
    elif AS_ROOT and session == QUARANTINE:
        pytest.skip("needs a stile that is linked statically")
    home.run("make", *session).ok()
    result = home.run("make -s clean; ls", *session)
    assert (result.ok().split(), result.report["skipped"]) == (["Makefile", "src"], [])
    assert re.search("skipped.*rm -rf src", home.run("make scrap", *session).err)


@pytest.mark.needs("make")
@pytest.mark.parametrize("session", CLEANERS, ids=" ".join)
def test_what_a_local_run_made_is_cleaned_with_no_question_until_the_user_edits_it(home, session):
    home.write("Makefile", MAKEFILE)
    home.run("make").ok()
    assert home.run("make -s clean", *session).ok() == ""
    home.stile("session", "remove", "s").ok()
    home.run("make").ok()
    home.write("gen/table", "the user's own")
    assert "skipped" in home.run("make -s clean", *session).err


def test_no_run_joins_the_old_copy_of_a_project_that_was_replaced(home):
    home.prepare("git init -q ~/p")
    job = home.start("echo ready; read line", *CONTAINER, cwd="~/p")
    assert job.read_line() == "ready"
    home.prepare("mv ~/p ~/old; git init -q ~/p; echo new > ~/p/file")
    result = home.run("cat file", *CONTAINER, cwd="~/p")
    assert result.status == 125 and "has been replaced" in result.err
    job.finish()
    assert home.run("cat file", *CONTAINER, cwd="~/p").ok() == "new\n"


@pytest.mark.parametrize("sharing, script, is_kept", [((), ":", False), ((), "echo x > late", True),
                                                      (("--share-project",), "echo x | tee late > ~/token", False)])
def test_a_session_without_a_name_goes_with_its_last_job_unless_it_holds_a_change(home, sharing, script, is_kept):
    job = f"(trap '{script}; exit' TERM; echo; exec >&-; while sleep 0.05; do :; done) 2>&- &"
    result = home.run(f"read line < <({job})", "--mode", "container", *sharing)
    assert ("kept in a session" in result.err) == (not sharing)
    assert home.stile("session", "list").ok() != ""
    home.stile("stop", result.report["run"]).ok()
    assert happens(lambda: not keepers())
    assert (home.stile("session", "list").ok() != "") == is_kept


def test_a_container_has_stile_wherever_that_is_installed(home):
    home.run(f"{SERVER} &", *CONTAINER).ok()
    assert "stopped run" in home.run(f"until {CLIENT}; do :; done 2>&-; stile stop --port 3000", *CONTAINER).ok()
