"""Feed each reader mutated files. Anything but a result or a UcatError is a finding.

    python -m tests.benchmarks.fuzz [--seconds 120] [--seed 0] [--keep FOLDER] [READER ...]

Each input follows from the seed, the reader and its number. The public question files are
among the samples when ../shared is there. The timer needs Linux or macOS.
"""

import argparse
import io
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from tests.benchmarks import tables
from tests.benchmarks.import_sources import FORMATS, made_up, qti, zipped
from tests.files.paper.test_tools import BANK, SHEETS
from tests.files.questions import test_sheet_layouts, test_typed
from tests.sitting import answer
from tests.support import ROOT, make_bank, write_bank
from ucat.classroom.authoring import importing
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.file import read_settings
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.results import paper
from ucat.classroom.results.load import Results
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.unfinished import read_journals
from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.archive import ZIP_START
from ucat.files.bank.file import BankFile
from ucat.files.cipher import Keys, Recipe
from ucat.files.history.file import HistoryFile
from ucat.files.history.text import records_of
from ucat.files.paper.meaning import Blank
from ucat.files.questions.sources import read_source
from ucat.files.tables.class_list import read_class_list
from ucat.files.tables.parameters import read_items

HANG = 5  # seconds of processor time
PUBLIC = ROOT.parent / "shared" / "question-files"
WORDS = [
    *(bytes([byte]) for byte in b"\0\t\n\r\x1a\x1b\xff \"#%&',-./0:;<=>@[\\]{|}~"),
    *b"\n\n :: #### -> <![CDATA[ <!-- <sup> </p> <ol> <tr> &#0; &amp; \\( \\frac{ \\)".split(b" "),
    *b"ANSWER: nan inf -1 1e999 99999999999999999999 0.5 null true [] {}".split(),
    *map(str.encode, "²٣İß\u2028\u0301\ufeff"),
]


class Hang(BaseException):
    pass


def mutated(data, samples, rng):
    """An archive is mostly changed inside, since its checksums would stop nearly everything."""
    if data.startswith(ZIP_START) and rng.random() < 0.8:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = rng.choice([name for name in members if "theme" not in name])
        return zipped(members | {name: mutated(members[name], [members[name]], rng)})
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        data = changed_once(data, rng.choice(samples), rng)
    return data


