"""Fills a throw-away home with what a workload needs. None of this is timed."""

import io
import itertools
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from .home import Home

CHECKOUT = Path(__file__).resolve().parent.parent
REAL_TREES = ("/usr/include", "/usr/lib/python3", "/usr/share")
LONG_AGO = 1_000_000_000
COMMIT_ALL = """git -c core.compression=0 add -A
git -c gc.auto=0 -c maintenance.auto=false -c user.name=bench -c user.email=bench@example.invalid commit -qm start"""


def copy_checkout_to(folder: Path) -> None:
    # The checkout may be another user's. Whoever runs its code trusts its settings too.
    listing = subprocess.check_output(["git", "-c", f"safe.directory={CHECKOUT}", "ls-files", "-z", "-co",
                                       "--exclude-standard"], cwd=CHECKOUT)
    for name in os.fsdecode(listing).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)


def copy_checkout(home: Home) -> None:
    copy_checkout_to(home.project)


def make_archive(home: Home) -> None:
    """Writes 10,000 files of up to 8 KiB, 50 to a folder, three folders deep."""
    with tarfile.open(home.path / "tree.tar", "w") as archive:
        for number in range(10_000):
            member = tarfile.TarInfo(f"tree/{number // 1000}/{number // 50}/{number}.txt")
            member.size = number * 37 % 8192
            member.uid, member.gid = os.getuid(), os.getgid()
            archive.addfile(member, io.BytesIO(b"x" * member.size))


def copy_system_files(home: Home) -> None:
    """Copies 10,000 of the machine's own files, in their folders: the C headers, then as many others as it takes."""
    files = (path for root in REAL_TREES for path in sorted(Path(root).rglob("*")) if is_small_file(path))
    for path in itertools.islice(files, 10_000):
        copy = home.project / "tree" / path.relative_to("/usr")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        # git reads a file again for as long as it is no older than the index.
        os.utime(copy, (LONG_AGO, LONG_AGO))


def is_small_file(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file() and not path.is_symlink() and path.stat().st_size < 1 << 20


def commit_system_files(home: Home) -> None:
    copy_system_files(home)
    home.shell(f"{COMMIT_ALL}; echo new > untracked")


def commit_checkout(home: Home) -> None:
    copy_checkout(home)
    for path in home.project.rglob("*"):
        os.utime(path, (LONG_AGO, LONG_AGO))
    home.shell(f"{COMMIT_ALL}; echo changed >> README.md")


def make_removable_archive(home: Home) -> None:
    """With nobody to ask, stile would skip the removal as a high-risk command."""
    make_archive(home)
    home.write(".config/stile/config.json", json.dumps({"risk": {"run": ["rm -rf tree"]}}))


def make_packages(home: Home) -> None:
    """Writes 50 npm packages of 30 modules and a program each, and a project that depends on them all."""
    dependencies = {}
    for name in (f"part-{number}" for number in range(50)):
        files = {f"lib/{number % 3}/{number}.js": f"exports.n = {number};\n" * 10 * number for number in range(30)}
        files["cli.js"] = "#!/usr/bin/env node\n"
        files["package.json"] = json.dumps({"name": name, "version": "1.0.0", "bin": {name: "cli.js"}})
        with tarfile.open(home.path / f"{name}.tgz", "w:gz") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(f"package/{path}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        dependencies[name] = f"file:../{name}.tgz"
    home.write("project/package.json", json.dumps({"name": "app", "private": True, "dependencies": dependencies}))
    home.write(".npmrc", "audit=false\nfund=false\nupdate-notifier=false\n")
