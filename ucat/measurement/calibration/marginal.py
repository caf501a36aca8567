"""Marginal maximum likelihood, with priors: the minimum of −ℓ + the penalties.

Abilities are normal and integrated out, which stays valid under adaptive selection. Until the
solution is handed back they have mean 0, and difficulties are measured from that mean.
`likelihood` has ℓ, and `priors` the penalties.
"""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from ucat.measurement.ability import standard_error
from ucat.measurement.calibration.likelihood import Evaluation, MarginalLikelihood
from ucat.measurement.calibration.optimising import Parameters, minimise
from ucat.measurement.calibration.priors import DifficultyPrior, StepPrior, ability_sd_penalty
from ucat.measurement.calibration.responses import Responses, Solution
from ucat.measurement.calibration.steps import FreeSteps
from ucat.measurement.models import Floats, Ints, Items
from ucat.progress import Progress

_ROUGH_TOLERANCE = 0.5  # standard errors
_FINE_TOLERANCE = 3e-3
_MAX_FINE_ROUNDS = 5
_FIRST_RANGE = 4.0  # logits from the middle question, within which the search begins
_FIRST_WIDTH = 0.8  # logits
# A line search may try anything. Within these, the arithmetic stays exact.
_LOG_SD_LIMITS = (-20, 4)
_LOG_WIDTH_LIMITS = (-20, 20)


@dataclass(frozen=True, kw_only=True)
class _MarginalParameters(Parameters):
    """The likelihood is far flatter when all difficulties move together than when one does.

    Giving that direction a parameter of its own, though redundant, saves a fifth of the search.
    """

    own_b: Floats
    common_b: Floats  # one entry, added to every difficulty
    step_changes: Floats
    log_sd: Floats  # one entry, for the abilities
    log_widths: Floats  # one for each group of the difficulties' prior

    @property
    def b(self) -> Floats:
        return self.own_b + self.common_b

    @property
    def sd(self) -> float:
        return math.exp(np.clip(self.log_sd[0], *_LOG_SD_LIMITS))


def fit_marginal(
    start: Items,
    responses: Responses,
    *,
    rating_scale: Ints,
    prior_group: Ints | None,
    progress: Progress,
) -> Solution:
    """`responses` are renumbered. Questions of one `prior_group` share a prior width.

    With no `prior_group` there is no prior at all, and the mean difficulty stays as it was.
    """
    fitter = _Fitter(
        start, responses, rating_scale=rating_scale, prior_group=prior_group, progress=progress
    )
    fitter.run_round(_ROUGH_TOLERANCE)
    for _ in range(_MAX_FINE_ROUNDS):
        nodes, precision = len(fitter.nodes), fitter.precision
        converged = fitter.run_round(_FINE_TOLERANCE)
        precision_held = np.abs(fitter.precision - precision).mean() < 0.05 * precision.mean()
        enough_nodes = len(fitter.nodes) <= 1.2 * nodes
        if converged and precision_held and enough_nodes:
            break
    estimates = fitter.estimates
    # With no prior, a few perfectly ordered students can send the SD off to infinity.
    ran_away = estimates.log_sd[0] >= _LOG_SD_LIMITS[1]
    if fitter.prior is None:
        ability_mean = float((start.b - estimates.b).mean())
    else:
        ability_mean = fitter.prior.ability_mean(estimates.b, estimates.log_widths)
    return Solution(
        items=fitter.steps.items(estimates.b + ability_mean, estimates.step_changes),
        se=standard_error(fitter.precision),
        converged=converged and not ran_away,
        ability_mean=ability_mean,
        ability_sd=estimates.sd,
    )


