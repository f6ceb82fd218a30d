"""The hooks that git really runs are read-only: those that its configuration names, and nested ones."""

import json

import pytest

from asking import control_fixture  # noqa: F401
from harness import USER, python
from repositories import WITH_SUBMODULE, setting

BOTH = pytest.mark.parametrize("options", [[], ["--git"]], ids=["closed", "open"])
NESTED = """git init -q vendor/lib; git -C vendor/lib commit -q --allow-empty -m one
    echo true > vendor/lib/.git/hooks/pre-push"""

# What husky 9 does at each install.
HUSKY = python("""
    import shutil, subprocess
    subprocess.run(['git', 'config', 'core.hooksPath', '.husky/_'], check=True)
    if os.path.exists('.husky/_/husky.sh'): os.remove('.husky/_/husky.sh')
    os.makedirs('.husky/_', exist_ok=True)
    for name in ('.gitignore', 'h', 'pre-commit', 'husky.sh'):
        fd = os.open(f'.husky/_/{name}', os.O_WRONLY | os.O_CREAT | (name != 'h') * os.O_TRUNC, 0o755)
        os.ftruncate(fd, 0); os.write(fd, sys.argv[1].encode())""")
WITH_HUSKY = f"mkdir .husky; echo true > .husky/pre-commit; git add .husky; git commit -qm husky; {HUSKY} '*'"


