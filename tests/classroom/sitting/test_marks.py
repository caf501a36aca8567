from dataclasses import replace

import numpy as np
import pytest

from tests import sitting as front_end
from tests.support import key_of, make_bank, make_sitting, write_bank, wrong_of
from ucat.adaptive.design.declaration import to_data
from ucat.classroom.course.course import Course
from ucat.classroom.course.difficulty_line import with_estimate
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.display.result import YOU, result_lines, result_of
from ucat.classroom.reports.report import make_report
from ucat.classroom.sitting.clock import Clock
from ucat.classroom.sitting.room import Room
from ucat.records import Ended, Measure

GRADES = {"cuts": [90, 100, 110], "grades": ["D", "C", "B", "A"]}


@pytest.fixture
def course(tmp_path, no_sync):
    return Course(write_bank(tmp_path, make_bank(60)))


def answer(live, times=100, level=101):
    for _ in range(times):
        if question := live.state.question:
            knows = question.difficulty <= level
            front_end.answer(live, (key_of if knows else wrong_of)(question.id))
    return live


@pytest.mark.parametrize(
    ("options", "answers", "why", "incomplete"),
    [
        ({"cuts": [100]}, 1, Ended.STOPPED, True),
        (GRADES, 1, Ended.CLOSED, True),
        ({}, 9, Ended.TIME, True),
        ({"length": 40}, 20, Ended.STOPPED, True),
        ({"length": 40}, 20, Ended.CLOSED, True),
        ({"length": 40}, 20, Ended.TIME, False),
        ({"length": 40}, 30, Ended.STOPPED, False),
        ({"length": 40, "cuts": [80]}, 20, Ended.STOPPED, False),
    ],
)
def test_too_little_to_go_on_gets_no_mark(course, options, answers, why, incomplete):
    live = answer(Room(course, Settings().override(**options), seed=1).begin("Ann"), answers)
    live.stop(why)
    live.file()
    (sitting,) = (row.sitting for row in make_report(course).sittings)
    assert (sitting.incomplete, sitting.latest_percent is None) == (incomplete, incomplete)
    assert sitting.measure and bool(sitting.decision) == ("cuts" in options and not incomplete)
    assert (result_of(sitting) == "incomplete") == incomplete


@pytest.mark.parametrize("leaves_a_choice", [False, True])
@pytest.mark.parametrize(
    ("pace", "minutes", "incomplete"),
    [
        *[(20, 20, True), (20, 8, False), (55, 20, False), (200, 75, False)],
        *[(30, 13, False), (45, 22, False)],  # stuck for 3 and for 7 minutes
    ],
)
def test_waiting_for_the_clock_is_stopping(course, pace, minutes, incomplete, leaves_a_choice):
    now = [0.0]
    settings = Settings().override(length=40, time_limit=minutes)
    live = Room(course, settings, 1, Clock(seconds=lambda: now[0])).begin("Ann")
    for _ in range(20):
        front_end.read_on(live)
        now[0] += pace
        answer(live, 1)
    if leaves_a_choice:
        live.select(live.step.id, 1)
    now[0] = minutes * 60 + 1
    live.tick()
    live.file()
    (sitting,) = course.read_history().sittings
    assert (sitting.ended, sitting.incomplete) == (Ended.TIME, incomplete)
    assert len(sitting.answers) == 20 + leaves_a_choice


def test_stopping_when_ahead_passes_nobody_who_is_well_below_the_mark(course):
    random, room = np.random.default_rng(1), Room(course, Settings().override(cuts=[100]), seed=1)
    stopped = 0
    for student in range(20):
        live = room.begin(f"Student {student}")
        while question := live.state.question:
            right = random.random() < 0.2 + 0.8 / (1 + np.exp((question.difficulty - 80) / 10))
            front_end.answer(live, (key_of if right else wrong_of)(question.id))
            if live.state.question and live.state.estimate.ability > 100:
                live.stop(Ended.STOPPED)
                stopped += 1
        assert live.state.record().decision != "pass"
        live.file()
    assert stopped >= 3


def test_a_sitting_keeps_its_model_when_the_bank_is_recalibrated(course, tmp_path):
    course.save(course.bank.with_questions(with_estimate(q, q.difficulty, 4) for q in course.bank))
    elsewhere = Course(course.path, tmp_path / "other.txt")
    expected = answer(Room(elsewhere, Settings(), seed=1).begin("Ann")).state.record()
    answer(Room(course, Settings(), seed=1).begin("Ann"), 3).release()
    again = course.bank.with_questions(with_estimate(q, q.difficulty, 1) for q in course.bank)
    course.save(replace(again, guessing=0.2))
    resumed = answer(Room(course, Settings()).begin("Ann")).state.record()
    assert (resumed.measure, resumed.percent) == (expected.measure, expected.percent)


def test_only_the_teacher_is_told_of_a_borderline_grade_and_it_is_not_rounded_past_its_cut(course):
    sitting = replace(
        make_sitting(course.bank, "Ann", {1: 1}),
        measure=Measure(99.7, 7),
        percent=58.2,
        decision="C",
        forced=True,
        design_data=to_data(Settings().override(**GRADES).design),
    )
    first, percent, result = result_lines(sitting, {})
    assert "at about 99," in first and percent == "That is about 58% of the whole bank."
    assert (result, result_lines(sitting, {}, YOU)[-1]) == ("Result: C (borderline).", "Result: C.")


def test_an_old_grade_is_shown_with_the_measure_that_gave_it(course):
    old = replace(
        make_sitting(course.bank, "Ann", dict.fromkeys(range(1, 13), 1)),
        design="ucat (cuts 90)",
        measure=Measure(92, 6),
        revised=Measure(88, 6),
        decision="pass",
    )
    course.add_sittings([old])
    (row,) = make_report(course).sittings
    assert (row.measure.ability, row.sitting.decision) == (92, "pass")
    on_the_curve = np.mean([100 / (1 + np.exp((q.difficulty - 92) / 10)) for q in course.bank])
    assert row.sitting.latest_percent == pytest.approx(on_the_curve, abs=1)
