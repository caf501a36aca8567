"""A recalibration in plain words, for both front ends."""

from dataclasses import dataclass

from ucat.classroom.recalibration.changes import Preview
from ucat.files.bank.lines import format_number
from ucat.measurement.calibration.methods import Method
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
_NOTABLE_MOVE = 5  # units


@dataclass(frozen=True, kw_only=True)
class Undone:
    questions: int
    sittings: int
    edited: int  # questions whose values have been changed again since, and so stay

    def __str__(self) -> str:
        back = f"{count(self.questions, 'question')} and {count(self.sittings, 'sitting')}"
        text = f"Undone: {back} have their earlier values again."
        if self.edited:
            text += f" Your later changes to {count(self.edited, 'question')} stay."
        return text


def overview(preview: Preview) -> list[str]:
    """A few sentences that a teacher can decide on."""
    lines = [
        f"{count(preview.answers, 'answer')} re-estimate {len(preview.questions):,} of the "
        f"{count(len(preview.old.questions), 'question')}, and "
        f"{count(len(preview.sittings), 'sitting')}."
    ]
    if preview.changes_anything:
        lines += [_how_questions_move(preview), _how_students_move(preview)]
        if any(change.sitting.decision for change in preview.sittings):
            lines.append("Every pass, fail or grade stays as it is.")
    return lines


def _how_questions_move(preview: Preview) -> str:
    harder = sum(change.move >= _NOTABLE_MOVE for change in preview.questions)
    easier = sum(change.move <= -_NOTABLE_MOVE for change in preview.questions)
    if not harder and not easier:
        return f"No question moves by as much as {_NOTABLE_MOVE} units."
    return (
        f"{count(harder, 'question')} proved harder by {_NOTABLE_MOVE} units or more, and "
        f"{easier:,} easier by {_NOTABLE_MOVE} or more."
    )


def _how_students_move(preview: Preview) -> str:
    furthest = max((abs(change.move or 0) for change in preview.sittings), default=0)
    if not furthest:
        return "No student's measure moves by a whole unit."
    return f"Students move by up to {count(furthest, 'unit')}."


def range_of(question: Question) -> str:
    return " - ".join(map(format_number, question.range or ()))


def saved(preview: Preview) -> str:
    return (
        f"Saved {count(len(preview.questions), 'question')} and "
        f"{count(len(preview.sittings), 'sitting')}, with backups."
    )
