"""Recalibration under the default model, in the classroom world."""

from dataclasses import replace

import numpy as np
import pytest

from tests.benchmarks.recalibration_world import study
from tests.recalibrated_world import course_in, recalibrate, sittings_of
from tests.world import WORLDS, World, abilities
from ucat.adaptive.design.storage import named_design
from ucat.classroom import recalibration
from ucat.classroom.course.course import Course
from ucat.classroom.recalibration import Hold, Method, Model
from ucat.classroom.reports.report import make_report
from ucat.progress import silent

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sat(folder, world, students, rng, design=None):
    course = course_in(folder, world)
    scores = world.scores(abilities(students, rng), rng)
    course.add_sittings(sittings_of(course.bank, scores, rng, design))
    return course


@pytest.mark.parametrize("name", ["5 options, nobody guesses", "True or false"])
def test_ranges_stay_true_and_guessers_fail(name):
    found = study(WORLDS[name], students=150, runs=2)
    assert 0.63 <= found["Revised"] <= 0.78 and 0.63 <= found["New"] <= 0.78
    assert found["Guessers pass"] <= 0.05 and found["Clear growth"] <= 0.06


def test_answers_in_perfect_order_are_refused_and_stretch_no_bank(tmp_path, rng):
    world = World.drawn(1)
    course, scores = course_in(tmp_path, world), world.even < abilities(100, rng)[:, None]
    course.add_sittings(sittings_of(course.bank, scores, rng))
    found = recalibration.preview(course)
    assert not found.converged and found.new == course.bank


@pytest.mark.parametrize("copied", [0, 0.8])
def test_the_preview_says_when_copying_spreads_the_difficulties(tmp_path, rng, copied):
    world = World.drawn(1)
    course, scores = course_in(tmp_path, world), world.scores(abilities(30, rng), rng)
    scores = np.where(rng.random(scores.shape) < copied, scores[0], scores)
    course.add_sittings(sittings_of(course.bank, scores, rng))
    notes = " ".join(recalibration.preview(course).notes)
    assert ("students copy" in notes) == bool(copied)


def test_the_share_is_written_once_and_undone(tmp_path, rng):
    course = sat(tmp_path, World.drawn(0, guessing=0, slope_sd=0), 400, rng)
    before = course.path.read_bytes(), course.history.path.read_bytes()
    found = recalibrate(course)
    assert found.model is Model.GUESSING and Course(course.path).bank.guessing < 0.5
    assert found.means[1] == pytest.approx(found.means[0], abs=1e-3)
    assert not recalibrate(course).changes_anything
    recalibration.undo(course)
    assert (course.path.read_bytes(), course.history.path.read_bytes()) == before


def test_jmle_is_pure_rasch(tmp_path, rng):
    design = replace(named_design(), length=20, se=None, min_length=None, max_length=None)
    course = sat(tmp_path, World.drawn(0, size=20), 60, rng, design)
    found = recalibrate(course, method=Method.JMLE)
    assert (found.model, course.bank.guessing) == (Model.RASCH, 0)
    change = next(c for c in found.sittings if not c.after.bound)
    difficulties = np.array([each.after for each in found.questions])
    expected = (1 / (1 + np.exp((difficulties - change.after.ability) / 10))).sum()
    assert expected == pytest.approx(sum(a.score for a in change.sitting.answers), abs=0.01)


def test_a_change_of_model_is_not_growth_until_a_recalibration_joins_the_scales(tmp_path, rng):
    world, truth = World.drawn(0, options=2), abilities(100, rng)
    course = course_in(tmp_path, world)
    for design in (named_design("original"), named_design()):
        course.add_sittings(sittings_of(course.bank, world.scores(truth, rng), rng, design))
    assert not any(row.growth for row in make_report(course).sittings)
    first = [sitting.measure for sitting in course.read_history().sittings]
    found = recalibrate(course)
    assert abs(np.mean([change.move for change in found.questions])) < 1.5
    growths = [row.growth for row in make_report(course).sittings if row.growth]
    assert len(growths) == 100 and sum(growth.clear for growth in growths) <= 6
    assert abs(np.mean([growth.size for growth in growths])) < 2.5
    assert [sitting.measure for sitting in course.read_history().sittings] == first


