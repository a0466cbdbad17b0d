"""A bar chart as SVG. It has a background of its own, so it reads on light and dark pages alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

_MARGIN, _LABELS, _COLUMN, _TRACK, _ROW = 24, 124, 224, 168, 26
_STYLE = """
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 16px; font-weight: 600 } .strong { font-weight: 600 } .quiet { fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 } .track { fill: #eff2f5 }
.ours { fill: #0969da } .peer { fill: #9aa4af }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .quiet { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d } .track { fill: #1c222b }
  .ours { fill: #4493f8 } .peer { fill: #656c76 }
}
"""


@dataclass(frozen=True)
class Bar:
    """One system's values from 0 to 1, one for each column."""

    label: str
    values: Sequence[float | None]
    ours: bool


@dataclass(frozen=True)
class Group:
    """Bars that can be compared with each other."""

    label: str
    columns: Sequence[str]
    bars: Sequence[Bar]


def bar_chart(title: str, groups: Sequence[Group]) -> str:
    y = 72
    shapes = [_text(_MARGIN, 38, title, "title")]
    for group in groups:
        shapes += [_text(_left(number), y, column, "strong") for number, column in enumerate(group.columns)]
        shapes.append(_text(_MARGIN, y, group.label, "quiet"))
        for bar in group.bars:
            y += _ROW
            shapes += _row(bar, y)
        y += _ROW + 14
    width, height = max([600, *(_left(len(group.columns)) + 8 for group in groups)]), y - 16
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img">',
            f"<title>{escape(title)}</title><style>{_STYLE}</style>",
            f'<rect class="card" x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="8"/>',
            *shapes,
            "</svg>",
        ]
    )


def _row(bar: Bar, y: int) -> Iterator[str]:
    weight, colour = ("strong", "ours") if bar.ours else ("", "peer")
    yield _text(_MARGIN, y, bar.label, weight)
    for number, value in enumerate(bar.values):
        if value is not None:
            x = _left(number)
            for style, length in (("track", _TRACK), (colour, value * _TRACK)):
                yield f'<rect class="{style}" x="{x}" y="{y - 13}" width="{length:.1f}" height="17" rx="2"/>'
            yield _text(x + _TRACK + 6, y, f"{value:.2f}", weight)


def _left(column: int) -> int:
    return _MARGIN + _LABELS + column * _COLUMN


def _text(x: int, y: int, text: str, style: str) -> str:
    return f'<text class="{style}" x="{x}" y="{y}">{escape(text)}</text>'
