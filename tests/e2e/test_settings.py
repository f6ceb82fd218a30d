"""Settings files: their layers, the paths in them, and what a broken one does."""

import re
import select
import socket

import pytest

from harness import python


def filesystem(**keys):
    return {"filesystem": keys}


def test_layers_add_up(home):
    home.write(home.settings, filesystem(readWrite=["~/a"], readOnly=["$WORKSPACE_FOLDER/one"]))
    policy = home.write("$RO/policy.json", filesystem(readWrite=["~/b"], readOnly=["~/a/two"]))
    home.write(".stile.json", filesystem(readOnly=["$WORKSPACE_FOLDER/three"]))
    home.check_access("--policy", policy, "--write", home.path / "c", "--read-only", home.path / "b/four",
                      writable=["~/a/new", "~/b/new", "~/c/new", "new"],
                      read_only=["one/new", "~/a/two/new", "three/new", "~/b/four/new"])


def test_a_later_layer_does_not_lift_a_read_only_rule(home):
    home.write(home.settings, filesystem(readOnly=["$WORKSPACE_FOLDER/src"]))
    home.check_access("--write", "src", read_only=["src/new"])


def test_xdg_config_home_names_the_folder(home):
    home.write(home.settings, filesystem(readWrite=["~/a"]))
    moved = home.write("~/moved/stile/config.json", filesystem(readWrite=["~/b"]))
    home.env["XDG_CONFIG_HOME"] = str(moved.parents[1])
    home.check_access(writable=["~/b/new"], read_only=["~/a/new", moved])


def test_no_settings_file_is_needed(home):
    home.settings.unlink()
    home.settings.parent.rmdir()
    home.check_access("--write", home.path, writable=["~/.config/other"], read_only=[home.settings])


def test_paths_expand(home):
    home.env["MODELS"] = str(home.path / "models")
    for folder in ("~/out-1", "~/out-2", "~/other", "a/gen", "b/gen"):
        home.mkdir(folder)
    home.write(home.settings, filesystem(readWrite=["$MODELS/small", "~/out-*"],
                                         readOnly=["$WORKSPACE_FOLDER/*/gen", "$WORKSPACE_FOLDER/*.lock"]))
    home.check_access(writable=["$MODELS/small/new", "~/out-1/new", "~/out-2/new", "a/new", "a/deep.lock"],
                      read_only=["$MODELS/new", "~/other/new", "a/gen/new", "b/gen/new", "absent.lock"])


def test_an_unset_variable_grants_nothing(home):
    home.write(home.settings, filesystem(readWrite=["$NOT_SET/", f"$NOT_SET{home.documents}"]))
    before = home.guarded()
    assert "NOT_SET" in home.run('echo a > "$RO/file"').err
    assert home.guarded() == before


@pytest.mark.parametrize("loosening, key", [(filesystem(readWrite=["~/Documents"]), "readWrite"),
                                            ({"git": True}, "git")])
def test_a_project_s_file_cannot_loosen(home, loosening, key):
    home.write(".stile.json", loosening)
    result = home.check_holds('echo a > "$RO/file"; echo a > .git/new')
    assert re.search(rf"^stile: .*\.stile\.json.*{key}", result.err, re.M)


def test_git_as_a_standing_choice(home):
    home.write(home.settings, {"git": True})
    home.check_access(writable=[".git/new"], read_only=[".git/config"])


def test_the_policy_file_cannot_be_rewritten_for_the_next_run(home):
    policy = home.write("policy.json", {})
    home.check_access("--policy", policy, writable=["new"], read_only=[policy])


@pytest.mark.parametrize("name, cause", [("keys ", "space"), ("ke\u200bys", "invisible"), ("cle\u0301s", "accent")])
def test_a_path_that_only_looks_right_draws_a_warning_unless_it_exists(home, name, cause):
    home.write(home.settings, filesystem(hide=[f"~/{name}"]))
    assert re.search(rf"^stile: .*config\.json:1: .*{cause}", home.stile("explain", ".").err)
    home.mkdir(f"~/{name}")
    assert home.stile("explain", ".").err == ""


