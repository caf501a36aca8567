"""A simulation's outcome, summed up. Measures and errors are in units.

The fields of `Figures`, `AbilityGroup` and `Guessers` are the keys of `ucat simulate --json`.
"""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.classification import ON_THE_CUT
from ucat.adaptive.design.design import Design
from ucat.adaptive.percent import cuts_in_logits
from ucat.adaptive.simulation import Outcome
from ucat.measurement.models import Bools, Floats, Ints
from ucat.records import Ended
from ucat.units import span_to_logits, span_to_units, to_logits, to_units

_GROUP_WIDTH = 5  # units, or a multiple that keeps the table short
_MOST_GROUPS = 13


@dataclass(frozen=True, kw_only=True)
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


@dataclass(frozen=True, kw_only=True)
class Guessers:
    """What becomes of students who pick options blindly."""

    ability: float  # their mean measure
    percent: float
    passing: float | None  # the share who get above the lowest cut

    @classmethod
    def of(cls, design: Design, outcome: Outcome) -> Self:
        marks = outcome.result
        return cls(
            ability=to_units(float(marks.ability.mean())),
            percent=float(marks.percent.mean()),
            passing=float((marks.decision > 0).mean()) if design.cuts else None,
        )


@dataclass(frozen=True, kw_only=True)
class Figures:
    """Lengths count scored questions. A figure that doesn't apply is None."""

    students: int
    bias: float  # the mean of (measure − true ability)
    rmse: float  # the root of its mean square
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
    guessers: Guessers | None = None

    def in_logits(self) -> Self:
        groups = tuple(
            replace(_errors_in_logits(group), ability=to_logits(group.ability))
            for group in self.along_scale
        )
        guessers = self.guessers and replace(
            self.guessers, ability=to_logits(self.guessers.ability)
        )
        return replace(_errors_in_logits(self), along_scale=groups, guessers=guessers)


_WithErrors = TypeVar("_WithErrors", bound=Figures | AbilityGroup)


def _errors_in_logits(figures: _WithErrors) -> _WithErrors:
    return replace(
        figures,
        bias=span_to_logits(figures.bias),
        rmse=span_to_logits(figures.rmse),
        mean_se=span_to_logits(figures.mean_se),
    )


def figures_of(arrays: BankArrays, design: Design, outcome: Outcome) -> Figures:
    marks, students = outcome.result, len(outcome.truth)
    cuts = cuts_in_logits(arrays.with_guessing, design)
    (everyone,) = _groups(cuts, outcome, np.zeros(students, dtype=np.intp), centres=np.zeros(1))
    group, centres = _group_by_ability(outcome.truth)

    correlation = None
    if np.ptp(outcome.truth) > 0 and np.ptp(marks.ability) > 0:
        correlation = float(np.corrcoef(outcome.truth, marks.ability)[0, 1])
    unforced = marks.length[~marks.forced]
    any_unforced = bool(design.cuts) and len(unforced) > 0
    short, long = np.percentile(marks.length, [5, 95], method="inverted_cdf")
    times_asked = outcome.usage.asked[arrays.scored]
    scored_answers = outcome.times_scored.sum()
    endings = zip(Ended, np.bincount(outcome.ended) / students, strict=False)
    # Questions with no topic, −1, are counted in a first bin, which is dropped.
    topic_shares = np.bincount(arrays.topic + 1, outcome.times_scored)[1:] / scored_answers
    return Figures(
        students=students,
        bias=everyone.bias,
        rmse=everyone.rmse,
        mean_se=everyone.mean_se,
        coverage=everyone.coverage,
        correlation=correlation,
        mean_length=everyone.mean_length,
        sd_length=float(marks.length.std()),
        usual_lengths=(int(short), int(long)),
        mean_unscored=int(outcome.usage.asked.sum() - scored_answers) / students,
        success_rate=outcome.success_rate,
        max_exposure=int(times_asked.max()) / students,
        bank_usage=int(np.count_nonzero(times_asked)),
        bank_size=len(times_asked),
        correct_classification=everyone.correct_classification,
        forced_classification=everyone.forced_classification,
        mean_length_unforced=float(unforced.mean()) if any_unforced else None,
        sd_length_unforced=float(unforced.std()) if any_unforced else None,
        ended={why.value: float(share) for why, share in endings if share},
        topics=dict(zip(arrays.topics, topic_shares.tolist(), strict=True)),
        along_scale=_groups(cuts, outcome, group, centres),
    )


def _group_by_ability(truth: Floats) -> tuple[Ints, Floats]:
    """Each student's group, and the groups' centres. The thin tails join the end groups."""
    units = to_units(truth)
    low, high = np.percentile(units, [1, 99])
    width = _GROUP_WIDTH * max(np.ceil((high - low) / _GROUP_WIDTH / (_MOST_GROUPS - 1)), 1)
    multiples = np.arange(round(low / width), round(high / width) + 1)
    group = np.clip(np.rint(units / width) - multiples[0], 0, len(multiples) - 1)
    return group.astype(np.intp), multiples * width


def _groups(
    cuts: Floats, outcome: Outcome, group: Ints, centres: Floats
) -> tuple[AbilityGroup, ...]:
    """The figures of each group that has a student."""
    marks = outcome.result
    sizes = np.bincount(group, minlength=len(centres))

    def means(values: Floats | Ints | Bools) -> Floats:
        return np.bincount(group, values, len(centres)) / np.maximum(sizes, 1)

    error = marks.ability - outcome.truth
    true_grade = np.searchsorted(cuts, outcome.truth + ON_THE_CUT, "right")
    bias = span_to_units(means(error))
    rmse = span_to_units(np.sqrt(means(error**2)))
    mean_se = span_to_units(means(marks.se))
    coverage = means(np.abs(error) <= marks.se)
    mean_length = means(marks.length)
    correct = means(marks.decision == true_grade)
    forced = means(marks.forced)
    return tuple(
        AbilityGroup(
            ability=float(centres[n]),
            students=int(sizes[n]),
            bias=float(bias[n]),
            rmse=float(rmse[n]),
            mean_se=float(mean_se[n]),
            coverage=float(coverage[n]),
            mean_length=float(mean_length[n]),
            correct_classification=float(correct[n]) if len(cuts) else None,
            forced_classification=float(forced[n]) if len(cuts) else None,
        )
        for n in np.flatnonzero(sizes)
    )
