"""Content balancing: the topics that a sitting must cover, and an order that keeps shares."""

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.lengths import longest
from ucat.measurement.models import Bools, Floats, Ints
from ucat.text import name_key

_ROUNDING = 1e-6
_LOOK_AHEAD = 200  # questions


class TopicPlan:
    """Each topic with a share is a group; all other questions make up the last group.

    `group_of` and `required` are indexed by topic. Their last entries serve the questions that
    have no topic, whose index is −1. `sizes` and `shares` are indexed by group.
    """

    def __init__(self, arrays: BankArrays, design: Design) -> None:
        number = {name_key(topic): group for group, topic in enumerate(design.shares)}
        others = len(number)
        groups = [number.get(name_key(topic), others) for topic in arrays.topics]
        self.group_of: Ints = np.array([*groups, others])
        self.sizes = np.bincount(self.group_of[arrays.topic[arrays.scored]], minlength=others + 1)
        self.shares = _shares(list(design.shares.values()), has_others=self.sizes[-1] > 0)
        self.required: Bools = (self.shares[self.group_of] > 0) & design.cover_topics
        self.required[-1] = False
        self.order: Ints | None = None  # the group of each scored question in turn
        if design.shares:
            topics_owed = np.bincount(self.group_of[self.required], minlength=others + 1)
            self.order = _schedule(self.shares, topics_owed, length=longest(design, arrays))

    @staticmethod
    def of(arrays: BankArrays, design: Design) -> "TopicPlan":
        shares = tuple(design.shares.items())
        name = ("topics", shares, design.cover_topics, longest(design, arrays))
        return arrays.table(name, lambda: TopicPlan(arrays, design))

    def shortages(self) -> dict[int, int]:
        """The groups that run out, each with the number of questions asked before it does."""
        if self.order is None:
            return {}
        shortages = {}
        for group, size in enumerate(self.sizes):
            turns = np.flatnonzero(self.order == group)
            if len(turns) > size:
                shortages[group] = int(turns[size])
        return shortages


def _shares(percents: list[float], *, has_others: bool) -> Floats:
    """The groups' shares, which add up to 1. The last group takes what the others leave."""
    rest = 100 - sum(percents)
    # Three shares of 33% leave nothing to speak of, if no other question could take it.
    if rest <= 0.01 or (rest <= 1 and not has_others):
        rest = 0
    weights = np.array([*percents, rest])
    shares: Floats = weights / weights.sum()
    return shares


def _schedule(shares: Floats, topics_owed: Ints, length: int) -> Ints:
    """Groups in an order that keeps each within one question of its share, at every length.

    Balinski and Young's quota method: question n goes to a group whose count is under n × share,
    and of those to the one that is due soonest, at (count + 1)/share. We let a group that still
    owes a topic its first question jump the queue when there is time.
    """
    counts = np.zeros(len(shares))
    order = np.zeros(length, dtype=np.intp)
    for step in range(length):
        under_quota = counts < shares * (step + 1) - _ROUNDING
        due = np.where(under_quota, (counts + 1) / np.maximum(shares, _ROUNDING), np.inf)
        group = int(due.argmin())
        due_if_owing = np.where(counts < topics_owed, due, np.inf)
        owing = int(due_if_owing.argmin())
        if np.isfinite(due_if_owing[owing]) and _others_can_wait(shares, counts, step, owing):
            group = owing
        order[step] = group
        counts[group] += 1
    return order


def _others_can_wait(shares: Floats, counts: Floats, step: int, group: int) -> bool:
    """Whether every group can still reach ⌊n × share⌋ at each later length n, if this goes next."""
    ahead = np.arange(_LOOK_AHEAD)
    needed = np.floor(shares * (step + 1 + ahead[:, None]) + _ROUNDING) - counts
    needed[:, group] -= 1
    return bool((np.maximum(needed, 0).sum(axis=1) <= ahead).all())
