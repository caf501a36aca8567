import csv
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import make_bank, make_sitting, write_bank
from ucat.classroom.authoring import exporting
from ucat.classroom.course.course import Course
from ucat.files.bank.file import BankFile
from ucat.files.cipher import Keys
from ucat.files.questions.sources import read_source
from ucat.records import Bank, Earlier, Question
from ucat.text import one_line, tidy

GIFT = "River? {=Nile ~Alps}\n\nDiscuss. {}\n\nSum? {~3 =4}\n"


def write(path, text):
    path.write_bytes(text.encode())
    return path


def bank_at(path, keys=None):
    return BankFile.read(path, keys).bank


def test_public_files_give_their_counts_and_pass_check(ucat, shared, tmp_path):
    folder = shared / "question-files"
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if not row["file"].startswith("real/")]
    assert len(rows) == 70
    for number, row in enumerate(rows):
        bank = tmp_path / f"{number}.txt"
        run = ucat("import", folder / row["file"], "-o", bank, "--json")
        imported, skipped = run.json["imported"], run.json["skipped"]
        questions = bank_at(bank).questions if bank.exists() else ()
        assert len(questions) == imported + run.json["drafts"]
        assert len(questions) + len(skipped) == int(row["total"]), row["file"]
        # The expected counts include questions that need a picture or a sound.
        media = sum(each["why"].startswith("it needs a") for each in skipped)
        keyed = sum(bool(question.key) for question in questions)
        assert keyed + media == int(row["single_choice"]) + int(row["true_false"]), row["file"]
        assert run.code == (0 if questions else 1)
        if questions:
            assert len(ucat("check", bank, "--json").json["questions"]) == len(questions)


@pytest.mark.parametrize(
    ("file", "keys"),
    [
        ("aiken/qas_aiken_1.txt", ["2.5", "Teaching with Moodle", "The workshop module"]),
        ("csv/qas_kahoot.csv", ["2.5", "Teaching with Moodle", "The workshop module"]),
        ("gift/pegjs_mc5.gift", ["no one", "entombed", "fourth", "China"]),
        ("gift/moodle_questions.gift.txt", ["yellow", "False", "True"]),
        ("moodlexml/amc2moodle_bank.xml", ["This is the good", "the good answer is"]),
        ("qti/instructure_bank.xml.qti", ["C", "True"]),
    ],
)
def test_keys_as_read_in_the_public_files(shared, file, keys):
    found = [each.question for each in read_source(shared / "question-files" / file).found]
    found = [question for question in found if question.options]
    assert [q.options[q.key - 1][: len(key)] for q, key in zip(found, keys, strict=False)] == keys


def test_import_lists_what_it_leaves_out(ucat, tmp_path):
    run = ucat("import", write(tmp_path / "a.sec", GIFT), "-o", tmp_path / "new.txt")
    assert "Imported 2 questions from GIFT" in run.out
    assert "line 3: another kind: essay (Discuss.)" in run.out
    assert bank_at(tmp_path / "new.txt").questions == (
        Question(1, "River?", ("Nile", "Alps"), 1, 100),
        Question(2, "Sum?", ("3", "4"), 2, 100),
    )


def test_nothing_usable_writes_nothing(ucat, tmp_path):
    run = ucat("import", write(tmp_path / "a", "Discuss. {}"), "-o", tmp_path / "new.txt")
    assert run.code == 1 and "essay" in run.err
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_appending_skips_duplicates_and_reuses_no_identifier(ucat, tmp_path):
    path = write_bank(tmp_path, make_bank(9))
    Course(path).add_sittings([make_sitting(make_bank(9), "Ann", {1: 1, 9: 1})])
    before = write_bank(tmp_path, make_bank(3)).read_bytes()
    assert ucat("import", write(tmp_path / "a", GIFT), "-o", path, "--json").json["imported"] == 2
    assert path.read_bytes().startswith(before)
    assert list(bank_at(path).position) == [1, 2, 3, 10, 11]
    again = ucat("import", write(tmp_path / "b", "River? {=Alps ~Nile}"), "-o", path, "--json")
    assert (again.code, again.json["imported"]) == (0, 0)
    assert again.json["skipped"][0]["why"] == "a duplicate of question 10, which has another key"


