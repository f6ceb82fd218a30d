"""A git command is carried out whole or not at all."""

import os
import re
import signal

import pytest

from asking import control_fixture, person_fixture  # noqa: F401
from harness import remove_tree
from processes import happens
from repositories import WITH_REMOTE, WITH_TRACKED_SETTINGS, setting, state, subject

AS_THEY_WERE = "was refused part-way; the repository and the work tree are as they were before it\n"
DIVERGE = "echo mine > src/mine.c; git add src; git commit -qm mine"
ON_NEXT = "git switch -q next; {}; git add .; git commit -qm more; git switch -q main"
COMMANDS = {
    "switch": ("", "git switch -q next"),
    "a new branch": ("", "git switch -qc copy next"),
    "fast-forward": ("", "git merge -q next"),
    "merge": (DIVERGE, "git merge -q --no-edit next"),
    "rebase": (DIVERGE, "git rebase -q next"),
    "rebase with a stash": (DIVERGE + "; echo edit >> src/mine.c", "git rebase -q --autostash next"),
    "cherry-pick": (DIVERGE, "git cherry-pick next"),
    "reset": ("", "git reset -q --hard next"),
    "restore": ("", "git restore -s next ."),
    "pull": ("git clone -q . $T/up -b next", "git pull -q $T/up next"),
    "stash": ("echo edit > .vscode/settings.json; echo edit > src/main.c", "git stash -q"),
    "stash untracked": ("echo new > .a; echo new > .vscode/new; echo edit > src/main.c", "git stash -qu"),
    "stash pop": ("echo edit > .vscode/settings.json; echo edit > src/main.c; git stash -q", "git stash pop -q"),
    "clean": ("echo new > .a; echo new > .vscode/new; echo new > z", "git clean -qfd"),
    "apply": ("git diff main next > $T/patch", "git apply $T/patch"),
    "am": ("git format-patch -1 --stdout next > $T/patch", "git am -q $T/patch"),
    "sparse": ("", "git sparse-checkout set --no-cone /src/"),
    "plumbing": ("", "git read-tree -mu next"),
    "rm": ("", "git rm -rq .vscode src"),
    "mv out": ("", "git mv .vscode/settings.json src/main.c .claude/commands/old.md $P"),
    "mv in": ("", "git mv src/gone.c .vscode/tasks.json"),
    "a link": (ON_NEXT.format("ln -s ../src .vscode/link"), "git switch -q next"),
    "mv a folder": ("", "git mv .claude/commands .claude/others"),
    "a folder's only file": (ON_NEXT.format("git mv .vscode/settings.json .vscode/tasks.json"), "git switch -q next"),
    "a folder for a file": (ON_NEXT.format("mkdir -p .claude/commands/old.md; echo > .claude/commands/old.md/a"),
                            "git switch -q next"),
    "a file for a folder": (ON_NEXT.format("mkdir .claude; echo > .claude/commands"), "git switch -q next"),
    "work tree": ("", "git worktree add -q .claude/worktrees/side -b side next"),
}
OUTCOME = """git diff-files --name-only; git fsck --no-dangling; git status -s; git ls-files -s; git log --format=%s
    git branch; git stash list --format=%gd; ls -AR .claude .vscode"""


def prepare(home, name):
    setup, line = COMMANDS[name]
    home.prepare(f"{WITH_TRACKED_SETTINGS}\n{setup}")
    return line


@pytest.mark.parametrize("name", COMMANDS)
def test_with_nobody_to_ask_all_is_as_it_was(home, name):
    line = prepare(home, name)
    before = state(home)
    for script in (line, f"{line} && echo went on"):
        home.prepare("git update-index -q --refresh || true")
        result = home.run(script, "--git", "--risky", "run")
        assert state(home) == before
        assert result.status > 0 and "went on" not in result.out and AS_THEY_WERE in result.err, result.err


@pytest.mark.parametrize("name", COMMANDS)
def test_after_a_yes_all_is_as_it_would_be_outside(home, control, name):
    home.prepare(prepare(home, name))
    outside = home.bare(OUTCOME).out
    home.reset()
    control.start(prepare(home, name), "--git", "--risky", "run")
    control.answer("write", "once")
    while control.receive_question():
        control.choose("once")
    result = control.finish()
    assert (result.status, result.denials, home.bare(OUTCOME).out) == (0, [], outside), result.err