def test_a_path_from_windows_draws_a_warning(home):
    home.write(home.settings, filesystem(readOnly=["C:\\Users\\me"]))
    assert re.search(r"^stile: .*config\.json:1: .*Windows", home.stile("explain", ".").err)


def trae_file(home, **network):
    return home.write("~/.trae/sandbox.json", {
        **filesystem(readWrite=["~/a", "~/b/**"], readOnly=["$WORKSPACE_FOLDER/src/**"]),
        "network": {"default": "allow", "allow": [], "deny": [], **network}})


def test_a_trae_file_is_taken_as_it_is(home):
    policy = trae_file(home)
    assert home.run("true", "--policy", policy).err == ""
    home.check_access("--policy", policy, writable=["~/a/new", "~/b/deep/new", "new"], read_only=["src/new", "~/new"])


def test_a_trae_file_s_host_rules_are_enforced(home):
    with socket.create_server(("127.0.0.1", 0)) as denied, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [server.getsockname()[1] for server in (denied, other)]
        policy = trae_file(home, allow=["*.example.com"], deny=[f"[127.0.0.0/8]:1,{ports[0]}"])
        results = [home.run(f": <> /dev/tcp/127.0.0.1/{port}", "--policy", policy) for port in ports]
    assert results[0].status != 0
    assert (results[1].status, results[1].err) == (0, "")


@pytest.mark.parametrize("default, connects", [("allow", True), ("deny", False)])
def test_a_trae_file_s_default_is_enforced(home, default, connects):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = python(f"import socket; socket.socket().connect({server.getsockname()})")
        result = home.run(connect, "--policy", trae_file(home, default=default))
        assert (result.status == 0, bool(select.select([server], [], [], 0)[0])) == (connects, connects)


BROKEN = {
    "syntax": ('{\n"filesystem": {\n"readWrite": ["a" "b"]\n}\n}', r"\b3\b"),
    "cut short": ('{\n"filesystem": {', r"\b2\b"),
    "unknown key": ('{\n\n"filesytem": {}\n}', r"\b3\b.*filesytem.*filesystem"),
    "unknown inner key": ('{"filesystem": {\n"readonly": []}}', r"\b2\b.*readonly.*readOnly"),
    "not a list": ('{"filesystem": {\n"readOnly": "src"}}', r"\b2\b.*readOnly"),
    "not a path": ('{"filesystem": {\n"readOnly": [7]}}', r"\b2\b.*readOnly"),
    "a key twice": ('{"filesystem": {"readOnly": ["/a"]},\n"filesystem": {}}', r"\b2\b"),
    "not an object": ("[]", r"\b1\b"),
    "a NUL in a path": ('{"filesystem": {\n"readOnly": ["/a\\u0000b"]}}', r"\b2\b"),
}


def check_nothing_runs(home, path, cause, *options):
    result = home.run("echo a > ran", *options)
    assert result.status == 125 and not home.exists("ran")
    assert re.search(rf"^stile: .*{re.escape(path.name)}.*{cause}", result.err, re.M)


@pytest.mark.parametrize("name", BROKEN)
def test_broken_settings_name_file_line_and_cause(home, name):
    text, cause = BROKEN[name]
    check_nothing_runs(home, home.write(home.settings, text), cause)


def test_a_broken_policy_file(home):
    path = home.write("$RO/extra.json", BROKEN["syntax"][0])
    check_nothing_runs(home, path, r"\b3\b", "--policy", path)


def test_a_broken_project_file(home):
    check_nothing_runs(home, home.write(".stile.json", BROKEN["syntax"][0]), r"\b3\b")


def test_a_policy_whose_generator_failed(home):
    result = home.bare("stile run --policy <(false) -- touch ran")
    assert result.status == 125 and "empty" in result.err and not home.exists("ran")


def test_a_missing_policy_file(home):
    check_nothing_runs(home, home.expand("absent.json"), "No such file", "--policy", "absent.json")


def test_a_project_file_that_is_a_pipe_does_not_hang(home):
    home.prepare("mkfifo .stile.json")
    check_nothing_runs(home, home.expand(".stile.json"), "")


@pytest.mark.user
def test_unreadable_settings_are_not_skipped(home):
    home.settings.chmod(0)
    check_nothing_runs(home, home.settings, "Permission denied")
