"""--net ask and the retry, as the lab's servers see them."""

import pytest

from asking import control_fixture, person_fixture, user_fixture  # noqa: F401
from harness import python
from netlab import BAD4, GOOD4, GOOD6, LINK_LOCAL, NAMES4, OTHER4, lab_fixture  # noqa: F401
from netlab_clients import (NO_NAME, REFUSED, allow, check_reach, deny, machine_fixture, query, reach,  # noqa: F401
                            read_reply)

ASK = ("--net", "ask")


def expect_host(control, host, port):
    control.expect("host")
    assert (control.question["host"], control.question.get("port")) == (host, port)


def test_a_new_host_is_neither_looked_up_nor_reached_before_a_yes(home, lab, machine, user):
    user.start(reach(home, "tcp good.test 80", "tcp good.test 8080", "sendto good.test 7000"), *ASK)
    assert user.expect("host") == ["deny", "this-run", "always"]
    assert not lab.queries() and not lab.visits()
    user.choose("this-run")
    assert user.finish().ok().split()[:3] == [GOOD4] * 3
    assert lab.reached() == {(GOOD4, 80), (GOOD4, 8080), (GOOD4, 7000)}


def test_a_no_is_asked_once_and_looks_nothing_up(home, lab, machine, control):
    control.start(reach(home, "sendto bad.test 7000", "tcp bad.test 80", "tcp good.test 80"), *ASK)
    expect_host(control, "bad.test", 7000)
    control.choose("deny")
    expect_host(control, "good.test", 80)
    control.choose("this-run")
    first, second, third = control.finish().ok().split()
    assert first == REFUSED and second in (REFUSED, NO_NAME) and third == GOOD4
    assert lab.looked_up() == {"good.test"} and lab.reached() == {(GOOD4, 80)}


def test_a_yes_covers_neither_a_twin_nor_the_bare_address(home, lab, control):
    control.start(reach(home, "tcp good.test 80", "tcp twin.test 8080", f"tcp {GOOD4} 8080"), *ASK)
    for host, port, choice in ("good.test", 80, "this-run"), ("twin.test", 8080, "deny"), (GOOD4, 8080, "deny"):
        expect_host(control, host, port)
        control.choose(choice)
    assert control.finish().ok().split() == [GOOD4, REFUSED, REFUSED] and lab.reached() == {(GOOD4, 80)}


def test_what_the_rules_decide_is_not_asked(home, lab, control):
    control.start(reach(home, "tcp good.test 80", "tcp localhost 80", "tcp bad.test 80") + "; getent ahosts other.test",
                  *ASK, *allow("good.test"), *deny("bad.test"))
    assert control.finish().ok().split()[:3] == [GOOD4, "127.0.0.1", NO_NAME] and lab.looked_up() == {"good.test"}


def test_with_nobody_to_ask_a_new_host_is_refused(home, lab):
    result = check_reach(home, lab, {"tcp good.test 80": REFUSED}, *ASK)
    assert "good.test" in result.err and not lab.queries()


def test_the_look_up_is_over_before_the_question_so_a_slow_answer_cannot_fail_it(home, lab, control):
    job = control.start(python("""
        import socket
        family, _, _, _, address = socket.getaddrinfo('good.test', None)[0]
        print('found', flush=True)
        socket.socket(family).connect((address[0], 80))"""), *ASK)
    assert job.read_line() == "found"
    control.answer("host", "this-run")
    assert control.finish().status == 0 and len(lab.visits()) == 1


def test_an_answer_may_take_longer_than_the_resolver_would_wait(home, lab, control):
    """Given a port, getaddrinfo itself connects a socket and waits. A look-up that times out is the clock here."""
    lab.write("resolv.conf", f"nameserver {NAMES4}\noptions timeout:1 attempts:1\n")
    lab.names.respond = lambda seen: [] if seen.name == "silent.test" else lab.names.truthfully(seen)
    control.start(reach(home, "tcp good.test 80 any"), *ASK)
    expect_host(control, "good.test", 80)
    assert home.bare(reach(home, "tcp silent.test 80")).ok() == "look-up-failed\n"
    control.choose("this-run")
    assert control.finish().ok().strip() in (GOOD4, GOOD6)


