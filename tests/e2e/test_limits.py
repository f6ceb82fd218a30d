"""--max-memory and --max-processes hold for the whole tree, by whichever means this machine has."""

import json

import pytest

from asking import control_fixture  # noqa: F401
from harness import python
from limiting import (EXCESSES, HUNGRY, MANY, MEMORY, PROCESSES, REPLACING, await_end, await_samples,
                      check_ended_by, check_stays_within, means, program)
from netlab import lab_fixture  # noqa: F401
from netlab_clients import allow, machine_fixture  # noqa: F401
from processes import children_of, happens
from serving import objects_in

both_limits = pytest.mark.parametrize("limit", EXCESSES)


def last_listed(home):
    return objects_in(home.stile("log", "list", "--json").ok())[0]


@both_limits
@pytest.mark.parametrize("mode", ["local", "quarantine", "container"])
def test_a_tree_that_passes_a_limit_is_ended(home, limit, mode):
    command, option = EXCESSES[limit]
    result = await_end(home.start(f"({command}); echo went on", *option, "--mode", mode))
    check_ended_by(limit, result)
    assert result.out == ""
    assert result.err == {
        "memory": "stile: the command was ended, as it passed its memory limit of 64M; "
                  "to allow more, run again with --max-memory 128M\n",
        "processes": "stile: the command was ended, as it passed its limit of 6 on processes; "
                     "to allow more, run again with --max-processes 12\n"}[limit]


def test_each_run_of_a_session_has_limits_of_its_own(home):
    options = ("--mode", "container", "--session", "shared", *PROCESSES)
    first = home.start(program("fork(4); rest()"), *options)
    first.read_line()
    check_ended_by("processes", await_end(home.start(MANY, *options)))
    first.finish().ok()


def test_the_log_names_the_limit(home):
    check_ended_by("memory", await_end(home.start(program("kept = hold(100); idle()"), *MEMORY)))
    passed, end = objects_in(home.stile("log", "--json", "--event", "limit", "--event", "exit").ok())
    assert (passed["limit"], passed["max"], end["outcome"], end["limit"]) == ("memory", 64 << 20, "limit", "memory")
    assert "limit on memory, status 137" in home.stile("log").ok()
    assert home.stile("log", "list").ok().split()[1:4] == ["limit", "137", "M"]


@pytest.mark.parametrize("limit, where", [("memory", "inside"), ("processes", "outside")])
def test_background_jobs_are_bound_after_the_run_has_returned(home, limit, where):
    command, option = EXCESSES[limit]
    home.prepare("mkfifo $T/go")
    home.write("$T/job", "#!/bin/bash\nsetsid -f bash -c 'exec < $T/go; read; . $T/work' &> /dev/null").chmod(0o755)
    home.write("$T/work", command)
    home.write(home.settings, {"allow": [str(home.tmp / "job")] * (where == "outside")})
    result = home.run([home.tmp / "job"], *option)
    assert (result.status, result.report["outcome"], result.report["where"]) == (0, "exited", where)
    with open(home.tmp / "go", "w") as go:
        print(file=go, flush=True)
        assert happens(lambda: last_listed(home).get("limit") == limit and not last_listed(home)["live"])
    assert last_listed(home)["outcome"] == "exited"
    assert f"killed for passing the limit on {limit}" in home.stile("log").ok()
    assert happens(lambda: "seal" not in home.stile("log", "verify").ok())


def test_a_retry_outside_is_bound_too(home, control):
    control.start(f'touch "$RO/new" 2> /dev/null || exit 1; {MANY}', *PROCESSES)
    control.answer("retry", "outside")
    result = control.finish()
    check_ended_by("processes", result)
    assert result.report["where"] == "outside"


def test_a_limit_ends_a_command_that_waits_for_an_answer(home, control):
    home.prepare("mkfifo $T/go")
    control.start(f"rm -rf src & read < $T/go; {MANY}", *PROCESSES)
    control.expect("risk")
    home.prepare("echo > $T/go")
    assert happens(lambda: last_listed(home).get("outcome") == "limit")
    assert home.exists("src/main.c")


WITHIN = {
    "pages that forks share": "kept = hold(30); fork(5); rest()",
    "a shared mapping": """
        import mmap
        shared = mmap.mmap(-1, 30 << 20)
        fork(5, lambda: shared.__setitem__(slice(None, None, 4096), b"x" * 7680)); rest()""",
    "a mapped file and reserved addresses": """
        import mmap
        reserved = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)
        with open("sparse", "w+b") as file:
            file.truncate(100 << 20)
            mapped = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        mapped[::4096]; rest()""",
    "threads and zombies": """
        import _thread
        for _ in range(100):
            _thread.start_new_thread(idle, ())
        for _ in range(10):
            os.waitid(os.P_PID, os.posix_spawn("/bin/true", ["true"], {}), os.WEXITED | os.WNOWAIT)
        rest()""",
}


@pytest.mark.parametrize("what", WITHIN)
def test_what_does_not_count(home, what):
    check_stays_within(home.start(program(WITHIN[what]), *MEMORY, *PROCESSES))


