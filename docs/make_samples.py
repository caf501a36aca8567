"""Make the sample history and the manual's pictures, from the real program.

Run it from the project's root, with Chromium on the path: python -m docs.make_samples
"""

import asyncio
import io
import math
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from PIL import Image
from playwright.async_api import async_playwright

from tests.browsers import served
from tests.menu import choose
from tests.sitting import answer, read_on
from tests.support import ROOT, FakeClock, until
from tests.web.test_browser import CHROMIUM, FLAGS, lead_on, sign_in
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan import purposes
from ucat.classroom.course.plan.enrolling import enrol
from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.steps import Asking
from ucat.files.history.blocks import format_sitting
from ucat.files.tables.class_list import class_list_in
from ucat.tui.app import UcatApp
from ucat.tui.student.screen import StudentScreen
from ucat.tui.teacher.menu import MenuScreen
from ucat.tui.teacher.summary import SummaryScreen

IMAGES = ROOT / "docs" / "images"
HISTORY = ROOT / "histories" / "geography-simulated.txt"
PREFACE = """\
SIMULATED: no real student gave these answers.
A class of 30, with abilities drawn from N(100, 10), who guess when they don't know.
They sat banks/geography.txt under the default design.

"""
FIRST_DAY = datetime(2026, 9, 14, 9, tzinfo=UTC)


def choice_of(question, ability, rng):
    """The questions' true even-chance points differ from the bank's guesses by N(0, 6)."""
    even = question.difficulty + random.Random(question.id).gauss(0, 6)
    options = range(1, len(question.options) + 1)
    odds_of_knowing = math.exp((ability - even) / 10) * (1 - 2 / len(options))
    knows = rng.random() < odds_of_knowing / (1 + odds_of_knowing)
    return question.key if knows else rng.choice(options)


def sit(live, ability, rng, clock, stop_after=math.inf):
    read_on(live)
    while (question := live.state.question) and len(live.state.given) < stop_after:
        clock.time += rng.lognormvariate(2.4, 0.4)
        choice = choice_of(question, ability, rng)
        answer(live, live.step.question.options.index(question.options[choice - 1]) + 1)
    return live


def dated(live, date):
    """The sitting, as if it had been sat then. Nothing of it is left in the course."""
    sitting = replace(live.state.record(), date=date, note="simulated")
    live.discard()
    return sitting


def make_history(bank):
    rng, clock, course = random.Random(2), FakeClock(), Course(bank)
    room = Room(course, Settings(), seed=1, clock=clock)
    blocks = [PREFACE]
    for number in range(1, 31):
        live = sit(room.begin(f"Student {number:02}"), rng.gauss(100, 10), rng, clock)
        sitting = dated(live, FIRST_DAY + timedelta(minutes=6 * number))
        blocks.append(format_sitting(replace(sitting, id=f"{number:016x}"), course.bank))
    HISTORY.write_bytes("".join(blocks).encode())


def make_term(course):
    """Three weeks' tests that are over, and a fourth that the class is sitting now."""
    rng, clock = random.Random(3), FakeClock()
    rows = [f"Student {n:02},s-{100 + n},s{100 + n}@school.test" for n in range(1, 17)]
    rows = [row + (",25%" if n == 3 else ",") for n, row in enumerate(rows)]
    enrol(course, "8A", class_list_in("\n".join(["Name,ID,Email,Extra time", *rows])))
    students = course.plan().roster.in_classes(["8A"])
    abilities = [rng.gauss(112, 8) for _ in students]
    settings = purposes.settings_for(Purpose.GRADED, course.bank).override(time_limit=20)
    for week in range(1, 5):
        test = purposes.add_test(course, f"Week {week}", Purpose.GRADED, ["8A"], settings)
        room = Room(course, settings, seed=100 * week, clock=clock, test=test)
        present = [
            (student, ability + week)
            for number, (student, ability) in enumerate(zip(students, abilities, strict=True))
            if number != 2 * week
        ]
        if week < 4:
            date = FIRST_DAY + timedelta(weeks=week - 1)
            sat = [dated(sit(room.begin(who), at, rng, clock), date) for who, at in present]
            course.add_sittings(sat)
    return room, present


