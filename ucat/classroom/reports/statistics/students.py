"""A report's sittings as they stand, a column at a time. Each is worked out when first used."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import overload

import numpy as np

from ucat.classroom.course.plan.classes import Roster
from ucat.classroom.reports.scope import StudentKey
from ucat.classroom.reports.statistics.analysis import ClassAnalysis
from ucat.classroom.reports.statistics.growth import (
    Careers,
    Growth,
    Growths,
    are_complete,
    are_practice,
)
from ucat.classroom.reports.statistics.sitting_flags import Conduct, conduct_of
from ucat.classroom.results.names import shown_names
from ucat.files.history.coded import Coded, Measures
from ucat.measurement.models import Bools, Floats, Ints
from ucat.records import Answer, Ended, Measure, Role, Sitting


class SittingRows(Sequence["SittingRow"]):
    """In the order of `Results.sittings`. What goes over them all should use the columns."""

    def __init__(
        self,
        analysis: ClassAnalysis,
        *,
        roster: Roster,
        careers: Careers,
        in_careers: Ints,
        doubted: Callable[[], Bools],
    ) -> None:
        """`doubted` finds the questions whose key looks wrong, which takes a while."""
        self.columns = analysis.standing  # under today's key
        self.careers = careers  # of the students here, with their other tests too
        self.in_careers = in_careers  # each sitting's index there
        self._analysis, self._roster, self._doubted = analysis, roster, doubted

    @cached_property
    def student(self) -> Coded[StudentKey]:
        return self.careers.student.take(self.in_careers)

    @cached_property
    def name(self) -> Coded[str]:
        """As shown, which tells namesakes apart."""
        return shown_names(self._roster, self.columns)

    @cached_property
    def measure(self) -> Measures:
        return self.columns.measures("latest")

    @cached_property
    def percent(self) -> Floats:
        return self.columns.latest_percents()

    @cached_property
    def length(self) -> Ints:
        return self.total(lambda _: 1)

    def total(self, value: Callable[[Answer], int]) -> Ints:
        """Over each sitting's scored answers."""
        answers = self.columns.tuples("answers")
        values = [value(a) if a.role is Role.SCORED else 0 for a in answers.entries.values]
        running = np.zeros(len(answers.entries) + 1, np.int32)
        np.cumsum(np.array(values, np.int32)[answers.entries.codes], out=running[1:])
        return np.diff(running[answers.edges]).astype(np.intp)

    @cached_property
    def seconds(self) -> Floats:
        times = self.columns.tuples("seconds")
        whose = np.repeat(np.arange(len(self)), times.lengths)
        totals = np.bincount(whose, times.entries.array(float), len(self))
        return np.where(times.lengths > 0, totals, np.nan)

    @cached_property
    def practice(self) -> Bools:
        """The student saw the right answer after each question."""
        return are_practice(self.columns)

    @cached_property
    def complete(self) -> Bools:
        return are_complete(self.columns)

    @cached_property
    def has_mark(self) -> Bools:
        return self.complete & ~self.practice

    @cached_property
    def left_out(self) -> Bools:
        return self.columns.column("left_out").where(bool)

    @cached_property
    def unfinished(self) -> Bools:
        return self.columns.column("ended").where(lambda ended: ended is Ended.UNFINISHED)

    @cached_property
    def rescored(self) -> Bools:
        """Today's key marks one of its answers differently."""
        results = self._analysis.results
        return results.holding(results.answers.rescored)

    @cached_property
    def in_journal(self) -> Bools:
        return self.columns.column("id").where(self._analysis.results.in_journals.__contains__)

    @cached_property
    def growth(self) -> Growths:
        return self.careers.growths(self.careers.before[self.in_careers], self.in_careers)

    @cached_property
    def conduct(self) -> Conduct:
        return conduct_of(self._analysis, self._doubted())

    def at(self, indices: Ints) -> list["SittingRow"]:
        return list(map(SittingRow, repeat(self), indices.tolist()))

    def __len__(self) -> int:
        return len(self.in_careers)

    def __iter__(self) -> Iterator["SittingRow"]:
        return map(SittingRow, repeat(self), range(len(self)))

    @overload
    def __getitem__(self, index: int) -> "SittingRow": ...
    @overload
    def __getitem__(self, index: slice) -> list["SittingRow"]: ...
    def __getitem__(self, index: int | slice) -> "SittingRow | list[SittingRow]":
        if isinstance(index, slice):
            return self.at(np.arange(len(self))[index])
        return SittingRow(self, range(len(self))[index])


@dataclass(slots=True)
class SittingRow:
    """One sitting's entries in the columns. NaN there is None here."""

    rows: SittingRows
    index: int

    @property
    def sitting(self) -> Sitting:
        return self.rows.columns[self.index]

    @property
    def id(self) -> str:
        return str(self.rows.columns.column("id")[self.index])

    @property
    def student(self) -> StudentKey:
        return self.rows.student[self.index]

    @property
    def name(self) -> str:
        return self.rows.name[self.index]

    @property
    def measure(self) -> Measure | None:
        return self.rows.measure[self.index]

    @property
    def percent(self) -> float | None:
        return self._figure(self.rows.percent)

    @property
    def length(self) -> int:
        return int(self.rows.length[self.index])

    @property
    def seconds(self) -> float | None:
        return self._figure(self.rows.seconds)

    @property
    def practice(self) -> bool:
        return bool(self.rows.practice[self.index])

    @property
    def rescored(self) -> bool:
        return bool(self.rows.rescored[self.index])

    @property
    def in_journal(self) -> bool:
        return bool(self.rows.in_journal[self.index])

    @property
    def growth(self) -> Growth | None:
        return self.rows.growth[self.index]

    @property
    def infit(self) -> float | None:
        return self._figure(self.rows.conduct.infit)

    @property
    def outfit(self) -> float | None:
        return self._figure(self.rows.conduct.outfit)

    @property
    def cusum(self) -> float | None:
        return self._figure(self.rows.conduct.cusum)

    @property
    def flags(self) -> dict[str, str]:
        return self.rows.conduct.flags.get(self.index, {})

    def _figure(self, column: Floats) -> float | None:
        value: float = column.item(self.index)
        return value if math.isfinite(value) else None
