from datetime import UTC, datetime

from tests.classes import course_of
from tests.school import school
from tests.support import make_bank, make_sitting
from ucat.files.cipher import Keys
from ucat.files.history.index import start_of_test
from ucat.files.history.labels import SittingLabel


def test_only_the_wanted_sittings_and_the_first_are_read(tmp_path):
    bank, date = make_bank(), datetime(2026, 3, 2, 9, tzinfo=UTC)
    sittings = [
        make_sitting(bank, name, {1: 2}, class_name=group, test="Week 1", date=date)
        for name, group in [("Ann", "8A"), ("Class: 8B", "8A"), ("Cy", "8B")]
    ]
    history = course_of(tmp_path, bank, sittings).history
    labels = list(history.labels())
    assert labels[2] == SittingLabel("Cy", "", "8B", "Week 1", "", "2026-03-02")
    assert labels == list(map(SittingLabel.of, sittings))
    found = history.read(wanted=lambda label: label.class_name == "8B")
    assert [sitting.name for sitting in found.sittings] == ["Ann", "Cy"]


def test_reading_can_start_at_a_tests_first_sitting(tmp_path, passphrase):
    history = school(tmp_path, keys=Keys(passphrase)).history
    for test, left in [("week 1", 6), ("Warm-up", 3), ("Week 2", 2), ("Week 3", 0)]:
        with history.open(start=start_of_test(history, test)) as contents:
            assert list(history.sittings(contents)) == history.read().sittings[6 - left :]
