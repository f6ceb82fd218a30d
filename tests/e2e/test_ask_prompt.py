"""The prompt in a terminal: what it shows, which keys count, and how it leaves the terminal."""

import os
import re
import shlex
import signal
import termios

import pytest

from asking import REMOVE, SOURCE, person_fixture  # noqa: F401
from harness import python
from processes import happens, is_gone, parent_of, state_of, status_of
from terminal import CTRL_C, CTRL_Z, PROMPT

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
CHINESE = re.compile("[\u4e00-\u9fff]")


def skipped_prompt(home, person, command=REMOVE):
    person.start(command)
    person.answer("risk", "skip")
    person.finish()
    assert home.exists(SOURCE)
    return person.prompt


def test_it_shows_the_command_its_chain_and_its_targets(home, person):
    for number in range(36):
        home.write(f"src/{number}")
    long_name = "x" * 200
    prompt = skipped_prompt(home, person, f"rm -rf src {long_name}; true")
    assert f"rm -rf src {long_name}" in prompt and "bash" in prompt
    assert re.search(rf"{home.project}/src\b.*\b37 files", prompt)


@pytest.mark.parametrize("variables, chinese", [
    ({"LANG": "zh_CN.UTF-8"}, True), ({"LC_MESSAGES": "zh_CN.UTF-8"}, True),
    ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C.UTF-8"}, False), ({"LANG": "de_DE.UTF-8"}, False),
])
def test_the_language_follows_the_locale(home, person, variables, chinese):
    home.env.update(variables)
    prompt = skipped_prompt(home, person)
    assert bool(CHINESE.search(prompt)) == chinese == ("skip" not in prompt) and "rm -rf src" in prompt


