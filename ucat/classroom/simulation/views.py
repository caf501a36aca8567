"""Simulations as tables and pictures, for both front ends."""

from collections.abc import Sequence

from ucat.adaptive.figures import Figures
from ucat.classroom.display.charts import Chart, Series, Tone
from ucat.classroom.display.result import ended_in_brief
from ucat.classroom.simulation.trials import Trial
from ucat.records import Ended

Rows = list[list[str]]  # the first holds the titles

# Each figure's title, and its format: "error" and "bias" depend on the scale.
_OVERALL = {
    "mean_length": ("Questions, on average", ".1f"),
    "rmse": ("Typical error", "error"),
    "mean_se": ("Reported error", "error"),
    "bias": ("Too high, on average, by", "bias"),
    "coverage": ("Range holds the truth", ".1%"),
    "correlation": ("Correlation with the truth", ".3f"),
    "success_rate": ("Answers right", ".1%"),
    "max_exposure": ("Most used question seen by", ".1%"),
    "bank_usage": ("Questions used", ","),
    "correct_classification": ("Right decisions", ".1%"),
    "forced_classification": ("Unsure decisions", ".1%"),
    "mean_length_unforced": ("Questions, if sure", ".1f"),
}
_ALONG = {
    "ability": ("Ability", "g"),
    "students": ("Students", ","),
    "mean_length": ("Length", ".1f"),
    "rmse": ("Error", "error"),
    "bias": ("Too high", "bias"),
    "coverage": ("In range", ".0%"),
    "correct_classification": ("Right", ".0%"),
    "forced_classification": ("Unsure", ".0%"),
}
# Each plot's tab and vertical axis.
PLOTS = {
    "mean_length": ("Length", "Questions"),
    "rmse": ("Error", "Typical error, in units"),
    "bias": ("High or low", "Measure less true ability"),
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
    """A column a design."""
    figures = [_scaled(trial, logits) for trial in trials]
    rows = [
        [title, *(_cell(getattr(each, key), style, logits) for each in figures)]
        for key, (title, style) in _OVERALL.items()
    ]
    rows += [
        [
            f"Ended: {ended_in_brief(Ended(why))}",
            *(f"{each.ended.get(why, 0):.1%}" for each in figures),
        ]
        for why in dict.fromkeys(why for each in figures for why in each.ended)
    ]
    if any(trial.design.shares for trial in trials):
        rows += [
            [f"Topic: {topic}", *(f"{each.topics[topic]:.1%}" for each in figures)]
            for topic in figures[0].topics
        ]
    title = f"In {'logits' if logits else 'units'}"
    return [[title, *names(trials)], *(row for row in rows if any(row[1:]))]


def scale_table(trial: Trial, logits: bool = False) -> Rows:
    """A row for each level of true ability."""
    levels = _scaled(trial, logits).along_scale
    columns = {key: how for key, how in _ALONG.items() if getattr(levels[0], key) is not None}
    return [
        [title for title, _ in columns.values()],
        *(
            [_cell(getattr(level, key), style, logits) for key, (_, style) in columns.items()]
            for level in levels
        ),
    ]


def scale_tables(trials: Sequence[Trial]) -> Rows:
    """Every design's `scale_table` in one, with its name in front."""
    tables = [scale_table(trial) for trial in trials]
    titles = max((table[0] for table in tables), key=len)
    named = zip(names(trials), tables, strict=True)
    return [["Test", *titles], *([name, *row] for name, table in named for row in table[1:])]


def bars(trial: Trial, key: str, width: int) -> list[str]:
    """One of the plots as text, a bar for each row of `scale_table`."""
    values = [getattr(level, key) for level in trial.figures.along_scale]
    return ["█" * round(width * value / (max(values) or 1)) for value in values]


def picture(trials: Sequence[Trial], key: str) -> Chart:
    series = [
        Series(
            [level.ability for level in trial.figures.along_scale],
            [getattr(level, key) for level in trial.figures.along_scale],
            name,
            tone,
            marker,
        )
        for trial, name, tone, marker in zip(trials, names(trials), _TONES, _MARKERS, strict=False)
    ]
    return Chart("True ability", PLOTS[key][1], series, from_zero=key != "bias")


def _scaled(trial: Trial, logits: bool) -> Figures:
    return trial.figures.in_logits() if logits else trial.figures


def _cell(value: float | None, style: str, logits: bool) -> str:
    digits = 3 if logits else 1
    style = {"error": f".{digits}f", "bias": f"+z.{digits}f"}.get(style, style)
    return "" if value is None else format(value, style)
