from dataclasses import replace

import pytest

from tests.support import make_bank, make_sitting, write_bank
from ucat.classroom.authoring import editing
from ucat.classroom.authoring.form_values import FormValues, Mistake
from ucat.classroom.course.course import Course
from ucat.classroom.results.load import load_results
from ucat.records import Bank, Earlier, Ended, Question

CALIBRATED = Question(1, "Sum?", ("3", "4"), 2, 106, (99, 113), (Earlier(104),))


@pytest.fixture
def course(tmp_path):
    """Question 1 was answered on paper."""
    course = Course(write_bank(tmp_path, make_bank(3)))
    course.add_sittings([make_sitting(course.bank, "Ann", {1: 2, 3: 1}, ended=Ended.PAPER)])
    return course


def counted(course):
    return load_results(course).answers.question.tolist()


def test_a_typo_keeps_the_answers(course):
    old = course.bank[1]
    assert editing.times_answered(course) == {1: 1, 3: 1}
    editing.change(
        course, old, replace(old, text="Riddle?", options=("a", "b", *old.options[2:])), typo=True
    )
    assert (course.bank[1].text, counted(course)) == ("Riddle?", [0, 2])


def test_a_rewording_is_a_new_question(course):
    old = course.bank[1]
    editing.supersede(course, old, replace(old, text="Riddle?"))
    bank = Course(course.path).bank
    assert (bank[1], bank[4]) == (replace(old, retired=True), replace(old, id=4, text="Riddle?"))
    assert counted(course) == [0, 2]


def test_moved_options_are_no_typo():
    assert editing.could_be_typo(CALIBRATED, replace(CALIBRATED, options=("three", "4")))
    assert not editing.could_be_typo(CALIBRATED, replace(CALIBRATED, options=("4", "3")))
    assert not editing.could_be_typo(CALIBRATED, replace(CALIBRATED, options=("3", "4", "5")))


def test_a_change_made_elsewhere_meanwhile_is_kept(course):
    old, other = course.bank[2], Course(course.path)
    editing.change(other, old, replace(old, difficulty=120))
    assert editing.change(course, old, replace(old, topic="Sums")) == replace(
        old, difficulty=120, topic="Sums"
    )


def test_search():
    bank = Bank((*make_bank(12).questions, replace(CALIBRATED, id=30, topic="Größe", retired=True)))
    assert [q.id for q in editing.search(bank, "CHOICE e12")] == [12]
    assert [q.id for q in editing.search(bank, "retired grösse")] == [30]
    assert [q.id for q in editing.search(bank, "4")] == [4, 30]


def test_only_a_retyped_difficulty_drops_its_calibration():
    draft = FormValues.of(CALIBRATED)
    assert draft.question(CALIBRATED) == CALIBRATED
    assert replace(draft, difficulty="95,5").question(CALIBRATED) == Question(
        1, "Sum?", ("3", "4"), 2, 95.5
    )


def test_the_key_follows_its_option_past_an_empty_one():
    draft = FormValues(" “Sum”? ", ("3", "", "4", *[""] * 6), "c", scores="0 1")
    assert draft.question() == Question(0, '"Sum"?', ("3", "4"), 2, scores=(0, 1))


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"text": " "}, "text"),
        ({"text": "x" * 10_001}, "text"),
        ({"options": ("3", *[""] * 8)}, "option-2"),
        ({"options": ("4", "4", *[""] * 7)}, "option-1"),
        ({"key": "3"}, "key"),
        ({"difficulty": "nan"}, "difficulty"),
        ({"scores": "1, 0"}, "scores"),
        ({"scores": "0, 2"}, "scores"),
        ({"scores": "0"}, "scores"),
    ],
)
def test_a_mistake_names_its_field(change, field):
    with pytest.raises(Mistake) as caught:
        replace(FormValues.of(CALIBRATED), **change).question(CALIBRATED)
    assert caught.value.field == field
