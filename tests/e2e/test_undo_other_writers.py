"""Undo beside other writers: the user, servers, background jobs and retries."""

import os
import signal
import time

import pytest

from asking import control_fixture  # noqa: F401
from harness import python
from processes import end_descendants, happens
from undoing import ORIGINAL, SOURCE, Puppet, await_notes, await_watch, kept_files, refused, runs, tree

EDITS = {"append": "echo mine >> {0}", "overwrite": "echo mine > {0}", "save": "echo mine > ~/draft; mv ~/draft {0}"}
each_edit = pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)


def check_edit_survives(home, path):
    assert path in refused(home.stile("undo")) and "mine" in home.read(path)


def test_what_was_written_to_a_file_that_the_run_changed_and_deleted_is_kept(home):
    writer = Puppet(home).start_outside()
    writer.do(f"exec 7>> {SOURCE}")
    home.run(f"echo run >> {SOURCE}; rm {SOURCE}").ok()
    assert f"open for writing: {SOURCE}: process {writer.job.pid} (bash)" in refused(home.stile("undo"))
    writer.do("echo mine >&7")
    writer.end()
    assert "that version is in" in refused(home.stile("undo"))
    place = home.stile("undo", "--force").err.split("that version is in ")[1].strip()
    assert (home.read(SOURCE), home.read(place)) == (ORIGINAL, ORIGINAL + "run\nmine\n")


@pytest.mark.parametrize("hold", ["exec 7>> {0}", "exec 7<> {0}"])
def test_a_new_file_in_use_is_not_removed_even_by_force(home, hold):
    home.run(f"echo run > new; sed -i s/0/1/ {SOURCE}").ok()
    writer = Puppet(home).start_outside()
    writer.do(f"{hold.format('new')}; exec 8>> {SOURCE}")
    assert "open for writing: new" in refused(home.stile("undo"))
    result = home.stile("undo", "--force")
    assert result.status == 1 and f"process {writer.job.pid} (bash) has it open" in result.err and home.exists("new")
    writer.do("echo mine >&8")
    writer.end()
    assert home.read(SOURCE) == ORIGINAL + "mine\n"


def test_a_mapping_counts_as_use_and_reading_does_not(home):
    home.run(f"echo run > {SOURCE}").ok()
    reader = home.spawn(python(f"""
        import ctypes
        file = open("{SOURCE}")
        print(flush=True); input()
        fd = os.open("{SOURCE}", os.O_RDWR)
        ctypes.CDLL(None).mmap(0, 4, 3, 1, fd, 0); os.close(fd)
        print(flush=True); input()"""))
    reader.read_line()
    home.stile("undo").ok()
    reader.send_line()
    reader.read_line()
    assert "open for writing" in refused(home.stile("redo"))
    reader.finish(b"\n").ok()


@each_edit
@pytest.mark.parametrize("first", [f"echo run > {SOURCE}", f"echo run > {SOURCE}; ln {SOURCE} twin; sleep 0.3"])
def test_an_edit_while_a_background_job_lives(home, edit, first):
    job = Puppet(home).start_in_background(first)
    home.prepare(edit.format(SOURCE))
    job.end()
    check_edit_survives(home, SOURCE)


@each_edit
@pytest.mark.parametrize("start", [Puppet.start_in_background, Puppet.start_in_foreground])
@pytest.mark.parametrize("path", [SOURCE, "new"])
def test_an_edit_of_what_a_run_wrote_a_while_ago(home, edit, start, path):
    job = start(Puppet(home))
    job.do(f"echo run > {path}")
    await_notes(job.run)
    home.prepare(edit.format(path))
    job.end()
    check_edit_survives(home, path)


@each_edit
def test_an_edit_of_a_file_that_a_background_job_has_open(home, edit):
    job = Puppet(home).start_in_background("echo first > log; exec 7>> log")
    await_watch(job.supervisor, home.expand("log"))
    home.prepare(edit.format("log"))
    # A file that has lost its name is noticed only when the job closes it.
    assert "mv" in edit or happens(lambda: b"\0F. " in (job.run / "undo").read_bytes())
    job.do("echo run >&7")
    job.end()
    check_edit_survives(home, "log")


