"""Pictures as inline SVG. Lines differ by their dashes too, so they survive a grey printer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ucat.classroom.display.html import text

_WIDTH, _HEIGHT = 700, 270
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 688, 30, 232
_ROW = 20
_COLOURS = {"main": "#1f5fa8", "faint": "#7b8494", "good": "#1a7f4b", "bad": "#c0312b"}
_OTHER = "#b45309"
_DASHES = {"main": "none", "faint": "2 3"}


class Series(Protocol):
    @property
    def x(self) -> Sequence[float]: ...
    @property
    def y(self) -> Sequence[float]: ...
    @property
    def label(self) -> str: ...
    @property
    def tone(self) -> str: ...
    @property
    def marker(self) -> str: ...


class Picture(Protocol):
    @property
    def x_label(self) -> str: ...
    @property
    def y_label(self) -> str: ...
    @property
    def series(self) -> Sequence[Series]: ...
    @property
    def whole_x(self) -> bool: ...
    @property
    def from_zero(self) -> bool: ...


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: float
    end: float

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, most: int, least_step: float = 0) -> list[float]:
        rough = max((self.high - self.low) / most, least_step)
        power = 10 ** math.floor(math.log10(rough))
        step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [n * step for n in range(first, last + 1)]


def _axis(values: list[float], start: float, end: float, from_zero: bool = False) -> _Axis:
    low, high = 0 if from_zero else min(values), max(values)
    margin = (high - low) * 0.04 or 0.9
    return _Axis(0 if from_zero else low - margin, high + margin, start, end)


def chart(picture: Picture) -> str:
    drawn = [
        (series, points)
        for series in picture.series
        if (points := [p for p in zip(series.x, series.y, strict=True) if math.isfinite(sum(p))])
    ]
    if not drawn:
        return ""
    x = _axis([p[0] for _, points in drawn for p in points], _LEFT, _RIGHT)
    y = _axis([p[1] for _, points in drawn for p in points], _BOTTOM, _TOP, picture.from_zero)
    parts, legend = list(_frame(picture, x, y)), _LEFT + 10.0
    for series, points in drawn:
        parts.append(_draw(series, [(x.at(a), y.at(b)) for a, b in points]))
        if series.label:
            sample = (
                [(legend + 14, 12.0)] if series.marker else [(legend, 12.0), (legend + 20, 12.0)]
            )
            parts += [_draw(series, sample), _label(legend + 25, 16, series.label, "start")]
            legend += 45 + 6.5 * len(series.label)
    return _svg(_HEIGHT, f"{picture.y_label} against {picture.x_label}", parts)


def _frame(picture: Picture, x: _Axis, y: _Axis) -> Iterator[str]:
    for tick in y.ticks(7):
        yield f'<path d="M{_LEFT} {y.at(tick)}H{_RIGHT}" stroke="#e3e6eb"/>'
        yield _label(_LEFT - 6, y.at(tick) + 4, f"{tick:g}", "end")
    for tick in x.ticks(16, picture.whole_x):
        yield f'<path d="M{x.at(tick)} {_BOTTOM}v4" stroke="#7b8494"/>'
        yield _label(x.at(tick), _BOTTOM + 17, f"{tick:g}")
    yield f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" stroke="#7b8494" fill="none"/>'
    yield _label((_LEFT + _RIGHT) / 2, _HEIGHT - 4, picture.x_label)
    yield f'<g transform="rotate(-90)">{_label(-(_TOP + _BOTTOM) / 2, 12, picture.y_label)}</g>'


def _draw(series: Series, points: list[tuple[float, float]]) -> str:
    colour = _COLOURS.get(series.tone, _OTHER)
    if series.marker or len(points) == 1:
        shape = {"+": "m-5 0h10m-5-5v10", "x": "m-4-4l8 8m0-8l-8 8"}.get(series.marker)
        ring = "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0"
        path = "".join(f"M{a} {b}{shape or ring}" for a, b in points)
        style = f'stroke-width="{2 if shape else 1}"'
    else:
        path = "M" + "L".join(f"{a} {b}" for a, b in points)
        style = f'stroke-width="2" stroke-dasharray="{_DASHES.get(series.tone, "8 4")}"'
    return f'<path d="{path}" fill="none" stroke="{colour}" {style}/>'


def facing_bars(titles: tuple[str, str, str], rows: Sequence[tuple[int, str, int]]) -> str:
    """Bars to the left and the right of a column of labels, each side to its own scale."""
    middle, gap, longest = _WIDTH / 2, 48, 250
    parts = [_label(middle, 13, titles[1])]
    parts += [_label(middle, _ROW * n + 13, row[1]) for n, row in enumerate(rows, 1)]
    sides = (
        (titles[0], [row[0] for row in rows], -1, "end", _COLOURS["main"]),
        (titles[2], [row[2] for row in rows], 1, "start", _OTHER),
    )
    for title, counts, side, anchor, colour in sides:
        edge = middle + side * gap
        parts.append(_label(edge, 13, title, anchor))
        parts.append(f'<path d="M{edge} {_ROW}v{_ROW * len(rows)}" stroke="#7b8494"/>')
        for n, number in enumerate(counts, 1):
            if number:
                reach = round(side * max(longest * number / max(counts), 1), 1)
                parts.append(
                    f'<path d="M{edge} {_ROW * n + 2}h{reach}v15H{edge}" fill="{colour}"/>'
                )
                parts.append(_label(edge + reach + side * 5, _ROW * n + 14, f"{number:,}", anchor))
    return _svg(_ROW * (len(rows) + 1) + 4, f"{titles[0]} against {titles[2]}", parts)


def _label(x: float, y: float, value: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{text(value)}</text>'


def _svg(height: int, description: str, parts: list[str]) -> str:
    opening = f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{text(description)}">'
    return f"{opening}{''.join(parts)}</svg>"
