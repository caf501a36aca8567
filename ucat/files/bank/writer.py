"""Writing a question file, whole or by changing only the lines that must change."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ucat.files.bank.layout import Block, commonest
from ucat.files.bank.lines import IDENTIFIER, write_difficulties, write_identifier, write_text
from ucat.files.bank.reader import ParsedBank
from ucat.records import Bank, Question


class _Edit(NamedTuple):
    """Replace the physical lines from `first` to `last` (from 1) by these logical lines."""

    first: int
    last: int
    lines: list[str]


def format_bank(bank: Bank) -> str:
    title = "".join(f"{_physical([line])[0]}\n" for line in bank.title.splitlines())
    if bank.guessing != Bank.guessing:
        title += _guessing_line(bank) + "\n"
    questions = _format(bank.questions, _usual_options(bank), "\n")
    return f"{title}\n{questions}" if title else questions


def rewrite_bank(text: str, parsed: ParsedBank, bank: Bank) -> str:
    """`text`, from which `parsed` was read, changed to hold `bank`. New questions go last."""
    lines = io.StringIO(text.rstrip("\x1a"), newline="").readlines()
    newline = found[0] if (found := re.search("\r\n|\r|\n", text)) else "\n"
    usual = parsed.layout.usual_options if parsed.bank.questions else _usual_options(bank)
    for old, block in zip(parsed.bank.questions, parsed.layout.blocks, strict=True):
        for first, last, fresh in _edits(old, bank[old.id], block, usual):
            replacement = "".join(line + newline for line in _physical(fresh))
            # Padded, so that the later edits' line numbers still hold.
            lines[first - 1 : last] = [replacement] + [""] * (last - first)
    if bank.guessing != parsed.bank.guessing:
        if stated := parsed.layout.guessing:
            lines[stated.first - 1] = _guessing_line(bank) + newline
        else:
            top = parsed.layout.blocks[0][0].first - 1 if parsed.layout.blocks else 0
            lines.insert(top, _guessing_line(bank) + 2 * newline)
    text = "".join(lines)
    added = [question for question in bank.questions if question.id not in parsed.bank.position]
    if not added:
        return text
    if text.strip():
        line_ends = text[len(text.rstrip()) :].count(newline)
        text += newline * max(2 - line_ends, 0)  # a blank line before the first new question
    return text + _format(added, usual, newline)


def _guessing_line(bank: Bank) -> str:
    return f"Guessing: {100 * bank.guessing:g}%"


def _edits(old: Question, new: Question, block: Block, usual: int) -> Iterator[_Edit]:
    if old == new:
        return
    head, text, *options, key, difficulty = block
    found = IDENTIFIER.fullmatch(head.text)
    remark = found["remark"] if found else ""
    new_head = write_identifier(new, usual, remark)
    if new_head != write_identifier(old, usual, remark):
        yield _Edit(head.first, head.last, [new_head])
    if old.text != new.text:
        yield _Edit(text.first, text.last, [new.text])
    if len(old.options) != len(new.options):
        yield _Edit(options[0].first, options[-1].last, list(new.options))
    else:
        for line, option in zip(options, new.options, strict=False):
            if line.text != option:
                yield _Edit(line.first, line.last, [option])
    if old.key != new.key:
        yield _Edit(key.first, key.last, [str(new.key)])
    if (values := write_difficulties(new, difficulty.text)) != difficulty.text:
        yield _Edit(difficulty.first, difficulty.last, [values])


def _usual_options(bank: Bank) -> int:
    return commonest(Counter(len(question.options) for question in bank))


def _format(questions: Iterable[Question], usual: int, newline: str) -> str:
    lines = []
    for question in questions:
        lines += [
            write_identifier(question, usual),
            question.text,
            *question.options,
            str(question.key),
            write_difficulties(question),
            "",
        ]
    return "".join(line + newline for line in _physical(lines))


def _physical(lines: Iterable[str]) -> list[str]:
    return [physical for line in lines for physical in write_text(line)]
