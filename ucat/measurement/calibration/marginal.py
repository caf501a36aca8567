"""Marginal maximum likelihood, with priors: the minimum of −ℓ + the penalties.

Abilities are normal and integrated out, which stays valid under adaptive selection. Until the
solution is handed back they have mean 0, and difficulties are measured from that mean.
Populations, such as sites, share the SD and have a mean each.
`likelihood` has ℓ, `priors` the penalties, and `shapes` what tells one model from another.
"""

import math
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ucat.measurement.ability import standard_error
from ucat.measurement.calibration.likelihood import Evaluation, MarginalLikelihood
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.optimising import minimise
from ucat.measurement.calibration.priors import (
    DifficultyPrior,
    StepPrior,
    ability_sd_penalty,
    widening,
)
from ucat.measurement.calibration.responses import Responses, Solution, Start, shifted
from ucat.measurement.calibration.shapes import FreeShapes, ShapeParameters
from ucat.measurement.calibration.steps import FreeSteps
from ucat.measurement.models import Floats, Items
from ucat.progress import Progress

_ROUGH_TOLERANCE = 0.5  # standard errors
_FINE_TOLERANCE = 0.01
_NO_PRIOR_TOLERANCE = 1e-3  # such a fit is set beside other programs', digit for digit
_MAX_FINE_ROUNDS = 30  # where the answers say little about guessing, the share takes a dozen
_MAX_FAILURES = 5  # rounds that don't converge
_SHARE_HELD = 0.01
_FIRST_RANGE = 4.0  # logits from the middle question, within which the search begins
_FLATTENED = 1.2  # a difficulty over its log-odds in a class whose SD is one logit
_FIRST_WIDTH = 0.8  # logits
# A line search may try anything. Within these, the arithmetic stays exact.
_LOG_SD_LIMITS = (-20, 4)
_LOG_WIDTH_LIMITS = (-20, 20)
_RUNAWAY_SD, _RUNAWAY_WIDENING = 3.0, 2.5  # of abilities, in logits, and of difficulties
_OFFSET_SD = 3.0  # a prior, which only keeps a tiny population's mean finite


@dataclass(frozen=True, kw_only=True)
class _MarginalParameters(ShapeParameters):
    """A difficulty is pivot·(1 + stretch) + intercept/a + common: each part shortens the search.

    A question's pivot is the ability where its answers say most. A slope that turns the curve
    about that point leaves the intercept alone. And the likelihood is far flatter when all
    difficulties move together than when one does, so that direction has a parameter of its own.
    After adaptive tests it is flat too when difficulties and abilities spread out together.
    """

    intercepts: Floats
    common_b: Floats  # one entry
    stretch: Floats  # one entry or none. It is added to ln σ too.
    step_changes: Floats
    log_sd: Floats  # one entry, for the abilities
    offsets: Floats  # each population's mean, in SDs, before they are centred
    log_widths: Floats  # one for each group of the difficulties' prior

    @property
    def sd(self) -> float:
        return math.exp(np.clip(self.log_sd[0] + self.stretch.sum(), *_LOG_SD_LIMITS))


