"""Reading straight into columns gives what the reader gives, block by block, and says the same."""

import random
from dataclasses import replace

import numpy as np
import pytest

from tests.files.history.test_cache import BANK, outcome, sitting_of
from tests.files.history.test_history import ORIGINAL
from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.history import cache, layout, lookup
from ucat.files.history.blocks import format_sitting
from ucat.files.history.file import HistoryFile
from ucat.files.history.reader import BlockReader

ODD_LINES = [
    *[
        "Test-taker's name: Extra",
        "Test-taker’s name: Curly",
        "Test-takers",
        "Responses=1",
        "Responses",
    ],
    *[
        "Seconds: 4",
        "Seconds",
        "Option order: 2 1",
        "Option other",
        "Question identifier: 3",
        "| more",
        "",
        "\x00\x00",
    ],
    *[
        "Format: ucat · 1",
        "Format: ucat · 9",
        "Format:",
        "Sitting:",
        "Sitting : x",
        "Class : 9Z",
        "Test",
    ],
    *["Measure: none", "Revised estimated ability: 90", "Ended: closed", "Ended: unfinished"],
    *["Date: 2026-03-01", "Date: 20260301T101112.0123+0100", "Date: soon", "Left out:\tyes\x1a"],
    f"Note{' ' * 40}: far off",
    f"Typed: {'long ' * 300}",
]


def text_of(count):
    return "".join(format_sitting(sitting_of(number), BANK) for number in range(count))


def spoilt(text, draw):
    lines = text.encode().split(b"\n")
    for _ in range(draw.randint(1, 3)):
        at, other = draw.randrange(len(lines)), draw.randrange(len(lines))
        line = lines[at]
        lines[at : at + 1] = draw.choice(
            [
                [],
                [line, lines[other]],
                [line, *lines[other : other + 60]],
                [draw.choice([b" ", b"\t"]) + line],
                [line[: draw.randint(0, len(line))]],
                [line + draw.choice([b"\r", b"\xff", b"\0", b"7"])],
                [ORIGINAL.encode(), line],
                *([draw.choice(ODD_LINES).encode(), line] for _ in range(4)),
            ]
        )
    data = draw.choice([b"\n", b"\n", b"\r\n", b"\r"]).join(lines)
    return data if draw.random() < 0.8 else data[: draw.randrange(len(data))]


def assert_agrees(history):
    assert outcome(lambda: cache.read_history(history)) == outcome(history.read)


@pytest.mark.parametrize("seed", range(4))
def test_spoilt_histories(tmp_path, monkeypatch, seed):
    if seed % 2:  # so that runs and pieces end everywhere
        monkeypatch.setattr(layout, "_RUN", 1500)
        monkeypatch.setattr(storage, "_PIECE", 97)
    history, text, draw = HistoryFile(tmp_path / "h.txt"), text_of(7), random.Random(seed)
    for _ in range(40):
        history.path.write_bytes(spoilt(text, draw))
        assert_agrees(history)


@pytest.mark.parametrize("line", ODD_LINES, ids=range(len(ODD_LINES)))
def test_an_odd_line_in_a_heading(tmp_path, line):
    history = HistoryFile(tmp_path / "h.txt")
    history.path.write_bytes(text_of(2).replace("\nScore", f"\n{line}\nScore").encode())
    assert_agrees(history)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [ORIGINAL, text_of(3), ""], ids=["original", "ours", "empty"])
def test_other_encodings(tmp_path, encoding, text):
    history = HistoryFile(tmp_path / "h.txt")
    history.path.write_text(text, encoding, newline="\r\n")
    assert_agrees(history)


@pytest.mark.parametrize("start", ["  Test-taker's", "Test-taker’s"])
def test_whole_runs_with_no_usual_block(tmp_path, monkeypatch, start):
    monkeypatch.setattr(layout, "_RUN", 100)
    monkeypatch.setattr(storage, "_PIECE", 97)
    history, text = HistoryFile(tmp_path / "h.txt"), text_of(5) + "Test-taker's name: Torn\n"
    history.path.write_bytes(("Remarks\n" * 50 + text.replace("Test-taker's", start, 4)).encode())
    assert len(cache.read_history(history).sittings) == 5
    assert_agrees(history)


def test_what_is_past_a_limit_is_refused(tmp_path, monkeypatch):
    history = HistoryFile(tmp_path / "h.txt")
    history.path.write_bytes(b"x" * 2**23)
    with pytest.raises(UcatError, match="far too long"):
        cache.read_history(history)
    history.path.write_bytes(text_of(3).encode())
    monkeypatch.setattr("ucat.files.history.file.MAX_SITTINGS", 2)
    with pytest.raises(UcatError, match="at most 2 sittings"):
        cache.read_history(history)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_no_block_that_ucat_wrote_is_handed_over(tmp_path, monkeypatch, line_end):
    history = HistoryFile(tmp_path / "h.txt")
    sittings = [*map(sitting_of, range(7)), replace(sitting_of(8), answers=(), measure=None)]
    text = "".join(format_sitting(sitting, BANK) for sitting in sittings)
    history.path.write_text(text, "utf-8", newline=line_end)
    monkeypatch.delattr(BlockReader, "read")
    assert cache.read_history(history).sittings == sittings


def test_texts_whose_hashes_collide_are_told_apart(monkeypatch):
    monkeypatch.setattr(lookup, "_MIXERS", np.zeros_like(lookup._MIXERS))
    texts = ["a", "a\0", "", "b", "a", "x" * 2000, "x" * 7, "x" * 8, "b", ""]
    data = "\n".join([*texts, " " * lookup.WIDEST]).encode()
    ends = np.cumsum([len(text) + 1 for text in texts]) - 1
    starts = ends - [len(text) for text in texts]
    table = lookup.QuickLookup(str)
    for _ in range(2):
        assert [table.found[code] for code in table.codes(data, starts, ends)] == texts
