"""After a refused write: asking at once, granting and rerunning, or running outside."""

import os
import pwd
import shutil
import subprocess

import pytest

from asking import SOURCE, WHERE, count_files, make_files, settings_of, wait_for_pending
from asking import control_fixture, person_fixture, user_fixture  # noqa: F401
from harness import AS_ROOT, python

COUNTED_WRITE = "echo >> runs; echo new > $RO/file"
ASK = ("--on-deny", "ask")


def runs(home):
    return len(home.read("runs"))


@pytest.mark.parametrize("choice, status, where, times", [
    ("no", 1, "inside", 1), ("grant", 0, "inside", 2), ("outside", 0, "outside", 2),
])
def test_retry(home, user, choice, status, where, times):
    user.start(f"{COUNTED_WRITE} && {{ {WHERE}; }}")
    assert user.expect("retry") == ["no", "grant", "outside"]
    user.choose(choice)
    result = user.finish()
    assert (result.status, result.report["where"], runs(home)) == (status, where, times)
    assert home.read("$RO/file") == ("keep\n" if status else "new\n")
    assert home.exists("$RO/outside") == (choice == "outside") and settings_of(home) == {}


def test_the_question_names_the_grant_and_warns(home, control):
    control.start(COUNTED_WRITE)
    control.answer("retry", "no")
    assert control.question["grant"] == [str(home.documents / "file")] and "again" in control.question["warning"]
    assert control.question["argv"] == ["bash", "-c", COUNTED_WRITE] and control.finish().status == 1


def test_a_random_name_is_granted_by_its_folder(home, control):
    control.start("mktemp $RO/empty/XXXXXX")
    control.answer("retry", "grant")
    assert control.question["grant"] == [str(home.documents / "empty")]
    assert home.exists(control.finish().ok().strip())


def test_a_rerun_that_is_refused_something_else_asks_again(home, control):
    control.start("echo new > $RO/file && echo new > $RO/second")
    control.answer("retry", "grant")
    control.answer("retry", "grant")
    assert control.question["id"] == "q2"
    assert control.finish().status == 0 and home.read("$RO/file") == home.read("$RO/second") == "new\n"


def test_the_grant_for_git_keeps_its_hooks_read_only(home, control):
    control.start("touch .git/new && git commit -q --allow-empty -m second && { echo > .git/hooks/pre-commit; true; }")
    control.answer("retry", "grant")
    control.finish().ok()
    assert home.prepare("git log -1 --format=%s") == "second\n" and not home.exists(".git/hooks/pre-commit")


@pytest.mark.parametrize("path, options", [("~/.config/stile/config.json", []), (SOURCE, ["--read-only", "src"])])
def test_no_grant_is_offered_where_none_would_help(home, user, path, options):
    before = home.read(path)
    user.start(f"echo >> {path}", *options)
    assert user.expect("retry") == ["no", "outside"]
    user.choose("no")
    assert user.finish().status == 1 and home.read(path) == before


@pytest.mark.parametrize("line, options, status", [
    ("exit 3", [], 3), ("echo > $RO/file; true", [], 0), ("true", ["--retry", "always"], 0),
    ("echo > $RO/file", ["--retry", "never"], 1), ("touch src/main.c; git status; exit 3", [], 3),
])
def test_no_retry_is_offered(home, control, line, options, status):
    control.start(line, *options)
    assert control.finish().status == status and home.read("$RO/file") == "keep\n"


def test_retry_always(home, control):
    home.write(home.settings, {"retry": "always"})
    control.start("echo >> runs; exit 3")
    assert control.expect("retry") == ["no", "outside"]
    control.choose("outside")
    assert control.finish().status == 3 and runs(home) == 2


def test_with_nobody_to_ask_there_is_no_retry(home):
    result = home.run(COUNTED_WRITE)
    assert (result.status, runs(home), home.read("$RO/file")) == (1, 1, "keep\n") and "--write" in result.err


@pytest.mark.parametrize("piped", [True, False])
def test_input_that_was_consumed_is_mentioned(control, piped):
    job = control.start("read line; echo > $RO/file", stdin=subprocess.PIPE if piped else subprocess.DEVNULL)
    if piped:
        job.send_line("text")
    control.answer("retry", "no")
    assert control.finish().status == 1 and ("input" in control.question["warning"]) == piped


def test_a_set_uid_program_counts_as_refused(home, control):
    if os.getuid():
        pytest.skip("needs root, to make a set-uid program")
    program = shutil.copy(shutil.which("id"), home.documents)
    owner = pwd.getpwnam("daemon").pw_uid if AS_ROOT else 0
    os.chown(program, owner, -1)
    os.chmod(program, 0o4755)
    line = f"test $({program} -u) = {owner}"
    if home.bare(line).status:
        pytest.skip("needs a file system and a parent process that honour set-uid")
    control.start(line)
    assert control.expect("retry") == ["no", "outside"]
    control.choose("outside")
    assert control.finish().status == 0


@pytest.mark.parametrize("choice, status, out", [("skip", 126, ""), ("outside", 0, "outside\n")])
def test_outside_asks_first(home, user, choice, status, out):
    user.start(f"touch ran; {WHERE}", "--outside")
    assert user.expect("outside") == ["skip", "outside"] and not home.exists("ran")
    user.choose(choice)
    result = user.finish()
    assert (result.status, result.out) == (status, out)
    assert home.exists("ran") == home.exists("$RO/outside") == (choice == "outside")


