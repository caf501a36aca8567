"""Figure 5 beside the plot of the path."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from ucat.classroom.course.recorded import design_of
from ucat.classroom.course.rules import Rules
from ucat.classroom.display import result as summary
from ucat.classroom.display.path_chart import path_picture
from ucat.classroom.sitting.state import SittingState
from ucat.records import Answer, Bank, Sitting
from ucat.tui.widgets.chart import ChartView
from ucat.tui.widgets.dialogs import plain
from ucat.tui.widgets.page import Page
from ucat.tui.widgets.table import Column, Table


class SummaryView(Vertical):
    def __init__(self, sitting: Sitting, bank: Bank, rules: Rules) -> None:
        super().__init__()
        self._sitting, self._bank, self._rules = sitting, bank, rules

    def compose(self) -> ComposeResult:
        sitting = self._sitting
        first, *rest = summary.result_lines(sitting, self._rules.bands)
        more = " ".join([*rest, summary.ending_line(sitting)]).strip()
        yield Static(plain(first, "bold") + plain(f"\n{more}", "not bold"), classes="lead")
        identifier, difficulty, answer, verdict = summary.COLUMNS
        columns: list[Column[Answer]] = [
            Column(identifier, lambda a: a.id, 1, right=True),
            Column(difficulty, lambda a: a.difficulty, 1, lambda a: summary.row_of(a)[1], True),
            Column(answer, lambda a: a.choice, 1, lambda a: summary.row_of(a)[2], True),
            Column(verdict, summary.verdict_of),
        ]
        with Horizontal(id="summary"):
            table = Table(columns, sitting.answers, empty="No answers.", opens=False, sorts=False)
            verdicts = [verdict, *map(summary.verdict_of, sitting.answers)]
            table.styles.width = len(identifier + difficulty + answer + max(verdicts, key=len)) + 6
            yield table
            if sitting.latest:
                yield ChartView(path_picture(sitting, self._bank, design_of(sitting)))


class SummaryScreen(Page):
    def __init__(self, finished: SittingState) -> None:
        super().__init__(f"Summary report on questions administered to {finished.name}")
        self._finished = finished

    def body(self) -> ComposeResult:
        yield SummaryView(self._finished.record(), self._finished.bank, self._finished.rules)
