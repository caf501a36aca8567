"""Which question a heading names, and what it says of that question."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from ucat.files.bank.lines import read_id
from ucat.files.paper.grid import number_in
from ucat.files.paper.meaning import Holds
from ucat.files.questions.sheets.keys import option_reading
from ucat.records import Bank, Question, QuestionId
from ucat.text import name_key, one_line

_NUMBERED = re.compile(
    r"(?:question|item|no|[qi#])?[ ._#-]*([0-9]{1,15}(?:[.,][0-9]{1,6})?)"
    r"(?:[.):]?$|[.):]? [-–] |[.):]? )",
    re.I,
)
_OUT_OF = re.compile(r"(.*?) ?(?:/|\(?out of|\(/) ?([0-9]{1,6}(?:[.,][0-9]{1,7})?)\)?", re.I)
_WORDS_AND_NUMBER = re.compile(r"(\D{0,30})([0-9]{1,15})(\D{0,30})")
_TAG = re.compile(r"</?(?:[biup]|em|strong|span|div|br)\b[^<>]{0,200}>", re.I)
_STYLING = re.compile(r"[\s?!.:,'\"*_¿¡]+(?![0-9])|\s+")
# By the words beside a question's number, where a tool gives each question several columns.
_FAMILIES = {
    Holds.NOTHING: re.compile("weight|feedback|time|possible|max|comment"),
    Holds.KEY: re.compile("key|primary|(?:right|correct).*(?:answer|response)"),
    Holds.POINTS: re.compile("point|score|mark|grade|correct"),
}


class Numbered(NamedTuple):
    """`Right answer 3`, `Stu3` or `Q. 3 /2.50`."""

    words: str
    number: int
    out_of: float

    @property
    def holds(self) -> Holds:
        kinds = (holds for holds, words in _FAMILIES.items() if words.search(self.words))
        return next(kinds, Holds.ANSWER)


class QuestionTexts:
    """Finds a bank's question by its text, as other tools write it out."""

    def __init__(self, bank: Bank) -> None:
        self._by_text: dict[str, list[Question]] = defaultdict(list)
        # Of two questions with one text, the one that is still asked comes first.
        for question in sorted(bank.questions, key=lambda each: not each.in_use):
            self._by_text[_text_key(question.text)].append(question)
        self.alike = cache(self._alike)

    def find(self, text: str, answers: Sequence[str] = ()) -> Question | None:
        """`answers` tell apart questions that differ only in their options."""
        alike = self.alike(text)
        if len(alike) < 2:
            return alike[0] if alike else None
        return max(alike, key=lambda q: sum(bool(option_reading(a, q.options)) for a in answers))

    def _alike(self, text: str) -> list[Question]:
        if not text or number_in(text) is not None:
            return []
        forms = [text]
        if number := _NUMBERED.match(text):
            forms.append(text[number.end() :])
        # Moodle lists the options after the text and a colon.
        colons = [found.start() for found in islice(re.finditer(": ", text), 10)]
        forms += (text[:colon] for colon in reversed(colons) if "; " in text[colon:])
        keys = (key for form in forms if (key := _text_key(form)))
        return next((self._by_text[key] for key in keys if key in self._by_text), [])


def without_tags(text: str) -> str:
    return html.unescape(_TAG.sub("", text)).strip()


def _text_key(text: str) -> str:
    return _STYLING.sub("", name_key(without_tags(text)))


def identifier_in(heading: str, *, bare: bool = False) -> QuestionId | None:
    """For `7`, `Q7` or `Question 7`. Unless `bare`, words may follow."""
    heading = one_line(unicodedata.normalize("NFKC", heading[:200]))
    found = _NUMBERED.match(heading)
    if not found or (bare and found.end() < len(heading)):
        return None
    return read_id(found[1].replace(",", "."))


def split_out_of(text: str) -> tuple[str, float]:
    """`Grade/10.00` is `Grade` and 10. The number is 0 where there is none."""
    found = _OUT_OF.fullmatch(one_line(text[:200]))
    return (found[1], number_in(found[2]) or 0) if found else (text, 0)


def numbered(heading: str) -> Numbered | None:
    heading, out_of = split_out_of(unicodedata.normalize("NFKC", heading[:200]))
    found = _WORDS_AND_NUMBER.fullmatch(heading)
    if not found:
        return None
    words = re.sub(r"[\W_]", "", found[1] + found[3]).casefold()
    return Numbered(words=words, number=int(found[2]), out_of=out_of)
