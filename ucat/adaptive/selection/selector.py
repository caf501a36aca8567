"""Choosing each student's next question: the design's rule, within what the test day allows."""

from dataclasses import replace

import numpy as np

from ucat.adaptive.answer_log import NONE, SCORED
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.classification import cut_to_test
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import Draws, Purpose
from ucat.adaptive.estimators import Estimator
from ucat.adaptive.selection.bits import Bits, narrow, pack, remove, unpack
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.selection.rules import RULES, SelectionRule, Turn
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.adaptive.selection.topics import TopicPlan
from ucat.measurement.models import Bools, Floats, Ints

_EASY_START = 0.5  # logits below the estimate
_WARM_UP = 1.5  # logits below the start
_TIE = 1e-7  # far above rounding error, far below any difference that matters
_CELLS = 50_000  # students × questions weighed at a time


class Selector:
    def __init__(
        self, pool: BankArrays, design: Design, draws: Draws, avoid: Bools | None, usage: Usage
    ) -> None:
        self._pool, self._design, self._draws = pool, design, draws
        self._shelf = shelf = SortedIndex.of(pool, design)
        self._plan = TopicPlan.of(pool, design)
        self._unasked = np.tile(pack(np.ones((1, len(shelf)), dtype=bool)), (len(draws), 1))
        self.left = np.full(len(draws), len(shelf))
        # The questions of the topics that each student has still to meet.
        self._owed = np.tile(pack(self._plan.required[None, shelf.topic]), (len(draws), 1))
        self._groups = pack(
            self._plan.group_of[shelf.topic] == np.arange(len(self._plan.shares))[:, None]
        )
        self._fresh = None if avoid is None else pack(~avoid[:, shelf.questions])
        self._admitted: Bools | None = None
        if design.max_exposure is not None:
            luck = draws.table(np.arange(len(draws)), 0, Purpose.EXPOSURE, shelf.questions)
            self._admitted = luck < usage.admission(design.max_exposure)[shelf.questions]
            self._times_asked = usage.asked[shelf.questions]
            self._held_back = np.zeros_like(self._admitted)

    def note(self, rows: Ints, questions: Ints, roles: Ints) -> None:
        """These questions have been answered."""
        if self._pool.topics:
            counted, topics = rows[roles == SCORED], self._pool.topic[questions[roles == SCORED]]
            owing = ~self.covered(counted)
            met = self._shelf.topic == topics[owing, None]
            self._owed[counted[owing]] &= pack(~met)
        places = self._shelf.place[questions]
        if places.min() == NONE:
            rows, places = rows[places != NONE], places[places != NONE]
        self.left[rows] -= remove(self._unasked, rows, places)

    def covered(self, rows: Ints) -> Bools:
        """Whether every topic has had a scored question."""
        if not self._pool.topics:
            return np.ones(len(rows), dtype=bool)
        covered: Bools = ~np.any(self._owed[rows, 1:-1], axis=1)
        return covered

    def passed_over(self) -> tuple[Ints, Ints]:
        """Students and questions that exposure control kept apart."""
        if self._admitted is None:
            return np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp)
        rows, places = np.nonzero(self._held_back & unpack(self._unasked, len(self._shelf)))
        return rows, self._shelf.questions[places]

    def gap(self, estimator: Estimator, rows: Ints) -> Floats:
        """How far the nearest unasked question is from the aim."""
        aim = self._aim(estimator, rows)
        return np.abs(self._shelf.suits[self._shelf.nearest(self._unasked[rows], aim)] - aim)

    def warm_up(self, estimator: Estimator, rows: Ints) -> Ints:
        turn = self._turn(estimator, rows, self._open(rows))
        easy = replace(turn, aim=estimator.sheet.start[rows] - _WARM_UP, band=1.0)
        return self._choose(RULES["band"], easy)

    def scored(self, estimator: Estimator, rows: Ints) -> Ints:
        open_ = self._open(rows, estimator.sheet.length[rows])
        return self._choose(RULES[self._design.select], self._turn(estimator, rows, open_))

    def _turn(self, estimator: Estimator, rows: Ints, open_: Bits) -> Turn:
        aim, band, side = self._aim(estimator, rows), estimator.band(rows), estimator.side[rows]
        return Turn(estimator.sheet, self._shelf, self._draws, rows, open_, aim, band, side)

    def _aim(self, estimator: Estimator, rows: Ints) -> Floats:
        if self._design.uses_sprt:
            return cut_to_test(estimator, rows)
        aim = estimator.aim(rows)
        if self._design.easy_start:
            return aim - _EASY_START * (estimator.sheet.length[rows] < self._design.easy_start)
        return aim

    def _open(self, rows: Ints, length: Ints | None = None) -> Bits:
        """The unasked questions, narrowed by each wish in turn. Topics bind only scored ones."""
        open_ = self._unasked if len(rows) == len(self._unasked) else self._unasked[rows]
        if length is not None and (order := self._plan.order) is not None:
            open_ = narrow(open_, self._groups[order[length % len(order)]])
        if length is not None and self._pool.topics and not self.covered(rows).all():
            open_ = narrow(open_, self._owed[rows])
        return open_ if self._fresh is None else narrow(open_, self._fresh[rows])

    def _choose(self, rule: SelectionRule, turn: Turn) -> Ints:
        # Exposure control needs to know what it held back, which a shortcut can't tell.
        places: Ints = (rule if self._admitted is None else SelectionRule()).shortcut(turn)
        todo, size = np.flatnonzero(places == NONE), max(_CELLS // len(self._shelf), 1)
        for first in range(0, len(todo), size):
            some = todo[first : first + size]
            places[some] = self._best(rule, turn.only(some))
        questions: Ints = self._shelf.questions[places]
        return questions

    def _best(self, rule: SelectionRule, turn: Turn) -> Ints:
        open_, merit = turn.is_open(), rule.merit(turn) + _TIE * turn.noise(Purpose.TIE)
        if self._admitted is None:
            best: Ints = np.where(open_, merit, -np.inf).argmax(axis=1)
            return best
        admitted = open_ & self._admitted[turn.rows]
        if (stuck := ~admitted.any(axis=1)).any():
            # A student can always finish: the least used of the questions left is let through.
            times = np.where(open_[stuck], self._times_asked, np.inf)
            admitted[stuck] = times == times.min(axis=1, keepdims=True)
        places: Ints = np.where(admitted, merit, -np.inf).argmax(axis=1)
        chosen = merit[np.arange(len(places)), places]
        self._held_back[turn.rows] |= open_ & (merit > chosen[:, None])
        return places
