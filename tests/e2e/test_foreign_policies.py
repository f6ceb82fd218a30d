"""The files of other sandboxes as a --policy, in real runs. tests/unit/test_foreign.c has the tables."""

import select
import socket

from harness import python


def test_srt_s_file_decides_what_is_writable(home):
    policy = home.write("~/.srt-settings.json", {
        "network": {"allowedDomains": [], "deniedDomains": []},
        "filesystem": {"allowWrite": [".", "~/Documents", "/tmp"], "denyWrite": ["src"], "denyRead": []}})
    assert home.run("true", "--policy", policy).err == ""
    home.check_access("--policy", policy, writable=["new", "$RO/new"], read_only=["src/new", "~/.cache/new"])


def test_starting_in_a_subfolder_shakes_off_no_restriction(home):
    home.write(".env", "secret\n")
    policy = home.write("$T/srt.json", {"filesystem": {"allowWrite": ["."], "denyRead": [".env"]}})
    assert home.run("cat ../.env; touch here ../above", "--policy", policy, cwd="src").out == ""
    assert home.exists("src/here") and not home.exists("above")


def test_without_a_project_a_restriction_starts_at_the_working_directory(home):
    policy = home.write("$T/settings.json", {"sandbox": {"filesystem": {"denyRead": ["Documents"]}}})
    assert home.run("echo ran; cat Documents/file", "--policy", policy, cwd="~").out == "ran\n"


def test_listed_hosts_close_the_network_unless_an_option_opens_it(home):
    policy = home.write("~/.cursor/sandbox.json", {"networkPolicy": {"allow": ["registry.test"]}})
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = python(f"import socket; socket.socket().connect({server.getsockname()})")
        result = home.run(connect, "--policy", policy)
        assert "PermissionError" in result.err and not select.select([server], [], [], 0)[0]
        home.run(connect, "--policy", policy, "--net", "loopback").ok()


def test_fence_s_denied_commands_are_skipped(home):
    home.write("$T/base.json", {"filesystem": {"allowWrite": ["."]}})
    policy = home.write("$T/a.jsonc", '{\n// ours\n"extends": "./base.json", "command": {"deny": ["touch denied",]}}')
    home.run("touch allowed; touch denied; echo > $T/base.json", "--policy", policy)
    assert home.exists("allowed") and not home.exists("denied") and "allowWrite" in home.read("$T/base.json")


def test_all_that_is_not_listed_can_be_hidden(home):
    policy = home.write("$T/sandbox.json", {"readBoundary": "workspace"})
    result = home.run("cat $RO/file; cat src/main.c > copy; " + python("print('ran')"), "--policy", policy)
    assert result.out == "ran\n" and home.read("copy") == home.read("src/main.c")


def test_claude_code_s_rules_and_credentials(home):
    for path in ("a/.env", "~/.aws/credentials"):
        home.write(path, "secret\n")
    home.env["BUILD_PIN"] = "secret"
    policy = home.write(".claude/settings.json", {
        "model": "any", "permissions": {"deny": ["Read(.env)", "Edit(/src/**)"]},
        "sandbox": {"enabled": True, "credentials": {"envVars": [{"name": "BUILD_PIN", "mode": "deny"}]}}})
    result = home.run("cat a/.env ~/.aws/credentials; printenv BUILD_PIN; touch new src/new", "--policy", policy)
    assert result.out == "" and home.exists("new") and not home.exists("src/new")


def test_only_a_policy_file_may_be_another_program_s(home):
    home.write(".stile.json", {"filesystem": {"allowWrite": ["~"]}})
    result = home.run("touch ~/new")
    assert result.status == 125 and "unknown key" in result.err and not home.exists("~/new")


def test_git_works_where_the_home_folder_is_hidden(home):
    home.write("~/.gitconfig", "[user]\n")
    policy = home.write("$T/srt.json", {"filesystem": {"denyRead": ["~"], "allowRead": ["."], "allowWrite": ["."]}})
    result = home.run("touch new; test -r new && ! test -r ~/.gitconfig && git ls-files -o new", "--policy", policy)
    assert result.ok() == "new\n"


def test_neither_the_allowlist_nor_always_lets_a_denied_command_run(home):
    policy = home.write("$T/settings.json", {"permissions": {"deny": ["Bash(touch:*)"]}})
    for settings in ({"allow": ["touch new"]}, {"risk": {"always": ["touch new"]}}):
        home.write(home.settings, settings)
        for line in ("touch new", "bash -c 'touch new'"):
            assert home.bare(home.run_argv("--policy", policy, "-c", line)).status == 126 and not home.exists("new")


def test_the_advice_on_a_programs_own_rule_is_to_leave_its_file_out(home):
    policy = home.write("$T/a:b.json", {"filesystem": {"allowWrite": ["src"]}})
    assert f"run again without --policy {policy}\n" in home.run("touch new", "--policy", policy).err
