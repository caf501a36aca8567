"""The papers' rarer stopping rules. Each says which of `rows` it would stop."""

import numpy as np

from ucat.adaptive.answer_log import NONE, SCORED, AnswerLog
from ucat.adaptive.classification import decide
from ucat.adaptive.estimators import Estimator
from ucat.adaptive.percent import cuts_in_logits
from ucat.adaptive.scoring import Marks, score_patterns
from ucat.measurement.models import Bools, Ints
from ucat.units import span_to_units


def precise_enough(estimator: Estimator, rows: Ints) -> Bools:
    """By `far_se` or `least_change`. As with `se`, a pass that may be luck must go on."""
    design, stops = estimator.design, np.zeros(len(rows), dtype=bool)
    if design.far_se:
        stops |= _precise_for_its_distance(estimator, rows)
    if design.least_change:
        stops |= _has_steadied(estimator, rows)
    if design.cuts and stops.any():
        stops[stops] = ~decide(estimator, rows[stops]).may_be_luck
    return stops


def _precise_for_its_distance(estimator: Estimator, rows: Ints) -> Bools:
    """Halkitis (1993): far from the bank's mean difficulty, a larger error will do."""
    design, estimate = estimator.design, estimator.measure(rows)
    far = span_to_units(np.abs(estimate.ability - estimator.log.arrays.mean)) >= design.far
    precise = span_to_units(estimate.se) <= (design.far_se or 0)
    stops: Bools = far & precise & (estimate.bound == 0)
    return stops


def _has_steadied(estimator: Estimator, rows: Ints) -> Bools:
    """Patience's (1977) "sufficient accuracy": the last answer hardly moved the measure.

    Answers that are all alike, or were until the last, give only a bound to compare.
    """
    log = estimator.log
    questions, scores = _scored(log, rows)
    questions[np.arange(len(rows)), log.length[rows] - 1] = NONE
    before, now = _marks(log, rows, questions, scores), estimator.measure(rows)
    moved = span_to_units(np.abs(now.ability - before.ability))
    stops: Bools = (moved < (log.design.least_change or 0)) & (before.bound == 0) & (now.bound == 0)
    return stops


def cannot_change(estimator: Estimator, rows: Ints, left: Ints) -> Bools:
    """Linacre (2000, section 3): the `left` questions that remain can't change the grade.

    The worst that could come is no points on the unasked questions where that pulls the
    likelihood down most at the cut below. The best is full points where that pulls it up most.
    """
    log = estimator.log
    arrays, cuts = log.arrays, cuts_in_logits(log.arrays, log.design)
    grade = decide(estimator, rows).grade
    questions, scores = _scored(log, rows)
    asked = np.zeros((len(rows), len(arrays) + 1), dtype=bool)  # the last column takes the −1s
    np.put_along_axis(asked, log.questions[:, rows].T, True, axis=1)

    def grade_after(points: Ints, cut: Ints) -> Ints:
        curve = arrays.scored_items.curve(cuts[:, None])
        pull = np.abs(curve.weight * (points - curve.expected))
        # So many of the strongest are enough, whichever of them were asked.
        ranked = np.argsort(-pull, axis=1)[:, : log.asked.max() + left.max()]
        ranked = ranked.take(cut, axis=0, mode="clip")
        was_asked = np.take_along_axis(asked, arrays.scored[ranked], axis=1)
        unasked_first = np.argsort(was_asked, axis=1, kind="stable")[:, : left.max()]
        strongest = np.take_along_axis(ranked, unasked_first, axis=1)
        more = np.where(np.arange(left.max()) < left[:, None], arrays.scored[strongest], NONE)
        all_scores = np.hstack([scores, points[strongest]])
        return _marks(log, rows, np.hstack([questions, more]), all_scores).decision

    top = arrays.top[arrays.scored]
    worst, best = grade_after(np.zeros_like(top), grade - 1), grade_after(top, grade)
    stops: Bools = (worst == grade) & (best == grade)
    return stops


def _scored(log: AnswerLog, rows: Ints) -> tuple[Ints, Ints]:
    """Questions and scores, each students × scored answers, padded with −1."""
    scored = log.roles[:, rows].T == SCORED
    order = np.argsort(~scored, axis=1, kind="stable")[:, : log.length[rows].max()]
    questions, scores = (
        np.take_along_axis(np.where(scored, table[:, rows].T, NONE), order, axis=1).astype(np.intp)
        for table in (log.questions, log.scores)
    )
    return questions, scores


def _marks(log: AnswerLog, rows: Ints, questions: Ints, scores: Ints) -> Marks:
    return score_patterns(log.arrays, log.design, questions, scores, start=log.prior_mean[rows])
