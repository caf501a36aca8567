"""A bank out to a spreadsheet, or to Moodle."""

from dataclasses import replace
from pathlib import Path

from ucat.classroom.course.course import Course
from ucat.classroom.course.outputs import check_targets
from ucat.errors import UcatError
from ucat.files import disk
from ucat.files.questions.gift_writer import format_gift
from ucat.files.questions.pictures import with_data
from ucat.files.questions.sheets.writer import question_table
from ucat.files.tables import writer
from ucat.text import count

SUFFIXES = (*writer.SUFFIXES, ".gift")


def check_name(course: Course, path: Path) -> None:
    if not path.name.lower().endswith((*SUFFIXES, ".gift.txt")):
        raise UcatError(f"{path}: end the name in .xlsx, .csv or .gift, to say which kind of file.")
    check_targets(course, [path])


def export(course: Course, path: Path) -> str:
    """In the format of the name's ending, never encrypted. Returns what to tell the teacher."""
    check_name(course, path)
    questions = tuple(with_data(question, course.pictures) for question in course.bank)
    bank = replace(course.bank, questions=questions)
    told = f"Wrote {count(len(questions), 'question')} to {path}."
    if path.name.lower().endswith(writer.SUFFIXES):
        writer.write_sheet(path, *question_table(bank))
    else:
        disk.write_private(path, [format_gift(bank).encode()])
        if retired := sum(question.retired for question in questions):
            told += f" Moodle will leave out {count(retired, 'retired question')}."
    return told
