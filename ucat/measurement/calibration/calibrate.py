"""Estimating questions from answers, under any model. Partial credit goes with each."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ucat.errors import UcatError, UsageError
from ucat.measurement.calibration import linking
from ucat.measurement.calibration.jmle import fit_jmle
from ucat.measurement.calibration.marginal import fit_marginal
from ucat.measurement.calibration.methods import Method, Model
from ucat.measurement.calibration.responses import Responses, Start
from ucat.measurement.models import Bools, Floats, Ints, Items
from ucat.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """In logits. Look at `converged` before using it."""

    items: Items  # every question, as a bank would state it; one with no answers is at its start
    guessing: float  # the bank's share of 1/options; 0 unless the model is the one that has it
    se: Floats  # of each difficulty; NaN where it wasn't estimated
    converged: bool
    ability_mean: float
    ability_sd: float  # within a population
    population_means: Floats  # up to the last population with a used answer; none after jmle
    linked: Bools  # for each answer: common questions join it to the main group
    used: Bools  # for each answer: it is linked, and not extreme for this method

    @property
    def estimated(self) -> Bools:
        return ~np.isnan(self.se)


def calibrate(
    start: Start | Items,
    responses: Responses,
    method: Method | str = Method.MARGINAL,
    *,
    model: Model | str = Model.RASCH,
    prior: bool = True,
    linked_by_priors: bool = False,
    progress: Progress = silent,
) -> Calibration:
    """Raises UcatError where the answers can't give one scale.

    The marginal method's priors are centred on `start`. With no prior, only the mean of its
    difficulties matters; and where slopes are free, abilities are N(0, 1) instead. Answers that
    come from `linking.in_parts` are `linked_by_priors`, and need no common questions.
    """
    method, model = Method(method), Model(model)
    if isinstance(start, Items):
        start = Start.of(start)
    if method is Method.JMLE and model is not Model.RASCH:
        raise UsageError(f"jmle fits only the Rasch model. For {model}, use the marginal method.")
    _check_scores(start.items, responses)
    linked = np.ones(len(responses), dtype=bool) if linked_by_priors else linking.linked(responses)
    used = linked.copy()
    if method is Method.JMLE:
        used[linked] = linking.comparable(responses.only(linked), start.items.top)
    elif not prior and not (mixed := _has_mixed_scores(start.items, responses)).all():
        used &= mixed[responses.question]
    _require_variety(start.items, responses.only(used))
    renumbered, estimated = responses.only(used).renumbered()
    known = start.take(estimated)
    if method is Method.JMLE:
        rasch = Items(known.items.b, steps=known.items.steps)
        solution = fit_jmle(rasch, renumbered, rating_scale=known.rating_scale, progress=progress)
    else:
        solution = fit_marginal(known, renumbered, model=model, prior=prior, progress=progress)
    se = np.full(len(start.items), np.nan)
    se[estimated] = solution.se
    return Calibration(
        items=_among_all(solution.items, estimated, start),
        guessing=solution.guessing,
        se=se,
        converged=solution.converged,
        ability_mean=solution.ability_mean,
        ability_sd=solution.ability_sd,
        population_means=solution.ability_mean + solution.ability_sd * solution.offsets,
        linked=linked,
        used=used,
    )


def _among_all(found: Items, estimated: Ints, start: Start) -> Items:
    """The other questions keep their start, and have the floor of blind guessing if any has one."""
    chance = start.chance
    with np.errstate(divide="ignore"):
        otherwise = {
            "b": start.items.b,
            "a": np.ones_like(chance) * start.items.slope,
            "c": chance,
            "guess": np.log(chance / (1 - chance)),
            "omega": np.zeros_like(chance),
            "steps": start.items.steps,
        }
    merged: dict[str, Any] = {}
    for name, values in vars(found).items():
        if values is not None:
            merged[name] = np.array(otherwise[name])
            merged[name][estimated] = values
    return replace(found, **merged)


def _check_scores(start: Items, responses: Responses) -> None:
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
