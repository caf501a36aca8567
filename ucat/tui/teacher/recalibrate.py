"""The supervisor's preview of a recalibration, to accept or leave."""

from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static, TabbedContent, TabPane

from ucat.classroom import recalibration
from ucat.classroom.course.course import Course
from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.display.figures import UNITS
from ucat.classroom.recalibration import Method, Preview, QuestionChange, SittingChange, words
from ucat.errors import UcatError, explain
from ucat.progress import Cancelled, Progress
from ucat.text import count, safe
from ucat.tui.widgets.page import flow
from ucat.tui.widgets.tabbed import Tabbed
from ucat.tui.widgets.table import Table
from ucat.units import whole


def _signed(move: float | None) -> str:
    return f"{round(move, 1):+g}" if move else ""


def _day(change: SittingChange) -> str:
    return f"{change.sitting.date:%Y-%m-%d}" if change.sitting.date else ""


_QUESTIONS: list[Column[QuestionChange]] = [
    number_column("No.", lambda change: change.old.id, width=5),
    text_column("Question", lambda change: change.old.text),
    number_column("Before", lambda change: change.old.difficulty, "{:g}".format),
    number_column("After", lambda change: change.new.difficulty, "{:g}".format),
    number_column("Move", lambda change: change.move, _signed),
    Column(
        "Range",
        lambda change: change.se,
        text=lambda change: words.range_of(change.new),
        width=11,
        right=True,
    ),
    number_column("Answers", lambda change: change.answers, "{:,}".format),
]
_STUDENTS: list[Column[SittingChange]] = [
    text_column("Student", lambda change: change.sitting.name),
    Column("Date", lambda change: change.sitting.date, text=_day, width=10),
    number_column("Before", lambda change: change.before, UNITS.place_text),
    number_column(
        "After",
        lambda change: change.after,
        lambda measure: f"{measure.bound} {whole(measure.ability)}",
        width=13,
        order=lambda measure: measure.ability,
    ),
    number_column("Move", lambda change: change.move, _signed),
    number_column(
        "Range",
        lambda change: change.after,
        lambda measure: f"{measure.low} - {measure.high}",
        width=11,
        order=lambda measure: measure.se,
    ),
]


class _LeftOutRow(NamedTuple):
    what: str
    why: str


_LEFT_OUT: list[Column[_LeftOutRow]] = [
    text_column("What", lambda row: row.what, width=28),
    text_column("Why", lambda row: row.why),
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
    _, mean = preview.means
    if mean is not None and preview.changes_anything:
        text.append(f"\nThe students' mean stays at {mean:.1f}.")
    if preview.left_out:
        text.append("\n\nLeft out", "bold")
        text.append("".join(f"\n  {each}" for each in preview.left_out))
    return text.append(f"\n\nMethod: {words.METHODS[preview.method]}")


def _left_out_rows(preview: Preview) -> list[_LeftOutRow]:
    rows = []
    for each in preview.left_out:
        if each.which:
            why = f"Its answers: {each.why}" if each.noun == "answer" else each.why
            rows += [_LeftOutRow(name, why) for name in each.which]
        else:
            rows.append(_LeftOutRow(count(each.number, each.noun), each.why))
    return rows
