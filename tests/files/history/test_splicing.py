"""Amending changes only headings, and leaves a cache and an index that the new text would give."""

from dataclasses import replace

import pytest

from tests.files.history.test_cache import (
    BANK,
    add,
    any_history_is_long,  # noqa: F401 - a fixture
    assert_agrees,
    either_form,
    sitting_of,
)
from tests.files.history.test_history import ORIGINAL
from tests.school import school
from ucat.files.history import cache, index
from ucat.files.history.blocks import Amendment, format_sitting
from ucat.records import Ended, Measure, RevisedModel

SITTINGS = [
    *map(sitting_of, range(6)),
    replace(sitting_of(6), ended=Ended.PAPER, student_id="S6", left_out=False),
    replace(sitting_of(7), rules_data='{"practice": true}', note="A secret"),
]
CHANGES = {
    0: {"revised": None, "left_out": False},
    2: {"revised": Measure(97.25, 3.5), "revised_percent": 0.0, "decision": "pass"},
    4: {"name": "Yusuf", "student_id": "s4", "test": "Other"},
    7: {"note": ""},
}
AMENDMENTS = {SITTINGS[number].id: change for number, change in CHANGES.items()}


def course_with_caches(folder, keys):
    course = school(folder, SITTINGS[:-1], [], [], BANK, keys)
    with course.history.locked():
        index.save(course.history, index.Index())
    course.read_history()
    add(course.history, SITTINGS[-1])  # one that the cache lacks
    return course


def assert_index_agrees(history):
    counted = index.Index()
    whole = [each for each in history.read().sittings if each.ended is not Ended.UNFINISHED]
    counted.rows = "".join(map(counted.count, whole))
    assert replace(index.read_index(history), reach=0, digest="", unsaved=0) == counted


@either_form
def test_the_cache_and_the_index_are_carried_over(tmp_path, keys, monkeypatch):
    course = course_with_caches(tmp_path, keys)
    history = course.history
    with monkeypatch.context() as patch:
        patch.delattr(cache, "scan")
        course.save(amendments=AMENDMENTS)
        assert history.index.exists() and cache.load(history).unsaved == 0
        expected = [replace(each, **CHANGES.get(n, {})) for n, each in enumerate(SITTINGS)]
        assert course.read_history().sittings == history.read().sittings == expected
        assert_index_agrees(history)
        add(history, sitting_of(9))
        assert_agrees(history)
        assert_index_agrees(history)
    assert b"A secret" not in history.cache.read_bytes()
    assert (b"Yusuf" in history.cache.read_bytes() + history.index.read_bytes()) == (keys is None)


def test_the_cache_has_each_change_as_the_text_rounds_and_tidies_it(tmp_path, monkeypatch):
    course = course_with_caches(tmp_path, None)
    change = {
        **dict.fromkeys(Amendment.__annotations__, " Two\n lines: ‘quoted’ " + "long " * 50),
        **dict.fromkeys(("forced", "incomplete", "left_out", "put_back"), True),
        "revised": Measure(-97.00005, 10 / 3, "at most"),
        "revised_percent": 200 / 3,
        "revised_model": RevisedModel.GUESSING,
        "ended": Ended.PAPER,
    }
    monkeypatch.delattr(cache, "scan")
    course.save(amendments={SITTINGS[1].id: change, SITTINGS[3].id: {"revised_percent": None}})
    assert course.read_history().sittings == course.history.read().sittings
    assert course.read_history().sittings[1].revised_percent == 66.6667


def test_only_headings_change(tmp_path):
    course = course_with_caches(tmp_path, None)
    before = course.history.path.read_text("utf-8")
    course.save(amendments={SITTINGS[1].id: {"name": "Yusuf", "note": "Late"}})
    heading, rest = format_sitting(SITTINGS[1], BANK).split("\n\n", 1)
    new = f"{heading}\nNote: Late\n\n{rest}".replace("Zoë 1", "Yusuf")
    assert course.history.path.read_text("utf-8") == before.replace(f"{heading}\n\n{rest}", new)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text + ORIGINAL,
        lambda text: text + format_sitting(replace(SITTINGS[2], name="Twice"), BANK),
        lambda text: text + "Test-taker's name: Torn\n",
        lambda text: text[:-60],
        lambda text: text.replace("Note: A secret", "Note : A\n| secret"),
        lambda text: text.replace("\nNote: ", "\n\nNote: "),
        lambda text: text.replace("Probable ability range: 98 - 106", "Class: 8A"),
        lambda text: text.replace("\nRevised estimated", "\nRemark\nRevised estimated"),
        lambda text: "Remarks\n" + text.replace("\nQuestion", "\n  Question", 5),
        lambda text: text.replace(SITTINGS[2].id, f"{SITTINGS[2].id} and more"),
    ],
)
def test_an_unusual_history_is_amended_and_never_misread(tmp_path, edit):
    course = course_with_caches(tmp_path, None)
    history = course.history
    history.path.write_bytes(edit(history.path.read_bytes().decode()).encode())
    before = list(course.read_history().sittings)
    course.save(amendments=AMENDMENTS)
    expected = [replace(each, **CHANGES.get(n, {})) for n, each in enumerate(before)]
    assert history.read().sittings == expected
    assert_agrees(history)
    assert_index_agrees(history)


def test_an_edit_that_the_cache_notices_reaches_the_index(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_DIGESTED", 10)
    course = course_with_caches(tmp_path, None)
    history = course.history
    course.save(amendments=AMENDMENTS)
    assert index.read_index(history).sat_by(ids=["s4"]).rows
    history.path.write_bytes(history.path.read_bytes().replace(b"Student: s4", b"Student: s5"))
    course.read_history()
    assert not index.read_index(history).sat_by(ids=["s4"]).rows
