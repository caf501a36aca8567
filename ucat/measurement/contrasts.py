"""Questions that are harder for one group than for another, or later than earlier."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ucat.measurement.batches import batches, counts_of, single
from ucat.measurement.displacement import MIN_FLAGGED, Displacement, displacements, fitted
from ucat.measurement.fit import critical_z
from ucat.measurement.leave_one_out import LeaveOneOut
from ucat.measurement.models import Bools, Floats, Ints

_MIN_ANSWERS = 5  # on each side of a comparison
_LOG_SLOPE_SD = 0.35  # of real questions, about the model's slope
_LOG_SLOPES = np.linspace(-1.2, 1.2, 13)


def drift(answers: LeaveOneOut, question: Ints, questions: int, time: Ints) -> Displacement:
    """The later half of each question's answers against the earlier. Ties stay together.

    `time` counts from 0.
    """
    is_later = _in_later_half(question, questions, time)
    halves = contrasts(answers, question, questions, group=is_later, groups=2)
    return Displacement(size=halves.size[:, 1], se=halves.se[:, 1])


def _in_later_half(question: Ints, questions: int, time: Ints) -> Bools:
    """From each question's median time on, or from the next if nothing is earlier than that."""
    is_later = np.empty(len(time), bool)
    span = int(time.max(initial=0)) + 1
    for batch in batches(question, questions):
        times, asked = time[batch.answers], np.bincount(batch.group)
        # Sorting one number, with the question as its higher digits, is far quicker than two keys.
        in_order = np.sort(batch.group * span + times, kind="stable")
        first = np.cumsum(asked) - asked  # where each question starts in those
        later_from = np.maximum(in_order[first + asked // 2] % span, in_order[first] % span + 1)
        is_later[batch.answers] = times >= later_from[batch.group]
    return is_later


def contrasts(
    answers: LeaveOneOut, question: Ints, questions: int, group: Ints | Bools, groups: int
) -> Displacement:
    """DIF, as questions × groups: how much harder a question is for a group than for the others.

    With each group's displacement δ, and its precision τ = 1/se²:

        contrast = δ − Στδ/Στ,  with error √(se² + 1/Στ),  both summed over the other groups

    What a group shows on all questions alike is its ability, so its median contrast is taken out.
    A question that is merely steep seems easier for the stronger group, so one that would be
    flagged is looked at again, with its slope left open.
    """
    # The narrowest type that holds them all, as there may be millions.
    cell = question.astype(np.min_scalar_type(-(questions + 1) * groups))
    cell *= groups
    cell += group
    answered = counts_of(cell, questions * groups).reshape(questions, groups)
    size, se = _against_others(displacements(answers, cell, questions * groups), answered)
    medians = np.array([_median(*column) for column in zip(size.T, se.T, strict=True)])
    size -= medians
    z = critical_z(int(np.isfinite(size).any(axis=1).sum()))
    is_suspect = np.count_nonzero(np.abs(size) > np.maximum(z * se, MIN_FLAGGED), axis=1) > 0
    if is_suspect.any():
        # A group's distance from the others, as its distance from everyone.
        level = single(medians * (1 - answered.sum(axis=0) / answered.sum()))
        kept = is_suspect[question]
        given, own_group = answers.only(kept), group[kept].astype(np.intp)
        given = replace(given, ability=given.ability - level[own_group])
        own_cell = (np.cumsum(is_suspect) - 1)[question[kept]] * groups + own_group
        size[is_suspect], se[is_suspect] = _at_any_slope(given, own_cell, answered[is_suspect])
    return Displacement(size=size, se=se)


def _against_others(by_cell: Displacement, answered: Ints) -> Displacement:
    """As questions × groups, like `answered`, which counts each cell's answers."""
    delta, se = (each.reshape(answered.shape) for each in (np.nan_to_num(by_cell.size), by_cell.se))
    enough = answered >= _MIN_ANSWERS
    comparable = enough & (enough.sum(axis=1, keepdims=True) >= 2)
    precision = np.where(enough, se**-2, 0.0)
    others_precision = np.where(comparable, _sum_of_others(precision), np.nan)
    return Displacement(
        size=delta - _sum_of_others(precision * delta) / others_precision,
        se=np.sqrt(se**2 + 1 / others_precision),
    )


def _median(size: Floats, se: Floats) -> float:
    known = np.isfinite(size)
    if not known.any():
        return 0.0
    return float(np.quantile(size[known], 0.5, weights=se[known] ** -2, method="inverted_cdf"))


def _at_any_slope(answers: LeaveOneOut, cell: Ints, answered: Ints) -> Displacement:
    """The contrasts, averaged over the posterior of each question's slope.

    They are averaged as multiples of their errors, since a slope rescales both alike.
    """
    found, log_weights = [], []
    for sloped, log_prior in at_each_slope(answers):
        by_cell, log_likelihood = fitted(sloped, cell, answered.size)
        found.append(_against_others(by_cell, answered))
        log_weights.append(log_prior + log_likelihood.reshape(answered.shape).sum(axis=1))
    weights = np.exp(log_weights - np.logaddexp.reduce(log_weights))[..., None]
    sizes, errors = np.swapaxes(found, 0, 1)  # each is slopes × questions × groups
    z = (weights * sizes / errors).sum(axis=0)
    z_variance = (weights * (sizes / errors - z) ** 2).sum(axis=0)
    error = (weights * errors).sum(axis=0)
    return Displacement(size=z * error, se=error * np.sqrt(1 + z_variance))


def at_each_slope(answers: LeaveOneOut) -> Iterator[tuple[LeaveOneOut, float]]:
    """The same answers at each slope that their questions may really have, with its ln prior."""
    for log_slope in _LOG_SLOPES.tolist():
        slopes = np.full_like(answers.ability, np.exp(log_slope)) * answers.items.slope
        sloped = replace(answers, items=replace(answers.items, a=slopes))
        yield sloped, -((log_slope / _LOG_SLOPE_SD) ** 2) / 2


def _sum_of_others(table: Floats) -> Floats:
    """For each cell, the sum of the rest of its row."""
    others: Floats = table.sum(axis=1, keepdims=True) - table
    return others
