"""Marginal maximum likelihood (Bock and Aitkin, 1981), with a prior on each difficulty.

Abilities are normal and integrated out, which stays valid under adaptive selection. Inside this
module they have mean 0, and difficulties are measured from that mean.
"""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

from ucat.measurement.ability import standard_error
from ucat.measurement.calibration.optimising import Steps, at_least, minimise
from ucat.measurement.calibration.responses import Fit, Responses
from ucat.measurement.models import Floats, Ints, Items
from ucat.progress import Progress

_REACH = 5.0  # standard deviations of ability, each way
_MAX_NODES = 401
_NEAR = 4.0  # logits from the middle question, within which the search begins
_BLOCK = 4096  # students at a time, so that the work stays in the processor's cache
_PSEUDO = 2  # imagined questions behind each prior's width, and students behind the abilities'
_PSEUDO_WIDTH, _FIRST_WIDTH = 0.7, 0.8
_STRETCH_WIDTH = 0.05
_STEP_WIDTH, _UNSET_STEP_WIDTH = 0.7, 1.5


class _Posterior(NamedTuple):
    log_likelihood: float
    chances: Floats  # questions × nodes × scores
    answers: Floats  # questions × nodes: how many came from students there
    points: Floats  # nodes: the total score of students there


class _Likelihood:
    """A student's total score and questions say everything, so one sparse product serves all."""

    def __init__(self, start: Items, responses: Responses) -> None:
        from scipy.sparse import csr_array, hstack

        places = (responses.student.astype(np.int32), responses.question.astype(np.int32))
        self._asked = csr_array((np.ones(len(responses)), places))
        totals = np.bincount(responses.student, responses.score)
        # Two more columns, for the score's term and for the population's density.
        rest = csr_array(np.column_stack([totals, np.ones(len(totals))]))
        table = csr_array(hstack([self._asked, rest], format="csr", dtype=np.float32))
        self._blocks = [table[first : first + _BLOCK] for first in range(0, len(totals), _BLOCK)]
        self.students = len(totals)
        self.tally = responses.tally(start)
        self.reached = at_least(self.tally)
        self._sharpest = float(np.quantile(np.asarray(self._asked @ start.top**2), 0.95)) / 4

    def nodes(self, sd: float) -> Floats:
        """Equal steps, in standard deviations, fine enough for the narrowest posteriors."""
        gap = min(0.5, 1.5 / math.sqrt(1 + self._sharpest * sd**2))
        return np.linspace(-_REACH, _REACH, min(2 * math.ceil(_REACH / gap) + 1, _MAX_NODES))

    def at(self, items: Items, sd: float, nodes: Floats) -> _Posterior:
        chances = items.take(np.s_[:, None]).probabilities(sd * nodes)
        log_density = -(nodes**2) / 2 - np.log(np.exp(-(nodes**2) / 2).sum())
        terms = np.vstack([np.log(np.maximum(chances[..., 0], 1e-300)), sd * nodes, log_density])
        thresholds = items.b[:, None] + (0 if items.steps is None else items.steps)
        total = -float((np.where(self.reached > 0, thresholds, 0) * self.reached).sum())
        # Single precision halves the work, and its error is far below the search's tolerance.
        counts, single = np.zeros_like(terms), terms.astype(np.float32)
        for block in self._blocks:
            weights = (block @ single).T.copy()  # numpy is far quicker along the long axis
            peak = weights.max(axis=0)
            np.maximum(weights - peak, -50, out=weights)  # far smaller numbers are slow
            sums = np.exp(weights, out=weights).sum(axis=0)
            weights *= 1 / sums
            total += float((np.log(sums) + peak).sum(dtype=float))
            counts += block.T @ weights.T
        return _Posterior(total, chances, counts[:-2], counts[-2])

    def information(self, posterior: _Posterior, sd: float) -> Floats:
        """About each difficulty, less the share lost through not knowing abilities (Louis)."""
        scores = np.arange(posterior.chances.shape[-1])
        variance = posterior.chances @ scores**2 - (posterior.chances @ scores) ** 2
        known = (posterior.answers * variance).sum(axis=1)
        answers = self.tally.sum(axis=1)
        each = np.maximum(known, 0) / answers
        doubt = 1 / (self._asked @ each + 1 / sd**2)  # each student's posterior variance
        information: Floats = each * (answers - each * (self._asked.T @ doubt))
        return information


