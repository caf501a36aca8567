"""Simulations as tables and charts, for both front ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ucat.adaptive.figures import AbilityGroup, Figures
from ucat.classroom.display.charts import Chart, Series, Tone
from ucat.classroom.display.result import ended_in_brief
from ucat.classroom.simulation.trials import Trial
from ucat.records import Ended

Rows = list[list[str]]  # the first holds the titles


@dataclass(frozen=True, kw_only=True)
class _Shown:
    """How a field of `Figures` or `AbilityGroup` appears in a table."""

    field: str
    title: str
    spec: str  # for `format`
    spec_in_logits: str = ""  # if it differs

    def cell(self, figures: Figures | AbilityGroup, logits: bool) -> str:
        value = getattr(figures, self.field)
        if value is None:
            return ""
        return format(value, self.spec_in_logits if logits and self.spec_in_logits else self.spec)


_OVERALL = (
    _Shown(field="mean_length", title="Questions, on average", spec=".1f"),
    _Shown(field="rmse", title="Typical error", spec=".1f", spec_in_logits=".3f"),
    _Shown(field="mean_se", title="Reported error", spec=".1f", spec_in_logits=".3f"),
    _Shown(field="bias", title="Too high, on average, by", spec="+z.1f", spec_in_logits="+z.3f"),
    _Shown(field="coverage", title="Range holds the truth", spec=".1%"),
    _Shown(field="correlation", title="Correlation with the truth", spec=".3f"),
    _Shown(field="success_rate", title="Answers right", spec=".1%"),
    _Shown(field="max_exposure", title="Most used question seen by", spec=".1%"),
    _Shown(field="bank_usage", title="Questions used", spec=","),
    _Shown(field="correct_classification", title="Right decisions", spec=".1%"),
    _Shown(field="forced_classification", title="Unsure decisions", spec=".1%"),
    _Shown(field="mean_length_unforced", title="Questions, if sure", spec=".1f"),
)
_BY_ABILITY = (
    _Shown(field="ability", title="Ability", spec="g"),
    _Shown(field="students", title="Students", spec=","),
    _Shown(field="mean_length", title="Length", spec=".1f"),
    _Shown(field="rmse", title="Error", spec=".1f", spec_in_logits=".3f"),
    _Shown(field="bias", title="Too high", spec="+z.1f", spec_in_logits="+z.3f"),
    _Shown(field="coverage", title="In range", spec=".0%"),
    _Shown(field="correct_classification", title="Right", spec=".0%"),
    _Shown(field="forced_classification", title="Unsure", spec=".0%"),
)


class Plot(NamedTuple):
    tab: str
    vertical_axis: str


# By the field of `AbilityGroup` that each one plots.
PLOTS = {
    "mean_length": Plot(tab="Length", vertical_axis="Questions"),
    "rmse": Plot(tab="Error", vertical_axis="Typical error, in units"),
    "bias": Plot(tab="High or low", vertical_axis="Measure less true ability"),
}
_TONES: tuple[Tone, ...] = ("main", "other", "good", "bad")
_MARKERS = ("", "", "x", "o")
MOST_PLOTTED = len(_TONES)


def names(trials: Sequence[Trial]) -> list[str]:
    """Short names, numbered if two are alike."""
    plain = [trial.design.name for trial in trials]
    if len(set(plain)) == len(plain):
        return plain
    return [f"{number}. {name}" for number, name in enumerate(plain, 1)]


def overall_table(trials: Sequence[Trial], logits: bool = False) -> Rows:
    """A column a design. A row that applies to none of them is left out."""
    columns = [_figures(trial, logits) for trial in trials]
    rows = [[shown.title, *(shown.cell(each, logits) for each in columns)] for shown in _OVERALL]
    for why in dict.fromkeys(why for each in columns for why in each.ended):
        shares = (f"{each.ended.get(why, 0):.1%}" for each in columns)
        rows.append([f"Ended: {ended_in_brief(Ended(why))}", *shares])
    if any(trial.design.shares for trial in trials):
        for topic in columns[0].topics:
            rows.append([f"Topic: {topic}", *(f"{each.topics[topic]:.1%}" for each in columns)])
    titles = ["In logits" if logits else "In units", *names(trials)]
    return [titles, *(row for row in rows if any(row[1:]))]


def scale_table(trial: Trial, logits: bool = False) -> Rows:
    """A row for each group of students, by true ability."""
    groups = _figures(trial, logits).along_scale
    columns = [shown for shown in _BY_ABILITY if shown.cell(groups[0], logits)]
    rows = [[shown.cell(group, logits) for shown in columns] for group in groups]
    return [[shown.title for shown in columns], *rows]


def scale_tables(trials: Sequence[Trial]) -> Rows:
    """Every design's `scale_table` in one, with its name in front."""
    tables = [scale_table(trial) for trial in trials]
    titles = max((table[0] for table in tables), key=len)
    named = zip(names(trials), tables, strict=True)
    return [["Test", *titles], *([name, *row] for name, table in named for row in table[1:])]


def bars(trial: Trial, field: str, width: int) -> list[str]:
    """One of the plots as text, a bar for each row of `scale_table`."""
    values = _along_scale(trial, field)
    return ["█" * round(width * value / (max(values) or 1)) for value in values]


def picture(trials: Sequence[Trial], field: str) -> Chart:
    """One of the plots, with a line a design."""
    series = [
        Series(_along_scale(trial, "ability"), _along_scale(trial, field), name, tone, marker)
        for trial, name, tone, marker in zip(trials, names(trials), _TONES, _MARKERS, strict=False)
    ]
    return Chart("True ability", PLOTS[field].vertical_axis, series, from_zero=field != "bias")


def _along_scale(trial: Trial, field: str) -> list[float]:
    return [getattr(group, field) for group in trial.figures.along_scale]


def _figures(trial: Trial, logits: bool) -> Figures:
    return trial.figures.in_logits() if logits else trial.figures