def test_outside_with_nobody_to_ask(home):
    result = home.run("touch ran", "--outside")
    assert (result.status, result.report["outcome"]) == (126, "skipped") and not home.exists("ran")


@pytest.mark.parametrize("choices, added, saved", [
    (["deny"], "", False), (["once", "deny"], "1\n", False), (["once", "once"], "1\n2\n", False),
    (["this-run"], "1\n2\n", False), (["always"], "1\n2\n", True),
])
def test_on_deny_ask_goes_on_without_a_rerun(home, user, choices, added, saved):
    user.start("echo >> runs; echo 1 >> $RO/file && echo 2 >> $RO/file; true", *ASK)
    for choice in choices:
        assert user.expect("write") == ["deny", "once", "this-run", "always"]
        user.choose(choice)
    assert (user.finish().status, runs(home), home.read("$RO/file")) == (0, 1, "keep\n" + added)
    assert home.can_write(["$RO/file", "$RO/other"]) == {"$RO/file": saved, "$RO/other": False}


def test_the_write_question_names_the_call(home, control):
    home.write(home.settings, {"onDeny": "ask"})
    control.start("mkdir $RO/new; true")
    control.answer("write", "deny")
    assert (control.question["op"], control.question["path"]) == ("mkdir", str(home.documents / "new"))
    assert control.finish().denials == [("mkdir", str(home.documents / "new"))] and not home.exists("$RO/new")


def test_an_answer_covers_only_the_path_that_was_shown(home, control):
    job = control.start("ln -s $RO/file link; echo new >> link & read; ln -sf ~/.bashrc link; echo moved; wait", *ASK)
    control.expect("write")
    job.send_line()
    assert job.read_line() == "moved"
    control.choose("once")
    while (message := control.receive()) is not None:
        if message["type"] == "question":
            control.question = message
            control.choose("deny")
    job.finish()
    assert home.read("~/.bashrc") == "# profile\n"


def test_stile_s_own_files_are_never_asked_about(home, control):
    control.start("echo x > ~/.config/stile/config.json; true", *ASK)
    assert control.finish().status == 0 and settings_of(home) == {}


def test_a_paused_write_can_be_interrupted_by_a_handled_signal(home, control):
    job = control.start("exec " + python("""
        import signal
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        open(os.environ['RO'] + '/new', 'w')"""), *ASK)
    control.expect("write")
    job.process.terminate()
    assert control.finish().status == 0 and not home.exists("$RO/new")


def test_on_deny_ask_with_nobody_to_ask(home):
    assert home.run(COUNTED_WRITE, *ASK).status == 1 and home.read("$RO/file") == "keep\n"


# It fails for a reason that only a retry can take away.
NEEDS_A_RETRY = ": > /dev/udp/127.0.0.1/9"


@pytest.mark.parametrize("choice, asked_again", [("this-run", False), ("always", False), ("once", True)])
def test_an_answer_for_the_run_holds_across_a_retry(home, control, choice, asked_again):
    control.start(f'echo more >> "$RO/file"; {NEEDS_A_RETRY}', *ASK, "--net", "none")
    control.answer("write", choice)
    control.answer("retry", "grant")
    if asked_again:
        control.answer("write", "once")
    assert control.finish().status == 0 and home.read("$RO/file") == "keep\nmore\nmore\n"


def test_so_does_one_about_git_a_hidden_file_or_the_allowlist(home, control):
    home.write("secret")
    home.write("old/file")
    control.start(f"git tag -f v1 && cat secret && rm -rf old && {NEEDS_A_RETRY}",
                  *ASK, "--net", "none", "--hide", "secret")
    control.answer("git", "this-run")
    control.answer("write", "this-run")
    control.answer("risk", "allowlist")
    control.expect("retry")
    home.write("old/file")
    control.choose("grant")
    assert control.finish().status == 0 and not home.exists("old")


def test_so_does_one_about_what_undo_cannot_keep(home, control):
    home.write(home.settings, {"history": {"maxFileMiB": 1}})
    home.write("large", "x" * 2_000_000)
    control.start(f"[ -e ran ] && echo > second; touch ran; echo > large; {NEEDS_A_RETRY}", "--net", "none")
    control.answer("cannot-undo", "this-run")
    control.expect("retry")
    home.write("second", "x" * 2_000_000)
    control.choose("grant")
    assert control.finish().status == 0 and home.read("second") == "\n"


def test_so_does_one_about_a_bulk_deletion(home, control):
    for folder in ("first", "second"):
        make_files(home, folder, 210)
    control.start(f"[ -e ran ] && rm second/*; rm -f first/*; touch ran; {NEEDS_A_RETRY}", "--net", "none")
    control.answer("bulk-delete", "continue")
    control.answer("retry", "grant")
    assert control.finish().status == 0 and count_files(home, "second") == 0


def test_a_job_of_the_first_try_has_the_answers_of_the_second(home):
    home.prepare('mkfifo "$T/go" "$T/done"')
    job = home.start(f"""
        if mkdir ran; then (read < "$T/go"; echo job >> "$RO/file"; echo > "$T/done") &> /dev/null & {NEEDS_A_RETRY}
        else echo retry >> "$RO/file"; echo > "$T/go"; read < "$T/done"; fi""", *ASK, "--net", "none", "--ask", "queue")
    for kind, choice in (("retry", "grant"), ("write", "this-run")):
        question, = wait_for_pending(home)
        assert question["kind"] == kind
        home.stile("answer", question["id"], choice).ok()
    assert job.finish().status == 0 and home.read("$RO/file") == "keep\nretry\njob\n"
