"""Choosing a file by walking folders, or by typing or dropping its path."""

from pathlib import Path

from textual import events, on
from textual.app import ComposeResult
from textual.widgets import Input, OptionList, Static

from ucat.classroom.course.paths import is_part_name
from ucat.errors import explain
from ucat.tui.widgets.dialogs import Dialog
from ucat.tui.widgets.plain import plain

_OUR_OWN = (".bak", ".tmp", ".lock", ".ucat", ".damaged", ".seal")


def typed_path(text: str, folder: Path) -> Path:
    """A path as typed, or as a terminal pastes a dropped file: in quotes."""
    name = text.strip().strip("\"'")
    if name.startswith(("~/", "~\\")):
        return Path.home() / name[2:]
    return folder / name


def _entries_of(folder: Path) -> list[Path]:
    """Folders first, and nothing that is hidden or that the program keeps for itself."""
    shown = [
        entry
        for entry in folder.iterdir()
        if not (entry.name.startswith(".") or entry.name.endswith(_OUR_OWN) or is_part_name(entry))
    ]
    return sorted(shown, key=lambda entry: (not entry.is_dir(), entry.name.casefold()))


def _label(entry: Path) -> str:
    return f"{entry.name}/" if entry.is_dir() else entry.name


class FilePicker(Dialog[Path]):
    def __init__(self, heading: str, message: str, folder: Path) -> None:
        super().__init__(heading, message)
        self._folder = folder.resolve()
        self._entries: list[Path] = []

    def controls(self) -> ComposeResult:
        yield Input(
            placeholder="Type a name or a path, or press ↓ to choose",
            compact=True,
            select_on_focus=False,  # or the second letter typed after ↓ would replace the first
        )
        yield Static(classes="label")
        yield OptionList(classes="files", compact=True)
        yield Static(classes="problem")
        yield Static("Enter opens · Esc goes back", classes="hint")

    def on_mount(self) -> None:
        self._open(self._folder)

    def action_scroll(self, lines: int) -> None:
        self.query_one(OptionList).focus()

    def on_key(self, event: events.Key) -> None:
        """Typing in the list goes on in the box above it."""
        if event.is_printable and event.character:
            event.stop()
            box = self.query_one(Input)
            self.set_focus(box)
            box.insert_text_at_cursor(event.character)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._open(self._entries[event.option_index])

    @on(Input.Changed)
    def _highlight(self, event: Input.Changed) -> None:
        """The first whose name starts so. Windows hides how names end, so few will type that."""
        start = event.value.strip().casefold()
        names = enumerate((entry.name.casefold() for entry in self._entries[1:]), 1)
        found = (index for index, name in names if name.startswith(start))
        self.query_one(OptionList).highlighted = next(found, None if start else 0)

    @on(Input.Submitted)
    def _typed(self, event: Input.Submitted) -> None:
        path, index = typed_path(event.value, self._folder), self.query_one(OptionList).highlighted
        if index is not None and not (event.value.strip() and path.exists()):
            path = self._entries[index]
        self._open(path)

    def _open(self, path: Path) -> None:
        problem = self.query_one(".problem", Static)
        try:
            if path.is_file():
                self.close(path)
                return
            entries = _entries_of(path)
        except OSError as error:
            problem.update(plain(explain(error)))
            return
        self._folder = path.resolve()
        self._entries = [self._folder.parent, *entries]
        labels = ["../  (up a folder)", *map(_label, entries)]
        files = self.query_one(OptionList).set_options(map(plain, labels))
        files.highlighted = 1 if entries else 0
        self.query_one(".label", Static).update(plain(f"In {self._folder}"))
        self.query_one(Input).clear()
        problem.update()
