"""How each kind of setting reads on the screen, and how it is typed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ucat.adaptive.design import kinds
from ucat.adaptive.design.declaration import ScreenForm
from ucat.classroom.course.settings.settings import SETTINGS
from ucat.errors import UcatError
from ucat.text import one_line, shorten
from ucat.typed import reads_two_ways

_UNIT = re.compile("%|percent|m|(?:min|minute|unit|question|attempt|time)s?", re.I)


@dataclass(frozen=True)
class Pick:
    """A setting that is chosen from a list."""

    name: str
    form: ScreenForm
    choices: Mapping[Any, str]

    def show(self, value: Any) -> str:
        return self.choices[value]


@dataclass(frozen=True)
class TypedNumber:
    name: str
    form: ScreenForm

    @property
    def prompt(self) -> str:
        unit = "percent" if "%" in self.form.unit else self.form.unit.strip()
        kind = f"A number, in {unit}" if unit in ("percent", "units", "minutes") else "A number"
        return f"{kind}. Leave it empty for: {self.form.off}"

    @property
    def _factor(self) -> int:
        return 100 if self.form.percent_of_one else 1

    def typed(self, value: float | None) -> str:
        return f"{value * self._factor:g}" if value else ""

    def show(self, value: float | None) -> str:
        return f"{self.form.prefix}{self.typed(value)}{self.form.unit}" if value else self.form.off

    def read(self, text: str) -> float | None:
        if not text.strip():
            return None
        return _read_number(text, percent="%" in self.form.unit) / self._factor


@dataclass(frozen=True)
class TypedLines:
    name: str
    form: ScreenForm
    typed: Callable[[Any], str]
    read: Callable[[str], Any]

    def show(self, value: Any) -> str:
        lines = self.typed(value).splitlines()
        if len(lines) > 4:
            return f"{len(lines):,} listed"
        return "; ".join(lines) or self.form.off


@dataclass(frozen=True)
class RosterColumn:
    """The heading of a column in the class's list."""

    name: str
    form: ScreenForm

    def show(self, value: str) -> str:
        return value or self.form.off


SettingRow = Pick | TypedNumber | TypedLines | RosterColumn


def row_for(name: str) -> SettingRow:
    kind, form = SETTINGS[name].kind, SETTINGS[name].form
    assert form, f"{name} is declared with no form"
    match kind:
        case kinds.Switch():
            return Pick(name, form, {False: "no", True: "yes"})
        case kinds.OneOf():
            off = {None: form.off} if SETTINGS[name].is_off(None) else {}
            return Pick(name, form, {**off, **form.choices})
        case kinds.Text():
            return RosterColumn(name, form)
        case kinds.Cuts():
            return TypedLines(name, form, _typed_cuts, _read_cuts)
        case kinds.Names():
            return TypedLines(name, form, "\n".join, _read_names)
        case kinds.NamedNumbers():
            read = partial(_read_pairs, percent=kind.number.unit == "percent")
            return TypedLines(name, form, _typed_pairs, read)
    return TypedNumber(name, form)


def _read_number(text: str, percent: bool = False) -> float:
    if not percent and re.search("%|percent", text, re.I):
        raise UcatError(f"This is not a percent. Type '{shorten(text)}' again, as described above.")
    found = re.fullmatch(r"\s*([0-9]{1,9}(?:[.,][0-9]{1,9})?)\s*([%a-z]*)\s*", text, re.I)
    if not found:
        raise UcatError(f"'{shorten(text)}' isn't a number.")
    if found[2] and not _UNIT.fullmatch(found[2]):  # or "1 hour" would be one minute
        raise UcatError(f"'{shorten(text)}' is in another unit. Type it as described above.")
    if reads_two_ways(found[1]):
        raise UcatError(f"{found[1]} can be read two ways. Type it with no comma.")
    return float(found[1].replace(",", "."))


def _read_cuts(text: str) -> list[kinds.Cut]:
    words = re.sub(r" +%", "%", text).split()
    if len(set(map(kinds.is_percent, words))) > 1:
        raise UcatError("Type every mark with a % sign, or none of them.")
    return [
        f"{_read_number(word, percent=True):g}%" if kinds.is_percent(word) else _read_number(word)
        for word in words
    ]


def _read_names(text: str) -> list[str]:
    return [name for line in text.splitlines() if (name := one_line(line))]


def _read_pairs(text: str, percent: bool) -> dict[str, float]:
    pairs = {}
    for line in _read_names(text):
        found = re.fullmatch(
            r"(.+?)(?: from | ?[:=] ?| )([0-9][0-9.,]* ?[%a-z]*)", line[:300], re.I
        )
        if not found or found[1] in pairs:
            raise UcatError(f"'{shorten(line)}' should be a new name, a colon and a number.")
        pairs[found[1]] = _read_number(found[2], percent)
    return pairs


def _typed_pairs(pairs: Mapping[str, float]) -> str:
    return "\n".join(f"{name}: {number:g}" for name, number in pairs.items())


def _typed_cuts(cuts: tuple[kinds.Cut, ...]) -> str:
    return "\n".join(map(kinds.cut_text, cuts))