class _Prior:
    """Normal around the starting values, with a width and a stretch for each kind of question.

    The widths maximise Laplace's approximation to the evidence, so they are found along with the
    difficulties: a width squared is the mean of move² + posterior variance, pseudo-questions too.
    Guesses spread wider than what they guess at, and adaptive answers say little about spread, so
    without the stretch the prior would hand that error on to the whole bank.
    """

    def __init__(self, centre: Floats, kind: Ints) -> None:
        self._centre, self._kind = centre, np.unique(kind, return_inverse=True)[1]
        self.questions = np.bincount(self._kind)
        self._offset = centre - (np.bincount(self._kind, centre) / self.questions)[self._kind]

    def precision(self, log_widths: Floats) -> Floats:
        return np.exp(-2 * log_widths)[self._kind]

    def ability_mean(self, b: Floats, log_widths: Floats) -> float:
        return float(np.average(self._centre - b, weights=self.precision(log_widths)))

    def penalty(
        self, b: Floats, log_widths: Floats, information: Floats
    ) -> tuple[float, Floats, Floats]:
        """Its value, and its gradients for the difficulties and the widths."""
        precision = self.precision(log_widths)
        move = b + self.ability_mean(b, log_widths) - self._centre
        lever = precision * self._offset
        stretch = np.bincount(self._kind, lever * move) / (
            np.bincount(self._kind, lever * self._offset) + _STRETCH_WIDTH**-2
        )
        move -= stretch[self._kind] * self._offset
        value = (precision * move**2 + np.log1p(information / precision)).sum() / 2
        value += stretch @ stretch / (2 * _STRETCH_WIDTH**2)
        by_width = information / (information + precision) - precision * move**2
        pseudo, by_pseudo = _pseudo(log_widths, _PSEUDO_WIDTH)
        return value + pseudo, precision * move, np.bincount(self._kind, by_width) + by_pseudo


def _pseudo(log_sd: Floats, usual: float) -> tuple[float, Floats]:
    """The penalty, and its gradient, from imagined cases that lie `usual` from their mean."""
    ratio = usual**2 * np.exp(-2 * log_sd)
    return _PSEUDO * float((log_sd + ratio / 2).sum()), _PSEUDO * (1 - ratio)


