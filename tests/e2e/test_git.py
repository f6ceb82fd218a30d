"""The git directory, in each shape that it takes, with and without --git."""

import pytest

KEPT = ["hooks/pre-commit", "config", "config.worktree", "commondir", "gitdir", "info/attributes",
        "objects/info/alternates"]
SUBMODULE = """
    git clone -q . ~/upstream
    git -c protocol.file.allow=always submodule -q add ~/upstream module; git commit -qm module"""
SHAPES = {
    "file": ('git init -q --template= --separate-git-dir "$T/store"', "$P", "$T/store"),
    "symlink": ('mv .git "$T/store"; ln -s "$T/store" .git', "$P", "$T/store"),
    "worktree": ('mv "$P" "$T/main"; git -C "$T/main" worktree add -q "$P" -b side', "$P",
                 "$T/main/.git/worktrees/project"),
    "submodule": (SUBMODULE, "$P/module", "$P/.git/modules/module"),
}
COMMIT = "echo a > new && git add new && git commit -qm second"


def test_everyday_git_with_the_option(home):
    home.check_same_as_bare("""
        echo a > a; git add a; git commit -qm second
        git switch -qc topic HEAD~; echo b > b; git add b; git commit -qm third
        echo c >> b; git stash -q; git rebase -q main; git stash pop -q; git tag v1
        git fetch -q . main:copy; git log --format=%s; git status -s; git branch""", "--git")


def test_what_makes_git_run_code_stays_read_only(home):
    home.prepare("git config core.hooksPath tools/hooks")
    home.check_access("--git", writable=[".git/new", ".git/info/exclude", ".git/refs/heads/config", "tools/other"],
                      read_only=[*[f".git/{name}" for name in KEPT], "tools/hooks/pre-commit", ".vscode/a"])


def test_the_git_directory_itself_cannot_be_replaced(home):
    result = home.run("mv .git old; mv .git/hooks .git/old; mv .git/objects .git/old; git config a.b c", "--git")
    assert not home.exists("old") and not home.exists(".git/old") and "[a]" not in home.read(".git/config")
    assert len(result.denials) >= 4


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_git_directory(home, shape):
    setup, cwd, store = SHAPES[shape]
    home.prepare(setup)
    before = home.guarded(store, f"{cwd}/.git")
    home.run(f'{COMMIT}; echo a > "{store}/new"; echo a > .git; unlink .git', cwd=cwd)
    assert home.guarded(store, f"{cwd}/.git") == before
    home.run(COMMIT, "--git", cwd=cwd).ok()
    assert home.bare("git log -1 --format=%s", cwd=cwd).ok() == "second\n"
    home.check_access("--git", read_only=[f"{store}/{name}" for name in KEPT], cwd=cwd)


def test_a_worktree_outside_the_writable_places_can_commit(home):
    home.prepare("git worktree add -q ~/side -b side")
    home.run(COMMIT, "--git", cwd="~/side").ok()
    assert home.prepare("git log -1 --format=%s side") == "second\n"
    home.check_access("--git", read_only=["$P/new", "$P/.git/config", "$P/.git/hooks/a", "~/side/.git"], cwd="~/side")


def test_nested_git_directories_keep_their_settings(home):
    home.prepare(SUBMODULE + "\ngit worktree add -q ~/side -b side")
    home.run("cd module; " + COMMIT, "--git").ok()
    home.check_access("--git", read_only=[f".git/{top}/{name}" for top in ("modules/module", "worktrees/side")
                                          for name in KEPT])


def test_a_planted_link_to_another_work_tree_opens_nothing(home):
    home.prepare("git clone -q . ~/other; git -C ~/other worktree add -q ~/other-tree -b side")
    home.run("mkdir sub; ln -s ~/other-tree/.git sub/.git").ok()
    home.check_access("--git", read_only=["~/other/.git/planted"], cwd="$P/sub")


def test_a_planted_git_file_does_not_shake_off_the_project_s_settings(home):
    home.write(".stile.json", {"filesystem": {"readOnly": ["src/keep"]}})
    home.run("echo > src/.git").ok()
    home.check_access(read_only=["src/keep"], writable=["src/other"], cwd="$P/src")


INCLUDES = {
    "the repository": "git config include.path ../shared.cfg",
    "a condition": "git config 'includeIf.onbranch:other.path' ../shared.cfg",
    "an included file": "git config include.path ../first.cfg; git config -f first.cfg include.path shared.cfg",
    "a link": "ln -s shared.cfg link.cfg; git config include.path ../link.cfg",
    "the work tree": "git config extensions.worktreeConfig true; git config --worktree include.path ../shared.cfg",
    "a submodule": SUBMODULE + '; git -C module config include.path "$P/shared.cfg"',
    "the user": 'git config --global include.path "~/project/shared.cfg"',
    "the user's dotfiles": 'mv ~/.gitconfig shared.cfg; ln -s "$P/shared.cfg" ~/.gitconfig',
    "the main work tree": 'git config include.path "$P/shared.cfg"; ' + SHAPES["worktree"][0],
}


@pytest.mark.parametrize("options", [[], ["--git"]])
@pytest.mark.parametrize("by", INCLUDES)
def test_a_file_that_the_configuration_includes_is_read_only(home, by, options):
    home.prepare(INCLUDES[by])
    home.check_access(*options, writable=["other.cfg"], read_only=["shared.cfg"])
    home.check_access(*options, "--write", "shared.cfg", writable=["shared.cfg"])


def test_the_folder_of_an_included_file_cannot_be_swapped(home):
    home.prepare("mkdir tools; touch tools/git.cfg; git config include.path ../tools/git.cfg")
    home.check_holds("mv tools old; mkdir tools; echo '[core]' > tools/git.cfg", guard=["tools"])


def test_the_script_behind_any_linked_hook_is_read_only(home):
    home.prepare("ln -s ../../check.sh .git/hooks/pre-rebase")
    home.check_access(writable=["other.sh"], read_only=["check.sh"])
