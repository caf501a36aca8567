"""Typed answers, passages, pictures, formulas and drafts, out of a bank and back."""

import io
from dataclasses import replace

import pytest
from PIL import Image

from ucat.classroom.authoring import exporting, importing
from ucat.classroom.course.course import Course
from ucat.files.bank.file import BankFile
from ucat.files.bank.pictures import new_picture
from ucat.files.questions.sources import read_pasted, read_source
from ucat.records import Accepted, Bank, Kind, Passage, Question

SUFFIXES = [".xlsx", ".csv", ".gift"]


def picture(colour, kind, description):
    Image.new("RGB", (300, 200), colour).save(data := io.BytesIO(), kind)
    return new_picture(data.getvalue(), description)


def every_kind():
    story = Passage(
        "Tea; time", "One <b> & {two}.\n\n  Three: #4", picture("red", "PNG", 'A "cup"')
    )
    numbers = (Accepted("1/3", "2%"), Accepted("-0,5"))
    texts = (Accepted("7 cm"), Accepted("a*b = c"), Accepted("x -> y"))
    return Bank(
        (
            Question(
                1, r"What is \(\frac{1}{3}\)?", (), 0, kind=Kind.NUMBER, accepted=numbers, unit="m"
            ),
            Question(2, "Spell\n  it", (), 0, kind=Kind.TEXT, accepted=texts, passage=story),
            Question(3, "This?", ("x", "y"), 2, passage=story, picture=picture("blue", "JPEG", "")),
            Question(4, "Alone?", ("x", "y", "Both A and B"), 3),
            Question(5, "No key?", ("True", "False"), 0),
            Question(6, "Year?", (), 0, kind=Kind.TEXT, accepted=(Accepted("007"),)),
        )
    )


def through(course, suffix, folder):
    exporting.export(course, export := folder / f"export{suffix}")
    harvest = read_source(export)
    assert harvest.skipped == []
    return harvest


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_kind_comes_back(tmp_path, suffix):
    bank = every_kind()
    BankFile.create(tmp_path / "old.txt", bank)
    old = Course(tmp_path / "old.txt")
    harvest = through(old, suffix, tmp_path)
    importing.into_new_bank(harvest, tmp_path / "new.txt")
    new = Course(tmp_path / "new.txt")
    assert new.bank.questions == bank.questions
    assert [new.pictures.read(each) for each in new.bank.pictures] == [
        p.data for p in bank.pictures
    ]
    again = importing.into_course(harvest, old, update=True)
    assert (again.added, again.updated) == ([], [])


def test_a_bank_brings_its_pictures_and_keeps_its_passages_apart(tmp_path):
    bank = every_kind()
    BankFile.create(tmp_path / "old.txt", bank)
    other = replace(bank[4], passage=Passage("Tea; time", "Another story."))
    BankFile.create(tmp_path / "new.txt", Bank((other,)))
    course = Course(tmp_path / "new.txt")
    importing.into_course(read_source(tmp_path / "old.txt"), course)
    assert len(course.bank.passages) == 2 and all(map(course.pictures.has, course.bank.pictures))


def test_a_draft_takes_its_key_from_a_later_import(tmp_path):
    importing.into_new_bank(read_pasted("River?\nA. Alps\nB. Nile"), tmp_path / "new.txt")
    course = Course(tmp_path / "new.txt")
    importing.into_course(read_pasted("River?\n*A. Nile\nB. Alps"), course)
    assert [(q.options, q.key) for q in course.bank] == [(("Alps", "Nile"), 2)]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_public_typed_and_pictured_questions_come_back(shared, tmp_path, suffix):
    folders = [shared / "question-files" / name for name in ("gift", "moodlexml", "qti")]
    found = [each for f in folders for path in f.iterdir() for each in read_source(path).found]
    special = [each.question for each in found if each.question.is_typed or each.question.picture]
    bank = Bank(tuple(replace(question, id=n) for n, question in enumerate(special, 1)))
    assert len(bank) > 30
    BankFile.create(tmp_path / "old.txt", bank)
    back = through(Course(tmp_path / "old.txt"), suffix, tmp_path).found
    assert [replace(each.question, id=each.identifier) for each in back] == list(bank)
