"""A question file's text as blocks: the runs of logical lines between blank ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, overload

from ucat.files.bank.lines import split_ending
from ucat.text import safe

_NOT_LINE_ENDS = "\v\f\x85\u2028\u2029"
_CONTINUING = ("\\", "@")


class LogicalLine(NamedTuple):
    """A logical line, and the first and last physical lines (from 1) that it fills."""

    text: str
    first: int
    last: int


@dataclass(slots=True)
class Block:
    """A sequence of logical lines, kept as columns: of most, only the text is ever read."""

    texts: list[str]
    firsts: list[int]
    lasts: list[int]

    @classmethod
    def of(cls, lines: Iterable[LogicalLine] = ()) -> "Block":
        block = cls([], [], [])
        for line in lines:
            block.append(line)
        return block

    def append(self, line: LogicalLine) -> None:
        self.texts.append(line.text)
        self.firsts.append(line.first)
        self.lasts.append(line.last)

    def extend(self, other: "Block") -> None:
        self.texts += other.texts
        self.firsts += other.firsts
        self.lasts += other.lasts

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[LogicalLine]:
        return map(LogicalLine, self.texts, self.firsts, self.lasts)

    @overload
    def __getitem__(self, at: int) -> LogicalLine: ...
    @overload
    def __getitem__(self, at: slice) -> "Block": ...
    def __getitem__(self, at: int | slice) -> "LogicalLine | Block":
        if isinstance(at, slice):
            return Block(self.texts[at], self.firsts[at], self.lasts[at])
        return LogicalLine(self.texts[at], self.firsts[at], self.lasts[at])


def blocks_in(text: str) -> list[Block]:
    for character in _NOT_LINE_ENDS:
        text = text.replace(character, " ")
    physical = list(map(str.rstrip, safe(text).split("\n")))
    lines = _logical_lines(physical)
    blanks = [
        index
        for index, line in enumerate(lines.texts)
        if not line and not physical[lines.firsts[index] - 1]  # a lone \ is an empty line of text
    ]
    edges = pairwise([-1, *blanks, len(lines)])
    runs = (slice(above + 1, below) for above, below in edges if below > above + 1)
    return [Block(lines.texts[run], lines.firsts[run], lines.lasts[run]) for run in runs]


def _logical_lines(physical: list[str]) -> Block:
    """With the blank ones. Those that aren't continued are taken a stretch at a time."""
    lines, numbers = physical, list(range(1, len(physical) + 1))
    # Pasting from a web page can leave a blank line after every line.
    if not any(map(all, pairwise(physical))):
        numbers = [number for number in numbers if physical[number - 1] or not physical[number - 2]]
        lines = [physical[number - 1] for number in numbers]
    single = Block(list(map(str.lstrip, lines)), numbers, numbers)
    found, taken = Block.of(), 0
    for start in [index for index, line in enumerate(lines) if line and line[-1] in _CONTINUING]:
        if start >= taken:
            found.extend(single[taken:start])
            text, last = _continued(lines, start)
            found.append(LogicalLine(text, numbers[start], numbers[last]))
            taken = last + 1
    found.extend(single[taken:])
    return found


def _continued(lines: list[str], start: int) -> tuple[str, int]:
    """The text that begins at this index, and the index at which it ends."""
    indent = _margin(lines[start])
    parts: list[str] = []
    joint = ""
    for index in range(start, len(lines)):
        line = lines[index]
        # A new line keeps its extra indent.
        line = line[min(indent, _margin(line)) :] if joint == "\n" else line.lstrip()
        body, joint = split_ending(line) if line.endswith(_CONTINUING) else (line, "")
        parts += body, joint
        if not joint:
            break
    return "".join(parts).strip(), index


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())
