"""The text above a question: a passage for it and those after it, or something to report."""

import re
from dataclasses import dataclass

from ucat.files.questions.typed.lines import Line

_CUE = re.compile(
    r"\b(?:read|passage|text[eo]?|extract|story|poem|study|refers? to|based on|use the|lee|lea|"
    r"lisez|lis|lies|lesen|leia|leggi|baca\w*|teks|прочит\w+|текст|đọc|oku\w*)\b",
    re.I,
)
_CHAT = re.compile(
    r"\W*(?:sure|certainly|of course|okay|here(?: is| are|'s)|below are|let me know|"
    r"(?:would you like|do you want|want) (?:me|more)|shall i)\b",
    re.I,
)
_RULES = re.compile(r"\W*(?:instructions?|directions?)\b|.*\beach question", re.I)
_RANGE = re.compile(
    r"[^\W\d]{2,}\.? (\d{1,4})(?:, \d{1,4})* ?(?:[-–—&]|to|and|through|a|à|al|bis|s/?d|sampai)"
    r" ?(\d{1,4})\b"
)
_OPENS_PART = re.compile(
    r"\W*(?:(?:read|study|use|refer to|look at) (?:the|this)\b.{0,60}"
    r"\b(?:questions?|below|following)"
    r"|(?:read|study) the following|(?:for )?questions? \d+ ?(?:[-–]|to|and) ?\d"
    r"|(?:passage|text|section|part) \w{1,5}\b(?: ?[:.–-].{0,60})?$"
    r"|passage\b|baca|lee el|lisez|прочит)",
    re.I,
)
_ONLY_A_CUE = 120  # characters of a line such as "Read the text and answer questions 1 to 3."
_SHORTEST = 60  # characters of a passage that is announced
_SHORTEST_UNANNOUNCED = 250


@dataclass(frozen=True)
class Shared:
    """A passage, and the numbers of its questions if the text gives them."""

    lines: list[Line]
    numbers: range | None


def find_passage(above: list[Line], number: int | None) -> tuple[list[Line], Shared | None]:
    """The lines that are no passage, and the passage. `number` is the next question's."""
    filled = [index for index, line in enumerate(above) if line.text]
    usable = [n for n in filled if not is_chat(above[n].text) and not _is_rules(above[n].text)]
    cues = [n for n in usable if _CUE.search(above[n].text[:_ONLY_A_CUE])]
    cues = [n for n in cues if len(above[n].text) < _ONLY_A_CUE or _CUE.match(above[n].text)]
    long = [n for n in usable if len(above[n].text) >= _SHORTEST or above[n].pictures()]
    if not cues and not long:
        return above, None
    start = min(cues[:1] + long[:1])
    announced = bool(cues)
    numbers = _range_in(above[cues[0]].text, number) if cues else None
    body = above[start:]
    if start in cues and (numbers or above[start].text.endswith(":")) and start not in long[-1:]:
        body = above[start + 1 :]  # its numbers would mean nothing in an adaptive test
    size = sum(len(line.text) for line in body)
    pictured = announced and any(line.pictures() for line in body)
    if not pictured and size < (_SHORTEST if announced else _SHORTEST_UNANNOUNCED):
        return above, None
    return above[:start], Shared(body, numbers)


def opens_part(text: str) -> bool:
    """Whether it looks ahead, and so is no remark on the question above."""
    return bool(_OPENS_PART.match(text))


def is_chat(text: str) -> bool:
    """What a chatbot says before and after what it was asked for."""
    return bool(_CHAT.match(text))


def _is_rules(text: str) -> bool:
    return bool(_RULES.match(text[:300])) and not re.search("passage|text", text[:300], re.I)


def _range_in(text: str, number: int | None) -> range | None:
    found = _RANGE.search(text[:_ONLY_A_CUE])
    if not found or int(found[1]) != number:
        return None
    return range(int(found[1]), int(found[2]) + 1)
