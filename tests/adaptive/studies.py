"""The set-ups of the published studies, shared by quick tests and the full scripts."""

import csv
from pathlib import Path

import numpy as np

from tests.adaptive.banks import arrays_of, design
from ucat.adaptive.answer_log import NONE
from ucat.adaptive.engine import Engine
from ucat.adaptive.figures import figures_of
from ucat.adaptive.scoring import score_patterns
from ucat.adaptive.simulation import Students, simulate, sit
from ucat.measurement.ability import Patterns, maximum_likelihood

SHARED = Path(__file__).resolve().parents[3] / "shared"
OMEGAS = (0, 0.2, 0.4, 0.6)
METHODS = {
    "FI": {"select": "mfi"},
    "FIP": {"select": "mpwi"},
    # The paper's bank usage and exposure show that it drew up to each question's own information.
    "PG": {"select": "progressive", "draw_up_to": "own"},
    "APG": {"select": "progressive", "draw_up_to": "own", "acceleration": 1},
}


def figures(arrays, rules, students):
    return figures_of(arrays, rules, simulate(arrays, rules, students))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def classification(rule, method, omega, cap, students, **options):
    """One cell of the classification paper's Tables 1 and 2."""
    random = np.random.default_rng(1)
    b, d = random.normal(size=360), random.uniform(-3.16, -1.098, 360)
    arrays = arrays_of(b, guess=d.tolist(), omega=[omega] * 360)
    rules = design("mastery", classify=rule, max_exposure=cap, **METHODS[method] | options)
    return figures(arrays, rules, Students.normal(students, 1))


def medical(shared):
    """The real students' scores, and the questions at TAM's marginal difficulties."""
    items = read_csv(shared / "reference" / "medical_items.csv")
    people = read_csv(shared / "reference" / "medical_responses.csv")
    scores = np.array([[row[item["item"]] for item in items] for row in people], dtype=np.int8)
    return arrays_of([item["mml_b"] for item in items]), scores


def replay_correlations(arrays, scores, lengths, **options):
    """Between the full test and an adaptive one after each length, under one estimate."""
    rules = design(length=max(lengths), **options)
    students = Students.replayed(arrays, rules, scores, 1)
    engine = Engine(arrays, rules, students.seeds)
    sit(engine, students)
    questions, _, given = engine.answers()
    measures = {n: score_patterns(arrays, rules, questions[:, :n], given[:, :n]) for n in lengths}
    return {n: np.corrcoef(each.ability, students.ability)[0, 1] for n, each in measures.items()}


def random_order(estimate):
    """Options under which every question is as likely as any other."""
    return {"select": "randomesque", "candidates": 100_000, "estimate": estimate}


def cheat(arrays, rules, students):
    """Linacre's cheat: fail on purpose, then answer as well as one can in review.

    Returns the measures on the mended answers alone, and the engine once it has finished.
    """
    engine = Engine(arrays, rules, students.seeds)
    while (engine.question != NONE).any():
        engine.answer(0)
    questions = engine.answers()[0]
    uniform = np.random.default_rng(2).random(questions.shape)
    mended = arrays.items.take(questions).sample(students.ability[:, None], uniform)
    student, step = np.nonzero(questions != NONE)
    alone = Patterns.of(
        arrays.items, student, questions[student, step], mended[student, step], len(students)
    )
    engine.revise(mended)
    sit(engine, students)
    return maximum_likelihood(alone).ability, engine
