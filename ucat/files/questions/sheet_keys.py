"""A sheet's key column, which may give an option's number, its letter or its text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ucat.files.questions.harvest import NO_KEY, SEVERAL_KEYS, UnusableQuestion
from ucat.text import name_key, shorten

_POSITION = re.compile(r"(?:option|answer|choice)? ?\(?(?:([1-9])(?:[.,]0+)?|([a-i]))[.)]?", re.I)
_LABELLED = re.compile(r"([1-9a-i])[.)] +(.+)", re.I | re.S)
_SEVERAL = re.compile(r"[1-9a-i](?:(?:[,;.&/+| ]|and |or )++[1-9a-i])++|[A-I]{2,}", re.I)
_SHORT = {"t": "true", "f": "false"}


def option_at(cell: str) -> int:
    """2 for `2`, `b`, `(B)` or `Option 2`. 0 if it is none of that kind."""
    found = _POSITION.fullmatch(cell)
    if not found:
        return 0
    return int(found[1]) if found[1] else ord(found[2].casefold()[0]) - ord("a") + 1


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


class KeyColumn:
    """Among options 2, 3, 4 and 5, a key of 4 reads two ways. The other rows say which is meant."""

    def __init__(self, rows: Iterable[tuple[str, Sequence[str]]], *, by_position: bool) -> None:
        self._by_position = by_position
        self._votes: Counter[str] = Counter()  # how the keys that read only one way are given
        for cell, options in rows:
            at, reading = _readings(cell, options)
            if bool(at) != bool(reading):
                self._votes[_kind(cell) if at else "text"] += 1

    def key(self, cell: str, options: Sequence[str]) -> int:
        at, reading = _readings(cell, options)
        if at and reading and at != reading:
            return at if self._means_position(cell) else reading
        if at or reading:
            return at or reading
        if not cell:
            raise UnusableQuestion(NO_KEY)
        if _SEVERAL.fullmatch(cell) and (not cell.isalpha() or cell.isupper()):
            raise UnusableQuestion(SEVERAL_KEYS)
        raise UnusableQuestion(f"no key: '{shorten(cell)}' is none of its options")

    def _means_position(self, cell: str) -> bool:
        positions, texts = self._votes[_kind(cell)], self._votes["text"]
        if texts > 4 * positions:
            return False
        if positions > 4 * texts or self._by_position or (not texts and not cell[0].isdigit()):
            return True
        raise UnusableQuestion(
            f"its key '{shorten(cell)}' could be an option's place or its text. Give the option's "
            "letter, or head the column 'Right option' if it holds places"
        )


def _readings(cell: str, options: Sequence[str]) -> tuple[int, int]:
    """The option that the cell names by its position, and the one by its text. 0 for none."""
    at = option_at(cell)
    if not (0 < at <= len(options) and options[at - 1]):
        at = 0
    return at, option_reading(cell, options)


def _kind(cell: str) -> str:
    return "number" if cell[0].isdigit() else "letter"
