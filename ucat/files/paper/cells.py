"""What the cells of a sheet of results mean: a chosen option, a typed answer, or a score."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from ucat import typed
from ucat.errors import UcatError
from ucat.files.paper.grid import number_in
from ucat.files.paper.headings import without_tags
from ucat.files.paper.meaning import CellMeaning
from ucat.files.questions.sheets.keys import option_at, option_placed, option_reading
from ucat.records import Question
from ucat.text import one_line

NOT_ASKED = "#N/A"
_NOT_ASKED = {"na", "nan", "n/a", "#n/a", "absent"}
_BLANK = {"", "-", "--", "–", "—", ".", "_", "blank", "omit", "omitted", "no answer"}
_RIGHT = {"✓", "✔", "√", "✅", "right", "correct"}
_WRONG = {"✗", "✘", "×", "❌", "wrong", "incorrect"}
_DOUBLE = {"*", "**", "?", ">", "mult", "multi", "multiple"}  # as scanners write one
_STOPS = " .,;。"
_DIGIT = re.compile(r"([0-9])(?:[.,]0+)?")
_ANSWER = re.compile(r"\(?[0-9A-Ia-iTt][.)]?0{0,2}|[-.*✓✔√✗✘×]|NA|TRUE|FALSE")


class UnclearMarks(UcatError):
    """The numbers could be either, so the user must say which."""

    def __init__(self, message: str, meanings: list[CellMeaning]) -> None:
        super().__init__(message)
        self.meanings = meanings


class UnclearBlanks(UcatError):
    """An empty cell could be a wrong answer or a question that wasn't asked."""


class PaperAnswer(NamedTuple):
    choice: int | None
    score: int
    typed: str = ""


class CellReading(NamedTuple):
    """Of one cell. With no answer and not blank, the question wasn't asked."""

    answer: PaperAnswer | None = None
    blank: bool = False
    note: str = ""


WRONG = PaperAnswer(choice=None, score=0)
Cells = Collection[tuple[Question, str]]  # each different cell of each question's column


def looks_like_answer(cell: str) -> bool:
    return bool(_ANSWER.fullmatch(cell))


def possible_meanings(cells: Cells, *, from_a_form: bool) -> tuple[list[CellMeaning], str]:
    """One meaning, or several and the cause. A form writes the text of the option chosen."""
    given = [(q, cell) for q, cell in cells if cell.casefold() not in _BLANK | _NOT_ASKED]
    chosen = [(question, cell) for question, cell in given if not question.is_typed]
    zeros_and_ones = bool(given) and all(number_in(cell) in (0, 1) for _, cell in given)
    if not chosen:
        if zeros_and_ones and not from_a_form:
            return [CellMeaning.TEXT, CellMeaning.SCORES], "every answer in it is 0 or 1"
        return [CellMeaning.TEXT], ""
    readings = [(_by_text(cell, question), _by_place(cell, question)) for question, cell in chosen]
    only_text = sum(bool(text and not place) for text, place in readings)
    only_place = sum(bool(place and not text) for text, place in readings)
    all_text = all(text for text, _ in readings)
    if (from_a_form and all_text) or (only_text > only_place and not zeros_and_ones):
        return [CellMeaning.TEXT], ""
    if zeros_and_ones and len(given) > 2 and any(not cell for _, cell in cells):
        return [CellMeaning.SCORES], ""  # 1 stands for a tick
    meanings, cause = _of_numbers(chosen)
    if all_text and CellMeaning.OPTIONS in meanings and any(a != b for a, b in readings):
        return [*meanings, CellMeaning.TEXT], cause or "its options are numbers or letters too"
    return meanings, cause


def _of_numbers(cells: Cells) -> tuple[list[CellMeaning], str]:
    numbers = [(q, int(found[1])) for q, cell in cells if (found := _DIGIT.fullmatch(cell))]
    values = {number for _, number in numbers}
    could_be_scores = all(number <= question.top_score for question, number in numbers)
    if not values or (0 not in values and not could_be_scores):
        return [CellMeaning.OPTIONS], ""
    if any(cell[:1].isalpha() and option_at(cell) for _, cell in cells):
        cause = "it has letters as well as numbers"
    elif values <= {0, 1} and 0 in values:
        return [CellMeaning.SCORES], ""
    elif values == {1}:
        cause = "every number in it is 1"
    elif 0 in values:
        cause = f"it has both 0 and {max(values)}"
    else:
        cause = "its questions give partial credit"
    return [CellMeaning.OPTIONS, CellMeaning.SCORES], cause


