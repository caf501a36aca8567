"""Ways of typing that only the whole text gives away, rewritten as the usual ones."""

import re
from dataclasses import replace

from ucat.files.questions.typed import words
from ucat.files.questions.typed.labels import label_of
from ucat.files.questions.typed.lines import Line, joined

_LONE_LABEL = re.compile(r"\s*\(?([A-Ia-i])[.)]?")
_BARE_NUMBER = re.compile(r"(\d{1,6}) +(?=[^\W\d])")
_KEY_IN_QUESTION = re.compile(r" ?[(（\[] ?([A-E]) ?[)）\]][。.]?$")


def in_the_usual_way(lines: list[Line]) -> list[Line]:
    for rewrite in (_answers_after_q, _labels_beside_options, _numbers_with_stops, _keys_apart):
        lines = rewrite(lines)
    return lines


def _answers_after_q(lines: list[Line]) -> list[Line]:
    """In a list of "Q:" and "A:", where no line starts with "B:", each A is an answer."""
    starts = {line.text[:2] for line in lines}
    if "A:" not in starts or "B:" in starts:
        return lines
    return [
        Line(line.number, "Answer" + line.text[1:]) if line.text.startswith("A:") else line
        for line in lines
    ]


def _labels_beside_options(lines: list[Line]) -> list[Line]:
    """Copied from a web page, each letter often stands on a line above its option."""
    filled = [index for index, line in enumerate(lines) if line.text]
    lone = {
        place: ord(found[1].lower())
        for place, index in enumerate(filled[:-1])
        if (found := _LONE_LABEL.fullmatch(lines[index].text))
    }
    changed, gone = list(lines), set()
    for place, letter in lone.items():
        listed = lone.get(place + 2) == letter + 1 or lone.get(place - 2) == letter - 1
        if listed and place + 1 not in lone and place - 1 not in lone:
            here, below = filled[place], filled[place + 1]
            changed[here] = joined([lines[here], lines[below]], "\t")
            gone.add(below)
    return [line for index, line in enumerate(changed) if index not in gone]


def _numbers_with_stops(lines: list[Line]) -> list[Line]:
    """Exam boards number with no stop. Only numbers that count 1, 2, 3 are taken for that."""
    counted: dict[int, int] = {}  # where each number ends, by its line's index
    for index, line in enumerate(lines):
        found = _BARE_NUMBER.match(line.text)
        if found and int(found[1]) == len(counted) + 1 and index - 1 not in counted:
            counted[index] = found.end(1)
    if len(counted) < 2 or len(counted) < len(_first_options(lines)) / 2:
        return lines
    if any(words.number_of(line.text) for line in lines[min(counted) : max(counted)]):
        return lines
    changed = list(lines)
    for index, end in counted.items():
        text = lines[index].text
        changed[index] = replace(lines[index], text=f"{text[:end]}\t{text[end + 1 :]}")
    return changed


def _keys_apart(lines: list[Line]) -> list[Line]:
    """Some papers give the key in brackets at the end of each question, as in "…is (B)"."""
    keyed = {
        index: found
        for index, line in enumerate(lines)
        if line.text.endswith((")", "）", "]", "。", "."))
        and (found := _KEY_IN_QUESTION.search(line.text, max(len(line.text) - 9, 4)))
        and words.number_of(line.text)
    }
    if len(keyed) < 2 or len(keyed) < 0.8 * len(_first_options(lines)):
        return lines
    if any(words.answer_of(line.text) is not None for line in lines):
        return lines
    changed = []
    for index, line in enumerate(lines):
        if found := keyed.get(index):
            changed += [line.part(0, found.start()), Line(line.number, f"Answer: {found[1]}")]
        else:
            changed.append(line)
    return changed


def _first_options(lines: list[Line]) -> list[Line]:
    labels = ((line, label_of(line.text)) for line in lines if line.text)
    return [line for line, label in labels if label and label.sign == "a"]
