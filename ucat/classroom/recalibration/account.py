"""What a calibration left out, and what else a supervisor should know before accepting it."""

from collections.abc import Iterator

import numpy as np

from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.recalibration.changes import Held, Preview
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence
from ucat.classroom.recalibration.left_out import LeftOut
from ucat.classroom.results.baselines import Baselines
from ucat.classroom.results.remeasuring import allowing_for_guessing
from ucat.measurement.calibration.banks import own_model
from ucat.measurement.calibration.calibrate import Calibration
from ucat.measurement.calibration.methods import Method, Model
from ucat.measurement.calibration.priors import widening
from ucat.measurement.models import Bools, Ints
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Bank, Ended
from ucat.text import count
from ucat.units import to_logits

_NOTABLE_SHIFT = 3.0  # units
_NOTABLE_WIDENING = 1.5


def questions_left_out(
    bank: Bank, evidence: Evidence, calibration: Calibration, answers_used: Ints
) -> Iterator[LeftOut]:
    question, size = evidence.trusted.question, len(bank.questions)
    asked = np.bincount(question, minlength=size) > 0
    linked = np.bincount(question[calibration.linked], minlength=size) > 0
    active = np.array([each.in_use for each in bank.questions])
    few = calibration.estimated & (answers_used < MIN_ANSWERS)
    extreme = linked & ~calibration.estimated
    yield LeftOut.questions(bank, active & ~asked, "no answers yet")
    yield LeftOut.questions(bank, few, f"fewer than {MIN_ANSWERS} answers to use")
    yield LeftOut.questions(bank, extreme, "all right or all wrong, for jmle")
    yield LeftOut.questions(bank, asked & ~linked, "no link to the other questions")


def sittings_left_out(
    evidence: Evidence, calibration: Calibration, *, measured: Bools
) -> Iterator[LeftOut]:
    sittings, analysed = evidence.results.columns, evidence.results.analysed
    is_stray = np.zeros(len(sittings), dtype=bool)
    is_stray[evidence.trusted.student[~calibration.linked]] = True
    yield LeftOut.sittings(sittings, is_stray, "no question shared with the rest")

    unreadable = analysed & ~sittings.alike("design", "design_data", "rules_data").where(design_of)
    why = "the design can't be read, so the measure stays as recorded"
    yield LeftOut.sittings(sittings, unreadable, why)

    rest = analysed & ~(is_stray | unreadable | measured)
    yield LeftOut.sittings(sittings, rest, "too few answers still count")


def discarded_by(baselines: Baselines) -> str:
    """Other answers' work on the bank that saving would undo, in words. Usually there is none."""
    if overlaid := int(baselines.overlaid().sum()):
        return (
            f"Another history has recalibrated {count(overlaid, 'question')} since this one did, "
            "and this would replace its results. To use both, merge the histories first."
        )
    if lacking := baselines.sittings_lacking():
        return (
            f"This history has {count(lacking, 'sitting')} fewer than when the bank was last "
            "recalibrated from it. If it is an older copy, use the newer one."
        )
    return ""


def notes_on(
    preview: Preview, *, evidence: Evidence, baselines: Baselines, shift: float
) -> Iterator[str]:
    method, questions, sittings = preview.method, preview.questions, preview.sittings.recorded
    if method is Method.JMLE and set(sittings.column("ended").values) - {Ended.PAPER}:
        yield (
            "jmle is for paper tests. On short adaptive sittings it can double the spread of the "
            "difficulties, and make the bank worse. The marginal method doesn't."
        )
    yield from _notes_on_the_model(preview)
    yield from _notes_on_the_spread(preview)
    if evidence.mostly_off_test:
        yield (
            "Most of these sittings were very fast, or gave one option again and again. All "
            "are used, since that says more about how the test was given than about any student."
        )
    if preview.discards:
        yield preview.discards
    is_notable = abs(shift) >= _NOTABLE_SHIFT and not preview.redefines_difficulty
    if preview.held is Held.MEAN_ABILITY and is_notable:
        moves = f"Holding the mean ability moves every re-estimated question by {shift:+.0f} units."
        as_before = preview.converted or preview.model is Model.RASCH
        if not as_before and not allowing_for_guessing(sittings).any():
            yield (
                f"{moves} The old measures didn't allow for guessing. To keep a pass mark's "
                "meaning, hold the questions instead."
            )
        elif len(questions) < len(baselines.questions):
            yield f"{moves} The questions that were left out stay where they are."
    if at_an_end := sum(c.after in (MIN_DIFFICULTY, MAX_DIFFICULTY) for c in questions):
        yield (
            f"{count(at_an_end, 'question')} would pass the end of the scale "
            f"({MIN_DIFFICULTY} to {MAX_DIFFICULTY}), and will stop there."
        )


def _notes_on_the_spread(preview: Preview) -> Iterator[str]:
    """jmle and a change to or from a richer model move difficulties far by themselves."""
    is_plain = not (preview.model.is_rich or own_model(preview.old).is_rich)
    if preview.method is Method.JMLE or not is_plain or not preview.questions:
        return
    before, after = np.array([(c.old.difficulty, c.after) for c in preview.questions]).T
    if widening(to_logits(before), to_logits(after)) > _NOTABLE_WIDENING:
        yield (
            f"The difficulties spread far wider: from {after.min():.0f} to {after.max():.0f}, "
            f"where they ran from {before.min():.0f} to {before.max():.0f}. That also happens when "
            "students copy, or a script answers. If so, leave those sittings out first."
        )


def _notes_on_the_model(preview: Preview) -> Iterator[str]:
    if preview.old.guessing and not preview.new.guessing:
        yield (
            "This model lets nobody guess, and the bank will say so. Tests will then stop "
            "allowing for guessing, until you recalibrate with the usual model."
        )
    if own_model(preview.old).is_rich and own_model(preview.old) is not preview.model:
        yield "The slopes and floors that the bank has now will go."
    elif preview.model.is_rich and (
        plain := sum(c.old.is_rasch and not c.new.is_rasch for c in preview.questions)
    ):
        yield f"{count(plain, 'question')} with only a difficulty will get {preview.model} values."
