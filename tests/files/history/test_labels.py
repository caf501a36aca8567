from datetime import UTC, datetime

from tests.classes import course_of
from tests.support import make_bank, make_sitting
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
