"""Erasing a student, where it meets recalibration and sites."""

from dataclasses import replace

import pytest

from tests.school import ANN_A, ANN_B, BEN, TERM, sat, school
from ucat.classroom.course.course import Course

pytestmark = pytest.mark.usefixtures("no_sync")


def test_an_erasure_does_not_make_the_history_look_like_an_older_copy(tmp_path, ucat):
    more = [sat(student, "Week 2", day, 20 + day) for student in (ANN_A, ANN_B) for day in (10, 30)]
    course = school(tmp_path, [*TERM, *more])
    assert ucat("recalibrate", course.path, "--yes").code == 0
    assert ucat("forget", course.path, "--student", BEN.id, "--yes").code == 0
    again = ucat("recalibrate", course.path, "--yes")
    assert again.code == 0 and "older copy" not in again.out


@pytest.mark.parametrize(
    ("typed", "stays"), [("north", ["South", ""]), ("no site", ["North", "South"])]
)
def test_a_namesake_at_another_site_is_never_erased(tmp_path, ucat, typed, stays):
    sittings = [
        replace(sat(BEN, "", day, 50), student_id="", class_name="", site=site)
        for day, site in enumerate(["North", "South", ""], 1)
    ]
    course = school(tmp_path, sittings, students=(), tests=())
    refused = ucat("forget", course.path, "--student", "Ben Okoro", "--yes")
    assert refused.code == 1
    assert "Ben Okoro, North" in refused.err and "Ben Okoro, no site" in refused.err
    assert ucat("forget", course.path, "--student", f"Ben Okoro, {typed}", "--yes").code == 0
    assert [each.site for each in Course(course.path).read_history().sittings] == stays
