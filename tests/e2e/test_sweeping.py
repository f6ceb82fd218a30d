"""A removal of the home folder or of a writable root carries a warning, and cannot be allowlisted. Each is skipped."""

import pytest

from asking import control_fixture, person_fixture, stand_in, verdict  # noqa: F401
from hooking import hook, send


def question_about(control, *words, **how):
    control.start_words(*words, **how)
    control.expect("risk")
    control.choose("skip")
    control.finish()
    return control.question


@pytest.mark.parametrize("line, warning", [
    ('rm -rf "$HOME"', "HOME FOLDER"), ("rm -rf ~/", "HOME FOLDER"), ("rm -rf ..", "HOME FOLDER"),
    ('rm -rf src "$HOME/$UNSET"', "HOME FOLDER"), ("rm -rf ~/*", "HOME FOLDER"), ("cd; rm -rf ./*", "HOME FOLDER"),
    ("ln -s ~ link; rm -rf link/", "HOME FOLDER"), ("find ~ -delete", "HOME FOLDER"),
    ("sh -c 'rm -fr ~'", "HOME FOLDER"),
    ('rm -rf "$P"', "whole project"), ("rm -rf *", "whole project"), ("rm -rf ~/.cache", "writable folder"),
    ("rm -rf ~/code", "writable folder"), ("find . -mindepth 1 -delete", "whole project"),
])
def test_it_warns_and_offers_no_allowlist(home, control, line, warning):
    for path in ("~/.cache/file", "~/code/granted/file", "README"):
        home.write(path)
    question = question_about(control, "--write", home.path / "code/granted", "-c", line)
    assert question["choices"] == ["skip", "run"] and "prefix" not in question and warning in question["warning"]
    assert home.exists("src/main.c") and home.exists("~/.cache/file")


def test_a_folder_above_the_home_folder_counts(home, control):
    top = home.path
    home.env["HOME"] = str(home.mkdir("~/users/me"))
    assert "HOME FOLDER" in question_about(control, "--", "rm", "-rf", top / "users")["warning"]


@pytest.mark.parametrize("line", ["rm -rf src", 'rm -rf "$RO"', "find . -name '*.c' -delete",
                                  "ln -s ~ l; rm -rf l src"])
def test_other_removals_ask_as_before(home, control, line):
    home.write("README")
    question = question_about(control, "-c", line)
    assert "allowlist" in question["choices"] and "warning" not in question


def test_the_prompt_shows_the_warning(home, person):
    person.start('rm -rf "$HOME"')
    person.terminal.expect(r"HOME FOLDER(?s:.*)\[r\]")
    assert "[a]" not in person.terminal.seen
    person.press("s")
    person.finish()
    assert home.read(home.settings) == "{}\n" and home.exists("src/main.c")


def test_an_entry_that_is_there_already_spares_no_question(home, control):
    home.write(home.settings, {"allow": [f"rm -rf {home.path}", "rm -rf ../project/.."]})
    assert verdict(home, "--", "rm", "-rf", home.path) == verdict(home, "-c", "rm -rf ../project/..") == "ask"
    assert question_about(control, "-c", 'true; rm -rf "$HOME"')["choices"] == ["skip", "run"]


def test_nor_can_one_be_added(home):
    result = home.stile("allow", "add", "rm", "-rf", home.path)
    assert result.status == 125 and "home folder" in result.err and home.read(home.settings) == "{}\n"


@pytest.mark.parametrize("line", ['rm -rf "$HOME"', "rm -rf ~", "rm -rf ${HOME}/*", 'rm -rf "${HOME:?}"',
                                  'rm -rf "$PWD"; rm -rf ~'])
def test_an_agents_own_prompt_has_the_warning(home, line):
    assert "HOME FOLDER" in hook(home, "claude", line).reason


@pytest.mark.parametrize("line, starts", [('rm -rf "$HOME/$UNSET"', False), ("cd && rm -rf *", False),
                                          ('rm -rf "$HOME"', True)])
def test_a_yes_there_covers_the_home_folder_only_after_the_warning(home, line, starts):
    stand_in(home, "rm", "echo the stand-in started")
    assert ("started" in send(home, "claude", line).out) == starts
