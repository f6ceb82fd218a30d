"""The throw-away home folder, with one project, in which a workload runs."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Node.js is often installed outside the system's folders.
PATH = ":".join(["/usr/local/bin", "/usr/bin", "/bin", os.path.dirname(shutil.which("node") or "/bin/node")])


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def project(self) -> Path:
        return self.path / "project"

    @property
    def env(self) -> dict[str, str]:
        # Without CC, Meson uses any ccache or sccache that it finds, whose server would compile outside the sandbox.
        return {"HOME": str(self.path), "PATH": PATH, "LANG": "C.UTF-8", "CC": "cc"}

    def write(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def shell(self, script: str) -> None:
        """Runs untimed work in the project, outside any sandbox."""
        subprocess.run(["sh", "-ec", script], cwd=self.project, env=self.env, check=True)


@contextlib.contextmanager
def throwaway_home(parent: Path) -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="stile-bench-", dir=parent) as folder:
        home = Home(Path(folder).resolve())
        for name in ("project", ".cache", ".npm"):
            (home.path / name).mkdir()
        home.shell("git init -q -b main")
        yield home
