"""The one engine. A live sitting is a batch of one student, and a simulation one of thousands."""

import copy

import numpy as np
from numpy.typing import ArrayLike

from ucat.adaptive.answer_log import NONE, PRETEST, SCORED, WARM_UP, AnswerLog, starting_points
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import Draws, Purpose, Seeds
from ucat.adaptive.estimators import ESTIMATORS, Estimator
from ucat.adaptive.scoring import Marks, result_of
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.selection.pretests import Pretests
from ucat.adaptive.selection.selector import Selector
from ucat.adaptive.stopping import CODE, Stopping
from ucat.measurement.models import Bools, Floats, Ints, slice_if_all
from ucat.records import Ended

_FAR = 1.0  # logits: a review that moves the measure more leaves the questions off target


class Engine:
    """Sittings under one design, which `check_design` has passed for this pool.

    Arrays have one entry a student, and abilities are in logits. `seeds` fix every random draw.
    `start` is where each student begins, and the prior's mean; NaN leaves it to the design.
    `avoid` marks students × questions that are asked only when no other is left.
    """

    def __init__(
        self,
        pool: BankArrays,
        design: Design,
        seeds: Seeds,
        *,
        start: ArrayLike | None = None,
        avoid: Bools | None = None,
        usage: Usage | None = None,
    ) -> None:
        self.pool, self.design, draws = pool, design, Draws(seeds)
        given = None if start is None else np.asarray(start, dtype=float)
        starts = starting_points(pool, design, len(draws), given)
        self._now = _Batch(pool, design, draws, starts, avoid, usage or Usage.none(len(pool)))
        self._prepared: dict[int, _Batch] = {}

    @property
    def question(self) -> Ints:
        """The pending question's position in the bank, or −1 when the sitting has ended."""
        return self._now.question.copy()

    @property
    def role(self) -> Ints:
        """Why it is asked: an index in Role, or −1."""
        return self._now.role.copy()

    @property
    def ended(self) -> Ints:
        """An index in Ended, or −1 while going."""
        return self._now.ended.copy()

    @property
    def ability(self) -> Floats:
        """The running estimate. `result` has the measure to report."""
        return self._now.estimator.ability.copy()

    @property
    def se(self) -> Floats:
        """The running estimate's error; NaN before the first scored answer."""
        return self._now.estimator.se.copy()

    def answer(self, scores: ArrayLike) -> None:
        """Score the pending questions and move on. Finished students' entries are ignored."""
        given = np.broadcast_to(np.asarray(scores, dtype=np.intp), self._now.question.shape)
        prepared, self._prepared = self._prepared, {}
        if prepared and int(given[0]) in prepared:
            self._now = prepared[int(given[0])]
        else:
            self._now.answer(given)

    def prepare(self) -> list[float]:
        """For a batch of one, work out the step after every possible score, so `answer` is instant.

        Returns the running estimate after each score: if wrong, and if right. Changes no result.
        """
        question = self._now.question
        if len(question) == 1 and question[0] != NONE and not self._prepared:
            for score in range(self.pool.items.take(question).top[0] + 1):
                shared = (self.pool, self.design, *self.pool.tables.values())
                future = copy.deepcopy(self._now, {id(part): part for part in shared})
                future.answer(np.array([score]))
                self._prepared[score] = future
        return [float(future.estimator.ability[0]) for future in self._prepared.values()]

    def force(self, questions: ArrayLike, roles: ArrayLike = SCORED) -> None:
        """Ask these questions next, even of students who had finished. −1 leaves a student be."""
        self._prepared, now = {}, self._now
        forced = np.broadcast_to(np.asarray(questions) != NONE, now.question.shape)
        np.copyto(now.question, np.asarray(questions), where=forced)
        np.copyto(now.role, np.asarray(roles), where=forced)
        now.ended[forced] = NONE

    def stop(self, why: Ended) -> None:
        """End the sittings that are still going."""
        self._prepared, now = {}, self._now
        now.ended[now.ended == NONE] = CODE[why]
        now.question[:] = now.role[:] = NONE

    def revise(self, scores: ArrayLike) -> None:
        """Review: new scores for all questions so far, unscored ones too, a row a student.

        A sitting goes on, with a pending question again, if its new answers wouldn't have ended it.
        """
        self._prepared = {}
        self._now.revise(np.atleast_2d(np.asarray(scores, dtype=np.intp)).T)

    def answers(self) -> tuple[Ints, Ints, Ints]:
        """The questions, roles and scores so far: a row a student, padded with −1."""
        sheet = self._now.estimator.sheet
        steps = sheet.asked.max()
        questions, roles, scores = (
            log[:steps].T.astype(np.intp) for log in (sheet.questions, sheet.roles, sheet.scores)
        )
        return questions, roles, scores

    def passed_over(self, student: int = 0) -> list[int]:
        """Questions that were selected for this student, but held back by exposure control."""
        rows, questions = self._now.picker.passed_over()
        return sorted(questions[rows == student].tolist())

    def usage(self) -> Usage:
        """What this batch adds to the counts."""
        sheet, size = self._now.estimator.sheet, len(self.pool)
        asked = np.bincount(sheet.questions.ravel() + 1, minlength=size + 1)[1:]
        passed_over = np.bincount(self._now.picker.passed_over()[1], minlength=size)
        return Usage(len(sheet.asked), asked, passed_over)

    def result(self) -> Marks:
        """The measures and decisions on the answers so far."""
        return result_of(self._now.estimator)


