"""`ucat add-class`, `roster`, `add-test` and `retake`."""

from ucat.classroom.course.outputs import check_targets
from ucat.classroom.course.plan import purposes, slips
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.plan.enrolling import enrol
from ucat.classroom.course.plan.plan import NamedTest, Purpose
from ucat.classroom.display.blocks import Column, TextTable, text_column
from ucat.classroom.simulation.lengths import length_in_words
from ucat.classroom.sitting import controls, own_priors
from ucat.classroom.sitting.watch import Watch
from ucat.cli import arguments
from ucat.cli.chosen import chosen_settings
from ucat.cli.common import check_overwrite, print_json, say, warn
from ucat.cli.layout import table
from ucat.cli.opening import open_course
from ucat.cli.options import DesignOptions
from ucat.errors import UcatError, UsageError
from ucat.files.tables.class_list import read_class_list
from ucat.text import count, name_key

_ROSTER: list[Column[Student]] = [
    text_column("Code", lambda student: student.code),
    text_column("Class", lambda student: student.class_name),
    text_column("Name", lambda student: student.name),
    text_column("ID", lambda student: student.id),
    text_column("Email", lambda student: student.email),
]


def add_class(given: arguments.AddClass) -> None:
    course = open_course(given.bank, None, writing=True)
    listed = read_class_list(given.roster, given.keep or ())
    say("\n".join(enrol(course, given.name, listed).lines()))


def roster(given: arguments.Roster) -> None:
    course = open_course(given.bank, None)
    found = slips.with_codes_saved(course).roster
    students = found.in_classes(
        [found.class_named(given.class_name)] if given.class_name else found.classes
    )
    if given.slips:
        check_targets(course, [given.slips])
        check_overwrite(given.slips, force=given.force)
        slips.write_slips(given.slips, course.title, students)
        warn(f"{given.slips} has {count(len(students), 'slip')}. {slips.WARNING}")
    rows = [
        {"id": each.id, "name": each.name, "email": each.email, "class": each.class_name}
        | {"code": each.code}
        for each in students
    ]
    if given.as_json:
        print_json({"students": rows})
    elif not students:
        say("This bank has no classes. Make one with `ucat add-class`.")
    elif not given.slips:
        say("\n".join(table(TextTable(_ROSTER, students), None)))


def add_test(given: arguments.AddTest, options: DesignOptions) -> None:
    if given.purpose.lower() not in list(Purpose):
        raise UsageError(f"'{given.purpose}' is no purpose. Use {', '.join(Purpose)}.")
    purpose = Purpose(given.purpose.lower())
    course = open_course(given.bank, None, writing=True)
    course.require_questions()
    settings = chosen_settings(options, course, purposes.settings_for(purpose, course.bank))
    settings = settings.override(time_limit=given.time_limit, attempts=given.attempts)
    own_priors.require_column(settings.design, course.plan().roster)
    length = length_in_words(course, settings, NamedTest(name=given.name, purpose=purpose))
    test = purposes.add_test(course, given.name, purpose, given.classes or [], settings)
    who = ", ".join(test.classes) or "anyone"
    say(f"{test.name}: {purposes.WORDS[purpose].label.lower()} for {who}, {length}.")
    if test.uses_codes:
        say("Students sign in with a code. `ucat roster BANK --slips FILE` writes them to print.")


def retake(given: arguments.Retake) -> None:
    course = open_course(given.bank, given.history, writing=True)
    test, key = course.plan().test_named(given.test), name_key(given.student)
    places = Watch(course, test.name).look()
    found = [place for place in places if name_key(place.student.id) == key]
    found = found or [place for place in places if name_key(place.student.name) == key]
    if not found:
        raise UcatError(f"'{given.student}' isn't among the students of {test.name}.")
    if len(found) > 1:
        ids = " or ".join(place.student.id for place in found)
        raise UcatError(f"Several students are named {given.student}. Give the ID: {ids}.")
    controls.grant_retake(course, test.name, found[0])
    say(f"{found[0].label} may take {test.name} once more.")
