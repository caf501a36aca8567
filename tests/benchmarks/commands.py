"""Every command on a small department and on one ten times its size, in processor time.

python -m tests.benchmarks.commands [--release ITS_UCAT_COMMAND] [--size 300]

The commands run in turn on the same files, as they might over a year. Growth is the large time
over the small, both less the time of `ucat --version`: over 10 is faster than the job grows.
"""

import argparse
import os
import resource
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.costs import UCAT, compile_ucat
from tests.benchmarks.department import names, write_department
from tests.benchmarks.tables import head, row
from tests.support import ROOT

FIRST_STUDENT = names(1)[0]
A_SITTING = "Ann\n" + "1\n" * 100


class Step(NamedTuple):
    line: str
    in_release: bool = True  # whether 1.0.0 has it
    typed: str = ""
    stop_at: str = ""  # what a command that runs on prints once it is ready


STEPS = [
    Step("--version"),
    Step("--help"),
    Step("demo --plain --seed 1", typed=A_SITTING),
    Step("check quiz.txt"),
    Step("run quiz.txt --plain --length 20 --seed 1", typed=A_SITTING),
    Step("serve quiz.txt --plain --host 127.0.0.1 --port 0", False, stop_at="Ctrl+C"),
    Step("simulate quiz.txt"),
    Step("export-bank quiz.txt -o bank.gift"),
    Step("export-bank quiz.txt -o bank.xlsx"),
    Step("import bank.gift -o from-gift.txt"),
    Step("import bank.xlsx -o from-sheet.txt"),
    Step("import typed.txt -o from-gift.txt"),
    Step("add-class quiz.txt Everyone class.csv", False),
    Step("roster quiz.txt --slips slips.html", False),
    Step("add-test quiz.txt Autumn --class Everyone", False),
    Step("import-answers quiz.txt paper.csv"),
    Step(f"retake quiz.txt --test Autumn --student '{FIRST_STUDENT}'", False),
    Step("report quiz.txt"),
    Step("export quiz.txt --grades grades.csv"),
    Step("recalibrate quiz.txt --yes"),
    Step("split quiz.txt --sites 3 -o sites", False),
    Step("merge histories/quiz.txt other.txt -o merged.txt"),
    Step("backup quiz.txt -o backup.zip", False),
    Step("restore backup.zip -o restored --yes", False),
    Step(f"forget quiz.txt --student '{FIRST_STUDENT}' --yes", False),
    Step("encrypt quiz.txt --remove-plain"),
    Step("run quiz.sec --plain --length 20 --seed 1", typed=A_SITTING),
    Step("resolve quiz.sec", False),
    Step("decrypt histories/quiz.sec -o readable.txt"),
    Step("repair histories/quiz.sec"),
    Step("passphrase quiz.sec"),
    Step("new-year restored/quiz.txt --yes", False),
]


def seconds(program, step, folder):
    environment = os.environ | {
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONPATH": str(ROOT) if program is UCAT else "",
        "XDG_DATA_HOME": str(folder / "data"),
        "UCAT_PASSPHRASE": "four plain words",
        "UCAT_NEW_PASSPHRASE": "five other plain words",
    }
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with subprocess.Popen(
        [*program, *shlex.split(step.line)],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        if step.stop_at and any(step.stop_at in line for line in process.stdout):
            process.send_signal(signal.SIGTERM)
        said, _ = process.communicate(step.typed)
    if process.returncode:
        raise SystemExit(f"{program[-1]} {step.line} failed:\n{said[-2000:]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def main(folder, size, release):
    compile_ucat()
    small, large, old = folder / "small", folder / "large", folder / "release"
    write_department(small, size)
    write_department(large, 10 * size)
    shutil.copytree(large, old)
    head("Command", f"{size:,}", f"{10 * size:,}", "Growth", f"1.0.0 on {10 * size:,}", "Of that")
    starting = 0
    for step in STEPS:
        little, much = (seconds(UCAT, step, where) for where in (small, large))
        growth = (much - starting) / (little - starting)
        starting = starting or min(little, much)
        against = ["", ""]
        if release and step.in_release:
            theirs = seconds([release], step, old)
            against = [f"{theirs:.2f} s", f"{much / theirs:.2f}"]
        row(f"`{step.line}`", f"{little:.2f} s", f"{much:.2f} s", f"{growth:.1f}", *against)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release")
    parser.add_argument("--size", type=int, default=300)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), given.size, given.release)
