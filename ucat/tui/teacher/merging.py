"""The menu's way to merge another PC's results."""

from ucat.classroom.course import histories, merging
from ucat.classroom.course.course import Course
from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.progress import Progress
from ucat.tui.teacher.passphrases import with_keys
from ucat.tui.widgets.page import Page


async def merge_results(page: Page, course: Course) -> None:
    message = "Choose the other PC's history, in its histories folder, or its bank."
    chosen = await page.pick_file("Merge results", course.history.path.parent.parent, message)

    def opening(keys: Keys | None, _: Progress) -> HistoryFile:
        path = histories.meant_by(chosen, keys)
        if storage.form_of(path) is storage.Form.ENCRYPTED:
            storage.try_keys(path, keys)
            if not course.history.keys:
                raise UcatError("That history is encrypted and this one isn't. Encrypt this first.")
        return HistoryFile(path, keys)

    def merge(progress: Progress) -> merging.Merged:
        course.refuse_another_bank(other)
        course.prepare_history()
        return merging.merge(course.history, [other], progress)

    own_passphrase = "The other PC's results have a passphrase of their own. Type that one."
    other = await with_keys(page, chosen, opening, course.keys, own_passphrase)
    await page.tell("Merged", (await page.wait_for("Merging", merge)).sentence)
