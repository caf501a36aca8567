import re
from dataclasses import replace

import numpy as np
import pytest

from tests.recalibrated_world import course_in, sittings_of
from tests.world import World, abilities
from ucat.adaptive.design.storage import named_design
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.views.quality import reliability_of
from ucat.measurement.reliability import reliability

pytestmark = pytest.mark.usefixtures("no_sync")


def test_reliability_is_the_share_of_variance_that_is_true(tmp_path):
    errors = []
    for seed in range(6):  # one bank's luck with its typed difficulties is worth 0.05
        rng, world = np.random.default_rng(seed), World.drawn(seed)
        course, truth = course_in(tmp_path / str(seed), world), abilities(200, rng)
        scores = world.scores(truth, rng)
        course.add_sittings(sittings_of(course.bank, scores, rng))
        report = make_report(course)
        errors.append(
            reliability_of(report).value - np.corrcoef(report.abilities, truth)[0, 1] ** 2
        )
    assert abs(np.mean(errors)) < 0.05


@pytest.mark.parametrize(("design", "guessing"), [("ucat", 1), ("original", 0)])
def test_the_report_gives_separation_dimensions_and_slopes(ucat, tmp_path, design, guessing):
    rng, world = np.random.default_rng(0), World.drawn(0, guessing=guessing)
    course, truth = course_in(tmp_path, world), abilities(600, rng)
    scores = world.scores(truth, rng)
    scores[:, 7] = rng.random(600) < 0.6  # a question that tells nothing
    course.add_sittings(sittings_of(course.bank, scores, rng, named_design(design)))
    report = ucat("report", course.path, "--json").json
    reliability = report["reliability"]
    measures = [row["ability"] for row in report["sittings"]]
    assert reliability == pytest.approx(np.corrcoef(measures, truth)[0, 1] ** 2, abs=0.1)
    assert report["separation"] ** 2 == pytest.approx(reliability / (1 - reliability))
    assert report["dimensions"]["one_thing"]
    slopes = [row["discrimination"] for row in report["questions"]]
    assert slopes[7] < 0.5 and 0.8 < np.median([each for each in slopes if each]) < 1.3
    assert f"Reliability {reliability:.2f}" in ucat("report", course.path).out


def test_a_prior_does_not_lower_reliability():
    """Measures are posterior means, from a reading of each student whose error has SD 8."""
    rng = np.random.default_rng(0)
    truth = rng.normal(105, 10, 20_000)
    variance = 1 / (8**-2 + 15**-2)
    measures = variance * (rng.normal(truth, 8) / 8**2 + 100 / 15**2)
    found = reliability(measures, np.full_like(truth, variance**0.5), prior_sd=15)
    assert found.value == pytest.approx(10**2 / (10**2 + 8**2), abs=0.01)


def test_a_few_sittings_give_no_reliability(ucat, tmp_path):
    rng, world = np.random.default_rng(0), World.drawn(0)
    course = course_in(tmp_path, world)
    course.add_sittings(sittings_of(course.bank, world.scores(abilities(3, rng), rng), rng))
    report = ucat("report", course.path, "--json").json
    assert report["reliability"] is None and report["dimensions"] is None


def test_a_bank_of_two_subjects_is_told_apart_by_its_questions(ucat, tmp_path):
    rng, world = np.random.default_rng(0), World.drawn(0, guessing=0)
    course = course_in(tmp_path, world)
    scores, other = (world.scores(abilities(600, rng), rng) for _ in range(2))
    scores[:, 1::2] = other[:, 1::2]  # the even questions ask for an unrelated ability
    whole_bank = replace(named_design("original"), length=len(course.bank))
    course.add_sittings(sittings_of(course.bank, scores, rng, whole_bank))
    said = " ".join(ucat("report", course.path).out.split())
    poles = re.search(r"two things .*? sets questions (.*?) apart from (.*?)\.", said).groups()
    parities = [{int(number) % 2 for number in pole.split(",")} for pole in poles]
    assert parities in ([{0}, {1}], [{1}, {0}])
