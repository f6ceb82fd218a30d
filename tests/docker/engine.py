"""containerd and Docker with cgroups off, and the image that Docker builds from contrib/Containerfile."""

import json
import os
import shutil

from daemons import DEBIAN, ENGINES, ENVIRONMENT, PRIVATE, TOP, run, start, wait_for, write

BASE = "localhost/base:test"
IMAGE = "localhost/session:test"
PAUSE = "localhost/pause:test"
CONTAINERD_SOCKET = "/run/containerd/containerd.sock"

# The project's src/, which the session edits.
SOURCE_NAMES = [f"{number:03}.txt" for number in range(100)]
SOURCE_TEXT = "old line.\n" * 400


def docker(*arguments, **options):
    return run("docker", *arguments, **options)


def write_runtime():
    """The cgroups are read-only, and runc cannot do without them."""
    runtime = write("runtime", f"""#!/bin/sh
export LD_LIBRARY_PATH={ENVIRONMENT["LD_LIBRARY_PATH"]}
exec {DEBIAN}/usr/bin/crun --cgroup-manager=disabled "$@"
""")
    runtime.chmod(0o755)
    return runtime


def start_containerd(runtime):
    config = write("containerd.toml", f"""
version = 2
root = "{PRIVATE}/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{PAUSE}"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni = {{ bin_dir = "{DEBIAN}/usr/lib/cni", conf_dir = "{PRIVATE}/cni" }}

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {{ BinaryName = "{runtime}" }}
""")
    start("containerd", "--config", config)
    wait_for("containerd", lambda: os.path.exists(CONTAINERD_SOCKET))


def start_docker(runtime):
    config = write("daemon.json", json.dumps({
        "containerd": CONTAINERD_SOCKET,
        "data-root": f"{PRIVATE}/docker",
        "runtimes": {"crun": {"path": str(runtime)}},
        "default-runtime": "crun",
        "iptables": False,
    }))
    start("dockerd", "--config-file", config)
    wait_for("dockerd", lambda: docker("version", check=False).returncode == 0)


def build_image():
    """As docs/fleet.md says to."""
    context = PRIVATE / "context"
    shutil.copytree(TOP / "tests/docker/project", context / "project")
    for name in SOURCE_NAMES:
        write(f"context/project/src/{name}", SOURCE_TEXT)
    shutil.copy(os.environ["STILE_TEST_DEB"], context / "stile.deb")
    docker("import", ENGINES / "base.tar", BASE)
    docker("build", "--file", TOP / "contrib/Containerfile", "--build-arg", f"BASE={BASE}", "--tag", IMAGE, context)


def start_engine():
    runtime = write_runtime()
    start_containerd(runtime)
    start_docker(runtime)
    build_image()
