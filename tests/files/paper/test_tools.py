"""Results as other tools and teachers lay them out. The names are made up."""

import json
from dataclasses import replace

import openpyxl
import pytest

from tests.support import write_bank
from ucat.classroom.course.course import Course
from ucat.records import Accepted, Bank, Kind, Question

RIVER, PEAK, SEA = "Which river runs through Cairo?", "Which peak is highest?", "Name the salt sea."
BANK = Bank(
    (
        Question(1, RIVER, ("Congo", "Nile", "Niger"), 2),
        Question(2, PEAK, ("Everest", "K2", "Denali"), 1),
        Question(3, SEA, ("Red", "Black", "Dead"), 3),
    )
)
SUMS = Bank(
    (
        Question(1, "What is 5 - 2?", ("3", "1", "2"), 1),
        Question(2, "What is 4 / 2?", ("1", "3", "2"), 3),
    )
)
# In each sheet Ida has all right, and Omar only the second. He leaves the last, or gets it wrong.
SCORES = {"Ida Fell": [1, 1, 1], "Omar Vale": [0, 1, 0]}
ASKED = f"{RIVER},{PEAK},{SEA}"
IDA, OMAR = "Nile,Everest,Dead", "Congo,Everest,Red"
SHEETS = {
    "stray full stops": f"Name,{ASKED}\nIda Fell,Nile.,Everest,Dead\nOmar Vale,Congo.,everest.,Red",
    "google, with each question's score": f"""Timestamp,Username,Total score,Your name,\
Your name [Score],{RIVER},{RIVER} [Score],{RIVER} [Feedback],\
{PEAK},{PEAK} [Score],{SEA},{SEA} [Score]
2026/03/02 9:00:01 AM GMT,i@example.org,4.00 / 4,Ida Fell,-- / 0,Nile,2.00 / 2,,Everest,1.00 / 1,\
Dead,1.00 / 1
2026/03/02 9:00:07 AM GMT,o@example.org,1.00 / 4,Omar Vale,-- / 0,Congo,0.00 / 2,No,Everest,\
1.00 / 1,,0.00 / 1""",
    "google, in German": f"""Zeitstempel;Punkte;Klasse;Wie heißt du?;1. {RIVER};2. {PEAK};3. {SEA}
02.03.2026 09:00:01;3 / 3;Sieben;Ida Fell;Nile;Everest;Dead
02.03.2026 09:00:07;1 / 3;Sieben;Omar Vale;Congo;Everest;Red""",
    "google, in French, with the name last": f"""Horodateur,Score,{ASKED},Ton nom
02/03/2026 09:00,3 / 3,{IDA},Ida Fell
02/03/2026 09:01,1 / 3,{OMAR},Omar Vale""",
    "microsoft, signed in": f"""Id,Start time,Completion time,Email,Name,Total points,{SEA},\
Points - {SEA},{RIVER},Points - {RIVER},{PEAK},Points - {PEAK}
4,3/2/26 9:00,3/2/26 9:05,i@example.org,Ida Fell,30,Dead,10,Nile,10,Everest,10
7,3/2/26 9:00,3/2/26 9:06,o@example.org,Omar Vale,10,,0,Congo,0,Everest,10""",
    "microsoft, anonymous": f"""ID,Start time,Completion time,Email,Name,Tell us who you are,\
Points - Tell us who you are,{ASKED}
1,3/2/26 9:00,3/2/26 9:05,anonymous,,Ida Fell,,{IDA}
2,3/2/26 9:00,3/2/26 9:06,anonymous,,Omar Vale,,Congo;Niger;,Everest;,Red""",
    "moodle, each in their own order": f"""Last name,First name,Grade/10.00,Question 1,Response 1,\
Question 2,Response 2,Question 3,Response 3
Fell,Ida,10.00,{SEA} : Red; Dead; Black,Dead,{RIVER} : Nile; Congo; Niger,Nile,{PEAK},Everest
Vale,Omar,3.33,{PEAK}: K2; Denali; Everest,Everest,{SEA},-,{RIVER},Congo""",
    "moodle, responses alone": """Surname,First name,State,Grade/3.00,Response 1,Right answer 1,\
Response 2,Right answer 2,Response 3,Right answer 3
Fell,Ida,Finished,3.00,Nile,Nile,Everest,Everest,Dead,Dead
Vale,Omar,Finished,1.00,Niger,Nile,Everest,Everest,-,Dead
Moss,Pia,Never submitted,-,-,-,-,-,-,-""",
    "moodle, grades in German": """Nachname;Vorname;E-Mail-Adresse;Begonnen;Bewertung/10,00;\
F 1 /3,33;F 2 /3,33;F 3 /3,33
Fell;Ida;i@example.org;2. März 2026 09:00;10,00;3,33;3,33;3,33
Vale;Omar;o@example.org;2. März 2026 09:01;3,33;0,00;3,33;-
Gesamtdurchschnitt;;;;6,67;1,67;3,33;1,67""",
    "moodle, weighted, with a penalty": """Last name,First name,Grade/6.00,Q. 1 /1.00,Q. 2 /2.00,\
Q. 3 /3.00
Fell,Ida,6.00,1.00,2.00,3.00
Vale,Omar,1.75,-0.25,2.00,0.00
Overall average,,3.88,0.38,2.00,1.50""",
    "canvas, with an essay": f"""name,id,sis_id,section,submitted,901: {PEAK},2.0,\
902: Why do maps lie?,1.0,903: <p>{RIVER}</p>,1.0,904: {SEA},1.0,n correct,n incorrect,score
Ida Fell,31,,7A,2026-03-02 09:00:00 UTC,Everest,2.0,They are flat,1.0,Nile,1.0,Dead,1.0,4,0,5.0
Omar Vale,32,,7A,2026-03-02 09:00:00 UTC,Everest,2.0,,0.0,Congo,0.0,,0.0,1,3,2.0""",
    "canvas, new quizzes": f"""Name,ID,SISID,Submitted,Attempt,ItemID,ItemType,{RIVER},\
EarnedPoints,Status,ItemID,ItemType,{PEAK},EarnedPoints,Status,ItemID,ItemType,{SEA},EarnedPoints,Status
Ida Fell,31,,2026-03-02,1,71,choice,Nile,1,Graded,72,choice,Everest,1,Graded,73,choice,Dead,1,Graded
Omar Vale,32,,2026-03-02,1,71,choice,Congo,0,Graded,72,choice,Everest,1,Graded,73,choice,Red,0,""",
    "zipgrade, with words after the numbers": """Quiz Name,Class,ZipGrade ID,First Name,Last Name,\
Num Correct,#1 Student Response,#1 Primary Answer,#1 Points Earned,#2 Student Response,\
#2 Primary Answer,#2 Points Earned,#3 Student Response,#3 Primary Answer,#3 Points Earned
Maps,7A,11,Ida,Fell,3,B,B,2,A,A,2,C,C,2
Maps,7A,12,Omar,Vale,1,AB,B,0,A,A,2,,C,0""",
    "zipgrade, points alone": """Quiz Name,ZipGrade ID,First Name,Last Name,Num Questions,\
Num Correct,Percent Correct,Q1,Q2,Q3
Maps,11,Ida,Fell,3,3,100,1,1,1
Maps,12,Omar,Vale,3,1,33.3,0,1,0""",
    "a row an answer": """Student,Question,Answer
Ida Fell,1,B
Ida Fell,2,A
Ida Fell,3,C
Omar Vale,2,A
Omar Vale,1,C""",
    "a row an answer, in Spanish": f"""Pregunta,Respuesta correcta,Jugador,Respuesta
{RIVER},Nile,Ida Fell,Nile
{RIVER},Nile,Omar Vale,Congo
{PEAK},Everest,Ida Fell,Everest
{PEAK},Everest,Omar Vale,Everest
{SEA},Dead,Ida Fell,Dead
{SEA},Dead,Omar Vale,""",
    "double marks as a star": "Name,Q1,Q2,Q3\nIda Fell,B,A,C\nOmar Vale,*,A,MULT",
    "double marks in brackets": 'Name,1,2,3\nIda Fell,2,1,3\nOmar Vale,"(1,2)",1,13',
    "a string of digits": "ID,Name,Responses,Score\n101,Ida Fell,213,3\n102,Omar Vale,*1-,1",
    "strings with no headings": "KEY         BAC\nIda Fell    BAC\nOmar Vale   AA-",
    "a list in one cell": 'Name,Paper\nIda Fell,"B,A,C"\nOmar Vale,"A,A,"',
    "a column a student, with a key": f"""Maps test
No.,Question,Key,Ida Fell,Omar Vale
1,{RIVER},B,B,A
2,{PEAK},A,A,A
3,{SEA},C,C,
Total,,,3,1""",
    "a column a student, with scores": ",Ida Fell,Omar Vale\n1,1,0\n2,1,1\n3,1,0",
    "a column a student, with ticks": "Frage,Ida Fell,Omar Vale\nQ1,✓,\nQ2,✓,✓\nQ3,✓,",
    "first and last names in French": f"""Horodateur,Groupe,Nom,Prénom,{ASKED}
02/03/2026 09:00,Sept A,Fell,Ida,{IDA}
02/03/2026 09:01,Sept B,Vale,Omar,{OMAR}""",
    "ones for ticks": "Name,Q1,Q2,Q3\nIda Fell,1,1,1\nOmar Vale,,1,",
    "a form with room to spare": "Name,Q1,Q2,Q3,Q4,Q5\nIda Fell,B,A,C,,\nOmar Vale,A,A,,,",
    "the questions last": "Ida Fell,Omar Vale,Question\nB,A,１\nA,A,2\nC,A,3",
    "numbered rows": "No,Who,a,b,c\n1,Ida Fell,B,A,C\n2,Omar Vale,A,A,A",
}


