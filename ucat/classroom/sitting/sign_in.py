"""Who is at the keyboard: by a personal code, a name from a list, or any name."""

import hashlib
import json
import math
import os
import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from threading import Lock

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Roster, Student, code_from
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.history.events import Opened
from ucat.text import count, name_key

_FREE_TRIES = 3
# Short, as the next student may need this keyboard. One code among 300 still takes a month to hit.
_LONGEST_DELAY = 8
_FORGOTTEN_AFTER = 120  # seconds without a wrong try
_CHECK_YOUR_SLIP = "That code isn't right for this test. Check your slip, or ask for help."


@dataclass(frozen=True, kw_only=True)
class Sitter:
    """Someone who is about to sit, with all that their earlier sittings may be recorded under."""

    student: Student  # with no ID or class, if they gave only a name
    ids: frozenset[str]
    names: frozenset[str]

    @classmethod
    def of(cls, who: Student | str, roster: Roster) -> "Sitter":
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


class WrongCodesOnDisk(WrongCodes):
    """For a terminal, whose user can start ucat again. An account on one PC is one device."""

    def __init__(self, course: Course, now: Callable[[], datetime]) -> None:
        super().__init__(lambda: now().timestamp())
        self._course = course

    def check(self, device: str, *, right: bool, advice: str) -> None:
        history = self._course.history
        account = os.getlogin() if sys.platform == "win32" else os.getuid()
        here = hashlib.sha256(f"{platform.node()} {account}".encode()).hexdigest()[:16]
        path = history.folder / f"wrong-codes-{here}.cache"
        with disk.locked(disk.lock_of(path)):
            with suppress(FileNotFoundError, UcatError, ValueError, TypeError):
                stored = _Tries(**json.loads(storage.read_secret(path, history.keys)))
                # A later time is from before the PC's clock was put back.
                if stored.not_before <= self._clock() + _LONGEST_DELAY:
                    self._tries[device] = stored
                else:
                    self._tries.pop(device, None)
            before = self._tries.get(device)
            try:
                super().check(device, right=right, advice=advice)
            finally:
                if (tries := self._tries.get(device)) and tries != before:
                    storage.write(path, json.dumps(vars(tries)).encode(), history.keys)