def test_the_closes_of_a_file_do_not_count_against_the_next_one_of_its_name(home):
    before, shell = tree(home.project), Puppet(home).start_in_foreground()
    shell.do("exec 7> temporary; echo first >&7")
    await_watch(shell.supervisor, home.expand("temporary"))
    shell.do("exec 7>&-; mv temporary saved; : >> saved; echo second > temporary")
    shell.end()
    home.stile("undo").ok()
    assert tree(home.project) == before


@each_edit
@pytest.mark.parametrize("again", ["echo again > {0}", "rm {0}", "chmod 600 {0}; rm {0}", "mv {0} moved; : > moved"])
@pytest.mark.parametrize("path", [SOURCE, "new"])
def test_an_edit_that_the_job_then_destroys_is_kept(home, edit, again, path):
    job = Puppet(home).start_in_background(f"echo run > {path}")
    home.prepare(edit.format(path))
    job.do(again.format(path))
    job.end()
    assert "changed by something other than the run" in refused(home.stile("undo"))
    result = home.stile("undo", "--force")
    assert "mine" in home.read(result.err.split("that version is in ")[1].strip())
    assert home.read(SOURCE) == ORIGINAL and not home.exists("new")


@pytest.mark.parametrize("first, path", [("mkdir made", "made/file"), (f"rm {SOURCE}", SOURCE)])
def test_a_new_file_of_the_users_that_the_job_deletes_is_kept(home, first, path):
    job = Puppet(home).start_in_background(first)
    home.write(path, "mine")
    job.do(f"rm {path}")
    job.end()
    assert home.read(refused(home.stile("undo")).split("that version is in ")[1].splitlines()[0]) == "mine"


@pytest.mark.parametrize("start", [Puppet.start_in_background, Puppet.start_in_foreground])
def test_a_runs_own_later_writes_are_no_conflict(home, start):
    job = start(Puppet(home))
    job.do(f"exec 7> log 8>> {SOURCE}; mkdir d; echo 1 > d/f; echo 1 > closed")
    for line in ("echo 1 >&7; echo 1 >&8; echo 2 >> log; mv d e", "mv log moved; echo 2 > closed",
                 "echo 3 >&7; exec 8>&-; echo 3 >> e/f; (echo 3 >&7 &)"):
        await_notes(job.run)
        job.do(line)
    job.end()
    home.stile("undo").ok()
    assert sorted(os.listdir(home.project)) == [".git", ".vscode", "src"] and home.read(SOURCE) == ORIGINAL
    assert not kept_files(job.run)


def test_nor_is_a_write_through_another_name(home):
    job = Puppet(home).start_in_foreground()
    job.do(f"ln {SOURCE} twin; touch noted")
    await_notes(job.run)
    job.do("echo run >> twin")
    job.end()
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL and not home.exists("twin")


@each_edit
def test_an_edit_of_a_file_with_two_names_while_the_command_runs(home, edit):
    home.prepare(f"ln {SOURCE} twin")
    job = Puppet(home).start_in_foreground()
    job.do(f"echo run > {SOURCE}; touch noted")
    await_notes(job.run)
    home.prepare(edit.format(SOURCE))
    job.end()
    check_edit_survives(home, SOURCE)


def test_a_moved_file_that_the_user_took_away(home):
    job = Puppet(home).start_in_background(f"mkdir made; mv {SOURCE} made")
    home.prepare("mv made/main.c ~/mine")
    job.do("rmdir made")
    job.end()
    assert SOURCE in refused(home.stile("undo"))
    assert home.stile("undo", "--force").status == 1 and home.read("~/mine") == ORIGINAL


RETRIED = f'echo run >> {SOURCE}; echo run >> new; touch "$RO/file"'


