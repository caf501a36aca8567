"""A Picture drawn in the terminal. Import it on use: textual-plot is slow to load."""

import math

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static
from textual_plot import HiResMode, PlotWidget

from ucat.classroom.display.charts import Chart, Series
from ucat.text import one_line

_COLOURS = {
    "main": "text-primary",
    "good": "text-success",
    "bad": "text-error",
    "other": "text-warning",
}


class ChartView(Vertical):
    def __init__(self, picture: Chart, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._picture = picture

    def compose(self) -> ComposeResult:
        yield Static(classes="legend")
        plot = PlotWidget(allow_pan_and_zoom=False)
        plot.can_focus = False
        yield plot

    def on_mount(self) -> None:
        plot = self.query_one(PlotWidget)
        plot.margin_left, plot.margin_top, plot.margin_bottom = 5, 1, 1
        self.app.theme_changed_signal.subscribe(self, lambda _: self.draw(self._picture))
        self.draw(self._picture)

    def on_resize(self) -> None:
        self.draw(self._picture)

    def draw(self, picture: Chart) -> None:
        self._picture = picture
        plot = self.query_one(PlotWidget)
        plot.clear()
        legend = [Text(f"↑ {picture.y_label}"), Text(f"→ {picture.x_label}")]
        xs, ys = list[float](), [0.0] * picture.from_zero
        for series in picture.series:
            points = [p for p in zip(series.x, series.y, strict=True) if math.isfinite(sum(p))]
            if not points:
                continue
            x, y = map(list, zip(*points, strict=True))
            xs, ys = xs + x, ys + y
            sign, colour = self._add(plot, series, x, y)
            if series.label:
                legend.append(Text.assemble((sign, colour), f" {one_line(series.label)}"))
        if xs:
            plot.set_xlimits(*_padded(xs))
            low, high = _padded(ys)
            low = 0 if picture.from_zero else low
            plot.set_ylimits(low, high)
            plot.set_yticks(_ticks(low, high, max((self.size.height - 5) // 2, 2)))
            if picture.whole_x:
                first, last = int(min(xs)), int(max(xs))
                plot.set_xticks(
                    range(first, last + 1, (last - first) * 4 // max(self.size.width - 8, 8) + 1)
                )
        self.query_one(Static).update(_in_lines(legend, self.size.width - 4))

    def _add(
        self, plot: PlotWidget, series: Series, x: list[float], y: list[float]
    ) -> tuple[str, str]:
        colour = self.app.theme_variables.get(_COLOURS.get(series.tone, ""), "#8a8a8a")[:7]
        if series.marker or len(x) == 1:
            plot.scatter(x, y, marker=series.marker or "•", marker_style=colour)
            return series.marker or "•", colour
        # Thick and dotted lines differ even with no colour.
        solid = series.tone == "main"
        plot.plot(x, y, colour, hires_mode=HiResMode.QUADRANT if solid else HiResMode.BRAILLE)
        return "▀▀" if solid else "⠒⠒", colour


def _in_lines(parts: list[Text], width: int) -> Text:
    """Broken only between parts, so that each sign stays with its word."""
    lines = parts[:1]
    for part in parts[1:]:
        if lines[-1].cell_len + 2 + part.cell_len <= width:
            lines[-1] = Text("  ").join([lines[-1], part])
        else:
            lines.append(part)
    return Text("\n").join(lines)


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round figures, few enough that no two fall on one row."""
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(n * power for n in (1, 2, 5, 10) if (high - low) / (n * power) <= most)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _padded(values: list[float]) -> tuple[float, float]:
    margin = (max(values) - min(values)) * 0.05 or 1
    return min(values) - margin, max(values) + margin
