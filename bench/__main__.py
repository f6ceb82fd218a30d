"""Prints a Markdown table of each workload's median time under each launcher, as a multiple of the bare command's."""

import argparse
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

from .chart import as_svg
from .history import history_times
from .home import throwaway_home
from .launchers import LAUNCHERS, Kind, Launcher, Programs
from .measure import measure
from .memory import peak_memory
from .network import network_rows, why_no_network
from .probe import WrongPolicy, probe, probe_hook
from .report import as_json, as_markdown
from .results import Results, Row
from .timing import CommandFailed
from .user import SHARED_FOLDER, USER, NoUser, run_as_user
from .workloads import WORKLOADS, Workload


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, allow_abbrev=False,
                                     epilog="--peers first installs Codex, srt and landstrip from npm.")
    parser.add_argument("--stile", type=Path, required=True, help="the binary to measure")
    parser.add_argument("--modules", type=Path, required=True, help="the node_modules folder with the peers")
    parser.add_argument("--only", action="append", help="a workload; repeatable",
                        choices=[*(w.name for w in WORKLOADS), "network", "memory", "history"])
    parser.add_argument("--launcher", action="append", choices=[launcher.name for launcher in LAUNCHERS[1:]],
                        help="what to compare with the bare command; repeatable")
    parser.add_argument("--rounds", type=int, help="the same number for every launcher")
    parser.add_argument("--dir", type=Path, default=Path.home() if os.getuid() else SHARED_FOLDER,
                        help="where the throw-away homes are made")
    parser.add_argument("--as-root", action="store_true", help=f"started by root, do not change to the user {USER}")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the results, with every sample")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="also draw the chart")
    args = parser.parse_args()
    if args.rounds is not None and args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.as_root and os.getuid() != 0:
        parser.error("--as-root is for a benchmark that root starts")
    for output in (args.json, args.svg):
        if output and (output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK)):
            parser.error(f"cannot write {output}")
    return args


def is_wanted(launcher: Launcher, workload: Workload, names: list[str]) -> bool:
    if launcher.kind is Kind.BARE:
        return True
    if workload.hooked:
        return launcher.kind is Kind.STILE
    if names:
        return launcher.name in names
    if launcher.kind is Kind.VARIANT:
        return launcher.name in workload.variants
    return launcher.by_default


def why_absent(launcher: Launcher, workload: Workload, names: list[str]) -> str:
    """The words for its cell, or none if it runs."""
    if workload.hooked and launcher.kind is Kind.PEER:
        return "no hook"
    if not is_wanted(launcher, workload, names):
        return "not run"
    if launcher.name in workload.too_slow and not names:
        return "not run: slow"
    return ""


def unusable(launchers: list[Launcher], programs: Programs, parent: Path) -> dict[str, str]:
    """A peer or a variant may be unable to start on this machine. A wrong policy of stile's is always an error."""
    reasons = {}
    for launcher in launchers:
        try:
            probe(launcher, programs, parent)
        except (CommandFailed, OSError, WrongPolicy) as error:
            excused = (Kind.PEER,) if isinstance(error, WrongPolicy) else (Kind.PEER, Kind.VARIANT)
            if launcher.kind not in excused:
                raise
            reasons[launcher.name] = str(error)
            say(f"leaving out {launcher.name}")
    return reasons


def say(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr)


def collect(args: argparse.Namespace, results: Results) -> None:
    start = time.monotonic()
    programs = Programs(args.stile.resolve(), args.modules.resolve())
    workloads = [w for w in WORKLOADS if (w.name in args.only if args.only else w.by_default)]
    wanted = [each for each in LAUNCHERS if any(is_wanted(each, w, args.launcher) for w in workloads)]
    results.left_out = unusable(wanted, programs, args.dir)
    usable = [each for each in wanted if each.name not in results.left_out]
    if any(workload.hooked for workload in workloads):
        probe_hook(programs, args.dir)
    for workload in workloads:
        absent = {each.name: why for each in usable if (why := why_absent(each, workload, args.launcher))}
        launchers = [each for each in usable if each.name not in absent]
        with throwaway_home(args.dir) as home:
            results.rows.append(Row(workload.name, measure(workload, launchers, programs, home, args.rounds), absent))
        say(f"{workload.name} done at {time.monotonic() - start:.0f} s")
    if "network" in (args.only or ["network"]):
        if reason := why_no_network():
            results.left_out["network"] = reason
        else:
            results.network = network_rows(programs.stile, args.dir, args.rounds)
            say(f"network done at {time.monotonic() - start:.0f} s")
    if "memory" in (args.only or []):
        for step, kib in peak_memory(programs.stile, args.dir):
            results.memory[step] = kib
            say(f"{step}: {kib} KiB, done at {time.monotonic() - start:.0f} s")
    if "history" in (args.only or []):
        for command, seconds in history_times(programs.stile, args.dir, args.rounds):
            results.history[command] = seconds
            say(f"{command} done at {time.monotonic() - start:.0f} s")


def change_user(args: argparse.Namespace) -> int:
    outputs = {option: path for option, path in (("--json", args.json), ("--svg", args.svg)) if path}
    try:
        return run_as_user(Programs(args.stile.resolve(), args.modules.resolve()), args.dir.resolve(), outputs)
    except (NoUser, OSError, subprocess.CalledProcessError, KeyboardInterrupt) as error:
        say(f"stopped early: {str(error) or 'interrupted'}")
        return 1


def main() -> int:
    args = parse_arguments()
    if os.getuid() == 0 and not args.as_root:
        return change_user(args)
    results = Results(f"Linux {platform.release()}, {platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
                      f"uid {os.getuid()}, load {os.getloadavg()[0]:.1f}")
    try:
        collect(args, results)
        failed = any(series.failure for row in results.rows for series in row.of_kind(Kind.STILE, Kind.VARIANT))
    except (CommandFailed, WrongPolicy, OSError, subprocess.CalledProcessError, KeyboardInterrupt) as error:
        say(f"stopped early: {str(error) or 'interrupted'}")
        failed = True
    print(as_markdown(results))
    if args.json:
        args.json.write_text(as_json(results))
    if args.svg and results.rows:
        args.svg.write_text(as_svg(results.rows), encoding="utf-8")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
