"""Joint maximum likelihood, as in UCAT's listing and Winsteps, with no bias correction."""

from itertools import count

import numpy as np

from ucat.measurement.ability import Patterns, maximum_likelihood, standard_error
from ucat.measurement.calibration.optimising import Steps, at_least, minimise
from ucat.measurement.calibration.responses import Fit, Responses
from ucat.measurement.models import Floats, Ints, Items
from ucat.progress import Progress

_RUNAWAY = 12.0  # logits. Sparse partial-credit scores can send a step off to infinity.


def fit_jmle(start: Items, responses: Responses, scale: Ints, progress: Progress) -> Fit:
    """`responses` are renumbered and `linking.comparable`. The mean difficulty stays as it was."""
    student, question, score = responses.student, responses.question, responses.score
    tally = responses.tally(start)
    steps = Steps(start, scale, tally, need_every_score=True)
    reached, totals, turns = at_least(tally), np.bincount(student, score), count()
    cuts = [responses.students, responses.students + len(start)]

    def objective(values: Floats) -> tuple[float, Floats]:
        progress(1 - 0.97 ** next(turns))
        theta, b, moves = np.split(values, cuts)
        chances = steps.items(b, moves).take(question).probabilities(theta[student])
        given = np.maximum(chances[np.arange(len(score)), score], 1e-300)
        beyond = at_least(chances)
        surplus = reached - np.stack([np.bincount(question, each) for each in beyond.T], axis=1)
        by_student = np.bincount(student, beyond.sum(axis=1)) - totals
        gradient = np.concatenate([by_student, surplus.sum(axis=1), steps.gradient(surplus)])
        return -float(np.log(given).sum()), gradient.astype(float)

    # From a level start, since a starting value far from the truth says nothing here.
    level = steps.items(np.zeros(len(start)), np.zeros(steps.size))
    theta = maximum_likelihood(Patterns.of(level, student, question, score, cuts[0])).ability
    values = np.concatenate([theta, level.b, np.zeros(steps.size)])
    for tolerance in (0.1, 1e-4):
        by_student, by_question = _information(steps, responses, *np.split(values, cuts))
        curvature = np.concatenate([by_student, by_question, steps.information]) + 0.1
        values, converged = minimise(objective, values, curvature, tolerance)
    theta, b, moves = np.split(values, cuts)
    se = standard_error(_information(steps, responses, theta, b, moves)[1])
    converged &= bool(np.abs(moves).max(initial=0) < _RUNAWAY and se.max() < _RUNAWAY)
    shift = start.b.mean() - b.mean()
    items = steps.items(b + shift, moves)
    return Fit(items, se, converged, float(theta.mean() + shift), float(theta.std()))


def _information(
    steps: Steps, responses: Responses, theta: Floats, b: Floats, moves: Floats
) -> tuple[Floats, Floats]:
    each = steps.items(b, moves).take(responses.question).information(theta[responses.student])
    by_student, by_question = (
        np.bincount(index, each).astype(float) for index in (responses.student, responses.question)
    )
    return by_student, by_question
