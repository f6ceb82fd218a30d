"""Quarantine and container: what the command sees, and that the host stays as it was."""

import json
import os
import shlex
import signal
import socket
import stat

import pytest

from asking import REMOVE, SOURCE, control_fixture, person_fixture, wait_for_pending  # noqa: F401
from harness import AS_ROOT, give_to_user, python, snapshot
from processes import happens, state_of
from terminal import CTRL_C, CTRL_Z, PROMPT

QUARANTINE, CONTAINER = ("--mode", "quarantine"), ("--mode", "container")
both_modes = pytest.mark.parametrize("mode", [QUARANTINE, CONTAINER], ids=lambda mode: mode[1])

CHANGES = """
    cd "$HOME/project"; RO=$HOME/Documents
    echo x >> ~/.bashrc; echo x > "$RO/new"; chmod 600 "$RO/file"; rmdir "$RO/empty"; mv "$RO/file" moved
    ln -s "$RO" link; echo x > link/through; echo x > .git/hooks/pre-commit; mkdir .trae; mv .vscode other
    echo '{"git": true}' > ~/.config/stile/config.json; echo x > "/proc/$PPID/root$RO/by-proc"
    echo x > /proc/self/fd/0; touch -d 2020-01-01 ~/.bashrc .git/HEAD; chmod 700 .git/config
    ln .git/config c && echo x >> c; ln ~/.bashrc b && echo x >> b; exec 5< .git/config; echo x >> /proc/self/fd/5
""" + python("""
    for path in (".git/HEAD", os.path.expanduser("~/.bashrc"), 0):
        for change in (lambda: os.setxattr(path, "user.x", b"1"), lambda: os.truncate(path, 0),
                       lambda: os.fchmod(path and os.open(path, os.O_RDONLY), 0o640)):
            try:
                change()
            except OSError:
                pass
""") + "; mv .git g"

COMMIT = "git -c user.name=n -c user.email=e commit -q --allow-empty -m inside"


@both_modes
def test_the_host_stays_as_it_was(home, mode):
    with open(home.documents / "file") as handed_in:
        home.check_holds(CHANGES, *mode, stdin=handed_in)


def test_an_installer_runs_to_its_end_and_leaves_no_trace(home):
    before = home.guarded("$T", "~/.cargo", "~/.nvm")
    home.run("""set -e
        mkdir -p ~/.cargo/bin ~/clone; echo one > ~/.cargo/env; mv ~/clone ~/.nvm; echo two >> ~/.bashrc
        rm "$RO/file"; echo three > "$T/file"; echo real > made""",
             *QUARANTINE, "--session", "s", "--write", home.tmp).ok()
    assert home.guarded("$T", "~/.cargo", "~/.nvm") == before and home.read("made") == "real\n"
    seen = home.run('cat ~/.cargo/env ~/.bashrc "$T/file"; ls "$RO"', *QUARANTINE, "--session", "s").ok()
    assert seen == "one\n# profile\ntwo\nthree\nempty\n"
    assert home.run("cat ~/.bashrc", *QUARANTINE, "--session", "other").ok() == "# profile\n"


def test_temporary_and_system_folders_are_under_quarantine(home):
    folders = ["/tmp", "/var/tmp", "/dev/shm", *(["/etc", "/usr/local"] if AS_ROOT else [])]
    files = [f"{folder}/{home.site.top.name}-mark" for folder in folders]
    seen = home.run(["sh", "-ec", 'for f; do echo "$f" > "$f"; cat "$f"; done', "sh", *files], *QUARANTINE).ok()
    assert seen.split() == files and not any(map(home.exists, files))


def test_project_writes_are_real_at_once_and_can_be_undone(home):
    job = home.start("echo new > src/main.c; echo written; read line; echo x > .git/config", *QUARANTINE)
    assert job.read_line() == "written" and home.read(SOURCE) == "new\n"
    assert job.finish(b"\n").denials == [("write", f"{home.project}/.git/config")]
    home.stile("undo").ok()
    assert "main" in home.read(SOURCE)


def test_quarantine_cannot_write_the_state(home):
    result = home.run("echo x > ~/.local/state/stile/sessions/s/session.json", *QUARANTINE, "--session", "s")
    assert result.status == 1 and json.loads(home.read("~/.local/state/stile/sessions/s/session.json"))["version"] == 1


