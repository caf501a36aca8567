"""The reports: a summary, the class, the questions, topics, the map and precision."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static, TabbedContent, TabPane

from ucat.classroom.course.course import Course
from ucat.classroom.display.charts import Chart
from ucat.classroom.display.figures import UNITS
from ucat.classroom.reports.statistics.questions import QuestionRow
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.views import details, overview, tables
from ucat.errors import UcatError, explain
from ucat.progress import Cancelled
from ucat.tui.teacher import screens
from ucat.tui.teacher.reports.actions import Session
from ucat.tui.teacher.reports.exporting import export
from ucat.tui.teacher.reports.pages import QuestionPage, StudentPage
from ucat.tui.teacher.reports.view import View
from ucat.tui.teacher.reports.widgets import Listing, Prose
from ucat.tui.widgets.page import flow
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.tabbed import Tabbed
from ucat.tui.widgets.table import Table

_GROUPS = (
    "Is any question harder for one group than for others of equal ability? To find out, press G "
    "and choose a spreadsheet with a column of names and a column headed Group."
)
_MORE_TABS = ("map", "precision", "groups")
_ROOM_FOR_A_QUESTION = 32
_ROOM_FOR_A_NAME = 22  # with what tells namesakes apart, which comes last
_AROUND_THE_MAP = 8  # lines of the screen that aren't its rows


class ReportScreen(Tabbed):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "statistics", "Statistics"),
        Binding("c", "change", "Change"),
        Binding("k", "mend", "Mend key"),
        Binding("p", "promote", "Let count"),
        Binding("g", "groups", "Groups file"),
        Binding("e", "export", "Export"),
        Binding("m", "more", "More"),
    ]

    def __init__(self, course: Course, test: str = "", class_name: str = "") -> None:
        super().__init__(f"Results: {course.title}")
        self._session = Session(course, self._show, test=test, class_name=class_name)
        self._more = False  # whether the analysts' tabs are on show
        self._statistics = False  # whether the tabs show them
        self._summary, self._topics, self._map = Prose(), Prose(), Prose()
        self._sites = Prose()
        self._class = Listing[SittingRow](
            "Nobody has sat this test yet.", identify=lambda row: row.id, room=_ROOM_FOR_A_NAME
        )
        self._questions = Listing[QuestionRow](
            "This bank has no questions yet.",
            identify=lambda row: row.question.id,
            room=_ROOM_FOR_A_QUESTION,
        )
        self._groups = Listing[QuestionRow]("", identify=lambda row: row.question.id)
        self._precision = Vertical()
        self._precision_drawn = False

    def body(self) -> ComposeResult:
        with TabbedContent():
            yield TabPane("Summary", self._summary, id="overview")
            yield TabPane("Students", self._class, id="class")
            yield TabPane("Questions", self._questions, id="questions")
            yield TabPane("Topics", self._topics, id="topics")
            yield TabPane("Sites", self._sites, id="sites")
            yield TabPane("Map", self._map, id="map")
            yield TabPane("Precision", self._precision, id="precision")
            yield TabPane("Groups", Static(classes="lead"), self._groups, id="groups")

    def on_mount(self) -> None:
        self._groups.visible = False
        for name in ("sites", *_MORE_TABS):
            self.query_one(TabbedContent).hide_tab(name)
        self._begin()

    def tab_names(self) -> list[str]:
        hidden = [] if self._more else list(_MORE_TABS)
        if not (self._session.report and self._session.report.sites):
            hidden.append("sites")
        return [name for name in super().tab_names() if name not in hidden]

    def action_more(self) -> None:
        self._more = True
        for name in _MORE_TABS:
            self.query_one(TabbedContent).show_tab(name)
        self.open_tab(_MORE_TABS[0])

    @flow
    async def _begin(self) -> None:
        try:
            await self._session.refresh(self, cancellable=True)
        except Cancelled:
            self.action_back()
        except (UcatError, OSError) as error:
            self._summary.show([explain(error)])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        report = self._session.report
        if report is None:
            return action == "back"
        row = self._questions.table.current if self.tab == "questions" else None
        match action:
            case "statistics":
                return self.tab not in ("sites", *_MORE_TABS)
            case "more":
                return not self._more and self.tab == "overview"
            case "change":
                return self.tab == "class" and bool(report.sittings)
            case "mend":
                return row is not None and not row.question.scores
            case "promote" if self.tab == "overview":
                return any(each.settled for each in report.questions)
            case "promote":
                return row is not None and row.on_trial
            case "groups":
                return self.tab == "groups"
            case "export":
                return self.tab != "questions"  # its line of keys is full
        return True

    def _show(self, view: View) -> None:
        report = view.report
        self.set_heading(f"Results: {report.title}")
        self._show_tabs(view)
        if view.sites:
            self._sites.show(view.sites)
            self.query_one(TabbedContent).show_tab("sites")
        groups = " ".join(map(str, overview.groups(report))) or _GROUPS
        self.query_one("#groups > .lead", Static).update(plain(groups))
        self._groups.visible = bool(view.compared)
        self._groups.show(tables.dif_columns(report, UNITS), view.compared)
        self._precision_drawn = False
        self.on_resize()
        self.refresh_bindings()

    def _show_tabs(self, view: View) -> None:
        if self._statistics:
            self._summary.show(view.summary_statistics)
            self._topics.show(view.topic_statistics)
            self._class.show(view.class_statistics, view.report.sittings)
            self._questions.show(view.question_statistics, view.questions)
        else:
            self._summary.show(view.summary)
            self._topics.show(view.topics)
            self._class.show(view.class_columns, view.report.sittings)
            self._questions.show(view.question_columns, view.questions)

    def on_resize(self) -> None:
        if report := self._session.report:
            most = max(self.size.height - _AROUND_THE_MAP, 8)
            self._map.show(overview.the_map(report, UNITS, most))

    @on(TabbedContent.TabActivated, pane="#precision")
    async def _draw_precision(self) -> None:
        if not self._precision_drawn and (view := self._session.view):
            self._precision_drawn = True
            await self._precision.remove_children()
            await self._precision.mount_all(
                screens.ChartView(block)
                if isinstance(block, Chart)
                else Static(plain(str(block)), classes="lead")
                for block in view.precision
            )

    def on_table_moved(self, event: Table.Moved) -> None:
        row, report = event.row, self._session.report
        if isinstance(row, SittingRow) and report:
            self._class.describe(details.in_brief(report, row, UNITS))
        elif event.table is self._groups.table:
            about = "Each figure is how much harder it is for that group, ± its error."
            if "dif" in row.flags:
                about = f"Question {row.question.id} {row.flags['dif']}. {about}"
            self._groups.describe(about)
        elif isinstance(row, QuestionRow):
            self._questions.describe(details.question_in_brief(row, UNITS))
            self.refresh_bindings()

    @flow
    async def on_table_opened(self, event: Table.Opened) -> None:
        if isinstance(event.row, QuestionRow):
            await self.show(QuestionPage(self._session, event.row))
        elif report := self._session.report:
            await self.show(StudentPage(self._session, report, event.row))

    def action_statistics(self) -> None:
        self._statistics = not self._statistics
        if view := self._session.view:
            self._show_tabs(view)

    @flow
    async def action_change(self) -> None:
        if row := self._class.table.current:
            await self._session.change_sitting(self, row)

    @flow
    async def action_mend(self) -> None:
        if row := self._questions.table.current:
            await self._session.mend(self, row)

    @flow
    async def action_promote(self) -> None:
        row = self._questions.table.current if self.tab == "questions" else None
        await self._session.promote(self, row)

    @flow
    async def action_groups(self) -> None:
        if report := self._session.report:
            await self._session.compare_groups(self, report)
            self._groups.table.focus()

    @flow
    async def action_export(self) -> None:
        if report := self._session.report:
            await export(self, self._session.course, report)
