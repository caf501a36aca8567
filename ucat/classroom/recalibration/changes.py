"""What a recalibration would change, in units."""

from dataclasses import dataclass
from statistics import fmean

from ucat.classroom.recalibration.left_out import LeftOut
from ucat.measurement.calibration.methods import Method
from ucat.records import Bank, Measure, Question, Sitting
from ucat.units import whole

# Measures are stored to four decimals, so a rerun can differ by less than this.
STORED_PRECISION = 1e-3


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
    sitting: Sitting
    before: float | None  # the ability that stands, under today's keys
    after: Measure

    @property
    def move(self) -> int | None:
        """As people see it: between the rounded figures."""
        return None if self.before is None else whole(self.after.ability) - whole(self.before)

    @property
    def is_new(self) -> bool:
        return not same_measure(self.sitting.revised, self.after)


@dataclass(frozen=True, kw_only=True)
class Preview:
    """If the fit didn't converge, it holds no changes."""

    method: Method
    converged: bool
    old: Bank
    new: Bank
    questions: tuple[QuestionChange, ...] = ()
    sittings: tuple[SittingChange, ...] = ()
    answers: int = 0
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()
    memo: bytes = b""  # the baselines, to be saved beside the history

    @property
    def changes_anything(self) -> bool:
        return self.new != self.old or any(change.is_new for change in self.sittings)

    @property
    def means(self) -> tuple[float, float] | tuple[None, None]:
        """Mean ability before and after, over the sittings that had a measure."""
        before = [change.before for change in self.sittings if change.before is not None]
        after = [change.after.ability for change in self.sittings if change.before is not None]
        if not before:
            return None, None
        return fmean(before), fmean(after)


def same_measure(one: Measure | None, other: Measure | None) -> bool:
    if one is None or other is None or one.bound != other.bound:
        return False
    return max(abs(one.ability - other.ability), abs(one.se - other.se)) < STORED_PRECISION
