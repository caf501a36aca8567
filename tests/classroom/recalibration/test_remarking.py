"""Grades that a recalibration would change are kept or re-marked, whole."""

from collections import Counter

import numpy as np
import pytest

from tests.recalibrated_world import course_in, sittings_of
from tests.support import until
from tests.world import World, abilities
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.results.keys import mend_key
from ucat.tui.app import UcatApp
from ucat.tui.teacher.recalibrate import RecalibrateScreen

pytestmark = pytest.mark.usefixtures("no_sync")


def graded(folder, cuts=(90, 100, 110)):
    rng, world = np.random.default_rng(0), World.drawn(0)
    course, design = course_in(folder, world), Settings().override(cuts=list(cuts)).design
    course.add_sittings(
        sittings_of(course.bank, world.scores(abilities(60, rng), rng), rng, design)
    )
    return course, design


def marks(ucat, course):
    rows = ucat("report", course.path, "--json").json["sittings"]
    return {row["name"]: (row["ability"], row["percent"], row["decision"]) for row in rows}


@pytest.mark.parametrize(
    ("cuts", "figure", "limits"),
    [((90, 100, 110), 0, (90, 100, 110)), (("50%", "65%"), 1, (50, 65))],
)
def test_keep_then_re_mark_then_undo(ucat, tmp_path, cuts, figure, limits):
    course, design = graded(tmp_path, cuts)

    def agree(found):
        return all(
            mark[2] == design.grades[sum(mark[figure] >= limit for limit in limits)]
            for mark in found.values()
            if mark[2] != design.grades[0]  # which a score near a blind guesser's also gets
        )

    first = marks(ucat, course)
    preview = ucat("recalibrate", course.path, "--dry-run", "--json").json["sittings"]
    changing = {row["name"] for row in preview if row["grade_before"] != row["grade_after"]}
    said = ucat("recalibrate", course.path).out
    assert changing and all(f"  {name}: " in said for name in changing)
    kept = marks(ucat, course)
    assert {name for name in first if kept[name] == first[name]} == changing and agree(kept)
    assert not ucat("recalibrate", course.path, "--json").json["written"]

    bank = course.path.read_bytes()
    assert ucat("recalibrate", course.path, "--remark", "--json").json["remarked"]
    remarked = marks(ucat, course)
    assert {name for name in first if remarked[name][2] != first[name][2]} == changing
    assert agree(remarked) and course.path.read_bytes() == bank
    ucat("recalibrate", course.path, "--undo")
    assert marks(ucat, course) == kept


def test_undo_takes_back_a_re_marking_whole(ucat, tmp_path):
    course, _ = graded(tmp_path)
    before = course.read_history().sittings
    ucat("recalibrate", course.path, "--remark")
    ucat("recalibrate", course.path, "--undo")
    assert course.read_history().sittings == before


def move_a_key(course, by):
    """That of the question which was asked most."""
    course = course.reopened(None)
    asked = Counter(a.id for sitting in course.read_history().sittings for a in sitting.answers)
    question = course.bank[asked.most_common(1)[0][0]]
    assert mend_key(course, question, (question.key - 1 + by) % len(question.options) + 1).measures


def test_undo_after_a_mended_key_leaves_only_the_mending(ucat, tmp_path):
    (course, _), (control, _) = graded(tmp_path / "undone"), graded(tmp_path / "control")
    ucat("recalibrate", course.path, "--remark")
    move_a_key(course, 1)
    ucat("recalibrate", course.path, "--undo")
    move_a_key(control, 1)
    found = marks(ucat, course)
    for name, expected in marks(ucat, control).items():
        assert found[name] == pytest.approx(expected, abs=1e-4)  # as a history stores them


def test_a_kept_grade_outlasts_a_key_that_is_changed_and_put_back(ucat, tmp_path):
    course, _ = graded(tmp_path)
    rows = ucat("recalibrate", course.path, "--json").json["sittings"]
    kept = {r["name"]: r["grade_before"] for r in rows if r["grade_before"] != r["grade_after"]}
    move_a_key(course, 1)
    move_a_key(course, -1)
    found = marks(ucat, course)
    assert kept and {name: found[name][2] for name in kept} == kept


@pytest.mark.parametrize(("keys", "words"), [((), "Kept the marks of"), (("down",), "Re-marked")])
async def test_the_menu_asks(tmp_path, keys, words):
    course, _ = graded(tmp_path)
    before = [sitting.decision for sitting in course.read_history().sittings]
    async with UcatApp(lambda: RecalibrateScreen(course)).run_test(size=(80, 24)) as pilot:
        await until(pilot, "You choose whether to re-mark")
        await pilot.press("a")
        await until(pilot, "Re-mark them")
        await pilot.press(*keys, "enter")
        await until(pilot, words)
    assert ([sitting.decision for sitting in course.read_history().sittings] != before) == bool(
        keys
    )
