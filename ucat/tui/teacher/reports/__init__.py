"""The supervisor's reports and exports."""

from ucat.tui.teacher.reports.exporting import export
from ucat.tui.teacher.reports.screen import ReportScreen

__all__ = ["ReportScreen", "export"]
