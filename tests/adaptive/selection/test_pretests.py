import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design, sat
from ucat.adaptive.answer_log import PRETEST, SCORED
from ucat.adaptive.scoring import score_patterns
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.simulation import Students, simulate

NEW = arrays_of(WIDE, pretest=[n % 30 == 0 for n in range(300)])


def test_new_questions_are_slipped_in_and_never_scored():
    engine, _ = sat(NEW, design(), 300)
    questions, roles, scores = engine.answers()
    assert set((roles == PRETEST).sum(axis=1)) == {2}
    assert (np.isin(questions, NEW.pretest) == (roles == PRETEST)).all()
    assert len(set(np.nonzero(roles == PRETEST)[1])) > 6 and (roles[:, 0] == SCORED).all()
    scored = score_patterns(NEW, design(), np.where(roles == SCORED, questions, -1), scores)
    assert engine.result().ability == pytest.approx(scored.ability)


@pytest.mark.parametrize(
    ("options", "count"),
    [({"length": 1}, 1), ({"length": 3}, 1), ({"pretest": 0}, 0), ({"pretest": 50}, 10)],
)
def test_how_many_new_questions_a_sitting_gets(options, count):
    roles = sat(NEW, design(**options), 20)[0].answers()[1]
    assert set((roles == PRETEST).sum(axis=1)) == {count}


def test_the_least_answered_new_questions_go_first():
    asked = np.full(300, 5)
    asked[[60, 210]] = 4
    engine, _ = sat(
        NEW, design(), 20, usage=Usage(sittings=9, asked=asked, passed_over=np.zeros(300, int))
    )
    assert engine.usage().asked[[60, 210]].tolist() == [20, 20]
    counts = simulate(NEW, design(length=4), Students.normal(300, 1)).usage.asked[NEW.pretest]
    assert counts == pytest.approx([60] * 10, abs=20)
