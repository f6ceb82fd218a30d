"""Undo in a project that is part of a container's image. There a file is born anew when it is first changed."""

import pytest

from undoing import SEEDS, tree

MOUNT = """
    mkdir "$T"/{upper,work}
    mount -t overlay -o "userxattr,lowerdir=$1,upperdir=$T/upper,workdir=$T/work" image "$1"
    echo $$; read -r
"""
CHANGES = """
    echo new > cut; echo more >> grown; echo more >> large; printf X 1<> patched; rm gone; mv moved folder/moved
    chmod 700 opened; ln linked second; echo new > second; sed -i s/old/new/ edited; rm -r doomed; : > made
"""


class Image:
    """Runs commands in a mount namespace in which `folder` is the lower layer of an overlay."""

    def __init__(self, home, folder):
        self.home = home
        self.holder = home.spawn(["unshare", "-rm", "bash", "-ec", MOUNT, "bash", home.expand(folder)])
        self.pid, = self.holder.read_numbers()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.holder.finish()

    def stile(self, *words):
        return self.bare([self.home.program, *words])

    def run(self, *command):
        return self.bare(self.home.run_argv("--risky", "run", *command))

    def bare(self, argv):
        enter = ["nsenter", "--target", str(self.pid), "--user", "--mount", "--preserve-credentials"]
        return self.home.bare([*enter, "env", "--chdir", self.home.project, *argv])

    def tree(self):
        return tree(f"/proc/{self.pid}/root{self.home.project}")


# With the home in the image, so is the store.
layouts = pytest.mark.parametrize("folder", ["~", "$P"], ids=["home", "project"])


def undo_and_redo(image, before):
    after = image.tree()
    assert after != before
    for command, expected in (("undo", before), ("redo", after), ("undo", before)):
        image.stile(command).ok()
        assert image.tree() == expected


@layouts
def test_each_kind_of_change_is_undone(home, folder):
    for name in "cut grown patched gone moved opened linked edited folder/file doomed/deep/file".split():
        home.write(name, f"old {name}\n")
    home.write("large", "line\n" * 300_000)
    with Image(home, folder) as image:
        before = image.tree()
        image.run("-c", f"set -e; {CHANGES}").ok()
        undo_and_redo(image, before)


@layouts
@pytest.mark.parametrize("seed", SEEDS[:2])
def test_random_changes_are_undone(home, folder, seed):
    churn = ["python3", "-IS", home.site.bin / "churn.py"]
    home.bare([*churn, f"start {seed}", 300]).ok()
    with Image(home, folder) as image:
        before = image.tree()
        image.run("--", *churn, seed, 200, home.tmp).ok()
        undo_and_redo(image, before)


@layouts
def test_the_users_later_edit_is_still_a_conflict(home, folder):
    with Image(home, folder) as image:
        image.run("-c", "echo run > src/main.c").ok()
        image.bare(["sh", "-c", "echo user >> src/main.c"]).ok()
        edited = image.tree()
        assert image.stile("undo").status == 1 and image.tree() == edited
