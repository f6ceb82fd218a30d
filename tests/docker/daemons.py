"""Starts the daemons that ./dev has unpacked, in the namespaces that it has made, and waits for what they do."""

import os
import platform
import subprocess
import time
from pathlib import Path

if "STILE_TEST_PRIVATE" not in os.environ:
    raise RuntimeError("these tests start daemons as root; run them with ./dev docker or ./dev kubernetes")

TOP = Path(__file__).resolve().parents[2]
PRIVATE = Path(os.environ["STILE_TEST_PRIVATE"])
ENGINES = Path(os.environ["STILE_TEST_ENGINES"])
DEBIAN = ENGINES / "debian"
PATIENCE = 300 * float(os.environ.get("STILE_TEST_PATIENCE", "1"))

# Nothing is inherited, so no DOCKER_HOST, KUBECONFIG or proxy can lead a client to somebody's real engine.
ENVIRONMENT = {
    "PATH": f"{DEBIAN}/usr/bin:{DEBIAN}/usr/sbin:{ENGINES}/conda/bin:/usr/bin:/usr/sbin:/bin:/sbin",
    "LD_LIBRARY_PATH": ":".join(f"{DEBIAN}/{lib}/{platform.machine()}-linux-gnu" for lib in ("lib", "usr/lib")),
    "HOME": str(PRIVATE),
}

started = {}


def run(*argv, check=True, **options):
    """Runs a client to its end."""
    done = subprocess.run([str(word) for word in argv], env=ENVIRONMENT, text=True, capture_output=True,
                          timeout=PATIENCE, **{"input": "", **options})
    assert not check or done.returncode == 0, f"{argv} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def start(name, *arguments):
    """Starts a daemon. It ends with the PID namespace."""
    with open(PRIVATE / f"{name}.log", "w") as log:
        started[name] = subprocess.Popen([name, *map(str, arguments)], env=ENVIRONMENT, cwd=PRIVATE,
                                         stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)


def last_lines(name):
    lines = (PRIVATE / f"{name}.log").read_text(errors="replace").splitlines()
    return "\n".join([f"--- {name}", *lines[-15:]])


def wait_for(what, condition):
    """Returns the condition's first true value. Fails at once if a daemon has ended."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        for name, daemon in started.items():
            assert daemon.poll() is None, f"{name} ended during the wait for {what}\n{last_lines(name)}"
        assert time.monotonic() < deadline, "\n".join([f"waited in vain for {what}", *map(last_lines, started)])
        time.sleep(0.2)
    return value


def write(name, text):
    """Writes a daemon's file, and returns its path."""
    path = PRIVATE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
