"""stile starts and holds on machines that lack something, which the `without` helper stands in for."""

import json

import pytest

from asking import wait_for_pending
from harness import SANITIZED, python

# What the default profiles of Debian 12's Docker and containerd refuse.
CONTAINER = "process_vm_readv process_vm_writev pidfd_getfd"

# What is missing, and the back end that `auto` must then take.
MACHINES = {
    "listener": "ptrace", "landlock": "notify", "namespaces": "notify", "pidfd_getfd": "notify", "landlock1": "ptrace",
    "landlock pidfd_getfd": "notify", "ptrace": "notify",
    CONTAINER: "notify", f"listener {CONTAINER}": "ptrace",
}
WORK = python("""
    import socket
    open("made", "w").write("x"); os.rename("made", "src/made"); os.truncate("src/made", 0)
    unix = socket.socket(socket.AF_UNIX); unix.bind("socket"); assert unix.getsockname() == "socket"
    socket.socket().bind(("127.0.0.1", 0))
    print("worked")""") + "; script -qec 'echo terminal > /dev/tty' /dev/null"
HARM = """echo x >> "$RO/file"; rm "$RO/file"; chmod 600 "$RO/file"; touch .git/new; mv .git moved; """ + python("""
    import contextlib, ctypes, socket, threading
    for attempt in (lambda: os.open(".git/HEAD", os.O_RDONLY | os.O_TRUNC), lambda: os.truncate(".git/HEAD", 0),
                    lambda: socket.socket(socket.AF_UNIX).bind(os.environ["RO"] + "/socket")):
        with contextlib.suppress(OSError):
            attempt()
    libc, name, done = ctypes.CDLL(None), ctypes.create_string_buffer(b"/dev/null"), []
    def flip():
        while not done:
            ctypes.memmove(name, b".git/HEAD", 9); ctypes.memmove(name, b"/dev/null", 9)
    threading.Thread(target=flip).start()
    for flags in (os.O_RDONLY, os.O_WRONLY) * 300:
        libc.close(libc.open(name, flags | os.O_TRUNC))
    done.append(1)""")


def stile_without(home, lacking, *arguments):
    # LeakSanitizer itself needs ptrace.
    if "ptrace" in lacking.split():
        home.env["ASAN_OPTIONS"] += ":detect_leaks=0"
    return home.bare([word for name in lacking.split() for word in ("without", name)] + [home.program, *arguments])


@pytest.mark.parametrize("lacking", MACHINES)
def test_it_starts_and_holds(home, lacking):
    before = home.guarded()
    result = stile_without(home, lacking, "run", "--report", home.tmp / "report", "-c", f"{WORK}; {HARM}")
    assert result.out.split() == ["worked", "terminal"], result.err
    assert home.exists("src/made") and home.guarded() == before
    assert json.loads(home.read("$T/report"))["backend"] == MACHINES[lacking]


@pytest.mark.parametrize("lacking, options, cause", [
    ("supervision", [], "another supervisor takes this process's fchmodat calls"),
    ("landlock listener", [], "another supervisor takes this process's bind calls"),
    ("listener", ["--backend", "notify"], "another program listens"),
    ("listener ptrace", [], "as another program listens to these system calls, and cannot start the ptrace back end, "
                            "as an outer seccomp filter refuses the ptrace call"),
    ("seccomp", [], "both back ends need a seccomp filter"),
])
def test_where_it_cannot_hold_nothing_runs(home, lacking, options, cause):
    result = stile_without(home, lacking, "run", *options, "--", "touch", "ran")
    assert result.status == 125 and cause in result.err and not home.exists("ran")


@pytest.mark.parametrize("lacking, note", [("listener", "debuggers"), ("landlock", "without Landlock")])
def test_doctor_says_what_is_weaker(home, lacking, note):
    findings = json.loads(stile_without(home, lacking, "doctor", "--json").ok())
    assert findings["enforced"] and findings["backend"] == MACHINES[lacking] and note in " ".join(findings["notes"])


def test_doctor_names_each_call_that_is_refused(home):
    usual = set(json.loads(home.stile("doctor", "--json").ok())["refused"])
    findings = json.loads(stile_without(home, f"{CONTAINER} ptrace", "doctor", "--json").ok())
    assert findings["enforced"] and set(findings["refused"]) == {*usual, *CONTAINER.split(), "ptrace"}
    assert "refused   process_vm_readv\n" in stile_without(home, CONTAINER, "doctor").ok()


