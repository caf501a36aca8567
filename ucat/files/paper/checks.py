"""Our reading of a sheet, set against its own keys, points and totals."""

from collections import Counter

from ucat.files.paper import cells
from ucat.files.paper.grid import Misfit
from ucat.files.paper.meaning import Holds
from ucat.files.paper.sheet import OpenSheet, Readings, readings_of
from ucat.files.paper.totals import OurTotal, TotalsCheck, compare_totals, points_in
from ucat.files.tables.headers import column_letters
from ucat.files.tables.reader import Row
from ucat.text import count, shorten


def check_key_row(sheet: OpenSheet, row: Row) -> None:
    """A key that is mostly another's shows a misplaced column."""
    keys = {column: cell for column in sheet.questions if (cell := row.cell(column))}
    if all(cell == "1" for cell in keys.values()):
        sheet.note("it has the scores of a perfect paper, and isn't used", row)
        return
    wrong = _other_keys(sheet, keys)
    if len(wrong) > max(len(keys) / 2, 1):
        raise Misfit(row.number, _other_key(len(wrong)))
    for column, cell in wrong.items():
        _note_key(sheet, column, cell, row)
    if not wrong:
        sheet.note("its key is the same as the bank's", row)


def check_keys(sheet: OpenSheet, rows: list[Row]) -> list[Row]:
    """Where each row has its own key, one for another version of the paper is left out."""
    if not sheet.keys:
        return rows
    kept, most = [], 0
    differing: dict[int, str] = {}
    for row in rows:
        given = {column: row.cell(beside) for column, beside in sheet.keys.items()}
        keys = {column: cell for column, cell in given.items() if cell not in ("", "-")}
        wrong = _other_keys(sheet, keys)
        if len(wrong) > max(len(keys) / 2, 1):
            most = max(most, len(wrong))
            sheet.skip(row, "its key isn't the bank's: it is for another version of the paper")
        else:
            kept.append(row)
            differing |= wrong
    if rows and not kept:
        raise Misfit(rows[0].number, _other_key(most))
    for column, cell in differing.items():
        _note_key(sheet, column, cell)
    return kept


def _other_keys(sheet: OpenSheet, keys: dict[int, str]) -> dict[int, str]:
    return {c: cell for c, cell in keys.items() if not cells.names_key(cell, sheet.questions[c])}


def _note_key(sheet: OpenSheet, column: int, cell: str, row: Row | None = None) -> None:
    question = sheet.questions[column]
    ours = f": option {question.key}" if question.key else ""
    why = f"its key to question {question.id} is {shorten(cell)}. The bank's counts{ours}"
    sheet.note(why, row)


def against_totals(sheet: OpenSheet, rows: list[Row], readings: Readings) -> TotalsCheck | None:
    if not sheet.columns[Holds.TOTAL]:
        return None
    return compare_totals(sheet.layout, [_our_total(sheet, row, readings) for row in rows])


def _our_total(sheet: OpenSheet, row: Row, readings: Readings) -> OurTotal:
    score = possible = answered = 0
    points = 0.0
    for column, reading in readings_of(row, readings).items():
        top = sheet.questions[column].top_score
        if reading.answer or reading.blank:
            possible += top
        if reading.answer:
            answered += top
            score += reading.answer.score
            points += sheet.worth[column] * reading.answer.score / top
    return OurTotal(row=row, score=score, possible=possible, answered=answered, points=points)


def check_totals(sheet: OpenSheet, rows: list[Row], readings: Readings) -> None:
    check = against_totals(sheet, rows, readings)
    compared = [check.column] if check else []
    if others := [c for c in sheet.columns[Holds.TOTAL] if c not in compared]:
        sheet.note(f"these totals aren't used: {', '.join(map(sheet.grid.column_name, others))}")
    if not check:
        return
    name = sheet.grid.column_name(check.column)
    if not check.differing:
        sheet.note(f"its totals in {name} agree with ours")
        return
    # With each answer's points or key beside it, the notes can say which question it is.
    unexplained = check.alike and not sheet.points and not sheet.keys
    if unexplained and len(check.differing) > max(check.compared / 2, 1):
        ours = check.differing[0]
        raise Misfit(
            sheet.line(ours.row, check.column),
            f"{name} has {shorten(ours.row.cell(check.column))} where these answers score "
            f"{ours.score}, and differs for {len(check.differing):,} of "
            f"{count(check.compared, 'student')}. Check the bank's keys and the order of the "
            f"options. If column {column_letters(check.column)} counts something else, say "
            "that it holds nothing.",
        )
    for ours in check.differing:
        theirs = shorten(ours.row.cell(check.column))
        why = f"its total in {name} is {theirs}, but it scores {ours.score} of {ours.possible}"
        sheet.note(why, ours.row)


def check_points(sheet: OpenSheet, rows: list[Row], readings: Readings) -> None:
    differing: Counter[int] = Counter()
    for column, beside in sheet.points.items():
        for row in rows:
            ours, theirs = (
                readings[column][row.cell(column)].answer,
                points_in(row.cell(beside)),
            )
            if ours and theirs is not None and (ours.score > 0) != (theirs > 0):
                differing[column] += 1
    for column, number in differing.items():
        sheet.note(
            f"it marks {count(number, 'answer')} to question {sheet.questions[column].id} "
            "otherwise than the bank's key does. The bank's counts"
        )


def _other_key(questions: int) -> str:
    return (
        f"this key differs from the bank's for {count(questions, 'question')}. Check that "
        "the columns, and each question's options, are in the bank's order."
    )
