"""Measuring recorded sittings again, each by the design that first measured it.

A change of estimator would pass for a change of ability, and holding the mean would then push the
whole scale a little further with every new class.

Only a recalibration changes the model that a sitting is measured by, and the sitting records that.
A sitting whose design can't be read is passed over, and so keeps the figures that it was given.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.design import BAYESIAN_ESTIMATORS, Design
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.scoring import Marks, score_patterns
from ucat.classroom.course.settings.recorded import design_of
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Floats, Ints
from ucat.records import RevisedModel, Sitting
from ucat.units import to_logits, to_units

_BATCH = 2000  # sittings that are scored at once


@dataclass
class _Group:
    """Sittings whose designs differ only in the start, which may be one student's own."""

    design: Design
    indices: list[int] = field(default_factory=list)
    starts: list[float] = field(default_factory=list)  # in logits; NaN for the bank's centre


def abilities_again(
    arrays: BankArrays,
    sittings: Sequence[Sitting],
    responses: Responses,
    model: RevisedModel | None = None,
) -> Floats:
    """In units, for each of `sittings`; NaN for one that can't be measured."""
    abilities = np.full(len(sittings), np.nan)
    indices = np.flatnonzero(np.bincount(responses.student)).tolist()
    for batch, _, marks in score_again(arrays, sittings, responses, indices, model):
        abilities[batch] = to_units(marks.ability)
    return abilities


def score_again(
    arrays: BankArrays,
    sittings: Sequence[Sitting],
    responses: Responses,
    indices: Sequence[int],
    model: RevisedModel | None = None,
) -> Iterator[tuple[list[int], Design, Marks]]:
    """Batches of these indices, each with the design that measures it, and its marks.

    With no `model`, each sitting keeps the one of its latest measure.
    """
    for group in _by_design(sittings, indices, model):
        for first in range(0, len(group.indices), _BATCH):
            batch = group.indices[first : first + _BATCH]
            starts = np.array(group.starts[first : first + _BATCH])
            questions, scores = _padded_rows(responses, np.array(batch))
            marks = score_patterns(arrays, group.design, questions, scores, starts)
            yield batch, group.design, marks


def prior_sds(sittings: Sequence[Sitting]) -> Floats:
    """Of the prior behind each one's latest measure, in units. Infinite where there is none."""
    sds = np.full(len(sittings), math.inf)
    for group in _by_design(sittings, range(len(sittings)), model=None):
        if group.design.estimate in BAYESIAN_ESTIMATORS:
            sds[group.indices] = group.design.prior_sd
    return sds


def _under(model: RevisedModel, design: Design) -> Design:
    """The design with this model's way of measuring. Its cuts and grades stay."""
    if model == RevisedModel.GUESSING and not design.guessing:
        usual = named_design()
        design = replace(design, guessing=True, shrink_typed=usual.shrink_typed)
        if design.estimate in BAYESIAN_ESTIMATORS:  # another prior would move every measure
            return replace(design, estimate="eap")
        return replace(design, estimate=usual.estimate, prior_sd=usual.prior_sd, start=None)
    if model == RevisedModel.RASCH and design.guessing:
        return replace(design, guessing=False, estimate="mle")
    return design


def _by_design(
    sittings: Sequence[Sitting], indices: Sequence[int], model: RevisedModel | None
) -> list[_Group]:
    as_recorded: dict[tuple[str, str, RevisedModel], list[int]] = {}
    for index in indices:
        sitting = sittings[index]
        wanted = sitting.revised_model if model is None else model
        as_recorded.setdefault((sitting.design_data, sitting.design, wanted), []).append(index)
    groups: dict[str, _Group] = {}
    for (_, _, wanted), alike in as_recorded.items():
        if recorded := design_of(sittings[alike[0]]):
            design = _under(wanted, recorded)
            start = math.nan if design.start is None else to_logits(design.start)
            shared = replace(design, start=None)
            group = groups.setdefault(to_data(shared), _Group(shared))
            group.indices += alike
            group.starts += [start] * len(alike)
    return list(groups.values())


def _padded_rows(responses: Responses, students: Ints) -> tuple[Ints, Ints]:
    """These students' questions and scores, a row each, padded with −1."""
    first, end = np.searchsorted(responses.student, [students, students + 1])
    entries = first[:, None] + np.arange((end - first).max())
    given = entries < end[:, None]
    entries = np.minimum(entries, len(responses) - 1)
    questions = np.where(given, responses.question[entries], -1)
    scores = np.where(given, responses.score[entries], -1)
    return questions, scores
