"""What a reader finds in a source: questions, and everything left out, with where and why."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ucat.errors import FaultyFile, UcatError
from ucat.files.bank.reader import parse_bank
from ucat.files.bank.writer import format_bank
from ucat.progress import Progress, silent
from ucat.records import MAX_OPTIONS, MAX_QUESTIONS, MIN_OPTIONS, Bank, Question, QuestionId
from ucat.text import MAX_NAME, MAX_TEXT, count, one_line, shorten, tidy

TRUE_FALSE = ("True", "False")
NO_KEY = "no key: no option is marked as right"
SEVERAL_KEYS = "several keys: more than one option is right"
# A question with only these needs no trial by the bank's reader, which is slow.
_EVERYDAY = {"topic", "explanation", "pretest", "retired", "difficulty"}
_CONTEXT = re.compile(r"\$\w+\$\d*")


class UnusableQuestion(Exception):
    """This question can't come in. The argument is the reason."""


def another_kind(kind: str) -> UnusableQuestion:
    return UnusableQuestion(f"another kind: {shorten(kind)}")


@dataclass(frozen=True, slots=True)
class Remark:
    where: str
    why: str
    text: str = ""  # how the question starts


@dataclass(frozen=True, slots=True)
class Found:
    where: str
    question: Question  # its identifier means nothing yet
    identifier: QuestionId | None = None  # the source's own
    retyped: bool = False  # its difficulty isn't the calibrated one that was exported


@dataclass
class Harvest:
    source: Path
    progress: Progress = silent
    format: str = ""
    title: str = ""
    ours: bool = False  # ucat wrote it, so it is taken exactly as it stands
    lacks: set[str] = field(default_factory=set)  # fields of Question that it has no column for
    found: list[Found] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)

    def require_room(self, questions: int) -> None:
        if questions > MAX_QUESTIONS:
            raise UcatError(
                f"{self.source}: over the limit of {MAX_QUESTIONS:,} questions. Split it."
            )

    def note(self, where: str, why: str, text: str = "") -> None:
        self.notes.append(Remark(where, why, shorten(text, 80)))

    @contextmanager
    def reading(self, where: str) -> Iterator["Candidate"]:
        """Read one question. If UnusableQuestion is raised meanwhile, it is listed as skipped."""
        self.require_room(len(self.found) + len(self.skipped) + 1)
        entry = Candidate()
        try:
            yield entry
            found = Found(
                where=where,
                question=entry.question(),
                identifier=entry.identifier,
                retyped=entry.retyped,
            )
            self.found.append(found)
        except UnusableQuestion as reason:
            self.skipped.append(Remark(where, str(reason), shorten(entry.text, 80)))
        else:
            for why in entry.notes:
                self.note(where, why, entry.text)


@dataclass
class Candidate:
    """A question while it is being read. `text` is set early, to name it if it is left out."""

    text: str = ""
    options: Sequence[str] = ()
    key: int = 0
    identifier: QuestionId | None = None
    retyped: bool = False
    fields: dict[str, Any] = field(default_factory=dict)  # the rest of Question
    notes: list[str] = field(default_factory=list)

    def key_by_credit(self, percentages: Sequence[float]) -> None:
        """The key is the one option with full credit, or else the one with any."""
        full = [n for n, credit in enumerate(percentages, 1) if credit >= 99.5]
        credited = [n for n, credit in enumerate(percentages, 1) if credit > 0]
        keys = full or credited
        if len(keys) != 1:
            raise UnusableQuestion(SEVERAL_KEYS if keys else NO_KEY)
        self.key = keys[0]
        if len(credited) > 1:
            self.notes.append("its part-credit options count as wrong. The editor can score them")

    def question(self) -> Question:
        text, options = tidy(self.text), [tidy(option) for option in self.options]
        filled = tuple(filter(None, options))
        if not text:
            raise UnusableQuestion("it has no question text")
        if not MIN_OPTIONS <= len(filled) <= MAX_OPTIONS:
            wanted = f"{MIN_OPTIONS} to {MAX_OPTIONS}"
            raise UnusableQuestion(
                f"it has {count(len(filled), 'option')}, and a question needs {wanted}"
            )
        if not 1 <= self.key <= len(options) or not options[self.key - 1]:
            raise UnusableQuestion("no key: the option marked as right is empty or missing")
        fields: dict[str, Any] = self.fields | {
            "topic": one_line(self.fields.get("topic", "")[: 4 * MAX_NAME])[:MAX_NAME].strip(),
            "explanation": tidy(self.fields.get("explanation", "")),
        }
        if max(map(len, (text, *filled))) > MAX_TEXT:
            raise UnusableQuestion(f"a text is over the limit of {MAX_TEXT:,} characters")
        # The bank doubles an explanation's semicolons.
        if len(fields["explanation"]) + max(fields["explanation"].count(";") - 1000, 0) > MAX_TEXT:
            fields["explanation"] = ""
            self.notes.append(f"its explanation is over {MAX_TEXT:,} characters, and is left out")
        key = self.key - options[: self.key].count("")  # empty options above it have gone
        question = Question(id=0, text=text, options=filled, key=key, **fields)
        if fields.keys() - _EVERYDAY and (faults := bank_faults(question)):
            raise UnusableQuestion(faults[0].rstrip("."))
        return question


def bank_faults(question: Question) -> list[str]:
    """What a bank's reader would say against this question."""
    try:
        parse_bank(format_bank(Bank((replace(question, id=1),))))
    except FaultyFile as error:
        return [fault.message for fault in error.faults]
    return []


def topic_of(category: str) -> str:
    """`$course$/top/Default for Maths/Algebra` is Algebra. Moodle writes a name's / as //."""
    parts = [part.strip() for part in category.replace("//", "\0").split("/") if part.strip()]
    if parts and _CONTEXT.fullmatch(parts[0]):
        del parts[0]
    if parts[:1] == ["top"]:
        del parts[0]
    if parts and parts[0].startswith("Default for "):
        parts = parts[1:] or [parts[0].removeprefix("Default for ")]
    return "/".join(parts).replace("\0", "/")
