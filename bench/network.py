"""Times a download and new connections, bare and under host rules, in network namespaces of the benchmark's own."""

import ctypes
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from statistics import mean
from typing import Optional

from .home import Home, throwaway_home
from .launchers import LAUNCHERS, Kind, Launcher, Programs
from .measure import Series
from .network_hosts import CLIENT, DOWNLOAD_BYTES, GREETING_PORT, SERVER
from .results import Row
from .timing import CommandFailed

ROUNDS = 21
CONNECTIONS = 200
HERE = Path(__file__).parent
CURL = ["curl", "-sS", "-o", "/dev/null", "-w", "%{size_download} %{time_total}", "http://files.bench.test/"]
OWN_CLIENT = [sys.executable, "-IS", str(HERE / "network_client.py")]
ADMIN_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL = 47, 4
ETC = {"resolv.conf": f"nameserver {SERVER}\n", "nsswitch.conf": "hosts: files dns\n"}

NETWORK_LAUNCHERS = (
    LAUNCHERS[0],
    Launcher("no rules", Kind.STILE, "{stile} run --"),
    Launcher("allow", Kind.VARIANT, "{stile} run --allow-host *.bench.test --"),
    Launcher("deny", Kind.VARIANT, "{stile} run --deny-host denied.test --"),
    Launcher("allow, ptrace", Kind.VARIANT, "{stile} run --backend ptrace --allow-host *.bench.test --"),
)

# Seconds by work and by launcher.
Samples = dict[str, dict[str, list[float]]]


def output_of(argv: list[str], home: Home) -> list[str]:
    done = subprocess.run(argv, cwd=home.project, env=home.env, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True)
    if done.returncode != 0 or done.stderr:
        raise CommandFailed(f"{argv[0]} ended with {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout.split()


def time_download(argv: list[str], home: Home) -> float:
    """The time is the client's own, from before its look-up to the last byte."""
    size, seconds = output_of(argv, home)
    if int(size) < DOWNLOAD_BYTES:
        raise CommandFailed(f"the download ended after {size} bytes")
    return float(seconds)


def download(prefix: list[str], home: Home) -> dict[str, float]:
    return {"download by curl": time_download([*prefix, *CURL], home)}


def download_by_recvmsg(prefix: list[str], home: Home) -> dict[str, float]:
    return {"download by `recvmsg`": time_download([*prefix, *OWN_CLIENT, "download"], home)}


def connect(prefix: list[str], home: Home) -> dict[str, float]:
    seconds = output_of([*prefix, *OWN_CLIENT, "connect", str(GREETING_PORT), str(1 + CONNECTIONS)], home)
    first, *rest = map(float, seconds)
    return {"new connection": mean(rest), "a run's first connection": first}


def take_samples(stile: Path, home: Home, rounds: int) -> Samples:
    prefixes = {each.name: each.set_up(Programs(stile, Path()), home) for each in NETWORK_LAUNCHERS}
    samples: Samples = {}
    order = random.Random(0)
    for work in (download, download_by_recvmsg, connect):
        work([], home)
        for _ in range(rounds):
            for name in order.sample(list(prefixes), len(prefixes)):
                for what, seconds in work(prefixes[name], home).items():
                    samples.setdefault(what, {}).setdefault(name, []).append(seconds)
    return samples


def withhold_capabilities() -> None:
    """From the programs that an ordinary user starts from here on, since stile acts otherwise when it has some."""
    words = map(ctypes.c_ulong, (PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
    if ctypes.CDLL(None, use_errno=True).prctl(PR_CAP_AMBIENT, *words) < 0:
        raise OSError(ctypes.get_errno(), "cannot give up the capabilities")


def in_namespaces(stile: Path, home: Home, rounds: int) -> Samples:
    def administer(script: str) -> None:
        subprocess.run(["sh", "-ec", script], cwd=home.path, env={"PATH": ADMIN_PATH}, check=True)

    for name, text in ETC.items():
        home.write(name, text)
        administer(f"mount -n --bind {name} /etc/{name}")
    # The machine's nscd would answer the bare command.
    administer("[ ! -d /run/nscd ] || mount -n -t tmpfs none /run/nscd")
    with subprocess.Popen(["unshare", "--net", sys.executable, "-IS", str(HERE / "network_hosts.py")],
                          env={"PATH": ADMIN_PATH}, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hosts:
        if not hosts.stdout or not hosts.stdout.readline():
            raise CommandFailed("the servers did not start")
        administer(f"ip link set lo up; ip address add {CLIENT}/24 dev near; ip link set near up; "
                   f"ip route add default via {SERVER}")
        withhold_capabilities()
        return take_samples(stile, home, rounds)


def unshare() -> list[str]:
    """An ordinary user keeps its id, with capabilities for setting the namespaces up."""
    return ["unshare", "--net", "--mount", *(["--map-current-user", "--keep-caps"] if os.getuid() else [])]


def why_no_network() -> str:
    """Empty if this machine can run it."""
    trial = subprocess.run([*unshare(), "ip", "link", "add", "type", "veth"], env={"PATH": ADMIN_PATH},
                           capture_output=True, text=True)
    return f"this user cannot make network namespaces and veth: {trial.stderr}" if trial.returncode else ""


def network_rows(stile: Path, parent: Path, rounds: Optional[int]) -> list[Row]:
    with throwaway_home(parent) as home:
        samples: Samples = json.loads(subprocess.check_output(
            [*unshare(), sys.executable, "-B", "-m", __name__, str(stile), str(home.path), str(rounds or ROUNDS)],
            cwd=HERE.parent))
    return [Row(what, [Series(each, seconds[each.name]) for each in NETWORK_LAUNCHERS])
            for what, seconds in samples.items()]


if __name__ == "__main__":
    print(json.dumps(in_namespaces(Path(sys.argv[1]), Home(Path(sys.argv[2])), int(sys.argv[3]))))