def test_no_student_is_asked_a_repeat_or_a_key_with_a_twin(ucat, tmp_path):
    source = write(tmp_path / "a", "One? {T}\n\nOne? {T}\n\nTwo? {=x ~x}")
    assert len(ucat("import", source, "-o", tmp_path / "b.txt", "--json").json["notes"]) == 2
    assert [q.retired for q in bank_at(tmp_path / "b.txt").questions] == [False, True, True]


@pytest.mark.parametrize("text", ["Dear all,\nthe\ntrip\nis\noff.\n", GIFT])
def test_a_file_that_is_no_bank_is_never_added_to(ucat, tmp_path, text):
    target = write(tmp_path / "notes.txt", text)
    assert ucat("import", write(tmp_path / "a", GIFT), "-o", target).code == 1
    assert target.read_bytes() == text.encode()


def test_encrypted_in_and_out(ucat, tmp_path, passphrase):
    secret = tmp_path / "new.sec"
    assert ucat("import", write_bank(tmp_path / "in", make_bank(3)), "-o", secret).code == 0
    assert ucat("import", write(tmp_path / "in" / "a", GIFT), "-o", secret).code == 0
    assert not any(b"Puzzle" in p.read_bytes() for p in tmp_path.iterdir() if p.is_file())
    run = ucat("import", secret, "-o", tmp_path / "out.txt")
    assert "anyone can read" in run.err
    assert bank_at(tmp_path / "out.txt") == bank_at(secret, Keys(passphrase))


RICH = Bank(
    (
        Question(
            2.5, "=1+1\n\n  {code} // x", ("1/2", "2.0", "-x", "%50%"), 3, 104.5, topic="a/b; c"
        ),
        Question(
            4, "Sky?", ("True", "False"), 2, 106, (99, 113), (Earlier(104),), explanation="A;\n#b"
        ),
        Question(7, "<b>B</b> & \\n", ("2", "1"), 1, 5, topic="top", pretest=True, a=1.25, c=0.2),
        Question(8, "Sky?", ("True", "False"), 2, retired=True, was=("0123456789",)),
        Question(9, "Rate", ("[html]", "b", "b"), 3, scores=(0, 1, 2), steps=(-5, 5), scale="s"),
        Question(20, "Guess", tuple("abcdefghi"), 9, guess=-1.5, omega=0.25),
    )
)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.gift"])
def test_an_export_comes_back_the_same(ucat, tmp_path, name):
    path, export = write_bank(tmp_path, RICH), tmp_path / name
    assert ucat("export-bank", path, "-o", export).code == 0
    assert ucat("export-bank", path, "-o", export).code == 1
    assert ucat("import", export, "-o", tmp_path / "back.txt").code == 0
    assert bank_at(tmp_path / "back.txt") == RICH
    again = ucat("import", export, "-o", path, "--update", "--json").json
    assert (again["imported"], again["updated"]) == (0, 0)


@pytest.mark.parametrize("retired", [{2}, {1, 2, 3}])
def test_gift_keeps_retired_questions_from_moodle(ucat, tmp_path, retired):
    bank = Bank(
        tuple(Question(n, f"Q{n}?", ("x", "y"), 1, retired=n in retired) for n in (1, 2, 3))
    )
    export = tmp_path / "out.gift"
    told = ucat("export-bank", write_bank(tmp_path, bank), "-o", export).out
    assert f"leave out {len(retired)} retired" in " ".join(told.split())
    for_moodle = [line for line in export.read_text().split("\n") if line[:2] not in ("", "//")]
    assert len(for_moodle) == 4 * (3 - len(retired))
    assert not any(f"Q{n}?" in line for line in for_moodle for n in retired)
    assert ucat("import", export, "-o", tmp_path / "back.txt").code == 0
    assert bank_at(tmp_path / "back.txt").questions == bank.questions


PIECES = [*"ab1 \n\\{}~=#:%[]<>/@;,\"'-+é$", "//", "::", "####", "->", "ANSWER: A", "A) ", "&lt;"]
TEXTS = (
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(tidy).filter(bool)
)


