"""Sessions: their names, and stile session list, diff, apply and remove."""

import json
import os
import re

import pytest

from harness import python, snapshot

SESSIONS = "~/.local/state/stile/sessions"
IN_SESSION = ("--mode", "container", "--session", "s", "--risky", "run")


def work(home, script):
    return home.run("set -e\n" + script, *IN_SESSION).ok()


def changes(home, name="s"):
    lines = home.stile("session", "diff", name, "--json").ok().splitlines()
    return [(item["change"], os.path.relpath(item["path"], home.project)) for item in map(json.loads, lines)]


def names(home):
    return [json.loads(line)["name"] for line in home.stile("session", "list", "--json").ok().splitlines()]


def apply(home, *words):
    return home.stile("session", "apply", "s", *words)


@pytest.mark.parametrize("name", ["..", "../runs", "a/b", ".hidden", "-x", "a b", "x" * 65])
def test_a_bad_name_is_refused(home, name):
    for result in (home.run("echo ran", "--mode", "container", f"--session={name}"),
                   home.stile("session", "remove", "--", name)):
        assert (result.status, result.out) == (125, "") and "cannot name a session" in result.err


def test_a_session_keeps_its_mode_project_and_version(home):
    work(home, "true")
    assert "is for --mode container" in home.run("true", "--mode", "quarantine", "--session", "s").err
    assert "another project" in home.run("true", *IN_SESSION, cwd="$RO").err
    record = json.loads(home.read(f"{SESSIONS}/s/session.json"))
    for fault, cause in (({"version": 2}, "has format 2"), ({"version": None}, "damaged"), ({"applied": 0}, "damaged")):
        home.write(f"{SESSIONS}/s/session.json", {**record, **fault})
        for result in (home.run("true", *IN_SESSION), apply(home)):
            assert result.status == 125 and cause in result.err
    assert home.stile("session", "list").ok().split() == ["s", "unreadable", "-"]
    home.stile("session", "remove", "s").ok()
    assert names(home) == []


def test_a_live_session_is_compared_but_neither_applied_nor_removed(home):
    job = home.start("echo x > file; echo ready; read line", *IN_SESSION)
    assert job.read_line() == "ready" and changes(home) == [("added", "file")]
    assert home.stile("session", "remove", "s").status == apply(home).status == 125
    job.finish(b"\n").ok()
    apply(home).ok()


def test_diff_leads_with_a_summary_and_takes_paths(home):
    home.write("old")
    work(home, "echo more >> src/main.c; rm old; mkdir modules; touch modules/{1..30} src/new")
    home.prepare("touch src/main.c")

    def diff(*words, **how):
        return home.stile("session", "diff", "s", *words, **how).ok().splitlines()

    assert diff()[:3] == ["session s: 32 added, 1 deleted, 1 modified; 1 changed on the host too",
                          "  in modules/: 31 added, 0 deleted, 0 modified", "added    modules/"]
    assert diff("--stat", "--", "old", "src/new") == ["session s: 1 added, 1 deleted, 0 modified", "deleted  old",
                                                      "added    src/new"]
    assert diff("main.c", cwd="src")[-1] == "+more" and len(diff("--json", "src")) == 2
    assert diff("sr") == ["session s: 0 added, 0 deleted, 0 modified"]


def test_a_session_without_a_name_stays_only_if_it_holds_a_change(home):
    home.run("true", "--mode", "container").ok()
    assert names(home) == []
    name = re.search(r"stile session diff (\S+)", home.run("echo x > new", "--mode", "container").err)[1]
    assert names(home) == [name] and changes(home, name) == [("added", "new")]


def test_diff_and_apply_cover_every_kind_of_change(home):
    home.prepare("mkdir -p gone/deep again/sub; touch gone/deep/file again/{old,sub/old} kind mode same")
    work(home, """
        echo more >> src/main.c; rm -r gone again kind; mkdir -p again/sub kind; echo new > again/new
        chmod 4755 mode; touch same; ln -s src link""")
    assert changes(home) == [
        ("added", "again/new"), ("deleted", "again/old"), ("deleted", "again/sub/old"), ("deleted", "gone/deep/file"),
        ("deleted", "gone/deep"), ("deleted", "gone"), ("deleted", "kind"), ("added", "kind"), ("added", "link"),
        ("modified", "mode"), ("modified", "src/main.c")]
    assert "\n+more\n" in home.stile("session", "diff", "s").ok()
    apply(home, "src").ok()
    assert home.read("src/main.c").endswith("more\n") and home.exists("gone")
    apply(home).ok()
    listing = "find . -name .git -prune -o -printf '%p %y %l\\n' | sort"
    assert home.prepare(listing) == work(home, listing) and changes(home) == []
    assert home.expand("mode").stat().st_mode & 0o7777 == 0o755
    work(home, "echo again >> src/main.c")
    apply(home).ok()
    assert home.read("src/main.c").endswith("more\nagain\n")


@pytest.mark.parametrize("on_host", ["echo host > src/main.c", "rm src/main.c", "echo host > new", "echo host > old"])
def test_apply_refuses_where_the_host_changed(home, on_host):
    home.write("old")
    work(home, "echo more >> src/main.c; echo session | tee new calm; rm old")
    home.prepare(on_host)
    before = snapshot(home.project)
    result = apply(home)
    assert result.status == 1 and "changed on the host" in result.err and snapshot(home.project) == before
    apply(home, "calm").ok()
    apply(home, "--force").ok()
    assert home.read("new") == home.read("calm") == "session\n" and not home.exists("old")


