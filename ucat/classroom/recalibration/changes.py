"""What a recalibration would change, in units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import cast

import numpy as np

from ucat.classroom.recalibration.left_out import LeftOut
from ucat.classroom.recalibration.memo import ModelMemo
from ucat.files.history.coded import Coded, Measures
from ucat.files.history.columns import SittingColumns
from ucat.measurement.calibration.banks import own_model
from ucat.measurement.calibration.methods import Method, Model
from ucat.measurement.calibration.validation import Comparison
from ucat.measurement.models import Bools, Floats, Ints, finite_or_none
from ucat.records import Bank, Measure, Question, RevisedModel, Sitting
from ucat.units import wholes

# Measures are stored to four decimals, so a rerun can differ by less than this.
STORED_PRECISION = 1e-3


class Held(StrEnum):
    """What stayed where it was."""

    MEAN_ABILITY = "mean ability"
    MEAN_ON_MEASURED = "mean ability on the measured questions"
    MEASURED_QUESTIONS = "the measured questions"
    MEAN_DIFFICULTY = "mean difficulty"


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionChange:
    old: Question
    new: Question  # as it will be written, in whole units
    after: float  # the difficulty, unrounded
    se: float
    answers: int

    @property
    def move(self) -> float:
        return self.new.difficulty - self.old.difficulty


@dataclass(frozen=True, slots=True, kw_only=True)
class SittingChange:
    """A row of `SittingChanges`, to show."""

    sitting: Sitting
    name: str
    before: float | None
    after: Measure
    move: int | None
    percent: float | None
    decision: str


@dataclass(frozen=True, eq=False, kw_only=True)
class SittingChanges:
    """An entry for each sitting that is measured again. A figure that it lacks is NaN.

    The new measure, percent and decision belong together: a sitting gets all, or none.
    """

    recorded: SittingColumns
    names: Sequence[str]  # as shown, which tells namesakes apart
    before: Floats  # the ability that stands, under today's keys
    held: Floats  # what stands for that in the mean: see `holding`
    after: Measures
    percent: Floats
    decision: Coded[str]
    forced: Bools
    model: RevisedModel
    kept: Floats  # the ability found last time, if the teacher kept the old mark instead

    @classmethod
    def none(cls) -> "SittingChanges":
        return cls(
            recorded=SittingColumns.of([]),
            names=(),
            before=np.zeros(0),
            held=np.zeros(0),
            after=Measures.of([]),
            percent=np.zeros(0),
            decision=Coded.of([]),
            forced=np.zeros(0, dtype=bool),
            model=RevisedModel.OWN,
            kept=np.zeros(0),
        )

    @cached_property
    def move(self) -> Floats:
        """As people see it: between the rounded figures."""
        return wholes(self.after.ability) - wholes(self.before)

    @cached_property
    def changes_grade(self) -> Bools:
        return differ(self.decision, self.recorded.column("decision"))

    @cached_property
    def is_new(self) -> Bools:
        as_kept = np.abs(self.kept - self.after.ability) < STORED_PRECISION
        as_recorded = same_measures(self.recorded.measures("revised"), self.after)
        as_recorded &= self.recorded.column("revised_model").where(self.model.__eq__)
        return ~np.where(self.changes_grade, as_kept, as_recorded)

    @cached_property
    def rows(self) -> list[SittingChange]:
        return self.at(np.arange(len(self)))

    def at(self, rows: Ints) -> list[SittingChange]:
        before, move, percent = (
            finite_or_none(column[rows]) for column in (self.before, self.move, self.percent)
        )
        sittings, after = self.recorded.at(rows), self.after.take(rows).tolist()
        return [
            SittingChange(
                sitting=sittings[n],
                name=self.names[row],
                before=before[n],
                after=cast(Measure, after[n]),
                move=None if move[n] is None else int(self.move[row]),
                percent=percent[n],
                decision=self.decision[row],
            )
            for n, row in enumerate(rows.tolist())
        ]

    def __len__(self) -> int:
        return len(self.recorded)

    def __getitem__(self, row: int) -> SittingChange:
        return self.rows[row]

    def __iter__(self) -> Iterator[SittingChange]:
        return iter(self.rows)


@dataclass(frozen=True, kw_only=True)
class Preview:
    """If the fit didn't converge, it holds no changes."""

    method: Method
    model: Model
    converged: bool
    old: Bank
    new: Bank
    questions: tuple[QuestionChange, ...] = ()
    sittings: SittingChanges = field(default_factory=SittingChanges.none)
    answers: int = 0
    held: Held = Held.MEAN_ABILITY
    held_on: int = 0  # how many measured questions that rests on
    converted: bool = False  # older measures were made to allow for guessing, and then held
    comparison: Comparison | None = None  # of a richer model with the usual one
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()
    # To be saved beside the history.
    history_id: str = ""
    discards: str = ""  # the note that says so, if saving would undo other answers' work
    memo: bytes = b""  # the baselines
    model_memo: ModelMemo = field(default_factory=ModelMemo)

    @property
    def changes_anything(self) -> bool:
        """Without re-marking."""
        return self.new != self.old or bool(self.sittings.is_new.any())

    @property
    def redefines_difficulty(self) -> bool:
        """Beside a floor of its own, a difficulty is no longer the point of an even chance."""
        return self.model.has_own_floors != own_model(self.old).has_own_floors

    @cached_property
    def regraded(self) -> list[SittingChange]:
        return self.sittings.at(np.flatnonzero(self.sittings.changes_grade))

    @property
    def means(self) -> tuple[float, float] | tuple[None, None]:
        """Mean ability before and after, over the sittings that had a measure."""
        changes = self.sittings
        had_one = ~np.isnan(changes.before)
        if not had_one.any():
            return None, None
        return float(changes.held[had_one].mean()), float(changes.after.ability[had_one].mean())


def same_measures(one: Measures, other: Measures) -> Bools:
    """False where either is missing."""
    gap = np.maximum(np.abs(one.ability - other.ability), np.abs(one.se - other.se))
    return (gap < STORED_PRECISION) & ~differ(one.bound, other.bound)


def differ(one: Coded[str], other: Coded[str]) -> Bools:
    first, second = np.split(Coded.joined([one, other]).merged().codes, 2)
    different: Bools = first != second
    return different
