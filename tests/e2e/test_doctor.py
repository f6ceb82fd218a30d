"""`stile doctor` reports what it finds by trying."""

import json
import os

import pytest

from harness import snapshot


def test_it_reports_on_a_working_machine_and_leaves_nothing(home):
    before = set(snapshot(home.path))
    text = home.stile("doctor").ok().lower()
    assert "landlock" in text and "write" in text
    assert set(snapshot(home.path)) == before


def test_json(home):
    found = json.loads(home.stile("doctor", "--json").ok())
    assert found["enforced"] is True and found["kernel"] == os.uname().release
    assert {"write-inside", "write-outside"} <= {check["name"] for check in found["checks"] if check["ok"]}


def test_it_fails_where_nothing_can_be_enforced(home):
    result = home.bare(["without", "seccomp", home.program, "doctor"])
    assert result.status > 0 and "seccomp" in result.out + result.err


def test_it_notices_that_landlock_is_missing(home):
    abi = int(home.bare("rawcall landlock_create_ruleset 0 0 1").ok())
    if abi < 0:
        pytest.skip("needs Landlock")
    assert f"floor     Landlock ABI {abi}\n" in home.stile("doctor").ok()
    missing = home.bare(["without", "landlock", home.program, "doctor"]).ok()
    assert "floor     none: Landlock is absent or refused\n" in missing
    assert "without Landlock the broker alone holds the policy" in missing
    found = json.loads(home.bare(["without", "landlock", home.program, "doctor", "--json"]).ok())
    assert (found["landlock"], found["enforced"]) == (0, True)
