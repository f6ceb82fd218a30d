"""The ways to start a command that are compared, and the policy that they share. The first is the baseline."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Optional

from .home import Home


class Kind(Enum):
    BARE = auto()
    STILE = auto()
    # stile with other options.
    VARIANT = auto()
    PEER = auto()


@dataclass(frozen=True)
class Programs:
    stile: Path
    # The node_modules folder that holds the peers.
    modules: Path


@dataclass(frozen=True)
class Launcher:
    name: str
    kind: Kind
    # Words put before the command; {stile}, {program}, {home} and {project} are filled in.
    prefix: str
    # A pattern for {program}, below the folder of the peers.
    program: str = ""
    configure: Optional[Callable[[Home], None]] = None
    # If not, it runs only when --launcher names it.
    by_default: bool = True
    confines: bool = True
    writes_project: bool = True

    def set_up(self, programs: Programs, home: Home) -> list[str]:
        """Writes the launcher's settings into the home, and returns the words to put before a command."""
        program = next(programs.modules.glob(self.program), None) if self.program else ""
        if program is None:
            raise FileNotFoundError("not installed; `./dev bench --peers` installs it")
        if self.configure:
            self.configure(home)
        places = {"stile": programs.stile, "program": program, "home": home.path, "project": home.project}
        return [word.format(**places) for word in self.prefix.split()]


def writable(home: Home) -> list[str]:
    return ["/tmp", "/var/tmp", str(home.path / ".cache"), str(home.path / ".npm"), str(home.project)]


def configure_codex(home: Home) -> None:
    """Codex keeps .git read-only by itself. `codex sandbox` takes the mode from its command line only."""
    home.write(".codex/config.toml", "[sandbox_workspace_write]\n"
                                     f"network_access = true\nwritable_roots = {json.dumps(writable(home))}\n")


def configure_srt(home: Home) -> None:
    """srt has no setting that leaves the network alone: it always starts its proxies."""
    home.write("srt.json", json.dumps({
        "filesystem": {"allowWrite": writable(home), "denyWrite": [str(home.project / ".git")], "denyRead": []},
        "network": {"allowedDomains": [], "deniedDomains": [], "allowAllUnixSockets": True},
    }))


def configure_landstrip(home: Home) -> None:
    home.write("landstrip.json", json.dumps({
        "filesystem": {"allowWrite": [*writable(home), "/dev/null"], "denyWrite": [str(home.project / ".git")]},
        "network": {"allowNetwork": True},
    }))


LAUNCHERS = (
    Launcher("bare", Kind.BARE, "", confines=False),
    Launcher("stile", Kind.STILE, "{stile} run --"),
    # Both sides of this pair pay for `env`. No folder can be made below /dev/null, not even by root.
    Launcher("records", Kind.VARIANT, "env {stile} run --"),
    Launcher("no-records", Kind.VARIANT, "env XDG_STATE_HOME=/dev/null/state {stile} run --no-undo --"),
    Launcher("no-undo", Kind.VARIANT, "{stile} run --no-undo --"),
    Launcher("hide-secrets", Kind.VARIANT, "{stile} run --hide-secrets --"),
    Launcher("quarantine", Kind.VARIANT, "{stile} run --mode quarantine --session quarantine --"),
    Launcher("new-quarantine", Kind.VARIANT, "{stile} run --mode quarantine --"),
    # A container leaves nothing in the project for a workload's check, so it suits start-up only.
    Launcher("container", Kind.VARIANT, "{stile} run --mode container --session container --", writes_project=False),
    Launcher("new-container", Kind.VARIANT, "{stile} run --mode container --", writes_project=False),
    Launcher("ptrace", Kind.VARIANT, "{stile} run --backend ptrace --"),
    Launcher(
        "bubblewrap",
        Kind.PEER,
        """bwrap --ro-bind / / --dev /dev --proc /proc --unshare-pid --die-with-parent
           --bind /tmp /tmp --bind /var/tmp /var/tmp --bind {home}/.cache {home}/.cache --bind {home}/.npm {home}/.npm
           --bind {project} {project} --ro-bind {project}/.git {project}/.git --""",
    ),
    # The native programs of Codex and landstrip, without the Node.js scripts that npm puts before them.
    Launcher("codex", Kind.PEER, "{program} sandbox -c sandbox_mode=workspace-write --",
             "@openai/codex-linux-*/vendor/*/bin/codex", configure_codex),
    Launcher("landstrip", Kind.PEER, "{program} run -p {home}/landstrip.json --",
             "@landstrip/landstrip-linux-*/bin/landstrip", configure_landstrip),
    Launcher("srt", Kind.PEER, "node {program} --settings {home}/srt.json --",
             "@anthropic-ai/sandbox-runtime/dist/cli.js", configure_srt),
    Launcher("strace", Kind.PEER, "strace -f --seccomp-bpf -e trace=%file -o /dev/null", by_default=False,
             confines=False),
)
