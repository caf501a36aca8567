"""What a teacher asks first: who is missing, who needs help, what to reteach, and what moved."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.display.blocks import Block, Finding, Heading
from ucat.classroom.display.result import tally_of_grades
from ucat.classroom.reports.growth import Growth, growth_between, last_time, mean_growth
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.reteach import FEWEST_ANSWERS, Missed, most_missed
from ucat.classroom.reports.students import SittingRow
from ucat.classroom.reports.words import days, listed, percent_text
from ucat.formulas import readable
from ucat.records import Ended, Sitting
from ucat.text import count, shorten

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
    students = len({row.student for row in report.sittings})
    line = f"{count(len(report.sittings), 'sitting')} by {count(students, 'student')}"
    when = days([row.sitting for row in report.sittings])
    line += f", {when}." if when else "."
    latest = [row.sitting for row in report.latest]
    if (average := _average(latest)) is not None:
        line += f" Average: {percent_text(average)}."
    if grades := tally_of_grades(latest):
        line += f" Results: {grades}."
    if all(row.practice for row in report.sittings):
        line += " This was practice, which gives no grade."
    return line


def _average(sittings: Sequence[Sitting]) -> float | None:
    percents = [each.latest_percent for each in sittings if each.latest_percent is not None]
    return fmean(percents) if percents else None


def _missing(report: Report) -> Iterator[Block]:
    done = {row.student for row in report.latest}
    rest = [row for row in report.sittings if row.student not in done and not row.sitting.left_out]
    groups = {
        "Not sat": [report.scope.shown_name(student) for student in report.absent],
        "Unfinished": [row.name for row in rest if row.sitting.ended is Ended.UNFINISHED],
        "Too few answers for a mark": [
            row.name
            for row in rest
            if row.sitting.incomplete and row.sitting.ended is not Ended.UNFINISHED
        ],
    }
    lines = [f"{why}: {listed(who, _MOST_NAMES)}." for why, who in groups.items() if who]
    if lines or report.scope.expected:
        yield Heading("Who is missing")
        yield " ".join(lines) or "Nobody."


def _needing_help(report: Report) -> Iterator[Block]:
    if not report.latest:
        return
    weakest_first = sorted(report.latest, key=lambda row: row.sitting.latest_percent or 0)
    found = [f"{shorten(row.name)} {why}" for row in weakest_first if (why := _why_help(row))]
    yield Heading("Who needs help")
    yield f"{listed(found, width=90)}." if found else "Nobody stands out."


def _why_help(row: SittingRow) -> str:
    """Empty for a student who is doing well enough."""
    sitting, design = row.sitting, design_of(row.sitting)
    percent = sitting.latest_percent
    lowest_grade = design is not None and (sitting.decision,) == design.grades[:1]
    is_low = lowest_grade or (percent is not None and round(percent) < NEEDS_HELP)
    fell = row.growth is not None and row.growth.clear and row.growth.size < 0
    if not is_low and not fell:
        return ""
    facts = [percent_text(percent), sitting.decision, "clearly down" if fell else ""]
    return f"({', '.join(filter(None, facts))})"


def _to_reteach(report: Report) -> Iterator[Block]:
    topics = [each for each in report.topic_percents if each.answers >= FEWEST_ANSWERS]
    missed = [each for each in most_missed(report.questions) if not each.key_in_doubt]
    doubted = [row for row in report.questions if row.doubt]
    lines = list(map(_missed_line, missed[:_MOST_QUESTIONS]))
    if len(topics) > 1:
        weakest = [f"{shorten(each.topic, 30)} {percent_text(each.percent)}" for each in topics]
        lines.insert(0, f"Weakest first: {listed(weakest, _MOST_TOPICS, width=40)}.")
    yield Heading("What to reteach")
    for row in doubted[:_MOST_QUESTIONS]:
        yield Finding(f"Question {row.question.id}: {row.doubt}.")
    yield "\n".join(lines) or "There are too few answers to say."


def _missed_line(missed: Missed) -> str:
    start = f"{missed.missed:,} of {missed.asked:,} missed question {missed.question.id}: "
    return start + shorten(readable(missed.question.text), 74 - len(start))


def _movement(report: Report) -> Iterator[Block]:
    moves: list[tuple[Sitting, Sitting, Growth]] = []
    for row in report.latest:
        earlier = last_time(report.careers.get(row.student, []), row.sitting)
        if earlier and (growth := growth_between(earlier, row.sitting)):
            moves.append((earlier, row.sitting, growth))
    if not moves:
        return
    befores, nows, growths = zip(*moves, strict=True)
    mean = mean_growth(growths)
    verdict = "No clear change"
    if mean.clear:
        verdict = "Clearly up" if mean.size > 0 else "Clearly down"
    tests = {each.test for each in befores}
    line = f"{verdict} since {(tests.pop() if len(tests) == 1 else '') or 'last time'}"
    if when := days(befores):
        line += f" ({when})"
    before, now = _average(befores), _average(nows)
    if before is not None and now is not None:
        line += f": from {percent_text(before)} to {percent_text(now)}"
    yield Heading("How the class moved")
    yield f"{line}, for the {count(len(moves), 'student')} who sat both."