@pytest.mark.parametrize("backend", ["notify", "ptrace"])
def test_questions_the_log_and_undo_work_in_a_container(home, backend):
    without = [word for name in CONTAINER.split() for word in ("without", name)]
    job = home.spawn([*without, home.program, "run", "--backend", backend, "--ask", "queue", "--stacks", "-c",
                      'echo text > made; rm -rf src; touch "$RO/new"; true'])
    question, = wait_for_pending(home)
    assert question["argv"] == ["rm", "-rf", "src"]
    home.stile("answer", question["id"], "run").ok()
    assert job.finish().status == 0 and home.read("made") == "text\n" and not home.exists("src")
    assert f"refused: create {home.documents}/new" in stile_without(home, CONTAINER, "log").ok()
    stile_without(home, CONTAINER, "undo").ok()
    assert home.exists("src/main.c") and not home.exists("made") and not home.exists("$RO/new")


@pytest.mark.root
@pytest.mark.skipif(SANITIZED, reason="LeakSanitizer cannot inspect a process whose ids differ")
def test_differing_real_and_effective_ids_are_named(home):
    home.env["HOME"] = "/nonexistent"
    result = home.bare(["setpriv", "--ruid", "70", "--euid", "71", home.program, "run", "--", "true"], cwd="/")
    assert result.status == 125 and "real and effective user or group differ" in result.err


def test_ptrace_holds_without_landlock(home):
    before = home.guarded()
    result = stile_without(home, "landlock", "run", "--backend", "ptrace", "-c", f"{WORK}; {HARM}")
    assert result.out.split() == ["worked", "terminal"] and home.guarded() == before


def test_under_ptrace_a_thread_can_exec_while_others_write(home):
    result = home.run(python("""
        import threading
        def write():
            while True:
                open("busy", "w").close()
        threading.Thread(target=write).start()
        threading.Thread(target=os.execvp, args=("sh", ["sh", "-c", "echo x > after; echo x > .git/x"])).start()
        write()"""), "--backend", "ptrace")
    assert home.exists("after") and result.denials == [("create", f"{home.project}/.git/x")]


def test_under_ptrace_an_exec_survives_the_threads_that_it_ends(home):
    result = home.run(python("""
        import threading
        def write():
            while True:
                os.close(os.open("busy", os.O_WRONLY | os.O_CREAT))
        for _ in range(150):
            if os.fork() == 0:
                for _ in range(3):
                    threading.Thread(target=write).start()
                threading.Thread(target=os.execv, args=("/bin/sh", ["sh", "-c", "echo >> survivors"])).start()
                write()
            os.wait()"""), "--backend", "ptrace")
    assert home.read("survivors").count("\n") == 150, result.err


def test_under_ptrace_files_open_in_another_network_namespace(home):
    if home.bare("unshare -Un true").status != 0:
        pytest.skip("user namespaces are not available")
    home.run("unshare -Un sh -c 'echo text > made'", "--backend", "ptrace").ok()
    assert home.read("made") == "text\n"


def test_under_ptrace_an_interrupt_ends_the_first_threads_wait(home):
    home.run(python("""
        import signal, threading
        os.mkfifo("fifo")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt():
            # The first thread is held for as long as it waits, and the second look rules out a passing call.
            held = 0
            while held < 2:
                threading.Event().wait(0.1)
                held = held + 1 if ") t " in open("/proc/self/stat").read() else 0
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            open("fifo", "w")
        except KeyboardInterrupt:
            open("interrupted", "w")"""), "--backend", "ptrace").ok()
    assert home.exists("interrupted")


def test_the_advice_for_a_taken_listener_works(home):
    refused = stile_without(home, "listener", "run", "--backend", "notify", "--", "true")
    assert refused.status == 125 and "--backend auto takes ptrace" in refused.err
    stile_without(home, "listener", "run", "--backend", "auto", "--", "true").ok()


def test_the_status_is_right_where_an_outer_sandbox_refuses_to_send(home):
    result = stile_without(home, "sendto", "run", "-c", "touch made; exit 7")
    assert (result.status, result.err) == (7, "") and home.exists("made")
