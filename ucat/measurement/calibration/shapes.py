"""The slopes and floors that a calibration may move, with their priors.

Every model is a case of one, in the symbols of `models`:

    ln a = its start + the slope's change, with the changes centred on zero
    G = logistic(ωθ + d),  d = logit(g·chance) + the floor's change

Here g is the bank's guessing share, and `chance` is 1/options or a floor that the bank states.
Centring the slopes keeps a logit the size that it was, and leaves the abilities' SD to estimate.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ucat.measurement.bank_model import even_chance_offset
from ucat.measurement.calibration.likelihood import Evaluation
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.optimising import Parameters
from ucat.measurement.models import Floats, Items, logistic

_SLOPE_SD = 0.35  # of ln a
_FLOOR_SD = 0.4  # of d
_USUAL_OMEGA = 0.2
_OMEGA_SD = 0.7  # of ln ω
_SHARE_CASES = 5.0  # imagined guesses behind the share's prior, whose mode is the starting share
_SHARE_MODES = (0.05, 0.98)  # so that a share can leave either end
_FIRST_SHARE = 0.8  # at most: nearer to 1 the logit is too flat for the search to move it
_LIMIT = 12.0  # on any logarithm or logit. A line search may try anything.


@dataclass(frozen=True, kw_only=True)
class ShapeParameters(Parameters):
    """An array is empty where the model doesn't have it."""

    slope_changes: Floats
    floor_changes: Floats
    share_logit: Floats  # one entry
    omega_change: Floats  # one entry, in ln ω