def fit_marginal(
    start: Start,
    responses: Responses,
    *,
    model: Model,
    prior: bool,
    progress: Progress,
    tolerance: float = _FINE_TOLERANCE,
) -> Solution:
    """The students of `responses` are numbered without gaps. `tolerance` is in standard errors.

    With no `prior` the tolerance is finer, and the mean difficulty stays as it was or, where
    slopes are free, abilities are N(0, 1).
    """
    fitter = _Fitter(start, responses, model=model, prior=prior, progress=progress)
    fitter.run_round(_ROUGH_TOLERANCE)
    failures = 0
    for _ in range(_MAX_FINE_ROUNDS):
        nodes, precision, share = len(fitter.nodes), fitter.precision, fitter.share
        converged = fitter.run_round(tolerance if prior else _NO_PRIOR_TOLERANCE)
        precision_held = np.abs(fitter.precision - precision).mean() < 0.05 * precision.mean()
        enough_nodes = len(fitter.nodes) <= 1.2 * nodes
        share_held = abs(fitter.share - share) < _SHARE_HELD
        if not converged:
            failures += 1
        settled = precision_held and enough_nodes and share_held
        if (converged and settled) or failures == _MAX_FAILURES:
            break
    estimates = fitter.estimates
    listed = fitter.listed(estimates)
    # Perfectly ordered answers fit ever better as the whole scale is stretched. The priors only
    # put off the end: where it stops then says how many students there were, and nothing else.
    ran_away = estimates.log_sd[0] >= _LOG_SD_LIMITS[1] or (
        prior
        and estimates.sd > _RUNAWAY_SD
        and widening(start.items.b, listed.b) > _RUNAWAY_WIDENING
    )
    solution = Solution(
        items=fitter.shapes.stated(listed, estimates),
        se=standard_error(fitter.precision),
        converged=converged and not ran_away,
        ability_mean=0.0,
        ability_sd=estimates.sd,
        guessing=fitter.share if model is Model.GUESSING else 0.0,
        offsets=fitter.offsets(estimates),
    )
    if fitter.prior is not None:
        mean = fitter.prior.ability_mean(listed.b, estimates.log_widths)
    elif model.has_slopes:
        return _standardised(solution)
    else:
        mean = float((start.items.b - listed.b).mean())
    return replace(solution, items=shifted(solution.items, mean), ability_mean=mean)


def _standardised(solution: Solution) -> Solution:
    """The same curves, on the scale whose unit is the abilities' SD."""
    items, sd = solution.items, solution.ability_sd
    steps = None if items.steps is None else items.steps / sd
    rescaled = replace(items, b=items.b / sd, a=np.asarray(items.slope) * sd, steps=steps)
    return replace(solution, items=rescaled, se=solution.se / sd, ability_sd=1.0)