def test_a_quarantine_reads_no_other_session(home):
    home.run("echo x > ~/mark", *QUARANTINE, "--session", "other").ok()
    search = "find ~ -name work -prune -o -name mark -print"
    assert "/mark" in home.prepare(search) and home.run(search, *QUARANTINE).ok() == ""


@pytest.mark.user
def test_a_toolchain_on_the_path_is_under_quarantine(home):
    tools = home.mkdir(f"{home.path}-tools/deep/bin")
    home.env["PATH"] += f":{tools}"
    assert home.run(f"echo x > {tools}/../new; cat {tools}/../new", *QUARANTINE).ok() == "x\n"
    assert not home.exists(tools.parent / "new")


@pytest.mark.root
def test_a_folder_that_is_gone_does_not_stop_a_quarantine(home):
    options = (*QUARANTINE, "--session", "s")
    home.run('rmdir "$RO/empty"', *options).ok()
    with_mount = ["unshare", "-m", "sh", "-ec", 'mount -t tmpfs none "$RO/empty"; exec "$@"', "sh"]
    assert home.bare([*with_mount, *home.run_argv(*options, "-c", 'ls "$RO"')]).ok() == "file\n"


def test_an_allowed_socket_is_reached_from_a_quarantine(home):
    path = home.tmp / "socket"
    connect = python(f"import socket; socket.socket(socket.AF_UNIX).connect('{path}')")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        server.listen()
        give_to_user(path)
        assert "ConnectionRefusedError" in home.run(connect, *QUARANTINE).err
        home.run(connect, *QUARANTINE, "--socket", path).ok()


def test_a_container_has_no_abstract_socket_of_the_host(home):
    name = f"\0{home.path}"
    connect = python(f"import socket; socket.socket(socket.AF_UNIX).connect({name!r})")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(name)
        server.listen()
        home.run(connect).ok()
        assert "ConnectionRefusedError" in home.run(connect, *CONTAINER).err


def test_a_container_reaches_a_port_of_the_hosts_that_a_rule_names(home):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        options = ("--net", "none", "--allow-host", f"localhost:{port}")
        home.run(f": <> /dev/tcp/127.0.0.1/{port}", *CONTAINER, *options).ok()


def test_a_container_knows_its_user_and_host(home):
    seen = home.run('id -un; getent --no-addrconfig ahostsv4 "$(uname -n)"', *CONTAINER).ok()
    assert seen.split()[:2] == ["root" if AS_ROOT else "user", "127.0.1.1"]


def test_a_container_sees_nothing_else_of_the_host(home):
    home.env.update(API_TOKEN="secret", LC_TIME="C")
    hidden = [home.documents, home.path / ".bashrc", home.path / ".local/state", home.tmp, home.program, "/etc/shadow",
              "/sys/kernel", "/proc/1/root/usr", "/proc/1/fd/0"]
    name_present = 'for p; do test -e "$p" && echo "$p"; done; true'
    assert home.run(["sh", "-c", name_present, "sh", *hidden], *CONTAINER).ok() == ""
    names = {line.partition("=")[0] for line in home.run(["env"], *CONTAINER).ok().splitlines()}
    assert names - {"STILE_RUN"} == {"HOME", "PATH", "USER", "LOGNAME", "TERM", "LANG", "LC_TIME"}
    assert home.run("cat /proc/1/environ", *CONTAINER).status == 1


@pytest.mark.needs("cc")
def test_a_container_works_on_its_own_copy(home):
    before = snapshot(home.project)
    options = (*CONTAINER, "--session", "s")
    home.run("cc src/main.c && git add a.out && git -c user.name=n -c user.email=e commit -qm built && "
             "mkdir ~/.cache && echo kept | tee ~/.cache/file /tmp/file", *options).ok()
    assert home.run("./a.out && git log -1 --format=%s && cat ~/.cache/file /tmp/file", *options).ok() == \
        "built\nkept\nkept\n"
    assert snapshot(home.project) == before
    assert home.run("test -w /usr/bin || test -w /etc || test -w /", *options).status == 1


@pytest.fixture
def side(home):
    """A linked work tree, whose git directory lies in the project's."""
    home.prepare("git worktree add -q ~/side")
    return home.path / "side"


def subject(home):
    return home.prepare("cd ~/side; git log -1 --format=%s; git status --short")


