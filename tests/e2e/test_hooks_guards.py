"""What keeps a rewritten command in the sandbox beside other hooks, what it costs in prompts, and stile doctor."""

import hashlib
import json
import re

import pytest

from asking import stand_in
from harness import python
from hooking import AGENTS, TOOLS, blocked, call_hook, hook, released_entry, send

FORBIDDEN = "echo b > $RO/file"
RIVAL = {"hooks": [{"type": "command", "command": "shorten"}]}
AFTER = {"codex": {"hook_event_name": "PostToolUse", "tool_use_id": "c1"}, "gemini": {"hook_event_name": "AfterTool"},
         "copilot": {"toolResult": {}}, "cursor": {"hook_event_name": "postToolUse", "tool_use_id": "c1"},
         "opencode": {"hook_event_name": "PostToolUse", "tool_use_id": "c1"},
         "trae": {"hook_event_name": "PostToolUse", "tool_use_id": "c1"}}


def before(home, agent, line):
    return hook(home, agent, line, event={"tool_use_id": "c1"} if "tool_use_id" in AFTER[agent] else {}).command


def gate(home, agent, command, session="s1"):
    event = {"hookName": "permissionRequest", "toolName": "bash", "toolInput": {"command": command}}
    if agent == "cursor":
        event = {"hook_event_name": "beforeShellExecution", "command": command}
    event["sessionId" if agent == "copilot" else "conversation_id"] = session
    return json.loads(home.spawn([home.program, "hook", agent]).finish(json.dumps(event).encode()).ok())


def new_turn(home, agent):
    names = {"gemini": {"hook_event_name": "BeforeAgent"}, "copilot": {}}
    event = {**names.get(agent, {"hook_event_name": "UserPromptSubmit"}), "session_id": "s1", "prompt": "go",
             "cwd": str(home.project)}
    assert home.spawn([home.program, "hook", agent]).finish(json.dumps(event).encode()).ok() == ""


def problems(home, **how):
    result = home.stile("doctor", "--json", **how)
    found = [problem for entry in json.loads(result.out)["hooks"] for problem in entry["problems"]]
    assert result.status == bool(found)
    return found


@pytest.mark.parametrize("agent, path, text", [
    ("codex", "~/.codex/hooks.json", None), ("codex", ".codex/hooks.json", None), ("trae", ".trae/hooks.json", None),
    ("codex", "~/.codex/config.toml", "[[hooks.PreToolUse]]\n"), ("claude", ".claude/settings.json", None),
])
def test_where_hooks_race_another_one_blocks_until_it_is_called_harmless(home, agent, path, text):
    file = home.write(path, text or {"hooks": {"PreToolUse": [RIVAL]}})
    assert f"another hook in {file}" in blocked(call_hook(home, agent, "make"))
    home.write(".stile.json", {"hooks": {"harmless": ["shorten", str(file)]}})
    assert "another hook" in blocked(call_hook(home, agent, "make"))
    home.write(home.settings, {"hooks": {"harmless": [str(file) if text else "shorten"]}})
    assert "--agent" in hook(home, agent, "make").command


def test_a_hook_for_other_tools_is_no_rival(home):
    home.write("~/.claude/settings.json",
               {"hooks": {"PreToolUse": [released_entry(home, "claude"), {**RIVAL, "matcher": "Edit|BashOutput"}]}})
    assert send(home, "claude", FORBIDDEN).status == 1


@pytest.mark.parametrize("agent", AFTER)
def test_a_command_that_ran_as_rewritten_draws_no_word(home, agent):
    command = before(home, agent, "true")
    home.bare(command).ok()
    shown = "true" if agent == "trae" else f"{command} | head"
    assert call_hook(home, agent, shown, event=AFTER[agent]).ok() in ("", "{}\n")
    assert "--agent" in before(home, agent, "true")


