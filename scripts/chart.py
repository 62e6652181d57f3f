#!/usr/bin/env python3
"""Draws the README's table of speeds as docs/speed.svg."""

import math
import re
from html import escape
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
WIDTH, ROW_HEIGHT, MARGIN = 860, 24, 12
AXIS_LEFT, AXIS_RIGHT = 470, 810
AHEAD, BEHIND, RULE = "#2166ac", "#b2182b", "#ccc"


class Row(NamedTuple):
    label: str
    ratio: float


def read_rows(readme: str) -> list[Row]:
    cells = re.findall(r"^\| (.+) \| (.+) \| (.+) \| ([\d.]+) \|$", readme.replace("`", ""), re.MULTILINE)
    if not cells:
        raise SystemExit("the README has no rows of work, machine, baseline and ratio")
    return [Row(f"{work}; {machine}, against {baseline}", float(ratio)) for work, machine, baseline, ratio in cells]


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(rows: list[Row]) -> str:
    """Bars start at a ratio of 1 on a logarithmic axis, so that a loss points left."""
    ratios = [1.0] + [row.ratio for row in rows]
    low, high = math.floor(math.log2(min(ratios))), math.ceil(math.log2(max(ratios)))

    def place(ratio: float) -> float:
        return AXIS_LEFT + (AXIS_RIGHT - AXIS_LEFT) * (math.log2(ratio) - low) / max(high - low, 1)

    bottom = MARGIN + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 50}" font-family="sans-serif"'
        ' font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{place(tick):.0f} {MARGIN}V{bottom}" stroke="{"black" if tick == 1 else RULE}"/>')
        parts.append(text(place(tick), bottom + 16, "middle", f"{tick:g}"))
    for i, row in enumerate(rows):
        top = MARGIN + ROW_HEIGHT * i
        left, right = sorted([place(1), place(row.ratio)])
        colour = AHEAD if row.ratio >= 1 else BEHIND
        parts.append(f'<rect x="{left:.0f}" y="{top + 4}" width="{right - left:.0f}" height="16" fill="{colour}"/>')
        parts.append(text(AXIS_LEFT - MARGIN, top + 16, "end", row.label))
        parts.append(text(right + 5, top + 16, "start", f"{row.ratio:g}"))
    parts.append(text((AXIS_LEFT + AXIS_RIGHT) / 2, bottom + 38, "middle", "times as fast as the baseline"))
    return "\n".join([*parts, "</svg>", ""])


if __name__ == "__main__":
    (ROOT / "docs/speed.svg").write_text(draw(read_rows((ROOT / "README.md").read_text())))
