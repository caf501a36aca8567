"""Showing the supervisor what is amiss with a bank's files, and the ways on."""

from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.protection.findings import Amiss, Finding
from ucat.progress import Cancelled
from ucat.tui.widgets.page import Page

_HEADINGS = {
    Amiss.CHANGED: "The files aren't as ucat left them",
    Amiss.JOURNAL: "An unfinished test has been damaged",
    Amiss.READABLE: "A readable file is among the encrypted ones",
    Amiss.RENAMED: "Was this bank renamed?",
    Amiss.REPLACED: "Is this the same bank?",
}
_LATER = "Decide later"
_GO_ON = "Go on with what is there, and keep this on record"


async def resolve(page: Page, course: Course) -> None:
    """Ask about each finding in turn. One that is left for later leaves the rest too."""
    found = integrity.in_turn(course)
    while finding := await page.wait_for("Checking the files", lambda _: next(found, None)):
        try:
            keep = await _ask(page, finding)
        except Cancelled:
            return
        await _carry_out(page, course, finding, keep=keep)


async def _carry_out(page: Page, course: Course, finding: Finding, *, keep: bool) -> None:
    done = await page.wait_for("Saving", lambda _: integrity.resolve(course, finding, keep=keep))
    page.notify(done, markup=False)


async def _ask(page: Page, finding: Finding) -> bool:
    """Enter alone changes nothing."""
    ways: dict[str, bool | None] = {_LATER: None}
    if choice := finding.choice:
        ways |= {choice.keep: True, choice.set_aside: False}
    else:
        ways[_GO_ON] = False
    keep = await page.choose_value(_HEADINGS[finding.amiss], ways, integrity.described(finding))
    if keep is None:
        raise Cancelled
    return keep
