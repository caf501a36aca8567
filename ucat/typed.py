"""Reading and marking what a student types. It is only ever matched, never evaluated."""

import re
import unicodedata
from contextlib import suppress
from fractions import Fraction

from ucat.records import Accepted, Kind, Question
from ucat.text import one_line

MAX_TYPED = 200

_SIGNS = str.maketrans({"−": "-", "–": "-", "⁄": "/", "×": "x", "*": "x"})
_FRACTION = re.compile(r"(?:(?P<whole>[0-9]+) )?(?P<above>[0-9]+) ?/ ?(?P<below>[0-9]+)")
_POWER = re.compile(r"(?P<digits>.+?) ?(?:e|x ?10 ?\^ ?)(?P<power>[-+]?[0-9]{1,3})", re.I)
_TWO_WAYS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_PLAIN = re.compile(r"[0-9]+[.,]?[0-9]*|[.,][0-9]+")
# Thousands set apart by one sign, then perhaps decimals after another.
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<gap>[,.' ])[0-9]{3}(?:(?P=gap)[0-9]{3})*)"
    r"(?:(?!(?P=gap))[.,](?P<decimals>[0-9]+))?"
)
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<![0-9]) | (?![0-9])")


class Unclear(ValueError):
    """What was typed can't be marked. The message tells the student what to type instead."""


class TwoWays(Unclear):
    """A comma that could set apart either thousands or decimals."""


def read_number(text: str, unit: str = "") -> Fraction:
    """Exactly, so that 0.1 is a tenth. The unit may be typed with it. Raises Unclear."""
    number = _without_unit(one_line(text), unit)
    number = "".join(map(_spelled_out, number)).translate(_SIGNS).strip()
    negative = number.startswith("-")
    if number.startswith(("-", "+")):
        number = number[1:].lstrip()
    size = _unsigned(number) if len(number) <= MAX_TYPED else None
    if size is None:
        raise Unclear(f"Type a number{f' in {unit}' if unit else ''}, such as 12, 0.5 or 1/2.")
    return -size if negative else size


def bare_number(text: str, unit: str) -> str:
    """As it was typed, without its unit. Raises Unclear."""
    read_number(text, unit)
    return _without_unit(one_line(text), unit).strip()


def _without_unit(text: str, unit: str) -> str:
    if not unit:
        return text
    # The compatibility form lets cm2 stand for cm², which few keyboards have.
    letters = [
        f"(?:{re.escape(letter)}|\\^?{re.escape(unicodedata.normalize('NFKC', letter))})"
        for letter in unit.replace(" ", "")
    ]
    written = " ?".join(letters)
    return re.sub(f"^(-?){written}|{written}$", r"\1", text, count=1, flags=re.I)


def _spelled_out(character: str) -> str:
    """`½` as ` 1/2`, and the digits of any script as 0 to 9."""
    if unicodedata.decomposition(character).startswith("<fraction>"):
        return " " + unicodedata.normalize("NFKC", character)
    return str(unicodedata.decimal(character, character))


def _unsigned(text: str) -> Fraction | None:
    if found := _FRACTION.fullmatch(" ".join(text.split())):
        if not int(found["below"]):
            return None
        return int(found["whole"] or 0) + Fraction(int(found["above"]), int(found["below"]))
    if found := _POWER.fullmatch(text):
        digits = _decimal(found["digits"])
        return None if digits is None else digits * Fraction(10) ** int(found["power"])
    return _decimal(text)


def _decimal(text: str) -> Fraction | None:
    if reads_two_ways(text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise TwoWays(f"{text} can be read two ways. Type {whole} or {decimal}.")
    if _PLAIN.fullmatch(text):
        return Fraction(text.replace(",", "."))
    if found := _GROUPED.fullmatch(text):
        return Fraction(f"{found['whole'].replace(found['gap'], '')}.{found['decimals'] or 0}")
    return None


def reads_two_ways(digits: str) -> bool:
    """As 1,250 does: its comma could set apart thousands or decimals."""
    return bool(_TWO_WAYS.fullmatch(digits))


def is_number(text: str) -> bool:
    with suppress(Unclear):
        read_number(text)
        return True
    return False


def margin(accepted: Accepted) -> Fraction:
    """How far from an accepted number an answer may be. Raises Unclear."""
    if accepted.tolerance.endswith("%"):
        return abs(read_number(accepted.text)) * read_number(accepted.tolerance, "%") / 100
    return read_number(accepted.tolerance or "0")


def text_key(text: str) -> str:
    """Equal for texts that differ only in case or spacing. 1 1/2 and 11/2 stay apart."""
    return _SPACE_NOT_BETWEEN_DIGITS.sub("", one_line(text).casefold())


def cleaned(question: Question, text: str) -> str:
    """An answer as it is recorded. Raises Unclear if the student must be asked again."""
    if len(text) > MAX_TYPED:
        raise Unclear(f"That is too long. Type at most {MAX_TYPED} characters.")
    if not (text := one_line(text)):
        raise Unclear("Type your answer first.")
    if question.kind is Kind.NUMBER:
        read_number(text, question.unit)
    return text


def meaning(question: Question, text: str) -> Fraction | str:
    """Equal for two ways of typing the same answer."""
    if question.kind is Kind.NUMBER:
        with suppress(Unclear):
            return read_number(text, question.unit)
    return text_key(text)


def is_right(question: Question, text: str) -> bool:
    given = meaning(question, text)
    if isinstance(given, Fraction):
        return any(abs(given - read_number(a.text)) <= margin(a) for a in question.accepted)
    return any(given == text_key(accepted.text) for accepted in question.accepted)


def score(question: Question, given: int | str) -> int:
    """Of an option's number, or of what was typed."""
    if isinstance(given, str):
        return 1 if is_right(question, given) else 0
    return question.score(given)


def in_words(accepted: Accepted, unit: str = "") -> str:
    """`9.8 ± 0.1 m/s²`."""
    tolerance = f" ± {accepted.tolerance}" if accepted.tolerance else ""
    return f"{accepted.text}{tolerance} {unit}".rstrip()
