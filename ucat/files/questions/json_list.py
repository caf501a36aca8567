"""A JSON list of questions, as chatbots and quiz sites give it, seen as a sheet."""

import json
import re

from ucat.files.tables.headers import column_letters, label
from ucat.files.tables.reader import Row, Sheet
from ucat.text import tidy

_MAX_COLUMNS = 200
_WRONG = re.compile("(?:incorrect|wrong)(?:answers|options|choices)?|distractors")
_SPELT_OUT = {r"\n": r"\u000a", r"\t": r"\u0009"}


def as_sheet(text: str) -> Sheet | None:
    """A row for each object, under its names. None if this is no such list."""
    text = text.strip().removeprefix("```json").removesuffix("```").lstrip()
    try:
        data = json.loads(text) if text[:1] in "[{" else None
    except (ValueError, RecursionError):
        return None
    if isinstance(data, dict):  # as in {"title": …, "questions": […]}
        data = max((each for each in data.values() if isinstance(each, list)), key=len, default=[])
    if not data or not all(isinstance(each, dict) and each for each in data):
        return None
    data = list(map(_spread, data))
    names = list(dict.fromkeys(name for each in data for name in each))[:_MAX_COLUMNS]
    records = [names, *([each.get(name) for name in names] for each in data)]
    # Row 1 is the names, as in a sheet.
    return Sheet("", [Row(n, list(map(_cell, record))) for n, record in enumerate(records, 1)])


def _spread(question: dict[str, object]) -> dict[str, object]:
    """With a name for each wrong answer, and for each option that says whether it is right."""
    spread: dict[str, object] = {}
    for name, value in question.items():
        listed = value if isinstance(value, list) else []
        if listed and _WRONG.fullmatch(label(name)):
            spread |= {f"Wrong {n}": each for n, each in enumerate(listed, 1)}
        elif listed and all(map(_is_flagged, listed)):
            right = []
            for n, option in enumerate(listed):
                text, is_right = sorted(option.values(), key=lambda part: isinstance(part, bool))
                spread[f"Option {n + 1}"] = text
                right += [column_letters(n)] if is_right else []
            spread["Right option"] = ",".join(right)
        else:
            spread[name] = value
    return spread


def _is_flagged(option: object) -> bool:
    """As `{"text": "Nile", "correct": true}` is."""
    if not isinstance(option, dict) or len(option) != 2:
        return False
    flags = [label(name) for name, part in option.items() if isinstance(part, bool)]
    return len(flags) == 1 and flags[0].removeprefix("is") in ("correct", "right")


def out_of_chat(text: str) -> tuple[str, str]:
    """What stands in the text's one fence of JSON, and the words round it."""
    before, _, rest = text.partition("```json")
    inside, _, after = rest.partition("```")
    return ("", text) if "```" in after else (inside, f"{before} {after}".strip())


def _cell(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(value)
    # A list is read back with only its \u escapes decoded, so a line break is written as one.
    written = json.dumps(value, ensure_ascii=False)
    return tidy(re.sub(r"\\.", lambda escape: _SPELT_OUT.get(escape[0], escape[0]), written))
