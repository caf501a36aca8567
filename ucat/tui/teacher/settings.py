"""The settings screen. Each change is checked against the bank, and saved beside it at once."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.widgets import Static

from ucat.adaptive.design.declaration import ScreenForm
from ucat.adaptive.design.kinds import cut_text
from ucat.adaptive.design.storage import named_designs
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.enrolling import with_known_values
from ucat.classroom.course.plan.plan import NamedTest
from ucat.classroom.course.settings.editor import SettingsEditor
from ucat.classroom.course.settings.forms import (
    Pick,
    RosterColumn,
    SettingRow,
    TypedLines,
    TypedNumber,
    row_for,
)
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.display.blocks import Column
from ucat.classroom.simulation.lengths import length_in_words
from ucat.classroom.sitting.own_priors import has_column
from ucat.errors import FaultyFile, UcatError
from ucat.files.tables.class_list import read_class_list
from ucat.text import one_line
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table

_KIND = Pick(
    "base",
    ScreenForm(
        "Research design",
        "How questions are chosen, and when the test stops. Open it for a description of each "
        "kind. The rules below adjust it.",
    ),
    {name: f"{design.description} ({name})" for name, design in named_designs().items()},
)
_USUAL = ("length", "cuts", "time_limit", "attempts", "feedback", "review", "practice")
_REST = (
    "grades", "codes", "shuffle", "avoid_repeats", "class_list", "extra_time", "pause_off_test",
    "cover_topics", "shares", "warm_up", "success_rate", "start", "start_from_last", "bands",
    "se", "min_length", "max_length", "pretest", "max_exposure",
)  # fmt: skip
# A named test's purpose and classes settle these.
_ONLY_OPEN = ("practice", "class_list", "extra_time")
_ONLY_NAMED = ("attempts", "codes")
_MORE = Pick(
    "more",
    ScreenForm("More…", "Names of grades, topics, where to start and stop, and research designs."),
    {},
)
_RESEARCH = (
    "select", "off_level", "far_se", "far", "least_change", "curtail", "full_length_for",
    "prior_from", "levels", "set_size", "stride",
)  # fmt: skip
_FURTHER = Pick(
    "further",
    ScreenForm("Research rules…", "Rarer rules from the papers. No ordinary test needs them."),
    {},
)


async def edit_settings(
    page: Page, course: Course, settings: Settings | None, test: NamedTest | None = None
) -> bool:
    """Whether anything was saved."""
    try:
        saved = (test or course.plan()).settings
    except FaultyFile as error:
        if not await page.confirm("The saved settings have faults", str(error), "Start afresh"):
            return False
        saved = Settings()
        course.save_settings(saved)
    editor = SettingsEditor(course, settings or saved, test)
    heading = f"Rules of {test.name}" if test else "Rules of the open test"
    await page.show(SettingsScreen(heading, course, editor, [*_rows(_USUAL, editor), _MORE]))
    return editor.settings != (settings or saved)


def _rows(names: Sequence[str], editor: SettingsEditor) -> list[SettingRow]:
    hidden = _ONLY_OPEN if editor.test else _ONLY_NAMED
    return [row_for(name) for name in names if name not in hidden]


class SettingsScreen(Page):
    def __init__(
        self, heading: str, course: Course, editor: SettingsEditor, rows: Sequence[SettingRow]
    ) -> None:
        super().__init__(heading)
        self._course, self._editor, self._rows = course, editor, rows
        self._length = ""  # as the test's own screen gives it

    def on_mount(self) -> None:
        self._find_length()

    def _find_length(self) -> None:
        self._length = ""
        if any(rule.name == "length" for rule in self._rows):
            self.run_worker(self._measure, thread=True)

    def _measure(self) -> None:
        editor, settings = self._editor, self._editor.settings
        with suppress(UcatError, OSError):
            length = length_in_words(self._course, settings, editor.test)
            if settings == editor.settings:  # a rule may have changed meanwhile
                self._length = length
                self.call_later(self._redraw)

    def _redraw(self) -> None:
        for table in self.query(Table):
            table.move_to(table.cursor)

    def body(self) -> ComposeResult:
        columns: list[Column[SettingRow]] = [
            Column("Rule", self._label, width=28),
            Column("Setting", self._show),
        ]
        yield Table(columns, self._rows, sorts=False)
        yield Static(id="rule-help")

    def _label(self, rule: SettingRow) -> str:
        if rule.name == "cuts" and len(self._editor.settings.design.cuts) > 1:
            return "Grade boundaries"
        return rule.form.label

    def _value(self, rule: SettingRow) -> Any:
        return self._editor.settings.values()[rule.name]

    def _show(self, rule: SettingRow) -> str:
        design = self._editor.settings.design
        if rule in (_MORE, _FURTHER):
            return ""
        if rule.name == "length" and not design.length and self._length:
            return f"as needed: {self._length}"
        if rule.name == "grades" and not design.cuts:
            return "not used"
        if rule.name == "cuts" and len(design.cuts) > 1:
            starts = zip(design.grades[1:], map(cut_text, design.cuts), strict=False)
            return ", ".join(f"{grade} from {cut}" for grade, cut in starts)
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

        if rule is _MORE:
            rows = [*_rows(_REST, self._editor), _KIND, _FURTHER]
            await self.show(
                SettingsScreen(f"{self._heading} · More", self._course, self._editor, rows)
            )
        elif rule is _FURTHER:
            rows = _rows(_RESEARCH, self._editor)
            await self.show(SettingsScreen("Research rules", self._course, self._editor, rows))
        elif isinstance(rule, RosterColumn):
            change(await self._ask_column(rule))
        elif isinstance(rule, TypedNumber):
            field = Field(rule.prompt, rule.typed(self._value(rule)))
            await self.ask(
                rule.form.label, [field], lambda text: change(rule.read(text)), rule.form.help
            )
        elif isinstance(rule, TypedLines):
            text = rule.typed(self._value(rule))
            await self.ask_lines(
                self._label(rule), text, lambda text: change(rule.read(text)), rule.form.help
            )
        elif isinstance(self._value(rule), bool):
            change(not self._value(rule))
        else:
            values, labels = [*rule.choices], [*rule.choices.values()]
            now = values.index(self._value(rule))
            change(values[await self.choose(rule.form.label, labels, start=now)])
        self._find_length()
        self._redraw()

    async def _ask_column(self, rule: RosterColumn) -> str:
        """A class keeps no column that nothing asked for, so its list may have to be read again."""
        course = self._course
        field = Field(f"Its heading. Leave it empty for: {rule.form.off}", self._value(rule))
        column = await self.ask(rule.form.label, [field], one_line, rule.form.help)
        if column and not has_column(course.plan().roster, column):
            message = f"It needs the students' names or IDs, and a column headed {column}."
            path = await self.pick_file(
                "The list of students", course.path.absolute().parent, message
            )
            listed = await self.wait_for(
                "Reading the list", lambda _: read_class_list(path, [column])
            )
            course.change_plan(lambda plan: with_known_values(plan, listed))
        return column
