"""Makes up everyday work with git, at random. It runs each command bare as it goes, so that it can choose the next.

A *chore* is a few commands that belong together. It first makes what it needs, unless an earlier chore has left that
behind, and ends at the first command that does not do as expected.
"""

import itertools

SETTINGS = """
    git config --global protocol.file.allow always; git config --global gc.auto 0; git config --global core.fsync none
    git config --global gc.reflogExpire never; git config --global gc.reflogExpireUnreachable never
    git config --global init.defaultBranch main; git config --global pull.rebase false
"""
# A remote with a colleague's clone, and two libraries, one of which has the other as a submodule.
SURROUNDINGS = r"""
    rm -r .git .vscode src
    for name in inner outer; do
        git init -q ~/$name; echo $name > ~/$name/file; git -C ~/$name add file; git -C ~/$name commit -qm $name
    done
    git -C ~/outer submodule -q add --name deep/inner ~/inner parts/inner; git -C ~/outer commit -qm nested
    git init -q --bare "$T/remote.git"; git init -q ~/colleague; cd ~/colleague; mkdir src docs extra
    for file in src/a src/b docs/a docs/b extra/a; do seq 5 > $file; done
    printf '%s\n' /trees/ /.claude/worktrees/ /clones/ '*.o' > .gitignore
    git add .; git commit -qm first; git remote add origin "$T/remote.git"; git push -qu origin main
"""
# What the user has made is guarded more closely than what a run has.
USERS_PROJECT = """
    set -e; git clone -q "$T/remote.git" .; git clone -q ~/inner clones/users
    git worktree add -q trees/users -b users; git worktree add -q --detach .claude/worktrees/users
    git submodule -q add ~/outer vendor/users; git submodule -q update --init --recursive; git commit -qm module
"""
HARMLESS_SETTINGS = [
    "user.name 'Other Name'", "user.email other@example.com", "core.autocrlf false", "core.fileMode true",
    "push.default current", "push.autoSetupRemote true", "fetch.prune true", "merge.conflictStyle diff3",
    "diff.renames true", "color.ui never", "core.quotePath false", "rebase.autoStash true", "commit.gpgSign false",
    "branch.main.description 'the trunk'", "advice.detachedHead false", "status.short true",
]
TREE_PLACES = ["trees", ".claude/worktrees", "$T"]
UNFINISHED = {"MERGE_HEAD": "merge --abort", "rebase-merge": "rebase --abort", "rebase-apply": "am --abort",
              "BISECT_LOG": "bisect reset"}
TRIES = 4

CHORES = {}


class Unexpected(Exception):
    pass


def chore(*variants):
    """Registers a chore, once for each variant that it takes."""
    def register(function):
        for variant in variants:
            CHORES[f"{function.__name__}: {variant}"] = lambda work, variant=variant: function(work, variant)
        if not variants:
            CHORES[function.__name__] = function
        return function
    return register


