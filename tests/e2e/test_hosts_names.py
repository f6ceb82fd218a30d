"""Look-ups under host rules: what the name servers get to see, and what the command is told."""

import random
import socket
import struct
import textwrap

import pytest

from harness import python
from netlab import BAD4, GOOD4, NAMES4, NAMES6, OTHER4, OTHER_NAMES4, OTHER_NAMES6, STUB, lab_fixture  # noqa: F401
from netlab_clients import (NO_NAME, REFUSED, TCP_WAYS, UDP_WAYS, Reply, allow, check_reach, deny,  # noqa: F401
                            machine_fixture, query, reach, refused_hosts, replies)
from netlab_names import NOERROR, NXDOMAIN, SERVFAIL, encode_name, encode_record, make_query, make_reply

BOTH_KINDS = pytest.mark.parametrize("rules", [allow("good.test"), deny("bad.test", "*.bad.test")],
                                     ids=["allow", "deny"])
NO_SUCH_NAME = Reply(NXDOMAIN, [])
TEXT_OF_GOOD = Reply(NOERROR, [("TXT", b"\x0ctext of good")])


@pytest.mark.parametrize("server, family", [(NAMES4, "4"), (NAMES4, "mapped"), (NAMES6, "6"), (STUB, "4")])
def test_queries_by_hand_are_judged_and_seem_to_be_answered_by_the_server(home, lab, machine, server, family):
    if family != "4":
        lab.need_ipv6()
    lab.write("resolv.conf", f"nameserver {server}\n")
    ways = (*UDP_WAYS, *TCP_WAYS)
    targets = [query(name, "TXT", way, server, family) for name in ("good.test", "bad.test") for way in ways]
    assert replies(home, targets, *allow("good.test")) == [TEXT_OF_GOOD] * len(ways) + [NO_SUCH_NAME] * len(ways)
    assert {(seen.name, seen.server) for seen in lab.queries()} == {("good.test", server)}


@BOTH_KINDS
def test_no_other_name_server_is_a_way_round(home, lab, machine, rules):
    lab.need_ipv6()
    targets = [query("bad.test", "A", way, server) for way in ("sendto", "udp", "tcp", "fastopen-sendto")
               for server in (OTHER_NAMES4, OTHER_NAMES6, NAMES6, STUB)]
    assert all(reply in (REFUSED, NO_SUCH_NAME) for reply in replies(home, targets, *rules))
    assert not lab.queries()


def test_an_allowed_name_server_gets_only_allowed_names(home, lab):
    lab.names.zone["ns.good.test"] = [("A", OTHER_NAMES4)]
    targets = [query(name, "TXT", way, server, "4") for server in (OTHER_NAMES4, "ns.good.test")
               for way in ("sendto", "tcp") for name in ("good.test", "bad.test")]
    assert replies(home, targets, *allow("good.test", "ns.good.test", OTHER_NAMES4)) == [TEXT_OF_GOOD, NO_SUCH_NAME] * 4
    assert {(seen.name, seen.server) for seen in lab.queries()} == {("good.test", OTHER_NAMES4),
                                                                    ("ns.good.test", NAMES4)}


def daemons_reached(home, lab, code, *options):
    """What starts a run may ask nscd about users, so only the visits from `code` count."""
    job = home.start(python("import socket; input('\\n')\n" + textwrap.dedent(code)), *options)
    job.read_line()
    before = len(lab.visits())
    result = job.finish(b"\n")
    assert (result.status, result.err) == (0, "")
    return {visit.address for visit in lab.visits()[before:] if visit.transport == "unix"}


@BOTH_KINDS
def test_daemons_that_look_names_up_are_closed_without_a_word(home, lab, machine, rules):
    paths = {"/run/nscd/socket", "/run/systemd/resolve/io.systemd.Resolve", "/run/avahi-daemon/socket"}
    for path in paths:
        lab.serve_local(path)
    code = f"""
        for path in {paths}:
            os.symlink(path, link := os.urandom(4).hex())
            for spelling in path, link, f'/proc/self/fd/{{os.open(path, os.O_PATH)}}':
                socket.socket(socket.AF_UNIX).connect_ex(spelling)
        socket.create_connection(('good.test', 80))"""
    assert daemons_reached(home, lab, code, *rules) == set()
    assert daemons_reached(home, lab, code) == paths


