"""Sites on one scale: their means, how firmly they are linked, and questions that differ at one."""

from dataclasses import dataclass

import numpy as np

from ucat.measurement.ability import Patterns
from ucat.measurement.bank_model import fitted_curves
from ucat.measurement.calibration.calibrate import calibrate
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.responses import Responses, Start
from ucat.measurement.contrasts import at_each_slope
from ucat.measurement.displacement import fitted
from ucat.measurement.fit import critical_z
from ucat.measurement.leave_one_out import LeaveOneOut, leave_one_out
from ucat.measurement.models import Bools, Floats, Ints, Items

_MIN_ANSWERS = 5  # to a question, at a site and again at the others, for it to link them
_MIN_FLAGGED = 1.0  # logits
_MOST_FITS = 3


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
        answers = _among_own_site(fitted_curves(fit.items, start.chance, fit.guessing), used, site)
        contrasts = _contrasts(answers, used.question, site, shape=(len(start.items), sites))
        found = _oddities(contrasts, answers, used.question, site)
        oddities += found
        if not found:
            break
        odd = np.zeros_like(contrasts.size, dtype=bool)
        odd[[each.question for each in found], [each.site for each in found]] = True
        responses = used.only(~odd[used.question, site])
    link_se, link_questions = _links(contrasts)
    students = np.bincount(site_of[np.unique(used.student)], minlength=sites)
    means = np.pad(fit.population_means, (0, sites - len(fit.population_means)))
    reliability = max(1 - float(answers.variance.mean()) / fit.ability_sd**2, 0.1)
    of_sampling = fit.ability_sd / np.sqrt(np.maximum(students, 1) * reliability)
    # The error of a link is shared between the site and the rest, by their sizes.
    of_linking = link_se * (1 - students / students.sum())
    return Equating(
        means=np.where(np.isnan(link_se) | (not fit.converged), np.nan, means),
        mean_se=np.hypot(of_sampling, of_linking),
        link_se=link_se,
        link_questions=link_questions,
        oddities=oddities,
    )


def _among_own_site(items: Items, given: Responses, site: Ints) -> LeaveOneOut:
    """Each answer, with what the student's other answers and their site say of their ability."""
    ability, variance = np.zeros(len(given)), np.zeros(len(given))
    for here in (site == each for each in np.unique(site)):
        own = given.only(here).without_gaps()
        patterns = Patterns.of(items, own.student, own.question, own.score, own.students)
        found = leave_one_out(patterns, np.ones(len(own), dtype=bool))
        ability[here], variance[here] = found.ability, found.variance
    return LeaveOneOut(
        items=items.take(given.question), scores=given.score, ability=ability, variance=variance
    )


def _contrasts(
    answers: LeaveOneOut, question: Ints, site: Ints, *, shape: tuple[int, int]
) -> _Contrasts:
    """A leaked question is got right by nearly all, and size/se then fades as the size grows. So
    it is tested by the likelihood of two difficulties, there and elsewhere, against that of one.
    """
    questions, sites = shape
    _, as_one = fitted(answers, question, questions)
    asked = np.bincount(question * sites + site, minlength=questions * sites).reshape(shape)
    comparable = np.minimum(asked, asked.sum(axis=1, keepdims=True) - asked) >= _MIN_ANSWERS
    size, se, z = np.full((3, questions, sites), np.nan)
    for each in np.flatnonzero(comparable.any(axis=0)):
        linking = comparable[:, each]
        kept = linking[question]
        cell = (question * 2 + (site == each))[kept]
        by_cell, log_likelihood = fitted(answers.only(kept), cell, 2 * questions)
        delta, error, as_two = (
            figures.reshape(questions, 2)[linking] for figures in (*by_cell, log_likelihood)
        )
        gain = np.maximum(as_two.sum(axis=1) - as_one[linking], 0)
        size[linking, each] = delta[:, 1] - delta[:, 0]
        se[linking, each] = np.hypot(*error.T)
        z[linking, each] = np.sign(size[linking, each]) * np.sqrt(2 * gain)
    return _Contrasts(size=size, se=se, z=z)


def _oddities(
    contrasts: _Contrasts, answers: LeaveOneOut, question: Ints, site: Ints
) -> list[Oddity]:
    """Two sites make one comparison, and it is told from the easier side, as a leak would be."""
    compared = np.isfinite(contrasts.z)
    is_pair = compared.sum(axis=1, keepdims=True) == 2
    strength = np.where(compared & ~(is_pair & (contrasts.size > 0)), np.abs(contrasts.z), 0)
    critical = critical_z(int(compared.sum() - is_pair.sum()))
    strength[np.abs(contrasts.size) < _MIN_FLAGGED] = 0
    found = []
    for suspect in np.flatnonzero(strength.max(axis=1) > critical).tolist():
        where, asked = int(strength[suspect].argmax()), question == suspect
        if _z_at_any_slope(answers.only(asked), site[asked] == where) > critical:
            size, se = float(contrasts.size[suspect, where]), float(contrasts.se[suspect, where])
            found.append(Oddity(question=suspect, site=where, size=size, se=se))
    return found


def _z_at_any_slope(answers: LeaveOneOut, here: Bools) -> float:
    """The same test of one question, with its slope fitted too, under a prior.

    A question that is merely steep would otherwise seem easier where the students are stronger.
    """
    as_one, as_two = [], []
    for sloped, log_prior in at_each_slope(answers):
        as_one.append(log_prior + fitted(sloped, np.zeros(len(here), np.intp), 1)[1].sum())
        as_two.append(log_prior + fitted(sloped, here.astype(np.intp), 2)[1].sum())
    return float(np.sqrt(2 * max(max(as_two) - max(as_one), 0)))


def _links(contrasts: _Contrasts) -> tuple[Floats, Ints]:
    """The error of a site's mean contrast, 1/√Σse⁻², widened if they scatter beyond chance."""
    questions = np.isfinite(contrasts.se).sum(axis=0)
    precision = np.where(questions > 0, np.nansum(contrasts.se**-2, axis=0), np.nan)
    scatter = np.nansum(contrasts.z**2, axis=0) / np.maximum(questions, 1)
    return np.sqrt(np.maximum(scatter, 1) / precision), questions
