"""Tables for simulations: questions' parameters in logits, and real students' scores."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ucat.errors import Fault, FaultyFile
from ucat.files.tables.reader import Row, read_sheets
from ucat.records import MAX_OPTIONS, MAX_QUESTIONS, Question
from ucat.soundness import PARAMETER_RANGES
from ucat.text import name_key, one_line, shorten
from ucat.units import span_to_units, to_units

SUFFIXES = (".csv", ".tsv", ".xlsx")
_STEPS = tuple(f"step{n}" for n in range(1, MAX_OPTIONS))
_RANGES = {
    **dict.fromkeys(("b", *_STEPS), (-30, 30, " logits (0 is average, 100 units)")),
    "a": (*PARAMETER_RANGES["a"], ""),
    "c": (*PARAMETER_RANGES["c"], ""),
    "guess": (*PARAMETER_RANGES["guess"], " logits"),
    "omega": (*PARAMETER_RANGES["omega"], ""),
    "d": (1, 1, ""),
}
_COLUMNS = ("item", "topic", *_RANGES)
_NUMBER = re.compile(r"[-+]?([0-9]++\.?[0-9]*+|\.[0-9]++)(e[-+]?[0-9]++)?")
_MISSING = ("", "na", "n/a", "nan", ".", "-")
_SUMMARIES = ("total", "grand total", "sum", "mean", "average", "sd")
_TITLE_ROWS = 20
_MOST_FAULTS = 50


@dataclass(frozen=True)
class ItemTable:
    questions: tuple[Question, ...]  # each has its item's name for a text, and no real options
    unread: tuple[str, ...]  # the titles of the other columns


@dataclass(frozen=True)
class ScoreTable:
    scores: NDArray[np.int8]  # complete students × questions; −1 for a question with no column
    incomplete: int  # students left out for a missing score


def read_items(path: Path) -> ItemTable:
    """Columns by name: b, and optionally item, a, c, topic, guess, omega, step1, step2, …"""
    header, rows = _table(path, ["b"])
    if header is None:
        advice = "Title the column of difficulties b. For a sheet of questions, use `ucat import`."
        raise FaultyFile(path, [Fault(1, f"no column is titled b. {advice}")])
    titles = [name_key(cell) for cell in header.cells]
    faults = _repeats(header, [title for title in titles if title in _COLUMNS])
    if not 0 < len(rows) <= MAX_QUESTIONS:
        message = f"a table needs from 1 to {MAX_QUESTIONS:,} rows under its titles."
        raise FaultyFile(path, [Fault(header.number, message)])
    questions, names = [], set[str]()
    for number, row in enumerate(rows, 1):
        cells = {title: row.cell(column) for column, title in enumerate(titles)}
        values, problems = _parameters(cells)
        if len(row.cells) > len(titles):
            problems = ["this row has more cells than there are titles. Write 1.5, not 1,5."]
        name = one_line(cells.get("item", "")) or str(number)
        if name_key(name) in names:
            problems.append(f"the item '{shorten(name)}' is here twice. Rename one.")
        if name_key(name).rstrip("s:") in _SUMMARIES:
            problems.append(f"'{name}' looks like a summary, not an item. Remove this row.")
        names.add(name_key(name))
        faults += [Fault(row.number, problem) for problem in problems]
        if not problems:
            questions.append(_question(number, name, one_line(cells.get("topic", "")), values))
    if faults:
        raise FaultyFile(path, faults[:_MOST_FAULTS])
    unread = (cell for cell in header.cells if cell and name_key(cell) not in _COLUMNS)
    return ItemTable(tuple(questions), tuple(unread))


def _parameters(cells: dict[str, str]) -> tuple[dict[str, float], list[str]]:
    """A row's numbers by their titles, and what is wrong with them."""
    values, problems = {}, []
    for title, (low, high, unit) in _RANGES.items():
        text = cells.get(title, "")
        if _is_omitted(title, text):
            continue
        if (value := _number(text)) is not None and low <= value <= high:
            values[title] = value
        elif title == "d":  # other programs' upper asymptote, which is harmless at 1
            problems.append("d can only be 1. If it is the 1PL-AG's d, title the column guess.")
        else:
            wanted = f"a number from {low:g} to {high:g}{unit}"
            problems.append(f"{title} must be {wanted}, not '{shorten(text)}'.")
    steps = tuple(title for title in _STEPS if title in values)
    if steps != _STEPS[: len(steps)] or len(steps) == 1:
        problems.append("partial credit needs step1, step2 and so on, with no gap.")
    if steps and (values.get("c") or "guess" in values):
        problems.append("a partial-credit item has no guessing. Empty its c and guess.")
    if values.get("omega") and "guess" not in values:
        problems.append("omega has no effect without guess. Give both, or neither.")
    if values.get("c") and "guess" in values:
        problems.append("c and guess are two models of guessing. Give only one.")
    return values, problems


