"""Showing, listing, verifying and pruning logs that the tests write themselves, from the documented format."""

import fcntl
import hashlib
import json
import os
import time

import pytest

from processes import end_descendants

RUNS = "~/.local/state/stile/runs"
EXIT = {"event": "exit", "status": 0, "outcome": "exited", "where": "inside"}
DAY = 86400


def name(number):
    return f"20260101-120000-{number:06x}"


def execs(pid, ppid, *argv, **more):
    return {"event": "exec", "pid": pid, "ppid": ppid, "path": f"/bin/{argv[0]}", "argv": argv, **more}


def writes(pid, path, op="create", **more):
    return {"event": "write", "pid": pid, "op": op, "path": str(path), **more}


def chain(records):
    lines, digest = [], ""
    for record in records:
        body = json.dumps({"time": "T", **record}, separators=(",", ":"))[:-1]
        digest = hashlib.sha256((digest + body).encode()).hexdigest()
        lines.append(f'{body},"hash":"{digest}"}}\n')
    return lines, digest


def store(home, records=(EXIT,), number=1, sealed=True, age=0, kilobytes=0, **start):
    """Stores a run, and returns the path of its log."""
    project = str(home.project)
    lines, digest = chain([{"event": "start", "version": 1, "run": name(number), "argv": ["make"], "cwd": project,
                            "projects": [project], "audit": "writes", "pid": 1, **start}, *records])
    log = home.write(f"{RUNS}/{name(number)}/log.jsonl", "".join(lines))
    if sealed:
        log.with_name("seal").symlink_to(f"{len(lines)}:{digest}")
    if kilobytes:
        home.write(log.with_name("kept") / "1", os.urandom(512 * kilobytes).hex())
    os.utime(log, (time.time() - age,) * 2)
    return log


def stored(home):
    return sorted(os.listdir(home.expand(RUNS)))


def tree(home):
    return home.stile("log").ok().split("\n\n")[1].splitlines()


def test_the_tree(home):
    stack = [{"function": "main", "module": "/bin/cc", "offset": 16}, {"module": "libc.so", "offset": 255}]
    store(home, [
        execs(10, 2, "make"), writes(11, home.project / "out"), execs(12, 10, "sh"), execs(11, 12, "cc", "a b"),
        execs(14, 13, "ld"), {"event": "novel", "pid": 11}, execs(12, 10, "mv"),
        writes(12, "/tmp/a", "rename", to=str(home.project / "b"), novel=1),
        {"event": "deny", "pid": 11, "op": "open", "path": "/etc/x", "rule": "why", "stack": stack},
        {"event": "question", "id": "q1", "kind": "retry", "argv": ["make"], "reason": "it failed"},
        {"event": "answer", "id": "q1", "choice": "outside", "by": "tty"}, execs(20, 1, "make", where="outside"), EXIT,
    ])
    assert tree(home) == [
        "[10] make",
        "  [12] sh",
        "    [11] cc 'a b'",
        "      create out",
        "      refused: open /etc/x (why)",
        "        at main in /bin/cc+0x10",
        "        at libc.so+0xff",
        "  [13] (forked)",
        "    [14] ld",
        "  [12] mv",
        "    rename /tmp/a -> b",
        "question q1 (retry): make: it failed",
        "  answer q1: outside, by tty",
        "[20] make (outside)",
    ]
    assert home.stile("log").out.endswith(
        "totals: execs 6, changes 2, refusals 1, questions 1\nended T: exited, status 0, inside\n")


def test_a_process_shows_only_its_first_changes(home):
    store(home, [execs(10, 2, "tar"), *(writes(10, f"/tmp/{n}") for n in range(25))])
    assert tree(home)[-2:] == ["  create /tmp/9", "  ... more changes: 15"]
    assert len(home.stile("log", "--event", "write").ok().splitlines()) == 25


def test_a_tree_too_large_for_memory_comes_in_parts(home):
    question = {"event": "question", "id": "q", "stack": [{}] * 32}
    store(home, [execs(10, 2, "make"), *[question] * 4600, writes(10, "/tmp/last")], sealed=False)
    lines = tree(home)
    assert lines.count("question q") == 4600 and lines[-2:] == ["[10] (from above, or forked)", "  create /tmp/last"]


