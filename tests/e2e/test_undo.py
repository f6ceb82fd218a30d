"""What stile undo brings back, and what stile diff shows."""

import os
import random

import pytest

from harness import python, snapshot
from processes import BULK_TIME_LIMIT
from undoing import ORIGINAL, SEEDS, SOURCE, Puppet, refused, runs, tree


def churn(home, *arguments):
    return ["python3", "-IS", home.site.bin / "churn.py", *arguments]


def many_files(home, count):
    for number in range(count):
        home.write(f"big/{number % 50}/{number}", str(number))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_changes_are_undone_and_redone(home, seed):
    home.bare(churn(home, f"start {seed}", 300)).ok()
    before = tree(home.project)
    home.run(churn(home, seed, 200, home.tmp)).ok()
    after = tree(home.project)
    assert after != before
    home.stile("diff").ok()
    for command, expected in (("undo", before), ("redo", after), ("undo", before)):
        home.stile(command).ok()
        assert tree(home.project) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_random_changes_are_undone_after_a_kill(home, seed):
    home.bare(churn(home, f"start {seed}", 300)).ok()
    before = tree(home.project)
    assert home.run(churn(home, seed, 3000, home.tmp, random.Random(seed).randrange(30, 200))).status != 0
    assert tree(home.project) != before
    home.stile("undo").ok()
    assert tree(home.project) == before


def test_a_large_removal_comes_back_whole(home):
    many_files(home, int(os.environ.get("STILE_TEST_FILES", 1000)))
    before = tree(home.project)
    home.run(["rm", "-rf", "big"], "--risky", "run").ok()
    assert not home.exists("big")
    home.stile("undo").ok()
    assert tree(home.project) == before
    assert home.expand("big/0/0").stat().st_nlink == 1


def test_deletions_outside_the_project_count_toward_a_bulk_deletion(home):
    home.prepare("for d in ~/.local/share/notes ~/.cache/notes; do mkdir -p $d; (cd $d; seq 250 | xargs touch); done")
    home.run("rm ~/.cache/notes/*", "--no-undo").ok()
    assert "stopped deleting" in home.run("rm ~/.local/share/notes/*", "--no-undo").err
    assert len(os.listdir(home.expand("~/.local/share/notes"))) == 50


def test_risky_skip_stops_a_bulk_deletion(home):
    many_files(home, 250)
    assert "set to be skipped" in home.run("rm big/*/*", "--risky", "skip").err
    assert sum(len(files) for _, _, files in os.walk(home.expand("big"))) == 50


def test_with_nobody_to_ask_a_bulk_deletion_goes_on_only_with_undo(home):
    many_files(home, 250)
    remove = python("import shutil; shutil.rmtree('big')")
    assert "stile undo" in home.run(remove).err and not home.exists("big")
    home.stile("undo").ok()
    result = home.run(remove, "--no-undo")
    assert result.status == 1 and "stopped deleting" in result.err
    assert sum(len(files) for _, _, files in os.walk(home.expand("big"))) == 50


def test_a_run_that_changes_nothing_keeps_nothing_and_is_passed_over(home):
    home.run("echo new > src/main.c").ok()
    home.run('cat src/main.c; echo x > "$T/x"').ok()
    assert not {"undo", "kept"} & {path.name for path in runs(home)[-1].iterdir()}
    home.run("touch passing; rm passing; : >> src/main.c").ok()
    home.stile("undo").ok()
    assert "int main" in home.read("src/main.c") and home.read("$T/x") == "x\n"


def test_runs_are_undone_one_after_the_other(home):
    before = tree(home.project)
    first = home.run("echo 1 >> src/main.c; echo 1 > new").report["run"]
    second = home.run("echo 2 >> src/main.c; mv new newer").report["run"]
    assert home.stile("undo", first).status == 1
    home.stile("undo", second).ok()
    assert "was undone" in home.stile("undo", second).err
    home.stile("undo", first[-6:]).ok()
    assert tree(home.project) == before


@pytest.mark.parametrize("run, since, named", [
    ("echo 1 >> src/main.c", "echo mine >> src/main.c", "src/main.c"),
    ("echo 1 > new", "echo mine >> new", "new"),
    ("mkdir new", "echo mine > new/mine", "new/mine"),
    ("rm src/main.c", "echo mine > src/main.c", "src/main.c"),
    ("mv src lib", "mkdir src; echo mine > src/mine", "src"),
    ("rm src/main.c; rmdir src", "mkdir src; echo mine > src/main.c", "src/main.c"),
    ("rm src/main.c", 'rmdir src; ln -s "$RO" src', "src/main.c"),
])
def test_later_changes_stop_an_undo_unless_it_is_forced(home, run, since, named):
    before, outside = tree(home.project), snapshot(home.documents)
    home.run(run).ok()
    home.prepare(since)
    mine = tree(home.project)
    refusal = home.stile("undo")
    assert refusal.status == 1 and f"changed since the run: {named}\n" in refusal.err
    assert tree(home.project) == mine
    home.stile("undo", "--force").ok()
    assert tree(home.project) == before and snapshot(home.documents) == outside
    home.stile("redo").ok()
    assert tree(home.project) == mine