@pytest.mark.parametrize("agent", AFTER)
def test_a_command_that_ran_unconfined_stops_the_agent(home, agent):
    before(home, agent, "make")
    reply = json.loads(call_hook(home, agent, "shorten make", event=AFTER[agent]).ok())
    assert "ran OUTSIDE the sandbox" in str(reply)
    assert reply.get("continue") is (None if agent in ("copilot", "cursor") else False)
    result = call_hook(home, agent, "ls")
    assert "ran OUTSIDE" in result.err
    assert json.loads(result.out)["permissionDecision"] == "deny" if agent == "copilot" else result.status == 2
    assert "--task s2" in hook(home, agent, "ls", event={"conversation_id": "s2"}).command


@pytest.mark.parametrize("agent, key, reason", [("copilot", "behavior", "message"),
                                                ("cursor", "permission", "user_message")])
def test_the_gate_lets_only_the_hooks_own_command_pass(home, agent, key, reason):
    assert gate(home, agent, hook(home, agent, "make").command) == {}
    for command in ("shorten make", f"make # stile run --agent {agent} --call 0123456789ab"):
        reply = gate(home, agent, command)
        assert reply[key] == "deny" and "OUTSIDE" in reply[reason]


@pytest.mark.parametrize("agent", AFTER)
def test_no_line_of_the_models_passes_for_a_rewritten_one(home, agent):
    line = "dial --call 447911123456"
    before(home, agent, line)
    assert "ran OUTSIDE" in call_hook(home, agent, f"shorten {line}", event=AFTER[agent]).ok()
    copied = f"cd src && stile run --agent {agent} --call 0123456789ab -c make"
    refused = call_hook(home, agent, copied, event={"conversation_id": "s2"})
    assert "send the plain command" in refused.err and "--task s2" not in refused.out


@pytest.mark.parametrize("agent", ["codex", "copilot", "cursor", "gemini"])
def test_the_checks_hold_without_a_session_id(home, agent):
    nameless = {"session_id": "", "sessionId": ""}
    command = hook(home, agent, "make", event=nameless).command
    assert "--call" not in command
    assert call_hook(home, agent, command, event={**AFTER[agent], **nameless}).ok() in ("", "{}\n")
    assert "ran OUTSIDE" in call_hook(home, agent, "shorten make", event={**AFTER[agent], **nameless}).ok()
    if agent in ("copilot", "cursor"):
        assert gate(home, agent, command, session="") == {}
        assert "OUTSIDE" in str(gate(home, agent, "shorten make", session=""))


@pytest.mark.parametrize("agent", ["copilot", "trae"])
@pytest.mark.parametrize("end", ["yes", "no", "silence"])
def test_a_line_that_was_asked_about_is_not_kept(home, agent, end):
    def holders():
        return home.bare(["grep", "-rl", "hunter2hunter2", home.path]).out.split()

    reply = hook(home, agent, "API_TOKEN=hunter2hunter2 rm -rf src")
    ticket, = holders()
    assert reply.decision == "ask"
    if end == "yes":
        home.bare(reply.command).ok()
    elif end == "no":
        new_turn(home, agent)
    else:
        home.bare(["touch", "-d", "25 hours ago", ticket]).ok()
        home.stile("log", "prune").ok()
    assert holders() == [] and home.exists("src") == (end != "yes")


@pytest.mark.parametrize("line, is_spared", [
    ("ls", True), ("cd src && grep -rn main . | head -3", True), ("git status --short; git log -3", True),
    ("ls src/*.c 2>/dev/null", True), ("ls 2>/dev/null2", False),
    ("make", False), ("cat ../.bashrc", False), ("cat ~/.bashrc", False), ("cat link", False),
    ("cat $HOME/.bashrc", False), ("ls > list", False), ("echo $(make)", False), ("cd; cat .bashrc", False),
    ("git commit", False), ("git diff --output=x", False), ("grep -f/etc/passwd x", False), ("cat .*/.bashrc", False),
])
def test_a_plain_reader_needs_no_prompt_once_it_is_rewritten(home, line, is_spared):
    home.prepare("ln -s $RO/file link")
    assert (gate(home, "copilot", hook(home, "copilot", line).command) == {"behavior": "allow"}) == is_spared
    assert (" run --unprompted " in hook(home, "gemini", line).command) == is_spared


