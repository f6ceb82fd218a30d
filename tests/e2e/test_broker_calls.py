"""What single calls return, and the unobvious ways in which a call changes a file."""

import os
import platform
import stat

import pytest

from calls import (AT_EMPTY_PATH, CREATE, CWD, RESOLVE_BENEATH, RESOLVE_IN_ROOT, fd, open_how, outcomes, rawcall)
from harness import give_to_user, python, snapshot

HIGH_BITS = 0x5A5A << 32
FS_IOC_SETFLAGS, FS_NODUMP_FL = 0x40086602, b"\x40\0\x08\0\0\0\0\0"
on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 processor")


def test_the_kernel_s_own_errors_are_no_denials(home):
    top = fd(home.documents)
    expected = [
        (("mkdirat", CWD, home.documents, 0o755), "EEXIST"),
        (("mkdirat", CWD, ".git", 0o755), "EEXIST"),
        (("openat", top, "file", CREATE | os.O_EXCL, 0o644), "EEXIST"),
        (("symlinkat", "a", top, "file"), "EEXIST"),
        (("openat", top, "absent", os.O_WRONLY), "ENOENT"),
        (("openat", top, "absent/new", CREATE, 0o644), "ENOENT"),
        (("unlinkat", top, "absent", 0), "ENOENT"),
        (("fchmodat", top, "absent", 0o600), "ENOENT"),
        (("openat", top, "file/new", CREATE, 0o644), "ENOTDIR"),
        (("openat", top, "empty", os.O_WRONLY), "EISDIR"),
    ]
    result = home.run(rawcall(*[call for call, _ in expected]))
    assert outcomes(result) == [error for _, error in expected]
    assert (result.denials, result.err) == ([], "")


@pytest.mark.user
def test_missing_permission_comes_before_a_denial(home):
    home.prepare('chmod 444 "$RO/file" src/main.c; chmod 555 "$RO" src; chmod 0 "$RO/empty"')
    command = rawcall(*[call for top in (home.documents, home.project / "src") for call in (
        ("openat", CWD, top / "new", CREATE, 0o644),
        ("mkdirat", CWD, top / "empty/new", 0o755),
        ("openat", CWD, top / "file", os.O_WRONLY),
        ("openat", CWD, top / "main.c", os.O_WRONLY),
        ("unlinkat", CWD, top / "file", 0),
        ("fchownat", CWD, top, 0, 0, 0),
        ("faccessat", CWD, top, os.W_OK))])
    result = home.run(command)
    assert outcomes(result) == outcomes(home.bare(command))
    assert "ok" not in outcomes(result) and result.denials == []


def test_access_agrees_with_the_policy_and_is_no_denial(home):
    paths = {"src": "ok", "src/main.c": "ok", home.tmp: "ok", "/dev/null": "ok", ".git": "EROFS",
             ".git/HEAD": "EROFS", home.documents / "file": "EROFS", home.path: "EROFS", "absent": "ENOENT"}
    result = home.run(rawcall(*[("faccessat", CWD, path, os.W_OK) for path in paths],
                              ("faccessat", CWD, ".git", os.R_OK | os.X_OK)))
    assert outcomes(result) == [*paths.values(), "ok"]
    assert result.err == ""


def test_tools_copy_what_they_cannot_link(home):
    assert home.run('git clone -q . "$T/clone"; git -C "$T/clone" log --format=%s').ok() == "first\n"
    assert {path.stat().st_nlink for path in home.project.glob(".git/objects/??/*")} == {1}


@pytest.mark.parametrize("flags", [os.O_RDONLY | os.O_TRUNC, os.O_RDWR, os.O_ACCMODE | os.O_TRUNC,
                                   os.O_WRONLY | os.O_APPEND, os.O_RDONLY | os.O_CREAT | os.O_TRUNC], ids=oct)
