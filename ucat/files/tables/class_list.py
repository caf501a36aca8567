"""A class as teachers have it: pasted names, a sheet, or a Moodle, Canvas or Classroom export."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ucat import typed
from ucat.errors import Fault, FaultyFile
from ucat.files import storage
from ucat.files.tables import LARGEST_KEPT
from ucat.files.tables.headers import label
from ucat.files.tables.names import full_name
from ucat.files.tables.reader import Row, plain_text, read_sheets, text_sheet
from ucat.text import MAX_NAME, name_key, one_line

MAX_LISTED = 5000
_HEADER_WITHIN = 10  # rows
_GUESSED_COLUMNS = 10
# Of several columns for one thing, the first here that a row has filled is used.
_HEADINGS = {
    "first": "firstname first givenname givennames forename vorname prénom nombre nombres voornaam",
    "last": "lastname last surname familyname nachname nomdefamille nom apellido apellidos "
    "achternaam sobrenome cognome",
    "name": "fullname studentname pupilname name names student students pupil pupils learner naam "
    "nome nombrecompleto",
    "id": "sisuserid studentsisid sisid idnumber idnummer númerodeid numérodidentification "
    "studentid studentnumber studentno pupilid admissionnumber admissionno upn id userid",
    "email": "emailaddress email studentemail emailadresse courriel correo sisloginid loginid "
    "username",
    "class": "class classname form group section",
    "extra": "extratime extraminutes",
}
_NOT_STUDENTS = {"pointspossible", "points", "date", "classaverage", "average", "studenttest"}
_TOTAL = re.compile(r"total\W*\d*", re.I)
_FROM_CANVAS = {"sisloginid", "canvasuserid"}
_ABOUT_EMAIL = re.compile("mail|post|corre|courr|почт|пошт|メール|메일|邮|郵|بريد", re.I)
_OF_ANOTHER = re.compile(
    "parent|guardian|carer|mother|father|contact|teacher|tutor|padre|eltern", re.I
)
_NAME = re.compile(r"[^\d@]{2,}")
_EMAIL = re.compile(r"[^\s<>(),;]+@[^\s<>(),;]+")
_ID = re.compile(r"[\w/-]*\d[\w/-]*")
_SHORTEST_ID = 3  # without a heading, a shorter number is a mark or a line's number
_BULLET = re.compile(r"^(?:\d{1,3}[.)]|[-*•])\s+")
_EXTRA_TIME = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?(%|min\w*|)", re.I)

Columns = dict[str, list[int]]


@dataclass(frozen=True, kw_only=True)
class Listed:
    line: int
    name: str
    id: str = ""
    email: str = ""
    class_name: str = ""
    extra_minutes: float | None = None
    extra_percent: float | None = None
    known: dict[str, float] = field(default_factory=dict, hash=False)  # kept columns, by heading


def read_class_list(path: Path, keep: Sequence[str] = ()) -> list[Listed]:
    """`keep` has the headings of columns of numbers. Any other unknown column is dropped."""
    sheets = [sheet for sheet in read_sheets(path) if sheet.rows]
    if sheets and not sheets[0].separator:  # a workbook
        headed = [sheet for sheet in sheets if _header(sheet.rows)]
        return _students((headed or sheets)[0].rows, path, between_names=" ", keep=keep)
    return class_list_in(plain_text(storage.read(path), path), path, keep)


def class_list_in(
    text: str, source: Path = Path("The list"), keep: Sequence[str] = ()
) -> list[Listed]:
    if "\n" not in text.strip():  # as copied from an email's list of addressees
        text = re.sub(r"(@[^\s@,;]++)[,;] *+(?=[^@]*+@)", "\\1\n", text)
    sheet = text_sheet(text, source)
    # "Lee, Sam" is one name as it was typed, and "Sam,Lee" is two cells.
    typed_comma = sheet.separator == "," and ", " in text
    return _students(sheet.rows, source, between_names=", " if typed_comma else " ", keep=keep)


def _students(
    rows: list[Row], source: Path, between_names: str, keep: Sequence[str]
) -> list[Listed]:
    if len(rows) > MAX_LISTED + _HEADER_WITHIN:
        raise FaultyFile(source, [Fault(1, f"a class has at most {MAX_LISTED:,} students.")])
    if header := _header(rows):
        at, columns = header
        headings = rows[at]
        from_canvas = _FROM_CANVAS.intersection(map(label, headings.cells))
        kept = _kept_columns(headings, keep, source)
        rows = _below_dates_and_points(rows[at + 1 :])
        rows = [row for row in rows if _is_student(row) and row.cells != headings.cells]
        columns = _with_guesses(columns, headings, rows)
        listed = [
            replace(_under_headings(row, columns, source), known=_numbers(row, kept, source))
            for row in rows
        ]
        if from_canvas:
            listed = [replace(each, name=_given_name_first(each.name)) for each in listed]
            listed = [each for each in listed if each.name != "Test Student"]
    elif keep:
        raise FaultyFile(source, [Fault(1, "to keep a column, the list needs a row of headings.")])
    else:
        if _has_unknown_headings(rows):
            rows = _below_dates_and_points(rows[1:])
        listed = _without_headings(rows, between_names)
    return _checked([each for each in listed if each.name or each.email], source)


def _header(rows: Sequence[Row]) -> tuple[int, Columns] | None:
    for at, row in enumerate(rows[:_HEADER_WITHIN]):
        labels = [label(cell) for cell in row.cells]
        columns = {
            what: [labels.index(word) for word in words.split() if word in labels]
            for what, words in _HEADINGS.items()
        }
        if any(columns[what] for what in ("name", "first", "last", "email")):
            return at, columns
    return None


def _kept_columns(header: Row, keep: Sequence[str], source: Path) -> dict[str, int]:
    headings, kept = [name_key(cell) for cell in header.cells], {}
    for wanted in keep:
        found = headings.count(name_key(wanted)) if name_key(wanted) else 0
        if found != 1:
            how_many = "more than one column is" if found else "no column is"
            raise FaultyFile(source, [Fault(header.number, f"{how_many} headed '{wanted}'.")])
        column = headings.index(name_key(wanted))
        kept[one_line(header.cell(column))] = column
    return kept


def _numbers(row: Row, kept: dict[str, int], source: Path) -> dict[str, float]:
    numbers = {}
    for heading, column in kept.items():
        cell = one_line(row.cell(column)).removesuffix("%")
        if name_key(cell) in ("", "-", "n/a"):
            continue
        if not typed.is_number(cell) or abs(typed.read_number(cell)) > LARGEST_KEPT:
            advice = f"'{heading}' must be a number, as in 9.5, or be left empty."
            raise FaultyFile(source, [Fault(row.number, advice)])
        numbers[heading] = float(typed.read_number(cell))
    return numbers


def _is_student(row: Row) -> bool:
    first = next(filter(None, row.cells))
    return label(first) not in _NOT_STUDENTS and not _TOTAL.fullmatch(first)


def _email_column(rows: list[Row]) -> int | None:
    """The one with the most addresses."""
    found = Counter(
        column
        for row in rows
        for column, cell in enumerate(row.cells[:_GUESSED_COLUMNS])
        if _EMAIL.fullmatch(cell[:MAX_NAME])
    )
    return max(found, key=found.__getitem__, default=None)


def _has_unknown_headings(rows: list[Row]) -> bool:
    """A word for mail above the addresses, or any word above 1, 2 and 3."""
    if len(rows) < 2:
        return False
    above = rows[0].cell(_email_column(rows))
    if "@" not in above and _ABOUT_EMAIL.search(above):
        return True
    counted = [row.cell(0).rstrip(".") for row in rows[1:4]] == ["1", "2", "3"]
    return counted and not rows[0].cell(0).isdigit()


def _below_dates_and_points(rows: list[Row]) -> list[Row]:
    """In any language, Classroom's two rows lack the first name and address that students have."""
    top, students = rows[:2], rows[2:]
    if not students or any(row.cell(1) or row.cell(2) for row in top):
        return rows
    return students if all(row.cell(1) and "@" in row.cell(2) for row in students) else rows


