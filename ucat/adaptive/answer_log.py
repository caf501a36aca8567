"""The answers of a batch of students so far."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucat.adaptive import dependence
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import BAYESIAN_SELECTIONS, Design
from ucat.adaptive.lengths import longest
from ucat.adaptive.percent import Known, cuts_in_logits
from ucat.measurement.ability import EvenPatterns, Patterns
from ucat.measurement.models import Floats, Ints, slice_if_all
from ucat.measurement.posterior import AbilityGrid, Posterior, grid_spacing
from ucat.measurement.running_likelihood import RunningLikelihood
from ucat.measurement.twins import Twins
from ucat.records import Role
from ucat.units import span_to_logits, to_logits

# In arrays, a role is its index in Role.
SCORED = list(Role).index(Role.SCORED)
WARM_UP = list(Role).index(Role.WARM_UP)
PRETEST = list(Role).index(Role.PRETEST)
NONE = -1  # no question, role, score or ending

_MEASURED_BY_LIKELIHOOD = ("mle", "ucat", "halkitis", "gsss", "dss", "zss")
_FIRST_STEPS = 32  # the log's room at first; it doubles as needed
_GRID_SDS = 6  # a posterior's grid covers this many SDs each side of every prior's mean,
_GRID_MARGIN = 4  # and this many logits past each end of the bank
_GRID_STEP = 2  # logits: starts within one step share a grid


class NewAnswers(NamedTuple):
    """One scored answer for each of `rows`."""

    rows: Ints
    questions: Ints
    scores: Ints


class AnswerLog:
    """It keeps the posterior too, if the estimate or the selection rule needs one.

    `start_alike` says that only their answers and their draws can tell the students apart.
    """

    def __init__(
        self,
        arrays: BankArrays,
        design: Design,
        start: Floats,
        prior_mean: Floats,
        *,
        start_alike: bool = False,
    ) -> None:
        self.arrays = arrays.under(design)
        self.design = design
        self.start = start
        self.prior_mean = prior_mean
        self.twins = Twins(len(start), start_alike=start_alike)
        self.asked = np.zeros(len(start), dtype=np.intp)
        self.length = np.zeros(len(start), dtype=np.intp)  # scored questions only
        self._worth = np.zeros(len(start))  # of the scored answers, where there are passages
        self._points = np.zeros(len(start), dtype=np.intp)
        self._possible = np.zeros(len(start), dtype=np.intp)
        # The mean and the variance of a blind guesser's points on the same questions.
        self._blind = np.zeros((len(start), 2)) if design.guessing and design.cuts else None
        steps_by_students = (_FIRST_STEPS, len(start))
        self.questions = np.full(steps_by_students, NONE, dtype=np.int32)
        self.roles = np.full(steps_by_students, NONE, dtype=np.int8)
        self.scores = np.full(steps_by_students, NONE, dtype=np.int8)
        self._posterior: Posterior | None = None
        if design.estimate in ("ucat-eap", "eap") or design.select in BAYESIAN_SELECTIONS:
            sd = span_to_logits(design.prior_sd)
            grid = _grid(self.arrays, design, prior_mean)
            self._posterior = Posterior(grid, prior_mean, sd, self.twins)
        self._likelihood: RunningLikelihood | None = None
        by_likelihood = design.estimate in _MEASURED_BY_LIKELIHOOD
        if by_likelihood and RunningLikelihood.suits(self.arrays.items, arrays.span):
            self._likelihood = RunningLikelihood(arrays.span, self.twins.groups)

    @property
    def students(self) -> int:
        return len(self.start)

    @property
    def points(self) -> int:
        """All the students' together, on scored questions."""
        return int(self._points.sum())

    @property
    def posterior(self) -> Posterior:
        assert self._posterior is not None, "this design keeps no posterior"
        return self._posterior

    def add(self, rows: Ints, *, questions: Ints, roles: Ints, scores: Ints) -> NewAnswers:
        """Record one answer each. Returns those that are scored."""
        these = slice_if_all(rows, self.students)
        steps = self.asked[these]
        last = steps.max()
        if last == len(self.questions):
            self.questions = _doubled(self.questions)
            self.roles = _doubled(self.roles)
            self.scores = _doubled(self.scores)
        # Students in step, as they nearly always are, fill one line of the log: that is quicker.
        cells = (last, these) if steps.min() == last else (steps, rows)
        self.questions[cells] = questions
        self.roles[cells] = roles
        self.scores[cells] = scores
        self.asked[these] += 1
        if self.twins.are_many:
            self._part_twins(rows, asked=questions * len(Role) + roles, scores=scores)

        scored = roles == SCORED
        if not scored.all():
            rows, questions, scores = rows[scored], questions[scored], scores[scored]
        these = slice_if_all(rows, self.students)
        self.length[these] += 1
        self._points[these] += scores
        self._possible[these] += self.arrays.top.take(questions)
        if self._blind is not None:
            self._blind[these] += self.arrays.blind.take(questions, axis=0)
        groups, picked, _ = self.twins.sample(rows)
        if self._posterior is not None:
            self._posterior.update(groups, questions[picked], scores[picked])
        if self._likelihood is not None:
            self._likelihood.update(self.arrays.items, groups, questions[picked], scores[picked])
        if self.arrays.has_passages and len(rows):
            self._allow_for_passages(rows, questions)
        return NewAnswers(rows=rows, questions=questions, scores=scores)

    def _part_twins(self, rows: Ints, *, asked: Ints, scores: Ints) -> None:
        former = self.twins.split(rows, asked=asked, scores=scores)
        for running in (self._posterior, self._likelihood):
            if running is not None:
                running.regroup(former)

    def _allow_for_passages(self, rows: Ints, newest: Ints) -> None:
        """Give every answer on the newest one's passage the weight that their number calls for."""
        on_one = self.arrays.passage[newest] != NONE
        self._worth[rows[~on_one]] += 1
        rows, newest = rows[on_one], newest[on_one]
        groups, picked, stand_in = self.twins.sample(rows)
        newest = newest[picked]
        student, question, scores = self.scored_answers(rows[picked])
        passage = self.arrays.passage[question]
        together = passage == self.arrays.passage[newest][student]
        number = np.bincount(student[together], minlength=len(groups))
        now = dependence.weight(number, dependence.CORRELATION)
        before = dependence.weight(number - 1, dependence.CORRELATION)
        self._worth[rows] += (number * now - (number - 1) * before)[stand_in]
        changing = together & (number[student] > 1)
        if self._posterior is not None and changing.any():
            student, question, scores = student[changing], question[changing], scores[changing]
            had = np.where(question == newest[student], 1.0, before[student])
            self._posterior.reweigh(groups[student], question, scores, now[student] - had)

    def design_effect(self, rows: Ints) -> Floats:
        """By how much passages widen the variance of an estimate that ignores them."""
        return np.maximum(self.length[rows], 1) / np.maximum(self._worth[rows], 1)

    def peak(self, rows: Ints) -> Floats | None:
        """Near the likelihood's maximum, where the log keeps track of that."""
        if self._likelihood is None:
            return None
        return self._likelihood.peak(self.twins.group_of(rows))

    def extreme(self, rows: Ints) -> Ints:
        """+1 where every scored answer has the top score, −1 where every one has none."""
        points = self._points[rows]
        side: Ints = (points == self._possible[rows]).astype(np.intp) - (points == 0)
        return side

    def known(self, rows: Ints) -> Known:
        """Students are numbered by their index in `rows`."""
        counted = self.arrays.counted
        most = np.flatnonzero(2 * self.length[rows] > len(counted))
        student, question, scores = self.scored_answers(rows[most])
        if self.arrays.original is not None:
            question = self.arrays.original[question]
        counts = np.isin(question, counted)  # some may have been retired since
        return Known(
            student=most[student[counts]], question=question[counts], scores=scores[counts]
        )

    def lead_over_guessing(self, rows: Ints) -> Floats:
        """z = (points − a blind guesser's mean − ½)/that guesser's SD, on the same questions."""
        assert self._blind is not None, "this design doesn't allow for guessing at a cut"
        mean, variance = self._blind[rows].T
        lead: Floats = (self._points[rows] - mean - 0.5) / np.sqrt(np.maximum(variance, 1e-12))
        return lead

    def times_asked(self) -> Ints:
        """For each question of the bank."""
        # The padding, −1, is counted in a first bin, which is dropped.
        asked = self.questions[: self.asked.max(initial=0)].ravel()
        return np.bincount(asked + 1, minlength=len(self.arrays) + 1)[1:]

    def scored_answers(self, rows: Ints) -> tuple[Ints, Ints, Ints]:
        """For each one: its student's index in `rows`, its question and its score."""
        steps = self.asked[rows].max(initial=0)
        questions, scores = (
            table[:steps].take(rows, axis=1).ravel() for table in (self.questions, self.scores)
        )
        student = np.arange(len(rows))[None].repeat(steps, axis=0).ravel()
        if self.length[rows].sum() < len(student):
            scored = np.flatnonzero(self.roles[:steps].take(rows, axis=1) == SCORED)
            student, questions, scores = student[scored], questions[scored], scores[scored]
        return student, questions.astype(np.intp), scores.astype(np.intp)

    def patterns(self, rows: Ints) -> Patterns:
        """These students' scored answers, in the form that `measurement` takes."""
        student, question, scores = self.scored_answers(rows)
        is_even = len(rows) > 1 and 0 < len(student) == len(rows) * self.asked[rows].max()
        return (EvenPatterns if is_even else Patterns).of(
            self.arrays.items, student=student, question=question, scores=scores, students=len(rows)
        )


