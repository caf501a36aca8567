"""Which questions a front end can put before a student. The others are held back."""

from collections.abc import Set
from enum import Enum, auto

from ucat.classroom.course.course import Course
from ucat.records import Picture, Question, QuestionId
from ucat.text import count


class Shows(Enum):
    PICTURES = auto()  # a browser, or a terminal with graphics
    DESCRIPTIONS = auto()  # line mode, which reads out a picture's description
    TEXT = auto()  # any other terminal


def held_back(course: Course, shows: Shows, *, quick: bool = False) -> frozenset[QuestionId]:
    """Those with a picture that can't be shown, or that the bank has lost.

    A `quick` look, for the first screen, doesn't open the file of pictures.
    """

    def is_shown(picture: Picture) -> bool:
        if shows is Shows.PICTURES:
            return course.pictures.path.exists() if quick else course.pictures.has(picture)
        return shows is Shows.DESCRIPTIONS and bool(picture.description)

    return frozenset(q.id for q in _with_pictures(course) if not all(map(is_shown, q.pictures)))


def _with_pictures(course: Course) -> list[Question]:
    return [q for q in course.bank.questions if (q.picture or q.passage) and q.in_use]


def warning(
    course: Course, shows: Shows, *, quick: bool = False, unasked: Set[QuestionId] = frozenset()
) -> str:
    """For the teacher, before the test. Empty if nothing is held back that it might have asked."""
    held = held_back(course, shows, quick=quick) - unasked
    if not held:
        return ""
    why = {
        Shows.PICTURES: f"their pictures are missing from {course.pictures.path.name}. "
        "Add them again in the editor",
        Shows.DESCRIPTIONS: "line mode can't show pictures, and theirs have no description. "
        "Add descriptions in the editor",
        Shows.TEXT: "this terminal can't show pictures clearly. Windows Terminal, iTerm2, kitty "
        "and other terminals with graphics can",
    }
    if shows is Shows.TEXT and not course.pictures.path.exists():
        shows = Shows.PICTURES  # no other terminal would help
    return f"{count(len(held), 'question')} won't be asked: {why[shows]}."
