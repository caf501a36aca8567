"""`ucat import-answers`."""

from datetime import datetime

from ucat.classroom.results import paper
from ucat.cli import arguments, remarks
from ucat.cli.common import print_json, progress_bar, say, warn
from ucat.cli.opening import open_course
from ucat.errors import UcatError
from ucat.files.paper.cells import UnclearMarks


def import_answers(given: arguments.ImportAnswers) -> None:
    course = open_course(given.bank, given.history, writing=True)
    now = datetime.now().astimezone()
    with progress_bar("Importing") as progress:
        try:
            marked = paper.mark(course, given.sheet, now, given.marks, progress)
        except UnclearMarks as error:
            advice = "Add --marks scores, or --marks options, where 0 means not asked."
            raise UcatError(f"{error} {advice}") from None
        paper.record(course, marked, replace=given.replace)
    if given.as_json:
        noticed = remarks.as_json(skipped=marked.skipped, notes=marked.notes)
        print_json({"imported": len(marked.sittings), **noticed})
    else:
        remarks.show(marked.sentence, skipped=marked.skipped, notes=marked.notes)
        if marked.sittings:
            say(f"\nThey are in {course.history.path}. Next, use `ucat recalibrate`.")
    if marked.earlier and not given.replace:
        warn("If this sheet corrects an earlier one, run the command again with --replace.")
