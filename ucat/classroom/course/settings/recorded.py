"""The design and the rules that a recorded sitting was taken under.

They are stored with it as data. History format 1 has only the `Design:` line, which is read here
strictly: a line that isn't understood gives no design, never a wrong one.
"""

import json
import re
from functools import lru_cache
from typing import Any

from ucat.adaptive.design.declaration import from_data, read_values
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.overrides import numbered_grades
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.course.settings.settings import SETTINGS, values_for
from ucat.errors import UcatError
from ucat.records import RevisedModel, Sitting


def design_of(sitting: Sitting) -> Design | None:
    """None if it can't be read. The sitting must then keep the figures that it was given."""
    found = _read(sitting.design_data, sitting.rules_data, sitting.design)
    return found[0] if found else None


def allows_for_guessing(sitting: Sitting) -> bool:
    """Whether its latest measure does. One that does can't be compared with one that doesn't."""
    if sitting.revised_model:
        return sitting.revised_model == RevisedModel.GUESSING
    design = design_of(sitting)
    return design is not None and design.guessing


def rules_of(sitting: Sitting) -> Rules:
    """The usual rules, if they can't be read."""
    found = _read(sitting.design_data, sitting.rules_data, sitting.design)
    return found[1] if found else Rules()


@lru_cache(maxsize=4096)  # a long history has few different ones
def _read(design_data: str, rules_data: str, line: str) -> tuple[Design, Rules] | None:
    try:
        if design_data:
            return from_data(Design, design_data), from_data(Rules, rules_data or "{}")
        return _from_line(line)
    except (UcatError, ValueError):
        return None


# A line of format 1 states what differs from these, whatever the names have meant since.
_NAMED: dict[str, dict[str, Any]] = {
    "ucat": {},
    "halkitis": {"band": 5, "easy_start": 5, "estimate": "halkitis", "se": None, "max_length": 30},
    "wright": {
        "select": "nearest",
        "estimate": "wright",
        "se": None,
        "cuts": [100],
        "alpha": 0.3173105,
        "min_length": 5,
        "max_length": 30,
    },
    "missouri": {
        "select": "nearest",
        "estimate": "mle",
        "step": 6.93,
        "reach": 3,
        "se": None,
        "max_length": 20,
        "alike": None,
    },
    "owen": {"select": "nearest", "estimate": "owen", "se": 5},
    "bayesian": {"select": "mepv", "estimate": "eap", "se": 5},
    "golden-section": {"select": "quasi-match", "estimate": "gsss", "se": 5},
    "dichotomous-search": {"select": "quasi-match", "estimate": "dss", "se": 5},
    "z-score": {"select": "quasi-match", "estimate": "zss", "se": 5},
    "mastery": {
        "select": "mfi",
        "estimate": "eap",
        "se": None,
        "cuts": [100],
        "classify": "sprt",
        "alike": None,
    },
}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_LINE = re.compile(rf'({_QUOTED}|[^"(]*)(?: ?\((.*)\))?')
_ONLY_MENTIONED = ("shares", "extra time", "bands", "class list")


def _from_line(line: str) -> tuple[Design, Rules]:
    """Raises ValueError. The original's sittings have no line, and were measured as `Design()`."""
    if not line:
        return Design(), Rules()
    found = _LINE.fullmatch(line)
    if not found:
        raise ValueError(line)
    phrases = [each.strip() for each in re.findall(rf'(?:{_QUOTED}|[^",])+', found[2] or "")]
    stated = dict(_read_phrase(phrase) for phrase in phrases if phrase not in _ONLY_MENTIONED)
    base = stated.pop("from", found[1].strip())
    if base not in _NAMED:
        raise ValueError(line)
    values, problems = read_values(_NAMED[base] | _left_unsaid(stated) | stated, SETTINGS)
    if problems:
        raise ValueError(line)
    design = Design(**values_for(Design, values) | {"name": base, "base": base})
    if design.cuts and len(design.grades) != len(design.cuts) + 1:
        raise ValueError(line)
    return design, Rules(**values_for(Rules, values))


def _read_phrase(phrase: str) -> tuple[str, Any]:
    name = phrase.removeprefix("no ").replace(" ", "_")
    if name in SETTINGS:
        return name, not phrase.startswith("no ")
    if phrase.startswith("grades "):
        return "grades", [json.loads(grade) for grade in re.findall(_QUOTED, phrase)]
    words, _, text = phrase.rpartition(" ")
    if words == "cuts":
        return words, [float(cut) for cut in text.split("/")]
    return words.replace(" ", "_"), text if text[:1].isalpha() else float(text)


def _left_unsaid(stated: dict[str, Any]) -> dict[str, Any]:
    """What a pass mark or a fixed length implied."""
    implied: dict[str, Any] = {}
    cuts = stated.get("cuts")
    if cuts is False:
        implied["se"] = Design.se
    elif isinstance(cuts, list):
        implied["se"] = None
        if len(cuts) > 1:
            implied["grades"] = numbered_grades(len(cuts))
    if stated.get("length"):
        implied |= dict.fromkeys(("se", "min_length", "max_length", "alike", "reach"))
    return implied
