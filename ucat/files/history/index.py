"""What a new sitting needs to know of the earlier ones, without reading them all.

The index is only a cache: it notes how far into the history it reaches, and reads on from there.
"""

import hashlib
import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.bank.lines import format_number, read_id
from ucat.files.history.file import HistoryFile
from ucat.records import Ended, QuestionId, Sitting
from ucat.text import name_key

_SAVE_AFTER = 100  # fewer sittings are quicker to read again than the index is to write
_DIGESTED = 2**17  # bytes, back from where the index reaches


@dataclass
class Index:
    sittings: int = 0  # adaptive ones: a paper test exposes nothing by selection
    asked: Counter[QuestionId] = field(default_factory=Counter)
    passed_over: Counter[QuestionId] = field(default_factory=Counter)
    highest_id: QuestionId = 0
    # A line a sitting: name, ability and identifiers, between tabs. Searched, never parsed whole.
    rows: str = ""

    def last_ability(self, name: str) -> float | None:
        for ability, _ in reversed(self._rows_of(name)):
            if ability:
                return float(ability)
        return None

    def seen_by(self, name: str) -> set[QuestionId]:
        return {read_id(each) for _, asked in self._rows_of(name) for each in asked.split()}

    def _rows_of(self, name: str) -> list[list[str]]:
        """The ability and the identifiers of each of this student's sittings, as text."""
        rows = self.rows.split(f"\n{name_key(name)}\t")[1:]
        return [row.partition("\n")[0].split("\t") for row in rows]

    def count(self, sitting: Sitting) -> str:
        """Add a sitting to the totals, and return its row."""
        asked = [answer.id for answer in sitting.answers]
        self.highest_id = max([self.highest_id, *asked])
        if sitting.ended is not Ended.PAPER:
            self.sittings += 1
            self.asked.update(asked)
            self.passed_over.update(sitting.passed_over)
        ability = sitting.latest.ability if sitting.latest and not sitting.left_out else ""
        return f"\n{name_key(sitting.name)}\t{ability}\t{' '.join(map(format_number, asked))}"


def read_index(history: HistoryFile) -> Index:
    if not history.path.exists():
        return Index()
    index, reach = _load(history)
    with history.open(start=reach) as contents:
        rows = [index.count(s) for s in history.sittings(contents) if s.ended != Ended.UNFINISHED]
    index.rows += "".join(rows)
    if len(rows) >= _SAVE_AFTER:
        with suppress(OSError), history.locked():
            _save(history, index, contents.size)
    return index


def _load(history: HistoryFile) -> tuple[Index, int]:
    """The saved index and how many bytes of the history it covers, or an empty one."""
    with suppress(OSError, UcatError, ValueError, KeyError, TypeError):
        first, newline, rows = storage.read(history.index, history.keys).decode().partition("\n")
        saved = json.loads(first)
        if saved["digest"] == _digest(history, saved["reach"]):
            index = Index(
                sittings=saved["sittings"],
                asked=Counter(dict(saved["asked"])),
                passed_over=Counter(dict(saved["passed_over"])),
                highest_id=saved["highest_id"],
                rows=newline + rows,
            )
            return index, saved["reach"]
    return Index(), 0


def _save(history: HistoryFile, index: Index, reach: int) -> None:
    totals = {
        "reach": reach,
        "digest": _digest(history, reach),
        "sittings": index.sittings,
        "asked": list(index.asked.items()),
        "passed_over": list(index.passed_over.items()),
        "highest_id": index.highest_id,
    }
    storage.write(history.index, (json.dumps(totals) + index.rows).encode(), history.keys)


def _digest(history: HistoryFile, reach: int) -> str:
    """Differs once the history has been replaced or edited."""
    with history.path.open("rb") as file:
        file.seek(max(reach - _DIGESTED, 0))
        return hashlib.sha256(file.read(min(reach, _DIGESTED))).hexdigest()