@settings(max_examples=40)
@given(st.lists(st.lists(TEXTS, min_size=5, max_size=7), min_size=1, max_size=3))
def test_any_text_survives_an_export(tmp_path, rows):
    questions = tuple(
        Question(n, text, tuple(options), 2, topic=one_line(topic), explanation=explanation)
        for n, (text, topic, explanation, *options) in enumerate(rows, 1)
    )
    course = Course(write_bank(tmp_path, Bank(questions)))
    for export in (tmp_path / "out.csv", tmp_path / "out.gift"):
        exporting.export(course, export)
        found = read_source(export).found
        assert tuple(replace(f.question, id=f.identifier) for f in found) == questions


@pytest.fixture
def edited(ucat, tmp_path):
    """A bank whose question 2 is answered, and its export with four edits and a new row."""
    bank = make_bank(6)
    path, sheet = write_bank(tmp_path, bank), tmp_path / "out.csv"
    Course(path).add_sittings([make_sitting(bank, "Ann", {2: 1})])
    ucat("export-bank", path, "-o", sheet)
    text = sheet.read_text("utf-8").replace("Choice e1,2,,70", "Choice e1,5,Sums,75")
    text = text.replace("number 2?", "two?").replace("number 3?", "three?")
    return bank, path, write(sheet, text + "6,Copied row?,x,y,,,,1\n")


def test_an_edited_export_changes_nothing_unless_asked(ucat, edited):
    bank, path, sheet = edited
    run = ucat("import", sheet, "-o", path)
    assert "question 1, which keeps its own key, topic and difficulty" in run.out
    assert "--update" in run.err
    assert bank_at(path).questions[:6] == bank.questions
    assert [q.text for q in bank_at(path).questions[6:]] == [
        "Puzzle two?",
        "Puzzle three?",
        "Copied row?",
    ]
    ucat("import", sheet, "-o", path, "--update")
    assert [q.retired for q in bank_at(path).questions] == [False, True, True, *[False] * 6]


def test_update_takes_edits_as_the_editor_would(ucat, edited):
    bank, path, sheet = edited
    for _ in range(2):
        assert ucat("import", sheet, "-o", path, "--update").code == 0
        assert bank_at(path).questions == (
            replace(bank[1], key=5, topic="Sums", difficulty=75),
            replace(bank[2], retired=True),
            replace(bank[3], text="Puzzle three?"),
            *bank.questions[3:],
            replace(bank[2], id=7, text="Puzzle two?"),
            Question(8, "Copied row?", ("x", "y"), 1),
        )


def test_update_keeps_the_slopes_of_a_later_recalibration(ucat, tmp_path):
    bank = make_bank(2, a=1.2, c=0.2)
    path, sheet = write_bank(tmp_path, bank), tmp_path / "out.csv"
    ucat("export-bank", path, "-o", sheet)
    later = replace(bank[1], difficulty=80, range=(75, 85), earlier=(Earlier(70),), a=0.7, c=0.1)
    write_bank(tmp_path, Bank((later, bank[2])))
    ucat("import", sheet, "-o", path, "--update")
    assert bank_at(path).questions == (later, bank[2])


def test_update_undoes_no_recalibration_and_trusts_no_other_bank(ucat, tmp_path):
    bank = make_bank(2)
    path, sheet = write_bank(tmp_path, bank), tmp_path / "out.csv"
    ucat("export-bank", path, "-o", sheet)
    later = replace(bank[1], difficulty=80, range=(75, 85), earlier=(Earlier(70),))
    write_bank(tmp_path, Bank((later, bank[2])))
    other = write(tmp_path / "other.csv", "Identifier,Question,A,B,Right option\n1,New?,x,y,1\n")
    for source in (sheet, other):
        ucat("import", source, "-o", path, "--update")
    assert bank_at(path).questions == (later, bank[2], Question(3, "New?", ("x", "y"), 1))
    # Typing the old value back in, on purpose, is an edit.
    ucat("export-bank", path, "-o", sheet, "--force")
    ucat(
        "import",
        write(sheet, sheet.read_text("utf-8").replace(",80,", ",70,")),
        "-o",
        path,
        "--update",
    )
    assert bank_at(path)[1] == bank[1]
