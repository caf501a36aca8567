"""Sheets whose headings are unknown, missing or misleading."""

import json

import pytest

from ucat.errors import UcatError, UsageError
from ucat.files.questions.sources import with_columns

THREE = [
    ("Which river flows through Cairo?", ("Niger", "Nile", "Congo"), 2),
    ("What is the capital of Peru?", ("Lima", "Quito", "La Paz"), 1),
    ("How many sides has a hexagon?", ("Four", "Five", "Six"), 3),
]


def sheet(header, row):
    lines = [
        row.format(
            n=n, q=text, a=a, b=b, c=c, L="ABC"[key - 1], k=key, z=key - 1, t=(a, b, c)[key - 1]
        )
        for n, (text, (a, b, c), key) in enumerate(THREE, 1)
    ]
    return "\n".join([header, *lines] if header else lines)


LAYOUTS = {
    "German": sheet(
        "Nr.;Frage;Antwort 1;Antwort 2;Antwort 3;Lösung;Punkte", "{n};{q};{a};{b};{c};{k};{n}"
    ),
    "Indonesian": sheet("No,Soal,Kunci,Pilihan A,Pilihan B,Pilihan C", "{n},{q},{L},{a},{b},{c}"),
    "Welsh": sheet("Pwnc,Cwestiwn,Un,Dau,Tri,Ateb", "Daear,{q},{a},{b},{c},{t}"),
    "Finnish": sheet("Koe 1\n\nKysymys\tA\tB\tC\tOikein", "{q}\t{a}\t{b}\t{c}\t{L}"),
    "Japanese": sheet("問題,選択肢1,選択肢2,選択肢3,正解", "{q},{a},{b},{c},{k}"),
    "Hungarian": sheet("Kérdés,Válasz 1,Válasz 2,Válasz 3,Helyes válasz", "{q},{a},{b},{c},{k}"),
    "Latvian": sheet("Jautājums,Atbilde 1,Atbilde 2,Atbilde 3,Pareizā", "{q},{a},{b},{c},{k}"),
    "backwards": sheet("Clave,Opción C,Opción B,Opción A,Pregunta", "{L},{c},{b},{a},{q}"),
    "half known": sheet("Question,First,Second,Third,Answer", "{q},{a},{b},{c},{L}"),
    "unknown key": sheet("Question,A,B,C,Which one", "{q},{a},{b},{c},{L}"),
    "no headings, numbered": sheet("", "{n};{q};{a};{b};{c};{k}"),
    "no headings, key first": sheet("", "{q}\t{t}\t{a}\t{b}\t{c}"),
    "no headings, a remark": sheet(
        "", "{q},{a},{b},{c},{L},See page {n} of the atlas for more on it"
    ),
    "no headings, from 0": sheet("", "{q},{a},{b},{c},{z}"),
    "from 0": sheet("question,choice_a,choice_b,choice_c,correct_index", "{q},{a},{b},{c},{z}"),
    "from 0, in a list": sheet("prompt,choices,answer", '{q},"[""{a}"",""{b}"",""{c}""]",{z}'),
    "a cell, bars": sheet("Question,Options,Answer", "{q},{a}|{b}|{c},{L}"),
    "a cell, lines": sheet("Question,Choices,Key", '{q},"a) {a}\nb) {b}\nc) {c}",{L}'),
    "a cell, lettered": sheet("Question,Options,Answer", '{q},"A. {a}, B. {b}, C. {c}",{L}. {t}'),
    "a cell, commas": sheet("Question;Options;Answer", "{q};{a}, {b}, {c};{t}"),
    "a cell, by letter": sheet(
        "question;options;answer", "{q};{{'A': '{a}', 'B': '{b}', 'C': '{c}'}};{L}"
    ),
    "a cell, French": sheet("Énoncé,Propositions,Corrigé", "{q},{a}; {b}; {c},{t}"),
    "with the question": sheet("Question,Answer", '"{q}\nA. {a}\nB. {b}\nC. {c}",{L}'),
    "prefixed": sheet("Question,A,B,C,Answer", "{q},(a) {a},(b) {b},(c) {c},({L}) {t}"),
    "prefixed by number": sheet("Question,A,B,C,Answer", "{q},1) {a},2) {b},3) {c},{t}"),
    "JSON": json.dumps(
        {"quiz": [{"question": q, "options": os, "answer": os[key - 1]} for q, os, key in THREE]}
    ),
    "Markdown": sheet(
        "Here you are:\n\n| # | Question | A | B | C | Answer |\n|---|---|---|---|---|---|",
        "| {n} | {q} | {a} | {b} | {c} | **{L}** |",
    ),
    "starred": sheet("Question,A,B,C", "{q},{a},{b},{c}")
    .replace("Nile", "*Nile")
    .replace("Lima", "Lima*")
    .replace("Six", "Six ✓"),
}


def as_read(harvest):
    return [(f.question.text, f.question.options, f.question.key) for f in harvest.found]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_questions(questions, name):
    assert questions(LAYOUTS[name]) == THREE


