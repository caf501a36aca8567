"""A row's options: in columns or in one cell, and perhaps with their own letters or a star."""

import json
import re
from collections.abc import Sequence

from ucat.files.questions.typed.labels import label_of, one_option_a_line
from ucat.files.questions.typed.lines import Line
from ucat.files.questions.typed.runs import find_runs
from ucat.text import safe

_QUOTED = re.compile(
    r"""(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|([^,:'"]++))\s*+([,:]?)\s*+"""
)
# Not \n, \t or \f, with which LaTeX's commands start.
_ESCAPE = re.compile(r"""\\(["'\\/])|(?:\\u[0-9a-fA-F]{4})++""")


def split_options(cell: str) -> list[str] | None:
    """Those that share a cell. None if it doesn't plainly hold a list."""
    if cell[:1] + cell[-1:] in ("[]", "{}") and (listed := _listed(cell[1:-1].strip())):
        return listed
    lines = [Line(n, text.strip()) for n, text in enumerate(cell.split("\n")) if text.strip()]
    pieces = [line.text for line in one_option_a_line(lines)]
    if len(pieces) > 1:
        return [piece.rstrip(",;| ") if len(lines) == 1 else piece for piece in pieces]
    for separator in ("|", ";"):
        if separator in cell:
            return [piece.strip() for piece in cell.split(separator)]
    return None


def options_in(cell: str) -> list[str]:
    """Where the column is known to hold lists, commas or slashes may part them too."""
    separator = ", " if ", " in cell else " / " if " / " in cell else ","
    return split_options(cell) or [piece.strip() for piece in cell.split(separator)]


def under_question(cell: str) -> tuple[str, list[str]]:
    """A question, and the lettered options that end its cell, if any do."""
    lines = list(one_option_a_line([Line(n, text) for n, text in enumerate(cell.split("\n"))]))
    for run in find_runs(lines)[-1:]:
        if (
            run.lettered
            and run.start > 0
            and run.end - run.start == len(run.options) == len(lines) - run.start
        ):
            text = "\n".join(line.text for line in lines[: run.start])
            return text, [option.line.text.strip() for option in run.options]
    return cell, []


def _listed(inside: str) -> list[str]:
    """The items of a program's list, or the values of its table by letter."""
    items, at = [], 0
    while at < len(inside):
        found = _QUOTED.match(inside, at)
        if not found:
            return []
        if found[4] != ":":
            items.append(_ESCAPE.sub(_unescaped, found[1] or found[2] or found[3] or ""))
        at = found.end()
    return [item.strip() for item in items] if len(items) > 1 else []


def _unescaped(found: re.Match[str]) -> str:
    return found[1] or safe(json.loads(f'"{found[0]}"'))


def without_labels(options: Sequence[str]) -> list[str]:
    """`A. Oxygen` is Oxygen, if every option starts with its own letter or number."""
    stripped = []
    for place, option in enumerate(options, 1):
        label = label_of(option) if option else None
        if not option:
            stripped.append("")
        elif label and label.sign and not label.bare and place in label.places.values():
            stripped.append(("*" if label.marked else "") + option[label.end :])
        else:
            return list(options)
    whole = all(bool(new) == bool(old) for new, old in zip(stripped, options, strict=True))
    return stripped if whole else list(options)
