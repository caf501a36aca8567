"""Whole sittings in the system's Chromium. UCAT_PICTURES names a folder to picture each page in."""

import os
import re
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

from tests.browsers import graded_test, served
from tests.kinds import RIGHT, every_kind
from tests.support import FakeClock, until, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Accommodations
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import controls
from ucat.classroom.sitting.room import Room
from ucat.files.bank.file import BankFile
from ucat.records import Bank, Question
from ucat.tui.app import UcatApp
from ucat.tui.student.screen import StudentScreen

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE, LAPTOP = {"width": 320, "height": 568}, {"width": 1280, "height": 720}
PULSE_OFTEN = "setInterval(() => dispatchEvent(new Event('online')), 300)"
ARABIC = Question(8, "ما هي عاصمة مصر؟", ("الإسكندرية", "القاهرة"), 2, explanation="منذ عام 969.")

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on PATH"),
    pytest.mark.usefixtures("no_sync"),
]
expect.set_options(timeout=30_000)


@pytest.fixture
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        await browser.close()


@pytest.fixture
def mixed(tmp_path):
    BankFile.create(tmp_path / "quiz.txt", Bank((*every_kind().questions, ARABIC)), None)
    return Course(tmp_path / "quiz.txt")


async def lead_on(page):
    async with page.expect_navigation():
        await page.locator("form [type=submit]").first.click()


async def press(page, *keys):
    async with page.expect_navigation():
        for key in keys:
            await page.keyboard.press(key)


async def sign_in(page, server, name="Ann"):
    await page.goto(server.urls[0])
    await page.get_by_label("Your name").fill(name)
    await page.get_by_label("code").fill(server.remote.code)
    await lead_on(page)


async def answer_rightly(page, bank):
    shown = await page.locator(".question").inner_text()
    question = next((each for each in bank.questions if each.text == shown), bank[1])  # a formula
    if question.is_typed:
        await page.get_by_label("Type").fill(RIGHT[question.id])
    else:
        await page.get_by_label(question.options[question.key - 1]).check()
    await lead_on(page)


async def inspect(page, name):
    """With axe, and for anything wider than a phone."""
    if folder := os.environ.get("UCAT_PICTURES"):
        for size, scheme in product((LAPTOP, PHONE), ("dark", "light")):
            await page.set_viewport_size(size)
            await page.emulate_media(color_scheme=scheme)
            path = Path(folder) / f"{size['width']}-{scheme}-{name}.png"
            await page.screenshot(path=path, full_page=True)
            assert not (await Axe().run(page)).response["violations"], path
    assert not (await Axe().run(page)).response["violations"], name
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name


async def test_every_kind_of_page_passes_axe_on_a_phone(chromium, mixed):
    page = await chromium.new_page(viewport=PHONE)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    rules = {"practice": True, "review": True, "feedback": "answers", "time_limit": 30}
    with served(mixed, length=7, **rules) as server:
        await page.goto(server.urls[0])
        await page.get_by_label("Your name").fill("Ann")
        await page.get_by_label("code").fill("wrong")
        await lead_on(page)
        await inspect(page, "sign-in")
        await sign_in(page, server)
        await inspect(page, "instructions")
        await lead_on(page)
        marks = {"formula": "math", "passage": ".passage", "picture": "img", "rtl": ":dir(rtl)"}
        for _ in range(7):
            found = [name for name, mark in marks.items() if await page.locator(mark).count()]
            for name in found:
                await inspect(page, name)
                del marks[name]
            assert await page.evaluate("[...document.images].every(each => each.naturalWidth)")
            await answer_rightly(page, mixed.bank)
            if "rtl" in found:
                await inspect(page, "feedback")
            await lead_on(page)
        assert not marks
        await page.emulate_media(color_scheme="dark")
        await inspect(page, "review")
        async with page.expect_navigation():
            await page.get_by_label("Change answer 2").click()
        await inspect(page, "changing")
        await lead_on(page)
        (sitting,) = server.remote.sittings()
        await page.evaluate(PULSE_OFTEN)
        controls.pause(mixed, sitting)
        await expect(page.locator("h1")).to_have_text("The test is paused.")
        await inspect(page, "paused")
        await page.evaluate(PULSE_OFTEN)
        controls.end(mixed, sitting)
        await expect(page.locator("h1")).to_contain_text("You have finished")
        await inspect(page, "finished")
    assert all(url.startswith(server.urls[0]) for url in asked)
    assert [each.score for each in mixed.read_history().sittings[0].answers] == [1] * 7


