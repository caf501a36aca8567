"""The menu's steps for taking in results from paper or from another tool."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from ucat.classroom.course.course import Course
from ucat.classroom.display.blocks import Column
from ucat.classroom.results import paper
from ucat.errors import UcatError, explain
from ucat.files.paper.cells import UnclearBlanks, UnclearMarks
from ucat.files.paper.columns import SheetLayout
from ucat.files.paper.grid import IN_WORDS, Use
from ucat.files.paper.meaning import Blank, CellMeaning, Holds, Students
from ucat.files.paper.reader import ResultsFile
from ucat.files.tables.headers import column_letters
from ucat.progress import Cancelled
from ucat.records import Bank
from ucat.text import count, name_key, shorten
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page, flow, or_cancelled
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table

_SOURCES = (
    "A spreadsheet of marked papers, or the results from Google or Microsoft Forms, Moodle, "
    "Canvas, ZipGrade, Kahoot or a scanner."
)
_MEANINGS = {
    CellMeaning.OPTIONS: "The options' places (1 or A is the first, 0 is a blank)",
    CellMeaning.TEXT: "The answers themselves, as they read",
    CellMeaning.SCORES: "Scores (0 is wrong)",
}
_BLANKS = {
    "Wrong: the student left it out": Blank.WRONG,
    "Not asked: students had different questions": Blank.NOT_ASKED,
}


class _Line(NamedTuple):
    what: str
    who: str
    detail: str
    where: str


_COLUMNS: list[Column[_Line]] = [
    Column("", lambda line: line.what, width=9),
    Column("Student", lambda line: line.who, width=22),
    Column("Read as", lambda line: line.detail),
]


class ResultsPreview(Page):
    """Each student as they were read, and all that was noticed. Nothing is written yet."""

    DEFAULT_CSS = """
    ResultsPreview .lead { max-height: 60vh; }
    ResultsPreview #detail { height: 5; padding: 0 2; border-top: solid $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go_on", "Import", priority=True),
        Binding("c", "change", "Change how it is read"),
    ]

    def __init__(self, course: Course, file: ResultsFile, target: paper.Target) -> None:
        super().__init__(file.path.name)
        self._course, self._file, self._target = course, file, target
        self._marked: paper.Marked | None = None
        self.accepted: paper.Marked | None = None  # None if the teacher went back

    def body(self) -> ComposeResult:
        yield Static(classes="lead")
        yield Table(_COLUMNS, empty="", opens=False, sorts=False)
        with VerticalScroll(id="detail", can_focus=False):
            yield Static()

    @flow
    async def on_mount(self) -> None:
        try:
            await self._work_out()
        except Cancelled:
            self.action_back()

    async def _work_out(self) -> None:
        """A refusal stays on the page, where the teacher can say how to read the sheet."""
        self._show("This sheet isn't marked yet.", None)  # which stays if they back out
        try:
            marked = await _mark(self, self._course, self._file, self._target)
        except UcatError as error:
            self._show(_told(error, self._file), None)
        else:
            self._show(f"{marked.prospect} Nothing is saved yet.", marked)

    def _show(self, lead: str, marked: paper.Marked | None) -> None:
        self._marked, table = marked, self.query_one(Table)
        self.query_one(".lead", Static).update(plain(lead))
        table.set_rows(_lines(marked) if marked else [])
        table.visible = self.query_one("#detail").visible = marked is not None
        self.set_focus(table if marked else None)
        self.refresh_bindings()

    @on(Table.Moved)
    def _explain(self, event: Table.Moved) -> None:
        line: _Line = event.row
        where = f"{line.where[:1].upper()}{line.where[1:]}"
        lead = plain(f"{where}, {line.who}: " if line.who else f"{where}: ", "bold")
        self.query_one("#detail Static", Static).update(lead + plain(line.detail))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "go_on" or bool(self._marked and self._marked.changes_history)

    def action_go_on(self) -> None:
        self.accepted = self._marked
        self.action_back()

    @flow
    async def action_change(self) -> None:
        self._file = await _change(self, self._course, self._file)
        await self._work_out()


def _lines(marked: paper.Marked) -> list[_Line]:
    lines = [_Line("Left out", each.text, each.why, each.where) for each in marked.skipped]
    lines += (_Line("Note", each.text, each.why, each.where) for each in marked.notes)
    for where, sitting in marked.sittings:
        right = f"{sum(answer.right for answer in sitting.answers)} of {len(sitting.answers)} right"
        detail = " · ".join(filter(None, [right, sitting.class_name, sitting.decision]))
        lines.append(_Line("Comes in", sitting.name, detail, where))
    return lines


