"""Make the sample history and the manual's pictures, from the real program.

Run it from the project's root: python -m docs.make_samples
"""

import asyncio
import math
import os
import random
import re
import shutil
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.menu import choose
from tests.sitting import answer, read_on
from tests.support import ROOT, FakeClock, until
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.steps import Asking
from ucat.files.history.blocks import format_sitting
from ucat.tui.app import UcatApp
from ucat.tui.student.screen import StudentScreen
from ucat.tui.teacher.menu import MenuScreen
from ucat.tui.teacher.summary import SummaryScreen

HISTORY = ROOT / "histories" / "geography-simulated.txt"
PREFACE = """\
SIMULATED: no real student gave these answers.
A class of 30, with abilities drawn from N(100, 10), on banks/geography.txt.

"""


def choice_of(question, ability, rng):
    """The questions' true difficulties differ from the bank's guesses by N(0, 6)."""
    difficulty = question.difficulty + random.Random(question.id).gauss(0, 6)
    if rng.random() < 1 / (1 + math.exp((difficulty - ability) / 10)):
        return question.key
    return rng.choice([n for n in range(1, 6) if n != question.key])


def simulate_class(bank):
    rng, clock, course = random.Random(2), FakeClock(), Course(bank)
    room = Room(course, Settings().override(se=5), seed=1, clock=clock)
    blocks = [PREFACE]
    for number in range(1, 31):
        live, ability = room.begin(f"Student {number:02}"), rng.gauss(100, 10)
        read_on(live)
        while question := live.state.question:
            clock.time += rng.lognormvariate(2.4, 0.4)
            answer(live, choice_of(question, ability, rng))
        date = datetime(2026, 9, 14, 9, tzinfo=UTC) + timedelta(minutes=6 * number)
        sitting = replace(live.state.record(), id=f"{number:016x}", date=date, note="simulated")
        blocks.append(format_sitting(sitting, course.bank))
        live.discard()
    HISTORY.write_bytes("".join(blocks).encode())
    shutil.copy(HISTORY, course.history.path)


async def picture(pilot, name, text):
    await until(pilot, text)
    await pilot.pause(0.5)
    svg = pilot.app.export_screenshot(title="ucat", simplify=True)
    # No fonts to fetch, and indents that every viewer keeps.
    svg = re.sub(r"(?s)@font-face \{.*?\}", "", svg).replace("<svg ", '<svg xml:space="preserve" ')
    (ROOT / "docs" / "images" / f"{name}.svg").write_bytes(svg.encode())


async def sitting_pictures(bank):
    room = Room(Course(bank, Path("demo.txt")), Settings(), seed=4)
    rng = random.Random(5)
    async with UcatApp(lambda: StudentScreen(room, summary=SummaryScreen)).run_test() as pilot:
        screen = pilot.app.screen
        await pilot.press(*"Student", "enter", "enter")
        while isinstance(screen.step, Asking):
            await pilot.press(str(choice_of(screen.live.state.question, 108, rng)))
            if len(screen.live.state.given) == 2:
                await picture(pilot, "question", "Question 3")
            await pilot.press("enter")
        await picture(pilot, "summary", "scored")


async def menu_pictures(bank):
    async with UcatApp(lambda: MenuScreen(Course(bank))).run_test() as pilot:
        await picture(pilot, "menu", "Give tests")
        for name, label, text in (
            ("results", "Results", "30 sittings"),
            ("recalibrate", "Recalibrate", "Accept"),
            ("editor", "Edit questions", "capital"),
            ("settings", "Rules of the open test", "Time limit"),
        ):
            if name == "settings":
                await choose(pilot, "Tests")
            await choose(pilot, label)
            await until(pilot, text)
            await pilot.press(*["right"] * (name == "results"))
            await picture(pilot, name, "")
            await pilot.press("escape")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_DATA_HOME"] = folder
        copy = Path(shutil.copy(ROOT / "banks" / "geography.txt", "geography.txt"))
        simulate_class(copy)
        asyncio.run(sitting_pictures(copy))
        asyncio.run(menu_pictures(copy))
        os.chdir(ROOT)
