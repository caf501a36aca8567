"""What each of the papers' smaller rules costs or saves."""

import numpy as np

from tests.adaptive.banks import WIDE, arrays_of, design
from tests.adaptive.studies import figures
from tests.benchmarks.tables import head, row
from ucat.adaptive.simulation import Students

STUDENTS = Students.normal(2000, 1)
RANDOM = np.random.default_rng(1)
RASCH = arrays_of(WIDE)
SLOPES = arrays_of(WIDE, a=RANDOM.lognormal(0, 0.3, len(WIDE)), c=[0.2] * len(WIDE))
RATINGS = arrays_of(WIDE, scores=[(0, 1, 2, 3)] * len(WIDE), steps=[(-10, 0, 10)] * len(WIDE))
CASES = [
    (
        "3PL",
        SLOPES,
        "bayesian",
        {"length": 10},
        [{"select": "mfi"}, {"select": "kl"}],
    ),
    ("Ratings", RATINGS, "ucat", {"length": 8}, [{}, {"select": "categories"}]),
    ("Rasch", RASCH, "ucat", {}, [{}, {"off_level": 5}]),
    ("Rasch", RASCH, "halkitis", {}, [{}, {"far_se": 5}]),
    ("Rasch", RASCH, "missouri", {}, [{}, {"least_change": 1.5}]),
    (
        "Rasch, cut at 100, at most 30",
        RASCH,
        "ucat",
        {"cuts": [100], "max_length": 30},
        [{}, {"curtail": True}, {"full_length_for": "fails"}, {"full_length_for": "everyone"}],
    ),
]

if __name__ == "__main__":
    head("Bank", "Design", "Rule", "Length", "RMSE", "Coverage", "Right decisions")
    for bank, arrays, name, shared, rules in CASES:
        for rule in rules:
            got = figures(arrays, design(name, **shared, **rule), STUDENTS)
            label = "".join(f"`{key}` {value}".lower() for key, value in rule.items())
            decided = f"{got.correct_classification:.1%}" if "cuts" in shared else ""
            errors = (f"{got.rmse:.1f}", f"{got.coverage:.1%}")
            row(bank, f"`{name}`", label, f"{got.mean_length:.1f}", *errors, decided)
