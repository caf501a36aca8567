"""Slopes and floors, through the command."""

import numpy as np
import pytest

from tests.recalibrated_world import course_in, sittings_of
from tests.world import World, abilities
from ucat.classroom.course.course import Course

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture
def course(tmp_path):
    rng, world = np.random.default_rng(0), World.drawn(0, size=25)
    course = course_in(tmp_path, world)
    course.add_sittings(sittings_of(course.bank, world.scores(abilities(40, rng), rng), rng))
    return course


@pytest.mark.parametrize(("model", "field"), [("2pl", "a"), ("3pl", "c"), ("1pl-ag", "guess")])
def test_a_richer_model_becomes_the_banks_own_and_is_undone(ucat, course, model, field):
    before = course.path.read_bytes(), course.history.path.read_bytes()
    found = ucat("recalibrate", course.path, "--model", model, "--json").json
    assert found["mean_ability_after"] == pytest.approx(found["mean_ability_before"], abs=1e-3)
    assert not found["cross_validation"]["worth_it"]  # on one class
    bank = Course(course.path).bank
    assert all(getattr(bank[row["id"]], field) == row[field] for row in found["questions"])
    assert len({row[field] for row in found["questions"]}) > 5
    again = ucat("recalibrate", course.path, "--json").json
    assert (again["model"], again["written"]) == (model, False)
    ucat("recalibrate", course.path, "--undo")
    assert (course.path.read_bytes(), course.history.path.read_bytes()) == before


def test_going_back_to_the_usual_model_ends_where_it_would_have(ucat, course):
    direct = ucat("recalibrate", course.path, "--dry-run", "--json").json
    ucat("recalibrate", course.path, "--model", "3pl")
    back = ucat("recalibrate", course.path, "--model", "guessing", "--json").json
    assert all(question.is_rasch for question in Course(course.path).bank)
    assert back["guessing"] == direct["guessing"]
    after = [[row["after"] for row in found["questions"]] for found in (back, direct)]
    assert after[0] == pytest.approx(after[1], abs=0.01)


def test_rasch_is_announced_and_stays(ucat, course):
    assert "lets nobody guess" in ucat("recalibrate", course.path, "--model", "rasch").out
    assert ucat("recalibrate", course.path, "--json").json["model"] == "rasch"


def test_jmle_takes_no_other_model(ucat, course):
    result = ucat("recalibrate", course.path, "--method", "jmle", "--model", "2pl")
    assert result.code == 2 and "only the Rasch model" in result.err
