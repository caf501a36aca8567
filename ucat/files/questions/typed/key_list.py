"""A list of keys, at the end of a text or of each of its parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from ucat.files.questions.typed import words
from ucat.files.questions.typed.labels import label_of
from ucat.files.questions.typed.lines import Line

_LETTER = r"\(?[^\W\d_]\)?"
_PAIR = re.compile(
    rf"(?:Q|Question |Câu )?(\d{{1,6}})[\s.):=–—|、-]*+({_LETTER}(?: ?[,&] ?{_LETTER}(?!\w))*+"
    r"|true|false|(?<=[-–(])\d\)?)(?!\w)[\s.,;|/]*+",
    re.I,
)
_RANGE = re.compile(r"(\d{1,4}) ?[-–—~～] ?(\d{1,4})[\s.:：]*+((?:[A-E] ?)++)[\s.,;]*+")
_WITH_REASON = re.compile(r"\(?[^\W\d_](?:\)|[.:]? ?[-–—(]|[.:] ).*")
_CELLS = re.compile(r"[\s|,;]+")
_OF_ONE_QUESTION = re.compile(r"\W*(?:correct )?(?:answer|ans|solution)\W*", re.I)


@dataclass
class Key:
    line: Line
    number: int | None
    answer: str
    more: list[Line] = field(default_factory=list)  # an explanation


class Part(NamedTuple):
    """Some questions, and the keys that are listed after them."""

    lines: list[Line]
    keys: list[Key]


def parts_of(lines: list[Line]) -> Iterator[Part]:
    lines = list(_rows_paired(list(_out_of_tables(lines))))
    start = index = 0
    lettered = False  # whether this part has had options with letters
    ahead: list[Key] = []  # listed above the questions
    while index < len(lines):
        text = lines[index].text
        if text and _starts_list(index, lines, lettered):
            keys, end = _read_list(index, lines)
            if keys and not (start or ahead or lettered) and not _holds_question(lines[:index]):
                ahead, index, lines = keys, 0, lines[:index] + lines[end:]
                continue
            if keys:
                yield Part(lines[start:index], ahead + keys)
                start, index, lettered, ahead = end, end, False, []
                continue
        lettered = lettered or _is_first_option(text)
        index += 1
    yield Part(lines[start:], ahead)


def _holds_question(lines: list[Line]) -> bool:
    return any(line.text.endswith("?") or words.number_of(line.text) for line in lines)


def _is_first_option(text: str) -> bool:
    label = label_of(text)
    return bool(label and label.first and label.sign.isalpha() and not label.bare)


def heads_keys(cells: list[str]) -> bool:
    """Whether these head a table of numbers, their keys, and then reasons, marks or the like."""
    if len(cells) < 3 or words.answer_of(cells[1]) != "":
        return False
    return all(
        words.explanation_of(cell) == "" or words.details_of(f"{cell}:") for cell in cells[2:]
    )


def _out_of_tables(lines: list[Line]) -> Iterator[Line]:
    """A table with the headings "Question | Answer | Explanation" becomes a plain list."""
    further: list[str] = []  # the headings after "Answer", inside such a table
    for line in lines:
        if "|" not in line.text and "\t" not in line.text:
            further = []
            yield line
            continue
        first, *cells = (cell.strip() for cell in re.split(r"[|\t]", line.text.strip("| ")))
        if heads_keys([first, *cells]):
            further = cells[1:]
            yield Line(line.number, "Answers")
        elif further and cells and first.isdecimal():
            yield Line(line.number, f"{first}. {cells[0]}")
            for heading, cell in zip_longest(further, cells[1:], fillvalue=""):
                name = heading if words.details_of(f"{heading}: {cell}") else "Explanation"
                yield Line(line.number, f"{name}: {cell}")
        else:
            further = []
            yield line


def _rows_paired(lines: list[Line]) -> Iterator[Line]:
    """A table's row of numbers over a row of letters becomes one line, as in `1 B 2 A`."""
    used = -1
    for index, line in enumerate(lines):
        if index == used:
            continue
        if line.text[-1:].isdigit() or line.text.endswith("|"):
            below = lines[index + 1].text if index + 1 < len(lines) else ""
            numbers, letters = (_CELLS.split(text.strip("| ")) for text in (line.text, below))
            numbers = [cell for cell in numbers if cell.isdecimal()]
            letters = [cell for cell in letters if len(cell) == 1 and cell in "ABCDEabcde"]
            in_order = numbers and len(numbers[0]) < 7 and numbers[-1] != numbers[0]
            if in_order and len(numbers) == len(letters) > 2 and len(below) < 8 * len(letters) + 20:
                used = index + 1
                yield Line(line.number, " ".join(map("{} {}".format, numbers, letters)))
                continue
        yield line


