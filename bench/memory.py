"""Measures the peak memory of all of stile's processes together, for large runs and for their undo."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from .home import Home, throwaway_home
from .timing import CommandFailed

FILES = 500_000
SAMPLE_SECONDS = 0.005

# One after the other in one project: what the table calls it, and the work of caller.py or a command of stile's.
STEPS: list[tuple[str, list[str]]] = [
    ("10,000 calls that leave nothing", ["make_and_remove", "2500"]),
    ("1,000,000 calls that leave nothing", ["make_and_remove", "250000"]),
    ("200,000 saves of one file", ["save", "200000"]),
    (f"{FILES:,} new files", ["create", str(FILES)]),
    ("`stile diff --stat` of the new files", ["diff", "--stat"]),
    (f"{FILES:,} files written", ["write", str(FILES)]),
    ("`stile undo` of the writing", ["undo"]),
    (f"{FILES:,} files deleted", ["delete", str(FILES)]),
    ("`stile undo` of the deletion", ["undo"]),
    (f"{FILES:,} files replaced by {FILES:,} new ones", ["replace", str(FILES)]),
    ("`stile undo` of the replacing", ["undo"]),
]


def peaks_in(home: Home, stile: Path) -> list[int]:
    """The peak resident KiB so far of each stile process with this home, detached ones too."""
    peaks = []
    for process in filter(str.isdigit, os.listdir("/proc")):
        try:
            if os.readlink(f"/proc/{process}/exe") != str(stile):
                continue
            if f"HOME={home.path}\0".encode() in Path(f"/proc/{process}/environ").read_bytes():
                peaks.append(int(Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0]))
        except (OSError, IndexError):
            continue
    return peaks


def watch(argv: list[str], home: Home, stile: Path) -> int:
    """The highest sum of those peaks, until the command and the pruning that it may start have ended."""
    highest = 0
    with subprocess.Popen(argv, cwd=home.project, env=home.env, stdin=subprocess.DEVNULL,
                          stdout=subprocess.DEVNULL) as process:
        while (process.poll() is None) | bool(peaks := peaks_in(home, stile)):
            highest = max(highest, sum(peaks))
            time.sleep(SAMPLE_SECONDS)
    if process.returncode != 0:
        raise CommandFailed(f"{' '.join(argv)} ended with {process.returncode}")
    return highest


def peak_memory(stile: Path, parent: Path) -> Iterator[tuple[str, int]]:
    """Yields each step with its peak resident KiB."""
    run = [str(stile), "run", "--risky", "run", "--", sys.executable, str(Path(__file__).with_name("caller.py"))]
    with throwaway_home(parent) as home:
        for name, words in STEPS:
            yield name, watch([*(run if words[-1].isdigit() else [str(stile)]), *words], home, stile)
