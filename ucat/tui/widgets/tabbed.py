"""A page of tabs, which the arrow keys turn."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import TabbedContent, TabPane

from ucat.tui.widgets.page import Page


class Tabbed(Page):
    """Its body holds one TabbedContent. The open tab's first widget has the focus."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,tab", "turn(1)", "Next tab", key_display="→", priority=True),
        Binding("left,shift+tab", "turn(-1)", show=False, priority=True),
    ]

    @property
    def tab(self) -> str:
        return self.query_one(TabbedContent).active

    def open_tab(self, name: str) -> None:
        self.query_one(TabbedContent).active = name

    def on_mount(self) -> None:
        # A pane that gets the focus would open itself, undoing a key pressed since.
        for pane in self.query(TabPane):
            pane.disable_messages(TabPane.Focused)

    def tab_names(self) -> list[str]:
        """Those that the arrow keys reach."""
        return [pane.id or "" for pane in self.query(TabPane)]

    def action_turn(self, step: int) -> None:
        names = self.tab_names()
        self.open_tab(names[(names.index(self.tab) + step) % len(names)])

    def first_focus(self) -> Widget | None:
        pane = self.query_one(TabbedContent).active_pane
        if pane is None:
            return None
        return next((widget for widget in pane.query("*") if widget.focusable), None)

    def on_tabbed_content_tab_activated(self) -> None:
        self.set_focus(self.first_focus())
        self.refresh_bindings()
