from tests.support import ROOT, make_bank, write_bank


def test_check_describes_gaps_and_precision(ucat, tmp_path):
    narrow = ucat("check", write_bank(tmp_path, make_bank(20, 90, 109)), "--design", "original").out
    assert "lacking at 70 to 89 and 110 to 129" in narrow
    assert "can't be reached at 70 to 75 and 125 to 130" in narrow
    tiny = write_bank(tmp_path, make_bank(8))
    assert (
        "can't be reached: it takes at least 9" in ucat("check", tiny, "--design", "original").out
    )
    # With a floor of 0.2, a question tells 0.15 at best: (1/0.7² − 1/1.5²)/0.15.
    assert "it takes at least 11" in ucat("check", tiny).out
    assert "Blind guessing gets 20% right. The marks allow" in ucat("check", tiny).out
    first = ucat("check", tiny, "--json").json["questions"][0]
    assert (first["id"], first["key"], first["difficulty"], len(first["options"])) == (1, 2, 70, 5)


def test_a_typed_question_has_no_options_and_a_null_key(ucat):
    questions = ucat("check", ROOT / "banks/science.txt", "--json").json["questions"]
    shapes = {(each["kind"], "options" in each, each["key"] is None) for each in questions}
    assert shapes == {("choice", True, False), ("number", False, True), ("text", False, True)}
