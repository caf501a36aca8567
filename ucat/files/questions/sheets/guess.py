"""What a sheet's columns hold, judged from their cells, where the headings don't say."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean, median_high

from ucat.files.questions import difficulty
from ucat.files.questions.sheets.columns import Columns, columns_of, find_columns
from ucat.files.questions.sheets.keys import option_at
from ucat.files.questions.sheets.options import split_options
from ucat.files.questions.typed.words import (
    NOT_A_KEY,
    answer_of,
    explanation_of,
    heads_questions,
    true_or_false,
)
from ucat.files.tables.reader import Row, Sheet
from ucat.records import MAX_OPTIONS
from ucat.text import name_key

_SAMPLE = 200
_MAX_WIDTH = 40
_MOST = 0.75
_NUMBERED_HEADING = re.compile(r"(?P<stem>.*?)[\s_(]*(?:(?<![^\W\d])[^\W\d_]|(?<!\d)\d)\)?")


def best_columns(sheet: Sheet) -> Columns | None:
    """By the headings that are known, and then by the cells. None if it holds no questions."""
    known = find_columns(sheet)
    if known and (known.ours or (known.has_options and "key" in known.roles)):
        return known
    rows = [row for row in sheet.rows[:_SAMPLE] if not known or row.number > known.header.number]
    if known:
        return _Guess(known, rows).columns() if rows else known
    if not rows:
        return None
    width = median_high(len(row.cells) for row in rows)
    start = next((n for n, row in enumerate(rows) if sum(map(bool, row.cells)) > width / 2), 0)
    first, *rest = rows[start:]
    if width < 2:
        return None
    if rest and _is_header(first, rest):
        return _Guess(columns_of(first), rest).columns()
    return _Guess(Columns(Row(first.number - 1, [])), rows[start:]).columns()


def _asks(cell: str) -> bool:
    return cell.endswith(("?", "？", "؟", ":", "…", "...", "=")) or "___" in cell


def _is_header(first: Row, rest: list[Row]) -> bool:
    cells = list(filter(None, first.cells))
    if any(map(_asks, cells)) and not all(cell.endswith(":") for cell in cells):
        return False
    if any(map(heads_questions, cells)) or len(_numbered_headings(first)) > 2:
        return True
    for column, cell in enumerate(first.cells):  # a word above a column of letters or numbers
        below = [row.cell(column) for row in rest]
        if len(cell) > 3 and fmean(len(each) == 1 for each in below) > _MOST:
            return max(map(len, cells)) < 25
    return max(map(len, cells)) < 25 and fmean(any(map(_asks, r.cells)) for r in rest) > _MOST


def _numbered_headings(header: Row) -> list[int]:
    """The columns with headings such as "Opción A" and "Opción B"."""
    groups: dict[str, list[int]] = {}
    for column, cell in enumerate(header.cells[:_MAX_WIDTH]):
        found = _NUMBERED_HEADING.fullmatch(cell[:60])
        if found and not cell.isdigit():
            groups.setdefault(found["stem"].casefold(), []).append(column)

    def place(column: int) -> int:
        return option_at(header.cells[column].rstrip(")")[-1])

    ordered = (sorted(columns, key=place) for columns in groups.values() if len(columns) > 1)
    return max((each for each in ordered if 1 in map(place, each)), key=len, default=[])


class _Guess:
    def __init__(self, known: Columns, rows: list[Row]) -> None:
        self._known, self._rows = known, rows
        self._roles = dict(known.roles)
        width = min(max(len(row.cells) for row in rows), _MAX_WIDTH)
        self._cells = {n: [row.cell(n) for row in rows if row.cell(n)] for n in range(width)}
        self._options = list(known.options)

    def _free(self) -> list[int]:
        used = {*self._roles.values(), *self._options, *self._known.wrong}
        return [column for column, cells in self._cells.items() if cells and column not in used]

    def _share(self, column: int, test: Callable[[str], object]) -> float:
        return fmean(bool(test(cell)) for cell in self._cells[column])

    def _length(self, column: int) -> float:
        return fmean(map(len, self._cells.get(column) or [""]))

    def _take(self, role: str, candidates: Sequence[int]) -> None:
        if role not in self._roles and candidates:
            self._roles[role] = candidates[0]

    def columns(self) -> Columns | None:
        header = self._known.header
        self._options = self._options or _numbered_headings(header)
        self._take(
            "text",
            [n for n in self._free() if heads_questions(header.cell(n)) and self._length(n) > 4],
        )
        self._take("text", self._question_columns())
        if "text" not in self._roles:
            return None
        self._take("explanation", [n for n in self._free() if explanation_of(header.cell(n)) == ""])
        self._take(
            "difficulty", [n for n in self._free() if self._share(n, difficulty.of_word) == 1]
        )
        if not self._options and not self._known.wrong:
            lists = [n for n in self._free() if self._share(n, split_options) > _MOST]
            self._take("options", lists if len(self._free()) <= len(lists) + 3 else [])
        self._take("key", self._key_columns())
        if not self._options and not self._known.wrong and "options" not in self._roles:
            self._options = self._option_columns()
        guessed = (self._roles, self._options) != (self._known.roles, self._known.options)
        columns = replace(self._known, roles=self._roles, options=self._options, guessed=guessed)
        if guessed and self._holds_another_option(columns):
            columns = replace(columns, options=[], wrong=columns.options)
        return columns if self._is_plausible(columns) else None

    def _holds_another_option(self, columns: Columns) -> bool:
        """Whether the right answer stands just before the wrong ones, and names none of them."""
        key = columns.roles.get("key")
        if key is None or columns.options[:1] != [key + 1] or not self._cells.get(key):
            return False
        if self._share(key, option_at) >= 0.5 or self._share_repeated(key):
            return False
        return 2 < self._length(key) < 2 * self._length(key + 1) + 5

    def _is_plausible(self, columns: Columns) -> bool:
        """A class list has columns too."""
        if "text" in self._known.roles:
            return True
        asks = self._share(self._roles["text"], _asks) > 0.3
        named = heads_questions(columns.cell(columns.header, "text"))
        if "key" in self._roles:
            return asks or named or (columns.has_options and self._length(self._roles["text"]) > 12)
        return columns.has_options and (asks or named)

    def _question_columns(self) -> list[int]:
        worded = [
            column
            for column in self._free()
            if self._length(column) > 3
            and len(set(self._cells[column])) > len(self._rows) / 2
            and self._share(column, difficulty.number_in) < 0.5
        ]
        asking = [column for column in worded if self._share(column, _asks) > 0.3]
        longest = max(map(self._length, worded), default=0)
        return asking or [column for column in worded if self._length(column) > longest / 3]

    def _key_columns(self) -> list[int]:
        free, header = self._free(), self._known.header
        named = [n for n in free if answer_of(header.cell(n)) == ""]
        if len(named) == 1:
            return named
        varied = [n for n in free if len(set(self._cells[n])) > 1 or len(self._rows) < 4]
        placed = [n for n in varied if self._share(n, option_at) > _MOST]
        lettered = [n for n in placed if self._share(n, str.isdigit) < 0.5]
        repeats = [n for n in free if self._share_repeated(n) > _MOST]
        if len(repeats) > 1:  # the key always repeats an option; an option only where it is right
            repeats = [n for n in repeats if self._share_repeated(n) == 1][-1:]
        truths = [n for n in free if self._share(n, true_or_false) == 1 and len(free) <= 2]
        if found := lettered or repeats or truths:
            return found if len(found) == 1 else []
        digits = [n for n in varied if self._share(n, re.compile("[0-9]").fullmatch) > _MOST]
        digits = [n for n in digits if n > self._roles["text"]]
        digits = [n for n in digits if not NOT_A_KEY.search(header.cell(n))]
        if len(digits) == 1 and self._fits_as_places(digits[0]):
            return digits
        return free if len(free) == 1 and not self._options and not digits else []

    def _fits_as_places(self, column: int) -> bool:
        """Whether its digits run up to the number of options, as points or levels seldom do."""
        if "options" in self._roles:
            return True
        others = [n for n in self._free() if n != column and n > self._roles["text"]]
        if not self._options and any(self._share(n, difficulty.number_in) > _MOST for n in others):
            return False  # it may be one more option
        places = {int(cell) for cell in self._cells[column] if re.fullmatch("[0-9]", cell)}
        size = len(self._options or others)
        if not self._known.header.cells:
            return max(places) <= size
        return max(places) == (size - 1 if 0 in places else size)

    def _share_repeated(self, column: int) -> float:
        """How often its cell reads as another of the same row does, or as an option in one."""
        repeated = 0
        for row in self._rows:
            others = [cell for n, cell in enumerate(row.cells[:_MAX_WIDTH]) if n != column]
            others += split_options(row.cell(self._roles.get("options"))) or []
            repeated += bool(row.cell(column)) and name_key(row.cell(column)) in map(
                name_key, others
            )
        return repeated / len(self._rows)

    def _option_columns(self) -> list[int]:
        """The first run of free columns after the question's that look alike."""
        run: list[int] = []
        for column in (n for n in self._free() if n > self._roles["text"]):
            if run and column != run[-1] + 1 and len(run) > 1:
                break
            usual = fmean(map(self._length, run)) if run else 0
            cells = self._cells[column]
            elsewhere = {cell for n in run for cell in self._cells[n]}
            category = len(cells) >= 4 and len(set(cells)) <= len(cells) / 3
            if len(run) > 1 and (
                self._length(column) > 3 * usual + 10 or (category and not elsewhere & set(cells))
            ):
                break
            run.append(column)
        return run if 1 < len(run) <= MAX_OPTIONS else []
