"""What a chart shows, apart from how the terminal or a page draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["main", "faint", "good", "bad", "other"]
Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    x: Sequence[float]
    y: Sequence[float]
    label: str = ""  # for the legend; a series with none is left out of it
    tone: Tone = "main"
    marker: str = ""  # one character for separate points; none for a line

    def points(self) -> list[Point]:
        """Those that can be drawn: NaN and infinity are left out."""
        pairs = zip(self.x, self.y, strict=True)
        return [(x, y) for x, y in pairs if math.isfinite(x) and math.isfinite(y)]


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    series: Sequence[Series]  # later ones are drawn on top
    whole_x: bool = False  # the horizontal axis counts things
    from_zero: bool = False  # the vertical axis starts at 0


def round_ticks(low: float, high: float, *, most: int, least_step: float = 0) -> list[float]:
    """Where to mark an axis: in at most `most` steps of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / most, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
