"""Every row of the system-call table is exercised. A new row fails here until it has a case."""

import contextlib
import fcntl
import os
import socket
import stat
import struct
import subprocess
import termios

import pytest

from calls import (AT_REMOVEDIR, BAD_POINTER, CREATE, CWD, fd, open_how, outcomes, rawcall, result_of, unix_address,
                   xattr_args)
from harness import AS_ROOT, BUILD, python, snapshot
from processes import status_of

ROWS = dict(line.split() for line in
            subprocess.check_output([BUILD / "tracer/linux/make-filter", "--list"], text=True).splitlines())
FS_IOC_GETFLAGS, FS_IOC_GETVERSION = 0x80086601, 0x80087601
F_GET_RW_HINT, F_SET_RW_HINT = 1035, 1036
NODUMP_AND_EXTENTS, XFLAG_NODUMP = struct.pack("I", 0x80040), struct.pack("I", 0x80)
MARK = 1000
TIMES = struct.pack("4q", MARK, 0, MARK, 0)
FILE = fd("file")
OTHER = 70

# The operation that a denial reports, and the arguments, for a folder that holds `file` and `empty`.
BROKERED = {
    "open": ("write", "file", os.O_WRONLY | os.O_TRUNC),
    "creat": ("create", "new", 0o640),
    "openat": ("create", CWD, "new", CREATE, 0o640),
    "openat2": ("create", CWD, "new", *open_how(CREATE, 0o640)),
    "mkdir": ("mkdir", "new", 0o750),
    "mkdirat": ("mkdir", fd("empty"), "../new", 0o750),
    "mknod": ("mknod", "new", stat.S_IFIFO | 0o640, 0),
    "mknodat": ("mknod", fd("empty"), "../new", stat.S_IFIFO | 0o640, 0),
    "symlink": ("symlink", "file", "new"),
    "symlinkat": ("symlink", "file", fd("empty"), "../new"),
    "link": ("link", "$MINE", "new"),
    "linkat": ("link", CWD, "$MINE", fd("empty"), "../new", 0),
    "unlink": ("delete", "file"),
    "unlinkat": ("rmdir", CWD, "empty", AT_REMOVEDIR),
    "rmdir": ("rmdir", "empty"),
    "rename": ("rename", "file", "new"),
    "renameat": ("rename", CWD, "file", fd("empty"), "../new"),
    "renameat2": ("rename", CWD, "file", CWD, "empty", 2),
    "bind": ("bind", "$SOCKET", *unix_address("new")),
    "truncate": ("truncate", "file", 2),
    "chmod": ("chmod", "file", 0o600),
    "fchmod": ("chmod", FILE, 0o600),
    "fchmodat": ("chmod", fd("empty"), "../file", 0o600),
    "fchmodat2": ("chmod", CWD, "file", 0o600, 0x100),
    "chown": ("chown", "file", -1, -1),
    "lchown": ("chown", "file", -1, -1),
    "fchown": ("chown", FILE, -1, -1),
    "fchownat": ("chown", fd("empty"), "../file", -1, -1, 0),
    "utime": ("times", "file", struct.pack("2q", MARK, MARK)),
    "utimes": ("times", "file", TIMES),
    "futimesat": ("times", fd("empty"), "../file", TIMES),
    "utimensat": ("times", FILE, 0, TIMES, 0),
    "setxattr": ("xattr", "file", "user.new", "abc", 3, 0),
    "lsetxattr": ("xattr", "file", "user.new", "abc", 3, 0),
    "fsetxattr": ("xattr", FILE, "user.new", "abc", 3, 0),
    "setxattrat": ("xattr", CWD, "file", 0, "user.new", xattr_args("abc"), 16),
    "removexattr": ("xattr", "file", "user.old"),
    "lremovexattr": ("xattr", "file", "user.old"),
    "fremovexattr": ("xattr", FILE, "user.old"),
    "removexattrat": ("xattr", CWD, "file", 0, "user.old"),
    "file_setattr": ("flags", CWD, "file", XFLAG_NODUMP, 24, 0),
    "ioctl:FS_IOC_SETFLAGS": ("flags", FILE, 0x40086602, NODUMP_AND_EXTENTS),
    "ioctl:FS_IOC_FSSETXATTR": ("flags", FILE, 0x401C5820, XFLAG_NODUMP),
    "ioctl:FS_IOC_SETVERSION": ("flags", FILE, 0x40087602, struct.pack("I", MARK)),
    "ioctl:EXT4_SETVERSION": ("flags", FILE, 0x40086604, struct.pack("I", MARK)),
    "fcntl:F_SET_RW_HINT": ("flags", FILE, F_SET_RW_HINT, struct.pack("Q", 3)),
    "ioctl:FAT_IOCTL_SET_ATTRIBUTES": ("flags", FILE, 0x40047211, struct.pack("I", 1)),
}

