"""Draws the main table as SVG: a panel of bars for each workload."""

import math
from collections.abc import Iterator
from html import escape
from statistics import median_low

from .launchers import Kind
from .results import Row, compared

TITLE = "Time as a multiple of the bare command's; shorter is better"
COLUMNS = 3
MARGIN, HEADER, PANEL, LINE = 16, 64, 280, 19
LABELS, LONGEST_BAR = 76, 140
# A bar past this many times its panel's median is cut off, so that the others can still be told apart.
CUT_OFF = 3

# The chart has its own background, since a page's theme need not be the browser's.
STYLE = """
text { font: 12px sans-serif; fill: #1f2328 } .strong { font-weight: bold }
.page { fill: #fff } .peer { fill: #8c959f } .own { fill: #0969da } line { stroke: #1f2328; stroke-dasharray: 2 2 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .page { fill: #0d1117 } .peer { fill: #6e7681 } .own { fill: #4493f8 } line { stroke: #e6edf3 }
}
"""


def text(x: float, y: float, words: str, strong: bool = False) -> str:
    weight = ' class="strong"' if strong else ""
    return f'<text x="{x:.0f}" y="{y:.0f}"{weight}>{escape(words)}</text>'


def bar(top: int, length: float, own: bool) -> str:
    tip = "l8 6.5l-8 6.5" if length > LONGEST_BAR else "v13"
    style = "own" if own else "peer"
    return f'<path class="{style}" d="M{LABELS} {top}h{min(length, LONGEST_BAR):.1f}{tip}H{LABELS}z"/>'


def panel(row: Row, names: list[str]) -> Iterator[str]:
    shown = row.of_kind(Kind.STILE, Kind.PEER)
    multiples = [row.multiple(series) for series in shown if not series.failure] or [1]
    ceiling = CUT_OFF * median_low(multiples)
    unit = (LONGEST_BAR - 1) / max(1, *(multiple for multiple in multiples if multiple <= ceiling))
    yield text(0, 12, row.workload, strong=True)
    for number, name in enumerate(names, 1):
        series = row.named(name)
        top, own = number * LINE + 2, series in row.of_kind(Kind.STILE)
        yield text(0, top + 11, name, own)
        if not series or series.failure:
            yield text(LABELS + unit + 5, top + 11, "failed" if series else row.absent[name])
            continue
        multiple = row.multiple(series)
        yield bar(top, multiple * unit, own)
        end = min(max(multiple, 1) * unit, LONGEST_BAR + 8)
        yield text(LABELS + end + 5, top + 11, f"{multiple:.{2 if multiple < 10 else 0}f}", own)
    yield f'<line x1="{LABELS + unit:.1f}" x2="{LABELS + unit:.1f}" y1="{LINE}" y2="{(len(names) + 1) * LINE}"/>'


def as_svg(rows: list[Row]) -> str:
    names = compared(rows)
    panel_height = (len(names) + 2) * LINE
    width, height = MARGIN + COLUMNS * PANEL, HEADER + math.ceil(len(rows) / COLUMNS) * panel_height
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        f"<title>{TITLE}</title><style>{STYLE}</style>",
        f'<rect class="page" width="{width}" height="{height}" rx="6"/>',
        text(MARGIN, 26, TITLE, strong=True),
        text(MARGIN, 44, "Each panel has its own scale. The dashed line is the bare command. "
                         "A pointed bar is cut off."),
    ]
    for number, row in enumerate(rows):
        x, y = MARGIN + number % COLUMNS * PANEL, HEADER + number // COLUMNS * panel_height
        parts += [f'<g transform="translate({x} {y})">', *panel(row, names), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
