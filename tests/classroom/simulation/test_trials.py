import numpy as np
import pytest

from tests.adaptive.banks import WIDE, design, questions_of
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.simulation import Population, Subject, try_designs
from ucat.classroom.simulation.words import own_settings
from ucat.errors import UsageError
from ucat.progress import Cancelled, silent
from ucat.records import Bank


def tried(logits, rules, progress=silent, **columns):
    subject = Subject.of_bank(Bank(tuple(questions_of(logits, **columns)), exact=True))
    return try_designs(subject, [rules], Population(200), 1, progress)[0]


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
