"""The `host` question of --net ask, how long its answers hold, and what the user and a model are told of a refusal."""

import json
import re
import shlex

import pytest

from asking import control_fixture, person_fixture, settings_of, user_fixture, wait_for_pending  # noqa: F401
from hooking import send
from netlab import BAD4, GOOD4, lab_fixture  # noqa: F401
from test_mcp import ASKS, connect_fixture  # noqa: F401

pytestmark = pytest.mark.usefixtures("lab")
ASK = ("--net", "ask")
# It has one address, so a refusal is one call.
HOST = "four.good.test"


def reach(host=HOST, port=80):
    return f": <> /dev/tcp/{host}/{port}"


def records(home, event):
    return [json.loads(line) for line in home.stile("log", "--json", "--event", event).ok().splitlines()]


def test_a_yes_is_for_all_ports_of_one_host_in_one_run(home, lab, user):
    user.start(f"{reach()} && {reach(port=8080)}", *ASK)
    assert user.expect("host") == ["deny", "this-run", "always"]
    assert not lab.reached()
    user.choose("this-run")
    user.finish().ok()
    assert lab.reached() == {(GOOD4, 80), (GOOD4, 8080)}
    assert [(record["host"], record["port"]) for record in records(home, "question")] == [(HOST, 80)]
    assert home.stile("log", "--hosts").ok() == f"{HOST}  reached on ports 80, 8080 in 1 run\n"
    assert home.run(reach(), *ASK).status != 0


@pytest.mark.parametrize("language, rows", [("C", ("host", "port")), ("zh_CN.UTF-8", ("主机", "端口"))])
def test_the_prompt_names_the_host_and_the_port(home, person, language, rows):
    home.env["LC_ALL"] = language
    person.start(reach(), *ASK)
    person.answer("host", "deny")
    assert re.search(rf"{rows[0]} +{HOST}\s+{rows[1]} +80\s", person.prompt), person.prompt
    assert ("it wants" in person.prompt) == (language == "C")
    person.finish()


def test_a_no_is_asked_for_once_and_draws_no_retry(home, lab, control):
    control.start(f"{reach()}; {reach(port=8080)}; {reach(BAD4)}", *ASK)
    for host in HOST, BAD4:
        control.answer("host", "deny")
        assert (control.question["host"], control.question["port"]) == (host, 80)
    result = control.finish()
    assert result.status != 0 and "the user said no" in result.err and "have the user answer" not in result.err
    assert not lab.reached() and not lab.looked_up()


def test_always_saves_the_host(home, control):
    control.start(reach(), *ASK)
    control.answer("host", "always")
    control.finish().ok()
    assert settings_of(home) == {"network": {"allow": [HOST]}}
    home.run(reach(port=8080), *ASK).ok()
    home.run(reach("bad.test")).ok()


def test_this_task_reaches_a_job_that_was_already_running_and_no_other_task(home, control):
    job = home.start(f"{reach()}; echo $?; read; {reach()}; echo $?", *ASK, "--task", "one")
    assert job.read_numbers() == [1]
    control.start(reach(), *ASK, "--task", "one")
    control.answer("host", "this-task")
    control.finish().ok()
    job.send_line()
    assert job.read_numbers() == [0]
    job.finish()
    home.run(reach(), *ASK, "--task", "one").ok()
    for line, options in [(reach(), ("--task", "two")), (reach(), ()), (reach("twin.test"), ("--task", "one")),
                          (reach(), ("--task", "one", "--deny-host", HOST))]:
        assert home.run(line, *ASK, *options).status != 0, options
    assert "network" not in settings_of(home)


def test_this_task_settles_the_question_that_a_parallel_command_has_open(home, control):
    job = home.start(reach(GOOD4), *ASK, "--task", "one", "--ask", "queue")
    wait_for_pending(home)
    control.start(reach(GOOD4), *ASK, "--task", "one")
    control.answer("host", "this-task")
    control.finish().ok()
    result = job.finish()
    assert (result.status, result.denials) == (0, [])
    assert home.stile("pending", "--json").ok() == ""


