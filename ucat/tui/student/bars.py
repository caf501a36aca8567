"""The lines above and below a student's page. Changing them costs no layout pass."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.widget import Widget

from ucat.text import shorten


class TopLine(Widget):
    def __init__(self) -> None:
        super().__init__(classes="title")
        self._title, self._student, self._heading, self._time = "", "", "", ""

    def show(self, title: str, student: str, heading: str) -> None:
        self._title, self._student, self._heading = title, shorten(student, 20), heading
        self.refresh()

    def show_time(self, time: str) -> None:
        if time != self._time:
            self._time = time
            self.refresh()

    def render(self) -> Text:
        right = " · ".join(filter(None, [self._student, self._heading, self._time]))
        line = Text(shorten(self._title, 200))
        line.truncate(max(self.size.width - cell_len(right) - 2, 1), overflow="ellipsis", pad=True)
        return line.append(f"  {right}")


@dataclass(frozen=True)
class KeyHint:
    key: str
    does: str
    action: str = ""  # the screen's action that a click on it runs


class KeyLine(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._keys: Sequence[KeyHint] = ()
        self.auto_links = False

    def show(self, keys: Sequence[KeyHint]) -> None:
        if keys != self._keys:
            self._keys = keys
            self.refresh()

    def render(self) -> Text:
        line = Text(no_wrap=True, overflow="ellipsis")
        for hint in self._keys:
            click = Style(meta={"@click": f"screen.{hint.action}"}) if hint.action else Style()
            line.append(hint.key, click + Style(bold=True))
            line.append(f" {hint.does}", click).append("   ")
        line.rstrip()
        return line
