"""The letter, number or bullet in front of an option, and options that share a line."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from ucat.files.questions.typed import words
from ucat.files.questions.typed.lines import Line

NUMBERS, ROMAN, BULLETS = "numbers", "roman", "bullets"
_ALPHABETS = ["abcdefghijk", "абвгдежзи", "αβγδε", "أبجده", "ابجده", "אבגדה"]
_ALPHABETS += ["कखगघङ", "अबसद", "কখগঘ", "กขคงจ", "アイウエオ", "가나다라마", "甲乙丙丁", "fghjk"]
_SERIES = {alphabet: list(alphabet) for alphabet in _ALPHABETS}
_SERIES[NUMBERS] = [str(number) for number in range(1, 13)]
_SERIES[ROMAN] = ["i", "ii", "iii", "iv", "v", "vi"]
_PLACES: dict[str, dict[str, int]] = {}
for _name, _signs in _SERIES.items():
    for _place, _sign in enumerate(_signs, 1):
        _PLACES.setdefault(_sign, {})[_name] = _place
for _sign, _place in {"а": 1, "в": 2, "с": 3, "е": 5}.items():  # Cyrillic, typed for A, B, C, E
    _PLACES.setdefault(_sign, {})[_ALPHABETS[0]] = _place

TICKS = "✓✔✅☑☒✔️🗸"
_MARK = rf"\[[xX*✓]\]|\([xX*]\)|[*+=>→►{TICKS}]\ufe0f?|->"
_BOX = r"\[ ?\]|\( \)|[☐□○◯⚪❌✗✘]"
_SIGN = r"[^\W\d_]|\d\d?|[iI]{2,3}|[iI][vV]|[vV][iI]"
_LABEL = re.compile(
    rf"\s*(?:[-•*–·] +)?(?:(?:(?P<mark>{_MARK})|{_BOX}) *)?(?:(?:Option|Choice) )?"
    rf"(?:(?P<open>[(\[（])? ?(?P<sign>{_SIGN})"
    r"(?P<close> ?[)\]）]\.?|\.[)-]|(?<!\d)\.(?![A-Za-z]\.)|\.(?!\d)|[、．]|:(?!\S)| ?[-–/](?= \D)"
    r"|(?<!\d) ?[-–](?= )|\t|(?<=[A-I]) (?=\S)|(?<=[ア-オ])\s)"
    r"|(?P<circled>[①-⑨Ⓐ-Ⓘⓐ-ⓘ]))\s*"
)
_BULLET = re.compile(
    rf"\s*(?:(?:[-*+] +)?(?:(?P<mark>\[[xX*✓]\]|\([xX*]\)|[{TICKS}]\ufe0f?)|(?P<box>{_BOX}))\s*"
    r"|[-*–o]\s+|[•·◦▪●]\s*)(?=\S)"
)
_INSIDE = re.compile(
    rf"(?P<gap>(?<!\s)\s++|(?<=[?？。]))(?=[*{TICKS}]?"
    r"(?:[(（]?(?:[^\W\d_]|\d)(?:[)）．、]|\.(?!\d)(?![A-Za-z]\.))|[①-⑨]|[A-I]\t))"
)
# How each of those labels ends. Most lines have none, and it is far quicker to look for.
_END_INSIDE = re.compile(rf"[)）．、.\t①-⑨](?:(?<=[\s?？。*{TICKS}(（]\w.)|(?<=[①-⑨]))")
_AFTER_A_BULLET = re.compile(r"[-*•] [A-Za-z][.)]")  # which alone never cuts its line
_LAST_ANSWER = re.compile(r"\s[(\[]?(?:correct answer|answer|ans)\b ?[:.] ?\S", re.I)


class Label(NamedTuple):
    sign: str  # in lower case
    places: dict[str, int]  # its place in each series that has it
    shape: str  # the same for the labels of one list
    marked: bool  # starred or ticked
    end: int  # where the option's text starts

    def follows(self, earlier: "Label", by: int = 1) -> bool:
        return any(earlier.places.get(name) == place - by for name, place in self.places.items())

    @property
    def first(self) -> bool:
        return 1 in self.places.values()

    @property
    def bare(self) -> bool:
        """A letter and a space, which is also how a sentence may start."""
        return self.shape == "A "


def plain_sign(sign: str) -> str:
    """The same for B, b, Ｂ and Ⓑ, and for a digit in any script."""
    sign = unicodedata.normalize("NFKC", sign).lower()
    return str(int(sign)) if sign.isdecimal() else sign


def label_of(text: str) -> Label | None:
    found = _LABEL.match(text)
    if found and (label := _signed(*found.groups(""), end=found.end())):
        return label
    if found := _BULLET.match(text):
        shape = "box" if found["box"] or found["mark"] else "bullet"
        return Label("", {BULLETS: 1}, shape, bool(found["mark"]), found.end())
    return None


@lru_cache(maxsize=256)  # a text has few different labels
def _signed(
    mark: str, opening: str, typed: str, close: str, circled: str, end: int
) -> Label | None:
    typed = typed or circled
    sign = plain_sign(typed)
    if sign not in _PLACES:
        return None
    kind = "1" if sign.isdigit() and not circled else "a"
    case = kind.upper() if typed.isupper() else kind
    return Label(sign, _PLACES[sign], opening + case + close, bool(mark), end)


def one_option_a_line(lines: list[Line]) -> Iterator[Line]:
    """Cuts each line that holds several options. Its pieces keep its number."""
    was_cut = False
    for index, line in enumerate(lines):
        cuts = []
        if line.text and not line.verbatim:
            if inside := _labels_inside(line.text):
                below = (each.text for each in lines[index + 1 : index + 3] if each.text)
                cuts = _cuts(line.text, inside, next(below, ""), was_cut)
            was_cut = bool(cuts)
        if not cuts:
            yield line
            continue
        if answer := _LAST_ANSWER.search(line.text, cuts[-1]):
            cuts.append(answer.start() + 1)
        for start, end in pairwise([0, *cuts, len(line.text)]):
            piece = line.part(start, end)
            if not line.text.endswith((",", ";")):  # in code, the last option has one too
                piece = piece.part(0, len(piece.text.rstrip(",;")))
            yield piece


class _Inside(NamedTuple):
    at: int
    label: Label
    wide: bool  # after a tab or several spaces


def _labels_inside(text: str) -> list[_Inside]:
    own = _AFTER_A_BULLET.match(text)
    if not _END_INSIDE.search(text, own.end() if own else 0):
        return []
    return [
        _Inside(gap.end(), label, wide=gap["gap"] not in ("", " ", "\xa0"))
        for gap in islice(_INSIDE.finditer(text), 40)
        if text[: gap.start()].strip()
        and (label := label_of(text[gap.end() : gap.end() + 12]))
        and text[gap.end() + label.end :]
    ]


def _cuts(text: str, inside: list[_Inside], following: str, continues: bool) -> list[int]:
    if words.answer_of(text) is not None or words.explanation_of(text):
        return []
    below, own = label_of(following), label_of(text)
    if below and below.bare:
        below = None
    if own and own.sign and len(inside) == 1 and inside[0].label.shape == own.shape:
        # Two columns that run downwards, with their tabs lost.
        far = any(inside[0].label.follows(own, by) for by in (2, 3))
        two_below = below and below.follows(own) and _goes_on_inside(following, inside[0].label)
        if far and inside[0].at > own.end and (continues or two_below):
            return [inside[0].at]
    if own and own.sign and (chain := _chain(own, own.end, inside, own.first or continues)):
        # "A. John B. Watson" is one option if B starts the next line.
        repeated = below and (below.first or below.sign == chain[0].label.sign)
        if not repeated or (all(each.wide for each in chain) or len(chain) > 1):
            return [each.at for each in chain]
    if below and below.first and not words.number_of(following):
        return []  # its options are below, so these are a list inside the question
    for index, first in enumerate(inside):
        if first.label.first:
            chain = _chain(first.label, first.at + first.label.end, inside[index + 1 :], True)
            asked = text[: first.at].rstrip().endswith(("?", ":", "？")) or first.wide
            goes_on = below and below.follows((chain or [first])[-1].label) and below.sign > "9"
            if len(chain) > 1 or (asked and (chain or goes_on)):
                return [each.at for each in (first, *chain)]
    return []


def _goes_on_inside(text: str, label: Label) -> bool:
    """Whether the next label stands inside this line. Any other letter is someone's initial."""
    inside = (label_of(text[gap.end() : gap.end() + 12]) for gap in _INSIDE.finditer(text, 3))
    return any(each and each.follows(label) for each in inside)


def _chain(label: Label, start: int, inside: list[_Inside], close: bool) -> list[_Inside]:
    """The labels that go on from this one. Only with `close` may one space part them."""
    wide = any(each.wide and each.label.follows(label) for each in inside)
    chain = []
    for each in inside:
        if each.at <= start or each.label.shape != label.shape:
            continue
        if each.wide:  # columns may run downwards: A beside C, and B beside D
            fits = any(each.label.follows(label, by) for by in (1, 2, 3))
        else:
            fits = close and not wide and each.label.follows(label)
        if fits:
            chain.append(each)
            label, start = each.label, each.at + each.label.end
    return chain
