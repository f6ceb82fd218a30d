"""Tasks and turns, and the ranges and paths of `stile log`."""

import json
import os
import time

import pytest

from editing import claude_write
from undoing import DAY, RUNS, Puppet, limit, runs


def objects(home, *words, **how):
    return [json.loads(line) for line in home.stile(*words, "--json", **how).ok().splitlines()]


def listed(home, *options, **how):
    """The last word of each run's command, newest first."""
    return [run["argv"][-1].split()[-1] for run in objects(home, "log", "list", *options, **how)]


def act(home, label, task, turn=None, line="true", **how):
    options = ["--task", task, *(["--turn", turn] if turn else [])]
    return home.run(f"{line} # {label}", *options, **how).report["run"]


def backdate(home, run, moment):
    """Gives a stored run the name of one that started then."""
    name = time.strftime("%Y%m%d-%H%M%S-", time.gmtime(moment)) + run[-6:]
    (home.expand(RUNS) / run).rename(home.expand(RUNS) / name)
    os.utime(home.expand(RUNS) / name / "log.jsonl", (moment, moment))
    return name


def test_two_tasks_stay_apart_and_number_their_turns(home):
    for label, task, turn in [("a1", "alpha", "x"), ("b1", "beta", "x"), ("a2", "alpha", "x"), ("a3", "alpha", None),
                              ("a4", "alpha", None), ("b2", "beta", "w"), ("a5", "alpha", "y"), ("a6", "alpha", "x")]:
        act(home, label, task, turn)
    home.run("true # none").ok()
    tasks = objects(home, "task", "list")
    assert [(task["name"], task["turns"], task["runs"], task["edits"]) for task in tasks] == [("alpha", 4, 6, 0),
                                                                                              ("beta", 2, 2, 0)]
    assert [run["turn"] for run in objects(home, "log", "list", "--task", "al")] == [1, 4, 3, 2, 1, 1]
    assert listed(home, "--task", "alpha", "--turn", "1") == ["a6", "a2", "a1"]
    assert listed(home, "--task", "b", "--turn", "last") == ["b2"]
    assert "[beta turn 2]" in home.stile("log", "list").ok()
    assert home.stile("task", "list").ok().splitlines()[0].endswith("4 turns, 6 runs, 0 edits")


def test_an_exact_name_wins_and_an_ambiguous_one_is_refused(home):
    for name in ("fix", "fix-a", "fix-b"):
        act(home, name, name)
    assert listed(home, "--task", "fix") == ["fix"]
    result = home.stile("undo", "--task", "fix-")
    assert result.status == 125 and "fix-a" in result.err and "fix-b" in result.err


@pytest.mark.parametrize("words, hint", [
    ("log --turn 1", "needs --task"), ("log --task a --turn 0", "from 1"), ("diff --task a --turn 2", "no turn 2"),
    ("undo --task a --turn 99999999999", "from 1"), ("undo --task=", "needs a name"), ("log --task z", "no task z"),
    ("undo --since soon", "30m"), ("undo --since 30", "30m"), ("undo --since 2026-02-30", "30m"),
    ("undo --since 25:00", "30m"), ("undo --since abc123", "no run"), ("undo --task a f", "put --"),
    ("diff one two", "put --"), ("log --task a --follow", "one run"), ("task", "list"), ("task list x", "unexpected"),
    ("undo --task a --", "no path"), ("undo --task b --task a", "only once"), ("stop --port 1 --port 2", "only once"),
])
def test_wrong_calls(home, words, hint):
    act(home, "a", "a", line="touch f")
    result = home.stile(*words.split())
    assert (result.status, result.out) == (125, "") and hint in result.err
    assert home.exists("f")


def test_a_name_stays_text(home):
    act(home, "a", "evil\x1b[2J\nname", line="touch f")
    for words in (["task", "list"], ["log", "list"], ["log"], ["log", "--task", "evil"], ["diff", "--task", "evil"],
                  ["undo", "--task", "evil"], ["redo"]):
        out = home.stile(*words).ok()
        assert "evil\\x1b" in out and "\x1b" not in out, words


