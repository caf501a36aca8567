"""Reports and exports against release 1.0.0's, in processor time and peak memory, on one thread.

python -m tests.benchmarks.report_against_release ITS_UCAT_COMMAND [SITTINGS QUESTIONS]

"First" finds no cache of the history, and makes it. The usual size takes 1.5 GB of disk.
"""

import os
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.costs import UCAT, compile_ucat, cost
from tests.benchmarks.synthetic import synthetic
from ucat.files.history.blocks import FORMAT, VERSION
from ucat.files.history.file import HistoryFile


def written_for_both(folder, sittings, questions):
    """The made-up sittings use nothing that format 1 lacks."""
    bank, history = synthetic(sittings, questions).write(folder)
    with history.open("r+b") as file:
        while lines := file.read(2**22) + file.readline():
            file.seek(-len(lines), os.SEEK_CUR)
            file.write(lines.replace(f"{FORMAT}{VERSION}".encode(), f"{FORMAT}1".encode()))
    return bank, HistoryFile(history)


def compare(label, released, history, arguments):
    seconds, peak = cost([released, *arguments])
    print(f"{label}: 1.0.0 takes {seconds:.1f} s and {peak:.0f} MB")
    history.cache.unlink(missing_ok=True)
    for run in ("first", "again"):
        our_seconds, our_peak = cost([*UCAT, *arguments])
        print(
            f"  {run}: {our_seconds / seconds:.2f} of its time ({our_seconds:.1f} s), "
            f"{our_peak / peak:.2f} of its memory ({our_peak:.0f} MB)",
            flush=True,
        )


def main(released, sittings=100_000, questions=10_000):
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_DATA_HOME"] = name
        folder = Path(name)
        compile_ucat()
        bank, history = written_for_both(folder / "wide", 3000, 2000)
        for suffix in ("csv", "xlsx"):
            exports = ["export", bank, "--force", "--winsteps", folder / "winsteps.txt"]
            for kind in ("grades", "answers", "matrix"):
                exports += [f"--{kind}", folder / f"{kind}.{suffix}"]
            compare(f"Four exports of 3,000 sittings, as {suffix}", released, history, exports)

        bank, history = written_for_both(folder / "long", sittings, questions)
        print(f"{sittings:,} sittings; want 0.2 of the time and 0.5 of the memory")
        compare("Report", released, history, ["report", bank])
        grades = ["export", bank, "--force", "--grades", folder / "grades.csv"]
        compare("Grades", released, history, grades)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
