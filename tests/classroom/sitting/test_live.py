import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests import sitting as front_end
from tests.support import FakeClock, key_of, make_bank, make_sitting, write_bank, wrong_of
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.storage import NAMES, named_design, named_designs
from ucat.adaptive.engine import Engine
from ucat.classroom.course.course import Course
from ucat.classroom.course.same_question import AnotherBank
from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.reports.report import make_report
from ucat.classroom.sitting import unfinished
from ucat.classroom.sitting.room import Room
from ucat.errors import UcatError
from ucat.records import Bank, Ended, Measure, Role

UCAT = Settings()


@pytest.fixture
def course(tmp_path, no_sync):
    return Course(write_bank(tmp_path, make_bank(120)))


def answer(live, times=1000, level=103):
    """As a student who knows every question up to a level."""
    for _ in range(times):
        if question := live.state.question:
            front_end.answer(
                live, (key_of if question.difficulty <= level else wrong_of)(question.id)
            )
    return live


def sit(room, name, level=103):
    answer(room.begin(name), level=level).file()
    return room.course.read_history().sittings[-1]


@pytest.mark.parametrize("name", NAMES)
def test_a_live_sitting_resumed_at_every_step_is_the_simulated_one(course, name):
    design, questions = named_designs()[name], course.bank.questions
    engine = Engine(BankArrays.of(Bank(tuple(questions))), design, np.array([4, 5, 6], np.uint64))
    difficulties = np.array([question.difficulty for question in questions])
    while (engine.question >= 0).any():
        engine.answer(difficulties[engine.question] <= [80, 103, 120])
    live = Room(course, Settings(design), seed=5).begin("Ann")
    for _ in range(4):
        answer(live, 1).release()
        if not live.state.finished:
            live = Room(course, UCAT).begin("ann")
    answer(live).file()
    (sitting,) = course.read_history().sittings
    assert [a.id for a in sitting.answers] == [n + 1 for n in engine.answers()[0][1] if n >= 0]
    assert sitting.measure.ability == pytest.approx(engine.result().measure(1).ability, abs=1e-4)
    assert (sitting.design, sitting.seed, sitting.name) == (name, 5, "Ann")


@pytest.mark.parametrize(
    ("size", "options", "level", "ended", "length"),
    [
        (120, {"se": 1, "max_length": 12}, 103, Ended.LENGTH, 12),
        (6, {}, 103, Ended.EXHAUSTED, 6),
        (120, {}, 999, Ended.ALIKE, 15),
        (120, {}, 0, Ended.ALIKE, 15),
    ],
)
def test_the_history_says_why_it_ended(tmp_path, size, options, level, ended, length):
    room = Room(Course(write_bank(tmp_path, make_bank(size))), Settings().override(**options))
    sitting = sit(room, "Ann", level)
    assert (sitting.ended, len(sitting.answers)) == (ended, length)
    assert sitting.measure.bound == {999: "at least", 0: "at most"}.get(level, "")


def test_each_answer_is_synced_before_the_next_question(course, monkeypatch):
    live, synced = Room(course, UCAT).begin("Ann"), []
    (journal,) = course.history.folder.glob("*.journal")
    monkeypatch.setattr(
        os, "fsync", lambda _: synced.append(journal.read_bytes().count(b"answered"))
    )
    answer(live, 3)
    assert synced == [1, 2, 3]


def test_the_same_name_resumes_after_others_and_cannot_be_live_twice(course):
    room = Room(course, UCAT)
    first = answer(room.begin("Ann Lee"), 3)
    with pytest.raises(UcatError, match="another window or PC"):
        room.begin("ann  lee")
    first.release()
    sit(room, "Ben")
    again = room.begin("ANN LEE")
    assert (again.resumed, again.state.question) == (True, first.state.question)
    assert again.state.given == first.state.given


def test_a_sitting_keeps_its_difficulties_when_the_bank_changes(course, tmp_path):
    expected = sit(Room(Course(course.path, tmp_path / "other.txt"), UCAT, seed=1), "Ann")
    answer(Room(course, UCAT, seed=1).begin("Ann"), 3).release()
    harder = tuple(replace(q, difficulty=q.difficulty + q.id % 17) for q in course.bank.questions)
    course.save(Bank(harder))
    resumed = sit(Room(course, UCAT), "Ann")
    assert (resumed.answers, resumed.measure) == (expected.answers, expected.measure)


def test_a_sitting_outlasts_the_removal_of_its_questions(course, tmp_path):
    live = answer(Room(course, UCAT).begin("Ann"), 3)
    live.release()
    gone = [given.question for given in live.state.given] + [live.state.question]
    write_bank(tmp_path, Bank(tuple(q for q in course.bank.questions if q not in gone)))
    sitting = sit(Room(Course(course.path), UCAT), "Ann")
    assert [a.text for a in sitting.answers[:3]] == [q.text for q in gone[:3]]
    assert gone[3].id not in [a.id for a in sitting.answers]


def test_a_failed_write_leaves_the_question_to_be_answered_again(course, monkeypatch):
    live = answer(Room(course, UCAT).begin("Ann"), 2)
    pending = live.state.question
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", lambda *_: (_ for _ in ()).throw(OSError(28, "No space")))
        with pytest.raises(OSError, match="No space"):
            front_end.answer(live, 1)
    assert (live.state.question, len(live.state.given)) == (pending, 2)
    answer(live).file()
    assert course.read_history().sittings[0].answers[2].id == pending.id


