"""Practice, checks and tests that count, on one bank."""

from dataclasses import replace

import pytest

from tests.sitting import answer, read_on
from tests.support import key_of, make_bank, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan import purposes
from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import steps, unfinished
from ucat.classroom.sitting.room import Room
from ucat.files.history import index
from ucat.records import Bank, Picture

pytestmark = pytest.mark.usefixtures("no_sync")


def course_of(folder, size):
    return Course(write_bank(folder, make_bank(size)))


def add(course, name, purpose, **changes):
    settings = purposes.settings_for(Purpose(purpose), course.bank).override(**changes)
    test = purposes.add_test(course, name, Purpose(purpose), [], settings)
    return Room(course, settings, 1, test=test)


def answer_all(live, level=100, most=100):
    """Rightly up to this difficulty. Returns the questions that were shown."""
    shown = []
    while isinstance(read_on(live).step, steps.Asking) and len(shown) < most:
        question = live.step.question
        shown.append(question.id)
        right = question.options.index(f"Choice {'abcde'[key_of(question.id) - 1]}{question.id}")
        knows = live.state.bank[question.id].difficulty <= level
        answer(live, (right if knows else right - 1) % 5 + 1)
    return set(shown)


def sit(room, name, level=100):
    live = room.begin(name)
    shown = answer_all(live, level)
    live.file()
    return shown


def use_up(room):
    """All that a student can see, by sitting again, under other names, and well or badly."""
    goes = [("Ann", 100), ("Ann", 100), ("Ann", 100), ("Ben", 0), ("Cy", 200), ("Dee", 110)]
    return set().union(*(sit(room, name, level) for name, level in goes))


@pytest.mark.parametrize("purpose", ["graded", "pass-fail", "placement"])
def test_friday_asks_nothing_that_monday_showed(tmp_path, purpose):
    course = course_of(tmp_path, 48)
    shown = use_up(add(course, "Monday", "practice"))
    friday = add(course, "Friday", purpose)
    asked = sit(friday, "Ann", 85) | sit(friday, "Eve", 115)
    assert len(shown) == 16 and not shown & asked and not friday.warnings()
    assert min(shown) <= 5 and max(shown) >= 44  # it has easy ones and hard ones


@pytest.mark.parametrize(("size", "practised"), [(2, 1), (6, 2), (12, 4), (24, 8)])
def test_a_small_bank_serves_a_test_a_practice_and_a_retest_at_once(tmp_path, size, practised):
    course = course_of(tmp_path, size)
    exam, drill = add(course, "Exam", "graded"), add(course, "Drill", "practice")
    begun = exam.begin("Ann")
    shown = sit(drill, "Ben")
    asked = answer_all(begun, 200) | sit(add(course, "Retest", "graded"), "Ben")
    assert len(shown) == practised and not shown & asked and len(asked) == size - practised
    mark = begun.state.record()
    assert not mark.incomplete and (size < 24 or mark.decision == "A")


def test_keys_stay_out_after_the_bank_is_edited_and_a_practice_is_abandoned(tmp_path):
    course = course_of(tmp_path, 45)
    drill = add(course, "Drill", "practice")
    live = drill.begin("Ben")
    shown = answer_all(live, most=6)
    live.release()
    turned = [replace(q, difficulty=70.0 + q.id * 7 % 60) for q in make_bank(48)]
    course.save(Bank(tuple(turned)))
    exam = add(course, "Exam", "graded", length=32)
    assert not shown & sit(exam, "Ann")
    shown |= sit(drill, "Ben") | use_up(drill)
    assert len(shown) == 16 and not shown & sit(exam, "Eve")


def test_practice_that_is_set_during_a_break_shows_nothing_that_is_asked_after_it(tmp_path):
    course = course_of(tmp_path, 30)
    exam = add(course, "Exam", "graded")
    live = exam.begin("Ann")
    answer_all(live, most=2)
    live.release()
    shown = use_up(add(course, "Drill", "practice"))
    assert not shown & sit(exam, "Ann")
    assert len(course.read_history().sittings[-1].answers) > 10


@pytest.mark.parametrize("rule", [{"practice": True}, {"feedback": "answers"}])
def test_the_open_test_shows_the_whole_bank_only_while_no_test_counts(tmp_path, rule, monkeypatch):
    monkeypatch.setattr(index, "_SAVE_AFTER", 1)
    course = course_of(tmp_path, 45)
    open_test = Room(course, Settings().override(length=10, avoid_repeats=True, **rule), 1)
    shown = sit(open_test, "Ann") | sit(open_test, "Ann")
    exam = add(course, "Exam", "graded")
    assert len(shown) == 20 and use_up(open_test) == shown
    assert not shown & sit(exam, "Eve")


def test_tests_stay_precise_when_practice_has_left_only_the_easiest_and_hardest(tmp_path):
    whole = make_bank(60)
    course = Course(write_bank(tmp_path, Bank(whole.questions[10:50])))
    shown = sit(Room(course, Settings().override(length=40, practice=True), 1), "Ann")
    course.save(whole)
    exam = add(course, "Exam", "graded")
    assert len(shown) == 40 and len(sit(exam, "Eve") - shown) == 20  # the rest come first
    assert course.read_history().sittings[-1].measure.se <= 6
    assert "'Exam' is short of questions" in exam.warnings()[0].text
    assert len(sit(add(course, "Check", "check"), "Eve") & shown) >= 8


