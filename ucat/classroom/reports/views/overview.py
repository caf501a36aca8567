"""The class and the bank in plain words and charts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean, median_high
from typing import TypeVar

import numpy as np

from ucat.classroom.display.blocks import (
    Block,
    Column,
    Finding,
    Heading,
    Map,
    MapRow,
    TextTable,
    filled_table,
    number_column,
)
from ucat.classroom.display.charts import Chart, Series
from ucat.classroom.display.figures import Notation
from ucat.classroom.display.result import is_borderline
from ucat.classroom.reports.promotion import promotable
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.along import item_map
from ucat.classroom.reports.statistics.questions import NARROW, QuestionRow
from ucat.classroom.reports.statistics.reteach import most_missed
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.views import tables
from ucat.classroom.reports.views.quality import quality
from ucat.classroom.results.grades import tally_of_grades
from ucat.measurement.models import Bools
from ucat.measurement.wrong_keys import MIN_CHOICES
from ucat.text import count, shorten, some_of

T = TypeVar("T")

_MOST = 8  # findings of one kind
_MOST_POINTS = 400


def summary(report: Report, notation: Notation) -> Iterator[Block]:
    if not report.sittings:
        yield "Nobody has sat this test yet. The map and the precision show the bank alone."
        return
    yield from _class_lines(report, notation)
    yield from quality(report)
    yield from _set_aside(report)
    yield Heading("The questions")
    yield from _question_lines(report)
    yield from to_look_at(report)


def to_look_at(report: Report) -> Iterator[Block]:
    yield from _pretest_lines(report)
    rows = report.sittings
    if flagged := [rows[index] for index in rows.conduct.flags if not rows.left_out[index]]:
        yield Heading("Sittings to look at")
        yield from _some(flagged, sitting_finding, "the table of students")


def sitting_finding(row: SittingRow) -> str:
    return f"{row.name} {'; '.join(row.flags.values())}."


def question_findings(row: QuestionRow) -> list[str]:
    name = f"Question {row.question.id}"
    return [
        f"{name}: {text}." if kind in ("wrong key", "typed answer") else f"{name} {text}."
        for kind, text in row.flags.items()
    ]


def _some(findings: Sequence[T], text: Callable[[T], str], table: str) -> Iterator[Block]:
    yield from (Finding(text(each)) for each in findings[:_MOST])
    if len(findings) > _MOST:
        yield f"And {len(findings) - _MOST:,} more, marked in {table}."


def _class_lines(report: Report, notation: Notation) -> Iterator[Block]:
    rows = report.sittings
    line = f"{count(len(rows), 'sitting')} by {count(len(rows.student.values), 'student')}."
    if len(abilities := report.abilities) > 1:
        mean, low, high = map(
            notation.place_text, (fmean(abilities), min(abilities), max(abilities))
        )
        line += f" The measures average {mean} {notation.name}, and run from {low} to {high}."
        length = count(report.usual_length, "question")
        times = rows.seconds[rows.complete & (rows.seconds > 0)].tolist()
        line += f" A typical sitting had {length}"
        line += f" and took {_minutes(median_high(times))}." if times else "."
    yield line
    tests = rows.has_mark & rows.columns.column("decision").where(bool)
    if results := tally_of_grades(rows.columns, np.flatnonzero(tests)):
        borderline = int(
            rows.columns.alike("forced", "design_data").where(is_borderline)[tests].sum()
        )
        forced = int(rows.columns.column("forced").where(bool)[tests].sum()) - borderline
        unsure = f" Unsure, on too few answers: {forced:,}." if forced else ""
        unsure += f" Borderline: {borderline:,}." if borderline else ""
        yield f"Results: {results}.{unsure}"
    if names := _names(report, rows.practice):
        apart = ", and not among the results" if results else ""
        who = some_of(list(dict.fromkeys(names)))
        yield f"Practice, with the answers shown{apart}: {count(len(names), 'sitting')}, by {who}."
    if retests := int(rows.growth.known.sum()):
        clear = Counter((rows.growth.size[rows.growth.clear] > 0).tolist())
        yield (
            f"{count(retests, 'retest')}: {clear[True]:,} clearly up, {clear[False]:,} "
            f"clearly down, and {retests - clear.total():,} within the error."
        )


def _names(report: Report, sittings: Bools) -> list[str]:
    return report.sittings.columns.column("name").take(sittings).tolist()


def _minutes(seconds: float) -> str:
    return "under a minute" if seconds < 60 else count(round(seconds / 60), "minute")


def _set_aside(report: Report) -> Iterator[Block]:
    rows, matching = report.sittings, report.results.matching
    if names := _names(report, rows.unfinished & ~rows.left_out):
        yield Finding(f"Unfinished, and so not in the analyses: {some_of(names)}.")
    if names := _names(report, rows.left_out):
        yield f"Left out of the analyses: {some_of(names)}."
    for lost, why in (
        (matching.reworded, "reworded since"),
        (matching.removed, "no longer in the bank"),
    ):
        if lost:
            which = f"{'questions' if len(lost) > 1 else 'question'} {some_of(sorted(lost))}"
            yield f"Not counted: {count(lost.total(), 'answer')} to {which}, {why}."
    if rescored := int(rows.rescored.sum()):
        yield f"Marked again, because a key has changed: {count(rescored, 'sitting')}."


def _question_lines(report: Report) -> Iterator[Block]:
    rows = tables.by_urgency(report.questions)
    asked, judged = sum(bool(r.asked) for r in rows), sum(r.key_doubt is not None for r in rows)
    line = f"Asked so far: {asked:,} of {len(rows):,}. "
    if not judged:
        line += (
            f"No key can be checked yet: that takes {MIN_CHOICES} recorded choices, or better 30."
        )
    else:
        line += f"Keys checked: {judged:,}, those with {MIN_CHOICES} or more answers."
        if not any(row.suggested_key for row in rows):
            line += " None looks wrong."
    yield line
    yield from _some(
        [text for row in rows for text in question_findings(row)], str, "the questions"
    )
    if displaced := [row.question.id for row in rows if row.displaced]:
        yield (
            f"Clearly easier or harder than rated: {some_of(displaced)}. "
            "Recalibration would mend that."
        )


def _pretest_lines(report: Report) -> Iterator[Block]:
    if not (on_trial := [row for row in report.questions if row.on_trial]):
        return
    ready = set(promotable(report))
    if ready:
        names = some_of([row.question.id for row in on_trial if row in ready])
        yield Finding(f"Trial questions ready to count: {names}.")
    if due := [row.question.id for row in on_trial if row.settled and row not in ready]:
        yield Finding(f"Trial questions that can count once you recalibrate: {some_of(due)}.")
    if waiting := [row.question.id for row in on_trial if not row.settled]:
        yield f"Still on trial, until the range is {NARROW} units each way: {some_of(waiting)}."


def topics(report: Report) -> Iterator[Block]:
    if not report.topic_percents:
        yield "There are no answers on topics yet. A question gets its topic in the editor."
        return
    yield "The share of each topic's questions that these students would get right."
    yield TextTable(tables.topic_percent_columns(), report.topic_percents)


def topic_statistics(report: Report, notation: Notation) -> Iterator[Block]:
    if report.topics:
        yield (
            "The measure on each topic, against the questions' difficulties. A topic is called "
            "stronger or weaker only when chance can't explain it. Recalibration evens these out."
        )
        yield filled_table(tables.topic_columns(notation), report.topics)


def missed(report: Report) -> Iterator[Block]:
    if found := most_missed(report.questions):
        yield Heading("The questions most missed")
        yield filled_table(tables.missed_columns(), found[:_MOST])


def groups(report: Report) -> Iterator[Block]:
    if (found := report.comparison) is None:
        return
    sizes = ", ".join(f"{shorten(label, 20)} ({size:,})" for label, size in found.sizes.items())
    line = f"Groups: {sizes}."
    if found.ungrouped:
        line += f" In none: {some_of(found.ungrouped)}."
    flagged = sum("dif" in row.flags for row in report.questions)
    line += f" Questions with enough answers to compare: {found.compared:,}."
    if found.compared:
        line += f" Clearly different, at equal ability: {flagged:,}."
    yield line


def the_map(report: Report, notation: Notation, most: int = 20) -> Iterator[Block]:
    levels = item_map(report.analysis.arrays, report.abilities, most)
    if not levels:
        yield "There are no questions to show."
        return
    yield "Questions measure best the students who are level with them."
    rows = []
    for level in levels:
        low, high = map(notation.place_text, (level.low, level.low + level.width - 1))
        rows.append(MapRow(level.students, f"{low} to {high}", level.questions))
    yield Map(notation.name.capitalize(), rows)


def precision(report: Report, notation: Notation) -> Iterator[Block]:
    if (found := report.precision) is None:
        yield "There are no questions to show."
        return
    yield (
        f"The error of a measure from the {count(found.length, 'question')} that suit each level "
        "best. Where it rises, the bank lacks questions."
    )
    levels, target = [notation.place(level) for level in found.levels], report.design.se
    # Far from every question the error has no limit, and would flatten the rest.
    ceiling = max(3 * min(found.best), 1.5 * (target or 0))

    def line(errors: list[float]) -> list[float]:
        return [notation.span(e) if e <= ceiling else float("nan") for e in errors]

    measures = report.sittings.measure
    within = (found.levels[0] <= measures.ability) & (measures.ability <= found.levels[-1])
    drawn = np.flatnonzero(report.sittings.complete & within & ~measures.bound.where(bool))
    drawn = drawn[:: len(drawn) // _MOST_POINTS + 1]
    abilities = list(map(notation.place, measures.ability[drawn].tolist()))
    series = [
        Series(levels, line(found.whole_bank), "whole bank", "faint"),
        Series(levels, line([target] * len(levels)), "target", "other") if target else None,
        Series(levels, line(found.best), f"best {found.length:,}"),
        Series(abilities, line(measures.se[drawn].tolist()), "sittings", "good", "o"),
    ]
    yield Chart(notation.name, "error", [each for each in series if each], from_zero=True)


def precision_table(report: Report, notation: Notation) -> Iterator[Block]:
    if found := report.precision:
        columns: list[Column[int]] = [
            number_column("Measure", lambda n: found.levels[n], notation.place_text),
            number_column(
                f"Error, best {found.length:,}", lambda n: found.best[n], notation.span_text
            ),
            number_column("Whole bank", lambda n: found.whole_bank[n], notation.span_text),
        ]
        yield TextTable(columns, range(len(found.levels)))
