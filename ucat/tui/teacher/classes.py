"""Classes: making them from a list, and looking after their students."""

import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ucat.classroom.course.course import Course
from ucat.classroom.course.outputs import check_targets
from ucat.classroom.course.plan import enrolling, slips
from ucat.classroom.course.plan.classes import Student, checked_name, labelled
from ucat.classroom.display.blocks import Column, filled, text_column
from ucat.errors import UcatError
from ucat.files.tables.class_list import Listed, class_list_in, read_class_list
from ucat.progress import Cancelled
from ucat.text import count, some_of
from ucat.tui.teacher.passphrases import open_course
from ucat.tui.teacher.student_details import change_student
from ucat.tui.widgets.choices import Choice, ChoicesPage, Groups
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table

_FILES = "A sheet with a column of names, or an export from Moodle, Canvas or Google Classroom."
_PASTING = "One student a line. An ID and an email may follow each name."


class ClassesScreen(ChoicesPage):
    NUMBERED = True

    def __init__(self, course: Course) -> None:
        super().__init__(f"{course.title} · Classes")
        self._course = course
        self._rosters = course.plan().roster.classes

    def lead(self) -> str:
        return "With a class, you see who is missing, and nobody can sit as someone else."

    def groups(self) -> Groups:
        classes = [
            Choice(
                name,
                f"{count(len(students), 'student')}: "
                f"{some_of([student.name for student in students])}.",
                partial(self._open, name),
            )
            for name, students in self._rosters.items()
        ]
        adding = {
            "Add a class from a file": (_FILES, class_from_file),
            "Paste or type a class": (_PASTING, class_from_paste),
            "Copy one from another bank": ("Its students keep their codes.", _copied_class),
        }
        return [
            classes,
            [Choice(label, text, partial(self._add, add)) for label, (text, add) in adding.items()],
        ]

    async def _add(self, add: Callable[[Page, Course], Awaitable[str]]) -> None:
        await self._open(await add(self, self._course))

    async def _open(self, name: str) -> None:
        await self.show(ClassScreen(self._course, name))
        self._rosters = self._course.plan().roster.classes


async def class_from_file(page: Page, course: Course) -> str:
    """Returns the class's name, as the next two do."""
    listed, stem = await _read_file(page, course)
    return await _name_class(page, course, listed, stem)


async def class_from_paste(page: Page, course: Course) -> str:
    listed = await page.ask_lines("The class's students", "", class_list_in, _PASTING)
    return await _name_class(page, course, listed, "")


async def _copied_class(page: Page, course: Course) -> str:
    path = await page.pick_file("Copy a class from which bank?", course.path.absolute().parent)
    other = await open_course(page, path, None)
    if not (classes := other.plan().roster.classes):
        raise UcatError(f"{path.name} has no classes.")
    students = await page.choose_value("Which class?", classes)
    name = enrolling.own_spelling(course.plan().roster, students[0].class_name)
    doubts = []
    if name in course.plan().roster.classes:
        doubts.append(f"It takes the place of this bank's {name}.")
    if other.encrypted and not course.encrypted:
        doubts.append("This bank isn't encrypted, so their names and codes will be readable.")
    if doubts and not await page.confirm(f"Copy {name}?", " ".join(doubts), "Copy"):
        raise Cancelled
    course.change_plan(lambda plan: enrolling.with_class_copied(plan, students))
    return name


async def _read_file(page: Page, course: Course) -> tuple[list[Listed], str]:
    path = await page.pick_file("The list of students", course.path.absolute().parent, _FILES)
    return await page.wait_for("Reading the list", lambda _: read_class_list(path)), path.stem


async def _name_class(page: Page, course: Course, listed: list[Listed], suggestion: str) -> str:
    names = some_of([each.name for each in listed])
    name = await page.ask(
        "Name the class",
        [Field("Its name, such as 8A", suggestion)],
        partial(checked_name, of="class"),
        f"{count(len(listed), 'student')}: {names}.",
    )
    return await _enrol(page, course, name, listed)


