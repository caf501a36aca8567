"""Finding a sheet's header, and giving each student a row however the sheet was laid out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ucat.files.paper.cells import NOT_ASKED, looks_like_answer
from ucat.files.paper.grid import SAMPLE, Grid, Misfit, mostly, require_room
from ucat.files.paper.headings import QuestionTexts, identifier_in, numbered
from ucat.files.paper.meaning import Holds, Students
from ucat.files.paper.people import WHO, is_personal, is_wordy, known_heading
from ucat.files.questions.harvest import Remark
from ucat.files.questions.sheets.keys import option_reading
from ucat.files.tables.headers import label
from ucat.files.tables.reader import Row
from ucat.records import Bank
from ucat.text import count, shorten

_TITLE_ROWS = 30
_QUESTION = re.compile(r"(?:questions?|items?|q)(?:number|no|id|#)?")
_GIVEN = re.compile(r"(?:student|player|given)?(?:answers?|responses?|choices?)(?:given|string)?")
_VERDICT = re.compile(r"(?:is)?correct|score|points|marks?")
_RUN = re.compile(r"[A-Ia-i0-9TF *?._-]{3,}")
_LIST = re.compile(r"[A-Ia-i0-9TF*?._-]{0,3}(?:[,;|] ?[A-Ia-i0-9TF*?._-]{0,3}){2,}")
_NAME_THEN_RUN = re.compile(r"(.{1,200}?)(?: {2,}| (?=\S+$))([A-I0-9T*?._-][A-I0-9T *?._-]{2,})")


def grid_of(
    rows: list[Row], sheet: str, bank: Bank, texts: QuestionTexts, students: Students | None
) -> Grid:
    """Raises Misfit."""
    grid = _under_header(_split_lines(rows), sheet, texts)
    if not grid.rows:
        advice = "there are no students here. Give each a row, under this one."
        raise Misfit(grid.header.number, advice)
    require_room(grid.header, rows=len(grid.rows), columns=grid.width)
    if students is Students.COLUMNS:
        return _turned(grid, _question_column(grid, texts) or 0)
    if regrouped := _by_own_questions(grid, texts):
        return regrouped
    if sum(_names_question(heading, texts) for heading in grid.header.cells) > 1:
        return grid
    if students is None and (column := _question_column(grid, texts)) is not None:
        if regrouped := _from_answer_rows(grid, column, texts):
            return regrouped
        if _has_students_across(grid, column, bank, texts):
            return _turned(grid, column)
    return _with_runs_split(grid, bank, texts)


def _split_lines(rows: list[Row]) -> list[Row]:
    """A scanner's plain text: a name, spaces, then the answers."""
    if any(len(row.cells) > 1 for row in rows):
        return rows
    found = ((row, _NAME_THEN_RUN.fullmatch(row.cells[0][:2000])) for row in rows)
    return [Row(row.number, [each[1], each[2]]) if each else row for row, each in found]


# The header


def _under_header(rows: list[Row], sheet: str, texts: QuestionTexts) -> Grid:
    top, headed = _find_top(rows, texts)
    header = rows[top] if headed else Row(rows[top].number, [])
    body = rows[top + 1 :] if headed else rows[top:]
    # Long sheets repeat the header.
    grid = Grid(sheet=sheet, header=header, rows=[r for r in body if r.cells != header.cells])
    if top:
        title = shorten(" ".join(cell for row in rows[:top] for cell in row.cells[:9]), 60)
        grid.notes.append(f"what stands above row {header.number} is taken for a title: {title}")
    return grid


