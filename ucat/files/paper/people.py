"""The columns that say who a student is, and when and how well they did."""

import re
from collections.abc import Sequence

from ucat.files.paper.grid import Grid, Use, mostly, number_in
from ucat.files.paper.headings import split_out_of
from ucat.files.paper.meaning import Holds
from ucat.files.tables.headers import label

_PERSON = (
    "(?:student|pupil|person|candidate|learner|testtaker|participant|respondent|examinee|player)s?"
)
_TOTAL = "(?:total|raw|scores?|sum|percent(?:age)?|marks?|points|pts|result|correct|right|%)"
_HEADINGS = {
    Holds.NAME: rf"{_PERSON}(?:name)?|(?:whatis)?(?:your)?(?:full|nick)?names?",
    Holds.FIRST_NAME: rf"(?:{_PERSON})?(?:firstname|first|forename|givenname)|vorname|prénom",
    Holds.LAST_NAME: rf"(?:{_PERSON})?(?:lastname|last|surname|familyname)|nachname|apellidos?",
    Holds.ID: rf"(?:{_PERSON}|roll|sis|sisuser|custom|external|zipgrade)?(?:id|number|no|code|#)"
    r"|idnumber|username|sid",
    Holds.EMAIL: rf"(?:{_PERSON})?email(?:address)?",
    Holds.CLASS: r"(?:quiz)?class|group|form|section",
    Holds.TOTAL: rf"(?:final|test|overall|n|num|number|#|earned)?{_TOTAL}{{1,3}}[0-9]{{0,3}}",
    Holds.NOTHING: r"rank|date|time(?:stamp)?|gender|sex|age|year|comments?|notes?|grade|attempt"
    r"|remarks?|state|status|quizname|keyversion|version|possiblepoints|n(?:um)?incorrect",
}
_PATTERNS = {holds: re.compile(pattern) for holds, pattern in _HEADINGS.items()}
WHO = (Holds.NAME, Holds.FIRST_NAME, Holds.LAST_NAME, Holds.ID, Holds.EMAIL)
_NAMES = (Holds.NAME, Holds.FIRST_NAME, Holds.LAST_NAME)
_NAME_WORD = re.compile(r"name|\bnom(?:e|bre)?s?\b|naam|navn|namn|имя|名", re.I)
_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,200}")
_TIME = re.compile(r"[0-9]:[0-9]{2}|[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}")
_FRACTION = re.compile(r"[0-9]{1,4}(?:[.,][0-9]{1,2})? ?/ ?[0-9]{1,4}")
_DIGIT = re.compile(r"[0-9]")


def known_heading(heading: str) -> Use | None:
    words, out_of = split_out_of(heading)
    if out_of and not _DIGIT.search(words):
        return Use(Holds.TOTAL, out_of=out_of)
    text = label(heading)
    return next((Use(holds) for holds, known in _PATTERNS.items() if known.fullmatch(text)), None)


def is_personal(heading: str) -> bool:
    use = known_heading(heading)
    return use is not None and use.holds in WHO


def is_wordy(cell: str) -> bool:
    """As a name is, and a time, a mark or an address isn't."""
    letters = sum(character.isalpha() for character in cell[:100])
    return letters > 1 and 2 * letters > len(cell[:100]) and not _is_email(cell)


def describe_people(grid: Grid, columns: Sequence[int], first_answer: int) -> dict[int, Use]:
    """For the columns that belong to no question: by their headings, or else by their cells."""
    uses = {}
    for column in columns:
        if use := _use_of(grid.header.cell(column), grid.sample(column)):
            uses[column] = use
    unknown = [column for column in columns if column not in uses]
    if any(use.holds in _NAMES for use in uses.values()):
        uses |= _other_half(grid, uses, unknown)
    else:
        uses |= _guess_names(grid, unknown, first_answer)
    # Forms number their responses under "ID", and teachers their rows. That is no student's own.
    if any(use.holds in (*_NAMES, Holds.EMAIL, Holds.TIME) for use in uses.values()):
        timed = any(label(heading) == "completiontime" for heading in grid.header.cells)
        for column, use in uses.items():
            bare = label(grid.header.cell(column)) in ("id", "no", "number", "#")
            if use.holds is Holds.ID and bare and (timed or _counts_rows(grid.sample(column))):
                uses[column] = Use(Holds.NOTHING)
    return uses


def _use_of(heading: str, cells: list[str]) -> Use | None:
    if not cells:
        return Use(Holds.NOTHING)
    if mostly(_is_email, cells):
        return Use(Holds.EMAIL)
    if mostly(_FRACTION.fullmatch, cells):
        return Use(Holds.TOTAL)
    use = known_heading(heading)
    if use and use.holds is Holds.EMAIL:  # Microsoft Forms writes "anonymous"
        return Use(Holds.NOTHING)
    if mostly(_TIME.search, cells) and not (use and use.holds is Holds.ID):
        return Use(Holds.TIME)
    return use


def _guess_names(grid: Grid, columns: list[int], first_answer: int) -> dict[int, Use]:
    """Names are a few words, and few of them are the same."""
    students = max(max(len(grid.sample(column)) for column in range(grid.width)), 1)

    def variety(column: int) -> float:
        return round(len(set(grid.sample(column))) / students, 1)

    def said(column: int) -> bool:
        return bool(_NAME_WORD.search(grid.header.cell(column)))

    def whole(column: int) -> bool:
        return mostly(lambda cell: " " in cell, grid.sample(column))

    def could_be(column: int) -> bool:
        if said(column):
            return mostly(is_wordy, grid.sample(column))
        # After the answers, a single word is more likely a remark.
        placed = column < first_answer or whole(column)
        return placed and variety(column) > 0.5 and mostly(_is_like_a_name, grid.sample(column))

    named = list(filter(could_be, columns))
    if not named:
        codes = [column for column in columns if column < first_answer and variety(column) > 0.9]
        return {c: Use(Holds.ID) for c in codes[:1] if " " not in "".join(grid.sample(c))}
    best = max(named, key=lambda c: (said(c), variety(c), c < first_answer, whole(c)))
    halves = [c for c in (best - 1, best + 1) if c in named and (said(c) or not whole(c))]
    if not halves or (whole(best) and not said(halves[0])):
        return {best: Use(Holds.NAME)}
    first, last = sorted([best, halves[0]])
    return {first: Use(Holds.FIRST_NAME), last: Use(Holds.LAST_NAME)}


def _is_like_a_name(cell: str) -> bool:
    """Unlike `Too hard`."""
    words = cell.split()
    is_sentence = cell[0].isupper() and words[-1].islower()
    return is_wordy(cell) and len(words) <= 5 and not is_sentence


def _other_half(grid: Grid, uses: dict[int, Use], unknown: list[int]) -> dict[int, Use]:
    """Beside a first name alone stands the last, as `Nom` does beside `Prénom`."""
    names = [(column, use.holds) for column, use in uses.items() if use.holds in _NAMES]
    if len(names) > 1 or names[0][1] is Holds.NAME:
        return {}
    [(column, holds)] = names
    other = Holds.LAST_NAME if holds is Holds.FIRST_NAME else Holds.FIRST_NAME
    beside = [c for c in unknown if abs(c - column) == 1 and _NAME_WORD.search(grid.header.cell(c))]
    return {each: Use(other) for each in beside[:1]}


def _is_email(cell: str) -> bool:
    return bool(_EMAIL.fullmatch(cell))


def _counts_rows(cells: list[str]) -> bool:
    return [number_in(cell) for cell in cells] == list(range(1, len(cells) + 1))
