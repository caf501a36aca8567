"""A Word table: a sheet of questions, a frame round typed text, or data inside a question."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ucat.files.questions.sheets.guess import best_columns
from ucat.files.questions.typed import words
from ucat.files.questions.typed.key_list import heads_keys
from ucat.files.questions.typed.labels import label_of
from ucat.files.questions.typed.lines import PICTURE, Line, joined
from ucat.files.tables.reader import Row, Sheet
from ucat.files.tables.worksheet import Placed
from ucat.text import tidy

Cells = list[list[Line]]  # of one row
_ONLY_A_LABEL = re.compile(r"\*?\(?(?:[^\W\d_]|\d{1,4})[.):]?")


def as_sheet(rows: list[Cells], name: str, pictures: list[Placed]) -> Sheet | None:
    """If it has headings, a row for each question and a column for each option."""
    sheet = Sheet(name, [])
    for number, row in enumerate(rows, 1):
        cells = [tidy("\n".join(line.written() for line in cell)) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            sheet.rows.append(Row(number, cells))
        for column, cell in enumerate(row):
            if cell and cell[0].whole_styles() - {PICTURE}:
                sheet.emphasised.add((number, column))
            for index in (n for line in cell for n in line.pictures() if n is not None):
                sheet.pictures.setdefault(number, []).append(
                    pictures[index]._replace(column=column)
                )
    columns = best_columns(sheet)
    if not columns or not columns.has_options or not columns.header.cells:
        return None
    texts = [columns.cell(row, "text") for row in sheet.rows[1:]]
    return sheet if any(len(text) > 6 for text in texts) else None  # not numbers over keys


def as_lines(rows: list[Cells]) -> Iterator[Line]:
    rows = [filled for row in rows if (filled := [cell for cell in row if cell])]
    lays_out = any(_is_layout(cell[0].text) for row in rows for cell in row[:2])
    firsts = [row[0][0].text for row in rows]
    lettered = firsts[:2] == ["A", "B"] or firsts[1:3] == ["A", "B"]
    of_keys = any(heads_keys([cell[0].text for cell in row]) for row in rows[:1])
    for row in rows:
        cells = [joined(cell, " ") for cell in row]
        if of_keys:
            yield joined(cells, " | ")
        elif lays_out:
            yield from _laid_out(row)
        elif lettered and len(row) > 1 and _ONLY_A_LABEL.fullmatch(cells[0].text):
            yield joined([cells[0], joined(cells[1:], " | ")], "\t")  # each row is an option
        else:
            yield replace(joined(cells, " | "), verbatim=True)


def _laid_out(row: Cells) -> list[Line]:
    """A number or letter in a cell of its own goes with the next cell. All count as one line."""
    lines = list(row[0])
    for first, *others in row[1:]:
        before = lines[-1].text
        if _ONLY_A_LABEL.fullmatch(before.rpartition("\t")[2]) or words.heads_questions(before):
            lines[-1:] = [joined([lines[-1], first], "\t"), *others]
        elif words.answer_of(before) == "":
            lines[-1:] = [joined([lines[-1], first], " " if ":" in before else ": "), *others]
        else:
            lines += [first, *others]
    return [replace(line, number=lines[0].number) for line in lines]


def _is_layout(text: str) -> bool:
    """Whether a cell shows that its table lays out questions or keys, and isn't one of data."""
    label = label_of(text + " ")
    if label and label.sign.isalpha() and not label.bare:
        return True
    if words.number_of(text) and not text.isdigit():
        return True
    return (text.endswith("?") and len(text) > 1) or words.answer_of(text) is not None
