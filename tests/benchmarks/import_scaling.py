"""Importing 5,000 questions against 500, in each format.

Processor time from the source to the written bank, without the interpreter's start-up, which
would flatter the ratio. Each size is the best of three. Name formats to run only those.
--small sets the smaller size, and --over also times the refusal of 100,001. ODS and XLS files are
written by LibreOffice, which must be installed.
"""

import argparse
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
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help="; ".join(FORMATS))
    parser.add_argument("--small", type=int, default=500)
    parser.add_argument("--over", action="store_true")
    options = parser.parse_args()
    sizes = (options.small, 10 * options.small)
    tables.head("Format", *(f"{size:,}" for size in sizes), "Ratio", "100,001 refused in")
    with tempfile.TemporaryDirectory() as name:
        for kind in options.formats or FORMATS:
            small, large = (seconds(FORMATS[kind], n, Path(name), runs=3) for n in sizes)
            over = f"{seconds(FORMATS[kind], 100_001, Path(name)):.1f} s" if options.over else ""
            tables.row(kind, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}", over)


if __name__ == "__main__":
    main()
