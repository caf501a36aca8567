"""A sheet's key column, which may give an option's number, its letter or its text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ucat.files.questions.harvest import NO_KEY, SEVERAL_KEYS, UnusableQuestion
from ucat.text import name_key, shorten

_PLACE = re.compile(r"(?:option|answer|choice)? ?\(?(?:([1-9])(?:[.,]0+)?|([a-i]))[.)]?", re.I)
_LABELLED = re.compile(r"([1-9a-i])[.)] +(.+)", re.I | re.S)
_SEVERAL = re.compile(r"[1-9a-i](?:(?:[,;.&/+| ]|and |or )++[1-9a-i])++|[A-I]{2,}", re.I)
_SHORT = {"t": "true", "f": "false"}


def option_at(mark: str) -> int:
    """2 for `2`, `b`, `(B)` or `Option 2`. 0 if it is none of that kind."""
    found = _PLACE.fullmatch(mark)
    if not found:
        return 0
    return int(found[1]) if found[1] else ord(found[2].casefold()[0]) - ord("a") + 1


def option_reading(mark: str, options: Sequence[str]) -> int:
    """The one option that reads like this, or 0."""
    if mark and mark in options:
        return options.index(mark) + 1
    texts, words = [name_key(option) for option in options], name_key(mark)
    if words and texts.count(words) == 1:
        return texts.index(words) + 1
    if sorted(filter(None, texts)) == ["false", "true"] and words in _SHORT:
        return texts.index(_SHORT[words]) + 1
    labelled = _LABELLED.fullmatch(words)
    at = option_at(labelled[1]) if labelled else 0
    return at if labelled and texts[at - 1 : at] == [labelled[2]] else 0


class KeyColumn:
    """Among options 2, 3, 4 and 5, a key of 4 reads two ways. The other rows say which is meant."""

    def __init__(self, rows: Iterable[tuple[str, Sequence[str]]], by_place: bool) -> None:
        self._by_place = by_place
        self._votes: Counter[str] = Counter()
        for mark, options in rows:
            at, reading = _readings(mark, options)
            if bool(at) != bool(reading):
                self._votes[_kind(mark) if at else "text"] += 1

    def key(self, mark: str, options: Sequence[str]) -> int:
        at, reading = _readings(mark, options)
        if at and reading and at != reading:
            return at if self._means_place(mark) else reading
        if at or reading:
            return at or reading
        if not mark:
            raise UnusableQuestion(NO_KEY)
        if _SEVERAL.fullmatch(mark) and (not mark.isalpha() or mark.isupper()):
            raise UnusableQuestion(SEVERAL_KEYS)
        raise UnusableQuestion(f"no key: '{shorten(mark)}' is none of its options")

    def _means_place(self, mark: str) -> bool:
        places, texts = self._votes[_kind(mark)], self._votes["text"]
        if texts > 4 * places:
            return False
        if places > 4 * texts or self._by_place or (not texts and not mark[0].isdigit()):
            return True
        raise UnusableQuestion(
            f"its key '{shorten(mark)}' could be an option's place or its text. Give the option's "
            "letter, or head the column 'Right option' if it holds places"
        )


def _readings(mark: str, options: Sequence[str]) -> tuple[int, int]:
    at = option_at(mark)
    return at if 0 < at <= len(options) and options[at - 1] else 0, option_reading(mark, options)


def _kind(mark: str) -> str:
    return "number" if mark[0].isdigit() else "letter"
