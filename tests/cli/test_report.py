import csv
from dataclasses import replace
from html.parser import HTMLParser

import openpyxl
import pytest

from tests.classes import course_of
from tests.marked import LEVEL, changed, level_sitting, marks, miskeyed_course
from tests.sitting import answer
from tests.support import make_bank, make_sitting, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.files.bank.file import BankFile
from ucat.files.cipher import Keys
from ucat.records import Ended, Measure, Role

pytestmark = pytest.mark.usefixtures("no_sync")
ODD = "<script>&[/]é"


@pytest.fixture
def course(tmp_path):
    bank = changed(changed(LEVEL, 2, text="<img src=x>; why?"), 3, scores=(0, 0, 1, 2, 0))
    sittings = [
        level_sitting("=1+1", "1110", bank, decision="pass", forced=True, seconds=(5, 6, 7, 8)),
        level_sitting(ODD, "01", bank),
        level_sitting("Gone", "01", bank, left_out=True),
    ]
    course = course_of(tmp_path, bank, sittings)
    course.save_settings(Settings().override(bands={"A2": 80, "B1": 105}))
    return course


def _rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_json_has_the_documented_keys_and_lists_unfinished_sittings(ucat, tmp_path):
    course = miskeyed_course(tmp_path)
    live = Room(course, course.settings(), 1).begin("Late")
    answer(live, 1)
    live.release()
    found = ucat("report", course.path, course.history.path, "--json").json
    first, recorded = found["sittings"][0], course.read_history().sittings[0]
    assert (first["name"], first["ability"], first["se"]) == (
        "Student 0",
        recorded.measure.ability,
        6,
    )
    assert [(a["id"], a["choice"], a["right"]) for a in first["answers"]] == [
        (a.id, a.choice, a.right) for a in recorded.answers
    ]
    assert [found["sittings"][-1][key] for key in ("name", "ended")] == ["Late", "unfinished"]
    question = found["questions"][7]
    keys = ("id", "asked", "difficulty", "flags", "suggested_key")
    assert [question[key] for key in keys] == [8, 60, 100, ["wrong key"], 4]
    assert min(question["infit"], question["outfit"]) > 1
    logits = ucat("report", course.path, "--json", "--logits").json
    assert (logits["questions"][0]["difficulty"], logits["sittings"][0]["se"]) == (-1.5, 0.6)


def test_the_text_report_and_one_students(ucat, course):
    out = " ".join(ucat("report", course.path).out.split())
    assert "% 111 99–123 pass (unsure) B1 (or A2) 4 0:26 precise enough" in out
    assert f"{ODD} 50% 100 86–114" in out
    assert "Left out of the analyses: Gone." in out
    one = ucat("report", course.path, "--student", "=1+1", "--logits").out
    assert "=1+1 scored 1.10 ± 1.15 logits, after 4 questions." in one
    assert "Gone" not in one
    missing = ucat("report", course.path, "--student", "gonne")
    assert (missing.code, "Did you mean Gone?" in missing.err) == (1, True)


def _paper(sitting):
    answers = tuple(replace(answer, choice=None, option="") for answer in sitting.answers)
    return replace(sitting, answers=answers, ended=Ended.PAPER)


def _warm_up(sitting):
    answers = tuple(replace(answer, role=Role.WARM_UP) for answer in sitting.answers)
    return replace(sitting, answers=answers, measure=None)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("model", [{"topic": "Sea"}, {"a": 1.5, "c": 0.2}, {"retired": True}])
@pytest.mark.parametrize(
    "sittings",
    [
        [],
        [make_sitting(LEVEL, "Top", marks("11111"), measure=Measure(128, 19, "at least"))],
        [make_sitting(LEVEL, "Silent", {}, measure=None, ended=Ended.STOPPED)],
        [_paper(level_sitting("Paper", "0110")), _warm_up(level_sitting("Warm", "01"))],
    ],
)
def test_thin_histories_give_every_output(ucat, tmp_path, model, sittings):
    bank = course_of(tmp_path, make_bank(12, 100, 100, **model), sittings).path
    found = ucat("report", bank, "--json", "--html", tmp_path / "r.html").json
    assert [(s["name"], s["ability"]) for s in found["sittings"]] == [
        (s.name, s.measure and s.measure.ability) for s in sittings
    ]
    assert not any(question["flags"] for question in found["questions"])
    assert "nan" not in (tmp_path / "r.html").read_text("utf-8")
    files = [(f"--{kind}", tmp_path / f"{kind}.csv") for kind in ("grades", "answers", "matrix")]
    assert ucat("export", bank, *sum(files, ()), "--winsteps", tmp_path / "w.con").code == 0
    assert len(_rows(tmp_path / "grades.csv")) == len(sittings)


