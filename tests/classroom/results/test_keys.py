from dataclasses import replace

import pytest

from tests.classes import course_of
from tests.kinds import typed_question
from tests.marked import LEVEL, changed, level_measure, level_sitting
from tests.support import write_bank, wrong_of
from ucat.classroom.authoring import editing, exporting, importing
from ucat.classroom.course.course import Course
from ucat.classroom.display.result import answer_of
from ucat.classroom.reports.report import make_report
from ucat.classroom.results.keys import mend_key
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.questions.sources import read_source
from ucat.records import Accepted

pytestmark = pytest.mark.usefixtures("no_sync")
MENDED = changed(LEVEL, 1, key=wrong_of(1))


def in_a_report(course):
    mend_key(course, LEVEL[1], wrong_of(1))


def in_the_editor(course):
    editing.change(course, LEVEL[1], MENDED[1])


def by_a_sheet(course):
    elsewhere = course.path.parent / "elsewhere"
    elsewhere.mkdir()
    exporting.export(Course(write_bank(elsewhere, MENDED)), elsewhere / "bank.csv")
    importing.into_course(read_source(elsewhere / "bank.csv"), course, update=True)


@pytest.fixture
def course(tmp_path):
    sittings = [level_sitting("Ann", "01100"), level_sitting("Ben", "11110")]
    return course_of(tmp_path, LEVEL, sittings)


@pytest.mark.parametrize("change_key", [in_a_report, in_the_editor, by_a_sheet])
def test_every_way_to_change_a_key_revises_the_history(course, change_key):
    change_key(course)
    again = course.reopened(None)
    assert again.bank == MENDED
    revised = [sitting.revised.ability for sitting in again.read_history().sittings]
    assert revised == pytest.approx([level_measure(3, 2).ability] * 2, abs=1e-3)

    # Only the memo tells that these revisions rest on a key that is now undone by hand.
    write_bank(course.path.parent, LEVEL)
    again.reload()
    first = [level_measure(2, 3).ability, level_measure(4, 1).ability]
    assert make_report(again).abilities == pytest.approx(first, abs=1e-3)


def test_an_edit_that_changes_no_key_leaves_the_history_alone(course):
    before = course.history.path.read_bytes()
    editing.change(course, LEVEL[1], replace(LEVEL[1], topic="Sums", difficulty=120))
    assert course.history.path.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new"),
    [("Question text: ", "Question text: Another bank's "), ("This answer is", "Spoilt")],
)
def test_a_history_that_cant_be_used_holds_up_no_edit(course, old, new):
    path = course.history.path
    spoilt = path.read_bytes().replace(old.encode(), new.encode())
    assert spoilt != path.read_bytes()
    path.write_bytes(spoilt)
    in_the_editor(course)
    assert (course.reopened(None).bank, path.read_bytes()) == (MENDED, spoilt)


def test_a_damaged_history_is_left_alone_and_marked_again_in_reports(tmp_path):
    sittings = [level_sitting(name, "01100") for name in ("Ann", "Ben", "Cy")]
    keys, path = Keys("a long passphrase"), tmp_path / "results.sec"
    storage.write(tmp_path / "quiz.sec", write_bank(tmp_path, LEVEL).read_bytes(), keys)
    course = Course(tmp_path / "quiz.sec", path, keys)
    course.add_sittings(sittings)
    *before, _, last = path.read_bytes().splitlines(keepends=True)
    damaged = b"".join([*before, last])
    path.write_bytes(damaged)
    in_the_editor(course)
    report = make_report(course.reopened(keys))
    assert (report.bank, path.read_bytes()) == (MENDED, damaged)
    assert report.damage
    assert report.abilities == pytest.approx([level_measure(3, 2).ability] * 2, abs=1e-3)


def test_a_sheet_that_changes_the_unit_leaves_past_answers_right(tmp_path):
    in_cm = typed_question(99, "How long is the plank?", "250", unit="cm")
    in_m = replace(in_cm, accepted=(Accepted("2.5"),), unit="m")
    ann = level_sitting("Ann", "01100")
    ann = replace(ann, answers=(*ann.answers, answer_of(in_cm, "250", None)))
    course = course_of(tmp_path, LEVEL.with_questions([in_cm]), [ann])
    edited = Course(write_bank(tmp_path / "elsewhere", LEVEL.with_questions([in_m])))
    exporting.export(edited, tmp_path / "bank.csv")
    importing.into_course(read_source(tmp_path / "bank.csv"), course, update=True)
    assert make_report(course).sittings[0].sitting.answers[-1].right
    assert course.bank.questions[-2:] == (replace(in_cm, retired=True), replace(in_m, id=100))
