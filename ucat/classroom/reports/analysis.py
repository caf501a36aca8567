"""The answers that analyses use, as arrays, and the statistics that several reports share."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.settings.recorded import allows_for_guessing
from ucat.classroom.results.load import Results
from ucat.measurement.ability import Patterns, maximum_likelihood
from ucat.measurement.batches import by_students, single, single_items
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.displacement import leave_one_out
from ucat.measurement.fit import Residuals
from ucat.measurement.models import Floats, Ints
from ucat.progress import Progress
from ucat.records import Ended, Role, Sitting
from ucat.units import to_logits


class FitResiduals(NamedTuple):
    """Of the answers that count towards a measure, with each one's sitting and question."""

    residuals: Residuals
    sitting: Ints
    question: Ints


class ClassAnalysis:
    """`answers` are those of the finished sittings that aren't left out. Abilities are in logits.

    `standing` holds each of the results' sittings as it stands under today's key.
    """

    def __init__(self, results: Results, standing: Sequence[Sitting], progress: Progress) -> None:
        self.results, self.bank = results, results.bank
        self.arrays = BankArrays.of(results.bank)
        # A history that no design with guessing has touched is analysed as Winsteps would.
        self.allows_for_guessing = not standing or any(map(allows_for_guessing, standing))
        if self.allows_for_guessing:
            self.arrays = self.arrays.with_guessing
        self.time_rank = rank_in_time(standing)  # of each sitting
        self.answers = results.answers.only(results.analysed[results.answers.sitting])
        # For each answer: it counts towards the measure; it does, or is to a pretest question.
        self.scored = self.answers.asked_as(Role.SCORED)
        self.in_earnest = ~self.answers.asked_as(Role.WARM_UP)
        self.leave_one_out = leave_one_out(self._patterns(self.answers.responses), self.scored)
        if self.allows_for_guessing:
            # Each question is judged as if its own difficulty were exact: that is what is tested.
            exact = single_items(self.arrays.model.with_floors()).take(self.answers.question)
            self.leave_one_out = replace(self.leave_one_out, items=exact)
        progress(0.6)
        self._ability = self._abilities(standing)

    @cached_property
    def residuals(self) -> FitResiduals:
        measured = ~np.isnan(self._ability)[self.answers.sitting]
        given = self.answers.responses.only(self.scored & measured)
        asked = single_items(self.arrays.items).take(given.question)
        residuals = Residuals.of(asked, single(self._ability)[given.student], given.score)
        return FitResiduals(residuals=residuals, sitting=given.student, question=given.question)

    def _patterns(self, given: Responses) -> Patterns:
        sittings = len(self.results.sittings)
        return Patterns.of(
            single_items(self.arrays.items), given.student, given.question, given.score, sittings
        )

    def _abilities(self, standing: Sequence[Sitting]) -> Floats:
        """For fit: a revised measure, or else today's. NaN for an extreme score, as in Winsteps."""
        scored = self.answers.responses.only(self.scored)
        found = (maximum_likelihood(batch) for _, batch in by_students(self._patterns(scored)))
        ability = np.concatenate([np.where(each.bound, np.nan, each.ability) for each in found])
        if self.allows_for_guessing:
            return ability  # a revised measure may be on other curves
        for index in np.flatnonzero(np.isfinite(ability)).tolist():
            if revised := standing[index].revised:
                ability[index] = np.nan if revised.bound else to_logits(revised.ability)
        return ability


def rank_in_time(sittings: Sequence[Sitting]) -> Ints:
    """Each sitting's rank by date. One with no date follows the one above it in the history.

    The rows of a sheet of paper results share a rank: their order says nothing about time.
    """
    moments = []
    timestamp, turn, after_paper = -math.inf, 0, False
    for sitting in sittings:
        if sitting.date:
            timestamp = sitting.date.timestamp()
        on_paper = sitting.ended is Ended.PAPER
        if not (on_paper and after_paper):
            turn += 1
        after_paper = on_paper
        moments.append((timestamp, turn))
    ranks = {moment: rank for rank, moment in enumerate(sorted(dict.fromkeys(moments)))}
    return np.array([ranks[moment] for moment in moments], dtype=np.intp)


def finite_or_none(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]
