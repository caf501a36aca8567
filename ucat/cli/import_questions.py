"""`ucat import`."""

from ucat.classroom.authoring import importing
from ucat.classroom.authoring.as_read import as_read
from ucat.classroom.authoring.imported import Imported
from ucat.classroom.course.paths import is_secret_name
from ucat.cli import arguments, remarks
from ucat.cli.common import print_json, progress_bar, say, warn
from ucat.cli.opening import new_keys, open_course, with_keys
from ucat.errors import UcatError
from ucat.files.cipher import Keys
from ucat.files.questions.harvest import Harvest
from ucat.files.questions.sources import read_source, with_columns
from ucat.files.storage import Form, form_of
from ucat.text import count


def import_questions(given: arguments.Import) -> None:
    result = _import(given)
    was_secret = form_of(given.source) is Form.ENCRYPTED
    if result.added and not given.preview and was_secret and form_of(given.output) is Form.PLAIN:
        warn(f"{given.source} is encrypted, but anyone can read {given.output}.")
    if given.as_json:
        print_json(
            {
                "imported": len(result.added) - result.drafts,
                "drafts": result.drafts,
                "updated": len(result.updated),
                "format": result.format,
                **remarks.as_json(skipped=result.skipped, notes=result.notes),
            }
        )
    if not result.usable:
        reasons = map(remarks.line, result.skipped)
        raise UcatError("\n".join([f"{given.source}: {result.sentence}", *reasons]))
    if not given.as_json:
        sentence = result.sentence
        if given.preview:
            say("".join(f"{found.where}:\n{as_read(found.question)}\n\n" for found in result.added))
            sentence = f"{result.forecast} Nothing was written."
        elif result.drafts:
            sentence += " A draft isn't asked until it has a key: see Questions in the menu."
        remarks.show(sentence, skipped=result.skipped, notes=result.notes)
    if result.edits_left:
        edited = count(result.edits_left, "question")
        warn(f"The source has edits to {edited} of this bank. To take them, add --update.")


def _import(given: arguments.Import) -> Imported:
    def read(keys: Keys | None) -> Harvest:
        with progress_bar("Reading") as progress:
            return read_source(given.source, keys, progress)

    harvest = with_keys(read)
    if given.columns:
        harvest = with_columns(harvest, given.columns.lower().replace(",", " ").split())
    if given.preview:
        exists = given.output.exists()
        course = open_course(given.output, given.history, writing=False) if exists else None
        return importing.preview(harvest, course, given.update)
    if given.output.exists():
        course = open_course(given.output, given.history, writing=True)
        with progress_bar("Adding") as progress:
            return importing.into_course(harvest, course, update=given.update, progress=progress)
    keys = new_keys() if is_secret_name(given.output) and harvest.found else None
    return importing.into_new_bank(harvest, given.output, keys)
