"""The report on one sitting, and on one question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ucat import typed
from ucat.classroom.course.same_question import still_matches
from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.display import result
from ucat.classroom.display.blocks import (
    Block,
    Column,
    Finding,
    Heading,
    TextTable,
    filled_table,
    number_column,
    text_column,
)
from ucat.classroom.display.charts import Chart
from ucat.classroom.display.figures import Notation
from ucat.classroom.display.path_chart import path_chart
from ucat.classroom.display.result import name_of
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.questions import NARROW, QuestionRow
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.statistics.topics import student_topics
from ucat.classroom.reports.statistics.typed_answers import TypedGroup
from ucat.classroom.reports.views import tables
from ucat.classroom.reports.views.class_table import clock
from ucat.classroom.reports.views.overview import question_findings, sitting_finding
from ucat.classroom.sitting.interruptions import in_full
from ucat.formulas import readable
from ucat.records import Answer, Ended
from ucat.text import count, shorten

_TYPED_LISTED = 12


def sitting_title(row: SittingRow) -> str:
    date = row.sitting.date
    when = f"{date:%Y-%m-%d %H:%M}" if date else ""
    return ", ".join(filter(None, [row.name, row.sitting.test, when]))


def in_brief(report: Report, row: SittingRow, notation: Notation) -> str:
    """Flags first, then what a narrow table has no room for."""
    parts = [sitting_finding(row) if row.flags else f"{sitting_title(row)}."]
    time = f" in {clock(row.seconds)}" if row.seconds else ""
    parts.append(f"{count(row.length, 'question')}{time}.")
    if row.growth:
        parts.append(f"Growth {notation.gap_text(row.growth)}.")
    # Flags leave no room for the result, which the table always shows.
    sitting = replace(row.sitting, decision="") if row.flags else row.sitting
    return " ".join(parts + result.result_lines(sitting, report.rules.bands, bank=report.bank)[1:])


def question_in_brief(row: QuestionRow, notation: Notation) -> str:
    """Flags, or else the text and what a narrow table has no room for."""
    if findings := question_findings(row):
        return " ".join(findings)
    topic, known = shorten(row.question.topic, 30), row.trial or row.calibrated
    parts = [shorten(readable(row.question.text), 150)]
    if topic:
        parts.append(f"Topic: {topic}.")
    if known:
        parts.append(f"Range: {notation.range_text(known)}.")
    return " ".join(parts)


def whole_sitting(report: Report, row: SittingRow, notation: Notation) -> Iterator[Block]:
    sitting, name = row.sitting, name_of(row.sitting)
    first, *rest = result.result_lines(sitting, report.rules.bands, name, bank=report.bank)
    if notation.logits and (measure := row.measure):
        logits = f"{notation.measure_text(measure)} ± {notation.span_text(measure.se)} logits"
        first = f"{name} scored {logits}, after {count(row.length, 'question')}."
    yield " ".join([first, *rest, result.ending_line(sitting)]).strip()
    yield from sitting_notes(report, row, notation)
    if row.length:
        path = path_chart(sitting, report.bank, design_of(sitting))
        series = [replace(each, y=list(map(notation.place, each.y))) for each in path.series]
        yield Chart(path.x_label, notation.name, series, whole_x=True)
    yield from answers(report, row, notation)
    yield from strengths(report, row, notation)
    if row.infit is not None:
        yield sitting_statistics(row)


def sitting_notes(report: Report, row: SittingRow, notation: Notation) -> Iterator[Block]:
    sitting = row.sitting
    if row.flags:
        yield Finding(sitting_finding(row))
    if sitting.ended is Ended.UNFINISHED:
        yield Finding("This sitting is unfinished: its measure is only provisional.")
    notes = list(map(in_full, sitting.interruptions))
    if sitting.left_out:
        notes.append("It is left out of the analyses.")
    if row.practice:
        notes.append("This was practice: the right answer was shown after each question.")
    if row.rescored:
        notes.append("Marked again, because a key has changed.")
    if sitting.revised and sitting.measure:
        notes.append(f"The measure on the day was {notation.measure_text(sitting.measure)}.")
    if growth := row.growth:
        verdict = "a clear change" if growth.clear else "within the error"
        rough = ", and only rough, as one score was extreme" if growth.rough else ""
        notes.append(f"Since the sitting before: {notation.gap_text(growth)}, {verdict}{rough}.")
    reviewed = (answer for answer in sitting.answers if answer.first_choice or answer.first_typed)
    if changed := [answer for answer in reviewed if still_matches(answer, report.bank)]:
        gain = sum(answer.score - _first_score(report, answer) for answer in changed)
        notes.append(f"Changed in review: {count(len(changed), 'answer')}, for {gain:+} in score.")
    if line := " ".join([*notes, sitting.note]).strip():
        yield line


def _first_score(report: Report, answer: Answer) -> int:
    question, choice = report.bank[answer.id], answer.first_choice
    if choice is None:
        return typed.score(question, answer.first_typed)
    return question.score(choice) if choice <= len(question.options) else 0


def answers(
    report: Report, row: SittingRow, notation: Notation, titles: Sequence[str] = result.COLUMNS
) -> Iterator[Block]:
    """Figure 5, with each question's beginning."""

    def verdict(answer: Answer) -> str:
        words = result.verdict_of(answer)
        return words if still_matches(answer, report.bank) else f"{words} (since changed)"

    identifier, difficulty, chosen, outcome = titles
    columns: list[Column[Answer]] = [
        number_column(identifier, lambda answer: answer.id),
        number_column(difficulty, lambda answer: answer.difficulty, notation.place_text),
        number_column(chosen, result.choice_of),
        text_column(outcome, verdict),
        text_column("Question", lambda answer: shorten(readable(answer.text), 150)),
    ]
    if row.sitting.answers:
        yield TextTable(columns, row.sitting.answers)