def _find_top(rows: list[Row], texts: QuestionTexts) -> tuple[int, bool]:
    """The index of the table's first row, and whether that is a header."""
    filled = [sum(map(bool, row.cells)) for row in rows[:_TITLE_ROWS]]
    # Titles fill few cells.
    least = min(max(max(filled) / 2, 3), max(filled))
    wide = [index for index, size in enumerate(filled) if size >= least]
    for index in wide:
        if _is_header(rows[index], texts):
            return index, True
        if _is_student(rows[index]):
            break
    top = wide[0]
    if not _is_student(rows[top]):
        return top, True
    # A narrow table's header may have an empty corner.
    above = [
        n
        for n in range(top)
        if filled[n] > 1 and (_is_header(rows[n], texts) or not rows[n].cells[0])
    ]
    return (above[-1], True) if above else (top, False)


def _is_header(row: Row, texts: QuestionTexts) -> bool:
    named = {n: number for n, cell in enumerate(row.cells) if (number := identifier_in(cell))}
    numbers = list(named.values())
    counted = len(numbers) > 2 and numbers == sorted(set(numbers))
    spelt = [cell for n, cell in enumerate(row.cells) if n in named or texts.alike(cell)]
    return (
        counted
        or sum(not looks_like_answer(cell) and not cell.isdigit() for cell in spelt) > 1
        or any(is_personal(cell) or _QUESTION.fullmatch(label(cell)) for cell in row.cells)
    )


def _is_student(row: Row) -> bool:
    cells = [cell for cell in row.cells[1:] if cell]
    if cells and _is_run(cells[-1]) and not is_personal(cells[-1]):
        return True
    # With nothing in the corner, different numbers head the columns.
    return bool(row.cells[0] or len(set(cells)) < len(cells)) and mostly(looks_like_answer, cells)


def _names_question(heading: str, texts: QuestionTexts) -> bool:
    return bool(texts.alike(heading) or identifier_in(heading, bare=True))


# A column a student, or a row an answer


def _question_column(grid: Grid, texts: QuestionTexts) -> int | None:
    """A column whose cells name questions: by their texts, or failing that by their numbers."""
    columns = range(min(grid.width, 30))
    for column in columns:
        if mostly(texts.alike, grid.sample(column)):
            return column
    headed = [c for c in columns if _heads_questions(grid, c)]
    return next((c for c in [*headed, 0] if mostly(identifier_in, grid.sample(c))), None)


def _heads_questions(grid: Grid, column: int) -> bool:
    return bool(_QUESTION.fullmatch(label(grid.header.cell(column))))


def _has_students_across(grid: Grid, column: int, bank: Bank, texts: QuestionTexts) -> bool:
    cells = grid.sample(column)
    if not grid.header.cells:
        return False
    if _heads_questions(grid, column) or mostly(texts.alike, cells):
        return True
    if mostly(lambda cell: cell[0] in "Qq", cells):
        return True
    # Bare numbers may as well be the students'.
    others = grid.header.cells[column + 1 :]
    if any(_names_question(heading, texts) or is_personal(heading) for heading in others):
        return False
    if not all(identifier_in(cell) in bank.position for cell in cells if cell[0].isdigit()):
        return False
    if not mostly(looks_like_answer, grid.sample(column + 1)) or mostly(numbered, others):
        return False
    answer_columns = sum(not known_heading(heading) for heading in others)
    could_be_questions = answer_columns == sum(question.in_use for question in bank)
    if not could_be_questions:
        return True
    corner = known_heading(grid.header.cell(column))
    return not (corner and corner.holds is Holds.ID) and all(map(str.istitle, others))


def _turned(grid: Grid, column: int) -> Grid:
    rows = [grid.header, *grid.rows]
    header = Row(grid.header.number, ["Name", *(row.cell(column) for row in grid.rows)])
    # Left of the questions stand their numbers or topics, unless students' letters do.
    aside = [c for c in range(column) if not mostly(_is_letter, grid.sample(c))]
    students = [
        Row(each + 1, cells)
        for each in range(grid.width)
        if each != column and each not in aside and any(cells := [row.cell(each) for row in rows])
    ]
    for each, row in enumerate(grid.rows, 1):  # such as "Total", written under the numbers
        header.cells[each] = header.cells[each] or row.cell(0)
    if not students:
        raise Misfit(header.number, "there are no students here. Give each a column.")
    turned = tuple(row.number for row in rows)
    notes = [*grid.notes, "it has a column for each student"]
    notes += (f"{grid.column_name(each)} isn't used" for each in aside if grid.sample(each))
    return replace(grid, header=header, rows=students, turned=turned, notes=notes)


