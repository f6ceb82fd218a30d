"""Signals and deaths in the middle of calls."""

import os
import re

import pytest

from harness import SANITIZED
from watching import ATTEMPTS, GUARDED, check_kept_files, check_undo, watch

KERNEL = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))


def test_a_storm_of_signals_loses_and_repeats_no_call(home, figure):
    run = watch(home, f"load restarted 8 {ATTEMPTS // 1000} {GUARDED}")
    calls, signals, _ = run.numbers[0]
    assert signals > 100
    check_kept_files(home.project, 8)
    check_undo(home, run.result)
    figure(f"storm: {calls} calls, {signals} signals")


@pytest.mark.parametrize("threads", [1, 8])
def test_no_signal_fails_a_call_with_eintr(home, figure, threads):
    wanted = ATTEMPTS * threads // 8
    run = watch(home, f"load interrupted {threads} {wanted} {GUARDED}")
    calls, signals, interrupted = run.numbers[0]
    figure(f"false EINTR, threads {threads}: {interrupted} of {calls} calls, under {signals} signals")
    assert signals >= wanted and interrupted == 0
    check_kept_files(home.project, threads)


@pytest.mark.parametrize("shell", ["busybox sh", "mksh", "dash", "bash"])
def test_a_shell_writes_while_its_jobs_end(home, figure, shell):
    """The commonest signal in an agent's work is SIGCHLD, whose handler in most shells lacks SA_RESTART."""
    rounds = ATTEMPTS // 500
    home.write("jobs", f"""
        i=0
        while [ $i -lt {rounds} ]; do
            : & : &
            for line in 1 2 3 4 5; do echo >> lines; done
            i=$((i + 1))
        done 2> errors
        wait; echo $i""")
    watch(home, f"{shell} jobs")
    lost = 5 * rounds - len(home.read("lines"))
    figure(f"{shell}: {lost} of {5 * rounds} redirections failed while {2 * rounds} jobs ended")
    assert lost == 0 and home.read("errors") == ""


@pytest.mark.skipif(SANITIZED, reason="the sanitizer has a thread of its own")
def test_only_the_supervisor_has_a_short_time_slice(home):
    if "se.slice" not in home.bare("cat /proc/self/sched").out or KERNEL < (6, 12):
        pytest.skip("needs Linux 6.12")
    script = "grep -hE '^(se.slice|prio) ' /proc/self/sched /proc/$PPID/task/*/sched | tr -cd '0-9\\n' | paste - -"
    bare = home.bare(script, preexec_fn=lambda: os.nice(3)).ok().splitlines()[0]
    command, *threads = home.run(script, preexec_fn=lambda: os.nice(3)).ok().splitlines()
    assert command == bare
    assert {tuple(thread.split()) for thread in threads} == {(bare.split()[0], "100000")}


def test_callers_killed_in_mid_call(home, figure):
    rounds = ATTEMPTS // 4000
    run = watch(home, f"load killed 8 {rounds} {GUARDED}", f"mkdir after; cd after; load threads 2 5 ../{GUARDED}")
    assert list(home.project.glob("work-*")), "no caller was ended in the middle of its work"
    check_kept_files(home.project / "after", 2)
    check_undo(home, run.result)
    figure(f"killed: {8 * rounds} processes, supervisor {run.kilobytes[0]} kB afterwards")
