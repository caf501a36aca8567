from contextlib import asynccontextmanager
from datetime import datetime

import pytest

from tests.classes import course_of
from tests.marked import LEVEL, changed, level_sitting, miskeyed_course
from tests.sitting import answer
from tests.support import type_line, until, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.unfinished import read_journals
from ucat.records import Bank, Ended, Question
from ucat.tui.app import UcatApp
from ucat.tui.teacher.reports import ReportScreen

pytestmark = pytest.mark.usefixtures("no_sync")


@asynccontextmanager
async def _reports(course, first):
    async with UcatApp(lambda: ReportScreen(course)).run_test() as pilot:
        await until(pilot, first)
        yield pilot


async def _step(pilot, keys, text):
    await pilot.press(*keys.split())
    return await until(pilot, text)


async def test_a_wrong_key_is_seen_and_mended(tmp_path):
    course = miskeyed_course(tmp_path)
    async with _reports(course, 'strong students choose "Choice d8" (4), but the key') as pilot:
        await _step(pilot, "right right", "key 4?")
        await _step(pilot, "t", "Infit")
        assert "infit" not in await _step(pilot, "enter", "Choice d8 likely")
        await _step(pilot, "t", "infit")
        await _step(pilot, "k", "which option is right?")
        await _step(pilot, "enter", "Change the key from 5 to 4?")
        await _step(pilot, "right enter", "measures changed.")
        await _step(pilot, "enter", "Choice d8 key")
        await _step(pilot, "escape left left", "None looks wrong.")
    assert Course(course.path).bank[8].key == 4
    for sitting in course.read_history().sittings:
        assert bool(sitting.revised) == (sitting.answers[7].choice in (4, 5))


async def test_every_tab_groups_and_an_export(tmp_path):
    course = miskeyed_course(tmp_path)
    (tmp_path / "g.csv").write_text("".join(f"Student {n},[{n % 2}]\n" for n in range(60)), "utf-8")
    async with _reports(course, "60 sittings by 60 students") as pilot:
        await _step(pilot, "m right right g", "The file of groups")
        await type_line(pilot, "g.csv")
        await until(pilot, "Groups: [0] (30), [1] (30).")
        await _step(pilot, "left", "best 15")
        await _step(pilot, "left", "Students Units Questions")
        await _step(pilot, "e", "Export what?")
        await _step(pilot, "end enter", "Which?")
        await _step(pilot, "enter", "quiz-grades.xlsx")
        await type_line(pilot, "quiz.txt")
        await until(pilot, "Export to another name.")
        await type_line(pilot, "marks.csv")
        await until(pilot, "Exported")
    assert len((tmp_path / "marks.csv").read_bytes().splitlines()) == 61


async def test_a_students_page_a_name_and_leaving_out(tmp_path):
    sittings = [level_sitting("[/]Anm", "1010", id=str(n)) for n in range(2)]
    course = course_of(tmp_path, LEVEL, sittings)
    async with _reports(course, "No clear change since last time") as pilot:
        await _step(pilot, "right", "+0 ± 14")
        await _step(pilot, "enter", "[/]Anm scored in the range from 90 to 110")
        assert "infit" not in await _step(pilot, "right", "have no topics")
        await _step(pilot, "t", "infit")
        await _step(pilot, "enter", "have no topics")
        await _step(pilot, "escape c", "Correct the name")
        await _step(pilot, "enter", "Enter goes on")
        await type_line(pilot, "Ann")
        await until(pilot, "Which sittings?")
        assert "Anm" not in await _step(pilot, "down enter", "Ann. 4 questions.")
        await _step(pilot, "c", "Leave it out")
        await _step(pilot, "down enter", "left out")
    recorded = course.read_history().sittings
    assert [(s.name, s.left_out) for s in recorded] == [("Ann", True), ("Ann", False)]


@pytest.mark.parametrize("way", ["resume", "close", "discard"])
async def test_an_unfinished_sitting_is_settled(tmp_path, way):
    course = course_of(tmp_path, LEVEL)
    live = Room(course, course.settings(), 1).begin("Late")
    answer(live, 1)
    live.release()
    async with _reports(course, "Unfinished: Late.") as pilot:
        await _step(pilot, "right c", "Resume it now")
        if way == "resume":
            await _step(pilot, "enter", "PIN")
        elif way == "close":
            await _step(pilot, "down enter", "Late is measured on 1 answer.")
            assert read_journals(course).sittings
            await _step(pilot, "right enter", "closed")
        else:
            await _step(pilot, "down down enter", "1 answer will be lost for good")
            await _step(pilot, "right enter", "Nobody has sat this test yet.")
    assert len(read_journals(course).sittings) == (way == "resume")
    assert [s.ended for s in course.read_history().sittings] == [Ended.CLOSED] * (way == "close")


