"""The kinds of line in a question file, each read and written."""

import difflib
import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from ucat.files.bank.pictures import is_picture_name
from ucat.records import LETTERS, Earlier, Passage, Picture, Question, QuestionId
from ucat.soundness import PARAMETER_RANGES
from ucat.text import one_line, shorten, tidy

# The original read a line's leading number and ignored the rest, so remarks may follow.
IDENTIFIER = re.compile(
    r"\+?(?P<number>[0-9]{1,15}(?:\.[0-9]{1,6})?)(?![0-9])"
    r"(?P<remark>[^;]*)(?:;(?P<attributes>.*))?",
    re.S,
)
NO_KEY = "?"  # a draft's key line
_KEY = re.compile(r"\+?(?P<number>[0-9]{1,4})(?![0-9]).*|\(?(?P<letter>[A-Ia-i])[.)]?", re.S)
_NUMBER = r"[-+]?[0-9]{1,9}(?:\.[0-9]*)?"
# An estimate with its range, as in "106, 99 - 113", or a value as a teacher typed it.
_DIFFICULTY = re.compile(
    rf" *(?:(?P<estimate>{_NUMBER}) *, *(?P<low>{_NUMBER}) *[-–] *(?P<high>{_NUMBER}) *,?"
    rf"|(?P<typed>[0-9]{{1,9}},[0-9]+|{_NUMBER}))"
)


def format_number(number: float) -> str:
    """`104`, not `104.0`."""
    return str(number).removesuffix(".0")


def read_id(text: str) -> QuestionId:
    number = float(text)
    return int(number) if number.is_integer() else number


def split_ending(line: str) -> tuple[str, str]:
    """Of a line ending in a sign: its text, and what joins it to the next, if anything."""
    sign = line[-1]
    body = line.rstrip(sign)
    pairs, single = divmod(len(line) - len(body), 2)
    body += sign * pairs  # a doubled sign is one literal character
    if not single:
        return body, ""
    return body.rstrip(), " " if sign == "\\" else "\n"


def write_text(text: str) -> list[str]:
    """A text as physical lines, with a closing `\\` or `@` of its own doubled."""
    *lines, last = text.split("\n")
    # Before a line feed a closing \ is in mid-line already.
    return [_doubled(line, "@") + "@" for line in lines] + [_doubled(last, "@\\")]


def _doubled(line: str, signs: str) -> str:
    if not line or line[-1] not in signs:
        return line
    closing_run = line[len(line.rstrip(line[-1])) :]
    return line + closing_run


@lru_cache(maxsize=64)
def read_key(line: str) -> int | None:
    found = _KEY.fullmatch(line)
    if not found:
        return None
    if found["number"]:
        return int(found["number"])
    return LETTERS.index(found["letter"].upper()) + 1


@lru_cache(maxsize=4096)  # most of a bank's lines are one of a few
def read_difficulties(line: str) -> tuple[tuple[int, Earlier], ...]:
    """Each value on a difficulty line, newest first, with the column where it starts."""
    values = []
    column = 0
    while found := _DIFFICULTY.match(line, column):
        if found["typed"]:  # the oldest value. Anything after it is a remark
            values.append((column, Earlier(float(found["typed"].replace(",", ".")))))
            break
        ends = float(found["low"]), float(found["high"])
        values.append((column, Earlier(float(found["estimate"]), ends)))
        column = found.end()
    return tuple(values)


def write_difficulties(question: Question, old_line: str = "") -> str:
    """The difficulty line. What it shares with the old line stays as it was typed."""
    values = [Earlier(question.difficulty, question.range), *question.earlier]
    kept = []
    for column, old_value in reversed(read_difficulties(old_line)):
        if not values or values[-1] != old_value:
            break
        values.pop()
        kept = [old_line[column:].strip()]
    return ", ".join([*map(_write_difficulty, values), *kept])


def _write_difficulty(value: Earlier) -> str:
    if not value.range:
        return format_number(value.difficulty)
    low, high = value.range
    return f"{format_number(value.difficulty)}, {format_number(low)} - {format_number(high)}"


class _Attribute(NamedTuple):
    read: Callable[[str], Any]  # raises ValueError
    takes: str  # in words, for a message


