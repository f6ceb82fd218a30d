"""Fixtures for running real agents. The harness and its variables are those of tests/e2e."""

import os
import shutil
import socket

import pytest

# An agent's whole session runs as one command here. The harness reads this as it is imported.
os.environ.setdefault("STILE_TEST_PATIENCE", "10")

import harness  # noqa: E402
import processes  # noqa: E402
from terminal import Terminal  # noqa: E402


def pytest_configure():
    if "STILE_AGENTS_DIR" not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise pytest.UsageError("these tests need a network with only loopback; run them with ./dev agents")


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@pytest.fixture(scope="session")
def site():
    processes.adopt_orphans()
    made = harness.Site()
    # The build folder may lie where the tests' user cannot go.
    made.modules = made.top / "node_modules"
    shutil.copytree(f"{os.environ['STILE_AGENTS_DIR']}/node_modules", made.modules, symlinks=True,
                    copy_function=link_or_copy)
    yield made
    made.remove()


@pytest.fixture
def home(site):
    made = harness.Home(site)
    made.env["PATH"] += ":" + os.path.dirname(shutil.which("node"))
    made.env["SHELL"] = "/bin/bash"
    yield made
    processes.end_descendants(wait=False)
    made.remove()


@pytest.fixture
def terminal(home):
    made = Terminal(home)
    yield made
    made.close()


def pytest_terminal_summary(terminalreporter):
    """Prints the rows that tests recorded as the property `day`."""
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    rows = [row for report in reports for name, row in report.user_properties if name == "day"]
    if not rows:
        return
    terminalreporter.section("a day with each agent")
    table = [list(rows[0]), *([str(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table)]
    for row in table:
        terminalreporter.line("  ".join(map(str.ljust, row, widths)).rstrip())
