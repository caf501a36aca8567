"""What a recalibration would change, in units."""

from dataclasses import dataclass, field
from enum import StrEnum
from statistics import fmean

from ucat.classroom.recalibration.left_out import LeftOut
from ucat.classroom.recalibration.memo import ModelMemo
from ucat.measurement.calibration.banks import own_model
from ucat.measurement.calibration.methods import Method, Model
from ucat.measurement.calibration.validation import Comparison
from ucat.records import Bank, Measure, Question, RevisedModel, Sitting
from ucat.units import whole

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
    """The new measure, percent and decision belong together: a sitting gets all, or none."""

    sitting: Sitting
    name: str  # as shown, which tells namesakes apart
    before: float | None  # the ability that stands, under today's keys
    held: float  # what stands for that in the mean: see `holding`
    after: Measure
    percent: float | None
    decision: str
    forced: bool
    model: RevisedModel
    kept: float | None  # the ability found last time, if the teacher kept the old mark instead

    @property
    def move(self) -> int | None:
        """As people see it: between the rounded figures."""
        return None if self.before is None else whole(self.after.ability) - whole(self.before)

    @property
    def changes_grade(self) -> bool:
        return self.decision != self.sitting.decision

    @property
    def is_new(self) -> bool:
        if self.changes_grade:
            return self.kept is None or abs(self.kept - self.after.ability) >= STORED_PRECISION
        sitting = self.sitting
        return not same_measure(sitting.revised, self.after) or sitting.revised_model != self.model


@dataclass(frozen=True, kw_only=True)
class Preview:
    """If the fit didn't converge, it holds no changes."""

    method: Method
    model: Model
    converged: bool
    old: Bank
    new: Bank
    questions: tuple[QuestionChange, ...] = ()
    sittings: tuple[SittingChange, ...] = ()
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
        return self.new != self.old or any(change.is_new for change in self.sittings)

    @property
    def redefines_difficulty(self) -> bool:
        """Beside a floor of its own, a difficulty is no longer the point of an even chance."""
        return self.model.has_own_floors != own_model(self.old).has_own_floors

    @property
    def regraded(self) -> list[SittingChange]:
        return [change for change in self.sittings if change.changes_grade]

    @property
    def means(self) -> tuple[float, float] | tuple[None, None]:
        """Mean ability before and after, over the sittings that had a measure."""
        pairs = [
            (change.held, change.after.ability)
            for change in self.sittings
            if change.before is not None
        ]
        if not pairs:
            return None, None
        before, after = zip(*pairs, strict=True)
        return fmean(before), fmean(after)


def same_measure(one: Measure | None, other: Measure | None) -> bool:
    if one is None or other is None or one.bound != other.bound:
        return False
    return max(abs(one.ability - other.ability), abs(one.se - other.se)) < STORED_PRECISION
