"""Joint maximum likelihood, as in UCAT's listing (Linacre, 2000), with no bias correction.

Abilities and questions together maximise ℓ = Σ ln P(x | θ, b, steps) over all answers x:

    ∂ℓ/∂θ = the student's score − its expectation
    ∂ℓ/∂(threshold k) = the expected number of scores of k or more − the observed number

A difficulty moves all its thresholds, so its derivative is the sum of theirs.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np

from ucat.measurement.ability import Patterns, maximum_likelihood, standard_error
from ucat.measurement.calibration.optimising import Parameters, minimise
from ucat.measurement.calibration.responses import Responses, Solution
from ucat.measurement.calibration.steps import FreeSteps, at_least
from ucat.measurement.models import Floats, Ints, Items
from ucat.progress import Progress

_RUNAWAY = 12.0  # logits. Sparse partial-credit scores can send a step off to infinity.
_TOLERANCES = (0.1, 1e-4)  # standard errors: a rough search finds the curvature for a fine one
_MIN_CURVATURE = 0.1


@dataclass(frozen=True, kw_only=True)
class _JointParameters(Parameters):
    theta: Floats
    b: Floats
    step_changes: Floats


def fit_jmle(
    start: Items, responses: Responses, *, rating_scale: Ints, progress: Progress
) -> Solution:
    """`responses` are renumbered and `linking.comparable`. The mean difficulty stays as it was."""
    student, question, score = responses.student, responses.question, responses.score
    tally = responses.tally(start)
    steps = FreeSteps(start, rating_scale=rating_scale, tally=tally, need_every_score=True)
    observed_at_least, student_scores = at_least(tally), np.bincount(student, score)
    evaluations = count()

    def negative_log_likelihood(at: _JointParameters) -> tuple[float, _JointParameters]:
        progress(1 - 0.97 ** next(evaluations))
        asked = steps.items(at.b, at.step_changes).take(question)
        probabilities = asked.probabilities(at.theta[student])
        likelihood = np.maximum(probabilities[np.arange(len(score)), score], 1e-300)
        chance_at_least = at_least(probabilities)  # answers × thresholds
        expected_at_least = np.stack([_sums(question, k) for k in chance_at_least.T], axis=1)
        by_threshold = observed_at_least - expected_at_least
        gradient = _JointParameters(
            theta=_sums(student, chance_at_least.sum(axis=1)) - student_scores,
            b=by_threshold.sum(axis=1),
            step_changes=steps.gradient(by_threshold),
        )
        return -float(np.log(likelihood).sum()), gradient

    def information(at: _JointParameters, plus: float = 0.0) -> _JointParameters:
        asked = steps.items(at.b, at.step_changes).take(question)
        by_answer = asked.information(at.theta[student])
        return _JointParameters(
            theta=_sums(student, by_answer) + plus,
            b=_sums(question, by_answer) + plus,
            step_changes=steps.information + plus,
        )

    estimates = _level_start(steps, responses, questions=len(start))
    for tolerance in _TOLERANCES:
        estimates, converged = minimise(
            negative_log_likelihood,
            start=estimates,
            curvature=information(estimates, plus=_MIN_CURVATURE),
            tolerance=tolerance,
        )
    se = standard_error(information(estimates).b)
    ran_away = max(np.abs(estimates.step_changes).max(initial=0), se.max()) >= _RUNAWAY
    origin = start.b.mean() - estimates.b.mean()
    return Solution(
        items=steps.items(estimates.b + origin, estimates.step_changes),
        se=se,
        converged=converged and not ran_away,
        ability_mean=float(estimates.theta.mean() + origin),
        ability_sd=float(estimates.theta.std()),
    )


def _sums(index: Ints, values: Floats) -> Floats:
    return np.bincount(index, values).astype(float, copy=False)


def _level_start(steps: FreeSteps, responses: Responses, *, questions: int) -> _JointParameters:
    """Equal difficulties, since a starting value far from the truth says nothing here."""
    b, step_changes = np.zeros(questions), np.zeros(steps.size)
    patterns = Patterns.of(
        steps.items(b, step_changes),
        student=responses.student,
        question=responses.question,
        scores=responses.score,
        students=responses.students,
    )
    theta = maximum_likelihood(patterns).ability
    return _JointParameters(theta=theta, b=b, step_changes=step_changes)
