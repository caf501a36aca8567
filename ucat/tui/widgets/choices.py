"""A list of things to do, with the current one explained beside it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from ucat.text import one_line
from ucat.tui.widgets.dialogs import plain
from ucat.tui.widgets.page import Page, flow


@dataclass(frozen=True)
class Choice:
    label: str
    help: str
    do: Callable[[], Awaitable[object]]


class ChoicesPage(Page):
    def __init__(self, heading: str) -> None:
        super().__init__(heading)
        self._choices: list[Choice] = []

    def lead(self) -> str:
        raise NotImplementedError

    def groups(self) -> Sequence[Sequence[Choice]]:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield Static(classes="lead")
        with Horizontal(id="choices"):
            yield OptionList(compact=True)
            yield Static(id="help")

    def on_mount(self) -> None:
        self.update()

    def update(self) -> None:
        groups = [group for group in self.groups() if group]
        self._choices = [choice for group in groups for choice in group]
        self.query_one(".lead", Static).update(plain(self.lead()))
        listed = self.query_one(OptionList)
        highlighted = listed.highlighted or 0
        listed.clear_options()
        for group in groups:
            if listed.options:
                listed.add_option(None)  # a rule between groups
            listed.add_options(Option(plain(f" {one_line(choice.label)}")) for choice in group)
        listed.highlighted = highlighted

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index < len(self._choices):
            choice = self._choices[event.option_index]
            text = plain(choice.label, "bold") + plain(f"\n\n{choice.help}", "not bold")
            self.query_one("#help", Static).update(text)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.carry_out(self._choices[event.option_index].do)

    @flow
    async def carry_out(self, do: Callable[[], Awaitable[object]]) -> None:
        try:
            await do()
        finally:
            if self.is_attached and self.is_running:
                self.update()
