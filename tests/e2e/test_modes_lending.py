"""--lend: the folders, files and links of the host that a container is given, and what a session keeps of them."""

import pytest

from harness import snapshot
from test_modes_sharing import CONTAINER, SHARING

TOOL = '#!/bin/sh\necho "lent $0"\n'


def add_tool(home, path):
    home.write(path, TOOL).chmod(0o755)


def test_lent_tools_are_on_the_path_and_read_only(home):
    for path in ("~/.nvm/v20/programs/one", "~/sdk/bin/two", "~/other/bin/three"):
        add_tool(home, path)
    home.env["PATH"] += f":{home.path}/.nvm/v20/programs:{home.path}/other/bin"
    before = snapshot(home.path / "sdk")
    result = home.run("one; two; three; echo x > ~/sdk/bin/two; mv ~/sdk ~/away",
                      *CONTAINER, "--lend", "~/.nvm", "--lend", "../sdk/")
    assert result.out == f"lent {home.path}/.nvm/v20/programs/one\nlent {home.path}/sdk/bin/two\n"
    assert snapshot(home.path / "sdk") == before and "it is only lent" in result.err


def test_a_lent_link_keeps_its_name_and_the_rules_for_its_target(home):
    add_tool(home, "~/real/bin/tool")
    home.write("~/real/token")
    home.prepare("ln -s real ~/link")
    for _ in range(2):
        result = home.run("~/link/bin/tool; cat ~/link/token ~/real/token", *CONTAINER, "--session", "s",
                          "--lend", "~/link", "--hide", "~/real/token")
        assert result.out == f"lent {home.path}/link/bin/tool\n" and len(result.denials) == 1


@pytest.mark.parametrize("sharing", [CONTAINER, SHARING], ids=["copy", "real"])
def test_a_lent_folder_may_hold_the_project(home, sharing):
    home.prepare("mkdir ~/all; git init -q ~/all/p; echo beside > ~/all/file")
    result = home.run("cat ../file; echo x > made && echo wrote; echo x > ../file", *sharing, "--lend", "..",
                      cwd="~/all/p")
    assert (result.out, home.read("~/all/file")) == ("beside\nwrote\n", "beside\n")
    assert home.exists("~/all/p/made") == (sharing == SHARING)


def test_the_settings_lend_files_too_and_a_project_lends_nothing(home):
    home.write(home.settings, {"lend": ["~/.gitconfig", "~/absent", "$UNSET/bin"], "shareProject": True})
    home.write(".stile.json", {"lend": ["~/Documents"]})
    for _ in range(2):
        assert home.run("git config user.name; ls ~", *CONTAINER, "--session", "s").ok() == "Test\nproject\n"
    assert home.run("echo local").ok() == "local\n"


@pytest.mark.parametrize("path", ["~", "/", "~/.local", "~/.local/state/stile/runs", "/proc/1", "/tmp", "~/absent",
                                  "~/Doc*"])
def test_what_cannot_be_lent_is_refused(home, path):
    result = home.run("echo ran", *CONTAINER, "--lend", path)
    assert (result.status, result.out) == (125, "") and "cannot lend" in result.err


@pytest.mark.parametrize("lent", ["tools", "tools/bin", "~/through"])
def test_a_command_cannot_choose_what_the_next_run_is_lent(home, lent):
    add_tool(home, "tools/bin/tool")
    home.write("~/Documents/bin/secret", "secret")
    home.prepare("ln -s project/tools ~/through")
    assert home.run("tool", *SHARING, "--lend", lent).ok() == f"lent {home.project}/tools/bin/tool\n"
    home.run(f"mv tools old; ln -s {home.documents} tools", *SHARING, "--lend", lent).ok()
    result = home.run("cat ~/Documents/bin/secret", *SHARING, "--lend", lent)
    assert (result.status, result.out) == (125, "") and "can change the project's link" in result.err


def test_a_session_follows_a_lent_path_through_its_upgrades(home):
    for version in "1234":
        home.write(f"~/v{version}/bin/version", version)
    upgrades = ["ln -s v1 ~/current", "ln -sfn v2 ~/current", "rm ~/current; mv ~/v3 ~/current",
                "rm -r ~/current; ln -s v4 ~/current"]
    for version, upgrade in zip("1234", upgrades):
        home.prepare(upgrade)
        result = home.run("cat ~/current/bin/version", *CONTAINER, "--session", "s", "--lend", "~/current")
        assert result.ok() == version


