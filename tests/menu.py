"""Working the teacher's menus in a Pilot test."""

import time

from tests.support import type_line, until
from ucat.tui.app import UcatApp
from ucat.tui.teacher.home import HomeScreen
from ucat.tui.teacher.menu import MenuScreen
from ucat.tui.widgets.choices import SubMenu


def home(folder):
    return UcatApp(lambda: HomeScreen(folder)).run_test(size=(80, 24))


async def choose(pilot, label):
    """An entry of the list that shows. On the way, it opens or leaves a part of the menu."""
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        await pilot.pause()
        screen, part = pilot.app.screen, _part_with(pilot.app, label)
        prompts = [str(option.prompt) for option in getattr(screen.focused, "options", [])]
        wanted = part if part and isinstance(screen, MenuScreen) else label
        found = [n for n, prompt in enumerate(prompts) if wanted in prompt]
        if getattr(screen, "in_flow", False):
            continue
        if found:
            screen.focused.highlighted = found[0]
            await pilot.press("enter")
            if wanted == label:
                return
        elif isinstance(screen, SubMenu):
            await pilot.press("escape")
    await until(pilot, label, seconds=1)
    raise AssertionError(f"{label!r} can't be chosen")


def _part_with(app, label):
    for menu in app.screen_stack:
        if isinstance(menu, MenuScreen):
            parts = {"": menu.groups(), "Questions": menu._about_questions(), "More": menu._more()}
            for part, groups in parts.items():
                if any(label in choice.label for group in groups for choice in group):
                    return part
    return ""


async def fill(pilot, heading, *lines):
    await until(pilot, heading)
    for line in lines:
        await type_line(pilot, line)
