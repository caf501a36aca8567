"""Blocks and tables as plain lines. rich's tables would take minutes over a long history."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from rich.cells import cell_len, set_cell_size

from ucat.classroom.display.blocks import Block, Finding, Heading, Map, TextTable
from ucat.classroom.display.charts import Chart
from ucat.cli.common import say
from ucat.text import shorten

_WIDEST_CELL, _NARROWEST = 50, 12


def show(blocks: Iterable[Block]) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 0
    for block in blocks:
        if not isinstance(block, Chart):
            say("\n".join(_lines(block, width)) + "\n")


def _lines(block: str | Heading | Finding | TextTable[Any] | Map, width: int) -> Iterable[str]:
    """A `width` of 0 is for a pipe, where nothing is wrapped."""
    match block:
        case Heading():
            return [block.text, ("=" if block.major else "-") * cell_len(block.text)]
        case TextTable():
            return table(block, width)
        case Map():
            return block.lines(min(width or 80, 100))
    lines = (f"! {block.text}" if isinstance(block, Finding) else block).split("\n")
    return [textwrap.fill(line, width) for line in lines] if width else lines


def table(block: TextTable[Any], width: int) -> Iterator[str]:
    titles = [column.title for column in block.columns]
    right = [column.right for column in block.columns]
    rows = [
        [shorten(cell, _WIDEST_CELL) for cell in row]
        for row in (titles, *map(block.cells, block.rows))
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    gap = "  "
    if width and sum(widths) + 2 * len(widths) > width:
        gap, widest = " ", widths.index(max(widths))
        spare = width - sum(widths) - len(widths)
        widths[widest] = min(widths[widest], max(widths[widest] + spare, _NARROWEST))
    for row in rows:
        yield gap.join(map(_fitted, row, widths, right)).rstrip()


def _fitted(cell: str, width: int, right: bool) -> str:
    if (spare := width - cell_len(cell)) < 0:
        return set_cell_size(cell, width - 1) + "…"
    return " " * spare + cell if right else cell + " " * spare