class Work:
    """`record(command, cwd, is_outside)` runs a command bare, and returns its status."""

    def __init__(self, home, chance, record):
        self.home, self.chance, self.record = home, chance, record
        self.serial = itertools.count(1)
        self.trees, self.remotes = [], []
        self.done = set()

    def begin(self, is_new):
        """The project is a clone of the user's, or a folder in which the first command is `git init`."""
        if not is_new:
            self.trees += ["trees/users", ".claude/worktrees/users"]
            return self.outside(USERS_PROJECT)
        self.do("git init", 'git remote add origin "$T/remote.git"', "git pull origin main",
                "git branch -u origin/main")

    def do_chores(self, names):
        for name in names:
            for _ in range(TRIES):
                try:
                    CHORES[name](self)
                except Unexpected:
                    self.recover()
                else:
                    self.done.add(name)
                    break

    def do(self, *commands, cwd="$P"):
        for command in commands:
            if self.record(command, cwd, False) != 0:
                raise Unexpected

    def clash(self, command):
        """Runs a command that is to stop at a conflict."""
        self.record(command, "$P", False)
        if not self.ask("ls-files --unmerged"):
            raise Unexpected

    def outside(self, command, cwd="$P"):
        """What the user or the colleague does, with no sandbox."""
        assert self.record(command, cwd, True) == 0, command

    def ask(self, words):
        return self.home.bare(["git", *words.split()]).out.splitlines()

    def recover(self):
        """Goes back to the remote's main branch, whatever the state."""
        commands = [f"git {words}" for name, words in UNFINISHED.items() if self.home.exists(f".git/{name}")]
        if self.home.exists(".git/info/sparse-checkout"):
            commands.append("git sparse-checkout disable")
        for command in (*commands, "git reset --hard", "git checkout -f -B main origin/main", "git clean -ffd"):
            self.record(command, "$P", False)

    def name(self, stem):
        return f"{stem}{next(self.serial)}"

    def branch_name(self):
        return self.name(self.chance.choice(["topic", "feature/x", "fix/v1.", "hooks/", "config-"]))

    def current(self):
        return self.ask("branch --show-current")[0]

    def tracked(self):
        files = [name for name in self.ask("ls-files src docs") if self.home.exists(name)]
        if len(files) > 2:
            return self.chance.choice(files)
        return self.commit()

    def create(self, cwd="$P"):
        folder = self.chance.choice(["src", "docs", "src/deep/er"])
        file = self.name(f"{folder}/f")
        self.do(f"mkdir -p {folder} && echo {file} > {file}", cwd=cwd)
        return file

    def change(self):
        file = self.tracked()
        self.do(f"echo {self.name('line')} >> {file}")
        return file

    def commit(self, cwd="$P"):
        file = self.name("src/f")
        self.do(f"mkdir -p src && echo {file} > {file} && git add {file} && git commit -m {file}", cwd=cwd)
        return file

    def settle(self):
        """Leaves no change in a tracked file."""
        if self.ask("status --porcelain --untracked-files=no --ignore-submodules=dirty"):
            self.do(self.chance.choice(["git commit -am pending", "git stash", "git reset --hard"]))

    def other_branch(self):
        """One that is not checked out anywhere."""
        free = [line.strip() for line in self.ask("branch") if line.startswith("  ") and line != "  main"]
        if free and self.chance.random() < 0.7:
            return self.chance.choice(free)
        branch = self.branch_name()
        self.do(f"git branch {branch} {self.chance.choice(['HEAD', 'origin/main'])}")
        return branch

    def diverge(self, clashes):
        """Returns a new branch that has a commit of its own, as the current one then has."""
        self.settle()
        branch, file = self.branch_name(), self.name("src/f")
        for switch, text in ((f"git switch -c {branch}", "theirs"), ("git switch -", "ours")):
            path = file if clashes else f"{file}-{text}"
            self.do(switch, f"mkdir -p src && echo {text} > {path} && git add {path} && git commit -m {text}")
        return branch, file

    def colleague_pushes(self, branch, change=None):
        file = self.name("docs/c")
        change = change or f"echo {file} > {file}; git add {file}"
        # git cannot fetch into a submodule whose folder has been cleaned away.
        self.outside(f"set -e; git fetch -q --no-recurse-submodules; git checkout -qf -B {branch} origin/main; "
                     f"git clean -qffd; {change}; git commit -qm {file}; git push -q origin {branch}", "~/colleague")

    def tree(self):
        self.trees = [path for path in self.trees if self.home.exists(f"{path}/.git")]
        if not self.trees:
            worktree_add(self, self.chance.choice(TREE_PLACES))
        return self.chance.choice(self.trees)

    def module(self):
        """The path of a submodule that is checked out."""
        paths = [line.split("\t")[1] for line in self.ask("ls-files --stage") if line.startswith("160000")]
        paths = [path for path in paths if self.home.exists(f"{path}/.git")]
        if paths:
            return self.chance.choice(paths)
        return submodule_add(self, self.chance.choice(["inner", "outer"]))

    def remote(self):
        if not self.remotes:
            remote_add(self)
        return self.remotes.pop(self.chance.randrange(len(self.remotes)))


@chore()
def edit_and_look(work):
    work.create()
    work.change()
    work.do("git status", "git diff", "git log --oneline --graph --decorate -5")


@chore("git commit -m added", "git commit --amend --no-edit", "git restore --staged {}", "git reset {}")
def add(work, then):
    file = work.create()
    work.do(f"git add {file}", then.format(file))


@chore("git mv {0} {0}-moved", "git rm -f {0}", "chmod +x {0} && git add {0}")
def rearrange(work, command):
    work.do(command.format(work.tracked()))


