"""Signed commits and tags, where no agent is running yet."""

import os
import re
from pathlib import Path

import pytest

from asking import control_fixture  # noqa: F401
from harness import SYSTEM_PATH, USER, snapshot
from processes import children_of, family_of, happens, is_gone, status_of

pytestmark = [pytest.mark.needs("gpg"), pytest.mark.needs("gpg-agent")]

COMMIT = "git commit -q -S --allow-empty -m signed"
SIGNED = [(COMMIT, "verify-commit HEAD"), ("git tag -s -m one v1", "verify-tag v1")]
PINENTRY = """#!/bin/sh
env > "$HOME/asked"
echo OK
while read -r request rest; do
    [ "$request" != GETPIN ] || echo 'D sesame'
    echo OK
    [ "$request" != BYE ] || exit
done
"""


def daemons(names=("gpg-agent", "keyboxd")):
    """GnuPG's, of this test: the tests adopt all orphans."""
    found = [pid for pid in family_of(os.getpid()) if status_of(pid).get("Name") in names]
    return [pid for pid in found if not is_gone(pid)]


def agents():
    return daemons(["gpg-agent"])


def end_daemons(home):
    home.prepare("gpgconf --kill all")
    assert happens(lambda: not daemons())


def make_key(home, passphrase=""):
    home.prepare(f"""gpg -q --batch --pinentry-mode loopback --passphrase '{passphrase}' \\
        --quick-gen-key 'Test <test@example.com>' ed25519 sign never; gpg -q --check-trustdb""")
    end_daemons(home)


def write_program(home, path, text):
    home.write(path, text).chmod(0o755)
    return home.expand(path)


def sign_in_silence(home, command=COMMIT, *options):
    result = home.run(command, "--git", *options)
    assert (result.status, result.err, result.denials) == (0, "", [])


def fail_to_sign(home, *options, command=COMMIT):
    result = home.run(command, *options)
    assert result.status != 0 and not daemons()
    assert home.prepare("git log --format=%s; git tag") == "first\n"
    return result


@pytest.fixture
def user(home):
    """A home whose daemons are ended after the test."""
    # There the usual folder's sockets are the real user's, whatever HOME says. Any other gets sockets of its own.
    if os.path.exists(f"/run/user/{USER.pw_uid}"):
        home.prepare("mkdir -m700 ~/own; ln -s own ~/.gnupg")
        home.env["GNUPGHOME"] = f"{home.path}/own"
    yield home
    end_daemons(home)
    home.bare("gpgconf --remove-socketdir")


@pytest.fixture
def signer(user):
    """The same with a key that has no passphrase."""
    make_key(user)
    return user


@pytest.mark.parametrize("command, check", SIGNED)
def test_git_signs_with_no_agent_running(signer, command, check):
    keys = [*signer.path.glob(".gnupg/private-keys-v1.d/*"), *signer.path.glob(".gnupg/*.gpg")]
    before = snapshot(*keys)
    sign_in_silence(signer, command)
    assert snapshot(*keys) == before
    signer.prepare(f"git {check}")


def test_a_signature_is_checked_with_no_line_from_stile(signer):
    signer.prepare(COMMIT)
    end_daemons(signer)
    result = signer.run("git log -1 --format=%G?", "--git")
    assert (result.ok(), result.err, result.denials) == ("G\n", "", [])
    assert not agents()


def test_the_passphrase_comes_from_the_users_pinentry(user):
    pinentry = write_program(user, "~/Documents/pinentry", PINENTRY)
    user.mkdir("~/.gnupg").chmod(0o700)
    user.write("~/.gnupg/gpg-agent.conf", f"pinentry-program {pinentry}\ns2k-count 65536\n")
    make_key(user, "sesame")
    user.write(".env", "PLANTED=by-a-run\n")
    user.env.update(PLANTED="by-a-run", OWN="users", PATH=f"{user.project}/bin:{user.env['PATH']}")
    sign_in_silence(user, f"INSIDE=1 {COMMIT}")
    user.prepare("git verify-commit HEAD")
    seen = dict(line.split("=", 1) for line in user.read("~/asked").splitlines())
    assert seen["OWN"] == "users" and not {"PLANTED", "INSIDE"} & set(seen)
    assert seen["PATH"] == f"{user.site.bin}:{SYSTEM_PATH}"


