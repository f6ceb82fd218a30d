"""Under host rules the supervisor listens for a local server. Another run must still know whom it has reached."""

import pytest

from harness import FOLLOWS_IDS, python
from netlab import lab_fixture  # noqa: F401

pytestmark = pytest.mark.usefixtures("lab")

CLOSED, ORDINARY = "tmux: server", "postgres"
each_program = pytest.mark.parametrize("program", [CLOSED, ORDINARY])


def serve(home, *servers):
    """A run with a process for each (program, folder, address), in that order."""
    job = home.start(python(f"""
        import signal, socket
        children = []
        for program, folder, address in {servers!r}:
            ready, tell = os.pipe()
            children.append(os.fork())
            if not children[-1]:
                with open('/proc/self/comm', 'w') as name:
                    name.write(program)
                os.chdir(folder); os.umask(0)
                server = socket.socket(socket.AF_UNIX); server.bind(address); server.listen()
                socket.socket(socket.AF_UNIX).connect(address)
                os.write(tell, b'.'); signal.pause()
            os.close(tell); assert os.read(ready, 1)
        print('ready', flush=True); input()
        for child in children:
            os.kill(child, signal.SIGKILL); os.waitpid(child, 0)"""), "--allow-host", "good.test")
    assert job.read_line() == "ready"
    return job


def is_reached(home, address, *options, before="pass"):
    result = home.run(python(f"import socket; {before}; socket.socket(socket.AF_UNIX).connect({address!r})"), *options)
    assert result.status == 0 or "terminal multiplexer" in result.err, result.err
    return result.status == 0


@pytest.mark.parametrize("address", ["odd name", "$T/odd", "\0odd\0name", "line\nbreak"], ids=ascii)
@each_program
def test_a_server_is_judged_by_its_own_program(home, address, program):
    address = address.replace("$T", str(home.tmp))
    job = serve(home, (program, ".", address))
    assert is_reached(home, address) == (program == ORDINARY)
    job.finish(b"\n").ok()


def test_a_closed_server_closes_no_other_of_its_run(home):
    job = serve(home, (CLOSED, ".", "first"), (ORDINARY, ".", "second"))
    assert (is_reached(home, "first"), is_reached(home, "second")) == (False, True)
    job.finish(b"\n").ok()


def test_a_server_of_the_same_name_opens_no_closed_one(home):
    job = serve(home, (ORDINARY, ".", "same"), (CLOSED, "src", "same"))
    assert not is_reached(home, "src/same")
    job.finish(b"\n").ok()


def test_a_server_that_cannot_be_found_is_not_reached(home):
    """This process stands for a supervisor among whose descendants the search has failed."""
    server = home.spawn(python("""
        import socket
        with open('/proc/self/comm', 'w') as name:
            name.write('stile')
        server = socket.socket(socket.AF_UNIX); server.bind('odd'); server.listen()
        print('ready', flush=True); input()"""))
    assert server.read_line() == "ready"
    result = home.run(python("import socket; socket.socket(socket.AF_UNIX).connect('odd')"))
    server.finish(b"\n").ok()
    assert "ConnectionRefusedError" in result.err


def test_under_deny_rules_alone_a_client_sees_the_server_itself(home):
    home.run(python("""
        import socket, struct
        server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
        server.bind(''); server.listen(); client.connect(server.getsockname())
        assert struct.unpack('3i', client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0] == os.getpid()
        """), "--deny-host", "bad.test").ok()


@each_program
def test_a_quarantine_knows_the_server_without_seeing_its_descriptors(home, program):
    if home.run("true", "--mode", "quarantine").status:
        pytest.skip("needs --mode quarantine to work here")
    job = serve(home, (program, ".", "\0odd"))
    assert is_reached(home, "\0odd", "--mode", "quarantine") == (program == ORDINARY)
    job.finish(b"\n").ok()


@pytest.mark.skipif(not FOLLOWS_IDS, reason="needs root, and STILE_TEST_USER=root")
@each_program
def test_a_client_that_has_become_another_user_knows_the_server(home, program):
    job = serve(home, (program, ".", "\0odd"))
    assert is_reached(home, "\0odd", before="os.setgid(70); os.setuid(70)") == (program == ORDINARY)
    job.finish(b"\n").ok()