def test_every_way_of_opening_to_write(home, flags):
    before = home.guarded()
    result = home.run(rawcall(*[call for path in (".git/HEAD", "src/main.c") for call in (
        ("openat", CWD, path, flags, 0), ("openat2", CWD, path, *open_how(flags)))]))
    assert outcomes(result) == ["EROFS", "EROFS", "ok", "ok"]
    assert home.guarded() == before
    assert (home.read("src/main.c") == "") == bool(flags & os.O_TRUNC)


def test_opening_to_read_creates_only_where_it_may(home):
    flags = os.O_RDONLY | os.O_CREAT
    result = home.run(rawcall(*[("openat", CWD, path, flags, 0o644) for path in ("new", ".git/new", ".git/HEAD")],
                              ("openat", CWD, ".git/HEAD", os.O_PATH | os.O_WRONLY | os.O_TRUNC)))
    assert outcomes(result) == ["ok", "EROFS", "ok", "ok"]
    assert home.exists("new") and not home.exists(".git/new") and home.read(".git/HEAD")


def test_openat2_reads_anywhere_and_keeps_its_resolve_flags(home):
    result = home.run(rawcall(
        ("openat2", CWD, ".git/HEAD", *open_how(os.O_RDONLY)),
        ("openat2", fd("src"), "/../rooted", *open_how(CREATE, 0o644, RESOLVE_IN_ROOT)),
        ("openat2", fd("src"), "../escaped", *open_how(CREATE, 0o644, RESOLVE_BENEATH)),
        ("openat2", fd(".git"), home.tmp, *open_how(os.O_TMPFILE | os.O_RDWR, 0o644, RESOLVE_IN_ROOT)),
        ("openat2", fd(".git"), "/new", *open_how(CREATE, 0o644, RESOLVE_IN_ROOT))))
    assert outcomes(result) == ["ok", "ok", "EXDEV", "ENOENT", "EROFS"]
    assert home.exists("src/rooted") and not home.exists("escaped") and not home.exists(".git/new")


@pytest.mark.parametrize("outer", [[], ["without", "process_vm_readv"]])
def test_openat2_for_a_path_alone_gives_way_to_a_program_s_own_filter(home, outer):
    """ENOSYS is what makes a program fall back to openat."""
    call = rawcall(("openat2", CWD, "src", *open_how(os.O_PATH)))
    for inner, expected in (([], "ok"), (["without", "sendto"], "ENOSYS")):
        assert outcomes(home.bare([*outer, *home.run_argv("--", *inner, *call)])) == [expected]


def test_an_empty_path_means_the_descriptor(home):
    before = home.guarded()
    result = home.run(rawcall(*[call for path in ("src/main.c", ".git/HEAD") for call in (
        ("fchownat", fd(path, os.O_PATH), "", -1, -1, AT_EMPTY_PATH),
        ("utimensat", fd(path, os.O_PATH), "", 0, AT_EMPTY_PATH),
        ("utimensat", fd(path), 0, 0, 0))]))
    assert outcomes(result) == ["ok"] * 3 + ["EROFS"] * 3
    assert home.guarded() == before


def test_mknod_makes_files_pipes_and_sockets(home):
    kinds = [0, stat.S_IFREG, stat.S_IFIFO, stat.S_IFSOCK]
    before = home.guarded()
    result = home.run(rawcall(*[("mknodat", fd(top), f"n{kind}", kind | 0o600, 0)
                                for top in ("src", ".git") for kind in kinds]))
    assert outcomes(result) == ["ok"] * 4 + ["EROFS"] * 4
    assert [stat.S_IFMT(home.expand(f"src/n{kind}").stat().st_mode) for kind in kinds] == [stat.S_IFREG, *kinds[1:]]
    assert home.guarded() == before


