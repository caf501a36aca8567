"""The journal's stored formats. The files are never regenerated.

`format_1_journal` was written by release 1.0.0, and has every kind of event that it knew.
"""

import json
import shutil
import zlib
from unittest.mock import Mock

import pytest

from tests.sitting import answer, read_on
from tests.support import ROOT, leaks
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.plan.plan import NamedTest, Purpose
from ucat.classroom.course.settings.recorded import design_of, rules_of
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.unfinished import read_journals
from ucat.errors import UcatError
from ucat.files.cipher import Keys
from ucat.files.history import events
from ucat.files.history.journal import journals
from ucat.records import Ended

pytestmark = pytest.mark.usefixtures("no_sync")


def copied(tmp_path, bank, passphrase=None):
    bank = ROOT / "tests/files" / bank
    folder = shutil.copytree(bank.parent, tmp_path / "copy")
    return Course(folder / bank.name, keys=Keys(passphrase) if passphrase else None)


@pytest.fixture
def every_kind(tmp_path):
    return copied(tmp_path, "history/format_1_journal/quiz.txt")


@pytest.fixture(params=["plain", "encrypted"])
def format_1(tmp_path, request):
    """Ben has given two of his three answers."""
    if request.param == "plain":
        return copied(tmp_path, "released/1/plain/quiz.txt")
    return copied(tmp_path, "released/1/encrypted/quiz.sec", "released format one")


def test_every_kind_of_format_1_event_is_migrated(every_kind):
    (journal,) = journals(every_kind.history)
    entries = journal.read()
    assert [type(entry.event) for entry in entries] == [
        events.Opened,
        *[events.TimeNoted, events.Answered] * 6,
        events.Cleared,
        events.Renamed,
        events.Changed,
        events.ReviewEnded,
        events.Stopped,
        events.Filing,
    ]
    assert (entries[0].event.seconds_allowed, entries[-1].seconds_used) == (180, 42)
    asked = {entry.event.question for entry in entries if isinstance(entry.event, events.Answered)}
    assert asked == set(every_kind.bank.questions)


def test_a_format_1_journal_gives_the_sitting_that_1_0_0_gave(every_kind):
    Room(every_kind, Settings())  # files it
    (sitting,) = every_kind.read_history().sittings
    assert (sitting.name, sitting.ended, sitting.seconds) == ("Zoë", Ended.LENGTH, (7,) * 6)
    assert [(a.id, a.first_choice, a.choice, a.score) for a in sitting.answers] == [
        (3, None, 3, 2),
        (6, 1, 3, 1),
        (5, None, 2, 0),
        (2, None, 3, 1),
        (4, None, 2, 0),
        (1.5, None, 3, 1),
    ]
    measure = sitting.measure
    assert (measure.ability, measure.se) == pytest.approx((105.9832, 6.5145), abs=1e-4)
    assert (design_of(sitting).select, rules_of(sitting).bands) == ("mepv", {"Low": 1})


def test_a_resumed_format_1_journal_is_rewritten_whole(format_1):
    (journal,) = journals(format_1.history)
    before = journal.read()
    Room(format_1, Settings()).begin("Ben").release()
    *kept, last = journal.read()
    assert (kept, type(last.event)) == (before, events.Resumed)
    assert (leaks(format_1.history.folder, "Puzzle", '"Ben"') == []) == format_1.encrypted
    live = Room(format_1, Settings()).begin("Ben")
    answer(live, 1)
    live.release()
    (sitting,) = read_journals(format_1).sittings
    assert [(a.id, a.choice) for a in sitting.answers] == [(2, 4), (3, 5), (1, 1)]


def test_a_failed_rewrite_leaves_format_1_as_it_was(format_1, monkeypatch):
    (journal,) = journals(format_1.history)
    room, before = Room(format_1, Settings()), journal.path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("ucat.files.disk._sync", Mock(side_effect=OSError(28, "Full")))
        with pytest.raises(OSError, match="Full"):
            room.begin("Ben")
    assert journal.path.read_bytes() == before
    assert read_on(room.begin("Ben")).step.heading == "Question 3"


def test_a_rewrite_hides_no_damage(tmp_path):
    course = copied(tmp_path, "released/1/plain/quiz.txt")
    (journal,) = journals(course.history)
    opening, _, second = journal.path.read_bytes().splitlines(keepends=True)
    journal.path.write_bytes(opening + second)
    with pytest.raises(UcatError, match="may be missing"):
        Room(course, Settings()).begin("Ben")
    journal.mend(journal.read())
    (sitting,) = read_journals(course).sittings
    assert [each.kind for each in sitting.interruptions] == ["journal damaged, 1 entry lost"]


@pytest.mark.parametrize(
    ("bank", "passphrase"),
    [("plain/quiz.txt", None), ("encrypted/quiz.sec", "released format two")],
)
def test_format_2_journals_resume_whole(tmp_path, bank, passphrase):
    """Ben's was stopped and about to be filed. Zoë is in review, with a minute added to her two."""
    course = copied(tmp_path, f"released/2/journals/{bank}", passphrase)
    test, student = NamedTest(name="Week 1", purpose=Purpose.GRADED), Student(id="s-17", name="Zoë")
    live = Room(course, Settings(), test=test).begin(student)
    assert live.seconds_left == 180 - 42
    answer(live, None)
    live.file()
    ben, zoe = course.read_history().sittings
    assert (ben.name, ben.ended, [a.choice for a in ben.answers]) == ("Ben", Ended.STOPPED, [2])
    assert (zoe.student_id, zoe.class_name, zoe.test) == ("s-17", "8B", "Week 1")
    assert [a.id for a in zoe.answers] == [4, 3, 2, 1.5, 5, 6]
    assert [a.choice for a in zoe.answers] == [3, 3, 2, 3, 2, 3]
    assert (zoe.answers[1].first_choice, zoe.option_orders[0]) == (1, (3, 1, 2))


def test_format_2_is_still_written_as_it_was(tmp_path):
    course = copied(tmp_path, "released/2/journals/plain/quiz.txt")
    for journal in list(journals(course.history)):
        stored, (opening, *rest) = journal.path.read_bytes(), journal.read()
        journal.start(opening)
        for entry in rest:
            journal.add(entry)
        assert journal.path.read_bytes() == stored


def with_opening(course, **stored):
    (journal,) = journals(course.history)
    text = json.dumps({"event": 0, **stored}).encode()
    journal.path.write_bytes(b"%b %08x\n" % (text, zlib.crc32(text)))


def test_a_later_format_asks_for_an_upgrade(every_kind):
    with_opening(every_kind, format=3)
    with pytest.raises(UcatError, match="Upgrade ucat"):
        read_journals(every_kind)


@pytest.mark.parametrize("version", [1, 2])
def test_a_sound_line_that_is_no_entry_is_damage(every_kind, version):
    with_opening(every_kind, format=version)
    assert "can't be read" in read_journals(every_kind).damage[0]
