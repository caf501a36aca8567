"""The columns of the class, question and topic tables: plain ones, and statistics."""

from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.display.figures import Notation
from ucat.classroom.display.result import band_of, ended_in_brief, result_of, shown_measure
from ucat.classroom.reports.growth import Growth
from ucat.classroom.reports.questions import QuestionRow
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.reteach import Missed, TopicPercent
from ucat.classroom.reports.students import SittingRow
from ucat.classroom.reports.topics import TopicRow
from ucat.classroom.reports.words import percent_text
from ucat.formulas import readable
from ucat.records import Ended
from ucat.text import shorten

_PLAIN_FLAGS = {"misfit": "unclear", "drift": "has shifted", "dif": "unfair?"}
_USUAL_ENDS = (
    Ended.PRECISION,
    Ended.LENGTH,
    Ended.EXHAUSTED,
    Ended.DECIDED,
    Ended.PAPER,
    Ended.UNKNOWN,
)
_BAR = 25  # cells for 100%
_SIDES = {1: "stronger", -1: "weaker", 0: ""}


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _ended(row: SittingRow) -> str:
    return "left out" if row.sitting.left_out else ended_in_brief(row.sitting.ended)


def _ended_oddly(row: SittingRow) -> bool:
    return row.sitting.left_out or row.sitting.ended not in _USUAL_ENDS


def _result(row: SittingRow) -> str:
    if row.practice:
        return "practice"
    return result_of(row.sitting)


def _level(row: SittingRow, report: Report) -> str:
    """`B1 (or A2)` when the range straddles two."""
    band = band_of(row.measure, report.rules.bands) if row.measure else ""
    return band.replace("(the range also reaches ", "(or ")


def _longest(texts: set[str], most: int) -> int:
    return min(max(map(len, texts), default=1), most) or 1


def class_columns(report: Report, notation: Notation) -> list[Column[SittingRow]]:
    def growth(found: Growth) -> str:
        return f"({notation.gap_text(found)})" if found.rough else notation.gap_text(found)

    results = _longest(set(map(_result, report.sittings)), 20)
    levels = _longest({_level(row, report) for row in report.sittings}, 24)
    return [
        _mark(),
        text_column("Name", lambda row: row.name),
        _date(),
        *_where_they_differ(report),
        number_column("Percent", lambda row: row.sitting.latest_percent, percent_text),
        number_column(
            "Measure",
            lambda r: r.measure if notation.logits else shown_measure(r.sitting),
            notation.measure_text,
            order=lambda m: m.ability,
        ),
        number_column(
            "Range",
            lambda r: r.measure,
            notation.range_text,
            width=7,
            spare=4,
            order=lambda m: m.se,
        ),
        text_column("Result", _result, width=results),
        text_column("Level", lambda row: _level(row, report), width=levels, spare=2),
        number_column(
            "Growth", lambda row: row.growth, growth, width=10, spare=3, order=lambda g: g.size
        ),
        number_column("Length", lambda row: row.length, str, spare=5),
        number_column("Time", lambda row: row.seconds, clock, width=5, spare=6),
        text_column(
            "Ended",
            _ended,
            width=_longest(set(map(_ended, report.sittings)), 17),
            spare=0 if any(map(_ended_oddly, report.sittings)) else 4,
        ),
    ]


def class_statistics(notation: Notation) -> list[Column[SittingRow]]:
    return [
        _mark(),
        text_column("Name", lambda row: row.name),
        _date(),
        number_column(
            "Measure", lambda r: r.measure, notation.measure_text, order=lambda m: m.ability
        ),
        number_column("Error", lambda row: row.measure and row.measure.se, notation.span_text),
        number_column("Infit", lambda row: row.infit, "{:.2f}".format),
        number_column("Outfit", lambda row: row.outfit, "{:.2f}".format),
        number_column("CUSUM", lambda row: row.cusum, "{:.2f}".format),
        text_column("Flags", lambda row: ", ".join(row.flags), width=9),
    ]


def _date() -> Column[SittingRow]:
    return number_column("Date", lambda row: row.sitting.date, "{:%Y-%m-%d}".format, width=10)


def _where_they_differ(report: Report) -> list[Column[SittingRow]]:
    columns: list[Column[SittingRow]] = []
    if len(tests := {row.sitting.test for row in report.sittings}) > 1:
        width = _longest(tests, 14)
        columns.append(text_column("Test", lambda row: row.sitting.test, width=width, spare=1))
    if len(classes := {row.sitting.class_name for row in report.sittings}) > 1:
        width = _longest(classes, 10)
        columns.append(text_column("Class", lambda r: r.sitting.class_name, width=width, spare=3))
    return columns