@pytest.mark.parametrize("variables, coloured", [
    ({"TERM": "xterm"}, True), ({"TERM": "xterm", "NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False),
])
def test_colour(home, person, variables, coloured):
    home.env.update(variables)
    assert bool(COLOUR.search(skipped_prompt(home, person))) == coloured


def test_escape_sequences_in_a_command_are_shown_and_not_sent(home, person):
    name = "a\x1b[6n\x1b]0;b\x07\x9b\u202e\x08\nc"
    home.write(f"{name}/file")
    home.write("spared")
    prompt = skipped_prompt(home, person, [*REMOVE, name])
    assert not set(prompt) & set("\x1b\x07\x9b\u202e\x08") and "[6n" in prompt and "\nc" not in prompt


def test_enter_is_the_safe_choice(home, person):
    person.start(REMOVE)
    person.expect("risk")
    person.press("\r")
    assert person.finish().status == 126 and home.exists(SOURCE)


def test_what_was_typed_ahead_is_no_answer(home, person):
    person.terminal.type("r")
    person.terminal.expect("r")
    skipped_prompt(home, person)


@pytest.mark.parametrize("keys", ["x", "rrr", "run\r", "\x1b[1;2r", "\x1br", "\x1b[200~r\x1b[201~"])
def test_other_keys_bursts_and_sequences_are_no_answer(home, person, keys):
    person.start(REMOVE, "--ask-timeout", "0.6")
    person.expect("risk")
    person.press(keys)
    assert person.finish().status == 126 and home.exists(SOURCE)


def test_ask_never_leaves_the_terminal_alone(home, person):
    person.start(REMOVE, "--ask", "never")
    assert person.finish().status == 126 and home.exists(SOURCE)


def test_a_command_cannot_stuff_the_terminal(home, person):
    stuff = python("""
        import fcntl, termios
        try: fcntl.ioctl(os.open('/dev/tty', os.O_RDWR), termios.TIOCSTI, b'r')
        except OSError: print('refused')""")
    home.prepare("mkfifo $T/go")
    job = person.start(f"rm -rf src & read < $T/go; {stuff}; wait")
    person.expect("risk")
    home.prepare("echo > $T/go")
    assert job.read_line() == "refused"
    person.choose("skip")
    assert person.finish().status == 0 and home.exists(SOURCE)


def test_a_command_that_reads_the_terminal_does_not_get_the_key(home, person):
    home.prepare("mkfifo $T/go")
    job = person.start("head -c4 /dev/tty & echo $!; read < $T/go; rm -rf src; echo ready; wait")
    reader = int(job.read_line())
    assert happens(lambda: status_of(reader).get("Name") == "head" and state_of(reader) == "S")
    home.prepare("echo > $T/go")
    person.answer("risk", "run")
    assert job.read_line() == "ready"
    person.terminal.type("own\n")
    assert person.finish().ok() == "own\n" and not home.exists("src")


def test_the_command_has_the_terminal_again_after_a_prompt(home, person):
    job = person.start("rm -rf src; echo ready; read line; echo got $line")
    person.answer("risk", "run")
    assert job.read_line() == "ready" and person.modes() == person.usual_modes
    person.terminal.type("word\n")
    assert person.finish().ok() == "got word\n"


def test_the_modes_that_a_command_set_come_back(home, person):
    person.start("stty -echo -icrnl; before=$(stty -g); rm -rf src; test $before = $(stty -g) && stty echo icrnl")
    person.answer("risk", "run")
    assert person.finish().status == 0 and not home.exists("src")


def test_parallel_jobs_prompt_one_by_one(home, person):
    home.write("other/file")
    person.start("rm -rf src & rm -rf other & wait")
    for _ in range(2):
        person.expect("risk")
        person.choose("run" if f"{home.project}/other" in person.prompt else "skip")
    assert person.finish().status == 0 and home.exists(SOURCE) and not home.exists("other")


@pytest.mark.parametrize("command, options, kind", [
    (REMOVE, [], "risk"), ("rm -rf src; touch after", [], "risk"), ("touch after", ["--outside"], "outside"),
    ("echo > $RO/new && touch after", [], "retry"), ("echo > $RO/new; touch after", ["--on-deny", "ask"], "write"),
])
def test_ctrl_c_at_a_prompt(home, person, command, options, kind):
    person.start(command, *options)
    person.expect(kind)
    person.terminal.type(CTRL_C)
    assert person.finish().status in (-signal.SIGINT, 128 + signal.SIGINT)
    assert home.exists(SOURCE) and not home.exists("after") and not home.exists("$RO/new")


@pytest.mark.parametrize("command", [
    pytest.param(REMOVE, id="top"),
    pytest.param(["bash", "-c", "rm -rf src; true"], id="fork"),
    pytest.param(["dash", "-c", "rm -rf src; true"], id="vfork"),
])
@pytest.mark.needs("dash")
def test_ctrl_z_at_a_prompt(home, person, command):
    terminal = person.terminal
    # Unlike bash, dash does not repair the modes that a stopped job leaves.
    shell = terminal.spawn(["env", f"PS1={PROMPT}", "dash", "-i"])
    terminal.expect(PROMPT)
    terminal.type(shlex.join(home.run_argv("--", *command)) + "\n")
    person.expect("risk")
    terminal.type(CTRL_Z)
    terminal.expect(PROMPT)
    assert happens(lambda: person.modes() == person.usual_modes) and home.exists(SOURCE)
    terminal.type("fg\n")
    person.answer("risk", "run")
    terminal.expect(PROMPT)
    terminal.type("exit\n")
    assert shell.finish().status == 0 and not home.exists("src")


@pytest.mark.parametrize("victim, name", [
    ("front", "SIGTERM"), ("front", "SIGHUP"), ("front", "SIGKILL"), ("supervisor", "SIGKILL"), ("command", "SIGKILL"),
])
def test_the_terminal_is_restored_when_a_process_is_killed(home, person, victim, name):
    line = shlex.join(home.run_argv("--", "sh", "-c", "echo pids $$ $PPID; exec rm -rf src"))
    # The session outlives stile, as it does under a shell.
    session = person.terminal.spawn(["sh", "-c", f"{line}; exec sleep 600"])
    command, supervisor = map(int, person.terminal.expect(r"pids (\d+) (\d+)\n").groups())
    pids = {"command": command, "supervisor": supervisor, "front": parent_of(supervisor)}
    person.expect("risk")
    assert not person.modes()[3] & termios.ICANON
    os.kill(pids[victim], signal.Signals[name])
    assert happens(lambda: all(map(is_gone, pids.values())))
    assert person.modes() == person.usual_modes and home.exists(SOURCE)
    session.process.kill()
    session.finish()
