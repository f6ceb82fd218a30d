"""For test_signals_ignored.py: makes one blocking call while a child sends signals, and then lets the call end."""

import ctypes
import errno
import hashlib
import os
import random
import signal
import socket
import struct
import time

libc = ctypes.CDLL(None, use_errno=True)
DATA = os.urandom(1 << 20)
IGNORED = (signal.SIGCHLD, signal.SIGUSR2, signal.SIGWINCH)

# The handler is what has stile trace this process.
signal.signal(signal.SIGUSR1, lambda *_: None)
signal.signal(signal.SIGUSR2, signal.SIG_IGN)


def await_sleep(pid):
    while True:
        time.sleep(0.02)
        with open(f"/proc/{pid}/status") as file:
            status = dict(line.split(":\t", 1) for line in file if ":\t" in line)
        if status["State"].startswith("S") and not int(status["ShdPnd"], 16):
            return


def send(pid, numbers):
    for number in numbers:
        await_sleep(pid)
        os.kill(pid, number)


def while_woken(call, *steps, numbers=IGNORED):
    """The result of `call`, or its error's name. A child sends the signals before each of the `steps` that it takes."""
    parent, (wait, go) = os.getpid(), os.pipe()
    child = os.fork()
    if child == 0:
        os.read(wait, 1)
        for step in steps:
            send(parent, numbers)
            await_sleep(parent)
            assert step() is not False
        os._exit(0)
    os.write(go, b"x")
    result = call()
    result = errno.errorcode[ctypes.get_errno()] if result == -1 else result
    print(result, flush=True)
    assert os.waitpid(child, 0)[1] == 0


def reading(fd, start, end):
    """A step that expects this part of DATA."""
    def step():
        got = b""
        while len(got) < end - start:
            got += os.read(fd, end - start - len(got))
        return got == DATA[start:end]
    return step


def with_time_limit(sock, seconds):
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        sock.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", int(seconds), int(seconds % 1 * 1e6)))
    return sock.fileno()


def under_endless_signals(call):
    parent = os.getpid()
    child = os.fork()
    while child == 0:
        send(parent, IGNORED)
    result = call()
    print(errno.errorcode[ctypes.get_errno()] if result == -1 else result)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def count_short_sends(numbers, rounds):
    """Sends DATA again and again in a storm of signals, and checks that just the bytes that were counted arrive."""
    parent, (ours, theirs) = os.getpid(), socket.socketpair()
    reader = os.fork()
    if reader == 0:
        ours.close()
        digest = hashlib.sha256()
        while part := theirs.recv(random.choice([100, 5000, 70_000])):
            digest.update(part)
        theirs.send(digest.digest())
        os._exit(0)
    sender = os.fork()
    while sender == 0:
        os.kill(parent, random.choice(numbers))
        time.sleep(random.random() * 0.0004 * float(os.environ["PATIENCE"]) ** 2)
    digest, short = hashlib.sha256(), 0
    for _ in range(rounds):
        length, cut = random.randrange(2, 400_000), random.random()
        parts = [DATA[:int(length * cut)], DATA[int(length * cut):length]]
        count = ours.sendmsg(parts) if cut < 0.5 else os.writev(ours.fileno(), parts)
        digest.update(DATA[:count])
        short += count < length
    os.kill(sender, signal.SIGKILL)
    ours.shutdown(socket.SHUT_WR)
    assert ours.recv(32) == digest.digest()
    print(short)
