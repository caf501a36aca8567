import numpy as np
import pytest

from tests.benchmarks.wrong_keys import adaptive_class, iqitems_class, rates, suggestions


def test_most_planted_keys_are_found_and_few_sound_ones_flagged():
    found, flagged = rates(adaptive_class(seed) for seed in range(40))
    assert len(found) > 30
    assert np.mean(found) >= 0.8
    assert np.mean(flagged) < 0.01


def test_with_many_answers_a_far_out_rating_is_never_a_wrong_key():
    students = adaptive_class(1, planted=0, far_out=10, evenness=1, students=3000)
    assert not suggestions(students).any()


@pytest.mark.parametrize("planted", [0, 1, 4])
def test_real_choices_give_back_the_true_keys(shared, planted):
    people = iqitems_class(shared / "reference", 1, planted)
    expected = np.where(people.key == people.right, 0, people.right)
    assert np.count_nonzero(expected) == planted
    assert suggestions(people).tolist() == expected.tolist()
