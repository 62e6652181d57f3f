#!/usr/bin/env python3
"""Draws docs/speed.svg, and rewrites the README's table of speeds, from files that `tessel-bench --sweep --csv` wrote."""

import argparse
import csv
import math
import re
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
FAMILIES = {
    "sort": "Sorts", "histogram": "Histograms", "sum": "Sums", "scan": "Scans and selection", "particle": "Particles",
    "pic": "A plasma's step", "lu": "Linear systems", "sparse": "Sparse matrices", "random": "Fills and shuffles",
    "select": "Tournaments", "math": "Maths and draws", "queue": "Queues",
}
MACHINES = {"Cuda": ("H100", "#2166ac"), "OpenMP": ("2 CPU cores", "#b35806")}
COLUMNS, WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 3, 290, 200, 40, 30, 25
DECADES, OCTAVES = range(2, 10), range(-4, 6)


class Row(NamedTuple):
    work: str
    size: int
    ratio: float


Results = dict[tuple[str, str], list[Row]]


def read_results(paths: list[Path]) -> Results:
    results: Results = defaultdict(list)
    for path in paths:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for line in csv.DictReader(file):
                ratio = float(line["baseline_ms"]) / float(line["ms"])
                results[line["family"], line["space"]].append(Row(line["work"], int(line["size"]), ratio))
    return dict(results)


def share_along(value: float, axis: range) -> float:
    return min(max((value - axis[0]) / (axis[-1] - axis[0]), 0), 1)


def x_of(size: float) -> int:
    return round(LEFT + (WIDTH - LEFT - 22) * share_along(math.log10(size), DECADES))


def y_of(ratio: float) -> int:
    return round(HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * share_along(math.log2(ratio), OCTAVES))


def text(x: int, y: int, anchor: str, words: str, colour: str = "black") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw_axes(title: str) -> list[str]:
    parts = [text(LEFT, TOP - 8, "start", title)]
    for ratio, name in ((1 / 16, "1/16"), (1 / 4, "1/4"), (1, "1"), (4, "4"), (16, "16")):
        parts.append(f'<path d="M{LEFT} {y_of(ratio)}H{x_of(1e9)}" stroke="{"black" if ratio == 1 else "#ddd"}"/>')
        parts.append(text(LEFT - 5, y_of(ratio) + 4, "end", name))
    return parts + [text(x_of(10**power), HEIGHT - 8, "middle", f"10^{power}") for power in DECADES[1::2]]


def draw_curve(rows: list[Row], colour: str) -> list[str]:
    """For each decade of size, a point at the geometric mean, and a band from the worst row to the best."""
    by_decade = defaultdict(list)
    for row in rows:
        by_decade[math.floor(math.log10(row.size))].append(row)
    groups = [group for _, group in sorted(by_decade.items())]

    def points(summary) -> list[str]:
        return [f"{x_of(geometric_mean(row.size for row in group))},{y_of(summary([row.ratio for row in group]))}"
                for group in groups]

    return [f'<polygon points="{" ".join(points(min) + points(max)[::-1])}" fill="{colour}" opacity="0.18"/>',
            f'<polyline points="{" ".join(points(geometric_mean))}" stroke="{colour}" stroke-width="2" fill="none"/>',
            *(f'<circle transform="translate({point})" r="2.5" fill="{colour}"/>' for point in points(geometric_mean))]


def draw(results: Results) -> str:
    height = HEIGHT * math.ceil(len(FAMILIES) / COLUMNS) + 30
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{COLUMNS * WIDTH}" height="{height}"'
             ' font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>',
             text(LEFT, height - 8, "start", "Times as fast as the quickest baseline, against the elements")]
    for place, (machine, colour) in enumerate(MACHINES.values()):
        parts.append(text(2 * WIDTH + LEFT + 60 * place, height - 8, "start", machine, colour))
    for place, (family, title) in enumerate(FAMILIES.items()):
        parts.append(f'<g transform="translate({place % COLUMNS * WIDTH} {place // COLUMNS * HEIGHT})">')
        parts += draw_axes(title)
        for space, (_, colour) in MACHINES.items():
            parts += draw_curve(results[family, space], colour) if (family, space) in results else []
        parts.append("</g>")
    return "\n".join([*parts, "</svg>", ""])


def table(results: Results) -> str:
    def cells(rows: list[Row]) -> str:
        if not rows:
            return " | "
        worst = min(rows, key=lambda row: row.ratio)
        return f"{geometric_mean(row.ratio for row in rows):.2f} | {worst.ratio:.2f}: {worst.work}"

    lines = ["| family |" + "".join(f" {machine}, mean | worst |" for machine, _ in MACHINES.values()),
             "|---|" + "--:|---|" * len(MACHINES)]
    for family, title in FAMILIES.items():
        lines.append(f"| {title} | " + " | ".join(cells(results.get((family, space), [])) for space in MACHINES) + " |")
    return "\n".join([*lines, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    results = read_results(parser.parse_args().files)
    readme, found = re.subn(r"^\| family \|.*\n(\|.*\n)+", lambda _: table(results), (ROOT / "README.md").read_text(),
                            flags=re.MULTILINE)
    if found != 1:
        raise SystemExit("the README must have one table whose first column is 'family'")
    (ROOT / "README.md").write_text(readme)
    (ROOT / "docs/speed.svg").write_text(draw(results))


if __name__ == "__main__":
    main()
