"""Wrong keys: the posterior chance that each option is the right one, given who chose what.

If option o is the right one, the likelihood of a question's choices has two independent parts:

    the curve:      P(chose o | θ) = c + (1 − c)·logistic(intercept + slope·θ)
    the division:   those who didn't choose o divide among the rest in Dirichlet shares

The intercept, the slope and the shares are integrated out, so a question that is merely
mis-rated, blunt or has one tempting distractor isn't blamed. See docs/evidence/flags.md.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import lgamma, log1p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.batches import counts_of, parts, single
from ucat.measurement.models import Bools, Floats, Ints, logistic

MIN_CHOICES = 8  # recorded choices before a key is judged
_FLAGGED_CHANCE = 0.25  # under a half, since a missed key costs more than rereading a question
_BATCH = 100  # questions at a time, so that their grids fit in the processor's cache
_NEGLIGIBLE = -60.0  # a log-likelihood so far under the peak adds nothing

# The grids that the curve is integrated over.
_SPACING = 0.25
_ABILITIES = np.arange(-4, 4 + _SPACING, _SPACING)  # from the mean of those who were asked
_INTERCEPTS = np.arange(-7, 7.1, 0.2)  # the log-odds of a right answer at that mean
_SLOPE_PRIOR = {0.0: 0.02, 0.3: 0.06, 0.6: 0.22, 1.0: 0.55, 1.6: 0.15}

# What the bank as a whole may be like. Its own answers choose among these.
_RATING_ERRORS = (0.6, 0.9, 1.3, 2.0)  # logits
_CONCENTRATIONS = (1.0, 2.0, 4.0, 8.0)  # Dirichlet's α: the higher, the more even the distractors
_WRONG_KEY_RATES = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True, kw_only=True)
class Suspicion:
    """One entry a question."""

    option: Ints  # the likely right option of a suspected key, from 1; else 0
    chance: Floats  # that the key is wrong; NaN if it wasn't judged


def suspect_keys(
    question: Ints,
    choice: NDArray[np.integer[Any]],
    ability: Floats,
    *,
    key: Ints,
    options: Ints,
    rated: Floats,
    floor: Floats | float = 0.0,
) -> Suspicion:
    """The first three have an entry an answer, and the rest an entry a question.

    `ability` comes from the student's other answers. `rated` is the ability with an even chance,
    as rated before any recalibration, which would have bent the rating to fit a wrong key.
    `floor` is c, if students guess.
    """
    questions = len(key)
    option, chance = np.zeros(questions, dtype=np.intp), np.full(questions, np.nan)
    asked = np.bincount(question, minlength=questions)
    judged = asked >= MIN_CHOICES
    if not judged.any():
        return Suspicion(option=option, chance=chance)

    mean_ability = counts_of(question, questions, ability) / np.maximum(asked, 1)
    max_options = int(options.max())
    counts = _tally(question, choice, ability, mean_ability, max_options)
    counts = counts if judged.all() else counts[judged]
    exists = np.arange(max_options) < options[judged, None]
    is_key = np.arange(max_options) == key[judged, None] - 1
    rated_intercept = np.clip(mean_ability - rated, -4, 4)[judged]
    floors = np.broadcast_to(floor, questions)[judged]
    curves = np.empty((len(_RATING_ERRORS), *exists.shape))
    for c in set(floors.tolist()):
        alike = np.flatnonzero(floors == c)
        for batch in np.array_split(alike, len(alike) // _BATCH + 1):
            curves[:, batch] = _curve_log_likelihoods(counts[batch], rated_intercept[batch], c)
    posterior = _posterior(
        curves, chosen=counts.sum(axis=2, dtype=float), exists=exists, is_key=is_key
    )

    rivals = np.where(is_key, 0, posterior)
    option[judged] = np.where(rivals.max(axis=1) > _FLAGGED_CHANCE, rivals.argmax(axis=1) + 1, 0)
    chance[judged] = 1 - posterior[is_key]
    return Suspicion(option=option, chance=chance)


def _tally(
    question: Ints,
    choice: NDArray[np.integer[Any]],
    ability: Floats,
    mean_ability: Floats,
    options: int,
) -> Ints:
    """Questions × options × abilities: how many chose each."""
    shape = (len(mean_ability), options, len(_ABILITIES))
    counts = np.zeros(np.prod(shape), dtype=np.intp)
    for part in parts(len(question)):
        nearest = np.rint((ability[part] - mean_ability[question[part]] - _ABILITIES[0]) / _SPACING)
        point = np.clip(nearest, 0, len(_ABILITIES) - 1).astype(np.intp)
        cell = np.ravel_multi_index((question[part], choice[part] - 1, point), shape)
        np.add.at(counts, cell, 1)
    return counts.reshape(shape)


@lru_cache(maxsize=16)
def _grids(floor: float) -> tuple[Floats, Floats, Floats]:
    """ln P/(1 − P) and ln(1 − P), as abilities × (curves × intercepts), and each one's ln prior."""
    log_odds, log_q, log_priors = [], [], []
    # A tempting distractor takes the floor away, so a question may have it or not.
    for c, (slope, prior) in product({0.0, floor}, _SLOPE_PRIOR.items()):
        to_even_chance = log1p(-2 * c) if c < 1 / 3 + 1e-9 else 0.0
        known, unknown = logistic(slope * _ABILITIES[:, None] + _INTERCEPTS + to_even_chance)
        log_q.append(np.log((1 - c) * unknown))
        log_odds.append(np.log(c + (1 - c) * known) - log_q[-1])
        log_priors.append(np.full(len(_INTERCEPTS), np.log(prior)))
    return np.hstack(log_odds), np.hstack(log_q), np.hstack(log_priors)


