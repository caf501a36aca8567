"""What the cells of paper results mean: a chosen option, or a score."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ucat.errors import UcatError
from ucat.files.paper.meaning import CellMeaning
from ucat.files.questions.sheet_keys import option_at, option_reading
from ucat.records import Question

_NOT_ASKED = {"", "-", "–", "—", ".", "_", "na", "nan", "n/a", "#n/a", "blank", "absent"}
_RIGHT = {"✓", "✔", "right", "correct"}
_WRONG = {"✗", "✘", "wrong", "incorrect"}
_DIGIT = re.compile(r"([0-9])(?:[.,]0+)?")


class UnclearMarks(UcatError):
    """The numbers could be either, so the user must say which."""


class PaperAnswer(NamedTuple):
    choice: int | None
    score: int


Cells = Collection[tuple[Question, str]]  # each different cell of each question's column


def meaning_of(cells: Cells) -> CellMeaning:
    """Raises UnclearMarks, with the cause."""
    numbers = [(q, int(found[1])) for q, cell in cells if (found := _DIGIT.fullmatch(cell))]
    values = {number for _, number in numbers}
    lettered = any(cell[:1].isalpha() and option_at(cell) for _, cell in cells)
    could_be_scores = all(number <= question.top_score for question, number in numbers)
    if not values or (0 not in values and not could_be_scores):
        return CellMeaning.OPTIONS
    if lettered:
        cause = "it has letters as well as numbers"
    elif values <= {0, 1} and 0 in values:
        return CellMeaning.SCORES
    elif values == {1}:
        cause = "every number in it is 1"
    elif 0 in values:
        cause = f"it has both 0 and {max(values)}"
    else:
        cause = "its questions give partial credit"
    raise UnclearMarks(f"{cause}, so its numbers could be scores or the options chosen.")


def is_spelt_out(cells: Cells) -> bool:
    """Online forms record an option's text, which may itself be a number or a letter."""
    given = [(question, cell) for question, cell in cells if cell.casefold() not in _NOT_ASKED]
    if not all(option_reading(cell, question.options) for question, cell in given):
        return False
    # At least one cell must make no sense as a score, a number or a letter.
    return any(
        cell != "0" and not 0 < option_at(cell) <= len(question.options) for question, cell in given
    )


def read_answer(
    cell: str, question: Question, meaning: CellMeaning, *, spelt_out: bool
) -> PaperAnswer | None:
    """None if it wasn't asked. Raises ValueError, saying what the cell may hold."""
    words = cell.casefold()
    digit = _DIGIT.fullmatch(cell)
    if digit and meaning is CellMeaning.SCORES:
        if int(digit[1]) > question.top_score:
            raise ValueError(f"a score from 0 to {question.top_score}")
        return PaperAnswer(choice=None, score=int(digit[1]))
    if choice := _choice(cell, question, spelt_out=spelt_out):
        return PaperAnswer(choice=choice, score=question.score(choice))
    if words in _NOT_ASKED or (digit and digit[1] == "0"):
        return None
    if words in _RIGHT:
        return PaperAnswer(choice=None, score=question.top_score)
    if words in _WRONG:
        return PaperAnswer(choice=None, score=0)
    raise ValueError(f"one of its {len(question.options)} options")


def _choice(cell: str, question: Question, *, spelt_out: bool) -> int:
    """The option that the cell names, or 0."""
    if not spelt_out:
        if 0 < (choice := option_at(cell)) <= len(question.options):
            return choice
        # A bare number past the last option is a slip, even if some option reads like it.
        if _DIGIT.fullmatch(cell):
            return 0
    return option_reading(cell, question.options)
