"""The step machine, driven as any front end would drive it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from unittest.mock import Mock

import pytest

from tests.sitting import answer, read_on
from tests.support import FakeClock, key_of, make_bank, write_bank
from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.recorded import design_of, rules_of
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import steps
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.steps import NoSuchChoice, StaleStep
from ucat.files.history.journal import journals
from ucat.records import Bank, Ended


@pytest.fixture
def course(tmp_path, no_sync):
    return Course(write_bank(tmp_path, make_bank(explanation="Because.")))


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def room(course, clock):
    return lambda **settings: Room(course, Settings().override(**settings), seed=1, clock=clock)


def choices(live):
    return [answer.choice for answer in live.state.record().answers]


def test_a_question_is_handed_out_with_nothing_but_what_is_shown(room):
    shown = asdict(read_on(room().begin("Ann")).step)
    n = shown["question"]["id"]
    options = tuple(f"Choice {letter}{n}" for letter in "abcde")
    assert shown == {
        "id": f"question-1-{n}",
        "heading": "Question 1",
        "question": {
            "id": n,
            "text": f"Puzzle number {n}?",
            "options": options,
            "kind": "choice",
            "unit": "",
            "passage": None,
            "picture": None,
        },
        "debug": "",
    }


@pytest.mark.parametrize("choice", [0, -1, 6, None, 1.0, "1"])
def test_an_answer_must_be_one_of_the_options(room, choice):
    live = room().begin("Ann")
    with pytest.raises(NoSuchChoice):
        answer(live, choice)
    assert choices(live) == []


def test_no_submission_counts_twice(room):
    live = room(length=2, practice=True, review=True).begin("Ann")
    kinds = []
    for choice in (None, 1, None, 2, None, 1, 5, None):
        step = live.step
        kinds.append(type(step).__name__)
        live.submit(step.id, choice)
        with pytest.raises(StaleStep):
            live.submit(step.id, choice)
    asked = ["Asking", "Feedback"] * 2
    assert kinds == ["Instructions", *asked, "Review", "Changing", "Review"]
    assert choices(live) == [5, 2]


def test_a_page_from_before_a_restart_is_told_from_an_answered_one(room):
    live = read_on(room().begin("Ann"))
    answered = live.step
    answer(live, 1)
    pending = live.step
    live.release()
    live = read_on(room().begin("Ann"))
    with pytest.raises(StaleStep):
        live.submit(answered.id, 1)
    live.submit(pending.id, 2)
    assert choices(live) == [1, 2]


def test_an_answer_an_hour_into_a_one_minute_test_is_refused(room, clock):
    live = room(time_limit=1).begin("Ann")
    clock.time += 500  # the instructions cost no time
    answer(live, 1)
    late = live.step
    clock.time += 3600
    live.select(late.id, 2)
    with pytest.raises(StaleStep):
        live.submit(late.id, 2)
    assert live.step.lead.startswith("Time is up.")
    assert (live.state.record().ended, choices(live)) == (Ended.TIME, [1])


def test_only_what_was_selected_in_time_counts_when_time_ends(room, clock):
    live = read_on(room(time_limit=1).begin("Ann"))
    live.select(live.step.id, 4)
    clock.time += 3600
    with pytest.raises(StaleStep):
        live.submit(live.step.id, 2)
    assert (choices(live), live.state.record().seconds) == ([4], (60,))


def test_no_answer_is_changed_after_the_limit(room, clock):
    live = room(time_limit=1, length=1, review=True).begin("Ann")
    answer(live, 1)
    live.submit(live.step.id, 1)
    clock.time += 60
    with pytest.raises(StaleStep):
        live.submit(live.step.id, 2)
    assert (type(live.step), choices(live)) == (steps.Finished, [1])


def test_a_pause_and_added_time_outlast_a_restart(room, clock):
    live = read_on(room(time_limit=1).begin("Ann"))
    clock.time += 20
    live.pause()
    live.add_time(30)
    clock.time += 500
    live.release()
    live = read_on(room().begin("Ann"))
    assert isinstance(live.step, steps.Waiting)
    with pytest.raises(StaleStep):
        answer(live, 1)
    live.let_go_on()
    assert (live.step.heading, live.seconds_left) == ("Question 1", 70)


def test_options_are_shown_in_the_journals_order_and_recorded_in_the_banks(room, course):
    room(length=1, practice=True).begin("Ann").release()
    (journal,) = journals(course.history)
    (opening,) = journal.read()
    journal.start(replace(opening, next=replace(opening.next, order=(5, 4, 3, 2, 1))))
    live = read_on(room().begin("Ann"))
    n = live.step.question.id
    assert live.step.question.options == tuple(f"Choice {letter}{n}" for letter in "edcba")
    answer(live, 2)
    assert (live.step.chosen, live.step.best) == (2, 6 - key_of(n))
    live.file()
    (sitting,) = course.read_history().sittings
    assert (sitting.answers[0].choice, sitting.option_orders) == (4, ((5, 4, 3, 2, 1),))


def test_the_history_holds_the_design_and_rules_as_data(room, course):
    live = room(length=1, time_limit=3, bands={"Low": 1}, shares=False).begin("Ann")
    answer(live, 1)
    live.file()
    sitting = replace(course.read_history().sittings[0], design="spoilt by hand")
    rules = rules_of(sitting)
    assert (design_of(sitting).length, rules.time_limit, rules.bands) == (1, 3, {"Low": 1})


def test_a_class_at_once_shares_one_set_of_arrays_for_each_state_of_the_bank(
    room, course, monkeypatch
):
    def begin_and_answer(name):
        live = shared.begin(name)
        answer(live, 1)
        return live

    built, checked = Mock(wraps=BankArrays.of), Mock()
    monkeypatch.setattr(BankArrays, "of", built)
    monkeypatch.setattr("ucat.adaptive.design.feasibility.check_design", checked)
    shared, names = room(length=2), [f"S{n}" for n in range(12)]
    with ThreadPoolExecutor(4) as threads:
        sittings = list(threads.map(begin_and_answer, names))
    assert (built.call_count, checked.call_count) == (1, 1)
    for live in sittings:
        live.release()
    course.save(Bank(tuple(replace(q, difficulty=q.difficulty + 1) for q in course.bank)))
    for name in names:
        begin_and_answer(name).file()
    # The bank as it is now, and as all twelve knew it.
    assert (built.call_count, checked.call_count) == (3, 2)
    recorded = course.read_history().sittings
    assert sorted(sitting.seed for sitting in recorded) == list(range(1, 13))
    assert {len(sitting.answers) for sitting in recorded} == {2}