async def test_a_whole_sitting_with_no_scripts(chromium, mixed):
    page = await chromium.new_page(java_script_enabled=False)
    with served(mixed, length=7, review=True) as server:
        await sign_in(page, server)
        await lead_on(page)
        for number in range(1, 8):
            if number == 3:
                await page.go_back()
                await page.reload()
            await expect(page.locator("h1")).to_have_text(f"Question {number}")
            await answer_rightly(page, mixed.bank)
        await lead_on(page)
        await expect(page.locator("h1")).to_contain_text("You have finished")
    assert [each.score for each in mixed.read_history().sittings[0].answers] == [1] * 7


async def test_the_browser_the_screen_and_line_mode_record_the_same(chromium, tmp_path, ucat):
    keys = "2514332"
    browser, screen, lines = (Course(write_bank(tmp_path / name)) for name in "abc")
    page = await chromium.new_page()
    with served(browser, seed=7, length=len(keys)) as server:
        await sign_in(page, server)
        await press(page, "Enter")
        for number, key in enumerate(keys):
            await press(page, key, "Enter")
            if number == 2:
                await page.reload()
                await page.go_back()
                await expect(page.locator("h1")).to_have_text("Question 4")
                await page.wait_for_load_state()
    room = Room(screen, Settings().override(length=len(keys)), 7)
    async with UcatApp(lambda: StudentScreen(room)).run_test() as pilot:
        await pilot.press(*"Ann", "enter", "enter", *(k for key in keys for k in (key, "enter")))
        await until(pilot, "You have finished")
    typed = "\n".join(["Ann", *keys, ""])
    ucat("run", lines.path, "--seed", 7, "--length", len(keys), stdin=typed)
    first, *others = (
        replace(course.read_history().sittings[0], id="", date=None, seconds=())
        for course in (browser, screen, lines)
    )
    assert [each.choice for each in first.answers] == [int(key) for key in keys]
    assert others == [first, first]


async def test_an_answer_waits_out_a_lost_server_and_the_clock_is_the_servers(chromium, tmp_path):
    course, clock, page = Course(write_bank(tmp_path)), FakeClock(), await chromium.new_page()
    pulse = "dispatchEvent(new Event('online'))"  # sooner than the next one would come
    with served(course, time_limit=5) as server:
        await sign_in(page, server)
        await lead_on(page)
    await page.keyboard.press("4")
    await expect(page.get_by_role("status")).to_contain_text("connection is lost")
    await page.keyboard.press("Enter")
    with served(course, port=int(server.urls[0].rpartition(":")[2]), clock=clock):
        async with page.expect_navigation():
            await page.evaluate(pulse)
        await expect(page.locator("h1")).to_have_text("Question 2")
        clock.time = 245
        await page.keyboard.press("2")
        await expect(page.get_by_role("timer")).to_have_text(re.compile(r"^\d+ seconds left"))
        clock.time = 300
        await page.evaluate(pulse)
        await expect(page.locator("h1")).to_contain_text("Time is up")
    assert [each.choice for each in course.read_history().sittings[0].answers] == [4, 2]


async def test_accommodations_with_only_the_devices_own_voice(chromium, tmp_path):
    half = Question(1, r"What is \(\frac{1}{2}\) of 8?", ("Two", "Four"), 2)
    course = Course(write_bank(tmp_path, Bank((half,))))
    test, (code,) = graded_test(course, ["Ann Li"], shuffle=False)
    wants = Accommodations(high_contrast=True, wide_spacing=True, read_aloud=True)
    course.change_plan(
        lambda plan: replace(plan, students=(replace(plan.students[0], accommodations=wants),))
    )
    page = await chromium.new_page(viewport=PHONE)
    await page.add_init_script(
        """window.said = [];
        window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text } };
        speechSynthesis.getVoices = () => [{name: "online", default: true},
                                           {name: "own", localService: true}];
        speechSynthesis.speak = (each) => said.push([each.voice.name, each.text]);"""
    )
    with served(course, test) as server:
        await page.goto(server.urls[0])
        await inspect(page, "code")
        await page.get_by_label("code").fill(code)
        await lead_on(page)
        await lead_on(page)
        await page.get_by_text("Read aloud").click()
        await expect(page.locator("body")).to_have_css("background-color", "rgb(0, 0, 0)")
        await inspect(page, "accommodations")
    said = [(voice, " ".join(text.split())) for voice, text in await page.evaluate("said")]
    assert said == [("own", text) for text in ("What is 1 over 2 of 8?", "1 Two", "2 Four")]
