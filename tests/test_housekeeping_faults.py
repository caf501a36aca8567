"""Erasing, restoring and a new year, each killed at every write, rename and removal."""

import shutil
import sys
from itertools import count

import pytest

from tests import faults
from tests.cli.test_housekeeping import traces
from tests.faults import command, forked
from tests.school import BEN, TERM, school
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.housekeeping import backups
from ucat.files.cipher import Keys

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")


@pytest.fixture(params=["plain", "encrypted"])
def course(request, tmp_path, passphrase, no_sync, monkeypatch):
    """With a backup from before its last sitting and before a change to its settings."""
    faults.load_everything()
    # A kill at a sync leaves the same files as one at the next call.
    monkeypatch.setitem(faults.FAULTS, "kill", ("write", "replace", "unlink"))
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    keys = Keys(passphrase) if request.param == "encrypted" else None
    course = school(tmp_path / "work", TERM[:-1], keys=keys)
    backups.back_up(course, tmp_path / "work" / "spring.zip")
    course.add_sittings(TERM[-1:])
    course.save_settings(course.settings().override(time_limit=9))
    return course


def _state(course):
    """As the next start finds it, with no alarm and no damage."""
    opened = Course(course.path, keys=course.keys)
    assert integrity.on_record(opened) == []
    history = opened.read_history()
    assert history.damage == []
    return history.sittings, opened.plan()


def _in_backups(course):
    states = []
    for path in course.path.parent.rglob("*.zip"):
        with backups.unpacked(path, course.keys) as kept:
            states.append(_state(kept))
    return states


def _after_each_kill(course, job):
    """Leaves the course's own folder as each kill did, since it remembers its backups' paths."""
    folder = course.path.parent
    template = shutil.copytree(folder, folder.with_name("template"))
    for step in count():
        run = forked(job, "kill", step)
        if not run.struck:
            assert run.code == 0, run.output
            assert step > 5
            return
        yield step
        shutil.rmtree(folder)
        shutil.copytree(template, folder)


def test_a_killed_erasure_loses_nobody_else_and_the_next_finishes_it(course, ucat):
    arguments = ("forget", course.path, "--student", BEN.id, "--yes")
    before, _ = _state(course)
    others = [sitting for sitting in before if sitting.student_id != BEN.id]
    for step in _after_each_kill(course, command(*arguments)):
        assert _state(course)[0] in (before, others), step
        assert len(_in_backups(course)) == 1
        ucat(*arguments)
        assert _state(course)[0] == others, step
        assert traces(course.path.parent, course.keys, "Okoro") == set(), step


def test_a_killed_restore_leaves_all_of_the_old_or_all_of_the_new(course):
    folder = course.path.parent
    before, (after,) = _state(course), _in_backups(course)
    job = command("restore", folder / "spring.zip", "-o", folder, "--yes")
    for step in _after_each_kill(course, job):
        now = _state(course)
        assert now == before or (now == after and before in _in_backups(course)), step


def test_a_killed_new_year_keeps_the_old_one_and_the_next_finishes_it(course, ucat):
    arguments = ("new-year", course.path, "--yes")
    before = _state(course)
    for step in _after_each_kill(course, command(*arguments)):
        assert before in (_state(course), *_in_backups(course)), step
        assert ucat(*arguments).code == 0, step
        sittings, plan = _state(course)
        assert (sittings, plan.students, plan.tests) == ([], (), ()), step
        assert before in _in_backups(course), step
