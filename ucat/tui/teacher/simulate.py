"""Trying the bank on simulated students, and comparing kinds of test."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static, TabbedContent, TabPane

from ucat.adaptive.design.design import Design
from ucat.adaptive.design.storage import named_designs
from ucat.classroom.course.course import Course
from ucat.classroom.simulation import Population, Subject, Trial, try_designs, views
from ucat.classroom.simulation.words import own_settings
from ucat.tui.widgets.chart import ChartView
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import flow
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.tabbed import Tabbed
from ucat.tui.widgets.table import Table

_SEED = 1  # as `ucat simulate` has it


class SimulateScreen(Tabbed):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "compare", "Compare with…"),
        Binding("u", "students", "Other students"),
    ]

    def __init__(self, course: Course) -> None:
        super().__init__(f"Try {course.name} on simulated students")
        self._course = course
        self._population = Population()
        self._trials: list[Trial] = []
        self._overall = Table[views.FigureRow]([], opens=False, sorts=False)
        self._by_ability = Table[views.GroupRow]([], opens=False, sorts=False)

    def body(self) -> ComposeResult:
        with TabbedContent():
            with TabPane("In words"), VerticalScroll(id="words"):
                yield Static(id="advice", classes="prose")
                yield Static(id="latest", classes="prose")
            yield TabPane("Figures", self._overall)
            yield TabPane("By ability", self._by_ability)
            for field, plot in views.PLOTS.items():
                yield TabPane(plot.tab, ChartView(views.chart([], field), id=field))

    @flow
    async def on_mount(self) -> None:
        self._tell("Nothing has been tried yet. Press C to choose a kind of test.")
        self._course.require_questions()
        await self._try([self._course.settings().design], self._population)

    @flow
    async def action_compare(self) -> None:
        shown = [trial.design for trial in self._trials]
        others = [design for design in named_designs().values() if design not in shown]
        choices = {f"{design.name}: {design.description}": design for design in others}
        chosen = await self.choose_value("Compare with", choices)
        kept = list(self._trials)
        if len(kept) == views.MOST_PLOTTED:
            del kept[1]  # the bank's own settings stay; the oldest of the others makes room
        await self._try([chosen], self._population, kept)
        # Its words begin below the first trial's, which may fill the screen.
        words = self.query_one("#words", VerticalScroll)
        self.call_after_refresh(words.scroll_to_widget, words.children[-1], top=True, animate=False)

    @flow
    async def action_students(self) -> None:
        now = self._population
        fields = [
            Field("How many students", str(now.students)),
            Field("Their average ability, in units", f"{now.mean:g}"),
            Field("Their spread (standard deviation), in units", f"{now.sd:g}"),
        ]
        population = await self.ask("Simulated students", fields, Population.typed)
        designs = [trial.design for trial in self._trials] or [self._course.settings().design]
        await self._try(designs, population)

    async def _try(
        self, designs: list[Design], population: Population, kept: list[Trial] | None = None
    ) -> None:
        subject = Subject.of_course(self._course)
        trials = await self.wait_for(
            "Simulating",
            lambda progress: try_designs(subject, designs, population, _SEED, progress),
        )
        self._trials = (kept or []) + trials
        self._population = population
        self._draw()

    def _tell(self, text: str | Text) -> None:
        self.query_one("#advice", Static).update(text)

    def _draw(self) -> None:
        parts = [plain(f"Tried on {self._population.describe()}.")]
        own = self._course.settings()
        for trial in self._trials:
            heading = own_settings(own) if trial.design == own.design else trial.label
            parts.append(plain(f"{heading}\n", "bold") + plain("\n\n".join(trial.advice)))
        self._tell(Text("\n\n").join(parts[:-1]))
        self.query_one("#latest", Static).update(Text("\n") + parts[-1])
        overall = views.overall_table(self._trials)
        self._overall.set_rows(overall.rows, overall.columns)
        by_ability = views.ability_table(self._trials)
        self._by_ability.set_rows(by_ability.rows, by_ability.columns)
        for field in views.PLOTS:
            self.query_one(f"#{field}", ChartView).draw(views.chart(self._trials, field))
