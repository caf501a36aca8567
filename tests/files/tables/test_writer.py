import csv
import io

import openpyxl
import pytest
from PIL import Image

from ucat.errors import UcatError
from ucat.files.tables.writer import PictureCell, unguarded, write_sheet

TEXTS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=x", "'tis", "-5", "#N/A", 'São "P",\nb', "<b>"]
TEXTS += ["<r><t>a & b</t></r>", "{=1+1}", "http://example.org", "007"]


@pytest.mark.parametrize("given_as", [list, iter])
def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path, given_as):
    write_sheet(tmp_path / "t.XLSX", ["Name", "N"], given_as([[text, 1.5] for text in TEXTS]))
    rows = list(openpyxl.load_workbook(tmp_path / "t.XLSX").active.iter_rows(min_row=2))
    assert [row[0].value for row in rows] == TEXTS
    assert {(row[0].data_type, row[1].value) for row in rows} == {("s", 1.5)}


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_picture_of_any_kind_lies_on_its_cell(tmp_path, kind):
    Image.new("RGB", (300, 200), "red").save(data := io.BytesIO(), kind)
    write_sheet(tmp_path / "t.xlsx", ["N", "Picture"], [[1, PictureCell(data.getvalue(), "")]])
    (image,) = openpyxl.load_workbook(tmp_path / "t.xlsx").active._images
    corner = image.anchor._from
    assert (corner.row, corner.col, image.width, image.height) == (1, 1, 300, 200)


def test_no_csv_cell_starts_a_formula_and_every_text_comes_back(tmp_path):
    write_sheet(tmp_path / "t.csv", ["Name", "N", ""], [[text, -1.5, None] for text in TEXTS])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["Name", "N", ""]
    assert [row[0] for row in rows[:7]] == [*("'" + text for text in TEXTS[:5]), "'tis", "-5"]
    assert [unguarded(row[0]) for row in rows] == TEXTS
    assert {tuple(row[1:]) for row in rows} == {("-1.5", "")}


@pytest.mark.parametrize(("name", "width"), [("t.docx", 1), ("t.xlsx", 16_385)])
def test_a_refused_table_leaves_no_file(tmp_path, name, width):
    with pytest.raises(UcatError, match=r"\.csv"):
        write_sheet(tmp_path / name, ["x"] * width, [])
    assert not list(tmp_path.iterdir())