def _number(low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        number = float(text.replace(",", "."))
        if not (math.isfinite(number) and low <= number <= high):
            raise ValueError
        return number

    return read


def _parameter(name: str, kind: str = "a number") -> _Attribute:
    low, high = PARAMETER_RANGES[name]
    return _Attribute(_number(low, high), f"{kind} from {low:g} to {high:g}")


def _flag(text: str) -> bool:
    """The bare name means yes."""
    if text.lower() not in ("", "yes", "no"):
        raise ValueError
    return text.lower() != "no"


def _picture_name(text: str) -> str:
    if not is_picture_name(text):
        raise ValueError
    return text


def _several(read: Callable[[str], Any]) -> Callable[[str], tuple[Any, ...]]:
    return lambda text: tuple(read(part) for part in text.replace(",", " ").split())


# Each is the field of Question with its name, except for those that the reader turns into one.
_ATTRIBUTES = {
    "topic": _Attribute(one_line, "a name"),
    "options": _Attribute(int, "the number of options, as in options=4"),
    "pretest": _Attribute(_flag, "no value"),
    "retired": _Attribute(_flag, "no value"),
    "a": _parameter("a"),
    "c": _parameter("c"),
    "guess": _parameter("guess", "a number of logits"),
    "omega": _parameter("omega"),
    "scores": _Attribute(_several(int), "a whole number for each option, as in scores=0,1,2,0"),
    "steps": _Attribute(_several(_number(-500, 500)), "offsets in units, as in steps=-5,5"),
    "scale": _Attribute(one_line, "a name"),
    "was": _Attribute(_several(str), "the fingerprints that the editor wrote"),
    "unit": _Attribute(one_line, "a unit, as in unit=cm"),
    "passage": _Attribute(one_line, "a passage's name"),
    "picture": _Attribute(_picture_name, "a file's name with no folder, as in picture=heart.png"),
    "description": _Attribute(one_line, "a text"),
    "explanation": _Attribute(tidy, "a text"),
}
# After an identifier, a bare "a" or "c" is more likely the letter of a part, as in 4a.
_SURELY_ATTRIBUTES = _ATTRIBUTES.keys() - {"a", "c"}
# And these are plain words in a remark, unless an equals sign follows.
_EVERYDAY_WORDS = {"unit", "passage", "picture", "description"}
_DEFAULTS = Question(id=0, text="", options=(), key=1)
_PART = re.compile(r"(?:[^;]+|;;)+")


def read_attributes(remark: str, text: str) -> tuple[dict[str, Any], list[str]]:
    """What follows an identifier: the values by name, and what is wrong with them."""
    values: dict[str, Any] = {}
    faults = []
    word = remark.partition("=")[0].strip(" .,:)").lower()
    if word in _SURELY_ATTRIBUTES and ("=" in remark or word not in _EVERYDAY_WORDS):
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


def take_picture(values: dict[str, Any], faults: list[str]) -> Picture | None:
    """Take `picture` and `description` out of a line's attributes."""
    name, description = values.pop("picture", ""), values.pop("description", "")
    if description and not name and not faults:
        faults.append("'description' describes a picture. Name one, as in picture=heart.png.")
    return Picture(name, description) if name else None


def picture_parts(owner: Question | Passage) -> list[str]:
    if not owner.picture:
        return []
    parts = [attribute("picture", owner.picture.name)]
    if owner.picture.description:
        parts.append(attribute("description", owner.picture.description))
    return parts


def attribute(name: str, value: object) -> str:
    return name if value is True else f"{name}={_write_value(value)}"


def write_identifier(question: Question, usual_options: int, remark: str = "") -> str:
    parts = [format_number(question.id) + remark]
    for name in _ATTRIBUTES:
        if name == "options":
            if question.options and len(question.options) != usual_options:
                parts.append(f"options={len(question.options)}")
        elif name == "passage":
            if question.passage:
                parts.append(attribute(name, question.passage.name))
        elif name == "picture":
            parts += picture_parts(question)
        elif name == "description":
            continue  # it went with its picture
        elif (value := getattr(question, name)) != getattr(_DEFAULTS, name):
            parts.append(attribute(name, value))
    return "; ".join(parts)


def _write_value(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_write_value, value))
    return format_number(value) if isinstance(value, float) else str(value).replace(";", ";;")
