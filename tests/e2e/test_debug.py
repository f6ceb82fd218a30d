"""STILE_DEBUG."""

import re

import pytest

PREFIX = "stile: debug: "


def debug_lines(text):
    return [line.removeprefix(PREFIX) for line in text.splitlines() if line.startswith(PREFIX)]


def has_line(text, pattern):
    return any(re.fullmatch(pattern, line) for line in debug_lines(text))


@pytest.mark.parametrize("value", [None, "", "0", "false"])
def test_it_is_off_unless_asked_for(home, value):
    if value is not None:
        home.env["STILE_DEBUG"] = value
    result = home.run("echo a > made")
    assert (result.status, result.err) == (0, "") and not home.exists(value or "0")


def test_each_call_has_a_line_with_its_path_its_verdict_and_its_rule(home):
    home.env["STILE_DEBUG"] = "1"
    said = home.run("echo a > made; echo a > .git/made; echo a > $RO/made; rm made; mkdir absent/a").err
    project, call = re.escape(str(home.project)), r"\[\d+\] \w+ "
    assert has_line(said, call + rf"= a descriptor; create {project}/made: allow, by the rule for {project} \(.*\)")
    assert has_line(said, call + rf"= EROFS; create {project}/\.git/made: deny, by the rule for {project}/\.git .*")
    assert has_line(said, call + rf"= EROFS; create {re.escape(str(home.documents))}/made: deny, as no rule covers it")
    assert has_line(said, call + rf"= 0; delete {project}/made: allow.*")
    assert has_line(said, call + r"= ENOENT; absent/a: not judged")
    assert has_line(said, call + r"goes on in the kernel; exec \S+/rm: allow")


def test_it_tells_of_settings_questions_and_the_end(home):
    home.env["STILE_DEBUG"] = "1"
    home.write(home.settings, {"timeout": 600, "risk": {"ask": ["touch"]}})
    result = home.run(["touch", "made"], "--ask", "never")
    assert f"setting timeout is from {home.settings}:1" in debug_lines(result.err)
    assert has_line(result.err, r"question risk: skip, by \w+") and not home.exists("made")
    assert has_line(home.run("exit 7").err, "exited, status 7")


def test_a_file_is_appended_to_and_the_command_does_not_hold_it(home):
    log = home.write("$RO/debug.txt", "earlier\n")
    home.env["STILE_DEBUG"] = str(log)
    result = home.run("ls -l /proc/self/fd; echo a > made")
    assert result.err == "" and "debug.txt" not in result.ok()
    assert log.read_text().startswith("earlier\n") and has_line(log.read_text(), r".*create \S+/made: allow.*")


def test_a_new_file_is_private(home):
    home.env["STILE_DEBUG"] = str(home.documents / "debug.txt")
    home.run("true").ok()
    assert (home.documents / "debug.txt").stat().st_mode & 0o777 == 0o600


def test_names_stay_text(home):
    home.env["STILE_DEBUG"] = "1"
    said = home.run(["touch", "a\x1b[2J\nstile: debug: forged"]).err
    assert "\x1b" not in said and "forged" in said
    assert not any(line.startswith("forged") for line in debug_lines(said))


@pytest.mark.parametrize("plant", ["ln -s ~/.bashrc debug.txt", "ln -s ~ logs"])
def test_a_link_that_a_command_made_does_not_lead_the_output_elsewhere(home, plant):
    home.run(plant).ok()
    before = home.guarded()
    home.env["STILE_DEBUG"] = "debug.txt" if "debug" in plant else "logs/.bashrc"
    result = home.run("echo ran")
    assert result.ok() == "ran\n" and "$STILE_DEBUG is ignored: a sandboxed command could have made" in result.err
    assert home.guarded() == before


def test_a_file_that_a_dot_env_names_is_not_written(home):
    home.env["STILE_DEBUG"] = str(home.expand("~/.bashrc"))
    home.write(".env", f"STILE_DEBUG={home.env['STILE_DEBUG']}\n")
    before = home.guarded()
    result = home.run("true")
    assert "$STILE_DEBUG is ignored: a sandboxed command could have set it" in result.err
    assert result.status == 0 and home.guarded() == before


def test_a_file_that_cannot_be_opened_stops_nothing_and_loosens_nothing(home):
    home.env["STILE_DEBUG"] = str(home.path / "missing/debug.txt")
    result = home.run("echo a > made; echo a > $RO/made")
    assert "$STILE_DEBUG is ignored: cannot open" in result.err and "No such file" in result.err
    assert home.exists("made") and not home.exists("$RO/made")
