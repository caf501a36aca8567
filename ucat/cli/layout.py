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
from ucat.formulas import readable
from ucat.text import shorten

_WIDEST_CELL = 50
_NARROWEST_COLUMN = 12  # that one is squeezed to
_USUAL_WIDTH, _WIDEST_MAP = 80, 100


def show(blocks: Iterable[Block]) -> None:
    """Charts are left out. Nothing is wrapped for a pipe."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    for block in blocks:
        if not isinstance(block, Chart):
            say("\n".join(_lines(block, width)) + "\n")


def _lines(
    block: str | Heading | Finding | TextTable[Any] | Map, width: int | None
) -> Iterable[str]:
    match block:
        case Heading():
            underline = "=" if block.major else "-"
            return [block.text, underline * cell_len(block.text)]
        case TextTable():
            return table(block, width)
        case Map():
            return block.lines(min(width or _USUAL_WIDTH, _WIDEST_MAP))
        case Finding():
            return _wrapped(f"! {block.text}", width)
        case str():
            return _wrapped(block, width)


def _wrapped(text: str, width: int | None) -> list[str]:
    lines = readable(text).split("\n")
    return [textwrap.fill(line, width) for line in lines] if width else lines


def table(block: TextTable[Any], width: int | None) -> Iterator[str]:
    cells = [[column.title, *column.cells(block.rows)] for column in block.columns]
    # A long column has few different cells, so each of those is set out once.
    short = [
        {cell: shorten(readable(cell), _WIDEST_CELL) for cell in dict.fromkeys(column)}
        for column in cells
    ]
    widths = [max(map(_width, each.values())) for each in short]
    gap = "  "
    if width and sum(widths) + len(gap) * len(widths) > width:
        # Close the gaps, then squeeze the widest column by what is still over.
        gap = " "
        over = sum(widths) + len(gap) * len(widths) - width
        widest = widths.index(max(widths))
        widths[widest] = min(widths[widest], max(widths[widest] - over, _NARROWEST_COLUMN))
    for index, column in enumerate(block.columns):
        fitted = {
            cell: _fitted(text, widths[index], column.right) for cell, text in short[index].items()
        }
        cells[index] = list(map(fitted.__getitem__, cells[index]))
    return map(str.rstrip, map(gap.join, zip(*cells, strict=True)))


def _width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def _fitted(cell: str, width: int, right_aligned: bool) -> str:
    spare = width - _width(cell)
    if spare < 0:
        return set_cell_size(cell, width - 1) + "…"
    return " " * spare + cell if right_aligned else cell + " " * spare
