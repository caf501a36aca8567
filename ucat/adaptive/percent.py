"""Percent: the share of the whole bank's points that a student would earn.

Unlike the share that they did earn, on questions chosen for them, it means the same for everyone.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.kinds import cut_value
from ucat.measurement.ability import Estimate
from ucat.measurement.models import Bools, Floats, Ints
from ucat.units import to_logits

_SPACING = 0.1  # logits between the curve's points
_MARGIN = 10  # logits past each end of the bank, where the curve is level
_MOST_POINTS = 1000
_CELLS = 200_000  # questions × points worked out at a time
_WIDEST_ERROR = 2  # logits: maximum likelihood's error can be vast, and is then no spread at all
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)


class Known(NamedTuple):
    """The answers of those students who have been asked most of the bank: an entry an answer."""

    student: Ints
    question: Ints
    scores: Ints

    def whole_bank(self, arrays: BankArrays, students: int) -> Bools:
        """For each student, whether no question is left."""
        answered = np.bincount(self.student, minlength=students)
        whole: Bools = (answered > 0) & (answered == len(arrays.counted))
        return whole


class PercentCurve:
    """T(θ) = 100·Σ E(score | θ)/Σ top score, over the scored questions. Abilities are in logits."""

    def __init__(self, arrays: BankArrays) -> None:
        # Old answers are still marked after every question has been retired.
        items = arrays.items.take(arrays.counted) if len(arrays.counted) else arrays.items
        low, high = items.b.min() - _MARGIN, items.b.max() + _MARGIN
        self._abilities = np.linspace(low, high, min(round((high - low) / _SPACING), _MOST_POINTS))
        distinct, kind = items.distinct()
        counts = np.bincount(kind)
        blocks = np.array_split(self._abilities, len(self._abilities) * len(counts) // _CELLS + 1)
        points = np.concatenate([distinct.expected(block[:, None]) @ counts for block in blocks])
        self._percents = 100 * points / items.top.sum()

    @staticmethod
    def of(arrays: BankArrays) -> "PercentCurve":
        return arrays.table("percent curve", lambda: PercentCurve(arrays))

    @property
    def lowest(self) -> float:
        """What a student who knows nothing gets, by guessing."""
        return float(self._percents.min())

    def at(self, ability: Floats) -> Floats:
        percent: Floats = np.interp(ability, self._abilities, self._percents)
        return percent

    def expected(self, ability: Floats, se: Floats) -> Floats:
        """T averaged over N(ability, se²), so that a percent follows from the measure beside it."""
        order = np.argsort(ability)  # np.interp is several times quicker on points in order
        percent = np.empty(len(order))
        percent[order] = _averaged(self.at, ability[order], se[order])
        return percent

    def ability_for(self, percent: float) -> float:
        return float(np.interp(percent, np.maximum.accumulate(self._percents), self._abilities))


def cuts_in_logits(arrays: BankArrays, design: Design) -> Floats:
    """A cut in percent lies at the ability that would earn it."""
    values = [cut_value(cut) for cut in design.cuts]
    if not design.cuts_are_percents:
        return to_logits(np.array(values))
    curve = PercentCurve.of(arrays.under(design))
    return np.array([curve.ability_for(percent) for percent in values])


def percents_of(arrays: BankArrays, design: Design, estimate: Estimate, known: Known) -> Floats:
    """One that would be shown as a cut's own percent is raised to it: 59.6% passes at 60%."""
    arrays = arrays.under(design)
    percents = PercentCurve.of(arrays).expected(estimate.ability, estimate.se)
    if len(known.student):
        _count_known_answers(percents, arrays, estimate, known)
    if design.cuts_are_percents:
        for cut in map(cut_value, design.cuts):
            percents[(percents < cut) & (np.floor(percents + 0.5) >= cut)] = cut
    return percents


def _count_known_answers(
    percents: Floats, arrays: BankArrays, estimate: Estimate, known: Known
) -> None:
    """Points as they were earned, and an estimate only of the questions that are left.

    An estimate leans towards the average: it would give 23 right of a bank of 24 under 90%.
    The real points come in by degrees, from half of the bank to three quarters, so that one more
    answer never makes the percent leap.
    """
    items, students = arrays.items.take(known.question), len(percents)
    each = _averaged(items.expected, estimate.ability[known.student], estimate.se[known.student])
    expected = np.bincount(known.student, each, students)
    earned = np.bincount(known.student, known.scores, students)
    points = arrays.top[arrays.counted].sum()
    answered = np.bincount(known.student, minlength=students) / len(arrays.counted)
    weight = np.interp(answered, [0.5, 0.75], [0, 1])
    percents[:] = np.clip(percents + 100 * weight * (earned - expected) / points, 0, 100)
    whole = known.whole_bank(arrays, students)
    percents[whole] = 100 * earned[whole] / points  # free of the curve's small error


def _averaged(curve: Callable[[Floats], Floats], ability: Floats, se: Floats) -> Floats:
    """Over N(ability, se²), by Gauss-Hermite quadrature: Σ w·curve(ability + x·se)/Σ w."""
    spread = np.minimum(se, _WIDEST_ERROR)
    terms = (w * curve(ability + x * spread) for x, w in zip(_NODES, _WEIGHTS, strict=True))
    average: Floats = sum(terms) / _WEIGHTS.sum()
    return average