async def _enrol(page: Page, course: Course, name: str, listed: list[Listed]) -> str:
    """It asks first if the list changes any student who is known already."""
    planned = enrolling.enrolment(course.plan(), name, listed)
    if any(who for what, who in planned.changes.items() if what != "New"):
        message = "\n".join([*planned.lines(), "Everyone keeps their results."])
        if not await page.confirm(f"Save {planned.class_name}?", message, "Save"):
            raise Cancelled
    return enrolling.enrol(course, name, listed).class_name


async def print_slips(page: Page, course: Course, classes: Sequence[str]) -> str:
    """Returns what to tell the teacher."""
    students = slips.with_codes_saved(course).roster.in_classes(classes)
    words = [course.name, *re.findall(r"\w+", " ".join(classes)[:60]), "slips.html"]
    path = await page.name_file(
        "Code slips",
        course.path.absolute().with_name("-".join(words)),
        f"A page to print from any browser, and cut up. {slips.WARNING}",
        lambda path: check_targets(course, [path]),
    )
    slips.write_slips(path, course.title, students)
    return f"Open {path.name} to print {count(len(students), 'slip')}."


class ClassScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "add", "Add students"),
        Binding("p", "slips", "Print slips"),
        Binding("m", "more", "More"),
    ]

    def __init__(self, course: Course, name: str) -> None:
        super().__init__(f"Class {name}")
        self._course, self._class = course, name
        self._students = course.plan().roster.in_classes([name])

    def body(self) -> ComposeResult:
        yield Static(classes="lead")
        yield Table(self._columns(), self._students, empty="Nobody is in this class.")

    def on_mount(self) -> None:
        self._say()

    def _columns(self) -> list[Column[Student]]:
        labels = {student.id: label for label, student in labelled(self._students).items()}
        columns: list[Column[Student]] = [
            text_column("Name", lambda student: labels[student.id]),
            text_column("ID", lambda student: student.school_id, width=10),
            text_column("Email", lambda student: student.email),
            text_column("Support", lambda student: student.accommodations.in_words()),
        ]
        return filled(columns, self._students)

    def _say(self, news: str = "") -> None:
        text = news or "Open a student for their code, extra time and more."
        self.query_one(".lead", Static).update(
            plain(f"{count(len(self._students), 'student')}. {text}")
        )

    def _redraw(self) -> None:
        self._students = self._course.plan().roster.in_classes([self._class])
        self.query_one(Table).set_rows(self._students, self._columns())
        self._say()

    @on(Table.Opened)
    def _opened(self, event: Table.Opened) -> None:
        self._change(event.row)

    @flow
    async def _change(self, student: Student) -> None:
        try:
            await change_student(self, self._course, student.id)
        finally:
            if self.is_attached:
                self._redraw()

    @flow
    async def action_add(self) -> None:
        def add(text: str) -> enrolling.Enrolment:
            return enrolling.enrol(self._course, self._class, class_list_in(text), whole=False)

        done = await self.ask_lines(f"Add to {self._class}", "", add, _PASTING)
        self._redraw()
        self._say(" ".join(done.lines()[1:]))

    @flow
    async def action_slips(self) -> None:
        self._say(await print_slips(self, self._course, [self._class]))

    @flow
    async def action_more(self) -> None:
        ways = {
            "Update the class from a file": self._update,
            "Rename the class": self._rename,
            "Remove the class, keeping its results": self._remove,
        }
        await (await self.choose_value(self._class, ways))()

    async def _update(self) -> None:
        listed, _ = await _read_file(self, self._course)
        await _enrol(self, self._course, self._class, listed)
        self._redraw()

    async def _rename(self) -> None:
        def rename(typed: str) -> str:
            self._course.change_plan(lambda p: enrolling.with_class_renamed(p, self._class, typed))
            return checked_name(typed, "class")

        self._class = await self.ask("Rename the class", [Field("Its name", self._class)], rename)
        self.set_heading(f"Class {self._class}")
        self._redraw()

    async def _remove(self) -> None:
        message = "Its students can't sign in any more. Adding it again brings their results back."
        if await self.confirm(f"Remove {self._class}?", message, "Remove"):
            self._course.change_plan(lambda plan: enrolling.without_class(plan, self._class))
            self.dismiss()