def _is_letter(cell: str) -> bool:
    return len(cell) == 1 and cell.isalpha()


def _from_answer_rows(grid: Grid, asked: int, texts: QuestionTexts) -> Grid | None:
    """As Kahoot writes it. None unless one column has the answers, and others say whose."""
    others = [column for column in range(grid.width) if column != asked]
    given = _given_column(grid, asked, others, texts)
    if given is None:
        return None
    uses = {column: known_heading(grid.header.cell(column)) for column in others}
    who = [column for column, use in uses.items() if use and use.holds in (*WHO, Holds.CLASS)]
    # An ID that is the same for all who answer a question is the question's.
    who = [column for column in who if _varies_with(grid, asked, column)] or who
    if not who:
        varying = (c for c in others if c != given and _varies_with(grid, asked, c))
        who = [column for column in varying if mostly(is_wordy, grid.sample(column))][:1]
        if not who:
            return None
    sittings: dict[tuple[object, ...], tuple[Row, dict[str, str]]] = {}
    tries: Counter[tuple[str, ...]] = Counter()
    for row in grid.rows:
        person, question = tuple(map(row.cell, who)), row.cell(asked)
        tries[*person, question] += 1
        start = Row(row.number, list(person))
        _, answers = sittings.setdefault((person, tries[*person, question]), (start, {}))
        answers[question] = row.cell(given)
    unused = [column for column in others if column not in (given, *who) and grid.sample(column)]
    notes = [*grid.notes, "it has a row for each answer"]
    if unused:
        notes.append(f"these columns aren't used: {', '.join(map(grid.column_name, unused))}")
    headings = [grid.header.cell(c) if uses[c] else "Name" for c in who]
    gathered = _gathered(grid, headings, sittings.values(), missing="")
    return replace(gathered, notes=notes, regrouped=True)


def _given_column(grid: Grid, asked: int, others: list[int], texts: QuestionTexts) -> int | None:
    def headed(pattern: re.Pattern[str]) -> list[int]:
        return [c for c in others if pattern.fullmatch(label(grid.header.cell(c)))]

    def holds_options(column: int) -> bool:
        pairs = [(texts.find(row.cell(asked)), row.cell(column)) for row in grid.rows[:SAMPLE]]
        return 2 * sum(bool(q and option_reading(cell, q.options)) for q, cell in pairs) > len(
            pairs
        )

    questions = [row.cell(asked) for row in grid.rows]
    if len(set(questions)) == len(questions) and not any(map(is_personal, grid.header.cells)):
        return None  # a row a question
    if not mostly(texts.alike, grid.sample(asked)) and not _heads_questions(grid, asked):
        return None  # the numbers may be students'
    varying = (c for c in others if _varies_with(grid, asked, c) and holds_options(c))
    return next(iter(headed(_GIVEN) or list(varying) or headed(_VERDICT)), None)


def _varies_with(grid: Grid, asked: int, column: int) -> bool:
    """Whether it differs among the rows of one question."""
    pairs = {(row.cell(asked), row.cell(column)) for row in grid.rows}
    return len(pairs) > len({question for question, _ in pairs})


