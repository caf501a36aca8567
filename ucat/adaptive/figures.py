"""A simulation's outcome, summed up. Measures and errors are in units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.adaptive.simulation import Outcome
from ucat.measurement.models import Bools, Floats, Ints
from ucat.records import Ended
from ucat.units import span_to_logits, span_to_units, to_logits, to_units

NEAR = 15  # units: a Rasch question this far off still tells 60% of what it could
_LEVEL = 5  # units, or a multiple that keeps the table short
_MOST_LEVELS = 13


@dataclass(frozen=True)
class AbilityGroup:
    """The students whose true ability is nearest one point of the scale."""

    ability: float
    students: int
    bias: float
    rmse: float
    mean_se: float
    coverage: float
    mean_length: float
    correct_classification: float | None
    forced_classification: float | None


@dataclass(frozen=True)
class Figures:
    """Lengths count scored questions. A figure that doesn't apply is None."""

    students: int
    bias: float
    rmse: float
    mean_se: float
    coverage: float  # the share whose true ability lies within one standard error
    correlation: float | None
    mean_length: float
    sd_length: float
    usual_lengths: tuple[int, int]  # the 5th and 95th percentiles
    mean_unscored: float
    success_rate: float
    max_exposure: float
    bank_usage: int
    bank_size: int
    correct_classification: float | None
    forced_classification: float | None
    mean_length_unforced: float | None
    sd_length_unforced: float | None
    ended: dict[str, float]  # the share of sittings that ended for each reason
    topics: dict[str, float]  # the share of scored questions on each topic
    along_scale: tuple[AbilityGroup, ...]

    def in_logits(self) -> "Figures":
        levels = tuple(
            replace(level, ability=to_logits(level.ability), **_errors_in_logits(level))
            for level in self.along_scale
        )
        return replace(self, along_scale=levels, **_errors_in_logits(self))


def _errors_in_logits(figures: Figures | AbilityGroup) -> dict[str, Any]:
    return {key: span_to_logits(getattr(figures, key)) for key in ("bias", "rmse", "mean_se")}


def figures_of(pool: BankArrays, design: Design, outcome: Outcome) -> Figures:
    result, students = outcome.result, len(outcome.truth)
    (overall,) = _levels(design, outcome, np.zeros(students, dtype=np.intp), np.zeros(1))
    unforced = result.length[~result.forced] if design.cuts else result.length[:0]
    asked = outcome.usage.asked[pool.scored]
    low, high = np.percentile(result.length, [5, 95], method="inverted_cdf")
    reasons = zip(Ended, np.bincount(outcome.ended) / students, strict=False)
    topics = np.bincount(pool.topic + 1, outcome.counted)[1:] / outcome.counted.sum()
    varies = np.ptp(outcome.truth) > 0 and np.ptp(result.ability) > 0
    return Figures(
        **{key: value for key, value in vars(overall).items() if key != "ability"},
        correlation=float(np.corrcoef(outcome.truth, result.ability)[0, 1]) if varies else None,
        sd_length=float(result.length.std()),
        usual_lengths=(int(low), int(high)),
        mean_unscored=int(outcome.usage.asked.sum() - outcome.counted.sum()) / students,
        success_rate=outcome.success,
        max_exposure=int(asked.max()) / students,
        bank_usage=int(np.count_nonzero(asked)),
        bank_size=len(asked),
        mean_length_unforced=float(unforced.mean()) if len(unforced) else None,
        sd_length_unforced=float(unforced.std()) if len(unforced) else None,
        ended={why.value: float(share) for why, share in reasons if share},
        topics=dict(zip(pool.topics, topics.tolist(), strict=True)),
        along_scale=_levels(design, outcome, *_group_by_ability(outcome.truth)),
    )


def _group_by_ability(truth: Floats) -> tuple[Ints, Floats]:
    """Each student's group, and the groups' abilities. The thin tails join the end groups."""
    units = to_units(truth)
    low, high = np.percentile(units, [1, 99])
    width = _LEVEL * max(np.ceil((high - low) / _LEVEL / (_MOST_LEVELS - 1)), 1)
    points = np.arange(round(low / width), round(high / width) + 1)
    group = np.clip(np.rint(units / width) - points[0], 0, len(points) - 1)
    return group.astype(np.intp), points * width


def _levels(
    design: Design, outcome: Outcome, group: Ints, points: Floats
) -> tuple[AbilityGroup, ...]:
    result, sizes = outcome.result, np.bincount(group, minlength=len(points))

    def mean(values: Floats | Ints | Bools) -> Floats:
        return np.bincount(group, values, len(points)) / np.maximum(sizes, 1)

    error = result.ability - outcome.truth
    grade = np.searchsorted(to_logits(np.array(design.cuts)), outcome.truth + 1e-9, "right")
    decisions = (result.decision == grade, result.forced)
    columns = (
        points.tolist(),
        sizes.tolist(),
        span_to_units(mean(error)).tolist(),
        span_to_units(np.sqrt(mean(error**2))).tolist(),
        span_to_units(mean(result.se)).tolist(),
        mean(np.abs(error) <= result.se).tolist(),
        mean(result.length).tolist(),
        *(mean(each).tolist() if design.cuts else [None] * len(points) for each in decisions),
    )
    return tuple(AbilityGroup(*row) for row in zip(*columns, strict=True) if row[1])


def poorly_served(pool: BankArrays, design: Design, outcome: Outcome) -> Floats:
    """The abilities that have fewer questions near them than a usual sitting asks, in units.

    Under the sequential test, questions are needed at the cut nearest each student.
    """
    needs = outcome.truth
    if design.uses_sprt:
        cuts = to_logits(np.array(design.cuts))
        needs = cuts[np.searchsorted((cuts[1:] + cuts[:-1]) / 2, needs)]
    suits, near = SortedIndex.of(pool, design).suits, span_to_logits(NEAR)
    supply = np.searchsorted(suits, needs + near, "right") - np.searchsorted(suits, needs - near)
    return to_units(needs[supply < np.median(outcome.result.length)])
