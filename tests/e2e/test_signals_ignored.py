"""A signal that a process ignores ends no call early, though it wakes a process that stile traces."""

import platform
import textwrap

import pytest

from harness import RUN_OPTIONS
from processes import PATIENCE

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64" and "ptrace" in RUN_OPTIONS,
                                reason="needs x86-64 or the notify back end, to know an ended call's descriptor")

PARTS = "[DATA[:10], b'', DATA[10:400_000], DATA[400_000:400_001], DATA[400_001:]]"
SENDS = {
    "write": "os.write(pipe[1], DATA)",
    "writev": f"os.writev(pipe[1], {PARTS})",
    "send": "ours.send(DATA)",
    "sendmsg": f"ours.sendmsg({PARTS})",
}
WAITS = {
    "epoll_wait": "libc.epoll_wait(poller.fileno(), room, 1, -1)",
    "read": "libc.read(with_time_limit(ours, LIMIT), room, 1)",
    "recv": "libc.recv(with_time_limit(ours, LIMIT), room, 1, 0)",
}
SETTING = """
    from woken import *
    import contextlib, select
    pipe, (ours, theirs), room = os.pipe(), socket.socketpair(), ctypes.create_string_buffer(16)
    poller = select.epoll(); poller.register(ours, select.EPOLLIN)
"""


@pytest.fixture
def output(home):
    """What a Python program prints that has all of woken.py."""
    home.env["PATIENCE"] = str(PATIENCE)

    def run(code, *options):
        head = f"import sys; sys.path.append('{home.site.bin}')\n" + textwrap.dedent(SETTING)
        return home.run(["python3", "-ISBc", head + textwrap.dedent(code)], *options).ok().split()
    return run


@pytest.mark.parametrize("name, options", [*((name, "") for name in SENDS), ("sendmsg", "--net none")])
def test_a_blocked_send_goes_on_to_its_end(output, name, options):
    source = "pipe[0]" if name.startswith("write") else "theirs.fileno()"
    steps = f"reading({source}, 0, 500_000), reading({source}, 500_000, len(DATA))"
    assert output(f"while_woken(lambda: {SENDS[name]}, {steps})", *options.split()) == [str(1 << 20)]


def test_the_end_of_a_spawned_program_cuts_no_output_short(output):
    assert output("""
        import subprocess
        os.mkfifo("go")
        counter = subprocess.Popen(["sh", "-c", "read -r _ < go; wc -c"], stdin=pipe[0])
        subprocess.Popen(["sh", "-c", "sleep 0.2; (sleep 0.2; echo > go) &"])
        os.write(pipe[1], DATA); os.close(pipe[1]); counter.wait()""") == [str(1 << 20)]


def test_a_signal_with_a_handler_still_cuts_it_short_and_the_count_is_right(output):
    written, arrived = output("""
        more = reading(pipe[0], 0, 100_000)
        while_woken(lambda: os.write(pipe[1], DATA), more, lambda: os.kill(os.getppid(), signal.SIGUSR1))
        rest = os.read(pipe[0], len(DATA))
        assert rest == DATA[100_000:][:len(rest)]
        print(100_000 + len(rest))""")
    assert written == arrived and int(written) < 1 << 20


@pytest.mark.parametrize("net", ["all", "none"])
def test_a_storm_of_them_loses_and_repeats_no_byte(output, net):
    rounds = int(2000 / PATIENCE ** 1.5)
    assert output(f"count_short_sends(IGNORED, {rounds})", "--net", net) == ["0"]
    # The program compares what arrived with what the sends counted, and some of these are rightly short.
    assert len(output(f"count_short_sends([*IGNORED, signal.SIGUSR1], {rounds})", "--net", net)) == 1


def test_a_reader_that_leaves_ends_it_too(output):
    written, = output("""
        close = lambda: theirs.shutdown(socket.SHUT_RDWR)
        while_woken(lambda: os.write(ours.fileno(), DATA), reading(theirs.fileno(), 0, 300_000), close)""")
    assert 300_000 <= int(written) < 1 << 20


@pytest.mark.parametrize("call", ["ours.recv(6, socket.MSG_WAITALL)", "ours.recvmsg(6, 0, socket.MSG_WAITALL)[0]"])
def test_a_receive_that_waits_for_all_gets_all(output, call):
    steps = ", ".join(f"lambda: theirs.send({part})" for part in (b"ab", b"cd", b"ef"))
    assert output(f"while_woken(lambda: {call}, {steps})") == ["b'abcdef'"]


@pytest.mark.parametrize("name", WAITS)
def test_a_wait_goes_on(output, name):
    assert output(f"LIMIT = 600; while_woken(lambda: {WAITS[name]}, lambda: theirs.send(b'x'))") == ["1"]


@pytest.mark.parametrize("name", WAITS)
def test_a_signal_with_a_handler_still_ends_it(output, name):
    code = f"LIMIT = 600; while_woken(lambda: {WAITS[name]}, lambda: os.kill(os.getppid(), signal.SIGUSR1))"
    assert output(code) == ["EINTR"]


@pytest.mark.parametrize("call, result", [
    (WAITS["recv"], "EAGAIN"),
    ("theirs.send(b'x') and libc.recv(with_time_limit(ours, LIMIT), room, 2, socket.MSG_WAITALL)", "1"),
    ("os.write(with_time_limit(ours, LIMIT), DATA) < len(DATA)", "True"),
], ids=["nothing comes", "a part comes", "a part goes"])
def test_it_times_out_though_the_signals_keep_coming(output, call, result):
    assert output(f"LIMIT = {0.2 * PATIENCE}; under_endless_signals(lambda: {call})") == [result]


def test_an_event_loop_gets_to_work_out_its_next_timer_anew(output):
    call = "libc.epoll_wait(poller.fileno(), room, 1, 600_000)"
    assert output(f"under_endless_signals(lambda: {call})") == ["EINTR"]


def test_a_peer_that_exits_raises_no_sigpipe_in_a_write_that_has_begun(output):
    assert output("""
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        for _ in range(20):
            ours, theirs = socket.socketpair()
            if os.fork() == 0:
                theirs.recv(1); os._exit(0)
            theirs.close()
            with contextlib.suppress(ConnectionResetError):
                os.write(ours.fileno(), DATA)
            os.wait()
        print("alive")""") == ["alive"]


def test_a_reset_is_not_taken_for_the_end_of_the_stream(output):
    seen = output("""
        server = socket.create_server(("127.0.0.1", 0))
        ours = socket.create_connection(server.getsockname()); theirs = server.accept()[0]; theirs.send(b"ab")
        receive = lambda: libc.recv(ours.fileno(), room, 6, socket.MSG_WAITALL)
        # A connect() to no address aborts the connection.
        while_woken(receive, lambda: libc.connect(theirs.fileno(), bytes(16), 16) == 0)
        print(errno.errorcode[ctypes.get_errno()] if receive() < 0 else "end")""")
    assert "ECONNRESET" in seen
