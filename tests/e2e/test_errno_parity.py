"""The broker fails and succeeds exactly where the bare kernel does."""

import json
import os
import stat
import struct

import pytest

from calls import (AT_EACCESS, AT_EMPTY_PATH, AT_REMOVEDIR, AT_SYMLINK_NOFOLLOW, BAD_POINTER, CLOSED_FD, CREATE, CWD,
                   RENAME_EXCHANGE, RENAME_NOREPLACE, fd, names_on_this_processor, open_how, outcomes, rawcall,
                   xattr_args)
from harness import snapshot

FAMILIES = ["open", "openat2", "names", "rename", "metadata"]
LOOKUP_ERRORS = {"ENOENT", "EEXIST", "ELOOP", "ENAMETOOLONG"}
FILE = "src/main.c"
UTIME_OMIT = (1 << 30) - 2


def matrix(home, action, top):
    return ["python3", "-IS", home.site.bin / "matrix.py", action, top]


def differences(bare, inside):
    return "\n".join(f"{case}: {bare[case]} bare, {inside[case]} inside" for case in bare if bare[case] != inside[case])


@pytest.mark.parametrize("family", FAMILIES)
def test_odd_paths(home, family):
    for top in (home.project, home.documents):
        home.bare(matrix(home, "build", top)).ok()
    bare = json.loads(home.bare(matrix(home, family, home.project)).ok())
    inside = json.loads(home.run(matrix(home, family, home.project)).ok())
    assert len(bare) > 400 and not differences(bare, inside), differences(bare, inside)

    before = snapshot(home.documents)
    refused = json.loads(home.run(matrix(home, family, home.documents)).ok())
    assert snapshot(home.documents) == before
    # In a read-only place a denial may stand in for anything but a failed look-up.
    for case, (error, _) in refused.items():
        if error in ("EROFS", "EXDEV") and bare[case][0] not in LOOKUP_ERRORS:
            refused[case] = bare[case]
    assert not differences(bare, refused), differences(bare, refused)


def test_openat2_in_a_run_that_hides_something(home):
    home.bare(matrix(home, "build", home.project)).ok()
    bare = json.loads(home.bare(matrix(home, "openat2", home.project)).ok())
    inside = json.loads(home.run(matrix(home, "openat2", home.project), "--hide", ".env").ok())
    assert not differences(bare, inside), differences(bare, inside)


@pytest.mark.parametrize("options", [[], ["--hide", ".env"]])
def test_openat2_for_regular_files_only(home, options):
    home.prepare("mkfifo fifo; ln -s src/main.c link")
    command = rawcall(*[("openat2", CWD, path, *open_how(1 << 32 | os.O_NONBLOCK | flags))
                        for path in (FILE, FILE + "/", "src", "src/", "fifo", "link", "/dev/zero", "absent/new")
                        for flags in (os.O_RDONLY, os.O_WRONLY, CREATE, CREATE | os.O_EXCL, os.O_RDWR | os.O_NOFOLLOW)])
    bare, inside = ([min(int(line), 0) for line in result.ok().split()]
                    for result in (home.bare(command), home.run(command, *options)))
    if bare[0]:
        pytest.skip("needs Linux 7.2")
    assert inside == bare


