"""What a teacher asks first: who is missing, who needs help, what to reteach, and what moved."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.display.blocks import Block, Finding, Heading
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.reteach import FEWEST_ANSWERS, Missed, most_missed
from ucat.classroom.reports.words import percent_text, span_of_days
from ucat.classroom.results.grades import tally_of_grades
from ucat.formulas import readable
from ucat.measurement.models import Floats
from ucat.records import Sitting
from ucat.text import count, shorten, some_of
from ucat.units import wholes

NEEDS_HELP = 50  # percent
_MOST_NAMES = 40
_MOST_TOPICS = 4
_MOST_QUESTIONS = 3


def first_questions(report: Report) -> Iterator[Block]:
    if not report.sittings:
        yield "Nobody has sat this test yet."
        yield from _missing(report)
        return
    yield _headline(report)
    yield from _missing(report)
    yield from _needing_help(report)
    yield from _to_reteach(report)
    yield from _movement(report)


def _headline(report: Report) -> str:
    rows = report.sittings
    line = f"{count(len(rows), 'sitting')} by {count(len(rows.student.values), 'student')}"
    when = span_of_days(rows.columns.days().values)
    line += f", {when}." if when else "."
    if (average := _average(rows.percent[report.latest])) is not None:
        line += f" Average: {percent_text(average)}."
    if grades := tally_of_grades(rows.columns, report.latest):
        line += f" Results: {grades}."
    if rows.practice.all():
        line += " This was practice, which gives no grade."
    return line


def _average(percents: Floats) -> float | None:
    known = percents[~np.isnan(percents)].tolist()
    return fmean(known) if known else None


def _missing(report: Report) -> Iterator[Block]:
    rows = report.sittings
    done = np.isin(rows.student.codes, rows.student.codes[report.latest])
    rest = ~done & ~rows.left_out
    incomplete = rows.columns.column("incomplete").where(bool) & ~rows.unfinished
    groups = {
        "Not sat": [report.scope.shown_name(student) for student in report.absent],
        "Unfinished": rows.name.take(rest & rows.unfinished).tolist(),
        "Too few answers for a mark": rows.name.take(rest & incomplete).tolist(),
    }
    lines = [f"{why}: {some_of(who, _MOST_NAMES)}." for why, who in groups.items() if who]
    if lines or report.scope.expected:
        yield Heading("Who is missing")
        yield " ".join(lines) or "Nobody."


def _needing_help(report: Report) -> Iterator[Block]:
    if not len(latest := report.latest):
        return
    rows = report.sittings
    graded = rows.columns.alike("decision", "design", "design_data", "rules_data")
    is_low = graded.where(_has_lowest_grade) | (wholes(rows.percent) < NEEDS_HELP)
    fell = rows.growth.clear & (rows.growth.size < 0)
    weakest_first = latest[np.argsort(np.nan_to_num(rows.percent[latest]), kind="stable")]
    found = weakest_first[(is_low | fell)[weakest_first]]

    def with_reasons(index: int) -> str:
        row = rows[index]
        facts = [
            percent_text(row.percent),
            row.sitting.decision,
            "clearly down" if fell[index] else "",
        ]
        return f"{shorten(row.name)} ({', '.join(filter(None, facts))})"

    yield Heading("Who needs help")
    yield (
        f"{some_of(found.tolist(), width=90, text=with_reasons)}."
        if len(found)
        else "Nobody stands out."
    )


def _has_lowest_grade(sitting: Sitting) -> bool:
    design = design_of(sitting)
    return design is not None and (sitting.decision,) == design.grades[:1]


def _to_reteach(report: Report) -> Iterator[Block]:
    topics = [each for each in report.topic_percents if each.answers >= FEWEST_ANSWERS]
    missed = [each for each in most_missed(report.questions) if not each.key_in_doubt]
    doubted = [row for row in report.questions if row.doubt]
    lines = list(map(_missed_line, missed[:_MOST_QUESTIONS]))
    if len(topics) > 1:
        weakest = [f"{shorten(each.topic, 30)} {percent_text(each.percent)}" for each in topics]
        lines.insert(0, f"Weakest first: {some_of(weakest, _MOST_TOPICS, width=40)}.")
    yield Heading("What to reteach")
    for row in doubted[:_MOST_QUESTIONS]:
        yield Finding(f"Question {row.question.id}: {row.doubt}.")
    if lines:
        yield "\n".join(lines)
    elif not doubted:
        yield "Nothing stands out."


def _missed_line(missed: Missed) -> str:
    start = f"{missed.missed:,} of {missed.asked:,} missed question {missed.question.id}: "
    return start + shorten(readable(missed.question.text), 74 - len(start))


def _movement(report: Report) -> Iterator[Block]:
    careers, nows = report.careers, report.in_careers[report.latest]
    befores = careers.last_time[nows]
    growths = careers.growths(befores, nows)
    if not growths.known.any():
        return
    befores, nows, mean = befores[growths.known], nows[growths.known], growths.mean()
    verdict = "No clear change"
    if mean.clear:
        verdict = "Clearly up" if mean.size > 0 else "Clearly down"
    tests = set(careers.sittings.column("test").take(befores).values)
    line = f"{verdict} since {(tests.pop() if len(tests) == 1 else '') or 'last time'}"
    if when := span_of_days(careers.sittings.days().take(befores).values):
        line += f" ({when})"
    percents = careers.sittings.latest_percents()
    before, now = _average(percents[befores]), _average(percents[nows])
    if before is not None and now is not None:
        line += f": from {percent_text(before)} to {percent_text(now)}"
    yield Heading("How the class moved")
    yield f"{line}, for the {count(len(nows), 'student')} who sat both."
