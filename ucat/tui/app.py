"""The Textual app under every screen, with the ways out of it closed."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.filter import LineFilter
from textual.screen import Screen
from textual.worker import WorkerFailed

from ucat.classroom.course import preferences


def _theme_name(light: bool) -> str:
    return "textual-light" if light else "textual-dark"


class _EverySegmentStyled(LineFilter):
    """textual-plot draws segments with no style, on which Textual's NO_COLOR filter crashes."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [s if s.style is not None else Segment(s.text, Style()) for s in segments]


class UcatApp(App[None], inherit_bindings=False):
    """Starts on one screen, and ends when that screen is dismissed."""

    TITLE = "ucat"
    CSS_PATH = "ucat.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "switch_theme", "Light or dark", show=False)
    ]

    def __init__(self, first: Callable[[], Screen[Any]]) -> None:
        super().__init__()
        self._first = first
        self.animation_level = "none"
        self.theme = _theme_name(preferences.load().light)

    def on_mount(self) -> None:
        self.push_screen(self._first(), lambda _: self.exit())

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [_EverySegmentStyled(), *filters] if self.no_color else filters

    def action_switch_theme(self) -> None:
        light = self.current_theme.dark  # the other one
        self.theme = _theme_name(light)
        preferences.remember_theme(light)

    def run_or_raise(self) -> None:
        """After a crash, Textual's `run` returns as if all were well."""
        self.run()
        if error := self._exception:
            raise error.error if isinstance(error, WorkerFailed) else error

    # Textual would print every local variable: passphrase, keys and all.
    def _fatal_error(self) -> None:
        self._close_messages_no_wait()

    def panic(self, *renderables: RenderableType) -> None:
        self._close_messages_no_wait()
