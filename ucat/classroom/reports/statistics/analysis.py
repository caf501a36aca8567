"""The answers that analyses use, as arrays, and the statistics that several reports share."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.results.load import AnswerColumns, Results
from ucat.classroom.results.remeasuring import allowing_for_guessing
from ucat.classroom.results.repeats import after_the_key
from ucat.files.history.columns import SittingColumns
from ucat.measurement.ability import Patterns
from ucat.measurement.batches import single, single_items
from ucat.measurement.fit import Residuals
from ucat.measurement.leave_one_out import LeaveOneOut, leave_one_out
from ucat.measurement.models import Bools, Floats, Ints
from ucat.measurement.peaks import likeliest
from ucat.records import Ended, Role
from ucat.units import to_logits


class FitResiduals(NamedTuple):
    """Of the answers that count towards a measure, with each one's sitting and question."""

    residuals: Residuals
    sitting: Ints
    question: Ints


class ClassAnalysis:
    """`answers` are those of the finished sittings that aren't left out. Abilities are in logits.

    `standing` holds each of the results' sittings as it stands under today's key. Nothing is worked
    out until it is used.
    """

    def __init__(self, results: Results, standing: SittingColumns, time_rank: Ints) -> None:
        self.results, self.bank, self.standing = results, results.bank, standing
        self.time_rank = time_rank  # of each sitting
        # A history that no design with guessing has touched is analysed as Winsteps would.
        self.allows_for_guessing = not standing or bool(allowing_for_guessing(standing).any())

    @cached_property
    def arrays(self) -> BankArrays:
        arrays = BankArrays.of(self.bank)
        return arrays.with_guessing if self.allows_for_guessing else arrays

    @cached_property
    def answers(self) -> AnswerColumns:
        every, analysed = self.results.answers, self.results.analysed
        return every if analysed.all() else every.only(analysed[every.sitting])

    @cached_property
    def scored(self) -> Bools:
        """For each answer, whether it counts towards the measure."""
        return self.answers.asked_as(Role.SCORED)

    @cached_property
    def in_earnest(self) -> Bools:
        """Whether it does, or is to a pretest question."""
        return ~self.answers.asked_as(Role.WARM_UP)

    @cached_property
    def remembered(self) -> Bools:
        """Whether the student had been shown its key before."""
        return after_the_key(self.results, self.answers)

    @cached_property
    def telling(self) -> Bools:
        """Whether it says anything about its question."""
        return self.in_earnest & ~self.remembered

    @cached_property
    def leave_one_out(self) -> LeaveOneOut:
        items, given = single_items(self.arrays.items), self.answers
        patterns = Patterns.of(
            items, given.sitting, given.question, given.score, len(self.standing)
        )
        found = leave_one_out(patterns, self.scored & ~self.remembered)
        if not self.allows_for_guessing:
            return found
        # Each question is judged as if its own difficulty were exact: that is what is tested.
        exact = single_items(self.arrays.model.with_floors())
        return replace(found, items=exact.take(self.answers.question))

    @cached_property
    def residuals(self) -> FitResiduals:
        ability = single(self._abilities())
        given = self.answers.responses.only(self.scored)
        if np.isnan(ability).any():
            given = given.only(~np.isnan(ability)[given.student])
        asked = single_items(self.arrays.items).take(given.question)
        residuals = Residuals.of(asked, ability[given.student], given.score)
        return FitResiduals(residuals=residuals, sitting=given.student, question=given.question)

    def telling_residuals(self) -> FitResiduals:
        """Those by which questions are judged, rather than students."""
        residuals, sitting, question = self.residuals
        if not self.remembered.any():
            return self.residuals
        has_residuals = np.bincount(sitting, minlength=len(self.standing)) > 0
        kept = self.telling[self.scored & has_residuals[self.answers.sitting]]
        return FitResiduals(residuals.only(kept), sitting[kept], question[kept])

    def _abilities(self) -> Floats:
        """For fit: a revised measure, or else today's. NaN for an extreme score, as in Winsteps."""
        scored = self.answers.responses.only(self.scored)
        ability = likeliest(self.arrays.items, scored, len(self.standing))
        if self.allows_for_guessing:
            return ability  # a revised measure may be on other curves
        revised = self.standing.measures("revised")
        as_revised = np.where(revised.bound.where(bool), np.nan, to_logits(revised.ability))
        return np.where(np.isfinite(ability) & revised.known, as_revised, ability)


def rank_in_time(sittings: SittingColumns) -> Ints:
    """Each sitting's rank by date. One with no date follows the one above it in the history.

    The rows of a sheet of paper results share a rank: their order says nothing about time.
    """
    dates = sittings.column("date")
    timestamps = [date.timestamp() if date else -math.inf for date in dates.values]
    timestamp = np.array(timestamps)[dates.codes]
    rows = np.arange(len(sittings))
    timestamp = timestamp[np.maximum.accumulate(np.where(np.isfinite(timestamp), rows, 0))]
    on_paper = sittings.column("ended").where(lambda ended: ended is Ended.PAPER)
    takes_a_turn = np.ones(len(rows), bool)
    takes_a_turn[1:] = ~(on_paper[1:] & on_paper[:-1])
    turn = np.cumsum(takes_a_turn)
    order = np.lexsort((turn, timestamp))
    timestamp, turn = timestamp[order], turn[order]
    rank = np.zeros(len(rows), np.intp)
    rank[order[1:]] = np.cumsum((timestamp[1:] != timestamp[:-1]) | (turn[1:] != turn[:-1]))
    return rank
