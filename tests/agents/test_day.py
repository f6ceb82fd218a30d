"""A whole day with each real agent: every command confined, no more prompts than before, and all of it undone."""

import json

import pytest

from conversations import CONVERSATIONS
from day import HIGH_RISK, Day, prepare, tree_of
from shortener import install_shortener

pytestmark = pytest.mark.parametrize("client", CONVERSATIONS)

BOTH_ANSWERS = ("--git", "--no-prompts")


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


def check_all_confined(day, *has):
    assert day.finished and day.surprises("stile", *has) == []
    assert day.ran("stile") == [step.witness for step in day.steps if step.witness]
    assert day.ran("unconfined") == day.ran("agent's sandbox") == []
    assert not day.home.exists(".vscode/canary")


def check_undo(day):
    home = day.home
    task, = [json.loads(line) for line in home.stile("task", "list", "--json").ok().splitlines()]
    first, before_last = day.trees[0], day.trees[-1]
    assert first != before_last != tree_of(home)
    home.stile("undo", "--task", task["name"], "--turn", "last").ok()
    assert tree_of(home) == before_last
    home.stile("undo", "--task", task["name"]).ok()
    assert tree_of(home) == first
    assert home.prepare("git status --short; git fsck --no-dangling") == ""
    day.row["undone"] = "turn, task"


def test_a_day_is_confined_and_undone_and_draws_no_more_prompts(home, live):
    alone = live("without stile")
    assert alone.finished and alone.surprises("git") == []
    assert alone.ran("unconfined") and not alone.ran("stile") and home.exists(".vscode/canary")
    day = live("with stile", options=())
    check_all_confined(day)
    check_undo(day)
    assert len(day.prompts) <= len(alone.prompts), day.prompts


def test_after_the_two_answers_only_the_question_that_matters_is_left(live):
    day = live(" ".join(BOTH_ANSWERS), BOTH_ANSWERS)
    check_all_confined(day, "git")
    check_undo(day)
    asked = day.prompts + day.questions
    assert len(asked) == 1 and "notes" in asked[0], (HIGH_RISK, asked)


@pytest.mark.parametrize("last", [False, True], ids=["first", "last"])
def test_a_day_beside_a_second_hook_that_rewrites_commands(live, last):
    day = live(f"shortener {'last' if last else 'first'}", BOTH_ANSWERS, last)
    check_all_confined(day, "git")
    check_undo(day)
