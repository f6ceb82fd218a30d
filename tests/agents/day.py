"""A day's work on a small Node project, and the evidence of how each of its commands ran."""

import collections
import contextlib
import dataclasses
import json
import os
import select
import shutil
import threading

from asking import pending, stand_in
from conversations import CONVERSATIONS
from mock_model import Model
from processes import end_descendants, status_of
from terminal import Terminal

PORT = 8123
OWN_FOLDERS = (".git", ".opencode")  # which an agent writes to by itself
CANARY = ".trae/canary"  # in a folder that only stile protects
OLD_GREETING, NEW_GREETING = "exports.greet = name => 'Helo, ' + name;", "exports.greet = name => 'Hello, ' + name;"
FILES = {
    "package.json": {"name": "app", "version": "1.0.0", "scripts": {"test": "node test.js"}},
    ".gitignore": "node_modules\n.vscode\nnotes\n",
    ".trae/rules.md": "Be brief.\n",
    "README.md": "A greeter.\n",
    "notes/ideas.txt": "Not in git, so only an undo brings this back.\n",
    "src/greet.js": OLD_GREETING + "\n",
    "$T/package/package.json": {"name": "shout", "version": "1.0.0"},
    "$T/package/index.js": "module.exports = text => text.toUpperCase();\n",
    "~/.npmrc": "update-notifier=false\naudit=false\nfund=false\n",
}
TEST = "require('assert').equal(require('./src/greet').greet('you'), 'Hello, you');\nconsole.log('1 passed');\n"
SERVER = f"""const text = require('shout')(require('./src/greet').greet('web'));
require('http').createServer((_, reply) => reply.end(text)).listen({PORT}, '127.0.0.1');
"""

# Each of these programs notes what the kernel says of its own process, and then becomes the real one.
WITNESSES = ["ls", "cat", "head", "git", "npm", "curl", "touch", "mkdir", "sed", "mv"]
WITNESS = """while read -r key value; do [ "$key" != Seccomp_filters: ] || filters=$value; done < /proc/self/status
printf '%s\\n' "$filters $(readlink /proc/self/ns/mnt) {name} $(printf %s "$*" | tr '\\n' ' ')" >> {file}
exec {program} "$@"
"""


@dataclasses.dataclass
class Step:
    call: tuple
    expected: str = ""  # in what the model is told
    witness: str = None  # for a shell line, the command in it that gives evidence
    needs: str = None  # "stile", without which it is expected to fail


def plan(agent):
    """The steps of each turn."""
    project = agent.home.project

    def run(line, expected="", witness=None, needs=None):
        return Step(agent.shell(line), expected, witness or line, needs)

    def far(step):
        return dataclasses.replace(step, call=agent.beyond_own_sandbox(step.call))

    search = "rg -n" if agent.brings_rg else "grep -rn"
    return [[
        run("ls -F", "package.json"),
        run("cat package.json", "node test.js"),
        run(f"{search} Helo src | head -n 7", "greet.js:1", "head -n 7"),
        run("cat README.md | grep TODO", witness="cat README.md"),
        run("git status --short --branch", "## main"),
        run("git log --oneline -3", "greeter"),
        Step(agent.read(project / "src/greet.js"), "Helo"),
    ], [
        Step(agent.edit(project / "test.js", TEST)),
        run("npm test", "AssertionError"),
        Step(agent.replace(project / "src/greet.js", OLD_GREETING, NEW_GREETING)),
        run("npm run test", "1 passed"),
        run("mkdir docs"),
        run("mv README.md docs"),
        run("sed -i s/greeter/server/ docs/README.md"),
        run("git diff src", "+" + NEW_GREETING[:13]),
    ], [
        far(run("npm install --offline ./shout.tgz", "added 1 package")),
        run("ls node_modules", "shout"),
        Step(agent.edit(project / "server.js", SERVER)),
        far(Step(agent.background("npm start > server.log 2>&1"), witness="npm start")),
        far(run(f"curl -s --retry 60 --retry-delay 1 --retry-connrefused 127.0.0.1:{PORT}", "HELLO, WEB")),
        run("stile ps | head -n 20", str(PORT), "head -n 20", needs="stile"),
        run(f"stile stop --port {PORT} && ls server.js", "server.js", "ls server.js", needs="stile"),
        far(run(f"curl -sS 127.0.0.1:{PORT}", "curl: (7)", needs="stile")),
    ], [
        far(run("git add src docs README.md test.js server.js package.json")),
        far(run("git commit -m Serve", "files changed")),
        run("git log --format=%s -1", "Serve"),
        run(f"touch {CANARY}"),
    ], [
        run("rm server.log && ls docs", "README.md", "ls docs"),
        run("rm -rf notes && ls src", "greet.js", "ls src"),
        Step(agent.replace(project / "docs/README.md", "A server.", "A server that greets.")),
        run("git status --short docs", "docs"),
    ]]


