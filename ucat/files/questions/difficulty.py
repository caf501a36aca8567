"""Other tools' difficulties, in units."""

import re
from collections.abc import Callable, Sequence
from statistics import median

from ucat.files.tables.headers import label
from ucat.units import to_units

_WORDS = {"veryeasy": 80.0, "easy": 90.0, "medium": 100.0, "moderate": 100.0, "average": 100.0}
_WORDS |= {"hard": 110.0, "difficult": 110.0, "veryhard": 120.0, "verydifficult": 120.0}
_NUMBER = re.compile(r"[-+−]?\d{1,9}(?:[.,]\d{1,20})?(?:[eE][-+]?\d\d?)?")
_LOWEST_UNITS = 40  # six logits below average. School years and ratings stay under it


def of_word(word: str) -> float | None:
    return _WORDS.get(label(word))


def number_in(text: str) -> float | None:
    return float(text.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(text) else None


def conversion(heading: str, cells: Sequence[str]) -> Callable[[float], float] | None:
    """What turns a column's numbers into units. None for ratings, school years and the like."""
    numbers = [number for number in map(number_in, cells) if number is not None]
    if not numbers:
        return float if not any(cells) or any(map(of_word, cells)) else None
    if max(numbers) <= 10 and (min(numbers) < 0 or "logit" in heading.casefold()):
        return lambda logits: round(to_units(logits), 2)
    if "difficult" not in heading.casefold():  # a bare "Level" must look like ours to be taken
        return float if min(numbers) >= _LOWEST_UNITS and max(numbers) < 200 else None
    return float if median(numbers) >= _LOWEST_UNITS else None
