"""Fixtures for the tests under a real Docker engine. `./dev docker` runs them."""

import pytest

pytest.register_assert_rewrite("records")

import engine  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def started_engine():
    engine.start_engine()
