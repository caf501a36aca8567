"""A question as it is typed into the editor, and what is wrong with it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from ucat.errors import UcatError
from ucat.files.bank.answers import read_accepted, write_accepted
from ucat.files.bank.lines import NO_KEY, format_number
from ucat.files.questions.harvest import bank_faults
from ucat.files.questions.sheets.keys import option_at
from ucat.records import (
    MAX_DIFFICULTY,
    MAX_OPTIONS,
    MIN_DIFFICULTY,
    MIN_OPTIONS,
    Accepted,
    Kind,
    Passage,
    Picture,
    Question,
)
from ucat.text import MAX_NAME, MAX_TEXT, name_key, one_line, tidy
from ucat.units import AVERAGE

_DIFFICULTY = re.compile(r"[0-9]{1,4}(\.[0-9]{1,2})?")


class Mistake(UcatError):
    def __init__(self, field: str, message: str) -> None:
        """`field` is one of FormValues', or `option-N`."""
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class FormValues:
    text: str = ""
    options: tuple[str, ...] = ("",) * MAX_OPTIONS  # empty ones are dropped
    key: str = ""
    difficulty: str = format_number(AVERAGE)
    scores: str = ""
    topic: str = ""
    explanation: str = ""
    pretest: bool = False
    is_typed: bool = False  # then the next two count, in place of options, key and scores
    answers: str = ""  # a line each
    unit: str = ""
    passage: Passage | None = None
    picture: Picture | None = None

    @classmethod
    def of(cls, question: Question) -> Self:
        blanks = ("",) * (MAX_OPTIONS - len(question.options))
        return cls(
            text=question.text,
            options=question.options + blanks,
            key="" if question.is_typed else str(question.key or NO_KEY),
            difficulty=format_number(question.difficulty),
            scores=", ".join(map(str, question.scores)),
            topic=question.topic,
            explanation=question.explanation,
            pretest=question.pretest,
            is_typed=question.is_typed,
            answers="\n".join(write_accepted(question)),
            unit=question.unit,
            passage=question.passage,
            picture=question.picture,
        )

    @property
    def keyed(self) -> int:
        """The option that the key names, by number or letter, or 0."""
        return option_at(self.key.strip())

    def question(self, old: Question | None = None) -> Question:
        """`old` with these changes, or a new question with no identifier yet. Raises Mistake."""
        text = _limited("text", tidy(self.text), MAX_TEXT)
        if not text:
            raise Mistake("text", "Type the question.")
        options, key = ((), 0) if self.is_typed else self._options()
        kind, accepted = self._accepted() if self.is_typed else (Kind.CHOICE, ())
        question = replace(
            old or Question(id=0, text="", options=(), key=1),
            text=text,
            options=options,
            key=key,
            difficulty=self._difficulty(old),
            scores=self._scores(option_count=len(options), key=key) if key else (),
            kind=kind,
            accepted=accepted,
            unit=one_line(self.unit) if self.is_typed else "",
            passage=self.passage,
            picture=self.picture,
            topic=_limited("topic", one_line(self.topic), MAX_NAME),
            explanation=_limited("explanation", tidy(self.explanation), MAX_TEXT),
            pretest=self.pretest,
        )
        if old and question.difficulty != old.difficulty:
            question = replace(question, range=None, earlier=())
        if old and (question.top_score != old.top_score or not question.scores):
            question = replace(question, steps=(), scale="")
        if faults := bank_faults(question):
            field, fault = "scores" if question.scores else "text", faults[0]
            raise Mistake(field, fault[0].upper() + fault[1:])
        return question

    def as_seen(self) -> Question:
        """For a preview, whatever is still wrong with it."""
        if not self.is_typed:
            kind, options = Kind.CHOICE, tuple(option for option in self.options if option.strip())
        else:
            kind, options = Kind.TEXT, ()
            with suppress(Mistake):
                kind, _ = self._accepted()
        about = Question(0, self.text, options, 0, passage=self.passage, picture=self.picture)
        return replace(about, kind=kind, unit=one_line(self.unit))

    def _accepted(self) -> tuple[Kind, tuple[Accepted, ...]]:
        forms = [line for line in self.answers.splitlines() if line.strip()]
        if not forms:
            raise Mistake("answers", "Type the right answer.")
        try:
            return read_accepted(forms, one_line(self.unit))
        except ValueError as error:
            raise Mistake("answers", str(error)[0].upper() + str(error)[1:]) from None

    def _options(self) -> tuple[tuple[str, ...], int]:
        """Those that aren't empty, and the right one's number among them."""
        typed = [
            _limited(f"option-{number}", tidy(option), MAX_TEXT)
            for number, option in enumerate(self.options, 1)
        ]
        filled = tuple(option for option in typed if option)
        if len(filled) < MIN_OPTIONS:
            raise Mistake(f"option-{typed.index('') + 1}", "A question needs at least two options.")
        if self.key.strip() == NO_KEY:
            return filled, 0
        right = typed[self.keyed - 1] if self.keyed else ""
        if not right:
            raise Mistake("key", "Type the number of the right option, one that isn't empty.")
        for number, option in enumerate(typed, 1):
            if option == right and number != self.keyed:
                raise Mistake(
                    f"option-{number}", f"Option {number} reads the same as the right one."
                )
        return filled, filled.index(right) + 1

    def _difficulty(self, old: Question | None) -> float:
        typed = self.difficulty.strip().replace(",", ".") or format_number(AVERAGE)
        if old and typed == format_number(old.difficulty):
            return old.difficulty
        if _DIFFICULTY.fullmatch(typed) and MIN_DIFFICULTY <= float(typed) <= MAX_DIFFICULTY:
            return float(typed)
        wanted = f"a number from {MIN_DIFFICULTY} to {MAX_DIFFICULTY}"
        raise Mistake("difficulty", f"The difficulty is {wanted}. Type 100 if you don't know.")

    def _scores(self, *, option_count: int, key: int) -> tuple[int, ...]:
        parts = re.findall(r"[^\s,;]+", self.scores)
        if not parts:
            return ()
        if len(parts) != option_count or not all(re.fullmatch("[0-8]", part) for part in parts):
            raise Mistake(
                "scores",
                f"Give a score from 0 to 8 for each of the {option_count} options, or none.",
            )
        scores = tuple(map(int, parts))
        if scores[key - 1] != max(scores):
            raise Mistake("scores", "The right option needs the highest score.")
        top_score = max(*scores, 1)
        if set(scores) != set(range(top_score + 1)):
            raise Mistake("scores", "Use 0, 1 and every score up to the highest, as in 0, 1, 2, 0.")
        return scores


def checked_passage_name(typed: str, others: Iterable[Passage]) -> str:
    if not (name := _limited("name", one_line(typed), MAX_NAME)):
        raise UcatError("Type a name, such as Volcanoes.")
    if any(name_key(name) == name_key(other.name) for other in others):
        raise UcatError("Another passage has that name.")
    return name


def checked_passage_text(typed: str) -> str:
    if not (text := _limited("text", tidy(typed), MAX_TEXT)):
        raise UcatError("Type the passage, or a line that introduces its picture.")
    return text


def _limited(field: str, text: str, most: int) -> str:
    if len(text) > most:
        raise Mistake(field, f"This has {len(text):,} characters. Shorten it to {most:,}.")
    return text
