"""The script that Claude Code and opencode start in place of their shell."""

import json
import os
import shlex
import shutil

import pytest

from asking import script, stand_in, wait_for_pending
from hooking import blocked

FORBIDDEN = "echo b > $RO/file"
OUTSIDE = "stile run --outside -c 'echo b >> $RO/file'"


class Claude:
    """Calls the installed hook and the script as Claude Code does."""

    def __init__(self, home, *options):
        home.stile("hook", "install", "claude", *options).ok()
        self.home = home
        self.script = json.loads(home.read("~/.claude/settings.json"))["env"]["CLAUDE_CODE_SHELL_PREFIX"]
        self.cwd_file = home.tmp / "cwd"
        self.session, self.turn, self.calls = "s1", "p1", 0

    @property
    def variables(self):
        return ["env", f"CLAUDE_CODE_SHELL_PREFIX={self.script}", f"CLAUDE_CODE_SESSION_ID={self.session}"]

    def event(self, name, line=None, tool="Bash", **more):
        self.calls += name == "PreToolUse"
        event = {"hook_event_name": name, "session_id": self.session, "prompt_id": self.turn,
                 "cwd": str(self.home.project), **more}
        if line is not None:
            event.update(tool_name=tool, tool_input={"command": line}, tool_use_id=f"c{self.calls}")
        argv = [*self.variables, f"CLAUDE_PROJECT_DIR={self.home.project}", self.script, "stile hook claude"]
        return self.home.spawn(argv).finish(json.dumps(event).encode())

    def before(self, line, **more):
        return json.loads(self.event("PreToolUse", line, **more).ok() or "{}").get("hookSpecificOutput", {})

    def start(self, line, preamble="true", **how):
        self.cwd_file.unlink(missing_ok=True)
        assembled = f"{preamble} && eval {shlex.quote(line)} < /dev/null && pwd -P >| {self.cwd_file}"
        return self.home.spawn([*self.variables, self.script, assembled], **how)

    def shell(self, line, **how):
        return self.start(line, **how).finish()

    def send(self, line, **how):
        self.before(line)
        return self.shell(line, **how)


def runs(home, *args):
    return [json.loads(line) for line in home.stile("log", "list", "--json", *args).ok().splitlines()]


def test_the_hook_says_nothing_and_the_script_confines(home):
    claude = Claude(home)
    assert claude.before(FORBIDDEN) == {}
    result = claude.shell(f"touch made; {FORBIDDEN}")
    assert (result.status, home.exists("made"), home.read("$RO/file")) == (1, True, "keep\n")
    assert "stile run --outside -c 'LINE'" in result.err
    assert claude.event("PostToolUseFailure", FORBIDDEN, error="Exit code 1").ok() == ""


@pytest.mark.parametrize("line", ["printf %s \"it's\" '\"' \\\\ é", "echo ' && eval x && pwd -P >| y'", "cat",
                                  "cat <<'E'\n$x\nE", "exit 3", ""])
def test_the_line_runs_and_is_logged_as_it_was_written(home, line):
    result, bare = Claude(home).send(line), home.bare(line)
    assert (result.status, result.out) == (bare.status, bare.out)
    assert runs(home)[0]["argv"] == ["bash", "-c", line]


def test_the_preamble_runs_inside_and_stays_out_of_the_log(home):
    preamble = f"{{ {FORBIDDEN}; }} 2>/dev/null || true && greet() {{ echo hello; }} && export WHO=hush"
    assert Claude(home).send("greet; echo $WHO; env | grep -c greet", preamble=preamble).out == "hello\nhush\n0\n"
    assert home.read("$RO/file") == "keep\n" and "hush" not in home.stile("log", "--json").ok()


def test_an_allowlisted_line_runs_outside_without_the_preamble(home):
    stand_in(home, "deploy", "echo b > $RO/file")
    script(home, "planted/deploy", "echo planted > $RO/file")
    home.write(home.settings, {"allow": ["deploy"]})
    Claude(home).send("deploy", preamble="PATH=$P/planted:$PATH").ok()
    assert home.read("$RO/file") == "b\n"


@pytest.mark.parametrize("line, told", [("cd src", True), ("cd src; false", False), ("cd src; exit", False)])
def test_the_folder_is_told_as_claudes_own_line_tells_it(home, line, told):
    claude = Claude(home)
    claude.send(line)
    assert claude.cwd_file.read_text() == f"{home.project}/src\n" if told else not claude.cwd_file.exists()


