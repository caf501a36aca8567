"""Each Course here stands for a PC of its own on a shared folder."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest

from tests.sitting import answer, read_on
from tests.support import FakeClock, key_of, leaks, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan import purposes
from ucat.classroom.course.plan.enrolling import enrol
from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.sitting import controls, orders, steps
from ucat.classroom.sitting.clock import Clock
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.sign_in import TooSoon
from ucat.classroom.sitting.watch import Watch, head_count
from ucat.errors import UcatError
from ucat.files.cipher import Keys
from ucat.files.history.journal import Journal
from ucat.files.history.reader import BlockReader
from ucat.files.tables.class_list import class_list_in
from ucat.records import Ended

pytestmark = pytest.mark.usefixtures("no_sync")
ROSTER = "ID,Name,Extra time\n1,Sam Lee,\n2,Sam Lee,50%\n3,Ann,\n4,Ben,\n5,Cy,"


@pytest.fixture
def pc(tmp_path, ucat, passphrase):
    assert ucat("encrypt", write_bank(tmp_path), "--remove-plain").code == 0

    def open_course():
        return Course(tmp_path / "quiz.sec", keys=Keys(passphrase))

    course = open_course()
    enrol(course, "8A", class_list_in(ROSTER))
    enrol(course, "8B", class_list_in("ID,Name\n9,Dee"))
    for name, purpose in (("Exam", Purpose.GRADED), ("Drill", Purpose.PRACTICE)):
        settings = purposes.settings_for(purpose, course.bank).override(length=8, time_limit=10)
        purposes.add_test(course, name, purpose, ["8A"], settings)
    return open_course


def room(course, name="Exam", **options):
    test = course.plan().test_named(name)
    return Room(course, test.settings, test=test, **options)


def begin(here, identifier):
    return here.begin(here.entrance.sign_in(here.course.plan().roster.by_id(identifier).code))


def finish(live):
    """Rightly, by the options' words."""
    while isinstance(read_on(live).step, steps.Asking):
        shown = live.step.question
        answer(live, shown.options.index(f"Choice {'abcde'[key_of(shown.id) - 1]}{shown.id}") + 1)
    live.file()
    return live.state.record()


def place_of(course, identifier):
    return next(p for p in Watch(course, "Exam").look() if p.student.id == identifier)


def test_one_attempt_on_any_pc_until_the_teacher_grants_one_more(pc, tmp_path):
    here, there = room(pc()), room(pc())
    first = finish(begin(here, "1"))
    with pytest.raises(UcatError, match="already taken"):
        begin(there, "1")
    finish(begin(there, "2"))  # a namesake
    for _ in range(2):
        controls.grant_retake(pc(), "Exam", place_of(pc(), "1"))
    second = finish(begin(there, "1"))
    with pytest.raises(UcatError, match="already taken"):
        begin(here, "1")
    assert not {a.id for a in first.answers} & {a.id for a in second.answers}
    recorded = pc().read_history().sittings
    assert [(s.student_id, s.class_name, s.test, s.purpose) for s in recorded] == [
        (who, "8A", "Exam", "graded") for who in "121"
    ]
    assert leaks(tmp_path, "Sam Lee", "Exam", pc().plan().students[0].code) == []


def test_a_finished_sitting_that_is_not_filed_yet_is_an_attempt(pc):
    live = begin(room(pc()), "1")
    live.stop(Ended.STOPPED)
    with pytest.raises(UcatError, match="already taken"):
        begin(room(pc()), "1")


def test_of_several_pcs_at_once_only_one_begins(pc):
    def try_at(here):
        try:
            return begin(here, "1")
        except UcatError:
            return None

    with ThreadPoolExecutor(4) as threads:
        begun = list(threads.map(try_at, [room(pc()) for _ in range(4)]))
    assert sum(map(bool, begun)) == 1


def test_shuffled_answers_are_recorded_in_the_banks_order_and_resume_alike(pc):
    live = read_on(begin(room(pc()), "1"))
    shown = live.step.question
    live.release()
    live = read_on(begin(room(pc()), "1"))
    assert live.step.question == shown
    finish(live)
    (sitting,) = pc().read_history().sittings
    assert [a.choice for a in sitting.answers] == [key_of(a.id) for a in sitting.answers]
    assert shown.options == tuple(
        pc().bank[shown.id].options[n - 1] for n in sitting.option_orders[0]
    )
    assert len(set(sitting.option_orders)) > 1


def test_the_wait_after_wrong_codes_outlasts_a_restart(pc):
    def typed(code, second):
        now = datetime(2026, 1, 5, 9, tzinfo=UTC) + timedelta(seconds=second)
        return room(pc(), clock=Clock(now=lambda: now)).entrance.sign_in(code)

    ann = pc().plan().roster.by_id("3")
    for second in (0, 0, 0, 1):
        with pytest.raises(UcatError, match="isn't right"):
            typed("XXXXXX", second)
    with pytest.raises(TooSoon, match="2 seconds"):
        typed(ann.code, 1)
    assert room(pc()).entrance.sign_in(ann.code, "a tablet") == ann
    assert typed(ann.code, 3) == ann
    assert typed(ann.code, -3600) == ann  # a clock that is put back locks nobody out