class FreeShapes:
    def __init__(
        self, model: Model, start: Items, *, chance: Floats, guessing: float, prior: bool
    ) -> None:
        """With no `prior`, floors of their own leave nothing for the share to say."""
        self._model, self._prior, self._questions = model, prior, len(start)
        self._start_slope = start.slope if model.has_slopes else 1.0
        self._sloped = (start.top == 1) & model.has_slopes  # partial credit keeps a = 1
        stated_omega = 0.0 if start.omega is None else float(np.median(start.omega))
        self._start_omega = stated_omega or _USUAL_OMEGA
        self._guessed = (chance > 0) & (start.top == 1) & model.has_floors
        self._chance = chance[self._guessed]
        self._share_mode = float(np.clip(guessing, *_SHARE_MODES))
        self._has_share = bool(self._guessed.any()) and (prior or not model.has_own_floors)

    def first(self) -> ShapeParameters:
        share = min(self._share_mode, _FIRST_SHARE)
        has_omega = self._model is Model.ABILITY_GUESSING and self._guessed.any()
        return ShapeParameters(
            slope_changes=np.zeros(self._sloped.sum()),
            floor_changes=np.zeros(len(self._chance) if self._model.has_own_floors else 0),
            share_logit=np.full(1 if self._has_share else 0, math.log(share / (1 - share))),
            omega_change=np.zeros(1 if has_omega else 0),
        )

    def share(self, at: ShapeParameters) -> float:
        return float(logistic(_limited(at.share_logit))[0][0]) if self._has_share else 1.0

    def slopes(self, at: ShapeParameters) -> Floats | None:
        if not self._sloped.any():
            return None
        changes = np.zeros(self._questions)
        changes[self._sloped] = _limited(self._centred(at.slope_changes))
        return self._start_slope * np.exp(changes)

    def curves(self, listed: Items, at: ShapeParameters) -> Items:
        """From the listed difficulties and the steps, the curves that the likelihood takes."""
        items = replace(listed, a=self.slopes(at))
        if not self._guessed.any():
            return items
        floor = self.share(at) * self._chance
        guess = np.full(self._questions, -np.inf)
        guess[self._guessed] = np.log(floor / (1 - floor))
        b = listed.b.copy()
        if self._model.has_own_floors:
            guess[self._guessed] += _limited(at.floor_changes)
        else:
            b[self._guessed] += even_chance_offset(self._chance, self.share(at))
        return replace(items, b=b, guess=guess, omega=np.full(self._questions, self._omega(at)))

    def stated(self, listed: Items, at: ShapeParameters) -> Items:
        """What a bank would say of each question. The share is the bank's own."""
        if not self._model.has_own_floors:
            return replace(listed, a=self.slopes(at))
        curves = self.curves(listed, at)
        if self._model is Model.ABILITY_GUESSING or curves.guess is None:
            return curves
        return replace(curves, c=logistic(curves.guess)[0], guess=None, omega=None)

    def gradient(
        self, at: ShapeParameters, evaluation: Evaluation, *, by_log_slope: Floats, by_share: float
    ) -> tuple[float, ShapeParameters]:
        """The priors' penalty, and the gradient of the whole objective.

        `by_log_slope` is that of all but these priors, and `by_share` of all but them and −ℓ.
        """
        share, by_guess = self.share(at), -evaluation.by_guess[self._guessed]
        floor = share * self._chance
        by_log_share = by_share * share + float((by_guess / (1 - floor)).sum())
        if not self._model.has_own_floors:
            by_b = -evaluation.by_threshold[self._guessed, 0]
            # The offset is −ln(1 − 2c), so its derivative in ln c is e^offset − 1.
            by_log_share += float(by_b @ np.expm1(even_chance_offset(self._chance, share)))
        gradient = ShapeParameters(
            slope_changes=self._centred(by_log_slope[self._sloped]),
            floor_changes=by_guess[: len(at.floor_changes)],
            share_logit=np.full_like(at.share_logit, by_log_share * (1 - share)),
            omega_change=np.full_like(at.omega_change, -evaluation.by_omega * self._omega(at)),
        )
        if not self._prior:
            return 0.0, gradient
        penalty, by_prior = self._penalty(at)
        return penalty, gradient.from_vector(gradient.vector() + by_prior.vector())

    def curvature(
        self, at: ShapeParameters, *, of_slopes: Floats, of_floors: Floats, sd: float
    ) -> ShapeParameters:
        """Roughly, from the answers' information about each ln a and each d."""
        of_floors, share = of_floors[self._guessed], self.share(at)
        # Difficulties can make up for most of a change in the floors.
        of_all_floors = 0.2 * float(of_floors.sum())
        of_omega = of_all_floors * (sd * self._omega(at)) ** 2
        # Doubled, since a step too far lands where the logit is flat, and is slow to come back.
        of_share = 2 * (of_all_floors * (1 - share) + _SHARE_CASES * share) * (1 - share)
        return ShapeParameters(
            slope_changes=of_slopes[self._sloped] + _SLOPE_SD**-2,
            floor_changes=0.5 * of_floors[: len(at.floor_changes)] + _FLOOR_SD**-2,
            share_logit=np.full_like(at.share_logit, of_share + 0.1),
            omega_change=np.full_like(at.omega_change, of_omega + _OMEGA_SD**-2),
        )

    def _omega(self, at: ShapeParameters) -> float:
        """0 where the model doesn't have it."""
        return self._start_omega * float(np.exp(_limited(at.omega_change)).sum())

    def _centred(self, by_slope: Floats) -> Floats:
        """A question whose slope is fixed holds the size of a logit by itself."""
        return by_slope - by_slope.mean() if self._sloped.all() else by_slope

    def _penalty(self, at: ShapeParameters) -> tuple[float, ShapeParameters]:
        """Normal priors, and for the share a beta one: −n·(m·ln g + (1 − m)·ln(1 − g))."""
        share, mode = self.share(at), self._share_mode
        gradient = ShapeParameters(
            slope_changes=at.slope_changes / _SLOPE_SD**2,
            floor_changes=at.floor_changes / _FLOOR_SD**2,
            share_logit=np.full_like(at.share_logit, _SHARE_CASES * (share - mode)),
            omega_change=at.omega_change / _OMEGA_SD**2,
        )
        value = (
            float(
                gradient.slope_changes @ at.slope_changes
                + gradient.floor_changes @ at.floor_changes
                + gradient.omega_change @ at.omega_change
            )
            / 2
        )
        # From the logit itself, so that the penalty goes on rising past the limit.
        minus_log_share, minus_log_rest = np.logaddexp(0, [-at.share_logit, at.share_logit])
        value += _SHARE_CASES * float((mode * minus_log_share + (1 - mode) * minus_log_rest).sum())
        return value, gradient


def _limited(values: Floats) -> Floats:
    return np.clip(values, -_LIMIT, _LIMIT)
