"""Which site each sitting was given at."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ucat.measurement.calibration.responses import Responses
from ucat.records import Sitting


def site_names(sittings: Sequence[Sitting]) -> list[str]:
    """With site-9 before site-10. Sittings of the whole bank count as a site with no name."""
    return sorted({sitting.site for sitting in sittings}, key=lambda name: (len(name), name))


def by_site(responses: Responses, sittings: Sequence[Sitting]) -> Responses:
    """Each site's students as a population, numbered as in `site_names`.

    Taken for one population, their differences would partly go into their questions' difficulties.
    """
    number = {name: index for index, name in enumerate(site_names(sittings))}
    if len(number) < 2:
        return responses
    return replace(responses, population=np.array([number[each.site] for each in sittings]))
