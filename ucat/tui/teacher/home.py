"""The first screen: choose, create or import a bank."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from ucat.classroom.course import preferences, samples
from ucat.classroom.course.recent import banks_near
from ucat.files.cipher import Keys
from ucat.tui.teacher import screens
from ucat.tui.teacher.menu import MenuScreen
from ucat.tui.teacher.passphrases import open_course
from ucat.tui.widgets.choices import Choice, ChoicesPage


class HomeScreen(ChoicesPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", show=False),
        Binding("ctrl+t", "app.switch_theme", "Light or dark"),
        Binding("ctrl+q", "app.quit", "Quit"),
    ]

    def __init__(self, folder: Path, menu: MenuScreen | None = None) -> None:
        super().__init__("ucat · adaptive tests")
        self._folder, self._menu = folder, menu

    def on_mount(self) -> None:
        if self._menu:
            menu, self._menu = self._menu, None  # so that its passphrase isn't kept here
            self.carry_out(partial(self.show, menu))

    def action_back(self) -> None:
        """Escape pressed once too often shouldn't close the program."""

    def lead(self) -> str:
        return "A bank is a file of questions. Choose one, or make one."

    def groups(self) -> Sequence[Sequence[Choice]]:
        banks = [
            Choice(path.name, f"Open this bank.\n\n{path}", partial(self._open, path))
            for path in banks_near(self._folder)
        ]
        return [
            banks,
            [
                Choice(
                    "Import questions",
                    "Make a bank from a Word document, a spreadsheet, or a Moodle, Canvas, Kahoot, "
                    "Blooket or Quizizz export.",
                    self._import,
                ),
                Choice(
                    "Paste questions",
                    "Make a bank from questions copied from a document, a website or a chatbot.",
                    self._paste,
                ),
                Choice("Create a new bank", "Type your questions here, one by one.", self._create),
                Choice("Open another file", "Find a bank in another folder.", self._browse),
                Choice("Restore a backup", "Get back a bank with its results.", self._restore),
                Choice(
                    "Try a sample bank",
                    "Copy a geography, arithmetic or science bank into this folder, and open it.",
                    self._sample,
                ),
            ],
        ]

    async def _open(self, path: Path, keys: Keys | None = None, edit: bool = False) -> None:
        menu = MenuScreen(await open_course(self, path, keys), edit_first=edit)
        preferences.remember_bank(path)
        await self.show(menu)

    async def _import(self) -> None:
        path, keys = await screens.import_new_bank(self, self._folder)
        await self._open(path, keys)

    async def _paste(self) -> None:
        await self._open(*await screens.paste_new_bank(self, self._folder))

    async def _create(self) -> None:
        path, keys = await screens.create_bank(self, self._folder)
        await self._open(path, keys, edit=True)

    async def _browse(self) -> None:
        await self._open(await self.pick_file("Open a bank", self._folder))

    async def _restore(self) -> None:
        await self._open(*await screens.restore_backup(self, self._folder))

    async def _sample(self) -> None:
        names = {name.capitalize(): name for name in samples.NAMES}
        name = await self.choose_value("Which sample?", names)
        await self._open(samples.copy_sample(name, self._folder))
