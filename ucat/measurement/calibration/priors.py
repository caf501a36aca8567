"""The marginal method's priors, as penalties: each is −ln of a density, with its gradient."""

from dataclasses import dataclass

import numpy as np

from ucat.measurement.calibration.steps import FreeSteps
from ucat.measurement.models import Floats, Ints

_PSEUDO_CASES = 2  # imagined questions behind each prior's width, and students behind the SD
_USUAL_WIDTH = 0.7  # logits between a starting difficulty and the truth
_USUAL_ABILITY_SD = 1.0
_USUAL_SPREAD = 1.2  # the SD of a bank's difficulties
_STRETCH_SD = 0.05
_STEP_SD = 0.7
_LEVEL_STEP_SD = 1.5  # where no steps were given


@dataclass(frozen=True, kw_only=True)
class DifficultyPenalty:
    value: float
    by_b: Floats
    by_log_width: Floats


class DifficultyPrior:
    """Normal around the starting values, with a width w and a stretch s for each group.

        b + μ ~ N(start + s·(start − the group's mean start), w²),  s ~ N(0, 0.05²)

    Here b is measured from the mean ability μ. Guesses spread wider than what they guess at, and
    adaptive answers say little about spread, so without the stretch the prior would hand that
    error on to the whole bank.
    """

    def __init__(self, start: Floats, group: Ints) -> None:
        self._start = start
        _, self._group = np.unique(group, return_inverse=True)
        self.group_sizes = np.bincount(self._group)
        self._start_deviation = start - (self._sum(start) / self.group_sizes)[self._group]

    def precision(self, log_widths: Floats) -> Floats:
        """1/w² for each question."""
        return np.exp(-2 * log_widths)[self._group]

    def ability_mean(self, b: Floats, log_widths: Floats) -> float:
        """The μ that brings the difficulties nearest to their starting values."""
        return float(np.average(self._start - b, weights=self.precision(log_widths)))

    def width_curvature(self) -> Floats:
        """Roughly the penalty's second derivative in each ln w."""
        return 1.5 * self.group_sizes + 2.0 * _PSEUDO_CASES

    def penalty(self, b: Floats, log_widths: Floats, information: Floats) -> DifficultyPenalty:
        """With e the distance from the prior's mean, and I the answers' information about b:

            ½ Σ (e²/w² + ln(1 + I·w²)) + ½ Σ s²/0.05²

        The logarithm is from Laplace's approximation to the integral over b, so the widths are
        found along with the difficulties: at the minimum, w² is the mean of e² + b's posterior
        variance. μ and s are linear in b, and are solved for here.
        """
        precision, deviation = self.precision(log_widths), self._start_deviation
        change = b + self.ability_mean(b, log_widths) - self._start
        # Each group's stretch is a ridge regression of the changes on the starts.
        stretch = self._sum(precision * deviation * change) / (
            self._sum(precision * deviation**2) + _STRETCH_SD**-2
        )
        error = change - stretch[self._group] * deviation
        value = (precision * error**2 + np.log1p(information / precision)).sum() / 2
        value += stretch @ stretch / (2 * _STRETCH_SD**2)
        by_log_width = self._sum(information / (information + precision) - precision * error**2)
        pseudo_value, pseudo_gradient = _pseudo_cases(log_widths, usual=_USUAL_WIDTH)
        return DifficultyPenalty(
            value=value + pseudo_value,
            by_b=precision * error,
            by_log_width=by_log_width + pseudo_gradient,
        )

    def _sum(self, values: Floats) -> Floats:
        return np.bincount(self._group, values).astype(float, copy=False)


def widening(before: Floats, after: Floats) -> float:
    """The ratio of the difficulties' SDs. A start that is narrower than usual counts as usual."""
    return float(after.std()) / max(float(before.std()), _USUAL_SPREAD)


class StepPrior:
    """Each step's change from its start is N(0, SD²), with a wider SD where none was given."""

    def __init__(self, steps: FreeSteps) -> None:
        self._precision = np.where(steps.start_level(), _LEVEL_STEP_SD, _STEP_SD) ** -2

    def penalty(self, changes: Floats) -> tuple[float, Floats]:
        return float(self._precision @ changes**2) / 2, self._precision * changes


def ability_sd_penalty(log_sd: Floats) -> tuple[float, Floats]:
    """It keeps a small class's SD from falling to zero."""
    return _pseudo_cases(log_sd, usual=_USUAL_ABILITY_SD)


def _pseudo_cases(log_sd: Floats, *, usual: float) -> tuple[float, Floats]:
    """n·(ln σ + u²/(2σ²)), from n imagined cases that each lie u = `usual` from their mean."""
    ratio = usual**2 * np.exp(-2 * log_sd)
    return _PSEUDO_CASES * float((log_sd + ratio / 2).sum()), _PSEUDO_CASES * (1 - ratio)
