"""Every key that a footer names works after every dialog, cancelled or confirmed.

When a dialog closes over a screen where nothing has the focus, Textual gives it to the first widget
that can take it, hidden or not. That widget then swallows keys.
"""

import asyncio
from unittest.mock import patch

import pytest
from textual.widgets import Input, OptionList, TabPane

from tests.marked import miskeyed_course
from tests.support import until
from ucat.tui.app import UcatApp
from ucat.tui.teacher import screens
from ucat.tui.teacher.home import HomeScreen
from ucat.tui.teacher.menu import MenuScreen
from ucat.tui.teacher.question_form import QuestionForm
from ucat.tui.teacher.reports import ReportScreen
from ucat.tui.widgets.dialogs import Buttons, Dialog
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.tabbed import Tabbed

pytestmark = pytest.mark.usefixtures("no_sync")


def footer_keys(page):
    shown = page.active_bindings.items()
    return {key: each.binding.action for key, each in shown if each.binding.show and each.enabled}


async def settle(pilot, page):
    """Wait until the page is on top, with nothing left to do."""
    async with asyncio.timeout(30):
        while pilot.app.screen is not page or page.in_flow:
            await pilot.pause(0.01)
    await pilot.pause()


async def assert_keys_reach_their_actions(pilot, keys):
    reached = []

    async def note(action, *_, **__):
        reached.append(action)
        return action in keys.values()

    with patch.object(pilot.app, "run_action", note):
        await pilot.press(*keys)
    assert set(keys.values()) <= set(reached)


async def assert_dialogs_change_nothing(pilot, page):
    keys, focused = footer_keys(page), page.focused
    assert keys
    for closing_key in ("escape", "enter"):
        await pilot.app.push_screen(Buttons("Sure?", "", ["OK"]))
        await pilot.press(closing_key)
        await settle(pilot, page)
        assert page.focused is focused
        assert footer_keys(page) == keys
    await assert_keys_reach_their_actions(pilot, keys)


# How to reach each page: the first screen, a text that shows it is ready, and keys to press.
PAGES = {
    "home": (lambda course: HomeScreen(course.path.parent), "Choose one", ""),
    "menu": (MenuScreen, "Give tests", ""),
    "check": (MenuScreen, "Give tests", "1 5"),
    "settings": (MenuScreen, "Give tests", "3 2"),
    "editor": (screens.EditorScreen, "Puzzle", ""),
    "search": (screens.EditorScreen, "Puzzle", "slash"),
    "preview": (screens.EditorScreen, "Puzzle", "p"),
    "form": (lambda course: QuestionForm(course, None), "New question", ""),
    "recalibrate": (screens.RecalibrateScreen, "This is a preview", ""),
    "simulate": (screens.SimulateScreen, "Tried on", ""),
    "reports": (ReportScreen, "60 sittings", ""),
    "student": (ReportScreen, "60 sittings", "right enter"),
    "question": (ReportScreen, "60 sittings", "right right enter"),
}


@pytest.mark.parametrize("name", PAGES)
async def test_each_page_and_tab_is_as_it_was_after_a_dialog(tmp_path, name):
    first, ready, keys = PAGES[name]
    course = miskeyed_course(tmp_path)
    async with UcatApp(lambda: first(course)).run_test(size=(80, 24)) as pilot:
        await until(pilot, ready)
        async with asyncio.timeout(30):
            for key in keys.split():
                opener = pilot.app.screen
                await pilot.press(key)
                while key not in ("slash", "right") and (  # every other key opens a page
                    pilot.app.screen is opener or isinstance(pilot.app.screen, Dialog)
                ):
                    await pilot.pause(0.01)
        page = pilot.app.screen
        await settle(pilot, page)
        if not isinstance(page, Tabbed):
            await assert_dialogs_change_nothing(pilot, page)
        for _ in page.query(TabPane):
            await assert_dialogs_change_nothing(pilot, page)
            await pilot.press("right")
            await settle(pilot, page)


class PageWithHiddenField(Page):
    BINDINGS = (("k", "ask", "Ask"),)
    asked = 0

    def body(self):
        yield Input()
        yield OptionList("hidden too")

    def on_mount(self):
        self.query(Input).set(display=False)
        self.query(OptionList).set(display=False)

    @flow
    async def action_ask(self):
        self.asked += 1
        await self.confirm("Sure?", "", "Yes")


@pytest.mark.parametrize("closing", ["escape", "right enter"])
async def test_a_hidden_field_never_takes_the_keys(closing):
    page = PageWithHiddenField("Hidden")
    async with UcatApp(lambda: page).run_test() as pilot:
        for _ in range(2):
            await pilot.press("k")
            await until(pilot, "Sure?")
            await pilot.press(*closing.split())
            await settle(pilot, page)
        assert page.asked == 2
