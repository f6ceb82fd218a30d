"""Follows each piece of advice as it is printed, through a shell. The command must then succeed."""

import dataclasses
import json
import re
import shlex
import socket
from pathlib import Path

import pytest

from asking import control_fixture, make_files, wait_for_pending  # noqa: F401
from editing import claude_write
from harness import python
from hooking import hook, send
from netlab import BAD4, GOOD4, LINK_LOCAL, lab_fixture  # noqa: F401
from test_mcp import ASKS, Client

POLICY = Path(__file__).parents[2] / "policy"
# How the option or the command is found in stile's lines. Each runs to the end of its line.
OPTIONS = re.compile(r"^stile: to (?!be asked).*?, run again (?:without (.*?)(?:, and with (.*))?|with (.*))$", re.M)
COMMAND = re.compile(r"^stile: (?:for good|to (?!be asked).*?(?:, run|the user can run)): (stile .*)$", re.M)
ODD_NAME = shlex.quote("a $HOME *'\\!é")
UNPRINTABLE = r"$'a\n\e\xff'"
NET = ": > /dev/udp/127.0.0.1/9"
LARGE = "head -c 1500000 /dev/zero > one; cp one two"
# A network of the test's own, which holds nothing but this address.
ELSEWHERE = "192.0.2.1"
IN_OWN_NETWORK = f"unshare -rn sh -c 'ip link set lo up && ip address add {ELSEWHERE}/32 dev lo && exec \"$@\"' sh"


@dataclasses.dataclass
class Case:
    kinds: str  # from remedy.h and grant.h
    line: str
    check: str = "true"  # succeeds only if the line has had its effect
    setup: str = ""
    settings: dict = None
    options: str = ""
    cwd: str = "$P"
    closed: tuple = ()  # what must stay read-only afterwards
    once: bool = True  # whether there is an option
    lasts: bool = True  # whether there is a command
    needs: str = ""
    wrapper: str = ""
    in_lab: bool = False


def writes(line, path, **how):
    return Case("GRANT WRITE", line, f"grep -qr new {path}", **how)


def reaches(*hosts, kinds="GRANT HOST", port=80, **how):
    """Such a case runs in the network of netlab.py."""
    line = "; ".join(f": <> /dev/tcp/{host}/{port} || failed=1" for host in hosts)
    return Case(kinds, line + '; [ -z "$failed" ]', in_lab=True, **how)


def closed_but_for(*hosts, **more):
    return {"network": {"default": "deny", "allow": list(hosts), **more}}


