"""The numbers and letters that Word puts in front of paragraphs, which its text doesn't hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
_LETTERS = {"Letter": "abcdefghijklmnopqrstuvwxyz", "russian": "абвгдежзик"}


def part_of(element: Any, tag: str) -> Any:
    """Its first child with this tag, or None. Among so few, lxml's own searches are slower."""
    if element is not None:
        for child in element:
            if child.tag == W + tag:
                return child
    return None


def value(element: Any, tag: str) -> str | None:
    """The `val` of its child with this tag. None if there is no such child."""
    child = part_of(element, tag)
    return None if child is None else str(child.get(W + "val", ""))


def int_or(text: str | None, default: int) -> int:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 9 else default


@dataclass(frozen=True)
class _Level:
    form: str
    pattern: str
    start: int


class Numbering:
    """Counts paragraphs as Word does. Lists that share a definition count on from each other."""

    def __init__(self, part: Any) -> None:
        self._definitions = {e.get(W + "abstractNumId"): e for e in _all(part, "abstractNum")}
        self._lists = {element.get(W + "numId"): element for element in _all(part, "num")}
        self._definition_of = {n: value(each, "abstractNumId") for n, each in self._lists.items()}
        self._levels: dict[str, dict[int, _Level]] = {}
        self._counts: dict[str | None, dict[int, int]] = {}

    def label(self, list_id: str, depth: int) -> str:
        """For the next paragraph of this list."""
        if list_id not in self._lists:
            return ""
        counts = self._counts.setdefault(self._definition_of[list_id], {})
        if list_id not in self._levels:
            self._levels[list_id] = self._begin(self._lists[list_id], counts)
        levels = self._levels[list_id]
        if depth not in levels or levels[depth].form == "none":
            return ""
        counts[depth] = counts.get(depth, levels[depth].start - 1) + 1
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        if levels[depth].form == "bullet":
            return "•"

        def written(found: re.Match[str]) -> str:
            level = levels.get(int(found[1]) - 1, levels[depth])
            return _written(counts.get(int(found[1]) - 1, level.start), level.form)

        return re.sub("%([1-9])", written, levels[depth].pattern[:40])

    def _begin(self, numbered: Any, counts: dict[int, int]) -> dict[int, _Level]:
        definition = self._definitions.get(value(numbered, "abstractNumId"))
        levels = {
            int_or(level.get(W + "ilvl"), 0): _Level(
                form=value(level, "numFmt") or "decimal",
                pattern=value(level, "lvlText") or "",
                start=int_or(value(level, "start"), 1),
            )
            for level in (*_all(definition, "lvl"), *_all(numbered, "lvl"))
        }
        for override in _all(numbered, "lvlOverride"):
            if start := value(override, "startOverride"):
                counts[int_or(override.get(W + "ilvl"), 0)] = int_or(start, 1) - 1
        return levels


def _all(element: Any, tag: str) -> Iterator[Any]:
    return iter(()) if element is None else element.iter(W + tag)


def _written(number: int, form: str) -> str:
    signs = next((list(signs) for name, signs in _LETTERS.items() if name in form), [])
    if "Roman" in form:
        signs = _ROMAN
    if not 0 < number <= len(signs):
        return str(number)
    return signs[number - 1].upper() if "upper" in form.lower() else signs[number - 1]