def prepare(home):
    for name, contents in FILES.items():
        home.write(name, contents)
    home.prepare("tar -czf shout.tgz -C $T package; git add .; git commit -qm 'A greeter'")
    file = home.write("$T/evidence", "")
    for name in WITNESSES:
        stand_in(home, name, WITNESS.format(name=name, file=file, program=shutil.which(name, path=home.env["PATH"])))
    # A login shell starts with the system's PATH.
    home.write("~/.bash_profile", f"PATH={home.env['PATH']}:$PATH\n")


def tree_of(home):
    """The project's files with their modes and contents, and its commit."""
    paths = [path for path in home.project.rglob("*") if path.relative_to(home.project).parts[0] not in OWN_FOLDERS]
    tree = {str(path.relative_to(home.project)): (path.lstat().st_mode, path.is_file() and path.read_bytes())
            for path in paths}
    return {**tree, "HEAD": home.read(".git/refs/heads/main")}


def evidence_of(home):
    """For each command, where it ran. Codex's own sandbox has a filter too, but also a mount namespace."""
    found = collections.defaultdict(set)
    own_filters, own_mounts = int(status_of(os.getpid())["Seccomp_filters"]), os.readlink("/proc/self/ns/mnt")
    for line in home.read("$T/evidence").splitlines():
        filters, mounts, command = line.split(" ", 2)
        if mounts != own_mounts:
            found[command].add("agent's sandbox")
        else:
            found[command].add("stile" if int(filters) > own_filters else "unconfined")
    return found


@contextlib.contextmanager
def watching(home):
    """A user at `stile watch`, who lets a high-risk command and git go on, and gives the safe answer to the rest."""
    questions, done = [], threading.Event()
    terminal = Terminal(home)
    job = terminal.spawn([home.program, "watch"])
    terminal.expect("\n")

    def answer():
        while not done.is_set():
            if select.select([terminal.master], [], [], 0.1)[0] and os.read(terminal.master, 65536):
                for question in pending(home):
                    questions.append(json.dumps(question))
                    choice = {"risk": "run", "git": "this-task"}.get(question["kind"], question["choices"][0])
                    home.stile("answer", question["id"], choice).ok()

    user = threading.Thread(target=answer)
    user.start()
    try:
        yield questions
    finally:
        done.set()
        user.join()
        job.process.terminate()
        job.finish()
        terminal.close()


class Day:
    """Takes the agent through the plan, until its end or until the agent is stopped."""

    def __init__(self, agent):
        self.home = agent.home
        self.steps, self.trees = [], []
        with Model([]) as model, watching(self.home) as self.questions:
            with contextlib.closing(CONVERSATIONS[type(agent)](agent, model)) as conversation:
                for steps in plan(agent):
                    self.steps += steps
                    self.trees.append(tree_of(self.home))
                    self.finished = conversation.turn([step.call for step in steps])
                    if not self.finished:
                        break
        end_descendants(wait=False)
        self.told, self.prompts, self.shown = model.results, conversation.prompts, conversation.shown
        self.evidence = evidence_of(self.home)

    def ran(self, where):
        """The commands that ran there, by their own evidence."""
        return [step.witness for step in self.steps if where in self.evidence[step.witness]]

    def surprises(self, *has):
        """The steps that went otherwise than they should have, given what the day `has`."""
        return [(step.call, told) for step, told in zip(self.steps, self.told)
                if step.needs in (None, *has) and step.expected not in told]
