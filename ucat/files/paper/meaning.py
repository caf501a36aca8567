"""What a sheet's numbers are. Apart from the readers, which a command's help needn't load."""

from enum import StrEnum


class CellMeaning(StrEnum):
    OPTIONS = "options"
    SCORES = "scores"
