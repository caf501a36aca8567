"""What each command takes: a class a command, whose docstring and fields make its help.

Every start loads this file, so it imports nothing heavy. `main.py` says where each command's work
is, and that function gets an instance of the class.
"""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from ucat.classroom.reports.choices import Attempt
from ucat.files.paper.meaning import Blank, CellMeaning, Students
from ucat.measurement.calibration.methods import Hold, Method, Model

_HISTORY_HELP = "The history. Default: histories/NAME.txt."

BankArgument = Annotated[Path, Argument(metavar="BANK", help="The question file.")]
FileArgument = Annotated[Path, Argument(metavar="FILE", help="A bank or a history.")]
HistoryArgument = Annotated[Path | None, Argument(metavar="[HISTORY]", help=_HISTORY_HELP)]
HistoryOption = Annotated[Path | None, Option("--history", metavar="FILE", help=_HISTORY_HELP)]
OutputOption = Annotated[Path | None, Option("-o", "--output", help="The file to write.")]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON object.")]
LogitsOption = Annotated[bool, Option("--logits", help="Show figures in logits.")]
ForceOption = Annotated[bool, Option("--force", help="Replace a file that exists.")]
PlainOption = Annotated[bool, Option("--plain", help="Line mode, for screen readers and scripts.")]
DebugOption = Annotated[
    bool, Option("--debug", help="Show the key, the difficulty and the running estimate.")
]
OnlyTestOption = Annotated[str, Option("--test", metavar="NAME", help="Only this test.")]
OnlyClassOption = Annotated[str, Option("--class", metavar="NAME", help="Only this class.")]
ConsentOption = Annotated[bool, Option("--yes", "-y", help="Go ahead without asking.")]
SeedOption = Annotated[
    int | None, Option(metavar="N", min=0, help="Repeat the same random choices.")
]


class Demo(NamedTuple):
    """Sit a sample geography test at once, and see the result."""

    plain: PlainOption = False
    debug: DebugOption = False
    seed: SeedOption = None


class Run(NamedTuple):
    """Give one student a test from a question file."""

    bank: BankArgument
    test: Annotated[str, Option(metavar="NAME", help="A named test. Default: the open one.")] = ""
    history: HistoryOption = None
    supervisor: Annotated[
        bool, Option("--supervisor", help="Open the menu, to test student after student.")
    ] = False
    plain: PlainOption = False
    debug: DebugOption = False
    seed: SeedOption = None


class Serve(NamedTuple):
    """Give a test to a whole class, in the browsers of their own devices."""

    bank: BankArgument
    test: Annotated[str, Option(metavar="NAME", help="A named test. Default: the open one.")] = ""
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help="Listen only there. Default: all of this PC's.")
    ] = None
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="Default: 8228, or the next that is free."),
    ] = None
    history: HistoryOption = None
    plain: PlainOption = False
    seed: SeedOption = None


class Check(NamedTuple):
    """List every fault in a question file, or describe a sound one."""

    bank: BankArgument
    as_json: JsonOption = False


class Simulate(NamedTuple):
    """Try a design on simulated students. Repeat --design to compare several."""

    bank: Annotated[
        Path, Argument(metavar="BANK|ITEMS.csv", help="A bank, or parameters in logits.")
    ]
    students: Annotated[int | None, Option(metavar="N", help="How many. Default: 2,000.")] = None
    mean: Annotated[
        float | None, Option(metavar="U", help="Their mean, in units. Default: 100.")
    ] = None
    sd: Annotated[
        float | None, Option(metavar="U", help="Their spread (SD), in units. Default: 10.")
    ] = None
    replay: Annotated[
        Path | None,
        Option(metavar="FILE", help="Use real students' scores on every question instead."),
    ] = None
    seed: Annotated[int, Option(metavar="N", help="The same seed, the same result.")] = 1
    logits: Annotated[
        bool, Option("--logits", help="Show results in logits. Options stay in units.")
    ] = False
    as_json: JsonOption = False


class AddClass(NamedTuple):
    """Make a class, or bring it up to date. Whoever isn't listed leaves it, keeping results."""

    bank: BankArgument
    name: Annotated[str, Argument(help="The class's name, such as 8A.")]
    roster: Annotated[
        Path, Argument(help="A name a line, a sheet, or a Moodle, Canvas or Classroom export.")
    ]
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Keep this column of numbers, for --prior-from."),
    ] = None


class Roster(NamedTuple):
    """List the students with their codes."""

    bank: BankArgument
    class_name: OnlyClassOption = ""
    slips: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page of slips to print, as .html.")
    ] = None
    as_json: JsonOption = False
    force: ForceOption = False