def _with_guesses(columns: Columns, headings: Row, rows: list[Row]) -> Columns:
    """Where no known heading gives the addresses or the names, the cells do."""
    email = _email_column(rows)
    if not columns["email"] and email is not None and not _OF_ANOTHER.search(headings.cell(email)):
        columns = columns | {"email": [email]}
    if any(columns[what] for what in ("name", "first", "last")):
        return columns
    used = {column for each in columns.values() for column in each}
    names = [
        column
        for column in range(_GUESSED_COLUMNS)
        if column not in used
        and not _OF_ANOTHER.search(headings.cell(column))
        and len({row.cell(column) for row in rows if _NAME.fullmatch(row.cell(column))})
        > len(rows) / 2
    ]
    return columns | {"first": names[:1], "last": [c for c in names[1:2] if c == names[0] + 1]}


def _under_headings(row: Row, columns: Columns, source: Path) -> Listed:
    def cell(what: str) -> str:
        cells = (one_line(row.cell(column)) for column in columns[what])
        return next((each for each in cells if each and (what != "email" or "@" in each)), "")

    listed = Listed(
        line=row.number,
        name=full_name(name=cell("name"), first=cell("first"), last=cell("last")),
        id=cell("id"),
        email=cell("email"),
        class_name=cell("class"),
    )
    if name_key(cell("extra")) in ("", "no", "none", "-"):
        return listed
    if found := _EXTRA_TIME.fullmatch(cell("extra")):
        minutes, percent = read_extra_time(found[0])
        return replace(listed, extra_minutes=minutes, extra_percent=percent)
    advice = "give extra time in minutes, as in 10, or as a percent, as in 25%."
    raise FaultyFile(source, [Fault(row.number, advice)])