def test_odd_records_are_shown_or_counted(home):
    log = store(home, [execs(10, 2, "a"), execs(11, 12, "b"), execs(12, 11, "c"), execs(13, 13, "d"),
                       {"event": "exec", "argv": 5}, {"event": "deny", "pid": "x", "stack": [1]}, {"event": 7}])
    log.write_text(log.read_text() + "[]\nnonsense\n{")
    result = home.stile("log")
    assert all(f"] {program}\n" in result.ok() for program in "abcd") and "left out: 2" in result.err


def test_text_is_escaped(home):
    odd = "a\x1b[2J\n\u202e\uefff"
    store(home, [execs(10, 2, odd), writes(10, odd), {**EXIT, "outcome": odd[:-1]}], argv=[odd], cwd=odd)
    for args in ([], ["--follow"], ["list", "--all"]):
        out = home.stile("log", *args).ok()
        assert r"a\x1b[2J\n\u202e\xff" in out and out.isascii() and "\x1b" not in out


def test_filters(home):
    src = home.project / "src"
    log = store(home, [execs(10, 2, "mv"), writes(10, src / "gone/a"), writes(10, f"{src}2"),
                       writes(10, "/tmp/a", "rename", to=str(src / "b")), {"event": "novel"}, EXIT])
    lines = log.read_text().splitlines(keepends=True)
    home.expand("link").symlink_to("src")
    for args, numbers in [([], range(7)), (["--event", "exec", "--event", "exit"], [1, 6]),
                          (["--path", "src/"], [2, 4]), (["--path", "./link/gone/"], [2]),
                          (["--path", "src", "--event", "exec"], [])]:
        assert home.stile("log", "--json", *args).ok() == "".join(lines[n] for n in numbers)
    assert home.stile("log", "--path", "/tmp/a").ok() == f"T write    [10] rename /tmp/a -> {src}/b\n"


def test_listing_and_choosing_a_run(home):
    assert home.stile("log", "list").ok() == "" and home.stile("log").status == 125
    store(home, [{**EXIT, "status": 3}, *[writes(10, "/tmp/late")] * 100], 1)
    store(home, [], 2, sealed=False)
    store(home, number=3, projects=["/elsewhere"], cwd="/elsewhere")
    assert [line.split() for line in home.stile("log", "list").ok().splitlines()] == [
        [name(2), "killed", "make"], [name(1), "exited", "3", "make"]]
    everything = map(json.loads, home.stile("log", "list", "--all", "--json").ok().splitlines())
    assert [(run["run"], run.get("status")) for run in everything] == [(name(3), 0), (name(2), None), (name(1), 3)]
    for args, number in [([], 2), ([name(1)], 1), (["000003"], 3)]:
        assert home.stile("log", *args).ok().startswith(f"run {name(number)}: make")


def test_wrong_calls(home):
    store(home)
    store(home, number=0, version=2)
    for args, word in [("nothing", "no run nothing"), ("--event x", "--event takes"), ("list x", "unexpected"),
                       ("--all", "does not go"), ("verify --hash 12", "64"), ("000000", "version 2"),
                       ("verify 000000", "version 2"), ("--path=", "--path"), ("..", "no run")]:
        result = home.stile("log", *args.split())
        assert (result.status, result.out) == (125, "") and word in result.err, args


def test_verify_finds_damage(home):
    log = store(home, [execs(10, 2, "a"), execs(11, 10, "b"), EXIT])
    a, b, c, d = log.read_text().splitlines(keepends=True)
    assert home.stile("log", "verify").ok() == f"ok: run {name(1)}: 4 records, last hash {json.loads(d)['hash']}\n"
    rewritten = chain([{"event": "start"}, EXIT, EXIT, EXIT])[0]
    for lines, record in [([a, b.replace('"a"', '"x"'), c, d], 2), ([a, b, d], 3), ([a, c, b, d], 2), ([b, c, d], 1),
                          ([a, b, c], 4), ([a, b, c, d[:-1]], 4), ([], 1), ([a, "\n", b, c, d], 2),
                          ([a, b, c, d, d], 5), (rewritten, 4)]:
        log.write_text("".join(lines))
        result = home.stile("log", "verify", name(1))
        assert result.status == 1 and f"record {record} " in result.out, lines
    log.unlink()
    assert home.stile("log", "verify", name(1)).status == 1


