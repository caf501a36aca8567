"""What a new sitting needs to know of the earlier ones, without reading them all.

The index is only a cache: it notes how far into the history it reaches, and reads on from there.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import xxhash

from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.bank.lines import format_number, read_id
from ucat.files.history.file import HistoryFile
from ucat.records import Ended, QuestionId, Sitting
from ucat.text import name_key, one_line

if TYPE_CHECKING:
    from ucat.files.history.columns import SittingColumns

_FORMAT = 3
_SAVE_AFTER = 100  # fewer sittings are quicker to read again than the index is to write
_DIGESTED = 2**17  # bytes, back from where the index reaches
_KEY_RULES = ('"practice": true', '"feedback": "answers"')
# History format 1 has a sitting's rules only in its line for people.
_SHOWS_KEYS = re.compile(r"[(,] ?(?:practice|feedback answers)[,)]")


class IndexRow(NamedTuple):
    sitting: str
    test: str
    ability: str  # empty if it has no measure that counts
    asked: str  # identifiers, between spaces


@dataclass
class Index:
    sittings: int = 0  # adaptive ones: a paper test exposes nothing by selection
    asked: Counter[QuestionId] = field(default_factory=Counter)
    passed_over: Counter[QuestionId] = field(default_factory=Counter)
    keys_shown: set[QuestionId] = field(default_factory=set)  # to any student
    highest_id: QuestionId = 0
    # A line a sitting: who sat it, then an IndexRow, between tabs. Searched, never parsed whole.
    rows: str = ""
    reach: int = 0  # how many bytes of the history it covers
    digest: str = ""  # see `digest_to`
    unsaved: int = 0  # rows
    edition: tuple[int, int] | None = field(default=None, compare=False)  # never saved

    def sat_by(self, *, ids: Iterable[str] = (), names: Iterable[str] = ()) -> "Past":
        """The sittings with one of these student IDs, or with no ID and one of these names."""
        keys = [*(_who(identifier, "") for identifier in ids), *(_who("", name) for name in names)]
        found = re.findall(f"\n(?:{'|'.join(map(re.escape, keys))})\t(.*)", self.rows)
        return Past([IndexRow(*row.split("\t")) for row in found])

    def abilities(self) -> Iterator[tuple[str, str, float]]:
        """The student ID or else the name, and the ability, of each sitting. Oldest first."""
        for kind, who, ability in re.findall(
            "\n(id|name) ([^\t]*)\t[^\t]*\t[^\t]*\t([^\t]+)", self.rows
        ):
            yield (who, "", float(ability)) if kind == "id" else ("", who, float(ability))

    def has_test(self, test: str) -> bool:
        return bool(re.search(f"\n[^\t]*\t[^\t]*\t{re.escape(name_key(test))}\t", self.rows))

    def count(self, sitting: Sitting) -> str:
        """Add a sitting to the totals, and return its line."""
        asked = [answer.id for answer in sitting.answers]
        self.highest_id = max([self.highest_id, *asked])
        if sitting.ended is not Ended.PAPER:
            self.sittings += 1
            self.asked.update(asked)
            self.passed_over.update(sitting.passed_over)
        if _showed_keys(sitting):
            self.keys_shown.update(asked)
        row = IndexRow(
            sitting=one_line(sitting.id),
            test=name_key(sitting.test),
            ability=str(sitting.latest.ability) if sitting.latest and not sitting.left_out else "",
            asked=" ".join(map(format_number, asked)),
        )
        return "\n" + "\t".join([_who(sitting.student_id, sitting.name), *row])


@dataclass(frozen=True)
class Past:
    """One student's sittings, oldest first."""

    rows: list[IndexRow]

    @property
    def last_ability(self) -> float | None:
        return next((float(row.ability) for row in reversed(self.rows) if row.ability), None)

    @property
    def seen(self) -> set[QuestionId]:
        return {read_id(each) for row in self.rows for each in row.asked.split()}

    def sittings_of(self, test: str) -> set[str]:
        return {row.sitting for row in self.rows if row.test == name_key(test)}


def _showed_keys(sitting: Sitting) -> bool:
    if not sitting.rules_data:
        return bool(_SHOWS_KEYS.search(sitting.design))
    return any(rule in sitting.rules_data for rule in _KEY_RULES)


def _who(student_id: str, name: str) -> str:
    return f"id {name_key(student_id)}" if student_id else f"name {name_key(name)}"


