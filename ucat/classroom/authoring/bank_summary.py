"""What a sound bank can do: its spread, its gaps and the precision within its reach."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.feasibility import check_design
from ucat.adaptive.lengths import fewest_for_precision, longest
from ucat.classroom.course.course import Course
from ucat.errors import UsageError
from ucat.text import count, shorten
from ucat.units import to_logits, to_units

_STEP = 10  # units to a row of the spread
_STUDENTS = 30  # nearly all lie within this many units of the average
_ENOUGH = 5  # questions to a row: about half of a short test stays at one level
_MOST_ROWS = 14


@dataclass(frozen=True)
class BankSummary:
    heading: str
    spread: list[tuple[str, int]]  # a range of difficulties, and how many questions lie in it
    findings: list[str]
    notes: list[str]

    def text(self) -> str:
        most = max((number for _, number in self.spread), default=0) or 1
        bars = [
            f"{label:>14} {number:>6,} {'▇' * -(-40 * number // most)}"
            for label, number in self.spread
        ]
        chart = ["", f"{'Difficulty':>14} Number", *bars] if bars else []
        notes = ["", *self.notes] if self.notes else []
        return "\n".join([self.heading, *chart, "", *self.findings, *notes])


def summarise(course: Course, design: Design) -> BankSummary:
    course.require_questions()
    questions = course.bank.questions
    pool = BankArrays.from_questions(questions)
    parts = [count(len(questions), "question")]
    parts += [f"{len(pool.pretest):,} of them pretest"] * bool(len(pool.pretest))
    if retired := sum(question.retired for question in questions):
        parts.append(f"{retired:,} retired")
    if pool.topics:
        parts.append(count(len(pool.topics), "topic"))
    heading = f"{course.path.name} is sound: {', '.join(parts)}."
    notes = [f"{course.path}:{note.line}: {note.message}" for note in course.file.parsed.notes]
    notes.append(f"The file was read as {course.file.encoding_name}.")
    difficulties = [questions[n].difficulty for n in pool.scored]
    spread, findings = [], []
    if difficulties:
        centre = round(to_units(pool.centre) / _STEP) * _STEP
        spread = _spread(difficulties, centre)
        findings = [_gaps(difficulties, centre), *_precision(pool, design, centre)]
    try:
        check_design(design, pool)
    except UsageError as error:
        findings.append(f"It can't be given with the present settings. {error}")
    if pool.topics:
        sizes = Counter(pool.topic[pool.scored].tolist())
        named = [f"{shorten(topic)} ({sizes[n]:,})" for n, topic in enumerate(pool.topics[:12])]
        findings.append(f"Topics: {', '.join(named)}{' and more' * (len(pool.topics) > 12)}.")
    return BankSummary(heading, spread, findings, notes)


def _spread(difficulties: list[float], centre: int) -> list[tuple[str, int]]:
    low = min(*difficulties, centre - _STUDENTS)
    high = max(*difficulties, centre + _STUDENTS - 1)
    width = _STEP * (1 + int((high - low) / _STEP) // _MOST_ROWS)
    rows = Counter(int(difficulty // width) for difficulty in difficulties)
    every = range(max(int(low // width), 0), int(high // width) + 1)
    return [(f"{row * width} to {(row + 1) * width - 1}", rows[row]) for row in every]


def _gaps(difficulties: list[float], centre: int) -> str:
    if len(difficulties) > 1 and min(difficulties) == max(difficulties):
        return (
            "Every question has the same difficulty, so all other levels are lacking and tests "
            "can't adapt yet. Type your own guesses (80 is easy, 120 is hard), or recalibrate "
            "after a first test."
        )
    rows = Counter(int(difficulty // _STEP) * _STEP for difficulty in difficulties)
    starts = range(max(centre - _STUDENTS, 0), centre + _STUDENTS, _STEP)
    thin = _runs([(start, start + _STEP - 1, rows[start] < _ENOUGH) for start in starts])
    if not thin:
        return f"No questions are lacking from {starts[0]} to {centre + _STUDENTS - 1}."
    return f"Questions are lacking at {thin}. Aim for {_ENOUGH} or more in every {_STEP} units."


def _precision(pool: BankArrays, design: Design, centre: int) -> list[str]:
    """At each level, what the most informative questions could do within the longest test."""
    if design.se is None:
        return ["These settings don't stop on precision, so there is no target to reach."]
    levels = range(centre - _STUDENTS, centre + _STUDENTS + 1, _STEP // 2)
    most, needed = longest(design, pool), fewest_for_precision(design, 0.001) * 0.001
    lengths = {}
    for level in levels:
        information = pool.scored_items.information(np.array(to_logits(float(level))))
        total = np.cumsum(np.sort(information)[::-1][:most])
        if total[-1] >= needed:
            lengths[level] = int(np.searchsorted(total, needed)) + 1
    target = f"The target precision of {design.se:g} units"
    if not lengths:
        fewest = fewest_for_precision(design)
        return [
            f"{target} can't be reached: it takes at least {fewest:,} well-aimed questions, and "
            f"a test can ask {most:,}. Add questions, allow a longer test, or raise the target."
        ]
    reached = _runs([(level, level, level in lengths) for level in levels])
    lines = [f"{target} can be reached for students at {reached}."]
    lines[0] += f" It takes at least {count(min(lengths.values()), 'question')}."
    if missed := _runs([(level, level, level not in lengths) for level in levels]):
        lines.append(f"It can't be reached at {missed}: add questions of that difficulty.")
    return lines


def _runs(ranges: list[tuple[int, int, bool]]) -> str:
    """The marked ranges in words, with neighbours joined."""
    runs = [list(run) for marked, run in groupby(ranges, lambda each: each[2]) if marked]
    ends = [(run[0][0], run[-1][1]) for run in runs]
    return " and ".join(f"{low} to {high}" if high > low else str(low) for low, high in ends)
