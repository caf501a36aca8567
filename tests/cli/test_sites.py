import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.classroom.sitting.test_sharing import add, sit
from tests.recalibrated_world import course_in
from tests.school import ANN_A, ANN_B, BEN, CY, school
from tests.sites_world import (
    MEANS,
    site_scores,
    sittings_at,
    worst_difference,
    worth_leaking,
)
from tests.support import leaks, make_bank, original_cipher, write_bank
from tests.world import World
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.settings.editor import SettingsEditor
from ucat.classroom.housekeeping.new_year import start_new_year
from ucat.classroom.sitting.room import Room
from ucat.errors import UsageError
from ucat.files.bank.file import BankFile
from ucat.files.bank.pictures import picture_from_file
from ucat.files.cipher import Keys
from ucat.records import Bank, Passage

pytestmark = pytest.mark.usefixtures("no_sync")


def _split(ucat, bank, sites, *options):
    done = ucat("split", bank, "--sites", sites, "-o", bank.parent / "out", *options)
    assert done.code == 0, done.err
    return [bank.parent / "out" / f"site-{n + 1}{bank.suffix}" for n in range(sites)]


def _sit(ucat, part, name):
    done = ucat("run", part, stdin=f"{name}\n" + "1\n2\n" * 30)
    assert done.code == 0, done.err


def _percents(questions):
    """By the Rasch model, from 70 to 130 units."""
    gaps = np.arange(70, 131, 10)[:, None] - [question.difficulty for question in questions]
    return 100 * (1 / (1 + np.exp(-gaps / 10))).mean(axis=1)


