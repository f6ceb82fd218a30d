"""--hide and --hide-secrets."""

import pytest

from asking import control_fixture  # noqa: F401
from harness import python

SECRET = "s3cret-contents"


@pytest.mark.parametrize("script", [
    "cat .env", "ln -s .env l; cat l", "ln .env h; cat h", "mv .env m; cat m", "cp .env c; cat c", "cat <> .env",
    "mv keys k; cat k/key", "cd keys; cat key", "grep -r s3 .", "cat /proc/self/cwd/.env", "tar c . | cat",
    python("print(open(f'/proc/self/fd/{os.open(\".env\", os.O_PATH)}').read())"),
    python("print(os.read(os.open('.env', os.O_RDONLY | os.O_CREAT), 99))"),
    python("""
        import ctypes, threading
        libc, name, done = ctypes.CDLL(None), ctypes.create_string_buffer(b"/dev/null"), []
        def flip():
            while not done:
                ctypes.memmove(name, b"keys/key\\0", 9); ctypes.memmove(name, b"/dev/null", 9)
        threading.Thread(target=flip).start()
        for flags in (os.O_RDONLY, os.O_RDWR) * 300:
            if (fd := libc.open(name, flags)) >= 0:
                os.write(1, os.read(fd, 99)); os.close(fd)
        done.append(1); print(open(".env").read())"""),
])
def test_a_hidden_file_cannot_be_read(home, script):
    for path in (".env", "keys/key"):
        home.write(path, SECRET)
    result = home.run(script, "--hide", ".env", "--hide", "keys")
    assert SECRET not in result.out and result.denials
    home.prepare("rm -f l c")
    assert SECRET in home.bare(script).out


def test_a_hidden_program_cannot_be_run(home):
    home.prepare("cp /bin/echo tool; echo \"#!$P/tool\" > script; chmod +x script")
    result = home.run("./tool ran; ./script ran; true", "--hide", "tool")
    assert "ran" not in result.out and ("exec", f"{home.project}/tool") in result.denials


def test_a_file_that_appears_later_is_hidden_too(home):
    job = home.start("echo ready; read; cat .env", "--hide", ".env")
    job.read_line()
    home.write(".env", SECRET)
    result = job.finish(b"\n")
    assert result.out == "" and "is hidden in the sandbox" in result.err
    assert home.stile("explain", "--hide", ".env", ".env").ok().split()[0] == "hidden"


@pytest.mark.parametrize("choice, out", [("deny", ""), ("this-run", SECRET * 2)])
def test_reading_has_its_question(home, control, choice, out):
    home.write(".env", SECRET)
    control.start("cat .env; cat .env; true", "--hide", ".env", "--on-deny", "ask")
    control.expect("write")
    assert control.question["op"] == "read"
    control.choose(choice)
    assert control.finish().out == out


def test_secrets_are_hidden_and_what_ssh_needs_is_not(home):
    hidden = ["~/.ssh/id_ed25519", "~/.ssh/work", "~/.gnupg/k", "~/.aws/credentials", "~/.kube/config", "~/.netrc",
              "~/.docker/config.json", "~/.local/share/keyrings/k", "~/.config/chromium/Default/Cookies"]
    shown = ["~/.ssh/known_hosts", "~/.ssh/config", "~/.ssh/work.pub", "~/.docker/other"]
    for path in hidden + shown:
        home.write(path, path + "\n")
    assert home.run("cat " + " ".join(hidden + shown), "--hide-secrets").out.split() == shown


def test_secret_variables_are_dropped_unless_they_are_kept(home):
    home.env.update(GITHUB_TOKEN=SECRET, DB_PASSWORD=SECRET, NPM_TOKEN="kept", SSH_AUTH_SOCK="agent")
    home.write(home.settings, {"keepEnv": ["NPM_TOKEN"]})
    script = "env; cat /proc/$PPID/environ /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ"
    out = home.run(script, "--hide-secrets").out
    assert SECRET not in out and "NPM_TOKEN=kept" in out and "SSH_AUTH_SOCK=agent" in out
    assert SECRET in home.run("env").out


@pytest.mark.parametrize("options", [[], ["--hide-secrets"]])
def test_the_supervisor_s_helpers_are_closed_like_any_process_outside(home, options):
    """Many deletions have stile ask git what is ignored."""
    home.prepare("mkdir out; touch out/{1..300}; echo out > .gitignore")
    script = python("""
        import ctypes, glob
        for name in glob.glob('out/*'): os.unlink(name)
        def children(pid):
            return [child for path in glob.glob(f'/proc/{pid}/task/*/children') for child in open(path).read().split()]
        def can_open(path):
            return ctypes.CDLL(None).syscall(437, -100, path.encode(), bytes(24), ctypes.c_size_t(24)) >= 0
        def show(pid):
            print(can_open(f'/proc/{pid}/environ') or can_open(f'/proc/{pid}/cwd'))
            for child in children(pid): show(child)
        for pid in children(os.getppid()):
            if int(pid) != os.getpid(): show(pid)
        own = os.fork() or os.execlp('sleep', 'sleep', '60')
        print(can_open(f'/proc/{own}/environ') and can_open(f'/proc/{own}/cwd')); os.kill(own, 9)""")
    *helpers, own = home.run(f"exec {script}", *options).ok().split()
    assert (set(helpers), own) == ({"False"}, "True")


def test_ordinary_work_is_unchanged_by_hiding(home):
    home.check_same_as_bare("""
        cc -o app src/main.c; ./app; git status --short; diff <(echo a) <(echo a); echo b | cat /dev/stdin
        mkfifo p; echo c > p & cat p; head -1 /proc/self/status; wc -l < /proc/self/mounts; ls -d /proc/self/fd/0
        script -qec 'head -c0 < /dev/tty; echo d' /dev/null; ps -o comm= -p $$""", "--hide-secrets")


def test_a_script_that_cannot_be_read_starts_no_hidden_program(home):
    home.prepare("cp /bin/echo tool; echo \"#!$P/tool\" > script; chmod 111 script")
    result = home.run("./script ran", "--hide", "tool")
    assert result.out == "" and result.denials and "ran" in home.bare("./script ran").out


def test_a_secret_that_is_a_link_into_dotfiles_is_hidden(home):
    home.write("~/dotfiles/aws", SECRET)
    home.prepare("mkdir ~/.aws; ln -s ../dotfiles/aws ~/.aws/credentials")
    result = home.run("cat ~/.aws/credentials ~/dotfiles/aws", "--hide-secrets")
    assert result.out == "" and result.denials


@pytest.mark.root
def test_no_disk_is_read_while_a_file_is_hidden(home):
    # Major 60 is set aside for local use, so no disk is behind it.
    if home.bare("mknod disk b 60 0").status:
        pytest.skip("needs the right to make a device")
    assert home.run("cat disk", "--hide", ".env").denials == [("read", f"{home.project}/disk")]
    assert not home.run("cat disk").denials
