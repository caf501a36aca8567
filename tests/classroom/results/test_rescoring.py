from dataclasses import replace

import numpy as np
import pytest

from tests.classes import course_of
from tests.marked import LEVEL, changed, level_measure, level_sitting, miskeyed_course, whole_class
from tests.support import key_of, write_bank, wrong_of
from ucat import api
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.storage import named_design
from ucat.classroom import recalibration
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.display.result import ending_line
from ucat.classroom.reports.report import make_report
from ucat.classroom.results import keys
from ucat.records import Ended, Measure

pytestmark = pytest.mark.usefixtures("no_sync")
MENDED = changed(LEVEL, 1, key=wrong_of(1))


def _by_hand(course, bank):
    write_bank(course.path.parent, bank)
    course.reload()
    return make_report(course)


def _abilities(report):
    return [row.measure.ability for row in report.sittings]


def _expected(*scores):
    return pytest.approx([level_measure(right, 5 - right).ability for right in scores], abs=1e-3)


@pytest.fixture
def course(tmp_path):
    untouched = level_sitting("Cy", "01110", measure=level_measure(3, 2))
    untouched = replace(untouched, answers=untouched.answers[1:])
    sittings = [level_sitting("Ann", "01100"), level_sitting("Ben", "11110"), untouched]
    return course_of(tmp_path, LEVEL, sittings)


def test_a_key_mended_by_hand_shows_at_once_and_writes_nothing(course):
    before = course.history.path.read_bytes()
    report = _by_hand(course, MENDED)
    assert _abilities(report) == _expected(3, 3, 3)
    assert [row.sitting.answers[0].right for row in report.sittings[:2]] == [True, False]
    assert [row.rescored for row in report.sittings] == [True, True, False]
    assert course.history.path.read_bytes() == before


def test_mending_writes_the_key_and_the_revised_measures(course):
    assert keys.mend_key(course, LEVEL.questions[0], wrong_of(1)) == keys.KeyChange(measures=2)
    again = course.reopened(None)
    ann, ben, cy = again.read_history().sittings
    assert again.bank == MENDED
    assert [ann.revised.ability, ben.revised.ability] == _expected(3, 3)
    assert [ann.measure.ability, ben.measure.ability] == _expected(2, 4)
    assert cy.revised is None


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_key_that_is_changed_back_gives_the_first_measures_back(course, by_hand):
    keys.mend_key(course, LEVEL.questions[0], wrong_of(1))
    if not by_hand:
        keys.mend_key(course, course.bank[1], key_of(1))
    assert _abilities(_by_hand(course, LEVEL)) == _expected(2, 4, 3)


def test_a_recalibrations_measures_stand_until_a_key_changes_under_them(tmp_path):
    course = miskeyed_course(tmp_path)
    _by_hand(course, changed(course.bank, 8, key=4))
    recalibration.accept(course, recalibration.preview(course))
    sittings = course.read_history().sittings
    assert _abilities(make_report(course)) == [sitting.revised.ability for sitting in sittings]
    moved = _abilities(_by_hand(course, changed(course.bank, 8, key=5)))
    for sitting, ability in zip(sittings, moved, strict=True):
        move = ability - sitting.revised.ability
        assert (move > 1) - (move < -1) == {4: -1, 5: 1}.get(sitting.answers[7].choice, 0)


@pytest.mark.parametrize(
    ("options", "saved", "before", "after", "flags"),
    [
        ({}, False, "fail", "pass", []),
        ({"grades": ["again", "done"]}, True, "again", "done", []),
        ({"grades": ["again", "done"]}, False, "again", "done", []),
    ],
)
def test_decisions_follow_the_rule_they_were_taken_by(
    tmp_path, options, saved, before, after, flags
):
    design = Settings().override(cuts=[102], **options).design
    sitting = level_sitting(
        "Ann", "01100", design=settings_line(Settings(design)), decision=before, forced=True
    )
    course = course_of(tmp_path, LEVEL, [sitting])
    if saved:
        course.save_settings(Settings(design).override(cuts=[120]))
    said = keys.mend_key(course, LEVEL.questions[0], wrong_of(1)).lines()
    assert f"  Ann: was {before}, now {after} (unsure)" in said
    (recorded,) = course.read_history().sittings
    assert (recorded.decision, recorded.forced) == (after, True)
    assert list(make_report(course).sittings[0].flags) == flags