@chore("git restore {}", "git checkout -- {}", "git checkout HEAD {}", "git commit -am changed")
def change(work, then):
    work.do(then.format(work.change()))


@chore("--soft", "--mixed", "--hard")
def reset(work, mode):
    work.commit()
    work.do(f"git reset {mode} HEAD~")


@chore("-fd", "-fdX src")
def clean(work, options):
    work.do(f"echo object > {work.create()}.o", f"git clean {options}")


@chore("-m {0} {1}", "-c {0} {1}", "-D {0}", "-u origin/main {0}")
def branch(work, words):
    work.do("git branch " + words.format(work.other_branch(), work.branch_name()))


@chore()
def branch_with_upstream_deleted(work):
    name = work.branch_name()
    work.do(f"git branch --track {name} origin/main", f"git branch -d {name}")


@chore("switch", "checkout")
def switch(work, verb):
    work.settle()
    work.do(f"git {verb} {work.other_branch()}")


@chore("switch", "checkout")
def switch_to_the_remotes_branch(work, verb):
    name = work.branch_name()
    work.settle()
    work.colleague_pushes(name)
    work.do("git fetch", f"git {verb} {name}")


@chore("git tag {}", "git tag -am release {0} && git push origin {0}", "git tag {0} && git tag -d {0}")
def tag(work, command):
    work.do(command.format(work.name("v")))


@chore("git stash push", "git stash -u", "git stash && git stash pop", "git stash -u && git stash pop")
def stash(work, command):
    work.change()
    work.create()
    work.do(command)


@chore("merge", "rebase", "cherry-pick")
def combine(work, verb):
    work.do(f"git {verb} {work.diverge(clashes=False)[0]}")


@chore("merge --abort", "merge --continue", "rebase --abort", "rebase --continue", "cherry-pick --continue")
def conflict(work, ending):
    other, file = work.diverge(clashes=True)
    work.clash(f"git {ending.split()[0]} {other}")
    if ending.endswith("continue"):
        work.do(f"echo both > {file} && git add {file}")
    work.do(f"git {ending}")


@chore()
def squash(work):
    work.settle()
    file = work.commit()
    work.do(f"echo more >> {file} && git commit -a --fixup HEAD", "git rebase -i --autosquash HEAD~2")


@chore()
def revert(work):
    work.settle()
    work.commit()
    work.do("git revert --no-edit HEAD")


@chore("fetch --prune origin", "pull --no-edit origin main", "pull --rebase origin main")
def receive(work, words):
    work.settle()
    work.colleague_pushes("main")
    work.do(f"git {words}")


@chore("git push", "git push origin --delete {}", "git commit --amend -m again && git push --force-with-lease")
def push(work, then):
    name = work.branch_name()
    work.do(f"git switch -c {name}", f"git push -u origin {name}")
    work.commit()
    work.do(then.format(name))


@chore()
def remote_add(work):
    name = work.name("remote")
    work.do(f'git remote add {name} "$T/remote.git"', f"git fetch {name}")
    work.remotes.append(name)


@chore("rename {0} {0}x", "remove {0}", "set-url {0} https://example.invalid/a.git",
       "set-url --push {0} git@example.invalid:a.git", "set-head {0} main")
def remote(work, words):
    work.do("git remote " + words.format(work.remote()))


@chore()
def origin_renamed(work):
    work.do("git remote rename origin upstream", "git remote rename upstream origin")


@chore("git config {0}", "git config {0} && git config --unset {1}", "git config {0} && git config {0}")
def config(work, command):
    setting = work.chance.choice(HARMLESS_SETTINGS)
    work.do(command.format(setting, setting.split()[0]))


@chore(*TREE_PLACES)
def worktree_add(work, place):
    path = work.name(f"{place}/tree")
    start = work.chance.choice([f"-b {work.branch_name()}", f"-b {work.branch_name()} origin/main", "--detach"])
    work.do(f"git worktree add {path} {start}")
    work.trees.append(path)


@chore("from the project", "from within")
def worktree_commit(work, where):
    path = work.tree()
    if where == "from the project":
        return work.do(f"git -C {path} commit --allow-empty -m there")
    name = work.branch_name()
    work.commit(cwd=path)
    work.do(f"git switch -c {name}", f"git push -u origin {name}", cwd=path)


