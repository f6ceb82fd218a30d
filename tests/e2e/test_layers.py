"""The lint that holds the sources to their layers, on small trees with one fault each."""

import subprocess
import sys
from pathlib import Path

import pytest

LINT = Path(__file__).resolve().parents[2] / "scripts/lib/includes.py"
HEADERS = ["base/buf.h", "base/output.h", "policy/op.h", "tracer/backend.h", "tracer/linux/trap.h", "store/layout.h",
           "supervisor/run/front.h", "supervisor/ask/ask.h", "app/cli/a.h", "app/mcp/a.h", "app/options/a.h"]


def lint(top, includes):
    """`includes` gives, for some files, the line that they start with."""
    for name in {*HEADERS, *includes}:
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(includes.get(name, "") + "\n" * 10)
    result = subprocess.run([sys.executable, "-B", LINT, top], capture_output=True, text=True)
    assert result.returncode == bool(result.stderr)
    return result.stderr


def test_includes_that_go_down_pass(tmp_path):
    assert lint(tmp_path, {"supervisor/run/front.h": '#include "tracer/backend.h"\n#include <stdio.h>',
                           "app/cli/a.h": '#include "app/options/a.h"\n#include "store/layout.h"'}) == ""


@pytest.mark.parametrize("source, line, why", [
    ("base/buf.h", '#include "policy/op.h"', "base/ may use no other folder"),
    ("store/layout.h", '#  include "tracer/backend.h"', "store/ may use base/, policy/"),
    ("policy/op.h", "#include <store/layout.h>", "policy/ may use base/"),
    ("supervisor/ask/ask.h", '#include "tracer/linux/trap.h"', "tracer/backend.h"),
    ("app/cli/a.h", '#include "tracer/backend.h"', "app/ may use"),
    ("app/cli/a.h", '#include "app/mcp/a.h"', "front ends do not include each other"),
    ("store/layout.h", '#include "base/output.h"', "prints nothing"),
    ("base/buf.h", '#include "../policy/op.h"', "by its whole path"),
])
def test_an_include_that_goes_the_wrong_way_is_named(tmp_path, source, line, why):
    said = lint(tmp_path, {source: line})
    assert said.startswith(f"{source}:1: includes ") and why in said


def test_folders_of_one_layer_may_not_include_each_other(tmp_path):
    said = lint(tmp_path, {"supervisor/run/front.h": '#include "supervisor/ask/ask.h"',
                           "supervisor/ask/ask.h": '#include "supervisor/run/front.h"'})
    assert "include each other" in said and "supervisor/run/front.h:1" in said and "supervisor/ask/ask.h:1" in said


def test_no_folder_may_hold_over_a_third(tmp_path):
    assert lint(tmp_path, {"store/large.c": "\n" * 60}).startswith("store/ holds ")
