"""Settings in one line for people to read, as in `ucat (length 20, time limit 30)`."""

import json
from collections.abc import Mapping
from typing import Any

from ucat.adaptive.design.declaration import differences
from ucat.adaptive.design.overrides import changed
from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.settings.people import People
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.course.settings.settings import SETTINGS, Settings
from ucat.text import one_line, shorten

_LEADING = ("length", "cuts")  # what these imply is left unsaid
_TITLES = ("name", "description", "base")


def settings_line(settings: Settings) -> str:
    """The design's name, and what differs from the named design and the usual rules."""
    design, base = settings.design, named_design(settings.design.base)
    shown = {name: value for name, value in differences(base, design).items() if name in _LEADING}
    shown |= differences(changed(base, base, shown), design)
    if not design.guessing:
        shown.pop("shrink_typed", None)  # which goes with it
    shown |= differences(Rules(), settings.rules) | differences(People(), settings.people)
    phrases = [] if design.name == design.base else [f"from {design.base}"]
    for name in SETTINGS:
        if name in shown and name not in _TITLES:
            phrases.append(_phrase(name, shown[name]))
    title = shorten(design.name)
    if "(" in title or '"' in title:
        title = _quoted(title)
    return f"{title} ({', '.join(phrases)})" if phrases else title


def _phrase(name: str, value: Any) -> str:
    words = name.replace("_", " ")
    if value is None or value is False or value == ():
        return f"no {words}"
    # Tables are long, and no student's name belongs in another student's record.
    if value is True or isinstance(value, Mapping) or name == "class_list":
        return words
    if name == "grades":
        return f"{words} {'/'.join(map(_quoted, value))}"
    values = value if isinstance(value, tuple) else (value,)
    return f"{words} {'/'.join(str(each).removesuffix('.0') for each in values)}"


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)
