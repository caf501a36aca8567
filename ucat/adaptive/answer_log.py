"""The answers of a batch of students so far."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import BAYESIAN_SELECTIONS, Design
from ucat.adaptive.lengths import longest
from ucat.measurement.ability import Patterns
from ucat.measurement.models import Floats, Ints, slice_if_all
from ucat.measurement.posterior import Grid, Posterior, grid_spacing
from ucat.records import Role
from ucat.units import span_to_logits, to_logits

SCORED, WARM_UP, PRETEST = map(list(Role).index, (Role.SCORED, Role.WARM_UP, Role.PRETEST))
NONE = -1


class AnswerLog:
    """Here and in the rules, `rows` are ascending indices of students in the batch."""

    def __init__(self, pool: BankArrays, design: Design, start: Floats) -> None:
        self.pool, self.design, self.start = pool, design, start
        self.asked = np.zeros(len(start), dtype=np.intp)
        self.length = np.zeros(len(start), dtype=np.intp)  # scored questions only
        # Steps × students, and longer as needed.
        self.questions = np.full((32, len(start)), NONE, dtype=np.int32)
        self.roles = np.full((32, len(start)), NONE, dtype=np.int8)
        self.scores = np.full((32, len(start)), NONE, dtype=np.int8)
        self._posterior: Posterior | None = None
        if design.estimate == "eap" or design.select in BAYESIAN_SELECTIONS:
            sd = span_to_logits(design.prior_sd)
            self._posterior = Posterior(_grid(pool, design, start), start, sd)

    @property
    def posterior(self) -> Posterior:
        assert self._posterior is not None, "this design keeps no posterior"
        return self._posterior

    def add(
        self, rows: Ints, questions: Ints, roles: Ints, scores: Ints
    ) -> tuple[Ints, Ints, Ints]:
        """Record one answer each. Returns the rows, questions and scores of the scored ones."""
        some = slice_if_all(rows, len(self.asked))
        steps = self.asked[some]
        if (last := steps.max()) == len(self.questions):
            self.questions = _doubled(self.questions)
            self.roles, self.scores = _doubled(self.roles), _doubled(self.scores)
        cells = (last, some) if steps.min() == last else (steps, rows)
        self.questions[cells], self.roles[cells], self.scores[cells] = questions, roles, scores
        self.asked[some] += 1
        if not (counted := roles == SCORED).all():
            rows, questions, scores = rows[counted], questions[counted], scores[counted]
        self.length[slice_if_all(rows, len(self.asked))] += 1
        if self._posterior is not None:
            self._posterior.update(rows, questions, scores)
        return rows, questions, scores

    def scored_answers(self, rows: Ints) -> tuple[Ints, Ints, Ints]:
        """For each one: its student's index in `rows`, its question and its score."""
        steps = self.asked[rows].max(initial=0)
        step, student = np.nonzero(self.roles[:steps, rows] == SCORED)
        cells = step * len(self.asked) + rows[student]
        questions, scores = self.questions.take(cells), self.scores.take(cells)
        return student, questions.astype(np.intp), scores.astype(np.intp)

    def patterns(self, rows: Ints) -> Patterns:
        return Patterns.of(self.pool.items, *self.scored_answers(rows), len(rows))


def starting_points(
    pool: BankArrays, design: Design, students: int, start: Floats | None
) -> Floats:
    """Each student's own start where given and not NaN, or else the design's."""
    if design.start is not None:
        usual = to_logits(design.start)
    else:
        usual = pool.mean if design.estimate in ("ucat", "halkitis") else pool.centre
    if start is None:
        return np.full(students, usual)
    start = np.broadcast_to(np.asarray(start, dtype=float), students)
    return np.where(np.isnan(start), usual, start)


def _doubled(log: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([log, np.full_like(log, NONE)])


def _grid(pool: BankArrays, design: Design, start: Floats) -> Grid:
    sd = span_to_logits(design.prior_sd)
    length = longest(design, pool)
    step = pool.table(("spacing", length, sd), lambda: grid_spacing(pool.items, length, sd))
    # Six SDs of every prior, and four logits past the bank.
    first = math.floor((start - 6 * sd).min(initial=pool.span[0] - 4) / step)
    last = math.ceil((start + 6 * sd).max(initial=pool.span[1] + 4) / step)
    return pool.table(
        ("grid", first, last, step), lambda: Grid(pool.items, np.arange(first, last + 1) * step)
    )
