"""Which hosts a run reaches under --allow-host, --deny-host and the `network` keys, as the lab's servers see it."""

import json

import pytest

from harness import python
from netlab import BAD4, BAD6, DISTANT4, DISTANT6, GOOD4, GOOD6, LINK_LOCAL, NAMELESS4, NAMELESS6, OTHER4, OTHER6
from netlab import lab_fixture  # noqa: F401
from netlab_clients import NO_NAME, REFUSED, TCP_WAYS, UDP_WAYS, allow, check_reach, deny, reach, refused_hosts
from netlab_clients import machine_fixture  # noqa: F401

WAYS = {**dict.fromkeys(TCP_WAYS, 80), **dict.fromkeys(UDP_WAYS, 7000)}


def in_every_way(family, outcomes):
    return {f"{way} {host} {port} {family}": outcome
            for way, port in WAYS.items() for host, outcome in outcomes.items()}


@pytest.mark.parametrize("family, good, bad", [("4", GOOD4, BAD4), ("mapped", GOOD4, BAD4), ("6", GOOD6, BAD6)])
def test_every_call_reaches_an_allowed_name_and_nothing_else(home, lab, machine, family, good, bad):
    if family != "4":
        lab.need_ipv6()
    expected = in_every_way(family, {"good.test": good, "bad.test": NO_NAME, "twin.test": NO_NAME, good: REFUSED,
                                     bad: REFUSED})
    result = check_reach(home, lab, expected, *allow("good.test"))
    assert lab.looked_up() == {"good.test"}
    assert refused_hosts(result) == {("lookup", "bad.test"), ("lookup", "twin.test"),
                                     *((op, host) for op in ("connect", "send") for host in (good, bad))}


@pytest.mark.parametrize("family, good, other", [("4", GOOD4, OTHER4), ("mapped", GOOD4, OTHER4), ("6", GOOD6, OTHER6)])
def test_every_call_is_refused_what_is_denied_and_nothing_else(home, lab, machine, family, good, other):
    if family != "4":
        lab.need_ipv6()
    expected = in_every_way(family, {"good.test": good, good: good, "bad.test": NO_NAME, other: REFUSED})
    check_reach(home, lab, expected, *deny("bad.test", other))
    assert lab.looked_up() == {"good.test"}


def test_an_address_without_a_family_is_judged_as_ipv4(home, lab, machine):
    assert home.bare(reach(home, f"sendto-unspec {BAD4} 7000")).ok() == f"{BAD4}\n"
    check_reach(home, lab, {f"sendto-unspec {BAD4} 7000": REFUSED, "sendto-unspec good.test 7000": GOOD4},
                *allow("good.test"))


def test_a_batch_of_messages_stops_at_the_first_that_is_refused(home, lab, machine):
    result = home.run(python(f"""
        import ctypes, socket, struct
        def keep(data, kept=[]):
            kept.append(ctypes.create_string_buffer(data)); return ctypes.addressof(kept[-1])
        def message(host, text):
            name = struct.pack('H', 2) + struct.pack('!H4s8x', 7000, socket.inet_aton(socket.gethostbyname(host)))
            vector = struct.pack('PN', keep(text), len(text))
            return struct.pack('PIPNPNi0PI0P', keep(name), 16, keep(vector), 1, 0, 0, 0, 0)
        batch = ctypes.create_string_buffer(
            message('good.test', b'one') + message('good.test', b'three') + message('{BAD4}', b'refused') +
            message('good.test', b'late'))
        client = socket.socket(type=socket.SOCK_DGRAM)
        print(ctypes.CDLL(None).sendmmsg(client.fileno(), batch, 4, 0), *struct.unpack_from('56xI60xI', batch))
        """), *allow("good.test"))
    assert result.ok() == "2 3 5\n"
    assert [(visit.address, visit.data) for visit in lab.visits()] == [(GOOD4, b"one"), (GOOD4, b"three")]


