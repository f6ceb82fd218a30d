"""For test_signals.py: makes trapped calls by way of the C library, which does not retry, while signals keep coming."""

import ctypes
import errno
import mmap
import os
import signal
import socket
import struct
import threading
import time

libc = ctypes.CDLL(None, use_errno=True)
PATIENCE = float(os.environ.get("PATIENCE", 1))
ROUNDS = int(300 / max(PATIENCE, 1))
# How many calls have returned, as a byte that the sender of signals shares.
progress = mmap.mmap(-1, 1)


def handle(number):
    """Python installs each handler without SA_RESTART."""
    signal.signal(number, lambda *_: None)


def check(result, name):
    if result < 0:
        os.write(2, f"{name}: {errno.errorcode[ctypes.get_errno()]}\n".encode())
        os._exit(1)
    progress[0] = (progress[0] + 1) % 256
    return result


def work():
    """Each call is made again with the same registers, as a loop in C does."""
    name = f"made-{threading.get_native_id()}".encode()
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    empty_message, reading, pinning = bytes(56), bytes(24), struct.pack("3Q", os.O_PATH, 0, 0)
    for _ in range(ROUNDS):
        check(libc.mkdir(name, 0o755), "mkdir")
        check(libc.rmdir(name), "rmdir")
        for _ in range(2):
            os.close(check(libc.open(b"/dev/null", os.O_WRONLY), "open of /dev/null"))
        for how in (reading, reading, pinning):
            os.close(check(libc.syscall(437, -100, b"src/main.c", how, ctypes.c_size_t(24)), "openat2"))
        fd = check(libc.open(name, os.O_RDWR | os.O_CREAT, 0o644), "open")
        check(libc.ftruncate(fd, 0), "ftruncate")
        os.close(fd)
        check(libc.unlink(name), "unlink")
        check(libc.sendmsg(ours.fileno(), empty_message, 0), "sendmsg")
        theirs.recv(1)


def in_storm(number, function=work):
    """Runs `function` while a child sends the signal to each thread in turn, and prints how many it sent."""
    target, (over, going) = os.getpid(), os.pipe()
    sender = os.fork()
    if sender == 0:
        os.close(going)
        os.set_blocking(over, False)
        send_until_closed(over, target, number)
    function()
    os.close(going)
    os.waitpid(sender, 0)


def send_until_closed(over, target, number):
    """A machine that is too slow for the signals would never get to a call, so they slow down until it does."""
    sent, stalls, seen = 0, 0, 0
    while True:
        stalls, seen = stalls + 1 if progress[0] == seen else 0, progress[0]
        for tid in os.listdir(f"/proc/{target}/task"):
            sent += libc.tgkill(target, int(tid), number) == 0
        time.sleep(0.0002 * min(1 + stalls, 20) * PATIENCE)
        try:
            os.read(over, 1)
            os.write(1, b"%d\n" % sent)
            os._exit(0)
        except BlockingIOError:
            pass


def start_threads(function, count=3):
    threads = [threading.Thread(target=function) for _ in range(count)]
    for thread in threads:
        thread.start()
    return threads


def join(threads):
    for thread in threads:
        thread.join()


def tracer():
    with open("/proc/thread-self/status") as status:
        return int(next(line for line in status if line.startswith("TracerPid")).split()[1])


def interrupted(call):
    """The name of the error with which a timer's handler ends a call that would wait for good."""
    handle(signal.SIGALRM)
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    result = call()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return errno.errorcode[ctypes.get_errno()] if result < 0 else "ok"
