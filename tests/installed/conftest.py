"""Tests of an installed stile, found on the PATH. `./dev installed` runs them, and inside.sh sets the variables."""

import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("running")

from running import PLATFORM  # noqa: E402


@pytest.fixture
def prefix():
    """The folder that holds share/."""
    return Path(os.environ["STILE_PREFIX"])


@pytest.fixture
def native(prefix):
    is_npm_package = (prefix / "package.json").exists()
    return prefix / (f"native/{PLATFORM}/bin/stile" if is_npm_package else "bin/stile")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory: a git project in a throw-away home."""
    made = tmp_path / "project"
    (made / "src").mkdir(parents=True)
    (made / "src/main.c").write_text("keep\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(made)
    subprocess.run(["git", "init", "-q", "--template="], check=True)
    return made
