"""Dealing a bank into overlapping parts, one for each site (Linacre, 2000, section 4).

A question goes to two sites, which it then links, and which check each other for a leak. A passage
goes with all its questions. Each topic is dealt by itself, from easy to hard. Then cards of a topic
change places until each part's percent curve is the whole bank's.
"""

import math
from collections import defaultdict

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.measurement.models import Bools, Floats

Card = list[int]  # questions that stay together, by their positions in the bank

_SHARED_OF_TWO = 3  # with two sites, one card in this many goes to both
_REAL_TOPIC = 4  # questions a topic, on average. With fewer, topics are only labels.
_ABILITIES = 15  # points at which the curves are compared
_SWAPS_TRIED = 2000
_PARTNERS = 200  # cards that one may change places with, in one try
_PRETESTS = -2  # dealt as a topic, beside −1 for the questions with none


def deal(arrays: BankArrays, sites: int) -> Bools:
    """Questions × sites: who gets what. The same bank is always dealt in the same way."""
    by_topic = _cards_by_topic(arrays)
    cards = [card for topic in by_topic for card in topic]
    covering = len(arrays.topics) * _REAL_TOPIC <= len(arrays.scored)
    hands = _first_deal(by_topic, sites, covering=covering)
    _even_out(hands, _excess(arrays, cards), _exchangeable(by_topic))
    dealt = np.zeros((len(arrays), sites), dtype=bool)
    for card, hand in zip(cards, hands, strict=True):
        dealt[card] = hand
    return dealt


def percent_gap(arrays: BankArrays, dealt: Bools) -> float:
    """The most points by which a part's percent is off the whole bank's, at any ability."""
    points, top = _points(arrays)
    parts = (dealt.T @ points) / (dealt.T @ top)[:, None]
    return 100 * float(np.abs(parts - points.sum(axis=0) / top.sum()).max())


def _cards_by_topic(arrays: BankArrays) -> list[list[Card]]:
    """Long passages come first, while there are single questions left to make up for them."""
    cards: dict[tuple[bool, int], Card] = defaultdict(list)
    for index in [*arrays.scored.tolist(), *arrays.pretest.tolist()]:
        passage = int(arrays.passage[index])
        cards[(True, passage) if passage >= 0 else (False, index)].append(index)
    topic = arrays.topic.copy()
    topic[arrays.pretest] = _PRETESTS
    by_topic = defaultdict(list)
    for card in sorted(cards.values(), key=lambda card: (-len(card), arrays.items.b[card].mean())):
        by_topic[topic[card[0]]].append(card)
    return list(by_topic.values())


def _first_deal(by_topic: list[list[Card]], sites: int, *, covering: bool) -> Bools:
    """Cards × sites. With `covering`, a small topic's cards go to enough sites to reach all."""
    shared = np.zeros((sites, sites), dtype=int)  # questions; on the diagonal, all that a site has
    hands: list[Bools] = []
    for cards in by_topic:
        of_topic = np.zeros(sites, dtype=int)
        for card in cards:
            copies = 1 if sites == 2 and len(hands) % _SHARED_OF_TWO else 2
            if covering:
                copies = max(copies, math.ceil(sites / len(cards)))
            hand = np.zeros(sites, dtype=bool)
            for _ in range(copies):
                # The last key counts most: a site that lacks the card, then the topic, then a link.
                keys = (shared.diagonal(), shared[hand].sum(axis=0), of_topic, hand)
                hand[np.lexsort(keys)[0]] = True
            of_topic[hand] += len(card)
            shared[np.ix_(hand, hand)] += len(card)
            hands.append(hand)
    return np.array(hands)


def _points(arrays: BankArrays) -> tuple[Floats, Floats]:
    """Expected points as questions × abilities, and top scores. Both are 0 unless it is scored."""
    counts = np.zeros(len(arrays))
    counts[arrays.scored] = 1
    easiest, hardest = arrays.span
    abilities = np.linspace(easiest - 1, hardest + 1, _ABILITIES)
    expected = arrays.with_guessing.items.take(np.s_[:, None]).expected(abilities)
    return expected * counts[:, None], arrays.top * counts


def _excess(arrays: BankArrays, cards: list[Card]) -> Floats:
    """Cards × abilities: the points that each gives, over those of average questions."""
    points, top = _points(arrays)
    excess = points - np.outer(top, points.sum(axis=0) / top.sum())
    return np.array([excess[card].sum(axis=0) for card in cards])


def _exchangeable(by_topic: list[list[Card]]) -> list[list[int]]:
    """For each card, those of its topic and its size. Their swaps keep every count as it is."""
    groups: list[list[int]] = []
    for cards in by_topic:
        by_size = defaultdict(list)
        for card in cards:
            by_size[len(card)].append(len(groups))
            groups.append(by_size[len(card)])
    return groups


def _even_out(hands: Bools, excess: Floats, exchangeable: list[list[int]]) -> None:
    """Swap cards so as to lower |R|², where R = Hᵀ·E is each site's excess at each ability.

    A swap adds h·eᵀ to R, with h and e the differences between the two cards' hands and excesses.
    """
    rng, totals = np.random.default_rng(0), hands.T @ excess
    for card in rng.integers(len(hands), size=min(_SWAPS_TRIED, 10 * len(hands))).tolist():
        group = exchangeable[card]
        partners = [group[n] for n in rng.integers(len(group), size=_PARTNERS).tolist()]
        h, e = hands[partners].astype(float) - hands[card], excess[card] - excess[partners]
        change = 2 * ((h @ totals) * e).sum(axis=1) + (h**2).sum(axis=1) * (e**2).sum(axis=1)
        if change[best := int(change.argmin())] < -1e-9:
            totals += np.outer(h[best], e[best])
            hands[[card, partners[best]]] = hands[[partners[best], card]]
