"""Writing a question file, whole or by changing only the lines that must change."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ucat.files.bank.layout import Block
from ucat.files.bank.lines import IDENTIFIER, write_difficulties, write_identifier, write_text
from ucat.files.bank.reader import ParsedBank
from ucat.records import Bank, Question

# The first and last physical lines (from 1) to replace, and the logical lines to put there.
_Edit = tuple[int, int, list[str]]


def format_bank(bank: Bank) -> str:
    title = "".join(f"{_physical([line])[0]}\n" for line in bank.title.splitlines())
    return (title + "\n" if title else "") + _format(bank.questions, _commonest(bank), "\n")


def rewrite_bank(text: str, parsed: ParsedBank, bank: Bank) -> str:
    """`text`, from which `parsed` was read, changed to hold `bank`. New questions go last."""
    lines = io.StringIO(text.rstrip("\x1a"), newline="").readlines()
    newline = found[0] if (found := re.search("\r\n|\r|\n", text)) else "\n"
    usual = parsed.layout.usual_options if parsed.bank.questions else _commonest(bank)
    for old, block in zip(parsed.bank.questions, parsed.layout.blocks, strict=True):
        for first, last, fresh in _edits(old, bank[old.id], block, usual):
            replacement = "".join(line + newline for line in _physical(fresh))
            lines[first - 1 : last] = [replacement] + [""] * (last - first)
    text = "".join(lines)
    added = [question for question in bank.questions if question.id not in parsed.bank.position]
    if not added:
        return text
    gap = 2 - text[len(text.rstrip()) :].count(newline) if text.strip() else 0
    return text + newline * gap + _format(added, usual, newline)


def _edits(old: Question, new: Question, block: Block, usual: int) -> Iterator[_Edit]:
    if old == new:
        return
    head, text, *options, key, difficulty = block
    found = IDENTIFIER.fullmatch(head.text)
    before, after = (write_identifier(q, usual, found[2] if found else "") for q in (old, new))
    if before != after:
        yield head.first, head.last, [after]
    if old.text != new.text:
        yield text.first, text.last, [new.text]
    if len(old.options) != len(new.options):
        yield options[0].first, options[-1].last, list(new.options)
    else:
        for line, option in zip(options, new.options, strict=False):
            if line.text != option:
                yield line.first, line.last, [option]
    if old.key != new.key:
        yield key.first, key.last, [str(new.key)]
    if (values := write_difficulties(new, difficulty.text)) != difficulty.text:
        yield difficulty.first, difficulty.last, [values]


def _commonest(bank: Bank) -> int:
    counts = Counter(len(question.options) for question in bank.questions)
    return counts.most_common(1)[0][0] if counts else 5


def _format(questions: Iterable[Question], usual: int, newline: str) -> str:
    lines = []
    for q in questions:
        lines += [write_identifier(q, usual), q.text, *q.options, str(q.key)]
        lines += [write_difficulties(q), ""]
    return "".join(line + newline for line in _physical(lines))


def _physical(lines: Iterable[str]) -> list[str]:
    return [physical for line in lines for physical in write_text(line)]
