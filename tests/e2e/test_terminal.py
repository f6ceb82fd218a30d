"""Ctrl-C, Ctrl-Z and resizing act as they do in a plain shell."""

import shlex
import signal

from blocked_open import await_blocked, opener
from harness import python
from processes import family_of, happens, state_of
from terminal import CTRL_C, CTRL_Z, PROMPT


def typed(home, script, interpreter="bash"):
    return shlex.join(home.run_argv("--", interpreter, "-c", script)) + "\n"


def test_the_command_reads_the_terminal(terminal):
    job = terminal.start("test -t 0 -a -t 1 -a -t 2 && tty && read line && echo got $line")
    terminal.expect(terminal.name)
    terminal.type("word\n")
    terminal.expect("got word")
    assert job.finish().status == 0


def test_ctrl_c_ends_the_command(terminal):
    job = terminal.start("echo ready; exec sleep 600")
    terminal.expect("ready")
    terminal.type(CTRL_C)
    assert job.finish().status == -signal.SIGINT


def test_a_command_that_handles_ctrl_c_goes_on_writing(home, terminal):
    job = terminal.start("exec " + python("""
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]); print('ready', flush=True)
        signal.sigwait([signal.SIGINT]); open('after', 'w').write('a')"""))
    terminal.expect("ready")
    terminal.type(CTRL_C)
    assert job.finish().status == 0 and home.read("after") == "a"


def test_ctrl_c_ends_a_blocked_open(home, terminal):
    job = terminal.start(opener(home, "open('pipe', 'w')"))
    pid = int(terminal.expect(r"(\d+)\n")[1])
    await_blocked(home, pid)
    terminal.type(CTRL_C)
    terminal.expect("KeyboardInterrupt")
    assert job.finish().status == -signal.SIGINT


def test_ctrl_z_and_fg(home, terminal):
    shell = terminal.start_shell()
    terminal.type(typed(home, "echo pid $$; read line; echo $line > after; exit 5"))
    pid = int(terminal.expect(r"pid (\d+)\n")[1])
    for _ in range(2):
        terminal.type(CTRL_Z)
        terminal.expect("Stopped")
        terminal.expect(PROMPT)
        assert happens(lambda: state_of(pid) in "Tt")
        terminal.type("fg\n")
        assert happens(lambda: state_of(pid) == "S")
        # A SIGCONT that stile is still passing on would cancel the next stop. Twice, as one may wake another.
        assert happens(lambda: all(state_of(member) == "S" for member in family_of(shell.pid) * 2))
    terminal.type("resumed\n")
    terminal.expect(PROMPT)
    terminal.type("exit\n")
    assert shell.finish().status == 5 and home.read("after") == "resumed\n"


def test_a_command_that_stops_itself_gives_the_prompt_back(home, terminal):
    shell = terminal.start_shell()
    terminal.type(typed(home, "kill -TSTP $$; echo a > after"))
    terminal.expect("Stopped")
    assert not home.exists("after")
    terminal.type("fg; exit\n")
    assert shell.finish().status == 0 and home.exists("after")


def test_a_command_can_save_its_work_on_ctrl_z(home, terminal):
    shell = terminal.start_shell()
    save = "signal.signal(signal.SIGTSTP, lambda *_: (open('saved', 'w'), exit()))"
    terminal.type(typed(home, f"import signal, time; {save}; print('ready'); [time.sleep(0.05) for _ in range(9999)]",
                        "python3"))
    terminal.expect("ready")
    terminal.type(CTRL_Z)
    assert happens(lambda: home.exists("saved"))
    terminal.expect(PROMPT)
    terminal.type("fg; exit 0\n")
    assert shell.finish().status == 0


def test_resizing(terminal):
    job = terminal.start("exec " + python("""
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH]); print('ready', flush=True)
        signal.sigwait([signal.SIGWINCH]); print(*os.get_terminal_size())"""))
    terminal.expect("ready")
    terminal.resize(50, 132)
    terminal.expect("132 50")
    assert job.finish().status == 0


def test_an_interactive_shell_inside_has_job_control(home, terminal):
    job = terminal.start(["env", f"PS1={PROMPT}", "HISTFILE=", "bash", "--norc", "--noediting", "-i"])
    terminal.expect(PROMPT)
    terminal.type("sh -c 'echo ready; exec sleep 600'\n")
    terminal.expect("ready")
    terminal.type(CTRL_C)
    terminal.expect(PROMPT)
    terminal.type("echo $? > status; exit\n")
    assert job.finish().status == 0 and home.read("status") == "130\n"