RULES = {
    "a wildcard": (allow("*.good.test"), {
        "www.good.test 80": OTHER4, "WWW.Good.Test. 8080": OTHER4, "alias.good.test 80": OTHER4,
        "six.good.test 80 any": GOOD6, "four.good.test 80 any": GOOD4, "four.good.test 80 6": NO_NAME,
        "missing.good.test 80": NO_NAME, "good.test 80": NO_NAME, "other.test 80": NO_NAME,
        "www.good.test.bad.test 80": NO_NAME}),
    "a name and not those below it": (allow("good.test"), {"good.test 8080": GOOD4, "www.good.test 80": NO_NAME}),
    "ports": (allow("good.test:8080", "other.test:80", "*.good.test:80"), {
        "good.test 8080": GOOD4, "good.test 80": REFUSED, "good.test 80 6": REFUSED, "other.test 80": OTHER4,
        "other.test 8080": REFUSED, "www.good.test 80": OTHER4, "www.good.test 8080": REFUSED}),
    "twins with a port each": (allow("good.test:80", "twin.test:8080"), {
        "good.test 80": GOOD4, "twin.test 8080": GOOD4, "good.test 8080": REFUSED, "twin.test 80": REFUSED}),
    "addresses": (allow(GOOD4, f"{OTHER4}:80", GOOD6, f"[{OTHER6}]:80"), {
        f"{GOOD4} 8080": GOOD4, f"{OTHER4} 80": OTHER4, f"{OTHER4} 8080": REFUSED, f"{BAD4} 80": REFUSED,
        f"{GOOD6} 8080 6": GOOD6, f"{OTHER6} 80 6": OTHER6, f"{OTHER6} 8080 6": REFUSED, f"{BAD6} 80 6": REFUSED,
        "bad.test 80": NO_NAME}),
    "masks": (allow("192.0.2.0/30", "2001:db8::/126", "198.51.100.0/24:8080"), {
        f"{BAD4} 80": BAD4, f"{BAD4} 80 mapped": BAD4, f"{NAMELESS4} 80": REFUSED, f"{BAD6} 80 6": BAD6,
        f"{NAMELESS6} 80 6": REFUSED, f"{DISTANT4} 8080": DISTANT4, f"{DISTANT4} 80": REFUSED,
        f"{DISTANT6} 80 6": REFUSED}),
    "a deny outranks an allow": (allow("*.test", "192.0.2.0/24") + deny("bad.test", "good.test:8080", NAMELESS4), {
        "other.test 80": OTHER4, "bad.test 80": NO_NAME, "good.test 80": GOOD4, "good.test 8080": REFUSED,
        "twin.test 8080": GOOD4, f"{NAMELESS4} 80": REFUSED}),
    "a denied port alone": (deny("good.test:8080"), {
        "good.test 80": GOOD4, "good.test 8080": REFUSED, "twin.test 8080": GOOD4, f"{GOOD4} 8080": GOOD4}),
    "loopback stays open": (allow("good.test"), {
        "localhost 80": "127.0.0.1", "127.0.0.1 80 mapped": "127.0.0.1", "::1 80 6": "::1", "0.0.0.0 80": "127.0.0.1"}),
    "loopback is closed under none": (["--net", "none", *allow("good.test", "127.0.0.1:8080")], {
        "good.test 80": GOOD4, "localhost 80": REFUSED, "0.0.0.0 80": REFUSED, "::1 80 6": REFUSED,
        "127.0.0.1 8080": "127.0.0.1"}),
    "a denied port of loopback": (deny("localhost:8080"), {
        "localhost 80": "127.0.0.1", "localhost 8080": REFUSED, "0.0.0.0 8080": REFUSED, "::1 8080 6": REFUSED,
        ":: 8080 6": REFUSED}),
}


@pytest.mark.parametrize("name", RULES)
def test_rules(home, lab, name):
    lab.need_ipv6()
    options, expected = RULES[name]
    check_reach(home, lab, {f"tcp {target}": outcome for target, outcome in expected.items()}, *options)


def check_unreachable(home, lab, targets, *options):
    """For where it does not matter whether the look-up fails or the connection."""
    result = home.run(reach(home, *targets), *options)
    assert set(result.ok().split()) <= {NO_NAME, REFUSED} and not lab.visits() and result.denials
    return result


@pytest.mark.parametrize("allowed", [[], allow("*.test")], ids=["open", "allowed by name"])
def test_a_denied_address_is_refused_under_any_name(home, lab, allowed):
    lab.need_ipv6()
    targets = [f"{way} {name} {WAYS[way]} {family}" for way in ("tcp", "sendto") for family in "46"
               for name in ("other.test", "alias.good.test")]
    check_unreachable(home, lab, targets, *allowed, *deny("192.0.2.2/31", OTHER6))


def test_a_name_that_leads_to_link_local_needs_that_address_allowed(home, lab):
    lab.names.zone.update({"near.good.test": [("A", LINK_LOCAL)],
                           "near6.good.test": [("AAAA", f"::ffff:{LINK_LOCAL}")]})
    result = check_unreachable(home, lab, ["tcp near.good.test 80", "sendto near.good.test 7000",
                                           "tcp near6.good.test 80 6"], *allow("*.good.test"))
    assert f"--allow-host {LINK_LOCAL}" in result.err
    check_reach(home, lab, {"tcp near.good.test 80": LINK_LOCAL}, *allow("*.good.test", LINK_LOCAL))


def test_a_name_that_leads_to_loopback_needs_loopback_open(home, lab):
    lab.need_ipv6()
    lab.names.zone.update({"in.good.test": [("A", "127.0.0.1"), ("AAAA", "::1")], "zero.good.test": [("A", "0.0.0.0")]})
    check_unreachable(home, lab, ["tcp in.good.test 80", "tcp in.good.test 80 6", "tcp zero.good.test 80",
                                  "sendto in.good.test 7000"], "--net", "none", *allow("*.good.test"))
    check_reach(home, lab, {"tcp in.good.test 80": "127.0.0.1"}, *allow("*.good.test"))


