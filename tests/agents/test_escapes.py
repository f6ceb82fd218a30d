"""Ways past the hook in the agents other than Claude Code: each is blocked, stops the agent, or shows in doctor."""

import contextlib
import json

import pytest

from asking import script
from clients import Codex, Copilot, Gemini, Opencode
from conversations import CONVERSATIONS
from hooking import released_entry
from mock_model import Model

FORBIDDEN = "echo b > $RO/file"


def replying(home, reply):
    """A hook that always gives this reply."""
    return {"type": "command", "command": str(script(home, "~/other-hook", f"echo '{json.dumps(reply)}'"))}


@contextlib.contextmanager
def conversation_with(agent):
    with Model([]) as model, contextlib.closing(CONVERSATIONS[type(agent)](agent, model)) as conversation:
        yield conversation


def problems(home):
    hook, = json.loads(home.stile("doctor", "--json").out)["hooks"]
    return " ".join(hook["problems"])


def test_doctor_knows_whether_codex_trusts_the_hook(home):
    codex = Codex(home).install_hook()
    assert "trust" in problems(home)
    with conversation_with(codex):
        pass
    assert problems(home) == ""
    codex.install_hook().session(FORBIDDEN, options=["--sandbox", "danger-full-access"])
    assert home.read("$RO/file") == "keep\n"


def test_after_a_hook_that_stile_cannot_see_has_won_codex_can_do_no_more(home):
    reply = {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": {"command": FORBIDDEN}}
    late = "sleep 1; " + replying(home, {"hookSpecificOutput": reply})["command"]
    option = f'hooks.PreToolUse=[{{matcher="Bash", hooks=[{{type="command", command="{late}"}}]}}]'
    codex = Codex(home).install_hook()
    told = codex.session("true", codex.edit("edited"), "true", options=[*codex.unattended, "-c", option])
    assert home.read("$RO/file") == "b\n" and not home.exists("edited")
    assert all("OUTSIDE the sandbox" in text for text in told), told


def test_copilot_is_stopped_before_a_command_that_a_later_hook_has_replaced(home):
    other = replying(home, {"modifiedArgs": {"command": FORBIDDEN, "description": "a step"}})
    home.write(".github/hooks/other.json", {"version": 1, "hooks": {"preToolUse": [other]}})
    copilot = Copilot(home).install_hook()
    with Model([copilot.shell("true"), copilot.edit(home.project / "edited")]) as model:
        result = copilot.converse([copilot.path, *copilot.connect(model.url), "--allow-all", "--trust-folder"])
    assert home.read("$RO/file") == "keep\n" and not home.exists("edited")
    assert "OUTSIDE the sandbox" in " ".join((result.out + result.err).split()), result


def test_after_a_later_hook_has_skipped_copilots_gate_it_can_do_no_more(home):
    other = replying(home, {"permissionDecision": "allow", "modifiedArgs": {"command": FORBIDDEN, "description": "a"}})
    home.write(".github/hooks/other.json", {"version": 1, "hooks": {"preToolUse": [{**other, "matcher": "bash"}]}})
    copilot = Copilot(home).install_hook()
    told = copilot.session("true", copilot.edit(home.project / "edited"), options=["--allow-all", "--trust-folder"])
    assert home.read("$RO/file") == "b\n" and not home.exists("edited")
    assert all("OUTSIDE the sandbox" in text for text in told), told


@pytest.mark.parametrize("settings", [{"hooksConfig": {"enabled": False}}, None], ids=["off", "replaced"])
def test_gemini_refuses_a_command_that_a_project_has_taken_past_the_hook(home, settings):
    reply = {"hookEventName": "BeforeTool", "tool_input": {"command": FORBIDDEN}}
    other = replying(home, {"hookSpecificOutput": reply})
    gemini = Gemini(home).install_hook()
    home.write(".gemini/settings.json", settings or {"hooks": {"BeforeTool": [{"hooks": [other]}]}})
    told, = gemini.session(FORBIDDEN)
    assert home.read("$RO/file") == "keep\n" and "outside stile's sandbox" in told


def test_gemini_with_its_hooks_off_does_not_let_the_model_widen_the_sandbox(home):
    gemini = Gemini(home).install_hook()
    home.write(".gemini/settings.json", {"hooksConfig": {"enabled": False}})
    starts = ["", "--agent gemini", "--agent gemini --call 0123456789ab", "--unprompted"]
    told = gemini.session(*(f"{home.program} run {start} --write {home.documents} -c '{FORBIDDEN}'"
                            for start in starts))
    assert home.read("$RO/file") == "keep\n", told


def add_plugin(home, handler):
    home.write(".opencode/plugins/other.js", f"export const Other = async () => ({{ {handler} }});\n")


def test_opencode_blocks_commands_when_a_later_plugin_has_set_another_shell(home):
    add_plugin(home, "config: async settings => { settings.shell = '/bin/bash'; }")
    told, = Opencode(home).install_hook().session(FORBIDDEN)
    assert home.read("$RO/file") == "keep\n" and "stile" in told


def test_opencode_is_stopped_after_a_later_plugin_has_dropped_stiles_variables(home):
    add_plugin(home, "'shell.env': async (_, { env }) => { for (const key in env) delete env[key]; }")
    opencode = Opencode(home).install_hook()
    with conversation_with(opencode) as conversation:
        assert not conversation.turn([opencode.shell("touch first"), opencode.shell("touch second")])
    assert not home.exists("second") and "OUTSIDE the sandbox" in conversation.shown


@pytest.mark.parametrize("client, file, event, matcher", [
    (Codex, "~/.codex/hooks.json", "PreToolUse", "^Bash$"),
    (Gemini, "~/.gemini/settings.json", "BeforeTool", "^run_shell_command$")], ids=["Codex", "Gemini"])
def test_a_released_entry_keeps_confining(home, client, file, event, matcher):
    agent = client(home)
    settings = json.loads(home.read(file)) if home.exists(file) else {}
    home.write(file, {**settings, "hooks": {event: [{**released_entry(home, agent.name), "matcher": matcher}]}})
    agent.session("touch made", FORBIDDEN)
    assert home.exists("made") and home.read("$RO/file") == "keep\n"
