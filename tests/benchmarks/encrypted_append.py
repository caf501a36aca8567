"""Appending to an encrypted history of 10,000 sittings, against an empty one."""

import statistics
import tempfile
import time
from pathlib import Path

from tests.support import make_bank, make_sitting
from ucat.files.cipher import Keys
from ucat.files.history.blocks import format_sitting
from ucat.files.history.file import HistoryFile


def append(history, block):
    start = time.perf_counter()
    history.make_appendable()
    with history.locked():
        history.append(block)
    return time.perf_counter() - start


if __name__ == "__main__":
    bank, keys = make_bank(200), Keys("four plain words")
    block = format_sitting(make_sitting(bank, "Ann", dict.fromkeys(range(1, 21), 1)), bank)
    with tempfile.TemporaryDirectory() as name:
        full = HistoryFile(Path(name, "full.sec"), keys)
        full.replace([block] * 10_000)
        pairs = []
        for turn in range(200):
            empty = HistoryFile(Path(name, f"{turn}.sec"), keys)
            empty.make_appendable()
            pairs.append((append(full, block), append(empty, block)))
    long, short = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"Median of 200: {long:.2f} ms against {short:.2f} ms: {long / short:.2f} times")
