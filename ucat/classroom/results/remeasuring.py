"""Measuring recorded sittings again, each by the rules that first measured it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import from_data, to_data
from ucat.adaptive.design.design import Design
from ucat.adaptive.scoring import Marks, score_patterns
from ucat.classroom.course.recorded import design_of
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Ints, Items
from ucat.progress import Progress, silent
from ucat.records import Bank, Measure, Sitting
from ucat.units import to_logits

_BATCH = 2000  # sittings between reports of progress


def measure_again(
    bank: Bank,
    items: Items,
    sittings: Sequence[Sitting],
    responses: Responses,
    progress: Progress = silent,
) -> dict[int, Measure]:
    """By index in `sittings`, for those in `responses`, whose answers are in sitting order.

    A change of estimator would pass for a change of ability, and holding the mean would then
    push the whole scale a little further with every new class.
    """
    pool = replace(BankArrays.from_questions(bank.questions), items=items)
    indices = np.flatnonzero(np.bincount(responses.student)).tolist()
    measures: dict[int, Measure] = {}
    for batch, _, result in score_again(pool, sittings, responses, indices):
        measures |= {i: found for n, i in enumerate(batch) if (found := result.measure(n))}
        progress(len(measures) / len(sittings))
    return dict(sorted(measures.items()))


def score_again(
    pool: BankArrays, sittings: Sequence[Sitting], responses: Responses, indices: Sequence[int]
) -> Iterator[tuple[list[int], Design, Marks]]:
    """Batches of these indices, each with the rules that it was sat under, and its result."""
    shared: dict[tuple[str, str], str] = {}
    by_design: dict[str, list[tuple[int, float]]] = {}
    for index in indices:
        if design := design_of(sittings[index]):
            # The start may be one student's own, so it doesn't part the batches.
            start = np.nan if design.start is None else to_logits(design.start)
            stored = sittings[index].design_data, sittings[index].design
            if stored not in shared:
                shared[stored] = to_data(replace(design, start=None))
            by_design.setdefault(shared[stored], []).append((index, start))
    for data, group in by_design.items():
        design = from_data(Design, data)
        for first in range(0, len(group), _BATCH):
            batch = [index for index, _ in group[first : first + _BATCH]]
            starts = np.array([start for _, start in group[first : first + _BATCH]])
            answers = _rows(responses, np.array(batch))
            yield batch, design, score_patterns(pool, design, *answers, starts)


def _rows(responses: Responses, students: Ints) -> tuple[Ints, Ints]:
    """These students' questions and scores, a row each, padded with −1."""
    first, end = np.searchsorted(responses.student, [students, students + 1])
    places = first[:, None] + np.arange((end - first).max())
    given, places = places < end[:, None], np.minimum(places, len(responses) - 1)
    return np.where(given, responses.question[places], -1), np.where(
        given, responses.score[places], -1
    )
