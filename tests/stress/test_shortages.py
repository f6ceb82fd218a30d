"""Too few descriptors, and too little room on the disk."""

import resource
import shlex
from pathlib import Path

import pytest

from harness import snapshot
from watching import GUARDED, check_kept_files

ORIGINAL = "int main(void) { return 0; }\n"
NOT_RECORDED = "stile: this run has no log and cannot be undone, as stile's state folder cannot be written: "


def limit_descriptors(soft, hard):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))}


def test_a_low_soft_limit_binds_only_the_command(home):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    result = home.run(f"ulimit -n; load threads 12 100 {GUARDED}", **limit_descriptors(32, hard))
    assert result.ok().startswith("32\n")
    check_kept_files(home.project, 12)


def test_each_low_hard_limit_fails_closed_and_says_why(home, figure):
    """The supervisor runs out at another step with each limit."""
    outcomes = {}
    for limit in range(6, 65):
        script = f"echo started; echo lost > src/main.c; load scarce 8 10 {GUARDED}"
        result = home.run(script, "--ask", "never", **limit_descriptors(limit, limit))
        outcomes.setdefault(result.status, []).append(limit)
        if result.status != 0:
            assert "Too many open files" in result.err, (limit, result)
        if result.status == 125:
            assert not result.out, limit
        if home.read("src/main.c") != ORIGINAL:
            home.stile("undo")
            is_back = home.read("src/main.c") == ORIGINAL
            assert is_back or NOT_RECORDED + "Too many open files" in result.err, (limit, result)
            home.write("src/main.c", ORIGINAL)
    assert 6 in outcomes[125] and 64 in outcomes[0]
    figure("limits by status: " + ", ".join(f"{status}: {min(at)} to {max(at)}" for status, at in outcomes.items()))


@pytest.mark.parametrize("size", ["size=256k", "size=4m,nr_inodes=80"])
@pytest.mark.parametrize("full_at_start", [False, True])
def test_a_full_disk(home, size, full_at_start):
    """The project and stile's records share a small disk, which only this test's mount namespace sees."""
    enter = ["unshare", "--user", "--map-root-user", "--mount"]
    if home.bare([*enter, "true"]).status != 0:
        pytest.skip("needs user namespaces")
    disk = home.mkdir("~/disk")
    fill = "{ mkdir filler; for i in $(seq 99); do head -c 8k /dev/zero > filler/$i; done; } 2> /dev/null"
    inside = f"echo lost > src/main.c; load scarce 8 20 {GUARDED}; {fill}; load scarce 8 200 {GUARDED}"
    job = home.spawn([*enter, "bash", "-c", f"""
        mount -t tmpfs -o {size} tmpfs {disk} && cp -r $P {disk}/ && cd {disk}/project || exit
        export XDG_STATE_HOME={disk}/state
        {fill if full_at_start else ""}
        echo; read
        {shlex.join(home.run_argv("--", "bash", "-c", inside))} | tail -n 1; echo ${{PIPESTATUS[0]}}; read
        mount --options-mode ignore -o remount,size=16m,nr_inodes=9999 {disk} || exit
        stile log verify; stile undo || stile undo --force; echo undone; read"""])
    project = Path(f"/proc/{job.pid}/root{disk}/project")
    job.read_line()
    before = snapshot(project / ".git", project / ".vscode")
    job.send_line()
    numbers, status = job.read_numbers(), job.read_line()
    assert snapshot(project / ".git", project / ".vscode") == before
    job.send_line()
    said = "\n".join(iter(job.read_line, "undone"))
    restored = (project / "src/main.c").read_text() == ORIGINAL
    result = job.finish(b"\n")
    assert status == "0" and numbers[2] > 0, result.err
    assert "broken" not in said and (full_at_start or said.startswith("ok:")), said
    assert restored or (full_at_start and NOT_RECORDED + "No space left on device" in result.err), said + result.err
    assert "No space left on device" in result.err
