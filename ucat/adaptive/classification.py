"""Pass, fail or a grade: by Wald's sequential test, by an interval, or read off the measure."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ucat.adaptive import dependence
from ucat.adaptive.answer_log import AnswerLog
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.kinds import cut_value
from ucat.adaptive.estimators import Estimator
from ucat.adaptive.percent import cuts_in_logits, percents_of
from ucat.measurement.ability import Estimate
from ucat.measurement.models import Bools, Floats, Ints
from ucat.units import span_to_logits

ON_THE_CUT = 1e-9  # within rounding error of a cut counts as above it
BORDERLINE = 1.0  # units each side of a cut, where a grade is read off the measure
_OUT_OF_REACH = 1e6  # logits: puts a settled cut behind every unsettled one
# The lead over a blind guesser's score, in its SDs, that a pass needs. To end a sitting takes more,
# since a guesser has a chance of that after every answer.
_LEAD_TO_PASS, _LEAD_TO_BE_SURE = 1.8, 2.75


class Decision(NamedTuple):
    """One entry a student."""

    grade: Ints  # the likeliest, as an index in the design's grades
    settled: Bools  # every cut is
    may_be_luck: Bools  # the measure is above the lowest cut, but so might a blind guesser's be


class _Sides(NamedTuple):
    """Students × cuts."""

    above: Bools  # the likelier side
    settled: Bools  # the evidence for it is enough


def decide(estimator: Estimator, rows: Ints) -> Decision:
    design, log = estimator.design, estimator.log
    sides = _sides(estimator, rows)
    grade, settled = sides.above.sum(axis=1), np.all(sides.settled, axis=1)
    if not design.guessing:
        return Decision(grade=grade, settled=settled, may_be_luck=np.zeros_like(settled))
    lead = log.lead_over_guessing(rows)
    may_be_luck = (grade > 0) & (lead < _LEAD_TO_BE_SURE)
    # On a very short test, even a perfect score has little lead.
    grade[(lead < _LEAD_TO_PASS) & (log.extreme(rows) <= 0)] = 0
    return Decision(grade=grade, settled=settled & ~may_be_luck, may_be_luck=may_be_luck)


def cut_to_test(estimator: Estimator, rows: Ints) -> Floats:
    """The unsettled cut nearest each student's estimate; the nearest of all if none is."""
    cuts = cuts_in_logits(estimator.log.arrays, estimator.design)
    if len(cuts) == 1:
        return np.full(len(rows), cuts[0])
    settled = _sequential_test(estimator.log, rows).settled
    distance = np.abs(estimator.ability[rows, None] - cuts)
    nearest: Floats = cuts[np.where(settled, distance + _OUT_OF_REACH, distance).argmin(axis=1)]
    return nearest


def _sides(estimator: Estimator, rows: Ints) -> _Sides:
    design, log = estimator.design, estimator.log
    if design.uses_sprt and not (design.guessing or design.cuts_are_percents):
        return _sequential_test(log, rows)  # as published: it takes no heed of the measure
    estimate = estimator.measure(rows)
    cuts = cuts_in_logits(log.arrays, design)
    distance = estimate.ability[:, None] - cuts
    if design.uses_sprt:
        likelier, settled = _sequential_test(log, rows)
    elif design.classify == "measure":
        likelier, settled = distance > 0, np.abs(distance) > span_to_logits(BORDERLINE)
    elif design.estimate == "ucat-eap":
        chance_above = log.posterior.chance_above(rows, cuts)
        likelier = chance_above > 0.5
        settled = np.minimum(chance_above, 1 - chance_above) < (design.alpha / 2) ** _caution(
            log, rows
        )
    else:
        # The ability confidence interval (ACI): settled when |θ − cut| > z·SE, z = Φ⁻¹(1 − α/2).
        z = NormalDist().inv_cdf(1 - design.alpha / 2)
        se = estimate.se[:, None] * np.sqrt(_caution(log, rows))
        likelier, settled = distance > 0, np.abs(distance) > z * se
    above = _reaches_cuts(log, rows, estimate)
    settled &= likelier == above
    if design.cuts_are_percents:
        # With no question left, the percent is a count and not an estimate.
        settled[log.known(rows).whole_bank(log.arrays, len(rows))] = True
    return _Sides(above=above, settled=settled)


def _caution(log: AnswerLog, rows: Ints) -> Floats | float:
    """By how much a measure's variance grows if answers on a passage hang together at their worst.

    The logarithm of a normal tail goes about as 1/variance, so a risk is raised to this power.
    """
    if not log.arrays.has_passages:
        return 1.0
    student, questions, _ = log.scored_answers(rows)
    weights = dependence.weights(student, log.arrays.passage[questions], dependence.AT_WORST)
    worth = np.maximum(np.bincount(student, weights, len(rows)), 1)
    growth: Floats = np.maximum(log.length[rows], 1) / worth / log.design_effect(rows)
    return growth[:, None]


def _reaches_cuts(log: AnswerLog, rows: Ints, estimate: Estimate) -> Bools:
    """Students × cuts, by the figure that the cuts were typed in, so the two always agree."""
    arrays, design = log.arrays, log.design
    if design.cuts_are_percents:
        figure = percents_of(arrays, design, estimate, log.known(rows))
        cuts = np.array([cut_value(cut) for cut in design.cuts])
    else:
        figure, cuts = estimate.ability, cuts_in_logits(arrays, design)
    reaches: Bools = figure[:, None] - cuts >= -ON_THE_CUT
    return reaches


def _sequential_test(log: AnswerLog, rows: Ints) -> _Sides:
    """Wald's sequential probability ratio test (SPRT), with δ the design's `indifference`.

    Λ = L(cut + δ)/L(cut − δ). It passes at Λ ≥ (1 − β)/α, and fails at Λ ≤ β/(1 − α).
    """
    design = log.design
    table = log.arrays.table(
        ("sprt", design.cuts, design.indifference), lambda: _log_ratios(log.arrays, design)
    )
    student, questions, scores = log.scored_answers(rows)
    evidence = table[:, questions, scores]
    if log.arrays.has_passages:
        passages = log.arrays.passage[questions]
        evidence *= dependence.weights(student, passages, dependence.CORRELATION)
    by_cut = [np.bincount(student, at_cut, len(rows)) for at_cut in evidence]
    log_ratio = np.stack(by_cut, axis=1)
    passes = log_ratio >= math.log((1 - design.beta) / design.alpha)
    fails = log_ratio <= math.log(design.beta / (1 - design.alpha))
    return _Sides(above=log_ratio >= -ON_THE_CUT, settled=passes | fails)


def _log_ratios(arrays: BankArrays, design: Design) -> Floats:
    """Cuts × questions × scores: what one answer adds to ln Λ."""
    cuts = cuts_in_logits(arrays, design)[:, None]
    delta = span_to_logits(design.indifference)
    items = arrays.items
    return items.log_probabilities(cuts + delta) - items.log_probabilities(cuts - delta)