CASES = {
    "a file": writes('echo new > "$RO/file"', "$RO/file", closed=["$RO/other"]),
    "a new file": writes("echo new > $RO/new", "$RO/new", closed=["$RO/other"]),
    "two in a row": writes("echo a > $RO/a && echo new > $RO/b", "$RO/b"),
    "many": writes('for n in a b c d e f g h i j k l m n; do echo new > "$RO/$n"; done', "$RO/n"),
    "several places": writes("echo a > ~/a; echo b > ~/.config/b; echo new | tee ~/c $RO/file; cat ~/a ~/.config/b",
                             "$RO/file", closed=["~/.bashrc", "~/.config/c"]),
    "a copy into the home folder": writes("echo new > n; cp n ~/copy", "~/copy", closed=["~/.bashrc"]),
    "git's own settings": writes("git config --global user.name new", "~/.gitconfig", closed=["~/.bashrc"]),
    "a temporary name": writes("echo new > ~/f.tmp && mv ~/f.tmp ~/f", "~/f", closed=["~/.bashrc"]),
    "a process id": writes("echo new > ~/f.$$ && mv ~/f.$$ ~/f", "~/f", closed=["~/.bashrc"]),
    "mktemp": writes('t=$(mktemp ~/.f.XXXXXX) && echo new > "$t" && mv "$t" ~/.f', "~/.f", closed=["~/.bashrc"]),
    "mktemp with no template": writes('t=$(mktemp -p ~) && echo new > "$t" && mv "$t" ~/f', "~/f",
                                      closed=["~/.bashrc"]),
    "sed -i": writes("sed -i s/profile/new/ ~/.bashrc", "~/.bashrc", closed=["~/.profile"]),
    "a random folder": writes('d=$(mktemp -dp "$RO/empty") && echo new > "$d/f"', "$RO/empty", closed=["$RO/file"]),
    "missing folders": writes("mkdir -p ~/a/b/c && echo new > ~/a/b/c/f", "~/a/b/c/f", closed=["~/.bashrc"]),
    "an agent's missing folder": writes("mkdir -p .claude/skills/a && echo new > .claude/skills/a/f", ".claude/skills",
                                        closed=[".claude/settings.json"]),
    "an agent's folder": writes("echo new > n; cp n .claude/notes.md", ".claude/notes.md", setup="mkdir .claude",
                                closed=[".claude/settings.json"]),
    "from a subfolder": writes("echo new > ../.vscode/launch.json", ".vscode/launch.json", cwd="src",
                               closed=[".vscode/settings.json"]),
    "below the working directory": writes("echo new > launch.json", ".vscode/launch.json", cwd=".vscode",
                                          closed=[".vscode/settings.json"]),
    "a name that starts with !": writes("echo new > '!a'", "'.vscode/!a'", cwd=".vscode"),
    "a name that starts with ~": writes("echo new > ./~a", ".vscode/~a", cwd=".vscode"),
    "with no project": writes("echo new > notes", "~/notes", cwd="~", closed=["~/.bashrc"]),
    "an odd name": writes(f"echo new > ~/{ODD_NAME}", "~/a*"),
    "an unprintable name": writes(f"echo new > ~/{UNPRINTABLE}", "~/a*", setup=f"touch ~/{UNPRINTABLE}"),
    "a star": writes("echo new > ~/'.b*'", "~/'.b*'", closed=["~/.bashrc"]),
    "a star that exists": writes("echo new > ~/'.b*'", "~/'.b*'", setup="touch ~/'.b*'", closed=["~/.bashrc"]),
    "a database": Case("GRANT WRITE", "sqlite3 ~/a.db 'pragma journal_mode=wal; insert into t values (1)'",
                       "sqlite3 ~/a.db 'select * from t' | grep 1", "sqlite3 ~/a.db 'create table t (a)'",
                       closed=["~/.bashrc"], needs="sqlite3"),
    "a local remote": Case("GRANT WRITE", "git push -q ~/r.git main", "git -C ~/r.git rev-parse --verify main",
                           "git init -q --bare --template= ~/r.git", closed=["~/.bashrc"]),
    "git's configuration": writes("git config core.pager new", ".git/config", settings={"git": True},
                                  closed=[".git/hooks/pre-commit"]),
    "git": Case("GRANT GIT", "git tag new", "git rev-parse --verify new", cwd="src"),
    "a socket": Case("GRANT SOCKET", python("import socket; socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)"
                                            ".connect(os.environ['RO'] + '/docker.sock')")),
    "loopback": Case("GRANT NET_LOOPBACK", NET, settings={"net": "none"}),
    "loopback, closed by an option": Case("GRANT NET_LOOPBACK", NET, options="--net none", lasts=False),
    "loopback, closed by a policy": Case("GRANT NET_LOOPBACK", NET, setup="""echo '{"net": "none"}' > ~/p""",
                                         options="--policy ~/p", lasts=False),
    "the network": Case("GRANT NET_ALL", f": > /dev/udp/{ELSEWHERE}/9", settings={"net": "loopback"},
                        wrapper=IN_OWN_NETWORK),
    "a host": reaches("bad.test", settings=closed_but_for("good.test")),
    "several hosts": reaches("bad.test", "twin.test", GOOD4, "127.0.0.1", settings=closed_but_for("good.test")),
    "another port": reaches("good.test", port=8080, options="--allow-host good.test:80"),
    "a name for a link-local address": reaches("near.test", settings=closed_but_for("near.test")),
    "a host, where an option closes": reaches("127.0.0.1", options="--net none --allow-host good.test", lasts=False),
    "a host that nobody is asked about": reaches("bad.test", settings={"net": "ask"}),
    "a denied host": reaches("bad.test", kinds="DROP_ENTRY", settings={"network": {"deny": ["bad.test"]}}, once=False),
    "denied, and not allowed": reaches("bad.test", kinds="DROP_ENTRY", once=False,
                                       settings=closed_but_for("good.test", deny=["bad.test"])),
    "denied by an option": reaches(BAD4, kinds="DROP_ENTRY", options=f"--deny-host {BAD4}/31", lasts=False,
                                   settings=closed_but_for("good.test")),
    "secrets": Case("SETTING", "cat ~/.netrc", setup="touch ~/.netrc", settings={"hideSecrets": True}, once=False),
    "secrets, by an option": Case("SETTING", "cat ~/.netrc", setup="touch ~/.netrc", options="--hide-secrets",
                                  lasts=False),
    "a large file": Case("SETTING", "echo new > one", "grep new one", LARGE, {"history": {"maxFileMiB": 1}}),
    "large files": Case("SETTING", "echo > one && echo new > two", "grep new two", LARGE, {"history": {"maxMiB": 2}}),
    "a hidden folder": Case("DROP_ENTRY", "ls ../src", settings={"filesystem": {"hide": ["src"]}}, cwd=".vscode",
                            once=False),
    "a folder hidden by an option": Case("DROP_ENTRY", "ls 'a b'", setup="mkdir 'a b'", options="--hide 'a b'",
                                         lasts=False),
    "hidden files": Case("EXCEPTION", "cat .env 'src/.env$a'", setup="touch .env 'src/.env$a' src/.env", once=False,
                         settings={"filesystem": {"hide": ["**/.env*"]}}, closed=["src/.env"]),
    "a file hidden by an option": Case("EXCEPTION", "cat main.c", options="--hide '../s*c'", lasts=False, cwd="src"),
    "a file in a read-only folder": Case("EXCEPTION", "sed -i s/main/new/ src/main.c", "grep new src/main.c",
                                         settings={"filesystem": {"readOnly": ["src"]}}, once=False, closed=["src/a"]),
    "hidden by a policy": Case("DROP_ENTRY", "cat src/main.c", options="--policy ~/p", lasts=False,
                               setup="""echo '{"filesystem": {"hide": ["src"]}}' > ~/p"""),
    "read-only in one project": Case("DROP_ENTRY", "cd src; echo new > a", "grep new src/a", once=False, settings={
        "projects": {"~/project": {"filesystem": {"readOnly": ["$WORKSPACE_FOLDER/src"]}}}}),
    "read-only twice over": Case("DROP_ENTRY", "echo new > $RO/file", "grep new $RO/file", once=False,
                                 settings={"filesystem": {"readOnly": ["~/Documents"]}}),
    "twice over, by an option": Case("DROP_ENTRY", "echo new > $RO/file", "grep new $RO/file", lasts=False,
                                     options="--read-only ~/Documents"),
    "a high-risk command": Case("ANSWER_RISK", "rm -rf 'a b'", "[ ! -e 'src/a b' ]",
                                "mkdir 'src/a b'; echo a > 'src/a b/c'", cwd="src"),
    "one in a script": Case("ANSWER_RISK", "cd src && sh ../clean", "[ ! -e src/old ]",
                            "echo 'rm -rf old' > clean; mkdir src/old; echo a > src/old/a"),
    "one of the user's list": Case("ANSWER_RISK", "touch new", "[ -e new ]", settings={"risk": {"ask": ["touch"]}},
                                   closed=["~/.bashrc"]),
    "many deletions": Case("SETTING", "rm many/*", "rmdir many", settings={"risky": "skip"}),
    "the allowlist": Case("ANSWER_OUTSIDE", "touch ../outside", "[ -e ~/outside ]", options="--outside", once=False),
}
# A model's words reach the same code, so a case of each kind will do.
FOR_MODELS = ["a new file", "git's own settings", "below the working directory", "an odd name", "git", "a socket",
              "loopback", "secrets", "a large file", "read-only in one project", "hidden files",
              "a high-risk command", "many deletions", "a host", "a denied host"]
