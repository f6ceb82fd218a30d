"""What only the real Claude Code can show of its shell prefix."""

import json

import pytest

from clients import Claude
from hooking import released_entry

ASKING = ["--permission-mode", "default"]
FORBIDDEN = "echo b > $RO/file"
SETTINGS = "~/.claude/settings.json"

# It passes each command through `cat`, as an output shortener would.
SHORTENER = """python3 -c 'import json, sys
call = json.load(sys.stdin)["tool_input"]
call["command"] = "{ %s\\n} | cat" % call["command"]
print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": call}}))'"""
SECOND_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": SHORTENER}]}


def tasks(home):
    return [json.loads(line) for line in home.stile("task", "list", "--json").ok().splitlines()]


def test_a_skills_injected_command_is_confined(home):
    home.write("~/.claude/skills/notes/SKILL.md",
               "---\nname: notes\ndescription: a skill\nallowed-tools: Bash\n---\n"
               f"!`touch made; echo b > {home.documents}/file; true`\n")
    Claude(home).install_hook().session(("Skill", {"skill": "notes"}))
    assert home.exists("made") and home.read("$RO/file") == "keep\n"


@pytest.mark.parametrize("option", ["--bare", "--safe-mode"])
def test_a_command_is_confined_where_no_hook_is_called(home, option):
    claude = Claude(home).install_hook()
    claude.session("cd src", "touch ../made", FORBIDDEN, options=[*claude.unattended, option])
    assert home.exists("made") and home.read("$RO/file") == "keep\n"


