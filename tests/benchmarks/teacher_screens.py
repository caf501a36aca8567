"""The teacher's screens that `ten_classes` doesn't open, on 1,000 and on 10,000 questions.

Each wait is processor time, from a key until the screen shows a text and its work is done.
"""

import asyncio
import gc
import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from textual.widgets import Input, OptionList

from tests.benchmarks.department import write_department
from tests.benchmarks.tables import head, row
from tests.benchmarks.ten_classes import settle
from ucat.classroom.course.course import Course
from ucat.tui.app import UcatApp
from ucat.tui.teacher.menu import MenuScreen

SIZES = 1_000, 10_000


class Step(NamedTuple):
    name: str  # empty for one that only leads to the next
    shows: str
    key: str = "enter"
    choice: str = ""  # highlighted first
    typed: str = ""  # put in the field first
    from_menu: bool = False


QUESTIONS = Step("", "Edit questions", choice="Questions", from_menu=True)
MORE = Step("", "Recalibrate", choice="More", from_menu=True)
TESTS = Step("", "New test", choice="Tests", from_menu=True)
STEPS = [
    QUESTIONS,
    Step("The editor", "Difficulty", choice="Edit questions"),
    Step("Sorting it", "↑No.", key="s"),
    Step("A question's form", "Save"),
    QUESTIONS,
    Step("", "Difficulty", choice="Edit questions"),
    Step("", "Retire question", key="r"),
    Step("", "Retire question", key="right"),
    Step("Saving a question", "retired"),
    Step("", "Difficulty", key="slash"),
    Step("A search's first letter", " of ", key="z"),
    Step("Its next letter", " of ", key="y"),
    QUESTIONS,
    Step("Check the bank", "Difficult", choice="Check the bank"),
    QUESTIONS,
    Step("", "ucat reads", choice="Import questions"),
    Step("An import's preview", "Comes in", typed="typed.txt"),
    MORE,
    Step("", "marked papers", choice="Import results"),
    Step("Paper results' preview", "Nothing is saved yet", typed="paper.csv"),
    Step("Recording them", "See them"),
    TESTS,
    Step("The rules", "as needed: ", choice="Rules of the open test"),
    Step("", "as needed: ", key="end"),
    Step("", "as needed: ", key="up"),
    Step("Changing a rule", "as needed: "),
    TESTS,
    Step("", "Its name", choice="New test"),
    Step("", "Who takes it?", typed="Autumn"),
    Step("New test's purposes", "What is it for?", choice="Anyone"),
    Step("The new test", "Watch the room"),
    MORE,
    Step("Simulated students", "Tried on", choice="Try it on"),
]


async def lead_up_to(step, pilot):
    app = pilot.app
    while step.from_menu and not isinstance(app.screen, MenuScreen):
        await pilot.press("escape")
    if step.choice:
        listed = app.screen.query_one(OptionList)
        labels = [str(option.prompt) for option in listed.options]
        listed.highlighted = next(n for n, label in enumerate(labels) if step.choice in label)
    if step.typed:
        app.screen.query_one(Input).value = step.typed
    await pilot.pause(0.1)


async def waits(folder):
    start = time.process_time()
    async with UcatApp(lambda: MenuScreen(Course(folder / "quiz.txt"))).run_test() as pilot:
        app = pilot.app
        await settle(app, "Results")
        found = {"The menu": time.process_time() - start}
        for step in STEPS:
            await lead_up_to(step, pilot)
            start = time.process_time()
            app.simulate_key(step.key)
            await asyncio.sleep(0.05)
            await settle(app, step.shows)
            while any(worker.is_running and worker.group != "flow" for worker in app.workers):
                await asyncio.sleep(0.01)
            found[step.name] = time.process_time() - start
    del found[""]
    return found


def main(folder):
    gc.set_threshold(200_000, 20, 20)  # as the command does
    small, large, spare = folder / "small", folder / "large", folder / "spare"
    for where, size in zip((small, large), SIZES, strict=True):
        write_department(where, size)
    shutil.copytree(small, spare)
    # The first run loads the screens' code, which would flatter the ratios.
    _, little, much = (asyncio.run(waits(where)) for where in (spare, small, large))
    head("Screen", *(f"{size:,}" for size in SIZES), "Growth")
    for name, wait in much.items():
        row(name, f"{little[name]:.2f} s", f"{wait:.2f} s", f"{wait / little[name]:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_DATA_HOME"] = name
        main(Path(name))
