"""Which run stile undo and stile redo mean, and what they say of it."""

import fcntl
import os

import pytest

from asking import control_fixture, stand_in  # noqa: F401
from undoing import ORIGINAL, RUNS, SOURCE, Puppet, folder_of, refused, runs, tree


def test_undo_steps_back_and_redo_forward(home):
    for number in "123":
        home.run(f"echo {number} > f").ok()
    for command, left in [("undo", "2"), ("undo", "1"), ("redo", "2"), ("undo", "1"), ("redo", "2"), ("redo", "3")]:
        home.stile(command).ok()
        assert home.read("f") == left + "\n"
    assert "nothing to redo" in refused(home.stile("redo"))
    for _ in range(3):
        home.stile("undo").ok()
    assert not home.exists("f") and "nothing to undo" in refused(home.stile("undo"))


def test_both_name_the_command_and_the_files(home):
    home.write("old")
    run = home.run(f"touch $'new\\e'; rm {SOURCE}; mv old moved # marker").report["run"]
    preview = home.stile("undo", "--dry-run").ok().splitlines()
    assert preview[0].startswith(f"would undo run {run}: ") and len(preview) == 4 and not home.exists(SOURCE)
    lines = home.stile("undo").ok().splitlines()
    assert lines[0].startswith(f"undid run {run}: ") and "marker" in lines[0] and "`stile redo`" in lines[-1]
    assert lines[1:-1] == ["  moved    moved -> old", r"  removed  new\x1b", f"  restored {SOURCE}"]
    for command, start in [("redo", "redid"), ("undo", "undid")]:
        first = home.stile(command).ok().splitlines()[0]
        assert first.startswith(f"{start} run {run}: ") and "marker" in first


def test_a_long_list_is_cut(home):
    home.run("touch f{100..129}").ok()
    assert home.stile("undo").ok().splitlines()[-3:-1] == ["  removed  f119", "  and 10 more"]


def test_a_named_run_is_undone_again_after_its_redo(home):
    run = home.run(f"rm {SOURCE}").report["run"]
    home.stile("undo").ok()
    assert "was undone already" in refused(home.stile("undo", run))
    home.stile("undo", runs(home)[-1].name).ok()
    assert not home.exists(SOURCE)
    home.stile("undo", run).ok()
    assert home.read(SOURCE) == ORIGINAL


def test_a_redo_overwrites_no_later_work(home):
    home.run(f"echo run > {SOURCE}").ok()
    home.stile("undo").ok()
    home.write(SOURCE, "mine")
    assert f"changed since the undo: {SOURCE}" in refused(home.stile("redo")) and home.read(SOURCE) == "mine"


def run_allowlisted(home, _):
    stand_in(home, "deploy", "touch later")
    home.stile("allow", "add", "deploy").ok()
    return home.run(["deploy"])


def run_retried_outside(home, control):
    control.start('touch "$RO/file" && touch later')
    control.answer("retry", "outside")
    return control.finish()


def run_without_undo(home, _):
    return home.run("touch later", "--no-undo")


def run_and_lose_all_of_it(home, _):
    result = run_without_undo(home, _)
    (folder_of(home, result) / "unrecorded").unlink()
    (folder_of(home, result) / "log.jsonl").write_text("")
    return result


@pytest.mark.parametrize("run_unrecorded", [run_allowlisted, run_retried_outside, run_without_undo,
                                            run_and_lose_all_of_it])
def test_a_command_with_no_record_is_not_passed_over(home, control, run_unrecorded):
    earlier = home.run("touch earlier").report["run"]
    later = run_unrecorded(home, control).report["run"]
    home.run("true").ok()
    message = refused(home.stile("undo"))
    assert later in message and message.endswith(f"stile undo {earlier}\n") and home.exists("earlier")
    home.stile("undo", earlier).ok()
    assert home.exists("later") and not home.exists("earlier")


def test_a_run_without_undo_that_changes_nothing_is(home):
    home.run("touch earlier").ok()
    home.run('touch "$T/x"', "--no-undo").ok()
    home.stile("undo").ok()
    assert not home.exists("earlier")


def test_a_run_that_went_outside_is_undone_only_by_name_and_in_part(home, control):
    control.start('[ -e inside ] && touch outside || touch inside "$RO/file"')
    control.answer("retry", "outside")
    run = control.finish().report["run"]
    assert "ran outside" in refused(home.stile("undo"))
    result = home.stile("undo", run)
    assert result.status == 1 and "undid part of" in result.out and "still stands" in result.err
    assert home.exists("outside") and not home.exists("inside")


def test_a_run_whose_log_is_empty_is_known_by_its_journal(home):
    home.run("touch earlier").ok()
    (folder_of(home, home.run("touch later")) / "log.jsonl").write_text("")
    home.stile("undo").ok()
    assert home.exists("earlier") and not home.exists("later")