class _Batch:
    """All that changes as students answer, so that `prepare` can copy it."""

    def __init__(
        self,
        pool: BankArrays,
        design: Design,
        draws: Draws,
        start: Floats,
        avoid: Bools | None,
        usage: Usage,
    ) -> None:
        rows = np.arange(len(draws))
        self._luck = draws.uniform(rows, 0, Purpose.START)
        self.estimator = self._new_estimator(AnswerLog(pool, design, start))
        self.picker = Selector(pool, design, draws, avoid, usage)
        self._pretests = Pretests(pool, design, draws, avoid, usage)
        self._stopping = Stopping(pool, design, len(rows))
        self.question, self.role, self.ended = (np.full(len(rows), NONE) for _ in range(3))
        self._advance(rows)

    def answer(self, scores: Ints) -> None:
        rows = np.flatnonzero(self.question != NONE)
        if not len(rows):
            return
        going = slice_if_all(rows, len(scores))
        questions, roles = self.question[going], self.role[going]
        _record(self.estimator, rows, questions, roles, scores[going])
        self.picker.note(rows, questions, roles)
        if self._pretests.wanted:
            self._pretests.note(rows, questions, roles)
        self._advance(rows)

    def revise(self, scores: Ints) -> None:
        """`scores` are steps × students."""
        before, old = self.estimator, self.estimator.sheet
        if len(scores) != old.asked.max():
            raise ValueError("A review needs one score for each question asked.")
        self.estimator = self._new_estimator(AnswerLog(old.pool, old.design, old.start))
        for step, score in enumerate(scores):
            rows = np.flatnonzero(old.asked > step)
            questions, roles = old.questions[step, rows], old.roles[step, rows]
            answers = (questions.astype(np.intp), roles.astype(np.intp), score[rows])
            _record(self.estimator, rows, *answers)
        altered = (scores != old.scores[: len(scores)]) & (old.roles[: len(scores)] == SCORED)
        by_rule = (Ended.PRECISION, Ended.LENGTH, Ended.EXHAUSTED, Ended.ALIKE, Ended.DECIDED)
        reopens = np.isin(self.ended, [NONE, *(CODE[why] for why in by_rule)])
        if len(rows := np.flatnonzero(altered.any(axis=0) & reopens)):
            move = self.estimator.report(rows).ability - before.report(rows).ability
            self._stopping.reconsider(rows, old.length[rows], np.abs(move) > _FAR)
            self._advance(rows)

    def _new_estimator(self, sheet: AnswerLog) -> Estimator:
        return ESTIMATORS[sheet.design.estimate](sheet, self._luck)

    def _advance(self, rows: Ints) -> None:
        """End each of these sittings, or set its next question."""
        sheet = self.estimator.sheet
        ended = self._stopping.reasons(self.estimator, self.picker, rows)
        role = np.where(ended == NONE, SCORED, NONE)
        if sheet.design.warm_up:
            role[(ended == NONE) & (sheet.asked[rows] < sheet.design.warm_up)] = WARM_UP
        if self._pretests.wanted:
            due = self._pretests.due(sheet, rows, ended != NONE)
            role[due], ended[due] = PRETEST, NONE
        these = slice_if_all(rows, len(self.question))
        self.question[these], self.role[these], self.ended[these] = NONE, role, ended
        if len(some := rows[role == SCORED]):
            self.question[some] = self.picker.scored(self.estimator, some)
        if sheet.design.warm_up and len(some := rows[role == WARM_UP]):
            self.question[some] = self.picker.warm_up(self.estimator, some)
        if self._pretests.wanted and len(some := rows[role == PRETEST]):
            self.question[some] = self._pretests.pick(some)


def _record(estimator: Estimator, rows: Ints, questions: Ints, roles: Ints, scores: Ints) -> None:
    rows, questions, scores = estimator.sheet.add(rows, questions, roles, scores)
    if len(rows):
        estimator.update(rows, questions, scores)
