"""No index changes a choice: weighing the whole bank for each student is the reference."""

import numpy as np
import pytest

from tests.adaptive.banks import arrays_of, design, sat
from ucat.adaptive.engine import Engine
from ucat.adaptive.selection import rules, weighing
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.selection.ranking import InformationTable, Ranking
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.adaptive.selection.turn import SelectionRule
from ucat.measurement import twins
from ucat.records import Passage

SIZE = 320
_random = np.random.default_rng(4)
DIFFICULTIES = _random.normal(size=SIZE)
SLOPES = _random.lognormal(0, 0.4, SIZE).tolist()
PASSAGES = [Passage(f"Passage {n}", "Text.") for n in range(SIZE)]
BANKS = {
    "2pl": arrays_of(DIFFICULTIES, a=SLOPES, topic="ABCD" * (SIZE // 4)),
    "3pl": arrays_of(DIFFICULTIES, a=SLOPES, c=_random.uniform(0, 0.3, SIZE).tolist()),
    "1pl-ag": arrays_of(DIFFICULTIES, guess=[-1.2] * SIZE, omega=[0.4, -0.3] * (SIZE // 2)),
    "ties": arrays_of(DIFFICULTIES.round(1), c=[0.2] * SIZE),
    "few kinds": arrays_of(DIFFICULTIES.round(), c=[0.2] * SIZE),
    "passages": arrays_of(
        DIFFICULTIES, a=SLOPES, passage=[PASSAGES[n // 6] if n % 3 else None for n in range(SIZE)]
    ),
    "partial credit": arrays_of(DIFFICULTIES, scores=[(3, 2, 1, 0), ()] * (SIZE // 2)),
}
CASES = [
    *((bank, {"select": "mfi"}) for bank in BANKS),
    *(
        (bank, {"select": select})
        for bank in ("3pl", "ties")
        for select in ("band", "quasi-match", "progressive", "randomesque", "mepv")
    ),
    *((bank, {"select": "kl", "length": 5}) for bank in ("3pl", "1pl-ag", "few kinds")),
    *(("2pl", {"select": select, "max_exposure": 0.2}) for select in ("mepv", "progressive")),
    ("3pl", {"select": "mfi", "estimate": "mle", "warm_up": 1}),
    *(("passages", {"select": select}) for select in ("band", "randomesque", "progressive")),
    *(("few kinds", {"select": select}) for select in ("mepv", "progressive")),
    *((bank, {"select": "mfi", "max_exposure": 0.2}) for bank in ("passages", "few kinds")),
    ("3pl", {"select": "mepv", "success_rate": 70}),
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


def plainly(monkeypatch):
    monkeypatch.setattr(twins, "_FEWEST_STUDENTS", np.inf)
    monkeypatch.setattr(Ranking, "of", lambda *_: None)
    monkeypatch.setattr(rules, "FEWEST_STUDENTS", np.inf)
    monkeypatch.setattr(rules.QuasiMatch, "shortcut", SelectionRule.shortcut)
    monkeypatch.setattr(weighing, "_FEW_TO_BOUND", 10**9)
    monkeypatch.setattr(weighing, "_FEW_TO_NARROW", 10**9)


@pytest.mark.parametrize(("bank", "options"), CASES, ids=str)
def test_the_same_questions_are_asked_and_held_back(bank, options, monkeypatch):
    chosen = design(**{"estimate": "eap", "length": 14, **options})
    counts = np.random.default_rng(5).integers(0, 25, (2, SIZE))
    usage = Usage(sittings=100, asked=counts[0], passed_over=counts[1])
    monkeypatch.setattr(weighing, "_FEW_TO_NARROW", 1000)
    if bank == "ties":  # the other banks are bounded as small ones are
        monkeypatch.setattr(rules, "_LARGE_BANK", SIZE)
    quick, _ = sat(BANKS[bank], chosen, 100, sd=2, usage=usage, cohort=1000)
    plainly(monkeypatch)
    whole, _ = sat(BANKS[bank], chosen, 100, sd=2, usage=usage)
    assert (quick.answers().questions == whole.answers().questions).all()
    assert (quick.usage().passed_over == whole.usage().passed_over).all()
    assert quick.result().ability == pytest.approx(whole.result().ability, abs=1e-8)


@pytest.mark.parametrize("bank", BANKS)
def test_no_question_is_more_informative_than_its_ceiling(bank):
    index = SortedIndex.of(BANKS[bank], design(select="mfi"))
    ranked = Ranking(index, stretches=128, depth=48)  # coarse, so harder on the bounds
    ability = np.linspace(-8, 8, 3001)
    stretch = ranked.stretches.of(ability)
    information = index.information(ability[:, None])
    assert (information <= InformationTable.of(BANKS[bank], index).ceilings(ability)).all()
    at_ranks = np.take_along_axis(information, ranked.places[stretch], axis=1)
    assert (at_ranks <= ranked.ceiling[stretch, :-1]).all()
    np.put_along_axis(information, ranked.places[stretch], 0, axis=1)
    assert (information.max(axis=1) <= ranked.ceiling[stretch, -1]).all()


@pytest.mark.parametrize("select", ["mepv", "progressive", "kl"])
@pytest.mark.parametrize("bank", ["2pl", "3pl", "1pl-ag"])
def test_no_criterion_is_above_its_ceiling(bank, select, monkeypatch):
    rule, excess = type(rules.RULES[select]), []
    ceilings = rule.ceilings

    def checked(self, turn):
        found = ceilings(self, turn)
        excess.append((self.criterion(turn) - found).max())
        return found

    monkeypatch.setattr(rule, "ceilings", checked)
    sat(BANKS[bank], design(select=select, estimate="eap", length=10), 20, sd=2, cohort=1000)
    assert len(excess) == 10
    assert max(excess) < 0


@pytest.mark.parametrize("select", ["mfi", "progressive", "randomesque", "mepv"])
def test_a_live_sitting_builds_no_table_for_crowds(select, monkeypatch):
    for table in (Ranking, InformationTable):
        monkeypatch.setattr(table, "__init__", None)
    engine = Engine(arrays_of(DIFFICULTIES, a=SLOPES), design(select=select, estimate="eap"), [1])
    engine.answer(1)
    assert engine.question[0] >= 0