# Only a question helps here: the line, and the settings of the project's own file.
OUTSIDE = {
    "GO_OUTSIDE": ("ln -s project ~/link", {}),
    "HIDE_NOTHING": ("ls ~/.local/state/stile", {"filesystem": {"hide": ["src"]}}),
    "DROP_ENTRY": ("touch src/new", {"filesystem": {"readOnly": ["src"]}}),
    "NET_LOOPBACK": (NET, {"net": "none"}),
    "GIT": ("git tag new", {"git": False}),
}
FOLLOWED_BELOW = "READ BROWSER_SANDBOX ADVICE NOT_IN_MODE FORBIDDEN"  # the last in test_ui_port.py


def test_every_kind_is_followed():
    declared = set(re.findall(r"^    (?:REMEDY|GRANT)_(\w+),", (POLICY / "remedy.h").read_text()
                              + (POLICY / "grant.h").read_text(), re.M)) - {"NONE", "KINDS"}
    followed = {*" ".join(case.kinds for case in CASES.values()).split(), *OUTSIDE, *FOLLOWED_BELOW.split()}
    assert followed == declared


@pytest.fixture
def case(home, request):
    made = CASES[request.param]
    if made.needs and home.bare(f"command -v {made.needs}").status:
        pytest.skip(f"needs {made.needs}")
    if made.wrapper and home.bare(f"{made.wrapper} true").status:
        pytest.skip("needs ip, and the right to make a network namespace")
    if made.in_lab:
        request.getfixturevalue("lab").names.zone["near.test"] = [("A", LINK_LOCAL)]
    home.write(home.settings, made.settings or {})
    if made.setup:
        home.prepare(made.setup)
    if "many/" in made.line:
        make_files(home, "many", 201)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as daemon:
        if "SOCKET" in made.kinds:
            daemon.bind(str(home.documents / "docker.sock"))
            home.expand("$RO/docker.sock").chmod(0o666)
        yield made