def read_cell(
    cell: str, question: Question, meaning: CellMeaning, out_of: float = 0
) -> CellReading:
    """Raises ValueError, saying what the cell may hold. With `out_of`, it holds points."""
    words, number = cell.casefold(), number_in(cell)
    if number is not None and out_of:
        return from_points(number, question, out_of)
    if number is not None and meaning is CellMeaning.SCORES:
        if number not in range(question.top_score + 1):
            raise ValueError(f"a score from 0 to {question.top_score}")
        return CellReading(PaperAnswer(choice=None, score=int(number)))
    if choice := option_named(cell, question, meaning):
        return CellReading(PaperAnswer(choice=choice, score=question.score(choice)))
    if question.is_typed and cell and typed.is_right(question, cell[: typed.MAX_TYPED]):
        return _typed(cell, question)
    if words in _NOT_ASKED:
        return CellReading()
    if words in _BLANK or (number == 0 and meaning is CellMeaning.OPTIONS and question.options):
        return CellReading(blank=True)
    if words in _RIGHT:
        return CellReading(PaperAnswer(choice=None, score=question.top_score))
    if words in _WRONG:
        return CellReading(WRONG)
    if out_of:
        raise ValueError(f"a mark out of {out_of:g}")
    if question.is_typed:
        return _typed(cell, question)
    if _is_double(cell, question, meaning):
        return CellReading(WRONG, note="more than one option is marked, which counts as wrong")
    if words == "x":
        return CellReading(WRONG, note="an x counts as wrong")
    raise ValueError(f"one of its {len(question.options)} options")


def from_points(points: float, question: Question, out_of: float) -> CellReading:
    # Tools round a third of 10 to 3.33 in one place and to 3.3333 in another.
    share = max(points, 0) / out_of
    if share > 1.02:
        raise ValueError(f"a mark out of {out_of:g}")
    score = int((share + 0.02) * question.top_score)
    partly = share - score / question.top_score > 0.02
    note = f"{points:g} out of {out_of:g} is rounded down" if partly else ""
    return CellReading(PaperAnswer(choice=None, score=score), note=note)


def _typed(cell: str, question: Question) -> CellReading:
    text, note = one_line(cell)[: typed.MAX_TYPED], ""
    try:
        typed.cleaned(question, text)
    except typed.Unclear:
        note = "it isn't plainly one number, and counts as wrong"
    return CellReading(
        PaperAnswer(choice=None, score=typed.score(question, text), typed=text), note=note
    )


def option_named(cell: str, question: Question, meaning: CellMeaning) -> int:
    """The option that the cell names, or 0."""
    is_digit = bool(_DIGIT.fullmatch(cell))
    if meaning is not CellMeaning.TEXT:
        # A bare number past the last option is a slip, even if some option reads like it.
        return _by_place(cell, question) or (0 if is_digit else _by_text(cell, question))
    if choice := _by_text(cell, question):
        return choice
    return (
        0 if is_digit and any(map(typed.is_number, question.options)) else _by_place(cell, question)
    )


def _by_place(cell: str, question: Question) -> int:
    return option_placed(cell, question.options)


def _by_text(cell: str, question: Question) -> int:
    for form in (cell, without_tags(cell).removesuffix(";")):
        if choice := option_reading(form, question.options):
            return choice
    # Students and forms add or drop a full stop. After a bare letter or number it marks a place.
    if not looks_like_answer(cell):
        unstopped = [option.rstrip(_STOPS) for option in question.options]
        bare = cell.rstrip(_STOPS)
        if unstopped.count(bare) < 2 and (choice := option_reading(bare, unstopped)):
            return choice
    # A spreadsheet turns an option of 0.50 into 0.5.
    if (number := number_in(cell)) is not None:
        with suppress(ValueError):
            return [number_in(option) for option in question.options].index(number) + 1
    return 0


def _is_double(cell: str, question: Question, meaning: CellMeaning) -> bool:
    if cell.casefold() in _DOUBLE:
        return True
    inside = cell.strip("()[]{}")
    ways = [re.split(r"\s*[,;|/+&\n]\s*", inside.rstrip(";")), inside.split()]
    if (inside.isupper() or meaning is not CellMeaning.TEXT) and len(inside) <= len(
        question.options
    ):
        ways.append(list(inside))
    for parts in ways:
        named = {option_named(part, question, meaning) for part in parts[:20]}
        if len(named) > 1 and 0 not in named:
            return True
    return False


def is_remark(cell: str, question: Question) -> bool:
    """Whether it is no answer to this question, whatever the sheet's numbers mean."""
    if looks_like_answer(cell) or number_in(cell) is not None:
        return False
    try:
        read_cell(cell, question, CellMeaning.TEXT)
    except ValueError:
        return True
    return False


def names_key(cell: str, question: Question) -> bool:
    if question.is_typed:
        return typed.is_right(question, cell[: typed.MAX_TYPED])
    return question.key in (_by_place(cell, question), _by_text(cell, question))
