"""The order in which a student sees a question's options.

In doubt the bank's order stays: that costs a little secrecy, where a wrong shuffle costs a mark.
"""

import random
import re
from functools import lru_cache

from ucat.files.history.events import Order
from ucat.files.questions.references import AND_OR
from ucat.records import Question

_NOUN = r"(?:option|answer|choice|alternative|response|statement)s?"
_PLACE = r"(?:first|second|third|fourth|fifth|last|final|top|bottom|1st|2nd|3rd|[4-9]th)"
_AND = rf"(?:{AND_OR}|[+/,と和])"
# Any text that names an option by its letter or its place.
_NAMES_AN_OPTION = re.compile(
    rf"(?i:\b{_NOUN}\s+(?:is\s+)?\(?[a-i1-9]\b(?!\s+\w+ing)|\b{_PLACE}\s+(?:\w+\s+)?{_NOUN}\b)"
    r"|(?<!\w)\(?[A-Ia-i]\)"
)
# In an explanation a letter or digit needs no noun: "B is wrong", "not C", "so 2 is right".
_BARE_LETTER = re.compile(
    rf"(?<![\w°.'-])[B-H](?![\w'-])|\bA(?:[.,:;]|\s+(?:is|was|{_AND})\s|$)|\w\s+A\b"
    r"|\b[a-i1-9]\s+is\s+(?:right|wrong|correct|incorrect)"
)
_SPEAKS_OF_THE_OTHERS = re.compile(
    r"\b(?:above|below|preceding|previous|foregoing)\W*$|\bthe\s+above\b"
    r"|\b(?:all|none|both|neither|either|any|each)\b.*\b(?:these|those|them|others?|listed|options"
    r"|answers|choices|correct|true|right|wrong|false)\b"
    r"|^(?:all|none|both|neither)\W*(?:$|two|three|four)"
    r"|\b(?:anteriores|précédent|ci-dessus|ces réponses|genannten|obigen|precedenti|bovenstaande)"
    r"|powyższ|перечисленн|вышеуказанн|以上|上記|위의|سبق|\bhepsi\b|\bhiçbiri\b"
    r"|^(?:todas|ninguna|nenhuma|ambas|toutes|aucune|alle|keine|beide|tutte|nessuna)\b"
    rf"|(?<![\w.])\(?[a-i]\)?\s*(?:\s{_AND}\s|[&+/,と和])\s*\(?[a-i]\)?(?!\w)"
    rf"|(?<![\w.,])[1-9]\s{_AND}\s[1-9](?![\w.,])|^\W*(?:only\s+)?[a-i](?:\s+only)?\W*$",
    re.I,
)
_LABELLED = re.compile(r"\(?[A-Ia-i][.):]\s")
_SCALE_WORD = re.compile(
    r"\b(?:(?:dis)?agree|never|rarely|seldom|sometimes|often|usually|always|(?:un)?likely"
    r"|(?:dis|un)?satisfied|poor|fair|good|excellent|very|somewhat|slightly|extremely|not at all"
    r"|true|false|yes|no|low|medium|high)\b",
    re.I,
)
_LONGEST_SCALE_POINT = 5  # words
_NUMBER = re.compile(r"([-−]?)[$£€]?(\d[\d.,]*)(?:\s*/\s*([1-9]\d*))?")
_LONGEST = 300  # characters of an option that are looked at


def order_for(question: Question, seed: int) -> Order:
    """The same for one student each time, and empty where the bank's order stays."""
    if not question.options or order_matters(question):
        return ()
    order = list(range(1, len(question.options) + 1))
    random.Random(f"{seed}/{question.id}").shuffle(order)
    return tuple(order)


@lru_cache(maxsize=2048)  # each answer asks several times, and a class shares its questions
def order_matters(question: Question) -> bool:
    options = [option[:_LONGEST] for option in question.options]
    return bool(
        question.scale
        or any(map(_SPEAKS_OF_THE_OTHERS.search, options))
        or any(map(_NAMES_AN_OPTION.search, [question.text, question.explanation, *options]))
        or _BARE_LETTER.search(question.explanation)
        or all(map(_LABELLED.match, options))
        or _is_a_scale(options)
        or _numbers_in_order(options)
    )


def _is_a_scale(options: list[str]) -> bool:
    short = [option for option in options if len(option.split()) <= _LONGEST_SCALE_POINT]
    return sum(bool(_SCALE_WORD.search(option)) for option in short) > len(options) / 2


def _numbers_in_order(options: list[str]) -> bool:
    """By each option's first number, whether a comma marks thousands or decimals."""
    found = [number for number in map(_NUMBER.search, options) if number]
    if len(found) < len(options):
        return False
    for thousands, point in (",.", ".,"):
        try:
            values = [_value(number, thousands, point) for number in found]
        except ValueError:
            continue
        if len(set(values)) > 1 and sorted(values) in (values, values[::-1]):
            return True
    return False


def _value(number: re.Match[str], thousands: str, point: str) -> float:
    sign, digits, denominator = number.groups()
    value = float(digits.rstrip(".,").replace(thousands, "").replace(point, "."))
    return (-value if sign else value) / float(denominator or 1)