def test_a_container_has_its_own_copy_of_a_work_trees_git_directory(home, side):
    before = home.guarded()
    line = f"echo x > new; git add new; {COMMIT}; git log -1 --format=%s; ls -A ~/project"
    assert home.run(line, *CONTAINER, "--session", "s", cwd=side).ok() == "inside\n.git\n"
    home.prepare("mv ~/side/.git ~/pointer")
    assert "left out" in home.stile("session", "apply", "s").err and home.guarded() == before
    home.prepare("mv ~/pointer ~/side/.git")
    home.stile("session", "apply", "s", home.project / ".git").ok()
    assert subject(home) == "inside\n"


def test_a_quarantine_treats_a_work_trees_git_directory_as_the_projects(home, side):
    assert "run again with --git" in home.run(COMMIT, *QUARANTINE, cwd=side).err
    home.run(f"{COMMIT}; cd ~/project; echo x | tee .git/hooks/pre-commit new", *QUARANTINE, "--git", cwd=side)
    assert subject(home) == "inside\n" and not home.exists(".git/hooks/pre-commit") and not home.exists("new")


@both_modes
def test_a_stray_git_pointer_brings_in_nothing(home, mode):
    home.write("~/stray/.git", f"gitdir: {home.project}/.git\n")
    before = home.guarded()
    result = home.run("cat ~/project/.git/HEAD; echo x > ~/project/.git/new", *mode, "--git", cwd="~/stray")
    assert home.guarded() == before and bool(result.out) == (mode == QUARANTINE)


def test_twenty_containers_see_nothing_of_each_other(home):
    script = """
        for folder in . ~ /tmp /var/tmp /dev/shm; do : > "$folder/mark-$0"; done; echo ready; read line
        for file in {.,~,/tmp,/var/tmp,/dev/shm}/mark-*; do echo "${file##*/}"; done; echo /proc/[0-9]*"""
    jobs = [home.start(["bash", "-c", script, number], *CONTAINER, "--session", f"s{number}") for number in range(20)]
    assert [job.read_line() for job in jobs] == ["ready"] * 20
    for number, job in enumerate(jobs):
        assert job.finish(b"\n").ok().split() == [f"mark-{number}"] * 5 + ["/proc/1", "/proc/2", "/proc/3"]
    assert not list(home.project.glob("mark-*"))


@pytest.fixture
def in_image(home):
    """Runs a line in an image that holds little but sh."""
    home.prepare("""
        mkdir -p ~/image/{etc,tmp}; echo mine > ~/image/etc/name; echo stale > ~/image/tmp/file
        cp -L --parents /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') ~/image""")
    return lambda line: home.bare(home.run_argv(*CONTAINER, "--image", home.path / "image", "-c", line))


def test_an_image_gives_the_toolchain(home, in_image):
    result = in_image("read name < /etc/name; echo $name /bin/* /tmp/* src/*; echo x > /etc/name")
    assert result.out == "mine /bin/sh /tmp/* src/main.c\n" and home.read("~/image/etc/name") == "mine\n"


def test_links_in_an_image_stay_in_it_and_its_accounts_follow_the_users(home, in_image):
    home.prepare("cd ~/image; echo built:x:77:77::/: > accounts; ln -s /accounts etc/passwd; ln -s /usr/bin/bash bin")
    accounts = in_image('while read line; do echo "$line"; done < /etc/passwd').ok().splitlines()
    assert accounts[0].split(":")[5] == str(home.path) and accounts[-1] == "built:x:77:77::/:"


@pytest.mark.root
def test_a_device_in_an_image_cannot_be_opened(home, in_image):
    os.mknod(home.path / "image/bin/node", stat.S_IFCHR | 0o666, os.stat("/dev/null").st_rdev)
    assert "Permission denied" in in_image("true < /bin/node").err


def test_an_image_cannot_hold_the_sessions(home, in_image):
    home.env["XDG_STATE_HOME"] = str(home.path / "image/state")
    result = in_image("echo ran")
    assert (result.status, result.out) == (125, "") and "overlaps stile's sessions" in result.err


@both_modes
def test_questions_and_the_log(home, control, mode):
    control.start(["sh", "-c", "rm -rf src; ls"], *mode)
    assert control.expect("risk") == ["skip", "run"]
    control.choose("skip")
    assert control.finish().out == "src\n"
    job = home.start(["sh", "-c", "rm -rf src; ls"], *mode, "--ask", "queue")
    home.stile("answer", wait_for_pending(home)[0]["id"], "run").ok()
    assert job.finish().ok() == "" and home.exists(SOURCE) == (mode == CONTAINER)
    records = [json.loads(line) for line in home.stile("log", "--json").ok().splitlines()]
    assert {"start", "exec", "question", "answer", "exit"} <= {record["event"] for record in records}
    assert REMOVE in [record.get("argv") for record in records]
    home.stile("log", "verify").ok()