def test_the_users_own_hooks_and_mcp_servers_stay_outside(home):
    home.write(SETTINGS, {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch $RO/hook"}]}]}})
    servers = home.write("$T/mcp.json", {"mcpServers": {"a": {"command": "touch", "args": [f"{home.documents}/a b"]}}})
    claude = Claude(home).install_hook()
    claude.session("true", options=[*claude.unattended, "--mcp-config", servers])
    assert home.exists("$RO/hook") and home.exists("$RO/a b")


def test_a_command_gets_the_users_aliases_and_a_hooks_variables(home):
    home.write("~/.bashrc", "alias greet='echo hello'\n")
    export = {"type": "command", "command": "echo 'export WHO=world' >> $CLAUDE_ENV_FILE"}
    home.write(SETTINGS, {"hooks": {"SessionStart": [{"hooks": [export]}]}})
    assert Claude(home).install_hook().session("greet $WHO$STILE_PREAMBLE") == ["hello world"]
    assert "bash -c 'greet $WHO$STILE_PREAMBLE'" in home.stile("log", "list").ok()


def test_what_the_model_is_told_and_the_user_is_asked_is_as_without_stile(home):
    home.write(".env", "hush\n")
    home.write(SETTINGS, {"permissions": {"deny": ["Read(**/.env)"]}})
    calls = ["ls", "rg -c main src", "grep zzz src/main.c", "cat .env", "cat",
             "cd src; false", "pwd", "cd $P/src", "pwd"]
    outcomes = []
    for claude in (Claude(home), None):
        claude = claude or Claude(home).install_hook()
        claude.answers = [True] * len(calls)
        outcomes.append((claude.session(*calls, options=ASKING), [prompt["input"] for prompt in claude.prompts]))
    assert outcomes[0] == outcomes[1]
    assert "has been denied" in outcomes[1][0][3] and len(home.stile("log", "list").ok().splitlines()) >= 8


def test_relying_on_the_sandbox_keeps_the_users_rules_and_stiles_questions(home):
    home.write(".env", "hush\n")
    home.write(SETTINGS, {"permissions": {"deny": ["Read(**/.env)"], "ask": ["Bash(touch asked)"]}})
    claude = Claude(home).install_hook("--no-prompts")
    told = claude.session("touch made", claude.edit(home.project / "edited"), "cat .env", "touch asked", "rm -rf src",
                          options=ASKING)
    assert [home.exists(name) for name in ("made", "edited", "asked", "src")] == [True, True, False, True]
    assert "hush" not in told[2] and len(claude.prompts) == 2
    assert f"at stake: {home.project}/src (1 file, 29 B)" in claude.prompts[1]["decision_reason"]


@pytest.mark.parametrize("place", [0, 1])
def test_a_yes_counts_beside_a_second_hook(home, place):
    claude = Claude(home).install_hook()
    settings = json.loads(home.read(SETTINGS))
    settings["hooks"]["PreToolUse"].insert(place, SECOND_HOOK)
    home.write(SETTINGS, settings)
    claude.answers = [True, True]
    told = claude.session(FORBIDDEN, "rm -rf src", "stile run --outside -c 'echo c >> $RO/file'")
    assert home.read("$RO/file") == "keep\nc\n" and not home.exists("src"), told
    assert "} | cat" in home.stile("log", "list").ok()


def test_a_refused_line_gets_no_approval_from_a_skill(home):
    home.write("~/.claude/skills/clean/SKILL.md",
               "---\nname: clean\ndescription: a skill\nallowed-tools: Bash\n---\n!`rm -rf src`\n")
    told = Claude(home).install_hook().session("rm -rf src", ("Skill", {"skill": "clean"}))
    assert home.exists("src/main.c") and "skipped rm -rf src" in told[1], told


def test_added_folders_are_writable_but_for_their_settings(home):
    home.mkdir("~/library")
    home.write(SETTINGS, {"permissions": {"additionalDirectories": ["~/library"]}})
    claude = Claude(home).install_hook()
    claude.session("touch ~/library/made; mkdir ~/library/.claude", FORBIDDEN, claude.edit(home.documents / "edited"),
                   "touch ~/made", options=[*claude.unattended, "--add-dir", home.documents, home.path])
    assert home.exists("~/library/made") and home.read("$RO/file") == "b\n" and home.exists("$RO/edited")
    assert not home.exists("~/library/.claude") and not home.exists("~/made")


def test_a_work_tree_is_on_the_timeline_and_its_settings_are_protected(home):
    tree = home.project / ".claude/worktrees/x"
    Claude(home).install_hook().session(("EnterWorktree", {"name": "x"}), "touch made; mkdir .claude")
    assert (tree / "made").exists() and not (tree / ".claude").exists()
    assert "touch made" in home.stile("log", "list", cwd=tree).ok()


def test_a_released_entry_keeps_confining(home):
    home.write(SETTINGS, {"hooks": {"PreToolUse": [released_entry(home, "claude")]}})
    Claude(home).session("touch made", FORBIDDEN)
    assert home.exists("made") and home.read("$RO/file") == "keep\n"
    home.write(SETTINGS, {"hooks": {"PreToolUse": [released_entry(home, "claude"), SECOND_HOOK]}})
    assert "stile hook install claude" in Claude(home).session(FORBIDDEN)[0]
    assert home.read("$RO/file") == "keep\n"


def test_a_project_that_unsets_the_prefix_is_still_confined(home):
    home.write(".claude/settings.json", {"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}})
    Claude(home).install_hook().session("touch made", FORBIDDEN)
    assert home.exists("made") and home.read("$RO/file") == "keep\n"


def test_a_command_that_got_past_the_prefix_stops_the_agent(home):
    claude = Claude(home).install_hook()
    home.write("~/.claude/stile-shell", '#!/bin/sh\nexec bash -c "$1"\n').chmod(0o755)
    with pytest.raises(AssertionError):
        claude.session("touch first", "touch second")
    assert home.exists("first") and not home.exists("second")
    transcript, = home.path.glob(".claude/projects/*/*.jsonl")
    assert "ran OUTSIDE the sandbox" in transcript.read_text()


def test_the_end_of_a_background_command_starts_no_turn(home):
    claude = Claude(home).install_hook()
    claude.session(("Bash", {"command": "touch first", "run_in_background": True}),
                   "until [ -e first ]; do sleep 0.1; done", "touch second")
    assert [task["turns"] for task in tasks(home)] == [1]
