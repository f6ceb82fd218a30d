"""A stile from a tarball or npm, in a place that its own sandbox may write. `./dev installed` has the real ones."""

import os
import shutil
from pathlib import Path

import pytest

from asking import script
from harness import give_to_user
from hooking import blocked, call_hook

LAUNCHER = Path(__file__).parents[2] / "packaging/npm/launcher.sh"
PLATFORMS = {"x86_64": "linux-x64", "aarch64": "linux-arm64"}
OWN = PLATFORMS.pop(os.uname().machine)
(OTHER,) = PLATFORMS.values()

# Where each installer puts the package, and the command.
LAYOUTS = {
    "project": ("$P/node_modules/stile-sandbox", "$P/node_modules/.bin/stile"),
    "pnpm": ("$P/node_modules/.pnpm/stile-sandbox@1/node_modules/stile-sandbox", "$P/node_modules/.bin/stile"),
    "prefix": ("~/.local/lib/node_modules/stile-sandbox", "~/.local/bin/stile"),
    "nvm": ("~/.nvm/versions/node/v20/lib/node_modules/stile-sandbox", "~/.nvm/versions/node/v20/bin/stile"),
    "npx": ("~/.npm/_npx/0a1b/node_modules/stile-sandbox", "~/.npm/_npx/0a1b/node_modules/.bin/stile"),
    "dlx": ("~/.cache/pnpm/dlx/0a/node_modules/stile-sandbox", "~/.cache/pnpm/dlx/0a/node_modules/.bin/stile"),
}


def put_program(home, folder):
    return Path(shutil.copy(home.site.bin / "stile", home.mkdir(folder)))


def link(home, path, target):
    path = home.expand(path)
    path.symlink_to(os.path.relpath(target, home.mkdir(path.parent)))
    give_to_user(path)
    return path


def install(home, layout):
    """Returns the package's folder and the command, which the home's runs then use."""
    package, command = map(home.expand, LAYOUTS[layout])
    give_to_user(put_program(home, package / f"native/{OWN}/bin"))
    for name in (f"native/{OTHER}/bin/stile", "client/index.js", "package.json"):
        home.write(package / name)
    home.write(package / "bin/stile", LAUNCHER.read_text()).chmod(0o755)
    home.program = link(home, command, package / "bin/stile")
    return package, command


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_run_cannot_change_the_npm_package_or_its_command(home, layout):
    package, command = install(home, layout)
    home.check_access(writable=["other", "~/.npm/other", "~/.nvm/other", "~/.local/bin/other"],
                      read_only=[package / name for name in ("client/index.js", "package.json", "binding.gyp",
                                                             f"native/{OTHER}/bin/stile",
                                                             f"native/{OWN}/libexec/stile-ui")])
    home.check_holds(f"""echo >> {command}; ln -sf /bin/true {command}; mv {command.parent} {command.parent}.old
                         mv {package} {package}.old; mv {package.parent} {package.parent}.old""",
                     guard=[package, command])


def test_other_packages_stay_writable(home):
    install(home, "project")
    home.check_access(writable=["node_modules/other/index.js", "node_modules/.bin/other", "package.json"])


def test_the_link_by_which_pnpm_names_the_package_stays(home):
    name = link(home, "node_modules/stile-sandbox", install(home, "pnpm")[0])
    home.check_holds(f"rm {name}", guard=[name])


def test_what_npx_reads_before_it_starts_stile_is_read_only(home):
    install(home, "npx")
    home.check_access(writable=["~/.npm/_npx/2c3d/package.json"],
                      read_only=["~/.npm/_npx/0a1b/package.json", "~/.npm/_npx/0a1b/node_modules/.bin/sh"])


def test_a_copy_in_the_project_protects_the_one_on_the_path(home):
    package, command = install(home, "nvm")
    install(home, "project")
    home.env["PATH"] += f":{command.parent}"
    home.check_holds(f"rm {command} {package}/native/{OWN}/bin/stile", guard=[package, command])


def test_a_tarball_finds_and_protects_its_helpers_and_its_link(home):
    program = put_program(home, "~/.local/lib/stile/bin")
    home.program = link(home, "~/.local/bin/stile", program)
    home.env["PATH"] += f":{home.program.parent}"
    script(home, "~/.local/lib/stile/libexec/stile-ui", "echo the helper")
    assert home.stile("ui", "--no-open").ok() == "the helper\n"
    home.check_access(writable=["~/.local/lib/stile/libexec/other"],
                      read_only=["~/.local/lib/stile/libexec/stile-ui", "~/.local/lib/stile/libexec/stile-unwind"])
    home.check_holds(f"rm {home.program}", guard=[home.program])


def test_a_folder_that_only_looks_like_the_package_stays_writable(home):
    home.program = put_program(home, f"native/{OWN}/bin")
    home.check_access(writable=["src/main.c", "native/other"])


