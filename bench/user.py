"""Runs the benchmark anew as an ordinary user, with copies of whatever that user cannot read."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .fixtures import copy_checkout_to
from .home import PATH
from .launchers import Programs

USER = "daemon"
# Root's home is closed to other users, and the sandbox leaves /tmp writable.
SHARED_FOLDER = Path("/srv")


class NoUser(Exception):
    """The benchmark cannot run as the ordinary user."""


def account() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam(USER)
    except KeyError:
        raise NoUser(f"there is no user {USER}; run it as another user, or with --as-root") from None


def can_read(path: Path) -> bool:
    """With all that is in it, and with the right to run what root can."""
    trial = subprocess.run(["find", path.resolve(), "!", "-type", "l", "(", "!", "-readable", "-o", "-perm", "-100",
                            "!", "-executable", ")", "-print", "-quit"], cwd="/", capture_output=True,
                           user=account().pw_uid, group=account().pw_gid, extra_groups=[])
    return trial.returncode == 0 and not trial.stdout


def within_reach(path: Path, copy: Path) -> Path:
    """The path itself if it will do, or else that copy of it."""
    if not path.exists() or can_read(path):
        return path
    subprocess.run(["cp", "-RH", path, copy], check=True)
    return copy


def bring_node(stage: Path) -> None:
    """A version manager keeps Node.js in the home folder. npm's program is a link into its package."""
    if node := shutil.which("node", path=PATH):
        (stage / "bin/node").symlink_to(within_reach(Path(node).resolve(), stage / "node"))
    if npm := shutil.which("npm", path=PATH):
        program = Path(npm).resolve()
        if program.name == "npm-cli.js":
            program = within_reach(program.parents[1], stage / "npm") / "bin/npm-cli.js"
        (stage / "bin/npm").symlink_to(program)


def fill_stage(stage: Path, programs: Programs) -> Programs:
    (stage / "bin").mkdir()
    bring_node(stage)
    copy_checkout_to(stage / "checkout")
    subprocess.run(["sh", "-ec", "git init -q -b main; git add -Af"], cwd=stage / "checkout", env={"PATH": PATH},
                   check=True)
    # Node.js finds srt's dependencies by the folder's name.
    reachable = Programs(within_reach(programs.stile, stage / "stile"),
                         within_reach(programs.modules, stage / "node_modules"))
    subprocess.run(["chmod", "-R", "a+rX", stage], check=True)
    return reachable


@contextlib.contextmanager
def passed_on(output: Path) -> Iterator[int]:
    """A descriptor for the user to write to. Root then copies its contents, if any, to the output."""
    with tempfile.TemporaryFile() as file:
        os.fchown(file.fileno(), account().pw_uid, account().pw_gid)
        yield file.fileno()
        if contents := file.read():
            output.write_bytes(contents)


def run_staged(stage: Path, options: list[str], descriptors: list[int]) -> int:
    with subprocess.Popen([sys.executable, "-B", "-m", "bench", *options], cwd=stage / "checkout",
                          env={"PATH": f"{stage}/bin:{PATH}", "LANG": "C.UTF-8"}, pass_fds=descriptors, umask=0o022,
                          user=account().pw_uid, group=account().pw_gid, extra_groups=[]) as child:
        # The child gets the terminal's interrupt too, and then still reports what it has.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: child.send_signal(signal.SIGINT))
    return int(child.returncode != 0)


def run_as_user(programs: Programs, parent: Path, outputs: dict[str, Path]) -> int:
    """`outputs` has the files by option. Those added here come last, and so replace the given ones."""
    with contextlib.ExitStack() as stack:
        stage = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stile-bench-", dir=SHARED_FOLDER)))
        homes = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stile-bench-", dir=parent)))
        os.chown(homes, account().pw_uid, account().pw_gid)
        if not can_read(homes):
            raise NoUser(f"the user {USER} cannot enter {parent}; give another --dir, or --as-root")
        programs = fill_stage(stage, programs)
        options = [*sys.argv[1:], f"--stile={programs.stile}", f"--modules={programs.modules}", f"--dir={homes}"]
        descriptors = {option: stack.enter_context(passed_on(output)) for option, output in outputs.items()}
        options += [f"{option}=/dev/fd/{descriptor}" for option, descriptor in descriptors.items()]
        status = run_staged(stage, options, list(descriptors.values()))
    return status
