"""Classes of the classroom world, sat and recalibrated through a course's own files."""

from pathlib import Path

import numpy as np

from ucat import api
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.engine import Engine
from ucat.classroom import recalibration
from ucat.classroom.course.course import Course
from ucat.classroom.display.result import answer_of
from ucat.records import Ended, Role, Sitting


def course_in(folder: Path, world):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "world.txt").write_text(world.bank_text(), "utf-8")
    return Course(folder / "world.txt")


def engine_after(bank, scores, rng, design=None):
    """`scores` is students × questions: what each would get on each."""
    seeds = rng.integers(2**62, size=len(scores))
    engine = Engine(BankArrays.of(bank), design or named_design(), seeds)
    while (engine.question >= 0).any():
        engine.answer(scores[np.arange(len(scores)), engine.question].astype(np.intp))
    return engine


def sittings_of(bank, scores, rng, design=None):
    """Named S0, S1 and so on. Every key is option 1, and a wrong choice is at random."""
    design = design or named_design()
    engine = engine_after(bank, scores, rng, design)
    marks, data, sittings = engine.result(), to_data(design), []
    for student, (places, _, points) in enumerate(zip(*engine.answers(), strict=True)):
        mark, answers = marks.mark(design, student), []
        for place, point in zip(places[places >= 0], points, strict=False):
            question = bank.questions[place]
            choice = 1 if point else int(rng.integers(2, len(question.options) + 1))
            answers.append(answer_of(question, choice, mark.measure, Role.SCORED))
        sittings.append(
            Sitting(
                id=f"{rng.integers(2**62):016x}",
                name=f"S{student}",
                answers=tuple(answers),
                measure=mark.measure,
                percent=mark.percent,
                decision=mark.decision,
                forced=mark.forced,
                ended=list(Ended)[engine.ended[student]],
                design_data=data,
            )
        )
    return sittings


def recalibrate(course, remark=False, **choices):
    course.reload()
    found = recalibration.preview(course, **choices)
    recalibration.accept(course, found, remark=remark)
    return found


def errors_of(marks, abilities):
    """In units: each measure less the truth, and each standard error."""
    return 100 + 10 * marks.ability - abilities, 10 * marks.se


def replayed_percents(scores, options):
    """Every other student calibrates. The bank, and the others' percents: as marked, and real."""
    scores, texts = np.nan_to_num(scores), tuple(map(str, range(options)))
    flat = api.Bank(tuple(api.Question(n, "?", texts, key=1) for n in range(scores.shape[1])))
    bank = api.calibrate(flat, scores[::2])
    marks = engine_after(bank, scores[1::2], np.random.default_rng(0)).result()
    return bank, marks.percent, 100 * scores[1::2].mean(axis=1)
