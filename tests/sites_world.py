"""Sites of the classroom world, from the split to the report."""

from collections import Counter
from dataclasses import replace

import numpy as np

from tests.recalibrated_world import sittings_of
from tests.world import abilities

MEANS = (90, 100, 110)
KNOW_THE_LEAK = 0.8  # the share of a site's students


def site_scores(world, mean, students, rng, leaked=None):
    """True abilities, and students × all questions. `leaked` is a question's number."""
    truth = abilities(students, rng, mean)
    scores = world.scores(truth, rng)
    if leaked:
        scores[rng.random(students) < KNOW_THE_LEAK, leaked - 1] = 1
    return truth, scores


def sittings_at(part, scores, rng):
    own = scores[:, [question.id - 1 for question in part]]
    return [replace(sitting, site=part.site) for sitting in sittings_of(part, own, rng)]


def worth_leaking(world, part, mean, rng):
    """Of the questions that a third of the site's students are asked, the hardest."""
    _, scores = site_scores(world, mean, 150, rng)
    asked = Counter(a.id for sitting in sittings_at(part, scores, rng) for a in sitting.answers)
    return max((n for n in asked if asked[n] >= 50), key=lambda n: world.even[n - 1])


def worst_difference(found, true):
    """The largest error in the difference between any two sites."""
    return float(np.ptp(np.array(found) - np.array(true)))
