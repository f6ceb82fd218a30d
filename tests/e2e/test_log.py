"""What real runs write to their logs."""

import json
import os
import signal
import stat
import subprocess

import pytest

from asking import REMOVE, SOURCE, stand_in
from asking import control_fixture  # noqa: F401
from harness import python
from processes import BULK_TIME_LIMIT, end_descendants, happens

STATE = "~/.local/state/stile"


def records(home, *events):
    found = map(json.loads, home.stile("log", "--json").ok().splitlines())
    return [record for record in found if not events or record["event"] in events]


def verify(home, result):
    return home.stile("log", "verify", result.report["run"], "--hash", result.report["logHash"]).ok()


@pytest.mark.parametrize("audit, more", [("decisions", []), ("writes", ["write"]), ("all", ["read", "write"])])
def test_levels(home, audit, more):
    result = home.run(f"cat {SOURCE} > copy; touch $RO/new; exit 3", "--audit", audit, "--retry", "never")
    found = records(home)
    assert {record["event"] for record in found} == {"start", "exec", "deny", "exit", *more}
    start, end = found[0], found[-1]
    assert (start["run"], start["audit"], start["cwd"]) == (result.report["run"], audit, str(home.project))
    assert (end["event"], end["status"], end["hash"]) == ("exit", 3, result.report["logHash"])
    shell, cat, touch = (record for record in found if record["event"] == "exec")
    assert cat["argv"] == ["cat", SOURCE] and cat["ppid"] == touch["ppid"] == shell["pid"]
    seen = {(record["event"], record.get("pid"), record.get("path")) for record in found}
    assert ("deny", touch["pid"], str(home.documents / "new")) in seen
    assert (("write", cat["pid"], str(home.project / "copy")) in seen) == ("write" in more)
    assert (("read", cat["pid"], str(home.project / SOURCE)) in seen) == ("read" in more)
    assert "note" not in verify(home, result)
    assert f"\n  [{touch['pid']}] touch {home.documents}/new\n" in home.stile("log").ok()


def test_an_exec_from_any_thread_is_logged_under_its_process(home):
    out = home.run(python("""
        import os, threading
        print(os.getpid(), os.getppid(), flush=True)
        threading.Thread(target=os.execv, args=('/bin/true', ['true'])).start()""")).ok()
    last = records(home, "exec")[-1]
    assert (last["argv"], f"{last['pid']} {last['ppid']}\n") == (["true"], out)


def test_a_slow_exec_record_is_there_and_comes_before_what_the_program_did(home):
    """The program starts before its record is written, and masking these words takes longer than it runs."""
    words = "$(seq 50000)"
    result = home.run(f'sh -c \': > "$RO/new"\' sh {words}; exec /bin/true {words}', "--retry", "never")
    found = [(record["event"], len(record.get("argv", ()))) for record in records(home, "exec", "deny", "exit")]
    expected = [("exec", 50004), ("deny", 0), ("exec", 50001), ("exit", 0)]
    assert [each for each in found if each[1] not in (2, 3)] == expected
    assert "note" not in verify(home, result)


def test_files_are_private_and_hold_no_secret(home, control):
    home.env["PLAIN"] = "from-the-environment"
    control.start("TOKEN=hunter2 /bin/true --password hunter2; rm -rf src https://me:hunter2@example.com", umask=0)
    control.answer("risk", "skip")
    control.finish()
    log, = home.expand(STATE).glob("runs/*/log.jsonl")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (log, *log.parents[:3])] == [0o600, 0o700, 0o700, 0o700]
    assert "hunter2" not in log.read_text() and "from-the-environment" not in log.read_text()
    assert ["/bin/true", "--password", "***"] in [record["argv"] for record in records(home, "exec")]


def test_questions_and_who_answered(home, control):
    control.start(REMOVE)
    control.answer("risk", "skip")
    control.finish()
    question, answer, end = records(home, "question", "answer", "exit")
    assert (question["kind"], question["argv"], end["outcome"]) == ("risk", REMOVE, "skipped")
    assert (answer["id"], answer["choice"]) == (question["id"], "skip") and "control" in answer["by"]
    home.run(REMOVE)
    assert [record["by"] for record in records(home, "answer")] == ["nobody"]


