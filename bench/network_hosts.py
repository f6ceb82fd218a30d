"""network_hosts.py: the benchmark's remote machine, with a name server and a web server that say the same to everyone.

It runs in a new network namespace, and joins that by a veth pair to its parent's. It prints a line once it listens, and
ends when its standard input does.
"""

import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading

CLIENT, SERVER = "192.0.2.100", "192.0.2.1"
GREETING_PORT = 81
DOWNLOAD_BYTES = 1 << 30
BLOCK_BYTES = 16 << 20
TYPE_A = b"\0\1"


def serve_names(server: socket.socket) -> None:
    while True:
        query, client = server.recvfrom(512)
        end = query.index(0, 12) + 5
        records = []
        if query[end - 4:end - 2] == TYPE_A:
            records.append(struct.pack("!3HIH4s", 0xc00c, 1, 1, 0, 4, socket.inet_aton(SERVER)))
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
        server.sendto(header + query[12:end] + b"".join(records), client)


def serve_downloads(server: socket.socket) -> None:
    with tempfile.TemporaryFile() as block:
        block.write(bytes(BLOCK_BYTES))
        block.flush()
        while True:
            with server.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % DOWNLOAD_BYTES)
                for _ in range(DOWNLOAD_BYTES // BLOCK_BYTES):
                    connection.sendfile(block, 0)


def serve_greetings(server: socket.socket) -> None:
    while True:
        with server.accept()[0] as connection:
            connection.send(b"!")


def main() -> None:
    subprocess.run(["sh", "-ec", f"ip link add name far type veth peer name near netns {os.getppid()}; "
                                 f"ip address add {SERVER}/24 dev far; ip link set far up"], check=True)
    names = socket.socket(type=socket.SOCK_DGRAM)
    names.bind((SERVER, 53))
    for serve, server in ((serve_names, names), (serve_downloads, socket.create_server((SERVER, 80))),
                          (serve_greetings, socket.create_server((SERVER, GREETING_PORT)))):
        threading.Thread(target=serve, args=(server,), daemon=True).start()
    print(flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
