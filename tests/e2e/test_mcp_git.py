"""The git question, and a question with a diff, through stile mcp."""

import pytest

from asking import settings_of
from test_hooks_git import branches
from test_mcp import ASKS, connect_fixture  # noqa: F401


def run_and_answer(client, line, choice):
    """Gives the one question that the line draws, and the facts of its run."""
    call = client.start(line)
    question = client.question()
    client.choose(question, choice)
    return question["params"], client.facts(call)


def test_this_task_lasts_as_long_as_the_server(home, connect):
    client = connect(capabilities=ASKS)
    form, facts = run_and_answer(client, "echo a >> count; git branch a", "this-task")
    field = form["requestedSchema"]["properties"]["choice"]
    assert field["enum"] == ["no", "this-run", "this-task", "always"] and "this-task: this task" in field["description"]
    assert "git branch a" in form["message"] and (facts["status"], home.read("count")) == (0, "a\n")
    assert client.run("git branch b")["status"] == 0
    assert run_and_answer(connect(capabilities=ASKS), "git branch c", "no")[1]["status"] != 0
    assert branches(home) == {"a", "b"} and settings_of(home) == {}


@pytest.mark.parametrize("choice, is_undone", [("this-task", True), ("always", True), ("this-run", False)])
def test_the_model_may_undo_in_the_repository_while_git_may_change_it(home, connect, choice, is_undone):
    client = connect(capabilities=ASKS)
    run_and_answer(client, "git branch a", choice)
    assert branches(home) == {"a"}
    client.text("undo", fails=not is_undone)
    assert branches(home) == (set() if is_undone else {"a"})


def test_with_nobody_to_ask_the_advice_is_a_command_that_works_anywhere(home, connect):
    client = connect()
    facts = client.run("git branch a")
    command = f"stile config set --here --project {home.project} git true"
    assert command in facts["stderr"] and command in facts["denials"][0]["remedy"] and branches(home) == set()
    home.bare(command, cwd="~").ok()
    assert client.run("git branch a")["status"] == 0 and branches(home) == {"a"}


def test_the_form_shows_a_change_to_the_configuration(home, connect):
    client, before = connect("--git", capabilities=ASKS), home.read(".git/config")
    form, facts = run_and_answer(client, "git config core.pager ./mine", "deny")
    assert "pager = ./mine" in form["message"] and facts["status"] != 0 and home.read(".git/config") == before