class _Fitter:
    """Works in rounds. Nodes, pivots and information are fixed in a round, and renewed after it."""

    def __init__(
        self, start: Start, responses: Responses, *, model: Model, prior: bool, progress: Progress
    ) -> None:
        self._likelihood = MarginalLikelihood(start.items, responses)
        self._sizes = self._likelihood.population_sizes
        self.prior = DifficultyPrior(start.items.b, start.prior_group) if prior else None
        self.shapes = FreeShapes(
            model, start.items, chance=start.chance, guessing=start.guessing, prior=prior
        )
        self._steps = FreeSteps(
            start.items,
            rating_scale=start.rating_scale,
            tally=self._likelihood.tally,
            need_every_score=not prior,
        )
        self._step_prior = StepPrior(self._steps)
        self._progress, self._evaluations = progress, count()
        self._latest: dict[tuple[bytes, int], Evaluation] = {}
        self._pivots = np.zeros(len(start.items))
        # With floors of their own, a long first stretch can lead to a lower maximum.
        self.estimates = self._first_estimates(start.items, may_stretch=not model.has_own_floors)
        self._renew()

    @property
    def share(self) -> float:
        return self.shapes.share(self.estimates)

    def listed(self, at: _MarginalParameters) -> Items:
        """The difficulties and steps."""
        b = self._pivots * (1 + at.stretch.sum()) + at.intercepts / self._slopes(at) + at.common_b
        return self._steps.items(b, at.step_changes)

    def offsets(self, at: _MarginalParameters) -> Floats:
        """Centred, so that the mean of all students stays 0."""
        offsets: Floats = at.offsets - self._sizes @ at.offsets / self._likelihood.students
        return offsets

    def run_round(self, tolerance: float) -> bool:
        """Whether it converged."""
        self.estimates, converged = minimise(
            self._objective, start=self.estimates, curvature=self._curvature, tolerance=tolerance
        )
        self._renew()
        return converged

    def _slopes(self, at: ShapeParameters) -> Floats | float:
        slopes = self.shapes.slopes(at)
        return 1.0 if slopes is None else slopes

    def _first_estimates(self, start: Items, *, may_stretch: bool) -> _MarginalParameters:
        """The starting difficulties, centred where they give about the share of points earned."""
        tally, shapes = self._likelihood.tally, self.shapes.first()
        answers, points = tally.sum(axis=1), tally @ np.arange(tally.shape[1])
        earned = (points.sum() + 0.5) / (answers @ start.top + 1)
        centred = start.b - np.quantile(start.b, 0.5, weights=answers, method="inverted_cdf")
        if (answers == self._likelihood.students).all():
            # On a paper test, each question's own share of the points is a far better guess.
            log_odds = np.log((answers * start.top - points + 0.5) / (points + 0.5))
            first = _FLATTENED * (log_odds + math.log(earned / (1 - earned)))
        else:
            first = centred
        # From a wild value, such as 1000 typed for 100, the search would lose its way.
        clipped = np.clip(centred, -_FIRST_RANGE, _FIRST_RANGE)
        width = math.hypot(_FIRST_WIDTH, float((centred - clipped).std()))
        groups = 0 if self.prior is None else len(self.prior.group_sizes)
        return _MarginalParameters(
            **vars(shapes),
            intercepts=np.clip(first, -_FIRST_RANGE, _FIRST_RANGE) * self._slopes(shapes),
            common_b=np.array([-math.log(earned / (1 - earned))]),
            stretch=np.zeros(1 if may_stretch else 0),
            step_changes=np.zeros(self._steps.size),
            log_sd=np.zeros(1),
            offsets=np.zeros(len(self._sizes)),
            log_widths=np.full(groups, math.log(width)),
        )

    def _renew(self) -> None:
        """Set the nodes, the pivots, each difficulty's posterior precision and the curvature."""
        at, students = self.estimates, self._likelihood.students
        self.nodes = self._likelihood.nodes(at.sd, self.offsets(at))
        listed, slopes, theta = self.listed(at), self._slopes(at), at.sd * self.nodes
        evaluation = self._evaluate(at)
        on_nodes = self.shapes.curves(listed, at).take(np.s_[:, None])
        at_node = evaluation.answers_at_node * on_nodes.information(theta)
        self._information = self._likelihood.information(at_node.sum(axis=1), at.sd)
        self.precision = self._information
        if self.prior is not None:
            self.precision = self._information + self.prior.precision(at.log_widths)

        self._laplace_by_share = self._laplace_slope(at, evaluation.answers_at_node)

        self._pivots = at_node @ theta / (at_node.sum(axis=1) + 1)
        self.estimates = replace(
            at,
            intercepts=(listed.b - self._pivots) * slopes,
            common_b=np.zeros(1),
            stretch=np.zeros_like(at.stretch),
            log_sd=at.log_sd + at.stretch.sum(),
        )
        self._latest = {self._point(self.estimates): evaluation}  # the curves are the same
        of_slopes = (at_node * (theta - self._pivots[:, None]) ** 2).sum(axis=1)
        # The information about d is G²Q/P.
        right = np.clip(on_nodes.expected(theta), 1e-9, 1)
        of_floors = evaluation.answers_at_node * on_nodes.guessing_chance(theta) ** 2
        of_floors *= (1 - right) / right
        shapes = self.shapes.curvature(
            at, of_slopes=of_slopes, of_floors=of_floors.sum(axis=1), sd=at.sd
        )
        self._curvature = _MarginalParameters(
            **vars(shapes),
            intercepts=self.precision / slopes**2 + 0.1,
            common_b=np.array([students + 1.0]),  # N·reliability/σ², roughly
            stretch=np.full_like(at.stretch, 0.15 * of_slopes.sum() + 400),  # 400 is the prior's
            step_changes=self._steps.information + 1,
            log_sd=np.array([1.5 * students + 1]),  # 2N·reliability², roughly
            offsets=0.7 * self._sizes + 1,  # N·reliability, roughly
            log_widths=np.zeros(0) if self.prior is None else self.prior.width_curvature(),
        )

    def _laplace_slope(self, at: _MarginalParameters, answers_at_node: Floats) -> float:
        """The derivative in the share g of the difficulties' penalty, ½ Σ ln(1 + I·w²).

        More guessing leaves less information I, so more difficulties fit about as well. Without
        this, a class's answers would put the share far too low.
        """
        if self.prior is None or not len(at.share_logit):
            return 0.0
        share, theta = self.shapes.share(at), at.sd * self.nodes
        lower = replace(at, share_logit=at.share_logit - 1)
        curves = self.shapes.curves(self.listed(at), lower).take(np.s_[:, None])
        for_known_abilities = (answers_at_node * curves.information(theta)).sum(axis=1)
        gained = self._likelihood.information(for_known_abilities, at.sd) - self._information
        change = float(np.log1p(gained / self.precision).sum()) / 2
        return change / min(self.shapes.share(lower) - share, -1e-9)

    def _point(self, at: _MarginalParameters) -> tuple[bytes, int]:
        return at.vector().tobytes(), len(self.nodes)

    def _evaluate(self, at: _MarginalParameters) -> Evaluation:
        """The latest is kept, since a round begins where the one before it ended."""
        point = self._point(at)
        if point not in self._latest:
            items = self.shapes.curves(self.listed(at), at)
            evaluation = self._likelihood.evaluate(items, at.sd, self.nodes, self.offsets(at))
            self._latest = {point: evaluation}
        return self._latest[point]

    def _objective(self, at: _MarginalParameters) -> tuple[float, _MarginalParameters]:
        self._progress(1 - 0.9 ** next(self._evaluations))
        evaluation = self._evaluate(at)
        value = -evaluation.log_likelihood
        by_b = -evaluation.by_threshold.sum(axis=1)
        by_step_change = -self._steps.gradient(evaluation.by_threshold)
        by_log_sd = np.array([-evaluation.by_log_sd])
        by_log_width = np.zeros(0)
        value += float(at.offsets @ at.offsets) / (2 * _OFFSET_SD**2)
        through_centring = self._sizes * evaluation.by_offset.sum() / self._likelihood.students
        by_offset = at.offsets / _OFFSET_SD**2 - evaluation.by_offset + through_centring
        if self.prior is not None:
            log_widths = np.clip(at.log_widths, *_LOG_WIDTH_LIMITS)
            difficulties = self.prior.penalty(self.listed(at).b, log_widths, self._information)
            step_penalty, step_gradient = self._step_prior.penalty(at.step_changes)
            sd_penalty, sd_gradient = ability_sd_penalty(np.log([at.sd]))
            value += difficulties.value + step_penalty + sd_penalty
            by_b += difficulties.by_b
            by_step_change += step_gradient
            by_log_sd += sd_gradient
            by_log_width = difficulties.by_log_width
        by_intercept = by_b / self._slopes(at)
        value += self._laplace_by_share * self.shapes.share(at)
        shape_penalty, by_shapes = self.shapes.gradient(
            at,
            evaluation,
            by_log_slope=-evaluation.by_log_slope - by_intercept * at.intercepts,
            by_share=self._laplace_by_share,
        )
        return value + shape_penalty, _MarginalParameters(
            **vars(by_shapes),
            intercepts=by_intercept,
            common_b=np.array([by_b.sum()]),
            stretch=np.full_like(at.stretch, by_log_sd[0] + by_b @ self._pivots),
            step_changes=by_step_change,
            log_sd=by_log_sd,
            offsets=by_offset,
            log_widths=by_log_width,
        )
