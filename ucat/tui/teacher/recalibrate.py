"""The supervisor's preview of a recalibration, to accept or leave."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static, TabbedContent, TabPane

from ucat.classroom import recalibration
from ucat.classroom.course.course import Course
from ucat.classroom.recalibration import Method, Preview, QuestionChange, SittingChange, words
from ucat.errors import UcatError, explain
from ucat.progress import Cancelled, Progress
from ucat.text import count, safe
from ucat.tui.widgets.page import flow
from ucat.tui.widgets.tabbed import Tabbed
from ucat.tui.widgets.table import Column, Table
from ucat.units import whole


def _signed(move: float | None) -> str:
    return f"{round(move, 1):+g}" if move else ""


_QUESTIONS: list[Column[QuestionChange]] = [
    Column("No.", lambda c: c.old.id, 5, right=True),
    Column("Question", lambda c: c.old.text),
    Column("Before", lambda c: c.old.difficulty, 6, lambda c: f"{c.old.difficulty:g}", True),
    Column("After", lambda c: c.after, 5, lambda c: f"{c.new.difficulty:g}", True),
    Column("Move", lambda c: c.move, 4, lambda c: _signed(c.move), True),
    Column("Range", lambda c: c.se, 11, lambda c: words.range_of(c.new), True),
    Column("Answers", lambda c: c.answers, 7, lambda c: f"{c.answers:,}", True),
]
_STUDENTS: list[Column[SittingChange]] = [
    Column("Student", lambda c: c.sitting.name),
    Column("Date", lambda c: c.sitting.date, 10, lambda c: str(c.sitting.date or "")[:10]),
    Column("Before", lambda c: None if c.before is None else whole(c.before), 6, right=True),
    Column(
        "After",
        lambda c: c.after.ability,
        13,
        lambda c: f"{c.after.bound} {whole(c.after.ability)}",
        True,
    ),
    Column("Move", lambda c: c.move, 4, lambda c: _signed(c.move), True),
    Column("Range", lambda c: c.after.se, 11, lambda c: f"{c.after.low} - {c.after.high}", True),
]
_LEFT_OUT: list[Column[tuple[str, str]]] = [
    Column("What", lambda row: row[0], 28),
    Column("Why", lambda row: row[1]),
]


class RecalibrateScreen(Tabbed):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "accept", "Accept"),
        Binding("m", "method", "Method"),
        Binding("u", "undo", "Undo last"),
    ]

    def __init__(self, course: Course) -> None:
        super().__init__(f"Recalibrate {course.name}")
        self._course, self._method = course, Method.MARGINAL
        self._preview: Preview | None = None
        self._acceptable = self._undoable = False
        self._questions = Table(_QUESTIONS, opens=False)
        self._students = Table(_STUDENTS, opens=False)
        self._left_out = Table(_LEFT_OUT, opens=False)

    def body(self) -> ComposeResult:
        with TabbedContent():
            with TabPane("Summary", id="summary"), VerticalScroll():
                yield Static(id="account", classes="lead")
            yield TabPane("Questions", self._questions, id="questions")
            yield TabPane("Students", self._students, id="students")
            yield TabPane("Left out", self._left_out, id="left-out")

    def on_mount(self) -> None:
        self._begin()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"accept": self._acceptable, "undo": self._undoable}.get(action, True)

    @flow
    async def _begin(self) -> None:
        try:
            await self._work_out(self._method)
        except Cancelled:
            self.action_back()

    @flow
    async def action_method(self) -> None:
        chosen = await self.choose("Which method?", list(words.METHODS.values()))
        await self._work_out(list(words.METHODS)[chosen])

    @flow
    async def action_accept(self) -> None:
        preview, course = self._preview, self._course
        if preview is None:
            return
        if preview.notes and not await self.confirm("Save it?", "\n\n".join(preview.notes), "Save"):
            return
        await self.wait_for("Saving", lambda done: recalibration.accept(course, preview, done))
        self._show(f"{words.saved(preview)} U takes it back.", preview, saved=True)

    @flow
    async def action_undo(self) -> None:
        message = (
            "Questions and students get back the values they had before it. Sittings taken "
            "since, and your own changes to the bank, are kept."
        )
        if await self.confirm("Undo the last recalibration?", message, "Undo"):
            undone = await self.wait_for("Undoing", lambda p: recalibration.undo(self._course, p))
            self._show(str(undone), None)  # which stays if the new preview is cancelled
            await self._work_out(self._method, f"{undone}\n\n")

    async def _work_out(self, method: Method, lead: str = "") -> None:
        """A refusal stays on the page, where another method or an undo is still at hand."""
        try:
            preview = await self.wait_for("Re-estimating", lambda done: self._fresh(method, done))
        except (UcatError, OSError) as error:
            self._show(lead + explain(error), None)
            return
        self._method = method
        if not preview.converged:
            self._show(lead + words.NOT_CONVERGED[method], None)
        elif preview.changes_anything:
            self._show(f"{lead}This is a preview. Nothing is saved until you press A.", preview)
        else:
            self._show(lead + words.NOTHING_NEW, preview)

    def _fresh(self, method: Method, progress: Progress) -> Preview:
        self._course.reload()
        return recalibration.preview(self._course, method, progress)

    def _show(self, status: str, preview: Preview | None, saved: bool = False) -> None:
        self._preview = preview
        self._acceptable = bool(preview and not saved and preview.changes_anything)
        self._undoable = recalibration.can_undo(self._course)
        self.refresh_bindings()
        self.query_one("#account", Static).update(_account(status, preview))
        self._questions.set_rows(preview.questions if preview else ())
        self._students.set_rows(preview.sittings if preview else ())
        self._left_out.set_rows(_left_out_rows(preview) if preview else ())
        for table in self.query(Table):
            table.move_to(0)
        self.open_tab("summary")


def _account(status: str, preview: Preview | None) -> Text:
    text = Text()
    text.append(safe(status), "bold" if preview else "")
    if preview is None:
        return text
    for note in preview.notes:
        text.append("\n\nNote: ", "bold").append(note)
    text.append("\n\n" + "\n".join(words.overview(preview)))
    if (mean := preview.means[1]) is not None:
        text.append(
            f"\nThe students' mean stays at {mean:.1f}." if preview.changes_anything else ""
        )
    if preview.left_out:
        text.append("\n\nLeft out", "bold")
        text.append("".join(f"\n  {each}" for each in preview.left_out))
    return text.append(f"\n\nMethod: {words.METHODS[preview.method]}")


def _left_out_rows(preview: Preview) -> list[tuple[str, str]]:
    return [
        (name, ("Its answers: " + each.why) if each.noun == "answer" and each.which else each.why)
        for each in preview.left_out
        for name in each.which or [count(each.number, each.noun)]
    ]
