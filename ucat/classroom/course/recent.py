"""Banks that a supervisor probably wants to open."""

import re
from contextlib import suppress
from pathlib import Path

from ucat.classroom.course import paths, preferences
from ucat.files.decoding import guess

# The two lines that end every question: its key, a draft's ? or a typed answer, then a difficulty.
# Or the heading of a passage, which may fill all that is read.
_SIGN_OF_A_BANK = re.compile(
    r"^\s*([1-9A-Ia-i?]|=[^\r\n]*)\s*[\r\n]\s*[0-9][-0-9.,\s]*$|^passage *=", re.M
)
_MOST_BANKS = 40
_MOST_FILES = 500  # looked at in one folder
_HEAD = 4096  # bytes read of each


def banks_near(folder: Path) -> list[Path]:
    """Those opened lately, then those in the folder and in its `banks` folder."""
    lately = [Path(name) for name in preferences.load().recent]
    candidates = dict.fromkeys([*lately, *_banks_in(folder), *_banks_in(folder / "banks")])
    banks = [path for path in candidates if _is_there(path)]
    return [path for path in banks if not _is_stale(path, banks)][:_MOST_BANKS]


def _banks_in(folder: Path) -> list[Path]:
    try:
        files = sorted(folder.resolve().iterdir())
    except OSError:
        return []
    return [path for path in files[:_MOST_FILES] if _looks_like_bank(path)]


def _is_there(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # on a drive that is closed to this account
        return False


def _is_stale(path: Path, banks: list[Path]) -> bool:
    """A plain bank that was kept after encrypting."""
    return path.suffix == paths.PLAIN_SUFFIX and paths.encrypted_name(path) in banks


def _looks_like_bank(path: Path) -> bool:
    if paths.is_secret_name(path):
        return not paths.is_part_name(path)
    with suppress(OSError):
        if path.suffix.lower() in (paths.PLAIN_SUFFIX, "") and path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD)
            return bool(_SIGN_OF_A_BANK.search(head.decode(guess(head).encoding, "replace")))
    return False
