"""The columns of the question and topic tables: plain ones, and statistics."""

from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.display.figures import Notation
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.questions import QuestionRow
from ucat.classroom.reports.statistics.reteach import Missed, TopicPercent
from ucat.classroom.reports.statistics.topics import TopicRow
from ucat.classroom.reports.words import percent_text
from ucat.formulas import readable
from ucat.text import shorten

_PLAIN_FLAGS = {"misfit": "unclear", "drift": "has shifted", "dif": "unfair?"}
_BAR = 25  # cells for 100%
_SIDES = {1: "stronger", -1: "weaker", 0: ""}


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
