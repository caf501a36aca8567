"""How well each sitting fits, and what about it is worth a teacher's look."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ucat.classroom.reports.statistics.analysis import ClassAnalysis
from ucat.classroom.sitting.interruptions import in_brief
from ucat.classroom.sitting.off_test import signs_among
from ucat.measurement.models import Bools, Floats
from ucat.records import Ended
from ucat.text import count

_ERRATIC, _ERRATIC_T = 1.3, 2.58  # of infit: one careless slip is enough to swell outfit


@dataclass(frozen=True, kw_only=True)
class Conduct:
    """The arrays have an entry a sitting, which is NaN where it can't be told."""

    infit: Floats
    outfit: Floats
    cusum: Floats
    flags: dict[int, dict[str, str]]  # by index, in order: each kind, in plain words


def conduct_of(analysis: ClassAnalysis, doubted: Bools) -> Conduct:
    """`doubted` marks the questions whose key looks wrong, which are held against nobody."""
    sittings = analysis.standing
    flags: dict[int, dict[str, str]] = defaultdict(dict)
    # A paper doesn't record the order in which it was answered.
    ordered = sittings.column("ended").where(lambda ended: ended is not Ended.PAPER)
    for index, signs in signs_among(sittings, analysis.bank).items():
        if ordered[index]:
            flags[index]["off-test"] = ", and ".join(signs)
    breaks = sittings.tuples("interruptions")
    for index in np.flatnonzero(breaks.lengths).tolist():
        if said := in_brief(breaks[index]):
            flags[index]["interrupted"] = said

    residuals, sitting, question = analysis.residuals
    if doubted.any():
        trusted = ~doubted[question]
        residuals, sitting = residuals.only(trusted), sitting[trusted]
    fit = residuals.mean_squares(sitting, len(sittings))
    cusum = residuals.cusum(sitting, len(sittings))
    for index in np.flatnonzero((fit.infit > _ERRATIC) & (fit.infit_t > _ERRATIC_T)).tolist():
        flags[index]["misfit"] = "got hard questions right but easy ones wrong"
    for index in np.flatnonzero(cusum.alarm & ordered).tolist():
        change = "worse" if cusum.fell[index] else "better"
        after = count(int(cusum.change_point[index]), "answer")
        flags[index]["cusum"] = f"did much {change} after about {after}"
    return Conduct(
        infit=fit.infit,
        outfit=fit.outfit,
        cusum=np.where(ordered & np.isfinite(fit.infit), cusum.size, np.nan),
        flags=dict(sorted(flags.items())),
    )