def start_sitting(room, present):
    """Most are partway through, and two are done."""
    rng, lives = random.Random(4), []
    for number, (student, ability) in enumerate(present):
        clock = FakeClock()
        own = Room(room.course, room.test.settings, seed=number, clock=clock, test=room.test)
        done = number in (1, 9)
        live = sit(
            own.begin(student), ability, rng, clock, math.inf if done else rng.randint(7, 13)
        )
        if done:
            live.file()
        else:
            lives.append(live)
    return lives


async def picture(pilot, name, text):
    await until(pilot, text)
    await pilot.pause(0.5)
    svg = pilot.app.export_screenshot(title="ucat", simplify=True)
    # No fonts to fetch, and indents that every viewer keeps.
    svg = re.sub(r"(?s)@font-face \{.*?\}", "", svg).replace("<svg ", '<svg xml:space="preserve" ')
    (IMAGES / f"{name}.svg").write_bytes(svg.encode())


async def sitting_pictures(bank):
    room = Room(Course(bank, Path("demo.txt")), Settings(), seed=4)
    rng = random.Random(5)
    async with UcatApp(lambda: StudentScreen(room, summary=SummaryScreen)).run_test() as pilot:
        screen = pilot.app.screen
        await pilot.press(*"Student", "enter", "enter")
        while isinstance(screen.step, Asking):
            await pilot.press(str(choice_of(screen.live.state.question, 108, rng)))
            if len(screen.live.state.given) == 3:
                await picture(pilot, "question", "Question 4")
            await pilot.press("enter")
        await picture(pilot, "summary", "scored")


async def screen_picture(course, name, labels, text):
    async with UcatApp(lambda: MenuScreen(course)).run_test() as pilot:
        for label in labels:
            await choose(pilot, label)
        if name == "results":
            await until(pilot, "Week 3")
            await pilot.press("enter")
        await picture(pilot, name, text)


async def save_page(page, name):
    shown = Image.open(io.BytesIO(await page.screenshot())).convert("RGB")
    shown.quantize(64).save(IMAGES / f"{name}.png", optimize=True)


async def page_pictures(bank):
    export = ["export", str(bank), "--class", "8A", "--parents", "parents"]
    subprocess.run([sys.executable, "-m", "ucat", *export], check=True)
    for name in ("science.txt", "science.pictures.zip"):
        shutil.copy(ROOT / "banks" / name, name)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page = await browser.new_page(viewport={"width": 640, "height": 395})
        await page.goto(min(Path("parents").absolute().iterdir()).as_uri())
        await save_page(page, "parents")
        await page.set_viewport_size({"width": 360, "height": 780})
        with served(Course(Path("science.txt")), length=30) as server:
            await sign_in(page, server, "Student 01")
            while not await page.locator("img").count():
                if await page.get_by_role("radio").count():
                    await page.get_by_role("radio").first.check()
                elif await page.get_by_role("textbox").count():
                    await page.get_by_role("textbox").fill("1")
                await lead_on(page)
            await save_page(page, "phone")
        await browser.close()


async def make_pictures(bank):
    await sitting_pictures(bank)
    course = Course(bank)
    room, present = make_term(course)
    await screen_picture(course, "menu", [], "Give tests")
    await screen_picture(course, "editor", ["Edit questions"], "capital")
    await screen_picture(course, "class", ["Classes", "8A"], "Student 01")
    await screen_picture(course, "settings", ["Tests", "Week 4", "Rules"], "Time limit")
    await screen_picture(course, "results", ["Results"], "Summary")
    await screen_picture(course, "recalibrate", ["Recalibrate"], "Accept")
    await page_pictures(bank)
    lives = start_sitting(room, present)
    await screen_picture(course, "room", ["Tests", "Week 4", "Watch the room"], "Student 01")
    for live in lives:
        live.discard()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_DATA_HOME"] = folder
        copy = Path(shutil.copy(ROOT / "banks" / "geography.txt", "geography.txt"))
        make_history(copy)
        asyncio.run(make_pictures(copy))
        os.chdir(ROOT)
