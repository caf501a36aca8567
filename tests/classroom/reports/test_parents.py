from dataclasses import replace

import pytest

from tests.school import ANN_A, BEN, CY, TERM, sat, school
from ucat.records import Ended

pytestmark = pytest.mark.usefixtures("no_sync")


def test_each_page_holds_one_child_and_no_keys(tmp_path, ucat):
    course, folder = school(tmp_path), tmp_path / "home"
    assert "3 pages" in ucat("export", course.path, "--test", "Week 2", "--parents", folder).out
    pages = {path.name: path.read_text("utf-8") for path in folder.iterdir()}
    assert set(pages) == {"8A-Ann-Lee.html", "8A-Ben-Okoro.html", "8A-Cy-Zoë.html"}
    ann = pages["8A-Ann-Lee.html"]
    assert "Ann Lee scored 60% in &#34;Week 2&#34; on 9 Mar 2026. Result: pass." in ann
    assert "a clear step up" in ann
    assert '<rect width="40"' in ann and '<rect width="60"' in ann
    for word in (
        "Ben",
        "Cy Z",
        "90%",
        "95%",
        "Warm-up",
        "Puzzle",
        "Choice",
        "infit",
        "CUSUM",
        "units",
    ):
        assert word not in ann
    assert "has not taken" in pages["8A-Cy-Zoë.html"]
    assert "add --force" in ucat("export", course.path, "--parents", folder).err


def test_namesakes_get_a_file_each_and_names_stay_text(tmp_path, ucat):
    students = [ANN_A, replace(BEN, name="ann lee"), replace(CY, name="../<b>Cy")]
    course = school(tmp_path, TERM[:2], students)
    ucat("export", course.path, "--parents", tmp_path / "home")
    names = {path.name for path in (tmp_path / "home").iterdir()}
    assert names == {"8A-Ann-Lee.html", "8A-ann-lee_2.html", "8A-b-Cy.html"}
    ucat("export", course.path, "--parents", tmp_path / "all.html")
    page = (tmp_path / "all.html").read_text("utf-8")
    assert page.count('class="parents new-page"') == 2
    assert "<h1>Ann Lee (s-101)</h1>" in page
    assert "<h1>../&lt;b&gt;Cy</h1>" in page


@pytest.mark.parametrize(("ended", "adaptive"), [(Ended.PAPER, False), (Ended.LENGTH, True)])
def test_a_paper_test_is_not_said_to_choose_questions(tmp_path, ucat, ended, adaptive):
    course = school(tmp_path, [replace(TERM[0], ended=ended)])
    ucat("export", course.path, "--parents", tmp_path / "all.html")
    assert ("harder or easier" in (tmp_path / "all.html").read_text("utf-8")) == adaptive


def test_a_half_is_rounded_up_wherever_a_percent_is_shown(tmp_path, ucat):
    course = school(tmp_path, [sat(BEN, "Week 1", 2, 62.5)])
    ucat("export", course.path, "--parents", tmp_path / "all.html")
    for shown in (
        (tmp_path / "all.html").read_text("utf-8"),
        ucat("report", course.path).out,
        ucat("report", course.path, "--student", BEN.name).out,
    ):
        assert "63%" in shown
        assert "62%" not in shown
