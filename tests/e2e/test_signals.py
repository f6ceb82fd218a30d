"""A signal fails no call with EINTR that it would not fail outside, and still ends each call that truly waits."""

import os
import signal
import textwrap

import pytest

from asking import control_fixture  # noqa: F401
from harness import RUN_OPTIONS, python
from processes import BULK_TIME_LIMIT, PATIENCE, happens, parent_of, state_of

only_notify = pytest.mark.skipif("ptrace" in RUN_OPTIONS, reason="needs the notify back end, which traces few")


@pytest.fixture
def program(home):
    """Makes the words of a Python program that has all of signalled.py."""
    home.env["PATIENCE"] = str(PATIENCE)
    head = f"import sys; sys.path.append('{home.site.bin}')\nfrom signalled import *\n"
    return lambda code: ["python3", "-ISBc", head + textwrap.dedent(code)]


def check_storm(result):
    assert int(result.ok()) > 20 and result.err == ""


@pytest.mark.parametrize("shell", [pytest.param("busybox sh", marks=pytest.mark.needs("busybox")),
                                   pytest.param("mksh", marks=pytest.mark.needs("mksh")), "dash"])
def test_a_shell_loses_no_line_while_its_jobs_end(home, shell):
    home.write("jobs", "i=0; while [ $i -lt 400 ]; do i=$((i + 1)); /bin/true & echo $i >> lines; done; wait")
    assert home.run(f"{shell} jobs").err == ""
    assert home.read("lines").split() == [str(number) for number in range(1, 401)]


@pytest.mark.parametrize("name", "CHLD ALRM USR1 USR2 HUP TERM PROF WINCH IO RTMIN RTMAX".split())
def test_no_call_fails_under_a_handler(home, program, name):
    check_storm(home.run(program(f"handle(signal.SIG{name}); in_storm(signal.SIG{name})")))


