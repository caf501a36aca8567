"""A control file and a data file for Winsteps."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ucat.files import disk
from ucat.records import Question
from ucat.text import one_line, shorten
from ucat.units import PER_LOGIT

Row = tuple[str, Sequence[int], Sequence[int]]  # a name, positions in the bank, and scores
_LABEL = 60  # characters
# Codes for ISGROUPS.
_RIGHT_OR_WRONG = "D"
_ON_ITS_OWN = "0"
_SCALES = "123456789ABCEFGHIJKLMNOPQRSTUVWXYZ"


def data_path(control: Path) -> Path:
    return control.parent / f"{control.stem}.dat"


def write(
    control: Path,
    title: str,
    questions: Sequence[Question],
    rows: Iterable[Row],
    mean: float | None,
) -> None:
    """With the questions' `mean` difficulty, Winsteps reports in units; without, in logits."""
    data = data_path(control)
    disk.write_private(data, (_data_line(row, len(questions)) for row in rows))
    lines = _control_lines(title, data.name, questions, mean)
    disk.write_private(control, ["".join(f"{line}\r\n" for line in lines).encode()])


def _data_line(row: Row, width: int) -> bytes:
    """The name comes last, so that no letter of several bytes can shift a column."""
    name, positions, scores = row
    line = bytearray(b"." * width)
    for position, score in zip(positions, scores, strict=True):
        line[position] = ord("0") + score
    return bytes(line) + f" {shorten(name, _LABEL)}\r\n".encode()


def _control_lines(
    title: str, data: str, questions: Sequence[Question], mean: float | None
) -> Iterator[str]:
    top = max((question.top_score for question in questions), default=1)
    yield "&INST"
    yield f'TITLE="{_plain(title)}"'
    yield f'DATA="{one_line(data)}"'
    yield "ITEM1=1"
    yield f"NI={len(questions)}"
    yield "XWIDE=1"
    yield f"NAME1={len(questions) + 2}"
    yield f"NAMLEN={_LABEL}"
    yield "CODES=" + "".join(map(str, range(top + 1)))
    if top > 1:
        yield "ISGROUPS=" + _groupings(questions)
    if mean is not None:
        yield f"UIMEAN={mean:.2f}"
        yield f"USCALE={PER_LOGIT:g}"
    yield "&END"
    yield from (_plain(f"{question.id} {question.text}") for question in questions)
    yield "END LABELS"


def _groupings(questions: Sequence[Question]) -> str:
    """Questions of one rating scale share a code, as long as there are codes left."""
    names = dict.fromkeys(question.scale for question in questions if question.scale)
    codes = dict(zip(names, _SCALES, strict=False))
    return "".join(
        codes.get(q.scale, _ON_ITS_OWN) if q.top_score > 1 else _RIGHT_OR_WRONG for q in questions
    )


def _plain(text: str) -> str:
    """A semicolon would start a comment, and a quotation mark end the value."""
    return shorten(text, _LABEL).replace(";", ",").replace('"', "'")
