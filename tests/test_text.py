import pytest

from ucat.text import some_of


@pytest.mark.parametrize(
    ("texts", "line"),
    [
        (["Ann Lee", "Bo"], "Ann Lee, Bo"),
        (["Lee, Ann", "Bo"], "Lee, Ann; Bo"),
        (list("ABCDEFGHIJ"), "A, B, C, D, E, F, G, H and 2 more"),
        (["Ann (40%, F)", "Bo (45%, F)"], "Ann (40%, F), Bo (45%, F)"),
        (["Ann, site-1 (40%)", "Ann, site-2 (45%)"], "Ann, site-1 (40%); Ann, site-2 (45%)"),
    ],
)
def test_names_in_a_row_can_be_told_apart(texts, line):
    assert some_of(texts) == line
