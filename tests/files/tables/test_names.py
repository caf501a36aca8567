"""A column headed Name, beside one for a part of the name, in a class list and in results."""

import pytest

from tests.support import make_bank
from ucat.files.paper.reader import ResultsFile
from ucat.files.tables.class_list import read_class_list


@pytest.mark.parametrize(
    ("heading", "name", "part", "whole"),
    [
        ("Surname", "Lina", "Li", "Lina Li"),
        ("Surname", "Angela", "Ng", "Angela Ng"),
        ("First name", "Johnson", "John", "John Johnson"),
        ("Surname", "Lina Li", "LI", "Lina Li"),
        ("Surname", '"O\'Neil-Day, Zoë"', "O'Neil-Day", "O'Neil-Day, Zoë"),
        ("First name", "Mary Ann Day", "Mary Ann", "Mary Ann Day"),
        ("Surname", "王小明", "王", "王小明"),
    ],
)
def test_each_part_is_there_once(tmp_path, heading, name, part, whole):
    path = tmp_path / "sheet.csv"
    path.write_text(f"Name,{heading},Q1,Q2\n{name},{part},A,B\n", "utf-8")
    (listed,) = read_class_list(path)
    (paper,) = ResultsFile.open(path, make_bank(2)).read().papers
    assert (listed.name, paper.name) == (whole, whole)
