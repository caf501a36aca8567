import pytest

from tests.menu import choose, home
from tests.school import school
from tests.support import until

pytestmark = pytest.mark.usefixtures("no_sync")


async def test_a_history_that_cannot_be_read_leaves_a_test_and_its_rules_open(
    tmp_path, tmp_path_factory, monkeypatch
):
    def refuse(*_):
        raise PermissionError(13, "Permission denied", "the history")

    data = tmp_path_factory.mktemp("data")
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: data)
    monkeypatch.setattr("ucat.classroom.sitting.openings.read_index", refuse)
    school(tmp_path)
    async with home(tmp_path) as pilot:
        for label in ("quiz.txt", "Tests", "Week 2"):
            await choose(pilot, label)
        await until(pilot, "the history")
        await choose(pilot, "Rules")
        await until(pilot, "Number of questions")
        await pilot.pause(0.2)
        assert pilot.app.is_running
