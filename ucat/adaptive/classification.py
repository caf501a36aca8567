"""Pass, fail or a grade: Wald's sequential test, and the confidence-interval rule."""

import math
from statistics import NormalDist

import numpy as np

from ucat.adaptive.answer_log import AnswerLog
from ucat.adaptive.estimators import Estimator
from ucat.measurement.models import Bools, Floats, Ints
from ucat.units import span_to_logits, to_logits


def decide(estimator: Estimator, rows: Ints) -> tuple[Ints, Bools]:
    """Each student's likeliest grade, and whether every cut is settled."""
    design = estimator.sheet.design
    if design.uses_sprt:
        above, settled = _sprt(estimator.sheet, rows)
    else:
        ability, se, _ = estimator.report(rows)
        lead = ability[:, None] - to_logits(np.array(design.cuts))
        margin = NormalDist().inv_cdf(1 - design.alpha / 2) * se[:, None]
        above, settled = lead >= -1e-9, np.abs(lead) > margin
    return above.sum(axis=1), np.all(settled, axis=1)


def cut_to_test(estimator: Estimator, rows: Ints) -> Floats:
    """The unsettled cut nearest each student's estimate."""
    cuts = to_logits(np.array(estimator.sheet.design.cuts))
    if len(cuts) == 1:
        return np.full(len(rows), cuts[0])
    _, settled = _sprt(estimator.sheet, rows)
    distance = np.abs(estimator.ability[rows, None] - cuts) + 1e6 * settled
    nearest: Floats = cuts[distance.argmin(axis=1)]
    return nearest


def _sprt(sheet: AnswerLog, rows: Ints) -> tuple[Bools, Bools]:
    """For students × cuts: whether the likelihood ratio favours above, and whether it's enough."""
    design = sheet.design
    table = sheet.pool.table(("sprt", design.cuts, design.indifference), lambda: _evidence(sheet))
    student, questions, scores = sheet.scored_answers(rows)
    ratio = np.stack(
        [np.bincount(student, evidence[questions, scores], len(rows)) for evidence in table], axis=1
    )
    accept = math.log((1 - design.beta) / design.alpha)
    reject = math.log(design.beta / (1 - design.alpha))
    return ratio >= -1e-9, (ratio >= accept) | (ratio <= reject)


def _evidence(sheet: AnswerLog) -> Floats:
    """Cuts × questions × scores: the log-likelihood ratio of just above to just below the cut."""
    cuts = to_logits(np.array(sheet.design.cuts))[:, None]
    margin = span_to_logits(sheet.design.indifference)
    above, below = (
        np.log(np.maximum(sheet.pool.items.probabilities(theta), 1e-300))
        for theta in (cuts + margin, cuts - margin)
    )
    evidence: Floats = above - below
    return evidence
