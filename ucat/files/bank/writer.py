"""Writing a question file, whole or by changing only the lines that must change."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ucat.files.bank.answers import write_accepted
from ucat.files.bank.block import Block
from ucat.files.bank.layout import commonest
from ucat.files.bank.lines import (
    IDENTIFIER,
    NO_KEY,
    write_difficulties,
    write_identifier,
    write_text,
)
from ucat.files.bank.passages import write_passage
from ucat.files.bank.reader import ParsedBank
from ucat.records import Bank, Passage, Question


class _Edit(NamedTuple):
    """Replace the physical lines from `first` to `last` (from 1) by these logical lines."""

    first: int
    last: int
    lines: list[str]


def format_bank(bank: Bank) -> str:
    title = "".join(f"{_physical([line])[0]}\n" for line in bank.title.splitlines())
    if bank.guessing != Bank.guessing:
        title += _guessing_line(bank) + "\n"
    questions = _format(bank.questions, bank.passages.values(), _usual_options(bank), "\n")
    return f"{title}\n{questions}" if title else questions


def rewrite_bank(text: str, parsed: ParsedBank, bank: Bank) -> str:
    """`text`, from which `parsed` was read, changed to hold `bank`. New questions go last."""
    lines = io.StringIO(text.rstrip("\x1a"), newline="").readlines()
    newline = found[0] if (found := re.search("\r\n|\r|\n", text)) else "\n"
    usual = parsed.layout.usual_options if parsed.bank.questions else _usual_options(bank)
    edits = list(_passage_edits(parsed, bank))
    for old, block in zip(parsed.bank.questions, parsed.layout.blocks, strict=True):
        edits += _edits(old, bank[old.id], block, usual)
    for first, last, fresh in edits:
        replacement = "".join(line + newline for line in _physical(fresh))
        # Padded, so that the later edits' line numbers still hold.
        lines[first - 1 : last] = [replacement] + [""] * (last - first)
    if bank.guessing != parsed.bank.guessing:
        stated = parsed.layout.guessing
        if stated and bank.guessing == Bank.guessing:  # it goes, with the blank line that came too
            lines[stated.first - 1] = ""
            if lines[stated.first : stated.first + 1] == [newline]:
                lines[stated.first] = ""
        elif stated:
            lines[stated.first - 1] = _guessing_line(bank) + newline
        else:
            below = [*parsed.layout.blocks[:1], *parsed.layout.passages[:1]]
            top = min((block[0].first - 1 for block in below), default=0)
            lines.insert(top, _guessing_line(bank) + 2 * newline)
    text = "".join(lines)
    added = [question for question in bank.questions if question.id not in parsed.bank.position]
    written = {passage.name for passage in parsed.passages}
    unwritten = [passage for passage in bank.passages.values() if passage.name not in written]
    if not added and not unwritten:
        return text
    if text.strip():
        line_ends = text[len(text.rstrip()) :].count(newline)
        text += newline * max(2 - line_ends, 0)  # a blank line before the first new question
    return text + _format(added, unwritten, usual, newline)


def _guessing_line(bank: Bank) -> str:
    return f"Guessing: {100 * bank.guessing:g}%"


def _passage_edits(parsed: ParsedBank, bank: Bank) -> Iterator[_Edit]:
    for old, block in zip(parsed.passages, parsed.layout.passages, strict=True):
        if (new := bank.passages.get(old.name, old)) != old:
            yield _Edit(block[0].first, block[-1].last, write_passage(new))


def _edits(old: Question, new: Question, block: Block, usual: int) -> Iterator[_Edit]:
    if old is new or old == new:
        return
    head, text, *options, key, difficulty = block
    found = IDENTIFIER.fullmatch(head.text)
    remark = found["remark"] if found else ""
    new_head = write_identifier(new, usual, remark)
    if new_head != write_identifier(old, usual, remark):
        yield _Edit(head.first, head.last, [new_head])
    if old.text != new.text:
        yield _Edit(text.first, text.last, [new.text])
    if old.is_typed or new.is_typed:
        if _answer_lines(old) != _answer_lines(new):
            yield _Edit(block[2].first, key.last, _answer_lines(new))
    elif len(old.options) != len(new.options):
        yield _Edit(options[0].first, options[-1].last, list(new.options))
    else:
        for line, option in zip(options, new.options, strict=False):
            if line.text != option:
                yield _Edit(line.first, line.last, [option])
    if old.key != new.key and not old.is_typed and not new.is_typed:
        yield _Edit(key.first, key.last, _answer_lines(new)[-1:])
    if (values := write_difficulties(new, difficulty.text)) != difficulty.text:
        yield _Edit(difficulty.first, difficulty.last, [values])


def _usual_options(bank: Bank) -> int:
    return commonest(Counter(len(question.options) for question in bank if question.options))


def _answer_lines(question: Question) -> list[str]:
    """What stands between the text and the difficulty."""
    if question.accepted:
        return [f"= {form}" for form in write_accepted(question)]
    return [*question.options, str(question.key or NO_KEY)]


def _format(
    questions: Iterable[Question], passages: Iterable[Passage], usual: int, newline: str
) -> str:
    """Each of the passages goes above its first question, or last if none is among these."""
    lines = []
    unwritten = {passage.name: passage for passage in passages}
    for question in questions:
        if question.passage and question.passage.name in unwritten:
            lines += [*write_passage(unwritten.pop(question.passage.name)), ""]
        lines += [
            write_identifier(question, usual),
            question.text,
            *_answer_lines(question),
            write_difficulties(question),
            "",
        ]
    for passage in unwritten.values():
        lines += [*write_passage(passage), ""]
    return "".join(line + newline for line in _physical(lines))


def _physical(lines: Iterable[str]) -> list[str]:
    return [physical for line in lines for physical in write_text(line)]
