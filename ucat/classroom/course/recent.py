"""Banks that a supervisor probably wants to open."""

import re
from contextlib import suppress
from pathlib import Path

from ucat.classroom.course import preferences
from ucat.classroom.course.paths import encrypted_name
from ucat.files.decoding import encoding_of

# A right option, then a difficulty: the two lines that end every question.
_QUESTION_END = re.compile(r"^\s*[1-9A-Ia-i]\s*[\r\n]\s*[0-9][-0-9.,\s]*$", re.M)
_MOST = 40


def banks_near(folder: Path) -> list[Path]:
    """Those opened lately, then those in the folder and in its `banks` folder."""
    found = [Path(name) for name in preferences.load().recent]
    for place in (folder, folder / "banks"):
        with suppress(OSError):
            found += filter(_looks_like_bank, sorted(place.resolve().iterdir())[:500])
    existing = []
    for path in dict.fromkeys(found):
        with suppress(OSError):
            existing += [path] * path.is_file()
    # A plain bank that was kept after encrypting is a stale copy.
    return [
        path for path in existing if path.suffix != ".txt" or encrypted_name(path) not in existing
    ][:_MOST]


def _looks_like_bank(path: Path) -> bool:
    if path.suffix.lower() == ".sec":
        return not path.stem.endswith(".settings")
    with suppress(OSError):
        if path.suffix.lower() in (".txt", "") and path.is_file():
            with path.open("rb") as file:
                head = file.read(4096)
            return bool(_QUESTION_END.search(head.decode(encoding_of(head), "replace")))
    return False
