"""What a sound bank can do: its spread, its gaps and the precision within its reach."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.feasibility import check_design
from ucat.adaptive.lengths import fewest_for_precision, longest
from ucat.classroom.course.course import Course
from ucat.classroom.sitting.showing import Shows, held_back
from ucat.errors import UcatError, UsageError
from ucat.files.bank.pictures import decoded
from ucat.text import count, shorten
from ucat.units import to_logits, to_units

_STEP = 10  # units to a row of the spread
_REACH = 30  # nearly all students lie within this many units of the bank's centre
_ENOUGH = 5  # questions to a row: about half of a short test stays at one level
_MOST_ROWS = 14
_MOST_TOPICS = 12
_LONGEST_BAR = 40
_FINE = 0.001  # a unit of information so small that counting in it loses nothing


@dataclass(frozen=True, kw_only=True)
class BankSummary:
    heading: str
    spread: list[tuple[str, int]]  # a range of difficulties, and how many questions lie in it
    findings: list[str]
    notes: list[str]

    def text(self) -> str:
        lines = [self.heading]
        if self.spread:
            most = max(number for _, number in self.spread) or 1
            lines += ["", f"{'Difficulty':>14} Number"]
            for label, number in self.spread:
                bar = "▇" * math.ceil(_LONGEST_BAR * number / most)
                lines.append(f"{label:>14} {number:>6,} {bar}")
        lines += ["", *self.findings]
        if self.notes:
            lines += ["", *self.notes]
        return "\n".join(lines)


def summarise(course: Course, design: Design) -> BankSummary:
    course.require_questions()
    questions = course.bank.questions
    arrays = BankArrays.of(course.bank).under(design)
    spread, findings = [], []
    if difficulties := [questions[index].difficulty for index in arrays.scored]:
        centre = round(to_units(arrays.centre) / _STEP) * _STEP
        spread = _spread(difficulties, centre)
        findings = [
            _gaps(difficulties, centre),
            *_precision(arrays, design, centre),
            *_guessing(arrays, design),
        ]
    try:
        check_design(design, arrays)
    except UsageError as error:
        findings.append(f"It can't be given with the present settings. {error}")
    if arrays.topics:
        findings.append(_topics(arrays))
    notes = [f"{course.path}:{note.line}: {note.message}" for note in course.file.parsed.notes]
    notes += _about_passages_and_pictures(course)
    notes.append(f"The file was read as {course.file.encoding_name}.")
    heading = _heading(course, arrays)
    return BankSummary(heading=heading, spread=spread, findings=findings, notes=notes)


def _heading(course: Course, arrays: BankArrays) -> str:
    questions = course.bank.questions
    parts = [count(len(questions), "question")]
    if pretests := len(arrays.pretest):
        parts.append(f"{pretests:,} of them on trial")
    if retired := sum(question.retired for question in questions):
        parts.append(f"{retired:,} retired")
    if drafts := sum(question.is_draft for question in questions):
        parts.append(f"{drafts:,} not asked for want of a right answer")
    if typed := sum(question.is_typed for question in questions):
        parts.append(f"{typed:,} with typed answers")
    if passages := len(course.bank.passages):
        parts.append(count(passages, "passage"))
    if pictures := len({picture.name for picture in course.bank.pictures}):
        parts.append(count(pictures, "picture"))
    if arrays.topics:
        parts.append(count(len(arrays.topics), "topic"))
    return f"{course.path.name} is sound: {', '.join(parts)}."


def _about_passages_and_pictures(course: Course) -> Iterator[str]:
    for passage in course.file.parsed.passages:
        if passage.name not in course.bank.passages:
            yield f"No question names the passage '{passage.name}', so it is never shown."
    for picture in {picture.name: picture for picture in course.bank.pictures}.values():
        try:
            decoded(course.pictures.read(picture))
        except UcatError as error:
            yield f"{picture.name}: {error}"
    if undescribed := sorted(held_back(course, Shows.DESCRIPTIONS)):
        named = shorten(", ".join(map(str, undescribed)), 60)
        yield f"Screen readers (line mode) skip a picture with no description, as in No. {named}."


def _topics(arrays: BankArrays) -> str:
    sizes = Counter(arrays.topic[arrays.scored].tolist())
    named = ", ".join(
        f"{shorten(topic)} ({sizes[index]:,})"
        for index, topic in enumerate(arrays.topics[:_MOST_TOPICS])
    )
    more = " and more" if len(arrays.topics) > _MOST_TOPICS else ""
    return f"Topics: {named}{more}."


def _spread(difficulties: list[float], centre: int) -> list[tuple[str, int]]:
    low = min(*difficulties, centre - _REACH)
    high = max(*difficulties, centre + _REACH - 1)
    steps = int((high - low) / _STEP)
    width = _STEP * (1 + steps // _MOST_ROWS)
    sizes = Counter(int(difficulty // width) for difficulty in difficulties)
    rows = range(max(int(low // width), 0), int(high // width) + 1)
    return [(f"{row * width} to {(row + 1) * width - 1}", sizes[row]) for row in rows]


def _gaps(difficulties: list[float], centre: int) -> str:
    if len(difficulties) > 1 and min(difficulties) == max(difficulties):
        return (
            "Every question has the same difficulty, so all other levels are lacking and tests "
            "can't adapt yet. Type your own guesses (80 is easy, 120 is hard), or recalibrate "
            "after a first test."
        )
    sizes = Counter(int(difficulty // _STEP) * _STEP for difficulty in difficulties)
    starts = range(max(centre - _REACH, 0), centre + _REACH, _STEP)
    thin = _runs(starts, lambda start: sizes[start] < _ENOUGH, width=_STEP)
    if not thin:
        return f"No questions are lacking from {starts[0]} to {centre + _REACH - 1}."
    return f"Questions are lacking at {thin}. Aim for {_ENOUGH} or more in every {_STEP} units."


def _precision(arrays: BankArrays, design: Design, centre: int) -> list[str]:
    """At each level, what the most informative questions could do within the longest test."""
    if design.se is None:
        return ["These settings don't stop on precision, so there is no target to reach."]
    levels = range(centre - _REACH, centre + _REACH + 1, _STEP // 2)
    most_questions = longest(design, arrays)
    information_needed = fewest_for_precision(design, _FINE) * _FINE
    lengths = {}  # of the shortest test, at each level where one reaches the target
    most_information = _FINE
    for level in levels:
        information = arrays.scored_items.information(np.array(to_logits(float(level))))
        best_first = np.sort(information)[::-1]
        most_information = max(most_information, float(best_first[0]))
        total = np.cumsum(best_first[:most_questions])
        if total[-1] >= information_needed:
            lengths[level] = int(np.searchsorted(total, information_needed)) + 1
    target = f"The target precision of {design.se:g} units"
    if not lengths:
        needed = fewest_for_precision(design, most_information)
        return [
            f"{target} can't be reached: it takes at least {needed:,} "
            f"well-aimed questions, and a test can ask {most_questions:,}. Add questions, allow "
            "a longer test, or raise the target."
        ]
    reached = _runs(levels, lambda level: level in lengths)
    fewest = count(max(min(lengths.values()), min(design.min_length, most_questions)), "question")
    lines = [f"{target} can be reached for students at {reached}. It takes at least {fewest}."]
    if missed := _runs(levels, lambda level: level not in lengths):
        lines.append(f"It can't be reached at {missed}: add questions of that difficulty.")
    return lines


def _guessing(arrays: BankArrays, design: Design) -> list[str]:
    by_chance = arrays.blind[arrays.scored, 0].sum() / arrays.top[arrays.scored].sum()
    if not by_chance:
        return []
    line = f"Blind guessing gets {by_chance:.0%} right."
    if design.guessing:
        return [f"{line} The marks allow for that."]
    return [f"{line} The {design.name} design doesn't allow for that, so weak students gain."]


def _runs(levels: range, is_wanted: Callable[[int], bool], *, width: int = 1) -> str:
    """The wanted levels in words, with neighbours joined. Each covers `width` units."""
    phrases = []
    for wanted, neighbours in groupby(levels, is_wanted):
        if wanted:
            run = list(neighbours)
            low, high = run[0], run[-1] + width - 1
            phrases.append(f"{low} to {high}" if high > low else str(low))
    return " and ".join(phrases)