def test_a_history_from_before_the_change_of_model_keeps_its_mean(tmp_path, rng):
    course = sat(tmp_path, World.drawn(0), 100, rng, named_design("original"))
    found = recalibrate(course)
    moves = [s.revised.ability - s.measure.ability for s in course.read_history().sittings]
    assert abs(np.mean(moves)) < 0.01 and "didn't allow for guessing" in found.notes[0]


def test_a_mean_that_was_mostly_guessing_does_not_carry_the_bank_off(tmp_path, rng):
    found = recalibrate(sat(tmp_path, World.drawn(0, options=2), 60, rng, named_design("original")))
    assert abs(np.mean([change.move for change in found.questions])) < 6
    assert found.means[1] == pytest.approx(100, abs=4)
    assert "with guessing allowed for" in recalibration.words.what_is_held(found, "")


@pytest.fixture
def grown(tmp_path, rng):
    """Thirty measured questions, and ten new ones typed 100 that are truly 115."""
    even = np.append(np.rint(np.linspace(80, 120, 30)), [115] * 10)
    typed = np.append(even[:30], [100] * 10)
    world = World(options=4, floor=0.25, even=even, slopes=np.ones(40), typed=typed)
    course = course_in(tmp_path, world)
    measured = [replace(q, range=(q.difficulty - 2, q.difficulty + 2)) for q in course.bank][:30]
    course.save(course.bank.with_questions(measured))
    course.add_sittings(sittings_of(course.bank, world.scores(abilities(300, rng), rng), rng))
    return course


def test_new_questions_do_not_drag_a_measured_bank(grown):
    found = recalibrate(grown)
    moves = [change.after - change.old.difficulty for change in found.questions]
    assert abs(np.mean(moves[:30])) < 0.5 and np.mean(moves[30:]) == pytest.approx(15, abs=2.5)
    assert "held on the 30 measured questions" in recalibration.words.what_is_held(found, "")
    assert not recalibrate(grown).changes_anything


def test_anchored_questions_stay_exactly(grown):
    before = grown.bank.questions
    recalibrate(grown, hold=Hold.QUESTIONS)
    assert grown.bank.questions[:30] == before[:30]
    assert np.mean([q.difficulty for q in grown.bank][30:]) == pytest.approx(115, abs=2.5)
    assert not recalibrate(grown, hold=Hold.QUESTIONS).changes_anything


def test_with_nothing_measured_the_mean_difficulty_is_held(tmp_path, rng):
    found = recalibrate(sat(tmp_path, World.drawn(1), 60, rng), hold=Hold.QUESTIONS)
    assert np.mean([c.after - c.old.difficulty for c in found.questions]) == pytest.approx(0)


def test_an_off_test_sitting_stays_out_until_it_is_put_back(tmp_path, rng):
    course = sat(tmp_path, World.drawn(2, size=30), 30, rng)
    honest = recalibration.preview(course)
    (hasty,) = sittings_of(course.bank, np.eye(1, 30), rng)
    course.add_sittings([replace(hasty, name="Hasty", seconds=(0.2,) * len(hasty.answers))])
    found = recalibration.preview(course)
    assert found.answers == honest.answers and found.sittings[-1].sitting.name == "Hasty"
    assert any("not trying" in each.why and "Hasty" in each.which for each in found.left_out)
    sitting, _ = recalibration.off_test_sittings(course, silent)[-1]
    recalibration.set_put_back(course, sitting, True, silent)
    assert recalibration.preview(course).answers == honest.answers + len(hasty.answers)


def test_answers_typed_in_by_a_script_are_not_all_off_test(tmp_path, rng):
    world = World.drawn(2, size=30)
    course = course_in(tmp_path, world)
    sittings = sittings_of(course.bank, world.scores(abilities(20, rng), rng), rng)
    course.add_sittings([replace(s, seconds=(0.0,) * len(s.answers)) for s in sittings])
    found = recalibration.preview(course)
    assert found.answers == sum(len(s.answers) for s in sittings) and "very fast" in found.notes[0]
