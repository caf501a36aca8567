"""Whether a bank measures one thing: the first principal component of its residuals.

If it does, what is left of the answers once ability is taken out is noise. Where some questions
go together for another reason, their residuals correlate.
"""

from dataclasses import dataclass

import numpy as np

from ucat.measurement.fit import Residuals
from ucat.measurement.models import Floats, Ints

_MIN_STUDENTS, _MIN_QUESTIONS, _MIN_ANSWERS = 30, 6, 15
_MOST_STUDENTS, _MOST_QUESTIONS = 3000, 200  # more would only take longer
_SHUFFLES = 4
_MARGIN = 1.25  # over the eigenvalue of shuffled residuals
_NOTABLE = 2.0  # a second thing is measured by at least two questions


@dataclass(frozen=True, kw_only=True)
class Contrast:
    eigenvalue: float  # its strength, counted in questions
    by_chance: float  # the same for shuffled residuals
    questions: Ints  # those that had enough answers
    loadings: Floats  # theirs

    @property
    def is_one_thing(self) -> bool:
        return self.eigenvalue < max(_NOTABLE, _MARGIN * self.by_chance)

    def poles(self, size: int) -> tuple[Ints, Ints]:
        """The questions at each end of the contrast, the furthest first."""
        in_order = self.questions[np.argsort(self.loadings)]
        size = min(size, len(in_order) // 2)
        return in_order[::-1][:size], in_order[:size]


def first_contrast(residuals: Residuals, student: Ints, question: Ints) -> Contrast | None:
    """None with too few answers. The arrays have an entry an answer."""
    latest = np.flatnonzero(np.bincount(student))[-_MOST_STUDENTS:]
    if len(latest) < _MIN_STUDENTS:
        return None
    recent = np.flatnonzero(student >= latest[0])
    answers = np.bincount(question[recent])
    busiest = np.argsort(-answers, kind="stable")[:_MOST_QUESTIONS]
    questions = np.sort(busiest[answers[busiest] >= _MIN_ANSWERS])
    if len(questions) < _MIN_QUESTIONS:
        return None
    used = recent[np.isin(question[recent], questions)]
    row = np.searchsorted(latest, student[used])
    column = np.searchsorted(questions, question[used])
    residual, variance = residuals.residual[used], residuals.variance[used]
    # A difficulty that is off would give its question's residuals a mean.
    residual = _centred(residual, variance, column)

    def component(order: Ints | slice) -> tuple[float, Floats]:
        # A student's residuals sum to nothing, which alone makes them correlate a little.
        table = np.zeros((row.max() + 1, len(questions)))
        table[row, column] = _centred(residual[order], variance[order], row)
        table /= np.maximum(np.linalg.norm(table, axis=0), 1e-12)
        values, vectors = np.linalg.eigh(table.T @ table)
        return float(values[-1]), vectors[:, -1] * np.sqrt(values[-1])

    eigenvalue, loadings = component(slice(None))
    random, by_question = np.random.default_rng(0), np.argsort(column, kind="stable")
    by_chance = []
    for _ in range(_SHUFFLES):  # each question's residuals, among those who answered it
        order = np.empty_like(by_question)
        order[by_question] = np.argsort(column + random.random(len(column)))
        by_chance.append(component(order)[0])
    return Contrast(
        eigenvalue=eigenvalue, by_chance=max(by_chance), questions=questions, loadings=loadings
    )


def _centred(residual: Floats, variance: Floats, group: Ints) -> Floats:
    """Each group's sum is taken out, in proportion to the variances."""
    sums = np.bincount(group, residual) / np.maximum(np.bincount(group, variance), 1e-12)
    return residual - sums[group] * variance