def _is_omitted(title: str, text: str) -> bool:
    if title == "b":
        return False
    if title == "a":  # NA there is a slope that failed to fit, which mustn't pass for 1
        return not text
    return text.lower() in _MISSING


def _number(text: str) -> float | None:
    text = text.lower().replace("−", "-").replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def _question(number: int, name: str, topic: str, values: dict[str, float]) -> Question:
    steps = tuple(span_to_units(values[s] - values["b"]) for s in _STEPS if s in values)
    scores = tuple(range(max(len(steps), 1) + 1))
    return Question(
        id=number,
        text=name,
        options=tuple(map(str, scores)),
        key=len(scores),
        difficulty=to_units(values["b"]),
        topic=topic,
        a=values.get("a", 1.0),
        c=values.get("c", 0.0),
        guess=values.get("guess"),
        omega=values.get("omega", 0.0),
        scores=scores if steps else (),
        steps=steps,
    )


def read_scores(path: Path, names: Sequence[str], tops: Sequence[int]) -> ScoreTable:
    """A row a student, and a column of scores for any of the questions with these names."""
    position = {name_key(name): index for index, name in enumerate(names)}
    header, rows = _table(path, list(position))
    titles = [name_key(cell) for cell in header.cells] if header else []
    columns = {column: position[title] for column, title in enumerate(titles) if title in position}
    if header is None or len(columns) < 2:
        advice = f"Title each column with its question's identifier, such as {shorten(names[0])}."
        raise FaultyFile(path, [Fault(1, f"the columns don't name the questions. {advice}")])
    faults = _repeats(header, [titles[column] for column in columns])
    scores = np.full((len(rows), len(names)), -1, dtype=np.int8)
    for student, row in enumerate(rows):
        for column, question in columns.items():
            text = row.cell(column)
            if (score := _number(text)) is not None and score in range(tops[question] + 1):
                scores[student, question] = score
            elif text.lower() not in _MISSING:
                wanted = f"a score from 0 to {tops[question]}, not '{shorten(text)}'"
                faults.append(Fault(row.number, f"{shorten(names[question])} needs {wanted}."))
        if len(faults) >= _MOST_FAULTS:
            break
    complete = (scores[:, list(columns.values())] >= 0).all(axis=1)
    if not faults and not complete.any():
        faults.append(Fault(header.number, "a replay needs students who answered every column."))
    if faults:
        raise FaultyFile(path, faults[:_MOST_FAULTS])
    return ScoreTable(scores[complete], int((~complete).sum()))


def _table(path: Path, titles: list[str]) -> tuple[Row | None, list[Row]]:
    """The first of the top rows that holds most of these titles, and the rows under it."""
    wanted, most = set(titles), 0
    found: tuple[Row | None, list[Row]] = (None, [])
    for sheet in read_sheets(path):
        for index, row in enumerate(sheet.rows[:_TITLE_ROWS]):
            if (held := len(wanted.intersection(map(name_key, row.cells)))) > most:
                most, found = held, (row, sheet.rows[index + 1 :])
    return found


def _repeats(header: Row, titles: list[str]) -> list[Fault]:
    return [
        Fault(header.number, f"two columns are titled '{shorten(title)}'. Remove one.")
        for title, times in Counter(titles).items()
        if times > 1
    ]
