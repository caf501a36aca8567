"""One step of a batch of sittings: record the answers, update the estimates, stop or select."""

import numpy as np

from ucat.adaptive.answer_log import NONE, PRETEST, SCORED, WARM_UP, AnswerLog
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import DrawnFor, Draws
from ucat.adaptive.estimators import estimator_for
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.selection.pretests import Pretests
from ucat.adaptive.selection.selector import Selector
from ucat.adaptive.stopping import BY_RULE, CODE, Stopping
from ucat.measurement.models import Bools, Floats, Ints, slice_if_all

_FAR = 1.0  # logits: a review that moves the measure more leaves the questions off target


class Batch:
    """All that changes as students answer, so that `Engine.prepare` can copy it."""

    def __init__(
        self,
        arrays: BankArrays,
        design: Design,
        draws: Draws,
        *,
        start: Floats,
        prior_mean: Floats,
        avoid: Bools | None,
        usage: Usage,
        cohort: int,
    ) -> None:
        everyone = np.arange(len(draws))
        self._design = design
        self._start_draw = draws.uniform(everyone, 0, DrawnFor.START)
        # Linacre's listing starts at random, and a cap admits other questions for each student.
        apart = avoid is not None or design.max_exposure or design.estimate == "ucat"
        start_alike = not apart and bool((start == start[:1]).all())
        log = AnswerLog(arrays, design, start, prior_mean, start_alike=start_alike)
        self.estimator = estimator_for(log, self._start_draw)
        self.selector = Selector(arrays, design, draws, avoid=avoid, usage=usage, cohort=cohort)
        self._pretests = Pretests(arrays, design, draws, avoid=avoid, usage=usage)
        self._stopping = Stopping(arrays, design, students=len(everyone))
        self.question = np.full(len(everyone), NONE)
        self.role = np.full(len(everyone), NONE)
        self.ended = np.full(len(everyone), NONE)
        self._advance(everyone)

    @property
    def log(self) -> AnswerLog:
        return self.estimator.log

    def answer(self, scores: Ints) -> None:
        rows = np.flatnonzero(self.question != NONE)
        if not len(rows):
            return
        going = slice_if_all(rows, self.log.students)
        questions, roles = self.question[going], self.role[going]
        self._record(rows, questions=questions, roles=roles, scores=scores[going])
        self.selector.note_answered(rows, questions, roles)
        if self._pretests.per_sitting:
            self._pretests.note_answered(rows, questions, roles)
        self._advance(rows)

    def revise(self, scores: Ints) -> None:
        """Play the same questions again with these scores, which are steps × students."""
        before, old = self.estimator, self.log
        steps = len(scores)
        if steps != old.asked.max():
            raise ValueError("A review needs one score for each question asked.")
        self.estimator = estimator_for(
            AnswerLog(old.arrays, old.design, old.start, old.prior_mean), self._start_draw
        )
        for step in range(steps):
            rows = np.flatnonzero(old.asked > step)
            self._record(
                rows,
                questions=old.questions[step, rows].astype(np.intp),
                roles=old.roles[step, rows].astype(np.intp),
                scores=scores[step, rows],
            )

        changed = (scores != old.scores[:steps]) & (old.roles[:steps] == SCORED)
        may_go_on = np.isin(self.ended, [NONE, *(CODE[why] for why in BY_RULE)])
        if len(rows := np.flatnonzero(changed.any(axis=0) & may_go_on)):
            move = self.estimator.report(rows).ability - before.report(rows).ability
            self._stopping.after_review(
                rows, length=old.length[rows], moved_far=np.abs(move) > _FAR
            )
            self._advance(rows)

    def _record(self, rows: Ints, *, questions: Ints, roles: Ints, scores: Ints) -> None:
        new = self.log.add(rows, questions=questions, roles=roles, scores=scores)
        if len(new.rows):
            self.estimator.update(new)
            self.estimator.follow(new)

    def _advance(self, rows: Ints) -> None:
        """End each of these sittings, or set its next question."""
        warm_up = self._design.warm_up
        ended = self._stopping.reasons(self.estimator, self.selector, rows)
        role = np.where(ended == NONE, SCORED, NONE)
        if warm_up:
            role[(ended == NONE) & (self.log.asked[rows] < warm_up)] = WARM_UP
        if self._pretests.per_sitting:
            # A pretest question that is still owed puts off the end.
            due = self._pretests.due(rows, length=self.log.length[rows], finishing=ended != NONE)
            due &= (ended != NONE) | ~self.selector.is_reading(rows)
            role[due] = PRETEST
            ended[due] = NONE

        these = slice_if_all(rows, self.log.students)
        self.question[these] = NONE
        self.role[these] = role
        self.ended[these] = ended
        if len(waiting := rows[role == SCORED]):
            chosen = self.selector.choose_scored(self.estimator, waiting)
            self.question[slice_if_all(waiting, self.log.students)] = chosen
        if warm_up and len(waiting := rows[role == WARM_UP]):
            self.question[waiting] = self.selector.choose_warm_up(self.estimator, waiting)
        if self._pretests.per_sitting and len(waiting := rows[role == PRETEST]):
            self.question[waiting] = self._pretests.choose(waiting)
