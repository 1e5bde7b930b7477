"""Draws the charts of docs/internals/performance.md from `./run bench --json FILE`."""

import json
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

from bench import ROOT, Row, read_targets

OURS, THEIRS, INK = "#1f6feb", "#b4bcc6", "#24292f"
WIDTH, LABELS, BARS = 760, 230, 330
M0_OPERATIONS = [
    "hash_to_curve",
    "mulgen",
    "sign",
    "verify_pinned",
    "verify_vartime",
    "point_mul",
    "ecdh",
]


@dataclass(frozen=True)
class Bar:
    label: str
    length: float
    caption: str
    colour: str = OURS
    gap: int = 6  # above it


def draw(title: str, bars: list[Bar], mark: float | None = None) -> str:
    scale = BARS / max([bar.length for bar in bars] + [mark or 0])
    shapes, y = [], 36
    for bar in bars:
        y += bar.gap
        end = LABELS + bar.length * scale
        caption_x = max(end, LABELS + (mark or 0) * scale) + 6
        shapes.append(
            f'<text x="{LABELS - 8}" y="{y + 11}" text-anchor="end">{escape(bar.label)}</text>'
            f'<rect x="{LABELS}" y="{y}" width="{end - LABELS:.1f}" height="14" '
            f'fill="{bar.colour}"/>'
            f'<text x="{caption_x:.1f}" y="{y + 11}">{escape(bar.caption)}</text>'
        )
        y += 14
    if mark is not None:
        x = LABELS + mark * scale
        shapes.append(f'<path d="M{x:.1f} 36V{y + 6}" stroke="{INK}" stroke-dasharray="3 3"/>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 16}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<text x="16" y="24" font-size="14" font-weight="bold">{escape(title)}</text>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def m0_chart(rows: dict[str, Row]) -> str:
    bars = []
    for operation in M0_OPERATIONS:
        row = rows[f"m0/curve9767/{operation}"]
        ours, theirs = row["ours"], row["theirs"]
        bars.append(Bar(operation, ours, f"{ours / 1e6:.2f} curvet", gap=12))
        bars.append(Bar("", theirs, f"{theirs / 1e6:.2f} {row['peer']}", THEIRS, gap=1))
    return draw("Curve9767 on a Cortex-M0+, in millions of cycles", bars)


def ratio_chart(rows: dict[str, Row]) -> str:
    bars = []
    for name, target in read_targets().items():
        # Most of these rows set us against ourselves, or against other work.
        folders = ("batch", "grpc", "postgres", "scale")
        if name.startswith(("research/", *(f"service/{folder}/" for folder in folders))):
            continue
        if target["unit"] == "ratio" and name in rows:
            ratio = rows[name]["ours"] / rows[name]["theirs"]
            bars.append(Bar(name, ratio, f"{ratio:.2f}"))
    return draw("Our cost over the peer's: left of the line is cheaper", bars, mark=1)


def main(path: str) -> None:
    rows = {row["name"]: row for row in json.loads(Path(path).read_text())}
    (ROOT / "docs/images/m0.svg").write_text(m0_chart(rows))
    (ROOT / "docs/images/ratios.svg").write_text(ratio_chart(rows))


if __name__ == "__main__":
    main(sys.argv[1])
