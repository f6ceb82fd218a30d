"""An undo takes an SQLite database and its logs together, and never splits one from its server."""

import pytest

from harness import python
from undoing import MIB, await_later_time, await_watch, limit, refused

SERVER = """
    import sqlite3
    db = sqlite3.connect("dev.db", isolation_level=None)
    db.execute("pragma journal_mode = {mode}")
    db.execute("create table if not exists t (n)")
    while (print(db.execute("select count(*) from t").fetchone()[0], flush=True), sys.stdin.readline())[1]:
        db.execute("insert into t values (1)")
"""
INSERT = "insert into t values (1);"
WITH_LOG = "pragma journal_mode = wal; create table t (n);"


def sqlite(statements, closes=True):
    """A connection that is not closed leaves its write-ahead log behind, as a killed server does."""
    return python(f"import sqlite3\ndb = sqlite3.connect('dev.db', isolation_level=None)\n"
                  f"db.executescript({statements!r})\n{'db.close()' if closes else 'os._exit(0)'}")


def rows(home):
    """Of a database that must be whole."""
    return int(home.bare(python("""
        import sqlite3
        db = sqlite3.connect("dev.db")
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        print(db.execute("select count(*) from t").fetchone()[0])""")).ok())


def start_server(home, mode="memory"):
    """It adds a row for each line that it is sent."""
    server = home.spawn("exec " + python(SERVER.format(mode=mode)))
    assert server.read_line() == "0"
    return server


def add_row(server):
    server.send_line()
    return int(server.read_line())


@pytest.mark.parametrize("run", ["rm dev.db", sqlite("select * from t") + "; rm dev.db", "cp dev.db new; mv new dev.db",
                                 'mv dev.db "$T"'])
def test_a_database_that_was_deleted_under_its_server_comes_back_whole(home, run):
    server = start_server(home)
    add_row(server)
    home.run(run).ok()
    add_row(server)
    result = home.stile("undo")
    assert result.status == 0 and "put back with what was written to it since: dev.db" in result.err
    assert add_row(server) == 3 and rows(home) == 3
    server.finish().ok()


@pytest.mark.parametrize("run", ["rm dev.db", "rm dev.db*"])
def test_so_does_one_with_a_write_ahead_log(home, run):
    server = start_server(home, "wal")
    add_row(server)
    home.run(run).ok()
    add_row(server)
    home.stile("undo").ok()
    assert add_row(server) == 3 and rows(home) == 3
    server.finish().ok()


@pytest.mark.parametrize("run", [sqlite("delete from t"), "cp /dev/null dev.db"])
def test_a_database_in_use_is_refused_and_never_split(home, run):
    server = start_server(home)
    add_row(server)
    inode = home.expand("dev.db").stat().st_ino
    home.run(run).ok()
    assert f"open for writing: dev.db: process {server.pid} (python3)" in refused(home.stile("undo"))
    home.stile("undo", "--force").ok()
    assert home.expand("dev.db").stat().st_ino == inode and rows(home) == 1
    server.finish().ok()


def test_a_write_ahead_log_in_use_is_not_changed_even_by_force(home):
    server = start_server(home, "wal")
    add_row(server)
    home.run(sqlite(INSERT + "pragma wal_checkpoint")).ok()
    assert f"process {server.pid} (python3)" in refused(home.stile("undo"))
    result = home.stile("undo", "--force")
    assert result.status == 1 and f"process {server.pid} (python3)" in result.err
    assert add_row(server) == 3 and rows(home) == 3
    server.finish().ok()


def test_a_later_log_is_later_work_and_goes_with_its_database(home):
    home.prepare(sqlite(WITH_LOG + INSERT))
    home.run(sqlite("create table other (n);" + INSERT)).ok()
    await_later_time(home)
    home.prepare(sqlite(INSERT, closes=False))
    assert "changed since the run: dev.db-wal" in refused(home.stile("undo"))
    home.stile("undo", "--force").ok()
    assert not home.exists("dev.db-wal")
    home.stile("redo").ok()
    assert rows(home) == 3


def test_a_log_is_not_restored_beside_a_database_that_cannot_be(home):
    limit(home, maxFileMiB=1)
    home.prepare(sqlite(WITH_LOG + f"insert into t select randomblob({2 * MIB})"))
    home.prepare(sqlite(INSERT, closes=False))
    home.run(sqlite("create table other (n);" + 2 * INSERT)).ok()
    result = home.stile("undo", "--force")
    assert result.status == 1 and "the rest of its database stays" in result.err
    assert not home.exists("dev.db-wal") and rows(home) == 4


def test_reading_a_database_is_no_step(home):
    home.prepare(sqlite(WITH_LOG + INSERT))
    home.run("touch earlier").ok()
    home.run(sqlite("select * from t", closes=False)).ok()
    assert home.exists("dev.db-shm")
    home.stile("undo").ok()
    assert not home.exists("earlier") and rows(home) == 1


def test_a_commit_of_the_users_while_a_command_has_the_database_open(home):
    home.prepare(sqlite("create table t (n)"))
    reader = home.start("echo $PPID; exec " + python(SERVER.format(mode="delete")))
    supervisor, = reader.read_numbers()
    await_watch(supervisor, home.expand("dev.db"))
    home.prepare(sqlite(INSERT))
    reader.finish().ok()
    assert "dev.db" in refused(home.stile("undo")) and rows(home) == 1