@pytest.fixture
def take(ucat, tmp_path):
    def run(text, *options, bank=BANK):
        path, sheet = write_bank(tmp_path, bank), tmp_path / "sheet"
        if text:
            sheet.write_bytes(text.encode())
        result = ucat("import-answers", path, sheet, *options)
        return result, Course(path).read_history().sittings

    return run


def scores(sittings):
    return {s.name: [a.score for a in sorted(s.answers, key=lambda a: a.id)] for s in sittings}


@pytest.mark.parametrize("kind", SHEETS)
def test_each_layout_gives_the_same_scores(take, kind):
    run, sittings = take(SHEETS[kind], "--blank", "wrong")
    assert scores(sittings) == SCORES, run.err
    assert "otherwise than" not in run.out


def test_the_shared_cases(ucat, shared, tmp_path):
    cases = json.loads((shared / "cases" / "expected.json").read_bytes())
    cases = [case for case in cases if case["kind"] == "answers"]
    assert len(cases) == 12
    for case in cases:
        bank = tmp_path / f"{case['file']}.txt"
        bank.write_bytes((shared / "cases" / case["bank"]).read_bytes())
        run = ucat("import-answers", bank, shared / "cases" / case["file"])
        got = scores(Course(bank).read_history().sittings)
        assert {name: sum(row) for name, row in got.items()} == case["students"], run.err


