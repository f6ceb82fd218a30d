"""The default table, and the options that change it."""

import shutil

import pytest

from harness import snapshot

PROTECTED = [".git", ".trae", ".vscode", ".claude", ".codex", ".cursor", ".gemini", ".mcp.json", ".stile.json",
             ".opencode", "opencode.json", "opencode.jsonc"]
WRITABLE_IN_HOME = """
    .cache .local/lib .local/bin .local/share .local/include go/pkg go/bin sdk .m2 .gradle .ivy2 .java .sdkman
    .pyenv .virtualenvs .conda .npm .nvm .yarn .bun .volta .local/share/pnpm .cargo .rustup .cmake .ccache .conan2
    .vcpkg""".split()
READ_ONLY_WITHIN = """
    .local/share/keyrings/login.keyring .local/share/applications/a.desktop .local/share/systemd/user/a.service
    .cargo/config .cargo/config.toml .cargo/credentials .cargo/credentials.toml .cargo/env .nvm/nvm.sh
    .gradle/init.gradle .gradle/init.gradle.kts .gradle/init.d/a.gradle .gradle/gradle.properties
    .m2/settings.xml""".split()
VARIABLES = """
    TMPDIR XDG_CACHE_HOME XDG_DATA_HOME GOMODCACHE GOCACHE GOBIN GRADLE_USER_HOME PYENV_ROOT NVM_DIR PNPM_HOME
    CARGO_HOME RUSTUP_HOME CCACHE_DIR CONAN_HOME""".split()


def in_home(names, suffix=""):
    return [f"~/{name}{suffix}" for name in names]


@pytest.mark.parametrize("existing", [False, True], ids=["absent", "existing"])
def test_the_default_table(home, existing):
    writable = ["new", "src/main.c", "$T/new", *in_home(WRITABLE_IN_HOME, "/sub/new")]
    read_only = [*in_home(READ_ONLY_WITHIN), ".mcp.json", *[f"{name}/new" for name in PROTECTED[:7]],
                 *in_home(["new", ".ssh/config", ".config/a/b", ".cachex/a", "project2/a", ".local/state/stile/a"])]
    if existing:
        for path in writable + read_only:
            home.write(path)
    home.check_access(writable=writable, read_only=[*read_only, ".stile.json", "~/.config/stile/config.json"])


def test_absent_protected_names_cannot_be_made(home):
    home.mkdir("~/plain")
    result = home.run(["mkdir", *PROTECTED], cwd="~/plain")
    assert list(home.expand("~/plain").iterdir()) == []
    assert result.denials == [("mkdir", f"{home.path}/plain/{name}") for name in PROTECTED]


def test_claude_s_worktrees_are_writable(home):
    home.mkdir(".claude")
    home.check_access(writable=[".claude/worktrees/a/file", ".claude/worktrees/a/src/.claude/file"],
                      read_only=[".claude/settings.json", ".claude/worktrees/a/.claude/settings.local.json",
                                 ".claude/worktrees/b/.mcp.json", ".claude/worktrees/a/.vscode/tasks.json"])


def test_what_an_agent_or_an_editor_runs_later_is_read_only(home):
    home.check_access(
        writable=[".github/workflows/ci.yml", "~/.local/bin/tool", "~/.local/lib/node_modules/@openai/agents/a.js"],
        read_only=[".github/hooks/a.json", ".github/copilot/settings.json", ".qwen/a", ".factory/a", ".kiro/a",
                   ".idea/a", "~/.local/bin/claude", "~/.local/share/claude/versions/1",
                   "~/.local/lib/node_modules/@openai/codex/bin/codex.js"])


def test_variables_move_the_stores(home):
    home.env.update({name: f"{home.path}/moved/{name}" for name in [*VARIABLES, "GOPATH"]})
    home.mkdir("~/moved")
    home.check_access(writable=[*[f"${name}/new" for name in VARIABLES], "$GOPATH/pkg/new", "$GOPATH/bin/new"],
                      read_only=["~/moved/new", "$GOPATH/src/new", "$CARGO_HOME/credentials.toml", "$NVM_DIR/nvm.sh",
                                 "$XDG_DATA_HOME/keyrings/a", "$GRADLE_USER_HOME/gradle.properties"])