# The arguments are ones that no kernel would act on; the report shows that stile refused first.
REFUSED = {
    **dict.fromkeys("""mount umount2 pivot_root move_mount open_tree open_tree_attr fsopen fspick fsconfig fsmount
                    mount_setattr open_by_handle_at acct swapon""".split(), (BAD_POINTER,) * 5),
    **{f"ioctl:{name}": (-1, request, 0) for name, request in {
        "TIOCSTI": termios.TIOCSTI, "TIOCLINUX": termios.TIOCLINUX, "FS_IOC_ENABLE_VERITY": 0x40806685,
        "FS_IOC_SET_ENCRYPTION_POLICY": 0x800C6613, "EXT4_MIGRATE": 0x6609, "BTRFS_IOC_SUBVOL_CREATE": 0x5000940E,
        "BTRFS_IOC_SUBVOL_CREATE_V2": 0x50009418, "BTRFS_IOC_SUBVOL_SETFLAGS": 0x4008941A,
        "BTRFS_IOC_SET_RECEIVED_SUBVOL": 0xC0C89425, "BTRFS_SET_RECEIVED_SUBVOL_32": 0xC0C09425,
        "BTRFS_IOC_SNAP_CREATE": 0x50009401,
        "BTRFS_IOC_SNAP_CREATE_V2": 0x50009417, "BTRFS_IOC_SNAP_DESTROY": 0x5000940F,
        "BTRFS_IOC_SNAP_DESTROY_V2": 0x5000943F}.items()},
}
REFUSED_BY_CONTAINERS = {"open_tree_attr": "ENOSYS", "open_by_handle_at": "EPERM", "acct": "EPERM", "swapon": "EPERM"}

# The number that the filter gives back, and the arguments.
ANSWERED = {
    "io_uring_setup": (-38, 1, b""),
    "io_uring_enter": (-38, -1),
    "io_uring_register": (-38, -1),
    "landlock_create_ruleset": (-38, 0, 0, 1),
    "landlock_restrict_self": (-38, -1, 0),
    "seccomp:NEW_LISTENER": (-16, 1, 8, BAD_POINTER),
    "prctl:PROBE_PRCTL": (-4001, 0x7374696C),
    "prctl:PR_SET_DUMPABLE": (0, 4, 0),
}

ACCESS = {"access": lambda path: (path, os.W_OK), "faccessat": lambda path: (CWD, path, os.W_OK),
          "faccessat2": lambda path: (CWD, path, os.W_OK, 0x200)}
EXEC = {"execve": ("/bin/pwd", 0, 0), "execveat": (fd("/bin"), "pwd", 0, 0, 0)}

# What the machine must lack for the row to be refused, the error, and the arguments.
CONDITIONAL = {
    "ptrace": ("landlock", "EPERM", 16, -1),
    "process_vm_writev": ("landlock", "EPERM", -1, 0, 0, 0, 0, -1),
    "pidfd_getfd": ("landlock", "EPERM", -1, 0, 0),
    "clone:CLONE_UNTRACED": ("listener", "EPERM", 0x800000 | 0x10000),
    "clone3": ("listener", "ENOSYS", 0, 0),
}

# Their cases are in test_sockets.py.
NETWORK = ("connect", "socket", "sendto", "sendmsg", "sendmmsg")

# Their cases are in test_host_sockets.py.
HOSTS = ("listen", "recvfrom", "recvmsg", "getpeername", "setsockopt:IP_OPTIONS", "setsockopt:IPV6_RTHDR",
         "setsockopt:IPV6_2292PKTOPTIONS", "setsockopt:FLOW_LABEL_MANAGER", "setsockopt:SO_BINDTODEVICE",
         "setsockopt:SO_BINDTOIFINDEX", "setsockopt:IP_UNICAST_IF", "setsockopt:IPV6_UNICAST_IF",
         "setsockopt:IPV6_PKTINFO")

# Its cases are in test_signals.py.
HANDLERS = {"rt_sigaction": None}

# Their cases are in test_ask_processes.py.
KILLS = dict.fromkeys(["kill", "rt_sigqueueinfo", "pidfd_send_signal"])

# Its cases are in test_live_inside.py.
REQUESTS = {"prctl:REQUEST_PRCTL": None}

LOCKS = {"flock": "fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)",
         "fcntl:F_OFD_SETLK": "fcntl.fcntl(fd, fcntl.F_OFD_SETLK, struct.pack('h30x', kind))"}

# Each discards the start of a file that is open for appending, for which no copy has been made.
CUTS = {"ftruncate": (0,), "fallocate": (3, 0, 4096)}