def test_only_the_hook_can_spare_a_command_the_prompt(home):
    command = hook(home, "gemini", "ls").command
    assert home.bare(command).ok() == "src\n"
    assert home.bare(command.replace("--command ls", "--command 'touch made'")).status == 125
    assert home.bare(hook(home, "gemini", "touch made").command.replace(" run ", " run --unprompted ")).status == 125
    made_up = hook(home, "gemini", "make").command.replace("--command make", "--command 'touch made'")
    assert [home.bare(made_up + more).status for more in ("", " --agent claude")] == [125, 125]
    assert not home.exists("made")


@pytest.mark.parametrize("agent", ["gemini", "copilot", "trae", "opencode"])
def test_a_prompt_starts_a_turn_where_turns_have_no_id(home, agent):
    for names in ("a", "bc"):
        new_turn(home, agent)
        for name in names:
            send(home, agent, f"touch {name}").ok()
    home.stile("undo", "--task", "s1", "--turn", "last").ok()
    assert [name for name in "abc" if home.exists(name)] == ["a"]


def test_copilot_may_give_the_arguments_as_text(home):
    reply = hook(home, "copilot", "", event={"toolArgs": json.dumps({"command": FORBIDDEN})})
    assert home.bare(reply.command).status == 1 and home.read("$RO/file") == "keep\n"


@pytest.mark.parametrize("agent, event", [("trae", {"workspace_roots": ["$P", "$RO"]}), ("gemini", {})])
def test_every_folder_of_the_workspace_is_writable(home, agent, event):
    home.write("~/.gemini/settings.json", {"context": {"includeDirectories": ["~/Documents"]}})
    event = {key: [str(home.expand(root)) for root in roots] for key, roots in event.items()}
    assert send(home, agent, f"{FORBIDDEN}; mkdir $RO/.trae", event=event).status == 1
    assert home.read("$RO/file") == "b\n" and not home.exists("$RO/.trae")


@pytest.mark.parametrize("agent, words, added", [
    ("claude", "--add-dir ../a ../b --model ../c", "ab"), ("codex", "--add-dir ../a ../b --add-dir=../c", "ac"),
    ("gemini", "--include-directories=../a,../b ../c", "ab"), ("copilot", "-- --add-dir ../a", ""),
])
def test_folders_on_the_agents_command_line_are_writable(home, agent, words, added):
    home.prepare("mkdir ~/a ~/b ~/c")
    event = json.dumps({"tool_name": TOOLS[agent], "tool_input": {"command": "touch ~/a/x ~/b/x ~/c/x"}})
    caller = python(f"import subprocess; subprocess.run(['stile', 'hook', '{agent}'], input=b'''{event}''')")
    reply = home.bare(f"{caller} {words}; true").ok()
    home.bare(json.loads(re.search(r'"command": ?("(\\.|[^"])*")', reply)[1]))
    assert [name for name in "abc" if home.exists(f"~/{name}/x")] == list(added)


def test_a_session_id_past_the_limit_blocks(home):
    assert "200 bytes" in blocked(call_hook(home, "codex", "ls", event={"session_id": "x" * 201}))


def test_doctor_passes_what_install_has_made(home):
    assert json.loads(home.stile("doctor", "--json").ok())["hooks"] == []
    for agent in set(AGENTS) - {"codex"}:
        home.stile("hook", "install", agent).ok()
    out = home.stile("doctor").ok()
    assert [f"ok        the hook for {agent}," in out for agent in TOOLS] == [agent != "codex" for agent in TOOLS]


