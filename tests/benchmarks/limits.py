"""Each stated limit, just past it, in a process held to 2 GB and 120 s."""

import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tests.support import make_bank, make_sitting
from ucat.files.history.blocks import format_sitting

QUESTION = "{}\nWhich?\na\nb\n1\n100\n\n"


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def attempt(label, *arguments, typed=""):
    start = time.perf_counter()
    command = [sys.executable, "-m", "ucat", *map(str, arguments)]
    run = subprocess.run(
        command, input=typed, capture_output=True, text=True, timeout=120, preexec_fn=capped
    )
    said = [
        line
        for line in (run.stdout + run.stderr).splitlines()
        if "at most" in line or "limit" in line
    ]
    seconds = time.perf_counter() - start
    print(f"{label}: exit {run.returncode} in {seconds:.1f} s: {said or run.stderr}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        file, bank, new = (Path(name, each) for each in ("file", "bank.txt", "new.txt"))
        bank.write_text(QUESTION.format(1))
        file.write_text("".join(QUESTION.format(n) for n in range(1, 100_002)))
        attempt("100,001 questions", "check", file)
        file.write_text("".join(f"Q{n}? {{=a ~b}}\n\n" for n in range(100_001)))
        attempt("100,001 questions to import", "import", file, "-o", new)
        file.write_text(QUESTION.format(1).replace("Which?", "x" * 10_001))
        attempt("10,001 characters", "check", file)
        attempt("a name of 201", "run", bank, typed="x" * 201 + "\n")
        file.write_bytes(b"x" * (2**28 + 1))
        attempt("a bank of 256 MB + 1", "check", file)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("quiz.xml", b" " * (2**28 + 1))
        attempt("a zip of 256 MB + 1 unpacked", "import", file, "-o", new)
        block = format_sitting(make_sitting(make_bank(1), "A", {1: 1}, id="ID"), make_bank(1))
        with file.open("w", encoding="utf-8") as history:
            history.writelines(block.replace("ID", str(n)) for n in range(1_000_001))
        attempt("1,000,001 sittings", "report", bank, file)
