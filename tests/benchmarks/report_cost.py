"""What reports cost at 100,000 sittings against 10,000, on a bank of 10,000 questions.

python -m tests.benchmarks.report_cost [SITTINGS]

The larger history takes 1.5 GB of disk for a few minutes.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.costs import UCAT, cost
from tests.benchmarks.synthetic import synthetic
from tests.support import screen_text
from ucat.classroom.course.course import Course
from ucat.tui.app import UcatApp
from ucat.tui.teacher.reports import ReportScreen

QUESTIONS = 10_000


async def stalls(bank):
    """The processor time that passes during each 10 ms timer, while the history is read."""
    course, waits = Course(bank), []
    async with UcatApp(lambda: ReportScreen(course)).run_test() as pilot:
        while not waits or "sittings by" not in screen_text(pilot.app):
            for _ in range(20):
                start = time.process_time()
                await asyncio.sleep(0.01)
                waits.append(time.process_time() - start)
    return sorted(waits, reverse=True)


def main(sittings=10_000):
    costs = {}
    for size in (sittings, 10 * sittings):
        with tempfile.TemporaryDirectory() as name:
            os.environ["XDG_DATA_HOME"] = name
            bank, _ = synthetic(size, QUESTIONS).write(Path(name))
            for label, arguments in {
                "report": ["report", bank],
                "report --json": ["report", bank, "--json"],
                "report --html": ["report", bank, "--html", Path(name) / "page.html"],
                "export --grades": ["export", bank, "--grades", Path(name) / "grades.csv"],
            }.items():
                Course(bank).history.cache.unlink(missing_ok=True)
                costs.setdefault(label, []).append(cost([*UCAT, *arguments]))
            waits = asyncio.run(stalls(bank))
            usual = waits[len(waits) // 20]
            print(
                f"{size:,} sittings: the screen waits {usual:.2f} s (95%), {waits[0]:.2f} s at most"
            )
    for label, ((small, _), (large, peak)) in costs.items():
        figures = f"{small:.1f} s, {large:.1f} s, {peak:.0f} MB"
        print(f"{label}: {large / small:.1f} times ({figures}); want at most 12")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
