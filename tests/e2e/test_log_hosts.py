"""Hosts in `stile log`, from logs that the tests write themselves."""

import json

import pytest

from test_log_reading import EXIT, execs, name, store, tree, writes

RULES = {"audit": "decisions", "hostRules": True}


def reaches(host, port, address="192.0.2.1", op="connect", **more):
    return writes(10, f"{address}:{port}", op, host=host, port=port, **more)


def refused(op, path, **more):
    return {"event": "deny", "pid": 10, "op": op, "path": path, "rule": "why", "program": "/bin/curl", **more}


def hosts(home, *args):
    result = home.stile("log", *args, "--hosts")
    return result.ok().splitlines(), result.err


def test_the_tree_names_hosts_and_counts_no_connection_as_a_change(home):
    store(home, [
        execs(10, 2, "curl"), {"event": "question", "id": "q1", "kind": "host", "pid": 10, "argv": ["curl"],
                               "host": "a.test", "port": 443, "reason": "new"},
        reaches("a.test", 443, proxy="192.0.2.8:3128"), *(reaches("b.test", port) for port in range(1, 12)),
        refused("lookup", "bad.test", host="bad.test"), writes(10, home.project / "out"), EXIT,
    ], **RULES)
    assert tree(home) == [
        "[10] curl",
        "  question q1 (host): curl: a.test port 443: new",
        "  connect a.test port 443 (through the proxy 192.0.2.8:3128)",
        *(f"  connect b.test port {port} (192.0.2.1:{port})" for port in range(1, 10)),
        "  refused: lookup bad.test (why)",
        "  create out",
        "  ... more connections: 2",
    ]
    assert "totals: execs 1, changes 1, connections 12, refusals 1," in home.stile("log").ok()
    assert len(home.stile("log", "--path", "/").ok().splitlines()) == 2


def test_a_task_has_a_line_for_each_host(home):
    store(home, [reaches("b.test", 443), reaches("b.test", 80), reaches("b.test", 443, op="send"),
                 refused("lookup", "a.test", host="a.test"), refused("lookup", "a.test", host="a.test"), EXIT],
          1, task="one", **RULES)
    store(home, [reaches("elsewhere.test", 443), EXIT], 2, task="two", **RULES)
    store(home, [writes(10, home.project / "a"), EXIT], 3, task="one", tool="Write", audit="decisions")
    store(home, [reaches("b.test", 443), refused("connect", "b.test:22", host="b.test", port=22),
                 {"event": "question", "id": "q1", "kind": "host", "host": "asked.test"}, EXIT], 4, task="one", **RULES)
    assert hosts(home, "--task", "one") == ([
        "a.test  refused in 1 run",
        "b.test  reached on ports 80, 443 in 2 runs; refused on port 22 in 1 run",
    ], "")
    assert list(map(json.loads, hosts(home, "--task", "one", "--json")[0])) == [
        {"host": "a.test", "runs": 1, "refused": {"ports": [], "runs": 1}},
        {"host": "b.test", "runs": 2, "reached": {"ports": [80, 443], "runs": 2},
         "refused": {"ports": [22], "runs": 1}},
    ]
    assert hosts(home, name(2)) == (["elsewhere.test  reached on port 443 in 1 run"], "")
    assert hosts(home)[0] == ["b.test  reached on port 443 in 1 run; refused on port 22 in 1 run"]


def test_without_host_rules_it_lists_addresses(home):
    store(home, [writes(10, "[::1]:80", "connect"), refused("send", "192.0.2.1:53"), writes(10, "/a:1", "connect"),
                 writes(10, "@a:1", "connect"), writes(10, "192.0.2.9:0", "connect"), writes(10, "/a:2"), EXIT])
    assert hosts(home) == (["192.0.2.1  refused on port 53 in 1 run", "::1        reached on port 80 in 1 run"], "")


def test_a_long_list_of_ports_is_cut_and_a_name_stays_text(home):
    store(home, [*(reaches("a\x1b[2J", port) for port in range(30, 0, -1)), EXIT], **RULES)
    line, = hosts(home)[0]
    assert "\x1b" not in line and line.endswith("ports 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 20 more in 1 run")
    assert json.loads(hosts(home, "--json")[0][0])["reached"]["ports"] == list(range(1, 31))


def test_it_says_what_the_list_cannot_show(home):
    home.run("true", "--task", "t").ok()
    lines, err = hosts(home, "--task", "t")
    assert not lines and "the run had neither host rules nor --audit writes" in err and "--net ask" in err
    for options in ("--deny-host", "bad.test"), ("--audit", "writes"):
        home.run("true", "--task", "t", *options).ok()
        assert hosts(home) == ([], "stile: no host was reached or refused\n")
    assert "1 of the 3 runs had neither" in hosts(home, "--task", "t")[1]
    store(home, [execs(10, 2, "curl", where="outside"), EXIT], **RULES)
    assert "outside the sandbox" in hosts(home, name(1))[1]


@pytest.mark.parametrize("words", [["--follow"], ["--event", "deny"], ["--path", "a"], ["list"]])
def test_it_goes_with_no_filter(home, words):
    store(home)
    result = home.stile("log", *words, "--hosts")
    assert result.status == 125 and "--hosts does not go with" in result.err
