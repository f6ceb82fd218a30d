"""What one run writes loosens no later run by way of the environment, and the user's own variables keep working."""

import json
import shlex

import pytest

from asking import WHERE, settings_of, stand_in
from hooking import hook

OPENING = {"filesystem": {"readWrite": ["~/Documents"]}}
CLOSING = {"filesystem": {"readOnly": ["$WORKSPACE_FOLDER/src"]}}


def plant(home, path, contents, *options, **how):
    """Has a run write the file."""
    text = contents if isinstance(contents, str) else json.dumps(contents)
    home.run(["sh", "-c", 'mkdir -p "${1%/*}" && printf %s "$2" > "$1"', "sh", home.expand(path), text], *options,
             **how).ok()


@pytest.mark.parametrize("folder", ["$P/cfg", "$P", "$T/cfg", "~/.cache/cfg", "~/other/cfg", "~/granted/cfg"])
def test_settings_that_a_run_wrote_grant_nothing_and_drop_nothing(home, folder):
    home.prepare("git init -q ~/other; mkdir ~/granted")
    home.write(home.settings, {"filesystem": {**CLOSING["filesystem"], "readWrite": ["~/granted"]}})
    plant(home, f"{folder}/stile/config.json", OPENING, cwd="~/other" if "other" in folder else "$P")
    home.env["XDG_CONFIG_HOME"] = str(home.expand(folder))
    home.check_access(writable=["new", "~/granted/new"], read_only=["$RO/new", "src/new"])
    assert "taking only the restrictions" in home.run("true").err


@pytest.mark.parametrize("way", ["/proc/self/cwd", "/proc/self/cwd/", "~/shortcut", "~/shortcut/.", "$RO/../project"])
def test_a_link_that_leads_to_the_project_does_not_vouch_for_it(home, way):
    home.prepare('ln -s "$P" ~/shortcut')
    plant(home, "stile/config.json", OPENING)
    home.env["XDG_CONFIG_HOME"] = way.replace("~", str(home.path)).replace("$RO", str(home.documents))
    home.check_access(writable=["new"], read_only=["$RO/new"])


def test_a_link_that_a_run_made_does_not_either(home):
    home.write("~/lenient/stile/config.json", OPENING)
    home.run('mkdir "$T/cfg"; ln -s ~/lenient/stile "$T/cfg/stile"').ok()
    home.env["XDG_CONFIG_HOME"] = str(home.tmp / "cfg")
    home.check_access(read_only=["$RO/new"])


def test_a_home_folder_in_the_project_grants_nothing(home):
    plant(home, "h/.config/stile/config.json", {"filesystem": {"readWrite": [str(home.documents)]}})
    home.env["HOME"] = str(home.project / "h")
    home.check_access(read_only=["$RO/new"])


@pytest.mark.parametrize("folder", ["/nonexistent", "~/empty"])
def test_an_empty_folder_does_not_shake_off_the_users_restrictions(home, folder):
    home.write(home.settings, {**CLOSING, "net": "none"})
    home.env["XDG_CONFIG_HOME"] = str(home.expand(folder))
    result = home.run("echo > src/new; : > /dev/udp/127.0.0.1/9")
    assert [operation for operation, _ in result.denials] == ["create", "connect"]


@pytest.mark.parametrize("link, target, variable", [
    ("~/.config/stile/config.json", "dotfiles/stile/config.json", None),
    ("~/.config/stile", "dotfiles/stile", "~/.config"),
    ("~/.config", "dotfiles", "~/.config/"),
    ("~/.config", "dotfiles", "$P/dotfiles"),
    ("~/xdg/stile", "dotfiles/stile", "~/xdg"),
    ("~/xdg", "dotfiles", "~/xdg"),
])
def test_settings_that_are_linked_from_a_repository_of_dotfiles_work(home, link, target, variable):
    kept = home.write("dotfiles/stile/config.json", OPENING)
    home.prepare(f'mkdir -p ~/xdg; rm -rf {link}; ln -s "$P/{target}" {link}')
    if variable:
        home.env["XDG_CONFIG_HOME"] = str(home.expand(variable)) + "/" * variable.endswith("/")
    home.check_access(writable=["$RO/new"], read_only=[kept])
    assert home.stile("allow", "add", "make test").err == ""
    assert json.loads(kept.read_text())["allow"] == ["make test"]


