import numpy as np

from tests.menu import choose, fill, home
from tests.recalibrated_world import course_in
from tests.sites_world import sittings_at
from tests.support import until
from tests.world import World, abilities
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import encryption
from ucat.files.cipher import Keys


async def test_splitting_merging_and_the_sites_tab(tmp_path, passphrase, no_sync, monkeypatch):
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: tmp_path / "data")
    rng, world = np.random.default_rng(0), World.drawn(0, size=40)
    plain, bank = course_in(tmp_path, world).path, tmp_path / "world.sec"
    encryption.encrypt(plain, bank, Keys(passphrase))
    encryption.remove_plain(plain, bank, Keys(passphrase))
    own = {"site-1": "words of the first", "site-2": "words of the second"}
    async with home(tmp_path) as pilot:
        await choose(pilot, "world.sec")
        await fill(pilot, "Passphrase", passphrase)
        await choose(pilot, "Split among sites")
        await fill(pilot, "How many sites?", "two")
        await fill(pilot, "Type a number from 2", "2")
        await fill(pilot, "Write the parts to", "out")
        await choose(pilot, "Each site has its own")
        for name, words in own.items():
            await fill(pilot, f"The passphrase for {name}", words, words)
        await until(pilot, "The bank is split")
        await pilot.press("enter")

        for name, words in own.items():
            part = Course(tmp_path / "out" / f"{name}.sec", keys=Keys(words))
            part.add_sittings(sittings_at(part.bank, world.scores(abilities(40, rng), rng), rng))
            await choose(pilot, "Merge results")
            chosen = part.path if name == "site-1" else part.history.path  # either will do
            await fill(pilot, "Choose the other PC's", chosen)
            await fill(pilot, "a passphrase of their own", words)
            await until(pilot, "Added 40 sittings")
            await pilot.press("enter")

        await choose(pilot, "Results")
        await until(pilot, "80 sittings")
        pilot.app.screen.open_tab("sites")
        assert "site-2" in await until(pilot, "Link's error")
