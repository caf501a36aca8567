"""Where the parts of a chart go, in SVG's coordinates. `templates/charts.svg` draws them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ucat.classroom.display.charts import Chart, Point, Series, round_ticks

WIDTH, HEIGHT = 700, 270
LEFT, RIGHT, TOP, BOTTOM = 52, 688, 30, 232  # the edges of the plotted area
_LEGEND_Y = 12.0
_LETTER_WIDTH = 6.5


@dataclass(frozen=True, kw_only=True)
class Axis:
    low: float  # the values at its two ends
    high: float
    start: float  # and where those ends are drawn
    end: float

    @classmethod
    def around(
        cls, values: Sequence[float], *, start: float, end: float, from_zero: bool = False
    ) -> "Axis":
        low = 0 if from_zero else min(values)
        high = max(values)
        margin = (high - low) * 0.04 or 0.9
        return cls(low=0 if from_zero else low - margin, high=high + margin, start=start, end=end)

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, *, most: int, least_step: float = 0) -> list[tuple[float, str]]:
        """Where each is drawn, and its label."""
        values = round_ticks(self.low, self.high, most=most, least_step=least_step)
        return [(self.at(value), f"{value:g}") for value in values]


@dataclass(frozen=True, kw_only=True)
class Trace:
    """One series as it is drawn."""

    series: Series
    points: list[Point]
    legend_x: float
    legend_points: list[Point]  # a sample of its line or marker


@dataclass(frozen=True, kw_only=True)
class Plot:
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    traces: list[Trace]


def plot(chart: Chart) -> Plot | None:
    """None if there is nothing to draw."""
    every_point = [point for series in chart.series for point in series.points()]
    if not every_point:
        return None
    xs, ys = zip(*every_point, strict=True)
    across = Axis.around(xs, start=LEFT, end=RIGHT)
    up = Axis.around(ys, start=BOTTOM, end=TOP, from_zero=chart.from_zero)

    traces = []
    legend_x = LEFT + 10.0
    for series in chart.series:
        points = [(across.at(x), up.at(y)) for x, y in series.points()]
        if not points:
            continue
        sample = [legend_x + 14] if series.marker else [legend_x, legend_x + 20]
        legend_points = [(x, _LEGEND_Y) for x in sample]
        traces.append(
            Trace(series=series, points=points, legend_x=legend_x, legend_points=legend_points)
        )
        if series.label:
            legend_x += 45 + _LETTER_WIDTH * len(series.label)
    return Plot(
        x_ticks=across.ticks(most=16, least_step=1 if chart.whole_x else 0),
        y_ticks=up.ticks(most=7),
        traces=traces,
    )
