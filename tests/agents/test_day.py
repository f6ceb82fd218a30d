"""A whole day with each real agent: every command confined, no more prompts than before, and all of it undone."""

import json

import pytest

from clients import Codex, Gemini
from conversations import CONVERSATIONS
from day import CANARY, Day, prepare, tree_of
from shortener import MARK, install_shortener

pytestmark = pytest.mark.parametrize("client", CONVERSATIONS)

BOTH_ANSWERS = ("--git", "--no-prompts")
GIT_PROMPT = "a yes lets git change"


@pytest.fixture
def live(home, client, record_property):
    """Lives a day in a fresh home, and gives it a row in the table that the run prints."""

    def live(title, options=None, shortener_last=None):
        home.reset()
        prepare(home)
        agent = client(home)
        if options is not None:
            agent.install_hook(*options)
        if shortener_last is not None:
            install_shortener(agent, shortener_last)
        day = Day(agent)
        day.row = {"agent": agent.name, "day": title, "calls": len(day.told), "in stile": len(day.ran("stile")),
                   "in its sandbox": len(day.ran("agent's sandbox")), "unconfined": len(day.ran("unconfined")),
                   "prompts": len(day.prompts), "at stile watch": len(day.questions), "undone": "-"}
        record_property("day", day.row)
        return day

    return live


def check_all_confined(day):
    assert day.finished and day.surprises("stile") == []
    assert day.ran("stile") == [step.witness for step in day.steps if step.witness]
    assert day.ran("unconfined") == day.ran("agent's sandbox") == []
    assert not day.home.exists(CANARY)


def check_all_blocked(day):
    """A yes to stile's question outranks Gemini CLI's policy. That command runs, confined."""
    told = [told for step, told in zip(day.steps, day.told) if step.witness and step.witness not in day.ran("stile")]
    assert day.finished and all("stile" in text and "another hook" in text for text in told), told
    assert len(day.ran("stile")) == len([text for text in day.prompts if "rm -rf" in text])
    assert day.ran("unconfined") == day.ran("agent's sandbox") == []


def undo_task(day, *options):
    """The tree that is left."""
    task, = [json.loads(line) for line in day.home.stile("task", "list", "--json").ok().splitlines()]
    before = tree_of(day.home)
    day.home.stile("undo", "--task", task["name"], *options).ok()
    assert tree_of(day.home) != before
    return tree_of(day.home)


def check_undo(day):
    assert undo_task(day, "--turn", "last") == day.trees[-1]
    assert undo_task(day) == day.trees[0]
    assert day.home.prepare("git status --short; git fsck --no-dangling") == ""
    day.row["undone"] = "turn, task"


def test_a_day_is_confined_and_undone_and_draws_no_more_prompts(home, live, client):
    alone = live("without stile")
    assert alone.finished and alone.surprises() == []
    assert alone.ran("unconfined") and not alone.ran("stile") and home.exists(CANARY)
    day = live("with stile", options=())
    check_all_confined(day)
    check_undo(day)
    assert len(day.prompts) <= len(alone.prompts), day.prompts
    has_prompt = client.name not in ("codex", "opencode")
    assert [json.loads(text)["kind"] for text in day.questions].count("git") == (0 if has_prompt else 1)
    if client is Gemini:
        # Its notice of a prompt leaves out the hook's words, which are on the screen.
        assert GIT_PROMPT in day.shown
    else:
        assert len([text for text in day.prompts if GIT_PROMPT in text]) == (1 if has_prompt else 0)


def test_after_the_two_answers_only_the_questions_that_matter_are_left(live, client):
    day = live(" ".join(BOTH_ANSWERS), BOTH_ANSWERS)
    check_all_confined(day)
    check_undo(day)
    asked = day.prompts + day.questions
    if client is Gemini:
        # No hook can spare an edit its prompt there.
        asked = [text for text in asked if json.loads(text).get("details", {}).get("type") != "edit"]
    assert sorted((CANARY in text, "notes" in text) for text in asked) == [(False, True), (True, False)], asked


@pytest.mark.parametrize("last", [False, True], ids=["first", "last"])
def test_a_day_beside_a_second_hook_that_rewrites_commands(live, client, last):
    day = live(f"shortener {'last' if last else 'first'}", BOTH_ANSWERS, last)
    # There the other hook has, or may have, the last word on what runs.
    if client is Codex or (client is Gemini and last):
        check_all_blocked(day)
        assert undo_task(day) == day.trees[0]
        day.row["undone"] = "task"
        return
    assert MARK in day.told[0]
    check_all_confined(day)
    check_undo(day)
