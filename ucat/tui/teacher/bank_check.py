"""The menu's check of a bank."""

from ucat.adaptive.design.design import Design
from ucat.classroom.authoring.bank_summary import summarise
from ucat.classroom.course.course import Course
from ucat.tui.widgets.page import Page
from ucat.tui.widgets.text_page import TextPage


async def check_bank(page: Page, course: Course, design: Design) -> None:
    found = await page.wait_for("Checking", lambda _: summarise(course, design))
    await page.show(TextPage("Check the bank", found.text()))