def test_kahoots_other_sheets_add_nobody_twice(take, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Played on", "2 Mar 2026"])
    summary, raw = book.create_sheet("Kahoot! Summary"), book.create_sheet("RawReportData Data")
    summary.append(["Rank", "Player", "Total Score (points)", "Q1", RIVER, "Q2", PEAK, "Q3", SEA])
    summary.append([1, "Ida Fell", 2700, 900, "Nile", 900, "Everest", 900, "Dead"])
    raw.append(["Question Number", "Question", "Answer 1", "Correct Answers", "Player", "Answer"])
    for name, given in (("Ida Fell", IDA), ("Omar Vale", "Congo,Everest,")):
        for q, answer in zip(BANK, given.split(","), strict=True):
            raw.append([f"{q.id} Quiz", f"<b>{q.text}</b>", q.options[0], "?", name, answer])
    book.save(tmp_path / "sheet")
    run, sittings = take(None, "--blank", "wrong")
    assert len(sittings) == 2 and scores(sittings) == SCORES
    assert "Kahoot! Summary" in run.out


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("Name,What is 5 - 2?,What is 4 / 2?\nIda,3,2", [1, 3]),
        ("Name,Q1,Q2,Total\nIda,3,2,2", [1, 3]),
        ("Name,Q1,Q2,Total\nIda,1,3,2", [1, 3]),
        ("Name,Response 1,Response 2,Grade/2.00\nIda,3.0,1,1.00", [1, 1]),
    ],
)
def test_options_that_are_numbers(take, text, choices):
    _, [sitting] = take(text, bank=SUMS)
    assert [answer.choice for answer in sitting.answers] == choices


def test_numbers_that_could_be_places_or_texts_are_asked_about(take):
    run, sittings = take("Name,Q1,Q2\nIda,3,2", bank=SUMS)
    assert not sittings and "--marks options or --marks text" in run.err
    assert scores(take(None, "--marks", "text", bank=SUMS)[1]) == {"Ida": [1, 1]}


def test_a_time_or_a_remark_is_never_a_name(take):
    rows = f"2-3-2026 9:00:00,Too hard,{IDA}\n2 maart 2026 9:01,Really good,{OMAR}"
    _, sittings = take(f"Tijdstempel,Hoe ging het?,{ASKED}\n{rows}")
    assert [sitting.name for sitting in sittings] == ["Unnamed, row 2", "Unnamed, row 3"]


