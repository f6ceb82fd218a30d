"""stile undo and stile diff."""

import fcntl
import os
import random
import stat
import subprocess

import pytest

from harness import give_to_user, python, snapshot

SEEDS = range(int(os.environ.get("STILE_TEST_SEED", 0)), int(os.environ.get("STILE_TEST_ROUNDS", 6)))


def tree(top):
    """What an undo promises to bring back."""
    found = {}
    for folder, folders, files in os.walk(top):
        for path in [os.path.join(folder, name) for name in folders + files]:
            st = os.lstat(path)
            found[path] = [st.st_mode, st.st_uid]
            if stat.S_ISLNK(st.st_mode):
                found[path].append(os.readlink(path))
            elif stat.S_ISREG(st.st_mode):
                with open(path, "rb") as file:
                    found[path] += [file.read(), st.st_mtime_ns]
    return found


def churn(home, *arguments):
    return ["python3", "-IS", home.site.bin / "churn.py", *arguments]


def many_files(home, count):
    for number in range(count):
        home.write(f"big/{number % 50}/{number}", str(number))


def runs(home):
    return sorted(home.expand("~/.local/state/stile/runs").iterdir())


@pytest.fixture
def small_disk(home):
    """The state folder, on a file system of its own that holds 256 kB."""
    state = home.mkdir("~/.local/state")
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "none", state], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    give_to_user(state)
    yield state
    subprocess.run(["umount", "--lazy", state], check=True)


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
    home.stile("undo").ok()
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


def test_a_file_past_the_size_limit_is_listed_and_left(home):
    home.write(home.settings, {"history": {"maxFileMiB": 0.01}})
    for name in ("written", "deleted"):
        home.write(name, "x" * 20000)
    result = home.run("echo short > written; rm deleted; echo 1 > src/main.c")
    assert result.status == 0 and "could not keep 1 " in result.err and "maxFileMiB" in result.err
    assert "could not be kept" in home.stile("diff").ok()
    undone = home.stile("undo")
    assert undone.status == 1 and "could not be kept: written\n" in undone.err
    assert (home.read("written"), home.read("deleted")) == ("short\n", "x" * 20000)
    assert "int main" in home.read("src/main.c")


def test_a_file_that_was_not_kept_stays_in_a_folder_that_came_back(home):
    home.write(home.settings, {"history": {"maxFileMiB": 0.01}})
    for name in ("data/in/large", "data/in/larger"):
        home.write(name, "x" * 20000)
    home.write("data/in/small", "old")
    before = tree(home.project)
    home.run('mv data "$T"; echo new | tee "$T"/data/in/{small,added}; mv "$T/data" .').ok()
    after = tree(home.project)
    undone = home.stile("undo")
    assert undone.status == 1 and "could not be kept: data/in/large\n" in undone.err and "undid part of" in undone.out
    assert tree(home.project) == before
    home.stile("undo").ok()
    assert tree(home.project) == after


@pytest.mark.user
def test_a_folder_that_left_unread_is_named(home):
    home.run('chmod 300 src; mv src "$T"').ok()
    assert "not kept src\n" in home.stile("diff").ok()
    undone = home.stile("undo")
    assert undone.status == 1 and "could not be kept: src\n" in undone.err


def test_a_loss_at_a_very_long_path_is_not_passed_over(home):
    descend = "import os\nfor _ in range(20): os.makedirs('d' * 250, exist_ok=True); os.chdir('d' * 250)\n"
    home.bare(python(descend + "open('file', 'w')")).ok()
    home.run("touch earlier").ok()
    home.run(python(descend + "os.unlink('file')")).ok()
    assert home.stile("undo").status == 1 and home.exists("earlier")
    assert "not kept ddd" in home.stile("diff").ok()


def test_an_undo_that_achieves_nothing_says_so(home):
    home.write(home.settings, {"history": {"maxFileMiB": 0.01}})
    home.write("large", "x" * 20000)
    home.run("echo short > large").ok()
    for _ in range(2):
        undone = home.stile("undo")
        assert undone.status == 1 and undone.out.startswith("nothing of run")


@pytest.mark.parametrize("run, since", [
    ("mv large renamed; cp renamed only; rm renamed", "true"),
    ("echo 1 > only", "rm only; mv large only"),
    ("echo 1 >> only", "cat large > only"),
])
def test_an_undo_destroys_nothing_that_it_cannot_keep(home, small_disk, run, since):
    home.write("large", "x" * 400000)
    if ">>" in run:
        home.prepare("echo 0 > only; ln only twin")
    home.run(run).ok()
    home.prepare(since)
    undone = home.stile("undo", "--force")
    assert undone.status == 1 and "only: what is there now could not be kept" in undone.err
    assert home.read("only") == "x" * 400000


def test_nothing_is_undone_if_the_state_folder_cannot_be_written(home, small_disk):
    home.run("echo 1 > new").ok()
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    undone = home.stile("undo")
    assert undone.status == 125 and "nothing was undone" in undone.err and home.exists("new")


def test_a_run_is_not_undone_twice_at_once(home):
    home.run("touch new").ok()
    with open(runs(home)[-1] / "undo") as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)
        assert "being undone" in home.stile("undo").err and home.exists("new")


def test_a_state_folder_on_another_file_system_gets_copies(home, small_disk):
    before = tree(home.project)
    home.run("rm src/main.c; rmdir src").ok()
    home.stile("undo").ok()
    assert tree(home.project) == before


def test_on_a_full_disk_the_run_goes_on_and_says_what_is_lost(home, small_disk):
    home.write("large", "x" * 400000)
    result = home.run("rm large src/main.c")
    assert result.status == 0 and "could not keep 1 " in result.err and "No space left" in result.err
    undone = home.stile("undo")
    assert undone.status == 1 and "could not be kept: large\n" in undone.err and home.exists("src/main.c")


def test_a_journal_that_broke_off_is_undone_only_by_force(home, small_disk):
    job = home.start("touch first; echo ready; read; for i in $(seq 100); do : > $(printf %0200d $i); done")
    job.read_line()
    subprocess.run(["dd", "if=/dev/zero", f"of={small_disk}/filler", "bs=4k"], capture_output=True, check=False)
    assert "cannot be undone whole" in job.finish(b"\n").err
    (small_disk / "filler").unlink()
    assert "broke off" in home.stile("undo").err and home.exists("first")
    home.stile("undo", "--force").ok()
    assert not home.exists("first")


def test_a_run_with_live_jobs_is_not_undone(home):
    job = home.start("touch new; echo ready; read")
    job.read_line()
    assert "still has processes" in home.stile("undo").err and home.exists("new")
    job.finish(b"\n").ok()


def test_what_a_background_job_does_is_undone_too(home):
    home.prepare('mkfifo "$T/go" "$T/done"')
    home.run('(read < "$T/go"; rm src/main.c; echo > "$T/done") &> /dev/null &').ok()
    home.prepare('echo > "$T/go"; read < "$T/done"')
    home.stile("undo").ok()
    assert home.exists("src/main.c")


def test_undo_is_refused_inside_a_run(home):
    home.run("touch new").ok()
    assert home.run("stile undo").status == 125 and home.exists("new")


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
    journal.write_bytes(journal.read_bytes().replace(b"stile undo 1", b"stile undo 2"))
    result = home.stile("undo")
    assert result.status == 125 and "newer stile" in result.err and home.exists("new")
