import io
import zipfile
from datetime import datetime, time

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from ucat.errors import UcatError
from ucat.files.tables.reader import read_sheets
from ucat.files.tables.writer import write_sheet

TABLE = [["Name", "Town"], ["Müller, Zoë", "São Paulo"], ["Ann", "one\ntwo"]]
CLEAN = 'Name,Town\n"Müller, Zoë",São Paulo\nAnn,"one\ntwo"\n'
SEMICOLONS = 'Name;Town\nMüller, Zoë;São Paulo\nAnn;"one\ntwo"\n'


def cells(tmp_path, data):
    path = tmp_path / "sheet.dat"
    path.write_bytes(data)
    return [row.cells for row in read_sheets(path)[0].rows]


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace('Ann,"', 'Ann, "').replace('two"', 'two"  ').encode(),
        CLEAN.replace("Town\n", "Town,,\n,,,\n\n").encode(),
        SEMICOLONS.encode(),
        ("sep=;\n" + SEMICOLONS).encode(),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
    ],
)
def test_text_as_people_save_it(tmp_path, data):
    assert cells(tmp_path, data) == TABLE


def test_decimal_commas_and_a_title_do_not_decide_the_separator(tmp_path):
    text = "Form 2, spring\nby Ann, Bo\na;b\n" + "1,5;0,25\n" * 9
    assert cells(tmp_path, text.encode())[-1] == ["1,5", "0,25"]


def test_rows_keep_their_numbers(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b'a,b\n\n"x\ny",1\nz,2\n')
    assert [row.number for row in read_sheets(path)[0].rows] == [1, 3, 4]


def test_an_open_quotation_mark_swallows_no_rows(tmp_path):
    with pytest.raises(UcatError, match=r"sheet.dat:2: .*never closed"):
        cells(tmp_path, b'a,b\n"5 inch,1\nnext,2\n')


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
def test_what_we_write_reads_back(tmp_path, name):
    row = ["=1+1", "'=2", "-x", "2.0", 'say "hi"']
    write_sheet(tmp_path / name, list("abcde"), [row])
    assert read_sheets(tmp_path / name)[0].rows[1].cells == row


def test_workbook_cells_read_as_they_show(tmp_path):
    shown = {
        "2": (2.0, "General"),
        "2.0": ("2.0", "@"),
        "0.3": (0.1 + 0.2, "General"),
        "0.00001": (1e-5, "General"),
        "2.50": (2.5, "0.00"),
        "2.125": (2.125, "0.0"),
        "7%": (0.07, "0%"),
        "$5": (5, '"$"#,##0'),
        "5.00 €": (5, "#,##0.00\\ [$€-407]"),
        "1 1/2": (1.5, "# ?/?"),
        "TRUE": (True, "General"),
        "2-Jan": (datetime(2024, 1, 2), "d-mmm"),
        "1/2": (datetime(2024, 1, 2), "m/d"),
        "2024-01-02": (datetime(2024, 1, 2), "mm-dd-yy"),
        "3:04": (time(3, 4), "h:mm"),
        "x² < 3": (
            CellRichText("x", TextBlock(InlineFont(vertAlign="superscript"), "2"), " < 3"),
            "@",
        ),
    }
    book = Workbook()
    for column, (value, style) in enumerate(shown.values(), 1):
        book.active.cell(3, column, value).number_format = style
    assert cells(tmp_path, saved(book)) == [list(shown)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"\xd0\xcf\x11\xe0....", "damaged workbook"), (b"PK\x03\x04 cut short", "damaged")],
)
def test_other_files_are_named(tmp_path, data, cause):
    with pytest.raises(UcatError, match=cause):
        cells(tmp_path, data)


def test_a_row_far_past_the_last_is_refused(tmp_path):
    book, data = Workbook(), io.BytesIO()
    book.active["A1"] = 1
    with zipfile.ZipFile(io.BytesIO(saved(book))) as old, zipfile.ZipFile(data, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<row r="1"', b'<row r="99999999999"'))
    with pytest.raises(UcatError, match="limit of 1,048,576 rows"):
        cells(tmp_path, data.getvalue())
