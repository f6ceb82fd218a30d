"""Undo of a move from a place that is not covered, to which nobody's later work may go unkept."""

import os

import pytest

from harness import python
from undoing import Puppet, kept_files, refused, runs, tree

MOVE_IN = 'mv "$T/upload" here'
FILE = "here/sub/file"
REPOSITORY = 'git clone -q . "$T/upload/clone"'
READ_DATABASE = python("""
    import sqlite3
    sqlite3.connect("file:here/dev.db?mode=ro", uri=True).execute("select * from rows")""")
EDITS = {
    "append": "echo mine >> {0}",
    "overwrite": "echo mine > {0}",
    "save": "echo mine > ~/draft; mv ~/draft {0}",
    "move an old file": "echo mine > ~/old; touch -d 2001-01-01 ~/old; mv ~/old {0}",
}


@pytest.fixture(autouse=True)
def upload(home):
    home.write("$T/upload/sub/file", "uploaded\n")


def check_conflict(home, path, *run):
    """A plain undo refuses, and a forced one keeps the file for the redo."""
    edited = home.read(path)
    assert f"changed since the run: {path}\n" in refused(home.stile("undo", *run))
    home.stile("undo", "--force", *run).ok()
    assert not home.exists(path)
    assert edited in [file.read_text() for file in kept_files(runs(home)[-1])]
    home.stile("redo").ok()
    assert home.read(path) == edited


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("moving, path", [('mv "$T/upload/sub/file" file', "file"),
                                          (MOVE_IN, FILE),
                                          (MOVE_IN, "here/sub/new"),
                                          (MOVE_IN + "; mv here/sub sub", "sub/file"),
                                          (MOVE_IN + f"; chmod 600 {FILE}", FILE)])
def test_a_later_edit(home, edit, moving, path):
    home.run(moving).ok()
    home.prepare(edit.format(path))
    check_conflict(home, path)


@pytest.mark.parametrize("source", ["$T/upload", "~/.cache/upload"])
def test_an_edit_after_a_redo(home, source):
    home.write(f"{source}/sub/file", "uploaded\n")
    home.run(f"mv {source} here").ok()
    for command in ("undo", "redo", "undo", "redo"):
        home.stile(command).ok()
    home.prepare(f"echo mine >> {FILE}")
    check_conflict(home, FILE)


def test_an_edit_while_a_background_job_lives(home):
    job = Puppet(home).start_in_background(MOVE_IN)
    home.prepare(f"echo mine >> {FILE}")
    job.do("touch other")
    job.end()
    check_conflict(home, FILE)


@pytest.mark.parametrize("path", ["here/new", "here/sub/new", "here/folder/new", FILE])
@pytest.mark.parametrize("destroying", ["rm -r here", "echo run > {0}"])
def test_an_edit_that_the_job_goes_on_to_destroy_stays_in_the_store(home, destroying, path):
    job = Puppet(home).start_in_background(MOVE_IN, "--risky", "run")
    home.prepare(f"mkdir -p $(dirname {path}); echo mine > {path}")
    job.do(destroying.format(path))
    job.end()
    assert path in refused(home.stile("undo"))
    home.stile("undo", "--force").ok()
    assert "mine\n" in [file.read_text() for file in kept_files(job.run)]


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("path", [FILE, "here/new"])
@pytest.mark.parametrize("handling", ["mv {0} moved", "mv {0} src/main.c", "mv {0} moved; mv moved {0}",
                                      "chmod 600 {0}", "touch {0}", "ln {0} link", "echo run >> {0}", ": <> {0}",
                                      "mv here there"])
def test_so_does_an_edit_that_it_only_passes_on(home, handling, path, edit):
    job = Puppet(home).start_in_background(MOVE_IN)
    home.prepare(edit.format(path))
    job.do(handling.format(path))
    job.end()
    refused(home.stile("undo"))
    home.stile("undo", "--force").ok()
    assert any("mine\n" in file.read_text() for run in runs(home) for file in kept_files(run))


def test_also_in_a_folder_from_which_the_job_took_a_file_first(home):
    job = Puppet(home).start_in_background(f'mv "$T/upload/sub/file" file; {MOVE_IN}')
    home.prepare("echo mine > here/sub/new")
    job.do("rm here/sub/new")
    job.end()
    assert "here/sub/new" in refused(home.stile("undo"))


def test_so_does_what_was_written_to_a_file_that_it_deleted(home):
    job = Puppet(home).start_in_background(MOVE_IN)
    writer = Puppet(home).start_outside()
    writer.do(f"exec 7>> {FILE}")
    job.do(f"rm {FILE}")
    job.end()
    writer.do("echo mine >&7")
    writer.end()
    home.stile("undo").ok()
    assert "uploaded\nmine\n" in [file.read_text() for file in kept_files(job.run)]


def test_a_file_that_a_later_run_moved_there(home):
    first = home.run(MOVE_IN).report["run"]
    home.run("mv src/main.c here").ok()
    check_conflict(home, "here/main.c", first)


def test_an_edit_in_a_read_only_folder(home):
    home.prepare('chmod 555 "$T/upload/sub"')
    home.run(MOVE_IN).ok()
    home.prepare(f"echo mine >> {FILE}")
    check_conflict(home, FILE)
    assert home.expand("here/sub").stat().st_mode & 0o777 == 0o555


def test_an_edit_in_a_folder_that_cannot_be_listed(home):
    home.run(MOVE_IN).ok()
    home.prepare(f"echo mine >> {FILE}; chmod 300 here/sub")
    assert "changed since the run: here/sub" in refused(home.stile("undo"))
    home.stile("undo", "--force").ok()
    assert "uploaded\nmine\n" in [file.read_text() for file in kept_files(runs(home)[-1])]


