"""A whole sheet's answers: what its numbers and blanks mean, and each cell read."""

from ucat.errors import Fault, FaultyFile
from ucat.files.paper import cells
from ucat.files.paper.cells import CellReading, UnclearBlanks, UnclearMarks
from ucat.files.paper.checks import against_totals
from ucat.files.paper.meaning import Blank, CellMeaning, Holds
from ucat.files.paper.sheet import OpenSheet, Readings
from ucat.files.paper.totals import points_in
from ucat.files.tables.headers import column_letters
from ucat.files.tables.reader import Row
from ucat.text import count, shorten

_MOST_FAULTS = 50


def guess_meaning(sheet: OpenSheet, rows: list[Row]) -> CellMeaning:
    """Raises UnclearMarks, unless the cells or the sheet's own totals say."""
    uses, grid = sheet.layout.uses, sheet.grid
    given = [
        (question, cell)
        for column, question in sheet.questions.items()
        if not uses[column].out_of
        for cell in {row.cell(column) for row in rows}
    ]
    from_a_form = grid.spelt_out or any(
        len(grid.header.cell(column)) >= len(question.text) > 6
        for column, question in sheet.questions.items()
    )
    meanings, cause = cells.possible_meanings(given, from_a_form=from_a_form)
    if len(meanings) == 1 and not sheet.columns[Holds.TOTAL]:
        return meanings[0]
    rivals = list(CellMeaning) if len(meanings) == 1 else meanings
    agreeing = [each for each in rivals if _agrees(sheet, rows, each)]
    if len(agreeing) == 1 and (len(meanings) > 1 or len(rows) > 2):
        return agreeing[0]
    if len(meanings) == 1:
        return meanings[0]
    message = f"{sheet.name}: {cause}, so it isn't clear what its cells mean."
    raise UnclearMarks(message, meanings)


def _agrees(sheet: OpenSheet, rows: list[Row], meaning: CellMeaning) -> bool:
    try:
        check = against_totals(sheet, rows, read_cells(sheet, rows, meaning))
    except FaultyFile:
        return False
    return check is not None and not check.differing


def read_cells(sheet: OpenSheet, rows: list[Row], meaning: CellMeaning) -> Readings:
    readings: Readings = {column: {} for column in sheet.questions}
    faults = []
    for row in rows:
        for column, question in sheet.questions.items():
            if (cell := row.cell(column)) in readings[column]:
                continue
            try:
                readings[column][cell] = _read_cell(sheet, row, column, meaning)
            except ValueError as wanted:
                place = sheet.grid.where(row) if sheet.grid.turned else _place(sheet, column)
                why = (
                    f"{place} has '{shorten(cell)}', but question {question.id} takes "
                    f"{wanted}. Mend the cell, or empty it."
                )
                faults.append(Fault(sheet.line(row, column), why))
        if len(faults) >= _MOST_FAULTS:
            break
    if faults:
        raise FaultyFile(sheet.name, faults[:_MOST_FAULTS])
    return readings


def _place(sheet: OpenSheet, column: int) -> str:
    grid = sheet.grid
    moved = grid.regrouped or grid.spelt_out or grid.marks_from is not None
    return "an answer" if moved else f"column {column_letters(column)}"


def _read_cell(sheet: OpenSheet, row: Row, column: int, meaning: CellMeaning) -> CellReading:
    question, out_of = sheet.questions[column], sheet.layout.uses[column].out_of
    try:
        return cells.read_cell(row.cell(column), question, meaning, out_of)
    except ValueError:
        # The option may have been reworded in the other tool, which has marked it.
        if (points := points_in(row.cell(sheet.points.get(column)))) is None:
            raise
    answer = cells.from_points(points, question, sheet.worth[column]).answer
    return CellReading(answer, note="that is none of its options, so the sheet's mark stands")


def settle_blanks(
    sheet: OpenSheet, rows: list[Row], readings: Readings, blank: Blank | None
) -> None:
    """Raises UnclearBlanks if there are some, and `blank` doesn't say."""
    empty = {c: {cell for cell, r in said.items() if r.blank} for c, said in readings.items()}
    blanks = [(row, c) for c in empty if empty[c] for row in rows if row.cell(c) in empty[c]]
    if not blanks:
        return
    many = count(len(blanks), "blank answer")
    if blank is None:
        row, column = blanks[0]
        first = f"question {sheet.questions[column].id} in {sheet.grid.where(row)}"
        raise UnclearBlanks(f"{sheet.name}: it has {many}, such as {first}.")
    sheet.note(f"{many}: counted as {blank.replace('-', ' ')}")