def read_index(history: HistoryFile, known: Index | None = None) -> Index:
    """`known` is an earlier result. It is used up, and only what is newer is read."""
    if not history.path.exists():
        return Index()
    state, edition = history.state(), history.edition()
    if known and known.edition == edition and known.digest == digest_to(history, known.reach):
        index = known
    else:
        index = _load(history)
    if not index.reach and history.is_long():
        from ucat.files.history import cache  # numpy is slow to load, and is seldom needed here

        whole = cache.read_snapshot(history)
        index = of_columns(history, whole.columns, whole.extent.reach)
    index.digest = ""  # so that it isn't trusted, if the reading fails halfway
    with history.open(start=index.reach) as contents:
        if history.edition() != edition:  # opening it waited for a rewrite, which moved the text
            return read_index(history)
        rows = [index.count(s) for s in history.sittings(contents) if s.ended != Ended.UNFINISHED]
    index.rows += "".join(rows)
    index.edition = edition
    index.reach, index.digest = contents.size, digest_to(history, contents.size)
    index.unsaved += len(rows)
    if index.unsaved >= _SAVE_AFTER:
        with suppress(OSError), history.locked():
            if history.state() == state:
                save(history, index)
    return index


def of_columns(history: HistoryFile, columns: "SittingColumns", reach: int) -> Index:
    """As counting each of these sittings, which are those of the history's first bytes."""
    ended = columns.column("ended")
    columns = columns.take(ended.where(lambda how: how is not Ended.UNFINISHED))
    adaptive = columns.column("ended").where(lambda how: how is not Ended.PAPER)
    showed_keys = columns.alike("design", "rules_data").where(_showed_keys)
    asked = columns.tuples("answers").map(lambda answer: answer.id)

    latest = columns.measures("latest")
    counts = latest.known & ~columns.column("left_out").array(bool)
    abilities = zip(latest.ability.tolist(), counts.tolist(), strict=True)
    rows = zip(
        map(_who, columns.column("student_id").tolist(), columns.column("name").tolist()),
        map(one_line, columns.column("id").tolist()),
        columns.column("test").map(name_key).tolist(),
        (str(ability) if counted else "" for ability, counted in abilities),
        map(" ".join, asked.map(format_number).tolist()),
        strict=True,
    )
    return Index(
        sittings=int(adaptive.sum()),
        asked=asked.take(adaptive).entries.counts(),
        passed_over=columns.tuples("passed_over").take(adaptive).entries.counts(),
        keys_shown=set(asked.take(showed_keys).entries.values),
        highest_id=max([0, *asked.entries.values]),
        rows="\n".join(["", *map("\t".join, rows)]),
        reach=reach,
        digest=digest_to(history, reach),
        unsaved=len(columns),
    )


def _load(history: HistoryFile) -> Index:
    """The saved index, or an empty one."""
    # Anyone could write a plain one, and so hide an attempt.
    if history.keys and storage.is_readable(history.index):
        return Index()
    with suppress(OSError, UcatError, ValueError, KeyError, TypeError):
        first, newline, rows = (
            storage.read_secret(history.index, history.keys).decode().partition("\n")
        )
        saved = json.loads(first)
        if saved["format"] == _FORMAT and saved["digest"] == digest_to(history, saved["reach"]):
            return Index(
                sittings=saved["sittings"],
                asked=Counter(dict(saved["asked"])),
                passed_over=Counter(dict(saved["passed_over"])),
                keys_shown=set(saved["keys_shown"]),
                highest_id=saved["highest_id"],
                rows=newline + rows,
                reach=saved["reach"],
            )
    return Index()


def save(history: HistoryFile, index: Index) -> None:
    """The caller holds the lock."""
    totals = {
        "format": _FORMAT,
        "reach": index.reach,
        "digest": index.digest,
        "sittings": index.sittings,
        "asked": list(index.asked.items()),
        "passed_over": list(index.passed_over.items()),
        "keys_shown": list(index.keys_shown),
        "highest_id": index.highest_id,
    }
    storage.write(history.index, (json.dumps(totals) + index.rows).encode(), history.keys)
    index.unsaved = 0


def digest_to(history: HistoryFile, reach: int) -> str:
    """Differs once the history has been replaced or edited.

    Of a long one only the end is read, so that nobody waits. Its cache notices any other edit.
    """
    start = max(reach - _DIGESTED, 0) if history.is_long() else 0
    with disk.open_to_read(history.path) as file:
        file.seek(start)
        return xxhash.xxh3_128_hexdigest(file.read(reach - start))
