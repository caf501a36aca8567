"""What the teacher does from the room. Each reaches a sitting wherever it is live."""

from collections.abc import Callable
from dataclasses import replace

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import Plan, retake_key
from ucat.classroom.sitting import orders, unfinished
from ucat.classroom.sitting.elsewhere import Elsewhere
from ucat.classroom.sitting.orders import Orders
from ucat.classroom.sitting.sign_in import Sitter
from ucat.classroom.sitting.watch import Place, seconds_allowed
from ucat.errors import UcatError
from ucat.files.history.index import read_index
from ucat.files.history.journal import Journal


class JustEnded(UcatError):
    def __init__(self) -> None:
        super().__init__("This sitting has just ended.")


def pause(course: Course, sitting: str) -> None:
    _order(course, sitting, lambda given, _: replace(given, paused=True))


def resume(course: Course, sitting: str) -> None:
    """It also lets go on a student who was held for careless answers."""
    _order(course, sitting, lambda given, _: replace(given, paused=False))


def end(course: Course, sitting: str) -> None:
    _order(course, sitting, lambda given, _: replace(given, end=True))


def add_time(course: Course, sitting: str, minutes: float) -> None:
    def longer(given: Orders, allowed: float | None) -> Orders:
        if allowed is None:
            raise UcatError("This sitting has no time limit.")
        so_far = max(allowed, given.seconds_allowed or 0)
        return replace(given, seconds_allowed=so_far + minutes * 60)

    _order(course, sitting, longer)


def _order(course: Course, sitting: str, change: Callable[[Orders, float | None], Orders]) -> None:
    """`change` gets the orders that still wait, and the seconds that the sitting is allowed."""
    history = course.history
    with orders.locked(history):
        entries = Journal(history, sitting).read()
        if not entries:
            raise JustEnded
        given = orders.waiting_for(history, sitting) or Orders(sitting=sitting, after=0)
        given = change(replace(given, after=entries[-1].number), seconds_allowed(entries))
        orders.leave(history, given)
    unfinished.obey_if_idle(course, sitting)


def grant_retake(course: Course, test_name: str, place: Place) -> None:
    """One more attempt than they have had. Granting it twice gives no third."""

    def change(plan: Plan) -> Plan:
        test = plan.test_named(test_name)
        key = retake_key(place.student)
        had = place.attempts + _attempts_elsewhere(
            course, test.name, Sitter.of(place.student, plan.roster)
        )
        needed = had + 1 - (test.settings.rules.attempts or had + 1)
        ids = (key, *place.student.earlier_ids)
        retakes = {who: number for who, number in test.retakes.items() if who not in ids}
        if needed > 0:
            retakes[key] = needed
        return plan.with_test(replace(test, retakes=retakes))

    course.change_plan(change)


def _attempts_elsewhere(course: Course, test_name: str, sitter: Sitter) -> int:
    """In other histories, and not merged into this one."""
    found = Elsewhere(course).attempts(sitter, test_name)
    if found:
        here = read_index(course.history).sat_by(ids=sitter.ids, names=sitter.names)
        found -= here.sittings_of(test_name)
    return len(found)
