import pytest

from ucat.classroom.course.settings.forms import row_for
from ucat.errors import UcatError


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("time_limit", "45", 45),
        ("time_limit", "45 Minutes", 45),
        ("time_limit", "7,5min", 7.5),
        ("length", "20 questions", 20),
        ("max_exposure", "20 percent", 0.2),
        ("extra_time", "Ann Lee: 10 mins", {"Ann Lee": 10}),
    ],
)
def test_a_number_may_have_its_unit(name, typed, value):
    assert row_for(name).read(typed) == value


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("time_limit", "1 hour"),
        ("time_limit", "2h"),
        ("time_limit", "90 s"),
        ("extra_time", "Ann Lee: 1 hour"),
        ("extra_time", "Ann Lee: 25 percent"),
        ("start", "1 logit"),
        ("max_length", "1,000"),
    ],
)
def test_another_unit_or_an_unclear_comma_is_refused(name, typed):
    with pytest.raises(UcatError, match="Type"):
        row_for(name).read(typed)