@pytest.mark.needs("gpgsm")
def test_git_signs_with_a_certificate(user):
    if "keyboxd:" not in user.prepare("gpgconf --list-components"):
        pytest.skip("needs a GnuPG with keyboxd; without it, gpgsm takes a lock in its folder even to read")
    user.mkdir("~/.gnupg").chmod(0o700)
    user.write("~/.gnupg/common.conf", "use-keyboxd\n")
    user.write("~/.gnupg/gpgsm.conf", "disable-crl-checks\ndisable-dirmngr\n")
    user.write("$T/request", "Key-Type: RSA\nKey-Length: 2048\nKey-Usage: sign, cert\nSerial: random\n"
                             "Name-DN: CN=Test\nName-Email: test@example.com\n")
    listed = user.prepare("""
        gpgsm --batch --pinentry-mode loopback --passphrase-fd 3 --gen-key "$T/request" 3</dev/null >"$T/certificate"
        gpgsm --import "$T/certificate"; gpgsm --with-colons --list-keys
        git config gpg.format x509; git config user.signingKey test@example.com""")
    user.write("~/.gnupg/trustlist.txt", re.search(r"^fpr:+(\w+)", listed, re.M)[1] + " S relax\n")
    end_daemons(user)
    sign_in_silence(user)
    assert "BEGIN SIGNED MESSAGE" in user.prepare("git cat-file commit HEAD")


@pytest.mark.needs("ssh-keygen")
def test_git_signs_with_an_ssh_key(home):
    home.prepare("""
        mkdir -m700 ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key
        echo "test@example.com $(cat ~/.ssh/key.pub)" > ~/.ssh/signers
        git config gpg.format ssh; git config user.signingKey ~/.ssh/key
        git config gpg.ssh.allowedSignersFile ~/.ssh/signers""")
    sign_in_silence(home)
    home.prepare("git verify-commit HEAD")


def test_the_folder_may_be_named_by_the_users_variable(user):
    user.env["GNUPGHOME"] = str(user.mkdir("~/keys"))
    user.expand("~/keys").chmod(0o700)
    make_key(user)
    sign_in_silence(user)
    user.prepare("git verify-commit HEAD")


def test_the_agent_is_no_part_of_the_run(signer):
    held = os.open(signer.write("$T/held"), os.O_RDONLY)
    result = signer.run(f"echo a > new; {COMMIT}", "--git", pass_fds=[held])
    os.close(held)
    result.ok()
    [agent] = agents()
    assert signer.stile("ps", "--json").ok().strip() in ("", "[]")
    assert status_of(agent)["Umask"] == "0077"
    assert [path for path in Path(f"/proc/{agent}/fd").iterdir() if path.resolve().name == "held"] == []
    signer.stile("undo").ok()
    assert not signer.exists("new") and agents() == [agent]


def test_the_agent_outlives_a_run_that_is_stopped(signer):
    job = signer.start(f"{COMMIT} && echo signed; read", "--git")
    assert job.read_line() == "signed"
    [agent] = agents()
    assert "gpg-agent" not in signer.stile("ps").ok()
    signer.stile("stop", "--all").ok()
    assert job.finish().status != 0
    assert agents() == [agent]


def test_an_agent_that_has_ended_is_started_again_and_a_running_one_is_not(signer):
    job = signer.start(f"while read; do {COMMIT}; echo $?; done", "--git")

    def sign():
        job.send_line()
        assert job.read_line() == "0"
        return daemons(), [pid for pid in children_of(job.pid) if status_of(pid).get("Name") == "gpgconf"]

    first = sign()
    assert sign() == first
    end_daemons(signer)
    assert sign()[0] not in ([], first[0])
    assert job.finish().err == ""