def test_the_originals_history_is_reported_and_another_banks_refused(ucat, tmp_path):
    history = tmp_path / "old.txt"
    history.write_text(
        "Test-taker's name: George\nEstimated ability: 108\nProbable ability range: 101- 115\n\n"
        "Question identifier: 1\nEstimated difficulty: 96\nQuestion text: Puzzle number 1?\n"
        "Answer: 2 , Choice b1\nThis answer is: RIGHT\n",
        "ascii",
    )
    (george,) = ucat("report", write_bank(tmp_path), history, "--json").json["sittings"]
    assert (george["ability"], george["se"], george["answers"][0]["right"]) == (108, 7, True)
    other = write_bank(
        tmp_path, changed(LEVEL, 1, text="Other?", options=tuple("VWXYZ")), "other.txt"
    )
    assert "another bank" in ucat("report", other, history).err
    assert "no such file" in ucat("report", other, tmp_path / "typo.txt").err


class _Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= set(dict(attributes))

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_users_text_stays_text(ucat, course, tmp_path):
    assert ucat("report", course.path, "--html", tmp_path / "r.html").code == 0
    page = _Page(tmp_path / "r.html")
    assert ODD in page.text
    assert "<img src=x>" in page.text
    assert not {"script", "img", "link"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert page.tags.count("svg") == 2 + 3  # the map, precision and each path
    ucat("report", course.path, "--html", tmp_path / "one.html", "--student", ODD)
    assert "=1+1" not in _Page(tmp_path / "one.html").text


def test_the_sheets(ucat, course, tmp_path):
    grades, answers, matrix = (tmp_path / name for name in ("g.xlsx", "a.csv", "m.csv"))
    ucat("export", course.path, "--grades", grades, "--answers", answers, "--matrix", matrix)
    titles, first, *_ = openpyxl.load_workbook(grades).active.iter_rows()
    row = {title.value: cell.value for title, cell in zip(titles, first, strict=True)}
    keys = ("Name", "Measure", "Error", "Result", "Forced", "Score", "Out of", "Seconds")
    assert [row[key] for key in keys] == ["=1+1", 111, 11.5, "pass", "yes", 4, 5, 26]
    assert first[0].data_type == "s"
    rows = _rows(answers)
    assert [(r["Name"], r["Question"], r["Choice"], r["Score"]) for r in rows[2:5]] == [
        ("'=1+1", "3", "4", "2"),
        ("'=1+1", "4", "1", "0"),
        (ODD, "1", "3", "0"),
    ]
    assert [r["Analysed"] for r in rows] == ["yes"] * 6 + ["no"] * 2
    assert [list(r.values())[:6] for r in _rows(matrix)] == [
        ["'=1+1", "1", "1", "2", "0", ""],
        [ODD, "0", "1", "", "", ""],
    ]


def test_winsteps_files(ucat, course, tmp_path):
    ucat("export", course.path, "--winsteps", tmp_path / "w.con")
    settings, labels = (tmp_path / "w.con").read_text("utf-8").split("&END\n")
    wanted = ['DATA="w.dat"', "ITEM1=1", "NI=12", "NAME1=14", "CODES=012", "ISGROUPS=DD0DDDDDDDDD"]
    assert set(wanted) <= set(settings.splitlines())
    assert labels.splitlines()[1::11] == ["2 <img src=x>, why?", "END LABELS"]
    data = (tmp_path / "w.dat").read_text("utf-8").splitlines()
    assert data == ["1120........ =1+1", f"01.......... {ODD}"]


def test_nothing_is_overwritten_unasked_and_the_course_never(ucat, course, tmp_path):
    kept = tmp_path / "w.dat"
    kept.write_bytes(b"mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    roundabout = tmp_path / "histories" / ".." / "quiz.txt"
    for arguments in (
        ["export", "--grades", tmp_path / "new.csv", "--winsteps", tmp_path / "w.con"],
        ["export", "--grades", tmp_path / "new.csv", "--matrix", tmp_path / "new.csv"],
        ["export", "--grades", tmp_path / "new.csv", "--matrix", tmp_path / "new.doc"],
        ["export", "--winsteps", roundabout, "--force"],
        ["report", "--html", course.history.path, "--force"],
        ["report", "--html", kept],
    ):
        assert ucat(arguments[0], course.path, *arguments[1:]).code == 1
    assert ucat("export", course.path).code == 2
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    assert ucat("report", course.path, "--html", kept, "--force").code == 0


def test_damage_fails_after_the_output_and_an_export_is_said_to_be_readable(
    ucat, tmp_path, passphrase
):
    BankFile.create(tmp_path / "quiz.sec", LEVEL, Keys(passphrase))
    course = Course(tmp_path / "quiz.sec", keys=Keys(passphrase))
    course.add_sittings([level_sitting(name, "10") for name in ("Ann", "Ben", "Cy")])
    assert "anyone who has it" in ucat("export", course.path, "--grades", tmp_path / "g.csv").err
    lines = course.history.path.read_bytes().splitlines(keepends=True)
    lines[-2] = lines[-2][:60] + lines[-2][60:90][::-1] + lines[-2][90:]
    course.history.path.write_bytes(b"".join(lines))
    result = ucat("report", course.path, "--json")
    assert [sitting["name"] for sitting in result.json["sittings"]] == ["Ann", "Cy"]
    assert (result.code, "ucat repair" in result.err) == (1, True)
