"""What a chart shows, apart from how the terminal or a page draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["main", "faint", "good", "bad", "other"]


@dataclass(frozen=True)
class Series:
    x: Sequence[float]
    y: Sequence[float]
    label: str = ""  # for the legend; a series with none is left out of it
    tone: Tone = "main"
    marker: str = ""  # one character for separate points; none for a line


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    series: Sequence[Series]  # later ones are drawn on top
    whole_x: bool = False  # the horizontal axis counts things
    from_zero: bool = False  # the vertical axis starts at 0
