"""What ucat remembers for one user: the theme and the banks last opened."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from platformdirs import user_data_path

from ucat.files import disk


@dataclass(frozen=True)
class Preferences:
    light: bool = False
    recent: list[str] = field(default_factory=list)


def data_folder() -> Path:
    return user_data_path("ucat", appauthor=False)


def load() -> Preferences:
    try:
        saved = json.loads((data_folder() / "preferences.json").read_bytes())
        return Preferences(bool(saved["light"]), [str(path) for path in saved["recent"]])
    except (OSError, ValueError, KeyError, TypeError):
        return Preferences()


def remember_theme(light: bool) -> None:
    _save(replace(load(), light=light))


def remember_bank(path: Path) -> None:
    before = load()
    _save(replace(before, recent=list(dict.fromkeys([str(path.resolve()), *before.recent]))[:8]))


def _save(preferences: Preferences) -> None:
    with suppress(OSError):  # a locked-down school account gets by without
        disk.write(data_folder() / "preferences.json", [json.dumps(asdict(preferences)).encode()])