def test_a_link_in_place_of_that_file_is_not_followed(home):
    claude = Claude(home)
    home.prepare("ln -s $RO/file $T/planted")
    home.bare([*claude.variables, claude.script, f"eval true && pwd -P >| {home.tmp}/planted"]).ok()
    assert home.read("$RO/file") == "keep\n"


@pytest.mark.parametrize("variables, line", [([], FORBIDDEN), (["CLAUDE_PROJECT_DIR=/"], f"{FORBIDDEN}; pwd -P >| x")])
def test_a_line_of_an_unknown_form_is_confined(home, variables, line):
    assert "read-only" in home.bare(["env", *variables, Claude(home).script, line]).err
    assert home.read("$RO/file") == "keep\n"


def test_with_no_hook_the_project_is_where_the_first_command_starts(home):
    claude = Claude(home)
    claude.shell("touch made", cwd="$P/src").ok()
    assert claude.shell("touch $P/more; echo b > file", cwd="$RO").status == 1
    assert home.exists("more") and home.read("$RO/file") == "keep\n" and len(runs(home, "--task", "s1")) == 2


def test_the_script_reads_the_settings_once(home):
    home.write(home.settings, {"filesystem": {"readWrite": ["~/Documents"], "readOnly": ["~/Documents"]}})
    assert Claude(home).shell("true").err.count("has no effect") == 1


def test_a_nested_repository_keeps_its_hooks(home):
    home.prepare("git init -q nested")
    assert Claude(home).send("touch nested/made nested/.git/hooks/pre-commit").status == 1
    assert home.exists("nested/made") and not home.exists("nested/.git/hooks/pre-commit")


@pytest.mark.needs("zsh")
def test_the_script_starts_the_users_zsh(home):
    home.env["SHELL"] = shutil.which("zsh")
    assert Claude(home).send("x=a; echo ${(U)x}").ok() == "A\n"


def test_a_command_cannot_change_the_script(home):
    home.prepare("mkdir -p ~/.local/share/elsewhere; ln -s .local/share/elsewhere ~/.claude")
    claude = Claude(home)
    assert claude.send("echo > ~/.claude/stile-shell").status == 1 and "agent-shell" in home.read(claude.script)


@pytest.mark.parametrize("shell", [pytest.param(words.split(), marks=pytest.mark.needs(words.split()[0]), id=words)
                                   for words in ("dash", "bash --posix")])
@pytest.mark.parametrize("event, failure", [("PreToolUse", 2), ("PostToolUse", 1)])
def test_the_script_starts_stiles_hook_itself_and_fails_as_its_line_does(home, shell, event, failure):
    program = home.mkdir("~/it's a * $ (folder)") / "stile"
    home.bare(["cp", home.program, program]).ok()
    home.bare([program, "hook", "install", "claude"]).ok()
    line = json.loads(home.read("~/.claude/settings.json"))["hooks"][event][0]["hooks"][0]["command"]
    start = ["env", "CLAUDE_PROJECT_DIR=/", *shell, home.expand("~/.claude/stile-shell")]
    program.write_text("#!/bin/sh\nps -ww -o args= -p $PPID; cat\n")
    parent, given = home.spawn([*start, line]).finish(b"event").ok().splitlines()
    assert "stile-shell" in parent and given == "event"
    assert home.bare([*start, f"{line}; echo more"]).ok().startswith("/bin/sh -c")
    program.write_text("#!/bin/sh\nkill -KILL $$\n")
    assert home.bare([*start, line]).status == failure
    program.unlink()
    assert home.bare([*start, line]).status == failure


def test_within_a_run_the_script_starts_the_shell(home):
    claude = Claude(home)
    assert home.run([claude.script, "eval 'echo $((1 + 1))' && pwd -P >| $T/cwd"]).ok() == "2\n"


def test_the_model_cannot_give_the_script_options(home):
    assert Claude(home).shell(f"stile run --write / -c '{FORBIDDEN}'").status == 125
    assert home.read("$RO/file") == "keep\n"


def test_a_yes_is_good_once(home):
    claude = Claude(home)
    assert claude.before(OUTSIDE)["permissionDecision"] == "ask"
    claude.shell(OUTSIDE).ok()
    assert claude.shell(OUTSIDE).status and home.read("$RO/file") == "keep\nb\n"


@pytest.mark.parametrize("name, line, more", [
    ("PreToolUse", "ls", {}), ("UserPromptSubmit", None, {}), ("PreToolUse", "", {"tool": "Skill", "agent_id": "a"}),
], ids=["next-call", "next-turn", "skill"])
def test_a_question_that_got_a_no_approves_nothing_later(home, name, line, more):
    claude = Claude(home)
    claude.before(OUTSIDE)
    claude.event(name, line, **more).ok()
    assert claude.shell(OUTSIDE).status == 126 and home.read("$RO/file") == "keep\n"