def test_no_cut_of_a_journal_passes_for_whole(home):
    home.write("other")
    home.run("touch earlier").ok()
    journal = folder_of(home, home.run(f"rm {SOURCE}; echo 1 > other; mkdir new; touch new/file")) / "undo"
    whole, after = journal.read_bytes(), tree(home.project)
    for length in [*range(0, len(whole), 17), *(at + 1 for at, byte in enumerate(whole[:-1]) if not byte)]:
        journal.write_bytes(whole[:length])
        assert "cut short" in refused(home.stile("undo")), length
    assert tree(home.project) == after
    journal.write_bytes(whole[:whole.index(b"W. ")])
    result = home.stile("undo", "--force")
    assert result.status == 1 and str(journal.with_name("kept")) in result.err and home.read(SOURCE) == ORIGINAL
    assert [path.read_text() for path in journal.with_name("kept").iterdir()] == ["text\n"]


def test_a_renamed_project_keeps_its_history(home):
    home.run(f"rm {SOURCE}").ok()
    home.run("touch new").ok()
    home.prepare('cd; mv "$P" renamed; git init -q "$P"')
    assert "another folder that had this path" in refused(home.stile("undo"))
    assert len(home.stile("log", "list", cwd="~/renamed").ok().splitlines()) == 2
    for command in ("undo", "undo", "redo", "undo"):
        home.stile(command, cwd="~/renamed/src").ok()
    assert home.read(f"~/renamed/{SOURCE}") == ORIGINAL and not home.exists("~/renamed/new")
    assert os.listdir(home.project) == [".git"]


def test_a_project_that_was_copied_away_is_named(home):
    run = home.run(f"rm {SOURCE}").report["run"]
    home.prepare('cd; cp -a "$P" copy; rm -rf "$P"')
    assert "--project" in refused(home.stile("undo", run, cwd="~/copy")) and not home.exists("$P")
    home.stile("undo", "--project", ".", run, cwd="~/copy").ok()
    assert home.read(f"~/copy/{SOURCE}") == ORIGINAL


def test_two_projects_have_a_history_each(home):
    other = home.mkdir("~/other")
    home.run("touch new").ok()
    home.run("touch new", cwd=other).ok()
    home.run("touch unrecorded", "--no-undo", cwd=other).ok()
    home.stile("undo").ok()
    assert home.exists("~/other/new") and not home.exists("new")
    assert "nothing to redo" in refused(home.stile("redo", cwd=other))


@pytest.mark.parametrize("path, text", [("~/.config/stile/config.json", '{"filesystem": {"readOnly": ["$UNSET"]}}'),
                                        ("~/.config/stile/config.json", "{"), (".stile.json", '{"unknown": 1}')])
def test_broken_settings_block_no_recovery(home, path, text):
    home.run(f"rm {SOURCE}").ok()
    home.write(path, text)
    assert home.run("true").status == 125
    for command in ("log", "log list", "log verify", "diff", "undo", "redo", "undo"):
        home.stile(*command.split()).ok()
    assert home.read(SOURCE) == ORIGINAL


def test_a_run_is_not_undone_twice_at_once(home):
    home.run("touch new").ok()
    with open(runs(home)[-1] / "undo") as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)
        assert "being undone" in refused(home.stile("undo")) and home.exists("new")


def test_an_undo_that_failed_in_part_says_where_the_rest_is_and_can_be_finished(home):
    home.write("other")
    home.run(f"rm {SOURCE} other").ok()
    writer = Puppet(home).start_outside()
    writer.do(f"mkdir {SOURCE}; exec 7> {SOURCE}/busy")
    result = home.stile("undo", "--force")
    assert result.status == 1 and home.exists("other")
    assert home.read(result.err.split("its old contents are in ")[1].strip()) == ORIGINAL
    writer.do(f"rm -r {SOURCE}")
    writer.end()
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL


def test_what_a_job_does_after_a_forced_undo_can_be_undone_too(home):
    job = Puppet(home).start_in_background("touch first")
    home.stile("undo", "--force").ok()
    job.do(f"rm {SOURCE}")
    job.end()
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL and not home.exists("first")


@pytest.mark.parametrize("again", ["echo again >> {0}", "rm {0}", "sed -i s/0/2/ {0}"])
def test_so_can_what_it_does_to_a_file_that_was_restored(home, again):
    job = Puppet(home).start_in_background(f"echo run > {SOURCE}")
    home.stile("undo", "--force").ok()
    assert home.read(SOURCE) == ORIGINAL
    job.do(again.format(SOURCE))
    job.end()
    home.stile("undo", "--force").ok()
    assert home.read(SOURCE) == ORIGINAL


def test_what_tools_write_as_they_go_is_neither_a_step_nor_a_conflict(home):
    home.run("mkdir package; echo 'x = 1' > package/module.py").ok()
    home.run("python3 -c 'import package.module'").ok()
    assert home.exists("package/__pycache__")
    assert "mkdir package" in home.stile("undo").ok() and not home.exists("package")


def test_the_counts_are_those_of_the_list(home):
    home.run(f"sed -i s/0/1/ {SOURCE}; touch new gone").ok()
    home.prepare("rm gone")
    lines = home.stile("undo").ok().splitlines()
    assert lines[1:-1] == ["  removed  new", f"  restored {SOURCE}"] and lines[-1].startswith("1 restored, 1 removed")


def test_a_read_only_state_folder_is_not_taken_for_a_broken_journal(home):
    home.run("touch new").ok()
    home.prepare(f"chmod -R a-w {RUNS}")
    assert "  remove   new" in home.stile("undo", "--dry-run").ok()
    home.prepare(f"chmod -R u+w {RUNS}")
