"""The kinds of line in a question file, each read and written."""

import difflib
import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ucat.records import LETTERS, Earlier, Question, QuestionId
from ucat.soundness import PARAMETER_RANGES
from ucat.text import one_line, shorten, tidy

# The original read a line's leading number and ignored the rest, so remarks may follow.
IDENTIFIER = re.compile(r"\+?([0-9]{1,15}(?:\.[0-9]{1,6})?)(?![0-9])([^;]*)(?:;(.*))?", re.S)
_KEY = re.compile(r"\+?([0-9]{1,4})(?![0-9]).*|\(?([A-Ia-i])[.)]?", re.S)
_NUMBER = r"[-+]?[0-9]{1,9}(?:\.[0-9]*)?"
_DIFFICULTY = re.compile(
    rf" *(?:({_NUMBER}) *, *({_NUMBER}) *[-–] *({_NUMBER}) *,?|([0-9]{{1,9}},[0-9]+|{_NUMBER}))"
)


def format_number(number: float) -> str:
    """`104`, not `104.0`."""
    return str(number).removesuffix(".0")


def read_id(text: str) -> QuestionId:
    number = float(text)
    return int(number) if number.is_integer() else number


def split_ending(line: str) -> tuple[str, str]:
    """A physical line's text, and what joins it to the next: a space, a line feed, or ''."""
    mark = line[-1]
    body = line.rstrip(mark)
    pairs, single = divmod(len(line) - len(body), 2)
    if not single:
        return body + mark * pairs, ""
    return (body + mark * pairs).rstrip(), " " if mark == "\\" else "\n"


def write_text(text: str) -> list[str]:
    """A text as physical lines, with a closing `\\` or `@` of its own doubled."""
    *lines, last = text.split("\n")
    # Before a line feed a closing \ is in mid-line already.
    return [_doubled(line, "@") + "@" for line in lines] + [_doubled(last, "@\\")]


def _doubled(line: str, marks: str) -> str:
    if not line or line[-1] not in marks:
        return line
    return line + line[len(line.rstrip(line[-1])) :]


@lru_cache(maxsize=64)
def read_key(line: str) -> int | None:
    found = _KEY.fullmatch(line)
    if not found:
        return None
    return int(found[1]) if found[1] else LETTERS.index(found[2].upper()) + 1


@lru_cache(maxsize=4096)  # most of a bank's lines are one of a few
def read_difficulties(line: str) -> tuple[tuple[int, Earlier], ...]:
    """Each value on a difficulty line, newest first, with the column where it starts."""
    values, column = [], 0
    while found := _DIFFICULTY.match(line, column):
        if found[4]:
            values.append((column, Earlier(float(found[4].replace(",", ".")))))
            break
        values.append((column, Earlier(float(found[1]), (float(found[2]), float(found[3])))))
        column = found.end()
    return tuple(values)


def write_difficulties(question: Question, old_line: str = "") -> str:
    """The difficulty line. What it shares with the old line stays as it was typed."""
    values = [Earlier(question.difficulty, question.range), *question.earlier]
    old, kept = list(read_difficulties(old_line)), []
    while old and values and old[-1][1] == values[-1]:
        values.pop()
        kept = [old_line[old.pop()[0] :].strip()]
    fresh = [
        format_number(v.difficulty)
        + (f", {format_number(v.range[0])} - {format_number(v.range[1])}" if v.range else "")
        for v in values
    ]
    return ", ".join(fresh + kept)


def _number(low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        number = float(text.replace(",", "."))
        if not (math.isfinite(number) and low <= number <= high):
            raise ValueError
        return number

    return read


def _parameter(name: str, kind: str = "a number") -> tuple[Callable[[str], float], str]:
    low, high = PARAMETER_RANGES[name]
    return _number(low, high), f"{kind} from {low:g} to {high:g}"


def _flag(text: str) -> bool:
    return bool(["no", "", "yes"].index(text.lower()))


def _several(read: Callable[[str], Any]) -> Callable[[str], tuple[Any, ...]]:
    return lambda text: tuple(read(part) for part in text.replace(",", " ").split())


# Each attribute's reader, and what it takes. All but `options` are fields of Question.
_ATTRIBUTES: dict[str, tuple[Callable[[str], Any], str]] = {
    "topic": (one_line, "a name"),
    "options": (int, "the number of options, as in options=4"),
    "pretest": (_flag, "no value"),
    "retired": (_flag, "no value"),
    "a": _parameter("a"),
    "c": _parameter("c"),
    "guess": _parameter("guess", "a number of logits"),
    "omega": _parameter("omega"),
    "scores": (_several(int), "a whole number for each option, as in scores=0,1,2,0"),
    "steps": (_several(_number(-500, 500)), "offsets in units, as in steps=-5,5"),
    "scale": (one_line, "a name"),
    "was": (_several(str), "the fingerprints that the editor wrote"),
    "explanation": (tidy, "a text"),
}
_PLAIN = Question(0, "", (), 1)
_PART = re.compile(r"(?:[^;]+|;;)+")


def read_attributes(remark: str, text: str) -> tuple[dict[str, Any], list[str]]:
    """What follows an identifier: the values by name, and what is wrong with them."""
    values: dict[str, Any] = {}
    faults = []
    if remark and remark.partition("=")[0].strip(" .,:)").lower() in _ATTRIBUTES.keys() - {
        "a",
        "c",
    }:
        faults.append(f"put a semicolon between the identifier and '{shorten(remark)}'.")
    for part in filter(str.strip, _PART.findall(text)):
        name, _, value = part.replace(";;", ";").partition("=")
        name = name.strip().lower()
        if name not in _ATTRIBUTES:
            near = difflib.get_close_matches(name[:30], _ATTRIBUTES, n=1)
            hint = f"Did you mean '{near[0]}'?" if near else f"Use: {', '.join(_ATTRIBUTES)}."
            faults.append(f"'{shorten(name)}' is not an attribute. {hint}")
        elif name in values:
            faults.append(f"'{name}' is given twice. Keep one.")
        else:
            read, takes = _ATTRIBUTES[name]
            try:
                values[name] = read(value.strip())
            except ValueError:
                faults.append(f"'{name}' takes {takes}, not '{shorten(value)}'.")
    return values, faults


def write_identifier(question: Question, usual_options: int, remark: str = "") -> str:
    parts = [format_number(question.id) + remark]
    for name in _ATTRIBUTES:
        if name == "options":
            if len(question.options) != usual_options:
                parts.append(f"options={len(question.options)}")
        elif (value := getattr(question, name)) != getattr(_PLAIN, name):
            parts.append(name if value is True else f"{name}={_write_value(value)}")
    return "; ".join(parts)


def _write_value(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_write_value, value))
    return format_number(value) if isinstance(value, float) else str(value).replace(";", ";;")
