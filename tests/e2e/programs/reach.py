"""reach.py TARGET...: greets each of the lab's servers, and prints a line for each.

A target is "WAY HOST PORT [FAMILY [HEX]]". WAY is a key of WAYS, and FAMILY one of FAMILIES. The line is the server's
answer, `no-name`, or the name of an error. With HEX, that is sent, and the answer is printed in hex too. An answer that
does not seem to come from where the message went is followed by ` from ADDRESS`.
"""

import ctypes
import errno
import select
import socket
import struct
import sys

TCP_FASTOPEN_CONNECT = 30
FAMILIES = {"4": socket.AF_INET, "6": socket.AF_INET6, "mapped": socket.AF_INET, "any": socket.AF_UNSPEC}

libc = ctypes.CDLL(None, use_errno=True)


def check(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")


def pack_address(address, family):
    head = struct.pack("H", family) + struct.pack("!H", address[1])
    if len(address) == 2:
        return head + socket.inet_aton(address[0]) + bytes(8)
    return head + bytes(4) + socket.inet_pton(socket.AF_INET6, address[0]) + bytes(4)


def connect(client, address, data):
    client.connect(address)
    client.send(data)


def connect_without_blocking(client, address, data):
    client.setblocking(False)
    if (error := client.connect_ex(address)) not in (0, errno.EINPROGRESS):
        raise OSError(error, "")
    select.select([], [client], [])
    client.setblocking(True)
    client.send(data)


def connect_at_first_write(client, address, data):
    client.setsockopt(socket.IPPROTO_TCP, TCP_FASTOPEN_CONNECT, 1)
    connect(client, address, data)


def send_many(client, address, data):
    name = ctypes.create_string_buffer(pack_address(address, client.family))
    text = ctypes.create_string_buffer(data)
    vector = ctypes.create_string_buffer(struct.pack("PN", ctypes.addressof(text), len(data)))
    message = struct.pack("PIPNPNi0PI0P", ctypes.addressof(name), len(name) - 1, ctypes.addressof(vector), 1, *[0] * 4)
    check(libc.sendmmsg(client.fileno(), ctypes.create_string_buffer(message), 1, 0))


def send_without_family(client, address, data):
    """An IPv4 socket takes AF_UNSPEC for AF_INET here."""
    name = pack_address(address, socket.AF_UNSPEC)
    check(libc.sendto(client.fileno(), data, len(data), 0, name, len(name)))


TCP, UDP = socket.SOCK_STREAM, socket.SOCK_DGRAM
WAYS = {
    "tcp": (TCP, connect),
    "tcp-nonblocking": (TCP, connect_without_blocking),
    "fastopen-connect": (TCP, connect_at_first_write),
    "fastopen-sendto": (TCP, lambda client, address, data: client.sendto(data, socket.MSG_FASTOPEN, address)),
    "fastopen-sendmsg": (TCP, lambda client, address, data: client.sendmsg([data], [], socket.MSG_FASTOPEN, address)),
    "udp": (UDP, connect),
    "sendto": (UDP, lambda client, address, data: client.sendto(data, address)),
    "sendmsg": (UDP, lambda client, address, data: client.sendmsg([data[:1], data[1:]], [], 0, address)),
    "sendmmsg": (UDP, send_many),
    "sendto-unspec": (UDP, send_without_family),
}


def reach(way, host, port, family="4", message=None):
    kind, send = WAYS[way]
    domain, _, _, _, address = socket.getaddrinfo(host.encode(), int(port), FAMILIES[family], kind)[0]
    if family == "mapped":
        domain, address = socket.AF_INET6, (f"::ffff:{address[0]}", address[1], 0, 0)
    with socket.socket(domain, kind) as client:
        send(client, address, bytes.fromhex(message) if message else b"hello")
        if way == "sendmsg":
            answer, _, _, source = client.recvmsg(65536)
        else:
            answer, source = client.recvfrom(65536)
    line = answer.hex() if message else answer.decode().strip()
    return line if kind == TCP or source == address else f"{line} from {source[0]}"


def outcome(target):
    try:
        return reach(*target.split())
    except socket.gaierror as error:
        return "no-name" if error.errno in (socket.EAI_NONAME, socket.EAI_NODATA) else "look-up-failed"
    except OSError as error:
        return errno.errorcode[error.errno]


if __name__ == "__main__":
    for each in sys.argv[1:]:
        print(outcome(each), flush=True)
