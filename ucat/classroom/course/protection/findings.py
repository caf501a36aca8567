"""What can be amiss with a course's files, in words for the supervisor."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path


class Amiss(Enum):
    CHANGED = auto()  # a sealed file, or a seal, isn't as ucat left it
    JOURNAL = auto()  # an unfinished sitting's journal is damaged or gone
    READABLE = auto()  # a plain file among encrypted ones, which anyone could have written
    RENAMED = auto()  # the results are under the bank's old name
    REPLACED = auto()  # the results are of other questions


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The two ways on, where there are files that may or may not belong to the bank."""

    keep: str
    set_aside: str


_CHOICES = {
    Amiss.READABLE: Choice(keep="It is mine: encrypt it, and use it", set_aside="Set it aside"),
    Amiss.RENAMED: Choice(keep="Carry on with them", set_aside="Start afresh"),
    Amiss.REPLACED: Choice(
        keep="It is the same bank, reworded: carry on with its results",
        set_aside="It is a new bank: set the old results aside",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Finding:
    amiss: Amiss
    path: Path
    what: str  # whole sentences, with no student's name: they go on record
    student: str = ""
    stops_all: bool = True  # or else at most this student's sitting

    @property
    def choice(self) -> Choice | None:
        """None where the only way on is with the files as they are."""
        return _CHOICES.get(self.amiss)

    def __str__(self) -> str:
        return about(self.student, self.what)


def about(student: str, what: str) -> str:
    return f"{student}: {what}" if student else what
