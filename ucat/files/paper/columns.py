"""Guessing what each column of a sheet of results holds."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from ucat.files.paper.cells import looks_like_answer
from ucat.files.paper.grid import Grid, Misfit, Use, mostly, number_in
from ucat.files.paper.headings import Numbered, QuestionTexts, identifier_in, numbered
from ucat.files.paper.meaning import Holds
from ucat.files.paper.people import describe_people, known_heading
from ucat.files.tables.headers import column_letters, label
from ucat.records import Bank, Question, QuestionId
from ucat.text import count, name_key, shorten

_CANVAS = re.compile(r"[0-9]+: ")
_IN_ORDER = "its headings aren't the bank's identifiers, so its columns are the questions in order"


@dataclass(kw_only=True, eq=False)
class SheetLayout:
    grid: Grid
    uses: list[Use]  # one for each column
    notes: list[str] = field(default_factory=list)
    misfit: Misfit | None = None  # why no column could be given its question

    def columns(self, holds: Holds) -> list[int]:
        return [column for column, use in enumerate(self.uses) if use.holds is holds]

    def by_question(self, holds: Holds) -> dict[int, Question]:
        return {
            column: use.question
            for column, use in enumerate(self.uses)
            if use.holds is holds and use.question
        }

    def glimpse(self, column: int, width: int = 44) -> str:
        """Its heading and its first cells."""
        heading = shorten(self.grid.header.cell(column), width // 2)
        cells = ", ".join(self.grid.sample(column)[:3])
        return shorten(f"{heading}: {cells}" if heading else cells, width)

    def tell(self, column: int, use: Use) -> None:
        """Take the teacher's word for a column."""
        if use.holds is Holds.ANSWER:
            self.misfit = None
            self.notes.clear()
        for other, earlier in enumerate(self.uses):
            one_only = use.holds in (Holds.ANSWER, Holds.NAME, Holds.FIRST_NAME, Holds.LAST_NAME)
            if one_only and (earlier.holds, earlier.question) == (use.holds, use.question):
                self.uses[other] = Use(Holds.NOTHING)
        self.uses[column] = use._replace(out_of=self.uses[column].out_of)


@dataclass(kw_only=True)
class _Slot:
    """One question's columns, before it is known which of the bank's that is."""

    answer: int
    identifier: QuestionId | None = None
    out_of: float = 0
    beside: dict[int, Use] = field(default_factory=dict)


def lay_out(grid: Grid, bank: Bank, texts: QuestionTexts) -> SheetLayout:
    slots = _slots(grid, texts)
    # A scanner's form may have room for more questions than the test has.
    while len(slots) > len(bank) and not any(row.cell(slots[-1].answer) for row in grid.rows):
        slots.pop()
    taken = {column for slot in slots for column in (slot.answer, *slot.beside)}
    others = [column for column in range(grid.width) if column not in taken]
    people = describe_people(grid, others, min(taken, default=grid.width))
    uses = [people.get(column, Use(Holds.NOTHING)) for column in range(grid.width)]
    layout = SheetLayout(grid=grid, uses=uses)
    if slots and all(slot.identifier in bank.position for slot in slots):
        questions = [bank[slot.identifier] for slot in slots if slot.identifier is not None]
    else:
        try:
            questions = _in_order(slots, grid, bank)
            layout.notes.append(_IN_ORDER)
        except Misfit as misfit:
            layout.misfit = misfit
            slots = [slot for slot in slots if slot.identifier in bank.position]
            questions = [bank[slot.identifier] for slot in slots if slot.identifier is not None]
    for slot, question in zip(slots, questions, strict=True):
        uses[slot.answer] = Use(Holds.ANSWER, question, slot.out_of)
        for column, use in slot.beside.items():
            uses[column] = use._replace(question=question)
    return layout


def _slots(grid: Grid, texts: QuestionTexts) -> list[_Slot]:
    if grid.marks_from is not None:
        return [_Slot(answer=column) for column in range(grid.marks_from, grid.width)]
    headings = dict(enumerate(grid.header.cells))
    unknown = [c for c in range(grid.width) if not known_heading(grid.header.cell(c))]
    return (
        _by_text(grid, texts)
        or _by_family({c: found for c in unknown if (found := numbered(headings.get(c, "")))}, grid)
        or [
            _Slot(answer=column, identifier=identifier)
            for column in unknown
            if (identifier := identifier_in(grid.header.cell(column))) is not None
        ]
        or [
            _Slot(answer=column)
            for column in unknown
            if (headings.get(column) or not headings) and _could_be_answers(grid.sample(column))
        ]
    )


