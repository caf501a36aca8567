"""What a bank and a history hold.

Abilities and difficulties are in units. Keys and choices count from 1.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from ucat.units import AVERAGE, whole

# Whole numbers, except that the original let a teacher slip question 2.5 between 2 and 3.
QuestionId = int | float

MIN_OPTIONS, MAX_OPTIONS = 2, 9
MIN_DIFFICULTY, MAX_DIFFICULTY = 1, 2000
MAX_ACCEPTED = 50  # answers to one typed question
MAX_QUESTIONS = 100_000
MAX_SITTINGS = 1_000_000
LETTERS = "ABCDEFGHI"
_SITE_LINE = re.compile(r"^Site: *(\S.*)$", re.M | re.I)


@dataclass(frozen=True, slots=True)
class Earlier:
    """A difficulty that a recalibration replaced. One that a teacher typed has no range."""

    difficulty: float
    range: tuple[float, float] | None = None

    @property
    def is_typed(self) -> bool:
        """Whether a person wrote it: it has no range, or is off the centre of its range."""
        if self.range is None:
            return True
        low, high = self.range
        # The original rounded a value and its range's ends one by one.
        tolerance = 0.5 if self.difficulty == whole(self.difficulty) else 1e-6
        return abs(self.difficulty - (low + high) / 2) > tolerance


class Kind(StrEnum):
    """How a question is answered."""

    CHOICE = "choice"
    NUMBER = "number"
    TEXT = "text"


@dataclass(frozen=True, slots=True)
class Accepted:
    """A right answer to a typed question, as the teacher wrote it."""

    text: str
    tolerance: str = ""  # each way from a number: "0.05", or "2%" of it


@dataclass(frozen=True, slots=True)
class Picture:
    name: str  # of its file, in the bank's zip of pictures
    description: str = ""  # for those who can't see it
    # Only while it is on its way into a bank or out of one.
    data: bytes | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Passage:
    """What several questions are about. A bank holds one of each name."""

    name: str
    text: str
    picture: Picture | None = None


@dataclass(frozen=True, slots=True)
class Question:
    """A typed question has no options. Its key is 0, and so is that of a draft."""

    id: QuestionId
    text: str
    options: tuple[str, ...]
    key: int
    difficulty: float = AVERAGE
    range: tuple[float, float] | None = None  # one standard error each way, once recalibrated
    earlier: tuple[Earlier, ...] = ()  # the rest of the difficulty line, newest first
    topic: str = ""
    explanation: str = ""
    pretest: bool = False  # asked unnoticed, never scored
    retired: bool = False  # never asked; stays so that its identifier and answers do
    was: tuple[str, ...] = ()  # fingerprints of wordings that differed only by a typo
    a: float = 1.0  # 2PL slope, per logit
    c: float = 0.0  # 3PL floor
    guess: float | None = None  # the 1PL-AG's d, in logits
    omega: float = 0.0  # the 1PL-AG's weight of ability in guessing
    scores: tuple[int, ...] = ()  # partial credit: each option's score, covering 0 to the top
    steps: tuple[float, ...] = ()  # its thresholds as offsets from `difficulty`; () is all 0
    scale: str = ""  # questions that name the same rating scale share their steps
    kind: Kind = Kind.CHOICE
    accepted: tuple[Accepted, ...] = ()
    unit: str = ""  # of a number
    passage: Passage | None = None
    picture: Picture | None = None

    @property
    def is_typed(self) -> bool:
        return self.kind is not Kind.CHOICE

    @property
    def is_draft(self) -> bool:
        """It has no right answer yet, so it is never asked."""
        return not self.key and not self.accepted

    @property
    def in_use(self) -> bool:
        return not self.retired and not self.is_draft

    @property
    def pictures(self) -> list[Picture]:
        """Its passage's, then its own."""
        both = (self.passage.picture if self.passage else None, self.picture)
        return [picture for picture in both if picture]

    @property
    def shown_with(self) -> str:
        """A fingerprint of its passage's words and its pictures' names. Empty with neither."""
        if not (self.passage or self.picture):
            return ""
        words = "".join(self.passage.text.split()) if self.passage else ""
        parts = [words, *(picture.name for picture in self.pictures)]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:10]

    @property
    def top_score(self) -> int:
        return max(self.scores, default=1)

    def score(self, choice: int) -> int:
        if self.scores:
            return self.scores[choice - 1]
        return 1 if choice == self.key else 0

    @property
    def se(self) -> float | None:
        """The error of a measured difficulty; None for one that a person typed."""
        if self.range is None or Earlier(self.difficulty, self.range).is_typed:
            return None
        low, high = self.range
        return abs(high - low) / 2

    def rated(self, difficulty: float) -> "Question":
        """As it was when it had this difficulty, with the range that it had then."""
        line = (Earlier(self.difficulty, self.range), *self.earlier)
        then = next((value.range for value in line if value.difficulty == difficulty), None)
        return replace(self, difficulty=difficulty, range=then)

    @property
    def is_rasch(self) -> bool:
        return self.a == 1 and self.c == 0 and self.guess is None


