"""A new year: the questions stay as they were measured, and the students and results go."""

from dataclasses import replace
from pathlib import Path

from ucat.classroom.course.course import Course
from ucat.classroom.course.inventory import FileKind, history_files
from ucat.classroom.housekeeping import backups
from ucat.files import disk

WHAT_HAPPENS = (
    "This year's results, classes and tests move into a backup, which you can restore to another "
    "folder at any time. The questions keep their measured difficulties, and next year's "
    "recalibration builds on them."
)


def start_new_year(course: Course) -> Path:
    """Returns the backup that holds the old one."""
    history = course.history
    kept = backups.suggested_name(course.path, "year-ending")
    before = _sizes(course)
    backups.back_up(course, kept)
    with course.changing():
        if _sizes(course) != before:
            raise disk.Busy("A student sat a test just now, so nothing was changed. Try again.")
        # The memos go too: without them, today's difficulties are where recalibration starts.
        for file in history_files(history):
            is_places = file.path == history.memo_path(backups.PLACES_MEMO)
            if file.kind not in (FileKind.HISTORY, FileKind.SEAL) and not is_places:
                disk.remove(file.path)
        disk.write(history.path, history.packed([]))
        if course.has_settings:
            course.change_plan(lambda plan: replace(plan.without_people(), tests=()))
    return kept


def _sizes(course: Course) -> dict[Path, int]:
    """Of the files that a sitting adds to."""
    files = history_files(course.history)
    return {
        f.path: f.path.stat().st_size
        for f in files
        if f.kind in (FileKind.HISTORY, FileKind.JOURNAL)
    }
