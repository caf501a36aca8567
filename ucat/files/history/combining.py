"""Coded columns from arrays, and from other columns."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ucat.files.history.coded import Bools, Coded

T = TypeVar("T")


def distinct(numbers: NDArray[Any]) -> Coded[Any]:
    """NaN is None."""
    unique, codes = np.unique(numbers, return_inverse=True)
    values = unique.tolist()
    if values and np.isnan(unique[-1]):
        values[-1] = None
    return Coded(values, codes)


def combinations(columns: Sequence[Coded[Any]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A code for each row, equal where rows agree in every column; and each code's first row."""
    codes = np.zeros(len(columns[0]), np.intp)
    first = codes[:1]
    for column in columns:
        if len(column.values) > 1:
            pairs = codes * len(column.values) + column.codes
            _, first, codes = np.unique(pairs, return_index=True, return_inverse=True)
    return codes, first


def together(*columns: Coded[Any]) -> Coded[tuple[Any, ...]]:
    """Each row's values as one."""
    codes, first = combinations(columns)
    parts = (Coded(column.values, column.codes[first]).tolist() for column in columns)
    return Coded(list(zip(*parts, strict=True)), codes)


def replaced(column: Coded[T], rows: Bools, value: T) -> Coded[T]:
    if not rows.any():
        return column
    codes = np.where(rows, np.intp(len(column.values)), column.codes)
    return Coded([*column.values, value], codes).take(slice(None)).merged()