def _pairs(text: str) -> list[tuple[int, str]]:
    """The keys of a line that holds nothing else, as `1. B  2. A` does."""
    pairs: list[tuple[int, str]] = []
    text, at = text.strip("-•| \t"), 0
    while at < len(text):
        if found := _RANGE.match(text, at):  # as in `1-5 BADCA`
            numbers, letters = range(int(found[1]), int(found[2]) + 1), found[3].replace(" ", "")
            if len(numbers) == len(letters):
                pairs += zip(numbers, letters, strict=True)
                at = found.end()
                continue
        found = _PAIR.match(text, at)
        if not found:
            return []
        pairs.append((int(found[1]), found[2]))
        at = found.end()
    return pairs


def _below(index: int, lines: list[Line], most: int = 3) -> list[str]:
    return [line.text for line in lines[index + 1 : index + 1 + 2 * most] if line.text][:most]


def _starts_list(index: int, lines: list[Line], lettered: bool) -> bool:
    text = lines[index].text
    given = words.answer_of(text)
    if given:
        return len(_pairs(given)) > 1 or len(_letters(text, given)) > 2
    if given is None:
        if not lettered or not (text.lstrip("| \t")[:1].isdigit() or text[0] == "Q"):
            return False
        # With no heading that is known, only letters are surely keys.
        if len(_pairs(text)) < 2 and not (
            _is_key(text) and any(map(_is_key, _below(index, lines, 1)))
        ):
            return False
        above = next(
            (line.text for line in reversed(lines[max(index - 3, 0) : index]) if line.text), ""
        )
        return not above.endswith("?") and not words.number_of(above)
    below = _below(index, lines)
    if not below or _is_first_option(below[0]):
        return False
    if len(below) > 1 and all(re.fullmatch(_LETTER, text) for text in below[:2]):
        return True
    if any(map(_is_key, below[:2])) or len(_letters(text, below[0])) > 1:
        return True
    if _OF_ONE_QUESTION.fullmatch(text) or _opens_question(index + 1, lines, within=4):
        return False
    return any(map(words.number_of, below[:2]))


def _letters(heading: str, text: str) -> list[str]:
    """Keys with no numbers, as in `Answers: B, A, D, C`."""
    cells = _CELLS.split(text.strip(". "))
    if _OF_ONE_QUESTION.fullmatch(heading.removesuffix(text)):
        return []
    if not all(len(cell) == 1 and cell.isalpha() for cell in cells):
        return []
    return [] if cells == sorted(set(cells)) else cells  # that may be one question's several keys


def _is_key(text: str) -> bool:
    if _pairs(text):
        return True
    number = words.number_of(text)
    if not number:
        return False
    rest = text[number.end :]
    return bool(words.answer_of(rest) or _WITH_REASON.fullmatch(rest)) and not rest.endswith("?")


def _opens_question(index: int, lines: list[Line], within: int = 3) -> bool:
    """Whether options start soon below this line, before anything else is numbered."""
    below = _below(index - 1, lines, within + 2)
    for at, text in enumerate(below[:-1]):
        if _is_first_option(text):
            following = label_of(below[at + 1])
            return bool(following and following.sign.isalpha()) or " B" in text.upper()
        if at and words.number_of(text):
            return False
    return False


def _read_list(start: int, lines: list[Line]) -> tuple[list[Key], int]:
    """Its keys, and the index of the first line after it."""
    keys: list[Key] = []
    end = start + 1
    for index in range(start, len(lines)):
        line = lines[index]
        text = line.text.strip("| ")
        if index == start:
            text = words.answer_of(text) or text
        if not text:
            continue
        number = words.number_of(text)
        if pairs := _pairs(text):
            keys += [Key(line, number, answer) for number, answer in pairs]
        elif re.fullmatch(_LETTER, text) and not (keys and keys[-1].number):
            keys.append(Key(line, None, text))
        elif not keys and (letters := _letters("Keys", text)):
            return [Key(line, None, letter) for letter in letters], index + 1
        elif index > start and (_is_first_option(text) or number) and _opens_question(index, lines):
            break
        elif number:
            rest = text[number.end :]
            keys.append(Key(line, number.value, words.answer_of(rest) or rest))
        elif keys and (given := words.answer_of(text)) and not _pairs(keys[-1].line.text):
            keys[-1].answer = given  # the question was repeated above its answer
        elif keys and _explains(line, lines[index - 1], follows=end == index):
            keys[-1].more.append(line)
        else:
            if keys:  # a heading inside the list, or what comes after it
                below = _below(index, lines, 1)
                if not below or not _is_key(below[0]):
                    break
            continue
        end = index + 1
    return keys, end


def _explains(line: Line, above: Line, *, follows: bool) -> bool:
    if words.explanation_of(line.text) is not None or words.details_of(line.text):
        return True
    return follows and not line.heading and (len(line.text) > 25 or not _pairs(above.text))
