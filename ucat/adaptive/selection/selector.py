"""Choosing each student's next question: the design's rule, within the constraints on it."""

from dataclasses import replace

import numpy as np

from ucat.adaptive.answer_log import NONE, SCORED
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.classification import cut_to_test
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import Draws
from ucat.adaptive.estimators import Estimator
from ucat.adaptive.selection.bits import Bits, count, is_empty, narrow, pack, remove, unpack
from ucat.adaptive.selection.exposure import ExposureControl, Usage
from ucat.adaptive.selection.passages import PassageRuns
from ucat.adaptive.selection.rules import RULES
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.adaptive.selection.structures import STRUCTURES
from ucat.adaptive.selection.topics import TopicPlan
from ucat.adaptive.selection.turn import SelectionRule, Turn
from ucat.adaptive.selection.weighing import best_places
from ucat.measurement.models import Bools, Floats, Ints, slice_if_all

_EASY_START = 0.5  # logits below the estimate
_WARM_UP = 1.5  # logits below the start
_WARM_UP_BAND = 1.0  # logits
_OFF_LEVEL, _OFF_LEVEL_BAND = 2.5, 0.5  # logits: far enough for an answer to be surprising


class Selector:
    """Constraints come in this order: the passage, shares, topics not yet met, `avoid`, the cap.

    Each gives way where it would leave a student no question.
    """

    def __init__(
        self,
        arrays: BankArrays,
        design: Design,
        draws: Draws,
        *,
        avoid: Bools | None,
        usage: Usage,
        cohort: int,
    ) -> None:
        students = len(draws)
        index = SortedIndex.of(arrays, design)
        plan = TopicPlan.of(arrays, design)
        self._arrays = arrays
        self._design = design
        self._draws = draws
        self._cohort = cohort
        self._index = index
        self._plan = plan
        self.remaining = np.full(students, len(index))  # how many are unasked

        # A set of places for each student.
        self._unasked = np.tile(pack(np.ones((1, len(index)), dtype=bool)), (students, 1))
        self._on_unmet_topics = np.tile(pack(plan.required[None, index.topic]), (students, 1))
        self._not_avoided = None if avoid is None else pack(~avoid[:, index.questions])
        # A set of places for each of the plan's groups.
        self._in_group = pack(plan.group_of[index.topic] == np.arange(len(plan.shares))[:, None])

        self._passages: PassageRuns | None = None
        if arrays.has_passages:
            self._passages = PassageRuns(arrays, design, index, students)

        self._exposure: ExposureControl | None = None
        if design.max_exposure is not None:
            self._exposure = ExposureControl(
                draws, index.questions, usage=usage, cap=design.max_exposure
            )

    def choose_scored(self, estimator: Estimator, rows: Ints) -> Ints:
        eligible = self._unasked_by(rows)
        if self._passages:
            eligible = self._passages.keep_to_passage(rows, eligible)
        if (order := self._plan.order) is not None:
            group = order[estimator.log.length[rows] % len(order)]  # a review can outrun the plan
            eligible = narrow(eligible, self._in_group[group])
        if self._arrays.topics and not self.topics_covered(rows).all():
            eligible = narrow(eligible, self._on_unmet_topics[rows])
        turn = self._turn(estimator, rows, eligible)
        if structure := STRUCTURES.get(self._design.select):
            return self._choose(RULES[structure.rule], structure.aimed(turn))
        if self._design.off_level:
            return self._choose_some_off_level(estimator, turn, every=self._design.off_level)
        return self._choose(RULES[self._design.select], turn)

    def _choose_some_off_level(self, estimator: Estimator, turn: Turn, every: int) -> Ints:
        """Linacre (2000, section 2A): far below to find a hole, then far above for a strength."""
        times, rest = np.divmod(turn.log.length[turn.rows] + 1, every)
        aim = estimator.ability[turn.rows] + np.where(times % 2, -_OFF_LEVEL, _OFF_LEVEL)
        off_level = replace(turn, aim=aim, band=_OFF_LEVEL_BAND)
        questions = np.empty(len(turn.rows), dtype=np.intp)
        if len(due := np.flatnonzero(rest == 0)):
            questions[due] = self._choose(RULES["band"], off_level.only(due))
        if len(others := np.flatnonzero(rest)):
            questions[others] = self._choose(RULES[self._design.select], turn.only(others))
        return questions

    def structure_finished(self, estimator: Estimator, rows: Ints) -> Bools:
        """Who has come to the end of a structured design."""
        return STRUCTURES[self._design.select].finished(estimator.log, self._index, rows)

    def choose_warm_up(self, estimator: Estimator, rows: Ints) -> Ints:
        """An easy question, on any topic."""
        eligible = self._unasked_by(rows)
        if self._passages:
            eligible = self._passages.keep_to_passage(rows, eligible, avoid_others=True)
        turn = self._turn(estimator, rows, eligible)
        easy = replace(turn, aim=estimator.log.start[rows] - _WARM_UP, band=_WARM_UP_BAND)
        return self._choose(RULES["band"], easy)

    def note_answered(self, rows: Ints, questions: Ints, roles: Ints) -> None:
        if self._arrays.topics:
            scored = roles == SCORED
            self._note_topics(rows[scored], self._arrays.topic[questions[scored]])
        places = self._index.place.take(questions)
        placed = rows
        if places.min() == NONE:  # a pretest or retired question has no place
            placed, places = rows[places != NONE], places[places != NONE]
        were_unasked = remove(self._unasked, placed, places)
        self.remaining[slice_if_all(placed, len(self.remaining))] -= were_unasked
        if self._passages:
            self._passages.note_answered(rows, questions, self._unasked)
            self.remaining[rows] = count(self._unasked_by(rows))
            # A topic whose last questions went with a passage can no longer be waited for.
            self._on_unmet_topics[rows] &= self._unasked[rows]

    def is_reading(self, rows: Ints) -> Bools:
        """Whether more questions on a passage are to come."""
        return self._passages.is_reading(rows) if self._passages else np.zeros(len(rows), bool)

    def topics_covered(self, rows: Ints) -> Bools:
        """Whether every topic has had a scored question."""
        if not self._arrays.topics:
            return np.ones(len(rows), dtype=bool)
        return is_empty(self._on_unmet_topics[rows])

    def passed_over(self) -> tuple[Ints, Ints]:
        """Students and questions that exposure control kept apart, in pairs."""
        if self._exposure is None:
            return np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp)
        never_asked = self._exposure.held_back & self._unasked
        size = len(self._index)
        students, places = np.divmod(np.flatnonzero(unpack(never_asked, size)), size)
        return students, self._index.questions[places]

    def distance_to_nearest(self, estimator: Estimator, rows: Ints) -> Floats:
        """How far the nearest unasked question is from the aim."""
        aim = self._aim(estimator, rows)
        nearest = self._index.nearest(self._unasked[rows], aim)
        return np.abs(self._index.location[nearest] - aim)

    def _note_topics(self, rows: Ints, topics: Ints) -> None:
        covering = ~self.topics_covered(rows)
        distinct, which = np.unique(topics[covering], return_inverse=True)
        on_other_topics = pack(self._index.topic != distinct[:, None])
        self._on_unmet_topics[rows[covering]] &= on_other_topics[which]

    def _unasked_by(self, rows: Ints) -> Bits:
        """For reading only: it is no copy when `rows` is everyone."""
        return (
            self._unasked if len(rows) == len(self._unasked) else self._unasked.take(rows, axis=0)
        )

    def _turn(self, estimator: Estimator, rows: Ints, eligible: Bits) -> Turn:
        if self._not_avoided is not None:
            eligible = narrow(eligible, self._not_avoided[rows])
        return Turn(
            log=estimator.log,
            index=self._index,
            draws=self._draws,
            cohort=self._cohort,
            rows=rows,
            eligible=eligible,
            aim=self._aim(estimator, rows),
            band=estimator.band(rows),
            side=estimator.side.take(rows),
        )

    def _aim(self, estimator: Estimator, rows: Ints) -> Floats:
        if self._design.uses_sprt:
            return cut_to_test(estimator, rows)
        aim = estimator.aim(rows)
        if self._design.easy_start:
            starting = estimator.log.length[rows] < self._design.easy_start
            return np.where(starting, aim - _EASY_START, aim)
        return aim

    def _choose(self, rule: SelectionRule, turn: Turn) -> Ints:
        questions: Ints = self._index.questions.take(best_places(rule, turn, self._exposure))
        return questions
