"""The headings of many blocks, read a label at a time. A part of `scanning.py`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ucat.files.history import reader
from ucat.files.history.blocks import LABELS, MORE, NAME
from ucat.files.history.coded import Bools, Coded, Measures, Numbers, Tuples
from ucat.files.history.columns import MEASURES, TUPLES, AnyColumn
from ucat.files.history.layout import Run
from ucat.files.history.lookup import UNREADABLE, Lookup, Places, QuickLookup, windows
from ucat.files.history.reader import BadBlock

_LONGEST_LABEL = 32  # bytes, with its colon
_IGNORED, _IRREGULAR = -1, -2  # in place of a label's number


def _identifier(text: str) -> str:
    if not text:
        raise BadBlock(text, "one must be made up")
    return text


def _format(text: str) -> bool:
    """Whether it has option orders."""
    if not text or reader.is_newer(text):
        raise BadBlock(text, "it is the original's, or a later release's")
    return reader.has_option_orders(text)


def _date(text: str) -> str:
    """As columns hold one."""
    date = reader.read_date(text)
    if date is None:
        return ""
    as_ucat_writes_it = len(text) == 25 and text[7] == "-" and text[19] in "+-"
    return text if as_ucat_writes_it else date.isoformat(" ")  # which is slow


_READERS: dict[str, Callable[[str], Any]] = {
    "Format": _format,
    NAME: reader.read_name,
    LABELS["id"]: _identifier,
    LABELS["date"]: _date,
    **{LABELS[name]: reader.read_exact_measure for name in MEASURES},
    **{LABELS[name]: read for name, read in reader.LINE_READERS.items()},
}
_NUMBERS = {label: number for number, label in enumerate([*_READERS, *reader.ROUNDED.values()])}


def _label_number(label: str) -> int:
    return _IRREGULAR if label.startswith(MORE) else _NUMBERS.get(label.strip(), _IGNORED)


def _lookup(read: Callable[[str], Any]) -> Lookup[Any]:
    return Lookup(lambda text: read(text.strip(reader.PADDING)))


class Headings:
    """Each run is first `read`, and then the blocks that prove regular are kept."""

    def __init__(self) -> None:
        self._labels = QuickLookup(_label_number)
        self._lookups = {label: _lookup(read) for label, read in _READERS.items()}
        self._absent = np.array([lookup[b""] for lookup in self._lookups.values()], np.int32)
        self._codes: Numbers = self._absent[:, None]  # of the last run: by label, then by block
        self._kept: list[Numbers] = []

    def read(self, run: Run, *, with_option_orders: Bools) -> Bools:
        """Returns which are regular."""
        block, starts, ends = run.heading_lines()
        label_ends = _label_ends(run.data, starts, ends)
        labels = self._labels.codes(run.data, starts, label_ends)
        numbers = np.array(self._labels.found, np.intp)[labels]
        regular = np.ones(len(run), bool)
        regular[block[(numbers == _IRREGULAR) | (label_ends - starts == _LONGEST_LABEL)]] = False

        # By label and block: the first line with that label, or else one that is too far on.
        lines = np.full((len(_NUMBERS), len(run)), len(starts))
        labelled = np.flatnonzero(numbers >= 0)
        np.minimum.at(lines, (numbers[labelled], block[labelled]), labelled)
        present = lines < len(starts)

        self._codes = np.repeat(self._absent[:, None], len(run), axis=1)
        lookups = list(self._lookups.values())
        for number in np.flatnonzero(present[: len(lookups)].any(axis=1)).tolist():
            found = lines[number, present[number]]
            codes = lookups[number].codes(run.data, label_ends[found] + 1, ends[found])
            self._codes[number, present[number]] = codes
        regular &= (self._codes != UNREADABLE).all(axis=0)
        for name, rounded in reader.ROUNDED.items():  # a measure that only the original's line has
            rows = regular & present[_NUMBERS[rounded]]
            exact = self._column(LABELS[name], self._codes[:, rows])
            regular[rows] = [measure is not None for measure in exact.tolist()]
        rows = regular & with_option_orders
        regular[rows] = self._column("Format", self._codes[:, rows]).tolist()
        return regular

    def keep(self, regular: Bools) -> None:
        self._kept.append(self._codes[:, regular])

    def kept(self) -> dict[str, AnyColumn]:
        """Every field but those of the answers."""
        codes = np.concatenate(self._kept, axis=1)
        held: dict[str, AnyColumn] = {}
        for name, label in {"name": NAME, **LABELS}.items():
            column = self._column(label, codes).take(slice(None))
            if name in MEASURES:
                held[name] = _as_measures(column)
            elif name in TUPLES:
                held[name] = _as_tuples(column)
            else:
                held[name] = column.merged()
        return held

    def _column(self, label: str, codes: Numbers) -> Coded[Any]:
        return Coded(self._lookups[label].found, codes[_NUMBERS[label]])


def _label_ends(data: bytes, starts: Places, ends: Places) -> Places:
    """At each line's first colon, or at its end, or where no label could go on."""
    colons = windows(data, starts, _LONGEST_LABEL) == ord(":")
    first = colons.argmax(axis=1)
    first[~colons[np.arange(len(first)), first]] = _LONGEST_LABEL
    label_ends: Places = np.minimum(starts + first, ends)
    return label_ends


def _as_measures(column: Coded[tuple[float, float, str] | None]) -> Measures:
    distinct = [value or (np.nan, np.nan, "") for value in column.values]
    ability, se, bound = ([value[place] for value in distinct] for place in range(3))
    measures = Measures(ability=np.array(ability), se=np.array(se), bound=Coded.of(map(str, bound)))
    return measures.take(column.codes)


def _as_tuples(column: Coded[tuple[Any, ...]]) -> Tuples[Any]:
    return Tuples.of(column.values).take(column.codes)
