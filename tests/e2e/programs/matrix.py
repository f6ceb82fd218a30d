"""Makes every call on every odd path, and prints the error and the change of each as JSON.

    matrix.py build TOP     makes the tree TOP/tree
    matrix.py FAMILY TOP    tries one family of calls there, mending the tree after each change
"""

import ctypes
import errno
import json
import os
import stat
import struct
import sys

libc = ctypes.CDLL(None, use_errno=True)
CWD, NOFOLLOW, FOLLOW, EMPTY_PATH, SYS_OPENAT2 = -100, 0x100, 0x400, 0x1000, 437
CREATE = os.O_WRONLY | os.O_CREAT
TIMES = struct.pack("4q", 1000, 0, 1000, 0)

FOLDERS = ("dir", "dir/sub", "empty")
FILES = ("file", "other", "dir/inner")
LINKS = {"to-file": "file", "to-dir": "dir", "to-sub": "dir/sub", "to-link": "to-file", "dangling": "absent",
         "dangling-deep": "absent/new", "to-file-slash": "file/", "to-absent-slash": "absent/", "loop": "loop",
         "to-dot": "."}
PATHS = [name + tail for name in ("file", "dir", "empty", "absent", *LINKS) for tail in ("", "/", "/.")] + [
    "", ".", "./", "dir/..", "dir/sub/..", "dir/../file", "file/..", "absent/..", "absent/../file", "to-sub/../inner",
    "to-sub/../new", "dir//inner", "dir/./new", "empty//", "absent//", "file/new", "absent/new", "to-dir/new",
    "loop/new", "n" * 255, "n" * 256, "n" * 256 + "/new", "absent/" + "n" * 256, "./" * 2045 + "/file",
    "./" * 2046 + "file", "to-dot/" * 40 + "file", "to-dot/" * 41 + "file", "to-dot/" * 40 + "to-file",
    "/proc/self/cwd/file", "/proc/self/cwd/new/", "/proc/self/cwd/"]


def closing(result):
    return result if result < 0 else libc.close(result)


def opening(flags):
    return lambda path: closing(libc.open(path, flags, 0o640))


def opening_with(flags, resolve):
    how = struct.pack("3Q", flags, 0o640 if flags & os.O_CREAT else 0, resolve)

    def call(path):
        """A rename anywhere on the machine can fail a scoped look-up of `..` with EAGAIN, which means to try again."""
        for _ in range(100):
            result = libc.syscall(SYS_OPENAT2, CWD, path, how, ctypes.c_size_t(len(how)))
            if result >= 0 or ctypes.get_errno() != errno.EAGAIN:
                break
        return closing(result)

    return call


FAMILIES = {
    "open": {
        "write": opening(os.O_WRONLY), "truncate": opening(os.O_RDONLY | os.O_TRUNC), "create": opening(CREATE),
        "exclusive": opening(CREATE | os.O_EXCL), "no-follow": opening(CREATE | os.O_NOFOLLOW),
        "create-to-read": opening(os.O_CREAT), "folder": opening(os.O_RDWR | os.O_DIRECTORY),
        "unnamed": opening(os.O_TMPFILE | os.O_RDWR),
    },
    "openat2": {
        **{f"resolve-{resolve}": opening_with(CREATE, resolve) for resolve in (0, 1, 2, 4, 8, 16)},
        "read": opening_with(os.O_RDONLY, 0), "pin": opening_with(os.O_PATH | os.O_NOFOLLOW, 4),
    },
    "names": {
        "mkdir": lambda path: libc.mkdir(path, 0o750), "mkfifo": lambda path: libc.mkfifo(path, 0o640),
        "symlink": lambda path: libc.symlink(b"target", path), "unlink": libc.unlink, "rmdir": libc.rmdir,
        "link-to": lambda path: libc.link(b"other", path), "link-from": lambda path: libc.link(path, b"new"),
        "link-following": lambda path: libc.linkat(CWD, path, CWD, b"new", FOLLOW),
    },
    "rename": {
        "from": lambda path: libc.rename(path, b"new"), "file-to": lambda path: libc.rename(b"other", path),
        "folder-to": lambda path: libc.rename(b"empty", path), "into-itself": lambda path: libc.rename(b"dir", path),
        "no-replace": lambda path: libc.renameat2(CWD, b"other", CWD, path, 1),
        "exchange": lambda path: libc.renameat2(CWD, b"other", CWD, path, 2),
    },
    "metadata": {
        "chmod": lambda path: libc.chmod(path, 0o700), "truncate": lambda path: libc.truncate(path, ctypes.c_long(1)),
        "chown": lambda path: libc.fchownat(CWD, path, -1, os.getgid(), EMPTY_PATH),
        "lchown": lambda path: libc.lchown(path, -1, os.getgid()),
        "times": lambda path: libc.utimensat(CWD, path, TIMES, 0),
        "link-times": lambda path: libc.utimensat(CWD, path, TIMES, NOFOLLOW),
        "remove-attribute": lambda path: libc.removexattr(path, b"user.absent"),
        "remove-link-attribute": lambda path: libc.lremovexattr(path, b"user.absent"),
        "access": lambda path: libc.access(path, os.W_OK),
    },
}


def look(folder="."):
    """Each entry's mode, size, count of links, and whether its time was set."""
    found = {}
    for name in os.listdir(folder) + ["."] * (folder == "."):
        path = name if folder == "." else f"{folder}/{name}"
        st = os.lstat(path)
        is_folder = stat.S_ISDIR(st.st_mode)
        found[path] = (st.st_mode, *((0, 0) if is_folder else (st.st_size, st.st_nlink)), st.st_mtime == 1000)
        if is_folder and name != ".":
            found.update(look(path))
    return found


def make(paths):
    for path in sorted(paths):
        if path in FOLDERS:
            os.mkdir(path)
        elif path in LINKS:
            os.symlink(LINKS[path], path)
        else:
            with open(path, "w") as file:
                file.write(path)


def mend(first, now):
    """Remakes what changed, and whatever lies in it."""
    changed = {path for path in {*first, *now} if first.get(path) != now.get(path)}
    stale = {path for path in {*first, *now} - {"."} if any(f"{path}/".startswith(f"{top}/") for top in changed)}
    for path in sorted(stale & set(now), reverse=True):
        (os.rmdir if stat.S_ISDIR(now[path][0]) else os.unlink)(path)
    make(stale & set(first))
    os.chmod(".", stat.S_IMODE(first["."][0]))
    os.utime(".")
    return sorted((path, now.get(path)) for path in changed)


def try_family(calls):
    first, results = look(), {}
    for name, call in calls.items():
        for path in PATHS:
            label = f"{name} {path if len(path) < 40 else f'{path[:9]}...{path[-9:]} ({len(path)})'}"
            if call(path.encode()) < 0:
                results[label] = [errno.errorcode[ctypes.get_errno()], []]
            else:
                now = look()
                results[label] = ["ok", [] if now == first else mend(first, now)]
    assert look() == first, "a call that failed changed the tree"
    return results


def main(action, top):
    if action == "build":
        os.mkdir(f"{top}/tree")
    os.chdir(f"{top}/tree")
    if action == "build":
        make([*FOLDERS, *FILES, *LINKS])
    else:
        json.dump(try_family(FAMILIES[action]), sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
