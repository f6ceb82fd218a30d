#!/usr/bin/python3 -IS
"""Listens on loopback until it is ended. Prints its process id and its ports, and then lets go of its streams.

Its words: tcp, udp, tcp6 and udp6 each open a port; `daemon` leaves its parent and its session; `deaf` ignores
SIGTERM; `tidy` writes the file `tidied` when it gets that, and exits with status 1. Others mean nothing.
"""

import os
import signal
import socket
import sys

KINDS = {
    "tcp": (socket.AF_INET, socket.SOCK_STREAM, "127.0.0.1"),
    "udp": (socket.AF_INET, socket.SOCK_DGRAM, "127.0.0.1"),
    "tcp6": (socket.AF_INET6, socket.SOCK_STREAM, "::1"),
    "udp6": (socket.AF_INET6, socket.SOCK_DGRAM, "::1"),
}


def listen(family, kind, address):
    made = socket.socket(family, kind)
    made.bind((address, 0))
    if kind == socket.SOCK_STREAM:
        made.listen(64)
    return made


def tidy(*_):
    with open("tidied", "w") as file:
        file.write("yes\n")
    os._exit(1)


if "daemon" in sys.argv:
    if os.fork():
        os._exit(0)
    os.setsid()
if "deaf" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "tidy" in sys.argv:
    signal.signal(signal.SIGTERM, tidy)
sockets = [listen(*KINDS[word]) for word in sys.argv if word in KINDS]
print(os.getpid(), *(made.getsockname()[1] for made in sockets), flush=True)
os.closerange(0, 3)
while True:
    signal.pause()