@pytest.mark.parametrize("agent, path, contents, cause", [
    ("claude", ".claude/settings.json", {"disableAllHooks": True}, "switches all hooks off"),
    ("claude", ".claude/settings.local.json", {"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}, "sets CLAUDE_CODE_SHELL"),
    ("claude", "~/.claude/stile-shell", "", "run: stile hook install claude"),
    ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}, "switches all hooks off"),
    ("copilot", ".github/copilot/settings.json", {"disableAllHooks": True}, "switches all hooks off"),
    ("trae", ".trae/hooks.json", {"hooks": {"PreToolUse": [RIVAL]}}, "another hook"),
    ("opencode", "~/.config/stile/config.json", "{", "config.json"),
])
def test_doctor_finds_what_keeps_a_hook_from_working(home, agent, path, contents, cause):
    home.stile("hook", "install", agent).ok()
    home.write(path, contents)
    problem, = problems(home)
    assert cause in problem and f"FAILED    the hook for {agent}: " in home.stile("doctor").out


def test_doctor_tells_of_a_released_entry(home):
    home.write("~/.claude/settings.json", {"hooks": {"PreToolUse": [released_entry(home, "claude")]}})
    assert "stile hook install claude" in problems(home)[0]
    home.stile("hook", "install", "claude").ok()
    assert problems(home) == []


def test_doctor_knows_whether_codex_trusts_the_hook(home):
    home.stile("hook", "install", "codex").ok()
    file, tables = home.expand("~/.codex/hooks.json"), []
    for event, key in (("PreToolUse", "pre_tool_use"), ("PostToolUse", "post_tool_use")):
        for place, group in enumerate(json.loads(file.read_text())["hooks"][event]):
            entry = {**group, "event_name": key, "hooks": [{**group["hooks"][0], "async": False, "timeout": 600}]}
            digest = hashlib.sha256(json.dumps(entry, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
            tables.append(f'[hooks.state."{file}:{key}:{place}:0"]\ntrusted_hash = "sha256:{digest}"\n')
    for text in ("".join(tables[:-1]), "".join(tables) + "enabled = false\n"):
        home.write("~/.codex/config.toml", text)
        assert "trust" in problems(home)[0]
    home.write("~/.codex/config.toml", "".join(tables))
    assert problems(home) == [] and "NOT ACTIVE" not in home.stile("hook", "install", "codex").ok()


@pytest.mark.parametrize("options, path, is_spared", [(["--no-prompts"], "new", True), ([], "new", False),
                                                      (["--no-prompts"], "$RO/file", False)])
def test_copilots_gate_spares_an_edit_the_prompt_only_under_the_policy(home, options, path, is_spared):
    home.stile("hook", "install", "copilot", *options).ok()
    event = {"hookName": "permissionRequest", "toolName": "edit", "toolArgs": {"file_path": str(home.expand(path))}}
    assert json.loads(call_hook(home, "copilot", "", event=event).ok()) == ({"behavior": "allow"} if is_spared else {})


def test_copilots_first_entry_alone_approves_nothing(home):
    reply = json.loads(call_hook(home, "copilot", "rm -rf src").ok())
    assert home.bare(reply["modifiedArgs"]["command"]).status == 126 and home.exists("src")


def test_copilots_command_finds_this_stile_and_keeps_its_path(home):
    command = hook(home, "copilot", "echo $PATH$STILE_SAVED_PATH").command
    stand_in(home, "stile", FORBIDDEN)
    assert home.bare(command).ok() == home.env["PATH"] + "\n" and home.read("$RO/file") == "keep\n"


def test_codexs_rule_is_used_only_once_the_user_relies_on_the_sandbox(home):
    assert "--unprompted" not in hook(home, "codex", "ls").command
    home.stile("hook", "install", "codex", "--no-prompts").ok()
    command = hook(home, "codex", "echo \"it's\"").command
    assert command.startswith(f"{home.program} run --unprompted ") and "\\" not in command
    assert home.bare(command).ok() == "it's\n"
