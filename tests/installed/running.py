"""Ways to run programs, and to look into them."""

import os
import re
import subprocess

PLATFORM = {"x86_64": "linux-x64", "aarch64": "linux-arm64"}[os.uname().machine]


def run(*argv, **how):
    return subprocess.run(argv, **{"input": "", "capture_output": True, "text": True, "timeout": 120, **how})


def output(*argv, **how):
    result = run(*argv, **how)
    assert result.returncode == 0, result.stderr
    return result.stdout


def needed(program):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", output("readelf", "--dynamic", program))
