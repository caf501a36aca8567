"""`ucat import`, `import-answers` and `export-bank`."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ucat.cli.common import (
    BankArgument,
    ForceOption,
    HistoryOption,
    JsonOption,
    check_overwrite,
    new_keys,
    open_bank,
    open_course,
    print_json,
    progress_bar,
    say,
    warn,
    with_keys,
)
from ucat.errors import UcatError
from ucat.text import count

if TYPE_CHECKING:
    from ucat.classroom.authoring.importing import Imported
    from ucat.files.cipher import Keys
    from ucat.files.questions.harvest import Harvest, Remark


class MarksName(StrEnum):
    """The names of `answer_marks.Marks`, which would load the readers for every command."""

    OPTIONS = "options"
    SCORES = "scores"


def import_(
    source: Annotated[
        Path, typer.Argument(help="Aiken, GIFT, Moodle XML, QTI, CSV, TSV, XLSX or a ucat bank.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="BANK",
            help="A new bank (.sec encrypts it), or one to add to.",
        ),
    ],
    update: Annotated[
        bool, typer.Option("--update", help="Take the edits made to this bank's own export.")
    ] = False,
    history: HistoryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring another tool's questions into a bank. The format is recognised from the content."""
    result = _import(source, output, history, update)
    if as_json:
        figures = {"imported": len(result.added), "updated": len(result.updated)}
        print_json(figures | {"format": result.format} | _remarks(result.skipped, result.notes))
    if not result.usable:
        raise UcatError("\n".join([f"{source}: {result.sentence}", *map(_line, result.skipped)]))
    if not as_json:
        _report(result.sentence, result.skipped, result.notes)
    if result.edits_left:
        edited = count(result.edits_left, "question")
        warn(f"The source has edits to {edited} of this bank. To take them, add --update.")


def _import(source: Path, output: Path, history: Path | None, update: bool) -> "Imported":
    from ucat.classroom.authoring import importing
    from ucat.files.questions.sources import read_source
    from ucat.files.storage import Form, form_of

    def read(keys: "Keys | None") -> "Harvest":
        with progress_bar("Reading") as progress:
            return read_source(source, keys, progress)

    harvest = with_keys(read)
    if output.exists():
        course = open_course(output, history, writing=True)
        with progress_bar("Adding") as progress:
            result = importing.into_course(harvest, course, update, progress)
    else:
        secret = importing.is_secret_name(output) and harvest.found
        result = importing.into_new_bank(harvest, output, new_keys() if secret else None)
    if result.added and form_of(source) is Form.ENCRYPTED and form_of(output) is Form.PLAIN:
        warn(f"{source} is encrypted, but anyone can read {output}.")
    return result


def import_answers(
    bank: BankArgument,
    sheet: Annotated[Path, typer.Argument(help="A row a student, and a column a question.")],
    history: HistoryOption = None,
    marks: Annotated[
        MarksName | None,
        typer.Option(
            case_sensitive=False, help="What the numbers are, where they could be either."
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="The sheet corrects one that was imported before.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Add a paper test's answers to the history: letters, option numbers, or 0/1 scores."""
    from ucat.classroom.results import paper
    from ucat.files.paper.cells import CellMeaning, UnclearMarks

    course = open_course(bank, history, writing=True)
    with progress_bar("Importing") as progress:
        try:
            kind = CellMeaning(marks) if marks else None
            marked = paper.mark(course, sheet, datetime.now().astimezone(), kind, progress)
        except UnclearMarks as error:
            advice = "Add --marks scores, or --marks options, where 0 means not asked."
            raise UcatError(f"{error} {advice}") from None
        paper.record(course, marked, replace)
    if as_json:
        print_json({"imported": len(marked.sittings)} | _remarks(marked.skipped, marked.notes))
    else:
        _report(marked.sentence, marked.skipped, marked.notes)
        if marked.sittings:
            say(f"\nThey are in {course.history.path}. Next, use `ucat recalibrate`.")
    if marked.earlier and not replace:
        warn("If this sheet corrects an earlier one, run the command again with --replace.")


def export_bank(
    bank: BankArgument,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .xlsx, .csv or .gift name.")
    ],
    force: ForceOption = False,
) -> None:
    """Write a bank as a spreadsheet, or as GIFT for Moodle. `ucat import` reads both back."""
    from ucat.classroom.authoring import exporting

    course = open_bank(bank)
    exporting.check_name(course, output)
    check_overwrite(output, force)
    exporting.export(course, output)
    readable = " Anyone can read it, keys and all." if course.encrypted else ""
    say(f"Wrote {count(len(course.bank.questions), 'question')} to {output}.{readable}")


def _remarks(skipped: Sequence["Remark"], notes: Sequence["Remark"]) -> dict[str, object]:
    return {"skipped": list(map(asdict, skipped)), "notes": list(map(asdict, notes))}


def _report(sentence: str, skipped: Sequence["Remark"], notes: Sequence["Remark"]) -> None:
    say(sentence)
    for heading, remarks in (("Left out:", skipped), ("Notes:", notes)):
        if remarks:
            say("\n".join(["", heading, *map(_line, remarks)]))


def _line(remark: "Remark") -> str:
    return f"  {remark.where}: {remark.why}" + (f" ({remark.text})" if remark.text else "")
