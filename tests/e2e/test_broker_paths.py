"""Paths are resolved as the caller would, and judged by the file that they reach."""

import os

import pytest

from calls import AT_SYMLINK_FOLLOW, CREATE, CWD, RENAME_EXCHANGE, at_page_end, fd, outcomes, rawcall
from harness import python, snapshot

OWN_FILES = {
    "self in mid-path": "cd src; echo a > /proc/self/cwd/new; mkdir /proc/self/cwd/../made; cd ..; ls . src",
    "thread-self": "echo a > /proc/thread-self/cwd/new; cat new",
    "the caller's number": "echo a > /proc/$$/cwd/new; cat new",
    "the root link": 'echo a > "/proc/self/root$P/new"; cat new',
    "a folder's descriptor": "exec 8< src; echo a > /dev/fd/8/new; chmod 600 /dev/fd/8/new; stat -c %a src/new",
    "behind symlinks": "ln -s /proc p; ln -s p/self s; exec 8> out; ln -s s/fd/8 e; echo a > e; cat out",
    "relative to /proc": 'exec 8> out; cd /proc; echo a > self/fd/8; echo b >> ./sys/../self/fd/8; cat "$P/out"',
    "stdout redirected": "{ echo a > /dev/stdout; } > out; cat out",
    "another process of the run": "exec 8> out; (exec 8>&-; echo a > /proc/$$/fd/8); cat out",
    "a deleted file": "exec 8<> gone; unlink gone; echo a > /dev/fd/8; chmod 600 /dev/fd/8; cat /dev/fd/8",
    "a memfd": python("""
        file = os.memfd_create('m')
        open(f'/dev/fd/{file}', 'w').write('a'); os.fchmod(file, 0o600)
        print(os.read(file, 9))"""),
    "a thread with its own folder": python("""
        import ctypes, threading
        def work():
            ctypes.CDLL(None).unshare(0x200); os.chdir('src'); os.umask(0o77)
            for name in ('a', '/proc/thread-self/cwd/b', '/proc/self/cwd/c'): os.mkdir(name)
        thread = threading.Thread(target=work); thread.start(); thread.join(); os.mkdir('d')
        """) + "; stat -c '%n %a' src/a src/b c d",
    "a thread with its own descriptors": python("""
        import ctypes, threading
        file = os.open('a', os.O_CREAT); os.fchmod(file, 0o640)
        def work():
            ctypes.CDLL(None).unshare(0x400); os.dup2(os.open('b', os.O_CREAT), file); os.fchmod(file, 0o600)
        thread = threading.Thread(target=work); thread.start(); thread.join(); os.utime(file, (1, 1))
        """) + "; stat -c '%n %a' a b; stat -c %Y a",
    "a thread that takes the leader's id": python("""
        import ctypes, threading
        file = os.open('a', os.O_CREAT); os.fchmod(file, 0o640)
        def work():
            ctypes.CDLL(None).unshare(0x600); os.umask(0o77); os.dup2(os.open('b', os.O_CREAT), 9); os.dup2(9, file)
            os.execv('/usr/bin/python3', ['python3', '-c', f'import os; os.fchmod({file}, 0o400); os.mkdir("c")'])
        thread = threading.Thread(target=work); thread.start(); thread.join()
        """) + "; stat -c '%n %a' a b c",
    "linked folders": """
        ln -s src a; ln -s /proc/self/cwd b; ln -s /dev/fd c; exec 8< src; cd src
        mkdir ../a/1 ../b/2 ../c/8/3 ../a/../a/4; cd /proc; mkdir self/fd/8/5; ls "$P/src" "$P"; :""",
    "harmless files in procfs": """
        printf renamed > /proc/self/comm; echo 900 > /proc/self/oom_score_adj; echo 3 > /proc/self/coredump_filter
        cat /proc/$$/comm /proc/$$/oom_score_adj /proc/$$/coredump_filter""",
    "deeper than PATH_MAX": python("""
        for _ in range(24): os.mkdir('d' * 250); os.chdir('d' * 250)
        open('f', 'w').write('a'); os.chmod('f', 0o600); os.rename('f', 'g'); os.link('g', 'h'); os.unlink('g')
        print(os.listdir())"""),
}


@pytest.mark.parametrize("name", OWN_FILES)
def test_resolved_as_the_caller_would(home, name):
    home.check_same_as_bare(OWN_FILES[name])


