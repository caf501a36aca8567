import pytest

from ucat.text import in_a_row


@pytest.mark.parametrize(
    ("texts", "line"),
    [
        (["Ann Lee", "Bo"], "Ann Lee, Bo"),
        (["Lee, Ann", "Bo"], "Lee, Ann; Bo"),
        (["Ann (40%, F)", "Bo (45%, F)"], "Ann (40%, F), Bo (45%, F)"),
        (["Ann, site-1 (40%)", "Ann, site-2 (45%)"], "Ann, site-1 (40%); Ann, site-2 (45%)"),
    ],
)
def test_names_in_a_row_can_be_told_apart(texts, line):
    assert in_a_row(texts) == line
