"""How students have moved from one sitting to the next. Practice never counts."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.course.settings.recorded import rules_of
from ucat.classroom.reports.scope import StudentKey
from ucat.classroom.reports.statistics.analysis import rank_in_time
from ucat.classroom.results.load import is_analysed
from ucat.classroom.results.remeasuring import allowing_for_guessing
from ucat.files.history.coded import Coded
from ucat.files.history.columns import SittingColumns
from ucat.measurement.models import Bools, Floats, Ints
from ucat.records import Sitting

NONE = -1  # in place of a sitting's index


@dataclass(frozen=True, slots=True)
class Growth:
    """In units, since the same student's sitting before."""

    size: float
    se: float
    rough: bool  # one of the two measures is only a bound

    @property
    def clear(self) -> bool:
        return abs(self.size) > 2 * self.se


@dataclass(frozen=True, kw_only=True)
class Growths:
    """The same for many sittings. NaN where there is none."""

    size: Floats
    se: Floats
    rough: Bools

    def __getitem__(self, index: int) -> Growth | None:
        if math.isnan(size := self.size.item(index)):
            return None
        return Growth(size, self.se.item(index), self.rough.item(index))

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.size)

    @property
    def clear(self) -> Bools:
        return np.abs(self.size) > 2 * self.se

    def mean(self) -> Growth:
        """Of those that there are."""
        known = self.known
        return Growth(
            size=fmean(self.size[known].tolist()),
            se=math.hypot(*self.se[known].tolist()) / int(known.sum()),
            rough=bool(self.rough[known].any()),
        )


def are_practice(sittings: SittingColumns) -> Bools:
    def is_practice(sitting: Sitting) -> bool:
        return sitting.purpose == Purpose.PRACTICE or rules_of(sitting).practice

    return sittings.alike("purpose", "design", "design_data", "rules_data").where(is_practice)


def are_complete(sittings: SittingColumns) -> Bools:
    """Analyses use them, and they have a measure with enough behind it."""
    analysed = sittings.alike("left_out", "ended").where(is_analysed)
    return analysed & ~sittings.column("incomplete").where(bool) & sittings.measures("latest").known


class Careers:
    """Each student's sittings that have a mark, oldest first. Indices are into `sittings`."""

    def __init__(self, sittings: SittingColumns, student: Coded[StudentKey]) -> None:
        self.sittings, self.student = sittings, student
        self.time_rank = rank_in_time(sittings)
        self._measures = sittings.measures("latest")
        self._bound = self._measures.bound.where(bool)
        has_mark = are_complete(sittings) & ~are_practice(sittings) & student.where(any)
        order = np.lexsort((self.time_rank, student.codes))
        self._order = order[has_mark[order]]  # the careers, end to end
        self._whose = student.codes[self._order]

    def of(self, index: int) -> list[int]:
        """The career of the student whose sitting this is."""
        code = self.student.codes[index]
        first, end = self._whose.searchsorted(code), self._whose.searchsorted(code, "right")
        career: list[int] = self._order[first:end].tolist()
        return career

    @cached_property
    def before(self) -> Ints:
        """For each sitting, the one before it in its career."""
        return self._before(np.arange(len(self._order)))

    @cached_property
    def last_time(self) -> Ints:
        """The same, passing over other attempts at the same named test."""
        tests, places = self.sittings.column("test"), np.arange(len(self._order))
        test = tests.codes[self._order]
        is_retake = tests.where(bool)[self._order] & (test == np.roll(test, 1))
        return self._before(np.maximum.accumulate(np.where(is_retake, 0, places)))

    def _before(self, places: Ints) -> Ints:
        """For each entry of the careers, the sitting before that at its place, if it is theirs."""
        found = np.full(len(self.sittings), NONE)
        is_theirs = (places > 0) & (self._whose[places - 1] == self._whose)
        found[self._order[is_theirs]] = self._order[places[is_theirs] - 1]
        return found

    def growths(self, earlier: Ints, later: Ints) -> Growths:
        """None across a change of model, until a recalibration has put both under one."""
        ability, se = self._measures.ability, self._measures.se
        comparable = (earlier != NONE) & (self._guessing[earlier] == self._guessing[later])
        return Growths(
            size=np.where(comparable, ability[later] - ability[earlier], np.nan),
            se=np.where(comparable, np.hypot(se[earlier], se[later]), np.nan),
            rough=self._bound[earlier] | self._bound[later],
        )

    def growth(self, earlier: int, later: int) -> Growth | None:
        return self.growths(np.array([earlier]), np.array([later]))[0]

    @cached_property
    def _guessing(self) -> Bools:
        return allowing_for_guessing(self.sittings)
