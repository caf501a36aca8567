"""What a reader finds in a source: questions, and everything left out, with where and why."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ucat.errors import FaultyFile, UcatError
from ucat.files.bank.answers import read_accepted
from ucat.files.bank.passages import new_passage
from ucat.files.bank.reader import parse_bank
from ucat.files.bank.writer import format_bank
from ucat.files.questions import accepted, references
from ucat.files.questions.pictures import one_picture
from ucat.files.questions.reasons import NO_KEY, SEVERAL_KEYS, UnclearKey, UnusableQuestion
from ucat.files.questions.sheets.columns import QuestionSheet
from ucat.progress import Progress, silent
from ucat.records import (
    MAX_OPTIONS,
    MAX_QUESTIONS,
    MIN_OPTIONS,
    Bank,
    Kind,
    Picture,
    Question,
    QuestionId,
)
from ucat.text import MAX_NAME, MAX_TEXT, count, one_line, shorten, tidy

TRUE_FALSE = ("True", "False")
# A question with only these needs no trial by the bank's reader, which is slow.
_EVERYDAY = {"topic", "explanation", "pretest", "retired", "difficulty"}
_EVERYDAY |= {"kind", "accepted", "unit", "passage", "picture"}
_CONTEXT = re.compile(r"\$\w+\$\d*")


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
    tables: list[QuestionSheet] = field(default_factory=list)  # to read again with other columns

    def require_room(self, questions: int) -> None:
        if questions > MAX_QUESTIONS:
            raise UcatError(
                f"{self.source}: over the limit of {MAX_QUESTIONS:,} questions. Split it."
            )

    def name_of(self, member: str) -> str:
        """For a message: a file inside the source, or with no `member` the source itself."""
        return f"{self.source}/{member}" if member else str(self.source)

    def note(self, where: str, why: str, text: str = "") -> None:
        self.notes.append(Remark(where, why, shorten(text, 80)))

    @contextmanager
    def reading(self, where: str) -> Iterator["Candidate"]:
        """Read one question. If UnusableQuestion is raised meanwhile, it is listed as skipped."""
        self.require_room(len(self.found) + len(self.skipped) + 1)
        entry = Candidate()
        try:
            yield entry
            if not self.ours:
                entry.spell_out_references()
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
    pictures: list[Picture] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_draft: bool = False

    def make_draft(self, why: str) -> None:
        self.key, self.is_draft = 0, True
        self.notes.append(f"{why}. It comes in as a draft")

    @contextmanager
    def or_draft(self) -> Iterator[None]:
        """Look for the key. If UnclearKey is raised meanwhile, the teacher is left to give it."""
        try:
            yield
        except UnclearKey as reason:
            self.make_draft(str(reason))

    def accept(self, forms: Sequence[str], unit: str = "") -> None:
        """Make it a typed question. The forms are written as in a bank."""
        if not forms:
            raise UnusableQuestion("no key: it has no answer that is right")
        try:
            kind, answers = read_accepted(list(dict.fromkeys(forms)), one_line(unit))
        except ValueError as error:
            raise UnusableQuestion(f"its answer is unclear: {str(error).rstrip('.')}") from None
        self.fields |= {"kind": kind, "accepted": answers, "unit": one_line(unit)}

    def accept_as_written(self, answer: str, unit: str = "") -> None:
        forms, own_unit = accepted.as_written(answer)
        self.accept(forms, unit or own_unit)

    def accept_by_credit(self, answers: Sequence[tuple[str, float]], unit: str = "") -> None:
        """Of forms and their percentages, those with full credit."""
        self.accept([form for form, credit in answers if credit >= 99.5], unit)
        if any(0 < credit < 99.5 for _, credit in answers):
            self.notes.append("its part-credit answers count as wrong")

    def set_passage(self, text: str, pictures: Sequence[Picture], name: str = "") -> None:
        if len(text) > MAX_TEXT:
            raise UnusableQuestion(f"its passage is over the limit of {MAX_TEXT:,} characters")
        passage = new_passage(text, one_picture(pictures))
        if passage.text or passage.picture:
            name = one_line(name)[:MAX_NAME].strip()
            self.fields["passage"] = replace(passage, name=name or passage.name)

    def spell_out_references(self) -> None:
        if self.pictures:
            return  # its letters may be those of the picture
        options = references.spelled_out(self.text, self.options)
        if options != list(self.options):
            self.options = options
            self.notes.append("an option that names others by letter now gives their words")

    def key_by_credit(self, percentages: Sequence[float]) -> None:
        """The key is the one option with full credit, or else the one with any."""
        full = [n for n, credit in enumerate(percentages, 1) if credit >= 99.5]
        credited = [n for n, credit in enumerate(percentages, 1) if credit > 0]
        keys = full or credited
        if len(keys) > 1:
            raise UnusableQuestion(SEVERAL_KEYS)
        if not keys:
            self.make_draft(NO_KEY)
            return
        self.key = keys[0]
        if len(credited) > 1:
            self.notes.append("its part-credit options count as wrong. The editor can score them")

    def question(self) -> Question:
        text, options = tidy(self.text), [tidy(option) for option in self.options]
        filled = tuple(filter(None, options))
        if not text:
            raise UnusableQuestion("it has no question text")
        if self.is_draft and not filled:
            self.fields.setdefault("kind", Kind.TEXT)
        elif "accepted" not in self.fields:
            self._check_options(options)
        if self.pictures:
            self.fields["picture"] = one_picture(self.pictures)
        if len(self.pictures) > 1:
            self.notes.append("its pictures are set one above another, as one")
        fields: dict[str, Any] = self.fields | {
            "topic": one_line(self.fields.get("topic", "")[: 4 * MAX_NAME])[:MAX_NAME].strip(),
            "explanation": tidy(self.fields.get("explanation", "")),
        }
        if max(map(len, [text, *filled])) > MAX_TEXT:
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

    def _check_options(self, options: list[str]) -> None:
        filled = sum(map(bool, options))
        if not MIN_OPTIONS <= filled <= MAX_OPTIONS:
            wanted = f"{MIN_OPTIONS} to {MAX_OPTIONS}"
            raise UnusableQuestion(
                f"it has {count(filled, 'option')}, and a question needs {wanted}"
            )
        if not self.is_draft and not (1 <= self.key <= len(options) and options[self.key - 1]):
            raise UnusableQuestion("no key: the option marked as right is empty or missing")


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
