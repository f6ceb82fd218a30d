"""What netlab.py runs inside its namespaces. It sends descriptors back over the socket on its standard input.

    netlab_setup.py build FOLDER           in new namespaces: fits them out, and sends them
    netlab_setup.py sockets FAMILY TYPE    in a network namespace: sends new sockets of it
"""

import ctypes
import os
import socket
import subprocess
import sys

CLONE_NEWNET = 0x40000000
BATCH = 16
ETC_FILES = ("resolv.conf", "hosts", "nsswitch.conf")
HERE4, HERE6 = "192.0.2.100", "2001:db8::100"
REMOTE4 = [*(f"192.0.2.{n}" for n in (1, 2, 3, 4, 53, 54)), "198.51.100.1", "169.254.7.7"]
REMOTE6 = [*(f"2001:db8::{n}" for n in (1, 2, 3, 4, 53, 54)), "2001:db8:1::1"]
HAS_IPV6 = os.path.exists("/proc/net/if_inet6")
SETTINGS = {"ipv6/conf/default/accept_dad": 0, "ipv4/tcp_fastopen": 0x607, "ipv4/icmp_ratelimit": 0,
            "ipv6/icmp/ratelimit": 0}

libc = ctypes.CDLL(None, use_errno=True)


def check(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def open_namespace(kind):
    return os.open(f"/proc/self/ns/{kind}", os.O_RDONLY)


def ip(*commands):
    lines = [line for line in commands if HAS_IPV6 or "::" not in line]
    subprocess.run(["ip", "-batch", "-"], input="\n".join(lines).encode(), check=True)


def tune(settings):
    for name, value in settings.items():
        if os.access(f"/proc/sys/net/{name}", os.W_OK):
            with open(f"/proc/sys/net/{name}", "w") as file:
                file.write(str(value))


def add_addresses(device, four, six):
    return [*(f"address add {address}/24 dev {device}" for address in four),
            *(f"address add {address}/64 dev {device} nodad" for address in six)]


def build_networks():
    """The local network namespace and the remote one. Without veth they are the same."""
    local = open_namespace("net")
    tune(SETTINGS)
    check(libc.unshare(CLONE_NEWNET))
    remote = open_namespace("net")
    # A router says at once that an address is unreachable.
    tune({**SETTINGS, "ipv4/ip_forward": 1, "ipv6/conf/all/forwarding": 1})
    try:
        ip(f"link add name far type veth peer name near netns /proc/{os.getpid()}/fd/{local}")
    except subprocess.CalledProcessError:
        check(libc.setns(local, CLONE_NEWNET))
        ip("link set lo up", *(f"address add {address} dev lo" for address in (HERE4, HERE6, *REMOTE4, *REMOTE6)))
        return [local]
    ip("link set lo up", "link set far up", *add_addresses("far", REMOTE4, REMOTE6))
    check(libc.setns(local, CLONE_NEWNET))
    ip("link set lo up", "link set near up", *add_addresses("near", [HERE4], [HERE6]),
       f"route add default via {REMOTE4[0]}", f"route add default via {REMOTE6[0]}")
    return [local, remote]


def mount_files(folder):
    """The lab's /run also hides the machine's own nscd and systemd-resolved."""
    targets = {name: os.path.realpath(f"/etc/{name}") for name in ETC_FILES}
    subprocess.run(["mount", "-n", "--rbind", f"{folder}/run", "/run"], check=True)
    for name, target in targets.items():
        if target.startswith("/run/"):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            open(target, "w").close()
        subprocess.run(["mount", "-n", "--bind", f"{folder}/{name}", target], check=True)


def main(action, *args):
    if action == "build":
        mount_files(*args)
        descriptors = [open_namespace("user"), open_namespace("mnt"), *build_networks()]
    else:
        descriptors = [socket.socket(*map(int, args)).detach() for _ in range(BATCH)]
    socket.send_fds(socket.socket(fileno=0), [b"."], descriptors)


if __name__ == "__main__":
    main(*sys.argv[1:])
