"""Files in the layouts that teachers have, through the command line and with no option."""

import json

from ucat.files.bank.file import BankFile
from ucat.text import tidy


def imported(ucat, source, tmp_path):
    bank = tmp_path / f"{source.name}.txt"
    # One line is too little to tell its encoding by.
    told = ["--encoding", "cp1254"] if source.name == "turkish-short.txt" else []
    run = ucat("import", source, "-o", bank, "--json", *told)
    assert run.code == 0, (source.name, run.err)
    return BankFile.read(bank).bank.questions, run.json


def right(question):
    return question.options[question.key - 1] if question.key else question.accepted[0].text


def test_each_listed_case_gives_its_questions(ucat, shared, tmp_path):
    listed = json.loads((shared / "cases" / "expected.json").read_text(encoding="utf-8"))
    for case in (case for case in listed if case["kind"] == "questions"):
        questions, _ = imported(ucat, shared / "cases" / case["file"], tmp_path)
        assert len(questions) == len(case["questions"]), case["file"]
        for question, wanted in zip(questions, case["questions"], strict=True):
            assert question.in_use and question.text == wanted["text_contains"], case["file"]
            assert (len(question.options), right(question)) == (wanted["options"], wanted["right"])


def test_a_chatbots_answer_and_a_test_paper(ucat, shared, tmp_path):
    keys = ["Chloroplast", "Newton", "Carbon dioxide", "7"]
    for name in ("word-key-at-end.docx", "chatbot.txt"):
        questions, _ = imported(ucat, shared / "cases" / name, tmp_path)
        assert list(map(right, questions)) == keys
        assert questions[0].text == "Which organelle carries out photosynthesis?"
    assert [q.explanation for q in questions] == [f"Because it is {key}." for key in keys]


def test_a_passage_in_the_first_row(ucat, shared, tmp_path):
    questions, _ = imported(ucat, shared / "cases" / "passage.xlsx", tmp_path)
    assert [q.passage.text[:20] for q in questions] == ["Maria moved to Leeds"] * 4


def test_a_maths_sheet(ucat, shared, tmp_path):
    questions, report = imported(ucat, shared / "cases" / "maths.xlsx", tmp_path)
    by_text = {question.text: question for question in questions}
    assert right(by_text["What is 7 × 8?"]) == "56"
    assert right(by_text["Which is a mammal?"]) == 'Both "Whale" and "Bat"'
    assert by_text["Find angle x in the diagram."].picture
    assert [row["where"] for row in report["skipped"]] == ["row 2", "row 9"]


def test_cells_as_excel_shows_them(ucat, shared, tmp_path):
    questions, report = imported(ucat, shared / "cases" / "cell-formats.xlsx", tmp_path)
    assert [question.options for question in questions] == [
        ("0.33", "0.67", "1"),
        ("1,000", "12,000", "7 cm"),
        ("3:30 PM", "3:30 AM", "9:00 AM"),
    ]
    assert [row["where"] for row in report["skipped"]] == ["row 2", "row 3", "row 4"]


def test_a_real_collection_in_its_own_layout(ucat, shared, tmp_path):
    source = shared / "question-files" / "real" / "opentriviaqa_geography.txt"
    lines = source.read_text(encoding="utf-8").splitlines()
    keys = [" ".join(line[2:].split()) for line in lines if line.startswith("^ ")]
    questions, _ = imported(ucat, source, tmp_path)
    assert len(questions) == len(keys) == 842
    pairs = [(right(q), key) for q, key in zip(questions, keys, strict=True) if q.key]
    assert len(pairs) >= 840
    assert [pair for pair in pairs if tidy(pair[1]).split() != pair[0].split()] == []


def test_a_preview_with_the_teachers_columns_writes_nothing(ucat, tmp_path):
    (sheet := tmp_path / "a.csv").write_bytes(b"River?,Nile,Alps\nPeak?,Everest,Po\n")
    run = ucat(
        "import", sheet, "-o", tmp_path / "b.txt", "--preview", "--columns", "question,key,wrong"
    )
    assert "River?\n  1. Alps\n✓ 2. Nile" in run.out and "This will import 2 questions" in run.out
    assert not (tmp_path / "b.txt").exists()
