"""Allowlisted commands run outside, all else stays in, and `stile allow` keeps the list."""

import signal

import pytest

from asking import WHERE, control_fixture, script, settings_of, stand_in  # noqa: F401

MESSAGE = "fix(tool): don't run `this` or $(that)\n\nMore."


@pytest.fixture
def tool(home):
    home.write(home.settings, {"allow": ["tool go", "cat", "kubectl"]})
    return stand_in(home, "tool")


def run_line(home, line, *options):
    return home.bare(home.run_argv(*options, "-c", line))


def test_a_matching_command_runs_fully_outside(home, tool):
    result = home.run(["tool", "go", "on"])
    assert (result.ok(), result.report["where"]) == ("outside\n", "outside") and home.exists("$RO/outside")
    privileges = ["grep", "-E", "^(NoNewPrivs|Seccomp|CapEff|SigBlk|SigIgn)", "/proc/self/status"]
    home.stile("allow", "add", "grep").ok()
    assert home.run(privileges).ok() == home.bare(privileges).ok()


@pytest.mark.parametrize("command", [["tool"], ["tool", "gone"], ["tool", "-x", "go"], ["env", "tool", "go"]])
def test_a_prefix_matches_whole_words(home, tool, command):
    assert home.run(command).ok() == "inside\n" and not home.exists("$RO/outside")


@pytest.mark.parametrize("line", [
    "'tool' \"go\" 'a;b'", "cd src && tool go", "tool go 2>&1 | cat", "tool go >/dev/null; tool go || tool go",
])
def test_lines_that_run_outside(home, tool, line):
    assert run_line(home, line).ok() == "outside\n" and home.exists("$RO/outside")


@pytest.mark.parametrize("line", [
    "tool go; true", "tool go | sort", "tool go 2> log", "A=b tool go", "tool go $HOME", "tool go $(true)",
    "tool go *", "tool go & wait", "tool go\ntrue", "(tool go)", "cd .. && tool go", "cd way-out && tool go",
    "cd absent; cd ..; tool go", "tool go \"$(cat <<EOF\n$(true)\nEOF\n)\"",
    "tool go \"$(cat <<'EOF'\nEOF\ntrue\nEOF\n)\"",
])
def test_lines_that_stay_inside_and_say_why(home, tool, line):
    home.prepare("ln -s $RO way-out")
    result = run_line(home, line)
    assert result.out == "inside\n" and not home.exists("$RO/outside")
    assert any(said.startswith("stile: ") and "inside" in said for said in result.err.split("\n"))


def test_a_commit_with_a_quoted_here_document(home):
    home.stile("allow", "add", "git commit").ok()
    run_line(home, f"git commit --allow-empty -m \"$(cat <<'EOF'\n{MESSAGE}\nEOF\n)\"").ok()
    assert home.prepare("git log -1 --format=%B").strip() == MESSAGE


def test_nothing_that_started_inside_leaves(home, tool):
    assert home.run([script(home, "wrapper", "tool go")]).ok() == "inside\n"
    assert "outside" not in home.run([script(home, "wrapper", "stile run -- tool go")]).out
    assert not home.exists("$RO/outside")


@pytest.mark.parametrize("folder, entry", [("bin", "$P/bin"), ("bin", "bin"), (".", ""), ("~/.local/bin", None)])
def test_a_program_that_the_sandbox_can_write_does_not_match(home, tool, folder, entry):
    planted = script(home, f"{folder}/tool", WHERE)
    home.env["PATH"] = f"{planted.parent if entry is None or '$' in entry else entry}:{home.env['PATH']}"
    assert home.run(["tool", "go"]).ok() == run_line(home, "tool go").ok() == "inside\n"
    home.stile("allow", "add", f"{planted} go").ok()
    assert home.run([planted, "go"]).ok() == "outside\n"


def test_a_link_to_a_writable_program_does_not_match(home, tool):
    tool.unlink()
    tool.symlink_to(script(home, "real", WHERE))
    assert home.run(["tool", "go"]).ok() == "inside\n"


def test_a_shell_that_the_sandbox_can_write_stays_inside(home, tool):
    assert run_line(home, "tool go", "--shell", script(home, "bash", WHERE)).ok() == "inside\n"


