"""A recalibration in plain words, for both front ends."""

from dataclasses import dataclass

import numpy as np

from ucat.classroom.recalibration.changes import Held, Preview, SittingChange
from ucat.classroom.results.remeasuring import allowing_for_guessing
from ucat.files.bank.lines import format_number
from ucat.measurement.calibration.methods import Hold, Method, Model
from ucat.measurement.calibration.validation import Comparison
from ucat.records import Question, RevisedModel
from ucat.text import count

METHODS = {
    Method.MARGINAL: "marginal (the usual choice, for adaptive and paper tests)",
    Method.JMLE: "jmle (the original's, for paper tests and comparing with Winsteps)",
}
MODELS = {
    Model.GUESSING: "usual (a difficulty each, and how much students guess)",
    Model.RASCH: "rasch (a difficulty each, and nobody guesses)",
    Model.TWO_PL: "2pl (a slope each too, and nobody guesses)",
    Model.THREE_PL: "3pl (a slope and a floor each)",
    Model.ABILITY_GUESSING: "1pl-ag (a floor each, and abler students guess better)",
}
HOLDS = {
    Hold.STUDENTS: "The students' mean (the usual choice)",
    Hold.QUESTIONS: "The questions that are already measured (anchoring)",
}
NOT_CONVERGED = {
    Method.MARGINAL: (
        "The estimates didn't settle, so nothing was changed. Look in the reports for wrong keys, "
        "and for copied, scripted or odd sittings. Or give more tests first."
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
        if preview.model is Model.GUESSING:
            lines.append(
                "Where one option in four is right, students who don't know the answer pick it "
                f"about {preview.new.guessing / 4:.0%} of the time. The marks allow for that."
            )
        changes = preview.sittings
        older = int((~allowing_for_guessing(changes.recorded)).sum())
        if older and changes.model is RevisedModel.GUESSING:
            lines.append(f"{count(older, 'older sitting')} will now allow for guessing too.")
        if not preview.regraded and changes.decision.where(bool).any():
            lines.append("Every pass, fail or grade stays as it is.")
    if preview.comparison:
        lines.append(_whether_worth_it(preview.model, preview.comparison))
    return lines


def what_is_held(preview: Preview, mean: str) -> str:
    """`mean` is the students' new mean, as the front end writes figures."""
    allowing = ", with guessing allowed for in every sitting," if preview.converted else ""
    measured = count(preview.held_on, "measured question")
    return {
        Held.MEAN_ABILITY: f"Mean ability{allowing} stays at {mean}.",
        Held.MEAN_ON_MEASURED: (
            f"Mean ability is held on the {measured}, so that the new ones don't move them. "
            f"On all questions it is now {mean}."
        ),
        Held.MEASURED_QUESTIONS: f"Held as they are: the {measured}. Mean ability is now {mean}.",
        Held.MEAN_DIFFICULTY: f"Mean difficulty is held. Mean ability is now {mean}.",
    }[preview.held]


def grades_would_change(preview: Preview) -> str:
    return f"{count(len(preview.regraded), 'grade')} would change"


def new_grade(change: SittingChange) -> str:
    sitting = change.sitting
    text = f"{change.name}: {sitting.decision} to {change.decision}"
    if sitting.latest_percent is None or change.percent is None:
        return text
    return f"{text}, {sitting.latest_percent:.1f}% to {change.percent:.1f}%"


def _whether_worth_it(model: Model, comparison: Comparison) -> str:
    tried = f"Tried on {count(comparison.students, 'sitting')} that it wasn't fitted to"
    if comparison.is_worth_it:
        return f"The {model} is worth it. {tried}, it predicts clearly better than the usual model."
    return f"The {model} isn't worth it. {tried}, it isn't clearly better than the usual model."


def _how_questions_move(preview: Preview) -> str:
    if preview.redefines_difficulty:
        return "A difficulty means something else in this model, so don't compare before and after."
    harder = sum(change.move >= _NOTABLE_MOVE for change in preview.questions)
    easier = sum(change.move <= -_NOTABLE_MOVE for change in preview.questions)
    if not harder and not easier:
        return f"No question moves by as much as {_NOTABLE_MOVE} units."
    return (
        f"{count(harder, 'question')} proved harder by {_NOTABLE_MOVE} units or more, and "
        f"{easier:,} easier by {_NOTABLE_MOVE} or more."
    )


def _how_students_move(preview: Preview) -> str:
    furthest = int(np.nanmax(np.abs(preview.sittings.move), initial=0))
    if not furthest:
        return "No student's measure moves by a whole unit."
    return f"Students move by up to {count(furthest, 'unit')}."


def range_of(question: Question) -> str:
    return " - ".join(map(format_number, question.range or ()))


def saved(preview: Preview, *, remarked: bool) -> str:
    regraded = len(preview.regraded)
    sittings = len(preview.sittings) - (0 if remarked else regraded)
    text = (
        f"Saved {count(len(preview.questions), 'question')} and {count(sittings, 'sitting')}, "
        "with backups."
    )
    if regraded:
        text += f" {'Re-marked' if remarked else 'Kept the marks of'} {count(regraded, 'sitting')}."
    return text
