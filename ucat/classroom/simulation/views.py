"""Simulations as tables and charts, for both front ends."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ucat.adaptive.figures import AbilityGroup, Figures
from ucat.classroom.display.blocks import (
    Column,
    TextTable,
    filled,
    filled_table,
    number_column,
    text_column,
)
from ucat.classroom.display.charts import Chart, Series, Tone
from ucat.classroom.display.result import ended_in_brief
from ucat.classroom.simulation.trials import Trial
from ucat.records import Ended

_BAR, _SHORT_BAR = 15, 7  # the short one leaves room for the columns about passing


class FigureRow(NamedTuple):
    title: str
    cells: list[str]  # one for each design


class GroupRow(NamedTuple):
    design: str
    group: AbilityGroup


class ChartTab(NamedTuple):
    tab: str
    vertical_axis: str


# By the field of `AbilityGroup` that each one plots.
PLOTS = {
    "mean_length": ChartTab(tab="Length", vertical_axis="Questions"),
    "rmse": ChartTab(tab="Error", vertical_axis="Typical error, in units"),
    "bias": ChartTab(tab="High or low", vertical_axis="Measure less true ability"),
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


def _error_text(logits: bool) -> Callable[[float], str]:
    return "{:.3f}".format if logits else "{:.1f}".format


def _bias_text(logits: bool) -> Callable[[float], str]:
    return "{:+z.3f}".format if logits else "{:+z.1f}".format


def _overall_figures(logits: bool) -> list[Column[Figures]]:
    share, length = "{:.1%}".format, "{:.1f}".format
    return [
        number_column("Questions, on average", lambda run: run.mean_length, length),
        number_column("Typical error", lambda run: run.rmse, _error_text(logits)),
        number_column("Reported error", lambda run: run.mean_se, _error_text(logits)),
        number_column("Too high, on average, by", lambda run: run.bias, _bias_text(logits)),
        number_column("Range holds the truth", lambda run: run.coverage, share),
        number_column("Correlation with the truth", lambda run: run.correlation, "{:.3f}".format),
        number_column("Answers right", lambda run: run.success_rate, share),
        number_column("Most used question seen by", lambda run: run.max_exposure, share),
        number_column("Questions used", lambda run: run.bank_usage, "{:,}".format),
        number_column("Right decisions", lambda run: run.correct_classification, share),
        number_column("Unsure decisions", lambda run: run.forced_classification, share),
        number_column("Questions, if sure", lambda run: run.mean_length_unforced, length),
        number_column(
            "Guessers who pass", lambda run: run.guessers and run.guessers.passing, share
        ),
    ]


def overall_table(trials: Sequence[Trial], logits: bool = False) -> TextTable[FigureRow]:
    """A column a design. A row that applies to none of them is left out."""
    runs = [_figures(trial, logits) for trial in trials]
    rows = [
        FigureRow(figure.title, [figure.cell(run) for run in runs])
        for figure in filled(_overall_figures(logits), runs)
    ]
    for why in dict.fromkeys(why for run in runs for why in run.ended):
        shares = [f"{run.ended.get(why, 0):.1%}" for run in runs]
        rows.append(FigureRow(f"Ended: {ended_in_brief(Ended(why))}", shares))
    if any(trial.design.shares for trial in trials):
        for topic in runs[0].topics:
            rows.append(FigureRow(f"Topic: {topic}", [f"{run.topics[topic]:.1%}" for run in runs]))

    def design_column(index: int, name: str) -> Column[FigureRow]:
        return number_column(name, lambda row: row.cells[index], width=11)

    columns: list[Column[FigureRow]] = [
        text_column("In logits" if logits else "In units", lambda row: row.title, width=26),
        *(design_column(index, name) for index, name in enumerate(names(trials))),
    ]
    return TextTable(columns, rows)


def _group_columns(logits: bool) -> list[Column[GroupRow]]:
    share = "{:.0%}".format
    return [
        number_column("Ability", lambda row: row.group.ability, "{:g}".format),
        number_column("Students", lambda row: row.group.students, "{:,}".format),
        number_column("Length", lambda row: row.group.mean_length, "{:.1f}".format),
        number_column("Error", lambda row: row.group.rmse, _error_text(logits)),
        number_column("Too high", lambda row: row.group.bias, _bias_text(logits)),
        number_column("In range", lambda row: row.group.coverage, share),
        number_column("Right", lambda row: row.group.correct_classification, share),
        number_column("Unsure", lambda row: row.group.forced_classification, share),
    ]


def ability_table(trials: Sequence[Trial]) -> TextTable[GroupRow]:
    """A row for each design and each group of students, by true ability."""
    rows = [
        GroupRow(name, group)
        for name, trial in zip(names(trials), trials, strict=True)
        for group in trial.figures.along_scale
    ]
    design: Column[GroupRow] = text_column("Test", lambda row: row.design, width=14)
    figures = [replace(column, width=6) for column in _group_columns(logits=False)]
    return filled_table([design, *figures], rows)


def ability_table_with_bars(trial: Trial, logits: bool = False) -> TextTable[GroupRow]:
    """One design's groups, for where no chart can be drawn."""
    rows = [GroupRow(trial.design.name, group) for group in _figures(trial, logits).along_scale]
    longest = _SHORT_BAR if trial.design.cuts else _BAR

    def bars_of(column: Column[GroupRow]) -> Column[GroupRow]:
        most = max(map(column.value, rows)) or 1
        return Column("", lambda row: "█" * round(longest * column.value(row) / most))

    ability, students, length, error, *rest = _group_columns(logits)
    columns = [ability, students, length, bars_of(length), error, bars_of(error), *rest]
    return filled_table(columns, rows)


def chart(trials: Sequence[Trial], field: str) -> Chart:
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
