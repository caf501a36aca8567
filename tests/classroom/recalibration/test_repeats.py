import pytest

from tests.support import key_of, make_bank, make_sitting, write_bank, wrong_of
from ucat.classroom.course.course import Course
from ucat.classroom.recalibration.evidence import gather
from ucat.progress import silent


@pytest.mark.parametrize(
    ("rules", "repeats"), [('{"practice": true}', 12), ('{"feedback": "answers"}', 12), ("{}", 0)]
)
def test_an_answer_after_its_key_was_shown_calibrates_nothing(tmp_path, no_sync, rules, repeats):
    bank = make_bank(8)
    course = Course(write_bank(tmp_path, bank))
    goes = [({1: wrong_of(1), 2: wrong_of(2), 3: key_of(3)}, rules, str.title)]
    goes.append(({1: key_of(1), 2: key_of(2), 4: wrong_of(4)}, "{}", str.upper))
    course.add_sittings(
        make_sitting(
            bank, spelt(name), choices, id=f"{name}{go}", design_data="{}", rules_data=given
        )
        for go, (choices, given, spelt) in enumerate(goes)
        for name in ("ann", "ben", "cy", "dee", "eve", "flo")
    )
    evidence = gather(course, silent)
    trusted = evidence.trusted
    assert (len(evidence.answers), len(trusted.score)) == (36, 36 - repeats)
    assert trusted.score[trusted.question < 2].sum() == 12 - repeats
    assert sum(each.number for each in evidence.left_out) == repeats