def at_calls(folder, path):
    """Every call that takes a folder's descriptor and a path."""
    return [
        ("openat", folder, path, CREATE, 0o644), ("openat2", folder, path, *open_how(os.O_WRONLY)),
        ("fchmodat", folder, path, 0o644), ("fchmodat2", folder, path, 0o755, AT_EMPTY_PATH),
        ("fchownat", folder, path, -1, -1, 0), ("fchownat", folder, path, -1, -1, AT_EMPTY_PATH),
        ("utimensat", folder, path, 0, 0), ("utimensat", folder, path, 0, AT_EMPTY_PATH),
        ("futimesat", folder, path, 0), ("faccessat", folder, path, os.W_OK),
        ("faccessat2", folder, path, os.W_OK, AT_EMPTY_PATH | AT_EACCESS),
        ("setxattrat", folder, path, AT_EMPTY_PATH, "user.a", xattr_args("a"), 16),
        ("removexattrat", folder, path, AT_EMPTY_PATH, "user.a"), ("mkdirat", folder, path, 0o755),
        ("mknodat", folder, path, stat.S_IFIFO, 0), ("symlinkat", "a", folder, path),
        ("linkat", CWD, FILE, folder, path, 0), ("linkat", folder, path, CWD, "src", 0),
        ("renameat2", CWD, FILE, folder, path, RENAME_NOREPLACE), ("renameat", folder, path, CWD, "absent/a"),
        ("unlinkat", folder, path, AT_REMOVEDIR), ("unlinkat", folder, path, 0),
    ]


def descriptor_calls(file):
    return [("fchmod", file, 0o755), ("fchown", file, -1, -1), ("utimensat", file, 0, 0, 0),
            ("utimensat", file, 0, 0, AT_SYMLINK_NOFOLLOW), ("fsetxattr", file, "user.a", "a", 1, 0),
            ("fremovexattr", file, "user.a"), ("ftruncate", file, 0), ("ioctl", file, 0x40086602, BAD_POINTER),
            ("bind", file, b"\1\0a", 4)]


def times(*nanoseconds):
    return struct.pack("4q", 0, nanoseconds[0], 0, nanoseconds[1])


DESCRIPTORS = [CLOSED_FD, -1, CWD, fd(FILE), fd(FILE, os.O_PATH), fd("src"), fd("src", os.O_PATH),
               fd("alias", os.O_PATH | os.O_NOFOLLOW)]
