"""The supervisor's preview of a recalibration, to accept or leave."""

from dataclasses import dataclass, replace
from textwrap import indent
from typing import ClassVar, NamedTuple, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static, TabbedContent, TabPane

from ucat.classroom import recalibration
from ucat.classroom.course.course import Course
from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.display.figures import UNITS
from ucat.classroom.recalibration import (
    Hold,
    Method,
    Model,
    Preview,
    QuestionChange,
    SittingChange,
    words,
)
from ucat.errors import UcatError, explain
from ucat.progress import Cancelled, Progress
from ucat.text import count, safe
from ucat.tui.widgets.page import flow
from ucat.tui.widgets.tabbed import Tabbed
from ucat.tui.widgets.table import Table
from ucat.units import whole

T = TypeVar("T")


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
    text_column("Student", lambda change: change.name),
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


_GRADES: list[Column[SittingChange]] = [
    text_column("Student", lambda change: change.name),
    number_column("Before", lambda change: change.before, UNITS.place_text),
    number_column("Percent", lambda change: change.sitting.latest_percent, "{:.1f}%".format),
    text_column("Grade", lambda change: change.sitting.decision, width=10),
    number_column("After", lambda change: change.after.ability, UNITS.place_text),
    number_column("Percent", lambda change: change.percent, "{:.1f}%".format),
    text_column("New grade", lambda change: change.decision, width=10),
]
_SHAPES: list[Column[QuestionChange]] = [
    *_QUESTIONS[:2],
    number_column("Difficulty", lambda change: change.new.difficulty, "{:g}".format),
    number_column("Slope", lambda change: change.new.a, "{:.2f}".format),
    number_column("Floor", lambda change: change.new.c or None, "{:.2f}".format),
    number_column("Guess", lambda change: change.new.guess, "{:.2f}".format),
]
_MOST_NAMES = 5  # on the summary. The Grades tab has them all.


@dataclass(frozen=True, kw_only=True)
class _Choices:
    method: Method = Method.MARGINAL
    model: Model | None = None  # the bank's own
    hold: Hold = Hold.STUDENTS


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
        Binding("m", "more", "More"),
        Binding("u", "undo", "Undo last"),
    ]

    def __init__(self, course: Course) -> None:
        super().__init__(f"Recalibrate {course.name}")
        self._course, self._choices = course, _Choices()
        self._preview: Preview | None = None
        self._acceptable = self._undoable = False
        self._questions = Table(_QUESTIONS, opens=False)
        self._students = Table(_STUDENTS, opens=False)
        self._grades = Table(_GRADES, opens=False)
        self._shapes = Table(_SHAPES, opens=False)
        self._left_out = Table(_LEFT_OUT, opens=False)

    def body(self) -> ComposeResult:
        with TabbedContent():
            with TabPane("Summary", id="summary"), VerticalScroll():
                yield Static(id="account", classes="lead")
            yield TabPane("Questions", self._questions, id="questions")
            yield TabPane("Slopes and floors", self._shapes, id="shapes")
            yield TabPane("Students", self._students, id="students")
            yield TabPane("Grades", self._grades, id="grades")
            yield TabPane("Left out", self._left_out, id="left-out")

    def on_mount(self) -> None:
        self._begin()

    def tab_names(self) -> list[str]:
        preview = self._preview
        wanted = {
            "grades": bool(preview and preview.regraded),
            "shapes": bool(preview and preview.model.is_rich),
        }
        return [name for name in super().tab_names() if wanted.get(name, True)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"accept": self._acceptable, "undo": self._undoable}.get(action, True)

    @flow
    async def _begin(self) -> None:
        try:
            await self._work_out(self._choices)
        except Cancelled:
            self.action_back()

    @flow
    async def action_more(self) -> None:
        ways = {
            "Put back a sitting marked 'maybe not trying'": self._put_back,
            "Choose what stays where it is": self._choose_hold,
            "Choose the model": self._choose_model,
            "Choose the method": self._choose_method,
        }
        way = await self.choose_value("More", ways)
        await self._work_out(await way())

    async def _choose_hold(self) -> _Choices:
        hold = await self.choose_value("What stays where it is?", _by_label(words.HOLDS))
        return replace(self._choices, hold=hold)

    async def _choose_model(self) -> _Choices:
        message = "The richer ones need hundreds of sittings. The preview says if one is worth it."
        model = await self.choose_value("Which model?", _by_label(words.MODELS), message)
        return replace(self._choices, method=Method.MARGINAL, model=model)

    async def _choose_method(self) -> _Choices:
        method = await self.choose_value("Which method?", _by_label(words.METHODS))
        return replace(
            self._choices, method=method, model=Model.RASCH if method is Method.JMLE else None
        )

    async def _put_back(self) -> _Choices:
        course = self._course
        flagged = await self.wait_for(
            "Looking", lambda p: recalibration.off_test_sittings(course, p)
        )
        if not flagged:
            await self.tell("No sitting is marked 'maybe not trying'.")
            raise Cancelled
        labels = [
            f"{'Take out' if sitting.put_back else 'Put back'}: {sitting.name}, who {signs[0]}"
            for sitting, signs in flagged
        ]
        message = "Their answers aren't used for the questions, unless you put them back."
        sitting, _ = flagged[await self.choose("Which sitting?", labels, message)]
        await self.wait_for(
            "Saving", lambda p: recalibration.set_put_back(course, sitting, not sitting.put_back, p)
        )
        self._show("Saved.", None)  # which stays if the new preview is cancelled
        return self._choices

    @flow
    async def action_accept(self) -> None:
        preview, course = self._preview, self._course
        if preview is None:
            return
        if preview.notes and not await self.confirm("Save it?", "\n\n".join(preview.notes), "Save"):
            return
        remark = bool(preview.regraded) and await self.choose_value(
            words.grades_would_change(preview),
            {"Keep their marks as they are": False, "Re-mark them": True},
            f"{_regraded_names(preview)}\n\nA mark is kept or changed whole: its measure, percent "
            "and grade.",
        )
        await self.wait_for(
            "Saving", lambda done: recalibration.accept(course, preview, done, remark=remark)
        )
        self._show(f"{words.saved(preview, remarked=remark)} U takes it back.", preview, saved=True)

    @flow
    async def action_undo(self) -> None:
        message = (
            "Questions and students get back the values they had before it. Sittings taken "
            "since, and your own changes to the bank, are kept."
        )
        if await self.confirm("Undo the last recalibration?", message, "Undo"):
            undone = await self.wait_for("Undoing", lambda p: recalibration.undo(self._course, p))
            self._show(str(undone), None)  # which stays if the new preview is cancelled
            await self._work_out(self._choices, f"{undone}\n\n")

    async def _work_out(self, choices: _Choices, lead: str = "") -> None:
        """A refusal stays on the page, where another method or an undo is still at hand."""
        try:
            preview = await self.wait_for("Re-estimating", lambda done: self._fresh(choices, done))
        except (UcatError, OSError) as error:
            self._show(lead + explain(error), None)
            return
        self._choices = choices
        if not preview.converged:
            self._show(lead + words.NOT_CONVERGED[choices.method], None)
        elif preview.changes_anything or preview.regraded:
            self._show(f"{lead}This is a preview. Nothing is saved until you press A.", preview)
        else:
            self._show(lead + words.NOTHING_NEW, preview)

    def _fresh(self, choices: _Choices, progress: Progress) -> Preview:
        self._course.reload()
        preview = recalibration.preview(
            self._course, choices.method, progress, model=choices.model, hold=choices.hold
        )
        _ = preview.sittings.rows  # made on this thread, so that the screen doesn't stall
        return preview

    def _show(self, status: str, preview: Preview | None, saved: bool = False) -> None:
        self._preview = preview
        self._acceptable = bool(
            preview and not saved and (preview.changes_anything or preview.regraded)
        )
        self._undoable = recalibration.can_undo(self._course)
        self.refresh_bindings()
        self.query_one("#account", Static).update(_account(status, preview, saved=saved))
        self._questions.set_rows(preview.questions if preview else ())
        self._students.set_rows(preview.sittings.rows if preview else ())
        self._grades.set_rows(preview.regraded if preview else ())
        self._shapes.set_rows(preview.questions if preview else ())
        tabs = self.query_one(TabbedContent)
        for name in ("grades", "shapes"):
            if name in self.tab_names():
                tabs.show_tab(name)
            else:
                tabs.hide_tab(name)
        self._left_out.set_rows(_left_out_rows(preview) if preview else ())
        for table in self.query(Table):
            table.move_to(0)
        self.open_tab("summary")


