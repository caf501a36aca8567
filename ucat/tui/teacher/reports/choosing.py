"""Whose results: a list of the tests and classes, which a bank with neither goes past."""

from functools import partial

from textual.app import ComposeResult

from ucat.classroom.course.course import Course
from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.reports.occasions import Occasion, occasions
from ucat.classroom.reports.report import make_report
from ucat.tui.teacher.reports.exporting import export
from ucat.tui.teacher.reports.screen import ReportScreen
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.table import Table

_COLUMNS: list[Column[Occasion]] = [
    text_column("Test", lambda each: each.test),
    text_column("Class", lambda each: each.classes, width=12),
    text_column("Date", lambda each: each.days, width=24),
    number_column("Sat", lambda each: each.sat, width=4),
    number_column("Missing", lambda each: each.missing),
]


class OccasionsScreen(Page):
    def __init__(self, course: Course, found: list[Occasion]) -> None:
        super().__init__(f"Results: {course.title}")
        self._course, self._table = course, Table(_COLUMNS, found)

    def body(self) -> ComposeResult:
        yield self._table

    @flow
    async def on_table_opened(self, event: Table.Opened) -> None:
        scope = event.row.scope
        await self.show(ReportScreen(self._course, scope.test, scope.class_name))


async def show_results(page: Page, course: Course) -> None:
    found = await page.wait_for("Reading the results", partial(occasions, course))
    if len(found) > 1:
        await page.show(OccasionsScreen(course, found))
    else:
        await page.show(ReportScreen(course, found[0].scope.test))


async def choose_and_export(page: Page, course: Course) -> None:
    found = await page.wait_for("Reading the results", partial(occasions, course))
    labels = [", ".join(filter(None, [each.test, each.classes, each.days])) for each in found]
    chosen = found[await page.choose("Export which results?", labels) if len(found) > 1 else 0]
    job = partial(make_report, course, scope=chosen.scope)
    await export(page, course, await page.wait_for("Reading the results", job))