@pytest.mark.parametrize(
    ("pattern", "decision", "forced"),
    [("011111111", "pass", False), ("100000000", "fail", False), ("111111110", "pass", True)],
)
def test_only_a_move_towards_the_mark_weakens_a_decision(tmp_path, pattern, decision, forced):
    rules = settings_line(Settings().override(cuts=[100]))
    sitting = level_sitting("Ann", pattern, design=rules, decision=decision, ended=Ended.DECIDED)
    course = course_of(tmp_path, LEVEL, [sitting])
    keys.mend_key(course, LEVEL.questions[0], wrong_of(1))
    for each in (*course.read_history().sittings, make_report(course).sittings[0].sitting):
        assert (each.decision, each.forced) == (decision, forced)
        assert ("was clear" in ending_line(each)) != forced


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_new_key_marks_again_with_the_difficulties_of_the_day(tmp_path, by_hand):
    rules = settings_line(Settings().override(cuts=[100]))
    sitting = level_sitting("Ann", "01100", design=rules, decision="fail", forced=True)
    course = course_of(tmp_path, LEVEL, [sitting])
    easier = LEVEL.with_questions(replace(q, difficulty=80) for q in LEVEL.questions[:5])
    course.save(easier)
    if by_hand:
        _by_hand(course, changed(easier, 1, key=wrong_of(1)))
    else:
        keys.mend_key(course, easier[1], wrong_of(1))
    shown = make_report(course).sittings[0].sitting
    assert shown.latest.ability == pytest.approx(100 + 10 * np.log(3 / 2), abs=0.01)
    assert shown.decision == "pass" and 60 < shown.latest_percent < 80


def test_a_papers_marks_stand_where_it_has_no_choices(tmp_path):
    sitting = level_sitting("Ann", "01100", ended=Ended.PAPER, measure=Measure(96, 9))
    answers = tuple(replace(answer, choice=None, option="") for answer in sitting.answers)
    course = course_of(tmp_path, LEVEL, [replace(sitting, answers=answers)])
    assert keys.mend_key(course, LEVEL.questions[0], wrong_of(1)) == keys.KeyChange(
        without_choice=1
    )
    assert _abilities(make_report(course)) == [96]


def test_each_sitting_is_measured_again_from_its_own_prior(tmp_path):
    designs = [replace(named_design("bayesian"), start=start) for start in (None, 80, 125)]
    sittings = [
        level_sitting(f"Student {n}", "01100", design_data=to_data(design))
        for n, design in enumerate(designs)
    ]
    report = _by_hand(course_of(tmp_path, LEVEL, sittings), MENDED)
    points = {answer.id: answer.score for answer in report.sittings[0].sitting.answers}
    expected = [api.score(MENDED, points, design).measure.ability for design in designs]
    assert _abilities(report) == pytest.approx(expected, abs=1e-3)
    assert expected[1] < expected[0] < expected[2]


def test_a_sitting_whose_design_cant_be_read_keeps_its_figures(tmp_path):
    unreadable = level_sitting("Ann", "01100", design="bayesian (warp 9)", decision="fail")
    course = course_of(tmp_path, LEVEL, [unreadable, level_sitting("Ben", "01100")])
    assert keys.mend_key(course, LEVEL[1], wrong_of(1)) == keys.KeyChange(measures=1)
    report = make_report(course)
    assert _abilities(report) == _expected(2, 3)
    assert report.sittings[0].sitting.decision == "fail"
    (note,) = report.notes
    assert "design of 1 sitting can't be read" in note
    assert note.endswith(": Ann.")


def test_a_recalibration_names_such_a_sitting_and_leaves_its_measure(tmp_path):
    first, *others = whole_class(LEVEL)
    course = course_of(tmp_path, LEVEL, [replace(first, design="ucat (warp 9)"), *others])
    preview = recalibration.preview(course)
    assert [each.why for each in preview.left_out if first.name in each.which] == [
        "the design can't be read, so the measure stays as recorded"
    ]
    recalibration.accept(course, preview)
    revised = [sitting.revised is not None for sitting in course.read_history().sittings]
    assert revised == [False] + [True] * len(others)


@pytest.mark.parametrize("asked", [8, 12])
def test_a_mended_percent_is_the_one_that_the_right_key_would_have_given(tmp_path, asked):
    design = named_design()
    recorded = {"design": settings_line(Settings(design)), "design_data": to_data(design)}
    sitting = level_sitting("Ann", "00" + "1" * (asked - 2), **recorded)
    course = course_of(tmp_path, LEVEL, [sitting])
    keys.mend_key(course, LEVEL[1], wrong_of(1))
    points = {n: int(n != 2) for n in range(1, asked + 1)}
    expected = 100 * 11 / 12 if asked == 12 else api.score(MENDED, points, design).percent
    assert course.read_history().sittings[0].revised_percent == pytest.approx(expected, abs=1e-3)