def test_a_task_is_followed_into_work_trees_and_other_projects(home):
    home.prepare("git worktree add -q .claude/worktrees/x; git worktree add -q ~/beside; git init -q ~/other; "
                 "git init -q ~/stranger")
    act(home, "inner", "t", line="touch made", cwd=".claude/worktrees/x")
    act(home, "beside", "t", line="touch made", cwd="~/beside")
    act(home, "other", "t", line="touch made", cwd="~/other")
    assert listed(home) == listed(home, cwd="~/beside") == ["beside", "inner"]
    assert f"(in {home.path}/beside)" in home.stile("log", "list").ok()
    assert listed(home, "--task", "t") == listed(home, "--task", "t", cwd="~/other") == ["other", "beside", "inner"]
    assert objects(home, "task", "list", cwd="~/stranger") == []
    assert len(objects(home, "task", "list", "--all", cwd="~/stranger")) == 1
    assert "no run in this project" in home.stile("undo", "--task", "t", cwd="~/stranger").err
    assert home.stile("undo", "--since", "1h").status == 1
    home.stile("undo", "--task", "t").ok()
    assert not any(home.exists(f"{folder}/made") for folder in (".claude/worktrees/x", "~/beside", "~/other"))
    home.prepare("git worktree remove .claude/worktrees/x")
    assert "inner" in listed(home)


def test_turns_keep_their_numbers_when_runs_are_pruned(home):
    backdate(home, act(home, "old", "t", "one", "touch old"), time.time() - 30 * DAY)
    act(home, "new", "t", "two", "touch new")
    limit(home, maxDays=14)
    home.stile("log", "prune").ok()
    assert [run["turn"] for run in objects(home, "log", "list", "--task", "t")] == [2]
    result = home.stile("undo", "--task", "t")
    assert result.status == 1 and "was pruned" in result.err and home.exists("new")
    home.stile("undo", "--task", "t", "--turn", "2").ok()
    result = home.stile("undo", "--task", "t", "--turn", "last")
    assert result.status == 1 and "was pruned" in result.err
    assert home.exists("old") and not home.exists("new")


def test_each_way_to_write_a_time(home):
    now = time.time()
    # A zone in which it is about noon, and one that is never UTC.
    hours = (12 - time.gmtime(now).tm_hour) or 1
    home.env["TZ"] = f"ZONE{-hours:+}"
    names = {label: backdate(home, act(home, label, "t"), now - age)
             for label, age in [("days", 3 * DAY), ("yesterday", DAY - 3600), ("hours", 3 * 3600), ("minutes", 600)]}

    def local(form, age):
        return time.strftime(form, time.gmtime(now - age + hours * 3600))

    for when, count in [("90s", 0), ("30m", 1), ("2h", 1), ("2h90m", 2), ("2d", 3), ("1w", 4), ("today", 2),
                        ("yesterday", 3), (local("%H:%M", 3600), 1), (local("%H:%M:%S", 4 * 3600), 2),
                        (local("%H:%M", -1800), 3), (local("%Y-%m-%d", DAY), 3), (local("%Y-%m-%d %H:%M", 3600), 1),
                        (local("%Y-%m-%dT%H:%M:%S", 3 * 3600), 2), (local(f"%Y-%m-%dT%H:%M{hours:+03}:00", 3600), 1),
                        (time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(now - 660)), 1),
                        (names["hours"], 2), (names["yesterday"][-6:], 3)]:
        assert listed(home, "--since", when) == ["minutes", "hours", "yesterday", "days"][:count], when


def test_the_list_marks_changes_refusals_and_live_runs(home):
    def marks():
        return [line[37:43].strip() for line in home.stile("log", "list").ok().splitlines()]

    home.run("true").ok()
    home.run("touch a b").ok()
    home.run('touch "$RO/x"')
    job = Puppet(home).start_in_background()
    assert marks() == ["&", "!", "*", ""]
    assert [(run["changes"], run["refusals"], run["live"]) for run in objects(home, "log", "list")] == [
        (0, 0, True), (0, 1, False), (2, 0, False), (0, 0, False)]
    job.end()
    home.stile("undo", "--", "a").ok()
    assert marks()[-2] == "p"
    home.stile("undo").ok()
    assert marks()[-2] == "u" and objects(home, "log", "list")[-2]["undone"] == "all"


def test_which_command_changed_this_file(home):
    home.prepare("mkdir -p lib/deep; touch lib/deep/x doomed; git init -q ~/other")
    for line in ["echo >> src/main.c # wrote", ": <> src/main.c; cat doomed # opened", "rm doomed # deleted",
                 "mv lib pkg # moved", "touch src/main.cc # beside", "mkdir -p many/{1..300}; touch many/7/f # many"]:
        home.run(line).ok()
    home.run("echo >> $P/src/main.c # foreign", "--write", home.project / "src", cwd="~/other").ok()
    for path, expected in [("src/main.c", "foreign wrote"), ("src", "foreign beside wrote"), ("doomed", "deleted"),
                           ("lib/deep/x", "moved"), ("pkg/deep/", "moved"), ("many/7/f", "many"), ("many/8/f", ""),
                           ("nothing", ""), (home.project / "pkg", "moved")]:
        assert listed(home, "--path", path) == expected.split(), path
    assert listed(home, "--path", "../doomed", "--path", "main.cc", cwd="src") == ["beside", "deleted"]
    home.prepare("mv $P ~/renamed")
    assert listed(home, "--path", "doomed", cwd="~/renamed") == ["deleted"]