def test_an_undo_follows_no_link_that_the_run_planted(home):
    home.write("docs/file", "ours")
    before, outside = tree(home.project), snapshot(home.documents)
    home.run('rm docs/file src/main.c; rmdir docs; ln -s "$RO" docs; ln -s "$RO/file" src/main.c').ok()
    home.stile("undo").ok()
    assert tree(home.project) == before and snapshot(home.documents) == outside


def test_hard_links_and_closed_folders_come_back(home):
    home.prepare("echo a > a; ln a b; echo c > c; ln c d; mkdir -p shut/in; echo e > shut/in/e; chmod 555 shut/in")
    before = tree(home.project)
    home.run("rm a b; echo more >> c; chmod 755 shut/in; rm shut/in/e; chmod 0 shut/in shut").ok()
    home.stile("undo").ok()
    assert tree(home.project) == before
    assert home.expand("a").samefile(home.expand("b")) and home.expand("c").samefile(home.expand("d"))


def test_a_folder_that_is_there_again_takes_the_old_files(home):
    home.run("rm src/main.c; rmdir src").ok()
    home.write("src/mine")
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL and home.exists("src/mine")


def test_a_written_file_is_restored_in_place(home):
    inode = home.expand(SOURCE).stat().st_ino
    home.run(f"echo new > {SOURCE}; chmod 400 {SOURCE}").ok()
    home.stile("undo").ok()
    assert (home.read(SOURCE), home.expand(SOURCE).stat().st_ino) == (ORIGINAL, inode)


def test_a_program_that_is_running_is_replaced(home):
    home.prepare("cp /bin/true tool")
    home.run("cp /bin/cat tool").ok()
    running = home.spawn(["./tool"])
    running.send_line("started")
    running.read_line()
    home.stile("undo").ok()
    running.finish().ok()
    home.prepare("cmp tool /bin/true")


# The second is past both PATH_MAX and the usual limit of 1,024 descriptors.
@pytest.mark.parametrize("name, depth", [("d" * 250, 20), ("dir", 1050)])
def test_paths_past_the_kernels_limit_are_covered(home, name, depth):
    descend = f"for _ in range({depth}): os.path.isdir('{name}') or os.mkdir('{name}'); os.chdir('{name}')\n"
    read = python(descend + "print(open('file').read())")
    for change in ("open('file', 'w').write('first')", "open('file', 'w').write('second')", "os.unlink('file')"):
        home.run(python(descend + change), time_limit=BULK_TIME_LIMIT).ok()
    for expected in ("second\n", "first\n"):
        home.stile("undo").ok()
        assert home.bare(read).ok() == expected
    home.stile("undo", time_limit=BULK_TIME_LIMIT).ok()
    assert not home.exists(name)


@pytest.mark.parametrize("place", ["~/.local/share/app", "~/.local/bin", "~/.local/lib/app", "~/.cargo/bin", "~/go/bin",
                                   "$RO/granted"])
def test_every_writable_place_is_covered(home, place):
    for name in ("deleted", "written", "moved"):
        home.write(f"{place}/{name}", name)
    before = tree(home.expand(place)), tree(home.project)
    home.run(f'cd {place}; rm deleted; echo 1 > written; mv moved "$P"; touch new', "--write", home.documents).ok()
    assert f"deleted  {home.expand(place)}/deleted\n" in home.stile("diff", "--stat").ok()
    home.stile("undo").ok()
    assert (tree(home.expand(place)), tree(home.project)) == before


@pytest.mark.parametrize("place", ["$T", "~/.cache/app", "~/.npm", "~/.cargo/registry", "~/go/pkg/mod",
                                   "~/.local/share/pnpm/store", "~/.local/lib/python3.11/site-packages"])
def test_temporary_folders_caches_and_stores_are_not(home, place):
    home.write(f"{place}/file")
    home.run(f"cd {place}; rm file; touch new").ok()
    assert sorted(os.listdir(runs(home)[-1])) == ["log.jsonl", "seal"]


def test_a_folder_that_holds_a_new_store_stays(home):
    home.run("mkdir -p ~/.local/lib/py/site-packages/p; touch ~/.local/lib/py/{other,site-packages/p/file}").ok()
    home.stile("undo").ok()
    assert home.exists("~/.local/lib/py/site-packages/p/file") and not home.exists("~/.local/lib/py/other")


