"""Runs each scenario of scenarios.mjs in a throw-away home. npm has put the SDKs into $STILE_MCP_SDK."""

import os
import re
import shutil
from pathlib import Path

import pytest

import harness
import processes

SCENARIOS = Path(__file__).with_name("scenarios.mjs")


@pytest.fixture(scope="session")
def site():
    processes.adopt_orphans()
    made = harness.Site()
    # The checkout may be closed to the user who runs the commands.
    shutil.copytree(Path(os.environ["STILE_MCP_SDK"], "node_modules"), made.top / "node_modules", symlinks=True)
    shutil.copy(SCENARIOS, made.top)
    yield made
    made.remove()


@pytest.mark.parametrize("name", re.findall(r"^    async (\w+)\(", SCENARIOS.read_text(), re.MULTILINE))
@pytest.mark.parametrize("version", ["2025-11-25", "2026-07-28"])
def test_scenario(site, version, name):
    try:
        result = harness.Home(site).bare([shutil.which("node"), site.top / SCENARIOS.name, version, name])
    finally:
        left = processes.end_descendants(wait=True)
    assert (result.ok(), left) == (f"{name} passed\n", [])