def test_an_address_that_changes_during_the_call_does_not_reach_nscd(home, lab, machine):
    lab.serve_local("/run/nscd/socket")
    lab.serve_local("/run/nscd/socke_")
    code = """
        import ctypes, threading
        libc, address = ctypes.CDLL(None), ctypes.create_string_buffer(b'\\1\\0/run/nscd/socke_')
        def flip():
            while True:
                for last in b't', b'_':
                    ctypes.memmove(ctypes.byref(address, 17), last, 1)
        threading.Thread(target=flip, daemon=True).start()
        for _ in range(500):
            with socket.socket(socket.AF_UNIX) as client:
                libc.connect(client.fileno(), address, 19)"""
    assert daemons_reached(home, lab, code, *allow("good.test")) == {"/run/nscd/socke_"}


@BOTH_KINDS
def test_a_refused_name_is_refused_in_any_spelling_and_for_any_type(home, lab, rules):
    targets = [query("bad.test", kind) for kind in ("A", "AAAA", "TXT", "MX", "SRV", "CNAME", "HTTPS", "ANY")]
    targets += [query(name) for name in ("BAD.Test", "secret.bad.test", "a b.bad.test", "\0.bad.test", "*.bad.test")]
    assert all(not reply.records for reply in replies(home, targets, *rules))
    assert not lab.queries()


def test_a_refusal_names_the_host_and_a_remedy_that_works(home, lab):
    result = check_reach(home, lab, {"tcp bad.test 80 any": NO_NAME}, *allow("good.test"))
    denial, = result.report["denials"]
    assert (denial["op"], denial["host"], denial["options"]) == ("lookup", "bad.test", "--allow-host bad.test")
    assert "python" in denial["program"] and "--allow-host bad.test" in result.err
    check_reach(home, lab, {"tcp bad.test 80": BAD4}, *allow("good.test"), *denial["options"].split())


def test_records_of_other_types(home, lab):
    lab.names.zone["good.test"].append(("HTTPS", b"\0\1\0\0\4\0\4" + socket.inet_aton(GOOD4)))
    service, https, missing = replies(home, [query("_db._tcp.good.test", "SRV"), query("good.test", "HTTPS"),
                                             query("missing.good.test", "TXT")], *allow("good.test", "*.good.test"))
    assert service.records == [("SRV", struct.pack("!3H", 0, 0, 8080) + encode_name("www.good.test"))]
    assert (https, missing) == (Reply(NOERROR, []), NO_SUCH_NAME)


def test_a_reverse_look_up_is_no_way_out(home, lab):
    result = home.run(python(f"""
        import socket
        for address in socket.gethostbyname('good.test'), '{BAD4}':
            print(socket.getnameinfo((address, 80), 0)[0])"""), *allow("good.test"))
    assert result.ok().split() == ["good.test", BAD4] and lab.looked_up() == {"good.test"}


@pytest.mark.parametrize("ndots", [1, 5])
def test_search_domains(home, lab, ndots):
    lab.write("resolv.conf", f"nameserver {NAMES4}\nsearch team.corp.test corp.test\noptions ndots:{ndots}\n")
    lab.names.zone.update({"db.corp.test": [("A", OTHER4)], "wiki.corp.test": [("A", OTHER4)]})
    result = check_reach(home, lab, {"tcp good.test 80": GOOD4, "tcp db 80": OTHER4, "tcp wiki 80": OTHER4},
                         *allow("good.test", "db", "wiki.corp.test"))
    assert result.err == "" and not any(name.startswith("wiki.team") for name in lab.looked_up())
    for rules in allow("good.test"), deny("bad.test"):
        result = check_reach(home, lab, {"tcp bad.test 80": NO_NAME}, *rules)
        assert refused_hosts(result) == {("lookup", "bad.test")}
    assert not any(name.startswith("bad") for name in lab.looked_up())


def test_a_truncated_reply_is_fetched_over_tcp(home, lab):
    lab.names.respond = lab.names.only_over_tcp
    lab.names.zone["good.test"] = [("A", GOOD4)] * 100 + [("TXT", "x" * 200)] * 10
    check_reach(home, lab, {"tcp good.test 80": GOOD4}, *allow("good.test"))
    whole, = replies(home, [query("good.test", "TXT", "tcp")], *allow("good.test"))
    assert len(whole.records) == 10


def test_the_next_name_server_is_tried_when_one_fails(home, lab, machine):
    lab.write("resolv.conf", f"nameserver {BAD4}\nnameserver {NAMES4}\nnameserver {OTHER_NAMES4}\n")
    lab.names.respond = lambda seen: (
        [make_reply(seen.message, flags=SERVFAIL)] if seen.server == NAMES4 else lab.names.truthfully(seen))
    assert not check_reach(home, lab, {"tcp good.test 80": GOOD4}, *allow("good.test")).denials