def test_an_allowlisted_command(home):
    stand_in(home, "deploy")
    home.write(home.settings, {"allow": ["deploy"]})
    result = home.run(["deploy", "--token=hunter2"])
    assert result.ok() == "outside\n" and verify(home, result)
    assert [(record["event"], record.get("where"), record.get("argv")) for record in records(home)[1:]] == [
        ("exec", "outside", ["deploy", "--token=***"]), ("exit", "outside", None)]


@pytest.mark.parametrize("choice, where", [("grant", None), ("outside", "outside")])
def test_a_retried_command(home, control, choice, where):
    control.start("echo new > $RO/file")
    control.answer("retry", choice)
    result = control.finish()
    found = records(home)
    assert [record["event"] for record in found] == ["start", "exec", "deny", "question", "answer", "exec", "exit"]
    assert (found[5].get("where"), found[6]["status"]) == (where, 0) and verify(home, result)
    assert home.stile("log").ok().count("\n[") == 2


def test_following_a_run_and_its_background_job(home):
    job = home.start("echo ready; read; { read; /bin/true late; } <&0 >&- 2>&- &")
    assert job.read_line() == "ready"
    assert "live" in home.stile("log", "list").ok() and "still live" in home.stile("log", "verify").ok()
    follower = home.spawn([home.program, "log", "--follow", "--event", "exec", "--event", "exit"])
    assert "bash" in follower.read_line()
    job.send_line()
    assert "status 0" in follower.read_line()
    job.send_line()
    assert follower.finish().ok().endswith("/bin/true late\n")
    assert verify(home, job.finish()).splitlines()[1:] == ["note: the given hash covers the first 3 records"]


def test_the_log_of_a_killed_run_is_valid(home):
    job = home.start("for ((n = 0; ; n++)); do : > file$n; ((n == 20)) && echo going; done", "--audit", "writes")
    assert job.read_line() == "going"
    os.killpg(job.pid, signal.SIGKILL)
    job.finish()
    assert end_descendants(wait=True) == []
    assert "killed" in home.stile("log", "verify").ok() and "killed" in home.stile("log").ok()
    made = sorted(home.project.glob("file*"), key=lambda path: int(path.name[4:]))
    assert {str(path) for path in made[:-1]} <= {record["path"] for record in records(home, "write")}


def test_only_the_first_refusals_are_logged_by_default(home):
    home.run("for ((n = 0; n < 10005; n++)); do : > $RO/$n; done 2>/dev/null; true", time_limit=BULK_TIME_LIMIT).ok()
    *denials, end = records(home, "deny", "exit")
    assert (len(denials), end["denialsOmitted"]) == (10000, 5)


@pytest.mark.parametrize("audit, status", [("decisions", 0), ("writes", 125), ("all", 125)])
def test_a_log_that_cannot_be_opened(home, audit, status):
    home.write(f"{STATE}/runs")
    result = home.run("echo > ran", "--audit", audit, "--no-undo")
    assert (result.status, home.exists("ran")) == (status, not status) and "log" in result.err


@pytest.fixture
def small_disk(home):
    state = home.mkdir(STATE)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16k", "tmpfs", state], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield
    assert happens(lambda: subprocess.run(["umount", state], capture_output=True).returncode == 0)


@pytest.mark.root
@pytest.mark.parametrize("audit", ["decisions", "writes"])
def test_a_disk_that_fills_up(home, small_disk, audit):
    script = f"/bin/true {'$PAD ' * 20}; echo > late; /bin/echo ran"
    home.env["PAD"] = "x" * 1000
    result = home.run(script, "--audit", audit, "--no-undo")
    goes_on = audit == "decisions"
    assert (home.exists("late"), result.out == "ran\n") == (goes_on, goes_on) and "No space left" in result.err
    assert verify(home, result) and "ended early" in home.stile("log").ok()
