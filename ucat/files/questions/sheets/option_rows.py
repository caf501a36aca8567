"""A sheet with a row for each option, and a mark beside the right one."""

from dataclasses import replace

from ucat.files.questions.sheets.columns import find_columns
from ucat.files.tables.headers import column_letters, label
from ucat.files.tables.reader import Row, Sheet
from ucat.records import MAX_OPTIONS

_OPTION = {"option", "optiontext", "options", "choice", "choicetext", "answer", "answertext"}
_RIGHT = {"x", "*", "1", "y", "yes", "true", "correct", "✓", "✔"}
_WRONG = {"", "0", "n", "no", "false", "incorrect", "wrong", "-"}


def with_a_row_a_question(sheet: Sheet) -> Sheet:
    """Any other sheet is returned as it is."""
    columns = find_columns(sheet)
    if not columns or columns.options or "key" not in columns.roles or sheet.pictures:
        return sheet
    header, text, mark = columns.header, columns.roles["text"], columns.roles["key"]
    headed = [n for n, cell in enumerate(header.cells) if n != mark and label(cell) in _OPTION]
    rows = [row for row in sheet.rows if row.number > header.number]
    if len(headed) != 1 or not {row.cell(mark).casefold() for row in rows} <= _RIGHT | _WRONG:
        return sheet
    [option] = headed
    groups = _by_question(rows, text)
    width = max(map(len, groups), default=0)
    if len(groups) > len(rows) / 2 or not 1 < width <= 2 * MAX_OPTIONS:
        return sheet
    kept = [n for n in range(max(len(row.cells) for row in sheet.rows)) if n not in (option, mark)]
    headings = [*map(header.cell, kept), "Right option", *(f"Option {n + 1}" for n in range(width))]
    gathered = [Row(header.number, headings)]
    for group in groups:
        right = (n for n, row in enumerate(group) if row.cell(mark).casefold() in _RIGHT)
        others = [
            "\n".join(dict.fromkeys(row.cell(n) for row in group if row.cell(n))) for n in kept
        ]
        cells = [
            *others,
            ",".join(map(column_letters, right)),
            *(row.cell(option) for row in group),
        ]
        gathered.append(Row(group[0].number, cells))
    return replace(sheet, rows=gathered)


def _by_question(rows: list[Row], text: int) -> list[list[Row]]:
    """The question stands on its first row alone, or on each."""
    groups: list[list[Row]] = []
    repeated = all(row.cell(text) for row in rows)
    for row in rows:
        if not groups or row.cell(text) != (groups[-1][0].cell(text) if repeated else ""):
            groups.append([])
        groups[-1].append(row)
    return groups