# Calls after which a later one may have other rights. Most succeed only for root.
CAPABILITY_HEADER = struct.pack("2I", 0x20080522, 0)
IDENTITY = {
    **{name: [(name, OTHER)] for name in ("setuid", "setgid", "setfsuid", "setfsgid")},
    **{name: [(name, OTHER, OTHER)] for name in ("setreuid", "setregid")},
    **{name: [(name, OTHER, OTHER, OTHER)] for name in ("setresuid", "setresgid")},
    "setgroups": [("capset", CAPABILITY_HEADER, struct.pack("2I", 0x40, 0x40)), ("mkdirat", CWD, "open/first", 0o755),
                  ("setgroups", 1, struct.pack("I", OTHER))],
    "capset": [("capset", CAPABILITY_HEADER, b"")],
    "setns": [("setns", fd("/proc/self/ns/user"), 0)],
    "unshare:CLONE_NEWUSER": [("unshare", 0x10000000)],
    "prctl:PR_CAP_AMBIENT": [("prctl", 47, 4)],
    "chroot": [("unshare", 0x10000000), ("chroot", "open"), ("mkdirat", CWD, "/tmp", 0o755)],
}


def rows_of(cases):
    return pytest.mark.parametrize("row", [row for row in ROWS if row in cases])


def call_of(row):
    return row.partition(":")[0]


def test_every_row_has_a_case():
    cases = {"brokered": [*BROKERED, "mq_open"], "refused": REFUSED, "answered": ANSWERED,
             "conditional": CONDITIONAL, "network": NETWORK + HOSTS,
             "watched": {**ACCESS, **EXEC, **IDENTITY, **LOCKS, **CUTS, **HANDLERS, **KILLS, **REQUESTS}}
    assert len(ROWS) > 50
    assert [row for row, group in ROWS.items() if row not in cases[group]] == []


def make_folder(home, path):
    """The file is set-user-id, so that even a chown that names no owner shows."""
    file = home.write(f"{path}/file")
    file.chmod(0o4755)
    with contextlib.suppress(OSError):
        os.setxattr(file, "user.old", b"a")
    return home.mkdir(f"{path}/empty").parent


def inode_number(path, request):
    with path.open() as file, contextlib.suppress(OSError):
        return struct.unpack("I4x", fcntl.ioctl(file, request, bytes(8)))[0]


def write_hint(path):
    with path.open() as file:
        return fcntl.fcntl(file, F_GET_RW_HINT, bytes(8))


def describe(folder):
    found = {}
    for path in folder.iterdir():
        st = path.lstat()
        found[path.name] = [st.st_mode, st.st_mtime == MARK]
        if stat.S_ISREG(st.st_mode):
            found[path.name] += [st.st_size, {name: os.getxattr(path, name) for name in os.listxattr(path)},
                                 inode_number(path, FS_IOC_GETFLAGS), inode_number(path, FS_IOC_GETVERSION) == MARK,
                                 write_hint(path)]
    return found


def in_folders(home, row, *folders):
    """A command that makes the row's call in each folder, as every third call."""
    calls = []
    for folder in folders:
        stand_ins = {"$MINE": home.project / "src/main.c", "$SOCKET": result_of(len(calls))}
        arguments = [stand_ins.get(argument, argument) for argument in BROKERED[row][1:]]
        calls += [("socket", socket.AF_UNIX, socket.SOCK_STREAM, 0), ("chdir", folder), (call_of(row), *arguments)]
    return rawcall(*calls)


@rows_of(BROKERED)
def test_a_brokered_row_works_in_the_project_and_is_refused_outside(home, row):
    control, inside, outside = (make_folder(home, path) for path in ("control", "inside", "$RO/outside"))
    at_first, before = describe(inside), snapshot(outside)
    bare = outcomes(home.bare(in_folders(home, row, control)))[2]
    if bare == "ENOSYS":
        pytest.skip(f"needs a kernel with {row}")
    result = home.run(in_folders(home, row, inside, outside))
    assert outcomes(result)[2::3] == [bare, "EROFS"]
    assert describe(inside) == describe(control)
    # Some file systems lack flags or attributes.
    assert describe(inside) != at_first or bare in ("ENOTTY", "ENOTSUP", "EOPNOTSUPP", "EINVAL")
    assert snapshot(outside) == before and describe(outside) == at_first
    (operation, path), = result.denials
    assert operation in {BROKERED[row][0], "truncate" if row == "open" else None}
    assert path.startswith(f"{outside}/")


@rows_of(REFUSED)
def test_a_refused_row_is_refused_and_reported(home, row):
    result = home.run(rawcall((call_of(row), *REFUSED[row])))
    if row in REFUSED_BY_CONTAINERS and status_of("self")["Seccomp"] != "0" and not result.denials:
        assert outcomes(result) == [REFUSED_BY_CONTAINERS[row]]
        pytest.skip(f"needs {row}, which an outer filter refuses before stile sees it")
    assert outcomes(result) == ["EPERM"]
    assert [operation for operation, _ in result.denials] == [row] and row in result.err


