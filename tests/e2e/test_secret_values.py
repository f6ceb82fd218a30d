"""The value of a secret-named variable reaches no file of the state folder, and hidden files are hidden there too."""

import pytest

from asking import control_fixture, stand_in, wait_for_pending  # noqa: F401

VALUE = "madeupvalue4711"


def stored(home):
    return b"".join(path.read_bytes() for path in home.expand("~/.local/state/stile").rglob("*") if path.is_file())


@pytest.mark.parametrize("line", [
    "tool login $MY_SERVICE_TOKEN", "tool configure set key $MY_SERVICE_TOKEN",
    'tool "https://h/v1/$MY_SERVICE_TOKEN/x"',
    "tool -k$MY_SERVICE_TOKEN", 'sh -c "tool $MY_SERVICE_TOKEN"', "env -i /bin/true $MY_SERVICE_TOKEN",
    'touch "$RO/$MY_SERVICE_TOKEN"; tool', 'rm -rf src "$MY_SERVICE_TOKEN"; tool', f"tool {VALUE}",
])
def test_a_value_of_the_environment_is_masked_wherever_it_occurs(home, line):
    stand_in(home, "tool", "true")
    home.env["MY_SERVICE_TOKEN"] = VALUE
    home.run(line, "--audit", "all").ok()
    assert b"***" in stored(home) and VALUE.encode() not in stored(home)
    home.stile("log", "verify").ok()


@pytest.mark.parametrize("line", [
    "set -a; . ./secrets; /bin/true $DEPLOY_TOKEN", "export DB_PASSWORD=$(cut -d= -f2 secrets); /bin/true $DB_PASSWORD",
    f"API_KEY={VALUE}; /bin/true $API_KEY", f"API_KEY='{VALUE}'; /bin/true $API_KEY",
])
def test_so_is_one_that_the_command_sets(home, line):
    home.write("secrets", f"DEPLOY_TOKEN={VALUE}\n")
    home.run(line).ok()
    assert b'"/bin/true","***"' in stored(home) and VALUE.encode() not in stored(home)


@pytest.mark.parametrize("line", [f"API_TOKEN={VALUE}", f'export API_TOKEN="{VALUE}" # for tests'])
def test_so_is_one_in_the_projects_env_file_that_is_never_exported(home, line):
    home.write(".env", f"PORT=8000\n{line}\n")
    home.run(". ./.env; /bin/true $PORT $API_TOKEN").ok()
    assert b'"/bin/true","8000","***"' in stored(home) and VALUE.encode() not in stored(home)


def test_short_values_switches_and_file_names_leave_the_log_readable(home):
    key = home.write("key.json")
    home.env.update(DB_PASSWORD="s3cr", USE_AUTH="true", AUTH="1", APP_CREDENTIALS=str(key))
    home.env["MY_SECRET"] = "two words_here"
    home.run(f"/bin/true s3cr s3crets 1 {key} $MY_SECRET").ok()
    assert f'["/bin/true","***","s3crets","1","{key}","two","***"]' in home.stile("log", "--json").ok()


def test_a_command_cannot_blank_the_paths_in_its_log(home):
    home.run('export X_TOKEN=Documents; touch "$RO/new"; true').ok()
    assert f'"path":"{home.documents}/new"' in home.stile("log", "--json", "--event", "deny").ok()


def test_a_run_is_still_found_when_a_secret_is_the_projects_name(home):
    home.env["DB_PASSWORD"] = home.site.top.name
    home.run("rm src/main.c").ok()
    home.stile("undo").ok()
    assert home.exists("src/main.c")


def test_a_waiting_question_holds_no_value(home):
    home.env["MY_SERVICE_TOKEN"] = VALUE
    job = home.start('rm -rf src "$MY_SERVICE_TOKEN"', "--ask", "queue")
    question, = wait_for_pending(home)
    assert question["argv"] == ["rm", "-rf", "src", "***"] and VALUE.encode() not in stored(home)
    home.stile("answer", question["id"], "skip").ok()
    job.finish()


@pytest.mark.parametrize("option", [["--hide", ".env"], ["--hide-secrets"]])
@pytest.mark.parametrize("moved", [False, True])
def test_a_run_that_hides_anything_cannot_read_the_store(home, control, option, moved):
    home.write(".env", f"KEY={VALUE}\n")
    if moved:
        home.env["XDG_STATE_HOME"] = str(home.tmp)
    home.run("echo KEY= > .env").ok()
    search = 'grep -rh KEY=. ~/.local "$T"; stile diff; true'
    assert VALUE in home.run(search).out
    control.start(search, *option, "--on-deny", "ask")
    result = control.finish()
    assert VALUE not in result.out and "only a run that hides nothing" in result.err


def test_more_tools_credentials_are_hidden(home):
    files = [home.write(f"~/{name}", VALUE) for name in """
        .gemini/oauth_creds.json .local/share/opencode/auth.json .config/github-copilot/apps.json .yarnrc.yml
        .config/pypoetry/auth.toml .local/share/gem/credentials .gem/credentials .conan2/credentials.json
        .conan2/.conan.db .cache/huggingface/token .claude/.credentials.json .codex/auth.json""".split()]
    beside = [home.write(name, "shown\n") for name in ("~/.cache/huggingface/hub/model", "~/.conan2/profiles/default")]
    assert home.run(["cat", *files, *beside], "--hide-secrets").out == "shown\nshown\n"
