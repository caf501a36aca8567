"""The settings screen. Each change is checked against the bank, and saved beside it at once."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.widgets import Static

from ucat.adaptive.design.declaration import ScreenForm
from ucat.adaptive.design.storage import named_designs
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings import Settings
from ucat.classroom.course.settings_editor import SettingsEditor
from ucat.classroom.display.blocks import Column
from ucat.errors import FaultyFile
from ucat.tui.teacher.settings_forms import Pick, SettingRow, TypedLines, TypedNumber, row_for
from ucat.tui.widgets.dialogs import Field, plain
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.table import Table

_KIND = Pick(
    "base",
    ScreenForm(
        "Kind of test",
        "How questions are chosen, and when the test stops. Open it for a description of each "
        "kind. The rules below adjust it.",
    ),
    {name: f"{design.description} ({name})" for name, design in named_designs().items()},
)
_ORDER = (
    "se", "min_length", "max_length", "length", "cuts", "grades", "time_limit", "extra_time",
    "class_list", "feedback", "practice", "review", "success_rate", "warm_up", "start",
    "start_from_last", "avoid_repeats", "cover_topics", "shares", "pretest", "max_exposure",
    "pause_off_test", "bands",
)  # fmt: skip


async def edit_settings(page: Page, course: Course, settings: Settings | None) -> bool:
    """Whether anything was saved."""
    try:
        settings = settings or course.settings()
    except FaultyFile as error:
        if not await page.confirm("The saved settings have faults", str(error), "Start afresh"):
            return False
        settings = Settings()
        course.save_settings(settings)
    editor = SettingsEditor(course, settings)
    await page.show(SettingsScreen(editor))
    return editor.settings != settings


class SettingsScreen(Page):
    def __init__(self, editor: SettingsEditor) -> None:
        super().__init__("Test settings")
        self._editor = editor

    def body(self) -> ComposeResult:
        columns: list[Column[SettingRow]] = [
            Column("Rule", lambda rule: rule.form.label, width=28),
            Column("Setting", self._show),
        ]
        yield Table(columns, [_KIND, *map(row_for, _ORDER)], sorts=False)
        yield Static(id="rule-help")

    def _value(self, rule: SettingRow) -> Any:
        return self._editor.settings.values()[rule.name]

    def _show(self, rule: SettingRow) -> str:
        if rule.name == "grades" and not self._editor.settings.design.cuts:
            return "not used"
        return rule.show(self._value(rule))

    @on(Table.Moved)
    def _explain(self, event: Table.Moved) -> None:
        self.query_one("#rule-help", Static).update(plain(event.row.form.help))

    @on(Table.Opened)
    def _opened(self, event: Table.Opened) -> None:
        self._change(event.row)

    @flow
    async def _change(self, rule: SettingRow) -> None:
        def change(value: Any) -> Settings:
            return self._editor.change(rule.name, value)

        if isinstance(rule, TypedNumber):
            field = Field(rule.prompt, rule.typed(self._value(rule)))
            await self.ask(
                rule.form.label, [field], lambda text: change(rule.read(text)), rule.form.help
            )
        elif isinstance(rule, TypedLines):
            text = rule.typed(self._value(rule))
            await self.ask_lines(
                rule.form.label, text, lambda text: change(rule.read(text)), rule.form.help
            )
        elif len(rule.choices) == 2:
            change(not self._value(rule))
        else:
            change([*rule.choices][await self.choose(rule.form.label, [*rule.choices.values()])])
        table = self.query_one(Table)
        table.move_to(table.cursor)
