"""What keeps the daemons off the machine, and the check that they stayed off it."""

import os
import subprocess

import pytest
from daemons import DEBIAN, ENVIRONMENT, TOP, run

# Each is made in namespaces of the test's own.
CHANGES = {
    "network": "ip link add new type bridge",
    "firewall": "nft add table inet new",
    "sysctls": "echo 33 >/proc/sys/net/ipv4/ip_default_ttl",
    "cgroups": "mkdir $(findmnt -lnt cgroup,cgroup2 -o TARGET | head -1)/new",
    "mounts": "mount -t tmpfs new /run",
    "processes": f"{DEBIAN}/usr/bin/tini -s -- sh -c 'echo >/run/up; exec sleep infinity' & read -r _ </run/up",
}

# The real cgroups are covered, so that the change is made to a stand-in.
SCRIPT = """
    set -e
    mount -t tmpfs run /run
    mkfifo /run/up
    mount -t tmpfs stand-in $(findmnt -lnt cgroup,cgroup2 -o TARGET | head -1)
    before=$("$1")
    eval "$2"
    diff <(echo "$before") <("$1")
"""


def compare_around(change):
    return subprocess.run(
        ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "bash", "-c", SCRIPT, "-",
         TOP / "scripts/lib/machine_state.sh", change],
        env={**ENVIRONMENT, "STILE_TEST_ENGINES": os.environ["STILE_TEST_ENGINES"]}, capture_output=True, text=True)


@pytest.mark.parametrize("part", CHANGES)
def test_the_check_sees_a_change(part):
    compared = compare_around(CHANGES[part])
    assert f"> {part}: " in compared.stdout, compared.stderr


def test_the_cgroups_and_the_shared_sysctls_are_read_only():
    hierarchies = run("findmnt", "-lnt", "cgroup,cgroup2", "-o", "TARGET").stdout.split()
    assert hierarchies
    for path in [*hierarchies, "/sys", "/proc/sys/kernel", "/proc/sys/vm", "/proc/sys/fs"]:
        assert os.statvfs(path).f_flag & os.ST_RDONLY, path
