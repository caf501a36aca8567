"""What a recalibration would change, in units."""

from dataclasses import dataclass
from statistics import fmean

from ucat.classroom.recalibration.evidence import LeftOut
from ucat.measurement.calibration.calibrate import Method
from ucat.records import Bank, Measure, Question, Sitting
from ucat.units import whole

# Measures are stored to four decimals, so a rerun can differ by less than this.
DUST = 1e-3


@dataclass(frozen=True, slots=True)
class QuestionChange:
    old: Question
    new: Question  # as it will be written, in whole units
    after: float
    se: float
    answers: int

    @property
    def move(self) -> float:
        return self.new.difficulty - self.old.difficulty


@dataclass(frozen=True, slots=True)
class SittingChange:
    sitting: Sitting
    before: float | None
    after: Measure

    @property
    def move(self) -> int | None:
        """As people see it: between the rounded figures."""
        return None if self.before is None else whole(self.after.ability) - whole(self.before)

    @property
    def is_new(self) -> bool:
        return not same_measure(self.sitting.revised, self.after)


@dataclass(frozen=True)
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
    memo: bytes = b""

    @property
    def changes_anything(self) -> bool:
        return self.new != self.old or any(change.is_new for change in self.sittings)

    @property
    def means(self) -> tuple[float, float] | tuple[None, None]:
        """Mean ability before and after, over the sittings that had a measure."""
        pairs = [(c.before, c.after.ability) for c in self.sittings if c.before is not None]
        return (fmean(p[0] for p in pairs), fmean(p[1] for p in pairs)) if pairs else (None, None)


def same_measure(one: Measure | None, other: Measure) -> bool:
    if one is None or one.bound != other.bound:
        return False
    return abs(one.ability - other.ability) < DUST and abs(one.se - other.se) < DUST
