"""A question that has leaked at one site would be made too easy for all the others."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ucat.classroom.recalibration.evidence import Evidence
from ucat.classroom.recalibration.left_out import LeftOut
from ucat.classroom.results.sites import by_site
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.responses import Start
from ucat.measurement.sites import equate

WHY = "the question behaves differently at that site"


def without_leaks(evidence: Evidence, start: Start, model: Model) -> Evidence:
    """The answers that the report on sites flags no longer calibrate. Their marks stand."""
    given = by_site(evidence.trusted, evidence.results.columns)
    if given.population is None:
        return evidence
    site, odd = given.population[given.student], np.zeros(len(given), dtype=bool)
    for each in equate(start, given, model).oddities:
        odd |= (given.question == each.question) & (site == each.site)
    questions = evidence.results.bank.questions
    by_question = Counter(questions[index].id for index in given.question[odd].tolist())
    return replace(
        evidence,
        trusted=evidence.trusted.only(~odd),
        left_out=(*evidence.left_out, LeftOut.answers(by_question, WHY)),
    )
