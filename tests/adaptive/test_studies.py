"""Quick versions of the checks in docs/evidence/."""

import numpy as np
import pytest

from tests.adaptive.banks import design
from tests.adaptive.published import CLASSIFICATION
from tests.adaptive.studies import (
    classification,
    medical,
    random_order,
    read_csv,
    replay_correlations,
)
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.engine import Engine
from ucat.adaptive.scoring import score_patterns
from ucat.files.tables.parameters import read_items
from ucat.records import Bank


@pytest.fixture(scope="module")
def tcals(shared):
    questions = read_items(shared / "reference" / "catr_tcals_bank.csv").questions
    names = [question.text for question in questions]
    rows = read_csv(shared / "reference" / "catr_tcals_patterns.csv")
    asked = [[names.index(name) for name in row["items"].split()] for row in rows]
    scores = [[int(score) for score in row["responses"].split()] for row in rows]
    return BankArrays.of(Bank(tuple(questions))), names, rows, asked, scores


@pytest.mark.parametrize(
    ("estimate", "column", "targets"),
    [("mle", "ml", 26), ("wle", "wl", 39), ("map", "bm", 40), ("eap", "eap", 40)],
)
def test_estimates_and_errors_match_catr(tcals, estimate, column, targets):
    pool, _, rows, asked, scores = tcals
    result, compared = score_patterns(pool, design(estimate=estimate), asked, scores), 0
    for n, row in enumerate(rows):
        if row.get(f"{column}_at_bound") == "1":
            assert result.bound[n] == np.sign(float(row[column]))
        elif row["pattern"] != "11" or column in ("bm", "eap"):  # catR took the lower maximum
            wanted = (float(row[column]), float(row[f"{column}_se"]))
            assert (result.ability[n], result.se[n]) == pytest.approx(wanted, abs=0.002)
            compared += 1
    assert compared == targets


@pytest.mark.parametrize("select", ["mfi", "mpwi"])
def test_choices_match_catr(tcals, select):
    pool, names, rows, asked, scores = tcals
    engine = Engine(pool, design(select=select, estimate="eap", length=85), np.arange(len(rows)))
    chosen = {}
    for step in range(max(map(len, asked))):
        engine.force([row[step] if step < len(row) else -1 for row in asked])
        engine.answer([row[step] if step < len(row) else 0 for row in scores])
        chosen |= {n: names[engine.question[n]] for n, r in enumerate(asked) if len(r) == step + 1}
    assert chosen == {n: row[f"{select}_item"] for n, row in enumerate(rows)}


@pytest.mark.parametrize(
    "cell",
    [
        ("sprt", None, 0, "FI"),
        ("sprt", None, 0.2, "APG"),
        ("aci", None, 0.6, "FIP"),
        ("aci", None, 0.4, "PG"),
        ("sprt", 0.2, 0.4, "FI"),
    ],
)
def test_cells_of_the_classification_tables(cell):
    rule, cap, omega, method = cell
    got, published = classification(rule, method, omega, cap, 1000), CLASSIFICATION[cell]
    assert got.correct_classification == pytest.approx(published[0], abs=0.02)
    assert got.forced_classification == pytest.approx(published[1], abs=0.035)
    assert got.mean_length_unforced == pytest.approx(published[2], abs=2)
    assert got.max_exposure <= 0.21 or not cap


def test_real_students_need_fewer_questions_adaptively_than_at_random(shared):
    pool, scores = medical(shared)
    assert replay_correlations(pool, scores, [28], select="mfi", estimate="eap")[28] > 0.95
    assert replay_correlations(pool, scores, [28], **random_order("eap"))[28] < 0.95
