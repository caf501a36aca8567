import numpy as np

from ucat.measurement.twins import Twins

STUDENTS = 400


def test_twins_have_given_the_same_answers_to_the_same_questions():
    random, twins = np.random.default_rng(1), Twins(STUDENTS, start_alike=True)
    sittings, groups_seen = [()] * STUDENTS, []
    for step in range(12):
        if not twins.are_many:
            break
        rows = np.flatnonzero(random.random(STUDENTS) < 0.97)
        asked, scores = step + (random.random(len(rows)) < 0.01), random.integers(2, size=len(rows))
        before = twins.group_of(np.arange(STUDENTS))
        former = twins.split(rows, asked=asked, scores=scores)
        for row, answer in zip(rows, zip(asked, scores, strict=True), strict=True):
            sittings[row] += (answer,)

        group = twins.group_of(np.arange(STUDENTS))
        assert (former[group] == before).all()
        assert len(set(zip(group, sittings, strict=True))) == twins.groups
        groups, picked, stand_in = twins.sample(rows)
        assert (groups[stand_in] == group[rows]).all()
        assert (group[rows[picked]] == groups).all()
        groups_seen.append(twins.groups)
    assert groups_seen[2] < 60
    assert groups_seen[-1] == STUDENTS
