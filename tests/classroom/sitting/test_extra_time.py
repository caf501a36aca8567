"""Extra time by name, where there is no class list."""

import pytest

from tests.support import write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.enrolling import enrol
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import controls
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.watch import Watch
from ucat.errors import UcatError
from ucat.files.tables.class_list import class_list_in

pytestmark = pytest.mark.usefixtures("no_sync")
ANSWERS = "1\n" * 3


def room_with(folder, name):
    settings = Settings().override(time_limit=10, extra_time={name: 5})
    return Room(Course(write_bank(folder)), settings)


def test_the_teacher_is_told_and_the_student_gets_the_time(tmp_path, ucat, monkeypatch):
    monkeypatch.setattr("ucat.cli.line_mode.interactive", lambda: True)
    bank = write_bank(tmp_path)
    settings = "length = 3\ntime_limit = 10\nextra_time = {Anika = 5}\n"
    (tmp_path / "quiz.settings.toml").write_text(settings)
    first = ucat("run", bank, stdin="Annika\nAnika\n" + ANSWERS)
    assert "Extra time is set for 'Anika'" in first.err
    assert "has listed 'Anika'" in first.out and "You have 15 minutes" in first.out
    other = ucat("run", bank, stdin="Anita\nAnita\n" + ANSWERS)
    assert "You have 10 minutes" in other.out and not other.err
    assert "has listed" not in ucat("run", bank, stdin="Anita\n" + ANSWERS).out
    assert [s.name for s in Course(bank).read_history().sittings] == ["Anika", "Anita", "Anita"]


@pytest.mark.parametrize(
    ("listed", "typed"),
    [("Zoe", "Zoë"), ("Jon", "John"), ("Lee, Sam", "Sam Lee"), ("Sam Lee", "sam")],
)
def test_a_name_that_is_nearly_the_same_is_asked_about_once(tmp_path, listed, typed):
    room = room_with(tmp_path, listed)
    with pytest.raises(UcatError, match=f"has listed '{listed}'"):
        room.entrance.sign_in(typed)
    assert room.entrance.sign_in(typed).name == typed


@pytest.mark.parametrize(
    ("listed", "typed"), [("Ann", "ANN"), ("Ann", "Ben"), ("Student 01", "Student 02")]
)
def test_nobody_else_is_asked(tmp_path, listed, typed):
    assert room_with(tmp_path, listed).entrance.sign_in(typed).name == typed


def test_a_script_is_taken_at_its_word(tmp_path, ucat):
    bank = write_bank(tmp_path)
    settings = "length = 3\ntime_limit = 10\nextra_time = {Jon = 5}\n"
    (tmp_path / "quiz.settings.toml").write_text(settings)
    assert "Extra time is set for 'Jon'" in ucat("run", bank, stdin="John\n" + ANSWERS).err
    (sitting,) = Course(bank).read_history().sittings
    assert (sitting.name, len(sitting.answers)) == ("John", 3)


def test_a_student_of_a_class_keeps_their_time_in_a_test_that_takes_any_name(tmp_path):
    course = Course(write_bank(tmp_path))
    enrol(course, "8A", class_list_in("Name,Extra time\nJohn Smith,50%\nJoan Smith,"))
    room = Room(course, Settings().override(time_limit=10))
    with pytest.raises(UcatError, match="has listed 'John Smith'"):
        room.entrance.sign_in("Jon Smith")
    assert room.begin(room.entrance.sign_in("John Smith")).seconds_left == 15 * 60
    assert room.begin(room.entrance.sign_in("Joan Smith")).seconds_left == 10 * 60


def test_under_quite_another_name_the_teacher_is_still_told_and_can_add_the_time(tmp_path):
    room = room_with(tmp_path, "Robert")
    live = room.begin(room.entrance.sign_in("Bob"))
    assert "'Robert'" in room.warnings()[0].text
    (place,) = Watch(room.course, "").look()
    controls.add_time(room.course, place.sitting, 5)
    live.tick()
    assert live.seconds_left == 15 * 60