def _by_own_questions(grid: Grid, texts: QuestionTexts) -> Grid | None:
    """Moodle writes each question's text beside the response, since students' orders differ."""
    groups: dict[int, list[int]] = defaultdict(list)
    for column, heading in enumerate(grid.header.cells):
        if (found := numbered(heading)) and not known_heading(heading):
            groups[found.number].append(column)
    asked = [columns for columns in groups.values() if len(columns) > 1]
    if not any(mostly(texts.alike, grid.sample(columns[0])) for columns in asked):
        return None
    taken = {column for columns in asked for column in columns}
    kept = [column for column in range(grid.width) if column not in taken]
    sittings = []
    for row in grid.rows:
        answers = {}
        for text, given, *more in asked:
            if row.cell(text) not in ("", "-"):
                question = texts.find(row.cell(text), [row.cell(c) for c in (given, *more)])
                answers[f"Q{question.id}" if question else row.cell(text)] = row.cell(given)
        sittings.append((Row(row.number, list(map(row.cell, kept))), answers))
    gathered = _gathered(grid, list(map(grid.header.cell, kept)), sittings, missing=NOT_ASKED)
    if unused := [column for _, _, *more in asked for column in more]:
        gathered.notes.append(f"{grid.column_name(unused[0])} and its like aren't used")
    return replace(gathered, spelt_out=True)


def _gathered(
    grid: Grid, headings: list[str], sittings: Iterable[tuple[Row, dict[str, str]]], missing: str
) -> Grid:
    """Each sitting is the start of a row, and its answers by their columns' headings."""
    sittings = list(sittings)
    questions = list(dict.fromkeys(question for _, answers in sittings for question in answers))
    require_room(grid.header, rows=len(sittings), columns=len(questions))
    rows = [
        Row(start.number, [*start.cells, *(answers.get(each, missing) for each in questions)])
        for start, answers in sittings
    ]
    return replace(grid, header=Row(grid.header.number, [*headings, *questions]), rows=rows)


# All of a student's answers in one cell


def _is_run(cell: str) -> bool:
    """`BADC` or `B,A,D,C`, but not a name such as Abe."""
    if _LIST.fullmatch(cell):
        return True
    return bool(_RUN.fullmatch(cell)) and (cell.isupper() or cell.islower() or cell.isdigit())


def _marks(cell: str) -> list[str]:
    if _LIST.fullmatch(cell):
        return [mark.strip() for mark in re.split("[,;|]", cell)]
    if len(cell) > 2 and not cell[1::2].strip():
        return cell.split()
    return [mark.strip() for mark in cell]


def _with_runs_split(grid: Grid, bank: Bank, texts: QuestionTexts) -> Grid:
    column = _run_column(grid, bank, texts)
    if column is None:
        return grid
    length = _usual_length(grid.sample(column))
    require_room(grid.header, rows=len(grid.rows), columns=length)
    kept = [each for each in range(grid.width) if each != column]
    rows = []
    for row in grid.rows:
        marks, others = _marks(row.cell(column)), list(map(row.cell, kept))
        if marks and len(marks) != length:
            why = (
                f"it has {count(len(marks), 'answer')} where others have {length}, so their "
                "places are unclear. Write - for each blank"
            )
            grid.skipped.append(Remark(grid.where(row), why, shorten(" ".join(others))))
        else:
            rows.append(Row(row.number, [*others, *marks]))
    headings = [*map(grid.header.cell, kept), *(f"mark {n + 1}" for n in range(length))]
    return replace(grid, header=Row(grid.header.number, headings), rows=rows, marks_from=len(kept))


def _run_column(grid: Grid, bank: Bank, texts: QuestionTexts) -> int | None:
    if any(_names_question(heading, texts) for heading in grid.header.cells):
        return None
    asked = sum(question.in_use for question in bank)
    if sum(mostly(looks_like_answer, grid.sample(each)) for each in range(grid.width)) >= asked:
        return None
    runs = [
        column
        for column in range(grid.width)
        if mostly(_is_run, grid.sample(column)) and not known_heading(grid.header.cell(column))
    ]
    headed = [column for column in runs if _GIVEN.fullmatch(label(grid.header.cell(column)))]
    fitting = [column for column in runs if _usual_length(grid.sample(column)) == asked]
    return next(reversed(headed or fitting), None)


def _usual_length(cells: list[str]) -> int:
    lengths = Counter(len(_marks(cell)) for cell in cells)
    return max(lengths, key=lambda length: (lengths[length], length))
