"""A teacher's ordinary slips lose nothing, and mix nothing up."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.sitting import answer, read_on
from tests.support import leaks, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.samples import sample_path
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.clock import Clock
from ucat.classroom.sitting.room import Room
from ucat.records import Bank, Interruption

pytestmark = pytest.mark.usefixtures("no_sync")


def sit(ucat, bank, name, answers):
    return ucat("run", bank, stdin=f"{name}\n" + "1\n" * answers)


def sittings(ucat, bank, *options):
    report = ucat("report", bank, "--json", *options)
    assert report.code == 0, report.err
    return [(each["name"], len(each["answers"])) for each in report.json["sittings"]]


@pytest.fixture
def geo(tmp_path, ucat):
    """Five questions each. Ann has finished, and Bob has answered two."""
    bank = tmp_path / "geo.txt"
    shutil.copy(sample_path("geography"), bank)
    Course(bank).save_settings(Settings().override(length=5))
    sit(ucat, bank, "Ann", 5)
    sit(ucat, bank, "Bob", 2)
    return bank


def test_encrypting_under_another_name_takes_the_results_along(geo, ucat, passphrase):
    exam = geo.with_name("exam.sec")
    assert ucat("encrypt", geo, "-o", exam, "--remove-plain").code == 0
    assert leaks(geo.parent, "name: Ann", '"Bob"', "Question text") == []
    assert "You have finished" in sit(ucat, exam, "Bob", 3).out
    assert sittings(ucat, exam) == [("Ann", 5), ("Bob", 5)]
    assert ucat("report", exam, "--json").json["notes"] == []


@pytest.mark.parametrize("suffix", [".txt", ".sec"])
def test_a_renamed_bank_finds_its_results(geo, ucat, passphrase, suffix):
    if suffix == ".sec":
        ucat("encrypt", geo, "--remove-plain")
    renamed = geo.with_suffix(suffix).rename(geo.with_name(f"Year 8{suffix}"))
    refused = sit(ucat, renamed, "Bob", 3)
    assert refused.code == 1
    assert f"renamed from geo{suffix}" in refused.err
    assert f"renamed from geo{suffix}" in "".join(ucat("report", renamed)[1:])
    assert ucat("resolve", renamed, "--keep").code == 0
    assert "You have finished" in sit(ucat, renamed, "Bob", 3).out
    assert "You have finished" in sit(ucat, renamed, "Cy", 5).out  # so the settings came too
    assert sittings(ucat, renamed) == [("Ann", 5), ("Bob", 5), ("Cy", 5)]
    assert ucat("report", renamed, "--json").json["notes"] == []
    assert [path for path in geo.parent.rglob("geo*") if path.is_file()] == []


@pytest.mark.parametrize("suffix", [".txt", ".sec"])
def test_a_renamed_bank_can_start_afresh(geo, ucat, passphrase, suffix):
    if suffix == ".sec":
        ucat("encrypt", geo, "--remove-plain")
    renamed = geo.with_suffix(suffix).rename(geo.with_name(f"next year{suffix}"))
    assert ucat("resolve", renamed, "--set-aside").code == 0
    assert sit(ucat, renamed, "Cy", 60).code == 0
    assert [name for name, _ in sittings(ucat, renamed)] == ["Cy"]
    assert (geo.parent / "histories" / f"geo{suffix}").exists()


@pytest.mark.parametrize("opened", [False, True])
def test_a_renamed_bank_with_no_results_finds_its_classes_and_tests(tmp_path, ucat, opened):
    bank = write_bank(tmp_path)
    (tmp_path / "8A.csv").write_text("ID,Name\ns-1,Ann\n")
    ucat("add-class", bank, "8A", tmp_path / "8A.csv")
    ucat("add-test", bank, "Rivers", "--class", "8A")
    plan = Course(bank).plan()
    assert plan.students and plan.tests
    if opened:
        ucat("run", bank)
    renamed = bank.rename(bank.with_name("Year 8.txt"))
    other = shutil.copy(sample_path("geography"), tmp_path / "geo.txt")
    assert sit(ucat, other, "Cy", 60)[::2] == (0, "")
    refused = sit(ucat, renamed, "Bob", 3)
    assert refused.code == 1 and "renamed from quiz.txt" in refused.err
    assert ucat("resolve", renamed, "--keep").code == 0
    assert Course(renamed).plan() == plan
    assert sit(ucat, renamed, "Bob", 60)[::2] == (0, "")


def test_settings_that_name_no_bank_are_offered_and_can_be_left(tmp_path, ucat):
    bank = write_bank(tmp_path)
    (tmp_path / "old.settings.toml").write_text("time_limit = 9\n")
    warned = ucat("run", bank)
    assert warned.code == 0 and "renamed from old.txt" in warned.err
    assert "renamed from old.txt" in ucat("resolve", bank).out
    assert ucat("resolve", bank, "--set-aside").code == 0
    assert ucat("resolve", bank).code == 0
    assert Course(bank).settings() == Settings()


def test_results_are_found_after_all_that_was_beside_the_bank_is_renamed(geo, ucat, passphrase):
    ucat("encrypt", geo, "--remove-plain")
    for path in list(geo.parent.glob("geo.*")):
        path.rename(path.with_name(path.name.replace("geo", "maps")))
    renamed = geo.with_name("maps.sec")
    assert ucat("resolve", renamed, "--keep").code == 0
    assert sittings(ucat, renamed) == [("Ann", 5), ("Bob", 2)]
    assert ucat("report", renamed, "--json").json["notes"] == []


def test_neither_a_copy_nor_another_bank_is_taken_for_a_renamed_one(geo, ucat):
    copy = shutil.copy(geo, geo.with_name("copy.txt"))
    assert sit(ucat, copy, "Cy", 60)[::2] == (0, "")
    geo.unlink()
    assert sit(ucat, write_bank(geo.parent), "Cy", 60)[::2] == (0, "")


@pytest.mark.parametrize("answered", [0, 2])
def test_a_sitting_is_not_resumed_on_another_bank_of_the_same_name(tmp_path, ucat, answered):
    bank = shutil.copy(sample_path("geography"), tmp_path / "quiz.txt")
    ucat("run", bank, "--length", 5, stdin="Bob\n" + "1\n" * answered)
    write_bank(tmp_path)
    ucat("run", bank, "--length", 4, stdin="Bob\n" + "1\n" * 4)
    (filed,) = Course(bank).read_history().sittings
    assert [answer.text[:6] for answer in filed.answers] == ["Puzzle"] * 4
    assert sittings(ucat, bank) == [("Bob", 4), ("Bob", answered)]


def test_a_replaced_banks_results_are_set_aside_and_can_be_reported(geo, ucat):
    write_bank(geo.parent, name="geo.txt")
    assert "ucat resolve" in sit(ucat, geo, "Cy", 5).err
    assert sittings(ucat, geo) == [("Ann", 5), ("Bob", 2)]
    assert ucat("resolve", geo, "--set-aside").code == 0
    assert sit(ucat, geo, "Bob", 5).code == 0
    assert sittings(ucat, geo) == [("Bob", 5)]
    old = geo.parent / "histories/set aside 1/geo.txt"
    assert sittings(ucat, geo, old) == [("Ann", 5), ("Bob", 2)]


def reword(path, *, options):
    questions = [
        replace(
            question,
            text=f"Tell me: {question.text}",
            options=tuple(f"{each}!" for each in question.options) if options else question.options,
        )
        for question in Course(path).bank
    ]
    write_bank(path.parent, Bank(tuple(questions)), path.name)


def test_rewording_every_question_keeps_the_bank(geo, ucat):
    reword(geo, options=False)
    assert "You have finished" in sit(ucat, geo, "Bob", 3).out
    assert sittings(ucat, geo) == [("Ann", 5), ("Bob", 5)]


def test_what_was_recorded_is_reported_though_no_word_is_left(geo, ucat, tmp_path):
    measure = ucat("report", geo, "--json").json["sittings"][0]["ability"]
    reword(geo, options=True)
    assert ucat("report", geo, "--json").json["sittings"][0]["ability"] == measure
    assert "Ann" in ucat("report", geo).out
    assert ucat("report", geo, "--student", "Ann").code == 0
    assert ucat("resolve", geo, "--keep").code == 0
    assert sit(ucat, geo, "Cy", 5).code == 0


@pytest.mark.parametrize("name", ["5", "2", "12", "3."])
def test_a_stray_key_is_no_name(geo, ucat, name):
    sit(ucat, geo, name, 5)
    assert [each for each, _ in sittings(ucat, geo)] == ["Ann", "Bob"]


@pytest.mark.parametrize("name", ["李", "S7", "101", "20240517"])
def test_short_names_and_student_numbers_are_names(geo, ucat, name):
    sit(ucat, geo, name, 5)
    assert (name, 5) in sittings(ucat, geo)


def test_a_script_cannot_choose_a_short_passphrase(geo, ucat, passphrase, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("UCAT_PASSPHRASE", "seven77")
        assert "at least 8" in ucat("encrypt", geo).err
    assert not geo.with_suffix(".sec").exists()
    ucat("encrypt", geo)
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "x")
    assert "at least 8" in ucat("passphrase", geo.with_suffix(".sec")).err


def test_interruptions_are_recorded_and_reported(tmp_path, ucat):
    bank, start = write_bank(tmp_path), datetime(2026, 1, 5, 9, tzinfo=UTC)
    now = [start]
    room = Room(Course(bank), Settings().override(length=3), clock=Clock(now=lambda: now[0]))
    live = room.begin("Eve")
    now[0] += timedelta(seconds=20)
    answer(live, 1)
    live.release()
    now[0] += timedelta(seconds=95)
    live = room.begin("Eve")
    answer(live, 1)
    read_on(live).pause()
    now[0] += timedelta(seconds=30)
    live.let_go_on()
    answer(live, 1)
    live.file()
    left, paused = start + timedelta(seconds=20), start + timedelta(seconds=115)
    assert Course(bank).read_history().sittings[0].interruptions == (
        Interruption(when=left, question_number=2, seconds=95, kind="resumed"),
        Interruption(when=paused, question_number=3, seconds=30, kind="paused by the supervisor"),
    )
    first = ucat("report", bank, "--json").json["sittings"][0]["interruptions"][0]
    assert first == {"when": left.isoformat(), "question": 2, "seconds": 95, "kind": "resumed"}
    assert "interrupted" in ucat("report", bank).out
    assert "question 2" in ucat("report", bank, "--student", "Eve").out