def test_wrong_codes_slow_only_their_own_device(pc):
    clock = FakeClock()
    here = room(pc(), clock=clock)
    ann, dee = (here.course.plan().roster.by_id(each) for each in "39")
    for wrong in ("XXXXXX", "Ann", dee.code):  # Dee is in another class
        with pytest.raises(UcatError, match="isn't right"):
            here.entrance.sign_in(wrong, "left")
    with pytest.raises(TooSoon):
        here.entrance.sign_in(ann.code, "left")
    assert here.entrance.sign_in(ann.code.lower(), "right") == ann
    clock.time += 1
    assert here.entrance.sign_in(ann.code, "left") == ann


def test_practice_says_so_has_no_grade_and_leaves_the_exam_to_be_resumed(pc):
    exam = begin(room(pc()), "1")
    answer(exam, 1)
    exam.release()
    drill = room(pc(), "Drill")
    with pytest.raises(UcatError, match=r"Sam Lee \(1\) or Sam Lee \(2\)"):
        drill.entrance.sign_in("sam lee")
    for _ in range(2):
        live = drill.begin(drill.entrance.sign_in("Sam Lee (1)"))
        assert not live.resumed and "This is practice" in live.step.paragraphs[0]
        assert finish(live).decision == ""
    assert begin(room(pc()), "1").resumed


def test_a_closed_test_can_be_finished_but_not_begun(pc):
    here = room(pc())
    begin(here, "1").release()
    purposes.change_test(pc(), "Exam", closed=True)
    assert begin(here, "1").resumed
    with pytest.raises(UcatError, match="closed"):
        begin(here, "3")


def test_signing_in_reads_no_other_journal_and_no_sitting_twice(pc, monkeypatch):
    here = room(pc())
    finish(begin(here, "1"))
    others = [begin(here, each) for each in "23"]
    for live in others:
        answer(live, 1)
    for kind in (Journal, BlockReader):
        monkeypatch.setattr(kind, "read", Mock(side_effect=AssertionError(kind)))
    assert not begin(here, "4").resumed


def test_the_room_shows_everyone_on_other_pcs(pc):
    watch, clock = Watch(pc(), "Exam"), FakeClock()
    assert head_count(watch.look()) == "5 not started"
    here = room(pc(), clock=clock)
    finish(begin(here, "1"))  # too fast to have read anything
    working, killed = begin(here, "2"), begin(here, "3")
    for live in (working, working, killed):
        read_on(live)
        clock.time += 30
        answer(live, 1)
    killed.release()
    drill = room(pc(), "Drill")
    drill.begin(drill.entrance.sign_in("Ben"))
    places = watch.look()
    assert [(p.label, p.standing, p.answered, bool(p.signs)) for p in places] == [
        ("Sam Lee (1)", "done", 8, True),
        ("Sam Lee (2)", "working", 2, False),
        ("Ann", "interrupted", 1, False),
        ("Ben", "not started", 0, False),
        ("Cy", "not started", 0, False),
    ]
    assert places[1].seconds_left == 15 * 60 - 60
    finish(working)
    assert [p.standing for p in watch.look()][:2] == ["done", "done"]


def test_pause_time_and_end_reach_a_sitting_on_another_pc(pc):
    clock, teacher = FakeClock(), pc()
    live = read_on(begin(room(pc(), clock=clock), "1"))
    sitting, asking = live.state.opened.sitting, live.step
    controls.pause(teacher, sitting)
    controls.add_time(teacher, sitting, 2)
    controls.add_time(teacher, sitting, 3)
    with pytest.raises(steps.StaleStep):
        live.submit(asking.id, 1)
    clock.time += 100
    assert isinstance(live.step, steps.Waiting) and live.seconds_left == 15 * 60
    assert place_of(teacher, "1").standing == "paused"
    controls.resume(teacher, sitting)
    live.tick()
    assert live.step == asking
    answer(live, 1)
    controls.end(teacher, sitting)
    live.tick()
    assert (live.state.record().ended, len(live.state.given)) == (Ended.STOPPED, 1)


def test_an_order_that_is_met_again_after_a_crash_does_nothing_more(pc):
    teacher, live = pc(), read_on(begin(room(pc(), clock=FakeClock()), "1"))
    sitting = live.state.opened.sitting
    controls.pause(teacher, sitting)
    controls.add_time(teacher, sitting, 5)
    path = orders.path_of(teacher.history, sitting)
    given = path.read_bytes()
    live.tick()
    live.let_go_on()
    path.write_bytes(given)
    live.tick()
    assert isinstance(live.step, steps.Asking) and live.seconds_left == 15 * 60


def test_an_interrupted_sitting_is_paused_and_ended_at_once(pc):
    live = begin(room(pc()), "1")
    answer(live, 1)
    live.release()
    controls.pause(pc(), live.state.opened.sitting)
    assert place_of(pc(), "1").standing == "paused"
    controls.end(pc(), live.state.opened.sitting)
    assert [s.ended for s in pc().read_history().sittings] == [Ended.CLOSED]
    with pytest.raises(controls.JustEnded):
        controls.pause(pc(), live.state.opened.sitting)