def test_one_question_shows_all_and_nothing_is_written_before_it(home, control):
    control.start(prepare(home, "switch"), "--git")
    assert control.expect("write") == ["deny", "once", "this-run"]
    assert {"-old", "-{}", '+{"a": 1}', "+{}", "+++ .mcp.json"} <= set(control.question["diff"])
    assert home.read(".vscode/settings.json") == "{}\n" and home.exists(".claude/commands/old.md")
    assert not home.exists(".mcp.json")
    control.choose("once")
    assert control.finish().status == 0 and not home.exists(".claude")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_no_stops_the_line_at_that_command(home, control, name):
    line = prepare(home, name)
    before = state(home)
    control.start(f"{line} && echo went on", "--git", "--risky", "run")
    control.answer("write", "deny")
    result = control.finish()
    assert result.status != 0 and "went on" not in result.out and state(home) == before


def test_undo_takes_back_a_switch_that_waited_for_its_answer(home, control):
    line = prepare(home, "switch")
    before = state(home)
    control.start(line, "--git")
    control.expect("write")
    journal = next(home.expand("~/.local/state/stile/runs").glob("*/undo"))
    assert happens(lambda: re.search(rb"\0A[^\0]*\0[^\0]*/index.lock\0", journal.read_bytes()))
    control.choose("once")
    control.finish().ok()
    home.stile("undo").ok()
    assert state(home) == before


def test_a_git_that_is_ended_during_the_question_is_taken_back_without_another(home, control):
    line = prepare(home, "switch")
    before = state(home)
    control.start(f"{line}; git status -s", "--git")
    control.expect("write")
    os.kill(control.question["pid"], signal.SIGTERM)
    result = control.finish()
    assert (result.out, state(home)) == ("", before) and AS_THEY_WERE in result.err


def test_git_config_can_write_a_protected_file_after_a_yes(home, control):
    control.start("git config --file .vscode/more a.b c")
    control.answer("write", "once")
    assert control.finish().status == 0 and sorted(os.listdir(home.expand(".vscode"))) == ["more", "settings.json"]


def test_a_series_of_patches_to_the_same_settings(home, control):
    home.prepare(f"""{WITH_TRACKED_SETTINGS}; git switch -qc many
        for n in 1 2; do echo $n > .vscode/settings.json; git commit -qam $n; done
        git format-patch -2 --stdout > $T/patch; git switch -q main""")
    control.start("git am -q $T/patch", "--git")
    control.answer("write", "once")
    assert control.finish().status == 0 and subject(home) == "2"


def test_this_run_spares_the_way_back(home, control):
    control.start(prepare(home, "switch") + "; git switch -q main", "--git")
    control.answer("write", "this-run")
    assert control.finish().status == 0 and home.prepare("git status -s") == ""


@pytest.mark.parametrize("line", ["git cherry-pick main..many", "git rebase -q main many"])
@pytest.mark.parametrize("index", ["", "git update-index --index-version 4",
                                   "rm -r .git; git init -q -b main --object-format=sha256"])
def test_commits_that_change_the_same_settings_one_after_another(home, control, line, index):
    home.prepare(f"""{index}
        {WITH_TRACKED_SETTINGS}; git switch -qc many
        for n in 1 2 3; do echo $n > .vscode/settings.json; git commit -qam $n; done; git switch -q main; {DIVERGE}""")
    control.start(line, "--git")
    for _ in range(3):
        control.answer("write", "once")
    assert control.finish().status == 0 and home.read(".vscode/settings.json") == "3\n" and subject(home) == "3"
    assert home.prepare("git fsck --no-dangling; git diff-files --name-only") == ""


def test_a_no_at_the_last_commit_takes_back_the_first(home, control):
    home.prepare(f"""{WITH_TRACKED_SETTINGS}; git switch -qc many
        for n in 1 2; do echo $n > .vscode/settings.json; git commit -qam $n; done; git switch -q main; {DIVERGE}""")
    before = state(home)
    control.start("git cherry-pick main..many", "--git")
    control.answer("write", "once")
    control.answer("write", "deny")
    assert control.finish().status == 128 and state(home) == before


