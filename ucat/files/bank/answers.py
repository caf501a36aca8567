"""A typed question's accepted answers, as lines such as `= 0.5 ± 0.01` and `= Paris`."""

import re
from collections.abc import Sequence

from ucat import typed
from ucat.records import MAX_ACCEPTED, Accepted, Kind, Question
from ucat.text import one_line, shorten

_TOLERANCE = re.compile(r"±|\+/?-")


def read_accepted(forms: Sequence[str], unit: str = "") -> tuple[Kind, tuple[Accepted, ...]]:
    """From what follows each `=`. They are numbers if all of them are. Raises ValueError."""
    forms = [one_line(form) for form in forms]
    if len(forms) > MAX_ACCEPTED:
        raise ValueError(f"a question accepts at most {MAX_ACCEPTED} answers.")
    if not all(0 < len(_unquoted(form)) <= typed.MAX_TYPED for form in forms):
        raise ValueError(f"an accepted answer has 1 to {typed.MAX_TYPED} characters.")
    numbers = [_as_number(form, unit) for form in forms]
    if all(numbers):
        return Kind.NUMBER, tuple(filter(None, numbers))
    if unit or any(number and number.tolerance for number in numbers):
        raise ValueError("with a unit or a tolerance, every accepted answer must be a number.")
    if not any(numbers) and typed.is_number(forms[0].partition(" ")[0]):
        raise ValueError(
            f"'{shorten(forms[0])}' could be a number with a unit, or a text. Put a text in "
            "quotes, or give the unit apart (in a file, as unit=cm after the identifier)."
        )
    return Kind.TEXT, tuple(Accepted(_unquoted(form)) for form in forms)


def _as_number(form: str, unit: str) -> Accepted | None:
    value, *tolerances = (part.removesuffix(unit).strip() for part in _TOLERANCE.split(form, 1))
    try:
        typed.read_number(value)
    except typed.TwoWays:
        raise
    except typed.Unclear:
        return None
    accepted = Accepted(value, *tolerances)
    if tolerances:
        size = accepted.tolerance.removesuffix("%")
        if not typed.is_number(size) or typed.margin(accepted) < 0:
            raise ValueError("a tolerance is a number or a percent, as in 9.8 +- 0.1 or 50 +- 2%.")
    return accepted


def _unquoted(form: str) -> str:
    if len(form) > 1 and form[0] == form[-1] == '"':
        return form[1:-1].strip()
    return form


def write_accepted(question: Question) -> list[str]:
    """What follows each `=`. A text that might be taken for something else is in quotes."""
    if question.kind is Kind.NUMBER:
        return [typed.in_words(accepted) for accepted in question.accepted]
    texts = [accepted.text for accepted in question.accepted]
    return [text if text[:1].isalpha() else f'"{text}"' for text in texts]
