import csv

from tests.support import make_bank, write_bank


def test_the_designs_own_score_stands_beside_the_measure(tmp_path, ucat, no_sync):
    bank = write_bank(tmp_path, make_bank(80))
    ucat("run", bank, "--design", "flexilevel", "--length", 5, stdin="Ann\n1\n2\n3\n4\n5\n")
    (sitting,) = ucat("report", bank, "--json").json["sittings"]
    right = [answer["right"] for answer in sitting["answers"]]
    score = sum(right) + (0 if right[-1] else 0.5)
    assert sitting["own_score"] == {"name": "flexilevel score", "value": score}
    assert f"(flexilevel score) is {score:g}." in " ".join(
        ucat("report", bank, "--student", "Ann").out.split()
    )
    ucat("export", bank, "--grades", tmp_path / "grades.csv")
    (row,) = csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())
    assert float(row["Own score"]) == score