def test_another_banks_history_is_refused_before_the_first_question(course, tmp_path):
    sit(Room(course, UCAT), "Ann")
    other = Bank(
        tuple(replace(q, text=f"Sum {q.id}", options=tuple("12345")) for q in course.bank.questions)
    )
    with pytest.raises(AnotherBank):
        Room(Course(write_bank(tmp_path, other, "sums.txt"), course.history.path), UCAT)


def test_time_runs_only_while_the_program_does_and_extra_time_is_by_name(course):
    clock = FakeClock()
    room = Room(course, Settings().override(time_limit=2, extra_time={"Ann": 1}), clock=clock)
    assert room.begin("Ben").seconds_left == 120
    live = room.begin("ann")
    front_end.read_on(live)
    clock.time += 20
    answer(live, 1)
    clock.time += 30
    live.tick()
    live.release()
    clock.time += 9999
    live = room.begin("Ann")
    assert live.seconds_left == 130
    answer(live).file()
    assert course.read_history().sittings[0].seconds[:2] == (20, 30)


def test_exposure_counts_carry_over_restarts(tmp_path, no_sync):
    path = write_bank(tmp_path, make_bank(60))
    design = UCAT.override(select="mfi", length=5, max_exposure=0.25)
    for student in range(40):
        sit(Room(Course(path), design, seed=student), f"S{student}")
    asked = [a.id for sitting in Course(path).read_history().sittings for a in sitting.answers]
    assert len(asked) == 200
    assert max(map(asked.count, asked)) <= 11


def test_pretest_questions_go_least_answered_first_and_never_count(tmp_path, no_sync):
    bank = Bank(tuple(replace(q, pretest=q.id % 10 == 0) for q in make_bank(60).questions))
    room = Room(Course(write_bank(tmp_path, bank)), UCAT)
    sittings = [sit(room, name) for name in "ABC"]
    tried = [a.id for sitting in sittings for a in sitting.answers if a.role is Role.PRETEST]
    assert sorted(tried) == [10, 20, 30, 40, 50, 60]


def test_a_retest_starts_from_the_last_result_with_new_questions(course):
    room = Room(course, Settings().override(start_from_last=True, avoid_repeats=True), seed=1)
    first, second = sit(room, "Ann", 118), sit(room, "Ann", 118)
    assert not {a.id for a in first.answers} & {a.id for a in second.answers}
    assert second.answers[0].difficulty > 105 > first.answers[0].difficulty


def test_a_students_own_prior_is_recorded(course):
    room = Room(course, Settings(named_design("bayesian")).override(start_from_last=True))
    first, second = sit(room, "Ann", 118), sit(room, "Ann", 118)
    assert design_of(second).start == first.measure.ability


def test_unfinished_sittings_can_be_renamed_closed_and_discarded(course):
    room = Room(course, UCAT)
    for name in ("Ann", "Ben"):
        answer(room.begin(name), 2).release()
    ids = {sitting.name: sitting.id for sitting in unfinished.read_journals(course).sittings}
    unfinished.discard(course, ids["Ben"])
    unfinished.rename(course, ids["Ann"], "Anne")
    unfinished.close(course, ids["Ann"])
    (sitting,) = course.read_history().sittings
    assert (sitting.name, sitting.ended, len(sitting.answers)) == ("Anne", Ended.CLOSED, 2)
    assert unfinished.read_journals(course).sittings == []


@pytest.mark.parametrize(("line", "said"), [(0, "can't be read"), (1, "may be missing")])
def test_a_damaged_journal_is_reported_and_stops_nobody_else(course, line, said):
    answer(Room(course, UCAT).begin("Ann"), 3).release()
    (path,) = course.history.folder.glob("*.journal")
    lines = path.read_bytes().split(b"\n")
    lines[line] = lines[line].replace(b"event", b"evens")
    path.write_bytes(b"\n".join(lines))
    assert said in "".join(make_report(course).notes)
    assert sit(Room(course, UCAT), "Bob").ended is Ended.PRECISION


def test_a_sitting_that_ends_while_the_history_is_busy_is_filed_at_the_next_start(course):
    live = answer(Room(course, UCAT).begin("Ann"))
    with course.history.locked(), ThreadPoolExecutor() as elsewhere:
        assert isinstance(elsewhere.submit(live.file, 0).exception(), UcatError)
    live.release()
    Room(course, UCAT)
    assert [sitting.ended for sitting in course.read_history().sittings] == [Ended.PRECISION]


def test_a_rewrite_keeps_a_sitting_added_since_the_history_was_read(course):
    course.add_sittings([make_sitting(course.bank, "Ann", {1: 1})])
    (ann,) = course.read_history().sittings
    ben = sit(Room(Course(course.path), UCAT), "Ben")
    course.save(amendments={ann.id: {"revised": Measure(90, 6)}})
    assert course.read_history().sittings == [replace(ann, revised=Measure(90, 6)), ben]


def test_a_bank_changed_elsewhere_is_not_overwritten(course, tmp_path):
    write_bank(tmp_path, make_bank(121))
    with pytest.raises(UcatError, match="changed elsewhere"):
        course.save(make_bank(122))
    assert len(Course(course.path).bank.questions) == 121
