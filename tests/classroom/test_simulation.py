import numpy as np
import pytest

from tests.adaptive.banks import WIDE, design, pool_of, questions_of
from ucat.adaptive.figures import figures_of
from ucat.adaptive.scoring import Marks
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.simulation import Outcome
from ucat.classroom.course.settings import Settings
from ucat.classroom.simulation import Population, Subject, try_designs
from ucat.classroom.simulation.words import own_settings
from ucat.errors import UsageError
from ucat.progress import Cancelled, silent


def tried(logits, rules, progress=silent, **columns):
    subject = Subject.of_bank(questions_of(logits, **columns))
    return try_designs(subject, [rules], Population(200), 1, progress)[0]


def test_figures_of_four_students_worked_by_hand():
    result = Marks(
        ability=np.array([-0.6, 0.3, 1.0, 0.1]),
        se=np.full(4, 0.5),
        bound=np.zeros(4, int),
        length=np.array([1, 2, 2, 3]),
        decision=np.array([0, 1, 1, 1]),
        forced=np.array([False, False, False, True]),
    )
    asked = np.array([4, 3, 1, 0])
    usage, truth = Usage(4, asked, asked * 0), np.array([-1.0, -1.0, 1.0, 1.0])
    outcome = Outcome(truth, result, np.array([4, 4, 4, 1]), usage, asked, 0.5)
    got = figures_of(pool_of([0] * 4), design("mastery"), outcome)
    assert (got.bias, got.rmse) == pytest.approx((2, ((16 + 169 + 0 + 81) / 4) ** 0.5))
    assert (got.coverage, got.mean_length, got.max_exposure, got.bank_usage) == (0.5, 2, 1, 3)
    assert (got.correct_classification, got.forced_classification) == (0.75, 0.25)
    assert got.mean_length_unforced == pytest.approx(5 / 3)
    assert got.ended == {"length": 0.25, "decided": 0.75}
    levels = got.in_logits().along_scale
    assert [level.ability for level in levels] == [-1, 1]
    assert [level.bias for level in levels] == pytest.approx([0.85, -0.45])


def test_a_wide_bank_is_good_enough():
    length, verdict, *_ = tried(WIDE, design(warm_up=2)).advice
    assert length.startswith("A test takes about 10 questions") and "2 more" in length
    assert verdict.startswith("The bank is good enough")


@pytest.mark.parametrize(
    ("logits", "options", "columns", "words"),
    [
        (np.linspace(-4, -1, 100), {}, {}, "Add questions at about 10"),
        (np.linspace(-2, 2, 8), {}, {}, "run out of suitable questions"),
        (WIDE, {"se": 2, "max_length": 15}, {}, "The limit of 15 questions"),
        (WIDE, {"max_length": 15}, {"topic": list(map(str, range(300)))}, "It has 300 topics"),
        (WIDE[100:200:5], {"max_exposure": 0.1, "max_length": 3}, {}, "exposure cap"),
    ],
)
def test_a_bank_that_falls_short_is_told_why(logits, options, columns, words):
    verdict = tried(logits, design(**options), **columns).advice[1]
    assert verdict.startswith("The bank falls short") and words in verdict


@pytest.mark.parametrize("classify", ["aci", "sprt"])
def test_with_a_pass_mark_questions_are_wanted_at_the_mark(classify):
    verdict = tried(np.linspace(-2, 1.5, 31), design(cuts=[100], classify=classify)).advice[1]
    assert "near the pass mark. Add questions at about 100 (" in verdict


def test_a_banks_own_settings_are_in_plain_words():
    said = own_settings(Settings().override(cuts=[100], review=True, time_limit=10))
    assert said == "Your settings (ucat): pass mark 100, review, 10 minutes"


def test_progress_rises_and_can_cancel():
    def cancel(done):
        raise Cancelled

    shares = []
    tried(WIDE, design(), shares.append)
    assert shares == sorted(shares) and shares[0] == 0 and 0.9 < shares[-1] <= 1
    with pytest.raises(Cancelled):
        tried(WIDE, design(), cancel)


def test_a_typed_population():
    assert Population.typed("10,000", "97,5", " 8 ") == Population(10_000, 97.5, 8)
    for typed in (
        ("many", "100", "10"),
        ("0", "100", "10"),
        ("5", "nan", "10"),
        ("5", "100", "-1"),
    ):
        with pytest.raises(UsageError):
            Population.typed(*typed)
