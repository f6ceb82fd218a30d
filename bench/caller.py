"""caller.py WORK COUNT: runs in the sandbox, and does one kind of work on that many files."""

import os
import sys
from pathlib import Path

FILES_IN_A_FOLDER = 1000


def path_of(number: int) -> Path:
    return Path(f"folder-{number // FILES_IN_A_FOLDER}/file-{number}.txt")


def make_and_remove(number: int) -> None:
    """Four calls. Each name is new, so that whatever stile keeps by path has to grow."""
    os.close(os.open(f"{number}.new", os.O_WRONLY | os.O_CREAT))
    os.chmod(f"{number}.new", 0o600)
    os.rename(f"{number}.new", f"{number}.old")
    os.unlink(f"{number}.old")


def save(number: int) -> None:
    """As an editor does."""
    Path("draft").write_text(str(number))
    os.rename("draft", "saved")


def create(number: int) -> None:
    if number % FILES_IN_A_FOLDER == 0:
        path_of(number).parent.mkdir()
    path_of(number).write_text("old")


def write(number: int) -> None:
    path_of(number).write_text("new")


def delete(number: int) -> None:
    path_of(number).unlink()


def replace(number: int) -> None:
    """As `git checkout` does."""
    delete(number)
    path_of(number).write_text("other")


def main() -> None:
    work = {each.__name__: each for each in (make_and_remove, save, create, write, delete, replace)}[sys.argv[1]]
    for number in range(int(sys.argv[2])):
        work(number)


if __name__ == "__main__":
    main()
