"""Measuring recorded sittings again, each by the design that first measured it.

A change of estimator would pass for a change of ability, and holding the mean would then push the
whole scale a little further with every new class.

Only a recalibration changes the model that a sitting is measured by, and the sitting records that.
A sitting whose design can't be read is passed over, and so keeps the figures that it was given.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.design import BAYESIAN_ESTIMATORS, Design
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.scoring import BOUNDS, Marks, score_patterns
from ucat.classroom.course.settings.recorded import allows_for_guessing, design_of
from ucat.files.history.coded import Coded, Measures
from ucat.files.history.columns import SittingColumns
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Floats, Ints
from ucat.records import RevisedModel, Sitting
from ucat.units import span_to_units, to_logits, to_units

_BATCH = 16_384  # sittings that are scored at once


@dataclass(frozen=True, kw_only=True)
class _Group:
    """Sittings whose designs differ only in the start, which may be one student's own."""

    design: Design
    indices: Ints
    starts: Floats  # in logits; NaN for the bank's centre


@dataclass(frozen=True, kw_only=True)
class NewMarks:
    """An entry a sitting, in units. One that can't be measured has NaN, and no decision."""

    measures: Measures
    percent: Floats
    decision: Coded[str]
    forced: Bools
    stops_when_sure: Bools  # its design does


def marks_again(
    arrays: BankArrays,
    sittings: Sequence[Sitting],
    responses: Responses,
    model: RevisedModel | None = None,
) -> NewMarks:
    ability, se, percent = np.full((3, len(sittings)), np.nan)
    bound, decision = np.zeros((2, len(sittings)), dtype=np.intp)
    forced, stops_when_sure = np.zeros((2, len(sittings)), dtype=bool)
    grades = [""]
    for batch, design, marks in score_again(arrays, sittings, responses, model):
        ability[batch], se[batch] = to_units(marks.ability), span_to_units(marks.se)
        bound[batch], percent[batch], forced[batch] = marks.bound, marks.percent, marks.forced
        decision[batch] = np.where(marks.decision < 0, 0, len(grades) + marks.decision)
        grades += design.grades
        stops_when_sure[batch] = design.stops_when_sure
    bounds = Coded([BOUNDS[side] for side in (-1, 0, 1)], bound + 1)
    return NewMarks(
        measures=Measures(ability=ability, se=se, bound=bounds),
        percent=percent,
        decision=Coded(grades, decision),
        forced=forced,
        stops_when_sure=stops_when_sure,
    )


def abilities_again(
    arrays: BankArrays,
    sittings: Sequence[Sitting],
    responses: Responses,
    model: RevisedModel | None = None,
) -> Floats:
    """In units, for each of `sittings`; NaN for one that can't be measured."""
    return marks_again(arrays, sittings, responses, model).measures.ability


def score_again(
    arrays: BankArrays,
    sittings: Sequence[Sitting],
    responses: Responses,
    model: RevisedModel | None = None,
) -> Iterator[tuple[Ints, Design, Marks]]:
    """The sittings that have `responses`, in batches: their indices, their design and their marks.

    With no `model`, each sitting keeps the one of its latest measure.
    """
    edges = np.searchsorted(responses.student, np.arange(len(sittings) + 1))
    for group in _by_design(sittings, np.flatnonzero(np.diff(edges)), model):
        for first in range(0, len(group.indices), _BATCH):
            batch = group.indices[first : first + _BATCH]
            starts = group.starts[first : first + _BATCH]
            questions, scores = _padded_rows(responses, first=edges[batch], end=edges[batch + 1])
            marks = score_patterns(arrays, group.design, questions, scores, starts)
            yield batch, group.design, marks


def prior_sds(sittings: Sequence[Sitting], model: RevisedModel | None = None) -> Floats:
    """Of the prior that each is measured with, in units. Infinite where there is none."""
    sds = np.full(len(sittings), math.inf)
    for group in _by_design(sittings, np.arange(len(sittings)), model):
        if group.design.estimate in BAYESIAN_ESTIMATORS:
            sds[group.indices] = group.design.prior_sd
    return sds


def allowing_for_guessing(sittings: SittingColumns) -> Bools:
    """For each sitting, whether its latest measure does."""
    return _measured_alike(sittings).where(allows_for_guessing)


def _measured_alike(sittings: SittingColumns) -> Coded[Sitting]:
    return sittings.alike("design", "design_data", "rules_data", "revised_model")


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
    sittings: Sequence[Sitting], indices: Ints, model: RevisedModel | None
) -> list[_Group]:
    alike = _measured_alike(SittingColumns.of(sittings)).take(indices)
    designs: dict[str, tuple[int, Design]] = {}  # each with its number
    numbers, starts = np.full(len(alike.values), -1), np.full(len(alike.values), math.nan)
    for code, sitting in enumerate(alike.values):
        if recorded := design_of(sitting):
            design = _under(sitting.revised_model if model is None else model, recorded)
            if design.start is not None:
                starts[code] = to_logits(design.start)
            shared = replace(design, start=None)
            numbers[code], _ = designs.setdefault(to_data(shared), (len(designs), shared))
    numbers, starts = numbers[alike.codes], starts[alike.codes]
    return [
        _Group(design=design, indices=indices[numbers == number], starts=starts[numbers == number])
        for number, design in designs.values()
    ]


def _padded_rows(responses: Responses, *, first: Ints, end: Ints) -> tuple[Ints, Ints]:
    """The questions and scores of these stretches of answers, a row each, padded with −1."""
    entries = first[:, None] + np.arange((end - first).max())
    questions = responses.question.take(entries, mode="clip")
    scores = responses.score.take(entries, mode="clip")
    padding = entries >= end[:, None]
    questions[padding] = scores[padding] = -1
    return questions, scores
