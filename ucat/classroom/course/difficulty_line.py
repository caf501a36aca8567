"""A question's difficulty line: its present value, and those that went before."""

from dataclasses import replace

from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Earlier, Question
from ucat.units import whole


def line_of(question: Question) -> list[Earlier]:
    """The values on its difficulty line, oldest first."""
    return [*reversed(question.earlier), Earlier(question.difficulty, question.range)]


def range_around(difficulty: float, se: float) -> tuple[float, float]:
    """The value stands exactly at the centre, so that retyping it shows."""
    reach = max(whole(se), 1)
    return difficulty - reach, difficulty + reach


def with_estimate(question: Question, difficulty: float, se: float) -> Question:
    """The question with a new value, in whole units, at the front of its line."""
    value = float(min(max(whole(difficulty), MIN_DIFFICULTY), MAX_DIFFICULTY))
    earlier = tuple(reversed(line_of(question)))
    return replace(question, difficulty=value, range=range_around(value, se), earlier=earlier)