def strengths(report: Report, row: SittingRow, notation: Notation) -> Iterator[Block]:
    if row.measure is None:
        yield "With no measure, there is nothing to say about strengths."
        return
    if topics := student_topics(report.analysis, row.index):
        yield Heading("By topic")
        if not any(topic.side for topic in topics):
            yield "No topic stands out: on so few answers, these differences could be chance."
        yield filled_table(tables.topic_columns(notation), topics)
    else:
        yield "These questions have no topics, so there is nothing to say about strengths."


def sitting_statistics(row: SittingRow) -> str:
    if row.infit is None:
        return "There are no statistics of fit for this sitting."
    cusum = "" if row.cusum is None else f", CUSUM {row.cusum:.2f}"
    return f"Fit: infit {row.infit:.2f}, outfit {row.outfit:.2f}{cusum}."


def whole_question(
    row: QuestionRow, notation: Notation, statistics: bool = True
) -> Iterator[Block]:
    question = row.question
    if question.passage:
        yield f"Passage: {question.passage.name}"
    yield from (f"Picture: {each.description or 'no description'}" for each in question.pictures)
    yield question.text
    yield from map(Finding, question_findings(row))
    yield from _typed(row, notation) if question.is_typed else [_options(row, notation)]
    yield " ".join(_use(row, notation))
    if statistics:
        yield f"Statistics: {'; '.join(_statistics(row, notation)) or 'none yet'}."


def _typed(row: QuestionRow, notation: Notation) -> Iterator[Block]:
    question = row.question
    accepted = [typed.in_words(each, question.unit) for each in question.accepted]
    yield f"Accepted: {'; '.join(accepted) or 'nothing yet'}"
    columns: list[Column[TypedGroup]] = [
        text_column("Typed", lambda group: group.text),
        text_column("", lambda group: "right" if group.right else "likely" if group.likely else ""),
        number_column("Times", lambda group: group.times, "{:,}".format),
        number_column("Their average measure", lambda group: group.ability, notation.place_text),
    ]
    listed = [group for n, group in enumerate(row.typed) if n < _TYPED_LISTED or group.likely]
    if listed:
        yield TextTable(columns, listed)
    if rarer := len(row.typed) - len(listed):
        yield f"And {count(rarer, 'rarer answer')}."


def _options(row: QuestionRow, notation: Notation) -> Block:
    question = row.question
    columns: list[Column[int]] = [
        number_column("", lambda option: option),
        text_column("Option", lambda option: question.options[option - 1]),
        text_column("", lambda option: _option_label(row, option)),
        number_column("Chosen", lambda option: row.options[option - 1].chosen, "{:,}".format),
        number_column(
            "Their average measure",
            lambda option: row.options[option - 1].ability,
            notation.place_text,
        ),
    ]
    return TextTable(columns, range(1, len(question.options) + 1))


def _option_label(row: QuestionRow, number: int) -> str:
    if row.question.top_score > 1:
        return count(row.question.score(number), "point")
    if number == row.question.key:
        return "key"
    return "likely" if number == row.suggested_key else ""


def _use(row: QuestionRow, notation: Notation) -> Iterator[str]:
    question, calibrated = row.question, row.calibrated
    known = f" ({notation.range_text(calibrated)})" if calibrated else ""
    yield f"Rated {notation.place_text(question.difficulty)}{known}."
    yield (
        f"Asked {count(row.asked, 'time')}, and {row.right:,} right." if row.asked else "Not asked."
    )
    recorded = sum(option.chosen for option in row.options) + sum(g.times for g in row.typed)
    if unchosen := row.asked - recorded:
        yield f"{count(unchosen, 'answer')} on paper recorded no choice."
    if row.displaced and row.observed:
        yield f"The answers put it clearly elsewhere: {notation.range_text(row.observed)}."
    if row.trial:
        yield f"It is on trial, and its range so far is {notation.range_text(row.trial)}."
        if not row.settled:
            yield f"To count, it needs a sound key, and {notation.span(NARROW):g} each way."
    if question.retired:
        yield "It is retired."


def _statistics(row: QuestionRow, notation: Notation) -> Iterator[str]:
    if row.infit is not None:
        yield f"infit {row.infit:.2f}; outfit {row.outfit:.2f}"
    if row.discrimination is not None:
        yield f"discrimination {row.discrimination:.1f}, where 1 is as expected"
    named = {"displacement": row.displacement, "drift": row.drift}
    named |= {f"DIF for {label}": gap for label, gap in row.dif.items()}
    yield from (f"{name} {notation.gap_text(gap)}" for name, gap in named.items() if gap)
    if row.key_doubt is not None:
        yield f"chance of a wrong key {min(row.key_doubt, 0.99):.0%}"
