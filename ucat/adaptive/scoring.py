"""Measuring and classifying given answers under a design, with no selection."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ucat.adaptive.answer_log import NONE, SCORED, AnswerLog, starting_points
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.classification import decide
from ucat.adaptive.design.design import Design
from ucat.adaptive.estimators import Estimator, estimator_for
from ucat.adaptive.percent import percents_of
from ucat.measurement.models import Bools, Floats, Ints
from ucat.records import Measure
from ucat.units import span_to_units, to_units

Rows = Sequence[Sequence[int]] | Ints
BOUNDS = {1: "at least", 0: "", -1: "at most"}
_BATCH_ANSWERS = 500_000  # bounds the memory
_LEAST_ROOM = 32  # answers: a student takes this much of a log, however few they gave


@dataclass(frozen=True, kw_only=True)
class Mark:
    """One student's, in units. With no scored answer, it has no measure, percent or decision."""

    measure: Measure | None
    percent: float | None
    decision: str  # a grade's name; empty with no cuts
    forced: bool
    length: int


@dataclass(frozen=True, kw_only=True)
class Marks:
    """One entry a student, in logits."""

    ability: Floats  # NaN with no scored answer
    se: Floats
    bound: Ints  # +1 for "at least", −1 for "at most", else 0
    percent: Floats  # of the whole bank
    length: Ints  # scored answers
    decision: Ints  # index in the design's grades, or −1
    forced: Bools  # the decision was taken without enough evidence

    @staticmethod
    def joined(batches: Sequence["Marks"]) -> "Marks":
        columns = {
            column.name: np.concatenate([getattr(batch, column.name) for batch in batches])
            for column in fields(Marks)
        }
        return Marks(**columns)

    def measure(self, student: int = 0) -> Measure | None:
        """One student's measure, in units."""
        if not self.length[student]:
            return None
        ability, se = float(self.ability[student]), float(self.se[student])
        return Measure(to_units(ability), span_to_units(se), BOUNDS[int(self.bound[student])])

    def mark(self, design: Design, student: int = 0) -> Mark:
        measure, grade = self.measure(student), int(self.decision[student])
        return Mark(
            measure=measure,
            percent=float(self.percent[student]) if measure else None,
            decision="" if grade == NONE else design.grades[grade],
            forced=bool(self.forced[student]),
            length=int(self.length[student]),
        )


def marks_of(estimator: Estimator) -> Marks:
    """The whole batch's marks, on the answers so far."""
    log = estimator.log
    length = log.length.copy()
    rows = np.arange(len(length))
    estimate = estimator.measure(rows)
    bound = np.where(estimate.bound == 0, log.extreme(rows), estimate.bound)
    decision = np.full(len(rows), NONE)
    forced = np.zeros(len(rows), dtype=bool)
    if estimator.design.cuts:
        grade, settled, may_be_luck = decide(estimator, rows)
        answered = length > 0
        decision = np.where(answered, grade, NONE)
        forced = answered & ~settled
        # The score was too near a blind guesser's to pass, so the measure may be all luck too.
        bound[may_be_luck & (decision == 0)] = -1
    return Marks(
        ability=estimate.ability,
        se=estimate.se,
        bound=bound,
        percent=percents_of(log.arrays, log.design, estimate, log.known(rows)),
        length=length,
        decision=decision,
        forced=forced,
    )


def score_patterns(
    arrays: BankArrays, design: Design, questions: Rows, scores: Rows, start: Floats | None = None
) -> Marks:
    """What the engine reports after these scored answers.

    `questions` and `scores` have a row a student. Rows may differ in length, or be padded with −1.
    `start` is each one's prior mean.
    """
    starts = starting_points(arrays, design, len(questions), start)
    batch_size = max(_BATCH_ANSWERS // max(_widest(questions), _LEAST_ROOM), 1)
    marks = []
    for first in range(0, max(len(starts), 1), batch_size):  # no students make one empty batch
        batch = slice(first, first + batch_size)
        log = AnswerLog(arrays, design, starts[batch], prior_mean=starts[batch])
        marks.append(_score(log, _padded(questions[batch]), _padded(scores[batch])))
    return Marks.joined(marks)


def score_path(
    arrays: BankArrays, design: Design, questions: Sequence[int], scores: Sequence[int]
) -> Marks:
    """One student's marks after each scored answer: an entry an answer."""
    lengths = range(1, len(questions) + 1)
    return score_patterns(
        arrays,
        design,
        questions=[questions[:length] for length in lengths],
        scores=[scores[:length] for length in lengths],
    )


def _score(log: AnswerLog, questions: Ints, scores: Ints) -> Marks:
    # A random start only steers selection, so no reported measure depends on it.
    estimator = estimator_for(log, uniform=np.zeros(log.students))
    for question, score in zip(questions.T, scores.T, strict=True):
        if len(rows := np.flatnonzero(question != NONE)):
            roles = np.full(len(rows), SCORED)
            new = log.add(rows, questions=question[rows], roles=roles, scores=score[rows])
            if estimator.sequential:
                estimator.update(new)
    return marks_of(estimator)


def _widest(rows: Rows) -> int:
    if isinstance(rows, np.ndarray) and len(rows):
        return len(rows[0])
    return max(map(len, rows), default=0)


def _padded(rows: Rows) -> Ints:
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        return rows.astype(np.intp, order="F")  # it is read a column at a time
    table = np.full((len(rows), _widest(rows)), NONE, dtype=np.intp)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table