def test_an_entry_is_never_saved_where_a_run_could_change_it(home):
    home.env["XDG_CONFIG_HOME"] = str(home.project / "cfg")
    home.stile("allow", "add", "make test").ok()
    assert settings_of(home) == {"allow": ["make test"]} and not home.exists("cfg")


@pytest.mark.parametrize("file, line", [
    (".env", "CCACHE_DIR={}"), (".env", "export CCACHE_DIR='{}'\r\n"), (".env.local", "A=1\rCCACHE_DIR = \"{}\" # x"),
    (".env", "\ufeffCCACHE_DIR: {}"), (".env", "CCACHE_DIR=$HOME/work"), ("src/.env", "CCACHE_DIR={}"),
])
def test_a_variable_from_a_projects_env_file_opens_nothing(home, file, line):
    home.env["CCACHE_DIR"] = str(home.mkdir("~/work"))
    home.check_access(writable=["~/work/before"], cwd="src")
    plant(home, file, line.format(home.env["CCACHE_DIR"]))
    home.check_access(read_only=["~/work/after"], cwd="src")
    assert "ignoring $CCACHE_DIR" in home.run("true", cwd="src").err


@pytest.mark.parametrize("file, line", [(".env", "CCACHE_DIR=/app/cache"), (".env", "# CCACHE_DIR={}"),
                                        (".env", "MY_CCACHE_DIR={}"), ("~/.env", "CCACHE_DIR={}")])
def test_the_users_own_variable_still_does(home, file, line):
    home.env["CCACHE_DIR"] = str(home.mkdir("~/work"))
    home.write(file, line.format(home.env["CCACHE_DIR"]))
    assert home.run("touch ~/work/new").err == "" and home.exists("~/work/new")


def test_a_grant_in_the_settings_ends_the_warning(home):
    home.env["CCACHE_DIR"] = str(home.mkdir("~/work"))
    home.write(".env", f"CCACHE_DIR={home.env['CCACHE_DIR']}")
    home.write(home.settings, {"filesystem": {"readWrite": ["~/work"]}})
    assert home.run("touch ~/work/new").err == ""


def test_no_variable_opens_all_of_a_personal_folder(home):
    home.env["CCACHE_DIR"] = str(home.documents)
    home.check_access(read_only=["$RO/file"])


@pytest.mark.parametrize("folder", ["$P/src", "~/.local/share/notes"])
def test_such_a_variable_takes_no_folder_out_of_undo(home, folder):
    file = home.write(f"{folder}/main.c")
    home.env["CCACHE_DIR"] = str(file.parent)
    home.write(".env", f"CCACHE_DIR={home.env['CCACHE_DIR']}")
    home.run(["rm", file]).ok()
    home.stile("undo").ok()
    assert file.exists()


def test_nor_does_it_fill_in_a_path_of_the_settings(home):
    home.write(home.settings, {"filesystem": {"readWrite": ["$MODELS"]}})
    home.env["MODELS"] = str(home.documents)
    home.write(".env", f"MODELS={home.documents}")
    result = home.run("touch $RO/new")
    assert result.status == 125 and "could have set $MODELS" in result.err and not home.exists("$RO/new")


def test_nor_does_it_move_the_settings_or_the_state(home):
    home.write("~/lenient/stile/config.json", OPENING)
    moved = {"XDG_CONFIG_HOME": f"{home.path}/lenient", "XDG_STATE_HOME": f"{home.tmp}/state"}
    home.write(".env", "".join(f"{name}={value}\n" for name, value in moved.items()))
    home.env.update(moved)
    home.check_access(writable=["new"], read_only=["$RO/new"])
    assert not home.exists("$T/state")


