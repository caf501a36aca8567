"""How the sittings in a list are named, so that namesakes can be told apart."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Roster, labelled
from ucat.classroom.display.result import NO_NAME
from ucat.errors import FaultyFile
from ucat.files.history.coded import Coded
from ucat.files.history.columns import SittingColumns
from ucat.files.history.combining import replaced, together
from ucat.files.history.labels import SittingLabel
from ucat.records import Sitting
from ucat.text import name_key


class Who(NamedTuple):
    """What a sitting records of its student."""

    name: str
    student_id: str
    class_name: str
    site: str


def who_sat(sittings: SittingColumns) -> Coded[Who]:
    found = together(*map(sittings.column, Who._fields))
    return Coded(list(map(Who._make, found.values)), found.codes)


def shown_names(roster: Roster, sittings: SittingColumns) -> Coded[str]:
    """Only a namesake's has more than the name that the sitting has."""
    labels = {s.id: label for label, s in labelled(roster.students).items() if label != s.name}
    at_several_sites = _at_several_sites(sittings)
    if not labels and not at_several_sites:
        names = sittings.column("name")
        return replaced(names, ~names.where(bool), NO_NAME)

    def shown(who: Who) -> str:
        if student := roster.owner(identifier=who.student_id, name=who.name):
            return labels.get(student.id, who.name or NO_NAME)
        return name_and_site(who) if who.name in at_several_sites else who.name or NO_NAME

    return who_sat(sittings).map(shown)


def shown_names_in(course: Course, sittings: Sequence[Sitting]) -> list[str]:
    """For a list of changes, which a fault in the settings file mustn't hold up."""
    try:
        roster = course.plan().roster
    except FaultyFile:
        roster = Roster()
    return shown_names(roster, SittingColumns.of(sittings)).tolist()


def name_and_site(sitting: Sitting | SittingLabel | Who) -> str:
    """One name at two sites is two people."""
    return f"{sitting.name}, {sitting.site}" if sitting.name and sitting.site else sitting.name


def _at_several_sites(sittings: SittingColumns) -> set[str]:
    """Those names, in each of their spellings."""
    if len(sittings.column("site").values) < 2:
        return set()
    pairs = {(who.name, who.site) for who in who_sat(sittings).values if who.name}
    sites = defaultdict(set)
    for name, site in pairs:
        sites[name_key(name)].add(site)
    return {name for name, _ in pairs if len(sites[name_key(name)]) > 1}
