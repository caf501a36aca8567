"""The bank after a calibration: unrounded to measure students with, and as it will be written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ucat.classroom.course.difficulty_line import range_around, with_estimate
from ucat.classroom.recalibration.changes import STORED_PRECISION, QuestionChange
from ucat.classroom.recalibration.evidence import MIN_ANSWERS
from ucat.classroom.recalibration.memo import Shape
from ucat.classroom.results.baselines import steps_owner
from ucat.measurement.calibration.banks import own_model, shape_at
from ucat.measurement.calibration.calibrate import Calibration
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.responses import shifted
from ucat.measurement.models import Bools, Ints
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Bank, Question
from ucat.units import span_to_logits, span_to_units, to_units

_LEAST_SHARE = 0.01  # 0 would say that the Rasch model had been chosen


@dataclass(frozen=True, kw_only=True)
class Rewriting:
    """A `shift` moves every estimated question, in units. Arrays have an entry a question."""

    bank: Bank
    calibration: Calibration
    model: Model
    guessing: float
    answers: Ints  # those that the calibration used
    anchors: Bools  # these stay exactly as they are

    def unrounded(self, shift: float) -> Bank:
        items = shifted(self.calibration.items, span_to_logits(shift))
        difficulties, errors = (
            to_units(items.b).tolist(),
            span_to_units(self.calibration.se).tolist(),
        )
        questions = list(self._in_this_model)
        for index in np.flatnonzero(self.calibration.estimated & ~self.anchors).tolist():
            question, difficulty, se = questions[index], difficulties[index], errors[index]
            if self.model.is_rich:
                question = replace(question, **shape_at(items, index))
            steps = question.steps
            if items.steps is not None and question.top_score > 1:
                steps = tuple(span_to_units(items.steps[index, : question.top_score]).tolist())
            questions[index] = replace(
                question,
                difficulty=difficulty,
                range=(difficulty - se, difficulty + se),
                steps=steps,
            )
        return replace(self.bank, questions=tuple(questions), guessing=self.guessing)

    def written(self, shift: float) -> tuple[Bank, tuple[QuestionChange, ...]]:
        """With a change for each question that has enough answers."""
        exact, questions = self.unrounded(shift).questions, list(self._in_this_model)
        rewritten = np.flatnonzero((self.answers >= MIN_ANSWERS) & ~self.anchors).tolist()
        # A rating scale's steps go to all its questions, answered or not, unless one is an anchor.
        steps = {
            steps_owner(exact[i]): tuple(_rounded(s, 1) for s in exact[i].steps) for i in rewritten
        }
        for index in np.flatnonzero(self.anchors).tolist():
            steps.pop(steps_owner(questions[index]), None)
        questions = [replace(q, steps=steps.get(steps_owner(q), q.steps)) for q in questions]
        changes = []
        for index in rewritten:
            after = float(min(max(exact[index].difficulty, MIN_DIFFICULTY), MAX_DIFFICULTY))
            se = span_to_units(float(self.calibration.se[index]))
            shaped = _rounded_shape(exact[index]).on(questions[index])
            questions[index] = _with_difficulty(shaped, after, se)
            changes.append(
                QuestionChange(
                    old=self.bank.questions[index],
                    new=questions[index],
                    after=after,
                    se=se,
                    answers=int(self.answers[index]),
                )
            )
        new = replace(self.bank, questions=tuple(questions), guessing=self.guessing)
        return new, tuple(changes)

    @cached_property
    def _in_this_model(self) -> Sequence[Question]:
        """The bank's questions. Another model's slopes and floors go, so that none are mixed."""
        if own_model(self.bank) is self.model:
            return self.bank.questions
        return [question if question.retired else Shape().on(question) for question in self.bank]


def guessing_after(bank: Bank, calibration: Calibration, model: Model) -> float:
    """The bank's share. Beside floors of their own, it serves the questions that have none yet."""
    if model is Model.GUESSING:
        return max(round(calibration.guessing, 2), _LEAST_SHARE)
    return bank.guessing if model.has_own_floors else 0.0


def _rounded_shape(question: Question) -> Shape:
    return Shape(
        a=_rounded(question.a, 2),
        c=_rounded(question.c, 3),
        guess=None if question.guess is None else _rounded(question.guess, 2),
        omega=_rounded(question.omega, 2),
    )


def _rounded(value: float, decimals: int) -> float:
    return round(value, decimals) + 0.0  # which turns −0.0 into 0.0


def _with_difficulty(question: Question, after: float, se: float) -> Question:
    """A rerun on the same answers adds nothing to the line."""
    same_difficulty = abs(after - question.difficulty) < 0.5 + STORED_PRECISION
    if same_difficulty and question.range == range_around(question.difficulty, se):
        return question
    return with_estimate(question, after, se)
