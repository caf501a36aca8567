"""What comes before a test is given, on this PC or on the class's own devices."""

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import NamedTest
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import Shows
from ucat.tui.widgets.page import Page


async def ready_room(
    page: Page,
    course: Course,
    test: NamedTest | None,
    *,
    settings: Settings | None,
    seed: int | None,
    shows: Shows,
) -> Room | None:
    """None if the teacher would rather not go on. `settings` take the place of the test's own."""
    chosen = settings or (test or course.plan()).settings
    room = await page.wait_for(
        "Getting ready", lambda _: Room(course, chosen, seed, shows=shows, test=test)
    )
    for warning in room.warnings():
        if not await page.confirm(warning.title, warning.text, "Go on"):
            return None
    return room
