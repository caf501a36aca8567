"""How the sites of a split bank compare, in units."""

from dataclasses import dataclass

import numpy as np

from ucat.classroom.reports.statistics.analysis import ClassAnalysis
from ucat.classroom.results.sites import by_site, site_names
from ucat.errors import UcatError
from ucat.measurement.calibration.banks import own_model, start_of
from ucat.measurement.calibration.methods import Model
from ucat.measurement.models import finite_or_none
from ucat.measurement.sites import equate
from ucat.records import Question
from ucat.units import span_to_units, to_units

_FIRM = 2.0  # units of error in a link


@dataclass(frozen=True, kw_only=True)
class SiteRow:
    """Its figures are None until enough answers link it to another site."""

    name: str  # empty for the sittings of the whole bank
    sittings: int
    ability: float | None = None  # the mean of its students
    se: float | None = None
    link_questions: int = 0
    link_se: float | None = None

    @property
    def link(self) -> str:
        if self.link_se is None:
            return "none"
        return "firm" if self.link_se <= _FIRM else "loose"


@dataclass(frozen=True, kw_only=True)
class OddQuestion:
    question: Question
    site: str
    size: float  # how much harder it is there than at the other sites
    se: float


@dataclass(frozen=True, kw_only=True)
class Sites:
    rows: list[SiteRow]
    odd: list[OddQuestion]


def compare_sites(analysis: ClassAnalysis) -> Sites | None:
    """None unless there are two. It fits the answers anew, so it needs no recalibration."""
    sittings, bank = analysis.results.columns, analysis.bank
    if len(sittings.column("site").values) < 2:
        return None
    responses = by_site(analysis.answers.responses.only(analysis.telling), sittings)
    if responses.population is None:
        return None
    names = site_names(sittings)
    sizes = np.bincount(responses.population[analysis.results.analysed], minlength=len(names))
    model = own_model(bank)
    if model is Model.GUESSING and not analysis.allows_for_guessing:
        model = Model.RASCH
    try:
        found = equate(start_of(bank, model), responses, model)
    except UcatError:  # too few answers, or none to the questions in common
        rows = [SiteRow(name=name, sittings=int(n)) for name, n in zip(names, sizes, strict=True)]
        return Sites(rows=rows, odd=[])
    abilities = finite_or_none(to_units(found.means))
    errors, links = (finite_or_none(span_to_units(se)) for se in (found.mean_se, found.link_se))
    rows = [
        SiteRow(
            name=name,
            sittings=int(sizes[site]),
            ability=abilities[site],
            se=errors[site],
            link_questions=int(found.link_questions[site]),
            link_se=links[site],
        )
        for site, name in enumerate(names)
    ]
    odd = [
        OddQuestion(
            question=bank.questions[each.question],
            site=names[each.site],
            size=span_to_units(each.size),
            se=span_to_units(each.se),
        )
        for each in found.oddities
    ]
    return Sites(rows=rows, odd=odd)
