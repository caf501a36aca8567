"""The pages on one sitting and on one question."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import TabbedContent, TabPane

from ucat.classroom.display.figures import UNITS
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.questions import QuestionRow
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.views import details
from ucat.tui.teacher import screens
from ucat.tui.teacher.reports.actions import Session
from ucat.tui.teacher.reports.exporting import export_student
from ucat.tui.teacher.reports.widgets import Prose
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.tabbed import Tabbed

_SHORT_TITLES = ("No.", "Rated", "Chose", "Right/Wrong")  # which leave room for the question


class StudentPage(Tabbed):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "statistics", "Statistics"),
        Binding("e", "export", "Save a printable page"),
    ]

    def __init__(self, session: Session, report: Report, row: SittingRow) -> None:
        title = details.sitting_title(row)
        super().__init__(f"{title} (practice)" if row.practice else title)
        self._session, self._report, self._row = session, report, row

    def body(self) -> ComposeResult:
        report, row = self._report, self._row
        notes = details.sitting_notes(report, row, UNITS)
        answers = Prose(details.answers(report, row, UNITS, _SHORT_TITLES))
        with TabbedContent():
            yield TabPane(
                "Result", screens.SummaryView(row.sitting, report.bank, report.rules), id="result"
            )
            about = Prose([*notes, *details.strengths(report, row, UNITS)])
            title = "Strengths and notes !" if row.flags else "Strengths and notes"
            yield TabPane(title, about, id="strengths")
            yield TabPane("Questions", answers, id="questions")

    @flow
    async def action_statistics(self) -> None:
        await self.tell("Statistics", details.sitting_statistics(self._row))

    @flow
    async def action_export(self) -> None:
        await export_student(self, self._session.course, self._report, self._row.sitting)


class QuestionPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "statistics", "Statistics"),
        Binding("k", "mend", "Mend the key"),
        Binding("p", "promote", "Let it count"),
    ]

    def __init__(self, session: Session, row: QuestionRow) -> None:
        topic = row.question.topic
        title = f"Question {row.question.id}"
        super().__init__(f"{title}: {topic}" if topic else title)
        self._session, self._row = session, row
        self._statistics = False
        self._prose = Prose(details.whole_question(row, UNITS, self._statistics))

    def body(self) -> ComposeResult:
        yield self._prose

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        row = self._row
        return {"mend": not row.question.scores, "promote": row.on_trial}.get(action, True)

    def action_statistics(self) -> None:
        self._statistics = not self._statistics
        self._update()
        if self._statistics:
            self._prose.scroll_end(animate=False)

    @flow
    async def action_mend(self) -> None:
        await self._session.mend(self, self._row)
        self._update()

    @flow
    async def action_promote(self) -> None:
        await self._session.promote(self, self._row)
        self._update()

    def _update(self) -> None:
        self._row = self._session.row_of(self._row.question) or self._row
        self._prose.show(details.whole_question(self._row, UNITS, self._statistics))
        self.refresh_bindings()
