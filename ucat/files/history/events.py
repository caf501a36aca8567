"""What can happen in a sitting. A journal is a list of entries, each holding one event.

Choices count from 1 in the bank's order of the options, whatever order they were shown in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from ucat.records import Ended, Question, QuestionId, Role

# The bank's numbers of the options, from the top of the page down. Empty is the bank's own order.
Order = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Opened:
    """All that the sitting depends on, so that it resumes alike whatever has changed since."""

    sitting: str
    date: datetime
    name: str
    student: str = ""  # the ID, where there is a class
    class_name: str = ""
    test: str = ""
    purpose: str = ""
    device: str = ""  # a digest of the browser's cookie. A terminal has none
    site: str = ""
    bank_name: str
    sample: Mapping[QuestionId, str] = field(default_factory=dict)  # tells the bank from another
    seed: int
    design: Mapping[str, Any]  # under the settings' documented keys
    rules: Mapping[str, Any]
    design_line: str  # for people who read the history
    seconds_allowed: float | None = None  # with the student's extra time
    start: float | None = None  # the student's own starting point, in units
    avoid: tuple[QuestionId, ...] = ()  # asked only when no other is left
    withheld: tuple[QuestionId, ...] = ()  # never asked: they are kept for other tests
    # How often questions had been used, for exposure control and pretesting.
    earlier_sittings: int = 0
    times_asked: Mapping[QuestionId, int] = field(default_factory=dict)
    times_passed_over: Mapping[QuestionId, int] = field(default_factory=dict)
    # The figures that a recalibration could change under the sitting.
    difficulties: Mapping[QuestionId, float]
    thresholds: Mapping[QuestionId, tuple[float, ...]] = field(default_factory=dict)
    errors: Mapping[QuestionId, float] = field(default_factory=dict)  # of measured difficulties
    guessing: float = 1.0  # the bank's share


@dataclass(frozen=True, kw_only=True)
class Answered:
    question: Question  # as it was asked: the bank may change or lose it
    role: Role
    order: Order = ()
    choice: int
    typed: str = ""
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Changed:
    """An answer was changed in review."""

    question: QuestionId
    choice: int
    typed: str = ""


@dataclass(frozen=True)
class ReviewEnded:
    pass


@dataclass(frozen=True, kw_only=True)
class Resumed:
    """The student came back after an interruption."""

    date: datetime
    device: str = ""  # as in the opening


@dataclass(frozen=True, kw_only=True)
class Mended:
    """The journal was found damaged, and the supervisor let the sitting go on."""

    lost: int  # entries, as far as can be told


@dataclass(frozen=True)
class Paused:
    """The supervisor holds the sitting, until it is cleared."""


@dataclass(frozen=True, kw_only=True)
class Cleared:
    """The supervisor lets the sitting go on, and accepts this many answers as honest."""

    answers: int


@dataclass(frozen=True, kw_only=True)
class TimeAdded:
    seconds: float


@dataclass(frozen=True)
class TimeNoted:
    """Nothing happened, but the entry keeps the time used."""


@dataclass(frozen=True, kw_only=True)
class Renamed:
    name: str


@dataclass(frozen=True, kw_only=True)
class Stopped:
    reason: Ended


@dataclass(frozen=True)
class Filing:
    """The sitting is about to be appended to the history, so it may be there already."""


Event = (
    Opened
    | Answered
    | Changed
    | ReviewEnded
    | Resumed
    | Mended
    | Paused
    | Cleared
    | TimeAdded
    | TimeNoted
    | Renamed
    | Stopped
    | Filing
)


@dataclass(frozen=True, kw_only=True)
class Pending:
    """The question that waits for an answer."""

    question: QuestionId
    role: Role
    order: Order = ()


@dataclass(frozen=True, kw_only=True)
class Entry:
    number: int  # from 0, which is the opening
    seconds_used: float
    date: datetime | None = None  # format 1 has none
    event: Event
    next: Pending | Ended  # stored, so that no later engine or bank can ask something else


def opening_of(entries: Sequence[Entry]) -> Opened:
    opened = entries[0].event
    assert isinstance(opened, Opened)
    return opened


def name_in(entries: Sequence[Entry]) -> str:
    for entry in reversed(entries):
        if isinstance(entry.event, Opened | Renamed):
            return entry.event.name
    return ""


def devices_in(entries: Sequence[Entry]) -> list[str]:
    """Where the sitting began, and then where it was each time that the student came back."""
    return [each.event.device for each in entries if isinstance(each.event, Opened | Resumed)]


def questions_asked(entries: Sequence[Entry]) -> list[Question]:
    return [entry.event.question for entry in entries if isinstance(entry.event, Answered)]


def without_past(question: Question) -> Question:
    """The question as a journal keeps it: without its earlier difficulties and wordings."""
    return replace(question, range=None, earlier=(), was=())
