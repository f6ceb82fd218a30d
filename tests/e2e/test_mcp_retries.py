"""Questions in MCP 2026-07-28: the call is answered with the question, and the command waits for the client's retry."""

import contextlib
import json
import os
import re
import signal

import pytest

from asking import SOURCE
from processes import children_of, happens, is_gone
from test_mcp import ASKS, META, STATELESS, connect_fixture, pids_in  # noqa: F401

REMOVAL = "echo once >> count; rm -rf src && echo removed"
# A shell, one of its jobs and a daemon, all of which outlast SIGTERM.
FAMILY = """
    trap '' TERM HUP
    sleep 600 & job=$!
    setsid sh -c 'echo $$ > "$T/far"; exec sleep 600' &
    until [ -s "$T/far" ]; do sleep 0.01; done
    echo $$ $job $(cat "$T/far") > "$T/pids"
"""


class Paused:
    """A call that has been answered with a question."""

    def __init__(self, client, arguments, reply):
        result = reply["result"]
        assert result["resultType"] == "input_required" and "content" not in result, result
        self.client, self.arguments, self.id, self.state = client, arguments, reply["id"], result["requestState"]
        (self.key, request), = result["inputRequests"].items()
        assert request["method"] == "elicitation/create"
        self.form = request["params"]

    def send_retry(self, choice, **changes):
        response = {"action": "accept", "content": {"choice": choice}}
        params = {"name": "run", "arguments": self.arguments, "requestState": self.state,
                  "inputResponses": {self.key: response}}
        return self.client.request("tools/call", **{**params, **changes})

    def retry(self, choice, **changes):
        return self.client.reply_to(self.send_retry(choice, **changes))

    def finish(self, choice, **changes):
        result = self.retry(choice, **changes)["result"]
        assert result["resultType"] == "complete"
        return result["structuredContent"]

    def next(self, choice, **changes):
        return Paused(self.client, self.arguments, self.retry(choice, **changes))

    def is_refused(self, **changes):
        return self.retry("run", **changes)["error"]["code"] == -32602


def pause(client, command, **more):
    return Paused(client, {"command": command, **more}, client.reply_to(client.start(command, **more)))


