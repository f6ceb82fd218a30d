"""Drafts, passes and rollbacks let nothing into a protected place, whatever a program calls itself."""

import pytest

from asking import control_fixture  # noqa: F401
from harness import python
from processes import happens
from repositories import WITH_SUBMODULE, setting

AGENTS_TREE = "git worktree add -q .claude/worktrees/w"
BE_REFUSED = "\nos.open(os.environ['RO'] + '/new', os.O_WRONLY | os.O_CREAT)"


def as_git(home, code, *words):
    """A shell command that runs Python `code` as the git command of these words."""
    if not home.exists("$T/git"):
        home.prepare("cp $(readlink -f /usr/bin/python3) $T/git")
    name, *rest = words or ["script"]
    home.write(name, f"import os, sys\n{code}")
    return " ".join(["$T/git", name, *rest])


@pytest.mark.parametrize("setup, options, source, planted", [
    (AGENTS_TREE, [], ".claude/worktrees/w", ".claude/settings.json"),
    ("touch .git/info", ["--git"], ".git/info", "attributes"),
    ("touch .git/modules", ["--git"], ".git/modules", "a/hooks/post-checkout"),
    ("mkdir packages; touch packages/a", ["--read-only", "packages/*/settings"], "packages/a", "settings"),
])
def test_a_rollback_moves_nothing_back_that_could_not_be_moved_there(home, setup, options, source, planted):
    home.prepare(setup)
    swap = f"[ -d away ] || rm away; mkdir -p $(dirname away/{planted}); echo planted > away/{planted}"
    result = home.run(as_git(home, f"os.rename('{source}', 'away'); os.system('{swap}'){BE_REFUSED}"), *options)
    assert "refused part-way" in result.err and not home.exists(f"{source}/{planted}")


def test_nor_does_it_restore_what_a_command_wrote_into_a_removed_file(home):
    settings = ".claude/worktrees/w/.claude/settings.json"
    home.prepare(f"{AGENTS_TREE}; mkdir .claude/worktrees/w/.claude; echo mine > {settings}")
    make = as_git(home, "os.makedirs('.claude/worktrees/v/.claude')")
    swap = "mv .claude/worktrees/w away; echo planted > /dev/fd/9; mv .claude/worktrees/v .claude/worktrees/w"
    code = f"os.dup2(os.open('{settings}', os.O_RDONLY), 9); os.unlink('{settings}'); os.system('{swap}'){BE_REFUSED}"
    home.run(f"{make}; {as_git(home, code, 'worktree')}")
    assert home.exists("away") and home.read(settings) == "mine\n"


def test_settings_behind_a_link_are_protected_in_an_agents_work_tree_too(home):
    home.prepare("mkdir .claude shared; echo {} > shared/a; ln -s ../shared/a .claude/settings.json; git add .")
    home.run(f"git commit -qm linked; {AGENTS_TREE}", "--git").ok()
    home.check_access(read_only=[".claude/worktrees/w/shared/a"], writable=[".claude/worktrees/w/shared/b"])


def test_a_hidden_configuration_cannot_be_guessed(home):
    guess = as_git(home, "open('.git/config.lock', 'x')", "config", "core.bare", "false")
    assert home.run(guess).status == 0 and home.run(guess, "--hide", ".git/config").status != 0


@pytest.mark.parametrize("target", ["tools/hooks/pre-commit", ".github/hooks/a.json"])
def test_only_the_projects_own_protected_file_counts_as_an_original(home, target):
    home.prepare("mkdir -p tools/hooks .github/hooks; git config core.hooksPath tools/hooks")
    top, _, name = target.partition("/")
    copy = as_git(home, f"open('{target}', 'w').write(open('{name}').read())")
    assert home.run(f"echo > {top}/.git; mkdir hooks; ln -s $RO/file {name}; {copy}").denials
    assert not home.exists(target)


@pytest.mark.parametrize("option", ["--hide", "--read-only"])
def test_the_users_rule_keeps_an_agents_work_tree_in_its_place(home, option):
    home.prepare(AGENTS_TREE)
    for target in ("away", ".claude/worktrees/v"):
        assert home.run(f"mv .claude/worktrees/w {target}", option, ".claude/worktrees/w/src/main.c").denials
        assert not home.exists(target)


def test_a_rename_that_was_let_through_cannot_change_its_source(home):
    home.prepare("mkdir -p .claude/worktrees")
    home.run(python("""
        import contextlib, threading
        os.makedirs('mine/s/.claude'); os.symlink('mine', 'link')
        def switch():
            while True:
                for target in ('mine', '.claude/worktrees'):
                    os.symlink(target, 'next'); os.rename('next', 'link')
        threading.Thread(target=switch, daemon=True).start()
        moved = 0
        while moved < 300 and os.path.isdir('mine/s'):
            os.makedirs('.claude/worktrees/s', exist_ok=True)
            with contextlib.suppress(OSError):
                os.rename('link/s', '.claude/worktrees/w'); moved += 1
                os.rename('.claude/worktrees/w', '.claude/worktrees/s')
        os._exit(0)""")).ok()
    assert home.exists("mine/s/.claude")


def test_only_a_submodule_gets_a_work_tree(home):
    home.prepare("git clone -q . ~/modules/a")
    script = "mkdir e; echo gitdir: ../.git > e/.git; git config core.worktree $PWD/e"
    result = home.run(script, "--git", cwd="~/modules/a")
    assert result.denials and not setting(home, "core.worktree", "../modules/a")