def test_apply_refuses_where_the_host_swapped_a_folder(home):
    home.write("other/main.c", "other\n")
    work(home, "echo more >> src/main.c")
    home.prepare("mv src aside; mv other src")
    assert apply(home).status == 1 and home.read("src/main.c") == "other\n"


def test_a_swap_counts_no_more_once_it_was_overruled(home):
    home.prepare("mkdir -p {top,other}/sub; touch {top,other}/sub/file")
    work(home, "echo one > top/sub/file")
    home.prepare("mv top aside; mv other top")
    assert apply(home).status == 1
    apply(home, "--force").ok()
    work(home, "echo two > top/sub/file")
    apply(home).ok()


def test_read_only_folders_are_applied_as_they_are(home):
    work(home, "mkdir -p cache/module; echo x | tee cache/module/{one,two}; chmod -R a-w cache")
    apply(home).ok()
    assert home.prepare("stat -c %a cache/module cache/module/two") == "555\n444\n" and changes(home) == []
    work(home, "chmod -R u+w cache; rm -r cache")
    apply(home).ok()
    assert not home.exists("cache")


def test_a_change_on_the_heels_of_an_apply_is_a_conflict(home):
    """The clock that stamps files lags by up to a tick, so it takes a few tries to land within one."""
    files = [f"file{number}" for number in range(8)]
    work(home, f"echo first | tee {' '.join(files)}")
    home.prepare(f"for file in {' '.join(files)}; do stile session apply s $file; echo host >> $file; done")
    work(home, f"echo again | tee {' '.join(files)}")
    assert apply(home).err.count("has changed on the host") == len(files)


def test_what_was_applied_follows_the_host_again(home):
    home.write("old")
    work(home, "echo session >> src/main.c; mkdir made; echo x | tee made/file held; rm old")
    apply(home, "src", "made", "old").ok()
    home.prepare("echo host | tee src/main.c made/more")
    assert work(home, "cat src/main.c made/more; echo back > old") == "host\nhost\n"
    assert changes(home) == [("added", "held"), ("added", "old")]
    apply(home).ok()
    assert (home.read("src/main.c"), home.read("old")) == ("host\n", "back\n")


@pytest.mark.root
def test_apply_keeps_owners_and_the_group_bit(home):
    home.prepare("chown -R 77:78 src; chmod g+s src")
    work(home, "echo more >> src/main.c; mkdir src/new")
    apply(home).ok()
    assert home.prepare("stat -c '%u:%g %a' src/main.c src/new") == "77:78 644\n0:78 2755\n"
    work(home, "chown 79 src/main.c src/new")
    assert changes(home) == [("modified", "src/main.c"), ("modified", "src/new")]
    apply(home).ok()
    assert home.prepare("stat -c %u src/main.c src/new") == "79\n79\n"


def test_apply_follows_no_link(home):
    before = home.guarded()
    work(home, f"ln -s {home.documents} door; ln -s {home.documents}/file window")
    apply(home).ok()
    work(home, "rm door window; mkdir door; echo x | tee door/file window")
    apply(home).ok()
    assert home.read("door/file") == home.read("window") == "x\n"
    work(home, "echo x > src/file")
    home.prepare('mv src aside; ln -s "$RO" src')
    assert apply(home).status == 1
    apply(home, "--force").ok()
    assert home.guarded() == before


def test_protected_names_are_applied_only_when_named(home):
    before = home.guarded()
    work(home, "echo x | tee .git/hooks/pre-commit .vscode/tasks.json plain; ln -s src .trae")
    assert "left out" in apply(home).err and home.exists("plain")
    apply(home, ".").ok()
    assert home.guarded() == before
    apply(home, ".vscode").ok()
    assert home.exists(".vscode/tasks.json") and not home.exists(".git/hooks/pre-commit")
    assert apply(home, "absent").status == 125


def test_a_quarantine_is_applied_outside_the_project(home):
    home.run('echo x | tee -a ~/.bashrc "$RO/new"', "--mode", "quarantine", "--session", "s").ok()
    assert changes(home) == [("modified", "../.bashrc"), ("added", "../Documents/new")]
    apply(home, home.documents).ok()
    assert home.read("$RO/new") == "x\n" and home.read("~/.bashrc") == "# profile\n"


def test_a_link_in_a_session_moves_no_mount(home):
    home.run("true", *IN_SESSION).ok()
    home.prepare(f'cd {SESSIONS}/s/home; rmdir project; ln -s "$RO" project')
    result = home.run("echo ran", *IN_SESSION)
    assert (result.status, result.out) == (125, "")


def test_remove_takes_any_tree_and_follows_no_link(home):
    before = home.guarded()
    work(home, f"ln -s {home.documents} link; mkdir -p shut/in; chmod 0 shut/in shut; cd /tmp\n"
         + python("for _ in range(200): os.mkdir('d'); os.chdir('d')"))
    home.stile("session", "remove", "s").ok()
    assert not list(home.expand(SESSIONS).iterdir()) and home.guarded() == before
    assert home.stile("session", "diff", "s").status == 125


def test_a_bare_undo_does_not_pass_over_an_apply(home):
    home.run("touch earlier").ok()
    work(home, "touch applied")
    apply(home).ok()
    result = home.stile("undo")
    assert result.status == 1 and "stile session apply s" in result.err and home.exists("earlier")
