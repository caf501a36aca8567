import numpy as np
import pytest

from tests.adaptive.banks import arrays_of, design
from ucat.adaptive.figures import figures_of
from ucat.adaptive.scoring import Marks
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.simulation import Outcome


def test_figures_of_four_students_worked_by_hand():
    result = Marks(
        ability=np.array([-0.6, 0.3, 1.0, 0.1]),
        se=np.full(4, 0.5),
        bound=np.zeros(4, int),
        percent=np.full(4, 50.0),
        length=np.array([1, 2, 2, 3]),
        decision=np.array([0, 1, 1, 1]),
        forced=np.array([False, False, False, True]),
    )
    asked = np.array([4, 3, 1, 0])
    usage, truth = (
        Usage(sittings=4, asked=asked, passed_over=asked * 0),
        np.array([-1.0, -1.0, 1.0, 1.0]),
    )
    outcome = Outcome(
        truth=truth,
        result=result,
        ended=np.array([4, 4, 4, 1]),
        usage=usage,
        times_scored=asked,
        success_rate=0.5,
    )
    got = figures_of(arrays_of([0] * 4), design("mastery"), outcome)
    assert (got.bias, got.rmse) == pytest.approx((2, ((16 + 169 + 0 + 81) / 4) ** 0.5))
    assert (got.coverage, got.mean_length, got.max_exposure, got.bank_usage) == (0.5, 2, 1, 3)
    assert (got.correct_classification, got.forced_classification) == (0.75, 0.25)
    assert got.mean_length_unforced == pytest.approx(5 / 3)
    assert got.ended == {"length": 0.25, "decided": 0.75}
    levels = got.in_logits().along_scale
    assert [level.ability for level in levels] == [-1, 1]
    assert [level.bias for level in levels] == pytest.approx([0.85, -0.45])