def test_keys_that_format_1_says_were_shown_stay_out(tmp_path):
    course = course_of(tmp_path, 45)
    live = Room(course, Settings().override(length=10, practice=True), 1).begin("Ann")
    shown = answer_all(live)
    course.add_sittings([replace(live.state.record(), design_data="", rules_data="")])
    live.discard()
    assert not shown & sit(add(course, "Exam", "graded", length=35), "Eve")


@pytest.mark.parametrize("named", [True, False])
def test_sitting_again_and_again_previews_only_what_is_asked_last(tmp_path, named):
    course = course_of(tmp_path, 60)
    exam = add(course, "Exam", "graded")
    free = add(course, "Check", "check") if named else Room(course, Settings().override(length=10))
    seen = use_up(free)
    assert 10 < len(seen) <= 20 and not seen & sit(exam, "Eve")
    purposes.change_test(course, "Exam", closed=True)
    assert len(seen | use_up(free)) > 20


def test_practice_leaves_a_fixed_length_test_what_it_needs(tmp_path):
    course = course_of(tmp_path, 24)
    exam, drill = add(course, "Exam", "graded", length=20), add(course, "Drill", "practice")
    shown, asked = use_up(drill), sit(exam, "Ann")
    assert (len(shown), len(asked), shown & asked, drill.warnings()) == (4, 20, set(), [])


def test_a_test_that_is_too_long_for_the_rest_asks_the_fewest_and_says_so(tmp_path):
    course = course_of(tmp_path, 24)
    drill = add(course, "Drill", "practice")
    shown = use_up(drill)
    exam = add(course, "Exam", "graded", length=20)
    assert len(shown & sit(exam, "Ann")) == 4
    for room in (exam, drill):
        (warning,) = room.warnings()
        assert "'Exam' is short of questions" in warning.text and "8 questions" in warning.text


def test_practice_keeps_trial_questions_and_each_topic_for_the_tests(tmp_path):
    questions = [replace(q, topic=f"T{min(q.id, 5)}", pretest=q.id > 27) for q in make_bank(30)]
    course = Course(write_bank(tmp_path, Bank(tuple(questions))))
    shown = use_up(add(course, "Drill", "practice", pretest=2, warm_up=12, shares={"T1": 10}))
    assert shown and shown <= set(range(5, 28))


def test_a_sitting_that_is_closed_elsewhere_is_judged_by_its_own_part(tmp_path):
    course = course_of(tmp_path, 24)
    add(course, "Drill", "practice")
    live = add(course, "Exam", "graded").begin("Ann")
    answer_all(live, most=13)  # of 16
    live.release()
    unfinished.close(course, live.state.opened.sitting)
    assert not course.read_history().sittings[0].incomplete


def test_each_test_says_how_long_it_is_on_its_own_part(tmp_path, ucat):
    bank = write_bank(tmp_path, make_bank(18))
    assert "6 questions" in ucat("add-test", bank, "Drill", "--purpose", "practice").out
    assert "12 questions" in ucat("add-test", bank, "Exam").out


@pytest.mark.parametrize("encrypted", [False, True])
def test_another_history_gives_no_other_attempt(tmp_path, ucat, passphrase, encrypted):
    bank = write_bank(tmp_path)
    if encrypted:
        ucat("encrypt", bank, "--remove-plain")
        bank = bank.with_suffix(".sec")
    ucat("add-test", bank, "Exam", "--length", 2)

    def sat(name, history=None, answers="1\n1\n"):
        where = ["--history", tmp_path / history] if history else []
        run = ucat("run", bank, "--test", "Exam", *where, stdin=f"{name}\n{answers}")
        assert run.code == 0 or "already taken" in run.err
        return run.code == 0

    assert sat("Ben", "one.txt", answers="1\n")  # a look, and he leaves
    assert not sat("Ben") and not sat("Ben", "two.txt") and sat("Ben", "one.txt")
    assert sat("Ann") and not sat("Ann", "one.txt")
    assert ucat("retake", bank, "--test", "Exam", "--student", "Ann").code == 0
    assert sat("Ann", "two.txt") and not sat("Ann")
    assert ucat("retake", bank, "--test", "Exam", "--student", "Ann").code == 0
    assert sat("Ann") and not sat("Ann")


def test_keys_shown_in_another_history_stay_out(tmp_path):
    course = course_of(tmp_path, 45)
    add(course, "Check", "check")
    settings = Settings().override(length=10, practice=True)
    shown = sit(Room(Course(course.path, tmp_path / "home.txt"), settings, 1), "Ann")
    assert not shown & sit(add(course, "Exam", "graded", length=35), "Eve")


def test_only_the_test_that_would_ask_a_picture_warns_that_it_cant(tmp_path):
    questions = make_bank(30).questions
    hardest = replace(questions[-1], picture=Picture("0123456789abcdef.png"))
    course = Course(write_bank(tmp_path, Bank((*questions[:-1], hardest))))
    drill, exam = add(course, "Drill", "practice"), add(course, "Exam", "graded")
    assert not drill.warnings()
    assert [each.text[:25] for each in exam.warnings()] == ["1 question won't be asked"]


def test_a_practice_gives_the_right_answer_with_no_running_estimate(tmp_path):
    live = read_on(add(course_of(tmp_path, 30), "Drill", "practice").begin("Ann"))
    answer(live, 1)
    assert isinstance(live.step, steps.Feedback)
    assert "estimate" not in " ".join(live.step.paragraphs)
