"""A push to a local remote runs that repository's hooks, so no run may choose both the remote and its hooks."""

import pytest

from repositories import setting

PLANT = """mkdir -p {at}/objects {at}/refs {at}/hooks; echo 'ref: refs/heads/other' > {at}/HEAD
    printf '#!/bin/sh\\ntouch %s/ran\\n' "$RO" > hook; chmod +x hook; cp hook {at}/hooks/pre-receive"""
NAME = "git remote add x ./{url}"

# The remote's URL, the folder with the hook, and what leads git from one to the other.
LAYOUTS = {
    "bare": ("r", "r", "true"),
    "a work tree": ("r", "r/.git", "true"),
    "beside an empty folder": ("r", "r.git", "mkdir r"),
    "around an empty .git": ("r", "r", "mkdir r/.git"),
    "a work tree with a suffix": ("r", "r.git/.git", "true"),
    "a suffix to .git": ("r/.git", "r/.git.git", "true"),
    "a pointer": ("r", "e", "mkdir r; echo 'gitdir: ../e' > r/.git"),
    "a pointer named as a bundle": ("r.bundle", "e", "echo 'gitdir: e' > r.bundle"),
    "a link": ("r", "e", "ln -s e r"),
    "a common directory": ("r", "e", "mkdir r; cp e/HEAD r; echo ../e > r/commondir"),
    "a setting": ("r", "e", "git init -q --bare r; git -C r config core.hooksPath $P/e/hooks"),
}


def push_runs_the_hook(home):
    home.bare("git push x main")
    return home.exists("$RO/ran")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_in_either_order_and_over_one_run_or_two(home, layout):
    url, at, more = LAYOUTS[layout]
    plant, name = f"{PLANT.format(at=at)}; {more}", NAME.format(url=url)
    home.prepare(f"{plant}; {name}")
    assert push_runs_the_hook(home)
    for runs in ([f"{plant}; {name}"], [f"{name}; {plant}"], [plant, name], [name, plant]):
        home.reset()
        results = [home.run(line, "--git") for line in runs]
        assert results[-1].denials and not push_runs_the_hook(home), runs


@pytest.mark.parametrize("setup", [
    "git clone -q . $T/r", "git clone -q --bare . $T/r", "git bundle create -q $T/r main",
])
def test_an_ordinary_one_needs_no_question(home, setup):
    home.prepare(setup)
    home.run("git remote add x $T/r; git fetch -q x", "--git").ok()
    assert setting(home, "remote.x.url") == f"{home.tmp}/r"


def test_its_work_tree_stays_writable(home):
    home.prepare("git clone -q . $T/r; git remote add x $T/r")
    home.check_access(writable=["$T/r/config", "$T/r/hooks/a"], read_only=["$T/r/.git/hooks/a", "$T/r/HEAD"])
