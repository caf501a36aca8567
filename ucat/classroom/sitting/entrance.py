"""Signing in to one test: whether it takes a code or a name, and whose that is."""

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student, code_key, labelled
from ucat.classroom.course.plan.plan import NamedTest, Plan
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.clock import Clock
from ucat.classroom.sitting.extra_time import UncheckedNames
from ucat.classroom.sitting.sign_in import WrongCodes, WrongCodesOnDisk
from ucat.errors import FaultyFile, UcatError
from ucat.text import MAX_NAME, name_key, one_line

_SHORTEST_NUMBER = 5  # characters of a student number that stands for a name
_SHORTEST_SCRIPTED = 3  # where no stray keys pile up in a box


class Entrance:
    def __init__(
        self,
        course: Course,
        settings: Settings,
        test: NamedTest | None,
        clock: Clock,
        unchecked_names: UncheckedNames,
    ) -> None:
        self._course, self._settings, self._test = course, settings, test
        self._unchecked_names = unchecked_names
        self._wrong_codes = WrongCodes(clock.seconds)
        self._wrong_codes_here = WrongCodesOnDisk(course, clock.now)

    def plan(self) -> Plan:
        """As it is now: the teacher may have added a student or granted a retake meanwhile."""
        try:
            return self._course.plan()
        except FaultyFile:
            if self._test:
                raise
            return Plan()  # the open test was given its settings, and needs nothing else

    @property
    def uses_codes(self) -> bool:
        return bool(self._settings.rules.codes and self._test and self._test.classes)

    @property
    def names(self) -> list[str]:
        """What a student picks from. Empty where they type a code, or any name."""
        return [] if self.uses_codes else list(self._listed())

    def warning(self) -> str:
        """Empty unless the test's classes have nobody in them, as in a site's new part."""
        if not self._test or not self._test.classes or self._listed():
            return ""
        classes = " or ".join(self._test.classes)
        return f"There is no student in {classes}, so nobody can sign in. Add the class."

    def sign_in(self, typed: str, device: str = "", *, scripted: bool = False) -> Student:
        """By a code or a name. Wrong codes slow only the `device` that they came from.

        With no `device`, that is this PC's terminal. A script can't be asked whether it meant a
        name: its first answer would be taken for the reply.
        """
        if self.uses_codes:
            return self.by_code(typed, device)
        return self.by_name(typed, scripted=scripted)

    def by_code(self, typed: str, device: str) -> Student:
        if not code_key(typed):
            raise UcatError("Type the code on your slip.")
        assert self._test
        plan = self.plan()
        student = plan.roster.by_code(typed)
        if student and student.class_name not in plan.test_named(self._test.name).classes:
            student = None
        wrong_codes = self._wrong_codes if device else self._wrong_codes_here
        return wrong_codes.attempt(device, student)

    def by_name(self, typed: str, *, scripted: bool = False) -> Student:
        name = one_line(typed)
        if not name:
            raise UcatError("Type your name first.")
        listed = {name_key(label): student for label, student in self._listed().items()}
        if student := listed.get(name_key(name)):
            return student
        if alike := [
            label for label, s in self._listed().items() if name_key(s.name) == name_key(name)
        ]:
            raise UcatError(f"Which are you: {' or '.join(alike)}?")
        if listed or (self._test and self._test.classes):
            raise UcatError("That name isn't on the class list. Check it, or ask your supervisor.")
        if len(name) > MAX_NAME:
            raise UcatError(f"A name has at most {MAX_NAME} characters.")
        # Or a student who goes on answering after the end begins a test as "5".
        is_number = any(map(str.isdecimal, name)) and not any(map(str.isalpha, name))
        if is_number and len(name) < (_SHORTEST_SCRIPTED if scripted else _SHORTEST_NUMBER):
            raise UcatError("That isn't a name. Type your name in letters.")
        if not scripted:
            self._unchecked_names.ask_if_alike(name, self.plan().roster)
        return Student(id="", name=name)

    def _listed(self) -> dict[str, Student]:
        if self._test and self._test.classes:
            plan = self.plan()
            return labelled(plan.students_of(plan.test_named(self._test.name)))
        return {name: Student(id="", name=name) for name in self._settings.people.class_list}