def _could_be_answers(cells: list[str]) -> bool:
    return not cells or mostly(looks_like_answer, cells)


def _by_text(grid: Grid, texts: QuestionTexts) -> list[_Slot]:
    """As forms write them: the question's text, then perhaps its points and its feedback."""
    headings = grid.header.cells
    if not any(map(texts.alike, headings)):
        return []
    repeats = Counter(map(label, headings))
    from_canvas = any(  # which heads each question's points with their number
        _CANVAS.match(one) and number_in(other) is not None for one, other in pairwise(headings)
    )
    slots: list[_Slot] = []
    for column, heading in enumerate(headings):
        slot = slots[-1] if slots else None
        if question := texts.find(heading, grid.sample(column)):
            slots.append(_Slot(answer=column, identifier=question.id))
        elif from_canvas and number_in(heading) is not None:
            if slot and slot.answer == column - 1:
                slot.beside[column] = Use(Holds.POINTS, out_of=number_in(heading) or 0)
        elif (identifier := identifier_in(heading, bare=True)) is not None:
            slots.append(_Slot(answer=column, identifier=identifier))
        elif slot and column == slot.answer + len(slot.beside) + 1:
            use = known_heading(heading)
            each_has_one = use and use.holds is Holds.TOTAL and repeats[label(heading)] > 1
            if each_has_one or name_key(headings[slot.answer]) in name_key(heading):
                slot.beside[column] = Use(_points_or_nothing(grid, column))
    return slots


def _points_or_nothing(grid: Grid, column: int) -> Holds:
    counted = mostly(lambda cell: cell[0].isdigit(), grid.sample(column))
    return Holds.POINTS if counted else Holds.NOTHING


def _by_family(headings: dict[int, Numbered], grid: Grid) -> list[_Slot]:
    """For headings with one word throughout, such as `Frage 7`, or `Stu7` beside `PriKey7`."""
    families: dict[str, list[int]] = defaultdict(list)
    for column, heading in headings.items():
        families[heading.words].append(column)
    largest = max(map(len, families.values()), default=0)
    whole = [columns for columns in families.values() if len(columns) == largest]
    # A teacher's own headings may mix Q1 with Question 2.
    strays = headings.keys() - {column for columns in whole for column in columns}
    if any(identifier_in(grid.header.cell(column)) is not None for column in strays):
        return []
    if largest < 2 and not any(heading.out_of for heading in headings.values()):
        return []

    def holds(family: list[int]) -> Holds:
        said = headings[family[0]].holds
        return _points_or_nothing(grid, family[0]) if said is Holds.POINTS else said

    def fitness(family: list[int]) -> tuple[bool, bool, bool]:
        is_text = headings[family[0]].words == "question"
        return holds(family) is Holds.ANSWER, holds(family) is Holds.POINTS, not is_text

    answers = max(whole, key=fitness)
    slots = [
        _Slot(answer=column, identifier=headings[column].number, out_of=headings[column].out_of)
        for column in answers
    ]
    for family in whole:
        if family is not answers and holds(family) in (Holds.POINTS, Holds.KEY):
            for slot, column in zip(slots, family, strict=True):
                slot.beside[column] = Use(holds(family))
    return slots


def _in_order(slots: list[_Slot], grid: Grid, bank: Bank) -> list[Question]:
    # The number in a heading such as X2001 needn't be meant as an identifier.
    named = [slot for slot in slots if identifier_in(grid.header.cell(slot.answer)) is not None]
    strangers = [slot for slot in named if slot.identifier not in bank.position]
    asked = [question for question in bank.questions if question.in_use]
    # Among real identifiers, a stranger is a slip.
    counted = [slot.identifier for slot in named] == list(range(1, len(named) + 1))
    if len(strangers) == len(named) or counted:
        for questions in (asked, list(bank.questions)):
            if slots and len(questions) == len(slots):
                return questions
    advice = "Head each column with its question's identifier, as in 7 or Q7"
    if 0 < len(strangers) < len(named):
        stranger = strangers[0].answer
        column = f"column {column_letters(stranger)}, '{shorten(grid.header.cell(stranger))}'"
        message = f"{column}, names no question here. {advice}, or remove it."
    else:
        message = (
            f"the sheet has {count(len(slots), 'column')} of answers, "
            f"and the bank {count(len(asked), 'question')}. {advice}."
        )
    raise Misfit(grid.header.number, message)
