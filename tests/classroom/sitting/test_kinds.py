"""Typed answers, passages and pictures in the step machine."""

from dataclasses import replace

import pytest

from tests.kinds import RIGHT, course_of_every_kind, png
from tests.sitting import read_on
from ucat import api
from ucat.classroom.authoring import editing
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.results.load import load_results
from ucat.classroom.sitting import steps
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import Shows, warning
from ucat.errors import UsageError
from ucat.records import Accepted


def begin(course, shows=Shows.PICTURES, **overrides):
    settings = Settings().override(length=6 if shows is Shows.PICTURES else None, **overrides)
    return read_on(Room(course, settings, 1, shows=shows).begin("Ann"))


def answer_until(live, identifier=None):
    asked = []
    while isinstance(live.step, steps.Asking) and live.step.question.id != identifier:
        asked.append(live.step.question.id)
        live.submit(live.step.id, RIGHT[asked[-1]])
        read_on(live)
    return asked


def test_every_kind_is_marked_and_outlasts_a_restart_after_each_answer(tmp_path):
    course = course_of_every_kind(tmp_path)
    for _ in RIGHT:
        live = begin(course)
        live.submit(live.step.id, RIGHT[live.step.question.id])
        live.release()
    Room(course, Settings())  # which files it
    (sitting,) = course.read_history().sittings
    assert {a.id: (a.typed or a.choice, a.score) for a in sitting.answers} == {
        1: ("1/2", 1), 2: ("PARIS", 1), 3: (2, 1), 4: ("12 cm", 1), 5: (1, 1), 6: (2, 1)
    }  # fmt: skip


@pytest.mark.parametrize(("given", "said"), [("1,000", "two ways"), ("half", "a number"), (1, "")])
def test_an_unclear_answer_is_asked_again_and_not_recorded(tmp_path, given, said):
    live = begin(course_of_every_kind(tmp_path))
    before = len(answer_until(live, 1))
    with pytest.raises(steps.NoSuchChoice) as refusal:
        live.submit(live.step.id, given)
    assert said in str(refusal.value)
    assert (live.step.question.id, len(live.state.given)) == (1, before)


def test_a_typed_answer_can_be_changed_in_review(tmp_path):
    live = begin(course_of_every_kind(tmp_path), review=True)
    number = answer_until(live).index(1) + 1
    live.submit(live.step.id, number)
    assert live.step.typed == "1/2"
    live.submit(live.step.id, "0,7")
    changed = live.state.record().answers[number - 1]
    assert (changed.typed, changed.first_typed, changed.score) == ("0,7", "1/2", 0)


def all_answered(folder):
    course = course_of_every_kind(folder)
    live = begin(course)
    answer_until(live)
    live.release()
    Room(course, Settings())  # which files it
    return course


def still_right(course):
    """The questions whose answer counts, each of which must be marked right."""
    answers = load_results(course).answers
    assert answers.score.all()
    return {course.bank.questions[index].id for index in answers.question}


def retype(course, old, new):
    course.path.write_text(course.path.read_text("utf-8").replace(old, new), "utf-8")
    course.reload()


def test_a_unit_that_is_added_never_marks_the_past_wrong(tmp_path):
    course = all_answered(tmp_path)
    bare = course.bank[1]
    in_mm = replace(bare, unit="mm", accepted=(Accepted("500"),))
    assert editing.loses_its_answers(bare, in_mm) and not editing.could_be_typo(bare, in_mm)
    editing.change(course, bare, in_mm)
    assert still_right(course) == set(RIGHT) - {1}
    editing.change(course, in_mm, bare)
    in_m = replace(bare, unit="m")
    assert editing.could_be_typo(bare, in_m)
    in_m = editing.change(course, bare, in_m, typo=True)
    assert still_right(course) == set(RIGHT)
    retype(course, "unit=m\n", "unit=km\n")
    assert still_right(course) == set(RIGHT) - {1}


def test_a_passage_rewritten_by_hand_loses_its_answers_unless_only_spaced_or_renamed(tmp_path):
    course = all_answered(tmp_path)
    retype(course, "hold hands.\n\n", "hold  hands. ")
    retype(course, "passage=Otters", "passage=Sea")
    assert still_right(course) == set(RIGHT)
    retype(course, "Otters hold", "Otters never hold")
    assert still_right(course) == set(RIGHT) - {3, 4}


def test_another_picture_loses_the_answers(tmp_path):
    course = all_answered(tmp_path)
    editing.change(course, course.bank[5], replace(course.bank[5], picture=course.bank[6].picture))
    assert still_right(course) == set(RIGHT) - {5}


