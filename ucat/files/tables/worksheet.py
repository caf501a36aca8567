"""What the reader of each kind of workbook hands over."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

# Stands for a formula in a file that was written by a program and never calculated.
NO_VALUE = "#NO VALUE!"


class Placed(NamedTuple):
    """A picture that lies on a row."""

    column: int
    read: Callable[[], bytes | None]  # None if it isn't in the file
    description: str = ""


@dataclass
class Worksheet:
    """`pictures` and `emphasised` are whole only once `records` has been read."""

    name: str
    records: Iterator[list[str]] = field(init=False)  # every row from the first, empty ones too
    pictures: dict[int, list[Placed]] = field(default_factory=dict)  # by the row's number
    emphasised: set[tuple[int, int]] = field(default_factory=set)  # row numbers and column indexes


def is_colour(red: int, green: int, blue: int) -> bool:
    """Text pasted from the web brings greys that nobody chose."""
    return max(red, green, blue) - min(red, green, blue) > 24