@rows_of(ANSWERED)
def test_an_answered_row_gets_its_answer_in_silence(home, row):
    answer, *arguments = ANSWERED[row]
    result = home.run(rawcall((call_of(row), *arguments)))
    assert (int(result.ok()), result.err) == (answer, "")


@rows_of(ACCESS)
def test_an_access_row_follows_the_policy(home, row):
    assert outcomes(home.run(rawcall(*[(row, *ACCESS[row](path)) for path in ("src", ".git")]))) == ["ok", "EROFS"]


@rows_of(EXEC)
def test_an_exec_row_starts_the_program(home, row):
    assert home.run(rawcall((row, *EXEC[row]))).ok() == f"{home.project}\n"


@pytest.mark.changes_ids
@rows_of(IDENTITY)
def test_after_an_identity_row_calls_have_the_caller_s_new_rights(home, row):
    command = rawcall(("mkdirat", CWD, "open/before", 0o755), *IDENTITY[row],
                      *[("mkdirat", CWD, f"{folder}/after", 0o755) for folder in ("open", "closed", "team", "src")])
    seen = []
    for attempt in (home.bare, home.run):
        home.reset()
        for folder, mode in (("open", 0o777), ("closed", 0o500), ("team", 0o070)):
            home.mkdir(folder).chmod(mode)
        if AS_ROOT:
            os.chown(home.project / "team", OTHER + 1, OTHER)
        made = outcomes(attempt(command))
        seen.append((made, {path.name: (path.stat().st_uid, path.stat().st_gid)
                            for path in home.expand("open").iterdir()}))
    assert seen[1] == seen[0]


def test_nothing_can_be_typed_into_the_terminal(terminal):
    terminal.start(rawcall(("ioctl", 0, 1 << 32 | termios.TIOCSTI, b"\n"))).finish()
    terminal.expect(r"^-1\n(?s:.*)TIOCSTI")
    assert fcntl.ioctl(terminal.slave, termios.FIONREAD, bytes(4)) == bytes(4)


@pytest.mark.parametrize("kind", [stat.S_IFCHR, stat.S_IFBLK], ids=["character", "block"])
def test_no_device_can_be_made(home, kind):
    result = home.run(rawcall(("mknodat", CWD, "device", kind, os.makedev(1, 3))))
    assert outcomes(result) == ["EPERM"] and not home.exists("device")
    assert [operation for operation, _ in result.denials] == ["mknod"]


@rows_of(LOCKS)
def test_a_lock_ends_when_the_caller_closes_its_file(home, row):
    home.check_same_as_bare(python(f"""
        import fcntl, struct
        for _ in range(500):
            for flags, kind in ((os.O_RDWR | os.O_CREAT, fcntl.F_WRLCK), (os.O_RDONLY, fcntl.F_RDLCK)):
                fd = os.open("lock", flags)
                {LOCKS[row]}
                os.close(fd)
        print("never held")"""))


@rows_of(CUTS)
def test_a_cut_has_the_kernels_result_and_can_be_undone(home, row):
    contents = "x" * 2_000_000
    calls = [call for path in ("large", "$RO/file") for call in (
        ("openat", CWD, home.expand(path), os.O_WRONLY | os.O_APPEND if path == "large" else os.O_RDONLY),
        (row, result_of(0 if path == "large" else 2), *CUTS[row]))]
    command = rawcall(*calls, (row, -1, *CUTS[row]))
    results = []
    for attempt in (home.bare, home.run):
        home.write("large", contents)
        results.append((outcomes(attempt(command)), home.read("large")))
    assert results[0] == results[1] and results[0][1] != contents
    home.stile("undo").ok()
    assert home.read("large") == contents


def test_a_message_queue_can_be_made_and_written(home):
    name = f"stile-test-{os.getpid()}"
    command = rawcall(("mq_open", name, os.O_RDWR | os.O_CREAT, 0o600, 0),
                      ("mq_timedsend", result_of(0), "hi", 2, 0, 0), ("mq_unlink", name))
    assert outcomes(home.run(command)) == outcomes(home.bare(command))


@rows_of(CONDITIONAL)
def test_a_conditional_row_is_refused_where_it_would_be_a_way_out(home, row):
    lacking, error, *arguments = CONDITIONAL[row]
    command = rawcall((call_of(row), *arguments))
    assert outcomes(home.bare(command)) != [error]
    assert outcomes(home.bare(["without", lacking, home.program, "run", "--", *command])) == [error]
