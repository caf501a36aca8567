"""A bank as a sheet, a row a question."""

from dataclasses import replace

from ucat.files.bank.answers import write_accepted
from ucat.files.bank.lines import write_difficulties
from ucat.files.questions import extras
from ucat.files.questions.pictures import data_address
from ucat.files.tables.writer import Cell, PictureCell
from ucat.records import Bank, Picture, Question

# These appear only if a question uses them.
_RARE = ["Attributes", "Calibration", "Accepted answers", "Answer unit", "Picture"]
_RARE += ["Picture description", "Passage name", "Passage", "Passage picture"]
_RARE += ["Passage picture description"]


def question_table(bank: Bank) -> tuple[list[str], list[list[Cell]]]:
    """A header and rows for `write_sheet`. The bank's pictures must carry their data."""
    width = max([4, *(len(question.options) for question in bank.questions)])
    header = ["Identifier", "Question", *(f"Option {n}" for n in range(1, width + 1))]
    header += ["Right option", "Topic", "Difficulty", "Explanation", "Pretest", "Retired", *_RARE]
    rows = [_row(question, width) for question in bank.questions]
    kept = [n for n, name in enumerate(header) if name not in _RARE or any(r[n] for r in rows)]
    return [header[n] for n in kept], [[row[n] for n in kept] for row in rows]


def _row(question: Question, width: int) -> list[Cell]:
    difficulty, passage = question.difficulty, question.passage
    cells: list[Cell] = [
        question.id,
        question.text,
        *question.options,
        *[""] * (width - len(question.options)),
        question.key or "",
        question.topic,
        int(difficulty) if difficulty == int(difficulty) else difficulty,
        question.explanation,
        "yes" if question.pretest else "",
        "yes" if question.retired else "",
        extras.write_attributes(replace(question, topic="", pretest=False, retired=False, unit="")),
        write_difficulties(question) if question.range else "",
        "\n".join(write_accepted(question)),
        question.unit,
        *_picture_cells(question.picture),
        passage.name if passage else "",
        passage.text if passage else "",
        *_picture_cells(passage.picture if passage else None),
    ]
    return [None if cell == "" else cell for cell in cells]


def _picture_cells(picture: Picture | None) -> list[Cell]:
    if not picture or not picture.data:
        return ["", ""]
    return [PictureCell(picture.data, data_address(picture)), picture.description]