def test_a_new_symbolic_link(home):
    home.run(MOVE_IN).ok()
    home.prepare("ln -s mine here/link")
    assert "changed since the run: here/link" in refused(home.stile("undo"))
    home.stile("undo", "--force").ok()
    home.prepare('rm "$T/upload/link"')
    home.stile("redo").ok()
    assert os.readlink(home.expand("here/link")) == "mine"


def test_a_file_that_is_open_holds_back_the_whole_undo(home):
    home.prepare('cd "$T/upload"; echo 1 > deleted; echo 2 > moved; chmod 555 sub')
    before = tree(home.tmp / "upload")
    home.run(MOVE_IN + "; rm here/deleted; mv here/moved moved").ok()
    after = tree(home.project)
    writer = Puppet(home).start_outside()
    writer.do(f"exec 7>> {FILE}")
    for result in (home.stile("undo"), home.stile("undo", "--force")):
        assert result.status == 1 and FILE in result.err and f"process {writer.job.pid}" in result.err
        assert tree(home.project) == after and not home.exists("$T/upload")
    writer.end()
    home.stile("undo").ok()
    assert tree(home.tmp / "upload") == before


def test_the_runs_own_work_is_no_conflict(home):
    home.prepare('touch -d "+2 hours" "$T/upload/future"; ln -s sub "$T/upload/link"')
    before = tree(home.tmp / "upload")
    home.run(MOVE_IN + f"; echo run >> {FILE}; echo run > here/new").ok()
    home.stile("undo").ok()
    assert tree(home.tmp / "upload") == before


@pytest.mark.parametrize("later", [f"echo run >> {FILE}", f"sed -i s/up/down/ {FILE}", "rm -r here/sub",
                                   "cd here/clone; echo // >> src/main.c; git commit -qam later"])
def test_nor_is_a_later_run_that_was_undone(home, later):
    home.prepare(REPOSITORY)
    home.run(MOVE_IN).ok()
    home.run(later, "--git", "--risky", "run").ok()
    for _ in range(2):
        home.stile("undo").ok()
    assert not home.exists("here") and home.read("$T/upload/sub/file") == "uploaded\n"
    home.prepare('git -C "$T/upload/clone" fsck --no-dangling')


def test_nor_is_a_refreshed_index(home):
    home.prepare(REPOSITORY + '; touch -d 2001-01-01 "$T/upload/clone/src/main.c"')
    home.run(MOVE_IN).ok()
    index = home.expand("here/clone/.git/index").read_bytes()
    home.prepare("git -C here/clone status")
    assert home.expand("here/clone/.git/index").read_bytes() != index
    home.stile("undo").ok()


def test_but_a_commit_is_and_its_objects_are_kept(home):
    home.prepare(REPOSITORY)
    home.run(MOVE_IN).ok()
    blob = home.bare("cd here/clone; echo mine > new; git add new; git commit -qm mine; git rev-parse :new").ok()
    contents = home.expand(f"here/clone/.git/objects/{blob[:2]}/{blob[2:].strip()}").read_bytes()
    assert "here/clone/.git/index" in refused(home.stile("undo"))
    home.stile("undo", "--force").ok()
    assert contents in [file.read_bytes() for file in kept_files(runs(home)[-1])]


def upload_database(home):
    home.prepare(python(f"""
        import sqlite3
        database = sqlite3.connect("{home.tmp}/upload/dev.db")
        database.executescript("pragma journal_mode = wal; create table rows (value)")
        database.close()"""))


def test_reading_a_database_is_no_conflict(home):
    upload_database(home)
    home.run(MOVE_IN).ok()
    home.prepare(READ_DATABASE)
    assert home.exists("here/dev.db-shm")
    home.stile("undo").ok()


def test_but_a_row_in_the_log_that_the_run_left_empty_is(home):
    upload_database(home)
    home.run(f"{MOVE_IN}; {READ_DATABASE}").ok()
    assert home.read("here/dev.db-wal") == ""
    home.prepare(python("""
        import sqlite3
        database = sqlite3.connect("here/dev.db")
        database.executescript("insert into rows values ('mine')")
        os._exit(0)"""))
    assert "changed since the run: here/dev.db-wal" in refused(home.stile("undo"))


@pytest.mark.parametrize("work", [READ_DATABASE, "git -C here/clone status",
                                  "cd here/clone; echo // >> src/main.c; git commit -qam run"])
def test_what_the_run_made_and_an_undo_leaves_is_no_conflict(home, work):
    upload_database(home)
    home.prepare(REPOSITORY + '; touch -d 2001-01-01 "$T/upload/clone/src/main.c"')
    home.run(f"{MOVE_IN}; {work}", "--git").ok()
    home.stile("undo").ok()


def test_nor_is_a_dependency_store_that_it_made(home):
    home.mkdir("~/.local/lib")
    home.run('cd ~/.local/lib; mv "$T/upload" app; mkdir app/node_modules; echo run > app/node_modules/file').ok()
    home.stile("undo").ok()


def test_between_covered_places_an_edit_goes_along(home):
    home.write("~/.local/share/app/old/file", "first\n")
    home.run("cd ~/.local/share/app; mv old new").ok()
    home.prepare("echo mine >> ~/.local/share/app/new/file")
    home.stile("undo").ok()
    assert home.read("~/.local/share/app/old/file") == "first\nmine\n"
