"""Importing 50,000 questions against 5,000, in each format; and refusing one too many.

Processor time from the source to the written bank, without the interpreter's start-up, which
would flatter the ratio. Each size is the best of three. Name formats to run only those.
"""

import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import tables
from tests.benchmarks.import_sources import FORMATS, made_up
from ucat.classroom.authoring.importing import into_new_bank
from ucat.errors import UcatError
from ucat.files.questions.sources import read_source
from ucat.records import MAX_QUESTIONS


def seconds(write, size, folder, runs=1):
    source, bank, times = folder / "source", folder / "bank.txt", []
    source.write_bytes(write(made_up(size), folder))
    for _ in range(runs):
        bank.unlink(missing_ok=True)
        start = time.process_time()
        try:
            added = len(into_new_bank(read_source(source), bank).added)
            assert added == size <= MAX_QUESTIONS
        except UcatError as error:
            assert size > MAX_QUESTIONS and "over the limit" in str(error), error
        times.append(time.process_time() - start)
    return min(times)


def main():
    tables.head("Format", "5,000", "50,000", "Ratio", "100,001 refused in")
    with tempfile.TemporaryDirectory() as name:
        for kind in sys.argv[1:] or FORMATS:
            small, large = (seconds(FORMATS[kind], n, Path(name), runs=3) for n in (5_000, 50_000))
            over = seconds(FORMATS[kind], 100_001, Path(name))
            tables.row(
                kind, f"{small:.2f} s", f"{large:.1f} s", f"{large / small:.1f}", f"{over:.1f} s"
            )


if __name__ == "__main__":
    main()
