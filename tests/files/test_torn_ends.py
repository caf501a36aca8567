"""A file cut at every byte of its last record loses nothing before it, and takes appends."""

import pytest

from tests.support import make_bank, make_sitting
from ucat.files.cipher import Keys
from ucat.files.history.blocks import format_sitting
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


def test_journal(tmp_path, keys):
    journal = Journal(HistoryFile(tmp_path / "h.txt", keys), "a1")
    journal.start({"event": 0})
    journal.add({"event": 1, "choice": 1})
    start = journal.path.stat().st_size
    journal.add({"event": 2, "choice": 2})
    data = journal.path.read_bytes()
    for cut in range(start, len(data)):
        journal.path.write_bytes(data[:cut])
        assert [event.get("choice") for event in journal.events()] in ([None, 1], [None, 1, 2])
        journal.add({"event": 2, "choice": 5})
        assert [event.get("choice") for event in journal.events()] == [None, 1, 5]
