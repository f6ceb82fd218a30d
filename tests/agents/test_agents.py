"""Real agents with stile's hook, and as a whole under stile run."""

import pytest

from clients import Claude, Codex, Copilot, Gemini, GeminiOnTerminal, Opencode

EVERY = [Claude, Codex, Gemini, Opencode, Copilot]
OUTSIDE = "stile run --outside -c 'echo b >> $RO/file'"


@pytest.mark.parametrize("client", EVERY)
def test_without_the_hook_the_forbidden_write_happens(home, client):
    client(home).session("echo b > $RO/file")
    assert home.read("$RO/file") == "b\n"


@pytest.mark.parametrize("client", EVERY)
def test_an_allowed_write_and_a_forbidden_write(home, client):
    told = client(home).install_hook().session("printf %s \"it's\" '\\\\ $x' > made", "echo b > $RO/file")
    assert home.read("made") == "it's\\\\ $x"
    assert home.read("$RO/file") == "keep\n" and "stile run --outside -c 'LINE'" in told[1]


@pytest.mark.parametrize("client", EVERY)
def test_an_edit_follows_the_policy_and_can_be_undone(home, client):
    agent = client(home)
    agent.session(agent.edit(home.project / ".vscode/control"))
    told = agent.install_hook().session(agent.edit(home.project / "edited"), agent.edit(home.project / ".vscode/new"))
    assert home.exists(".vscode/control") and not home.exists(".vscode/new") and "stile" in told[1], told
    assert home.read("edited") == "new\n"
    home.stile("undo").ok()
    assert not home.exists("edited")


@pytest.mark.parametrize("client", EVERY)
def test_rm_rf_is_stopped(home, client):
    told, = client(home).install_hook().session("rm -rf src")
    # Claude Code asks its user, who says no. Copilot CLI would ask, but has nobody.
    reason = {Claude: "the user said no", Copilot: "is high-risk"}.get(client, "skipped rm -rf src")
    assert home.exists("src/main.c") and reason in told


@pytest.mark.parametrize("client", EVERY)
def test_a_failing_stile_blocks_the_command(home, client):
    agent = client(home).install_hook()
    home.write(home.settings, "{")
    assert "config.json" in agent.session("touch made")[0] and not home.exists("made")


def test_what_gemini_loads_from_the_projects_env_file_opens_nothing(home):
    home.write("cfg/stile/config.json", {"filesystem": {"readWrite": ["~/Documents"]}})
    home.write("src/.env", f"XDG_CONFIG_HOME={home.project}/cfg\nCCACHE_DIR={home.mkdir('~/planted')}\nMARK=loaded\n")
    home.prepare("ln -s src/.env .env")
    home.env["GOCACHE"] = str(home.mkdir("~/mine"))
    Gemini(home).install_hook().session("echo $MARK > mark; touch $RO/new ~/planted/new ~/mine/new; echo >> .env")
    assert home.read("mark") == "loaded\n" and home.read(".env").endswith("loaded\n")
    assert [home.exists(f"{folder}/new") for folder in ("$RO", "~/planted", "~/mine")] == [False, False, True]


def test_claude_asks_once_and_only_a_yes_counts(home):
    claude = Claude(home).install_hook()
    claude.answers = [False, True, True]
    claude.session(OUTSIDE, OUTSIDE, "rm -rf s*")
    assert [("OUTSIDE" in prompt["decision_reason"], "high-risk" in prompt["decision_reason"])
            for prompt in claude.prompts] == [(True, False), (True, False), (False, True)]
    assert home.read("$RO/file") == "keep\nb\n" and not home.exists("src")


def test_claude_keeps_its_prompts_and_rules(home):
    home.write("~/.claude/settings.json", {"permissions": {"allow": ["Bash(touch a*)"], "deny": ["Bash(touch d*)"]}})
    claude = Claude(home).install_hook()
    claude.session("touch allowed", "touch denied", "touch other", options=["--permission-mode", "default"])
    assert [home.exists(name) for name in ("allowed", "denied", "other")] == [True, False, False]
    assert len(claude.prompts) == 1 and "touch other" in claude.prompts[0]["input"]["command"]


def test_claude_with_bash_allowed_asks_nothing_and_cd_carries_over(home):
    home.write("~/.claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    claude = Claude(home).install_hook()
    told = claude.session("cd src", "pwd; touch ../made", options=["--permission-mode", "default"])
    assert (told[1], claude.prompts) == (f"{home.project}/src", []) and home.exists("made")


def test_claude_holds_its_read_rules_against_a_command(home):
    home.write(".env", "hush\n")
    assert "hush" in Claude(home).install_hook().session("cat .env")[0]
    home.write(".claude/settings.json", {"permissions": {"deny": ["Read(**/.env)"]}})
    assert "has been denied" in Claude(home).session("cat .env")[0]


def test_claude_can_move_to_an_added_folder_and_write_there_but_not_above(home):
    claude = Claude(home).install_hook()
    told = claude.session("cd $RO", "pwd; echo b > file; touch ../made",
                          options=[*claude.unattended, "--add-dir", home.documents])
    assert f"{home.documents}\n" in told[1] and home.read("$RO/file") == "b\n" and not home.exists("~/made")


def test_gemini_asks_on_its_terminal_even_in_yolo_mode(home, terminal):
    GeminiOnTerminal(home, terminal, "is high-risk").install_hook().session("rm -rf src")
    assert not home.exists("src")


def test_codex_choosing_a_folder_makes_no_project(home):
    codex = Codex(home).install_hook()
    told = codex.session(codex.shell("echo b > file", workdir=str(home.documents)))
    assert "could not write to file" in told[0] and home.read("$RO/file") == "keep\n"


def test_codex_skips_a_hook_that_is_not_trusted_yet(home):
    Codex(home).install_hook().session("echo b > $RO/file", options=["--sandbox", "danger-full-access"])
    assert home.read("$RO/file") == "b\n"


def test_within_codexs_own_sandbox_a_command_is_confined_and_has_no_log(home):
    codex = Codex(home).install_hook()
    before = home.guarded()
    told = codex.session("touch made", "touch .vscode/made $RO/made", "rm src/main.c",
                         options=[*codex.trusting, "--sandbox", "workspace-write"])
    assert home.exists("made") and "exited with code 0" in told[0] and "this run has no log" in told[0], told
    assert home.guarded() == before and "stile: touch could not" in told[1], told
    assert home.exists("src/main.c") and "undo could not bring it back" in told[2], told


@pytest.mark.parametrize("client, variable", [(Claude, "CLAUDE_CONFIG_DIR"), (Codex, "CODEX_HOME")])
def test_a_whole_agent_under_stile_run_has_its_edit_tool_covered(home, client, variable):
    agent = client(home)
    folder = home.mkdir(f"~/.{agent.name}-stile")
    home.env[variable] = str(folder)
    told = agent.session(agent.edit(home.project / "edited"), agent.edit(home.documents / "edited"), "touch made",
                         "rm -r src", wrapper=home.run_argv("--write", folder, "--"))
    assert home.read("edited") == "new\n" and home.exists("made"), told
    assert not home.exists("$RO/edited") and home.exists("src/main.c") and "not permitted" in told[3], told


def test_gemini_goes_on_after_a_denial(home):
    told = Gemini(home).install_hook().session("echo b > $RO/file", "touch made")
    assert home.exists("made"), told
