"""How students have moved from one sitting to the next. Practice never counts."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.course.settings.recorded import allows_for_guessing, rules_of
from ucat.classroom.reports.analysis import rank_in_time
from ucat.classroom.reports.scope import Scope, StudentKey
from ucat.classroom.results.load import is_analysed
from ucat.records import Sitting

Careers = dict[StudentKey, list[Sitting]]  # each student's sittings that have a mark, oldest first


@dataclass(frozen=True, slots=True)
class Growth:
    """In units, since the same student's sitting before."""

    size: float
    se: float
    rough: bool  # one of the two measures is only a bound

    @property
    def clear(self) -> bool:
        return abs(self.size) > 2 * self.se


def is_practice(sitting: Sitting) -> bool:
    return sitting.purpose == Purpose.PRACTICE or rules_of(sitting).practice


def is_complete(sitting: Sitting) -> bool:
    return is_analysed(sitting) and not sitting.incomplete and sitting.latest is not None


def has_mark(sitting: Sitting) -> bool:
    return is_complete(sitting) and not is_practice(sitting)


def in_time_order(sittings: Sequence[Sitting]) -> list[Sitting]:
    return [sittings[index] for index in np.argsort(rank_in_time(sittings), kind="stable").tolist()]


def careers_of(scope: Scope, sittings: Sequence[Sitting]) -> Careers:
    careers = defaultdict(list)
    for sitting in in_time_order(sittings):
        if has_mark(sitting) and any(key := scope.key_of(sitting)):
            careers[key].append(sitting)
    return dict(careers)


def growth_between(earlier: Sitting, later: Sitting) -> Growth | None:
    """None across a change of model, until a recalibration has put both under one."""
    before, now = earlier.latest, later.latest
    if before is None or now is None or allows_for_guessing(earlier) != allows_for_guessing(later):
        return None
    return Growth(
        size=now.ability - before.ability,
        se=math.hypot(before.se, now.se),
        rough=bool(before.bound or now.bound),
    )


def last_time(career: Sequence[Sitting], sitting: Sitting) -> Sitting | None:
    """The sitting before this one, passing over other attempts at the same named test."""
    found = None
    for each in career:
        if each.id == sitting.id:
            return found
        if not sitting.test or each.test != sitting.test:
            found = each
    return None


def mean_growth(growths: Sequence[Growth]) -> Growth:
    return Growth(
        size=fmean(growth.size for growth in growths),
        se=math.hypot(*(growth.se for growth in growths)) / len(growths),
        rough=any(growth.rough for growth in growths),
    )