def test_a_project_cannot_allowlist_for_itself(home):
    stand_in(home, "tool")
    home.write(".stile.json", {"allow": ["tool"]})
    assert "stile: " in home.run(["tool"]).err and not home.exists("$RO/outside")


@pytest.mark.parametrize("words", [["--", "kubectl", "delete", "namespace", "a"], ["-c", "kubectl delete namespace a"]])
def test_risk_outranks_the_allowlist(home, tool, control, words):
    stand_in(home, "kubectl")
    assert home.run(["kubectl", "get", "pods"]).ok() == "outside\n"
    for choice, out in (("skip", ""), ("run", "inside\n")):
        control.start_words(*words)
        control.answer("risk", choice)
        assert control.finish().out == out
    home.stile("allow", "add", "kubectl delete namespace a").ok()
    control.start_words(*words)
    assert control.finish().ok() == "outside\n"


def test_statuses_signals_and_time_limits_hold_outside(home, tool):
    stand_in(home, "tool", 'eval "$2"')
    assert home.run(["tool", "go", "exit 7"]).status == 7
    assert home.run(["tool", "go", "kill $$"]).status == -signal.SIGTERM
    assert home.run(["tool", "go", "sleep 600 & wait"], "--timeout", "0.1").status == 124
    job = home.start(["tool", "go", "echo ready; exec sleep 600"])
    job.read_line()
    job.process.terminate()
    assert job.finish().status == -signal.SIGTERM


def test_add_list_and_remove_keep_the_rest_of_the_file(home):
    rest = {"filesystem": {"readWrite": ["~/模型"]}, "timeout": 90}
    home.write(home.settings, rest).chmod(0o640)
    for prefix in ("git push", "docker compose up", "git push"):
        home.stile("allow", "add", prefix).ok()
    assert settings_of(home) == {**rest, "allow": ["git push", "docker compose up"]}
    assert home.stile("allow", "list").ok().splitlines() == ["git push", "docker compose up"]
    home.stile("allow", "remove", "git push").ok()
    assert home.stile("allow", "remove", "git push").status != 0
    assert settings_of(home) == {**rest, "allow": ["docker compose up"]}
    assert home.settings.stat().st_mode & 0o777 == 0o640


def test_add_makes_the_file(home):
    home.prepare("rm ~/.config/stile/config.json; rmdir ~/.config/stile")
    home.stile("allow", "add", "git push").ok()
    assert settings_of(home) == {"allow": ["git push"]}


def test_add_keeps_a_link_to_the_file(home):
    home.prepare("mv ~/.config/stile/config.json $RO; ln -s $RO/config.json ~/.config/stile")
    home.stile("allow", "add", "git push").ok()
    assert home.settings.is_symlink() and settings_of(home) == {"allow": ["git push"]}


def test_add_leaves_a_broken_file_alone(home):
    home.write(home.settings, '{"allow": [')
    assert home.stile("allow", "add", "git push").status == 125 and home.read(home.settings) == '{"allow": ['


@pytest.mark.parametrize("prefix", ["", "bash", "sh -c", "python3", "rm -rf", "env", "git push; id", "git $what"])
def test_add_refuses(home, prefix):
    result = home.stile("allow", "add", prefix)
    assert result.status == 125 and result.err.startswith("stile: ") and settings_of(home) == {}


def test_concurrent_saves_lose_nothing(home):
    prefixes = [f"tool {number}" for number in range(16)]
    jobs = [home.spawn(f"read; exec stile allow add '{prefix}'") for prefix in prefixes]
    for job in jobs:
        job.send_line()
    for job in jobs:
        assert set(settings_of(home).get("allow", [])) <= set(prefixes)
        job.finish().ok()
    assert sorted(settings_of(home)["allow"]) == sorted(prefixes)


@pytest.mark.parametrize("words", [["--there", "make test"], ["make test", "--there"], ["-x", "make"]])
def test_an_unknown_option_is_not_saved_as_a_word(home, words):
    result = home.stile("allow", "add", *words)
    assert result.status == 125 and "unknown option" in result.err and home.read(home.settings) == "{}\n"
