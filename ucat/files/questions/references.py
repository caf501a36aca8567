"""Options such as "Both A and B", which mean nothing once options are numbered or shuffled."""

import re
from collections.abc import Sequence

_LETTER = re.compile(r"\(?(?<![\w'])([A-Ea-e])(?![\w'])\)?")
# The words that join two letters. No sign but "&" is among them, as "a + b" may be algebra.
AND_OR = r"(?:and|or|nor|&|y|o|e|et|ou|und|oder|en|of|dan|ve|và|i|и|или|و)"
_JOINT = rf"(?:,? {AND_OR} |, ?)"
_ONE = r"\(?[A-Ea-e]\)?"
_REFERRING = re.compile(
    rf"(?:(?:both|either|neither|only|all of|options?|answers?) )*{_ONE}(?:{_JOINT}{_ONE})+"
    r"(?: (?:only|both|are (?:both )?(?:correct|true|right)|benar|đều đúng))?\.?",
    re.I,
)
_NAMES_BY_LETTER = re.compile(r"\b[B-E]\b|\b[b-e][).]")


def spelled_out(text: str, options: Sequence[str]) -> list[str]:
    """With the words of the options that they name. Letters that may be names are left be."""
    referring = [len(option) < 60 and bool(_REFERRING.fullmatch(option)) for option in options]
    if not any(referring):
        return list(options)
    others = [option for option, refers in zip(options, referring, strict=True) if not refers]
    if any(_NAMES_BY_LETTER.search(each) for each in (text, *others)) or "A" in others:
        return list(options)  # as with blood groups, or points on a diagram
    written = list(options)
    for index in (index for index, refers in enumerate(referring) if refers):
        # "y" and "e" join letters in some languages, but only "e" could be taken for one.
        named = [found for found in _LETTER.finditer(options[index]) if found[0] != "e"]
        places = ["abcde".index(found[1].lower()) for found in named]
        if all(place < index and options[place] and not referring[place] for place in places):
            for found, place in zip(reversed(named), reversed(places), strict=True):
                option = written[index]
                written[index] = (
                    f'{option[: found.start()]}"{options[place]}"{option[found.end() :]}'
                )
    return written
