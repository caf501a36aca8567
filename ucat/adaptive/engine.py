"""The one engine. A live sitting is a batch of one student, and a simulation one of thousands."""

import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ucat.adaptive.answer_log import NONE, SCORED, starting_points
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.batch import Batch
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import Draws, Seeds
from ucat.adaptive.scoring import Marks, marks_of
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.stopping import CODE
from ucat.measurement.models import Bools, Floats, Ints
from ucat.records import Ended


class AnswerTable(NamedTuple):
    """Students × steps, padded with −1."""

    questions: Ints
    roles: Ints
    scores: Ints


class Engine:
    """Sittings under one design, which `check_design` has passed for this bank.

    Arrays have one entry a student, and abilities are in logits. `seeds` fix every random draw.
    `start` is where each student begins, and unless the design has a common prior, their prior's
    mean; NaN leaves it to the design.
    `avoid` marks students × questions that are asked only when no other is left.
    `usage` has the counts of earlier sittings, for exposure control and pretest questions.
    `cohort` is how many students sit in all, where these are only some: tables pay for many.

    Engines on different threads may share `arrays`. One engine is for one thread at a time.
    """

    def __init__(
        self,
        arrays: BankArrays,
        design: Design,
        seeds: Seeds,
        *,
        start: ArrayLike | None = None,
        avoid: Bools | None = None,
        usage: Usage | None = None,
        cohort: int = 0,
    ) -> None:
        self.arrays = arrays = arrays.under(design)
        self.design = design
        draws = Draws(seeds)
        own_start = None if start is None else np.asarray(start, dtype=float)
        starts = starting_points(arrays, design, len(draws), own_start)
        usual = starting_points(arrays, design, len(draws), None)
        self._batch = Batch(
            arrays,
            design,
            draws,
            start=starts,
            prior_mean=usual if design.has_common_prior else starts,
            avoid=avoid,
            usage=usage or Usage.none(len(arrays)),
            cohort=max(cohort, len(draws)),
        )
        self._after_score: dict[int, Batch] = {}  # what `prepare` has worked out

    @property
    def question(self) -> Ints:
        """The pending question's position in the bank, or −1 when the sitting has ended."""
        return self._batch.question.copy()

    @property
    def role(self) -> Ints:
        """Why it is asked: an index in Role, or −1."""
        return self._batch.role.copy()

    @property
    def ended(self) -> Ints:
        """An index in Ended, or −1 while going."""
        return self._batch.ended.copy()

    @property
    def ability(self) -> Floats:
        """The running estimate. `result` has the measure to report."""
        return self._batch.estimator.running.copy()

    @property
    def se(self) -> Floats:
        """The running estimate's error; NaN before the first scored answer."""
        return self._batch.estimator.se.copy()

    def answer(self, scores: ArrayLike) -> None:
        """Score the pending questions and move on. Finished students' entries are ignored."""
        given = np.empty_like(self._batch.question)
        given[:] = scores
        if self._after_score and int(given[0]) in self._after_score:
            self._batch = self._after_score[int(given[0])]
        else:
            self._batch.answer(given)
        self._after_score = {}

    def prepare(self) -> list[float]:
        """For a batch of one, work out the step after every possible score, so `answer` is instant.

        Returns the running estimate after each score: if wrong, and if right. Changes no result.
        """
        question = self._batch.question
        if len(question) == 1 and question[0] != NONE and not self._after_score:
            top_score = self.arrays.items.take(question).top[0]
            self._after_score = {score: self._after(score) for score in range(top_score + 1)}
        return [float(batch.estimator.running[0]) for batch in self._after_score.values()]

    def _after(self, score: int) -> Batch:
        # deepcopy takes whatever is in its memo to be copied already, so those stay shared.
        memo = {id(part): part for part in (self.design, *self.arrays.shared())}
        batch = copy.deepcopy(self._batch, memo)
        batch.answer(np.array([score]))
        return batch

    def force(self, questions: ArrayLike, roles: ArrayLike = SCORED) -> None:
        """Ask these questions next, even of students who had finished. −1 leaves a student be."""
        self._after_score = {}
        batch = self._batch
        forced = np.broadcast_to(np.asarray(questions) != NONE, batch.question.shape)
        np.copyto(batch.question, np.asarray(questions), where=forced)
        np.copyto(batch.role, np.asarray(roles), where=forced)
        batch.ended[forced] = NONE

    def stop(self, why: Ended) -> None:
        """End the sittings that are still going."""
        self._after_score = {}
        batch = self._batch
        batch.ended[batch.ended == NONE] = CODE[why]
        batch.question[:] = NONE
        batch.role[:] = NONE

    def revise(self, scores: ArrayLike) -> None:
        """Review: new scores for all questions so far, unscored ones too, a row a student.

        A sitting goes on, with a pending question again, if its new answers wouldn't have ended it.
        """
        self._after_score = {}
        self._batch.revise(np.atleast_2d(np.asarray(scores, dtype=np.intp)).T)

    def answers(self) -> AnswerTable:
        """The questions, roles and scores so far."""
        log = self._batch.log
        steps = log.asked.max()
        return AnswerTable(
            questions=log.questions[:steps].T.astype(np.intp),
            roles=log.roles[:steps].T.astype(np.intp),
            scores=log.scores[:steps].T.astype(np.intp),
        )

    def passed_over(self, student: int = 0) -> list[int]:
        """Questions that were selected for this student, but held back by exposure control."""
        students, questions = self._batch.selector.passed_over()
        return sorted(questions[students == student].tolist())

    def usage(self) -> Usage:
        """What this batch adds to the counts."""
        log, size = self._batch.log, len(self.arrays)
        _, passed_over = self._batch.selector.passed_over()
        return Usage(
            sittings=log.students,
            asked=log.times_asked(),
            passed_over=np.bincount(passed_over, minlength=size),
        )

    def unscored(self) -> Ints:
        """How often each question was asked as a warm-up or a pretest."""
        log = self._batch.log
        unscored = log.questions[(log.roles != SCORED) & (log.roles != NONE)]
        return np.bincount(unscored, minlength=len(self.arrays))

    @property
    def points(self) -> int:
        """All the students' together, on scored questions."""
        return self._batch.log.points

    def result(self) -> Marks:
        """The measures and decisions on the answers so far."""
        return marks_of(self._batch.estimator)
