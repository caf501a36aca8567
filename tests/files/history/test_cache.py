"""The cache gives what the text gives, whatever has happened to either."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.school import school
from tests.support import leaks, make_bank, make_sitting
from ucat.classroom.course.inventory import FileKind, history_files
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.housekeeping.erasing import erase
from ucat.classroom.housekeeping.people import find_people
from ucat.errors import UcatError
from ucat.files.cipher import Keys
from ucat.files.history import cache
from ucat.files.history.blocks import format_sitting
from ucat.files.history.file import HistoryFile
from ucat.files.history.labels import SittingLabel
from ucat.files.history.scanning import Scan
from ucat.records import Interruption, Measure, RevisedModel, Role

BANK = make_bank()
KEYS = Keys("four plain words")
NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)
either_form = pytest.mark.parametrize("keys", [None, KEYS], ids=["plain", "encrypted"])


@pytest.fixture(autouse=True)
def any_history_is_long(monkeypatch):
    monkeypatch.setattr("ucat.files.history.file._LONG", 0)
    monkeypatch.setattr(cache, "_SAVE_AFTER", 3)


def sitting_of(number):
    choices = dict.fromkeys(range(1, 2 + number % 4), 1 + number % 2)
    sitting = make_sitting(BANK, f"Zoë {number}", choices, test=f"Test {number % 2}")
    if number % 3:
        return sitting
    first, *rest = sitting.answers
    return replace(
        sitting,
        answers=(replace(first, role=Role.PRETEST, first_choice=3), *rest),
        date=NOON.astimezone(timezone(timedelta(hours=number))),
        seed=2**70,
        seconds=(1.5,) * len(choices),
        option_orders=((2, 1, 3, 5, 4),) * len(choices),
        passed_over=(7, 8.5),
        interruptions=(Interruption(when=NOON, question_number=1, seconds=3.0, kind="paused"),),
        revised=Measure(101.5, 4.0, "at least"),
        revised_model=RevisedModel.GUESSING,
        left_out=True,
    )


def add(history, sitting):
    with history.locked():
        history.append(format_sitting(sitting, BANK))


def cached_history(folder, keys):
    history = HistoryFile(folder / "quiz.txt", keys)
    history.make_appendable()
    for number in range(8):
        add(history, sitting_of(number))
    cache.read_history(history)
    assert history.cache.exists()
    return history


def outcome(read):
    try:
        found = read()
    except UcatError as error:
        return str(error)
    # Equality would overlook a time zone, or a role that became text.
    sittings = [repr(replace(each, date=str(each.date))) for each in found.sittings]
    return sittings, found.notes, found.damage


def assert_agrees(history):
    for _ in range(2):  # the first may save another cache
        assert outcome(lambda: cache.read_history(history)) == outcome(history.read)


@either_form
def test_only_the_newer_text_is_parsed(tmp_path, keys, monkeypatch):
    history, parsed = cached_history(tmp_path, keys), []
    monkeypatch.setattr(cache, "Scan", lambda *given: parsed.append(Scan(*given)) or parsed[-1])
    for number, newer in enumerate((1, 2, 3, 1), 8):
        add(history, sitting_of(number))
        parsed.clear()
        found = cache.read_history(history)
        assert [len(scan.columns) for scan in parsed] == [newer]
        assert repr(found) == repr(history.read())


@either_form
def test_adding_many_at_once_keeps_the_cache(tmp_path, keys):
    history = cached_history(tmp_path, keys)
    with history.locked():
        history.extend(format_sitting(sitting_of(number), BANK) for number in (8, 9))
    assert cache.load(history).unsaved == 2
    assert_agrees(history)


@either_form
def test_labels_and_wanted_sittings(tmp_path, keys):
    history = cached_history(tmp_path, keys)
    add(history, sitting_of(9))
    assert cache.read_labels(history) == list(map(SittingLabel.of, history.read().sittings))
    found = cache.read_history(history, wanted=lambda label: label.test == "Test 1")
    assert found == history.read(wanted=lambda label: label.test == "Test 1")
    assert [sitting.name[-1] for sitting in found.sittings] == list("013579")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("Zoë 1", "Zoe  1"),
        lambda text: text.replace("Answer: 2", "Answer: 3", 1),
        lambda text: text.replace("This answer is", "That answer is", 1),
        lambda text: text[: len(text) // 2],
        lambda text: text + "Test-taker's name: Torn\n",
        lambda text: text + text,
        lambda text: text + "A remark\n",
    ],
)
def test_a_hand_edit_is_seen(tmp_path, edit):
    history = cached_history(tmp_path, None)
    history.path.write_bytes(edit(history.path.read_bytes().decode()).encode())
    assert_agrees(history)
    add(history, sitting_of(9))
    assert_agrees(history)


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: [*lines[:3], lines[3].swapcase(), *lines[4:]],
        lambda lines: lines[:3] + lines[4:],
        lambda lines: [*lines[:-2], lines[-1]],  # the first record that the cache lacks
        lambda lines: [*lines[:-2], lines[-3], *lines[-2:]],
        lambda lines: [*lines[:-1], lines[-1].swapcase()],
    ],
)
def test_damage_to_an_encrypted_history_is_seen(tmp_path, edit):
    history = cached_history(tmp_path, KEYS)
    add(history, sitting_of(8))
    add(history, sitting_of(9))
    history.path.write_bytes(b"".join(edit(history.path.read_bytes().splitlines(keepends=True))))
    assert cache.read_history(history).damage
    assert_agrees(history)


@either_form
@pytest.mark.parametrize("edit", [bytes.swapcase, lambda data: data[:-40], lambda data: b""])
def test_a_damaged_cache_is_made_again(tmp_path, keys, edit):
    history = cached_history(tmp_path, keys)
    history.cache.write_bytes(damaged := edit(history.cache.read_bytes()))
    assert_agrees(history)
    assert history.cache.read_bytes() != damaged


def test_a_history_that_changes_while_it_is_read_is_not_cached(tmp_path):
    history = cached_history(tmp_path, None)
    history.cache.unlink()

    def meanwhile(done):
        if done == 1:
            add(history, sitting_of(9))

    cache.read_history(history, meanwhile)
    assert not history.cache.exists()


@either_form
def test_it_is_a_file_of_the_course_as_secret_as_the_rest_and_is_erased(tmp_path, keys):
    students = [Student(id="s1", name="Quillon", class_name="8A")]
    sittings = [sitting_of(1), make_sitting(BANK, "Quillon", {1: 1}, student_id="s1")]
    course = school(tmp_path, sittings, students, [], BANK, keys)
    course.read_history()
    kinds = {file.path: file.kind for file in history_files(course.history)}
    assert kinds[course.history.cache] is FileKind.CACHE
    assert (b"Quillon" in course.history.cache.read_bytes()) == (keys is None)
    erase(course, *find_people(course, "s1"))
    assert not course.history.cache.exists()
    assert not leaks(tmp_path, "Quillon")
