"""The kinds of value that a setting may take."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ucat.records import MAX_DIFFICULTY, MAX_QUESTIONS, MIN_DIFFICULTY
from ucat.text import name_key


class ValueKind(ABC):
    @property
    @abstractmethod
    def wanted(self) -> str:
        """Ends the sentence "NAME must be …"."""

    @abstractmethod
    def accepts(self, value: Any) -> bool: ...

    def convert(self, value: Any) -> Any:
        """An accepted value, in the type that the settings hold."""
        return value


@dataclass(frozen=True)
class Text(ValueKind):
    @property
    def wanted(self) -> str:
        return "text in quotes"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str)


@dataclass(frozen=True)
class Switch(ValueKind):
    @property
    def wanted(self) -> str:
        return "true or false"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, bool)


@dataclass(frozen=True)
class OneOf(ValueKind):
    words: tuple[str, ...]

    @property
    def wanted(self) -> str:
        return f"one of {', '.join(self.words)}"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and value in self.words


@dataclass(frozen=True)
class Number(ValueKind):
    low: float
    high: float
    unit: str = ""

    @property
    def wanted(self) -> str:
        return f"a number from {self.low:g} to {self.high:g} {self.unit}".rstrip()

    def accepts(self, value: Any) -> bool:
        return _is_between(value, self.low, self.high)

    def convert(self, value: Any) -> float:
        return float(value)


ON_THE_SCALE = Number(MIN_DIFFICULTY, MAX_DIFFICULTY, "units")
DISTANCE = Number(0.1, 100, "units")


@dataclass(frozen=True)
class Count(ValueKind):
    """A number of questions."""

    low: int

    @property
    def wanted(self) -> str:
        return f"a whole number from {self.low} to {MAX_QUESTIONS:,}"

    def accepts(self, value: Any) -> bool:
        return _is_between(value, self.low, MAX_QUESTIONS) and value == math.floor(value)

    def convert(self, value: Any) -> int:
        return int(value)


Cut = float | str  # in units, or a percent such as "60%"
_CUT_AS_TEXT = re.compile(r"\s*[0-9]{1,4}(?:[.,][0-9]{1,6})?\s*%?\s*")
_PERCENT = Number(1, 99)


def is_percent(cut: object) -> bool:
    return isinstance(cut, str) and "%" in cut


def cut_value(cut: Cut) -> float:
    return float(cut.replace("%", "").replace(",", ".") if isinstance(cut, str) else cut)


def cut_text(cut: Cut) -> str:
    return f"{cut_value(cut):g}{'%' if is_percent(cut) else ''}"


@dataclass(frozen=True)
class Cuts(ValueKind):
    """Each is a number, or text as it was typed."""

    @property
    def wanted(self) -> str:
        return (
            f"a list of different numbers from {MIN_DIFFICULTY} to {MAX_DIFFICULTY} units, "
            'or of percents from "1%" to "99%", not some of each'
        )

    def accepts(self, value: Any) -> bool:
        return (
            isinstance(value, list | tuple)
            and all(map(_is_cut, value))
            and len(set(map(is_percent, value))) <= 1
            and len(set(map(cut_value, value))) == len(value)
        )

    def convert(self, value: Any) -> tuple[Cut, ...]:
        rising = sorted(value, key=cut_value)
        return tuple(cut_text(cut) if is_percent(cut) else cut_value(cut) for cut in rising)


def _is_cut(cut: object) -> bool:
    if not isinstance(cut, str):
        return ON_THE_SCALE.accepts(cut)
    kind = _PERCENT if is_percent(cut) else ON_THE_SCALE
    return bool(_CUT_AS_TEXT.fullmatch(cut)) and kind.accepts(cut_value(cut))


@dataclass(frozen=True)
class Names(ValueKind):
    @property
    def wanted(self) -> str:
        return "a list of names in quotes, all different"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, list | tuple) and _are_different_names(value)

    def convert(self, value: Any) -> tuple[str, ...]:
        return tuple(value)


@dataclass(frozen=True)
class NamedNumbers(ValueKind):
    names: str  # what the names are of, in the plural
    number: Number

    @property
    def wanted(self) -> str:
        return f"a table of {self.names}, all different, each with {self.number.wanted}"

    def accepts(self, value: Any) -> bool:
        return (
            isinstance(value, Mapping)
            and _are_different_names(value)
            and all(self.number.accepts(number) for number in value.values())
        )

    def convert(self, value: Any) -> dict[str, float]:
        return {name: float(number) for name, number in value.items()}


def _is_between(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _are_different_names(names: Iterable[object]) -> bool:
    spellings = [name_key(name) if isinstance(name, str) else "" for name in names]
    return all(spellings) and len(set(spellings)) == len(spellings)
