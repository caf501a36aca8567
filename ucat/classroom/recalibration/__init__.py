"""Re-estimating a bank and its students from the history: preview, accept, undo."""

from ucat.classroom.recalibration.changes import Preview, QuestionChange, SittingChange
from ucat.classroom.recalibration.evidence import off_test_sittings
from ucat.classroom.recalibration.preview import preview
from ucat.classroom.recalibration.saving import accept, can_undo, set_put_back, undo
from ucat.measurement.calibration.methods import Hold, Method, Model

__all__ = [
    "Hold",
    "Method",
    "Model",
    "Preview",
    "QuestionChange",
    "SittingChange",
    "accept",
    "can_undo",
    "off_test_sittings",
    "preview",
    "set_put_back",
    "undo",
]
