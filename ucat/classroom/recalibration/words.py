"""A recalibration in plain words, for both front ends."""

from typing import NamedTuple

from ucat.classroom.recalibration.changes import Preview
from ucat.files.bank.lines import format_number
from ucat.measurement.calibration.calibrate import Method
from ucat.records import Question
from ucat.text import count

METHODS = {
    Method.MARGINAL: "marginal (the usual choice, for adaptive and paper tests)",
    Method.JMLE: "jmle (the original's, for paper tests and comparing with Winsteps)",
}
NOT_CONVERGED = {
    Method.MARGINAL: (
        "The estimates didn't settle, so nothing was changed. Look in the reports for wrong keys "
        "and odd sittings, or give more tests first."
    ),
    Method.JMLE: (
        "The estimates didn't settle, so nothing was changed. These answers are too sparse for "
        "jmle: use the marginal method."
    ),
}
NOTHING_NEW = "Nothing has changed since the last recalibration, so there is nothing to save."
_NOTABLE = 5  # units


class Undone(NamedTuple):
    questions: int
    sittings: int
    edited: int  # questions whose values have been changed again since, and so stay

    def __str__(self) -> str:
        back = f"{count(self.questions, 'question')} and {count(self.sittings, 'sitting')}"
        kept = f" Your later changes to {count(self.edited, 'question')} stay." * bool(self.edited)
        return f"Undone: {back} have their earlier values again.{kept}"


def overview(preview: Preview) -> list[str]:
    """A few sentences that a teacher can decide on."""
    lines = [
        f"{count(preview.answers, 'answer')} re-estimate {len(preview.questions):,} of the "
        f"{count(len(preview.old.questions), 'question')}, and "
        f"{count(len(preview.sittings), 'sitting')}."
    ]
    if preview.changes_anything:
        moves = [change.move for change in preview.questions]
        harder, easier = sum(m >= _NOTABLE for m in moves), sum(m <= -_NOTABLE for m in moves)
        lines.append(
            f"{count(harder, 'question')} proved harder by {_NOTABLE} units or more, and "
            f"{easier:,} easier by {_NOTABLE} or more."
            if harder or easier
            else f"No question moves by as much as {_NOTABLE} units."
        )
        furthest = max((abs(change.move or 0) for change in preview.sittings), default=0)
        lines.append(
            f"Students move by up to {count(furthest, 'unit')}."
            if furthest
            else "No student's measure moves by a whole unit."
        )
        if any(change.sitting.decision for change in preview.sittings):
            lines.append("Every pass, fail or grade stays as it is.")
    return lines


def range_of(question: Question) -> str:
    return " - ".join(map(format_number, question.range or ()))


def saved(preview: Preview) -> str:
    return (
        f"Saved {count(len(preview.questions), 'question')} and "
        f"{count(len(preview.sittings), 'sitting')}, with backups."
    )
