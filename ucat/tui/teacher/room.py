"""The room, live: a row for each student, and what the teacher can do about it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.css.query import NoMatches
from textual.widgets import Static

from ucat.classroom.course.course import Course
from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.sitting import controls
from ucat.classroom.sitting.messages import time_left
from ucat.classroom.sitting.watch import HeldEntries, Place, Standing, Watch, head_count
from ucat.errors import UcatError, explain
from ucat.files.tables.class_list import read_extra_time
from ucat.text import count
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table

_EVERY = 2.0  # seconds between looks
Ways = dict[str, Callable[[], Awaitable[None]]]


def _note(place: Place) -> str:
    notes = []
    if place.order_waits:
        notes.append("being told")
    if place.signs:
        notes.append("not trying?")
    if place.standing is Standing.DONE and place.allowed and not place.needs_retake:
        notes.append("may retake")
    if place.attempts > 1:
        notes.append(f"attempt {place.attempts}")
    if place.moves:
        notes.append(f"moved {place.moves}×")
    if place.returns > place.moves:
        notes.append(f"came back {place.returns - place.moves}×")
    return ", ".join(notes)


_COLUMNS: list[Column[Place]] = [
    text_column("Name", lambda place: place.label),
    text_column("Now", lambda place: place.standing, width=11),
    number_column("Answers", lambda place: place.answered if place.sitting else None),
    number_column(
        "Time left", lambda p: p.seconds_left if p.is_unfinished else None, time_left, width=11
    ),
    text_column("Note", _note),
]


class RoomScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("e", "everyone", "Everyone")]

    def __init__(self, course: Course, test: str = "", held: HeldEntries = dict) -> None:
        super().__init__(f"{test or course.title} · The room")
        self._course, self._watch = course, Watch(course, test, held)
        self._changed = asyncio.Event()
        self.places: list[Place] = []

    def body(self) -> ComposeResult:
        yield Static("Looking…", classes="lead")
        yield Table(_COLUMNS, empty="Students show here as they sign in.")

    def on_mount(self) -> None:
        self.run_worker(self._keep_looking())

    async def _keep_looking(self) -> None:
        while True:
            self._changed.clear()
            with suppress(NoMatches):  # the screen began to close during the look
                await self._look()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _EVERY)

    async def _look(self) -> None:
        try:
            self.show_places(await asyncio.to_thread(self._watch.look))
        except (UcatError, OSError) as error:  # the shared folder may come back
            self.say(".lead", explain(error))

    def say(self, selector: str, text: str) -> None:
        """Only if it is new: that lays the screen out again, while a served answer may wait."""
        line = self.query_one(selector, Static)
        if str(line.content) != str(said := plain(text)):
            line.update(said)

    def show_places(self, places: list[Place]) -> None:
        self.places = places
        self.say(".lead", head_count(places))
        table = self.query_one(Table)
        current = table.current
        table.set_rows(places)
        labels = [place.label for place in table.rows]
        if current and current.label in labels:  # a sorted row may have moved
            table.move_to(labels.index(current.label))

    @on(Table.Opened)
    def _opened(self, event: Table.Opened) -> None:
        self._see_to(event.row)

    @flow
    async def _see_to(self, place: Place) -> None:
        said = [f"{place.standing.capitalize()}."]
        if place.signs:
            said.append(f"{place.student.name} {' and '.join(place.signs)}.")
        if place.standing is Standing.INTERRUPTED:
            said.append("They carry on by signing in again, on any PC.")
        if place.student.code:
            said.append(f"Code: {place.student.code}")
        elif place.moving_code:
            said.append(f"Code to carry on in another browser: {place.moving_code}")
        ways = self._ways_for([place])
        if ways:
            await (await self.choose_value(place.label, ways, "\n".join(said)))()
        else:
            await self.tell(place.label, "\n".join(said))

    @flow
    async def action_everyone(self) -> None:
        ways = self._ways_for(self.places)
        if not ways:
            raise UcatError("Nobody is sitting this test now.")
        await (await self.choose_value("For everyone", ways))()

    def _ways_for(self, places: Sequence[Place]) -> Ways:
        """Each applies to those of the students that it can."""
        sitting = [place for place in places if place.is_unfinished]
        paused = [place for place in sitting if place.standing is Standing.PAUSED]
        going = [place for place in sitting if place.standing is not Standing.PAUSED]
        held = paused + [place for place in going if place.signs]
        timed = [place for place in sitting if place.seconds_left is not None]
        used_up = [place for place in places if place.needs_retake and self._watch.test]
        ways: list[tuple[str, list[Place], Callable[[list[Place]], Awaitable[None]]]] = [
            ("Let go on", held, partial(self._order, controls.resume)),
            ("Pause", going, partial(self._order, controls.pause)),
            ("Add time", timed, self._add_time),
            ("End now, with the answers so far", sitting, self._end),
            ("Allow a retake", used_up, self._retake),
        ]
        return {
            label if len(places) == 1 else f"{label} ({count(len(who), 'student')})": partial(
                do, who
            )
            for label, who, do in ways
            if who
        }

    async def _order(self, order: Callable[[Course, str], None], places: list[Place]) -> None:
        await self._for_each(places, lambda place: order(self._course, place.sitting))

    async def _add_time(self, places: list[Place]) -> None:
        def accept(text: str) -> float:
            with suppress(ValueError):
                if minutes := read_extra_time(text)[0]:
                    return minutes
            raise UcatError("Type a number of minutes, as in 5.")

        minutes = await self.ask("Add time", [Field("Minutes", "5")], accept)
        await self._order(partial(controls.add_time, minutes=minutes), places)

    async def _end(self, places: list[Place]) -> None:
        whose = f"{places[0].label}'s test" if len(places) == 1 else count(len(places), "sitting")
        if await self.confirm(f"End {whose}?", "It can't be taken up again.", "End"):
            await self._order(controls.end, places)

    async def _retake(self, places: list[Place]) -> None:
        await self._for_each(places, partial(controls.grant_retake, self._course, self._watch.test))

    async def _for_each(self, places: list[Place], do: Callable[[Place], None]) -> None:
        def job(_: object) -> None:
            for place in places:
                with suppress(controls.JustEnded):
                    do(place)

        await self.wait_for("Telling the room", job)
        self._changed.set()
