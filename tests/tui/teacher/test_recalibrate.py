from dataclasses import replace

import numpy as np
import pytest

from tests.classes import adaptive_class, bank_at, course_of
from tests.support import until
from ucat.classroom.course.course import Course
from ucat.tui.app import UcatApp
from ucat.tui.teacher.recalibrate import RecalibrateScreen


@pytest.fixture
def course(tmp_path):
    random = np.random.default_rng(0)
    truth = random.normal(0, 1.2, 20)
    bank = bank_at(random.normal(truth, 0.6))
    first, second, *rest = adaptive_class(bank, truth, random.normal(size=30), random)
    odd = [replace(first, name="[/]Ann"), replace(second, name="[b]Bo", left_out=True)]
    return course_of(tmp_path, bank, odd + rest)


def opened(course):
    return UcatApp(lambda: RecalibrateScreen(course)).run_test(size=(80, 24))


async def test_look_accept_and_undo(course):
    bank = course.bank
    async with opened(course) as pilot:
        assert "Undo" not in await until(pilot, "Nothing is saved until")
        for text in ("Puzzle number 2?", "[/]Ann", "[b]Bo kept out of analyses"):
            await pilot.press("right")
            await until(pilot, text)
        assert Course(course.path).bank == bank
        await pilot.press("a")
        await until(pilot, "and 29 sittings, with backups")
        assert Course(course.path).bank != bank
        await pilot.press("u")
        await until(pilot, "Undo the last recalibration?")
        await pilot.press("right", "enter")
        await until(pilot, "earlier values again. This is a preview.")
        assert Course(course.path).bank == bank


async def test_jmle_on_adaptive_sittings_is_asked_about(course):
    before = course.path.read_bytes()
    async with opened(course) as pilot:
        await until(pilot, "Nothing is saved until")
        await pilot.press("m")
        await until(pilot, "Choose the method")
        await pilot.press("down", "down", "down", "enter")
        await until(pilot, "Which method?")
        await pilot.press("down", "enter")
        await until(pilot, "Note: jmle is for paper tests")
        await pilot.press("a")
        await until(pilot, "Save it?")
        await pilot.press("enter")
        await until(pilot, "Nothing is saved until")
    assert course.path.read_bytes() == before


async def test_a_refusal_is_explained_and_offers_nothing_to_accept(tmp_path):
    async with opened(course_of(tmp_path, bank_at(np.zeros(5)))) as pilot:
        assert "Accept" not in await until(pilot, "too little to go on")