def test_writing_the_same_again_is_no_question(home):
    home.prepare(WITH_TRACKED_SETTINGS)
    result = home.run("git checkout-index -f -a -u; git status -s", "--git", "--risky", "run")
    assert (result.status, result.out, result.err) == (0, "", "")


@pytest.mark.parametrize("options", [[], ["--no-undo"]])
def test_only_that_command_is_taken_back_and_before_the_next_starts(home, options):
    home.prepare(WITH_TRACKED_SETTINGS)
    result = home.run("""echo mine > src/main.c; git commit -qam mine
        git merge -q -X theirs --no-edit next || echo failed
        git status -s; cat src/main.c src/gone.c; git commit -q --allow-empty -m after""", "--git", *options)
    assert result.ok().endswith("failed\nmine\ngone\n") and subject(home, "HEAD~") == "mine"
    assert not list(home.expand("~/.local/state/stile/runs").glob("*/rewind*"))


@pytest.mark.parametrize("options", [[], ["--no-undo"]])
def test_files_that_cannot_be_kept_by_a_link(home, options):
    line = prepare(home, "switch")
    home.prepare("ln src/main.c second-name; git status -s")
    home.env["XDG_STATE_HOME"] = f"/dev/shm/{home.site.tmp.name}-{home.path.name}"
    before = state(home)
    try:
        assert AS_THEY_WERE in home.run(line, "--git", *options).err and state(home) == before
    finally:
        remove_tree(home.env["XDG_STATE_HOME"])


def test_a_background_jobs_work_stays(home, control):
    line = prepare(home, "switch")
    home.prepare("mkfifo $T/go")
    control.start(f"(read -r _ < $T/go; echo job > docs/job; echo job > job) & {line}; wait", "--git")
    control.expect("write")
    home.prepare("echo > $T/go; until [ -s job ]; do sleep 0.02; done")
    control.choose("deny")
    result = control.finish()
    assert home.read("job") == home.read("docs/job") == "job\n" and not home.exists("docs/new")
    assert "except for docs (Directory not empty)" in result.err


def test_what_the_user_edits_during_the_question_stays(home, control):
    control.start(prepare(home, "switch"), "--git")
    control.expect("write")
    home.prepare("echo mine >> src/main.c")
    control.choose("deny")
    result = control.finish()
    assert "except for src/main.c (something else has changed it since;" in result.err
    assert home.read("src/main.c").endswith("mine\n") and home.exists("src/gone.c") and not home.exists("docs")


@pytest.mark.parametrize("options", [[], ["--no-undo"]])
def test_and_what_was_there_before_is_saved(home, control, options):
    home.prepare(f"{WITH_TRACKED_SETTINGS}; echo precious > src/main.c; echo 2 > .vscode/settings.json")
    control.start("git stash -q", "--git", *options)
    control.expect("write")
    home.prepare("touch -d tomorrow src/main.c")
    control.choose("deny")
    assert home.read(re.search(r"its old contents are in (\S+)\)", control.finish().err)[1]) == "precious\n"


def test_a_file_that_cannot_be_moved_back_stays_where_it_is(home, control):
    home.prepare(f"{WITH_TRACKED_SETTINGS}; echo precious > src/main.c")
    control.start("git mv src/main.c .vscode/settings.json .", "--git")
    control.expect("write")
    home.write("src/main.c", "saved\n")
    control.choose("deny")
    assert "main.c (it could not be moved back)" in control.finish().err
    assert (home.read("main.c"), home.read("src/main.c")) == ("precious\n", "saved\n")


def test_a_message_from_the_editor_stays(home):
    home.run("GIT_EDITOR='echo typed >' git commit -q --allow-empty", "--git", "--read-only", ".git/refs/heads/main")
    assert subject(home) == "first" and home.read(".git/COMMIT_EDITMSG") == "typed\n"