def cases(names):
    return pytest.mark.parametrize("case", names, indirect=True)


def run(home, case, options):
    stile_run = shlex.join(home.run_argv())
    return home.bare(f"{case.wrapper} {stile_run} {options} -c {shlex.quote(case.line)}", cwd=case.cwd)


def refused(home, case):
    result = run(home, case, case.options)
    assert result.status != 0 and (case.check == "true" or home.bare(case.check).status != 0), result.err
    assert (bool(OPTIONS.search(result.err)), bool(COMMAND.search(result.err))) == (case.once, case.lasts), result.err
    return result.err


def check_success(home, case, status, err):
    assert (status, "stile: " in err) == (0, False), err
    home.prepare(case.check)


def check_closed(home, case, options):
    if case.closed:
        paths = shlex.join(str(home.expand(path)) for path in case.closed)
        explained = home.bare(f"stile explain --json {options} {paths}", cwd=case.cwd).ok()
        closed = [json.loads(line)["access"] in ("read-only", "hidden") for line in explained.splitlines()]
        assert closed == [True] * len(case.closed), explained


@cases([name for name, case in CASES.items() if case.once])
def test_the_options_work(home, case):
    dropped, with_dropped, added = OPTIONS.search(refused(home, case)).groups("")
    options = f"{case.options} {with_dropped}{added}"
    if dropped:
        assert home.bare(f"printf '%s\\n' {dropped}").ok() == home.bare(f"printf '%s\\n' {case.options}").ok()
        options = with_dropped
    result = run(home, case, options)
    check_success(home, case, result.status, result.err)
    check_closed(home, case, options if "GRANT" in case.kinds else "")


@cases([name for name, case in CASES.items() if case.lasts])
def test_the_command_works(home, case):
    home.bare(COMMAND.search(refused(home, case))[1], cwd=case.cwd).ok()
    result = run(home, case, case.options)
    check_success(home, case, result.status, result.err)
    check_closed(home, case, "")


def follow_for_model(home, err):
    assert not re.search("run again with|settings$", err, re.M), err
    home.bare(COMMAND.search(err)[1], cwd="/").ok()


@cases(FOR_MODELS)
def test_the_command_that_a_hook_names_works_anywhere(home, case):
    def send_unapproved():
        return home.bare(re.sub(r"--approval \w+", "", hook(home, "codex", case.line).command), cwd=case.cwd)

    follow_for_model(home, send_unapproved().err)
    result = send_unapproved()
    check_success(home, case, result.status, result.err)


@pytest.fixture
def connect(home):
    clients = []
    yield lambda *options, **how: clients.append(Client(home, *options, **how)) or clients[-1]
    for client in clients:
        client.job.finish()