async def import_answers(page: Page, course: Course) -> None:
    path = await page.pick_file("Import results", course.path.parent, _SOURCES)
    file = await page.wait_for("Reading the sheet", lambda _: paper.open_results(course, path))
    target = await _choose_target(page, course, suggestion=path.stem)
    target = await _with_class(page, course, target)
    preview = ResultsPreview(course, file, target)
    await page.show(preview)
    marked = or_cancelled(preview.accepted)
    corrects = bool(marked.earlier) and await page.choose_value(
        "A correction, or a second try?",
        {"A correction: leave the earlier answers out": True, "A second try: count both": False},
        f"The history has {count(len(marked.earlier), 'student')} of this sheet on the same "
        "questions, with other answers.",
    )
    await page.wait_for("Recording", lambda _: paper.record(course, marked, corrects))
    advice = "See them under Results. Recalibrate gives the questions real difficulties."
    await page.tell("Imported", f"{marked.sentence} {advice}")


async def _choose_target(page: Page, course: Course, suggestion: str) -> paper.Target:
    """A bank with no classes and no tests has only its open test, so nothing is asked."""
    plan = course.plan()
    if not plan.tests and not plan.students:
        return paper.Target()
    tests = list(reversed(plan.tests))
    labels = [*(test.name for test in tests), "A new test", "No test"]
    chosen = await page.choose("Which test are these results of?", labels)
    if chosen < len(tests):
        return paper.Target(test=tests[chosen])
    if chosen > len(tests):
        return paper.Target()

    def accept(typed: str) -> paper.Target:
        return paper.Target.new(course, typed, datetime.now().astimezone().date())

    return await page.ask("A new graded test", [Field("Its name", suggestion)], accept)


async def _with_class(page: Page, course: Course, target: paper.Target) -> paper.Target:
    """Asked only where two classes have a name in common: a sheet seldom says whose it is."""
    expected = target.expected(course.plan())
    names = {name_key(student.name) for student in expected}
    if len({(name_key(student.name), student.class_name) for student in expected}) == len(names):
        return target
    classes = sorted({student.class_name for student in expected} - {""})
    choices = [*classes, "More than one"]
    chosen = await page.choose("Which class are they of?", choices)
    return replace(target, class_name=classes[chosen]) if chosen < len(classes) else target


async def _mark(
    page: Page, course: Course, file: ResultsFile, target: paper.Target
) -> paper.Marked:
    job = partial(paper.mark, course, file, datetime.now().astimezone(), target)
    while True:
        try:
            return await page.wait_for("Marking", job)
        except UnclearMarks as unclear:
            meanings = {_MEANINGS[meaning]: meaning for meaning in unclear.meanings}
            file.meaning = await page.choose_value(
                "What are the numbers?", meanings, _told(unclear, file)
            )
        except UnclearBlanks as unclear:
            file.blank = await page.choose_value("What is a blank?", _BLANKS, _told(unclear, file))


def _told(error: UcatError, file: ResultsFile) -> str:
    return explain(error).replace(str(file.path), file.path.name)


async def _change(page: Page, course: Course, file: ResultsFile) -> ResultsFile:
    """Escape goes back to the preview."""
    turned = any(layout.grid.turned for layout in file.layouts)
    students = Students.ROWS if turned else Students.COLUMNS
    labels = [
        "What a column holds",
        "What the cells are: letters, answers or scores",
        "What a blank is",
        "Read a row as a student" if turned else "Read a column as a student",
    ]
    with suppress(Cancelled):
        match await page.choose("Change what?", labels):
            case 0:
                await _change_columns(page, course.bank, file)
            case 1:
                meanings = {label: meaning for meaning, label in _MEANINGS.items()}
                file.meaning = await page.choose_value("What are the cells?", meanings)
            case 2:
                file.blank = await page.choose_value("What is a blank?", _BLANKS)
            case _:
                again = partial(paper.open_results, course, file.path, students)
                return await page.wait_for("Reading the sheet", lambda _: again())
    return file


async def _change_columns(page: Page, bank: Bank, file: ResultsFile) -> None:
    layouts = file.wanted
    if not layouts:
        raise Cancelled
    names = [layout.grid.sheet for layout in layouts]
    layout = layouts[await page.choose("Which sheet?", names) if len(layouts) > 1 else 0]
    while True:
        labels = [
            f"{column_letters(column):<3}{layout.glimpse(column, 36):<38}{use.in_words}"
            for column, use in enumerate(layout.uses)
        ]
        chosen = await page.choose("Which column is wrong?", ["None: show the students", *labels])
        if not chosen:
            return
        with suppress(Cancelled):
            layout.tell(chosen - 1, await _ask_use(page, bank, layout, chosen - 1))


async def _ask_use(page: Page, bank: Bank, layout: SheetLayout, column: int) -> Use:
    kinds = {words[0].upper() + words[1:]: holds for holds, words in IN_WORDS.items()}
    glimpse = layout.glimpse(column, 64)
    holds = await page.choose_value(
        "What does it hold?", {"The answers to a question": Holds.ANSWER} | kinds, glimpse
    )
    if holds is not Holds.ANSWER:
        return Use(holds)
    questions = {f"{q.id}  {shorten(q.text, 50)}": q for q in bank if not q.is_draft}
    return Use(holds, await page.choose_value("Which question?", questions, glimpse))