def with_other_passage(question):
    return replace(question, passage=replace(question.passage, text="Otters hold paws."))


def test_a_typo_mended_in_a_passage_keeps_the_answers_to_all_its_questions(tmp_path):
    course = all_answered(tmp_path)
    editing.change(course, course.bank[3], with_other_passage(course.bank[3]), typo=True)
    assert course.bank[4].passage.text == "Otters hold paws."
    assert still_right(course) == set(RIGHT)


def test_a_new_passage_renews_its_questions_and_the_old_ones_keep_their_answers(tmp_path):
    course = all_answered(tmp_path)
    old = course.bank[3].passage
    saved = editing.supersede(course, course.bank[3], with_other_passage(course.bank[3]))
    assert saved.id == 8 and still_right(course) == set(RIGHT)
    assert [
        (q.id, q.retired, q.passage.name, q.passage.text) for q in course.bank if q.passage
    ] == [
        (3, True, "Otters", old.text),
        (4, True, "Otters", old.text),
        (8, False, "Otters 2", "Otters hold paws."),
        (9, False, "Otters 2", "Otters hold paws."),
    ]


def test_answers_in_another_unit_are_set_aside_and_never_marked_wrong(tmp_path):
    course = all_answered(tmp_path)
    in_cm = course.bank[4]
    in_m = replace(in_cm, unit="m", accepted=(Accepted("0.12"),))
    assert not editing.could_be_typo(in_cm, in_m)
    editing.change(course, in_cm, in_m, typo=True)
    results = load_results(course)
    assert results.answers.score.tolist() == [1] * 5
    assert results.sittings[0].revised is None
    editing.change(course, in_m, in_cm)
    assert load_results(course).answers.score.tolist() == [1] * 6


def test_only_the_picture_on_show_can_be_fetched(tmp_path):
    course = course_of_every_kind(tmp_path)
    live = begin(course)
    answer_until(live, 5)
    assert live.picture(live.step.question.picture.name) == png()
    with pytest.raises(steps.StaleStep):
        live.picture(course.bank[6].picture.name)


@pytest.mark.parametrize(("shows", "held"), [(Shows.TEXT, {5, 6}), (Shows.DESCRIPTIONS, {6})])
def test_pictures_that_cannot_be_shown_are_held_back(tmp_path, shows, held):
    course = course_of_every_kind(tmp_path)
    assert set(answer_until(begin(course, shows))) == set(RIGHT) - held
    assert warning(course, shows).startswith(f"{len(held)} question")


def test_the_percent_is_of_the_whole_bank_whatever_is_held_back(tmp_path):
    course = course_of_every_kind(tmp_path)
    live = begin(course, Shows.TEXT)
    points = dict.fromkeys(answer_until(live), 1)
    whole, askable = (
        replace(course.bank, questions=tuple(course.bank[n] for n in ids))
        for ids in (RIGHT, points)
    )
    percent = live.state.record().percent
    assert percent == pytest.approx(api.score(whole, points).percent, abs=0.05)
    assert percent != pytest.approx(api.score(askable, points).percent, abs=0.5)


def test_a_sitting_resumed_where_its_picture_cannot_be_shown_gets_another_question(tmp_path):
    course = course_of_every_kind(tmp_path)
    live = begin(course)
    answer_until(live, 6)
    live.release()
    assert 6 not in answer_until(begin(course, Shows.TEXT))


@pytest.mark.parametrize("answered", range(6))
def test_a_fixed_length_sitting_goes_on_where_too_few_are_left_to_begin_one(tmp_path, answered):
    course, settings = course_of_every_kind(tmp_path), Settings().override(length=6)
    with pytest.raises(UsageError, match="no description"):
        Room(course, settings, shows=Shows.DESCRIPTIONS)
    live, asked = begin(course), []
    for _ in range(answered):
        asked.append(live.step.question.id)
        live.submit(live.step.id, RIGHT[asked[-1]])
        read_on(live)
    live.release()
    room = Room(course, settings, shows=Shows.DESCRIPTIONS)
    with pytest.raises(UsageError, match="only 5 to ask"):
        room.begin("Ben")
    live = read_on(room.begin("Ann"))
    assert sorted(answer_until(live)) == sorted({1, 2, 3, 4, 5} - set(asked))
    assert live.state.finished


def test_lost_pictures_are_held_back(tmp_path):
    course = course_of_every_kind(tmp_path)
    assert not warning(course, Shows.PICTURES)
    course.pictures.path.unlink()
    assert "2 questions won't be asked: their pictures are missing" in warning(
        course, Shows.PICTURES
    )
