"""How a setting is declared: once, at its field, for files, the command line and the screen."""

import copy
import difflib
import json
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, NamedTuple, TypeVar

from ucat.adaptive.design.kinds import ValueKind
from ucat.errors import UcatError
from ucat.text import shorten

T = TypeVar("T")
Values = Mapping[str, Any]  # by the setting's name


class Problem(NamedTuple):
    setting: str  # the one to mend
    message: str


@dataclass(frozen=True)
class Option:
    """A setting on the command line."""

    placeholder: str
    help: str
    flag: str = ""  # if it isn't the setting's name


@dataclass(frozen=True)
class ScreenForm:
    """A setting on the settings screen."""

    label: str
    help: str
    off: str = "none"  # how it reads when switched off
    prefix: str = ""  # goes before a number
    unit: str = ""  # follows a number
    percent_of_one: bool = False  # typed as 20, kept as 0.2
    choices: Mapping[str, str] = field(default_factory=dict)  # how each word reads


@dataclass(frozen=True, kw_only=True)
class Setting:
    kind: ValueKind
    off: Any  # the value that `false` stands for; MISSING if it can't be switched off
    option: Option | None
    form: ScreenForm | None

    def is_off(self, value: Any) -> bool:
        return self.off is not MISSING and bool(value == self.off)


def setting(
    default: Any,
    kind: ValueKind,
    *,
    off: Any = MISSING,
    option: Option | None = None,
    form: ScreenForm | None = None,
) -> Any:
    """A dataclass field that carries its declaration.

    Sittings are stored with what differs from these defaults, so a default never changes. To
    change what users get, change a named design.
    """
    metadata = {"setting": Setting(kind=kind, off=off, option=option, form=form)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def declared_in(*holders: type) -> dict[str, Setting]:
    return {each.name: each.metadata["setting"] for holder in holders for each in fields(holder)}


def read_values(
    raw: Values, declared: Mapping[str, Setting]
) -> tuple[dict[str, Any], list[Problem]]:
    """The sound values, in the types that the fields hold, and the faults of the others."""
    values, problems = {}, []
    for name, value in raw.items():
        found = declared.get(name)
        if found is None:
            message = f"'{shorten(name)}' is not a setting. {_suggestion(name, declared)}"
            problems.append(Problem(name, message))
        elif found.off is not MISSING and (value is False or value is None):
            values[name] = copy.copy(found.off)
        elif found.kind.accepts(value):
            values[name] = found.kind.convert(value)
        else:
            given = "" if isinstance(value, Mapping | list | tuple) else f", not {value!r:.40}"
            problems.append(Problem(name, f"{name} must be {found.kind.wanted}{given}."))
    return values, problems


def _suggestion(name: str, declared: Mapping[str, Setting]) -> str:
    close = difflib.get_close_matches(name.lower().replace("-", "_"), declared, n=1)
    return f"Did you mean '{close[0]}'?" if close else "docs/reference/designs.md lists them."


def differences(base: T, changed: T) -> dict[str, Any]:
    return {name: value for name, value in vars(changed).items() if value != getattr(base, name)}


def to_data(holder: object) -> str:
    """A design or rules as one line of JSON: the values that differ from the defaults."""
    values = differences(type(holder)(), holder)
    values.pop("description", None)
    # ASCII, so that no tidying of a line's spaces or quotes can change a name in it.
    return json.dumps(values).replace("  ", " \\u0020").replace("\x7f", "\\u007f")


def from_data(holder: type[T], data: str) -> T:
    """What `to_data` wrote. Raises UcatError if it is spoilt, or has a setting that is unknown."""
    try:
        raw = json.loads(data)
    except (ValueError, RecursionError):
        raw = None
    if not isinstance(raw, dict):
        raise UcatError("The stored settings can't be read.")
    values, problems = read_values(raw, declared_in(holder))
    if problems:
        raise UcatError("\n".join(problem.message for problem in problems))
    return holder(**values)