def test_a_second_classs_unnamed_rows_come_in_once(take):
    take("Q1,Q2,Q3\nB,A,C\nA,A,A")
    assert len(take("Q1,Q2,Q3\nB,A,C\nC,C,C")[1]) == 4
    assert len(take("Q1;Q2;Q3\nC;C;C\nB;A;C")[1]) == 4


def test_blanks_are_asked_about(take):
    run, sittings = take("Name,1,2,3\nIda,✓,,NA")
    assert (run.code, sittings) == (1, []) and "--blank wrong, or --blank not-asked" in run.err
    assert scores(take(None, "--blank", "wrong")[1]) == {"Ida": [1, 0]}
    assert scores(take(None, "--blank", "not-asked")[1]) == {"Ida": [1]}


def test_nothing_is_dropped_unsaid(take):
    run, _ = take(
        f"Term 2\nName,Age,{RIVER},{PEAK},Any remarks?\nIda,12,Nile,K2,Fun\nOmar,12,AB,K2\nMean,12"
    )
    for said in ("Term 2", "'Age', 'Any remarks?'", "row 5: it isn't a student's", "'AB'"):
        assert said in run.out


def test_a_sheets_own_totals_are_checked(take):
    run, sittings = take("Name,1,2,3,Total\nIda,A,B,A,3\nOmar,A,B,C,2\nPia,A,A,A,2")
    assert not sittings and "'Total' has 3 where these answers score 0" in run.err
    assert len(take(None, "--column", "E=nothing")[1]) == 3
    run, sittings = take("Name,1,2,3,Total\nAl,B,A,C,3\nBo,B,A,A,2\nCy,B,B,A,2")
    assert len(sittings) == 6 and "row 4: its total in 'Total' is 2, but it scores 1" in run.out


def test_another_version_of_the_paper_is_left_out_by_name(take):
    head = "Name,Stu1,PriKey1,Stu2,PriKey2,Stu3,PriKey3\n"
    run, sittings = take(head + "Ida,B,B,A,A,C,C\nOmar,C,C,B,B,A,A")
    assert (
        scores(sittings) == {"Ida": [1, 1, 1]} and "another version of the paper (Omar)" in run.out
    )


def test_a_string_that_is_too_short_is_not_guessed_at(take):
    run, sittings = take("Name,Answers\nIda,BAC\nOmar, AC\nPia,BAA")
    assert list(scores(sittings)) == ["Ida", "Pia"] and "(Omar)" in run.out


def test_the_teacher_can_say_what_a_column_holds(take):
    text = "Form,Seat,first,second\nIda,4,Dead,Nile"
    assert take(text)[0].code == 1
    told = ["--column", "A=name", "--column", "c=3", "--column", "D=Q1"]
    run, sittings = take(None, *told, "--dry-run")
    assert not sittings and "2 of 2 right" in run.out and "question 3" in run.out
    assert scores(take(None, *told)[1]) == {"Ida": [1, 1]}
    assert take(None, "--column", "A=9")[0].code == 2


def test_typed_answers(take):
    typed = replace(BANK[1], options=(), key=0)
    bank = BANK.with_questions(
        [
            replace(typed, kind=Kind.TEXT, accepted=(Accepted("Nile"),)),
            replace(typed, id=3, text="Half?", kind=Kind.NUMBER, accepted=(Accepted("0.5"),)),
        ]
    )
    _, sittings = take("Name,1,2,3\nIda Fell,the NILE,A,1/2\nOmar Vale,nile,A,0", bank=bank)
    assert scores(sittings) == {"Ida Fell": [0, 1, 1], "Omar Vale": [1, 1, 0]}
    assert [answer.typed for answer in sittings[0].answers] == ["the NILE", "", "1/2"]


@pytest.mark.parametrize(
    "text",
    [
        "Question,Ida Fell,Omar Vale,Remarks\n1,B,A,easy\n2,A,A,\n3,C,A,teach again",
        "Question,Tema,Ida Fell,Omar Vale\n1,Ríos,B,A\n2,Montes,A,A\n3,Mares,C,A",
        "Name,Q1,Q2,Q3\nIda Fell,B,A,C\nUma Wren,off sick,,\nOmar Vale,A,A,A",
    ],
)
def test_remarks_in_a_students_place_are_reported_and_block_nobody(take, text):
    result, sittings = take(text)
    assert {each.name: [a.score for a in each.answers] for each in sittings} == SCORES
    assert "it holds remarks" in result.out + result.err