def test_the_log_of_a_range_is_one_timeline(home):
    first = act(home, "first", "t", "x", "touch made")
    act(home, "bystander", "u", line='touch "$RO/u"')
    second = act(home, "second", "t", "y", 'touch "$RO/t"')
    out = home.stile("log", "--task", "t").ok()
    places = [out.index(text) for text in ("turn 1 of task t", first, "changed: made", "turn 2 of task t", second)]
    assert places == sorted(places) and "bystander" not in out
    stored = "".join((home.expand(RUNS) / run / "log.jsonl").read_text() for run in (first, second))
    assert home.stile("log", "--task", "t", "--json").ok() == stored
    assert [(record["run"], record["path"]) for record in objects(home, "log", "--task", "t", "--event", "deny")] == [
        (second, f"{home.documents}/t")]
    assert second[-6:] in home.stile("log", "--since", first, "--path", home.documents / "t").ok()


class TestIndex:
    COUNT = 40

    @pytest.fixture(name="index")
    def index_fixture(self, home):
        home.prepare(f"for i in $(seq {self.COUNT}); do stile run --task t -c \"echo > f$i # $i\"; done")
        self.expected = home.stile("log", "list").ok()
        index = home.expand("~/.local/state/stile/runs.index")
        assert index.read_bytes().startswith(b"stile index 1\n") and len(self.expected.splitlines()) == self.COUNT
        return index

    def test_it_spares_reading_the_runs(self, home, index):
        (runs(home)[0] / "log.jsonl").unlink()
        assert home.stile("log", "list").ok() == self.expected

    def test_damage_changes_no_answer(self, home, index):
        whole = index.read_bytes()
        for damaged in (b"", whole[:len(whole) // 2], whole.replace(b"echo", b"ECHO"), os.urandom(len(whole)),
                        whole.replace(b"index 1", b"index 2"), whole[:16] + b"\xff" * 4096, whole + whole[16:]):
            index.write_bytes(damaged)
            assert home.stile("log", "list").ok() == self.expected
            assert listed(home, "--path", "f7") == ["7"]
        index.write_bytes(whole.replace(b"echo", b"ECHO"))
        home.stile("task", "list").ok()
        assert index.read_bytes() == whole

    def test_it_follows_runs_that_come_and_go(self, home, index):
        home.prepare(f"rm -r {runs(home)[-1]} {runs(home)[3]}")
        act(home, "new", "t", line="echo > f4")
        assert listed(home, "--path", "f4") == ["new"]
        assert objects(home, "task", "list")[0]["runs"] == self.COUNT - 1
        home.stile("undo").ok()
        home.stile("undo").ok()
        assert home.exists(f"f{self.COUNT}") and not home.exists(f"f{self.COUNT - 1}")

    def test_a_reader_inside_a_run_writes_nothing(self, home, index):
        index.unlink()
        result = home.run("stile task list --json; stile diff --task t --turn 3 --stat")
        assert '"turns":40' in result.ok() and "added    f3\n" in result.out
        assert not result.denials and not index.exists()


def test_a_work_tree_in_the_project_has_the_runs_that_were_started_in_it(home):
    inner = ".claude/worktrees/x"
    home.prepare(f"git worktree add -q {inner}")
    home.run("touch made", "--project", home.project, cwd=inner).ok()
    home.run("touch outer").ok()
    for words in ([], ["--since", "1h"], ["--", "made"]):
        assert [change["path"] for change in map(json.loads, home.stile("diff", "--json", *words, cwd=inner).ok()
                                                 .splitlines())] == [str(home.expand(f"{inner}/made"))]
        home.stile("undo", *words, cwd=inner).ok()
        assert not home.exists(f"{inner}/made") and home.exists("outer")
        home.stile("redo", cwd=inner).ok()
        assert home.exists(f"{inner}/made")


def test_the_log_of_an_edit_names_its_tool(home):
    claude_write(home, "new").make("echo 1 > new")
    assert "\nWrite\n  create" in home.stile("log").ok()
    claude_write(home, ".git/config").verdict()
    assert "edit refused" in home.stile("log", "list").ok()
    claude_write(home, "~/.bashrc").verdict()
    assert "edit asked" in home.stile("log", "list").ok()