@cases(FOR_MODELS)
def test_the_command_that_the_server_names_works_with_no_restart(home, case, connect):
    client = connect(cwd=case.cwd)
    facts = client.run(case.line)
    assert all(denial["command"] in facts["stderr"] for denial in facts["denials"])
    follow_for_model(home, facts["stderr"])
    facts = client.run(case.line)
    check_success(home, case, facts["status"], facts["stderr"])


@pytest.mark.parametrize("own_file, settings", [
    (closed_but_for("good.test"), {}), (closed_but_for("good.test"), closed_but_for("good.test")),
    ({"network": {"deny": ["bad.test"]}}, {}),
])
def test_the_edit_of_the_projects_hosts_works(home, lab, own_file, settings):
    line = ": <> /dev/tcp/bad.test/80"
    path = home.write(".stile.json", own_file)
    home.write(home.settings, settings)
    err = home.run(line).err
    if "deny" in own_file["network"]:
        assert f"to allow it, take bad.test out of {path}:1" in err
        home.write(path, {})
    else:
        assert f"to allow it, add bad.test to network.allow in {path}" in err
        home.write(path, closed_but_for("good.test", "bad.test"))
    assert bool(COMMAND.search(err)) == bool(OPTIONS.search(err)) == bool(settings), err
    if settings:
        assert home.run(line).status != 0
        home.bare(COMMAND.search(err)[1]).ok()
    home.run(line).ok()


def test_the_report_has_the_options_and_the_command(home):
    result = home.run("git config --global a.b c")
    denial, = result.report["denials"]
    assert (denial["options"], denial["command"]) == (OPTIONS.search(result.err)[3], COMMAND.search(result.err)[1])
    assert denial["remedy"].endswith(denial["options"])


def test_a_lasting_grant_stays_with_its_project(home):
    home.prepare("git init -q ~/other")
    home.bare(COMMAND.search(home.run("touch $RO/file").err)[1]).ok()
    assert [home.run("touch $RO/file", cwd=cwd).status for cwd in ("$P", "~/other")] == [0, 1]


@pytest.mark.parametrize("path, settings", [
    ("~/notes $a", {}), (".claude/skills/a/SKILL.md", {}), ("src/a", {"filesystem": {"readOnly": ["src"]}}),
    ("src/main.c", {"history": {"maxFileMiB": 0.000001}, "risky": "skip"}),
])
def test_the_command_that_a_refused_edit_names_works(home, path, settings):
    home.env["a"] = "$a"
    home.write(home.settings, settings)
    edit = claude_write(home, path)
    edit.agent, edit.tool = "gemini", "write_file"
    verdict, words = edit.verdict()
    assert verdict == "block"
    home.bare(re.search("the user can run: (.*)", words)[1], cwd="/").ok()
    edit.allowed()


@pytest.mark.parametrize("case", ["git's own settings", "a process id", "sed -i", "a local remote",
                                  "several hosts", "a name for a link-local address"], indirect=True)
def test_the_grant_of_a_retry_works(home, case, control):
    control.start_words("-c", case.line)
    control.answer("retry", "grant")
    control.finish().ok()
    home.prepare(case.check)


@pytest.mark.parametrize("line, own_file", OUTSIDE.values(), ids=OUTSIDE)
def test_the_way_outside_works(home, control, line, own_file):
    home.write(".stile.json", own_file)
    result = home.run(line)
    assert result.status != 0 and not COMMAND.search(result.err)
    control.start(line, re.search("to ask the user, run again with (.*)", result.err)[1])
    control.answer("outside", "outside")
    control.finish().ok()


def test_so_does_the_one_that_a_hook_names(home):
    line = OUTSIDE["GO_OUTSIDE"][0]
    whole = re.search("as the whole command: (.*)", send(home, "claude", line).err)[1]
    assert not home.exists("~/link")
    send(home, "claude", whole.replace("LINE", line)).ok()
    assert home.exists("~/link")


def test_so_does_the_one_that_the_server_names(home, connect):
    line = OUTSIDE["GO_OUTSIDE"][0]
    client = connect(capabilities=ASKS)
    home.write(home.settings, {"retry": "never"})
    name, value = re.search(r"call run again with (\w+)=(\w+)$", client.run(line)["denials"][0]["remedy"]).groups()
    call = client.start(line, **{name: json.loads(value)})
    client.send(id=client.receive()["id"], result={"action": "accept", "content": {"choice": "outside"}})
    assert client.facts(call)["status"] == 0 and home.exists("~/link")


