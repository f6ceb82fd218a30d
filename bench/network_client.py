"""What runs in the sandbox for the network's benchmark.

    network_client.py connect PORT COUNT   connects to so many new hosts, and prints the seconds of each
    network_client.py download             reads the download by recvmsg, and prints its bytes and seconds
"""

import socket
import sys
import time

# As much as curl asks for.
READ_BYTES = 100 << 10


def connect(port: str, count: str) -> None:
    seconds = []
    for number in range(int(count)):
        start = time.perf_counter()
        with socket.create_connection((f"host-{number}.bench.test", int(port))) as connection:
            seconds.append(time.perf_counter() - start)
            if connection.recv(1) != b"!":
                sys.exit("another server has answered")
    print(*seconds)


def download() -> None:
    buffers, total, start = [bytearray(READ_BYTES)], 0, time.perf_counter()
    with socket.create_connection(("files.bench.test", 80)) as connection:
        connection.send(b"GET / HTTP/1.0\r\n\r\n")
        while length := connection.recvmsg_into(buffers)[0]:
            total += length
    print(total, time.perf_counter() - start)


if __name__ == "__main__":
    # Python loads its codec for names, and glibc its settings, at the first look-up.
    socket.getaddrinfo("localhost", None)
    if sys.argv[1] == "connect":
        connect(*sys.argv[2:])
    else:
        download()