SHAPES = {
    "threads that start later": "handle(USR1); in_storm(USR1, lambda: join(start_threads(work)))",
    "threads that were there": """
        go = threading.Event()
        threads = start_threads(lambda: go.wait() and work())
        handle(USR1); in_storm(USR1, lambda: go.set() or join(threads))""",
    "a forked child": """
        handle(USR1)
        sys.exit(os.wait()[1] > 0) if os.fork() else in_storm(USR1)""",
    "a handler set by a thread": """
        action = bytes(ctypes.cast(libc.getpid, ctypes.c_void_p)) + bytes(200)
        join(start_threads(lambda: libc.sigaction(USR1, action, None), 1)); in_storm(USR1)""",
    "a handler set without asking for the old one": """
        libc.sigaction(signal.SIGRTMIN + 7, bytes(ctypes.cast(libc.getpid, ctypes.c_void_p)) + bytes(200), None)
        in_storm(signal.SIGRTMIN + 7)""",
    "a handler that loses SA_RESTART": """
        libc.signal(USR1, libc.getpid); libc.siginterrupt(USR1, 1); in_storm(USR1)""",
    "a program that a thread has exec'd": """
        handle(USR1)
        if len(sys.argv) == 1:
            join(start_threads(lambda: os.execv(sys.executable, [*sys.orig_argv, "again"]), 1))
        in_storm(USR1)""",
    "SIGINT, beside another handler": "handle(USR1); handle(signal.SIGINT); in_storm(signal.SIGINT)",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_no_call_fails_in(home, program, shape):
    check_storm(home.run(program("USR1 = signal.SIGUSR1\n" + textwrap.dedent(SHAPES[shape])),
                         time_limit=BULK_TIME_LIMIT))


@pytest.mark.parametrize("options", ["--net none", "--audit all", "--hide .env", "--no-undo"])
def test_no_call_fails_where_other_calls_are_trapped(home, program, options):
    check_storm(home.run(program("handle(signal.SIGUSR1); in_storm(signal.SIGUSR1)"), *options.split()))


WAITS = {
    "open to write": "libc.open(b'fifo', os.O_WRONLY)",
    "open to read": "libc.open(b'fifo', os.O_RDONLY)",
    "openat2": "libc.syscall(437, -100, b'fifo', bytes(24), ctypes.c_size_t(24))",
    "read": "libc.read(os.pipe()[0], ctypes.create_string_buffer(1), 1)",
    "epoll_wait": "libc.epoll_wait(libc.epoll_create(1), ctypes.create_string_buffer(16), 1, -1)",
    "connect": "libc.connect(client.fileno(), b'\\1\\0full', 6)",
    "sendmsg": "libc.sendmsg(ours.fileno(), bytes(56), 0)",
}
NOTHING_HAS_ROOM = """
os.mkfifo("fifo")
server, first, client = (socket.socket(socket.AF_UNIX) for _ in range(3))
server.bind("full"); server.listen(0); first.connect("full")
ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
while libc.send(ours.fileno(), b"x", 1, socket.MSG_DONTWAIT) > 0:
    pass
"""


@pytest.mark.parametrize("machine, options", [("", ""), ("", "--audit all --net none"), ("", "--hide .env"),
                                              ("without pidfd_getfd", "--net none")])
def test_a_signal_still_ends_each_true_wait(home, program, machine, options):
    code = NOTHING_HAS_ROOM + "".join(f"print({name!r}, interrupted(lambda: {call}))\n" for name, call in WAITS.items())
    result = home.bare([*machine.split(), *home.run_argv(*options.split(), "--", *program(code))])
    assert result.ok().splitlines() == [f"{name} EINTR" for name in WAITS]


@only_notify
def test_a_signal_before_the_supervisor_has_received_a_call_counts_as_one_before_the_call(home, program):
    job = home.start(program("""
        handle(signal.SIGUSR1); os.mkfifo("fifo")
        handled, told = os.pipe2(os.O_NONBLOCK); signal.set_wakeup_fd(told)
        print(os.getpid(), tracer(), flush=True); input()
        print("opening", flush=True); check(libc.open(b"fifo", os.O_WRONLY), "open")
        print(*os.read(handled, 9))"""))
    pid, supervisor = job.read_numbers()
    # The front first, as it would continue the supervisor.
    held = parent_of(supervisor), supervisor
    for process in held:
        os.kill(process, signal.SIGSTOP)
        assert happens(lambda: all(state_of(tid) == "T" for tid in os.listdir(f"/proc/{process}/task")))
    job.send_line()
    assert job.read_line() == "opening" and happens(lambda: state_of(pid) == "S")
    os.kill(pid, signal.SIGUSR1)
    assert happens(lambda: state_of(pid) == "t")
    for process in reversed(held):
        os.kill(process, signal.SIGCONT)
    home.bare(["cat", "fifo"]).ok()
    assert job.finish().ok() == f"{signal.SIGUSR1:d}\n"


def test_a_timer_neither_fails_a_paused_call_nor_repeats_its_question(home, program, control):
    control.start(program("""
        handle(signal.SIGALRM); signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        os.mkdir(os.environ["RO"] + "/new"); signal.setitimer(signal.ITIMER_REAL, 0)"""), "--on-deny", "ask")
    control.expect("write")
    # The supervisor looks for signals several times while another run comes and goes.
    home.run("sleep 0.2").ok()
    control.choose("once")
    assert control.finish().status == 0 and home.exists("$RO/new")


@only_notify
@pytest.mark.parametrize("code", [
    "pass",
    "libc.signal(signal.SIGCHLD, libc.getpid)",
    "signal.signal(signal.SIGUSR1, signal.SIG_IGN)",
    "handle(signal.SIGILL); handle(signal.SIGTERM)",
    "len(sys.argv) > 1 or handle(signal.SIGUSR1) or os.execv(sys.executable, [*sys.orig_argv, 'again'])",
], ids=["no handler", "SA_RESTART", "ignored", "a crash reporter", "after an exec"])
def test_a_process_that_does_not_need_it_is_not_traced(home, program, code):
    assert home.run(program(f"{code}\nprint(tracer())")).ok() == "0\n"


@only_notify
def test_nor_is_bash(home):
    assert home.run("/bin/true; grep TracerPid /proc/$$/status; true").ok().split() == ["TracerPid:", "0"]


def test_a_parent_hears_each_time_that_its_child_continues(home, program):
    home.run(program("""
        handle(signal.SIGUSR1)
        child = os.fork()
        while child == 0:
            signal.pause()
        for _ in range(20):
            os.kill(child, signal.SIGSTOP); assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
            os.kill(child, signal.SIGCONT); time.sleep(0.01)
            assert os.waitpid(child, os.WCONTINUED | os.WNOHANG)[0] == child
        os.kill(child, signal.SIGKILL)""")).ok()


@only_notify
def test_a_process_with_a_handler_stops_and_continues_as_its_parent_expects(home, program):
    home.run(program("""
        handle(signal.SIGUSR1); os.mkfifo("fifo")
        ready, told = os.pipe()
        child = os.fork()
        if child == 0:
            threads = start_threads(lambda: open("fifo", "w").close(), 1)
            os.write(told, b"x"); join(threads); os._exit(7)
        os.read(ready, 1); time.sleep(0.1)
        os.kill(child, signal.SIGSTOP); assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
        os.kill(child, signal.SIGCONT); assert os.WIFCONTINUED(os.waitpid(child, os.WCONTINUED)[1])
        open("fifo").close(); assert os.WEXITSTATUS(os.waitpid(child, 0)[1]) == 7""")).ok()


# Yama lets only an ancestor attach, unless the process names another.
ATTACHABLE = "libc.prctl(0x59616D61, ctypes.c_ulong(-1)); handle(signal.SIGUSR1)\n"


@pytest.mark.needs("strace")
def test_strace_starts_a_program_from_one_that_is_traced(home, program):
    home.run(program("""
        handle(signal.SIGUSR1)
        if os.fork() == 0:
            os.execvp("strace", ["strace", "-f", "-o", "trace", "sh", "-c", "mkdir made & wait"])
        sys.exit(os.wait()[1] > 0)""")).ok()
    assert '"made"' in home.read("trace") and home.exists("made")


@only_notify
def test_a_forked_child_can_ask_to_be_traced(home, program):
    home.check_same_as_bare(python("""
        import ctypes, signal
        libc = ctypes.CDLL(None); signal.signal(signal.SIGUSR1, print)
        child = os.fork()
        if child == 0:
            libc.ptrace(0, 0, 0, 0) or os.execv("/bin/true", ["true"])
            os._exit(1)
        print(os.WSTOPSIG(os.waitpid(child, 0)[1]), libc.ptrace(7, child, 0, 0), os.waitpid(child, 0)[1])"""))


@only_notify
@pytest.mark.needs("gdb")
def test_gdb_attaches_to_all_threads_and_signals_are_harmless_again_after_it(home, program):
    result = home.run(program(ATTACHABLE + textwrap.dedent("""
        import subprocess
        os.mkfifo("fifo"); threads = start_threads(lambda: open("fifo", "w").close(), 2)
        command = ["gdb", "-nx", "-batch", "-p", str(os.getpid()), "-ex", "info threads"]
        open("seen", "wb").write(subprocess.run(command, capture_output=True, check=True).stdout)
        with open("fifo"):
            join(threads)
        while not tracer():
            os.access(".", os.W_OK)
        in_storm(signal.SIGUSR1)""")))
    check_storm(result)
    assert home.read("seen").count("(LWP ") == 3


@only_notify
@pytest.mark.needs("gcc")
def test_leak_sanitizer_finds_a_leak_in_a_program_with_a_handler(home):
    home.write("leak.c", """
        #include <pthread.h>
        #include <signal.h>
        #include <stdlib.h>
        #include <unistd.h>
        static void note(int number) {}
        static void *idle(void *unused) { for (;;) pause(); }
        int main(void) {
            sigaction(SIGALRM, &(struct sigaction){ .sa_handler = note }, 0);
            pthread_create(&(pthread_t){ 0 }, 0, idle, 0);
            for (int i = 0; i < 10; i++) *(volatile char *)malloc(4321) = 1;
        }""")
    if home.bare("gcc -fsanitize=leak -pthread leak.c").status:
        pytest.skip("needs gcc's LeakSanitizer")
    home.run("./a.out 2> found; true").ok()
    assert "detected memory leaks" in home.read("found")
