"""Settings as a TOML file: the one saved beside a bank, or one that `--design` names."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

from ucat.adaptive.design.declaration import Problem, Values, differences
from ucat.adaptive.design.overrides import changed
from ucat.adaptive.design.storage import DEFAULT, NAMES, named_design
from ucat.classroom.course.settings.people import People
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.course.settings.settings import SETTINGS, Settings
from ucat.errors import Fault, FaultyFile, UsageError
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.decoding import decode


def with_design(settings: Settings, name: str, keys: Keys | None = None) -> Settings:
    """With a named design, or a file's. Rules and people stay, but for those that a file sets."""
    if name.lower() in NAMES:
        return replace(settings, design=named_design(name.lower()))
    path = Path(name)
    if not path.suffix and not path.is_file():
        raise UsageError(f"'{name}' is no design. Use {', '.join(NAMES)}, or a TOML file.")
    return read_settings(path, keys, over=settings)


def read_settings(path: Path, keys: Keys | None = None, over: Settings | None = None) -> Settings:
    return from_toml(text_of(path, keys), path, over)


def text_of(path: Path, keys: Keys | None) -> str:
    text, _ = decode(storage.read(path, keys), path)
    return text


def from_toml(text: str, source: Path | str, over: Settings | None = None) -> Settings:
    """Raises FaultyFile, listing every fault. Unstated rules and people are those of `over`."""
    return settings_in(parse(text, source), text, source, over)


def parse(text: str, source: Path | str) -> Values:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # a huge number is a bare ValueError
        line = re.search(r"at line (\d+)", str(error))
        message = f'{error}. Write each setting as key = value, with words in plain "quotes".'
        raise FaultyFile(source, [Fault(int(line[1]) if line else 1, message)]) from None


def settings_in(
    raw: Values, text: str, source: Path | str, over: Settings | None = None
) -> Settings:
    """A file's own settings, apart from the rest of its plan."""
    rest = ("tests", "students", "practice_questions")
    own = {name: value for name, value in raw.items() if name not in rest}
    settings, problems = with_problems({"name": Path(source).stem, **own}, over)
    faults = [Fault(line_of(each.setting, text), each.message) for each in problems]
    if faults:
        raise FaultyFile(source, sorted(faults, key=lambda fault: fault.line))
    return settings


def with_problems(table: Values, over: Settings | None = None) -> tuple[Settings, list[Problem]]:
    stated, problems = dict(table), []
    base = stated.pop("base", DEFAULT)
    if base not in NAMES:
        problems.append(Problem("base", f"base must be one of {', '.join(NAMES)}."))
        base = DEFAULT
    settings, more = replace(over or Settings(), design=named_design(base)).with_values(stated)
    return settings, problems + more


def line_of(name: str, text: str) -> int:
    pattern = rf"""^[ \t]*\[?["']?{re.escape(name)}["']?[ \t]*[=.\]]"""
    found = re.search(pattern, text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1


def as_table(settings: Settings) -> Values:
    """The design's base, and whatever differs from it or from the usual rules."""
    design, base = settings.design, named_design(settings.design.base)
    values = {"name": design.name, **differences(base, design)}
    # Reading these back implies others. State any that the design has otherwise.
    values |= differences(changed(base, base, values), design)
    values |= differences(Rules(), settings.rules) | differences(People(), settings.people)
    document: dict[str, object] = {"base": design.base}
    for name in SETTINGS:
        if name in values:
            document[name] = False if values[name] is None else values[name]  # TOML has no null
    return document
