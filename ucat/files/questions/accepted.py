"""Other tools' typed answers, as the forms that a bank accepts."""

import re
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from ucat import typed
from ucat.files.questions.reasons import UnusableQuestion, another_kind
from ucat.text import shorten

_LONGEST = 5  # words that a student can be expected to type exactly
_SIZE = r"[-−+]?[\d.,/ ]*\d"
_WITH_UNIT = re.compile(
    rf"(?P<money>[$£€¥₹])?(?P<number>{_SIZE}(?: ?(?:±|\+/?-) ?{_SIZE}%?)?)"
    r"(?:(?: (?=\D)|(?=[%°]|[kcm]?m\b|kg\b|ml\b))(?P<unit>[%°€]\w?|[^\W\d][^\s\d]{0,14}))?"
)
_ALTERNATIVES = re.compile(r"\n|; | \| | / | or (?!(?:more|less|fewer)\b)")
_PARTED_BY_BARS = re.compile(r"[^|()]++(?:\|[^|()]++)++")  # unlike |x| and P(A|B)


def as_written(answer: str) -> tuple[list[str], str]:
    """The forms and the unit in what a teacher wrote, such as `12 cm` or `colour; color`."""
    answer = re.sub(r"^(?:\\\(|\$)([^\\]+)(?:\\\)|\$)$", r"\1", answer.strip())
    forms = _alternatives(answer)
    if any(len(form.split()) > _LONGEST for form in forms):
        raise another_kind("an answer too long to mark by matching")
    if any("\\" in form for form in forms):
        raise another_kind("a formula as the answer")
    numbers = [found for form in forms if (found := _WITH_UNIT.fullmatch(form))]
    units = {found["money"] or found["unit"] or "" for found in numbers}
    if len(numbers) == len(forms) and len(units) == 1:
        sizes = [found["number"] for found in numbers]
        # One such as 1,000 is passed on too, for the bank's reader to say what is unclear.
        if all(typed.is_number(size) or re.search(r"±|\+/?-|^\d+,\d{3}$", size) for size in sizes):
            return sizes, units.pop()
    return as_texts(forms), ""


def _alternatives(answer: str) -> list[str]:
    """A slash parts them, except in one number or its unit, as in `3 / 4` and `12 m / s`."""
    closed_up = answer.replace(" / ", "/").removesuffix(".")
    if (found := _WITH_UNIT.fullmatch(closed_up)) and typed.is_number(found["number"]):
        return [closed_up]
    if _PARTED_BY_BARS.fullmatch(answer):
        answer = answer.replace("|", "\n")
    return [form.strip().removesuffix(".") for form in _ALTERNATIVES.split(answer) if form.strip()]


def as_texts(forms: Sequence[str]) -> list[str]:
    """In quotes, unless all are numbers, since 0.5 and .5 should then be the same answer."""
    if all(map(typed.is_number, forms)):
        return list(forms)
    return [f'"{form}"' for form in forms]


def without_wildcards(form: str) -> str:
    r"""In Moodle, * stands for any text and \* for a star."""
    if re.search(r"(?<!\\)\*", form):
        raise UnusableQuestion(f"its answer '{shorten(form)}' has a wildcard, which ucat lacks")
    return form.replace(r"\*", "*")


def within(value: str, tolerance: str = "") -> str:
    size = _decimal(tolerance or "0")
    return f"{_plain(_decimal(value))} ± {_plain(size)}" if size else _plain(_decimal(value))


def between(low: str, high: str) -> str:
    first, last = _decimal(low), _decimal(high)
    return within(str((first + last) / 2), str(abs(last - first) / 2))


def _decimal(text: str) -> Decimal:
    if typed.reads_two_ways(text.strip().lstrip("+-")):
        raise UnusableQuestion(f"its answer is unclear: {text.strip()} can be read two ways")
    try:
        number = Decimal(text.strip().replace(",", "."))
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite() or abs(number.adjusted()) > 90:
        raise UnusableQuestion(f"its answer '{shorten(text)}' is no number")
    return number


def _plain(number: Decimal) -> str:
    return f"{number.normalize():f}"