@contextlib.contextmanager
def held_up(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def answered_by(home, run):
    return [json.loads(line)["by"] for line in home.stile("log", run, "--json", "--event", "answer").ok().splitlines()]


@pytest.fixture
def client(connect):
    """This version has no handshake. The server must have read the settings before a test rewrites them."""
    started = connect(version=STATELESS, capabilities=ASKS)
    assert "result" in started.ask("server/discover")
    return started


def test_the_command_waits_for_the_retry_and_runs_once(home, client):
    paused = pause(client, f"echo before; {REMOVAL}")
    options = paused.form["requestedSchema"]["properties"]["choice"]["oneOf"]
    assert "rm -rf src" in paused.form["message"] and re.search(r"task +mcp-", paused.form["message"])
    assert [each["const"] for each in options] == ["skip", "run", "allowlist", "always"]
    assert client.run("ls src")["stdout"] == "main.c\n"
    assert paused.finish("run")["stdout"] == "before\nremoved\n"
    assert (home.exists("src"), home.read("count")) == (False, "once\n")


def test_only_a_clear_yes_runs_it(home, client):
    for response in [{"action": "decline", "content": {"choice": "run"}}, {"action": "cancel"}, {"action": "accept"},
                     {"action": "accept", "content": {"choice": "outside"}}, "run", None]:
        paused = pause(client, "rm -rf src")
        assert paused.finish("run", inputResponses={paused.key: response})["outcome"] == "skipped"
    assert home.exists(SOURCE)


def test_several_questions_in_a_row(home, client):
    home.prepare("for n in a b c; do mkdir $n; touch $n/file; done")
    first = pause(client, "echo once >> count; rm -rf a; rm -rf b; rm -rf c")
    second = first.next("run")
    assert "rm -rf b" in second.form["message"] and first.is_refused()
    third = second.next("skip")
    assert [each["argv"] for each in third.finish("run")["skipped"]] == [["rm", "-rf", "b"]]
    assert ([name for name in "abc" if home.exists(name)], home.read("count")) == (["b"], "once\n")


def test_a_retry_of_the_whole_command_and_a_run_outside(home, client):
    assert "where" not in pause(client, 'echo b > "$RO/file"').finish("grant")
    assert pause(client, 'echo c > "$RO/new"', outside=True).finish("outside")["where"] == "outside"
    assert (home.read("$RO/file"), home.read("$RO/new")) == ("b\n", "c\n")


def test_two_paused_commands_keep_their_answers_apart(home, client):
    home.write("other/file")
    first, second = pause(client, "rm -rf src"), pause(client, "rm -rf other")
    assert first.is_refused(requestState=second.state)
    assert second.finish("run")["status"] == 0 and first.finish("skip")["outcome"] == "skipped"
    assert home.exists(SOURCE) and not home.exists("other")


def test_the_state_is_good_only_for_its_own_call(home, connect, client):
    paused = pause(client, REMOVAL)
    assert len(paused.state) == 32
    for state in ("", "0" * 32, paused.state[:-1], paused.state + "0", paused.state + "\0x", 7, [paused.state], None):
        assert paused.is_refused(requestState=state)
    for arguments in ({"command": "touch made"}, {"command": REMOVAL, "outside": True}, {}, None):
        assert paused.is_refused(arguments=arguments)
    assert paused.is_refused(name="undo")
    paused.client = connect(version=STATELESS, capabilities=ASKS)
    assert paused.is_refused()
    assert home.exists(SOURCE) and not home.exists("made")
    paused.client = client
    assert paused.finish("run")["stdout"] == "removed\n" and home.read("count") == "once\n"


def test_the_state_is_good_once(home, client):
    paused = pause(client, f"{REMOVAL}; until [ -e go ]; do sleep 0.01; done")
    retry = paused.send_retry("run")
    assert paused.is_refused()
    home.write("go")
    assert client.facts(retry)["status"] == 0
    home.write(SOURCE)
    assert paused.is_refused() and home.exists(SOURCE) and home.read("count") == "once\n"


def test_a_retry_without_the_answer_is_asked_again(home, client):
    first = pause(client, REMOVAL)
    client.send(id=0, result={"action": "accept", "content": {"choice": "run"}})
    again = first.next("run", inputResponses={"other": {"action": "accept", "content": {"choice": "run"}}})
    assert again.form == first.form and first.is_refused() and home.exists(SOURCE)
    assert again.finish("run")["stdout"] == "removed\n" and home.read("count") == "once\n"


def test_an_answer_to_a_withdrawn_question_does_not_go_to_the_next(home, client):
    home.write("other/file")
    first = pause(client, "rm -rf other & until [ -e go ]; do sleep 0.01; done; kill -9 $!; wait; rm -rf src")
    home.write("go")
    assert happens(lambda: home.stile("log", "--json", "--event", "question").ok().count("\n") == 2)
    second = first.next("run")
    assert "rm -rf src" in second.form["message"] and second.finish("skip")["status"] != 0
    assert home.exists(SOURCE) and home.exists("other/file")


def test_a_late_retry_gets_the_result_of_the_safe_answer(home, client):
    home.write(home.settings, {"askTimeout": 0.05})
    paused = pause(client, f"{REMOVAL}; echo $? > status")
    assert happens(lambda: not children_of(client.job.process.pid))
    facts = paused.finish("run")
    assert facts["skipped"][0]["argv"] == ["rm", "-rf", "src"] and "in time" in facts["stderr"] + facts["note"]
    assert (home.exists(SOURCE), home.read("count"), home.read("status")) == (True, "once\n", "126\n")
    assert paused.is_refused()


@pytest.mark.parametrize("rest", ["wait", "exit"])
def test_the_deadline_leaves_no_process(home, client, rest):
    home.write(home.settings, {"askTimeout": 0.05})
    paused = pause(client, f"{FAMILY} rm -rf src; {rest}")
    pids = pids_in(home, "$T/pids")
    assert len(pids) == 3 and happens(lambda: all(map(is_gone, pids)) and not children_of(client.job.process.pid))
    facts = paused.finish("run")
    assert "did not come in time" in facts["note"] and facts["status"] != 0 and home.exists(SOURCE)
    assert "rm -rf src" in client.text("log", run=facts["run"])


@pytest.mark.parametrize("how", ["retry", "cancel", "close"])
def test_nothing_within_the_grace_saves_a_daemon(home, client, how):
    home.write(home.settings, {"askTimeout": 0.05})
    paused = pause(client, """setsid sh -c 'echo $$ > "$T/pid"; exec sleep 600' >/dev/null 2>&1 & rm -rf src; exit""")
    pid, = pids_in(home, "$T/pid")
    assert happens(lambda: not children_of(client.job.process.pid))
    if how == "retry":
        assert "did not come in time" in paused.finish("run")["note"]
    elif how == "cancel":
        client.send(method="notifications/cancelled", params={"requestId": paused.id})
    else:
        client.job.finish().ok()
    assert happens(lambda: is_gone(pid)) and home.exists(SOURCE)


def test_a_lapse_is_put_down_to_the_time(home, client):
    home.write(home.settings, {"askTimeout": 0.05})
    paused = pause(client, "rm -rf src; rm -r src; exit")
    assert happens(lambda: not children_of(client.job.process.pid))
    facts = paused.finish("run")
    assert facts["stderr"].count("no answer came in time") == 2 and "stile watch" not in facts["stderr"]
    assert answered_by(home, facts["run"]) == ["timeout", "timeout"] and home.exists(SOURCE)


def test_putting_a_question_again_does_not_lengthen_its_time(home, client):
    home.write(home.settings, {"askTimeout": 0.3})
    paused = pause(client, "rm -rf src; exit")
    while (reply := paused.retry("run", inputResponses={}))["result"]["resultType"] == "input_required":
        paused = Paused(client, paused.arguments, reply)
    facts = reply["result"]["structuredContent"]
    assert "did not come in time" in facts["note"] and answered_by(home, facts["run"]) == ["timeout"]
    assert home.exists(SOURCE)


def test_an_answer_in_time_lifts_the_deadline(home, client):
    home.write(home.settings, {"askTimeout": 1})
    kept = pause(client, "rm -rf src; until [ -e go ]; do sleep 0.01; done")
    retry = kept.send_retry("skip")
    home.write("other/file")
    pause(client, 'echo $$ > "$T/pid"; rm -rf other; sleep 600')
    assert happens(lambda: is_gone(*pids_in(home, "$T/pid")))
    home.write("go")
    assert client.facts(retry)["status"] == 0


def test_a_client_without_elicitation_is_not_asked(home, connect, client):
    for capabilities in ({}, {"elicitation": {"url": {}}}):
        assert connect(version=STATELESS, capabilities=capabilities).run("rm -rf src")["outcome"] == "skipped"
    home.write("other/file")
    paused = pause(client, "rm -rf other; rm -rf src")
    facts = paused.finish("run", _meta={META + "protocolVersion": STATELESS, META + "clientCapabilities": {}})
    assert facts["skipped"][0]["argv"] == ["rm", "-rf", "src"] and home.exists(SOURCE) and not home.exists("other")


@pytest.mark.parametrize("how", ["cancel", "cancel the retry", "close", "kill"])
def test_a_paused_tree_is_ended(home, client, how):
    paused = pause(client, f"{FAMILY} rm -rf src; wait")
    pids = pids_in(home, "$T/pids")
    assert len(pids) == 3 and not any(map(is_gone, pids))
    if how.startswith("cancel"):
        name = paused.id if how == "cancel" else paused.send_retry("skip")
        client.send(method="notifications/cancelled", params={"requestId": name})
        assert paused.is_refused()
    else:
        if how == "kill":
            client.job.process.kill()
        assert client.job.finish().out == ""
    assert happens(lambda: all(map(is_gone, pids))) and home.exists(SOURCE)


@pytest.mark.parametrize("how", ["SIGTERM", "SIGKILL", "cancel", "close"])
@pytest.mark.parametrize("noise", ["", 'yes & wait $!; : > keep'], ids=["question", "output"])
def test_an_ended_command_does_not_go_on_to_its_next_step(home, connect, how, noise):
    home.write("keep", "data")
    client = connect(version=STATELESS, capabilities=ASKS)
    paused = pause(client, f'echo $$ > "$T/pid"; (rm -rf src; : > keep) & {noise or "wait"}')
    shell, = pids_in(home, "$T/pid")
    monitor, = children_of(client.job.process.pid)
    # However late the monitor acts, the command must have noticed nothing.
    with held_up(monitor):
        if how == "cancel":
            client.send(method="notifications/cancelled", params={"requestId": paused.id})
            assert paused.is_refused()
        elif how == "close":
            client.job.process.stdin.close()
        else:
            client.job.process.send_signal(signal.Signals[how])
            client.job.process.wait()
        home.run("true").ok()
    assert happens(lambda: is_gone(shell) and is_gone(monitor))
    assert home.read("keep") == "data" and home.exists(SOURCE)
    client.job.process.stdin.close()
    client.job.process.stdin = None
    client.job.finish()


def test_cancelling_another_request_with_the_same_id_spares_the_pause(home, client):
    paused = pause(client, REMOVAL)
    client.send(id=paused.id, method="tools/list", params=client.meta)
    client.reply_to(paused.id)
    client.send(method="notifications/cancelled", params={"requestId": paused.id})
    assert paused.finish("run")["stdout"] == "removed\n"


def test_paused_commands_are_bounded(home, client):
    waiting = [pause(client, "rm -rf src") for _ in range(16)]
    facts = client.run("rm -rf src")
    assert facts["outcome"] == "skipped" and "too many" in facts["note"] and home.exists(SOURCE)
    facts = client.run("rm -rf src; rm -r src")
    assert facts["stderr"].count("too many other questions") == 2 and "stile watch" not in facts["stderr"]
    assert answered_by(home, facts["run"]) == ["busy", "busy"] and home.exists(SOURCE)
    waiting[0].finish("skip")
    assert pause(client, "rm -rf src").finish("run")["status"] == 0 and not home.exists("src")


def test_results_that_nobody_comes_for_do_not_fill_the_server(home, client):
    home.write(home.settings, {"askTimeout": 0.01})
    left = []
    while len(left) < 49:
        reply = client.reply_to(client.start("rm -rf src"))
        # On a busy machine the question may be withdrawn before the server has read it.
        if reply["result"]["resultType"] == "input_required":
            left.append(Paused(client, {"command": "rm -rf src"}, reply))
        assert happens(lambda: not children_of(client.job.process.pid))
    assert left[0].is_refused() and left[-1].finish("run")["outcome"] == "skipped" and home.exists(SOURCE)