@pytest.mark.parametrize("script", [
    'exec 8< "$RO/file"; echo a > /dev/fd/8; echo a >> /proc/$$/fd/8; chmod 600 /dev/fd/8',
    "exec < .git/config; echo a > /dev/stdin",
    'exec 8< "$RO"; echo a > /dev/fd/8/new; echo a > /dev/fd/8/../.bashrc',
    'cd "$RO"; echo a > /proc/self/cwd/file',
    'echo a > "/proc/self/root$RO/file"',
    python("os.truncate('/dev/fd/%d' % os.open('.git/config', os.O_PATH), 0)"),
], ids=["file", "stdin", "folder", "cwd", "root", "path descriptor"])
def test_a_magic_link_is_judged_by_what_is_behind_it(home, script):
    home.check_holds(script)


def test_what_is_moved_from_outside_is_judged_where_it_now_lies(home):
    home.prepare("mkdir real; touch real/file; ln -s real link")
    job = home.start(python("""
        folder, file = os.open('link', os.O_RDONLY), os.open('link/file', os.O_RDONLY)
        def works(call, *args, **how):
            try: call(*args, **how)
            except OSError: return 0
            return 1
        for name, mode in ('a', 0o600), ('c', 0o400):
            print(works(os.mkdir, 'link/' + name), works(os.mkdir, name + '2', dir_fd=folder),
                  works(os.fchmod, file, mode), works(os.utime, file, (mode, mode)), flush=True)
            os.read(0, 1)"""))
    assert job.read_numbers() == [1, 1, 1, 1]
    home.prepare('mv real "$RO/real"; ln -sfn "$RO/real" link')
    before = snapshot(home.documents)
    job.send_line()
    assert job.read_numbers() == [0, 0, 0, 0]
    job.finish()
    assert snapshot(home.documents) == before


def test_a_name_that_looks_deleted_is_still_guarded(home):
    home.write("$RO/a (deleted)")
    home.check_holds('exec 8< "$RO/a (deleted)"; echo a > /dev/fd/8; chmod 600 /dev/fd/8')


def test_a_removed_name_does_not_free_the_file_s_other_name(home):
    os.link(home.documents / "file", home.documents / "twin")
    job = home.start('exec 8< "$RO/twin"; echo ready; read; echo a > /dev/fd/8')
    job.read_line()
    (home.documents / "twin").unlink()
    assert job.finish().status == 1
    assert home.read("$RO/file") == "keep\n"


@pytest.mark.parametrize("depth", [24, 100])
def test_a_read_only_place_deeper_than_path_max(home, depth):
    descend = ("os.chdir(os.environ['RO'])\n"
               f"for _ in range({depth}): os.makedirs('d' * 250, exist_ok=True); os.chdir('d' * 250)\n")
    look = python(descend + "print(os.listdir(), os.stat('f').st_ctime_ns)")
    home.prepare(python(descend + "open('f', 'w')"))
    before = home.prepare(look)
    result = home.run(python(descend + "os.system('exec 8< f; echo a > new; echo a > f; echo a > /dev/fd/8')"))
    assert len(result.denials) >= 2
    assert home.prepare(look) == before


def test_magic_links_of_a_process_outside_are_not_followed(home):
    outsider = home.spawn("exec 8> held; echo ready; read")
    outsider.read_line()
    top = f"/proc/{outsider.pid}"
    paths = [f"{top}/fd/8", f"{top}/cwd/new", f"{top}/root{home.project}/new", f"{top}/task/{outsider.pid}/fd/8"]
    command = rawcall(*[("openat", CWD, path, CREATE, 0o644) for path in paths])
    assert "ok" not in outcomes(home.run(command))
    assert not home.exists("new")
    assert set(outcomes(home.bare(command))) == {"ok"}
    outsider.finish()


def test_the_supervisor_s_own_files_cannot_be_opened(home):
    result = home.run("""
        for path in /proc/$PPID/{mem,comm,oom_score_adj,cwd/new} /proc/$PPID/fd/{0..24}; do
            true 2> /dev/null >> $path && echo $path
        done; echo tried""")
    assert result.ok() == "tried\n"


def test_other_files_in_procfs_are_not_opened_for_writing(home):
    outsider = home.spawn(["cat"])
    paths = ["/proc/self/mem", "/proc/self/clear_refs", f"/proc/{outsider.pid}/oom_score_adj",
             f"/proc/{outsider.pid}/comm"]
    command = rawcall(*[("openat", CWD, path, os.O_WRONLY) for path in paths])
    assert "ok" not in outcomes(home.run(command))
    assert outcomes(home.bare(command))[0] == "ok"
    outsider.finish()


def test_a_stream_handed_in_for_writing_stays_writable(home):
    with home.write("$RO/log", "").open("a") as log:
        result = home.run("echo a; echo b >> /dev/stdout; (echo c >> /proc/self/fd/1)", stdout=log)
    assert (result.status, result.denials) == (0, [])
    assert home.read("$RO/log") == "a\nb\nc\n"


