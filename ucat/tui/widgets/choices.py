"""A list of things to do, with the current one explained beside it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from ucat.text import one_line
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.plain import plain


@dataclass(frozen=True)
class Choice:
    label: str
    help: str
    do: Callable[[], Awaitable[object]]


Groups = Sequence[Sequence[Choice]]


class ChoicesPage(Page):
    NUMBERED = False  # whether a digit chooses one of the first nine

    def __init__(self, heading: str) -> None:
        super().__init__(heading)
        self._choices: list[Choice] = []

    def lead(self) -> str:
        raise NotImplementedError

    def groups(self) -> Groups:
        raise NotImplementedError

    def first_choice(self) -> str:
        """The label that is highlighted when the page opens, if not the top one."""
        return ""

    def body(self) -> ComposeResult:
        yield Static(classes="lead")
        with Horizontal(id="choices"):
            yield OptionList(compact=True)
            yield Static(id="help")

    def on_mount(self) -> None:
        self.update()

    def update(self) -> None:
        groups = [group for group in self.groups() if group]
        before = [choice.label for choice in self._choices]
        self._choices = [choice for group in groups for choice in group]
        self.query_one(".lead", Static).update(plain(self.lead()))
        listed = self.query_one(OptionList)
        labels, highlighted = [choice.label for choice in self._choices], listed.highlighted
        if highlighted is None:
            highlighted = labels.index(self.first_choice()) if self.first_choice() in labels else 0
        elif len(labels) != len(before) and before[highlighted] in labels:
            highlighted = labels.index(before[highlighted])  # an entry came or went above it
        listed.clear_options()
        for group in groups:
            if listed.options:
                listed.add_option(None)  # a rule between groups
            for choice in group:
                number = listed.option_count + 1
                digit = f" {number if number < 10 else ' '}" if self.NUMBERED else ""
                listed.add_option(Option(plain(f"{digit} {one_line(choice.label)}")))
        listed.highlighted = highlighted

    def on_key(self, event: events.Key) -> None:
        if self.NUMBERED and event.key.isdecimal() and 1 <= int(event.key) <= len(self._choices):
            self.query_one(OptionList).highlighted = int(event.key) - 1
            self.carry_out(self._choices[int(event.key) - 1].do)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index < len(self._choices):
            choice = self._choices[event.option_index]
            text = plain(choice.label, "bold") + plain(f"\n\n{choice.help}")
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


class SubMenu(ChoicesPage):
    NUMBERED = True

    def __init__(self, heading: str, lead: Callable[[], str], groups: Callable[[], Groups]) -> None:
        super().__init__(heading)
        self._lead, self._groups = lead, groups

    def lead(self) -> str:
        return self._lead()

    def groups(self) -> Groups:
        return self._groups()