def _mark() -> Column[SittingRow]:
    return text_column("", lambda row: "!" if row.flags else "", width=1)


def _note(row: QuestionRow) -> str:
    words = _PLAIN_FLAGS | {"wrong key": f"key {row.suggested_key}?"}
    notes = [words.get(kind, kind) for kind in row.flags]
    if row.displaced and row.displacement:
        notes.append(("harder" if row.displacement.size > 0 else "easier") + " than rated")
    if row.on_trial:
        notes.append("trial done" if row.settled else "on trial")
    if row.question.retired:
        notes.append("retired")
    return ", ".join(notes)


def _identifier() -> Column[QuestionRow]:
    return number_column("No.", lambda row: row.question.id, width=6)


def _difficulty(notation: Notation) -> Column[QuestionRow]:
    return number_column("Difficulty", lambda row: row.question.difficulty, notation.place_text)


def question_columns(notation: Notation) -> list[Column[QuestionRow]]:
    return [
        _identifier(),
        text_column("Question", lambda row: shorten(readable(row.question.text), 100)),
        text_column("Topic", lambda row: row.question.topic, width=16, spare=2),
        _difficulty(notation),
        number_column(
            "Range",
            lambda r: r.trial or r.calibrated,
            notation.range_text,
            width=7,
            spare=1,
            order=lambda m: m.se,
        ),
        number_column("Asked", lambda row: row.asked, "{:,}".format),
        text_column("Note", _note, width=17),
    ]


def question_statistics(notation: Notation) -> list[Column[QuestionRow]]:
    return [
        _identifier(),
        _difficulty(notation),
        number_column("Asked", lambda row: row.asked, "{:,}".format),
        number_column(
            "Right", lambda r: r.right / r.asked if r.asked else None, "{:.0%}".format, spare=1
        ),
        number_column("Infit", lambda row: row.infit, "{:.2f}".format),
        number_column("Outfit", lambda row: row.outfit, "{:.2f}".format),
        number_column("Slope", lambda row: row.discrimination, "{:.1f}".format, spare=2),
        number_column("Displaced", lambda row: row.displacement, notation.gap_text, width=9),
        number_column("Drift", lambda row: row.drift, notation.gap_text, width=9),
        text_column("Note", _note),
    ]


def dif_columns(report: Report, notation: Notation) -> list[Column[QuestionRow]]:
    def group(label: str, spare: int) -> Column[QuestionRow]:
        return number_column(
            shorten(label, 14),
            lambda row: row.dif.get(label),
            notation.gap_text,
            width=9,
            spare=spare,
        )

    labels = report.comparison.sizes if report.comparison else {}
    return [
        text_column("", lambda row: "!" if "dif" in row.flags else "", width=1),
        _identifier(),
        text_column("Question", lambda row: shorten(readable(row.question.text), 100)),
        *(group(label, spare=n) for n, label in enumerate(labels)),
    ]


def topic_columns(notation: Notation) -> list[Column[TopicRow]]:
    return [
        text_column("Topic", lambda row: row.topic),
        number_column("Score", lambda row: row, lambda row: f"{row.score:,} of {row.top_score:,}"),
        number_column("Measure", lambda row: row.measure, notation.measure_text),
        number_column("Range", lambda row: row.measure, notation.range_text),
        text_column("Against the rest", lambda row: _SIDES[row.side]),
    ]


def topic_percent_columns() -> list[Column[TopicPercent]]:
    return [
        text_column("Topic", lambda row: row.topic),
        number_column("Percent", lambda row: row.percent, percent_text),
        text_column("", lambda row: "▇" * round(row.percent * _BAR / 100)),
        number_column("Answers", lambda row: row.answers, "{:,}".format),
    ]


def missed_columns() -> list[Column[Missed]]:
    return [
        number_column("No.", lambda row: row.question.id),
        number_column("Missed by", lambda row: row, lambda row: f"{row.missed:,} of {row.asked:,}"),
        text_column("Question", lambda row: shorten(readable(row.question.text), 100)),
        text_column("Usual mistake", lambda row: shorten(row.usual_choice, 30)),
        text_column("", lambda row: "check its key" if row.key_in_doubt else ""),
    ]


def by_urgency(rows: list[QuestionRow]) -> list[QuestionRow]:
    """Suspected keys first, then other flags; questions that were never asked last."""
    return sorted(
        rows,
        key=lambda r: (
            not (r.suggested_key or r.likely_right),
            not r.flags,
            not r.settled,
            not r.displaced,
            not r.asked,
        ),
    )