class AddTest(NamedTuple):
    """Make a named test, with the rules that suit its purpose."""

    bank: BankArgument
    name: Annotated[str, Argument(help="The test's name.")]
    classes: Annotated[
        list[str] | None,
        Option("--class", metavar="NAME", help="Who takes it. Repeat it. Default: anyone."),
    ] = None
    purpose: Annotated[
        str, Option(metavar="P", help="check, graded, pass-fail, placement or practice.")
    ] = "graded"
    time_limit: Annotated[float | None, Option(metavar="MINUTES", help="Default: none.")] = None
    attempts: Annotated[int | None, Option(metavar="N", help="Default: by its purpose.")] = None


class Retake(NamedTuple):
    """Allow a student one more attempt at a test."""

    bank: BankArgument
    test: Annotated[str, Option(metavar="NAME", help="The test.")]
    student: Annotated[str, Option(metavar="ID|NAME", help="The student.")]
    history: HistoryOption = None


class Report(NamedTuple):
    """Show what the class and the questions did, and any key that looks wrong."""

    bank: BankArgument
    history: HistoryArgument = None
    test: OnlyTestOption = ""
    class_name: OnlyClassOption = ""
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write one printable page instead.")
    ] = None
    student: Annotated[str, Option(metavar="ID|NAME", help="Report on one student.")] = ""
    groups: Annotated[
        Path | None, Option(metavar="FILE", help="Compare groups (DIF): names, and their groups.")
    ] = None
    as_json: JsonOption = False
    logits: LogitsOption = False
    force: ForceOption = False


class Recalibrate(NamedTuple):
    """Re-estimate questions and students from the history, and update both files."""

    bank: BankArgument
    history: HistoryArgument = None
    method: Annotated[
        Method,
        Option(case_sensitive=False, help="jmle is for paper tests, and comparing with Winsteps."),
    ] = Method.MARGINAL
    model: Annotated[
        Model | None, Option(case_sensitive=False, help="The default is the bank's own model.")
    ] = None
    hold: Annotated[
        Hold,
        Option(case_sensitive=False, help="Keep the students' mean, or the measured questions."),
    ] = Hold.STUDENTS
    remark: Annotated[
        bool, Option("--remark", help="Change grades too. Without it, those marks are kept.")
    ] = False
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would change.")] = False
    undo: Annotated[bool, Option("--undo", help="Take back the last recalibration.")] = False
    yes: Annotated[bool, Option("--yes", "-y", help="Save without asking.")] = False
    force: Annotated[
        bool, Option("--force", help="Save even if that replaces another history's results.")
    ] = False
    as_json: JsonOption = False
    logits: LogitsOption = False


class Export(NamedTuple):
    """Write a gradebook, pages for parents, or data for other programs, by today's key."""

    bank: BankArgument
    history: HistoryArgument = None
    test: OnlyTestOption = ""
    class_name: OnlyClassOption = ""
    gradebook: Annotated[
        Path | None, Option(metavar="FILE", help="A row a student, as .csv or .xlsx.")
    ] = None
    moodle: Annotated[
        Path | None, Option(metavar="FILE", help="Marks for Moodle's grade import, as .csv.")
    ] = None
    canvas: Annotated[
        Path | None, Option(metavar="FILE", help="Marks for Canvas's grade import, as .csv.")
    ] = None
    attempt: Annotated[
        Attempt, Option(case_sensitive=False, help="Which attempt counts in those three.")
    ] = Attempt.LATEST
    parents: Annotated[
        Path | None,
        Option(metavar="FOLDER|FILE", help="A page for each student's parents. .html: in one."),
    ] = None
    grades: Annotated[
        Path | None, Option(metavar="FILE", help="A row a sitting, as .csv or .xlsx.")
    ] = None
    answers: Annotated[
        Path | None, Option(metavar="FILE", help="A row an answer, as .csv or .xlsx.")
    ] = None
    matrix: Annotated[
        Path | None, Option(metavar="FILE", help="Sittings by questions, as .csv or .xlsx.")
    ] = None
    winsteps: Annotated[
        Path | None, Option(metavar="FILE", help="A control file; its data go in NAME.dat.")
    ] = None
    logits: LogitsOption = False
    force: ForceOption = False


class Split(NamedTuple):
    """Deal a bank into overlapping parts, one for each site. Their results merge back."""

    bank: BankArgument
    sites: Annotated[int, Option(metavar="N", help="How many parts.")]
    output: Annotated[
        Path, Option("-o", "--output", metavar="FOLDER", help="Where site-1.txt and the rest go.")
    ]
    own_passphrases: Annotated[
        bool,
        Option(
            "--own-passphrases",
            help="Choose one for each site. Scripts set UCAT_PASSPHRASE_1 and so on.",
        ),
    ] = False


class Merge(NamedTuple):
    """Join histories, with no sitting twice. If any is encrypted, so is the result."""

    histories: Annotated[list[Path], Argument(help="The histories to join.")]
    output: Annotated[Path, Option("-o", "--output", help="A new history, or one to add to.")]


