"""The columns of the class, question and topic tables: plain ones, and statistics."""

from ucat.classroom.display.blocks import Field, number_column, text_column
from ucat.classroom.display.figures import Notation
from ucat.classroom.display.result import band_of, ended_in_brief
from ucat.classroom.reports.questions import QuestionRow
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.students import Growth, SittingRow
from ucat.classroom.reports.topics import TopicRow
from ucat.records import Sitting
from ucat.text import shorten

_SIDES = {1: "stronger", -1: "weaker", 0: ""}


def name_of(sitting: Sitting) -> str:
    return sitting.name or "(no name)"


def result_of(sitting: Sitting) -> str:
    return sitting.decision + " (unsure)" * sitting.forced


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _ended(row: SittingRow) -> str:
    return "left out" if row.sitting.left_out else ended_in_brief(row.sitting.ended)


def _result(row: SittingRow) -> str:
    if row.practice:
        return f"practice: {row.sitting.decision}".removesuffix(": ")
    return result_of(row.sitting)


def _level(row: SittingRow, report: Report) -> str:
    """`B1 (or A2)` when the range straddles two."""
    band = band_of(row.measure, report.design.bands) if row.measure else ""
    return band.replace("(the range also reaches ", "(or ")


def _longest(texts: set[str], most: int) -> int:
    return min(max(map(len, texts), default=1), most) or 1


def class_fields(report: Report, scale: Notation) -> list[Field[SittingRow]]:
    def growth(found: Growth) -> str:
        return f"({scale.gap_text(found)})" if found.rough else scale.gap_text(found)

    results = _longest(set(map(_result, report.sittings)), 20)
    levels = _longest({_level(row, report) for row in report.sittings}, 24)
    return [
        _mark(),
        text_column("Name", lambda row: name_of(row.sitting)),
        number_column("Date", lambda row: row.sitting.date, "{:%Y-%m-%d}".format, 10, spare=4),
        number_column(
            "Measure", lambda r: r.measure, scale.measure_text, order=lambda m: m.ability
        ),
        number_column("Range", lambda r: r.measure, scale.range_text, 7, order=lambda m: m.se),
        text_column("Result", _result, results),
        text_column("Level", lambda row: _level(row, report), levels, spare=2),
        number_column("Growth", lambda row: row.growth, growth, 10, 3, order=lambda g: g.size),
        number_column("Length", lambda row: row.length, str, spare=5),
        number_column("Time", lambda row: row.seconds, clock, 5, spare=6),
        text_column("Ended", _ended, _longest(set(map(_ended, report.sittings)), 17)),
    ]


def class_statistics(scale: Notation) -> list[Field[SittingRow]]:
    return [
        _mark(),
        text_column("Name", lambda row: name_of(row.sitting)),
        number_column(
            "Measure", lambda r: r.measure, scale.measure_text, order=lambda m: m.ability
        ),
        number_column("Error", lambda row: row.measure and row.measure.se, scale.span_text),
        number_column("Infit", lambda row: row.infit, "{:.2f}".format),
        number_column("Outfit", lambda row: row.outfit, "{:.2f}".format),
        number_column("CUSUM", lambda row: row.cusum, "{:.2f}".format),
        text_column("Flags", lambda row: ", ".join(row.flags), 16),
    ]


def _mark() -> Field[SittingRow]:
    return text_column("", lambda row: "!" * bool(row.flags), 1)


def _note(row: QuestionRow) -> str:
    notes = [f"key {row.suggested_key}?" if kind == "wrong key" else kind for kind in row.flags]
    if row.displaced and row.displacement:
        notes.append(("harder" if row.displacement.size > 0 else "easier") + " than rated")
    if row.on_trial:
        notes.append("pretest done" if row.settled else "pretest")
    return ", ".join(notes + ["retired"] * row.question.retired)


def _identifier() -> Field[QuestionRow]:
    return number_column("No.", lambda row: row.question.id, str, 6)


def _difficulty(scale: Notation) -> Field[QuestionRow]:
    return number_column("Difficulty", lambda row: row.question.difficulty, scale.place_text)


def question_fields(scale: Notation) -> list[Field[QuestionRow]]:
    return [
        _identifier(),
        text_column("Question", lambda row: shorten(row.question.text, 100)),
        text_column("Topic", lambda row: row.question.topic, 16, spare=2),
        _difficulty(scale),
        number_column(
            "Range", lambda r: r.trial or r.calibrated, scale.range_text, 7, 1, lambda m: m.se
        ),
        number_column("Asked", lambda row: row.asked, "{:,}".format),
        text_column("Note", _note, 17),
    ]


def question_statistics(scale: Notation) -> list[Field[QuestionRow]]:
    return [
        _identifier(),
        _difficulty(scale),
        number_column("Asked", lambda row: row.asked, "{:,}".format),
        number_column(
            "Right", lambda r: r.right / r.asked if r.asked else None, "{:.0%}".format, 1, 1
        ),
        number_column("Infit", lambda row: row.infit, "{:.2f}".format),
        number_column("Outfit", lambda row: row.outfit, "{:.2f}".format),
        number_column("Displaced", lambda row: row.displacement, scale.gap_text, 9),
        number_column("Drift", lambda row: row.drift, scale.gap_text, 9),
        text_column("Note", _note),
    ]


def dif_fields(report: Report, scale: Notation) -> list[Field[QuestionRow]]:
    def group(label: str, place: int) -> Field[QuestionRow]:
        return number_column(
            shorten(label, 14), lambda row: row.dif.get(label), scale.gap_text, 9, place
        )

    labels = report.comparison.sizes if report.comparison else {}
    return [
        text_column("", lambda row: "!" * ("dif" in row.flags), 1),
        _identifier(),
        text_column("Question", lambda row: shorten(row.question.text, 100)),
        *(group(label, place) for place, label in enumerate(labels)),
    ]


def topic_fields(scale: Notation) -> list[Field[TopicRow]]:
    return [
        text_column("Topic", lambda row: row.topic),
        number_column("Score", lambda row: row, lambda row: f"{row.score:,} of {row.top_score:,}"),
        number_column("Measure", lambda row: row.measure, scale.measure_text),
        number_column("Range", lambda row: row.measure, scale.range_text),
        text_column("Against the rest", lambda row: _SIDES[row.side]),
    ]


def by_urgency(rows: list[QuestionRow]) -> list[QuestionRow]:
    """Suspected keys first, then other flags; questions that were never asked last."""
    return sorted(
        rows,
        key=lambda r: (
            not r.suggested_key,
            not r.flags,
            not r.settled,
            not r.displaced,
            not r.asked,
        ),
    )
