import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.adaptive.banks import arrays_of
from ucat.adaptive.selection import bits
from ucat.adaptive.selection.sorted_index import SortedIndex


@given(st.integers(1, 300), st.floats(0.001, 1), st.integers(0, 10**6))
def test_the_sorted_search_agrees_with_looking_at_every_question(size, density, seed):
    random = np.random.default_rng(seed)
    index = SortedIndex(arrays_of(random.normal(size=size).round(2)), "nearest", None)
    mask = random.random((30, size)) < density
    mask[np.arange(30), random.integers(size, size=30)] = True
    aim, skip = random.normal(0, 2, 30), random.integers(5, size=30)
    distance = np.where(mask, np.abs(index.location - aim[:, None]), np.inf)
    places = index.nearest(bits.pack(mask), aim, skip)
    places = index.break_ties(bits.pack(mask), places, random.random(30))
    wanted = np.sort(distance)[np.arange(30), np.minimum(skip, mask.sum(axis=1) - 1)]
    assert distance[np.arange(30), places].tolist() == wanted.tolist()
