"""Sites on one scale: their means, how firmly they are linked, and questions that differ at one."""

from dataclasses import dataclass

import numpy as np

from ucat.measurement.ability import Patterns
from ucat.measurement.bank_model import BankModel
from ucat.measurement.calibration.calibrate import Calibration, calibrate
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.responses import Responses, Start
from ucat.measurement.displacement import LeaveOneOut, displacements, leave_one_out
from ucat.measurement.fit import critical_z
from ucat.measurement.models import Floats, Ints, Items

_MIN_ANSWERS = 5  # to a question, at a site and again at the others, for it to link them
_MIN_FLAGGED = 1.0  # logits. Slopes that vary make smaller gaps between strong and weak sites.
_MOST_FITS = 3
_TINY = 1e-300


@dataclass(frozen=True, kw_only=True)
class Oddity:
    """A question that behaves differently at one site, for students of equal ability."""

    question: int
    site: int
    size: float  # how much harder it is there than at the other sites
    se: float


@dataclass(frozen=True, kw_only=True)
class Equating:
    """In logits. Arrays have an entry a site, and NaN for one that nothing links."""

    means: Floats
    mean_se: Floats  # from the students' number and the link together
    link_se: Floats  # how far the site's whole scale may lie from the others'
    link_questions: Ints
    oddities: list[Oddity]


@dataclass(frozen=True, kw_only=True)
class _Contrasts:
    """Questions × sites: how much harder there than elsewhere. NaN with too few answers."""

    size: Floats
    se: Floats
    z: Floats  # the likelihood ratio's signed root
    reliability: float  # of one student's ability, within a site


def equate(start: Start, responses: Responses, model: Model) -> Equating:
    """`responses.population` has each student's site. Raises UcatError as `calibrate` does.

    An odd question's answers at its site would move that site's mean, so the fit is made again
    without them.
    """
    site_of = responses.population
    assert site_of is not None
    sites, oddities = int(site_of.max()) + 1, []
    for _ in range(_MOST_FITS):
        fit = calibrate(start, responses, model=model)
        used = responses.only(fit.used)
        site = site_of[used.student]
        contrasts = _contrasts(_curves(start, fit), used, site, sites, fit.ability_sd)
        found = _oddities(contrasts)
        oddities += found
        if not found:
            break
        odd = np.zeros_like(contrasts.size, dtype=bool)
        odd[[each.question for each in found], [each.site for each in found]] = True
        responses = used.only(~odd[used.question, site])
    link_se, link_questions = _links(contrasts)
    students = np.bincount(site_of[np.unique(used.student)], minlength=sites)
    means = np.pad(fit.population_means, (0, sites - len(fit.population_means)))
    of_sampling = fit.ability_sd / np.sqrt(np.maximum(students, 1) * contrasts.reliability)
    # The error of a link is shared between the site and the rest, by their sizes.
    of_linking = link_se * (1 - students / students.sum())
    return Equating(
        means=np.where(np.isnan(link_se) | (not fit.converged), np.nan, means),
        mean_se=np.hypot(of_sampling, of_linking),
        link_se=link_se,
        link_questions=link_questions,
        oddities=oddities,
    )


def _curves(start: Start, fit: Calibration) -> Items:
    sd = np.zeros_like(start.chance)
    model = BankModel(stated=fit.items, chance=start.chance, sd=sd, guessing=fit.guessing)
    return model.with_floors()


def _contrasts(items: Items, given: Responses, site: Ints, sites: int, sd: float) -> _Contrasts:
    """Each answer is set against the student's other answers, among that site's students.

    A leaked question is got right by nearly all, and size/se then fades as the size grows. So it is
    tested by the likelihood of two difficulties, there and elsewhere, against that of one.
    """
    questions = len(items)
    ability, variance = np.zeros(len(given)), np.zeros(len(given))
    for here in (site == each for each in np.unique(site)):
        own = given.only(here).without_gaps()
        patterns = Patterns.of(items, own.student, own.question, own.score, own.students)
        found = leave_one_out(patterns, np.ones(len(own), dtype=bool))
        ability[here], variance[here] = found.ability, found.variance
    answers = LeaveOneOut(
        items=items.take(given.question), scores=given.score, ability=ability, variance=variance
    )
    _, _, as_one = _fitted(answers, given.question, questions)
    asked = np.bincount(given.question * sites + site, minlength=questions * sites)
    asked = asked.reshape(questions, sites)
    comparable = np.minimum(asked, asked.sum(axis=1, keepdims=True) - asked) >= _MIN_ANSWERS
    size, se, z = np.full((3, questions, sites), np.nan)
    for each in np.flatnonzero(comparable.any(axis=0)):
        linking = comparable[:, each]
        kept = linking[given.question]
        cell = (given.question * 2 + (site == each))[kept]
        delta, error, as_two = (
            figures.reshape(questions, 2)[linking]
            for figures in _fitted(answers.only(kept), cell, 2 * questions)
        )
        gain = np.maximum(as_two.sum(axis=1) - as_one[linking], 0)
        size[linking, each] = delta[:, 1] - delta[:, 0]
        se[linking, each] = np.hypot(*error.T)
        z[linking, each] = np.sign(size[linking, each]) * np.sqrt(2 * gain)
    reliability = max(1 - float(variance.mean()) / sd**2, 0.1)
    return _Contrasts(size=size, se=se, z=z, reliability=reliability)


def _fitted(answers: LeaveOneOut, cell: Ints, cells: int) -> tuple[Floats, Floats, Floats]:
    """Each cell's displacement, its error, and the log-likelihood of its answers there."""
    size, se = displacements(answers, cell, cells)
    chances = answers.marginal_items().probabilities(answers.ability - size[cell])
    logs = np.log(np.maximum(chances[np.arange(len(cell)), answers.scores], _TINY))
    return size, se, np.bincount(cell, logs, cells).astype(float)


def _oddities(contrasts: _Contrasts) -> list[Oddity]:
    """Two sites make one comparison, and it is told from the easier side, as a leak would be."""
    compared = np.isfinite(contrasts.z)
    is_pair = compared.sum(axis=1, keepdims=True) == 2
    strength = np.where(compared & ~(is_pair & (contrasts.size > 0)), np.abs(contrasts.z), 0)
    tests = int(compared.sum() - is_pair.sum())
    clear = (strength > critical_z(tests)) & (np.abs(contrasts.size) > _MIN_FLAGGED)
    strongest = np.where(clear, strength, 0).argmax(axis=1).tolist()
    return [
        Oddity(
            question=question,
            site=strongest[question],
            size=float(contrasts.size[question, strongest[question]]),
            se=float(contrasts.se[question, strongest[question]]),
        )
        for question in np.flatnonzero(clear.any(axis=1)).tolist()
    ]


def _links(contrasts: _Contrasts) -> tuple[Floats, Ints]:
    """The error of a site's mean contrast, 1/√Σse⁻², widened if they scatter beyond chance."""
    questions = np.isfinite(contrasts.se).sum(axis=0)
    precision = np.where(questions > 0, np.nansum(contrasts.se**-2, axis=0), np.nan)
    scatter = np.nansum(contrasts.z**2, axis=0) / np.maximum(questions, 1)
    return np.sqrt(np.maximum(scatter, 1) / precision), questions
