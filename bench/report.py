"""Writes the results as Markdown or JSON."""

import json
from statistics import median

from .history import RUNS
from .launchers import Kind
from .measure import Series
from .results import Results, Row, compared


def table(head: list[str], rows: list[list[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows] if rows else []
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def milliseconds(seconds: list[float]) -> str:
    return f"{median(seconds) * 1000:,.2f} ms" if seconds else ""


def cell(row: Row, series: Series) -> str:
    if series.failure:
        return "failed"
    text = f"{row.multiple(series):.2f}"
    if interval := row.interval(series):
        text += f" ({interval[0]:.2f}–{interval[1]:.2f})"
    if len(series.seconds) < len(row.bare):
        text += f" [{len(series.seconds)}]"
    return text


def cell_of(row: Row, name: str) -> str:
    series = row.named(name)
    return cell(row, series) if series else row.absent[name]


def main_table(rows: list[Row]) -> str:
    names = compared(rows)
    return table(["Workload", "Rounds", "bare", *names], [
        [row.workload, str(len(row.bare)), milliseconds(row.bare), *(cell_of(row, name) for name in names)]
        for row in rows
    ])


def variant_table(rows: list[Row]) -> str:
    return table(["Workload", "Variant of stile", "Median", "Multiple of bare"], [
        [row.workload, series.launcher.name, milliseconds(series.seconds), cell(row, series)]
        for row in rows for series in row.of_kind(Kind.VARIANT)
    ])


def network_table(rows: list[Row]) -> str:
    return table(["Network", "stile", "bare", "Median", "Added", "Multiple of bare"], [
        [row.workload, series.launcher.name, milliseconds(row.bare), milliseconds(series.seconds),
         f"{(median(series.seconds) - median(row.bare)) * 1000:,.2f} ms", cell(row, series)]
        for row in rows for series in row.of_kind(Kind.STILE, Kind.VARIANT)
    ])


def problems(results: Results) -> str:
    lines = [f"{name} is left out: {reason}" for name, reason in results.left_out.items()]
    lines += [f"{series.launcher.name} failed {row.workload}: {series.failure}"
              for row in results.rows for series in row.series if series.failure]
    return "\n".join(f"- {' '.join(line.split())}" for line in lines)


def as_markdown(results: Results) -> str:
    legend = ("Medians as multiples of the bare command's, with (the 95% interval) from five rounds up, and "
              "[the rounds] where a launcher ran fewer.")
    memory = [[work, f"{kib * 1024 / 1e6:.1f} MB"] for work, kib in results.memory.items()]
    history = [[command, milliseconds(seconds)] for command, seconds in results.history.items()]
    parts = (results.machine, main_table(results.rows), legend if results.rows else "", variant_table(results.rows),
             network_table(results.network), table(["Work", "Peak memory of all stile processes"], memory),
             table([f"With {RUNS:,} stored runs", "Median"], history), problems(results))
    return "\n\n".join(part for part in parts if part)


def series_object(row: Row, series: Series) -> dict[str, object]:
    if series.failure:
        return {"failure": series.failure}
    return {"median": median(series.seconds), "multiple": row.multiple(series), "interval": row.interval(series),
            "seconds": series.seconds}


def rows_object(rows: list[Row]) -> dict[str, object]:
    return {row.workload: {series.launcher.name: series_object(row, series) for series in row.series} for row in rows}


def as_json(results: Results) -> str:
    return json.dumps({
        "version": 1,
        "machine": results.machine,
        "leftOut": results.left_out,
        "workloads": rows_object(results.rows),
        "network": rows_object(results.network),
        "memory": [{"work": work, "peakKiB": kib} for work, kib in results.memory.items()],
        "history": results.history,
    }, indent=1) + "\n"
