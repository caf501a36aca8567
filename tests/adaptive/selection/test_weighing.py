"""The ranking and the shortlists change no choice: weighing the whole bank is the reference."""

import numpy as np
import pytest

from tests.adaptive.banks import arrays_of, design, sat
from ucat.adaptive.selection import ranking, weighing
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.selection.ranking import Ranking
from ucat.adaptive.selection.sorted_index import SortedIndex

SIZE = 320
_random = np.random.default_rng(4)
DIFFICULTIES = _random.normal(size=SIZE)
SLOPES = _random.lognormal(0, 0.4, SIZE).tolist()
BANKS = {
    "2pl": arrays_of(DIFFICULTIES, a=SLOPES, topic="ABCD" * (SIZE // 4)),
    "3pl": arrays_of(DIFFICULTIES, a=SLOPES, c=_random.uniform(0, 0.3, SIZE).tolist()),
    "1pl-ag": arrays_of(DIFFICULTIES, guess=[-1.2] * SIZE, omega=[0.4, -0.3] * (SIZE // 2)),
    "ties": arrays_of(DIFFICULTIES.round(1), c=[0.2] * SIZE),
    "partial credit": arrays_of(DIFFICULTIES, scores=[(3, 2, 1, 0), ()] * (SIZE // 2)),
}
CASES = [
    *((bank, {"select": "mfi"}) for bank in BANKS),
    *(
        (bank, {"select": select})
        for bank in ("3pl", "ties")
        for select in ("band", "quasi-match", "progressive")
    ),
    *(
        (bank, {"select": select, "max_exposure": 0.2})
        for bank in ("2pl", "ties")
        for select in ("mfi", "nearest", "band")
    ),
    ("2pl", {"select": "progressive", "draw_up_to": "own"}),
    ("2pl", {"select": "mfi", "shares": {"A": 80}}),
    ("3pl", {"select": "mfi", "success_rate": 70}),
    ("3pl", {"select": "quasi-match", "estimate": "zss"}),
]


@pytest.fixture(autouse=True)
def coarse_ranking(monkeypatch):
    """Quick to build, and harder on the bounds."""
    monkeypatch.setattr(ranking, "_MOST_STRETCHES", 256)


@pytest.mark.parametrize(("bank", "options"), CASES, ids=str)
def test_the_same_questions_are_asked_and_held_back(bank, options, monkeypatch):
    rules = design(**{"estimate": "eap", "length": 14, **options})
    counts = np.random.default_rng(5).integers(0, 25, (2, SIZE))
    usage = Usage(sittings=100, asked=counts[0], passed_over=counts[1])
    quick, _ = sat(BANKS[bank], rules, 150, sd=2, usage=usage)
    monkeypatch.setattr(Ranking, "of", lambda *_: None)
    monkeypatch.setattr(weighing, "_FIRST_WIDTH", SIZE)
    whole, _ = sat(BANKS[bank], rules, 150, sd=2, usage=usage)
    assert (quick.answers().questions == whole.answers().questions).all()
    assert (quick.usage().passed_over == whole.usage().passed_over).all()


@pytest.mark.parametrize("bank", BANKS)
def test_no_question_is_more_informative_than_its_ceiling(bank):
    index = SortedIndex.of(BANKS[bank], design(select="mfi"))
    ranked = Ranking(index, BANKS[bank].most_information)
    ability = np.linspace(-8, 8, 3001)
    stretch = ranked.stretch(ability)
    information = index.information(ability[:, None])
    at_ranks = np.take_along_axis(information, ranked.places[stretch], axis=1)
    assert (at_ranks <= ranked.ceiling[stretch, :-1]).all()
    np.put_along_axis(information, ranked.places[stretch], 0, axis=1)
    assert (information.max(axis=1) <= ranked.ceiling[stretch, -1]).all()


def test_a_live_sitting_builds_no_ranking():
    index = SortedIndex.of(BANKS["2pl"], design(select="mfi"))
    assert Ranking.of(BANKS["2pl"], index, students=1) is None