def test_without_a_seal_only_a_kept_hash_shows_a_cut(home):
    log = store(home, [execs(10, 2, "a"), EXIT], sealed=False)
    hashes = [json.loads(line)["hash"] for line in log.read_text().splitlines()]
    log.write_text(log.read_text()[:-9])
    out = home.stile("log", "verify").ok()
    assert "2 records" in out and "no seal" in out and "unfinished" in out
    assert [home.stile("log", "verify", "--hash", digest).status for digest in hashes] == [0, 0, 1]
    log.with_name("seal").symlink_to("nonsense")
    assert home.stile("log", "verify").status == 1


def test_pruning_by_age_spares_the_newest_the_live_and_what_links_lead_to(home):
    logs = [store(home, number=number, age=days * DAY, kilobytes=1) for number, days in enumerate([15, 15, 13, 15])]
    (logs[0].with_name("kept") / "link").symlink_to(home.documents)
    home.write(logs[0].with_name("kept") / "closed/file").parent.chmod(0)
    home.expand(f"{RUNS}/20250101-120000-000000").symlink_to(home.documents)
    os.utime(home.documents, (0, 0))
    before = home.guarded()
    with open(logs[1], "a") as live:
        fcntl.lockf(live, fcntl.LOCK_EX)
        assert "removed: 1 " in home.stile("log", "prune").ok()
    assert stored(home)[1:] == [name(1), name(2), name(3)] and home.guarded() == before


@pytest.mark.parametrize("limit, left", [(1, [2, 3]), (0.5, [3])])
def test_logs_that_do_not_fit_go_oldest_first(home, limit, left):
    home.write(home.settings, {"history": {"maxMiB": limit}})
    for number, kilobytes in enumerate([1, 400, 400, 400]):
        store(home, [{**EXIT, "padding": "x" * 1024 * kilobytes}], number)
    home.stile("log", "prune").ok()
    assert stored(home) == [name(number) for number in left]


def test_runs_are_as_old_as_their_last_record(home):
    home.write(home.settings, {"history": {"maxMiB": 1}})
    for number, age in enumerate([10, 1000, 100]):
        store(home, [{**EXIT, "padding": "x" * 400_000}], number, age=age)
    home.stile("log", "prune").ok()
    assert stored(home) == [name(0), name(2)]


@pytest.mark.parametrize("age, left", [(DAY - 100, [0, 1, 2]), (DAY + 100, [0, 2])])
def test_a_run_that_is_too_large_by_itself_stays_for_a_day_and_takes_no_other_along(home, age, left):
    home.write(home.settings, {"history": {"maxMiB": 1}})
    for number, kilobytes in enumerate([1, 2000, 1]):
        store(home, [{**EXIT, "padding": "x" * 1024 * kilobytes}], number, age=age)
    home.stile("log", "prune").ok()
    assert stored(home) == [name(number) for number in left]


def test_pruning_makes_no_state_folder(home):
    assert "removed: 0 " in home.stile("log", "prune").ok() and not home.exists("~/.local")


def test_a_run_prunes_when_that_is_due(home):
    def survives(command):
        old = home.expand(f"{RUNS}/{name(1)}")
        if not old.exists():
            store(home, age=15 * DAY)
        home.run(command).ok()
        assert end_descendants(wait=True) == []
        return old.exists()

    assert not survives("true") and survives("true")
    os.utime(home.expand(RUNS).with_name("pruned"), (time.time() - 601,) * 2)
    assert not survives("true")
    home.write(home.settings, {"history": {"maxMiB": 1}})
    home.write("large", "x" * 100_000)
    assert survives("true") and not survives("echo > large")


def test_a_run_can_read_logs_but_not_prune_them(home):
    home.run("true").ok()
    log = store(home, age=15 * DAY)
    result = home.run("stile log verify 000001 && stile log prune")
    assert result.status == 125 and result.out.startswith("ok:") and "inside" in result.err and log.exists()
