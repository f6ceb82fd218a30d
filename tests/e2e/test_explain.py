"""`stile explain` tells what a run would do."""

import json

from harness import snapshot


def verdicts(home, *args):
    return [line.split()[0].rstrip(":") for line in home.stile("explain", *args).ok().splitlines()]


def test_it_agrees_with_a_run(home):
    home.prepare('ln -s "$RO" out; ln -s "$P/src" "$RO/in"; ln -s .git/absent dangling')
    home.write(home.settings, {"filesystem": {"readWrite": ["~/granted"], "readOnly": ["$WORKSPACE_FOLDER/kept"]}})
    paths = [home.expand(path) for path in (
        "new", "a/b/c", "src/main.c", ".git/config", ".trae/a", "src/../.vscode/a", "out/file", "$RO/in/new",
        "dangling", "$T/new", "~/.cache/a", "~/.cargo/env", "~/.bashrc", "~/granted/a", "kept/a", home.settings)]
    said = verdicts(home, *paths)
    assert said == ["read-write" if worked else "read-only" for worked in home.can_write(paths).values()]
    assert set(said) == {"read-write", "read-only"}


def test_system_paths(home):
    paths = {"/": "read-only", "/etc/passwd": "read-only", "/usr/local/new": "read-only", "/tmp": "read-write",
             "/var/tmp/a": "read-write", "/dev/shm/a": "read-write", "/dev/null": "read-write"}
    assert verdicts(home, *paths) == list(paths.values())


def test_it_takes_the_options_of_run(home):
    options = ["--git", "--write", home.documents, "--read-only", "src"]
    assert verdicts(home, *options, ".git/index", "../Documents/a", "src") == ["read-write", "read-write", "read-only"]


def test_it_names_the_rule_and_where_it_comes_from(home):
    home.write(home.settings, {"filesystem": {"readWrite": ["~/models"]}})
    line = home.stile("explain", home.path / "models/a").ok()
    assert "models" in line and "config.json" in line


def test_without_a_path_it_lists_the_rules_and_changes_nothing(home):
    before = snapshot(home.path)
    lines = home.stile("explain").ok().splitlines()
    for access, name in (("read-write", "/tmp"), ("read-write", ".cargo"), ("read-only", ".vscode")):
        assert any(line.startswith(access) and name in line for line in lines)
    assert snapshot(home.path) == before


def test_json(home):
    answers = [json.loads(line) for line in home.stile("explain", "--json", "new", ".git/x").ok().splitlines()]
    assert [(answer["path"], answer["access"]) for answer in answers] == [
        (f"{home.project}/new", "read-write"), (f"{home.project}/.git/x", "read-only")]
    assert all(answer["rule"] for answer in answers)
    assert len([json.loads(line) for line in home.stile("explain", "--json").ok().splitlines()]) > 30


def test_broken_settings(home):
    home.write(home.settings, "{")
    result = home.stile("explain", "new")
    assert (result.status, result.out) == (125, "") and "config.json" in result.err


def test_under_an_isolated_mode_it_says_which_mode_it_describes(home):
    home.write(home.settings, {"mode": "quarantine"})
    result = home.stile("explain", home.documents / "a")
    assert "--mode local" in result.err and "outside the project" in result.out


def test_it_takes_the_network_option(home):
    profiles = {home.stile("explain", "--seatbelt", "--net", net).ok() for net in ("all", "loopback", "none")}
    assert len(profiles) == 3 and "--net none" in home.stile("explain", "--net", "none").ok()
