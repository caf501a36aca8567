"""The names of a calibration's choices, apart so that the command line has them without numpy."""

from enum import StrEnum


class Method(StrEnum):
    MARGINAL = "marginal"
    JMLE = "jmle"


class Model(StrEnum):
    """What is estimated beside each question's difficulty and steps."""

    GUESSING = "guessing"  # one share of 1/options, as the floor of the whole bank
    RASCH = "rasch"  # nothing
    TWO_PL = "2pl"  # each question's slope
    THREE_PL = "3pl"  # its slope and its floor
    ABILITY_GUESSING = "1pl-ag"  # its floor, and one weight of ability in guessing

    @property
    def has_slopes(self) -> bool:
        return self in (Model.TWO_PL, Model.THREE_PL)

    @property
    def has_own_floors(self) -> bool:
        return self in (Model.THREE_PL, Model.ABILITY_GUESSING)

    @property
    def has_floors(self) -> bool:
        return self is Model.GUESSING or self.has_own_floors

    @property
    def is_rich(self) -> bool:
        """Whether a question has more to it than a difficulty."""
        return self.has_slopes or self.has_own_floors


class Hold(StrEnum):
    """What stays where it is, since answers alone don't fix the scale's origin."""

    STUDENTS = "students"
    QUESTIONS = "questions"