def changed_once(data, other, rng):
    start = rng.randint(0, len(data))
    end, way = start + rng.choice([0, 1, 2, 8, 60]), rng.randrange(9)
    if way < 2 and (spans := [m.span() for m in re.finditer([rb"[\w.]+", rb".*\n"][way], data)]):
        start, end = rng.choice(spans)  # a whole word or line
    at = rng.randint(0, len(other))
    pieces = [
        b"",
        rng.randbytes(rng.randint(1, 3)),
        *rng.choices(WORDS, k=3),
        data[start:end] * 2,
        other[at : at + rng.choice([3, 20, 200])],
    ]
    if rng.random() < 0.02:  # long runs find work that grows faster than the input
        pieces = [(piece or b" ") * (40_000 // max(len(piece), 1)) for piece in pieces]
    return data[:start] + rng.choice(pieces) + (data[end:] if rng.random() < 0.97 else b"")


def importer(kind, public, folder, more=()):
    def read(path):
        (bank := folder / "imported.txt").unlink(missing_ok=True)
        harvest = read_source(path)
        try:
            importing.into_new_bank(harvest, bank)
        except UcatError as error:
            raise AssertionError(f"what was read makes no bank: {error}") from None

    samples = [*more, *(path.read_bytes() for path in sorted(PUBLIC.glob(public)))]
    if kind:
        samples.append(qti(made_up(3)) if kind == "QTI" else FORMATS[kind](made_up(3), folder))
    return samples, read


def saved(pattern):
    return [
        path.read_bytes() for path in sorted(ROOT.glob(f"tests/files/questions/saved/{pattern}"))
    ]


def encoded(layouts):
    return [text.encode() for text in layouts.values()]


def paper_results(folder):
    course = Course(write_bank(folder, BANK))
    samples = [
        b"Test 1\nFirst name,Surname,Q1,Q2,Q3,Total\nKey,,B,A,C\nAnn,Lee,b,,A,1\nBo,Li,2,1,3,3\n",
        b"person;X1;X2;X3\nP1;0;1;1\nP2;1;NA;0\n",
        b"Ann\tA\tB\tC\nBo\tB\tB\t-\n",
    ]
    samples += (text.encode() for text in SHEETS.values())

    def read(path):
        file = paper.open_results(course, path)
        file.blank = Blank.WRONG
        paper.mark(course, file, datetime.now(UTC), paper.Target())

    return samples, read


def sat(folder):
    """A course with two finished sittings, and one still in its journal."""
    course = Course(write_bank(folder, make_bank(6)))
    room = Room(course, Settings(), seed=1)
    for name, answers in (("Ann", 6), ("Zoë", 6), ("Bo", 3)):
        live = room.begin(name)
        for step in range(answers):
            if live.state.question:
                answer(live, step % 5 + 1)
        live.file() if live.state.finished else live.release()
    return course


def bank(folder):
    rich = b"Title\n\n7; topic=A; options=3; scores=0,1,2; steps=-5,5\n"
    rich += b"Rate@\nit\\\nnow\na\nb\nc\nC\n106, 99 - 113, 104\n\n"
    return [rich + write_bank(folder, make_bank(3)).read_bytes()], BankFile.read


def history(folder):
    course = sat(folder)

    def read(path):
        _ = Results(bank=course.bank, sittings=HistoryFile(path).read().sittings).answers

    return [course.history.path.read_bytes()], read


def journal(folder):
    course = sat(folder)
    [file] = course.history.folder.glob("*.journal")

    def read(path):
        file.write_bytes(path.read_bytes())
        read_journals(course)

    return [file.read_bytes()], read


def encrypted(folder):
    keys = Keys("four words do well")
    keys.key(Recipe(bytes(16), 1, 8, 1))  # cheap, since every changed salt needs a new key
    sample = b"".join(storage.pack(records_of(sat(folder).history.path, None), keys))

    def read(path):
        HistoryFile(path, keys).read()
        storage.read(path, keys)

    return [sample], read


def design(folder):
    return [
        p.read_bytes() for p in sorted(ROOT.glob("ucat/adaptive/design/named/*.toml"))
    ], read_settings


def roster(folder):
    samples = [
        b'Student,ID,SIS Login ID,Extra time\nPoints Possible\n"Li, Ann",1,a@x.example,25%\n',
        b"Suku,Etu,Posti,Koe\nPvm,,,4.1.\nPisteet,,,9\nLi,Ann,a@x.example,7\nOz,Bo,b@x.example\n",
        b"Ann Li <a@x.example>; Bo Oz <b@x.example>",
    ]
    return samples, read_class_list


def parameters(folder):
    samples = [
        b"item,b,a,c,topic\nx,-1.2,1.1,0.2,Sums\ny,0.5,0.8,0,\n",
        b"b;guess;omega\n0,5;-1;0,2\n",
    ]
    return samples, read_items


# Each takes a scratch folder, and gives sample files and a function that reads a path.
READERS = {
    "typed": partial(importer, "Aiken", "aiken/*", more=encoded(test_typed.LAYOUTS)),
    "word": partial(importer, "Word", "*/*.docx", more=saved("*.docx")),
    "ods": partial(importer, "", "*/*.ods", more=saved("*.ods")),
    "xls": partial(importer, "", "*/*.xls", more=saved("*.xls")),
    "qti2": partial(importer, "QTI 2", "qti2/*"),
    "gift": partial(importer, "GIFT", "gift/*"),
    "moodle": partial(importer, "Moodle XML", "moodlexml/*"),
    "qti": partial(importer, "QTI", "qti/*"),
    "csv": partial(importer, "CSV", "csv/*", more=encoded(test_sheet_layouts.LAYOUTS)),
    "xlsx": partial(importer, "XLSX", "*/*.xlsx"),
    "paper": paper_results,
    "roster": roster,
    "bank": bank,
    "history": history,
    "journal": journal,
    "encrypted": encrypted,
    "design": design,
    "parameters": parameters,
}


def attempt(read, path):
    """`read`, `refused`, or a finding: the kind of error, and where in ucat it arose."""
    signal.setitimer(signal.ITIMER_PROF, HANG)
    try:
        read(path)
    except UcatError:
        return "refused"
    except (Exception, Hang) as error:  # noqa: BLE001 (any other error is what we look for)
        frames = traceback.extract_tb(error.__traceback__)
        ours = [f for f in frames if f.filename.startswith(str(ROOT / "ucat"))] or frames
        return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "read"


def fuzz(name, folder, options):
    samples, read = READERS[name](folder)
    path, outcomes, findings = folder / "input", {"read": 0, "refused": 0}, {}
    tried, end = 0, time.monotonic() + options.seconds
    while time.monotonic() < end:
        rng = random.Random(f"{options.seed} {name} {tried}")
        path.write_bytes(data := mutated(rng.choice(samples), samples, rng))
        if (outcome := attempt(read, path)) in outcomes:
            outcomes[outcome] += 1
        elif findings.setdefault(outcome, tried) == tried and options.keep:
            (options.keep / f"{name}-{tried}").write_bytes(data)
        tried += 1
    found = "; ".join(f"{what} (input {first})" for what, first in findings.items())
    tables.row(name, *(f"{n:,}" for n in (tried, *outcomes.values())), found or "none")
    return bool(findings)


def hang(*_):
    raise Hang


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(READERS))
    parser.add_argument("--seconds", type=float, default=120, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the first input of each finding")
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, hang)
    os.fsync = lambda descriptor: None  # nothing here needs to outlive a crash
    tables.head("Reader", "Inputs", "Read", "Refused", "Crashes and hangs")
    failed = False
    for name in options.readers or READERS:
        with tempfile.TemporaryDirectory() as folder:
            failed |= fuzz(name, Path(folder), options)
    sys.exit(failed)


if __name__ == "__main__":
    main()