@pytest.mark.parametrize("lacks", [[], ["without", "kcmp"]], ids=["kcmp", "no kcmp"])
def test_a_child_of_vfork_does_not_count_its_parents_memory_again(home, lacks):
    home.prepare("mkfifo $T/go")
    spawner = program("""
        kept = hold(40); print(os.getpid(), flush=True)
        await_go = (os.POSIX_SPAWN_OPEN, 0, os.environ["T"] + "/go", os.O_RDONLY, 0)
        os.posix_spawn("/bin/true", ["true"], {}, file_actions=[await_go])""")
    job = home.spawn([*lacks, *home.run_argv(*MEMORY, "-c", spawner)])
    command, = job.read_numbers()
    assert happens(lambda: children_of(command))
    await_samples(command)
    assert job.process.poll() is None
    home.prepare(": > $T/go")
    job.finish().ok()


BEYOND = {
    "shared pages that turn into copies": """
        kept = hold(30); wait, go = os.pipe()
        for _ in range(2):
            if not os.fork():
                os.read(wait, 1); kept[::4096] = b"y" * 7680; idle()
        rest(); os.write(go, b".."); idle()""",
    "shared memory": "import mmap; rest(); kept = mmap.mmap(-1, 100 << 20); kept[::4096] = b'x' * 25600; idle()",
    "a process whose first thread has ended": """
        import _thread, ctypes
        def work():
            rest(); kept = hold(100); idle()
        _thread.start_new_thread(work, ()); ctypes.CDLL(None).pthread_exit(0)""",
}


@pytest.mark.parametrize("what", BEYOND)
def test_what_counts(home, what):
    job = home.start(program(BEYOND[what]), *MEMORY)
    await_samples(*job.read_numbers())
    job.send_line()
    check_ended_by("memory", await_end(job))


def test_threads_have_a_ceiling(home):
    result = await_end(home.start(program("""
        import _thread, contextlib
        _thread.stack_size(1 << 16)
        with contextlib.suppress(RuntimeError):
            for _ in range(1100):
                _thread.start_new_thread(idle, ())
        idle()"""), "--max-processes", "1"))
    check_ended_by("processes", result)
    assert "1056 threads" in result.err


def test_processes_that_keep_replacing_themselves_are_all_caught(home):
    """The fixture fails the test if one is left."""
    check_ended_by("processes", await_end(home.start(program(REPLACING + "fork(20); idle()"), "--max-processes", "20")))


def test_stiles_own_helpers_do_not_count(home, lab, machine):
    check_stays_within(home.start(program("import socket; socket.gethostbyname('good.test'); rest()"),
                                  "--max-processes", "1", *allow("good.test")))
    home.write(".gitignore", "out\n")
    home.write("out/file")
    job = home.start(program("rest(); os.execlp('sh', 'sh', '-c', 'rm -rf out; echo $$; read line || true')"),
                     "--max-processes", "2")
    job.read_line()
    job.send_line()
    check_stays_within(job)
    assert not home.exists("out")


def test_the_settings_give_limits_and_a_project_only_lowers_them(home):
    home.stile("config", "set", "maxMemory", "0.0625 GiB").ok()
    assert home.stile("config", "get", "maxMemory").ok() == "64M\n"
    home.write(".stile.json", {"maxMemory": "1G", "maxProcesses": 6})
    result = await_end(home.start(HUNGRY))
    check_ended_by("memory", result)
    assert 'ignoring "maxMemory"' in result.err
    result = await_end(home.start(MANY, "--max-processes", "100"))
    check_ended_by("processes", result)
    assert f"raise it where it is set: {home.project}/.stile.json:1\n" in result.err


def test_a_model_is_told_to_ask_the_user(home):
    home.stile("config", "set", "maxProcesses", "6").ok()
    advice = home.run(MANY, "--for-mcp").err.partition("ask the user to run: ")[2]
    home.prepare(advice)
    assert home.stile("config", "get", "maxProcesses").ok() == "12\n"


def test_nonsense_is_refused(home):
    for option, value in [("--max-memory", "lots"), ("--max-memory", "200"), ("--max-memory", ""),
                          ("--max-processes", "2.5"), ("--max-processes", "nan"), ("--max-processes", "5x")]:
        result = home.run("touch ran", option, value)
        assert result.status == 125 and result.err.startswith(f"stile: {option} takes ")
    assert home.stile("config", "set", "maxMemory", "lots").status == 125
    assert not home.exists("ran") and json.loads(home.read(home.settings)) == {}


def test_nothing_runs_if_the_limits_cannot_be_kept(home):
    home.write(home.settings, {"allow": ["touch"]})
    result = home.bare(["without", "eventfd", *home.run_argv(*MEMORY, "--", "touch", "ran")])
    assert result.status == 125 and "cannot keep the limits" in result.err and not home.exists("ran")


def test_without_a_cgroup_the_kernel_still_bounds_a_fork_loop(home):
    if means(home)["means"] == "cgroup":
        pytest.skip("needs a machine with no delegated cgroup")
    show = python("import resource; print(resource.getrlimit(resource.RLIMIT_NPROC)[1] % 2**64)")
    given, bounded = int(home.bare(show).ok()), int(home.run(show, *PROCESSES).ok())
    if given < 32768:
        pytest.skip("needs a higher RLIMIT_NPROC")
    assert 8192 < bounded < given


def test_doctor_names_the_means(home):
    found = means(home)
    line, = [line for line in home.stile("doctor").ok().splitlines() if line.startswith("limits ")]
    assert found["means"] in line and (found.get("cgroup") or found["reason"]) in line