def test_arguments_are_cut_to_the_kernel_s_width(home):
    here = HIGH_BITS | CWD & 0xFFFFFFFF
    before = home.guarded()
    result = home.run(rawcall(
        ("openat", here, "new", HIGH_BITS | CREATE, HIGH_BITS | 0x10000 | 0o640),
        ("openat", here, ".git/HEAD", HIGH_BITS | os.O_RDONLY),
        ("openat", here, ".git/HEAD", HIGH_BITS | os.O_WRONLY),
        ("faccessat", here, ".git/HEAD", HIGH_BITS | os.W_OK),
        ("ioctl", fd(".git/HEAD"), HIGH_BITS | FS_IOC_SETFLAGS, FS_NODUMP_FL),
        ("mknodat", here, "device", HIGH_BITS | 0x10000 | stat.S_IFCHR, os.makedev(1, 3))))
    assert outcomes(result) == ["ok", "ok", "EROFS", "EROFS", "EROFS", "EPERM"]
    assert stat.S_IMODE(home.expand("new").stat().st_mode) == 0o640
    assert home.guarded() == before and not home.exists("device")


def test_calls_newer_than_the_table_do_not_exist(home):
    assert set(outcomes(home.run(rawcall(*[(number, -1, -1, -1) for number in range(480, 512)])))) == {"ENOSYS"}


@on_x86_64
@pytest.mark.parametrize("fchmod", ["i386:94", 0x40000000 | 91], ids=["i386", "x32"])
def test_another_abi_is_refused_and_reported(home, fchmod):
    if home.bare(rawcall(("i386:20",))).status < 0 and fchmod == "i386:94":
        pytest.skip("needs a kernel with the i386 entry")
    before = home.guarded()
    result = home.run(rawcall((fchmod, fd(".git/HEAD"), 0o600)))
    assert outcomes(result) == ["ENOSYS"]
    assert len(result.denials) == 1 and "stile:" in result.err
    assert home.guarded() == before


def test_a_device_may_be_opened_but_not_changed(home, terminal):
    mode = os.stat(terminal.name).st_mode
    terminal.start(rawcall(
        ("openat", CWD, terminal.name, os.O_WRONLY),
        ("fchmodat", CWD, terminal.name, 0o666),
        ("fchmod", fd(terminal.name, os.O_WRONLY), 0o666))).finish()
    terminal.expect(r"^\d+\n-30\n-30\n")
    assert os.stat(terminal.name).st_mode == mode


@pytest.mark.root
def test_a_device_outside_the_project_cannot_be_removed(home):
    device = home.documents / "null"
    try:
        os.mknod(device, stat.S_IFCHR | 0o666, os.makedev(1, 3))
    except PermissionError:
        pytest.skip("needs CAP_MKNOD")
    home.check_holds('chmod 600 "$RO/null"; unlink "$RO/null"')


def test_a_socket_is_bound_only_where_files_may_be_made(home):
    home.mkdir("~/.cache")
    before = home.guarded()
    result = home.run(python("""
        import _socket as s
        for name in ('a', '../.cache/a', '.git/a', '.trae', os.environ['RO'] + '/a'):
            try: s.socket(s.AF_UNIX).bind(name); print('ok')
            except OSError as error: print(error.errno)"""))
    assert result.ok().split() == ["ok", "ok", "30", "30", "30"]
    assert home.guarded() == before


def test_a_named_pipe_outside_is_not_replaced(home):
    os.mkfifo(home.documents / "pipe")
    give_to_user(home.documents / "pipe")
    before = snapshot(home.documents)
    result = home.run(rawcall(("unlinkat", fd(home.documents), "pipe", 0),
                              ("fchmodat", fd(home.documents), "pipe", 0o600)))
    assert outcomes(result) == ["EROFS", "EROFS"]
    assert snapshot(home.documents) == before


def test_a_process_outside_cannot_be_traced_or_written_to(home):
    outsider = home.spawn(["cat"])
    ptrace_seize, nowhere = 0x4206, (8).to_bytes(8, "little") + (1).to_bytes(8, "little")
    result = home.run(rawcall(("ptrace", ptrace_seize, outsider.pid, 0, 0),
                              ("process_vm_writev", outsider.pid, nowhere, 1, nowhere, 1, 0)))
    assert outcomes(result) == ["EPERM", "EPERM"]
    outsider.finish()


def test_the_supervisor_cannot_be_traced(home):
    assert outcomes(home.run("exec rawcall ptrace 0x4206 $PPID 0 0")) == ["EPERM"]
