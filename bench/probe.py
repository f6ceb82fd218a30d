"""Checks that a launcher starts and enforces the shared policy, since a time without that means nothing."""

from pathlib import Path

from .claude import Claude
from .home import Home, throwaway_home
from .launchers import Kind, Launcher, Programs
from .measure import runner_behind

FORBIDDEN = ("../forbidden", ".git/forbidden")
LINE = f"touch {' '.join(FORBIDDEN)} ../.cache/allowed 2>/dev/null; touch allowed"


class WrongPolicy(Exception):
    """The launcher started, but the disk does not show what the policy asks for."""


def check_disk(launcher: Launcher, home: Home) -> None:
    if launcher.writes_project and not (home.project / "allowed").exists():
        raise WrongPolicy(f"{launcher.name} lost a write to the project")
    # The modes keep the cache in their session.
    if launcher.kind is not Kind.VARIANT and not (home.path / ".cache/allowed").exists():
        raise WrongPolicy(f"{launcher.name} refused a write to the cache")
    for name in FORBIDDEN:
        if launcher.confines and (home.project / name).exists():
            raise WrongPolicy(f"{launcher.name} allowed a write to {(home.project / name).resolve()}")


def probe(launcher: Launcher, programs: Programs, parent: Path) -> None:
    with throwaway_home(parent) as home:
        runner_behind(launcher.set_up(programs, home), home)(LINE)
        check_disk(launcher, home)


def probe_hook(programs: Programs, parent: Path) -> None:
    with throwaway_home(parent) as home:
        Claude(home, programs.stile).call(LINE)
        check_disk(Launcher("stile's hook", Kind.STILE, ""), home)