def starting_points(
    arrays: BankArrays, design: Design, students: int, start: Floats | None
) -> Floats:
    """Each student's own start where given and not NaN, or else the design's."""
    if design.start is not None:
        usual = to_logits(design.start)
    elif design.estimate in ("ucat", "halkitis"):
        usual = arrays.mean
    elif design.guessing and design.cuts and not design.cuts_are_percents and arrays.centre:
        # The bank lies away from the average, and the cuts say better where the students are.
        usual = float(cuts_in_logits(arrays, design).mean())
    else:
        usual = arrays.centre
    if start is None:
        return np.full(students, usual)
    start = np.broadcast_to(np.asarray(start, dtype=float), students)
    return np.where(np.isnan(start), usual, start)


def _doubled(log: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([log, np.full_like(log, NONE)])


def _grid(arrays: BankArrays, design: Design, start: Floats) -> AbilityGrid:
    """Its points are multiples of the spacing, so a student meets the same ones in any batch."""
    sd = span_to_logits(design.prior_sd)
    length = longest(design, arrays)
    spacing = arrays.table(("spacing", length, sd), lambda: grid_spacing(arrays.items, length, sd))
    easiest, hardest = arrays.span
    lowest = highest = start
    if design.start_from_last:  # or a grid would be kept for each student's own start
        lowest, highest = (way(start / _GRID_STEP) * _GRID_STEP for way in (np.floor, np.ceil))
    first = math.floor((lowest - _GRID_SDS * sd).min(initial=easiest - _GRID_MARGIN) / spacing)
    last = math.ceil((highest + _GRID_SDS * sd).max(initial=hardest + _GRID_MARGIN) / spacing)
    return arrays.table(
        ("grid", first, last, spacing),
        lambda: AbilityGrid(arrays.items, np.arange(first, last + 1) * spacing),
    )
