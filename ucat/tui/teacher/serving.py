"""Giving a test on the class's own devices: where to find it, and the live room."""

from typing import ClassVar

import segno
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Static

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import NamedTest
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.remote import RemoteRoom
from ucat.classroom.sitting.showing import Shows
from ucat.classroom.sitting.watch import Place, Standing
from ucat.text import count
from ucat.tui.teacher.getting_ready import ready_room
from ucat.tui.teacher.room import RoomScreen
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table
from ucat.web.addresses import NOBODY_CONNECTS
from ucat.web.server import Server

_HALVES = {(0, 0): " ", (1, 0): "▀", (0, 1): "▄", (1, 1): "█"}  # by the upper and lower module


def qr_code(url: str) -> Text:
    """Two modules to a cell, black on white whatever the theme."""
    rows = [list(row) for row in segno.make_qr(url, error="L").matrix_iter(border=3)]
    rows.append([0] * len(rows[0]))
    pairs = zip(rows[::2], rows[1::2], strict=False)
    lines = ("".join(_HALVES[cell] for cell in zip(*pair, strict=True)) for pair in pairs)
    return Text("\n".join(lines), "#000000 on #ffffff", no_wrap=True)


class ServingScreen(RoomScreen):
    """It opens on the view that is safe to project, which has no name and no mark."""

    DEFAULT_CSS = """
    ServingScreen #board { height: 1fr; padding: 0 2; }
    ServingScreen #qr { width: auto; margin-right: 3; }
    ServingScreen #trouble { padding: 0 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Close"),
        Binding("n", "switch_view", "Names"),
        Binding("c", "advise", "Can't connect?"),
        Binding("ctrl+q,ctrl+c", "back", show=False),
    ]

    def __init__(self, server: Server) -> None:
        room = server.remote.room
        super().__init__(room.course, room.test.name if room.test else "", server.remote.entries)
        self._server = server
        self._projecting = True

    def body(self) -> ComposeResult:
        yield from super().body()
        url, code = self._server.urls[0], self._server.remote.code
        steps = plain("Scan the square, or open\n\n") + plain(url, "bold")
        if code:
            steps += plain("\n\nType your name, and the room's code\n\n") + plain(code, "bold")
        else:
            steps += plain("\n\nType the code on your slip.")
        with Horizontal(id="board"):
            yield Static(qr_code(url), id="qr")
            with Vertical():
                yield Static(steps)
        yield Static(id="trouble", classes="problem")

    def on_mount(self) -> None:
        self._show_view()

    def first_focus(self) -> Widget | None:
        return None if self._projecting else super().first_focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "everyone" or not self._projecting

    def show_places(self, places: list[Place]) -> None:
        super().show_places(places)
        self._show_trouble()

    def action_switch_view(self) -> None:
        self._projecting = not self._projecting
        self._show_view()

    def _show_view(self) -> None:
        self.query_one("#board").display = self._projecting
        self.query_one(Table).display = not self._projecting
        self.set_focus(None if self._projecting else self.query_one(Table))
        self.refresh_bindings()
        self._show_trouble()

    def _show_trouble(self) -> None:
        said = self._server.remote.trouble
        self.query_one("#trouble").display = bool(said)
        self.say("#trouble", "Something went wrong. N shows what." if self._projecting else said)

    @flow
    async def action_advise(self) -> None:
        said = NOBODY_CONNECTS
        if others := self._server.urls[1:]:
            said += f"\n\nThis PC's other addresses: {', '.join(others)}"
        await self.tell("Can't connect?", said)

    @flow
    async def action_back(self) -> None:
        going = sum(p.standing in (Standing.WORKING, Standing.PAUSED) for p in self.places)
        said = f"{count(going, 'student')} will be interrupted until you open it again."
        if not going or await self.confirm("Close the room?", said, "Close"):
            self.dismiss()


async def serve_tests(
    page: Page,
    course: Course,
    test: NamedTest | None = None,
    settings: Settings | None = None,
    seed: int | None = None,
) -> None:
    """It listens only until the teacher leaves the room."""
    room = await ready_room(page, course, test, settings=settings, seed=seed, shows=Shows.PICTURES)
    if room is None:
        return
    with Server(RemoteRoom(room)) as server:
        await page.show(ServingScreen(server))
