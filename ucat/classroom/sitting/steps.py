"""What a student has before them. A front end draws one of these, and passes on what they do.

A step holds only what the student may see. Options and answers count from 1, as they are shown.
"""

from dataclasses import dataclass

from ucat.errors import UcatError
from ucat.records import QuestionId


class StaleStep(UcatError):
    """A submission for a step that is over: repeated, from an old page, or after the time limit."""

    def __init__(self) -> None:
        super().__init__("The test has moved on.")


class NoSuchChoice(UcatError):
    def __init__(self) -> None:
        super().__init__("That isn't one of the numbers.")


@dataclass(frozen=True, kw_only=True)
class ShownQuestion:
    id: QuestionId
    text: str
    options: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _Step:
    # Goes back with each submission. It follows from the journal, so it outlasts a restart.
    id: str
    heading: str = ""


@dataclass(frozen=True, kw_only=True)
class Instructions(_Step):
    """Submit nothing, to go on."""

    lead: str
    paragraphs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Asking(_Step):
    """Submit an option."""

    question: ShownQuestion
    debug: str = ""


@dataclass(frozen=True, kw_only=True)
class Feedback(_Step):
    """After an answer in practice. Submit nothing, to go on."""

    question: ShownQuestion
    chosen: int
    best: int
    paragraphs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ReviewRow:
    question: str
    chosen: str


@dataclass(frozen=True, kw_only=True)
class Review(_Step):
    """Submit an answer's number to open it, or nothing to finish."""

    rows: tuple[ReviewRow, ...]
    last_opened: int | None = None


@dataclass(frozen=True, kw_only=True)
class Changing(_Step):
    """One answer, opened from the review. Submit an option, or nothing to leave it as it is."""

    number: int
    question: ShownQuestion
    chosen: int


@dataclass(frozen=True, kw_only=True)
class Notice(_Step):
    """Submit nothing, to go on."""

    lead: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Waiting(_Step):
    """Only the supervisor can move it on."""

    lead: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Finished(_Step):
    lead: str
    paragraphs: tuple[str, ...]


Step = Instructions | Asking | Feedback | Review | Changing | Notice | Waiting | Finished
Timed = Asking | Review | Changing  # reading and waiting cost no time