# git reads a `.git` back before stile has installed it, and so may report the same repair twice.
@chore("git worktree move {0} {1}", "mv {0} {1} && git worktree repair {1} 2> /dev/null")
def worktree_move(work, command):
    old = work.tree()
    # Moving one in among the agents' work trees is refused by design, as it could bring an agent's settings along.
    place = work.chance.choice([place for place in TREE_PLACES if place != ".claude/worktrees" or place in old])
    new = work.name(f"{place}/tree")
    work.do(f"mkdir -p {place}", command.format(old, new))
    work.trees.append(new)


@chore("git worktree remove --force {0}", "rm -rf {0} && git worktree prune -v",
       "git worktree lock --reason busy {0} && git worktree list && git worktree unlock {0}")
def worktree(work, command):
    work.do(command.format(work.tree()))


@chore("inner", "outer")
def submodule_add(work, library):
    path = work.name(work.chance.choice(["lib", "vendor/lib"]))
    name = work.chance.choice(["", f"--name {work.name('group/part')} "])
    work.settle()
    work.do(f"git submodule add {name}~/{library} {path}", "git commit -m module",
            f"git submodule update --init --recursive {path}")
    return path


@chore()
def submodule_of_the_colleague(work):
    name, path = work.branch_name(), work.name("third/party/lib")
    work.settle()
    work.colleague_pushes(name, f"git submodule -q add ~/outer {path}")
    work.do("git fetch", f"git switch {name}", "git submodule update --init --recursive")


@chore("git submodule sync --recursive", "git submodule deinit -f {0}", "git rm -f {0} && git commit -m gone",
       "git submodule deinit -f {0} && git submodule update --init --recursive {0}",
       "git submodule update --remote {0}", "git mv {0} {0}-moved && git commit -m moved")
def submodule(work, command):
    work.do(command.format(work.module()))


@chore()
def submodule_commit(work):
    path = work.module()
    work.do(f"git switch -c {work.branch_name()} origin/main", cwd=path)
    work.do(f"git -C {path} commit --allow-empty -m there", f"git commit -m newer {path}")


@chore("src", "--no-cone /src/ /.gitignore", "--sparse-index src docs")
def sparse_checkout(work, words):
    work.settle()
    work.do(f"git sparse-checkout set {words}")
    work.commit()
    work.do("git sparse-checkout disable")


@chore()
def sparse_checkout_in_a_worktree(work):
    path = work.tree()
    work.do(f"git -C {path} sparse-checkout set src docs", f"git -C {path} config --worktree user.name There")


@chore("init", "gc", "gc --prune=now", "repack -ad", "pack-refs --all")
def tidy(work, words):
    work.do(f"git {words}")


@chore()
def notes(work):
    work.do(f"git notes add -fm {work.name('note')}", "git notes show")


@chore()
def bisect(work):
    work.settle()
    files = [work.commit() for _ in range(3)]
    work.do("git bisect start HEAD HEAD~3", f"git bisect run test ! -e {files[1]}", "git bisect reset")


@chore("apply", "apply --index", "am")
def patch(work, words):
    work.settle()
    work.commit()
    work.do('git format-patch -1 --stdout > "$T/patch"', "git reset --hard HEAD~", f'git {words} "$T/patch"')


@chore('"$T/remote.git"', "--recurse-submodules ~/outer")
def clone(work, source):
    path = work.name("clones/copy")
    work.do(f"git clone {source} {path}", f"git -C {path} switch -c mine origin/main",
            f"git -C {path} commit --allow-empty -m there")
    if work.chance.random() < 0.5:
        work.do(f"rm -rf {path}")


@chore()
def nested_repository_of_the_user(work):
    path, name = "clones/users", work.branch_name()
    if not work.home.exists(path):
        work.outside(f"git clone -q ~/inner {path}")
    work.do(f"git -C {path} switch -c {name} origin/main", f"git -C {path} commit --allow-empty -m there",
            f"git -C {path} gc", f"rm -rf {path}")


@chore()
def new_project(work):
    path = work.name("~/new")
    work.outside(f"mkdir {path}")
    work.do("git init", cwd=path)
    work.commit(cwd=path)
    work.do("git branch -M trunk", 'git remote add origin "$T/remote.git"', cwd=path)