def test_a_container_asks_on_the_terminal(person):
    person.start(["sh", "-c", "rm -rf src; echo left: *"], *CONTAINER)
    person.terminal.expect(r"\[r\]")
    person.press("r")
    assert person.finish().ok() == "left: *\n"


@both_modes
def test_nothing_leaves_the_mode(home, control, mode):
    home.write(home.settings, {"allow": ["touch"], "retry": "always", "mode": mode[1]})
    home.write(".stile.json", {"mode": "local"})
    before = home.guarded()
    home.run(["touch", home.documents / "new"])
    control.start("false")
    assert control.finish().status == 1
    assert home.run(["touch", home.documents / "new"], "--outside").status == 125
    assert home.guarded() == before


@both_modes
def test_without_namespaces_nothing_runs(home, mode):
    result = home.bare(["without", "namespaces", *home.run_argv(*mode, "--", "sh", "-c", "echo ran; : > made")])
    assert (result.status, result.out, home.exists("made")) == (125, "", False)
    assert "cannot make a user namespace: Operation not permitted; " in result.err


@both_modes
def test_without_overlays_nothing_runs(home, mode):
    home.prepare("mkdir ~/{lower,upper,work,state}")
    home.env["XDG_STATE_HOME"] = str(home.path / "state")
    on_overlay = 'cd ~; mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work o state; cd "$P"; exec "$@"'
    result = home.bare(["unshare", "-rm", "sh", "-ec", on_overlay, "sh",
                        *home.run_argv(*mode, "--", "sh", "-c", "echo ran; : > made")])
    assert (result.status, result.out, home.exists("made")) == (125, "", False)
    assert "this mode needs overlayfs" in result.err


@pytest.mark.parametrize("options", [
    ("--session", "s"), ("--image", "/usr"), (*CONTAINER, "--image", "absent"), (*CONTAINER, "--image", "src"),
    (*CONTAINER, "--image", "/"), (*CONTAINER, "--project", ".."), (*CONTAINER, "--write", "../Documents"),
    (*CONTAINER, "--socket", "src/socket"),
])
def test_options_that_do_not_fit_are_refused(home, options):
    result = home.run("echo ran", *options)
    assert (result.status, result.out) == (125, "")


def test_a_standing_image_and_session_give_way_to_another_mode(home):
    home.write(home.settings, {"image": "/absent", "session": "s"})
    assert home.run("echo ran").status == home.run("echo ran", *CONTAINER).status == 125
    assert home.run("echo ran", "--mode", "local").ok() == home.run("echo ran", *QUARANTINE).ok() == "ran\n"
    assert home.run("echo ran", "--mode", "local", "--session", "s").status == 125


def test_a_container_ends_like_any_run(home, terminal):
    assert home.run("kill -TERM $$", *CONTAINER).status == -signal.SIGTERM
    assert home.run("exec sleep 600", *CONTAINER, "--timeout", "0.05").status == 124
    stopped = home.start("(read line; kill -KILL $$) <&0 & kill -STOP $$", *CONTAINER)
    assert happens(lambda: state_of(stopped.pid) == "T")
    assert stopped.finish(b"\n").status == -signal.SIGKILL
    program = python("os.openpty(); os.write(os.open('/dev/tty', os.O_WRONLY), b'set')")
    job = terminal.start(f"{program} && echo , ready && exec sleep 600", *CONTAINER)
    terminal.expect("set, ready")
    terminal.type(CTRL_C)
    assert job.finish().status == -signal.SIGINT


def test_ctrl_z_and_fg_reach_a_container(home, terminal):
    shell = terminal.start_shell()
    terminal.type(shlex.join(home.run_argv(*CONTAINER, "-c", "echo ready; read line; echo got $line")) + "\n")
    terminal.expect("ready")
    terminal.type(CTRL_Z)
    terminal.expect("Stopped")
    terminal.expect(PROMPT)
    terminal.type("fg; exit\nword\n")
    terminal.expect("got word")
    assert shell.finish().status == 0
