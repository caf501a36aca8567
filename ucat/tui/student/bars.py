"""The lines above and below a student's page. Changing them costs no layout pass."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.widget import Widget

from ucat.text import shorten


class TopLine(Widget):
    def __init__(self) -> None:
        super().__init__(classes="title")
        self._title, self._student, self._place, self._time = "", "", "", ""

    def show(self, title: str, student: str, place: str) -> None:
        self._title, self._student, self._place = title, shorten(student, 20), place
        self.refresh()

    def show_time(self, time: str) -> None:
        if time != self._time:
            self._time = time
            self.refresh()

    def render(self) -> Text:
        right = " · ".join(filter(None, [self._student, self._place, self._time]))
        line = Text(shorten(self._title, 200))
        line.truncate(max(self.size.width - cell_len(right) - 2, 1), overflow="ellipsis", pad=True)
        return line.append(f"  {right}")


class KeyLine(Widget):
    """Each key with what it does, and the screen's action that a click on it runs."""

    def __init__(self) -> None:
        super().__init__()
        self._keys: Sequence[tuple[str, str, str]] = ()
        self.auto_links = False

    def show(self, keys: Sequence[tuple[str, str, str]]) -> None:
        if keys != self._keys:
            self._keys = keys
            self.refresh()

    def render(self) -> Text:
        line = Text(no_wrap=True, overflow="ellipsis")
        for key, does, action in self._keys:
            click = Style(meta={"@click": f"screen.{action}"}) if action else Style()
            line.append(key, click + Style(bold=True)).append(f" {does}", click).append("   ")
        line.rstrip()
        return line
