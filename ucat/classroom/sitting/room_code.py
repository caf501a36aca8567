"""The code on the board, which lets in students who have none of their own."""

import secrets
from contextlib import suppress
from datetime import date

from ucat.classroom.course.plan.classes import code_from
from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.history.file import HistoryFile


def room_code(history: HistoryFile, test: str, day: date) -> str:
    """The same all day, so that a restart changes nothing. It is as secret as the history."""
    path, secret = history.folder / "room-code.cache", b""
    with suppress(FileNotFoundError, UcatError):
        secret = storage.read_secret(path, history.keys)
    if not secret:
        secret = secrets.token_hex(16).encode()
        storage.write(path, secret, history.keys)
    return code_from(f"{secret.hex()} {test} {day}")
