"""An index that a room holds follows whatever another PC, or an editor, does to the history."""

from dataclasses import replace
from datetime import datetime

import pytest

from tests.classes import course_of
from tests.support import make_bank, make_sitting
from ucat.classroom.sitting.watch import Watch
from ucat.files.history import cache, index
from ucat.files.history.index import read_index

BANK = make_bank(5)
pytestmark = pytest.mark.usefixtures("no_sync")


def sitting_of(number):
    choices = dict.fromkeys(range(1, 6), 1)
    return make_sitting(BANK, f"Student {number}", choices, student_id=f"S{number:03}", test="Mock")


def has_sat(found, student_id):
    return bool(found.sat_by(ids=[student_id]).sittings_of("Mock"))


@pytest.mark.parametrize("rewrites", [1, 2])
def test_a_sitting_given_to_a_student_whose_id_is_as_long(tmp_path, monkeypatch, rewrites):
    monkeypatch.setattr(index, "_DIGESTED", 100)
    monkeypatch.setattr("ucat.files.history.file._LONG", 0)
    course = course_of(tmp_path, BANK, map(sitting_of, range(3)))
    known = read_index(course.history)
    for _ in range(rewrites):  # the second may get the first file's number back
        course.save(amendments={sitting_of(0).id: {"student_id": "S999"}})
    found = read_index(course.history, known)
    assert (has_sat(found, "S000"), has_sat(found, "S999")) == (False, True)


def test_the_teacher_s_view_of_the_room_follows_too(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_DIGESTED", 100)
    monkeypatch.setattr("ucat.files.history.file._LONG", 0)
    ann = replace(make_sitting(BANK, "Ann", {1: 1}), date=datetime.now().astimezone())
    course = course_of(tmp_path, BANK, [ann, sitting_of(1)])
    watch = Watch(course)
    assert [place.student.name for place in watch.look()] == ["Ann"]
    course.save(amendments={ann.id: {"name": "Ana"}})
    assert [place.student.name for place in watch.look()] == ["Ana"]


def test_a_rewrite_that_ends_while_the_room_waits_for_the_lock(tmp_path, monkeypatch):
    course = course_of(tmp_path, BANK, map(sitting_of, range(3)))
    history, opened = course.history, course.history.open
    known = read_index(history)

    def open_after_a_rewrite(**how):
        monkeypatch.undo()
        course.save(amendments={sitting_of(0).id: {"note": "Came late. " * 30}})
        return opened(**how)

    monkeypatch.setattr(history, "open", open_after_a_rewrite)
    assert read_index(history, known).sittings == 3


def test_a_hand_edit_in_a_history_too_short_for_a_cache(tmp_path):
    history = course_of(tmp_path, BANK, map(sitting_of, range(400))).history
    assert has_sat(read_index(history), "S000")
    assert history.index.exists() and not history.is_long()
    history.path.write_bytes(history.path.read_bytes().replace(b"S000", b"S999"))
    assert has_sat(read_index(history), "S999")


def test_an_early_hand_edit_in_a_history_that_grew_long_with_no_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_DIGESTED", 100)
    history = course_of(tmp_path, BANK, map(sitting_of, range(120))).history
    known = read_index(history)
    monkeypatch.setattr("ucat.files.history.file._LONG", 0)
    index.save(history, replace(known, digest=index.digest_to(history, known.reach)))
    history.path.write_bytes(history.path.read_bytes().replace(b"S000", b"S999"))
    assert not history.cache.exists()
    cache.read_history(history)
    found = read_index(history)
    assert (has_sat(found, "S000"), has_sat(found, "S999")) == (False, True)
