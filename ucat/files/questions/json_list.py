"""A JSON list of questions, as chatbots and quiz sites give it, seen as a sheet."""

import json

from ucat.files.tables.reader import Row, Sheet
from ucat.text import tidy

_MAX_COLUMNS = 200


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
    names = list(dict.fromkeys(name for each in data for name in each))[:_MAX_COLUMNS]
    records = [names, *([each.get(name) for name in names] for each in data)]
    # Row 1 is the names, as in a sheet.
    return Sheet("", [Row(n, list(map(_cell, record))) for n, record in enumerate(records, 1)])


def _cell(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if value is None:
        return ""
    return tidy(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
