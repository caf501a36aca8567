"""What reports cost at 100,000 sittings against 10,000, on a bank of 10,000 questions.

python -m tests.benchmarks.report_cost [SITTINGS]

The larger history takes 1.5 GB of disk for a few minutes.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.synthetic import synthetic
from tests.support import screen_text
from ucat.classroom.course.course import Course
from ucat.tui.app import UcatApp
from ucat.tui.teacher.reports import ReportScreen

QUESTIONS = 10_000
# A child's peak memory starts from its parent's, so a small process starts the command.
_WATCH = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def command(*arguments):
    """Processor seconds and peak megabytes."""
    ucat = [sys.executable, "-m", "ucat", *arguments]
    return [
        float(n) for n in subprocess.check_output([sys.executable, "-c", _WATCH, *ucat]).split()
    ]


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
                costs.setdefault(label, []).append(command(*arguments))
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
