import pytest

from tests.support import write_bank
from ucat.cli.switches import translate

ANSWERS = "1\n2\n3\n4\n5\n" * 20


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/Ibank /Pdata /A4.5 /S /D", "run --history=data --se=4.5 --supervisor --debug -- bank"),
        ("/d/s/a4,5 /i/srv/Data/b.txt", "run --debug --supervisor --se=4.5 -- /srv/Data/b.txt"),
        (r"/iC:\Tests\b.SEC --history /tmp/h", r"run --history /tmp/h -- C:\Tests\b.SEC"),
        ("run /Items/b.txt", "run /Items/b.txt"),
        ("/s", "--supervisor"),
    ],
)
def test_the_originals_switches(typed, meant):
    assert translate(typed.split()) == meant.split()


def test_the_switches_give_a_test(ucat, tmp_path):
    bank = write_bank(tmp_path)
    result = ucat(
        "/a9", "/d", f"/I{bank.with_suffix('')}", f"/P{tmp_path}/my data", stdin="A\n" + ANSWERS
    )
    assert "· key " in result.out
    assert "Design: ucat (se 9)" in (tmp_path / "my data").read_text(encoding="utf-8")
    assert ucat(bank).code == 2