@pytest.mark.parametrize("lent", ["~/.local", "~/.local/share/tool"])
def test_lending_leaves_a_sessions_own_link(home, lent):
    session = (*CONTAINER, "--session", "s")
    home.env["XDG_STATE_HOME"] = str(home.mkdir("~/state"))
    add_tool(home, "~/.local/share/tool/bin/tool")
    home.run("mkdir ~/data; echo mine > ~/data/file; ln -s data ~/.local", *session).ok()
    result = home.run("echo ran", *session, "--lend", lent)
    assert (result.status, result.out) == (125, "") and "of its own in the way" in result.err
    assert home.run("cat ~/.local/file", *session).ok() == "mine\n"


def test_a_lent_link_covers_a_sessions_own_for_that_run(home):
    session = (*CONTAINER, "--session", "s")
    home.write("~/v1/file", "lent")
    home.prepare("ln -s v1 ~/current")
    home.run("mkdir ~/data; echo mine > ~/data/file; ln -s data ~/current", *session).ok()
    assert home.run("cat ~/current/file", *session, "--lend", "~/current").ok() == "lent"
    assert home.run("cat ~/current/file", *session).ok() == "mine\n"


def test_a_live_run_keeps_what_it_was_lent_through_an_upgrade(home):
    options = (*CONTAINER, "--session", "s", "--lend", "~/current")
    for version in "12":
        home.write(f"~/v{version}/version", version)
    home.prepare("ln -s v1 ~/current")
    live = home.start("echo ready; read line; cat ~/current/version", *options)
    live.read_line()
    home.prepare("ln -sfn v2 ~/current")
    assert home.run("cat ~/current/version", *options).ok() == "2"
    assert live.finish().ok() == "1"


@pytest.mark.parametrize("session", [(), ("--session", "s")], ids=["unnamed", "named"])
def test_a_lent_link_is_listed_as_a_link(home, session):
    home.prepare("mkdir ~/v1; ln -s v1 ~/current")
    for _ in range(2):
        result = home.run("find ~ -maxdepth 1 -type l", *CONTAINER, *session, "--lend", "~/current")
        assert result.ok() == f"{home.path}/current\n"


def test_a_lent_link_may_lie_in_a_lent_folder(home):
    add_tool(home, "~/sdk/v1/bin/tool")
    home.prepare("ln -s v1 ~/sdk/current")
    for _ in range(2):
        home.run("~/sdk/current/bin/tool", *CONTAINER, "--session", "s", "--lend", "~/sdk", "--lend", "~/sdk/current",
                 "--lend", "~/sdk/current/bin").ok()


def test_what_was_stored_through_a_lent_link_is_still_found_there(home):
    session = (*CONTAINER, "--session", "s")
    home.prepare("mkdir -p ~/big/store/tool; ln -s big/store ~/store")
    home.run("mkdir ~/store/pip; echo data > ~/store/pip/file", *session, "--lend", "~/store/tool").ok()
    assert home.run("cat ~/store/pip/file", *session).ok() == "data\n"


def test_a_lent_link_that_would_lead_nowhere_goes_once_no_run_has_it(home):
    session = (*CONTAINER, "--session", "s")
    home.prepare("ln -s /usr ~/store; ln -s /usr ~/taken")
    live = home.start("echo ready; read line; ls -d ~/store/bin", *session, "--lend", "~/store", "--lend", "~/taken")
    live.read_line()
    home.run("ln -sfn /mine ~/taken", *session).ok()
    assert live.finish().ok() == f"{home.path}/store/bin\n"
    assert home.run("mkdir ~/store && readlink ~/taken", *session).ok() == "/mine\n"


def test_a_kept_link_stays_in_place_while_it_is_lent_again(home):
    session = (*CONTAINER, "--session", "s")
    home.prepare("mkdir ~/v1; ln -s v1 ~/current; mkdir ~/taken")
    home.run("echo mine > ~/taken", *session, "--lend", "~/current").ok()
    before = home.run("stat -c '%i %z' ~/current", *session).ok()
    home.run("true", *session, "--lend", "~/current").ok()
    result = home.run("echo ran", *session, "--lend", "~/current", "--lend", "~/taken")
    assert (result.status, result.out) == (125, "") and "of its own in the way" in result.err
    assert home.run("stat -c '%i %z' ~/current", *session).ok() == before