@dataclass(frozen=True)
class Bank:
    """Questions in the file's order. `bank[7]` is the one whose identifier is 7."""

    questions: tuple[Question, ...]
    title: str = ""
    guessing: float = 1.0  # the share of 1/options that a student who knows nothing gets right
    exact: bool = False  # a table of parameters: nothing is added for guessing or doubt

    @cached_property
    def position(self) -> dict[QuestionId, int]:
        """Each identifier's index in `questions`."""
        return {question.id: index for index, question in enumerate(self.questions)}

    @property
    def site(self) -> str:
        """Where this part of a larger bank is given. A line of the title says so: `Site: North`."""
        found = _SITE_LINE.search(self.title)
        return found[1] if found else ""

    @cached_property
    def passages(self) -> dict[str, Passage]:
        """By name: those that a question uses."""
        return {q.passage.name: q.passage for q in self.questions if q.passage}

    @property
    def pictures(self) -> list[Picture]:
        may_have_one = (q for q in self.questions if q.picture or q.passage)  # spares most the call
        return [picture for question in may_have_one for picture in question.pictures]

    def __getitem__(self, identifier: QuestionId) -> Question:
        return self.questions[self.position[identifier]]

    def __contains__(self, item: object) -> bool:
        """Takes an identifier, or a question, which must equal the bank's in every field."""
        if isinstance(item, Question):
            return item.id in self.position and self[item.id] == item
        return item in self.position

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    def __reversed__(self) -> Iterator[Question]:
        # Python's default would look up indexes as if they were identifiers.
        return reversed(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    def __bool__(self) -> bool:
        """A new bank with no questions yet is still a bank, so `if bank:` only rules out None."""
        return True

    def with_questions(self, questions: Iterable[Question]) -> "Bank":
        """Each replaces the one with its identifier, or goes last."""
        merged = {question.id: question for question in (*self.questions, *questions)}
        return replace(self, questions=tuple(merged.values()))


@dataclass(frozen=True, slots=True)
class Measure:
    ability: float
    se: float
    bound: str = ""  # "at least" or "at most" for an extreme score

    @property
    def low(self) -> int:
        return whole(self.ability - self.se)

    @property
    def high(self) -> int:
        return whole(self.ability + self.se)


class Role(StrEnum):
    """Why a question was asked. Only a scored one counts towards the measure."""

    SCORED = "scored"
    WARM_UP = "warm-up"
    PRETEST = "pretest"


class RevisedModel(StrEnum):
    """What a recalibration assumed when it measured a sitting again."""

    OWN = ""  # whatever the sitting's design does
    GUESSING = "guessing"
    RASCH = "rasch"


class Ended(StrEnum):
    PRECISION = "precision"
    LENGTH = "length"
    EXHAUSTED = "exhausted"  # no question left, or none near enough
    ALIKE = "all alike"
    DECIDED = "decided"
    STOPPED = "stopped"  # Ctrl+S
    TIME = "time"
    CLOSED = "closed"  # left unfinished, then closed by the supervisor
    PAPER = "paper"
    UNFINISHED = "unfinished"  # still in its journal, or a block that was cut short
    UNKNOWN = "not recorded"  # the original's histories
    LEVEL_FOUND = "level found"  # a structured design came to its own end
    UNCHANGEABLE = "could not change"  # the questions left were too few to change the grade


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """A question as it was asked, and what the student chose or typed.

    A long history shares one object among equal answers. So what differs from one student to the
    next, such as the time taken, belongs in `Sitting`.
    """

    id: QuestionId
    difficulty: float
    text: str
    choice: int | None  # in the bank's order; None if typed, or if paper said only right or wrong
    option: str
    score: int
    top_score: int = 1
    role: Role = Role.SCORED
    surprising: bool = False
    first_choice: int | None = None  # set when the answer was changed in review
    typed: str = ""
    first_typed: str = ""  # set when a typed answer was changed in review
    unit: str = ""  # that a number was asked in
    shown_with: str = ""  # the question's on the day
    cut: bool = False  # recorded by the original, which cut texts at 50 characters

    @property
    def right(self) -> bool:
        return self.score == self.top_score

    @property
    def verdict(self) -> str:
        word = "RIGHT" if self.right else "WRONG"
        return f"SURPRISINGLY {word}" if self.surprising else word


@dataclass(frozen=True, slots=True, kw_only=True)
class Interruption:
    """A break in a sitting, such as a crash and a resume, or the supervisor's pause."""

    when: datetime
    question_number: int  # 1 for the sitting's first question
    seconds: float
    kind: str  # a few words for the teacher


@dataclass(frozen=True, slots=True, kw_only=True)
class Sitting:
    """One student's test, as the history records it."""

    # Who sat what. Only `id` and `name` are always known.
    id: str
    name: str
    student_id: str = ""
    class_name: str = ""
    test: str = ""
    purpose: str = ""
    site: str = ""
    bank_name: str = ""  # on the day
    date: datetime | None = None

    # How it was given.
    design: str = ""  # in words, for people
    design_data: str = ""  # one line of JSON, for programs; empty in older histories
    rules_data: str = ""  # the same, for the test's rules
    seed: int | None = None

    # What happened. `seconds` and `option_orders` have an entry for each answer, or are empty.
    answers: tuple[Answer, ...]
    seconds: tuple[float, ...] = ()
    # The bank's option numbers from the top of the screen down; () where they weren't shuffled.
    option_orders: tuple[tuple[int, ...], ...] = ()
    passed_over: tuple[QuestionId, ...] = ()  # selected, but held back by exposure control
    interruptions: tuple[Interruption, ...] = ()
    ended: Ended

    # Its mark.
    measure: Measure | None  # as reported on the day; None with no scored answer
    percent: float | None = None  # of the whole bank, as reported on the day
    revised: Measure | None = None  # after the latest recalibration
    revised_percent: float | None = None
    revised_model: RevisedModel = RevisedModel.OWN
    decision: str = ""  # "pass", "fail" or a grade's name
    forced: bool = False  # the decision was taken without enough evidence
    incomplete: bool = False  # it ended with too little to go on for a grade
    left_out: bool = False  # the supervisor keeps it out of analyses
    put_back: bool = False  # the supervisor lets it into recalibration, though it looks off-test
    note: str = ""

    @property
    def latest(self) -> Measure | None:
        return self.revised or self.measure

    @property
    def latest_percent(self) -> float | None:
        """The percent that goes with `latest`."""
        return self.revised_percent if self.revised else self.percent
