"""How many simulated students are flagged for off-test behaviour, honest or not."""

from dataclasses import replace

import numpy as np

from tests.support import make_bank, make_sitting
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.engine import Engine
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.off_test import signs_among
from ucat.records import Bank


def flagged_share(students, options, settings, one_key):
    """Honest students are N(100, 10), guess, prefer some wrong options, and take about 10 s."""
    rng = np.random.default_rng(7)
    keys = rng.integers(options, size=200)
    questions = [
        replace(q, options=q.options[:options], key=int(key) + 1)
        for q, key in zip(make_bank(200).questions, keys, strict=True)
    ]
    bank, difficulty = Bank(tuple(questions)), np.array([q.difficulty for q in questions])
    lures = rng.dirichlet(np.ones(options - 1), 200).cumsum(axis=1)
    design = Settings(named_design()).override(**settings).design
    engine = Engine(
        BankArrays.of(Bank(tuple(questions))), design, np.arange(students, dtype=np.uint64)
    )
    ability, favourite = rng.normal(100, 10, students), rng.integers(options, size=students)
    chosen = [{} for _ in range(students)]
    while ((asked := engine.question) >= 0).any():
        right = rng.random(students) < 1 / (1 + np.exp((difficulty[asked] - ability) / 10))
        right |= rng.random(students) < 1 / options
        lure = 1 + (rng.random((students, 1)) > lures[asked][:, :-1]).sum(axis=1)
        choice = favourite if one_key else (keys[asked] + np.where(right, 0, lure)) % options
        for student in np.flatnonzero(asked >= 0):
            chosen[student][int(asked[student]) + 1] = int(choice[student]) + 1
        engine.answer(choice == keys[asked])
    paces = rng.normal(np.log(10), 0.5, students)
    sittings = (
        make_sitting(bank, "S", choices, seconds=tuple(rng.lognormal(pace, 0.6, len(choices))))
        for choices, pace in zip(chosen, paces, strict=True)
    )
    return len(signs_among(list(sittings), bank)) / students


if __name__ == "__main__":
    for options in (5, 4, 3, 2):
        for settings in ({}, {"length": 40}, {"success_rate": 80}):
            honest, one_key = (flagged_share(2000, options, settings, n) for n in (False, True))
            print(f"{options} options, {settings}: honest {honest:.2%}, one key {one_key:.1%}")