class _Search:
    """The parameters are one vector: difficulties, step moves, log ability SD, log widths."""

    def __init__(
        self, start: Items, responses: Responses, scale: Ints, kind: Ints | None, progress: Progress
    ) -> None:
        self.likelihood = _Likelihood(start, responses)
        tally = self.likelihood.tally
        self.steps = Steps(start, scale, tally, need_every_score=kind is None)
        self.prior = None if kind is None else _Prior(start.b, kind)
        self._step_precision = np.where(self.steps.unset(), _UNSET_STEP_WIDTH, _STEP_WIDTH) ** -2
        self._cuts = np.cumsum([len(start), self.steps.size, 1])
        self._progress, self._turns = progress, count()
        self._last: dict[object, _Posterior] = {}
        answers = tally.sum(axis=1)
        won = (responses.score.sum() + 0.5) / (answers @ start.top + 1)
        offset = start.b - np.quantile(start.b, 0.5, weights=answers, method="inverted_cdf")
        # From a wild value, such as 1000 typed for 100, the search would lose its way.
        near = np.clip(offset, -_NEAR, _NEAR)
        width = math.hypot(_FIRST_WIDTH, float((offset - near).std()))
        widths = np.full(len(self.prior.questions) if self.prior else 0, math.log(width))
        b = near - math.log(won / (1 - won))
        self.values = np.concatenate([b, np.zeros(self.steps.size + 1), widths])
        self.survey()

    def parts(self, values: Floats) -> tuple[Items, float, Floats, Floats]:
        b, moves, log_sd, log_widths = np.split(values, self._cuts)
        sd = math.exp(np.clip(log_sd[0], -20, 20))  # a line search may try anything
        return self.steps.items(b, moves), sd, moves, np.clip(log_widths, -20, 20)

    def survey(self) -> None:
        """Choose the grid, and weigh the evidence, where the search now stands."""
        items, sd, _, log_widths = self.parts(self.values)
        self.nodes = self.likelihood.nodes(sd)
        self._information = self.likelihood.information(self._posterior(items, sd), sd)
        self.precision = self._information + (self.prior.precision(log_widths) if self.prior else 0)

    def descend(self, tolerance: float) -> bool:
        widths = 1.5 * self.prior.questions + 2 * _PSEUDO if self.prior else np.zeros(0)
        curvature = [self.precision + 0.1, self.steps.information + 1]
        curvature += [np.array([self.likelihood.students + 1.0]), widths]
        self.values, converged = minimise(
            self._objective, self.values, np.concatenate(curvature), tolerance
        )
        self.survey()
        return converged

    def _posterior(self, items: Items, sd: float) -> _Posterior:
        """A survey is made where one descent ends and the next begins, so the last one is kept."""
        steps = b"" if items.steps is None else items.steps.tobytes()
        if (key := (items.b.tobytes(), steps, sd, len(self.nodes))) not in self._last:
            self._last = {key: self.likelihood.at(items, sd, self.nodes)}
        return self._last[key]

    def _objective(self, values: Floats) -> tuple[float, Floats]:
        self._progress(1 - 0.9 ** next(self._turns))
        items, sd, moves, log_widths = self.parts(values)
        found = self._posterior(items, sd)
        expected = at_least(found.chances) * found.answers[..., None]
        surplus = self.likelihood.reached - expected.sum(axis=1)
        value, by_b, by_move = -found.log_likelihood, surplus.sum(1), self.steps.gradient(surplus)
        by_sd = np.array([(expected.sum(axis=(0, 2)) - found.points) @ self.nodes * sd])
        if self.prior is None:
            return value, np.concatenate([by_b, by_move, by_sd])
        penalty, pull, by_width = self.prior.penalty(items.b, log_widths, self._information)
        pseudo, by_pseudo = _pseudo(np.log([sd]), 1.0)
        value += penalty + pseudo + float(self._step_precision @ moves**2) / 2
        by_move += self._step_precision * moves
        return value, np.concatenate([by_b + pull, by_move, by_sd + by_pseudo, by_width])


def fit_marginal(
    start: Items, responses: Responses, scale: Ints, kind: Ints | None, progress: Progress
) -> Fit:
    """`responses` are renumbered. Questions of one `kind` share a prior width.

    With no `kind` there is no prior, and the mean difficulty stays as it was.
    """
    search = _Search(start, responses, scale, kind, progress)
    search.descend(0.5)
    for _ in range(5):
        nodes, precision = len(search.nodes), search.precision
        converged = search.descend(5e-3)
        settled = np.abs(search.precision - precision).mean() < 0.05 * precision.mean()
        if converged and settled and len(search.nodes) <= 1.2 * nodes:
            break
    items, sd, moves, log_widths = search.parts(search.values)
    prior = search.prior
    mean = prior.ability_mean(items.b, log_widths) if prior else float((start.b - items.b).mean())
    fitted = search.steps.items(items.b + mean, moves)
    return Fit(fitted, standard_error(search.precision), converged, mean, sd)