def test_no_answer_outlasts_a_run_in_an_isolated_mode(home, control):
    if home.run("true", "--mode", "quarantine").status == 125:
        pytest.skip("needs user namespaces")
    control.start(reach(), *ASK, "--mode", "quarantine", "--task", "one")
    assert control.expect("host") == ["deny", "this-run"]
    control.choose("this-run")
    control.finish().ok()


def test_the_queue_shows_the_host(home):
    job = home.start(reach(), *ASK, "--ask", "queue")
    question, = wait_for_pending(home)
    assert (question["kind"], question["host"], question["port"]) == ("host", HOST, 80)
    assert re.search(rf"host +{HOST}\n", home.stile("pending").ok())
    home.stile("answer", question["id"], "this-run").ok()
    job.finish().ok()


def test_the_server_asks_and_lists_the_hosts_of_its_task(home, connect):
    home.write(home.settings, {"net": "ask"})
    client = connect(capabilities=ASKS)
    call = client.start(reach())
    request = client.question()
    assert re.search(rf"host +{HOST}\n", request["params"]["message"])
    client.choose(request, "this-task")
    assert client.facts(call)["status"] == 0
    assert client.run(reach())["status"] == 0
    assert client.text("log", task="current", hosts=True) == f"{HOST}  reached on port 80 in 2 runs\n"
    denial, = connect().run(reach())["denials"]
    assert (denial["op"], denial["path"], denial["host"], denial["port"]) == ("connect", f"{HOST}:80", HOST, 80)


def test_behind_a_hook_the_model_learns_the_host_and_the_ways_on(home):
    home.write(home.settings, {"net": "ask"})
    err = send(home, "claude", reach()).err
    assert re.search(f"could not connect to {HOST}:80: .*nobody to ask", err), err
    assert "`stile watch`" in err and "which host" in err and "temporary folder" not in err
    home.bare(re.search("the user can run: (.*)", err)[1], cwd="/").ok()
    send(home, "claude", reach()).ok()


def test_refused_hosts_share_one_piece_of_advice_and_one_retry(home, lab, control):
    line = f"{reach('bad.test')}; a=$?; {reach(port=8080)}; b=$?; {reach(BAD4)} && [ $a$b = 00 ]"
    control.start(line, "--allow-host", f"{HOST}:80")
    control.expect("retry")
    rules = ["bad.test", f"{HOST}:8080", BAD4]
    assert control.question["denials"] == ["lookup bad.test", f"connect {HOST}:8080", f"connect {BAD4}:80"]
    assert control.question["grant"] == [f"--allow-host {rule}" for rule in rules]
    assert not lab.reached()
    control.choose("grant")
    result = control.finish()
    result.ok()
    advised, = re.findall("run again with (.*)", result.err)
    assert shlex.split(advised) == [word for rule in rules for word in ("--allow-host", rule)]
    assert "could not look up bad.test (and 1 more like it)" in result.err
    expected = [("bad.test", None), (HOST, 8080), (BAD4, 80)]
    for denials in result.report["denials"], records(home, "deny"):
        assert list(dict.fromkeys((denial["host"], denial.get("port")) for denial in denials)) == expected


def test_a_connection_is_no_change(home):
    home.run("echo new > file").ok()
    home.run(reach(), "--allow-host", HOST).ok()
    assert [record["host"] for record in records(home, "write")] == [HOST]
    assert [json.loads(line)["changes"] for line in home.stile("log", "list", "--json").ok().splitlines()] == [0, 1]
    assert len(home.stile("log", "list", "--path", "/").ok().splitlines()) == 1
    home.stile("undo").ok()
    assert not home.exists("file")


def test_a_secret_in_a_name_is_masked(home):
    home.env["API_TOKEN"] = "0123456789abcDEF"
    home.run(reach("$API_TOKEN.test"), "--allow-host", HOST)
    assert {record["host"] for record in records(home, "deny")} == {"***.test"}
    assert "0123456789" not in home.stile("log", "--json").ok()
