"""An index for maximum likelihood with guessing, where the likelihood can have several peaks.

Searching for the highest after every answer goes over all the answers again. A running sum on a
grid shows at once where there is plainly only one, and the search is left for the rest.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.models import Bools, Floats, Ints, Items, slice_if_all

_SPACING = 0.2  # logits; a point and a half is `ability.NEAR`
_MARGIN = 5.0  # logits past each end of the bank
_MOST_POINTS = 200  # past these, a wild difficulty's students are left to the search
_FEW = 8  # questions: not worth searching for repeats
_FIVE_POINTS = np.arange(-2, 3)
_CLEARLY = 0.05  # how far the log-likelihood's peak must rise above both ends of the grid


class RunningLikelihood:
    def __init__(self, span: tuple[float, float], students: int) -> None:
        self._points = _points(span)
        self._logs = np.zeros((students, len(self._points)))

    @staticmethod
    def suits(items: Items, span: tuple[float, float]) -> bool:
        is_short = span[1] - span[0] + 2 * _MARGIN < _MOST_POINTS * _SPACING
        is_smooth = np.max(items.slope) * _SPACING <= 1  # or a peak could hide between two points
        return bool(items.has_guessing and is_short and is_smooth)

    def regroup(self, former: Ints) -> None:
        """Where a row stands for a group of twins: see `Twins.split`."""
        self._logs = self._logs.take(former, axis=0)

    def update(self, items: Items, rows: Ints, questions: Ints, scores: Ints) -> None:
        """Take in one answer from each of the students at `rows`. `items` is the bank."""
        distinct, which = questions, np.arange(len(questions))
        if len(questions) > _FEW:
            distinct, which = np.unique(questions, return_inverse=True)
        logs = _log_table(items, distinct, self._points)
        given = logs.reshape(-1, len(self._points)).take(which * logs.shape[1] + scores, axis=0)
        self._logs[slice_if_all(rows, len(self._logs))] += given

    def peak(self, rows: Ints) -> Floats:
        """Near each student's maximum, or NaN unless there is one clear peak."""
        return _clear_peaks(self._logs.take(rows, axis=0), self._points)


class LikelihoodTable:
    """The same for answers that have all been given. Each question's logs are worked out once."""

    def __init__(self, items: Items, asked: Bools, span: tuple[float, float]) -> None:
        self._points, self._row = _points(span), np.cumsum(asked) - 1
        logs = _log_table(items, np.flatnonzero(asked), self._points)
        self._logs = np.ascontiguousarray(logs, np.float32)

    @classmethod
    def if_it_helps(cls, items: Items, question: Ints) -> "LikelihoodTable | None":
        if not items.has_guessing or not len(question):
            return None
        asked = np.bincount(question, minlength=len(items)) > 0
        span = float(items.b[asked].min()), float(items.b[asked].max())
        return cls(items, asked, span) if RunningLikelihood.suits(items, span) else None

    def peaks(self, student: Ints, question: Ints, scores: Ints, students: int) -> Floats:
        """As `RunningLikelihood.peak`. The answers are in the order of their students."""
        lengths = np.bincount(student, minlength=students)
        longest_first = np.argsort(-lengths, kind="stable")
        first_answer, row = (np.cumsum(lengths) - lengths)[longest_first], self._row[question]
        logs = np.zeros((students, len(self._points)), np.float32)
        for turn in range(lengths.max(initial=0)):
            answers = first_answer[: np.count_nonzero(lengths > turn)] + turn
            logs[: len(answers)] += self._logs[row[answers], scores[answers]]
        peaks = np.empty(students)
        peaks[longest_first] = _clear_peaks(logs, self._points)
        return peaks


def _points(span: tuple[float, float]) -> Floats:
    return np.arange(span[0] - _MARGIN, span[1] + _MARGIN, _SPACING)


def _log_table(items: Items, questions: Ints, points: Floats) -> Floats:
    """Questions × scores × points: ln P."""
    return items.take(questions[:, None]).log_probabilities(points).transpose(0, 2, 1)


def _clear_peaks(logs: NDArray[np.floating[Any]], points: Floats) -> Floats:
    """From students × points."""
    rising = logs[:, 1:] > logs[:, :-1]
    peaks = np.count_nonzero(rising[:, :-1] > rising[:, 1:], axis=1)
    top = logs.argmax(axis=1)
    centre = np.clip(top, 2, len(points) - 3)
    around = logs.take(np.arange(len(top)) * logs.shape[1] + centre + _FIVE_POINTS[:, None])
    ends = np.maximum(logs[:, 0], logs[:, -1])
    clear = (peaks == 1) & (top == centre) & (around[2] > ends + _CLEARLY)
    return np.where(clear, points[top] + _top_of(around) * _SPACING, np.nan)


def _top_of(heights: NDArray[Any]) -> Floats:
    """Where the quartic through five heights peaks, in steps from the middle one, the highest."""
    far_left, left, middle, right, far_right = heights
    # Its derivatives at the middle, by central differences.
    third = (far_right - far_left) / 2 - (right - left)
    fourth = far_right + far_left - 4 * (right + left) + 6 * middle
    first = (right - left) / 2 - third / 6
    second = right + left - 2 * middle - fourth / 12
    x: Floats = np.zeros_like(middle)
    for _ in range(3):  # Newton's method
        slope = first + x * (second + x * (third / 2 + x * fourth / 6))
        curvature = np.minimum(second + x * (third + x * fourth / 2), -1e-12)
        x = np.minimum(np.maximum(x - slope / curvature, -0.6), 0.6)
    return x