@pytest.mark.parametrize("sites", [2, 3, 4, 6])
def test_parts_overlap_and_each_is_the_bank_in_small(ucat, tmp_path, sites):
    rng = np.random.default_rng(sites)
    questions = [
        replace(
            question,
            difficulty=float(round(rng.normal(100, 14))),
            topic="Rare" if question.id == 120 else "ABCD"[question.id // 31],
            passage=Passage(f"P{question.id // 4}", "Read.") if question.id < 24 else None,
        )
        for question in make_bank(120)
    ]
    bank = Bank(tuple(questions), guessing=0.0)
    course = Course(write_bank(tmp_path, bank))
    add(course, "Drill", "practice")
    parts = [Course(path).bank for path in _split(ucat, course.path, sites)]
    practice = course.plan().practice_questions
    copies = Counter(question.id for part in parts for question in part)
    assert len(copies) == 120
    assert max(copies[n] for n in range(1, 120)) == 2
    for part in parts:
        assert all(question in bank for question in part)
        assert part.guessing == 0
        assert 0.28 < len(practice & part.position.keys()) / len(part) <= 1 / 3
        assert len(part) <= 1.1 * 240 / max(sites, 3)
        assert {question.topic for question in part} == {*"ABCD", "Rare"}
        assert all(q in part for q in bank if q.passage in part.passages.values())
        assert np.abs(_percents(part) - _percents(bank)).max() < 1


def test_a_part_has_the_settings_and_only_its_own_pictures(ucat, tmp_path):
    questions = list(make_bank(45))
    for number in range(6):
        Image.new("L", (4, 4), number).save(tmp_path / "p.png")
        picture = picture_from_file(tmp_path / "p.png", "Grey")
        questions[number] = replace(questions[number], picture=picture)
    BankFile.create(tmp_path / "quiz.txt", Bank(tuple(questions)))
    course = Course(tmp_path / "quiz.txt")
    course.save_settings(course.settings().override(time_limit=9))
    for part in map(Course, _split(ucat, course.path, 3)):
        assert part.settings().rules.time_limit == 9
        assert [p for p in course.bank.pictures if part.pictures.has(p)] == part.bank.pictures != []


def test_a_part_has_the_tests_but_only_the_students_that_are_added_to_it(ucat, tmp_path):
    course = school(tmp_path, sittings=[], bank=make_bank(90))
    assert ucat("retake", course.path, "--test", "Week 1", "--student", BEN.id).code == 0
    first, *_ = _split(ucat, course.path, 3)
    codes = [student.code for student in course.plan().roster.students]
    assert leaks(first.parent, ANN_A.name, BEN.name, BEN.id, CY.name, ANN_B.email, *codes) == []
    refused = ucat("run", first, "--test", "Week 1", stdin=f"{BEN.name}\n")
    assert "no student in 8A or 8B" in refused.err and "Question" not in refused.out

    (tmp_path / "8A.csv").write_text(f"Name,ID\n{BEN.name},{BEN.id}\n")
    assert ucat("add-class", first, "8A", tmp_path / "8A.csv").code == 0
    assert ucat("run", first, "--test", "Week 1", stdin=f"{BEN.name}\n" + "1\n2\n" * 30).code == 0
    assert ucat("merge", Course(first).history.path, "-o", course.history.path).code == 0
    assert [each.student_id for each in course.read_history().sittings] == [BEN.id]


@pytest.mark.parametrize("sites", [2, 3])
def test_no_practice_anywhere_shows_a_key_that_a_test_anywhere_asks(ucat, tmp_path, sites):
    bank = write_bank(tmp_path, make_bank(45))
    shown = sit(add(Course(bank), "Before", "practice", length=4), "Ann")
    parts = _split(ucat, bank, sites)
    # The whole bank goes its own way afterwards.
    whole = Course(bank)
    whole.save(whole.bank.with_questions(replace(q, difficulty=q.id % 7 + 97) for q in whole.bank))
    start_new_year(whole)
    asked = set()
    for course in map(Course, [bank, *parts]):
        size = len(course.bank)
        course.change_plan(lambda plan: replace(plan, tests=()))
        everything = course.settings().override(length=size - 15 if course.path == bank else 20)
        asked |= sit(Room(course, everything), "Ben")
        practised = sit(Room(course, course.settings().override(practice=True, length=size)), "Cy")
        assert size / 4 <= len(practised) <= size / 3
        exam = add(course, "Exam", "graded", length=size - len(practised))
        shown |= practised | sit(add(course, "Drill", "practice"), "Dee")
        asked |= sit(exam, "Eve")
        assert not exam.warnings()
    assert not shown & asked and len(shown | asked) == 45


def test_with_no_practice_a_site_tests_on_its_whole_part_and_shows_no_key(ucat, tmp_path):
    bank = write_bank(tmp_path, make_bank(45))
    part = Course(_split(ucat, bank, 3)[0])
    assert not Course(bank).has_settings
    assert len(sit(add(part, "Exam", "graded", length=30, feedback="answers"), "Ann")) == 30
    assert "split it again" in ucat("add-test", part.path, "Drill", "--purpose", "practice").err
    for rule in ({"practice": True}, {"feedback": "answers"}):
        with pytest.raises(UsageError, match="split it again"):
            SettingsEditor(part, part.settings()).change(*next(iter(rule.items())))
        with pytest.raises(UsageError, match="split it again"):
            Room(part, part.settings().override(**rule))
    assert [test.name for test in part.plan().tests] == ["Exam"]
    assert not part.settings().rules.shows_keys


def test_practice_leaves_each_site_what_its_test_needs(ucat, tmp_path):
    course = Course(write_bank(tmp_path, make_bank(45)))
    add(course, "Final", "graded", length=27)
    add(course, "Drill", "practice")
    for part in map(Course, _split(ucat, course.path, 3)):
        assert 1 <= len(part.plan().practice_questions & part.bank.position.keys()) <= 3


def test_a_bank_whose_keys_have_been_shown_is_not_split(ucat, tmp_path):
    course = Course(write_bank(tmp_path))
    sit(Room(course, course.settings().override(practice=True, length=30)), "Ann")
    assert "answers shown" in ucat("split", course.path, "--sites", 2, "-o", tmp_path / "out").err
    assert not course.has_settings


def test_a_mistyped_list_of_practice_questions_is_named(ucat, tmp_path):
    bank = write_bank(tmp_path)
    (tmp_path / "quiz.settings.toml").write_text('length = 5\npractice_questions = "2, 5"\n')
    assert "such as [2, 5]" in ucat("split", bank, "--sites", 2, "-o", tmp_path / "out").err


def test_refusals_name_the_cause_and_write_nothing(ucat, tmp_path):
    def refusal(bank, sites):
        done = ucat("split", bank, "--sites", sites, "-o", tmp_path / "out")
        assert done.code
        return " ".join(done.err.split())

    small = write_bank(tmp_path, make_bank(24), "small.txt")
    assert "too small for 3 sites. A site would have 16 questions" in refusal(small, 3)
    assert "2 to 20 sites" in refusal(small, 1)
    one_passage = make_bank(40, passage=Passage("P", "Read."))
    assert "passage" in refusal(write_bank(tmp_path, one_passage, "reading.txt"), 2)
    bank = write_bank(tmp_path)
    ucat("add-test", bank, "Final", "--length", 35)
    assert "couldn't give 'Final'" in refusal(bank, 3)
    assert not (tmp_path / "out").exists()

    other = write_bank(tmp_path, name="other.txt")
    first, _ = _split(ucat, other, 2)
    assert "an earlier split is here" in refusal(other, 2)
    assert "Split the whole bank" in refusal(first, 2)


def test_histories_under_three_passphrases_merge_back_with_no_alarm(
    ucat, tmp_path, passphrase, monkeypatch
):
    course = Course(write_bank(tmp_path))
    course.save_settings(course.settings().override(length=6))
    ucat("encrypt", course.path, "--remove-plain")
    bank, own = tmp_path / "quiz.sec", [f"words of site {n}" for n in (1, 2, 3)]
    for number, words in enumerate(own, 1):
        monkeypatch.setenv(f"UCAT_PASSPHRASE_{number}", words)
    parts = _split(ucat, bank, 3, "--own-passphrases")
    assert ucat("check", parts[0]).code == 1
    histories = []
    for part, words in zip(parts, own, strict=True):
        site = tmp_path / "away" / part.stem
        site.mkdir(parents=True)
        for path in part.parent.glob(f"{part.stem}.*"):
            shutil.move(path, site)
        monkeypatch.setenv("UCAT_PASSPHRASE", words)
        _sit(ucat, site / part.name, f"Ann of {part.stem}")
        assert integrity.on_record(Course(site / part.name, keys=Keys(words))) == []
        histories.append(site / "histories" / part.name)
    assert leaks(tmp_path, "Puzzle", "Ann of") == []

    monkeypatch.setenv("UCAT_PASSPHRASE", passphrase)
    merge = ("merge", "-o", tmp_path / "histories" / "quiz.sec")
    assert "Added 2 sittings" in ucat(*merge, *histories[:2]).out
    _sit(ucat, bank, "Bo")
    monkeypatch.delenv("UCAT_PASSPHRASE_3")
    assert "site-3.sec: this file needs another passphrase" in ucat(*merge, *histories).err
    monkeypatch.setenv("UCAT_PASSPHRASE_3", own[2])
    assert "Added 1 sitting;" in ucat(*merge, *histories).out
    report = ucat("report", bank, "--json").json
    assert [each.get("site") for each in report["sittings"]] == ["site-1", "site-2", None, "site-3"]
    assert report["notes"] == []
    assert {site["link"] for site in report["sites"]} == {"none"}
    assert "Not linked yet" in ucat("report", bank).out


def test_the_parts_of_an_original_sec_are_encrypted(ucat, tmp_path, passphrase):
    (tmp_path / "OLD.SEC").write_bytes(original_cipher(write_bank(tmp_path).read_bytes()))
    assert ucat("add-test", tmp_path / "OLD.SEC", "Drill", "--purpose", "practice").code == 0
    _split(ucat, tmp_path / "OLD.SEC", 2)
    assert leaks(tmp_path / "out", "Puzzle") == []
    whole = Course(tmp_path / "OLD.SEC").plan().practice_questions
    part = Course(tmp_path / "out" / "site-1.sec", keys=Keys(passphrase))
    assert whole and part.plan().practice_questions == whole


def test_a_sites_history_beside_the_bank_is_not_taken_for_its_former_name(ucat, tmp_path):
    bank = write_bank(tmp_path)
    first, _ = _split(ucat, bank, 2)
    _sit(ucat, first, "Ann")
    shutil.copytree(first.parent / "histories", tmp_path / "histories")
    assert integrity.on_record(Course(bank)) == []


def test_one_name_at_two_sites_is_two_students(ucat, tmp_path):
    bank = write_bank(tmp_path)
    for part in _split(ucat, bank, 2):
        _sit(ucat, part, "Ann")
    ucat("merge", tmp_path / "out/histories/*.txt", "-o", tmp_path / "histories" / bank.name)
    assert "2 sittings by 2 students" in ucat("report", bank).out
    assert '"Ann, site-1" or "Ann, site-2"' in ucat("report", bank, "--student", "Ann").err
    (sitting,) = ucat("report", bank, "--student", "ann, site-2", "--json").json["sittings"]
    assert sitting["site"] == "site-2"


def test_a_report_without_two_sites_says_nothing_of_them(ucat, tmp_path):
    bank = write_bank(tmp_path)
    _sit(ucat, bank, "Ann")
    assert "site" not in (ucat("report", bank).out + ucat("report", bank, "--json").out).lower()


def test_three_sites_come_back_on_one_scale_and_a_leak_is_found(ucat, tmp_path):
    rng, world = np.random.default_rng(0), World.drawn(0, size=90)
    bank, true, histories = course_in(tmp_path, world).path, [], []
    parts = list(map(Course, _split(ucat, bank, 3)))
    leaked = worth_leaking(world, parts[1].bank, MEANS[1], rng)
    for part, mean in zip(parts, MEANS, strict=True):
        truth, scores = site_scores(world, mean, 1000, rng, leaked if part is parts[1] else None)
        part.add_sittings(sittings_at(part.bank, scores, rng))
        true.append(truth.mean())
        histories.append(part.history.path)
    assert ucat("merge", *histories, "-o", tmp_path / "histories" / bank.name).code == 0
    assert "behaves differently at that site" in ucat("recalibrate", bank).out
    errors = [question.difficulty for question in Course(bank).bank] - world.even
    assert errors[leaked - 1] - np.median(errors) > -6  # the leak hasn't made it easy for all
    report = ucat("report", bank, "--json").json
    assert worst_difference([site["ability"] for site in report["sites"]], true) < 1.5
    assert [site["link"] for site in report["sites"]] == ["firm"] * 3
    assert [(odd["id"], odd["site"]) for odd in report["site_differences"]] == [(leaked, "site-2")]


def test_a_title_that_happens_to_name_a_site_does_not_stop_practice(ucat, tmp_path):
    path = write_bank(tmp_path, replace(make_bank(30), title="Rivers\nSite: Main campus"))
    assert Course(path).bank.site == "Main campus"
    assert ucat("add-test", path, "Revision", "--purpose", "practice").code == 0