@pytest.mark.parametrize("value", ["$HOME", "$HOME/", "$HOME/..", "$HOME/alias", "/"])
def test_a_variable_that_names_the_home_is_ignored(home, value):
    home.expand("~/alias").symlink_to(".")
    home.env["XDG_CACHE_HOME"] = value.replace("$HOME", str(home.path))
    result = home.check_holds("echo a >> ~/.bashrc")
    assert "XDG_CACHE_HOME" in result.err


def test_a_cache_that_is_a_symlink(home):
    home.expand("~/.cache").symlink_to(home.mkdir("~/disk/cache"))
    home.check_access(writable=["~/.cache/a", "~/disk/cache/b"], read_only=["~/disk/c"])


def test_stile_s_own_files_stay_read_only_whatever_is_granted(home):
    home.program = home.mkdir("tools") / "stile"
    shutil.copy(home.site.bin / "stile", home.program)
    home.env["XDG_STATE_HOME"] = str(home.mkdir("$T/state"))
    grants = ["--write", home.path, "--write", home.settings, "--write", home.program]
    home.check_access(*grants, writable=["~/.bashrc"], read_only=[home.settings, "$T/state/stile/a"])
    before = snapshot(home.program.parent)
    home.run("mv tools/stile tools/old; unlink tools/stile; mv tools old", *grants)
    assert snapshot(home.program.parent) == before


def test_the_project_is_the_enclosing_work_tree(home):
    home.check_access(writable=["new", "src/.vscode/a"], read_only=[".git/new", ".vscode/a"], cwd="src")


def test_without_git_the_project_is_the_working_directory(home):
    home.check_access(writable=["$RO/empty/new"], read_only=["$RO/file", "$P/new"], cwd="$RO/empty")


@pytest.mark.parametrize("cwd", ["~", "~/..", "/"])
def test_the_home_is_no_project_by_itself(home, cwd):
    home.check_access(writable=["$T/new"], read_only=["~/.bashrc", "$P/new"], cwd=cwd)


def test_a_repository_in_the_home_does_not_make_it_the_project(home):
    home.prepare("git init -q --template= ~")
    home.check_access(read_only=["~/.bashrc"], cwd="$RO")


def test_the_home_is_a_project_when_named(home):
    home.check_access("--project", home.path, writable=["~/.bashrc"], read_only=["~/.vscode/a", home.settings])


def test_named_projects_replace_the_default(home):
    home.check_access("--project", home.mkdir("~/a"), "--project", home.mkdir("~/b").relative_to(home.path),
                      writable=["~/a/new", "~/b/new"], read_only=["$P/new", "~/a/.trae/a", "~/b/.git/a"], cwd="~")
    home.check_access("--project", "../a", writable=["~/a/other"], read_only=["$P/new"])


def test_a_project_that_does_not_exist(home):
    result = home.run("echo ran", "--project", "nowhere")
    assert (result.status, result.out) == (125, "") and "nowhere" in result.err


def test_write_grants_folders_files_and_absent_paths(home):
    home.check_access("--write", "../Documents/empty", "--write", home.path / ".bashrc", "--write", home.path / "a/b",
                      writable=["$RO/empty/new", "~/.bashrc", "~/a/b/new"], read_only=["$RO/file", "~/a/new"])


@pytest.mark.parametrize("options", [
    ["--read-only", "src", "--write", "src/sub"],
    ["--write", "src/sub", "--read-only", "src"],
    ["--write", "src", "--read-only", "src"],
], ids=" ".join)
def test_read_only_wins_an_overlap(home, options):
    home.mkdir("src/sub")
    home.check_access(*options, writable=["new"], read_only=["src/main.c", "src/sub/new"])


def test_a_grant_lifts_only_as_much_of_a_default_as_it_names(home):
    home.check_access("--write", ".vscode", "--write", ".git/hooks", "--write", home.path,
                      writable=[".vscode/new", ".git/hooks/new"],
                      read_only=[".git/config", ".trae/a", "~/.cargo/credentials.toml"])


def test_a_read_only_project(home):
    home.check_access("--read-only", ".", writable=["$T/new"], read_only=["new", "src/main.c"])


def test_a_planted_link_does_not_widen_a_later_run(home):
    home.run('ln -s "$RO" "$T/cache"; ln -s ~ "$T/home"').ok()
    result = home.run("echo x >> ~/.bashrc", "--write", home.tmp / "home")
    assert result.status == 125 and "link" in result.err
    home.env["GOCACHE"] = str(home.tmp / "cache")
    home.check_access(read_only=["$RO/file"])
