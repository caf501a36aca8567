import io
from datetime import datetime

import pytest
from openpyxl import Workbook

TWO = [("Capital of Peru?", ("Quito", "Lima", "Bogotá"), 2), ("1 + 1?", ("2", "3"), 1)]
ROWS = "Capital of Peru?,Quito,Lima,Bogotá,{}\n1 + 1?,2,3,,{}\n"
CLEAN = "Question,A,B,C,Answer\n" + ROWS.format("B", "A")


def workbook(*sheets):
    book, data = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Spring quiz, form 2\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
        CLEAN.replace("Question,A,B,C,Answer", "QUESTION , option_1,Option 2,OPTION3,key"),
        CLEAN + "Question,A,B,C,Answer\n",
        "Question,Choice A,Choice B,Choice C,Correct\n" + ROWS.format("(b)", "a"),
        "Question,Answer 1,Answer 2,Answer 3,Correct answer\n" + ROWS.format("2.0", "1"),
        "Question,Answer 1,Answer 2,Answer 3,Correct answer\n" + ROWS.format("lima", "2"),
        "Key,C,B,A,Stem\nB,Bogotá,Lima,Quito,Capital of Peru?\nA,,3,2,1 + 1?",
    ],
)
def test_sheets_as_people_save_them(questions, text):
    assert questions(text) == TWO


def test_kahoot(questions):
    header = [None, "Question - max 120 characters"]
    header += [f"Answer {n} - max 75 characters" for n in range(1, 5)]
    header += ["Time limit (sec) – 5, 10, or 240 secs", "Correct answer(s) - choose at least one"]
    rows = [[], [None, "Quiz template"], [None, "Add questions"], [], [], [], [], header]
    rows += [[1, "Capital of Peru?", "Quito", "Lima", "Bogotá", None, 20, 2]]
    rows += [[2, "1 + 1?", 2.0, 3, None, None, 20, 1], [3], [4, *[None] * 5, 20]]
    assert questions(workbook(rows)) == TWO


def test_blooket(questions):
    text = (
        '"Blooket\nImport Template",,,,,,,\nQuestion #,Question Text,Answer 1,Answer 2,'
        '"Answer 3\n(Optional)","Answer 4\n(Optional)","Time Limit (sec)\n(Max: 300 seconds)",'
        '"Correct Answer(s)\n(Only include Answer #)"\n'
        '1, "Capital of Peru?",Quito,Lima,,Bogotá,20,2\n2,1 + 1?,2,3,,,20,1\n3,,,,,,,\n'
    )
    assert questions(text) == TWO


def test_quizizz(read):
    header = ["Question Text", "Question Type", *(f"Option {n}" for n in range(1, 6))]
    header += ["Correct Answer", "Time in seconds", "Image Link", "Answer explanation"]
    advice = ["Text of the question\n\n(required)", "Question Type\n(default is Multiple Choice)"]
    advice += [*["Text for option"] * 5, "The correct option choice (between 1-5)."]
    gap = [None] * 3
    rows = [
        ["Sum?", "Multiple Choice", 2, 1, *gap, 2, 30, None, "Count."],
        ["Both?", "Checkbox", "a", "b", *gap, "1,2"],
        ["Both again?", "Multiple Choice", "a", "b", *gap, "1,2"],
        ["This?", "Multiple Choice", "a", "b", *gap, 1, 30, "https://example.org/a.png"],
    ]
    harvest = read(workbook([header, advice, *rows]))
    assert [(f.question.key, f.question.explanation) for f in harvest.found] == [(2, "Count.")]
    assert [(s.where, s.why.partition(":")[0]) for s in harvest.skipped] == [
        ("row 4", "another kind"),
        ("row 5", "several keys"),
        ("row 6", "it needs a picture that isn't in this file"),
    ]


def test_a_key_that_reads_two_ways_is_not_guessed(read, questions):
    rows = "Question,A,B,C,{}\n1 + 1?,2,3,4,2\n"
    harvest = read(rows.format("Answer"))
    assert harvest.found[0].question.is_draft and "place or its text" in harvest.notes[0].why
    assert questions(rows.format("Right option"))[0][2] == 2
    assert questions(rows.format("Answer") + "5 + 5?,9,10,11,10\n")[0][2] == 1
    assert questions(rows.format("Answer") + "5 + 5?,9,10,11,2\n")[0][2] == 2


def test_other_layouts(questions):
    wrong = "Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2\nSum?,10,11,9\n"
    assert questions(wrong) == [("Sum?", ("9", "10", "11"), 2)]
    assert questions("Question,Answer\nIs it?,FALSE\n") == [("Is it?", ("True", "False"), 2)]
    assert questions("Question,A,B,C,Key\nGap?,x,,z,C\n") == [("Gap?", ("x", "z"), 2)]


@pytest.mark.parametrize(
    ("cells", "units", "notes"),
    [
        (["104,5", ""], [104.5, 100], 0),
        (["Easy", "hard"], [90, 110], 0),
        (["-1.2", "0.5"], [88, 105], 0),
        (["1", "5"], [100, 100], 1),
        (["95", "tricky"], [95, 100], 1),
    ],
)
def test_difficulties(read, cells, units, notes):
    harvest = read("Question;A;B;Key;Difficulty\n" + "".join(f"Q?;x;y;A;{c}\n" for c in cells))
    assert [found.question.difficulty for found in harvest.found] == units
    assert len(harvest.notes) == notes


def test_a_fraction_that_became_a_date_is_reported(read):
    header = ["Question", "A", "B", "Key"]
    for source in (
        workbook([header, ["Half?", datetime(2024, 1, 2), "1/4", "A"]]),
        "Question,A,B,Key\nHalf?,2-Jan,x,A",
    ):
        assert "made a date" in read(source).skipped[0].why


def test_an_unquoted_comma_shifts_no_key(read):
    harvest = read("Question,A,B,Key\nWell, which?,B,A,B\n")
    assert not harvest.found and "more cells than headings" in harvest.skipped[0].why


def test_every_sheet_of_a_workbook_is_read(read):
    rows = [["Question", "A", "B", "Key"], ["Q?", "x", "y", "A"]]
    harvest = read(workbook([["Read me"]], rows, rows))
    assert [found.where for found in harvest.found] == [
        "sheet 'Sheet2' row 2",
        "sheet 'Sheet3' row 2",
    ]
    assert "no question headings" in harvest.notes[0].why


def test_with_no_column_of_keys_the_questions_are_drafts(read):
    [found] = read("Question,A,B\nQ?,x,y\n").found
    assert found.question.is_draft and found.question.options == ("x", "y")
