"""What ucat remembers for one user: the theme and the banks last opened."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from platformdirs import user_data_path

from ucat.files import disk

_MOST_RECENT = 8


@dataclass(frozen=True, kw_only=True)
class Preferences:
    light: bool = False
    recent: list[str] = field(default_factory=list)


def data_folder() -> Path:
    return user_data_path("ucat", appauthor=False)


def load() -> Preferences:
    try:
        saved = json.loads(_file().read_bytes())
        return Preferences(light=bool(saved["light"]), recent=list(map(str, saved["recent"])))
    except (OSError, ValueError, KeyError, TypeError):
        return Preferences()


def remember_theme(light: bool) -> None:
    _save(replace(load(), light=light))


def remember_bank(path: Path) -> None:
    before = load()
    newest = str(path.resolve())
    recent = [newest, *(name for name in before.recent if name != newest)]
    _save(replace(before, recent=recent[:_MOST_RECENT]))


def _file() -> Path:
    return data_folder() / "preferences.json"


def _save(preferences: Preferences) -> None:
    with suppress(OSError):  # a locked-down school account gets by without
        disk.write(_file(), [json.dumps(asdict(preferences)).encode()])
