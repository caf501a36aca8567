import subprocess
import sys

from tests.support import ROOT
from ucat.tui.teacher import screens


def test_every_screen_loads_by_its_name():
    for name in screens.MODULES:
        assert getattr(screens, name).__name__ == name
    assert not hasattr(screens, "NoSuchScreen")


def test_the_menu_opens_without_the_other_screens_or_their_libraries():
    code = "import sys, ucat.tui.app, ucat.tui.teacher.home; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    later = {f"ucat.tui.{module}" for module in screens.MODULES.values()}
    assert not set(output.split()) & {*later, "jinja2", "textual_plot", "openpyxl"}