def test_an_edit_tool_cannot_change_the_package(home):
    package, _ = install(home, "project")
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(package / "bin/stile"), "content": ""}}
    assert "stile's own" in blocked(call_hook(home, "claude", "", event=edit))


def test_a_hook_names_the_native_program(home):
    package, command = install(home, "nvm")
    home.stile("hook", "install", "codex").ok()
    hooks = home.read("~/.codex/hooks.json")
    assert f"{package}/native/{OWN}/bin/stile hook codex" in hooks and str(command) not in hooks


@pytest.mark.parametrize("cache", ["npx", "dlx"])
def test_no_hook_is_installed_from_a_cache(home, cache):
    install(home, cache)
    result = home.stile("hook", "install", "claude")
    assert result.status == 125 and "npm install -g" in result.err and not home.exists("~/.claude")


def test_the_launcher_passes_everything_on_and_takes_nothing_from_the_path(home):
    package, command = install(home, "prefix")
    native = package / f"native/{OWN}/bin/stile"
    for name in ("uname", "readlink", "grep", "sh"):
        script(home, f"planted/{name}", f"echo > {home.project}/ran")
    home.env.update(PATH=f"{home.project}/planted:{home.env['PATH']}", PWD=str(home.project),
                    system="a", platform="b", launcher="c", program="d")
    show = """printf '<%s>' "$@"; env | /bin/grep -v '^STILE_\\|^SHLVL=' | sort; ls /proc/self/fd
              /bin/grep ^SigIgn /proc/self/status; exit 7"""
    through, direct = (home.bare(["/bin/bash", "-c", "trap '' HUP; exec \"$@\" 9</dev/null <&-", "-", program,
                                  "run", "--", "/bin/bash", "-c", show, "-", "", "a b", "*", "\n", "-c"])
                       for program in (command, native))
    assert (through.status, through.out, through.err) == (7, direct.out, "")
    assert through.out.startswith("<><a b><*><\n><-c>") and not home.exists("ran")


def test_the_launcher_says_what_is_wrong(home):
    package, command = install(home, "prefix")
    result = home.bare(["setarch", "linux32", command, "--version"])
    if "setarch:" not in result.err:  # Many arm64 processors have no 32-bit mode.
        assert result.status == 125 and "is for Linux on x86-64 or arm64, not for Linux " in result.err
    (package / f"native/{OWN}/bin/stile").unlink()
    result = home.stile("--version")
    assert result.status == 125 and "install the package again" in result.err


@pytest.mark.parametrize("size", [100, 120_000])
def test_the_launcher_keeps_variables_that_a_shell_cannot_name(home, size):
    command = install(home, "prefix")[1]
    odd = ["INPUT_MY-NAME=a\nb=c", "spring.profile=é " + "x" * size, "1st=", "BASH_FUNC_greet%%=() { echo hi; }"]
    seen = home.bare(["env", *odd, command, "run", "--", "env", "-0"]).ok().split("\0")
    assert set(odd) <= set(seen) and not [entry for entry in seen if "LAUNCHER" in entry]


def test_the_launchers_variable_carries_no_ordinary_one(home):
    home.env["STILE_LAUNCHER_VARIABLES_1"] = b"CARGO_HOME=/x\0a.b=c\0no value".hex(" ")
    seen = home.stile("run", "--", "env").ok().splitlines()
    assert "a.b=c" in seen and "CARGO_HOME=/x" not in seen


@pytest.mark.parametrize("first", [("run", "--", "true"), ("hook", "install", "codex"), ("--version",)], ids=" ".join)
def test_a_package_cannot_be_changed_through_a_store_of_hard_links(home, first):
    package, _ = install(home, "pnpm")
    home.prepare(f"mkdir -p ~/.local/share/pnpm; cp -al {package} ~/.local/share/pnpm/store")
    used = [package / name for name in ("bin/stile", "client/index.js", "package.json", f"native/{OWN}/bin/stile")]
    before = [(path.stat().st_mode, path.read_bytes()) for path in used]
    home.stile(*first).ok()
    assert all(path.stat().st_nlink == (2 if first == ("--version",) else 1) for path in used)
    home.run(f"find ~/.local/share/pnpm/store {package} -type f -exec sh -c 'echo >> $0; chmod 600 $0' {{}} ';'")
    assert [(path.stat().st_mode, path.read_bytes()) for path in used] == before
    assert home.read("~/.local/share/pnpm/store/bin/stile").endswith("\n\n")


@pytest.mark.parametrize("layout", ["project", "prefix"])
def test_a_hook_from_a_project_says_that_it_depends_on_that(home, layout):
    install(home, layout)
    assert ("project's node_modules" in home.stile("hook", "install", "codex").ok()) == (layout == "project")