def read_extra_time(text: str) -> tuple[float, float]:
    """Minutes and a percent, one of which is 0. Raises ValueError."""
    found = _EXTRA_TIME.fullmatch(text.strip() or "0")
    if not found:
        raise ValueError(text)
    amount = float(found[1].replace(",", "."))
    return (0, amount) if found[2] == "%" else (amount, 0)


def _given_name_first(name: str) -> str:
    last, _, first = name.partition(",")
    return one_line(f"{first} {last}")


def _without_headings(rows: list[Row], between_names: str) -> list[Listed]:
    # Classroom's sheet of grades has titles, then the class's average, then the students.
    top = [
        at
        for at, row in enumerate(rows[:_HEADER_WITHIN])
        if "classaverage" in map(label, row.cells)
    ]
    rows = [row for row in rows[top[0] + 1 if top else 0 :] if _is_student(row)]
    if (
        len(rows) == 1
        and len(rows[0].cells) > 2
        and not re.search(r"[\d@]", "".join(rows[0].cells))
    ):
        rows = [Row(rows[0].number, [cell]) for cell in rows[0].cells if cell]  # Ann, Ben, Cy
    listed = [_by_content(row, between_names) for row in rows]
    # A number that some lack, or that two people share, is a mark.
    names_with = {each.id: each.name for each in listed}
    if all(each.id and names_with[each.id] == each.name for each in listed) and not top:
        return listed
    return [replace(each, id="") for each in listed]


def _by_content(row: Row, between_names: str) -> Listed:
    email = _EMAIL.search(" ".join(cell[:MAX_NAME] for cell in row.cells))
    cells = [one_line(cell) for cell in row.cells]
    if email:
        cells = [cell.replace(email[0], "").strip(" <>()") for cell in cells]
    cells = [_BULLET.sub("", cell) for cell in cells if cell]
    numbers = [cell for cell in cells if len(cell) <= MAX_NAME and _ID.fullmatch(cell)]
    words = [cell for cell in cells if cell not in numbers and re.search(r"[^\W\d]", cell)]
    if not words and not email:  # students who are known as S1, S2 and so on
        return Listed(line=row.number, name=numbers[0] if numbers else "")
    return Listed(
        line=row.number,
        name=between_names.join(words[:2]),
        id=next((number for number in numbers if len(number) >= _SHORTEST_ID), ""),
        email=email[0] if email else "",
    )


def _checked(listed: list[Listed], source: Path) -> list[Listed]:
    """Each once. Rows with one name and nothing else to go by are namesakes."""
    faults, kept = [], []
    first_with: dict[tuple[str, ...], Listed] = {}
    for each in listed:
        each = replace(each, name=each.name or each.email)
        key = (name_key(each.id),) if each.id else (name_key(each.email), name_key(each.name))
        first = first_with.setdefault(key, each)
        if max(len(each.name), len(each.id), len(each.email)) > MAX_NAME:
            faults.append(Fault(each.line, f"a name or an ID has at most {MAX_NAME} characters."))
        elif name_key(first.name) != name_key(each.name):
            shared = f"{each.name} has the ID {each.id}, as {first.name} does. Change one."
            faults.append(Fault(each.line, shared))
        elif first is each or not (each.id or each.email):
            kept.append(each)
    if not listed:
        faults.append(Fault(1, "there are no students here. Give one name a line, or a sheet."))
    if faults:
        raise FaultyFile(source, faults)
    return kept