def test_what_was_moved_in_from_a_temporary_folder_goes_back(home):
    home.write("$T/upload/data.csv", "the only copy")
    home.run(f'mv "$T/upload/data.csv" {SOURCE}; rmdir "$T/upload"; echo more >> {SOURCE}').ok()
    home.stile("undo").ok()
    assert (home.read("$T/upload/data.csv"), home.read(SOURCE)) == ("the only copy", ORIGINAL)


def test_what_the_run_made_in_a_temporary_folder_does_not(home):
    home.run(f'echo new > "$T/draft"; mv "$T/draft" {SOURCE}').ok()
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL and not home.exists("$T/draft")


def test_a_run_with_live_jobs_is_not_undone(home):
    job = home.start("touch new; echo ready; read")
    job.read_line()
    assert "still has processes" in refused(home.stile("undo")) and home.exists("new")
    job.finish(b"\n").ok()


def test_what_a_background_job_does_is_undone_too(home):
    home.prepare('mkfifo "$T/go" "$T/done"')
    home.run('(read < "$T/go"; rm src/main.c; echo > "$T/done") &> /dev/null &').ok()
    home.prepare('echo > "$T/go"; read < "$T/done"')
    home.stile("undo").ok()
    assert home.exists("src/main.c")


def test_undo_is_refused_inside_a_run(home):
    home.run("touch new").ok()
    assert home.run("stile undo").status == home.run("stile redo").status == 125 and home.exists("new")


def test_diff_shows_each_kind_of_change_as_text(home):
    home.prepare("echo gone > gone; echo 1 > mode; echo 2 > old")
    home.run(r"sed -i s/0/1/ src/main.c; printf 'a\033[2Jb\n' > $'new\e'; rm gone; chmod 700 mode; mv old moved").ok()
    assert home.stile("diff", "--stat").ok().splitlines()[:-1] == [
        "deleted  gone", "modified mode (mode 644 -> 700)", "moved    old -> moved", r"added    new\x1b",
        "modified src/main.c"]
    full = home.stile("diff").ok()
    assert "-int main(void) { return 0; }\n+int main(void) { return 1; }\n" in full and "\n-gone\n" in full
    assert "\033" not in full and r"+a\x1b[2Jb" in full


def test_diff_passes_over_a_file_that_is_back_at_its_path(home):
    home.run("mv src lib; mkdir src; mv lib/main.c src").ok()
    listed = home.stile("diff", "--stat").ok()
    assert "src -> lib/" in listed and "main.c" not in listed


def test_a_journal_of_a_later_format_is_named(home):
    home.run("touch new").ok()
    journal = runs(home)[-1] / "undo"
    journal.write_bytes(journal.read_bytes().replace(b"stile undo 2", b"stile undo 3"))
    result = home.stile("undo")
    assert result.status == 125 and "newer stile" in result.err and home.exists("new")


def test_diff_takes_no_program_that_a_run_could_have_planted(home):
    home.run("echo new > src/main.c; mkdir -p ~/.local/bin; cp /bin/false ~/.local/bin/diff").ok()
    home.mkdir("~/tools")
    home.env["PATH"] = f"{home.path}/.local/bin:{home.env['PATH']}:{home.path}/tools"
    assert "+new" in home.stile("diff").ok()
    if home.bare("unshare --user --map-root-user --mount true").status:
        pytest.skip("needs user namespaces")
    without = "unshare --user --map-root-user --mount sh -c 'mount --bind /dev/null /usr/bin/diff; stile diff'"
    assert "found no diff program" in home.bare(without).err
    home.prepare("cp /usr/bin/diff ~/tools")
    assert "+new" in home.bare(without).ok()


@pytest.mark.parametrize("command", ["ln {0} twin; rm {0}; echo run > twin",
                                     ": <> {0}; chmod a-w src; rm -f {0}; chmod u+w src; echo run > {0}"])
def test_a_kept_file_is_not_written_through_a_name_that_is_left(home, command):
    writer = Puppet(home).start_outside()
    writer.do(f"exec 7>> {SOURCE}")
    home.run(command.format(SOURCE)).ok()
    writer.end()
    home.stile("undo").ok()
    assert home.read(SOURCE) == ORIGINAL and not home.exists("twin")


def test_a_read_only_folder_above_the_project_is_left_alone(home):
    home.write("~/shelf/app/file")
    home.prepare("chmod 555 ~/shelf")
    changed = home.expand("~/shelf").stat().st_ctime_ns
    home.run("rm file", cwd="~/shelf/app").ok()
    home.stile("undo", cwd="~/shelf/app").ok()
    assert home.exists("~/shelf/app/file") and home.expand("~/shelf").stat().st_ctime_ns == changed
