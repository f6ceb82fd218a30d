"""Measures what the live pods hold, from /proc, and what an ended one left. The cluster has no cgroups to ask."""

import os
import statistics
from collections import defaultdict
from datetime import datetime
from pathlib import Path

PARTS = ["stile", "the command", "the shim and the pause process"]


class Process:
    def __init__(self, folder):
        self.pid = int(folder.name)
        self.program = Path(os.readlink(folder / "exe")).name
        fields = (folder / "stat").read_text().rpartition(")")[2].split()
        self.parent = int(fields[1])
        self.cpu_ms = (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")
        self.threads = int(fields[17])
        memory = dict(line.split()[:2] for line in (folder / "smaps_rollup").read_text().splitlines()[1:])
        self.pss_mb = int(memory["Pss:"]) * 1024 / 1e6
        self.anonymous_mb = int(memory["Anonymous:"]) * 1024 / 1e6


def children_by_parent():
    children = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            process = Process(folder)
        except (FileNotFoundError, ProcessLookupError):
            continue
        children[process.parent].append(process)
    return children


def part_of(process, shim):
    if process.program == "stile":
        return "stile"
    if shim.pid in (process.pid, process.parent):
        return "the shim and the pause process"
    return "the command"


def live_pods():
    """For each pod that runs stile, its processes by part. containerd starts one shim for a pod."""
    children = children_by_parent()
    pods = []
    for shim in children[1]:
        if not shim.program.startswith("containerd-shim"):
            continue
        parts = defaultdict(list)
        pending = [shim]
        while pending:
            process = pending.pop()
            parts[part_of(process, shim)].append(process)
            pending += children[process.pid]
        if "stile" in parts:
            pods.append(parts)
    return pods


def spread(values, unit="", digits=0):
    """The median, and the range."""
    values = list(values)
    text = f"{statistics.median(values):,.{digits}f} {unit}".strip()
    return text if min(values) == max(values) else f"{text} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def pod_figures(pods):
    def total(part, field):
        return [sum(getattr(process, field) for process in pod[part]) for pod in pods]

    figures = {f"PSS of {part}": spread(total(part, "pss_mb"), "MB", 2) for part in PARTS}
    figures["anonymous memory of stile"] = spread(total("stile", "anonymous_mb"), "MB", 2)
    figures |= {f"threads of {part}": spread(total(part, "threads")) for part in PARTS}
    figures["processor time of stile"] = spread(total("stile", "cpu_ms"), "ms")
    return figures


def record_figures(all_records):
    def sizes(pattern):
        return [sum(path.stat().st_size for path in records.folder.glob(pattern)) for records in all_records]

    return {
        "records in the log": spread(len(records.log()) for records in all_records),
        "log": spread(sizes("stile/runs/*/log.jsonl"), "bytes"),
        "undo journal": spread(sizes("stile/runs/*/undo"), "bytes"),
        "kept files": spread(sizes("stile/runs/*/kept/*"), "bytes"),
        "report": spread(sizes("report.json"), "bytes"),
        "files and folders": spread(len(list(records.folder.rglob("*"))) for records in all_records),
    }


def time_figures(all_records, began):
    """From the logs, so the time that the test takes to look is left out. The gate is the last program to start."""
    def seconds(record):
        return datetime.fromisoformat(record["time"].replace("Z", "+00:00")).timestamp() - began

    logs = [records.log() for records in all_records]
    gates = [[record for record in log if record["event"] == "exec"][-1] for log in logs]
    return {
        "from creation until stile starts": spread((seconds(log[0]) for log in logs), "s", 1),
        "from creation until the work is done": spread(map(seconds, gates), "s", 1),
    }
