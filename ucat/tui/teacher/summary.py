"""Figure 5 beside the chart of the path."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.display import result
from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.display.figures import UNITS
from ucat.classroom.display.path_chart import path_chart
from ucat.classroom.sitting.state import SittingState
from ucat.records import Answer, Bank, Sitting
from ucat.tui.widgets.chart import ChartView
from ucat.tui.widgets.page import Page
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table


class SummaryView(Vertical):
    def __init__(self, sitting: Sitting, bank: Bank, rules: Rules) -> None:
        super().__init__()
        self._sitting, self._bank, self._rules = sitting, bank, rules

    def compose(self) -> ComposeResult:
        sitting = self._sitting
        first, *rest = result.result_lines(sitting, self._rules.bands, bank=self._bank)
        more = " ".join([*rest, result.ending_line(sitting)]).strip()
        yield Static(plain(first, "bold") + plain(f"\n{more}"), classes="lead")
        identifier, (_, difficulty, choice, verdict) = "Question", result.COLUMNS
        columns: list[Column[Answer]] = [
            number_column(identifier, lambda answer: answer.id),
            number_column(difficulty, lambda answer: answer.difficulty, UNITS.place_text),
            number_column(choice, result.choice_of),
            text_column(verdict, result.verdict_of),
        ]
        with Horizontal(id="summary"):
            table = Table(columns, sitting.answers, empty="No answers.", opens=False, sorts=False)
            verdicts = [verdict, *map(result.verdict_of, sitting.answers)]
            table.styles.width = len(identifier + difficulty + choice + max(verdicts, key=len)) + 6
            yield table
            if sitting.latest:
                yield ChartView(path_chart(sitting, self._bank, design_of(sitting)))


class SummaryScreen(Page):
    def __init__(self, finished: SittingState) -> None:
        super().__init__(f"Summary report on questions administered to {finished.name}")
        self._finished = finished

    def body(self) -> ComposeResult:
        yield SummaryView(self._finished.record(), self._finished.bank, self._finished.rules)