BAD_CALLS = {
    "descriptors": [call for file in DESCRIPTORS for call in descriptor_calls(file)],
    "folders": [call for folder in DESCRIPTORS for path in ("new", "") for call in at_calls(folder, path)],
    "pointers": [call for folder in (CWD, CLOSED_FD, fd(FILE)) for path in (0, BAD_POINTER)
                 for call in at_calls(folder, path)] + [
        ("openat2", CWD, FILE, BAD_POINTER, 24), ("utimensat", CWD, FILE, BAD_POINTER, 0),
        ("symlinkat", BAD_POINTER, CWD, "new"), ("setxattr", FILE, BAD_POINTER, "a", 1, 0),
        ("setxattr", FILE, "user.a", BAD_POINTER, 1, 0), ("setxattr", FILE, "user.a", 0, 0, 0),
        ("setxattrat", CWD, FILE, 0, "user.a", BAD_POINTER, 16), ("utime", FILE, BAD_POINTER),
        ("utimes", FILE, BAD_POINTER), ("truncate", 0, 0), ("removexattr", FILE, 0)],
    "flags": [call for path in (FILE, "absent") for call in (
        ("unlinkat", CWD, path, 1), ("linkat", CWD, path, CWD, "new", 1), ("fchownat", CWD, path, -1, -1, 1),
        ("renameat2", CWD, path, CWD, "new", 64), ("utimensat", CWD, path, 0, 1), ("fchmodat2", CWD, path, 0o600, 1),
        ("renameat2", CWD, path, CWD, "alias", RENAME_NOREPLACE | RENAME_EXCHANGE),
        ("faccessat", CWD, path, 0xF2), ("faccessat2", CWD, path, os.W_OK, 1), ("setxattr", path, "user.a", "a", 1, 8),
        ("setxattrat", CWD, path, 1, "user.a", xattr_args("a"), 16), ("removexattrat", CWD, path, 1, "user.a"),
        ("mknodat", CWD, path, stat.S_IFDIR, 0), ("mknodat", CWD, path, 0o170000, 0),
        ("openat", CWD, path, os.O_TMPFILE, 0o600), ("openat", CWD, path, CREATE | os.O_DIRECTORY, 0o600),
        ("openat", CWD, path, os.O_WRONLY | 1 << 30), ("openat", CWD, path, os.O_WRONLY | os.O_EXCL),
        ("openat", CWD, path, os.O_PATH | CREATE, 0o600), ("openat2", CWD, path, *open_how(os.O_WRONLY | 1 << 40)),
        ("openat2", CWD, path, *open_how(os.O_WRONLY, 0o600)), ("openat2", CWD, path, *open_how(CREATE, 0o10000)),
        ("openat2", CWD, path, *open_how(os.O_WRONLY, 0, 1 << 20)), ("openat2", CWD, path, *open_how(CREATE, 0, 24)),
        ("openat2", CWD, path, *open_how(os.O_PATH | os.O_WRONLY)), ("openat2", CWD, path, *open_how(CREATE, 0, 32)))],
    "values": [call for path in (FILE, "absent", "alias") for call in (
        ("truncate", path, -1), ("utimensat", CWD, path, times(-1, 0), 0), ("utimes", path, times(0, 10 ** 6)),
        ("utimensat", CWD, path, times(UTIME_OMIT, UTIME_OMIT), 0), ("fchmodat", CWD, path, 0o170644),
        ("fchmodat2", CWD, path, 0o644, AT_SYMLINK_NOFOLLOW), ("symlinkat", "", CWD, path),
        ("symlinkat", "t" * 4096, CWD, path), ("setxattr", path, "", "a", 1, 0), ("setxattr", path, "odd.a", "a", 1, 0),
        ("setxattr", path, "user." + "n" * 251, "a", 1, 0), ("setxattr", path, "user.a", b"", 65537, 0),
        ("setxattr", path, "user.b", "a", 1, os.XATTR_REPLACE), ("lsetxattr", path, "user.a", "a", 1, os.XATTR_CREATE),
        ("setxattr", path, "user.a", "a", 1, os.XATTR_CREATE), ("setxattrat", CWD, path, 0, "user.a", b"", 8),
        ("openat2", CWD, path, b"\1", 8), ("openat2", CWD, path, b"\1", 32), ("openat2", CWD, path, b"\1", 8192),
        ("openat2", CWD, path, b"\1" + bytes(30) + b"\1", 32), ("renameat", CWD, path, CWD, path),
        ("renameat", CWD, "src", CWD, f"src/{path}"), ("linkat", CWD, path, CWD, "/proc/self/new", 0))],
}


def looks_up_before_reading_an_attribute():
    """Linux 6.1 does; later kernels and the broker read the attribute first."""
    with pytest.raises(OSError) as failure:
        os.setxattr("/proc/absent", "", b"")
    return failure.type is FileNotFoundError


def is_a_kernel_quirk(name, *arguments):
    """No manual promises which of two faults is named, nor how two calls take AT_FDCWD with no path."""
    if name == "setxattr" and arguments[0] == "absent":
        is_bad = not 0 < len(arguments[1]) <= 255 or arguments[3] > 65536 or arguments[4] > 3
        return is_bad and looks_up_before_reading_an_attribute()
    return name in ("fsetxattr", "removexattrat") and arguments[0] == CWD and arguments[1] in ("user.a", "", 0)


@pytest.mark.parametrize("kind", BAD_CALLS)
def test_bad_arguments(home, kind):
    calls = [call for call in BAD_CALLS[kind] if call[0] in names_on_this_processor() and not is_a_kernel_quirk(*call)]
    results = []
    for attempt in (home.bare, home.run):
        home.reset()
        home.prepare(f"ln -s {FILE} alias")
        made = outcomes(attempt(rawcall(*calls)))
        results.append({f"{index} {str(calls[index]):.120}": outcome for index, outcome in enumerate(made)})
    assert len(results[0]) == len(calls)
    assert not differences(*results), differences(*results)