def _by_label(labels: dict[T, str]) -> dict[str, T]:
    return {label: choice for choice, label in labels.items()}


def _regraded_names(preview: Preview) -> str:
    lines = [safe(words.new_grade(change)) for change in preview.regraded[:_MOST_NAMES]]
    if more := len(preview.regraded) - len(lines):
        lines.append(f"and {more:,} more: see the Grades tab")
    return "\n".join(lines)


def _account(status: str, preview: Preview | None, *, saved: bool) -> Text:
    text = Text()
    text.append(safe(status), "bold" if preview else "")
    if preview is None:
        return text
    for note in preview.notes:
        text.append("\n\nNote: ", "bold").append(note)
    text.append("\n\n" + "\n".join(words.overview(preview)))
    _, mean = preview.means
    if mean is not None and preview.changes_anything:
        text.append(f"\n{words.what_is_held(preview, f'{mean:.1f}')}")
    if preview.regraded and not saved:
        text.append(f"\n\n{words.grades_would_change(preview)}", "bold")
        text.append(". You choose whether to re-mark.\n")
        text.append(indent(_regraded_names(preview), "  "))
    if preview.left_out:
        text.append("\n\nLeft out", "bold")
        text.append("".join(f"\n  {each}" for each in preview.left_out))
    if preview.model is not Model.GUESSING:
        text.append(f"\n\nModel: {words.MODELS[preview.model]}")
    if preview.method is not Method.MARGINAL:
        text.append(f"\nMethod: {words.METHODS[preview.method]}")
    return text


def _left_out_rows(preview: Preview) -> list[_LeftOutRow]:
    rows = []
    for each in preview.left_out:
        if each.which:
            why = f"Its answers: {each.why}" if each.noun == "answer" else each.why
            rows += [_LeftOutRow(name, why) for name in each.which]
        else:
            rows.append(_LeftOutRow(count(each.number, each.noun), each.why))
    return rows
