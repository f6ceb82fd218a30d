"""Under host rules, sockets and runs begin and end as they do without."""

import pytest

from harness import python
from netlab import GOOD4, OTHER4, lab_fixture  # noqa: F401
from netlab_clients import NO_NAME, REFUSED, UDP_WAYS, allow, machine_fixture, reach  # noqa: F401
from processes import TIME_LIMIT, happens


def test_a_look_up_leaves_no_background_job(home, lab, machine):
    result = home.run(reach(home, "tcp good.test 80"), *allow("good.test"))
    assert (result.ok(), result.err) == (f"{GOOD4}\n", "")
    assert "live" not in home.stile("log").ok()


def test_a_background_job_looks_names_up_after_the_run_has_returned(home, lab, machine):
    later = reach(home, "tcp other.test 80", "tcp bad.test 80", f"tcp {GOOD4} 80")
    home.prepare("mkfifo $T/go")
    home.run(f"{reach(home, 'tcp good.test 80')}; (read < $T/go; {later} > part; mv part outcome) &> /dev/null &",
             *allow("good.test", "other.test")).ok()
    home.prepare("echo > $T/go")
    assert happens(lambda: home.exists("outcome"))
    assert home.read("outcome").split() == [OTHER4, NO_NAME, REFUSED]
    assert lab.looked_up() == {"good.test", "other.test"} and lab.reached() == {(GOOD4, 80), (OTHER4, 80)}


@pytest.mark.parametrize("ending", ["client.close()", "os.dup2(0, client.fileno())", "os.execlp('cat', 'cat')",
                                    "os._exit(0)"])
def test_the_peer_sees_the_end_of_a_connection_while_the_run_goes_on(home, lab, machine, ending):
    job = home.start(python(f"""
        import socket
        client = socket.create_connection(('good.test', 80)); client.send(b'hello'); client.recv(99)
        print(flush=True); {ending}; sys.stdin.read()""") + "; cat", *allow("good.test"))
    job.read_line()
    visit, = lab.visits()
    assert visit.ended.wait(TIME_LIMIT)
    job.finish().ok()


def test_a_socket_works_on_in_a_child_after_its_maker_has_closed_it(home, lab, machine):
    result = home.run(python("""
        import socket
        stream, datagrams, (closed, closing) = socket.socket(), socket.socket(type=socket.SOCK_DGRAM), os.pipe()
        if os.fork():
            stream.close(); datagrams.close(); os.write(closing, b'.'); sys.exit(os.wait()[1] != 0)
        os.read(closed, 1)
        stream.connect(('good.test', 80)); stream.send(b'hello'); datagrams.sendto(b'hello', ('good.test', 7000))
        print((stream.recv(99) + datagrams.recv(99)).decode())"""), *allow("good.test"))
    assert result.ok().split() == [GOOD4, GOOD4]


def test_a_closed_port_can_be_bound_again_at_once(home, lab, machine):
    home.run(python("""
        import socket
        for _ in range(20):
            with socket.socket(type=socket.SOCK_DGRAM) as client:
                client.bind(('', 9000)); client.sendto(b'hello', ('good.test', 7000)); client.recv(99)
            socket.create_server(('127.0.0.1', 9000)).close()"""), *allow("good.test")).ok()
    assert [visit.client[1] for visit in lab.visits()] == [9000] * 20


def test_a_socket_keeps_its_options_and_flags(home, lab, machine):
    home.check_same_as_bare(python("""
        import fcntl, socket
        for blocking in True, False:
            client = socket.socket(); client.setblocking(blocking); client.set_inheritable(blocking)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            print(client.connect_ex(('good.test', 80)), client.fileno(), client.get_inheritable(),
                  fcntl.fcntl(client, fcntl.F_GETFL), client.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY),
                  client.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))"""), *allow("good.test"))


def test_many_connections_use_up_no_descriptors_of_stiles(home, lab, machine):
    script = python("""
        import socket
        for _ in range(200):
            socket.create_connection(('good.test', 80)).close()
            socket.socket().close()""")
    home.bare(["prlimit", "--nofile=128", *home.run_argv(*allow("good.test"), "--", "sh", "-c", script)]).ok()
    assert len(lab.visits()) == 200


def test_a_datagrams_answer_seems_to_come_from_where_it_was_sent(home, lab, machine):
    """Clients of NTP, STUN and QUIC drop an answer from any other address."""
    result = home.run(reach(home, *(f"{way} good.test 7000" for way in UDP_WAYS)), *allow("good.test"))
    assert result.ok().splitlines() == [GOOD4] * len(UDP_WAYS)
