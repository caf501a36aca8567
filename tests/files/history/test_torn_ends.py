"""A file cut at every byte of its last record loses nothing before it, and takes appends."""

from datetime import UTC, datetime

import pytest

from tests.support import make_bank, make_sitting
from ucat.files.cipher import Keys
from ucat.files.history.blocks import format_sitting
from ucat.files.history.events import Changed, Entry, Opened
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import Journal
from ucat.records import Ended

BANK = make_bank(5)
pytestmark = [
    pytest.mark.parametrize("keys", [None, Keys("four plain words")], ids=["plain", "encrypted"]),
    pytest.mark.usefixtures("no_sync"),
]


@pytest.mark.parametrize("earlier", [[], ["Åsa"]])
def test_history(tmp_path, keys, earlier):
    history = HistoryFile(tmp_path / "h.txt", keys)
    history.make_appendable()
    before = [make_sitting(BANK, name, {1: 1}) for name in earlier]
    last, later = (make_sitting(BANK, name, {2: 3, 3: 1}, seconds=(1, 2)) for name in ("Zoë", "Né"))
    for sitting in before:
        history.append(format_sitting(sitting, BANK))
    start = history.path.stat().st_size
    history.append(format_sitting(last, BANK))
    data = history.path.read_bytes()
    for cut in range(start, len(data)):
        history.path.write_bytes(data[:cut])
        assert history.read().sittings[: len(before)] == before
        history.make_appendable()
        history.append(format_sitting(later, BANK))
        read = history.read()
        assert (read.damage, read.sittings[-1]) == ([], later), cut
        for torn in read.sittings[len(before) : -1]:
            assert torn.answers == last.answers[: len(torn.answers)]
            assert torn == last or torn.ended is Ended.UNFINISHED
        # The journal files it again.
        if not history.holds(last.id):
            history.append(format_sitting(last, BANK))
        assert sorted(history.read().sittings, key=str) == sorted([*before, last, later], key=str)


def test_adding_many_at_once(tmp_path, keys):
    history = HistoryFile(tmp_path / "h.txt", keys)
    history.make_appendable()
    first, torn, *later = (make_sitting(BANK, name, {2: 3}) for name in ("Åsa", "Zoë", "Né", "Bo"))
    history.append(format_sitting(first, BANK))
    start = history.path.stat().st_size
    history.append(format_sitting(torn, BANK))
    data = history.path.read_bytes()
    for cut in [*range(start, len(data), 17), len(data) - 1]:
        history.path.write_bytes(data[:cut])
        history.extend(format_sitting(sitting, BANK) for sitting in later)
        read = history.read()
        assert (read.damage, read.sittings[0], read.sittings[-2:]) == ([], first, later), cut


def test_journal(tmp_path, keys):
    def entry(number, event):
        return Entry(number=number, seconds_used=0, event=event, next=Ended.LENGTH)

    def changed(number, choice):
        return entry(number, Changed(question=1, choice=choice))

    date = datetime(2026, 1, 5, tzinfo=UTC)
    who = {"sitting": "a1", "date": date, "name": "Åsa", "bank_name": "quiz"}
    how = {"seed": 1, "design": {}, "rules": {}, "design_line": "ucat", "difficulties": {1: 70}}
    before = [entry(0, Opened(**who, **how)), changed(1, 1)]
    journal = Journal(HistoryFile(tmp_path / "h.txt", keys), "a1")
    journal.start(before[0])
    journal.add(before[1])
    start = journal.path.stat().st_size
    journal.add(changed(2, 2))
    data = journal.path.read_bytes()
    for cut in range(start, len(data)):
        journal.path.write_bytes(data[:cut])
        assert journal.read() in (before, [*before, changed(2, 2)])
        journal.add(changed(2, 5))
        assert journal.read() == [*before, changed(2, 5)]