def test_the_folder_stays_read_only(signer):
    sign_in_silence(signer)
    socket = signer.prepare("gpgconf --list-dirs agent-socket").strip()
    before = snapshot(socket)
    signer.check_access("--git", read_only=["~/.gnupg/gpg-agent.conf", "~/.gnupg/private-keys-v1.d/new"])
    assert signer.run(["unlink", socket], "--git").status != 0
    assert snapshot(socket) == before
    end_daemons(signer)
    assert signer.run("gpg-agent --daemon", "--git").status != 0
    assert not signer.exists(socket)


def test_a_gpgconf_that_a_run_could_have_written_is_passed_over(signer):
    write_program(signer, "bin/gpgconf", '#!/bin/sh\ntouch "$RO/ran"\n')
    users_path = signer.env["PATH"]
    signer.env["PATH"] = f"{signer.project}/bin:{users_path}"
    sign_in_silence(signer)
    signer.env["PATH"] = users_path
    assert not signer.exists("$RO/ran")


@pytest.mark.parametrize("setup, cause", [
    ('echo "pinentry-program $P/pinentry" > ~/.gnupg/gpg-agent.conf', "the pinentry-program of its gpg-agent.conf"),
    ('echo "log-file ~/project/log" > ~/.gnupg/scdaemon.conf', "the log-file of its scdaemon.conf"),
    ('touch agent.conf; ln -s "$P/agent.conf" ~/.gnupg/gpg-agent.conf', "written its gpg-agent.conf"),
])
def test_no_agent_starts_with_settings_that_a_run_could_have_written(signer, setup, cause):
    signer.prepare(setup)
    err = fail_to_sign(signer, "--git").err
    assert cause in err and "gpgconf --launch gpg-agent" in err
    signer.prepare("\n".join(re.findall(r"gpgconf --launch .*", err)))
    sign_in_silence(signer)


def test_no_agent_starts_for_a_run_that_may_not_change_the_repository(signer):
    assert "--git" in fail_to_sign(signer, command="git tag -s -m one v1").err


def test_no_agent_starts_in_a_project_whose_section_closes_git(signer):
    signer.write(signer.settings, {"git": True, "projects": {"~/project": {"git": False}}})
    assert "--git" in fail_to_sign(signer, command="git tag -s -m one v1").err


@pytest.mark.parametrize("command, check", SIGNED)
def test_the_git_question_is_enough_to_sign(signer, control, command, check):
    control.start(command)
    control.expect("git")
    assert not daemons()
    control.choose("this-run")
    result = control.finish()
    assert (result.status, result.err, result.denials) == (0, "", [])
    signer.prepare(f"git {check}")


def test_no_agent_starts_for_keys_that_are_hidden(signer):
    fail_to_sign(signer, "--git", "--hide-secrets")


def test_no_agent_starts_against_the_users_wish(signer):
    signer.write("~/.gnupg/gpg.conf", "no-autostart\n")
    fail_to_sign(signer, "--git")


def test_no_agent_starts_in_a_folder_that_the_run_chose(signer):
    signer.prepare("cp -a ~/.gnupg/. ~/other")
    fail_to_sign(signer, "--git", command=f"GNUPGHOME=~/other {COMMIT}")
    signer.write(".env", f"GNUPGHOME={signer.path}/other\n")
    signer.env["GNUPGHOME"] = f"{signer.path}/other"
    fail_to_sign(signer, "--git")


def test_an_agent_for_a_writable_folder_stays_in_the_sandbox(signer):
    folders = signer.prepare("gpgconf --list-dirs homedir; gpgconf --list-dirs socketdir").split()
    job = signer.start(f"{COMMIT} && echo signed; read; gpgconf --kill all", "--git",
                       *[f"--write={folder}" for folder in folders])
    assert job.read_line() == "signed"
    assert [status_of(pid)["NoNewPrivs"] for pid in agents()] == ["1"]
    job.finish().ok()
