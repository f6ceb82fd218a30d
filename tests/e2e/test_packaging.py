"""The man pages and the schema that the build made, against what the program itself says and accepts."""

import json
import re
from pathlib import Path

import pytest

from harness import BUILD

TOP = Path(__file__).resolve().parents[2]


def built(name):
    path = BUILD / "packaging" / name
    if not path.exists():
        pytest.skip(f"needs packaging/{name} in the build folder; the man pages need scdoc")
    return path.read_text()


def headings(page):
    """The lines that open an entry of a man page, without their markup."""
    lines = re.findall(r"^(\\fB.*)\n\.(?:RS|br)", built(page), re.M)
    return [re.sub(r"\\f[BIR]|\\&|\\(?=-)", "", line) for line in lines]


def table_keys():
    keys = re.findall(r'^    \{ "([^"]+)",\s+KEY_', (TOP / "policy/settings/keys.c").read_text(), re.M)
    assert "filesystem.readWrite" in keys
    return {*keys, "projects", "version", "$schema"}


def schema_keys(schema, group=""):
    for name, member in schema["properties"].items():
        yield from schema_keys(member, f"{name}.") if "properties" in member else [(group + name, member)]


def nest(key, value):
    for name in reversed(key.split(".")):
        value = {name: value}
    return value


def test_the_manual_names_every_command_and_option(home):
    entries = headings("stile.1")
    commands = re.findall(r"^  (\S+) ", home.stile("--help").ok().split("Commands:")[1], re.M)
    assert "run" in commands
    for command in commands:
        lead, usage, options = re.split("Usage:\n|Options:\n", home.stile(command, "--help").ok())
        assert lead.split("\n\n")[1].startswith(f"Examples:\n  stile {command}")
        assert {line.strip() for line in usage.strip().splitlines()} <= set(entries)
        for option in re.findall(r"^  ((?:-., )?--\S+(?: \S+(?=  |$))?)", options, re.M):
            assert any((entry + " ").startswith(option + " ") for entry in entries), option


def test_the_manual_the_schema_and_the_docs_name_every_key():
    keys = table_keys()
    assert dict(schema_keys(json.loads(built("settings.schema.json")))).keys() == keys
    assert keys <= set(re.findall(r"`([^`\s]+)`", (TOP / "docs/policy.md").read_text()))
    assert {entry.split(":")[0] for entry in headings("stile.5")} >= keys


def test_stile_and_the_schema_accept_the_same_values(home):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads(built("settings.schema.json"))
    jsonschema.Draft7Validator.check_schema(schema)
    cases = [{"nonesuch": 1}, {"risk": {"nonesuch": []}}, {"filesystem": []}, {"timeout": -1}, {"timeout": 1e9},
             {"allow": [" "]}, {"version": 2}, {"net": "some"}]
    for key, member in schema_keys(schema):
        values = member.get("enum", [])[:1] or ["a"]
        cases += [nest(key, value) for value in (*values, ["a"], True, 1)]
    cases += [{"projects": {"/a": case}} for case in cases]
    cases += [{"projects": {name: {}}} for name in ("~", "~/a", "~a", "a", "")] + [{"projects": {"/a": 1}}]
    for number, case in enumerate(cases):
        home.write(f"$T/{number}.json", case)
    accepted = [home.stile("explain", "--policy", home.tmp / f"{number}.json", ".").status == 0
                for number in range(len(cases))]
    assert len(accepted) == len(cases) and any(accepted)
    validator = jsonschema.Draft7Validator(schema)
    assert [case for case, verdict in zip(cases, accepted) if verdict != validator.is_valid(case)] == []