def test_twenty_parallel_connections_are_one_question_and_hold_up_no_other_host(home, lab, machine, control):
    job = control.start(python("""
        import socket, threading
        threads = [threading.Thread(target=socket.create_connection, args=[('good.test', 80)]) for _ in range(20)]
        for thread in threads:
            thread.start()
        input(); socket.create_connection(('other.test', 80)); open('made', 'w'); print(flush=True)
        """), *ASK, *allow("other.test"))
    expect_host(control, "good.test", 80)
    job.send_line()
    job.read_line()
    assert (GOOD4, 80) not in lab.reached()
    control.choose("this-run")
    result = control.finish()
    assert (result.status, result.err, len(lab.visits())) == (0, "", 21)


@pytest.mark.parametrize("name, outcome", [("four.good.test", GOOD4), ("six.good.test", GOOD6)])
def test_a_host_of_one_family_is_reached_whichever_stand_in_the_client_took(home, lab, machine, control, name, outcome):
    lab.need_ipv6()
    control.start(python(f"""
        import socket
        client = socket.create_connection(('{name}', 80)); client.send(b'hello'); print(client.recv(99).decode())
        """), *ASK)
    control.answer("host", "this-run")
    assert control.finish().ok().strip() == outcome


def test_a_yes_does_not_open_what_the_name_leads_to(home, lab, control):
    lab.names.zone["near.test"] = [("A", LINK_LOCAL)]
    control.start(reach(home, "tcp near.test 80", "tcp bad.test 80", "tcp missing.test 80"), *ASK, *deny(BAD4))
    for _ in range(3):
        control.answer("host", "this-run")
    near, denied, missing = control.finish().ok().split()
    assert near == denied == REFUSED and missing.startswith("E") and not lab.visits()


def test_a_query_of_another_type_asks_without_a_port(home, lab, control):
    targets = [query("bad.test", "TXT"), query("good.test", "TXT")]
    control.start(reach(home, *targets), *ASK)
    for host, choice in ("bad.test", "deny"), ("good.test", "this-run"):
        expect_host(control, host, None)
        assert not lab.queries()
        control.choose(choice)
    refused, answered = map(read_reply, targets, control.finish().ok().split())
    assert not refused.records and answered.records and lab.looked_up() == {"good.test"}


@pytest.mark.parametrize("name, hosts, address", [
    ("good.test", ["good.test"], GOOD4), ("near", ["near.team.corp.test"], OTHER4),
    ("db", ["db.team.corp.test", "db"], OTHER4),
])
def test_questions_with_search_domains(home, lab, control, name, hosts, address):
    lab.write("resolv.conf", f"nameserver {NAMES4}\nsearch team.corp.test corp.test\noptions ndots:5\n")
    lab.names.zone.update({"db.corp.test": [("A", OTHER4)], "near.team.corp.test": [("A", OTHER4)]})
    control.start(reach(home, f"tcp {name} 80"), *ASK)
    for host in hosts:
        expect_host(control, host, 80)
        control.choose("this-run")
    assert control.finish().ok() == f"{address}\n"


def test_always_teaches_the_policy(home, lab, control):
    control.start(reach(home, "tcp good.test 80"), *ASK)
    control.answer("host", "always")
    control.finish().ok()
    check_reach(home, lab, {"tcp good.test 8080": GOOD4, "tcp twin.test 80": REFUSED}, *ASK)


def test_a_command_that_is_killed_while_it_waits_reaches_nothing(home, lab, machine, control):
    job = control.start(f"{reach(home, 'tcp good.test 80')} & read; kill -9 $!; wait", *ASK)
    control.expect("host")
    job.send_line()
    control.finish().ok()
    assert not lab.queries() and not lab.visits()


@pytest.mark.parametrize("host, rule", [("bad.test", "good.test"), (BAD4, "good.test"), ("bad.test", "bad.test:8080")])
def test_a_refused_host_gets_the_retry(home, lab, control, host, rule):
    command = f"echo >> runs; (: <> /dev/tcp/{host}/80)"
    control.start(command, *allow(rule))
    control.answer("retry", "no")
    assert control.finish().status == 1 and not lab.visits() and host in str(control.question["grant"])
    control.start(f"{command} && {reach(home, 'tcp other.test 80')}", *allow(rule))
    control.answer("retry", "grant")
    assert control.finish().ok() == f"{NO_NAME}\n"
    assert home.read("runs") == "\n" * 3 and lab.reached() == {(BAD4, 80)}
