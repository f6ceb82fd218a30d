"""The programs in both tarballs and in the npm package. Those for the other processor run under qemu-user."""

import json
import os
import subprocess
import tarfile
import urllib.request
from pathlib import Path

import pytest

from running import needed, output, run

PROGRAMS = ("bin/stile", "libexec/stile-unwind", "libexec/stile-ui")
PROCESSORS = {"x86_64": ("linux-x64", "X86-64"), "aarch64": ("linux-arm64", "AArch64")}
(OTHER,) = set(PROCESSORS) - {os.uname().machine}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The top folder of each archive, by processor and under "npm"."""
    folders = {}
    for key, name in [("npm", "stile.tgz"), *((processor, f"stile-{processor}.tar.gz") for processor in PROCESSORS)]:
        place = tmp_path_factory.mktemp(key)
        with tarfile.open(Path(os.environ["STILE_PACKAGES"], name)) as archive:
            archive.extractall(place)
        (folders[key],) = place.iterdir()
    return folders


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.parametrize("processor", PROCESSORS)
def test_a_program_is_static_stripped_and_position_independent(unpacked, processor, name):
    platform, machine = PROCESSORS[processor]
    program = unpacked[processor] / name
    headers = output("readelf", "--headers", "--wide", program)
    assert machine in headers and "Position-Independent" in headers
    assert "INTERP" not in headers and ".symtab" not in headers and needed(program) == []
    assert (unpacked["npm"] / "native" / platform / name).read_bytes() == program.read_bytes()


@pytest.mark.parametrize("archive", ["npm", *PROCESSORS])
def test_the_licences_of_what_is_linked_in_are_there(unpacked, archive):
    folder = unpacked[archive] / "share/doc/stile/licences"
    listed = [line.split()[0] for path in folder.glob("versions-*") for line in path.read_text().splitlines()]
    assert set(listed) >= {"glibc", "jansson", "libmd", "libmicrohttpd", "libunwind"}
    assert all("opyright" in (folder / f"{source}.txt").read_text() for source in listed)
    assert "LESSER GENERAL PUBLIC" in (folder / "common-licenses/LGPL-2.1").read_text()


def test_the_other_processors_stile_judges_and_fails_closed(unpacked, project):
    """qemu-user has neither seccomp nor ptrace, so no sandbox can be set up under it."""
    stile = [f"qemu-{OTHER}", unpacked[OTHER] / "bin/stile"]
    for words in (["--version"], ["check", "-c", "rm -rf src"], ["explain", "src", ".git", "../new"]):
        emulated, own = run(*stile, *words), run("stile", *words)
        assert own.stdout and (emulated.returncode, emulated.stdout) == (own.returncode, own.stdout)
    event = {"session_id": "s", "cwd": str(project), "tool_name": "Bash", "tool_input": {"command": "touch new"}}
    assert f"{stile[1]} run" in output(*stile, "hook", "codex", input=json.dumps(event))
    assert run(*stile, "run", "--", "touch", "new").returncode == 125 and not (project / "new").exists()


def test_the_other_processors_server_serves_the_page(unpacked, native, project):
    argv = [f"qemu-{OTHER}", unpacked[OTHER] / "libexec/stile-ui", native, "0", "-"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as server:
        try:
            with urllib.request.urlopen(server.stdout.readline().split("#")[0], timeout=120) as response:
                assert b"main.js" in response.read()
        finally:
            server.terminate()
