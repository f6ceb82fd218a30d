"""Rules for hosts in options and files: how a bad one is refused, and what config and explain make of the others."""

import json

import pytest

from asking import settings_of
from netlab import GOOD4
from netlab import lab_fixture  # noqa: F401
from netlab_clients import NO_NAME, check_reach, refused_hosts


def explained(home, *options):
    rows = map(json.loads, home.stile("explain", "--json", *options).ok().splitlines())
    return {(row["access"], row["host"]): row["rule"] for row in rows if "host" in row}


@pytest.mark.parametrize("option", ["--allow-host", "--deny-host"])
def test_a_bad_option_stops_the_run(home, option):
    result = home.run("touch ran", option, "https://a.test/x")
    assert result.status == 125 and not home.exists("ran")
    assert f'{option} cannot take "https://a.test/x": a rule is a host, not a URL; write a.test' in result.err


def test_a_rule_that_was_left_out_does_not_take_the_next_word(home):
    result = home.stile("run", "--deny-host", "--", "touch", "ran")
    assert result.status == 125 and not home.exists("ran")


def test_an_empty_list_under_default_deny_learns_its_first_host_from_the_advice(home, lab):
    home.write(home.settings, {"network": {"default": "deny", "allow": []}})
    result = check_reach(home, lab, {"tcp good.test 80": NO_NAME})
    assert refused_hosts(result) == {("lookup", "good.test")} and not lab.queries()
    assert "stile config add --here network.allow good.test" in result.err
    home.stile("config", "add", "--here", "network.allow", "good.test").ok()
    check_reach(home, lab, {"tcp good.test 80": GOOD4, "tcp bad.test 80": NO_NAME})


@pytest.mark.parametrize("key", ["allow", "deny"])
@pytest.mark.parametrize("name", [".stile.json", "~/.config/stile/config.json"])
def test_a_bad_rule_in_a_file_is_named_with_its_line(home, name, key):
    home.write(name, '{"network": {"%s": [\n"a.test",\n"10.0.0.0/33"]}}' % key)
    result = home.run("touch ran")
    assert result.status == 125 and not home.exists("ran")
    assert f'.json:3: "network.{key}" cannot take "10.0.0.0/33": a mask' in result.err


def test_config_keeps_one_entry_for_all_spellings_of_a_rule(home):
    assert "network is open" in home.stile("config", "add", "--here", "network.allow", "a.test").err
    home.stile("config", "set", "net", "ask").ok()
    again = home.stile("config", "add", "--here", "network.allow", "A.test.")
    assert "already" in again.ok() and again.err == ""
    assert home.stile("config", "add", "--here", "network.allow", "a.test:0").status == 125
    assert home.stile("config", "get", "--here", "network.allow").ok() == "a.test\n"
    assert ("allow-host", "a.test") in explained(home)
    home.stile("config", "remove", "--here", "network.allow", "a.test:*").ok()
    assert settings_of(home) == {"net": "ask"}


def test_a_bad_rule_that_was_stored_can_be_removed(home):
    home.write(home.settings, {"network": {"deny": ["http://a.test", "b.test"]}})
    home.stile("config", "remove", "network.deny", "http://a.test").ok()
    assert settings_of(home) == {"network": {"deny": ["b.test"]}}


def test_explain_gives_each_rule_its_source(home):
    assert explained(home) == {}
    home.write(home.settings, {"network": {"allow": ["a.test"]}})
    home.write(".stile.json", {"network": {"deny": ["*.c.test"]}})
    assert "no effect" in explained(home)["allow-host", "a.test"]
    assert "no effect" in explained(home, "--net", "none")["allow-host", "a.test"]
    assert explained(home, "--allow-host", "b.test:80") == {
        ("deny-host", "*.c.test"): f"{home.project}/.stile.json:1",
        ("allow-host", "a.test"): f"{home.settings}:1",
        ("allow-host", "b.test:80"): "--allow-host",
        ("network", "*"): "this machine is open, and every other host is closed (--allow-host)"}
    assert "\ndeny-host  d.test: --deny-host\n" in home.stile("explain", "--deny-host", "d.test").ok()
