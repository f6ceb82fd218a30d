"""Fixtures for the tests on a real cluster, and the summary of their figures. `./dev kubernetes` runs them."""

import pytest

pytest.register_assert_rewrite("records")

import cluster  # noqa: E402
import engine  # noqa: E402

FIGURES = {}


@pytest.fixture(scope="session", autouse=True)
def started_cluster():
    engine.start_engine()
    cluster.start_cluster()


@pytest.fixture
def figures():
    """What a test puts here is printed at the end."""
    return FIGURES


def pytest_terminal_summary(terminalreporter):
    for name, value in FIGURES.items():
        terminalreporter.line(f"{name:62} {value}")
