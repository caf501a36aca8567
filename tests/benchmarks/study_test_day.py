"""The named designs, the test day's rules and their cost in length, and Linacre's cheat."""

import numpy as np

from tests.adaptive.banks import WIDE, arrays_of, design, sat
from tests.adaptive.studies import cheat, figures
from tests.benchmarks.tables import head, row
from ucat.adaptive.design.design import STRUCTURED_SELECTIONS
from ucat.adaptive.design.storage import NAMES, named_design
from ucat.adaptive.own_scores import ScoredAnswer, own_score
from ucat.adaptive.simulation import Students, simulate

STUDENTS = Students.normal(5000, 1)
TOPICS = [f"T{n % 6}" for n in range(len(WIDE))]
SHARES = {"T0": 50, "T1": 30, "T2": 20}


def designs():
    head(
        "Design",
        "Length",
        "RMSE",
        "Bias",
        "Coverage",
        "Top exposure",
        "Right decisions",
        "r",
        "Own score's r",
    )
    for name in NAMES:
        rules = named_design(name)
        got = figures(arrays_of(WIDE), rules, STUDENTS)
        decided = f"{got.correct_classification:.1%}" if rules.cuts else ""
        errors = (f"{got.rmse:.1f}", f"{got.bias:+.1f}", f"{got.coverage:.1%}")
        own = f"{own_score_correlation(rules):.2f}" if rules.is_structured else ""
        last = (f"{got.max_exposure:.0%}", decided, f"{got.correlation:.2f}", own)
        row(f"`{name}`", f"{got.mean_length:.1f}", *errors, *last)


def own_score_correlation(rules):
    """With the true abilities, among the students who have such a score."""
    engine, students = sat(arrays_of(WIDE), rules, len(STUDENTS))
    questions, _, scores = engine.answers()
    pairs = []
    for ability, asked, points in zip(students.ability, questions, scores, strict=True):
        attempts = list(map(ScoredAnswer, WIDE[asked[asked >= 0]], points))
        if own := own_score(rules, attempts):
            pairs.append((ability, own.value))
    return np.corrcoef(np.transpose(pairs))[0, 1]


def costs():
    plain, topical = arrays_of(WIDE), arrays_of(WIDE, topic=TOPICS)
    layered = arrays_of(WIDE, topic=sorted(TOPICS))
    graded = arrays_of(WIDE, scores=[(0, 1, 2, 0) if n % 3 == 0 else () for n in range(len(WIDE))])
    new = arrays_of(WIDE, pretest=[n % 30 == 0 for n in range(len(WIDE))])
    cases = {
        "None": (plain, {}),
        "Six topics covered": (topical, {}),
        "Six topics, each at its own level": (layered, {}),
        "Shares 50/30/20": (topical, {"shares": SHARES}),
        **{f"Success rate {n}%": (plain, {"success_rate": n}) for n in (50, 60, 70, 80)},
        "Two warm-up questions": (plain, {"warm_up": 2}),
        "Two new questions": (new, {}),
        "A third partial credit (0 to 2)": (graded, {}),
        "Start from the last result": (plain, {"start_from_last": True}),
        "No repeats": (plain, {"avoid_repeats": True}),
        "Exposure capped at 0.1": (plain, {"max_exposure": 0.1}),
    }
    head("Rule", "Scored", "Unscored", "Success", "RMSE", "Coverage")
    for label, (arrays, options) in cases.items():
        got = figures(arrays, design(**options), STUDENTS)
        lengths = (f"{got.mean_length:.1f}", f"{got.mean_unscored:.0f}")
        row(label, *lengths, f"{got.success_rate:.1%}", f"{got.rmse:.1f}", f"{got.coverage:.1%}")
    questions = sat(topical, design(shares=SHARES), 5000)[0].answers()[0]
    gaps = [
        ((topical.topic[questions] == n) & (questions >= 0)).sum(1)
        - share / 100 * (questions >= 0).sum(1)
        for n, share in enumerate(SHARES.values())
    ]
    print(f"\nLargest gap from a share: {np.abs(gaps).max():.2f} questions")


def success_by_design():
    rates = (50, 60, 70, 80)
    head("Design", *(f"Set to {rate}%" for rate in rates))
    for name in [name for name in NAMES[1:] if name not in ("mastery", *STRUCTURED_SELECTIONS)]:
        got = [figures(arrays_of(WIDE), design(name, success_rate=r), STUDENTS) for r in rates]
        row(f"`{name}`", *(f"{each.success_rate:.1%}" for each in got))


def cheating():
    abilities = (70, 80, 90, 100, 110, 120)
    head("Bank", "Design", "Mean measure", *abilities)
    for low, high in ((70, 130), (85, 115)):
        arrays = arrays_of(np.linspace(low - 100, high - 100, 150) / 10)
        for label, rules in (
            ("`original`", design()),
            ("`original`, length 20", design(length=20)),
        ):
            columns = []
            for units in abilities:
                students = Students.of(np.full(5000, (units - 100) / 10), 1)
                alone, engine = cheat(arrays, rules, students)
                honest = simulate(arrays, rules, students).result.ability
                measures = (honest, alone, engine.result().ability)
                columns.append([f"{100 + 10 * m.mean():.1f}" for m in measures])
                columns[-1] += [f"{(m > 0).mean():.0%}" for m in measures]
            kinds = ("honest", "cheat, no remedy", "cheat, reopened")
            kinds += tuple(f"over 100: {kind}" for kind in kinds)
            for kind, *cells in zip(kinds, *columns, strict=True):
                row(f"{low}–{high}", label, kind, *cells)


if __name__ == "__main__":
    designs()
    costs()
    success_by_design()
    cheating()
