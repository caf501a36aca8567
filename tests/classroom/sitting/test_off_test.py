import pytest

from tests.benchmarks.off_test import flagged_share
from tests.support import make_bank, make_sitting
from ucat.classroom.sitting.off_test import off_test

BANK = make_bank(20)


@pytest.mark.parametrize("settings", [{}, {"length": 40}])
def test_honest_students_are_left_alone_and_one_key_is_caught(settings):
    assert flagged_share(1500, 5, settings, one_key=False) < 0.01
    assert flagged_share(300, 5, settings, one_key=True) >= 0.9


def test_answers_too_fast_to_read():
    sitting = make_sitting(BANK, "Ann", {1: 1, 2: 2, 3: 3, 4: 4}, seconds=(9, 0.3, 0.2, 0.3))
    assert off_test(sitting, BANK) == ["answered 3 questions in a row too fast to have read them"]


def test_a_run_of_right_answers_is_no_sign():
    assert off_test(make_sitting(BANK, "Ann", dict.fromkeys((5, 10, 15, 20), 1)), BANK) == []


@pytest.mark.parametrize("cycle", [(1, 2), (4, 2, 2), (5, 4, 3, 2, 1)])
def test_a_pattern_of_options(cycle):
    choices = {n + 1: cycle[n % len(cycle)] for n in range(15)}
    said = f"chose options {'-'.join(map(str, cycle))} over and over, for 15 questions"
    assert off_test(make_sitting(BANK, "Ann", choices), BANK) == [said]


def test_keys_that_form_a_pattern_are_no_sign():
    assert off_test(make_sitting(BANK, "Ann", {q.id: q.key for q in BANK}), BANK) == []


def test_answers_far_slower_than_the_students_own_pace():
    def signs(*seconds):
        choices = {n: BANK[n].key for n in range(1, 8)}
        return off_test(make_sitting(BANK, "Ann", choices, seconds=seconds), BANK)

    slow = "took far longer than usual over 3 questions in a row"
    assert signs(20, 30, 200, 400, 300, 25, 9) == [slow]
    assert signs(120, 170, 200, 400, 300, 150, 90) == signs(20, 30, 900, 40, 30, 25, 9) == []