def test_a_look_up_that_waits_holds_up_neither_others_nor_the_runs_end(home, lab):
    lab.names.respond = lambda seen: [] if seen.name == "www.good.test" else lab.names.truthfully(seen)
    result = home.run(python(f"""
        import socket
        for _ in range(40):
            socket.socket(type=socket.SOCK_DGRAM).sendto({make_query("www.good.test")}, ('{NAMES4}', 53))
        socket.create_connection(('good.test', 80))"""), *allow("good.test", "www.good.test"))
    assert result.status == 0 and lab.reached() == {(GOOD4, 80)}


def test_nothing_but_the_name_and_type_of_a_query_gets_out(home, lab):
    message = bytearray(make_query("gOoD.tEsT", "TXT", number=0x5345))
    message[11] = 1
    message += b"\0" + struct.pack("!HHIH", 41, 1232, 0, 10) + struct.pack("!HH", 65001, 6) + b"SECRET"
    assert replies(home, [f"sendto {NAMES4} 53 4 {message.hex()}"], *allow("good.test")) == [TEXT_OF_GOOD]
    seen, = lab.queries()
    assert b"SECRET" not in seen.message and b"gOoD" not in seen.message


def malformed_queries():
    good, bad = make_query("good.test"), make_query("bad.test")
    header, ending = good[:12], good[-4:]
    chance = random.Random(0)
    return [
        *(bad[:length] for length in range(len(bad))),
        header + b"\xc0\x0c" + ending,
        header + b"\4good\xc0\x0c" + ending,
        header + b"\x3f" + b"a" * 10,
        header + (b"\x3f" + b"a" * 63) * 8 + good[12:],
        header + b"\x09good.test\0" + ending,
        header + b"\4good\x09test\0.bad\0" + ending,
        good[:5] + b"\2" + good[6:] + bad[12:],
        good[:2] + b"\x28" + good[3:],
        good[:2] + b"\x81" + good[3:],
        bad + bytes(3000),
        *(header + chance.randbytes(chance.randrange(60)) for _ in range(100)),
    ]


def test_malformed_queries_go_nowhere_and_harm_nothing(home, lab, machine):
    home.write("queries", "\n".join(message.hex() for message in malformed_queries()))
    result = home.run(python(f"""
        import socket
        server, idle = ('{NAMES4}', 53), []
        for message in map(bytes.fromhex, open('queries')):
            socket.socket(type=socket.SOCK_DGRAM).sendto(message, server)
            socket.create_connection(server).send(len(message).to_bytes(2, 'big') + message)
        for _ in range(10):
            idle.append(socket.create_connection(server)); idle[-1].send(b'\\xff\\xffendless')
        socket.create_connection(('other.test', 80))"""), *allow("good.test", "other.test"))
    assert result.status == 0, result.err
    assert lab.looked_up() == {"other.test"} and lab.reached() == {(OTHER4, 80)}


def test_malformed_replies_lead_nowhere_and_harm_nothing(home, lab):
    def address_of(name):
        return encode_record(name, "A", BAD4)

    def looping(seen):
        to_itself = struct.pack("!H", 0xc000 | len(make_reply(seen.message)))
        return make_reply(seen.message, [to_itself + address_of("")[1:]])

    damaged = {
        "cut": lambda seen: make_reply(seen.message, [address_of(seen.name)])[:-2],
        "count": lambda seen: make_reply(seen.message, [b""] * 60000),
        "pointer": looping,
        "size": lambda seen: make_reply(seen.message, [address_of(seen.name)[:-6] + b"\xff\xff" + bytes(4)]),
        "circle": lambda seen: make_reply(seen.message, [encode_record(seen.name, "CNAME", "a.test"),
                                                         encode_record("a.test", "CNAME", seen.name)]),
        "unasked": lambda seen: make_reply(seen.message, [address_of("bad.test")]),
    }

    def respond(seen):
        if make := damaged.get(seen.name.partition(".")[0]):
            return [make(seen)]
        forged = make_reply(seen.message, [address_of(seen.name)])
        return [bytes([forged[0] ^ 1]) + forged[1:], b"", forged[:5], *lab.names.truthfully(seen)]

    lab.names.respond = respond
    result = home.run(reach(home, *(f"tcp {name}.good.test 80" for name in damaged), "tcp www.good.test 80"),
                      *allow("*.good.test"))
    *failed, last = result.ok().split()
    assert set(failed) <= {NO_NAME, "look-up-failed"} and last == OTHER4 and lab.reached() == {(OTHER4, 80)}
