"""A small seeded share of tests/benchmarks/classroom_world.py."""

from dataclasses import replace

import numpy as np
import pytest

from tests.adaptive import world_study as study
from tests.classes import course_of
from tests.world import WORLDS, World
from ucat import api
from ucat.classroom.reports.report import make_report

FOUR = WORLDS["4 options"]


@pytest.mark.parametrize("name", WORLDS)
def test_ranges_hold_the_truth_as_often_as_they_claim(name):
    design = api.load_design()
    length, rmse, coverage, percent = study.accuracy(WORLDS[name], design, 15, 300)
    assert 0.63 <= coverage <= 0.78 and rmse <= 7.2
    assert abs(percent) < 1.5 or "nobody guesses" in name  # that takes a recalibration to learn
    assert length <= 21 or name != "4 options"
    assert study.accuracy(WORLDS[name], design, 15, 300, mean=110, sd=12)[2] >= 0.62


@pytest.mark.parametrize("cut", [90, 100])
def test_sure_decisions_are_seldom_wrong(cut):
    assert study.wrong_sure_decisions(FOUR, cut, 10, 300) <= 0.05


@pytest.mark.parametrize("share", [1.0, 0.0])
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("options", [2, 4])
@pytest.mark.parametrize("name", ["ucat", "mastery"])
def test_blind_guessers_seldom_pass_whatever_the_bank_has_learnt(name, options, flat, share):
    assert study.guessers_passing({"options": options, "flat": flat}, 1, 1000, share, name) <= 0.05


def test_blind_guessers_seldom_get_above_the_lowest_grade():
    assert study.guessers_passing({"options": 2}, 2, 500, 0.0, cuts=(85, 100, 115)) <= 0.05


@pytest.mark.parametrize("stated", [{"c": 0.25}, {"guess": -1.1}, {"scores": (2, 1, 0, 0)}])
def test_stated_parameters_leave_a_guesser_a_bounded_error(stated):
    bank = study.bank_of(World.drawn(1))
    bank = bank.with_questions(replace(question, **stated) for question in bank)
    score = api.score(bank, {n: int(n % 5 == 0) for n in range(1, 61)})
    assert score.measure.se < 12 and 55 < score.measure.ability < 90


def test_several_grades_cost_no_more_questions_and_few_are_borderline():
    ((seed, world, _, scores),) = study.classes(FOUR, 1, 1000)
    plain = study.marks_in(world, api.load_design(), scores, seed)
    graded = study.marks_in(world, api.load_design(cuts=[90, 100, 110]), scores, seed)
    assert graded.length.mean() < plain.length.mean() + 1
    assert graded.forced.mean() < 0.2


@pytest.mark.parametrize("name", ["ucat", "mastery", "bayesian"])
@pytest.mark.parametrize("cuts", [[95], [85, 100, 115], ["60%"], ["45%", "60%", "75%"]])
def test_a_grade_agrees_with_the_figure_beside_it(name, cuts):
    ((seed, world, _, scores),) = study.classes(FOUR, 1, 300)
    marks = study.marks_in(world, api.load_design(name, cuts=cuts), scores, seed)
    in_percent = isinstance(cuts[0], str)
    figure = np.floor(marks.percent + 0.5) if in_percent else 100 + 10 * marks.ability
    values = [float(str(cut).rstrip("%")) for cut in cuts]
    by_figure = np.searchsorted(values, figure, "right")
    at_most = marks.bound < 0
    assert (marks.decision == by_figure)[~at_most].all() and (marks.decision <= by_figure).all()
    assert len(set(marks.decision)) == len(cuts) + 1


def test_sound_questions_get_no_flags_from_students_who_guess(tmp_path, no_sync):
    ((seed, world, _, scores),) = study.classes({"options": 2, "slope_sd": 0}, 1, 300)
    bank = study.bank_of(replace(world, typed=world.even))
    sittings = study.recorded(bank, api.load_design(), scores, seed)
    report = make_report(course_of(tmp_path, bank, sittings))
    assert not [row.question.id for row in report.questions if row.flags or row.displaced]
