"""The classroom world: students who guess, on questions whose difficulties a teacher guessed.

It imports nothing from ucat, so it can't share a mistake with it. Figures are in units.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class World:
    options: int
    floor: float
    even: np.ndarray  # where each question is an even chance; with two options, 3 in 4
    slopes: np.ndarray
    typed: np.ndarray  # what the teacher wrote

    @classmethod
    def drawn(cls, seed, *, options=4, guessing=1.0, flat=False, size=60, slope_sd=0.3):
        """`guessing` is the floor as a share of 1/options. A `flat` bank is all typed 100."""
        rng = np.random.default_rng([seed, 12])
        even = rng.normal(100, 12, size)
        typed = np.rint(even + rng.normal(0, 6, size))
        return cls(
            options=options,
            floor=guessing / options,
            even=even,
            slopes=rng.lognormal(0, slope_sd, size),
            typed=np.full(size, 100.0) if flat else typed,
        )

    def chances(self, abilities):
        """Students × questions: the chance of a right answer."""
        logits = self.slopes * (np.asarray(abilities, dtype=float)[:, None] - self.even) / 10
        if self.options > 2:
            logits += np.log(1 - 2 * self.floor)
        return self.floor + (1 - self.floor) / (1 + np.exp(-logits))

    def percents(self, abilities):
        return 100 * self.chances(abilities).mean(axis=1)

    def scores(self, abilities, rng):
        """Students × questions: 1 where that student would be right."""
        chances = self.chances(abilities)
        return (rng.random(chances.shape) < chances).astype(np.int8)

    def blind_scores(self, students, rng):
        """The same for students who read nothing."""
        return (rng.integers(self.options, size=(students, len(self.even))) == 0).astype(np.int8)

    def bank_text(self):
        """The teacher's file. Questions are numbered from 1, and every key is option 1."""
        blocks = []
        for number, typed in enumerate(self.typed, 1):
            options = "".join(f"Option {n + 1} of {number}\n" for n in range(self.options))
            blocks.append(f"{number}\nQuestion {number}?\n{options}1\n{typed:.0f}\n")
        return "\n".join(blocks)


def abilities(students, rng, mean=100, sd=10):
    return rng.normal(mean, sd, students)


WORLDS = {
    "5 options, nobody guesses": {"options": 5, "guessing": 0},
    "5 options": {"options": 5},
    "4 options": {"options": 4},
    "4 options, all typed 100": {"options": 4, "flat": True},
    "True or false": {"options": 2},
}