def _curve_log_likelihoods(counts: Ints, rated_intercept: Floats, floor: float) -> Floats:
    """Rating errors × questions × options: of who chose the option and who didn't.

    It is ln Σ prior(slope)·prior(intercept)·∏ P^chose·(1 − P)^didn't, over both grids. The
    intercept's prior is Student's t with 4 degrees of freedom: now and then a rating is far out.
    """
    log_odds, log_q, log_prior = _grids(floor)
    questions, options, abilities = counts.shape
    log_joint = (counts.reshape(-1, abilities) @ log_odds).reshape(questions, options, -1)
    log_joint += (counts.sum(axis=1) @ log_q + log_prior)[:, None]
    peak = log_joint.max(axis=2)
    log_joint -= peak[..., None]
    joint = np.exp(np.maximum(single(log_joint), _NEGLIGIBLE))
    likelihood = joint.reshape(questions, options, -1, len(_INTERCEPTS)).sum(axis=2)

    t = (_INTERCEPTS - rated_intercept[:, None]) / np.array(_RATING_ERRORS)[:, None, None]
    intercept_prior = single(1 + t**2 / 4) ** -2.5  # rating errors × questions × intercepts
    intercept_prior /= intercept_prior.sum(axis=2, keepdims=True)
    curves: Floats = np.log(np.einsum("qoi,eqi->eqo", likelihood, intercept_prior)) + peak
    return curves


def _division_log_likelihoods(chosen: Floats, exists: Bools) -> Iterator[Floats]:
    """For each concentration α, questions × options: of how the other choices divide.

    For K other options, chosen n times each and N in all, the Dirichlet-multinomial gives

        ln Γ(Kα) − ln Γ(N + Kα) + Σ (ln Γ(n + α) − ln Γ(α))
    """
    other_choices = chosen.sum(axis=1, keepdims=True) - chosen
    other_options = exists.sum(axis=1, keepdims=True) - 1
    for alpha in _CONCENTRATIONS:
        terms = _log_gamma(chosen + alpha) - lgamma(alpha)
        other_terms = terms.sum(axis=1, keepdims=True) - terms
        k_alpha = alpha * other_options
        log_likelihood = other_terms + _log_gamma(k_alpha) - _log_gamma(other_choices + k_alpha)
        yield np.where(exists, log_likelihood, -np.inf)


def _log_gamma(x: Floats) -> Floats:
    distinct, place = np.unique(x, return_inverse=True)
    logs: Floats = np.array(list(map(lgamma, distinct.tolist())))[place]
    return logs


def _posterior(curves: Floats, *, chosen: Floats, exists: Bools, is_key: Bools) -> Floats:
    """Questions × options: the chance of being the right one.

    With wrong keys at the rate r, the key's prior is 1 − r, and the other options share r. Each
    rate, rating error and concentration gives a posterior, and these are averaged by the marginal
    likelihood of the whole bank. So the more sound questions there are, the more a flag takes.
    """
    rates = np.array(_WRONG_KEY_RATES)[:, None]
    other_options = exists.sum(axis=1) - 1
    average, log_total_weight = np.zeros(chosen.shape), -np.inf
    for curve, division in product(curves, _division_log_likelihoods(chosen, exists)):
        peak = (curve + division).max(axis=1, keepdims=True)
        likelihood = np.exp(curve + division - peak)
        of_key, of_rivals = likelihood[is_key], np.where(is_key, 0, likelihood).sum(axis=1)
        key_prior, rival_prior = 1 - rates, rates / other_options  # rates × questions
        marginal = key_prior * of_key + rival_prior * of_rivals
        log_weights = np.log(marginal).sum(axis=1) + peak.sum()
        log_weight = np.logaddexp.reduce(log_weights)
        shares = np.exp(log_weights - log_weight)
        for_key, for_rival = (shares @ (prior / marginal) for prior in (key_prior, rival_prior))
        posterior = likelihood * np.where(is_key, for_key[:, None], for_rival[:, None])
        # A running weighted mean, since the weights themselves would underflow.
        log_total_weight = np.logaddexp(log_total_weight, log_weight)
        average += np.exp(log_weight - log_total_weight) * (posterior - average)
    return average
