from textual.app import App

from tests.support import screen_text
from ucat.classroom.display.blocks import text_column
from ucat.tui.widgets.table import Table


class Rows(App):
    def compose(self):
        yield Table([text_column("Row", str)], [f"row {number}" for number in range(40)])


async def test_only_the_current_row_is_marked_wherever_the_table_has_scrolled():
    async with Rows().run_test(size=(30, 10)) as pilot:
        for key, number in [("down", 1), ("end", 39), ("up", 38), ("up", 37), ("home", 0)]:
            await pilot.press(key)
            await pilot.pause()
            lines = screen_text(pilot.app).split("\n")
            assert [line.split()[:2] for line in lines if "›" in line] == [["›row", str(number)]]
