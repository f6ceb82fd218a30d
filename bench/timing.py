"""Times one process."""

import subprocess
import tempfile
import time
from dataclasses import dataclass
from typing import Optional

from .home import Home


class CommandFailed(Exception):
    """A timed command ended with a failure, so its time means nothing."""


@dataclass(frozen=True)
class Timed:
    seconds: float
    # Standard output and error together.
    output: bytes


def time_command(argv: list[str], home: Home, variables: Optional[dict[str, str]] = None, given: str = "") -> Timed:
    """`given` is sent through a pipe to standard input."""
    env = {**home.env, **(variables or {})}
    # A file, since the end of a pipe would wait for whatever the launcher leaves running.
    with tempfile.TemporaryFile() as file:
        start = time.perf_counter()
        with subprocess.Popen(argv, cwd=home.project, env=env, stdin=subprocess.PIPE if given else subprocess.DEVNULL,
                              stdout=file, stderr=file) as process:
            process.communicate(given.encode())
        seconds = time.perf_counter() - start
        file.seek(0)
        output = file.read()
    if process.returncode != 0:
        raise CommandFailed(f"{argv[0]} ended with {process.returncode}: {output[-2000:].decode(errors='replace')}")
    return Timed(seconds, output)
