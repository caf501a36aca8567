"""Re-estimating a bank and its students from the history: preview, accept, undo."""

from ucat.classroom.recalibration.changes import Preview, QuestionChange, SittingChange
from ucat.classroom.recalibration.preview import preview
from ucat.classroom.recalibration.saving import accept, can_undo, undo
from ucat.measurement.calibration.methods import Method

__all__ = [
    "Method",
    "Preview",
    "QuestionChange",
    "SittingChange",
    "accept",
    "can_undo",
    "preview",
    "undo",
]
