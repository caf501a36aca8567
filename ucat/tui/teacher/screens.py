"""The teacher's screens, each loaded when it is first used, so that the menu opens at once.

Write `screens.EditorScreen` where it is needed: importing a name from here would load it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ucat.tui.teacher.bank_check import check_bank as check_bank
    from ucat.tui.teacher.classes import ClassesScreen as ClassesScreen
    from ucat.tui.teacher.editor import EditorScreen as EditorScreen
    from ucat.tui.teacher.encrypting import manage_encryption as manage_encryption
    from ucat.tui.teacher.giving import give_tests as give_tests
    from ucat.tui.teacher.housekeeping import housekeeping as housekeeping
    from ucat.tui.teacher.housekeeping import restore_backup as restore_backup
    from ucat.tui.teacher.importing import create_bank as create_bank
    from ucat.tui.teacher.importing import export_bank as export_bank
    from ucat.tui.teacher.importing import import_new_bank as import_new_bank
    from ucat.tui.teacher.importing import import_questions as import_questions
    from ucat.tui.teacher.importing import key_drafts as key_drafts
    from ucat.tui.teacher.importing import paste_new_bank as paste_new_bank
    from ucat.tui.teacher.importing import paste_questions as paste_questions
    from ucat.tui.teacher.merging import merge_results as merge_results
    from ucat.tui.teacher.paper import import_answers as import_answers
    from ucat.tui.teacher.recalibrate import RecalibrateScreen as RecalibrateScreen
    from ucat.tui.teacher.reports import choose_and_export as choose_and_export
    from ucat.tui.teacher.reports import show_results as show_results
    from ucat.tui.teacher.room import RoomScreen as RoomScreen
    from ucat.tui.teacher.serving import ServingScreen as ServingScreen
    from ucat.tui.teacher.serving import serve_tests as serve_tests
    from ucat.tui.teacher.settings import edit_settings as edit_settings
    from ucat.tui.teacher.simulate import SimulateScreen as SimulateScreen
    from ucat.tui.teacher.splitting import split_bank as split_bank
    from ucat.tui.teacher.summary import SummaryScreen as SummaryScreen
    from ucat.tui.teacher.summary import SummaryView as SummaryView
    from ucat.tui.teacher.tests import TestsScreen as TestsScreen
    from ucat.tui.widgets.chart import ChartView as ChartView

MODULES = {
    "check_bank": "teacher.bank_check",
    "ClassesScreen": "teacher.classes",
    "EditorScreen": "teacher.editor",
    "manage_encryption": "teacher.encrypting",
    "merge_results": "teacher.merging",
    "give_tests": "teacher.giving",
    "housekeeping": "teacher.housekeeping",
    "restore_backup": "teacher.housekeeping",
    "create_bank": "teacher.importing",
    "export_bank": "teacher.importing",
    "import_answers": "teacher.paper",
    "import_new_bank": "teacher.importing",
    "import_questions": "teacher.importing",
    "key_drafts": "teacher.importing",
    "paste_new_bank": "teacher.importing",
    "paste_questions": "teacher.importing",
    "RecalibrateScreen": "teacher.recalibrate",
    "choose_and_export": "teacher.reports",
    "show_results": "teacher.reports",
    "RoomScreen": "teacher.room",
    "ServingScreen": "teacher.serving",
    "serve_tests": "teacher.serving",
    "edit_settings": "teacher.settings",
    "SimulateScreen": "teacher.simulate",
    "split_bank": "teacher.splitting",
    "SummaryScreen": "teacher.summary",
    "SummaryView": "teacher.summary",
    "TestsScreen": "teacher.tests",
    "ChartView": "widgets.chart",
}

if not TYPE_CHECKING:  # or mypy would accept any name

    def __getattr__(name: str) -> Any:
        if name not in MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"ucat.tui.{MODULES[name]}"), name)