class _Fitter:
    """Works in rounds. The nodes and the information are fixed in a round, and renewed after it."""

    def __init__(
        self,
        start: Items,
        responses: Responses,
        *,
        rating_scale: Ints,
        prior_group: Ints | None,
        progress: Progress,
    ) -> None:
        self._likelihood = MarginalLikelihood(start, responses)
        self.prior = None if prior_group is None else DifficultyPrior(start.b, prior_group)
        self.steps = FreeSteps(
            start,
            rating_scale=rating_scale,
            tally=self._likelihood.tally,
            need_every_score=self.prior is None,
        )
        self._step_prior = StepPrior(self.steps)
        self._progress, self._evaluations = progress, count()
        self._latest: dict[tuple[bytes, int], Evaluation] = {}
        self.estimates = self._first_estimates(start, total_score=int(responses.score.sum()))
        self._renew()

    def run_round(self, tolerance: float) -> bool:
        """Whether it converged."""
        curvature = _MarginalParameters(
            own_b=self.precision + 0.1,
            common_b=np.array([self._likelihood.students + 1.0]),  # N·reliability/σ², roughly
            step_changes=self.steps.information + 1,
            log_sd=np.array([1.5 * self._likelihood.students + 1]),  # 2N·reliability², roughly
            log_widths=np.zeros(0) if self.prior is None else self.prior.width_curvature(),
        )
        self.estimates, converged = minimise(
            self._objective, start=self.estimates, curvature=curvature, tolerance=tolerance
        )
        self._renew()
        return converged

    def _first_estimates(self, start: Items, *, total_score: int) -> _MarginalParameters:
        """The starting difficulties, centred where they give about the share of points earned."""
        answers = self._likelihood.tally.sum(axis=1)
        earned = (total_score + 0.5) / (answers @ start.top + 1)
        centred = start.b - np.quantile(start.b, 0.5, weights=answers, method="inverted_cdf")
        # From a wild value, such as 1000 typed for 100, the search would lose its way.
        clipped = np.clip(centred, -_FIRST_RANGE, _FIRST_RANGE)
        width = math.hypot(_FIRST_WIDTH, float((centred - clipped).std()))
        groups = 0 if self.prior is None else len(self.prior.group_sizes)
        return _MarginalParameters(
            own_b=clipped,
            common_b=np.array([-math.log(earned / (1 - earned))]),
            step_changes=np.zeros(self.steps.size),
            log_sd=np.zeros(1),
            log_widths=np.full(groups, math.log(width)),
        )

    def _renew(self) -> None:
        """Set the nodes, the answers' information and each difficulty's posterior precision."""
        at = self.estimates
        self.nodes = self._likelihood.nodes(at.sd)
        self._information = self._likelihood.information(self._evaluate(at), at.sd)
        self.precision = self._information
        if self.prior is not None:
            self.precision = self._information + self.prior.precision(at.log_widths)

    def _evaluate(self, at: _MarginalParameters) -> Evaluation:
        """The latest is kept, since a round begins where the one before it ended."""
        point = (at.vector().tobytes(), len(self.nodes))
        if point not in self._latest:
            items = self.steps.items(at.b, at.step_changes)
            self._latest = {point: self._likelihood.evaluate(items, at.sd, self.nodes)}
        return self._latest[point]

    def _objective(self, at: _MarginalParameters) -> tuple[float, _MarginalParameters]:
        self._progress(1 - 0.9 ** next(self._evaluations))
        evaluation = self._evaluate(at)
        value = -evaluation.log_likelihood
        by_b = -evaluation.by_threshold.sum(axis=1)
        by_step_change = -self.steps.gradient(evaluation.by_threshold)
        by_log_sd = np.array([-evaluation.by_log_sd])
        by_log_width = np.zeros(0)
        if self.prior is not None:
            log_widths = np.clip(at.log_widths, *_LOG_WIDTH_LIMITS)
            difficulties = self.prior.penalty(at.b, log_widths, self._information)
            step_penalty, step_gradient = self._step_prior.penalty(at.step_changes)
            sd_penalty, sd_gradient = ability_sd_penalty(np.log([at.sd]))
            value += difficulties.value + step_penalty + sd_penalty
            by_b += difficulties.by_b
            by_step_change += step_gradient
            by_log_sd += sd_gradient
            by_log_width = difficulties.by_log_width
        return value, _MarginalParameters(
            own_b=by_b,
            common_b=np.array([by_b.sum()]),
            step_changes=by_step_change,
            log_sd=by_log_sd,
            log_widths=by_log_width,
        )