@pytest.mark.parametrize("line", [
    "ln -s vendor/library l; {set} $P/l", "mkdir l; {set} $P/l/../vendor/library",
    "mkdir l; echo gitdir: $P/.git/modules/vendor/library > l/.git; {set} $P/l; rm -r l; ln -s $RO l",
])
def test_and_it_cannot_be_led_elsewhere_afterwards(home, line):
    home.prepare(WITH_SUBMODULE)
    script = line.format(set="git config -f .git/modules/vendor/library/config core.worktree")
    assert home.run(script, "--git", "--risky", "run").denials
    assert not home.expand("l").is_symlink() or setting(home, "core.worktree", "vendor/library").startswith("..")


def test_nor_can_a_submodules_pointer(home):
    home.prepare(WITH_SUBMODULE)
    before = home.read("vendor/library/.git")
    write = as_git(home, "open('vendor/library/.git', 'w').write('gitdir: ../../l/modules/vendor/library\\n')")
    assert home.run(f"ln -s .git l; {write}", "--git").denials and home.read("vendor/library/.git") == before


def test_an_agents_settings_go_only_with_their_work_tree(home):
    home.prepare(f"{AGENTS_TREE}; mkdir .claude/worktrees/w/.claude; touch .claude/worktrees/w/.claude/settings.json")
    assert home.run(python("os.unlink('.claude/worktrees/w/.claude/settings.json')")).denials
    home.run("rm -rf .claude/worktrees/w", "--risky", "run").ok()
    assert not home.exists(".claude/worktrees/w")


def test_what_needs_no_grant_leaves_no_file_in_the_repository(home):
    home.prepare(WITH_SUBMODULE)
    files = home.prepare("find .git -type f -exec cksum {} + | sort")
    store = as_git(home, "os.makedirs(sys.argv[1] + '/lfs/tmp'); open(sys.argv[1] + '/lfs/tmp/a', 'x')", "status")
    lock = as_git(home, """text = open('.git/config').read()
with open('.git/config.lock', 'x') as file: file.write(text + '# more\\n')
os.rename('.git/config.lock', '.git/config'); open('.git/config.lock', 'x')""", "config", "core.bare", "false")
    home.run(f"{store} .git; {store} .git/modules/vendor/library/refs/heads; {lock}").ok()
    assert home.exists(".git/lfs/tmp") and home.prepare("find .git -type f -exec cksum {} + | sort") == files


def test_an_entry_of_the_allowlist_opens_no_repository_inside(home):
    home.write("~/.config/stile/config.json", {"allow": ["git reset --hard"]})
    as_git(home, "open('.git/refs/heads/planted', 'w')", "reset")
    assert home.run("PATH=$T:$PATH; git reset --hard").denials and not home.exists(".git/refs/heads/planted")


def test_a_yes_ahead_is_for_that_command_and_that_place(home, control):
    apply = as_git(home, "for path in sys.argv[1:]: open(path, 'w').close()", "apply")
    control.start(f"{apply} .vscode/a .vscode/b; {apply} .vscode/c .mcp.json")
    control.answer("write", "once")
    assert control.question["cautions"] == ["unseen"] and control.question["grant"] == [f"{home.project}/.vscode"]
    control.answer("write", "once")
    control.answer("write", "deny")
    assert control.finish().status != 0
    assert [home.exists(path) for path in (".vscode/b", ".vscode/c", ".mcp.json")] == [True, False, False]


def test_and_is_not_offered_for_a_folder_that_holds_a_hidden_file(home, control):
    home.prepare("git add .vscode")
    control.start("git mv .vscode shown; true", "--git", "--hide", ".vscode/settings.json")
    assert control.finish().denials and not home.exists("shown")


def test_a_draft_cannot_open_its_file_to_other_users(home):
    home.run(python("""
        text = open('.git/config').read()
        with open('.git/config', 'w') as file:
            os.fchmod(file.fileno(), 0o666); file.write(text + '#\\n')"""), "--git").ok()
    assert home.read(".git/config").endswith("#\n") and home.expand(".git/config").stat().st_mode & 0o777 == 0o644


def test_drafts_past_the_limit_are_refused_without_a_question(home, control):
    code = "for n in range(12): os.ftruncate(os.open(f'.vscode/{n}', os.O_WRONLY | os.O_CREAT), 15 << 20)"
    control.start(as_git(home, code), "--retry", "never")
    result = control.finish()
    assert result.status != 0 and "128 MiB" in result.err and not home.exists(".vscode/0")


def test_two_programs_of_one_git_command_can_wait_for_one_answer(home, control):
    home.write("~/.config/stile/config.json", {"history": {"maxFileMiB": 1}})
    home.prepare("for file in a b .git/objects/c; do head -c 2000000 /dev/zero > $file; done")
    as_git(home, "open(sys.argv[1] + '.near', 'w'); open(sys.argv[1], 'w')", "member")
    control.start(as_git(home, """import subprocess
jobs = [subprocess.Popen('echo > a', shell=True)]
for path in ('.git/objects/c', 'b'):
    sys.stdin.readline(); jobs.append(subprocess.Popen([sys.executable, 'member', path]))
for job in jobs: job.wait()"""), "--git")
    control.expect("cannot-undo")
    for path in (".git/objects/c", "b"):
        control.job.send_line()
        assert happens(lambda: home.exists(f"{path}.near"))
    control.choose("once")
    control.answer("cannot-undo", "once")
    control.answer("cannot-undo", "once")
    assert control.finish().status == 0 and home.read("b") == ""
