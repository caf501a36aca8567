"""Slipping new questions into a sitting, the least answered first."""

import numpy as np

from ucat.adaptive.answer_log import PRETEST
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import DrawnFor, Draws
from ucat.adaptive.lengths import usual_shortest
from ucat.adaptive.selection.exposure import Usage
from ucat.measurement.models import Bools, Ints

_VERY_SHORT = 5  # a shorter sitting gets at most one pretest question for every two scored


def pretests_per_sitting(design: Design, arrays: BankArrays) -> int:
    wanted = min(design.pretest, len(arrays.pretest))
    shortest = usual_shortest(design, arrays)
    if shortest < _VERY_SHORT:
        return min(wanted, max(shortest // 2, 1))
    return wanted


class Pretests:
    def __init__(
        self, arrays: BankArrays, design: Design, draws: Draws, *, avoid: Bools | None, usage: Usage
    ) -> None:
        self.per_sitting = pretests_per_sitting(design, arrays)
        self._questions = arrays.pretest
        self._passage = arrays.passage
        self._draws = draws
        self._slots = usual_shortest(design, arrays) - 1  # one between each two scored questions
        self._given = np.zeros(len(draws), dtype=np.intp)
        # Students × pretest questions. The lowest goes next, and one already asked is infinite.
        times_asked = usage.asked[arrays.pretest].astype(float)
        self._queue = np.tile(times_asked, (len(draws), 1))
        if avoid is not None:
            self._queue[avoid[:, arrays.pretest]] += times_asked.max(initial=0) + 1

    def note_answered(self, rows: Ints, questions: Ints, roles: Ints) -> None:
        self._given[rows[roles == PRETEST]] += 1
        passage = self._passage[questions, None]
        # Asking one later would bring its passage back.
        on_that_passage = (passage >= 0) & (passage == self._passage[self._questions])
        student, column = np.nonzero(on_that_passage | (questions[:, None] == self._questions))
        self._queue[rows[student], column] = np.inf

    def due(self, rows: Ints, *, length: Ints, finishing: Bools) -> Bools:
        """Who is asked one next.

        The slots are split evenly among a sitting's pretest questions, and each takes a random
        slot in its own stretch. Any that are left when the sitting would end come then.
        """
        given = self._given[rows]
        uniform = self._draws.uniform(rows, given, DrawnFor.PRETEST_SLOT)
        slot = 1 + np.floor((given + uniform) / self.per_sitting * self._slots)
        owed = (given < self.per_sitting) & np.isfinite(self._queue[rows]).any(axis=1)
        due: Bools = owed & (finishing | (length >= slot))
        return due

    def choose(self, rows: Ints) -> Ints:
        # The queue holds whole numbers, so adding a draw from [0, 1) only breaks ties.
        ties = self._draws.per_question(rows, self._given[rows], DrawnFor.PRETEST, self._questions)
        questions: Ints = self._questions[(self._queue[rows] + ties).argmin(axis=1)]
        return questions
