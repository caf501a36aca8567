"""One quick pass over the drafts: a key press gives each its key."""

from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from ucat.classroom.authoring import keying
from ucat.classroom.authoring.as_read import as_read
from ucat.classroom.course.course import Course
from ucat.records import LETTERS, Question
from ucat.text import count
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.plain import plain


class DraftKeys(Page):
    DEFAULT_CSS = "DraftKeys VerticalScroll { padding: 0 2; height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "finish", "Save and leave"),
        Binding("ctrl+s,ctrl+q", "finish", show=False),
        Binding("left,backspace", "turn(-1)", "Previous", priority=True),
        Binding("right,space", "turn(1)", "Skip", priority=True),
    ]

    def __init__(self, course: Course) -> None:
        super().__init__("Keys for drafts")
        self._course = course
        self._drafts = keying.drafts_of(course.bank)
        self._keys: dict[Question, int] = {}
        self._index = 0  # one past the last draft, once all have been seen
        self._lead, self._question = Static(classes="lead"), Static()

    def body(self) -> ComposeResult:
        yield self._lead
        with VerticalScroll():
            yield self._question

    def on_mount(self) -> None:
        self.action_turn(0)

    def action_turn(self, by: int) -> None:
        total = len(self._drafts)
        self._index = min(max(self._index + by, 0), total)
        if self._index == total:
            self._lead.update(f"Keys are given for {len(self._keys):,} of {count(total, 'draft')}.")
            self._question.update("Enter saves them. ← goes back to change one.")
            return
        draft = self._drafts[self._index]
        self._lead.update(
            f"Draft {self._index + 1:,} of {total:,}. Press the right option's number or letter."
        )
        self._question.update(plain(as_read(replace(draft, key=self._keys.get(draft, 0)))))
        self.query_one(VerticalScroll).scroll_home(animate=False)

    def on_key(self, event: events.Key) -> None:
        if self._index == len(self._drafts):
            if event.key == "enter":
                self.action_finish()
            return
        draft = self._drafts[self._index]
        for key, letter in enumerate(LETTERS[: len(draft.options)], 1):
            if event.key.upper() in (str(key), letter):
                self._keys[draft] = key
                self.action_turn(1)

    @flow
    async def action_finish(self) -> None:
        if self._keys:
            await self.wait_for("Saving", lambda _: keying.give_keys(self._course, self._keys))
        self.action_back()
