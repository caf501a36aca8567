"""What the cells of paper results mean: a chosen option, or a score."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ucat.errors import UcatError
from ucat.files.paper.meaning import CellMeaning
from ucat.files.questions.sheet_keys import option_at, option_reading
from ucat.records import Question

_NOT_ASKED = {"", "-", "–", "—", ".", "_", "na", "nan", "n/a", "#n/a", "blank", "absent"}
_VERDICTS = dict.fromkeys(["✓", "✔", "right", "correct"], True)
_VERDICTS |= dict.fromkeys(["✗", "✘", "wrong", "incorrect"], False)
_DIGIT = re.compile(r"([0-9])(?:[.,]0+)?")


class UnclearMarks(UcatError):
    """The numbers could be either, so the user must say which."""


class PaperAnswer(NamedTuple):
    choice: int | None
    score: int


Cells = Collection[tuple[Question, str]]  # each different cell of each question's column


def kind_of(cells: Cells) -> CellMeaning:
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
    spelt = all(option_reading(cell, question.options) for question, cell in given)
    return spelt and any(
        cell != "0" and not 0 < option_at(cell) <= len(q.options) for q, cell in given
    )


def read_mark(
    cell: str, question: Question, kind: CellMeaning, spelt_out: bool
) -> PaperAnswer | None:
    """None if it wasn't asked. Raises ValueError, saying what the cell may hold."""
    words, digit = cell.casefold(), _DIGIT.fullmatch(cell)
    if digit and kind is CellMeaning.SCORES:
        if int(digit[1]) > question.top_score:
            raise ValueError(f"a score from 0 to {question.top_score}")
        return PaperAnswer(None, int(digit[1]))
    choice = 0 if spelt_out else option_at(cell)
    # A bare number past the last option is a slip, even if some option reads like it.
    if not 0 < choice <= len(question.options):
        choice = option_reading(cell, question.options) if spelt_out or not digit else 0
    if choice:
        return PaperAnswer(choice, question.score(choice))
    if words in _NOT_ASKED or (digit and digit[1] == "0"):
        return None
    if words in _VERDICTS:
        return PaperAnswer(None, question.top_score * _VERDICTS[words])
    raise ValueError(f"one of its {len(question.options)} options")
