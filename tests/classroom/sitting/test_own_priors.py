import re

import numpy as np
import pytest

from tests.sitting import answer
from tests.support import make_bank, make_sitting, write_bank
from ucat import api
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.priors import Regression
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.records import Measure

AGES = np.linspace(7, 13, 25).round(2)
MEASURES = (50 + 5 * AGES + np.random.default_rng(1).normal(0, 4, 25)).round(1)
AT_TWELVE = np.polyval(np.polyfit(AGES, MEASURES, 1), 12)


@pytest.fixture
def bank(tmp_path, no_sync, ucat):
    bank = write_bank(tmp_path, make_bank(120))
    rows = [f"s{n};Pupil {n};{age};x".replace(".", ",") for n, age in enumerate(AGES)]
    rows = ["ID;Name;Reading age;Notes", *rows, "a;Ann;12;x", "b;Ben;;x", "c;Cy;120;x"]
    (tmp_path / "8a.csv").write_text("\n".join(rows))
    assert ucat("add-class", bank, "8A", tmp_path / "8a.csv", "--keep", "reading AGE").code == 0
    return bank


def room_after(bank, students, name="bayesian"):
    course = Course(bank)
    sittings = []
    for n, ability in enumerate(MEASURES[:students].tolist()):
        fields = {"student_id": f"s{n}", "measure": Measure(ability, 5)}
        sittings.append(make_sitting(course.bank, f"Pupil {n}", {1: 1}, **fields))
    course.add_sittings(sittings)
    return Room(course, Settings(named_design(name)).override(prior_from="Reading age"))


def test_the_prior_is_the_prediction_and_outlasts_a_resume(bank):
    room = room_after(bank, 25)
    live = room.begin("Ann")
    assert live.state.opened.start == pytest.approx(AT_TWELVE, abs=0.06)
    assert live.state.design.prior_sd == 7  # about √(4² + 5²)
    answer(live, 1)
    live.release()
    live = Room(room.course, Settings()).begin("Ann")
    while live.state.question:
        answer(live, 1)
    live.file()
    stored = design_of(room.course.read_history().sittings[-1])
    assert (stored.start, stored.prior_sd) == pytest.approx((AT_TWELVE, 7), abs=0.06)


def test_the_default_design_is_only_aimed_by_it(bank):
    state = room_after(bank, 25, "ucat").begin("Ann").state
    assert (state.opened.start, state.design.prior_sd) == pytest.approx((AT_TWELVE, 15), abs=0.06)


@pytest.mark.parametrize(("students", "name"), [(19, "Ann"), (25, "Ben"), (25, "Cy"), (25, "Di")])
def test_with_little_to_go_by_the_usual_prior_stands(bank, students, name):
    state = room_after(bank, students).begin(name).state
    assert (state.opened.start, state.design.prior_sd) == (None, 10)


def test_a_column_that_is_missing_or_not_numbers_is_named(bank, ucat, tmp_path):
    def adding(*options):
        return ucat("add-class", bank, "8A", tmp_path / "8a.csv", *options)

    assert "no column is headed 'Age'" in adding("--keep", "Age").err
    assert "'Notes' must be a number" in adding("--keep", "Notes").err
    assert "no student has a value" in ucat("add-test", bank, "Exam", "--prior-from", "Age").err
    assert adding().code == 0
    assert Course(bank).plan().roster.by_id("a").known == {"Reading age": 12}


def test_simulated_students_start_as_well_as_the_column_predicts(bank, ucat):
    def simulated(*options):
        return ucat("simulate", bank, "--design", "owen", "--students", 300, "--json", *options)

    usual, too_soon = simulated().json, simulated("--prior-from", "Reading age").json
    assert too_soon["rmse"] == usual["rmse"] and "usual start" in too_soon["advice"][-1]
    room_after(bank, 25)
    found = simulated("--prior-from", "Reading age").json
    # The line's own variance is about 9², beside 4² of scatter and 5² of error.
    assert re.search("explains 6[0-9]%.* 25 real students", found["advice"][-1])
    assert found["mean_length"] < 0.8 * usual["mean_length"] and found["rmse"] < 1.1 * usual["rmse"]
    assert "no student has a value" in simulated("--prior-from", "Age").err


def test_python_learns_the_same_line():
    assert api.learn_prior(AGES, MEASURES).prior(12, error=5).mean == pytest.approx(AT_TWELVE)
    for known in (AGES[:-1], [9] * 25, [*AGES[:-1], np.nan]):
        with pytest.raises(api.UcatError):
            api.learn_prior(known, MEASURES)


def test_priors_learnt_from_their_own_results_keep_their_width():
    random, regression = np.random.default_rng(2), None
    for _ in range(8):
        known = random.normal(size=2000)
        truth = 100 + 5 * known + random.normal(0, 8.7, 2000)  # van der Linden's population
        priors = [regression.prior(x, error=5) if regression else (100, 10) for x in known]
        mean, sd = np.transpose(priors)
        information = 1 / 5**2 - 1 / sd**2  # a test that stops at an error of 5
        seen = truth + random.normal(0, information**-0.5)
        measures = 5**2 * (mean / sd**2 + information * seen)
        regression = Regression.learnt(known.tolist(), measures.tolist())
    assert regression.prior(1, error=5) == pytest.approx((105, 8.7), abs=0.5)
