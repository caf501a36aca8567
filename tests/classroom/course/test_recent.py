import pytest

from ucat.classroom.course.recent import banks_near

_LONG = "Otters hold paws. " * 400


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "is_bank"),
    [
        ("1\nWhich?\nyes\nno\n2\n100\n", True),
        ("1\nWhich?\nyes\nno\n?\n100\n", True),
        ("1; unit=cm\nHow long?\n= 12\n100\n", True),
        (f"passage=Otters\n{_LONG}\n\n1; passage=Otters\nWhich?\nyes\nno\n2\n100\n", True),
        ("1. How long?\nAnswer: 12 cm\n", False),
    ],
    ids=["choice", "draft", "typed", "passage", "notes"],
)
def test_every_kind_of_bank_is_offered(tmp_path, monkeypatch, text, is_bank, newline):
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: tmp_path / "data")
    (tmp_path / "quiz.txt").write_text(text, newline=newline)
    assert [path.name for path in banks_near(tmp_path)] == (["quiz.txt"] if is_bank else [])
