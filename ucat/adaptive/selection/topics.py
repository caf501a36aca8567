"""Which topics a sitting must cover, and the order that keeps them to their shares."""

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.lengths import longest
from ucat.measurement.models import Bools, Floats, Ints
from ucat.text import name_key

_SLACK = 1e-6
_LOOK_AHEAD = 200


class TopicPlan:
    """Each topic with a share is a group; all other questions make up the last group."""

    def __init__(self, pool: BankArrays, design: Design) -> None:
        number = {name_key(topic): index for index, topic in enumerate(design.shares)}
        others = len(number)
        # The last entry serves questions with no topic, whose index is −1.
        self.group_of: Ints = np.array(
            [*(number.get(name_key(t), others) for t in pool.topics), others]
        )
        percents = list(design.shares.values())
        rest = 100 - sum(percents)
        self.sizes = np.bincount(self.group_of[pool.topic[pool.scored]], minlength=others + 1)
        # Three shares of 33% leave nothing to speak of.
        shares = np.array([*percents, rest if rest > 0.01 and (rest > 1 or self.sizes[-1]) else 0])
        self.shares: Floats = shares / shares.sum()
        self.required: Bools = (self.shares[self.group_of] > 0) & design.cover_topics
        self.required[-1] = False
        self.longest = longest(design, pool)
        self.order: Ints | None = None  # the group of each scored question in turn
        if design.shares:
            owed = np.bincount(self.group_of[self.required], minlength=others + 1)
            self.order = _schedule(self.shares, owed, self.longest)

    @staticmethod
    def of(pool: BankArrays, design: Design) -> "TopicPlan":
        key = ("topics", tuple(design.shares.items()), design.cover_topics, longest(design, pool))
        return pool.table(key, lambda: TopicPlan(pool, design))

    def shortages(self) -> dict[int, int]:
        """The groups that run out, each with the number of questions asked before it does."""
        if self.order is None:
            return {}
        turns = [np.flatnonzero(self.order == group) for group in range(len(self.sizes))]
        return {
            group: int(turns[group][size])
            for group, size in enumerate(self.sizes)
            if len(turns[group]) > size
        }


def _schedule(shares: Floats, owed: Ints, length: int) -> Ints:
    """Groups in an order that keeps each within one question of its share, at every length.

    The group whose next question is due soonest goes first, as in Balinski and Young's quota
    method. One that still owes a topic its first question jumps the queue when there is time.
    """
    counts, order = np.zeros(len(shares)), np.zeros(length, dtype=np.intp)
    for step in range(length):
        ready = counts < shares * (step + 1) - _SLACK
        due = np.where(ready, (counts + 1) / np.maximum(shares, _SLACK), np.inf)
        eager = np.where(counts < owed, due, np.inf)
        group = due.argmin()
        if np.isfinite(eager.min()) and _can_wait(shares, counts, step, int(eager.argmin())):
            group = eager.argmin()
        order[step] = group
        counts[group] += 1
    return order


def _can_wait(shares: Floats, counts: Floats, step: int, group: int) -> bool:
    """Whether the other groups still meet their shares if this one goes next."""
    ahead = np.arange(_LOOK_AHEAD)
    needed = np.floor(shares * (step + 1 + ahead[:, None]) + _SLACK) - counts
    needed[:, group] -= 1
    return bool((np.maximum(needed, 0).sum(axis=1) <= ahead).all())
