"""Repositories in the shapes that the tests of git need, and a way to tell that one is unchanged."""

WITH_REMOTE = """
    git init -q --bare -b main "$T/origin.git"; git remote add origin "$T/origin.git"; git push -q origin main
    git switch -qc topic; echo new > src/new.c; git add src; git commit -qm topic; git push -q origin topic
    git switch -q main; git branch -qD topic"""

WITH_SUBMODULE = """
    git config --global protocol.file.allow always
    git init -q ~/library; echo a > ~/library/a; git -C ~/library add a; git -C ~/library commit -qm a
    git submodule -q add ~/library vendor/library; git commit -qm module"""

# The branch `next` changes, adds and removes both ordinary and protected files.
WITH_TRACKED_SETTINGS = """
    mkdir -p .claude/commands; echo old > .claude/commands/old.md; echo gone > src/gone.c; git add .; git commit -qm one
    git switch -qc next
    echo '{"a": 1}' > .vscode/settings.json; echo '{}' > .mcp.json; git rm -rq .claude src/gone.c
    echo // >> src/main.c; mkdir docs; echo new > docs/new; git add .; git commit -qm two
    git switch -q main"""

STATE = r"""
    find . -name objects -prune -o -name index -prune -o -type f -printf '%p %m ' -exec cksum {} \; \
        -o -printf '%p %y %l\n' | sort
    git ls-files --stage; git --no-optional-locks status --porcelain"""


def state(home):
    """Every file of the work tree and the git directory, but for the objects; and what the index holds."""
    return home.prepare(STATE).splitlines()


def subject(home, revision="HEAD"):
    return home.prepare(f"git log -1 --format=%s {revision}").strip()


def setting(home, key, folder="."):
    return home.bare(["git", "-C", folder, "config", "--local", key]).out.strip()