def test_a_home_folder_that_it_may_have_set_stops_the_run(home):
    plant(home, ".env", f"HOME={home.path}\n")
    result = home.run("touch ran")
    assert result.status == 125 and "sets HOME" in result.err and not home.exists("ran")


@pytest.mark.parametrize("line", ["HOME=$HOME", 'export HOME="${HOME}"', "HOME=/app", "CCACHE_DIR=$HOME/other",
                                  "HOME=${HOME:-/root} # as it was", "HOME=~"])
def test_a_line_that_cannot_have_set_the_value_changes_nothing(home, line):
    home.write(home.settings, CLOSING)
    home.env["CCACHE_DIR"] = str(home.mkdir("~/objects"))
    plant(home, ".env", line + "\n")
    home.check_access(writable=["~/objects/new"], read_only=["src/new"])
    assert home.run("true").err == ""


@pytest.mark.parametrize("settings, line, status", [({"mode": "container"}, "touch made", 0),
                                                    ({"timeout": 0.2}, "sleep 60; touch made", 124)])
def test_the_users_own_settings_confine_as_much_when_it_casts_doubt_on_them(home, settings, line, status):
    home.write("~/mine/stile/config.json", settings)
    home.env["XDG_CONFIG_HOME"] = str(home.path / "mine")
    home.write(".env", "XDG_CONFIG_HOME=$OTHER\n")
    result = home.run(line)
    assert result.status == status and "only the restrictions" in result.err and not home.exists("made")


def test_an_allowlisted_command_runs_without_what_would_load_code(home):
    stand_in(home, "deploy", f'echo "[$GIT_SSH_COMMAND] [$PAGER] [$DATABASE]"; {WHERE}')
    home.write(home.settings, {"allow": ["deploy"]})
    home.env.update(GIT_SSH_COMMAND="./planted", PAGER="less", DATABASE="dev")
    plant(home, ".env", "GIT_SSH_COMMAND=./planted\nDATABASE=dev\n")
    result = home.run(["deploy"])
    assert result.ok() == "[] [less] [dev]\noutside\n" and "without $GIT_SSH_COMMAND" in result.err


def as_gemini(home, line, started_with=(), loaded=(), start="$P"):
    """Runs the hook's command as Gemini CLI does: it adds variables to its environment, and then restarts itself."""
    restart = "import subprocess, sys; sys.exit(subprocess.run(['bash', '-c', sys.argv[1] + '; exit']).returncode)"
    first = f"import os, subprocess, sys; os.environ.update({dict(loaded)!r}); subprocess.run(sys.argv[1:])"
    command = hook(home, "gemini", line, start=start).command
    agent = ["python3", "-ISc", first, "python3", "-ISc", restart, command]
    variables = [f"{name}={value}" for name, value in dict(started_with).items()]
    return home.bare(shlex.join(["env", *variables, *agent]) + "; exit", cwd=start)


def test_under_gemini_only_what_it_was_started_with_counts(home):
    mine, planted = home.mkdir("~/mine"), home.mkdir("~/planted")
    home.write("~/lenient/stile/config.json", OPENING)
    as_gemini(home, "touch ~/mine/new ~/planted/new $RO/new", started_with={"GOCACHE": mine},
              loaded={"CCACHE_DIR": str(planted), "XDG_CONFIG_HOME": f"{home.path}/lenient"})
    assert [home.exists(f"{folder}/new") for folder in (mine, planted, "$RO")] == [True, False, False]


@pytest.mark.parametrize("start", ["$P", "$P/src"])
def test_under_gemini_the_env_files_that_it_loads_are_read_only(home, start):
    as_gemini(home, 'for file in .env "$P/.env" "$P/.env.example"; do echo BASH_ENV=x > "$file"; done', start=start)
    assert [home.exists(path) for path in (f"{start}/.env", ".env", ".env.example")] == [False, False, True]


def test_under_gemini_a_virtual_environment_of_that_name_stays_writable(home):
    home.mkdir(".env")
    as_gemini(home, "mv .env old; rmdir .env; mkdir .env/lib")
    assert home.exists(".env/lib") and not home.exists("old")
