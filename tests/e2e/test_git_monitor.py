"""core.fsmonitor=true, under which any git command starts a daemon that watches the work tree."""

import os

import pytest

NEW_GIT = os.environ.get("STILE_TEST_NEW_GIT")

pytestmark = pytest.mark.skipif(not NEW_GIT, reason="needs a current git in STILE_TEST_NEW_GIT")


@pytest.mark.parametrize("options", [(), ("--git",)])
@pytest.mark.parametrize("is_running", [False, True])
def test_git_reads_in_silence_and_leaves_no_daemon(home, servers, options, is_running):
    home.env["PATH"] = f"{os.path.dirname(NEW_GIT)}:{home.env['PATH']}"
    home.prepare("git config core.fsmonitor true")
    if is_running:
        home.prepare("git status; git fsmonitor--daemon status")
    result = home.run("echo >> src/main.c; git status -s src", *options)
    assert (result.ok(), result.err, result.denials) == (" M src/main.c\n", "", [])
    assert home.exists(".git/fsmonitor--daemon.ipc") == is_running
    assert "fsmonitor" not in home.stile("ps").out
    assert home.prepare("git status -s src; git fsmonitor--daemon stop") == " M src/main.c\n"
