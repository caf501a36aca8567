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
    titles = [column.title for column in block.columns]
    right_aligned = [column.right for column in block.columns]
    rows = [
        [shorten(cell, _WIDEST_CELL) for cell in row]
        for row in (titles, *map(block.cells, block.rows))
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    gap = "  "
    if width and sum(widths) + len(gap) * len(widths) > width:
        # Close the gaps, then squeeze the widest column by what is still over.
        gap = " "
        over = sum(widths) + len(gap) * len(widths) - width
        widest = widths.index(max(widths))
        widths[widest] = min(widths[widest], max(widths[widest] - over, _NARROWEST_COLUMN))
    for row in rows:
        yield gap.join(map(_fitted, row, widths, right_aligned)).rstrip()


def _fitted(cell: str, width: int, right_aligned: bool) -> str:
    spare = width - cell_len(cell)
    if spare < 0:
        return set_cell_size(cell, width - 1) + "…"
    return " " * spare + cell if right_aligned else cell + " " * spare
