"""Completions in the real shells, each of which must find the installed script by itself."""

import os
import pty
import re
import select
import subprocess
import time

import pytest

PATIENCE = 60

# Each shell prints its candidates as <<word>> when Tab is pressed, and then <<>>.
BASH = r"""
. /usr/share/bash-completion/bash_completion
_completion_loader stile
report() { _stile "$@"; printf '<<%s>>' "${COMPREPLY[@]}" ''; COMPREPLY=(); }
complete -F report stile
"""
ZSH = r"""
autoload -U compinit; compinit -u -D
compadd() {
    local -a found
    ((${@[(I)-[ADO]*]})) || { builtin compadd -O found "$@"; (($#found)) && printf '<<%s>>' $found }
    builtin compadd "$@"
}
report() { zle complete-word; printf '<<%s>>' '' }
zle -N report; bindkey '^I' report
"""


def press_tab(argv, script, line):
    leader, follower = pty.openpty()
    with open(os.path.expanduser("~/start"), "w") as file:
        file.write(script + "printf '<%s>' ready\n")
    shell = subprocess.Popen(["setsid", "--ctty", *argv], stdin=follower, stdout=follower, stderr=follower,
                             env={**os.environ, "TERM": "dumb", "PS1": "prompt>"})

    def read_until(pattern):
        seen = ""
        while not re.search(pattern, seen, re.S):
            assert select.select([leader], [], [], PATIENCE)[0], seen
            seen += os.read(leader, 65536).decode(errors="replace")
        return seen

    try:
        os.write(leader, b". ~/start\n")
        read_until("<ready>.*prompt>")
        os.write(leader, line.encode() + b"\t")
        return re.findall("<<([^<>]+)>>", read_until("<<>>"))
    finally:
        shell.kill()
        shell.wait()
        os.close(leader)
        os.close(follower)


def ask_fish(line):
    result = subprocess.run(["fish", "-c", "complete -C $argv[1]", line], capture_output=True, text=True, check=True)
    assert result.stderr == ""
    return [re.sub(r"^--[a-z-]+=|\t.*", "", row) for row in result.stdout.splitlines()]


SHELLS = {
    "bash": lambda line: press_tab(["bash", "--norc"], BASH, line),
    "zsh": lambda line: press_tab(["zsh", "-f"], ZSH, line),
    "fish": ask_fish,
}


@pytest.fixture(params=SHELLS)
def complete(request, project):
    # Without this folder, fish starts to index all man pages in the background.
    (project / "../.local/share/fish/generated_completions").mkdir(parents=True)
    (project / "notes.txt").touch()
    return lambda line: {word.rstrip("/ ") for word in SHELLS[request.param](line)}


def stile(*args):
    return subprocess.run(["stile", *args], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("line, expected", [
    ("stile ex", "explain"),
    ("stile help un", "undo"),
    ("stile run --hide-s", "--hide-secrets"),
    ("stile run --net ", "all ask loopback none"),
    ("stile run --net=l", "loopback"),
    ("stile run --write no", "notes.txt"),
    ("stile run --project s", "src"),
    ("stile run --git --timeout 5 sha256s", "sha256sum"),
    ("stile run -- sha256s", "sha256sum"),
    ("stile run --net=none -- stile exp", "explain"),
    ("stile check stile exp", "explain"),
    ("stile explain --git src no", "notes.txt"),
    ("stile allow ", "add remove list"),
    ("stile allow add --her", "--here"),
    ("stile allow add --here sha256s", "sha256sum"),
    ("stile allow remove stile exp", "explain"),
    ("stile config ", "path show get set add remove"),
    ("stile config add f", "filesystem.readWrite filesystem.readOnly filesystem.hide"),
    ("stile config add --here filesystem.hide no", "notes.txt"),
    ("stile config get risk", "risk.ask risk.run risk.always risky"),
    ("stile config set risk", "risky"),
    ("stile config set git ", "true false"),
    ("stile config set --here net l", "loopback"),
    ("stile config set --here hi", "hideSecrets history.maxDays history.maxMiB history.maxFileMiB"),
    ("stile log --event ex", "exec exit"),
    ("stile log --path src v", "verify"),
    ("stile session apply work no", "notes.txt"),
    ("stile undo --f", "--force"),
    ("stile hook un", "uninstall"),
    ("stile hook uninstall c", "claude codex copilot cursor"),
    ("stile mcp --hide", "--hide --hide-secrets"),
])
def test_a_line(complete, line, expected):
    assert complete(line) == set(expected.split())


def test_every_command_and_every_option_of_run(complete):
    assert complete("stile ") >= set(re.findall(r"^  (\S+) ", stile("--help").split("Commands:")[1], re.M))
    options = re.findall(r"^  (?:-., )?(--\S+)", stile("run", "--help"), re.M)
    assert complete("stile run --") == set(options)


def test_every_agent(complete):
    summary = stile("hook", "--help").splitlines()[0].split(": ")[-1]
    assert complete("stile hook install ") == set(re.split(", | or ", summary))


def test_stored_runs(complete):
    stile("run", "--", "touch", "new")
    assert complete("stile undo 2") == complete("stile log verify 2") == {stile("log", "list").split()[0]}


def test_tasks(complete):
    stile("run", "--task", "fix-login", "--", "true")
    assert complete("stile undo --task f") == complete("stile run --task f") == {"fix-login"}
    assert complete("stile diff --turn l") == {"last"}


def test_waiting_questions(complete):
    argv = ["stile", "run", "--ask", "queue", "--ask-timeout", str(PATIENCE), "rm", "-rf", "src"]
    with subprocess.Popen(argv) as run:
        while not (waiting := re.findall(r'"id":"([^"]+)"', stile("pending", "--json"))):
            assert run.poll() is None
            time.sleep(0.01)
        try:
            assert complete(f"stile answer {waiting[0][0]}") == set(waiting)
        finally:
            stile("answer", waiting[0], "skip")
