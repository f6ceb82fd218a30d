"""What a delegated cgroup adds to the limits. The guests of `./dev kernels` have one."""

import os
import signal
from pathlib import Path

import pytest

from harness import give_to_user
from limiting import HUNGRY, MEMORY, PROCESSES, REPLACING, await_end, check_ended_by, means, program
from processes import happens, is_gone, parent_of

MOUNT = Path("/sys/fs/cgroup")
OWN_CGROUP = f"{MOUNT}$(sed -n s/^0:://p /proc/self/cgroup)"


@pytest.fixture
def delegated(home):
    found = means(home)
    if found["means"] != "cgroup":
        pytest.skip(f"needs a delegated cgroup: {found['reason']}")
    return Path(found["cgroup"])


@pytest.fixture
def callers(home, delegated):
    """An empty cgroup, and the words that start a program in it."""
    path = delegated / f"stile-test-{os.getpid()}"
    path.mkdir()
    give_to_user(path / "cgroup.procs")
    yield path, ["sh", "-c", 'echo 0 > "$0/cgroup.procs" && exec "$@"', path]
    assert happens(lambda: "populated 0" in (path / "cgroup.events").read_text())
    path.rmdir()


def cgroup_of(pid):
    return MOUNT / Path(f"/proc/{pid}/cgroup").read_text().partition("0::/")[2].strip()


def number_in(path):
    return int(path.read_text())


def test_only_the_command_is_in_a_cgroup_of_its_own_and_cannot_change_it(home, delegated):
    job = home.start('echo $$; read cgroup; echo max > "$cgroup/memory.max"; echo 0 > "$cgroup/../cgroup.procs";'
                     'rawcall clone3 0 0; read', *MEMORY, *PROCESSES)
    command, = job.read_numbers()
    own = cgroup_of(command)
    assert own.parent == delegated and cgroup_of(parent_of(command)) == cgroup_of(os.getpid()) != own
    job.send_line(str(own))
    assert job.read_numbers() == [-38]
    values = [number_in(own / name) for name in ("memory.max", "memory.swap.max", "memory.oom.group", "pids.max")]
    assert values == [64 << 20, 0, 1, 1024 + 6 * 32] and cgroup_of(command) == own
    assert len(job.finish().denials) == 2 and not own.exists()


@pytest.mark.parametrize("mode", ["local", "quarantine", "container"])
def test_the_kernel_counts_what_no_sample_sees(home, delegated, mode):
    unmapped = program("fd = os.memfd_create('x'); [os.write(fd, bytes(1 << 20)) for _ in range(100)]; print('done')")
    result = home.run(unmapped, *MEMORY, "--mode", mode)
    check_ended_by("memory", result)
    assert result.out == ""


def test_it_counts_processes_however_short_their_lives(home, delegated):
    check_ended_by("processes", await_end(home.start(program(REPLACING + "idle()"), "--max-processes", "4")))


@pytest.mark.parametrize("mode", ["local", "container"])
def test_the_cgroup_goes_with_the_last_background_job(home, delegated, mode):
    with open(home.write("$T/name", ""), "w") as name:
        job = home.start("cat /proc/self/cgroup; cat <&0 &> /dev/null &", *MEMORY, "--mode", mode, stdout=name)
    assert happens(lambda: job.process.poll() == 0)
    own = MOUNT / home.read("$T/name").partition("0::/")[2].strip()
    assert own.parent == delegated and own.exists()
    job.finish()
    assert happens(lambda: not own.exists())


def test_a_later_run_removes_what_a_killed_supervisor_left(home, delegated):
    job, other = (home.start("cat <&0 &> /dev/null & echo $!", *MEMORY) for _ in range(2))
    (orphan,), (live,) = job.read_numbers(), other.read_numbers()
    assert happens(lambda: job.process.poll() == 0)
    left, supervisor = cgroup_of(orphan), parent_of(orphan)
    os.kill(supervisor, signal.SIGKILL)
    assert happens(lambda: is_gone(supervisor))
    job.finish()
    assert happens(lambda: is_gone(orphan))
    assert happens(lambda: home.run("true", *MEMORY).status == 0 and not left.exists())
    assert cgroup_of(live).exists()
    other.finish()


def test_a_command_outside_that_lifts_its_cgroups_limit_is_still_bound(home, delegated):
    lifter = home.write("$T/lifter", f"""#!/bin/bash
        echo max > "{OWN_CGROUP}/memory.max" && echo lifted\n{HUNGRY}""")
    lifter.chmod(0o755)
    home.write(home.settings, {"allow": [str(lifter)]})
    result = await_end(home.start([lifter], *MEMORY))
    check_ended_by("memory", result)
    assert result.out == "lifted\n"


def test_a_run_stays_under_the_callers_own_limits(home, callers):
    path, enter = callers
    show = [*enter, *home.run_argv(*MEMORY, "-c", f'cd "{OWN_CGROUP}"; pwd; cat pids.max')]
    (path / "pids.max").write_text("5000")
    moved_to, tasks = home.bare(show).ok().split()
    assert moved_to != str(path) and tasks == "5000"
    (path / "memory.max").write_text("1G")
    assert home.bare(show).ok().split()[0] == str(path)
    assert f"memory.max of {path}" in means(home, *enter)["reason"]
    assert await_end(home.spawn([*enter, *home.run_argv(*MEMORY, "-c", HUNGRY)])).status == 137
