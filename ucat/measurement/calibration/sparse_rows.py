"""A sparse matrix of ones, which multiplies nearly as fast as scipy's.

scipy.sparse takes as long to load as 10,000 sittings take to fit.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.models import Ints

_BATCH = 16384  # entries at a time, so that the work stays in the processor's cache


class SparseRows:
    """`matrix @ table` sums, for each row, the rows of the table at its columns.

    Rows of about one length make a batch, padded with a column that picks zeros.
    """

    def __init__(self, row: NDArray[Any], column: NDArray[Any], *, shape: tuple[int, int]) -> None:
        """Each entry's row and column, in any order."""
        self._rows, padding = shape
        # Narrow types are far quicker to sort and to move.
        order = np.argsort(row.astype(np.min_scalar_type(self._rows)), kind="stable")
        in_order = column.astype(np.min_scalar_type(padding)).take(order)
        lengths = np.bincount(row, minlength=self._rows)
        starts = np.cumsum(lengths) - lengths
        waiting = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
        self._batches: list[tuple[Ints, Ints]] = []  # rows, and their columns as places × rows
        while len(waiting):
            longest = lengths[waiting[0]]
            rows, waiting = np.split(waiting, [max(_BATCH // longest, 1)])
            places = np.arange(longest)[:, None]
            columns = in_order.take(starts[rows] + places, mode="clip")
            columns[places >= lengths[rows]] = padding
            self._batches.append((rows, columns.astype(np.intp)))

    def __matmul__(self, table: NDArray[Any]) -> NDArray[Any]:
        """In the table's precision."""
        padded = np.zeros((len(table) + 1, *table.shape[1:]), table.dtype)
        padded[:-1] = table
        sums = np.zeros((self._rows, *table.shape[1:]), table.dtype)
        for rows, columns in self._batches:
            picked = padded.take(columns, axis=0, mode="clip").reshape(len(columns), -1)
            total = np.ones(len(columns), table.dtype) @ picked  # quicker than `sum`
            sums[rows] = total.reshape(len(rows), *table.shape[1:])
        return sums
