"""The answers that analyses use, as arrays, and the statistics that several reports share."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ucat.adaptive.answer_log import SCORED, WARM_UP
from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.results.load import Scored
from ucat.measurement.ability import Patterns, maximum_likelihood
from ucat.measurement.displacement import leave_one_out
from ucat.measurement.fit import Residuals
from ucat.measurement.models import Floats, Ints
from ucat.progress import Progress
from ucat.records import Bank, Ended, Sitting
from ucat.units import to_logits


def is_analysed(sitting: Sitting) -> bool:
    return not sitting.left_out and sitting.ended is not Ended.UNFINISHED


class Analysis:
    """An entry an answer of the finished sittings that aren't left out, in logits."""

    def __init__(
        self, bank: Bank, scored: Scored, sittings: Sequence[Sitting], progress: Progress
    ) -> None:
        self.bank, self.pool, self.scored = bank, BankArrays.from_questions(bank.questions), scored
        self.analysed = np.array([is_analysed(sitting) for sitting in sittings], dtype=bool)
        self.time = _order_in_time(sittings)
        rows = self.analysed[scored.sitting]
        columns = (scored.sitting, scored.question, scored.choice, scored.score)
        self.sitting, self.question, self.choice, self.score = (
            column[rows].astype(np.intp) for column in columns
        )
        self.counts = scored.role[rows] == SCORED
        self.in_earnest = scored.role[rows] != WARM_UP
        answers = Patterns.of(
            self.pool.items, self.sitting, self.question, self.score, len(sittings)
        )
        self.leave_one_out = leave_one_out(answers, self.counts)
        progress(0.6)
        self.ability = self._abilities(sittings)

    def _abilities(self, sittings: Sequence[Sitting]) -> Floats:
        """For fit: a revised measure, or else today's. NaN for an extreme score, as in Winsteps."""
        sitting, question, score = (
            column[self.counts] for column in (self.sitting, self.question, self.score)
        )
        counted = Patterns.of(self.pool.items, sitting, question, score, len(sittings))
        ability, _, bound = maximum_likelihood(counted)
        ability[bound != 0] = np.nan
        for index in np.flatnonzero(np.isfinite(ability)).tolist():
            if revised := sittings[index].revised:
                ability[index] = np.nan if revised.bound else to_logits(revised.ability)
        return ability

    @cached_property
    def residuals(self) -> tuple[Residuals, Ints, Ints]:
        """Of the answers that count, with each one's sitting and question."""
        rows = self.counts & ~np.isnan(self.ability)[self.sitting]
        sitting, question = self.sitting[rows], self.question[rows]
        asked = self.pool.items.take(question)
        return Residuals.of(asked, self.ability[sitting], self.score[rows]), sitting, question


def _order_in_time(sittings: Sequence[Sitting]) -> Ints:
    """Each sitting's rank by date. One with no date follows the one above it in the history.

    The rows of a sheet of paper results share a rank: their order says nothing about time.
    """
    stamps, turns, stamp, turn = [], [], -np.inf, 0
    for above, sitting in zip([None, *sittings], sittings, strict=False):
        stamp = sitting.date.timestamp() if sitting.date else stamp
        turn += not (above and above.ended is sitting.ended is Ended.PAPER)
        stamps.append(stamp)
        turns.append(turn)
    moments = np.unique(stamps, return_inverse=True)[1] * (turn + 1) + np.array(turns, np.intp)
    return np.unique(moments, return_inverse=True)[1]


def figures(values: Floats) -> list[float | None]:
    """As a row shows them: None where there is none."""
    return [value if math.isfinite(value) else None for value in values.tolist()]
