"""A chart drawn in the terminal. textual-plot is slow to load, so the menu does without it."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static
from textual_plot import HiResMode, PlotWidget

from ucat.classroom.display.charts import Chart, Point, Series, round_ticks
from ucat.text import one_line

_COLOURS = {
    "main": "text-primary",
    "good": "text-success",
    "bad": "text-error",
    "other": "text-warning",
}
_TICK_WIDTH = 4  # characters


class ChartView(Vertical):
    def __init__(self, chart: Chart, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._chart = chart

    def compose(self) -> ComposeResult:
        yield Static(classes="legend")
        plot = PlotWidget(allow_pan_and_zoom=False)
        plot.can_focus = False
        yield plot

    def on_mount(self) -> None:
        plot = self.query_one(PlotWidget)
        plot.margin_left, plot.margin_top, plot.margin_bottom = 5, 1, 1
        self.app.theme_changed_signal.subscribe(self, lambda _: self.draw(self._chart))
        self.draw(self._chart)

    def on_resize(self) -> None:
        self.draw(self._chart)

    def draw(self, chart: Chart) -> None:
        self._chart = chart
        plot = self.query_one(PlotWidget)
        plot.clear()
        legend = [Text(f"↑ {chart.y_label}"), Text(f"→ {chart.x_label}")]
        drawn: list[Point] = []
        for series in chart.series:
            points = series.points()
            if not points:
                continue
            drawn += points
            sign = self._add(plot, series, points)
            if series.label:
                legend.append(Text.assemble(sign, f" {one_line(series.label)}"))
        if drawn:
            self._set_axes(plot, chart, drawn)
        self.query_one(Static).update(_in_lines(legend, self.size.width - 4))

    def _set_axes(self, plot: PlotWidget, chart: Chart, points: list[Point]) -> None:
        xs = [x for x, _ in points]
        ys = [y for _, y in points]
        plot.set_xlimits(*_padded(xs))
        if chart.from_zero:
            low, high = 0.0, _padded([0.0, *ys])[1]
        else:
            low, high = _padded(ys)
        plot.set_ylimits(low, high)
        # Few enough ticks that no two fall on one row, and no two labels touch.
        plot.set_yticks(round_ticks(low, high, most=max((self.size.height - 5) // 2, 2)))
        if chart.whole_x:
            first, last = int(min(xs)), int(max(xs))
            step = (last - first) * _TICK_WIDTH // max(self.size.width - 8, 8) + 1
            plot.set_xticks(range(first, last + 1, step))

    def _add(self, plot: PlotWidget, series: Series, points: list[Point]) -> Text:
        """Draw a series, and return its sign for the legend."""
        x, y = zip(*points, strict=True)
        colour = self.app.theme_variables.get(_COLOURS.get(series.tone, ""), "#8a8a8a")[:7]
        if series.marker or len(x) == 1:
            plot.scatter(x, y, marker=series.marker or "•", marker_style=colour)
            return Text(series.marker or "•", colour)
        # Thick and dotted lines differ even with no colour.
        solid = series.tone == "main"
        plot.plot(x, y, colour, hires_mode=HiResMode.QUADRANT if solid else HiResMode.BRAILLE)
        return Text("▀▀" if solid else "⠒⠒", colour)


def _in_lines(parts: list[Text], width: int) -> Text:
    """Broken only between parts, so that each sign stays with its word."""
    lines = parts[:1]
    for part in parts[1:]:
        if lines[-1].cell_len + 2 + part.cell_len <= width:
            lines[-1] = Text("  ").join([lines[-1], part])
        else:
            lines.append(part)
    return Text("\n").join(lines)


def _padded(values: list[float]) -> tuple[float, float]:
    margin = (max(values) - min(values)) * 0.05 or 1
    return min(values) - margin, max(values) + margin
