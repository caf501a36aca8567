"""Slipping new questions into a sitting, the least answered first."""

import numpy as np

from ucat.adaptive.answer_log import PRETEST, AnswerLog
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import Draws, Purpose
from ucat.adaptive.lengths import usual_shortest
from ucat.adaptive.selection.exposure import Usage
from ucat.measurement.models import Bools, Ints

_VERY_SHORT = 5


def pretests_per_sitting(design: Design, pool: BankArrays) -> int:
    shortest = usual_shortest(design, pool)
    room = max(shortest // 2, 1) if shortest < _VERY_SHORT else design.pretest
    return min(design.pretest, len(pool.pretest), room)


class Pretests:
    def __init__(
        self, pool: BankArrays, design: Design, draws: Draws, avoid: Bools | None, usage: Usage
    ) -> None:
        self._questions, self._draws = pool.pretest, draws
        self.wanted = pretests_per_sitting(design, pool)
        self._room = usual_shortest(design, pool) - 1
        self._given = np.zeros(len(draws), dtype=np.intp)
        answered = usage.asked[pool.pretest].astype(float)
        self._queue = np.tile(answered, (len(draws), 1))  # the lowest goes next
        if avoid is not None:
            self._queue += avoid[:, pool.pretest] * (answered.max(initial=0) + 1)

    def note(self, rows: Ints, questions: Ints, roles: Ints) -> None:
        self._given[rows] += roles == PRETEST
        row, place = np.nonzero(questions[:, None] == self._questions)
        self._queue[rows[row], place] = np.inf

    def due(self, sheet: AnswerLog, rows: Ints, finishing: Bools) -> Bools:
        """Each has a random slot in its own stretch of the sitting, or else comes at the end."""
        given = self._given[rows]
        luck = self._draws.uniform(rows, given, Purpose.PRETEST_SLOT)
        slot = 1 + np.floor((given + luck) / self.wanted * self._room)
        remain = (given < self.wanted) & np.isfinite(self._queue[rows]).any(axis=1)
        due: Bools = remain & (finishing | (sheet.length[rows] >= slot))
        return due

    def pick(self, rows: Ints) -> Ints:
        luck = self._draws.table(rows, self._given[rows], Purpose.PRETEST, self._questions)
        questions: Ints = self._questions[(self._queue[rows] + luck).argmin(axis=1)]
        return questions
