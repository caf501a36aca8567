"""Long arrays of answers, a part at a time.

A part's working arrays fit in the processor's cache, which is quicker and takes far less memory.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ucat.measurement.ability import Patterns

_ANSWERS = 2**15


class SomeStudents(NamedTuple):
    answers: slice  # of the whole
    patterns: Patterns  # with its students numbered from 0


def parts(answers: int) -> list[slice]:
    """At least one, so that no answers give empty results."""
    return [slice(first, first + _ANSWERS) for first in range(0, max(answers, 1), _ANSWERS)]


def by_students(patterns: Patterns) -> Iterator[SomeStudents]:
    """Every student in turn, each whole. Answers that aren't in students' order are one batch."""
    student = patterns.student
    in_order = bool((student[1:] >= student[:-1]).all())
    cuts = np.unique(student[_ANSWERS::_ANSWERS]).tolist() if in_order else []
    firsts = [0, *filter(None, cuts)]
    starts = [0, *np.searchsorted(student, firsts[1:]).tolist(), len(student)]
    students = pairwise([*firsts, patterns.students])
    for (first, end), edges in zip(students, pairwise(starts), strict=True):
        answers = slice(*edges)
        yield SomeStudents(
            answers,
            Patterns(
                items=patterns.items.take(answers),
                scores=patterns.scores[answers],
                student=student[answers] - first,
                students=end - first,
            ),
        )