@BOTH
@pytest.mark.parametrize("setup, variables", [
    ("git config core.hooksPath hooks", {}),
    ("git config core.hooksPath ':(optional)hooks'", {}),
    ("git config --global core.hooksPath hooks", {}),
    ("git config --global core.hooksPath '~/project/hooks'", {}),
    ("git config extensions.worktreeConfig true; git config --worktree core.hooksPath hooks", {}),
    ("git config -f $RO/system core.hooksPath hooks", {"GIT_CONFIG_SYSTEM": "$RO/system"}),
    ("", {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": "hooks"}),
    ("ln -s hooks link; git config core.hooksPath link", {}),
    ("git config hook.lint.command 'sh hooks/pre-commit --all src/other'", {}),
    ("git config hook.lint.command ./hooks/pre-commit", {}),
    ("mkdir real; ln -s ../hooks/pre-commit real/pre-push; git config core.hooksPath real", {}),
    ("git config core.hooksPath hooks/_", {}),
])
def test_what_the_configuration_names(home, options, setup, variables):
    home.prepare(setup)
    home.env.update({name: value.replace("$RO", str(home.documents)) for name, value in variables.items()})
    home.check_access(*options, read_only=["hooks/pre-commit"], writable=["src/other"])


def test_a_folder_below_another_users_home(home):
    home.prepare(f"git config core.hooksPath '~{USER.pw_name}/hooks'")
    assert "decides what git runs" in home.stile("explain", f"{USER.pw_dir}/hooks/pre-commit").ok()


def test_hooks_at_the_top_leave_the_rest_writable(home):
    home.prepare("git config core.hooksPath .")
    home.check_access(read_only=["pre-commit", "post-merge"], writable=["README", "src/pre-commit"])


def test_an_allowlisted_commit_runs_nothing_that_a_run_wrote(home):
    home.prepare("mkdir hooks; git config core.hooksPath hooks")
    home.write("~/.config/stile/config.json", {"allow": ["git commit"]})
    plant = 'printf "#!/bin/sh\\ntouch $RO/ran" > mine; chmod +x mine; '
    for step in ("cp mine hooks/pre-commit", "mv mine hooks/pre-commit", "mkdir h; mv mine h/pre-commit; mv -T h hooks",
                 "rmdir hooks; ln -s . hooks; mv mine pre-commit"):
        assert home.run(plant + step).denials
    home.stile("run", "--", "git", "commit", "-q", "--allow-empty", "-m", "two").ok()
    assert not home.exists("$RO/ran")


@BOTH
def test_an_install_that_changes_nothing_succeeds(home, control, options):
    home.prepare(WITH_HUSKY)
    before = home.guarded(".husky")
    control.start(f"{HUSKY} '*'", *options)
    result = control.finish()
    after = home.guarded(".husky")
    assert (result.status, result.err) == (0, "")
    assert [path for path in before if before[path] != after[path]] == [str(home.expand(".git"))]


@pytest.mark.parametrize("choice", ["deny", "once"])
def test_one_that_changes_the_hooks_is_one_question(home, control, choice):
    home.prepare(WITH_HUSKY)
    control.start(f"{HUSKY} newer")
    control.answer("write", choice)
    assert control.question["diff"].count("+newer") == 4
    assert (control.finish().status, home.read(".husky/_/h")) == {"deny": (1, "*"), "once": (0, "newer")}[choice]


def test_a_linked_work_tree_gets_the_hooks_that_the_main_one_has(home):
    home.prepare(WITH_HUSKY + "; git worktree add -q ~/side; git worktree add -q inner")
    for cwd, folder in (("~/side", "."), ("$P", "inner")):
        assert home.run(f"cd {folder}; {HUSKY} other", cwd=cwd).status == 1
        assert not home.exists(f"{cwd}/{folder}/.husky/_/h")
        home.run(f"cd {folder}; {HUSKY} '*'", cwd=cwd).ok()
        assert home.read(f"{cwd}/{folder}/.husky/_/h") == "*"


def test_even_if_it_has_no_folder_for_them_yet(home):
    home.prepare(f"{HUSKY} '*'; git worktree add -q ~/side")
    home.run(f"{HUSKY} '*'", cwd="~/side").ok()
    assert home.read("~/side/.husky/_/h") == "*"


def test_a_rewritten_hook_fails_the_run_unless_it_is_the_same(home):
    home.prepare("echo true > .git/hooks/pre-commit; echo true > same; echo false > other")
    home.run("cp same .git/hooks/pre-commit && chmod 644 .git/hooks/pre-commit").ok()
    result = home.run("cp other .git/hooks/pre-commit")
    assert result.status == 1 and result.denials and home.read(".git/hooks/pre-commit") == "true\n"


@BOTH
def test_so_does_one_that_is_removed_and_written_anew(home, options):
    home.prepare("echo true > .git/hooks/pre-commit")
    install = python("path = '.git/hooks/' + 'pre-commit'; os.remove(path); print(sys.argv[1], file=open(path, 'w'))")
    assert home.run(f"{install} true", *options).status == 0 and home.run(f"{install} false", *options).status == 1
    assert home.run("rm .git/hooks/pre-commit || echo told", *options).out == "told\n"
    assert home.read(".git/hooks/pre-commit") == "true\n"


def test_a_switch_that_changes_a_tracked_hook_is_a_question(home, control):
    home.prepare(WITH_HUSKY)
    home.prepare("git switch -qc next; echo false > .husky/pre-commit; git commit -qnam two; git switch -q main")
    control.start("git switch -q next", "--git")
    control.answer("write", "once")
    assert "+false" in control.question["diff"] and control.finish().status == 0
    assert home.prepare("git status -s --untracked-files=no") == ""


@BOTH
def test_nested_repositories_and_submodules(home, options):
    home.prepare(f"""{WITH_SUBMODULE}; {NESTED}
        git -C vendor/lib config core.hooksPath tools/hooks; git -C vendor/lib config include.path ../shared.cfg
        git -C vendor/library config core.hooksPath tools/hooks; git -C vendor/lib worktree add -q ../../side""")
    home.check_access(*options, writable=["vendor/lib/a", "vendor/lib/.git/description", "vendor/library/a", "side/a"],
                      read_only=["vendor/lib/.git/hooks/pre-push", "vendor/lib/.git/hooks/new", "side/.git",
                                 "vendor/lib/tools/hooks/a", "vendor/lib/shared.cfg", "vendor/library/tools/hooks/a",
                                 "vendor/library/.git", "vendor/lib/.git/config", "side/tools/hooks/a"])


def test_started_above_several_repositories(home):
    home.prepare("git clone -q . ~/code/a; git clone -q . ~/code/b")
    home.check_access(cwd="~/code", read_only=["~/code/a/.git/hooks/pre-commit", "~/code/b/.git/config"])
    home.run("cd a; git commit -q --allow-empty -m two; git switch -qc mine origin/main", cwd="~/code").ok()
    assert home.run("git -C b config core.pager x", cwd="~/code").status != 0
    assert setting(home, "branch.mine.remote", "../code/a") == "origin"


@pytest.mark.parametrize("line", [
    "rm vendor/lib/.git/hooks/pre-push", "rm -r vendor/lib/.git/hooks", "cd vendor/lib/.git; rm config",
    "mv vendor/lib/.git x", "mv vendor/lib/.git/hooks x", "ln vendor/lib/.git/config x && echo >> x",
    "mv vendor moved; echo x >> moved/lib/.git/hooks/pre-push; s=$?; mv moved vendor; exit $s",
    "chmod +x vendor/lib/.git/hooks/pre-push", "echo x > x; mv x vendor/lib/.git/hooks/pre-push",
])
def test_they_cannot_be_got_at_another_way(home, line):
    home.prepare(NESTED)
    before = home.guarded("vendor/lib/.git/config", "vendor/lib/.git/hooks/pre-push")
    assert home.run(line, "--risky", "run").status != 0
    assert home.guarded("vendor/lib/.git/config", "vendor/lib/.git/hooks/pre-push") == before


@pytest.mark.parametrize("line", ["rm -rf vendor", "rm -rf vendor/lib/.git; rm -r vendor", "find vendor -delete",
                                  python("import shutil; shutil.rmtree('vendor')"), "mv vendor $T/away"])
def test_removing_a_whole_one_works_and_undo_brings_it_back_protected(home, line):
    home.prepare(NESTED + "; mkdir vendor/lib/h; echo true > vendor/lib/h/a; git -C vendor/lib config core.hooksPath h")
    assert home.run(line, "--risky", "run").denials == [] and not home.exists("vendor")
    home.stile("undo").ok()
    home.check_access(read_only=["vendor/lib/.git/hooks/pre-push", "vendor/lib/h/a"])


def test_a_submodule_can_be_removed_but_not_replaced(home):
    home.prepare(WITH_SUBMODULE)
    home.run("rm -rf vendor", "--risky", "run").ok()
    assert home.run("git init -q vendor/library").status != 0
    home.check_access(read_only=["vendor/library/.git"])
    home.run("git submodule -q update", "--git").ok()
    assert home.read("vendor/library/a") == "a\n"


@pytest.mark.parametrize("make", [
    "git init -q deps/a", "git clone -q . deps/a", "git init -q $T/a; mkdir deps; mv $T/a deps",
    "mkdir -p deps/a; cp -r .git deps/a/x; mv deps/a/x deps/a/.git", "rm -rf deps/a; git init -q deps/a",
])
def test_repositories_that_runs_made_are_ordinary_files(home, make):
    if make.startswith("rm"):
        home.prepare("git init -q deps/a")
    configure = "cd deps/a; git config core.hooksPath h; mkdir -p h; echo x > h/a; echo x > .git/hooks/a"
    assert home.run(f"set -e; {make}; {configure}", "--risky", "run").denials == []
    home.stile("log", "prune").ok()
    assert home.run(f"set -e; {configure}; git config core.pager x").denials == []
    home.prepare("rm -rf deps/a; git init -q deps/a")
    home.check_access(read_only=["deps/a/.git/hooks/a"])


def test_one_that_the_user_makes_during_a_run(home):
    job = home.start("mkdir lib; echo a > lib/a; echo ready; read -r _; echo x > lib/.git/hooks/pre-commit")
    job.read_line()
    home.prepare("git init -q lib")
    assert job.finish(b"\n").status != 0 and not home.exists("lib/.git/hooks/pre-commit")


def test_a_grant_that_names_them_opens_them(home):
    home.prepare(NESTED)
    hook = "vendor/lib/.git/hooks/pre-commit"
    assert "run again with --write vendor/lib/.git/hooks\n" in home.run(f"echo x > {hook}").err
    home.check_access("--write", hook, writable=[hook], read_only=["vendor/lib/.git/config"])
    home.check_access("--write", "vendor", read_only=["vendor/lib/.git/config"])


def test_explain_knows_them(home):
    home.prepare(NESTED)
    said = home.stile("explain", "--json", "vendor/lib/.git/config", "vendor/lib/.git/index").ok().splitlines()
    assert [json.loads(line)["access"] for line in said] == ["read-only", "read-write"]