@pytest.mark.parametrize(
    "text",
    [
        sheet("Frage,A,B,C,Punkte", "{q},{a},{b},{c},{n}"),
        sheet("Question,A,B,C,Points", "{q},{a},{b},{c},{n}"),
        sheet("", "{q},{a},{b},{c}"),
        "Question,A,B,C,Answer\nOne?,x,y,z,0\nTwo?,x,y,z,3\nThree?,x,y,z,1",
        "question,a,b,c,answer_index\nOne?,x,y,z,1\nTwo?,x,y,z,2",
        "1 + 1?,1,2,3\n1 + 2?,3,4,1\n2 + 2?,4,5,2",
    ],
)
def test_an_unsure_key_is_never_guessed(read, text):
    harvest = read(text)
    assert harvest.found and all(found.question.is_draft for found in harvest.found)


def test_a_guess_and_an_unused_column_are_named(read):
    guess, unused = (note.why for note in read(LAYOUTS["Welsh"]).notes)
    assert guess.endswith("skip,question,option,option,option,key")
    assert unused == "column 'Pwnc' isn't used"


def test_the_teacher_says_what_each_column_holds(read):
    harvest = read(
        "Cairo's river?,Nile,Niger,Congo,Africa\nPeru's capital?,Lima,Quito,La Paz,Andes"
    )
    told = with_columns(harvest, ["question", "key", "wrong", "wrong", "topic"])
    assert as_read(told)[0] == ("Cairo's river?", ("Congo", "Niger", "Nile"), 3)
    assert told.found[1].question.topic == "Andes"
    with pytest.raises(UsageError, match="must hold the question"):
        with_columns(harvest, ["option", "option"])


@pytest.mark.parametrize("years", [(7, 9, 11), (10, 11, 12), ("Y7", "Y8", "Y9"), (100, 200, 300)])
def test_school_years_are_no_difficulties(read, years):
    rows = "".join(f"Q{year}?,x,y,A,{year}\n" for year in years)
    harvest = read("Question,A,B,Answer,Level\n" + rows)
    assert [found.question.difficulty for found in harvest.found] == [100] * 3
    assert [note.why[:29] for note in harvest.notes] == ["column 'Level' isn't in units"]


def test_the_right_answer_before_the_wrong_ones_in_german(questions):
    text = "Frage;Richtige Antwort;Falsche Antwort 1;Falsche Antwort 2\nFluss?;Nil;Alpen;Gobi"
    assert questions(text) == [("Fluss?", ("Alpen", "Gobi", "Nil"), 3)]


def test_a_class_list_holds_no_questions(read):
    assert not read("Name,Class,Email\nAnn Lee,7A,a@b.c\nBo Chen,7B,b@b.c\nCy Diaz,7A,c@b.c").found


def test_html_in_a_cell(read):
    harvest = read(
        "Question,A,B,Answer\n<p>What is x<sup>2</sup>?</p>,H<sub>2</sub>O,y,A\n"
        "Which tag breaks a line?,<br>,<p>,A\n"
        "Name it. ![](cell.png),x,y,A\nWhich?,<img src='a.png'>,<img src='b.png'>,A"
    )
    assert as_read(harvest) == [
        ("What is x²?", ("H₂O", "y"), 1),
        ("Which tag breaks a line?", ("<br>", "<p>"), 1),
    ]
    assert all(each.why.startswith("it needs a picture") for each in harvest.skipped)


def test_a_passage_that_is_repeated_isnt_carried_down(read):
    rows = "Story,One?,x,y,A\nStory,Two?,x,y,A\n,Three?,x,y,A"
    found = read("Passage,Question,A,B,Answer\n" + rows).found
    assert [bool(each.question.passage) for each in found] == [True, True, False]


def test_a_key_that_ends_in_a_letter_is_its_options_text(questions):
    options = ("Vitamin C", "Vitamin A", "Vitamin D")
    text = f"Question,A,B,C,Answer\nIn oranges?,{','.join(options)},Vitamin C"
    assert questions(text) == [("In oranges?", options, 1)]
    assert questions(text.removesuffix("C") + "B") == [("In oranges?", options, 0)]


@pytest.mark.parametrize("repeated", [False, True])
def test_a_row_for_each_option(questions, repeated):
    rows = [
        f"{text if repeated or place == 1 else ''},{option},{'x' if place == key else ''}"
        for text, options, key in THREE
        for place, option in enumerate(options, 1)
    ]
    assert questions("\n".join(["Question,Option,Correct", *rows])) == THREE


def test_json_in_a_chat_with_a_flag_on_each_option(read, questions):
    listed = [
        {"question": q, "answers": [{"text": o, "correct": o == each[key - 1]} for o in each]}
        for q, each, key in THREE
    ]
    text = f"Here it is:\n```json\n{json.dumps(listed)}\n```\nEnjoy!"
    assert questions(text) == THREE
    assert [note.text for note in read(text).notes] == ["Here it is: Enjoy!"]


def test_json_with_a_list_of_wrong_answers(questions):
    listed = [{"question": "River?", "correct_answer": "Nile", "incorrect_answers": ["Alps", "Ob"]}]
    assert questions(json.dumps(listed)) == [("River?", ("Alps", "Nile", "Ob"), 2)]


def test_escapes_in_a_list_of_options(questions):
    text = "Question\tOptions\tAnswer\n" + "City?\t['Bogot\\u00e1', 'Lima']\tB"
    assert questions(text) == [("City?", ("Bogotá", "Lima"), 2)]


def test_a_web_page_named_as_a_workbook(read):
    with pytest.raises(UcatError, match="this is a web page"):
        read("<html><table><tr><td>Question</td></tr></table></html>", "quiz.xls")
