"""Van der Linden's Bayesian criteria, Xiao's searches, and a replay of real students."""

import sys

import numpy as np

from tests.adaptive.banks import arrays_of, design
from tests.adaptive.studies import SHARED, figures, medical, random_order, replay_correlations
from tests.benchmarks.tables import head, row
from ucat.adaptive.engine import Engine
from ucat.adaptive.scoring import score_patterns
from ucat.adaptive.simulation import Students, sit

LENGTHS = (5, 10, 20, 30)


def van_der_linden():
    """His bank and abilities, MAP on the way, and maximum likelihood at the end."""
    random = np.random.default_rng(1)
    arrays = arrays_of(random.uniform(-4, 4, 300), a=random.uniform(0.5, 1.5, 300).tolist())
    students = Students.of(np.repeat(np.arange(-4, 4.1, 0.5), 250), 1)
    # A background variable that correlates 0.5 with ability leaves a prior SD of 0.87.
    background = 0.5 * students.ability + 0.87 * random.normal(size=len(students))
    head("Criterion", "Prior", *(f"MSE at {n}" for n in LENGTHS))
    cases = [("mfi", "none", design(select="mfi", estimate="mle", length=30), None)]
    for select in ("mfi", "mpwi", "mei", "mepv", "mepwi"):
        rules = design(select=select, estimate="map", prior_sd=8.7, length=30)
        cases.append((select, "per student", rules, 0.5 * background))
    for select, prior, rules, start in cases:
        engine = Engine(arrays, rules, students.seeds, start=start)
        sit(engine, students)
        questions, _, scores = engine.answers()
        ends = (score_patterns(arrays, design(), questions[:, :n], scores[:, :n]) for n in LENGTHS)
        errors = (np.mean((end.ability - students.ability) ** 2) for end in ends)
        row(f"`{select}`", prior, *(f"{error:.3f}" for error in errors))


def xiao():
    random = np.random.default_rng(1)
    b, a, c = (random.uniform(*ends, 300) for ends in ((-3, 3), (1, 2.5), (0.1, 0.25)))
    banks = (arrays_of(b), arrays_of(b, a=a.tolist(), c=c.tolist()))
    students = Students.of(np.repeat(np.arange(-2.5, 2.6, 0.5), 500), 1)
    weights = (0, 0.35, 0.7, 1, 1.5, 2)
    head("Strategy, RMSE Rasch / 3PL", *(f"z = {z}" for z in weights))

    def errors(name, **options):
        got = [figures(arrays, design(name, length=20, **options), students) for arrays in banks]
        return " / ".join(f"{each.rmse:.2f}" for each in got)

    for name in ("golden-section", "dichotomous-search", "z-score"):
        row(f"`{name}`", *(errors(name, search_z=z) for z in weights))
    head("Selection", "`gsss`", "`dss`", "`zss`", "`mle`")
    for select in ("quasi-match", "match", "mfi"):
        estimates = ("gsss", "dss", "zss", "mle")
        row(f"`{select}`", *(errors("z-score", select=select, estimate=e) for e in estimates))


def replay():
    arrays, scores = medical(SHARED)
    cases = {
        "`original`": {},
        "`mfi`, `mle`": {"select": "mfi", "estimate": "mle"},
        "random, `mle`": random_order("mle"),
        "`mfi`, `eap`": {"select": "mfi", "estimate": "eap"},
        "random, `eap`": random_order("eap"),
    }
    shown = (10, 20, 30, 50)
    head("Order", "Questions for 0.95", *(f"r at {n}" for n in shown))
    for label, options in cases.items():
        r = replay_correlations(arrays, scores, range(10, 61), **options)
        row(label, min(n for n in r if r[n] >= 0.95), *(f"{r[n]:.3f}" for n in shown))


if __name__ == "__main__":
    for study in (van_der_linden, xiao, replay):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
