"""The calibration methods' names, apart so that the command line has them without numpy."""

from enum import StrEnum


class Method(StrEnum):
    MARGINAL = "marginal"
    JMLE = "jmle"
