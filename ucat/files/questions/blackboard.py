"""Blackboard's upload: a line a question, with its kind first and tabs between its parts."""

import re

from ucat.files.questions import accepted
from ucat.files.questions.harvest import TRUE_FALSE, Candidate, Harvest
from ucat.files.questions.html_text import readable
from ucat.files.questions.reasons import NO_KEY, SEVERAL_KEYS, UnusableQuestion, another_kind
from ucat.files.tables.reader import Sheet

_OTHERS = {"ESS": "essay", "ORD": "ordering", "MAT": "matching", "FIB_PLUS": "several gaps"}
_OTHERS |= {"FIL": "a file to hand in", "SR": "essay", "OP": "opinion", "QUIZ_BOWL": "quiz bowl"}
_OTHERS |= {"JUMBLED_SENTENCE": "several gaps"}
_KINDS = {"MC", "MA", "TF", "FIB", "NUM", *_OTHERS}
_START = re.compile(rf'\s*"?(?:{"|".join(_KINDS)})"?[\t,;]', re.I)
_CREDITS = {"correct": 100, "incorrect": 0}


def starts_like(sample: str) -> bool:
    return bool(_START.match(sample))


def is_upload(sheet: Sheet) -> bool:
    """A sheet of another kind may have these codes too, but not the words after each option."""
    rows = [row.cells for row in sheet.rows[:200]]
    coded = [cells for cells in rows if cells[0].upper() in _KINDS]
    choices = [cells for cells in coded if cells[0].upper() == "MC"]
    worded = [cells for cells in choices if _CREDITS.keys() & set(map(str.lower, cells))]
    return len(coded) > len(rows) / 2 and 2 * len(worded) >= len(choices)


def read_blackboard(sheet: Sheet, harvest: Harvest) -> None:
    harvest.format = "Blackboard text"
    for done, row in enumerate(sheet.rows):
        harvest.progress(done / len(sheet.rows))
        with harvest.reading(f"row {row.number}") as entry:
            entry.text = readable(row.cell(1) or row.cell(0), "mixed", essential=False)
            _read_answers(row.cell(0).upper(), row.cells[2:], entry)
            entry.text = readable(row.cell(1), "mixed", pictures=entry.pictures)


def _read_answers(kind: str, cells: list[str], entry: Candidate) -> None:
    first, second, *_ = [*cells, "", ""]
    if kind in ("MC", "MA"):
        marks = [mark.lower() for mark in cells[1::2]]
        if len(cells) % 2 or not set(marks) <= _CREDITS.keys():
            raise UnusableQuestion("each option needs 'correct' or 'incorrect' after it")
        if marks.count("correct") > 1:
            raise UnusableQuestion(SEVERAL_KEYS)
        entry.options = [readable(option, "mixed") for option in cells[::2]]
        entry.key_by_credit([_CREDITS[mark] for mark in marks])
    elif kind == "TF":
        entry.options = TRUE_FALSE
        entry.key = {"true": 1, "false": 2}.get(first.lower(), 0)
        if not entry.key:
            entry.make_draft(NO_KEY)
    elif kind == "NUM":
        entry.accept([accepted.within(first, second)])
    elif kind == "FIB":
        entry.accept(accepted.as_texts(list(filter(None, cells))))
    elif kind in _OTHERS:
        raise another_kind(_OTHERS[kind])
    else:
        raise UnusableQuestion("its first cell is none of Blackboard's kinds, such as MC")
