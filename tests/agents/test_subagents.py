"""Subagents, and several calls in one reply, in the agents that speak Anthropic's API."""

import json

import pytest

from clients import Claude, Opencode
from mock_model import Model


class Team(Model):
    """`scripts` has a list of batches of calls for each conversation, by a word in its first message."""

    def __init__(self, scripts):
        super().__init__([])
        self.scripts = scripts

    def reply(self, api, request):
        if not request.get("tools"):
            return api.events("aside", None)
        name = next((name for name in self.scripts if name in json.dumps(request["messages"][0])), "main")
        self.seen.update(api.results(request))
        done = sum(message["role"] == "assistant" for message in request["messages"])
        if done >= len(self.scripts[name]):
            return api.events(name, None)
        replies = [api.events(f"{name}_{done}_{i}", call) for i, call in enumerate(self.scripts[name][done])]
        blocks = [{**event, "index": i} for i, events in enumerate(replies) for event in events[1:4]]
        return [replies[0][0], *blocks, *replies[0][4:]]


@pytest.mark.parametrize("client, tool, kind", [(Claude, "Agent", "general-purpose"), (Opencode, "task", "general")])
def test_subagents_are_confined_and_part_of_the_turn(home, client, tool, kind):
    agent = client(home).install_hook()
    readers = [agent.shell(f"grep -c {word} src/main.c") for word in ("main", "void", "absent", "int")]
    scripts = {name: [readers, [agent.shell(f"touch {name}; echo b > $RO/file")],
                      [agent.edit(home.project / f"{name}.txt")]] for name in ("helper_a", "helper_b")}
    helpers = [(tool, {"description": "a part", "prompt": name, "subagent_type": kind, "run_in_background": False})
               for name in scripts]
    with Team({**scripts, "main": [readers, helpers, [agent.shell("touch last")]]}) as model:
        agent.converse([agent.path, *agent.connect(model.url), *agent.unattended])
    made = ["helper_a", "helper_b", "helper_a.txt", "helper_b.txt", "last"]
    assert all(map(home.exists, made)) and home.read("$RO/file") == "keep\n", model.seen
    assert "OUTSIDE" not in str(model.seen)
    task, = map(json.loads, home.stile("task", "list", "--json").ok().splitlines())
    assert (task["turns"], task["runs"], task["edits"]) == (1, 15, 2)
    home.stile("undo", "--task", task["name"], "--turn", "last").ok()
    assert not any(map(home.exists, made))
