"""Which site each sitting was given at."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ucat.files.history.columns import SittingColumns
from ucat.measurement.calibration.responses import Responses
from ucat.records import Sitting


def site_names(sittings: Sequence[Sitting]) -> list[str]:
    """With site-9 before site-10. Sittings of the whole bank count as a site with no name."""
    return sorted(
        SittingColumns.of(sittings).column("site").values, key=lambda name: (len(name), name)
    )


def by_site(responses: Responses, sittings: Sequence[Sitting]) -> Responses:
    """Each site's students as a population, numbered as in `site_names`.

    Taken for one population, their differences would partly go into their questions' difficulties.
    """
    columns = SittingColumns.of(sittings)
    number = {name: index for index, name in enumerate(site_names(columns))}
    if len(number) < 2:
        return responses
    population = columns.column("site").map(number.__getitem__).array(np.intp)
    return replace(responses, population=population)
