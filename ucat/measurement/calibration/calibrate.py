"""Estimating questions from answers: Rasch, partial credit and rating scales together."""

from dataclasses import dataclass

import numpy as np

from ucat.errors import UcatError
from ucat.measurement.calibration import linking
from ucat.measurement.calibration.jmle import fit_jmle
from ucat.measurement.calibration.marginal import fit_marginal
from ucat.measurement.calibration.methods import Method
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Floats, Ints, Items
from ucat.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """In logits. Look at `converged` before using it."""

    items: Items  # every question; one that wasn't estimated keeps its starting values
    se: Floats  # of each difficulty; NaN where it wasn't estimated
    converged: bool
    ability_mean: float
    ability_sd: float
    linked: Bools  # for each answer: common questions join it to the main group
    used: Bools  # for each answer: it is linked, and not extreme for this method

    @property
    def estimated(self) -> Bools:
        return ~np.isnan(self.se)


def calibrate(
    start: Items,
    responses: Responses,
    method: Method | str = Method.MARGINAL,
    *,
    prior: bool = True,
    rating_scale: Ints | None = None,
    prior_group: Ints | None = None,
    progress: Progress = silent,
) -> Calibration:
    """Raises UcatError where the answers can't give one scale.

    The marginal method's prior is centred on `start`, with a width estimated for each
    `prior_group` (default: one). With no prior, only the mean of `start`'s difficulties matters.
    Questions with the same `rating_scale`, and the same starting steps, keep sharing them.
    """
    method = Method(method)
    _check(start, responses)
    linked = linking.linked(responses)
    used = linked.copy()
    if method is Method.JMLE:
        used[linked] = linking.comparable(responses.only(linked), start.top)
    elif not prior:
        used &= _has_mixed_scores(start, responses)[responses.question]
    _require_variety(start, responses.only(used))
    renumbered, estimated = responses.only(used).renumbered()
    if rating_scale is None:
        rating_scale = np.arange(len(start))
    if prior_group is None:
        prior_group = np.zeros(len(start), dtype=np.intp)
    if method is Method.JMLE:
        solution = fit_jmle(
            start.take(estimated),
            renumbered,
            rating_scale=rating_scale[estimated],
            progress=progress,
        )
    else:
        solution = fit_marginal(
            start.take(estimated),
            renumbered,
            rating_scale=rating_scale[estimated],
            prior_group=prior_group[estimated] if prior else None,
            progress=progress,
        )
    items = start.take(np.arange(len(start)))  # a copy
    items.b[estimated] = solution.items.b
    if items.steps is not None:
        items.steps[estimated] = solution.items.steps
    se = np.full(len(start), np.nan)
    se[estimated] = solution.se
    return Calibration(
        items=items,
        se=se,
        converged=solution.converged,
        ability_mean=solution.ability_mean,
        ability_sd=solution.ability_sd,
        linked=linked,
        used=used,
    )


def _check(start: Items, responses: Responses) -> None:
    if not start.is_rasch:
        raise UcatError("Calibration is for Rasch questions, with no slope and no guessing.")
    if ((responses.score < 0) | (responses.score > start.top[responses.question])).any():
        raise UcatError("A score lies outside its question's range, from 0 to its top score.")


def _has_mixed_scores(start: Items, responses: Responses) -> Bools:
    """The questions whose answers are neither all 0 nor all the top score."""
    tally = responses.tally(start)
    answers = tally.sum(axis=1)
    mixed: Bools = (tally[:, 0] < answers) & (tally[np.arange(len(start)), start.top] < answers)
    return mixed


def _require_variety(start: Items, responses: Responses) -> None:
    """Only a student who did better on one question than on another tells them apart."""
    share = responses.score / start.top[responses.question]
    earned, answers = np.bincount(responses.student, share), np.bincount(responses.student)
    if np.count_nonzero((earned > 0) & (earned < answers) & (answers > 1)) < 2:
        raise linking.TooLittleData(
            "There is too little to go on: it takes students who got some questions right and "
            "others wrong. Give more tests first."
        )