async def test_the_cursor_follows_a_sitting_that_is_closed(tmp_path):
    course = course_of(tmp_path, LEVEL)
    for name in ("Ann", "Ben"):
        live = Room(course, course.settings(), 1).begin(name)
        answer(live, 1)
        live.release()
    last = read_journals(course).sittings[-1].name
    async with _reports(course, "Unfinished") as pilot:
        await _step(pilot, "right end c", "Resume it now")
        await _step(pilot, "down enter", "Close this sitting?")
        assert f"›{last}" in await _step(pilot, "right enter", "closed")


@pytest.mark.parametrize(
    ("keys", "names", "timed"),
    [("enter", ("Ann", "Ben"), "Ann"), ("down enter", ("Anm", "Ben", "Ann"), "Anm")],
)
async def test_a_corrected_name_reaches_the_class_list(tmp_path, keys, names, timed):
    course = course_of(tmp_path, LEVEL, [level_sitting("Anm", "10")])
    listed = {"class_list": ["Anm", "Ben"], "time_limit": 9, "extra_time": {"Anm": 5}}
    course.save_settings(Settings().override(**listed))
    async with _reports(course, "1 sitting") as pilot:
        await _step(pilot, "right c", "Correct the name")
        await _step(pilot, "enter", "Enter goes on")
        await type_line(pilot, "Ann")
        await until(pilot, "Correct the class list too?")
        await _step(pilot, keys, "Ann. 2 questions.")
    assert (course.settings().people.class_list, course.settings().people.extra_time) == (
        names,
        {timed: 5},
    )


async def test_the_class_table_marks_practice_and_sorts_by_name_first(tmp_path):
    practice = settings_line(Settings().override(cuts=[100], practice=True))
    timed = {"decision": "pass", "seconds": (9, 9)}
    sittings = [
        level_sitting("Zed", "10", design=practice, ended=Ended.EXHAUSTED, **timed),
        level_sitting("Ann", "10", forced=True, **timed),
        level_sitting("Hasty", "1010", seconds=(0.1,) * 4),
    ]
    async with _reports(course_of(tmp_path, LEVEL, sittings), "Results: 1 pass.") as pilot:
        await _step(pilot, "t", "took under a minute")
        await until(pilot, "not among the results: 1 sitting, by Zed.")
        assert "no questions left" in await _step(pilot, "t right", "practice")
        shown = await _step(pilot, "s", "↑Name")
        assert shown.index("Ann") < shown.index("Hasty") < shown.index("Zed")
        await _step(pilot, "home", "Result: pass (on too few answers to be sure).")


async def test_a_narrow_screen_gives_questions_room(tmp_path):
    text = "Which part of a cell holds DNA?"
    bank = changed(LEVEL, 1, text=text, topic="Cells")
    course = course_of(tmp_path, bank, [level_sitting("Ann", "10", bank)])
    async with _reports(course, "1 sitting") as pilot:
        await _step(pilot, "right enter", "Ann scored")
        assert text in await _step(pilot, "left", "No. Rated Chose")
        assert (await _step(pilot, "escape right", "Topic: Cells.")).count(text) == 2


async def test_another_banks_history_is_explained(tmp_path):
    course = course_of(tmp_path, LEVEL, [level_sitting("Ann", "10")])
    other = Bank((Question(1, "A?", ("Yes", "No"), 1),))
    course = Course(write_bank(tmp_path, other, "other.txt"), course.history.path)
    async with _reports(course, "belongs to another bank") as pilot:
        assert "Export" not in await _step(pilot, "right t k e", "belongs to another bank")


async def test_a_bank_with_no_questions(tmp_path):
    async with _reports(Course(write_bank(tmp_path, Bank(()))), "Nobody has sat") as pilot:
        await _step(pilot, "right right", "This bank has no questions yet.")


async def test_namesakes_can_be_told_apart_beside_an_odd_ending(tmp_path):
    graded = {"decision": "pass", "forced": True, "date": datetime(2026, 3, 2)}
    sittings = [
        level_sitting("Samantha Lee (1000)", "10", ended=Ended.EXHAUSTED, **graded),
        level_sitting("Samantha Lee (1001)", "10", ended=Ended.TIME, **graded),
    ]
    async with _reports(course_of(tmp_path, LEVEL, sittings), "2 sittings") as pilot:
        assert "Samantha Lee (1001)" in await _step(pilot, "right", "time up")


async def test_a_class_that_did_well_has_nothing_to_reteach_under_its_own_title(tmp_path):
    course = Course(write_bank(tmp_path, LEVEL, name="year 8 Science.txt"))
    course.add_sittings([level_sitting("Ann", "1110"), level_sitting("Ben", "0111")])
    async with _reports(course, "What to reteach Nothing stands out.") as pilot:
        await until(pilot, "Year 8 Science")
