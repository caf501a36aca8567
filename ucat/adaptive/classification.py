"""Pass, fail or a grade: Wald's sequential test, and the confidence-interval rule."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ucat.adaptive.answer_log import AnswerLog
from ucat.adaptive.design.design import Design
from ucat.adaptive.estimators import Estimator
from ucat.measurement.models import Bools, Floats, Ints, Items
from ucat.units import span_to_logits, to_logits

ON_THE_CUT = 1e-9  # within rounding error of a cut counts as above it
_OUT_OF_REACH = 1e6  # logits: puts a settled cut behind every unsettled one


class Decision(NamedTuple):
    """One entry a student."""

    grade: Ints  # the likeliest, as an index in the design's grades
    settled: Bools  # every cut is


class _Sides(NamedTuple):
    """Students × cuts."""

    above: Bools  # the likelier side
    settled: Bools  # the evidence for it is enough


def decide(estimator: Estimator, rows: Ints) -> Decision:
    if estimator.design.uses_sprt:
        sides = _sequential_test(estimator.log, rows)
    else:
        sides = _confidence_interval(estimator, rows)
    return Decision(grade=sides.above.sum(axis=1), settled=np.all(sides.settled, axis=1))


def cut_to_test(estimator: Estimator, rows: Ints) -> Floats:
    """The unsettled cut nearest each student's estimate; the nearest of all if none is."""
    cuts = cuts_in_logits(estimator.design)
    if len(cuts) == 1:
        return np.full(len(rows), cuts[0])
    settled = _sequential_test(estimator.log, rows).settled
    distance = np.abs(estimator.ability[rows, None] - cuts)
    nearest: Floats = cuts[np.where(settled, distance + _OUT_OF_REACH, distance).argmin(axis=1)]
    return nearest


def cuts_in_logits(design: Design) -> Floats:
    return to_logits(np.array(design.cuts))


def _confidence_interval(estimator: Estimator, rows: Ints) -> _Sides:
    """The ability confidence interval (ACI): settled when |θ − cut| > z·SE, z = Φ⁻¹(1 − α/2)."""
    estimate = estimator.report(rows)
    distance = estimate.ability[:, None] - cuts_in_logits(estimator.design)
    z = NormalDist().inv_cdf(1 - estimator.design.alpha / 2)
    return _Sides(
        above=distance >= -ON_THE_CUT, settled=np.abs(distance) > z * estimate.se[:, None]
    )


def _sequential_test(log: AnswerLog, rows: Ints) -> _Sides:
    """Wald's sequential probability ratio test (SPRT), with δ the design's `indifference`.

    Λ = L(cut + δ)/L(cut − δ). It passes at Λ ≥ (1 − β)/α, and fails at Λ ≤ β/(1 − α).
    """
    design = log.design
    table = log.arrays.table(
        ("sprt", design.cuts, design.indifference), lambda: _log_ratios(log.arrays.items, design)
    )
    student, questions, scores = log.scored_answers(rows)
    by_cut = [np.bincount(student, at_cut[questions, scores], len(rows)) for at_cut in table]
    log_ratio = np.stack(by_cut, axis=1)
    passes = log_ratio >= math.log((1 - design.beta) / design.alpha)
    fails = log_ratio <= math.log(design.beta / (1 - design.alpha))
    return _Sides(above=log_ratio >= -ON_THE_CUT, settled=passes | fails)


def _log_ratios(items: Items, design: Design) -> Floats:
    """Cuts × questions × scores: what one answer adds to ln Λ."""

    def log_chances(theta: Floats) -> Floats:
        return np.log(np.maximum(items.probabilities(theta), 1e-300))

    cuts = cuts_in_logits(design)[:, None]
    delta = span_to_logits(design.indifference)
    return log_chances(cuts + delta) - log_chances(cuts - delta)
