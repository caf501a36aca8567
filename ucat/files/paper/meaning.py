"""What only the teacher may know of a sheet. Apart from the readers, which help needn't load."""

from enum import StrEnum


class CellMeaning(StrEnum):
    OPTIONS = "options"  # 2 is the second option
    TEXT = "text"  # 2 is the option that reads "2"
    SCORES = "scores"


class Blank(StrEnum):
    WRONG = "wrong"
    NOT_ASKED = "not-asked"


class Students(StrEnum):
    ROWS = "rows"
    COLUMNS = "columns"


class Holds(StrEnum):
    """What a column is."""

    NAME = "name"
    FIRST_NAME = "first-name"
    LAST_NAME = "last-name"
    ID = "id"
    EMAIL = "email"
    CLASS = "class"
    TIME = "time"
    TOTAL = "total"
    NOTHING = "nothing"
    # These belong to one question.
    ANSWER = "answer"
    POINTS = "points"
    KEY = "key"
