"""What the teacher asks of a sitting that another window, process or PC may hold.

Only a journal's holder may write to it. So an order waits in a file beside the journal, and the
holder carries it out at its next tick. An order names a state to reach, so doing it twice is safe.
"""

import json
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.history.file import HistoryFile


@dataclass(frozen=True, kw_only=True)
class Orders:
    # These two keep a copy of the file from working in another sitting, or later in this one.
    sitting: str
    after: int  # the number of the journal's last entry when they were given

    paused: bool | None = None
    seconds_allowed: float | None = None
    end: bool = False
    hand_over: bool = False  # a server is to let go of it, as its student has signed in elsewhere


def locked(history: HistoryFile, wait: float = disk.LOCK_WAIT) -> AbstractContextManager[None]:
    """Held to give orders or to carry them out."""
    return disk.locked(history.folder / "orders.lock", wait)


def path_of(history: HistoryFile, sitting: str) -> Path:
    return history.folder / f"{sitting}.orders"


def waiting_for(history: HistoryFile, sitting: str) -> Orders | None:
    """None too for a file that the teacher can't have written."""
    try:
        orders = Orders(**json.loads(storage.read_secret(path_of(history, sitting), history.keys)))
    except (FileNotFoundError, UcatError, ValueError, TypeError):
        return None
    return orders if orders.sitting == sitting else None


def ask_to_hand_over(history: HistoryFile, sitting: str) -> None:
    with locked(history):
        given = waiting_for(history, sitting) or Orders(sitting=sitting, after=0)
        leave(history, replace(given, hand_over=True))


def leave(history: HistoryFile, orders: Orders) -> None:
    """The caller holds the lock."""
    data = json.dumps(asdict(orders)).encode()
    storage.write(path_of(history, orders.sitting), data, history.keys)
