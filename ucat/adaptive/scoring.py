"""Measuring and classifying given answers under a design, with no selection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ucat.adaptive.answer_log import NONE, SCORED, AnswerLog, starting_points
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.classification import decide
from ucat.adaptive.design.design import Design
from ucat.adaptive.estimators import ESTIMATORS, Estimator
from ucat.measurement.models import Bools, Floats, Ints
from ucat.records import Measure
from ucat.units import span_to_units, to_units

Rows = Sequence[Sequence[int]] | Ints
_BOUNDS = {1: "at least", 0: "", -1: "at most"}
_BATCH_ANSWERS = 500_000


@dataclass(frozen=True)
class Marks:
    """One entry a student, in logits."""

    ability: Floats  # NaN with no scored answer
    se: Floats
    bound: Ints  # +1 for "at least", −1 for "at most", else 0
    length: Ints  # scored answers
    decision: Ints  # index in the design's grades, or −1
    forced: Bools  # the decision was taken without enough evidence

    @staticmethod
    def joined(parts: Sequence["Marks"]) -> "Marks":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Marks(*map(np.concatenate, columns))

    def measure(self, student: int = 0) -> Measure | None:
        """One student's measure, in units."""
        if not self.length[student]:
            return None
        ability, se = float(self.ability[student]), float(self.se[student])
        return Measure(to_units(ability), span_to_units(se), _BOUNDS[int(self.bound[student])])


def result_of(estimator: Estimator) -> Marks:
    length = estimator.sheet.length.copy()
    rows = np.arange(len(length))
    decision, forced = np.full(len(rows), NONE), np.zeros(len(rows), dtype=bool)
    if estimator.sheet.design.cuts:
        grade, settled = decide(estimator, rows)
        decision, forced = np.where(length > 0, grade, NONE), ~settled & (length > 0)
    return Marks(*estimator.report(rows), length, decision, forced)


def score_patterns(
    pool: BankArrays, design: Design, questions: Rows, scores: Rows, start: Floats | None = None
) -> Marks:
    """What the engine reports after these scored answers.

    `questions` and `scores` have a row a student. Rows may differ in length, or be padded with −1.
    """
    starts = starting_points(pool, design, len(questions), start)
    size = max(_BATCH_ANSWERS // max(max(map(len, questions), default=0), 32), 1)
    batches = [slice(first, first + size) for first in range(0, max(len(starts), 1), size)]
    results = [
        _score(AnswerLog(pool, design, starts[b]), _padded(questions[b]), _padded(scores[b]))
        for b in batches
    ]
    return Marks.joined(results)


def score_path(
    pool: BankArrays,
    design: Design,
    questions: Sequence[int],
    scores: Sequence[int],
    start: float | None = None,
) -> Marks:
    """One student's result after each scored answer: an entry an answer."""
    ends = range(1, len(questions) + 1)
    starts = None if start is None else np.array([start])
    return score_patterns(
        pool, design, [questions[:n] for n in ends], [scores[:n] for n in ends], starts
    )


def _score(sheet: AnswerLog, questions: Ints, scores: Ints) -> Marks:
    estimator = ESTIMATORS[sheet.design.estimate](sheet, np.zeros(len(questions)))
    for question, score in zip(questions.T, scores.T, strict=True):
        if len(rows := np.flatnonzero(question != NONE)):
            answers = sheet.add(rows, question[rows], np.full(len(rows), SCORED), score[rows])
            if estimator.sequential:
                estimator.update(*answers)
    return result_of(estimator)


def _padded(rows: Rows) -> Ints:
    table = np.full((len(rows), max(map(len, rows), default=0)), NONE, dtype=np.intp)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table