def test_a_kept_link_goes_with_its_target_and_one_that_the_session_made_stays(home):
    session = (*CONTAINER, "--session", "s")
    home.prepare("mkdir ~/v1; ln -s v1 ~/first; ln -s v1 ~/second")
    home.run("true", *session, "--lend", "~/first", "--lend", "~/second").ok()
    for script in ("rm ~/second", "ln -s ~/v1 ~/second; rmdir ~/v1", "mkdir ~/first && test -L ~/second"):
        home.run(script, *session).ok()


@pytest.mark.parametrize("lent", ["deep/folder", "deep/folder/file", "deep/link/file"])
def test_a_loan_follows_a_folder_that_was_moved_and_linked_while_another_is_live(home, lent):
    session = (*CONTAINER, "--session", "s")
    home.write("~/sdk/deep/folder/file", "lent")
    home.prepare("ln -s folder ~/sdk/deep/link")
    home.run("true", *session, "--lend", f"~/sdk/{lent}").ok()
    live = home.start("echo ready; read line", *session, "--lend", home.documents)
    live.read_line()
    home.prepare("mv ~/sdk ~/moved; ln -s moved ~/sdk")
    assert home.run("cat ~/sdk/deep/folder/file", *session, "--lend", f"~/sdk/{lent}").ok() == "lent"
    live.send_line()
    live.finish().ok()


def test_a_lent_work_tree_may_lie_where_a_link_was_lent(home):
    options = (*SHARING, "--session", "s", "--git", "--lend", "~/trees")
    home.prepare("mkdir ~/real; ln -s real ~/trees")
    home.run("true", *options).ok()
    home.prepare("rm ~/trees; git worktree add -q ~/trees/side")
    home.run("git -C ~/trees/side -c user.name=A -c user.email=a@b.test commit --allow-empty -qm new", *options).ok()


@pytest.mark.parametrize("make, lent", [("ln -s Documents ~/thing", "~/thing/file"), ("touch ~/thing", "~/thing")],
                         ids=["link", "file"])
def test_a_sessions_own_folder_in_the_way_of_a_loan_is_named(home, make, lent):
    session = (*CONTAINER, "--session", "s")
    home.write("$RO/file")
    home.prepare(make)
    home.run("mkdir ~/thing; echo mine > ~/thing/file", *session).ok()
    result = home.run("echo ran", *session, "--lend", lent)
    assert (result.status, result.out) == (125, "") and f"{home.path}/thing: the container has" in result.err
    assert home.run("cat ~/thing/file", *session).ok() == "mine\n"


@pytest.mark.parametrize("before, after", [("ln -s v1", "cp -r v2"), ("cp -r v1", "ln -s v2")])
def test_a_live_run_keeps_a_loan_whose_type_has_changed(home, before, after):
    options = (*CONTAINER, "--session", "s", "--lend", "~/current")
    for version in "12":
        home.write(f"~/v{version}/version", version)
    home.prepare(f"cd; {before} current")
    live = home.start("echo ready; read line; cat ~/current/version", *options)
    live.read_line()
    home.prepare(f"cd; mv current old; {after} current")
    result = home.run("echo ran", *options)
    assert (result.status, result.out) == (125, "") and "end that run" in result.err
    assert live.finish().ok() == "1"
    assert home.run("cat ~/current/version", *options).ok() == "2"


@pytest.mark.parametrize("make", ["mkdir ~/side; touch ~/side/file", "touch $RO/file; ln -s Documents ~/side"])
def test_a_stale_stand_in_goes_also_when_its_place_is_lent(home, make):
    session = (*CONTAINER, "--session", "s")
    home.prepare("git worktree add -q ~/side")
    home.run("true", *session).ok()
    home.prepare(f"git worktree remove ~/side; {make}")
    home.run("cat ~/side/file", *session, "--lend", "~/side").ok()
    home.run("test ! -e ~/side/.git", *session).ok()


def test_a_refused_change_to_a_lent_gitconfig_leaves_no_lock(home):
    session = (*CONTAINER, "--session", "s")
    assert home.run("git config --global a.b c", *session, "--lend", "~/.gitconfig").status != 0
    assert home.run("git config --global a.b d; git config a.b", *session).ok() == "d\n"
