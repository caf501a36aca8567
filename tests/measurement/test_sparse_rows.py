import numpy as np
import pytest

from ucat.measurement.calibration import sparse_rows
from ucat.measurement.calibration.sparse_rows import SparseRows


@pytest.mark.parametrize("table_shape", [(40,), (40, 3)])
@pytest.mark.parametrize("batch", [7, 100, 100_000])
def test_it_multiplies_as_the_full_matrix_does(monkeypatch, batch, table_shape):
    monkeypatch.setattr(sparse_rows, "_BATCH", batch)
    random = np.random.default_rng(1)
    # Empty rows, full ones, and every length between.
    full = random.random((300, 40)) < random.uniform(-0.2, 1.2, (300, 1))
    row, column = random.permutation(np.argwhere(full)).T
    table = random.normal(size=table_shape)
    assert SparseRows(row, column, shape=full.shape) @ table == pytest.approx(full @ table)
