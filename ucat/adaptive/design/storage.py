"""Designs as people name, write and change them."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from ucat.adaptive.design.design import CLASSIFIERS, ESTIMATORS, FEEDBACK, KINDS, SELECTIONS, Design
from ucat.adaptive.design.overrides import (
    Options,
    Problems,
    changed,
    contradictions,
    idle_options,
    read_options,
)
from ucat.errors import Fault, FaultyFile, UcatError, UsageError
from ucat.text import one_line, shorten

__all__ = [
    "CLASSIFIERS",
    "ESTIMATORS",
    "FEEDBACK",
    "NAMES",
    "SELECTIONS",
    "Design",
    "design_line",
    "from_dict",
    "from_summary",
    "from_toml",
    "named_designs",
    "override",
    "to_dict",
    "to_toml",
]

NAMES = (
    *("ucat", "halkitis", "wright", "missouri", "owen", "bayesian"),
    *("golden-section", "dichotomous-search", "z-score", "mastery"),
)
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_SUMMARY = re.compile(rf'({_QUOTED}|[^"(]*)(?: ?\((.*)\))?')
_LEADING = ("length", "cuts")  # what these imply is left unsaid
_UNLISTED = ("shares", "extra_time", "bands", "class_list")  # long, or with students' names


def named_designs() -> dict[str, Design]:
    return {name: _named(name) for name in NAMES}


@cache
def _named(name: str) -> Design:
    file = resources.files(__package__) / "named" / f"{name}.toml"
    options, _ = read_options(tomllib.loads(file.read_text(encoding="utf-8")))
    return replace(changed(Design(), Design(), options), name=name, base=name)


def override(design: Design, **options: Any) -> Design:
    """The design with these keys changed. None is "not given"; False switches a rule off.

    `length` removes every other stopping rule, and `cuts` replaces the precision rule.
    """
    design, problems = _apply(design, {k: v for k, v in options.items() if v is not None})
    if problems:
        raise UsageError("\n".join(message for _, message in problems))
    return design


def _apply(design: Design, raw: Options) -> tuple[Design, Problems]:
    options, problems = read_options(raw)
    design = changed(design, _named(design.base), options)
    # A key that couldn't be read may be just what another one needs.
    idle = [] if problems else idle_options(design, options)
    return design, problems + contradictions(design) + idle


def from_toml(text: str, source: Path | str) -> Design:
    """A teacher's design. Raises FaultyFile, listing every fault under the name `source`."""
    try:
        raw = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # a huge number is a bare ValueError
        line = re.search(r"at line (\d+)", str(error))
        message = f'{error}. Write each setting as key = value, with words in plain "quotes".'
        raise FaultyFile(source, [Fault(int(line[1]) if line else 1, message)]) from None
    problems = []
    if (base := raw.pop("base", "ucat")) not in NAMES:
        problems.append(("base", f"base must be one of {', '.join(NAMES)}."))
        base = "ucat"
    design, more = _apply(_named(base), {"name": Path(source).stem, **raw})
    if faults := [Fault(_line_of(key, text), message) for key, message in problems + more]:
        raise FaultyFile(source, sorted(faults, key=lambda fault: fault.line))
    return design


def _line_of(key: str, text: str) -> int:
    found = re.search(rf"""^[ \t]*\[?["']?{re.escape(key)}["']?[ \t]*[=.\]]""", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1


def to_toml(design: Design) -> str:
    """The design as its base and what differs from that."""
    base = _named(design.base)
    options = {"name": design.name, **_differences(base, design)}
    options |= _differences(changed(base, base, options), design)
    lines = {"base": design.base, **{key: options[key] for key in KINDS if key in options}}
    return "".join(f"{key} = {_toml(value)}\n" for key, value in lines.items())


def _differences(base: Design, design: Design) -> dict[str, Any]:
    return {key: value for key, value in vars(design).items() if value != getattr(base, key)}


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    # JSON's numbers and strings are TOML's too, except that TOML also escapes DEL.
    written = json.dumps(False if value is None else value, ensure_ascii=False)
    return written.replace("\x7f", "\\u007f")


def to_dict(design: Design) -> dict[str, Any]:
    """Every field, in JSON's types."""
    fields: dict[str, Any] = json.loads(json.dumps(vars(design)))
    return fields


def from_dict(fields: Options) -> Design:
    options, problems = read_options(fields)
    if problems:
        raise UcatError("\n".join(message for _, message in problems))
    return Design(**options)


def design_line(design: Design) -> str:
    """One line for the history: the name, and what differs from the named design."""
    base = _named(design.base)
    leading = {key: value for key, value in _differences(base, design).items() if key in _LEADING}
    shown = leading | _differences(changed(base, base, leading), design)
    parts = [] if design.name == design.base else [f"from {design.base}"]
    parts += [_phrase(key, shown[key]) for key in list(KINDS)[3:] if key in shown]
    name = shorten(design.name)
    name = _quoted(name) if "(" in name or '"' in name else name
    return name + (f" ({', '.join(parts)})" if parts else "")


def _phrase(key: str, value: Any) -> str:
    words = key.replace("_", " ")
    if value is None or value is False or value == ():
        return f"no {words}"
    if value is True or key in _UNLISTED:
        return words
    if key == "grades":
        return f"{words} {'/'.join(map(_quoted, value))}"
    values = value if isinstance(value, tuple) else (value,)
    return f"{words} {'/'.join(str(each).removesuffix('.0') for each in values)}"


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def from_summary(line: str) -> Design:
    """The rules that `summary` wrote down: all but the name and the unlisted tables.

    With no line, as in the original's histories, or one spoilt by hand, it is the default design.
    """
    if not (found := _SUMMARY.fullmatch(line)):
        return Design()
    phrases = re.findall(rf'(?:{_QUOTED}|[^",])+', found[2] or "")
    try:
        raw = dict(_read_phrase(phrase.strip()) for phrase in phrases)
    except ValueError:
        return Design()
    name = raw.pop("from", found[1].strip())
    options, problems = read_options({key: raw[key] for key in raw if key not in _UNLISTED})
    if problems or name not in NAMES:
        return Design()
    leading = {key: options[key] for key in _LEADING if key in options}
    design = replace(changed(_named(name), _named(name), leading), **options)
    return Design() if contradictions(design) else design


def _read_phrase(phrase: str) -> tuple[str, Any]:
    if (key := phrase.removeprefix("no ").replace(" ", "_")) in KINDS:
        return key, not phrase.startswith("no ")
    if phrase.startswith("grades "):
        return "grades", [json.loads(name) for name in re.findall(_QUOTED, phrase)]
    words, _, text = phrase.rpartition(" ")
    if words == "cuts":
        return words, [float(cut) for cut in text.split("/")]
    return words.replace(" ", "_"), text if text[:1].isalpha() else float(text)
