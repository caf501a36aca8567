"""One student's details, changed one at a time."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan import enrolling, slips
from ucat.classroom.course.plan.classes import Student, checked_name
from ucat.classroom.course.plan.plan import Plan
from ucat.errors import UcatError
from ucat.files.tables.class_list import read_extra_time
from ucat.progress import Cancelled
from ucat.text import one_line
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page

_SWITCHES = {
    "high_contrast": "High contrast",
    "wide_spacing": "Wider spacing",
    "read_aloud": "Reading aloud, in a browser",
}


async def change_student(page: Page, course: Course, identifier: str) -> None:
    """Until the teacher goes back, or the student leaves the class."""
    details = _Details(page, course, identifier)
    class_name, last = details.student.class_name, 0
    while (student := details.student).class_name == class_name:
        special = student.accommodations
        ways: dict[str, Callable[[], Awaitable[object]]] = {
            f"Extra time: {special.extra_time or 'none'}": details.extra_time
        }
        for name, label in _SWITCHES.items():
            state = "yes" if getattr(special, name) else "no"
            ways[f"{label}: {state}"] = partial(details.switch, name)
        ways["Change the name, ID or email"] = details.rename
        ways["Move to another class, or leave"] = details.move
        ways["Give a new code"] = details.new_code
        last = await page.choose(student.name, list(ways), f"Code: {student.code}", start=last)
        with suppress(Cancelled):  # back to this list
            await list(ways.values())[last]()


class _Details:
    def __init__(self, page: Page, course: Course, identifier: str) -> None:
        self._page, self._course, self._id = page, course, identifier

    @property
    def student(self) -> Student:
        return self._in(slips.with_codes_saved(self._course))

    def _in(self, plan: Plan) -> Student:
        if student := plan.roster.by_id(self._id):
            return student
        raise UcatError("This student has just been erased, on another PC.")

    def _save(self, change: Callable[[Student], Student]) -> Plan:
        return self._course.change_plan(
            lambda plan: enrolling.with_student(plan, self._in(plan), change(self._in(plan)))
        )

    def _accommodate(self, **changes: Any) -> Plan:
        return self._save(
            lambda now: replace(now, accommodations=replace(now.accommodations, **changes))
        )

    async def switch(self, name: str) -> None:
        self._accommodate(**{name: not getattr(self.student.accommodations, name)})

    async def extra_time(self) -> None:
        def accept(text: str) -> Plan:
            try:
                minutes, percent = read_extra_time(text)
            except ValueError:
                raise UcatError("Type minutes, as in 10, or a percent, as in 25%.") from None
            return self._accommodate(extra_minutes=minutes, extra_percent=percent)

        label = "Minutes, as in 10, or a percent of the time limit, as in 25%"
        field = Field(label, self.student.accommodations.extra_time)
        await self._page.ask("Extra time", [field], accept, "Leave it empty for none.")

    async def rename(self) -> None:
        def accept(name: str, identifier: str, email: str) -> Plan:
            def change(now: Student) -> Student:
                roster = self._course.plan().roster
                now = enrolling.with_name(roster, now, checked_name(name, "student"))
                now = enrolling.with_id(now, one_line(identifier) or now.id)
                return replace(now, email=one_line(email))

            return self._save(change)

        student = self.student
        fields = [
            Field("Name", student.name),
            Field("The school's ID, if any", student.school_id),
            Field("Email, if any", student.email),
        ]
        await self._page.ask(student.name, fields, accept, "Their results stay theirs.")

    async def move(self) -> None:
        student = self.student
        others = [name for name in self._course.plan().roster.classes if name != student.class_name]
        ways = {f"To {name}": name for name in others} | {"Out of the class": ""}
        name = await self._page.choose_value(student.name, ways, "Their results stay theirs.")
        self._save(lambda now: replace(now, class_name=name))

    async def new_code(self) -> None:
        if await self._page.confirm("Give a new code?", "The old one stops working.", "New code"):
            self._save(lambda now: replace(now, code=""))