def test_so_does_a_lock_file_of_the_projects_and_the_users_own_stash(home, control):
    home.prepare(f"""echo 1 > Cargo.lock; {WITH_TRACKED_SETTINGS}; git worktree add -q ~/side
        echo a > src/main.c; git stash -qm older; echo 2 | tee Cargo.lock > .vscode/settings.json""")
    control.start("git stash -q", "--git")
    control.expect("write")
    home.prepare("echo mine > Cargo.lock; cd ~/side; echo b > src/main.c; git stash -qm mine")
    control.choose("deny")
    assert "Cargo.lock" in control.finish().err and home.read("Cargo.lock") == "mine\n"
    assert home.prepare("git stash list").startswith("stash@{0}: On side: mine\n")


def test_undo_afterwards_takes_back_the_rest_of_the_run(home):
    line = prepare(home, "switch")
    before = state(home)
    home.run(f"echo mine > src/mine.c; {line}", "--git")
    home.stile("undo").ok()
    assert state(home) == before


def test_a_run_that_was_taken_back_is_no_step_for_undo(home):
    line = prepare(home, "switch")
    home.run("echo mine > mine").ok()
    home.run(line, "--git")
    home.stile("undo").ok()
    assert not home.exists("mine")


def test_what_was_put_back_is_still_the_users(home):
    home.prepare("mkdir .a; echo notes > .a/notes; echo .vscode/new > .vscode/new")
    home.write("~/.config/stile/config.json", {"risk": {"run": ["git clean"]}})
    result = home.run("git clean -qfd; rm -rf .a", "--git")
    assert result.report["skipped"] and home.read(".a/notes") == "notes\n"


@pytest.mark.parametrize("line, options", [
    ("git worktree add -q ../side -b side", []),
    ("git switch -q topic", ["--read-only", "src/new.c"]),
    ("git switch -q topic", ["--read-only", ".git/config"]),
    ("git merge -q origin/topic", ["--read-only", ".git/refs/heads/main"]),
    ("git clone -q . copy", ["--read-only", "copy/src"]),
    ("git branch -m renamed", ["--read-only", ".git/config"]),
])
def test_any_other_refusal_does_the_same(home, line, options):
    home.prepare(WITH_REMOTE)
    before = state(home)
    result = home.run(f"{line} && echo went on", "--git", *options)
    assert state(home) == before and result.status != 0 and not result.out and AS_THEY_WERE in result.err


def test_the_advice_for_a_work_tree_beside_the_project_works(home):
    line = "git worktree add -q ../side -b side"
    assert f"run again with --write {home.path}/side\n" in home.run(line, "--git").err
    home.run(line, "--git", "--write", f"{home.path}/side").ok()
    assert home.exists("~/side/src/main.c")


def test_a_refusal_that_git_gets_past_takes_nothing_back(home):
    home.write(".git/hooks/post-commit", '#!/bin/sh\necho x > "$RO/file"\ngit config --global a.b c\n').chmod(0o755)
    home.run("GIT_TRACE=$RO/trace git commit -q --allow-empty -m two", "--git").ok()
    assert subject(home) == "two" and not setting(home, "a.b")


def test_a_push_that_has_arrived_stands(home):
    home.prepare(WITH_REMOTE)
    home.run("git push -q origin main:new")
    assert home.prepare("git ls-remote origin new") and not home.prepare("git branch -rl origin/new")


def test_a_hook_does_not_run_for_what_was_taken_back(home):
    line = prepare(home, "switch")
    home.write(".git/hooks/post-checkout", "#!/bin/sh\ntouch $T/ran\n").chmod(0o755)
    assert home.run(line, "--git").status == 128 and not home.exists("$T/ran")


def test_an_interrupt_during_the_question_leaves_no_false_edits(home, person):
    line = prepare(home, "switch")
    before = state(home)
    person.start(line, "--git")
    person.terminal.expect(r"\[t\]")
    person.press("\x03")
    assert person.finish().status != 0 and state(home) == before


@pytest.mark.parametrize("end", ["timeout", "stop"])
def test_so_does_the_end_of_the_run(home, control, end):
    line = prepare(home, "switch")
    before = state(home)
    control.start(f"{line}; true", "--git", *(["--timeout", "1"] if end == "timeout" else []))
    control.expect("write")
    if end == "stop":
        home.stile("stop", "--all").ok()
    assert control.finish().status != 0 and state(home) == before
