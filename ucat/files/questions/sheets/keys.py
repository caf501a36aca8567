"""A sheet's key column, which may give an option's number, its letter or its text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ucat.files.questions.reasons import NO_KEY, SEVERAL_KEYS, UnclearKey, UnusableQuestion
from ucat.files.questions.sheets.columns import Columns
from ucat.files.questions.typed.keys import choices_of
from ucat.files.questions.typed.lines import Line
from ucat.files.questions.typed.runs import ListedOption
from ucat.text import name_key, shorten

_POSITION = re.compile(
    r"(?:(?:option|answer|choice)[ _]?|[^\W\d]{4,12}[ _](?=[a-e]$))?"
    r"\(?(?:([0-9])(?:[.,]0+)?|([a-i]))[.)]?",
    re.I,
)
_OTHER_LETTERS = {sign: n for row in ("абвгд", "αβγδε", "أبجده") for n, sign in enumerate(row, 1)}
_LABELLED = re.compile(r"\(?([1-9a-i])(?:[.):]| [-–]) +(.+)", re.I | re.S)
_SEVERAL = re.compile(r"[1-9a-i](?:(?:[,;.&/+| ]|and |or )++[1-9a-i])++|[A-I]{2,}", re.I)
_SHORT = {"t": "true", "f": "false"}


def option_at(cell: str, first: int = 1) -> int:
    """2 for `2`, `b`, `(B)` or `Option 2`. 0 if it is none of that kind.

    `first` is the number of the first option.
    """
    found = _POSITION.fullmatch(cell)
    if not found:
        return _OTHER_LETTERS.get(cell.lower(), 0)
    if found[1]:
        return int(found[1]) + 1 - first
    return ord(found[2].casefold()[0]) - ord("a") + 1


def option_placed(cell: str, options: Sequence[str], first: int = 1) -> int:
    """As `option_at`, among these options. Beside "Vitamin K", "Vitamin C" is no third place."""
    place = option_at(cell, first)
    if not 0 < place <= len(options):
        return 0
    word, space, _ = cell.casefold().partition(" ")
    is_text = space and any(option.casefold().startswith(word + space) for option in options)
    return 0 if is_text else place


def option_reading(cell: str, options: Sequence[str]) -> int:
    """The one option that reads like this, or 0."""
    if cell and cell in options:
        return options.index(cell) + 1
    texts, words = [name_key(option) for option in options], name_key(cell)
    if words and texts.count(words) == 1:
        return texts.index(words) + 1
    if sorted(filter(None, texts)) == ["false", "true"] and words in _SHORT:
        return texts.index(_SHORT[words]) + 1
    labelled = _LABELLED.fullmatch(words)  # as in "B) Nile", where both parts must agree
    if not labelled:
        return 0
    at = option_at(labelled[1])
    return at if texts[at - 1 : at] == [labelled[2]] else 0


def marked_option(options: list[str], emphasised: list[bool]) -> tuple[int, list[str]]:
    """Where no column gives keys: the starred, ticked, bold or coloured option, and the texts."""
    choices = choices_of([ListedOption(None, Line(0, option)) for option in options])
    styled = [place for place, stands_out in enumerate(emphasised, 1) if stands_out]
    marked = choices.ticked or list(choices.starred) or styled
    if len(marked) != 1:
        raise UnclearKey(NO_KEY)
    key = marked[0]
    choices.texts[key - 1] = choices.starred.get(key, choices.texts[key - 1])
    return key, choices.texts


class KeyColumn:
    """Among options 2, 3, 4 and 5, a key of 4 reads two ways. The other rows say which is meant."""

    def __init__(self, rows: Iterable[tuple[str, Sequence[str]]], columns: Columns) -> None:
        keyed = [(cell, options) for cell, options in rows if cell and any(options)]
        self._by_position = columns.keyed_by_position
        self._first = 1 if columns.ours else _first_number(keyed, columns)
        self._votes: Counter[str] = Counter()  # how the keys that read only one way are given
        for cell, options in keyed:
            at, reading = self._readings(cell, options)
            if bool(at) != bool(reading):
                self._votes[_kind(cell) if at else "text"] += 1
        self.remark = "its keys count from 0, so 0 is the first option" if self._first == 0 else ""

    def key(self, cell: str, options: Sequence[str]) -> int:
        at, reading = self._readings(cell, options)
        if at and reading and at != reading:
            at = at if self._means_position(cell) else 0
        elif at and not reading and cell.isdigit() and self._is_of_texts(options):
            at = 0  # the other keys are texts, so this is a slip and no place
        if at and self._first is None and _kind(cell) == "number":
            raise UnclearKey("no sure key: it isn't clear whether the keys count from 0 or from 1")
        if at or reading:
            return at or reading
        if _SEVERAL.fullmatch(cell) and (not cell.isalpha() or cell.isupper()):
            raise UnusableQuestion(SEVERAL_KEYS)
        raise UnclearKey(f"no key: '{shorten(cell)}' is none of its options")

    def _is_of_texts(self, options: Sequence[str]) -> bool:
        numeric = any(option[:1].isdigit() for option in options)
        return numeric and self._votes["text"] > 4 * self._votes["number"]

    def _means_position(self, cell: str) -> bool:
        positions, texts = self._votes[_kind(cell)], self._votes["text"]
        others_lettered = _kind(cell) == "number" and not positions and self._votes["letter"] > 2
        if texts > 4 * positions or (others_lettered and not self._by_position):
            return False
        if positions > 4 * texts or self._by_position or (not texts and not cell[0].isdigit()):
            return True
        raise UnclearKey(
            f"its key '{shorten(cell)}' could be an option's place or its text. Give the option's "
            "letter, or head the column 'Right option' if it holds places"
        )

    def _readings(self, cell: str, options: Sequence[str]) -> tuple[int, int]:
        """The option that the cell names by its position, and the one by its text. 0 for none."""
        at = option_placed(cell, options, 1 if self._first is None else self._first)
        if at and not options[at - 1]:
            at = 0
        return at, option_reading(cell, options)


def _first_number(rows: list[tuple[str, Sequence[str]]], columns: Columns) -> int | None:
    """What the keys count from: a 0 shows that it is 0, and the last option's number that it is 1.

    None where the sheet shows both, or hints at 0 and shows neither.
    """
    places = [
        (option_at(cell, first=0) - 1, sum(map(bool, options)))
        for cell, options in rows
        if _POSITION.fullmatch(cell) and _kind(cell) == "number" and cell not in options
    ]
    zeros = sum(place == 0 for place, _ in places)
    lasts = sum(place >= size for place, size in places)
    if zeros and lasts:
        return 1 if lasts > 4 * zeros else None
    if lasts:
        return 1
    if any(re.search(r"\D0$", columns.header.cell(column)) for column in columns.options[:1]):
        return 0
    if zeros:  # among many keys, a lone 0 is more likely a slip
        return 0 if 20 * zeros >= len(places) else None
    return None if "index" in columns.heading("key") else 1


def _kind(cell: str) -> str:
    return "number" if cell.rstrip(".)")[-1:].isdigit() else "letter"
