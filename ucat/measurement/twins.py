"""An index of students whose sittings have been the same so far, so that work is done once for all.

Unless a design chooses at random, n right-or-wrong answers lead to at most 2ⁿ different sittings.
So among thousands of students, nearly everyone has a twin for the first ten questions.
"""

from typing import NamedTuple

import numpy as np

from ucat.measurement.models import Floats, Ints, slice_if_all

_FEWEST_STUDENTS = 64
_MOST_GROUPS = 0.7  # for each student: past this, keeping track costs more than it saves


class Sample(NamedTuple):
    """One student from each group that some students are in."""

    groups: Ints  # ascending
    picked: Ints | slice  # each group's student, as an index among those students
    stand_in: Ints | slice  # for each of those students, their group's index in `groups`


class Twins:
    """Students in numbered groups. Once few have a twin, each has a group with their own number."""

    def __init__(self, students: int, *, start_alike: bool = False) -> None:
        self.students = students
        self._group: Ints | None = None
        self.groups = students
        if start_alike and students >= _FEWEST_STUDENTS:
            self._group, self.groups = np.zeros(students, dtype=np.intp), 1
        self._member = np.zeros(1, dtype=np.intp)  # a student in each group

    @property
    def are_many(self) -> bool:
        return self._group is not None

    def group_of(self, rows: Ints) -> Ints:
        return rows if self._group is None else self._group.take(rows)

    def spread(self, by_group: Floats) -> Floats:
        """An entry a student, from an entry a group. It may be no copy."""
        return by_group if self._group is None else by_group.take(self._group)

    def sample(self, rows: Ints) -> Sample:
        if self._group is None:
            return Sample(groups=rows, picked=slice(None), stand_in=slice(None))
        if len(rows) == self.students:
            return Sample(groups=np.arange(self.groups), picked=self._member, stand_in=self._group)
        group = self._group.take(rows)
        groups, picked, number = _in_use(group, self.groups)
        return Sample(groups=groups, picked=picked, stand_in=number.take(group))

    def split(self, rows: Ints, *, asked: Ints, scores: Ints) -> Ints:
        """Part those who now differ. Returns the group that each new group comes from.

        The students at `rows` have each given one more answer. `asked` numbers what they were
        asked.
        """
        before = self._group
        assert before is not None, "every student is on their own already"
        these = slice_if_all(rows, self.students)
        outcomes = int(scores.max()) + 2  # each score, and no answer
        kind = before * outcomes
        kind[these] += scores + 1
        kinds = self.groups * outcomes
        # Those who were asked something else than their group go their own ways.
        usual = np.empty(self.groups, dtype=asked.dtype)
        usual[before[these]] = asked
        strays = rows[asked != usual.take(before[these])]
        kind[strays] = kinds + np.arange(len(strays))

        _, self._member, number = _in_use(kind, kinds + len(strays))
        if len(self._member) > _MOST_GROUPS * self.students:
            self._group, self.groups = None, self.students
            return before
        self._group, self.groups = number.take(kind), len(self._member)
        return before.take(self._member)


def _in_use(labels: Ints, limit: int) -> tuple[Ints, Ints, Ints]:
    """The labels that occur, an index in `labels` for each, and each label's rank among them.

    As `np.unique` would give, but with no sort, since all are below the limit.
    """
    index = np.full(limit, -1)
    index[labels] = np.arange(len(labels))
    used = np.flatnonzero(index >= 0)
    found = index.take(used)
    index[used] = np.arange(len(used))
    return used, found, index
