"""The real program's waits in a pseudo-terminal, each against a bare Textual app or an empty file.

`--large` adds the first question's wait with 100,000 sittings, which needs 3 GB of disk.
"""

import compileall
import os
import resource
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.synthetic import synthetic
from tests.support import ROOT, make_bank, write_bank
from tests.terminal import Terminal
from ucat.classroom.course.course import Course
from ucat.records import Bank

BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    turn = 1
    def compose(self):
        yield Static("Question 1 type your name")
    def key_enter(self):
        self.turn += 1
        self.query_one(Static).update(f"Question {self.turn} " + "\\n\\nan option" * 5)
Bare().run()
raise SystemExit
"""


def wait(terminal, text, start):
    """Seconds until the text's bytes arrive. Emulating the screen isn't counted."""
    seen = b""
    while text.encode() not in seen:
        seen += os.read(terminal.master, 65536)
    return time.perf_counter() - start


def first_screen(folder, *arguments, before=""):
    """Processor time, which a busy machine doesn't stretch."""
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with Terminal(*arguments, folder=folder, before=before) as terminal:
        wait(terminal, "type your name", start=0)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def next_questions(terminal, turns=200):
    waits = []
    for turn in range(2, turns + 2):
        terminal.type(str(turn % 5 + 1))
        while terminal.read(0.08) and terminal.screen.dirty:  # the student reads
            terminal.screen.dirty.clear()
        start = time.perf_counter()
        terminal.type("\r")
        waits.append(wait(terminal, f"Question {turn}", start))
    return percentile_95(waits)


def disk_sync(folder):
    waits = []
    with (folder / "sync").open("ab", buffering=0) as file:
        for _ in range(200):
            start = time.perf_counter()
            file.write(b"x" * 400)
            os.fsync(file.fileno())
            waits.append(time.perf_counter() - start)
    return percentile_95(waits)


def percentile_95(values):
    return statistics.quantiles(values, n=20)[-1]


def first_question(folder, bank, history, name):
    start = time.perf_counter()
    with Terminal("run", bank, "--history", history, folder=folder) as terminal:
        wait(terminal, "type your name", start)
        terminal.type(f"{name}\r")
        wait(terminal, "Welcome", start)
        terminal.type("\r")
        return wait(terminal, "Question 1", start)


def signing_in(folder, bank, typing):
    """Seconds to the first question: from the start, and from the Enter after the name."""
    start = time.perf_counter()
    with Terminal("run", bank, "--history", f"{start}.txt", folder=folder) as terminal:
        wait(terminal, "type your name", start)
        terminal.type("Ann")
        time.sleep(typing)
        entered = time.perf_counter()
        terminal.type("\r\r")
        return wait(terminal, "Question 1", start), time.perf_counter() - entered


def medians(pairs):
    return map(statistics.median, zip(*pairs, strict=True))


def ordinary(folder):
    bank = write_bank(folder, make_bank(10_000))
    for label, arguments in (("10,000 questions", ("run", bank)), ("the demo", ("demo",))):
        ours, bare = medians(
            (first_screen(folder, *arguments), first_screen(folder, before=BARE)) for _ in range(11)
        )
        print(f"First screen, {label}: {ours:.2f} s against {bare:.2f} s: {ours / bare:.2f} times")
    whole, _ = medians(signing_in(folder, bank, typing=0) for _ in range(5))
    _, after = medians(signing_in(folder, bank, typing=1) for _ in range(5))
    print(f"First question: {after:.2f} s after a second of typing; {whole:.2f} s in all with none")
    with Terminal("run", bank, "--length", 300, folder=folder) as terminal:
        terminal.until("type your name")
        terminal.type("Ann\r\r")
        terminal.until("Question 1")
        ours = next_questions(terminal)
    with Terminal(folder=folder, before=BARE) as terminal:
        terminal.until("Question 1")
        repaint, sync = next_questions(terminal), disk_sync(folder)
    print(
        f"Next question, 95th percentile: {ours * 1000:.1f} ms against {repaint * 1000:.1f} + "
        f"{sync * 1000:.1f} ms: {ours / (repaint + sync):.2f} times"
    )


def large(folder):
    bank, history = synthetic(100_000, 10_000).write(folder)
    for label in ("default", "with pretest questions"):
        if label != "default":
            course = Course(bank, history)
            course.save(Bank(tuple(replace(q, pretest=q.id < 9) for q in course.bank.questions)))
            print(f"Building the index, once: {first_question(folder, bank, history, 'A'):.1f} s")
        full, empty = medians(
            [
                first_question(folder, bank, file, f"S{n}{len(label)}")
                for file in (history, "new.txt")
            ]
            for n in range(7)
        )
        print(
            f"First question, {label}: {full:.2f} s against {empty:.2f} s: {full / empty:.2f} times"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        compileall.compile_dir(ROOT / "ucat", quiet=1)  # as installing does
        os.environ["XDG_DATA_HOME"] = name
        (large if "--large" in sys.argv else ordinary)(Path(name))