@pytest.mark.parametrize("choice", ["grant", "outside", "no"])
def test_an_edit_while_a_retry_is_offered(home, control, choice):
    control.start(RETRIED)
    control.expect("retry")
    home.prepare("echo mine >> new")
    control.choose(choice)
    run = control.finish().report["run"]
    assert ": new" in refused(home.stile("undo", run)) and "mine" in home.read("new")


def test_a_retry_is_undone_with_the_first_try(home, control):
    control.start(RETRIED)
    control.answer("retry", "grant")
    control.finish().ok()
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL and not home.exists("new")


@pytest.mark.parametrize("job_ends_first", [True, False])
def test_an_edit_after_a_retry_with_a_background_job(home, control, job_ends_first):
    job = Puppet(home)
    control.start(f'if [ ! -e flag ]; then : > flag; echo $PPID; ({job.loop}) &> /dev/null & touch "$RO/file"; '
                  f"else read; echo run > {SOURCE}; fi")
    job.supervisor, = control.job.read_numbers()
    control.answer("retry", "grant")
    if job_ends_first:
        job.end()
    control.finish(b"\n").ok()
    home.write(SOURCE, "mine")
    if not job_ends_first:
        job.end()
    check_edit_survives(home, SOURCE)


def test_an_edit_after_both_stile_processes_were_killed(home):
    job = home.start(f"exec 7> {SOURCE}; echo run >&7; echo $PPID; read")
    supervisor, = job.read_numbers()
    for pid, number in [(job.pid, signal.SIGSTOP), (supervisor, signal.SIGKILL), (job.pid, signal.SIGKILL)]:
        os.kill(pid, number)
    end_descendants(wait=False)
    os.utime(runs(home)[-1] / "undo", (time.time() - 10,) * 2)
    home.write(SOURCE, "mine")
    check_edit_survives(home, SOURCE)


@pytest.mark.parametrize("removal", ["os.link(path, other); os.unlink(path)", "os.rename(path, other)"])
def test_a_descriptor_that_the_run_closes_while_it_removes_the_file_is_no_other_writer(home, removal):
    """The many descriptors draw out stile's search for writers, so that the closing falls into it."""
    home.prepare("mkdir d; for i in $(seq 6); do echo old > d/$i; done")
    before = tree(home.project)
    home.run(python(f"""
        import threading
        many = [os.dup(2) for _ in range(900)]
        for number in range(1, 7):
            path, other = f"d/{{number}}", f"{home.tmp}/{{number}}"
            file = os.open(path, os.O_WRONLY)
            os.write(file, b"new contents")
            closer = threading.Timer(number * 0.0004, os.close, [file])
            closer.start()
            {removal}
            closer.join()
            os.truncate(other, 2)""")).ok()
    home.stile("undo").ok()
    assert tree(home.project) == before


@pytest.mark.parametrize("removal", ["rm made", "echo new > draft; mv draft made"])
def test_what_was_written_to_a_file_that_the_run_made_and_deleted_is_kept(home, removal):
    job = Puppet(home).start_in_background("touch other; echo run > made")
    writer = Puppet(home).start_outside()
    writer.do("exec 7>> made")
    job.do(removal)
    job.end()
    writer.do("echo mine >&7")
    writer.end()
    assert home.read(refused(home.stile("undo")).split("that version is in ")[1].splitlines()[0]) == "run\nmine\n"


def test_but_merely_having_it_open_is_no_conflict(home):
    job = Puppet(home).start_in_background("touch other; echo run > made")
    writer = Puppet(home).start_outside()
    writer.do("exec 7>> made")
    job.do("rm made")
    job.end()
    writer.end()
    home.stile("undo").ok()
    assert not home.exists("other")


@pytest.mark.parametrize("again", [f"echo run > {SOURCE}", f"rm {SOURCE}"])
def test_a_file_that_an_equal_one_has_replaced_meanwhile_is_restored(home, again):
    job = Puppet(home).start_in_background(f"chmod 600 {SOURCE}")
    home.prepare(f"cp -p {SOURCE} ~/draft; mv ~/draft {SOURCE}")
    job.do(again)
    job.end()
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL
