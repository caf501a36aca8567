"""The settings screen. Each change is checked against the bank, and saved beside it at once."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.widgets import Static

from ucat.adaptive.design.storage import Design, named_designs
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings import Settings
from ucat.errors import FaultyFile
from ucat.tui.teacher.settings_rules import RULES, Figure, Lines, Pick
from ucat.tui.widgets.dialogs import Field, plain
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.table import Column, Table

_KIND = Pick(
    "base",
    "Kind of test",
    "How questions are chosen, and when the test stops. Open it for a description of each kind. "
    "The rules below adjust it.",
    {name: f"{design.description} ({name})" for name, design in named_designs().items()},
)


async def edit_settings(page: Page, course: Course, design: Design | None) -> bool:
    """Whether anything was saved."""
    try:
        design = design or course.design()
    except FaultyFile as error:
        if not await page.confirm("The saved settings have faults", str(error), "Start afresh"):
            return False
        design = named_designs()["ucat"]
        course.save_design(design)
    settings = Settings(course, design)
    await page.show(SettingsScreen(settings))
    return settings.design != design


class SettingsScreen(Page):
    def __init__(self, settings: Settings) -> None:
        super().__init__("Test settings")
        self._settings = settings

    def body(self) -> ComposeResult:
        columns: list[Column[Pick | Figure | Lines]] = [
            Column("Rule", lambda rule: rule.label, 28),
            Column("Setting", self._show),
        ]
        yield Table(columns, [_KIND, *RULES], sorts=False)
        yield Static(id="rule-help")

    def _value(self, rule: Pick | Figure | Lines) -> Any:
        return getattr(self._settings.design, rule.key)

    def _show(self, rule: Pick | Figure | Lines) -> str:
        if rule.key == "grades" and not self._settings.design.cuts:
            return "not used"
        return rule.show(self._value(rule))

    @on(Table.Moved)
    def _explain(self, event: Table.Moved) -> None:
        self.query_one("#rule-help", Static).update(plain(event.row.help))

    @on(Table.Opened)
    def _opened(self, event: Table.Opened) -> None:
        self._change(event.row)

    @flow
    async def _change(self, rule: Pick | Figure | Lines) -> None:
        def change(value: Any) -> Design:
            return self._settings.change(rule.key, value)

        if isinstance(rule, Figure):
            field = Field(rule.prompt, rule.typed(self._value(rule)))
            await self.ask(rule.label, [field], lambda text: change(rule.read(text)), rule.help)
        elif isinstance(rule, Lines):
            text = rule.typed(self._value(rule))
            await self.ask_lines(rule.label, text, lambda text: change(rule.read(text)), rule.help)
        elif len(rule.choices) == 2:
            change(not self._value(rule))
        else:
            change([*rule.choices][await self.choose(rule.label, [*rule.choices.values()])])
        table = self.query_one(Table)
        table.move_to(table.cursor)
