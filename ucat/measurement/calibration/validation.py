"""Whether one model predicts new students better than another, by cross-validation."""

import math
from dataclasses import dataclass

import numpy as np

from ucat.measurement.bank_model import fitted_curves
from ucat.measurement.calibration.likelihood import MarginalLikelihood
from ucat.measurement.calibration.marginal import fit_marginal
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.responses import Responses, Start, shifted
from ucat.measurement.models import Floats
from ucat.progress import Progress, part, silent

FOLDS = 4
_MOST_STUDENTS = 4000  # more would only take longer
_CLEAR = 2.0  # standard errors
_TOLERANCE = 0.03  # standard errors, for each fit: a closer one predicts no differently


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Of held-out log-likelihoods, in which each student's ability is integrated out."""

    against: Model
    students: int
    gain: float  # a student, on average
    se: float

    @property
    def is_worth_it(self) -> bool:
        return self.gain > _CLEAR * self.se


def compare(
    starts: dict[Model, Start],
    responses: Responses,
    *,
    model: Model,
    against: Model,
    progress: Progress = silent,
) -> Comparison:
    """Each part of the students is predicted from a fit to the other parts."""
    _, student = np.unique(responses.student, return_inverse=True)
    # Shuffled, since a history may take its classes in turn. Seeded, so that a rerun agrees.
    place = np.random.default_rng(0).permutation(student.max() + 1)[student]
    sampled = place < _MOST_STUDENTS
    gains = []
    for fold in range(FOLDS):
        held_out = place % FOLDS == fold
        known = responses.only(sampled & ~held_out).without_gaps()
        new = responses.only(sampled & held_out).without_gaps()
        share = part(progress, fold / FOLDS, (fold + 1) / FOLDS)
        richer, plainer = (
            _predicted(starts[each], each, known, new, part(share, half / 2, (half + 1) / 2))
            for half, each in enumerate((model, against))
        )
        gains.append(richer - plainer)
    gain = np.concatenate(gains)
    return Comparison(
        against=against,
        students=len(gain),
        gain=float(gain.mean()),
        se=float(gain.std(ddof=1)) / math.sqrt(len(gain)),
    )


def _predicted(
    start: Start, model: Model, known: Responses, new: Responses, progress: Progress
) -> Floats:
    """The log-likelihood of each `new` student."""
    fit = fit_marginal(
        start, known, model=model, prior=True, progress=progress, tolerance=_TOLERANCE
    )
    curves = fitted_curves(shifted(fit.items, -fit.ability_mean), start.chance, fit.guessing)
    return MarginalLikelihood(curves, new).each_student(curves, fit.ability_sd, fit.offsets)
