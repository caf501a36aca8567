"""Wrong keys: the chance that each option is the right one, given who chose what.

If an option is the right one, its share rises with ability along a logistic curve, and the other
options divide the rest. The curve's height and steepness, and that division, are integrated out,
so a question that is merely mis-rated, blunt or has one tempting distractor isn't blamed.
"""

from collections.abc import Iterator
from itertools import product
from math import lgamma
from typing import NamedTuple

import numpy as np

from ucat.measurement.models import Bools, Floats, Ints, logistic

MIN_CHOICES = 8  # answers before a key is judged
_STEP = 0.25
_ABILITIES = np.arange(-4, 4 + _STEP, _STEP)  # from the mean of those who were asked
_HEIGHTS = np.arange(-7, 7.1, 0.2)  # the log-odds of a right answer at that mean
_SLOPES = {0.0: 0.02, 0.3: 0.06, 0.6: 0.22, 1.0: 0.55, 1.6: 0.15}  # with their prior chances
# The bank's own answers choose among these.
_RATING_ERRORS = (0.6, 0.9, 1.3, 2.0)  # logits
_EVENNESS = (1.0, 2.0, 4.0, 8.0)  # Dirichlet's parameter for the wrong options' shares
_WRONG_SHARES = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_WORTH_A_LOOK = 0.25  # under a half, since a missed key costs more than rereading a question
_BATCH = 500


class Suspicion(NamedTuple):
    """One entry a question."""

    option: Ints  # the likely right option of a suspected key, from 1; else 0
    chance: Floats  # that the key is wrong; NaN if it wasn't judged


def suspect_keys(
    question: Ints, choice: Ints, ability: Floats, key: Ints, options: Ints, rated: Floats
) -> Suspicion:
    """The first three have an entry an answer, and the rest an entry a question.

    `ability` comes from the student's other answers. `rated` is the ability with an even chance,
    as rated before any recalibration, which would have bent the rating to fit a wrong key.
    """
    found = Suspicion(np.zeros(len(key), dtype=np.intp), np.full(len(key), np.nan))
    asked = np.bincount(question, minlength=len(key))
    judged = asked >= MIN_CHOICES
    if not judged.any():
        return found
    mean = np.bincount(question, ability, len(key)) / np.maximum(asked, 1)
    counts = _tally(question, choice, ability - mean[question], judged, int(options[judged].max()))
    real = np.arange(counts.shape[1]) < options[judged, None]
    keyed = np.arange(counts.shape[1]) == key[judged, None] - 1
    height = np.clip(mean - rated, -4, 4)[judged]
    batches = [slice(start, start + _BATCH) for start in range(0, len(counts), _BATCH)]
    curves = np.concatenate([_curve_fits(counts[b], height[b]) for b in batches], axis=1)
    chances = _posterior(curves, counts.sum(axis=2), real, keyed)
    rivals = np.where(keyed, 0, chances)
    found.option[judged] = (rivals.argmax(axis=1) + 1) * (rivals.max(axis=1) > _WORTH_A_LOOK)
    found.chance[judged] = 1 - chances[keyed]
    return found


def _tally(question: Ints, choice: Ints, ability: Floats, judged: Bools, width: int) -> Floats:
    """Judged questions × options × abilities."""
    kept, shape = judged[question], (int(judged.sum()), width, len(_ABILITIES))
    level = np.clip(np.rint((ability[kept] - _ABILITIES[0]) / _STEP), 0, len(_ABILITIES) - 1)
    row = (np.cumsum(judged) - 1)[question[kept]]
    cell = np.ravel_multi_index((row, choice[kept] - 1, level.astype(np.intp)), shape)
    return np.bincount(cell, minlength=np.prod(shape)).reshape(shape).astype(float)


def _curve_fits(counts: Floats, height: Floats) -> Floats:
    """Rating errors × questions × options: the log-likelihood of who chose it and who didn't."""
    others = counts.sum(axis=1, keepdims=True) - counts
    fits = []
    for slope, prior in _SLOPES.items():
        chosen, passed = np.log(logistic(slope * _ABILITIES[:, None] + _HEIGHTS))
        fits.append(counts @ chosen + others @ passed + np.log(prior))
    logs = np.stack(fits)
    best = logs.max(axis=(0, 3))
    likelihood = np.exp(logs - best[..., None]).sum(axis=0)
    # Student's t with 4 degrees of freedom: now and then a rating is far out.
    miss = (_HEIGHTS - height[:, None]) / np.array(_RATING_ERRORS)[:, None, None]
    priors = (1 + miss**2 / 4) ** -2.5
    priors /= priors.sum(axis=2, keepdims=True)
    curves: Floats = np.log(np.einsum("qoh,eqh->eqo", likelihood, priors)) + best
    return curves


def _division_fits(chosen: Floats, real: Bools) -> Iterator[Floats]:
    """For each evenness, questions × options: the log-likelihood of how the rest divide."""
    log_gamma = np.vectorize(lgamma, otypes=[float])
    rest = chosen.sum(axis=1, keepdims=True) - chosen
    for evenness in _EVENNESS:
        each = log_gamma(chosen + evenness) - lgamma(evenness)
        whole = evenness * (real.sum(axis=1, keepdims=True) - 1)
        fit = each.sum(axis=1, keepdims=True) - each + log_gamma(whole) - log_gamma(rest + whole)
        yield np.where(real, fit, -np.inf)


def _posterior(curves: Floats, chosen: Floats, real: Bools, keyed: Bools) -> Floats:
    """Questions × options, averaged over what the bank as a whole may be like.

    The share of wrong keys is learnt too, so the more sound questions, the more a flag takes.
    """
    rivals = real.sum(axis=1, keepdims=True) - 1
    total, log_weight = np.zeros(chosen.shape), -np.inf
    for curve, division in product(curves, _division_fits(chosen, real)):
        best = (curve + division).max(axis=1, keepdims=True)
        likelihood = np.exp(curve + division - best)
        for share in _WRONG_SHARES:
            joint = likelihood * np.where(keyed, 1 - share, share / rivals)
            each = joint.sum(axis=1, keepdims=True)
            fit = float((np.log(each) + best).sum())
            log_weight = np.logaddexp(log_weight, fit)
            total += np.exp(fit - log_weight) * (joint / each - total)
    return total
