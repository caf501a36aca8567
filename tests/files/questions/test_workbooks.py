import re
import zipfile
from datetime import date
from pathlib import Path

import pytest

from tests.benchmarks.import_sources import zipped
from ucat.errors import UcatError
from ucat.files.questions.sources import read_source
from ucat.files.tables.cell_formats import cell_text
from ucat.files.tables.reader import read_sheets

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize("name", ["quiz.ods", "quiz.xls"])
def test_cells_read_as_they_show(name):
    harvest = read_source(SAVED / name)
    assert [(f.question.text, f.question.options, f.question.key) for f in harvest.found] == [
        ("A quarter is", ("25%", "40%", "4%"), 1),
        ("What is 2³?", ("6", "8", "8.5"), 2),
        ("Tea is at", ("3:30 PM", "3:30 AM"), 1),
        ("The longest?", ("12,000 m", "7", "7.5"), 1),
    ]
    assert [(each.where, each.why[:20]) for each in harvest.skipped] == [
        ("row 8", "a cell shows the err"),
        ("row 9", "the spreadsheet made"),
    ]
    assert read_sheets(SAVED / name)[0].rows[5].cells[1] == "12000"  # for programs, a bare number


@pytest.mark.parametrize("name", ["russian.ods", "russian.xls"])
def test_unknown_headings_and_keys_in_bold_or_colour(name):
    harvest = read_source(SAVED / name)
    found = [each.question for each in harvest.found]
    assert [question.options[question.key - 1] for question in found] == ["Нил", "Красного"]
    if name.endswith(".ods"):
        assert [bool(question.picture) for question in found] == [False, True]
    else:
        assert any("pictures can't be matched" in note.why for note in harvest.notes)


@pytest.mark.parametrize("repeated", ["rows", "columns"])
def test_a_small_file_of_endless_cells_is_refused(read, repeated):
    times = {"rows": "", "columns": ""} | {repeated: f't:number-{repeated}-repeated="999999999999"'}
    names = {"o": "office", "t": "table", "x": "text"}
    spaces = (
        f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in names.items()
    )
    content = (
        f"<o:d {' '.join(spaces)}><o:spreadsheet><t:table><t:table-row {times['rows']}>"
        f"<t:table-cell {times['columns']}><x:p>a</x:p></t:table-cell></t:table-row></t:table>"
        "</o:spreadsheet></o:d>"
    )
    with pytest.raises(UcatError, match="over the limit"):
        read(zipped({"content.xml": content}))


def test_a_short_month_and_a_loss_in_brackets():
    assert cell_text(date(1945, 5, 8), "mmm d, yyyy", as_shown=True) == "May 8, 1945"
    assert cell_text(-3, "0.00;(0.00)", as_shown=True) == "(3.00)"
    assert cell_text(-3, "0.00;(0.00)", as_shown=False) == "-3.00"


def test_a_date_that_libreoffice_spells_out(questions):
    with zipfile.ZipFile(SAVED / "quiz.ods") as archive:
        content = archive.read("content.xml").decode()
    dated = 'office:value-type="date" office:date-value="1945-05-08"><text:p>8 May 1945<'
    content = re.sub("office:value-type=[^>]*><text:p>40%<", dated, content)
    first = re.sub(r"(?s)(8 May 1945.*?</table:table-row>).*</table:table-row>", r"\1", content)
    assert questions(zipped({"content.xml": first}))[0][1] == ("25%", "8 May 1945", "4%")
