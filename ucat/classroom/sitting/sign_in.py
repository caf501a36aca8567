"""Who is at the keyboard: by a personal code, a name from a list, or any name."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Lock

from ucat.classroom.course.classes import Roster, Student, code_from
from ucat.errors import UcatError
from ucat.files.history.events import Opened
from ucat.text import count, name_key

_FREE_TRIES = 3
# Short, as the next student may need this keyboard. One code among 300 still takes a month to hit.
_LONGEST_DELAY = 8
_FORGOTTEN_AFTER = 120  # seconds without a wrong try
_CHECK_YOUR_SLIP = "That code isn't right for this test. Check your slip, or ask for help."


@dataclass(frozen=True, kw_only=True)
class Person:
    """Someone who is about to sit, with all that their earlier sittings may be recorded under."""

    student: Student  # with no ID or class, if they gave only a name
    ids: frozenset[str]
    names: frozenset[str]

    @classmethod
    def of(cls, who: Student | str, roster: Roster) -> "Person":
        student = Student(id="", name=who) if isinstance(who, str) else who
        known = roster.owner(identifier=student.id, name=student.name) or student
        names = [
            name
            for name in (known.name, *known.earlier_names)
            if roster.owner(identifier="", name=name) is known
        ]
        if student.id:
            student = known
        else:
            names.append(student.name)
            student = replace(student, accommodations=known.accommodations)
        ids = filter(None, [known.id, *known.earlier_ids])
        return cls(
            student=student,
            ids=frozenset(map(name_key, ids)),
            names=frozenset(map(name_key, names)),
        )

    def sat(self, student_id: str, name: str) -> bool:
        return name_key(student_id) in self.ids if student_id else name_key(name) in self.names


def moving_code(opened: Opened) -> str:
    """What someone who gave only a name types to carry on in another browser."""
    return code_from(f"{opened.sitting} {opened.seed} {opened.device}")


class TooSoon(UcatError):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        super().__init__(f"Wait {count(math.ceil(seconds), 'second')} before the next try.")


@dataclass(frozen=True, kw_only=True)
class _Tries:
    wrong: int
    not_before: float


class WrongCodes:
    """Slows each device by its own wrong codes, so that nobody can lock another device out.

    A right code doesn't clear the count, or a student's own would let them guess on at speed.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._tries: dict[str, _Tries] = {}
        self._lock = Lock()

    def attempt(self, device: str, found: Student | None) -> Student:
        """`found` is whose code was typed."""
        self.check(device, right=found is not None, advice=_CHECK_YOUR_SLIP)
        assert found
        return found

    def check(self, device: str, *, right: bool, advice: str) -> None:
        """While the device must wait, whether it was right isn't given away."""
        with self._lock:
            now = self._clock()
            self._tries = {
                each: tries
                for each, tries in self._tries.items()
                if now < tries.not_before + _FORGOTTEN_AFTER
            }
            tries = self._tries.get(device, _Tries(wrong=0, not_before=now))
            if now < tries.not_before:
                raise TooSoon(tries.not_before - now)
            if right:
                return
            wrong = tries.wrong + 1
            delay = 0 if wrong < _FREE_TRIES else min(wrong - _FREE_TRIES + 1, _LONGEST_DELAY)
            self._tries[device] = _Tries(wrong=wrong, not_before=now + delay)
        raise UcatError(advice)