class Import(NamedTuple):
    """Bring another tool's questions into a bank. The format is recognised from the content."""

    source: Annotated[
        Path, Argument(help="Word, typed text, a sheet, GIFT, Moodle XML, QTI or a ucat bank.")
    ]
    output: Annotated[
        Path,
        Option(
            "-o",
            "--output",
            metavar="BANK",
            help="A new bank (.sec encrypts it), or one to add to.",
        ),
    ]
    update: Annotated[
        bool, Option("--update", help="Take the edits made to this bank's own export.")
    ] = False
    preview: Annotated[
        bool, Option("--preview", help="Show the questions as they are read, and write nothing.")
    ] = False
    columns: Annotated[
        str | None,
        Option(metavar="LIST", help="What a sheet's columns hold: question,option,option,key."),
    ] = None
    history: HistoryOption = None
    as_json: JsonOption = False


class ImportAnswers(NamedTuple):
    """Add results from paper, a scanner, Forms, Moodle, Canvas, ZipGrade or Kahoot."""

    bank: BankArgument
    sheet: Annotated[Path, Argument(help="A spreadsheet, or the other tool's export.")]
    history: HistoryOption = None
    test: Annotated[str, Option(metavar="NAME", help="The test that they belong to.")] = ""
    class_name: Annotated[str, Option("--class", metavar="NAME", help="The class that sat it.")] = (
        ""
    )
    blank: Annotated[
        Blank | None, Option(case_sensitive=False, help="What an empty cell means.")
    ] = None
    column: Annotated[
        list[str] | None,
        Option(metavar="LETTER=WHAT", help="What a column holds, as in B=name, F=7 or G=nothing."),
    ] = None
    students: Annotated[
        Students | None, Option(case_sensitive=False, help="Whether each has a row or a column.")
    ] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Only show how it is read.")] = False
    yes: Annotated[bool, Option("--yes", "-y", help="Import without the preview.")] = False
    marks: Annotated[
        CellMeaning | None,
        Option(case_sensitive=False, help="What the numbers are, where they could be either."),
    ] = None
    replace: Annotated[
        bool, Option("--replace", help="The sheet corrects one that was imported before.")
    ] = False
    as_json: JsonOption = False


class ExportBank(NamedTuple):
    """Write a bank as a spreadsheet, or as GIFT for Moodle. `ucat import` reads both back."""

    bank: BankArgument
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help="A .xlsx, .csv or .gift name.")
    ]
    force: ForceOption = False


class Backup(NamedTuple):
    """Write a bank with its classes, tests and results as one .zip. Default: in backups/."""

    bank: BankArgument
    output: OutputOption = None
    history: HistoryOption = None
    force: ForceOption = False


class Restore(NamedTuple):
    """Put a backup's files back. Whatever they replace is kept, as another backup."""

    backup: Annotated[Path, Argument(help="A file that `ucat backup` or `new-year` wrote.")]
    output: Annotated[
        Path, Option("-o", "--output", metavar="FOLDER", help="Where the bank goes.")
    ] = Path()
    yes: ConsentOption = False


class Forget(NamedTuple):
    """Erase a student for good: from the classes, the results, and the bank's backups."""

    bank: BankArgument
    student: Annotated[str, Option(metavar="ID|NAME", help="Namesakes need the ID.")]
    history: HistoryOption = None
    yes: ConsentOption = False


class NewYear(NamedTuple):
    """Move the results, classes and tests into a backup. The difficulties stay."""

    bank: BankArgument
    history: HistoryOption = None
    yes: ConsentOption = False


class Encrypt(NamedTuple):
    """Encrypt a bank or a history, as NAME.sec. Scripts set UCAT_PASSPHRASE."""

    file: FileArgument
    output: OutputOption = None
    force: ForceOption = False
    remove_plain: Annotated[
        bool, Option("--remove-plain", help="Then remove the plain file and its backups.")
    ] = False


class Decrypt(NamedTuple):
    """Write an encrypted bank or history as plain text, NAME.txt."""

    file: FileArgument
    output: OutputOption = None
    force: ForceOption = False


class Passphrase(NamedTuple):
    """Change the passphrase of a bank and its history. Scripts set UCAT_NEW_PASSPHRASE too."""

    file: FileArgument
    history: HistoryOption = None


class Repair(NamedTuple):
    """Keep the undamaged sittings of a damaged encrypted history."""

    history: Annotated[Path, Argument(help="An encrypted history.")]


class Resolve(NamedTuple):
    """Show what is amiss with a bank's files (changed, lost, planted, renamed), and go on."""

    bank: BankArgument
    history: HistoryOption = None
    keep: Annotated[
        bool, Option("--keep", help="Go on, and count the files in doubt as this bank's.")
    ] = False
    set_aside: Annotated[
        bool, Option("--set-aside", help="Go on without the files in doubt. None is deleted.")
    ] = False
