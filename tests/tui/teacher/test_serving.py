import asyncio
import re
import socket

import segno

from tests.browsers import Browser
from tests.menu import choose, home
from tests.support import until, write_bank
from ucat.tui.teacher.serving import qr_code


async def test_from_the_menu_to_a_room_that_listens_only_while_it_is_open(
    tmp_path, no_sync, monkeypatch
):
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: tmp_path / "data")
    monkeypatch.setattr("ucat.web.addresses.USUAL_PORTS", [0])
    write_bank(tmp_path)
    async with home(tmp_path) as pilot:
        for label in ("quiz.txt", "Give tests", "On the class's own devices"):
            await choose(pilot, label)
        shown = await until(pilot, "the room's code")
        port = int(re.search(r"http://127\.0\.0\.1:(\d+)", shown)[1])
        code = re.search(r"\b[A-Z0-9]{6}\b", shown)[0]
        browser = Browser(pilot.app.screen._server)
        await asyncio.to_thread(lambda: browser.sign_in("Annika", code).send().send("1"))
        assert "Annika" not in await until(pilot, "1 working")
        await pilot.press("c")
        await until(pilot, "firewall")
        await pilot.press("enter")
        await until(pilot, "Scan the square")
        await pilot.press("n")
        await until(pilot, "Annika working 1")
        await pilot.press("escape")
        await until(pilot, "1 student will be interrupted")
        await pilot.press("right", "enter")
        await choose(pilot, "Results")
    with socket.socket() as caller:
        assert caller.connect_ex(("127.0.0.1", port))


def test_the_square_has_every_module_and_fits_the_screen():
    url = "http://192.168.100.100:8228"
    lines = qr_code(url).plain.splitlines()
    drawn = [[cell in dark for cell in line] for line in lines for dark in ("▀█", "▄█")]
    modules = [list(map(bool, row)) for row in segno.make_qr(url, error="L").matrix]
    assert [row[3:-3] for row in drawn[3 : 3 + len(modules)]] == modules
    assert len(lines) <= 18
