"""Each teacher's screen with ten classes of 30 and 40 tests, against one class and one test.

Every test is sat by one class. With `--all-sit`, every test is sat by all ten.
"""

import asyncio
import gc
import os
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from tests.classes import adaptive_class, bank_at
from tests.school import school
from tests.support import screen_text
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.plan.plan import NamedTest, Purpose
from ucat.files.cipher import Keys
from ucat.files.history.index import read_index
from ucat.tui.app import UcatApp
from ucat.tui.teacher.menu import MenuScreen
from ucat.tui.widgets.dialogs import Working

REPEATS = 3
# Each screen: the keys that lead up to it, the key that opens it, and a text that then shows.
STEPS = [
    ("Classes", "", "2", "Class 0"),
    ("A class", "", "enter", "Pupil 0-0"),
    ("Tests", "MENU", "3", "Test "),
    ("A test", "down", "enter", "Watch the room"),
    ("The room", "down down down", "enter", "0 done"),
    ("Give tests", "MENU", "4", "Test "),
    ("The list of results", "MENU", "5", "Missing"),
    ("A test's results", "", "enter", "What to reteach"),
    ("Its students", "", "right", "Percent"),
    ("One student", "", "enter", "Strengths"),
    ("A class's term", "escape escape end up", "enter", "What to reteach"),
    ("Every class's term", "escape end", "enter", "What to reteach"),
]
# With one test there is no list of results: the menu opens the report. So with many, the list's
# wait is added to each report's, and both sides count from the menu.
LIST = "The list of results"
REPORTS = ("A test's results", "A class's term", "Every class's term")
STEPS_WITH_ONE_TEST = [
    (step[0], "MENU", "5", step[3]) if step[0] in REPORTS else step
    for step in STEPS
    if step[0] != LIST
]


def make_course(folder, keys, classes, tests, all_sit):
    random, rated = np.random.default_rng(1), np.linspace(-2.5, 2.5, 120)
    bank = bank_at(rated)
    bank = bank.with_questions(replace(q, topic=f"Topic {q.id % 6}") for q in bank)
    students = [
        Student(id=f"{c}-{n}", name=f"Pupil {c}-{n}", class_name=f"Class {c}")
        for c in range(classes)
        for n in range(30)
    ]
    named, sittings, design = [], [], to_data(named_design())
    for number in range(tests):
        sit = students if all_sit else students[number % classes * 30 :][:30]
        groups = tuple(dict.fromkeys(student.class_name for student in sit))
        named.append(NamedTest(name=f"Test {number}", purpose=Purpose.GRADED, classes=groups))
        date = datetime(2026, 1, 5, tzinfo=UTC) + timedelta(days=number)
        made = adaptive_class(bank, rated, random.normal(size=len(sit)), random)
        sittings += (
            replace(
                sitting,
                name=student.name,
                student_id=student.id,
                class_name=student.class_name,
                test=named[-1].name,
                date=date,
                design_data=design,
                percent=50.0,
                purpose=Purpose.GRADED,
                seconds=(9.0,) * len(sitting.answers),
            )
            for student, sitting in zip(sit, made, strict=True)
        )
    course = school(folder, sittings, students, named, bank, keys)
    read_index(course.history)  # as signing in does
    return course.path


async def settle(app, text=""):
    """Pilot's own waits would hide ours."""
    for _ in range(6000):
        await asyncio.sleep(0.01)
        # Drawing the screen as text takes time too, so it isn't done behind a progress bar.
        if not isinstance(app.screen, Working) and text in screen_text(app):
            return
    raise AssertionError(f"{text!r} never showed:\n{screen_text(app)}")


async def waits(path, keys, steps):
    """CPU seconds from each key to its screen."""
    found = {}
    start = time.process_time()
    async with UcatApp(lambda: MenuScreen(Course(path, keys=keys))).run_test() as pilot:
        app = pilot.app
        await settle(app, "Results")
        found["The menu"] = time.process_time() - start
        for name, before, key, text in steps:
            while before == "MENU" and not isinstance(app.screen, MenuScreen):
                await pilot.press("escape")
            await pilot.press(*before.replace("MENU", "").split())
            await pilot.pause(0.1)
            start, screen = time.process_time(), app.screen
            app.simulate_key(key)
            while key != "right" and app.screen is screen:
                await asyncio.sleep(0.01)
            await settle(app, text)
            found[name] = time.process_time() - start
    listing = found.pop(LIST, 0)
    return {name: wait + (listing if name in REPORTS else 0) for name, wait in found.items()}


def main():
    gc.set_threshold(200_000, 20, 20)  # as the command does
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_DATA_HOME"] = name
        keys = Keys("four plain words")
        small = make_course(Path(name, "small"), keys, 1, 1, all_sit=False)
        large = make_course(Path(name, "large"), keys, 10, 40, "--all-sit" in sys.argv)
        sides = [(small, keys, STEPS_WITH_ONE_TEST), (large, keys, STEPS)]
        asyncio.run(waits(*sides[0]))  # loads the screens' code, which would flatter the ratios
        runs = [[asyncio.run(waits(*side)) for side in sides] for _ in range(REPEATS)]
    for screen in runs[0][0]:
        one, ten = (statistics.median(run[size][screen] for run in runs) for size in (0, 1))
        print(f"{screen:22} {ten * 1000:5.0f} ms against {one * 1000:4.0f}: {ten / one:.2f} times")


if __name__ == "__main__":
    main()
