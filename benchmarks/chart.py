#!/usr/bin/env python3
"""Draws docs/images/roofline.svg from the GPU table in docs/performance.md."""

from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
LEFT, TOP, ROW, SCALE = 250, 44, 30, 68
OURS, PLAIN = "#1f6fb4", "#a9b1ba"


def rows() -> list[tuple[str, float, float]]:
    """Each model's name, and Halogen's and the plain kernel's multiple of the roofline."""
    lines = (DOCS / "performance.md").read_text(encoding="utf-8").split("\n")
    header = next(i for i, line in enumerate(lines) if "| x roofline |" in line)
    found = []
    for line in lines[header + 2 : lines.index("", header)]:
        model, grid, _, _, multiple, ours, plain, *_ = (c.strip(" *") for c in line.split("|")[1:])
        ratio = float(multiple)
        found.append((f"{model}, {grid}", ratio, ratio * float(plain) / float(ours)))
    return found


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def main() -> None:
    table = rows()
    width = LEFT + round(SCALE * max(ours for _, ours, _ in table)) + 50
    height = TOP + ROW * len(table) + 6
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        bar(0, 0, width, height, "white"),
        text(LEFT + SCALE, TOP - 16, "roofline", "middle"),
        bar(width - 220, TOP - 27, 12, 12, OURS),
        text(width - 203, TOP - 16, "Halogen"),
        bar(width - 130, TOP - 27, 12, 12, PLAIN),
        text(width - 113, TOP - 16, "plain kernel"),
    ]
    for i, (name, ours, plain) in enumerate(table):
        y = TOP + ROW * i
        parts += [
            text(LEFT - 8, y + 15, name, "end"),
            bar(LEFT, y, SCALE * ours, 14, OURS),
            bar(LEFT, y + 15, SCALE * plain, 8, PLAIN),
            text(LEFT + SCALE * max(ours, 1) + 6, y + 12, f"{ours:.2f}"),
        ]
    parts += [bar(LEFT + SCALE, TOP - 10, 1, ROW * len(table) + 10, "black"), "</svg>\n"]
    (DOCS / "images" / "roofline.svg").write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
