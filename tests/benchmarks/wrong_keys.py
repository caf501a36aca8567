"""How often planted wrong keys are found, and sound questions flagged.

python -m tests.benchmarks.wrong_keys [CLASSES]
"""

import csv
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.engine import Engine
from ucat.measurement.ability import Patterns
from ucat.measurement.leave_one_out import leave_one_out
from ucat.measurement.wrong_keys import suspect_keys
from ucat.records import Bank, Question

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"


@dataclass
class Class:
    """Answers, a row each, to questions whose `key` may not be the `right` option."""

    student: np.ndarray
    question: np.ndarray
    choice: np.ndarray
    key: np.ndarray
    right: np.ndarray
    rated: np.ndarray
    options: np.ndarray


def adaptive_class(seed, planted=3, error=0.6, evenness=None, far_out=0, students=150, size=60):
    """Sittings under the `ucat` design, steered by the wrong keys as real ones would be.

    Students guess among the five options. Ratings are off by N(0, `error`), and `far_out` of them
    by 2.5 logits more. Wrong answers divide evenly, or by shares from a Dirichlet distribution.
    """
    rng = np.random.default_rng(seed)
    true, ability = rng.normal(0, 1.2, size), rng.normal(0, 1, students)
    rated = true + rng.normal(0, error, size)
    true[planted : planted + far_out] = rated[planted : planted + far_out] + 2.5
    right = rng.integers(1, 6, size)
    key = right.copy()
    key[:planted] = (right[:planted] + rng.integers(0, 4, planted)) % 5 + 1
    shares = rng.dirichlet([evenness] * 4, size) if evenness else np.full((size, 4), 0.25)
    questions = [Question(n, "?", tuple("abcde"), 1, 100 + 10 * b) for n, b in enumerate(rated)]
    seeds = rng.integers(0, 2**62, students)
    engine, rows = Engine(BankArrays.of(Bank(tuple(questions))), named_design(), seeds), []
    while ((asked := engine.question) >= 0).any():
        knows = rng.logistic(size=students) < ability - true[asked] + np.log(1 - 2 / 5)
        knows |= rng.random(students) < 1 / 5
        slip = (rng.random((students, 1)) > shares[asked].cumsum(axis=1)[:, :3]).sum(axis=1)
        choice = np.where(knows, right[asked], (right[asked] + slip) % 5 + 1)
        rows.append(np.stack([np.arange(students), asked, choice])[:, asked >= 0])
        engine.answer(choice == key[asked])
    return Class(*np.concatenate(rows, axis=1), key, right, rated, np.full(size, 5))


def iqitems_class(folder, seed, planted=1, students=None):
    """Real choices, on questions that are all rated 100."""
    rng = np.random.default_rng(seed)
    table = np.genfromtxt(folder / "iqitems_raw.csv", delimiter=",", filling_values=0)[1:, 1:]
    table = rng.permutation(table.astype(int))[:students]
    with (folder / "iqitems_key.csv").open(encoding="utf-8") as file:
        right = np.array([int(row["key"]) for row in csv.DictReader(file)])
    options, key = np.array([6] * 12 + [8] * 4), right.copy()
    for q in rng.choice(len(key), planted, replace=False):
        key[q] = (right[q] + rng.integers(0, options[q] - 1)) % options[q] + 1
    student, question = np.nonzero(table)
    return Class(student, question, table[student, question], key, right, np.zeros(16), options)


def suggestions(c):
    """As a report on sittings of the default design makes them."""
    rated = enumerate(zip(c.rated, c.options, strict=True))
    questions = [Question(n, "?", ("",) * options, 1, 100 + 10 * b) for n, (b, options) in rated]
    arrays = BankArrays.of(Bank(tuple(questions))).with_guessing
    scores = (c.choice == c.key[c.question]).astype(np.intp)
    answers = Patterns.of(arrays.items, c.student, c.question, scores, c.student.max() + 1)
    ability = leave_one_out(answers, np.ones(len(scores), dtype=bool)).ability
    bank = {"key": c.key, "options": c.options, "rated": c.rated, "floor": arrays.model.floor}
    return suspect_keys(c.question, c.choice, ability, **bank).option


def rates(classes):
    """Per planted key answered 30+ times: found, with the right option. Per sound one: flagged."""
    found, flagged = [], []
    for c in classes:
        suggested, asked = suggestions(c), np.bincount(c.question, minlength=len(c.key))
        found += list((suggested == c.right)[(c.key != c.right) & (asked >= 30)])
        flagged += list(suggested[(c.key == c.right) & (asked > 0)] > 0)
    return found, flagged


def show(label, classes):
    shares = [f"{np.mean(each):7.2%} of {len(each):6,}" if each else "" for each in rates(classes)]
    print(f"{label:48} found {shares[0]:17}  sound flagged {shares[1]}", flush=True)


def main(runs=300):
    for label, options in {
        "3 wrong keys": {},
        "1 wrong key": {"planted": 1},
        "no wrong key": {"planted": 0},
        "3, exact ratings": {"error": 0},
        "3, uneven distractors": {"evenness": 2},
        "3, and 6 questions 25 units harder than rated": {"far_out": 6},
        "3, uneven distractors and those 6": {"evenness": 2, "far_out": 6},
        "3, with 30 students": {"students": 30},
    }.items():
        show(label, (adaptive_class(seed, **options) for seed in range(runs)))
    if REFERENCE.is_dir():
        for students in (1525, 150, 40):
            classes = (iqitems_class(REFERENCE, seed, 2, students) for seed in range(runs))
            show(f"iqitems, 2 wrong keys, {students} people", classes)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