def test_a_subagents_question_ends_with_the_users_next_prompt(home):
    claude = Claude(home)
    for prompt, status in (("go", 126), ("<task-notification>", 0)):
        claude.before(OUTSIDE, agent_id="a")
        claude.event("UserPromptSubmit", prompt=prompt).ok()
        assert claude.shell(OUTSIDE).status == status


def test_a_line_that_would_be_too_long_once_quoted_is_refused_with_advice(home):
    assert "put it into a file" in blocked(Claude(home).event("PreToolUse", "echo " + "'a' " * 4000))


def test_a_subagents_open_question_outlasts_the_calls_of_others(home):
    claude = Claude(home)
    claude.before("rm -rf src", agent_id="a")
    claude.send(f"echo {shlex.quote('rm -rf src')}").ok()
    assert home.exists("src")
    claude.shell("rm -rf src").ok()
    assert not home.exists("src")


def test_a_yes_covers_the_rewrite_that_the_prompt_showed_and_no_other(home):
    stand_in(home, "shorten", '"$@" | head')
    claude = Claude(home)
    claude.before("rm -rf src")
    claude.event("PermissionRequest", "shorten rm -rf src").ok()
    assert "skipped" in claude.shell("shorten rm -rf src;").err and home.exists("src")
    claude.shell("shorten rm -rf src").ok()
    assert not home.exists("src")


@pytest.mark.parametrize("shown", ["rm -rf src", "shorten rm -rf src"])
def test_a_yes_that_is_quicker_than_the_prompts_hook_stops_nothing(home, shown):
    claude = Claude(home)
    claude.send("rm -rf src").ok()
    claude.event("PermissionRequest", shown).ok()
    assert claude.event("PostToolUse", shown).ok() == ""


def test_a_yes_to_leave_the_sandbox_covers_no_rewrite(home):
    claude = Claude(home)
    claude.before(OUTSIDE)
    claude.event("PermissionRequest", OUTSIDE.replace("echo b", "echo c")).ok()
    assert claude.shell(OUTSIDE.replace("echo b", "echo c")).status == 126 and home.read("$RO/file") == "keep\n"


def test_a_deny_rule_sees_through_the_models_own_stile_run(home):
    home.write("~/.claude/settings.json", {"permissions": {"deny": ["Bash(curl *)"]}})
    assert "Bash(curl *)" in blocked(Claude(home).event("PreToolUse", "stile run -- curl x"))


def test_powershell_is_closed(home):
    assert "does not cover" in blocked(Claude(home).event("PreToolUse", "ls", tool="PowerShell"))


@pytest.mark.parametrize("line, mode, decision", [("make", "default", "allow"), ("make", "plan", None),
                                                  ("rm -rf src", "default", "ask")])
def test_relying_on_the_sandbox(home, line, mode, decision):
    assert Claude(home, "--no-prompts").before(line, permission_mode=mode).get("permissionDecision") == decision


def test_a_project_cannot_switch_the_prompts_off(home):
    home.write(".stile.json", {"hooks": {"noPrompts": ["claude"]}})
    assert Claude(home).before("make") == {}


def test_a_command_that_never_came_stops_the_agent_until_the_next_turn(home):
    claude = Claude(home)
    claude.before("make")
    assert claude.event("PostToolUseFailure", "make", error="could not spawn").ok() == ""
    claude.before("make")
    reply = json.loads(claude.event("PostToolUse", "make").ok())
    assert reply["continue"] is False and "ran OUTSIDE the sandbox" in reply["stopReason"]
    assert "ran OUTSIDE" in blocked(claude.event("PreToolUse", "ls"))
    claude.turn = "p2"
    claude.event("UserPromptSubmit", prompt="<task-notification>").ok()
    assert "ran OUTSIDE" in blocked(claude.event("PreToolUse", "ls"))
    claude.turn = "p3"
    assert claude.before("ls") == {}


def test_turns_follow_the_users_prompts_and_two_conversations_stay_apart(home):
    claude = Claude(home)
    for claude.session, claude.turn, prompt, name in [("s1", "p1", "go", "a"), ("s1", "p2", "more", "b"),
                                                      ("s2", "p3", "go", "c"),
                                                      ("s1", "p4", "<task-notification>", "d")]:
        claude.event("UserPromptSubmit", prompt=prompt).ok()
        claude.send(f"touch {name}").ok()
    home.stile("undo", "--task", "s1", "--turn", "last").ok()
    assert [name for name in "abcd" if home.exists(name)] == ["a", "c"]


