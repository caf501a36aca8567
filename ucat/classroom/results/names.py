"""How the sittings in a list are named, so that namesakes can be told apart."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Roster, labelled
from ucat.classroom.display.result import name_of
from ucat.errors import FaultyFile
from ucat.files.history.labels import SittingLabel
from ucat.records import Sitting
from ucat.text import name_key


def shown_names(roster: Roster, sittings: Sequence[Sitting]) -> list[str]:
    """One for each sitting. Only a namesake's has more than the name that the sitting has."""
    labels = {s.id: label for label, s in labelled(roster.students).items() if label != s.name}
    at_several_sites = _at_several_sites(sittings)
    owner = cache(roster.owner)  # a student has many sittings

    def shown(sitting: Sitting) -> str:
        if student := owner(identifier=sitting.student_id, name=sitting.name):
            return labels.get(student.id, name_of(sitting))
        return name_and_site(sitting) if sitting.name in at_several_sites else name_of(sitting)

    return list(map(shown, sittings))


def shown_names_in(course: Course, sittings: Sequence[Sitting]) -> list[str]:
    """For a list of changes, which a fault in the settings file mustn't hold up."""
    try:
        roster = course.plan().roster
    except FaultyFile:
        roster = Roster()
    return shown_names(roster, sittings)


def name_and_site(sitting: Sitting | SittingLabel) -> str:
    """One name at two sites is two people."""
    return f"{sitting.name}, {sitting.site}" if sitting.name and sitting.site else sitting.name


def _at_several_sites(sittings: Sequence[Sitting]) -> set[str]:
    """Those names, in each of their spellings."""
    pairs = {(sitting.name, sitting.site) for sitting in sittings if sitting.name}
    sites = defaultdict(set)
    for name, site in pairs:
        sites[name_key(name)].add(site)
    return {name for name, _ in pairs if len(sites[name_key(name)]) > 1}
