"""The supervisor's reports and exports."""

from ucat.tui.teacher.reports.choosing import choose_and_export, show_results
from ucat.tui.teacher.reports.screen import ReportScreen

__all__ = ["ReportScreen", "choose_and_export", "show_results"]
