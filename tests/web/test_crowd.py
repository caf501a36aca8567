import asyncio

from tests.crowd import sit_through_kills


async def test_every_confirmed_answer_outlasts_a_kill_and_a_recalibration(tmp_path, passphrase):
    run = sit_through_kills(tmp_path, students=18, length=10, kills=1, thinking=0.05)
    assert await asyncio.wait_for(run, 300) == 180