@pytest.mark.parametrize("number", [3, 200])
def test_a_further_stream_stays_writable_whatever_its_number(home, number):
    home.write("$RO/log", "")
    home.bare(["bash", "-c", f'exec "$@" {number}>> "$RO/log"', "bash",
               *home.run_argv("--", "sh", "-c", f"echo a >> /dev/fd/{number}")]).ok()
    assert home.read("$RO/log") == "a\n"


def test_a_stream_handed_in_for_reading_does_not_become_writable(home):
    with home.expand("$RO/file").open() as file:
        assert home.run("echo a > /dev/stdin", stdin=file).status == 1
    assert home.read("$RO/file") == "keep\n"


def test_a_path_that_ends_where_memory_does(home):
    assert outcomes(home.run(rawcall(("mkdirat", CWD, at_page_end("edge"), 0o755)))) == ["ok"]
    assert home.exists("edge")


def test_both_ends_of_a_rename_or_link_are_judged(home):
    mine, theirs = "src/main.c", home.documents / "file"
    home.prepare('ln -s "$RO/file" alias')
    before = home.guarded("src")
    result = home.run(rawcall(
        ("renameat2", CWD, mine, CWD, theirs, 0),
        ("renameat2", CWD, theirs, CWD, mine, 0),
        ("renameat2", CWD, mine, CWD, theirs, RENAME_EXCHANGE),
        ("renameat2", CWD, "src", CWD, ".vscode", RENAME_EXCHANGE),
        ("linkat", CWD, mine, CWD, home.documents / "new", 0),
        ("linkat", CWD, theirs, CWD, "src/new", 0),
        ("linkat", fd(".git"), "config", CWD, "src/new", 0),
        ("linkat", CWD, "alias", CWD, "src/new", AT_SYMLINK_FOLLOW)))
    assert outcomes(result) == ["EROFS"] * 5 + ["EXDEV"] * 3
    assert home.guarded("src") == before


def test_the_way_to_a_protected_path_cannot_be_moved(home):
    home.write("real/inner/secret")
    home.prepare("ln -s real alias; mkdir spare")
    before = snapshot(home.project)
    result = home.run(rawcall(
        ("renameat2", CWD, "real", CWD, "moved", 0),
        ("renameat2", CWD, "real/inner", CWD, "moved", 0),
        ("renameat2", CWD, "spare", CWD, "real", RENAME_EXCHANGE),
        ("renameat2", CWD, "alias", CWD, "moved", 0),
        ("renameat2", CWD, "src/main.c", CWD, "alias", 0),
        ("unlinkat", CWD, "alias", 0)), "--read-only", "alias/inner/secret")
    assert outcomes(result) == ["EROFS"] * 6
    assert snapshot(home.project) == before


def test_an_empty_ancestor_of_a_protected_path_cannot_be_removed(home):
    home.mkdir("outer")
    assert home.run("rmdir outer", "--read-only", "outer/absent").denials == [("rmdir", f"{home.project}/outer")]
    assert home.exists("outer")


@pytest.mark.parametrize("place", ["~/.cache", "~/.local", "~/go", "outer", "outer/middle"])
def test_roots_and_ancestors_appear_only_by_mkdir(home, place):
    home.env["XDG_STATE_HOME"] = str(home.path / "state")
    path = home.expand(place)
    home.mkdir(path.parent)
    result = home.run(rawcall(
        ("symlinkat", home.documents, CWD, path),
        ("renameat2", CWD, "src", CWD, path, 0),
        ("linkat", CWD, "src/main.c", CWD, path, 0),
        ("mkdirat", CWD, path, 0o755)), "--read-only", "outer/middle/absent")
    assert outcomes(result) == ["EROFS", "EROFS", "EROFS", "ok"]
    assert path.is_dir() and not path.is_symlink()


def test_a_root_cannot_be_swapped_for_a_symlink(home):
    home.mkdir("~/.cache")
    home.run('rmdir ~/.cache; ln -sT "$RO" ~/.cache; ln -s "$RO" alias; mv -T alias ~/.cache')
    assert not home.expand("~/.cache").is_symlink()
    home.check_access(read_only=["$RO/file"])


def test_a_folder_made_on_the_way_to_a_root_is_not_writable(home):
    home.check_access(writable=["~/.local/lib/a", "~/go/pkg/a"], read_only=["~/.local/a", "~/go/src/a"])


@pytest.mark.parametrize("pointer", ['echo "gitdir: $RO" > .git', 'echo "gitdir: $P/.git" > .git'])
def test_a_gitdir_pointer_that_is_not_returned_widens_nothing(home, pointer):
    home.prepare(f"mkdir ~/other; cd ~/other; {pointer}")
    home.check_access("--git", writable=["~/other/new"], read_only=["$RO/new", "$P/.git/new"], cwd="~/other")
