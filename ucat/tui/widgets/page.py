"""The frame of every supervisor's screen, and the steps that its flows are made of."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, Static

from ucat.errors import UcatError, explain
from ucat.files import decoding
from ucat.progress import Cancelled, Progress
from ucat.text import one_line
from ucat.tui.widgets.ask_lines import AskLines
from ucat.tui.widgets.dialogs import Ask, Buttons, Choose, Field, Working
from ucat.tui.widgets.file_picker import FilePicker, typed_path
from ucat.tui.widgets.plain import plain

T = TypeVar("T")
P = ParamSpec("P")
S = TypeVar("S", bound="Page")


class Page(Screen[None]):
    """A title, a body and a line of keys. Escape goes back."""

    # Whenever a dialog closes over a page with no focus, Textual's own choice would be the first
    # widget that can take it, even a hidden one, which then swallows the footer's keys.
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("ctrl+q", "app.quit", "Quit", show=False),
    ]

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def compose(self) -> ComposeResult:
        yield Static(plain(one_line(self._heading)), classes="title")
        yield from self.body()
        yield Footer()

    def body(self) -> ComposeResult:
        yield from ()

    def first_focus(self) -> Widget | None:
        """What takes the keys when nothing else has them. It must be on show."""
        return next(iter(self.focus_chain), None)

    @on(events.Mount)
    @on(events.ScreenResume)
    def _give_focus(self) -> None:
        if self.focused is None:
            self.set_focus(self.first_focus())

    @on(events.Key)
    async def _take_capital(self, event: events.Key) -> None:
        """The texts say "press A", and Caps Lock may be on. A field has kept its own letters."""
        is_capital = len(event.key) == 1 and event.key.isupper()
        if is_capital and (found := self.active_bindings.get(event.key.lower())):
            await self.app.run_action(found.binding.action, found.node)

    def set_heading(self, heading: str) -> None:
        self.query_one(".title", Static).update(plain(one_line(heading)))

    def action_back(self) -> None:
        if self.is_active:
            self.dismiss()

    @property
    def in_flow(self) -> bool:
        return any(
            worker.node is self and worker.group == "flow" and not worker.is_finished
            for worker in self.workers
        )

    # The steps below are for methods marked @flow. If the user backs out of a question,
    # Cancelled is raised, which quietly ends the flow.

    async def show(self, screen: Screen[T]) -> T:
        return await self.app.push_screen_wait(screen)

    async def tell(self, heading: str, message: str = "") -> None:
        await self.show(Buttons(heading, message, ["OK"]))

    async def confirm(self, heading: str, message: str, yes: str, no: str = "Cancel") -> bool:
        """Enter alone says no."""
        return await self.show(Buttons(heading, message, [no, yes])) == 1

    async def choose(
        self, heading: str, choices: Sequence[str], message: str = "", *, start: int = 0
    ) -> int:
        return or_cancelled(await self.show(Choose(heading, message, choices, start)))

    async def choose_value(self, heading: str, choices: Mapping[str, T], message: str = "") -> T:
        """The user sees the keys of `choices`, and the chosen one's value is returned."""
        labels = list(choices)
        return choices[labels[await self.choose(heading, labels, message)]]

    async def ask(
        self, heading: str, fields: Sequence[Field], accept: Callable[..., T], message: str = ""
    ) -> T:
        """`accept` gets a string for each field. It returns a result, or raises UcatError."""
        return or_cancelled(await self.show(Ask(heading, message, fields, accept)))

    async def ask_slowly(
        self, heading: str, field: Field, accept: Callable[[str, Progress], T], message: str = ""
    ) -> T:
        """As `ask`, where it is long work to find out whether the answer will do."""
        problem = ""
        while True:
            typed = or_cancelled(
                await self.show(Ask(heading, message, [field], str.strip, problem))
            )
            try:
                return await self.wait_for(heading, partial(accept, typed))
            except UcatError as error:
                field, problem = replace(field, value=typed), explain(error)

    async def ask_lines(
        self, heading: str, text: str, accept: Callable[[str], T], message: str = ""
    ) -> T:
        return or_cancelled(await self.show(AskLines(heading, message, text, accept)))

    async def pick_file(self, heading: str, folder: Path, message: str = "") -> Path:
        return or_cancelled(await self.show(FilePicker(heading, message, folder)))

    async def name_file(
        self,
        heading: str,
        suggestion: Path,
        message: str,
        check: Callable[[Path], None],
        files: Callable[[Path], list[Path]] = lambda path: [path],
    ) -> Path:
        """Where to write. A name that `check` refuses can be typed again.

        `files` gives all that would be written under a name. Replacing each is asked about.
        """

        def accept(text: str) -> Path:
            path = typed_path(text, suggestion.parent)
            if path.is_dir():
                raise UcatError("Type a name for the file.")
            path = path if path.suffix else path.with_suffix(suggestion.suffix)
            check(path)
            return path

        field = Field(f"Name, in {suggestion.absolute().parent}", suggestion.name)
        path = await self.ask(heading, [field], accept, message)
        for each in filter(Path.exists, files(path)):
            if not await self.confirm(f"Replace {each.name}?", str(each), "Replace"):
                raise Cancelled
        return path

    async def wait_for(self, heading: str, job: Callable[[Progress], T]) -> T:
        """Do long work in a thread, with a progress bar and a way to cancel.

        If it meets a file whose encoding is unclear, the user is asked, and it starts again.
        """
        while True:
            try:
                return await self._work(heading, job)
            except decoding.UnclearEncoding as unclear:
                await self._ask_encoding(unclear)

    async def _ask_encoding(self, unclear: decoding.UnclearEncoding) -> None:
        readings: dict[str, str] = {text: name for name, text in unclear.readings.items()}
        name = await self.choose_value(
            "Which line is right?",
            readings | {"Neither: name the encoding": ""},
            f"{unclear.source.name} doesn't say how its letters are stored. This is line "
            f"{unclear.line}, read in two ways.",
        )
        if name:
            decoding.choose(unclear.source, name)
            return

        def accept(typed: str) -> str:
            decoding.choose(unclear.source, typed)
            return typed

        field = Field("Such as windows-1250, windows-1251 or shift-jis")
        await self.ask("Name the encoding", [field], accept)

    async def _work(self, heading: str, job: Callable[[Progress], T]) -> T:
        working = Working(heading, job)
        await self.app.push_screen(working)
        try:
            return await working.result()
        finally:
            if working.is_attached and working.is_active:
                await self.app.pop_screen()


def or_cancelled(answer: T | None) -> T:
    """A screen gives None when the user backs out, which ends the flow."""
    if answer is None:
        raise Cancelled
    return answer


def flow(
    method: Callable[Concatenate[S, P], Awaitable[Any]],
) -> Callable[Concatenate[S, P], None]:
    """Run a page's async method in the background, showing any fault of the user's files.

    A page runs one flow at a time, so a key pressed twice does its job once.
    """

    async def guarded(page: S, /, *args: P.args, **kwargs: P.kwargs) -> None:
        try:
            await method(page, *args, **kwargs)
        except Cancelled:
            pass
        except (UcatError, OSError) as error:
            await page.tell("That didn't work", explain(error))

    @wraps(method)
    def start(page: S, /, *args: P.args, **kwargs: P.kwargs) -> None:
        if not page.in_flow:
            page.run_worker(guarded(page, *args, **kwargs), name=method.__name__, group="flow")

    return start