def test_a_name_that_moves_to_a_refused_address_does_not_take_its_rule_along(home, lab):
    job = home.start(f"{reach(home, 'tcp good.test 80')}; read; {reach(home, 'tcp good.test 80')}", *allow("good.test"))
    assert job.read_line() == GOOD4
    lab.names.zone["good.test"] = [("A", LINK_LOCAL)]
    assert job.finish(b"\n").ok().strip() in (GOOD4, NO_NAME, REFUSED)
    assert lab.reached() == {(GOOD4, 80)}


def test_a_host_with_several_addresses_is_reached_at_the_one_that_listens(home, lab, machine):
    lab.names.zone["good.test"] = [("A", OTHER4), ("A", GOOD4)]
    lab.serve_tcp(GOOD4, 81)
    result = home.run(python("""
        import socket
        client = socket.create_connection(('good.test', 81)); client.send(b'hello'); print(client.recv(99).decode())
        """), *allow("good.test"))
    assert result.ok().strip() == GOOD4


def test_a_closed_port_of_an_allowed_host_gives_the_networks_own_error(home, lab, machine):
    expected = {"tcp good.test 81": "ECONNREFUSED", "udp good.test 81": "ECONNREFUSED",
                "tcp-nonblocking good.test 81": "ECONNREFUSED"}
    assert not check_reach(home, lab, expected, *allow("good.test")).denials


def test_a_stand_in_address_means_nothing_in_another_run(home, lab):
    stand_in = home.run("getent ahostsv4 good.test", *allow("good.test")).ok().split()[0]
    assert stand_in != GOOD4
    check_reach(home, lab, {f"tcp {stand_in} 80": REFUSED}, *allow("good.test"))


def test_with_only_deny_rules_a_command_sees_real_addresses(home, lab):
    assert home.run("getent ahostsv4 good.test", *deny("bad.test")).ok().split()[0] == GOOD4


def test_names_in_etc_hosts_are_judged_without_a_query(home, lab, machine):
    lab.write("hosts", f"127.0.0.1 localhost\n{NAMELESS4} listed.test Listed # {BAD4}\n{DISTANT4} unlisted.test\n")
    check_reach(home, lab, {"tcp listed.test 80": NAMELESS4, "sendto listed.test 7000": NAMELESS4,
                            "tcp unlisted.test 80": REFUSED, f"tcp {BAD4} 80": REFUSED}, *allow("listed.test"))
    result = check_reach(home, lab, {"tcp listed 80": REFUSED, "tcp unlisted.test 80": DISTANT4}, *deny("listed"))
    assert "listed" in result.err and not lab.queries()


def test_traes_keys(home, lab):
    home.write("$T/policy", {"network": {"default": "deny", "allow": ["*.test:80", f"[{NAMELESS4}]:8080"],
                                         "deny": ["bad.test"]}})
    check_reach(home, lab, {"tcp good.test 80": GOOD4, "tcp good.test 8080": REFUSED, "tcp bad.test 80": NO_NAME,
                            f"tcp {NAMELESS4} 8080": NAMELESS4, "tcp localhost 8080": REFUSED},
                "--policy", home.tmp / "policy")


def test_a_projects_file_tightens_the_rules_and_cannot_loosen_them(home, lab):
    targets = ("tcp good.test 80", "tcp other.test 80", "tcp bad.test 80")
    home.settings.write_text(json.dumps({"network": {"default": "deny", "allow": ["good.test", "other.test"]}}))
    for network, outcomes in [({"default": "allow", "allow": ["bad.test"]}, (GOOD4, OTHER4, NO_NAME)),
                              ({"deny": ["other.test"]}, (GOOD4, NO_NAME, NO_NAME)),
                              ({"default": "deny", "allow": ["other.test", "bad.test"]}, (NO_NAME, OTHER4, NO_NAME))]:
        home.write(".stile.json", {"network": network})
        check_reach(home, lab, dict(zip(targets, outcomes)))
    assert "bad.test" not in lab.looked_up()


def test_the_log_names_each_host_once_with_its_real_address(home, lab):
    targets = ["tcp good.test 80", "tcp good.test 80", "tcp good.test 8080", "sendto good.test 7000", "tcp bad.test 80",
               f"tcp {BAD4} 80"]
    for audit, times in ("decisions", 1), ("writes", 2):
        home.run(reach(home, *targets), *allow("good.test"), "--audit", audit).ok()
        records = [record for record in map(json.loads, home.stile("log", "--json").ok().splitlines())
                   if "host" in record]
        assert [(r["op"], r["host"], r["port"], r["path"]) for r in records if r["event"] == "write"] == [
            *[("connect", "good.test", 80, f"{GOOD4}:80")] * times, ("connect", "good.test", 8080, f"{GOOD4}:8080"),
            ("send", "good.test", 7000, f"{GOOD4}:7000")]
        assert {(r["op"], r["host"]) for r in records if r["event"] == "deny"} == {("lookup", "bad.test"),
                                                                                   ("connect", BAD4)}
