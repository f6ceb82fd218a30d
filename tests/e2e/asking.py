"""Those who answer a run's questions: a program on the control descriptor, and a person at a terminal."""

import json
import re
import select
import socket
import termios

import pytest

from harness import as_argv, python
from processes import TIME_LIMIT, happens
from terminal import Terminal

KEYS = {
    "risk": {"skip": "s", "run": "r", "allowlist": "a", "always": "p"},
    "write": {"deny": "d", "once": "o", "this-run": "t", "always": "a"},
    "bulk-delete": {"stop": "s", "continue": "c"},
    "cannot-undo": {"stop": "s", "once": "o", "this-run": "t"},
    "retry": {"no": "n", "grant": "g", "outside": "o"},
    "git": {"no": "n", "this-run": "t", "this-task": "k", "always": "a"},
    "host": {"deny": "d", "this-run": "t", "this-task": "k", "always": "a"},
    "outside": {"skip": "s", "outside": "o"},
}
REMOVE = ["rm", "-rf", "src"]
SOURCE = "src/main.c"
WHERE = 'if (echo mark >> "$RO/outside") 2>/dev/null; then echo outside; else echo inside; fi'


def script(home, path, body):
    made = home.write(path, f"#!/bin/sh\n{body}\n")
    made.chmod(0o755)
    return made


def stand_in(home, name, body=WHERE):
    """Puts a harmless script first on the PATH, where the sandbox cannot write. By default it says where it runs."""
    made = script(home, f"~/programs/{name}", body)
    if not home.env["PATH"].startswith(f"{made.parent}:"):
        home.env["PATH"] = f"{made.parent}:{home.env['PATH']}"
    return made


def settings_of(home):
    return json.loads(home.settings.read_text())


def verdict(home, *args, **how):
    return json.loads(home.stile("check", "--json", *args, **how).ok())["verdict"]


def pending(home):
    return [json.loads(line) for line in home.stile("pending", "--json").ok().splitlines()]


def wait_for_pending(home, count=1):
    assert happens(lambda: len(pending(home)) == count), pending(home)
    return pending(home)


def make_files(home, folder, count):
    home.prepare(python(f"os.makedirs('{folder}')\nfor n in range({count}): open(f'{folder}/{{n}}', 'w').close()"))


def count_files(home, folder):
    return len(list(home.expand(folder).glob("*")))


class Controller:
    """The other end of --control-fd."""

    def __init__(self, home):
        self.home = home
        self.socket = self.job = self.question = self.number = None

    def start(self, command, *options, **how):
        return self.start_words(*options, "--", *as_argv(command), **how)

    def start_words(self, *words, **how):
        self.close()
        self.socket, theirs = socket.socketpair()
        report = self.home.records / f"report-{next(self.home.site.serial)}.json"
        with theirs:
            self.number = theirs.fileno()
            argv = self.home.run_argv("--report", report, "--control-fd", self.number, *words)
            self.job = self.home.spawn(argv, report_path=report, pass_fds=[self.number], **how)
        return self.job

    def receive(self):
        """The next message, or None once the run has closed its end."""
        line = b""
        while not line.endswith(b"\n"):
            assert select.select([self.socket], [], [], TIME_LIMIT)[0], f"no message after {line}"
            try:
                byte = self.socket.recv(1)
            except ConnectionResetError:
                byte = b""
            if not byte:
                assert not line
                return None
            line += byte
        return json.loads(line)

    def receive_question(self):
        """Waits for a question of any kind. False once the run has closed its end."""
        self.question = self.receive()
        return self.question is not None

    def expect(self, kind):
        """Waits for a question, and returns its choices."""
        self.question = self.receive()
        assert self.question, f"nothing was asked: {self.job.finish()}"
        assert (self.question["type"], self.question["kind"]) == ("question", kind), self.question
        return self.question["choices"]

    def choose(self, choice):
        self.socket.sendall(json.dumps({"id": self.question["id"], "choice": choice}).encode() + b"\n")

    def answer(self, kind, choice):
        assert choice in self.expect(kind)
        self.choose(choice)

    def finish(self, stdin=None):
        """The result of a run that must ask nothing more."""
        if stdin is not None:
            self.job.process.stdin.write(stdin)
        if self.job.process.stdin:
            self.job.process.stdin.close()
            self.job.process.stdin = None
        while message := self.receive():
            assert message["type"] != "question", message
        return self.job.finish()

    def close(self):
        if self.socket:
            self.socket.close()


class Person:
    """Presses keys at a terminal that echoes. The command's output goes to a pipe, so the screen is stile's."""

    def __init__(self, home):
        self.home = home
        self.terminal = Terminal(home)
        self.job = self.kind = self.prompt = None
        modes = self.modes()
        modes[3] |= termios.ECHO
        termios.tcsetattr(self.terminal.slave, termios.TCSANOW, modes)
        self.usual_modes = self.modes()

    def modes(self):
        return termios.tcgetattr(self.terminal.slave)

    def start(self, command, *options):
        report = self.home.records / f"report-{next(self.home.site.serial)}.json"
        argv = ["setsid", "--ctty", *self.home.run_argv("--report", report, *options, "--", *as_argv(command))]
        tty = self.terminal.slave
        self.job = self.home.spawn(argv, report_path=report, stdin=tty, stderr=tty, start_new_session=False)
        return self.job

    def expect(self, kind):
        """Waits for a prompt, keeps its text, and returns its choices."""
        start = self.terminal.position
        last = list(KEYS[kind].values())[-1]
        self.terminal.expect(rf"\[{last}\]")
        self.kind, self.prompt = kind, self.terminal.seen[start:]
        offered = re.findall(r"\[([a-z])\]", self.prompt.rpartition(f"[{next(iter(KEYS[kind].values()))}]")[2])
        names = {key: name for name, key in KEYS[kind].items()}
        return [next(iter(KEYS[kind])), *(names[key] for key in offered)]

    def press(self, key):
        self.terminal.type(key)

    def choose(self, choice):
        self.press(KEYS[self.kind][choice])

    def answer(self, kind, choice):
        assert choice in self.expect(kind)
        self.choose(choice)

    def finish(self):
        """The result of a run that must ask nothing more, and leave the terminal as it was."""
        result = self.job.finish()
        assert self.modes() == self.usual_modes
        return result

    def close(self):
        self.terminal.close()


@pytest.fixture(name="control")
def control_fixture(home):
    made = Controller(home)
    yield made
    made.close()


@pytest.fixture(name="person")
def person_fixture(home):
    made = Person(home)
    yield made
    made.close()


@pytest.fixture(name="user", params=["control", "person"])
def user_fixture(request):
    """Each of the two in turn."""
    return request.getfixturevalue(request.param)
