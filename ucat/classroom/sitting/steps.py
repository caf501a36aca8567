"""What a student has before them. A front end draws one of these, and passes on what they do.

A step holds only what the student may see. Options and answers count from 1, as they are shown.
Texts hold their LaTeX: show them through `formulas.readable` or `formulas.as_html`.
"""

from dataclasses import dataclass

from ucat.errors import UcatError
from ucat.records import Kind, Picture, QuestionId


class StaleStep(UcatError):
    """A submission for a step that is over: repeated, from an old page, or after the time limit."""

    def __init__(self) -> None:
        super().__init__("The test has moved on.")


class NoSuchChoice(UcatError):
    """The step stays. The message tells the student what to give instead."""

    def __init__(self, message: str = "That isn't one of the numbers.") -> None:
        super().__init__(message)


@dataclass(frozen=True, kw_only=True)
class ShownPassage:
    text: str
    picture: Picture | None = None


@dataclass(frozen=True, kw_only=True)
class ShownQuestion:
    id: QuestionId
    text: str
    options: tuple[str, ...]  # none if the answer is typed
    kind: Kind = Kind.CHOICE
    unit: str = ""  # stands after the field for a number
    passage: ShownPassage | None = None
    picture: Picture | None = None  # `LiveSitting.picture` has its bytes

    @property
    def is_typed(self) -> bool:
        return self.kind is not Kind.CHOICE

    @property
    def pictures(self) -> list[Picture]:
        both = (self.passage.picture if self.passage else None, self.picture)
        return [picture for picture in both if picture]

    @property
    def prompt(self) -> str:
        """What to type."""
        if self.kind is Kind.NUMBER:
            return f"Type a number, in {self.unit}" if self.unit else "Type a number"
        return "Type your answer"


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
    """Submit an option, or the text that was typed."""

    question: ShownQuestion
    debug: str = ""


@dataclass(frozen=True, kw_only=True)
class Feedback(_Step):
    """After an answer in practice. Submit nothing, to go on."""

    question: ShownQuestion
    chosen: int  # this and the next are 0 if the answer was typed
    best: int
    typed: str = ""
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
    """One answer, opened from the review. Submit another, or nothing to leave it as it is."""

    number: int
    question: ShownQuestion
    chosen: int  # 0 if the answer was typed
    typed: str = ""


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