def test_a_question_opens_one_hidden_file(home, control):
    home.write("~/.netrc")
    err = home.run("cat ~/.netrc", "--hide-secrets").err
    control.start("cat ~/.netrc", "--hide-secrets", *re.search("instead, run again with (.*)", err)[1].split())
    control.answer("write", "this-run")
    assert control.finish().ok() == home.read("~/.netrc")


@pytest.mark.parametrize("line, choice, check", [
    ("rm -rf src", "run", "[ ! -e src ]"), ("git config core.pager new", "once", "grep new .git/config"),
])
def test_a_watcher_can_answer(home, terminal, line, choice, check):
    home.write(home.settings, {"git": True})
    command = re.sub(r"--approval \w+", "", hook(home, "codex", line).command)
    watcher = terminal.spawn(re.search("answer in `(.*?)`", home.bare(command).err)[1].split())
    terminal.expect("(?i)watching|waiting")
    job = home.spawn(command)
    home.stile("answer", wait_for_pending(home)[0]["id"], choice).ok()
    job.finish().ok()
    home.prepare(check)
    watcher.process.terminate()
    watcher.finish()


def test_another_hook_can_be_declared_harmless(home):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit --to '$LOG'"}]}
    home.write("~/.codex/hooks.json", {"hooks": {"PreToolUse": [theirs]}})
    home.bare(re.search("run: (.*)", home.stile("hook", "install", "codex").err)[1]).ok()
    home.stile("hook", "install", "codex").ok()


def test_a_browser_is_told_to_leave_out_its_own_sandbox(home):
    """tests/compat/test_advice.py has the real one."""
    home.prepare('cp /bin/dash "$T/chrome"')
    line = """$T/chrome -c '[ "$1" = --no-sandbox ] || echo deny > /proc/self/setgroups' chrome"""
    result = home.run(line)
    assert result.status != 0 and "--outside" not in result.err
    home.run(line + re.search("start the browser with( .*)", result.err)[1]).ok()


def test_where_nothing_helps_nothing_is_offered(home):
    result = home.run("touch ~/.config/stile/config.json /proc/sys/vm/swappiness", "--mode", "quarantine")
    if result.status == 125:
        pytest.skip("needs user namespaces")
    assert result.status != 0 and "nothing allows that in this mode" in result.err
    assert not re.search("run again|stile config", result.err)


HARMLESS = {
    "top": "top -bn1 > /dev/null",
    "bash": "echo exit | bash --norc -i 2> /dev/null",
    "python3": python("""
        try: open('/proc/self/clear' + '_refs', 'w')
        except OSError: pass"""),
}


@pytest.mark.parametrize("line", [pytest.param(line, marks=pytest.mark.needs(name), id=name)
                                  for name, line in HARMLESS.items()])
def test_a_harmless_refusal_is_only_in_the_log(home, connect, line):
    result = home.run(line)
    assert (result.status, result.err, result.denials) == (0, "", [])
    assert home.stile("log", "--json", "--event", "deny").ok()
    assert send(home, "claude", line).err == ""
    facts = connect().run(line)
    assert (facts["stderr"], facts["denials"], facts.get("note")) == ("", [], None)


@pytest.mark.parametrize("status", [0, 1])
def test_a_tools_probe_is_told_only_after_a_failure(home, status):
    home.write("$RO/env/conda-meta/history")
    home.write("probe.py", "import os\ntry: open(os.environ['RO'] + '/env/conda-meta/history', 'a')\n"
                           f"except OSError: exit({status})")
    result = home.run("python3 probe.py")
    assert (result.status, len(result.denials), "conda-meta/history" in result.err) == (status, status, status == 1)


def test_a_model_hears_of_another_refusal_but_not_that_the_command_failed(home, connect):
    for ending, has_failed in (("", True), ("; true", False)):
        line = 'echo a > "$RO/file"' + ending
        facts = connect().run(line)
        for words in (send(home, "claude", line).err, facts["stderr"] + facts["note"]):
            assert "Documents/file" in words and ("status 0 all the same" in words) != has_failed
            assert has_failed or not re.search("retry|ask again", words)