def test_a_question_names_its_agent_and_task(home):
    home.write(home.settings, {"ask": "queue"})
    script(home, "clean", "rm -rf src")
    job = Claude(home).start("./clean")
    question, = wait_for_pending(home)
    assert (question["agent"], question["task"]) == ("claude", "s1")
    assert "task      s1" in home.stile("pending").ok()
    home.stile("answer", question["id"], "skip").ok()
    assert job.finish().status


def environment_entry(*folders):
    snapshot = {"additionalWorkingDirectories": [str(folder) for folder in folders]}
    return json.dumps({"type": "attachment", "attachment": {"type": "environment", "snapshot": snapshot}}) + "\n"


def test_added_folders_come_and_go_with_the_transcript(home):
    claude, text = Claude(home), ""
    printed = json.dumps({"type": "user", "message": environment_entry(home.documents)}) + "\n"
    for entry, is_writable in [(printed, False), (environment_entry(home.documents), True), (printed, True),
                               (environment_entry(home.path, home.expand("~/.claude")), False)]:
        text += entry
        claude.before(FORBIDDEN, transcript_path=str(home.write("~/.claude/transcript", text)))
        assert (claude.shell(FORBIDDEN).status == 0) == is_writable
    assert claude.shell("touch ~/.claude/new").status == 1


def test_the_conversation_is_stored_only_when_it_has_changed(home):
    claude, line = Claude(home), json.dumps({"type": "user", "message": "x" * 1000}) + "\n"

    def record_after(lines):
        transcript = home.write("~/.claude/transcript", line * lines)
        claude.event("UserPromptSubmit", transcript_path=str(transcript)).ok()
        return next(home.path.glob(".local/state/stile/agents/conversations/*/conversation"))

    record = record_after(1)
    inode = record.stat().st_ino
    os.utime(record.parent, (0, 0))
    assert record_after(2).stat().st_ino == inode and record.parent.stat().st_mtime > 0
    assert json.loads(record_after(100).read_text())["transcript"]["offset"] == 100 * len(line)


def test_a_transcript_that_is_cut_back_takes_its_added_folder_back(home):
    claude, first = Claude(home), environment_entry()
    for text, is_writable in [(first, False), (first + environment_entry(home.documents), True), (first, False)]:
        claude.before(FORBIDDEN, transcript_path=str(home.write("~/.claude/transcript", text)))
        assert (claude.shell(FORBIDDEN).status == 0) == is_writable


@pytest.mark.parametrize("name, is_writable", [("settings.local.json", True), ("settings.json", False)])
def test_only_the_users_own_settings_add_a_folder(home, name, is_writable):
    home.write(f".claude/{name}", {"permissions": {"additionalDirectories": ["../Documents"]}})
    assert (Claude(home).send(FORBIDDEN).status == 0) == is_writable


def test_a_link_in_place_of_an_added_folder_moves_nothing(home):
    home.write("~/.claude/settings.json", {"permissions": {"additionalDirectories": [str(home.mkdir("$T/added"))]}})
    claude = Claude(home)
    claude.send("true").ok()
    home.prepare("rmdir $T/added; ln -s $RO $T/added")
    assert claude.send(FORBIDDEN).status == 1


def test_find_under_another_programs_name_is_still_asked_about(home):
    home.prepare("cp /bin/true $T/claude")
    result = Claude(home).shell("(exec -a bfs $T/claude -S dfs -regextype findutils-default src -delete)")
    assert "skipped bfs" in result.err
    Claude(home).shell("(exec -a bfs $T/claude -S dfs -regextype findutils-default $T/absent -delete)").ok()
    assert "skipped" in Claude(home).shell("(exec -a bfs /bin/rm -rf src)").err and home.exists("src/main.c")


def test_opencodes_script_confines_a_command_and_lets_a_terminal_be(home):
    home.stile("hook", "install", "opencode").ok()
    shell = home.expand("~/.config/opencode/stile-shell")
    assert home.bare(["env", "STILE_TASK=s1", shell, "-c", f"touch made; {FORBIDDEN}"]).status == 1
    assert home.exists("made") and home.read("$RO/file") == "keep\n" and runs(home)[0]["agent"] == "opencode"
    home.spawn([shell]).finish(FORBIDDEN.encode()).ok()
    assert home.read("$RO/file") == "b\n"


def test_a_skipped_commands_own_error_stream_is_told_why(home):
    if "pidfd_getfd" in home.stile("doctor").out:
        pytest.skip("needs pidfd_getfd")
    result = home.run("rm -rf src 2> told; rm -rf src")
    assert "stile: skipped rm: it removes folders" in home.read("told") and "skipped rm:" not in result.err
