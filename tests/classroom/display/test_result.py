from dataclasses import replace

import pytest

from tests.school import ANN_A, BANK, sat
from ucat import api
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.storage import named_designs
from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.display.path_chart import path_chart
from ucat.classroom.display.result import answer_of, band_of, result_lines, row_of
from ucat.classroom.sitting.supervisor_lock import SupervisorLock
from ucat.errors import UcatError
from ucat.records import Bank, Ended, Measure, Question, Sitting

FIGURE_5 = [
    (96, 1),
    (99, 1),
    (104, 0),
    (114, 1),
    (106, 0),
    (111, 1),
    (105, 1),
    (109, 0),
    (85, 0),
    (103, 1),
]


def test_linacres_figure_5():
    bank = Bank(tuple(Question(n, "?", ("a", "b"), 1, d) for n, (d, _) in enumerate(FIGURE_5)))
    measure = Measure(108.05, 6.81)
    answers = [answer_of(bank[n], 2 - right, measure) for n, (_, right) in enumerate(FIGURE_5)]
    sitting = Sitting(
        id="1", name="Fred", answers=tuple(answers), measure=measure, ended=Ended.PRECISION
    )
    assert [row for row in map(row_of, answers) if "SURPRISINGLY" in row[3]] == [
        ("8", "85", "2", "SURPRISINGLY WRONG")
    ]
    assert result_lines(sitting, {}) == [
        "Fred scored in the range from 101 to 115, at about 108, after 10 questions."
    ]
    low, high, middle, *_ = path_chart(sitting, bank, design_of(sitting)).series
    assert [line.y[-1] for line in (low, middle, high)] == pytest.approx(
        [101.24, 108.05, 114.86], abs=0.01
    )


@pytest.mark.parametrize(
    ("ability", "said"),
    [(112, "B1"), (106, "B1 (the range also reaches A2)"), (80, "below A2")],
)
def test_a_band_says_when_the_range_straddles_two(ability, said):
    assert band_of(Measure(ability, 4), {"B1": 105, "A2": 90}) == said


def test_the_locks_delay_grows_and_holds_even_for_the_right_pin():
    now = [0.0]
    lock = SupervisorLock.with_pin("2468", "2468")
    lock._clock = lambda: now[0]
    for delay in (1, 2, 4, 8):
        with pytest.raises(UcatError, match=f"Wrong PIN. Wait {delay} second"):
            lock.open("1111")
        now[0] += delay - 0.1
        with pytest.raises(UcatError, match=r"^Wait"):
            lock.open("2468")
        now[0] += 0.2
    assert lock.open("2468")


@pytest.mark.parametrize("name", ["owen", "wright", "bayesian"])
def test_the_path_ends_at_the_measure_that_the_sittings_own_design_gave(name):
    bank = Bank(tuple(Question(n, "?", ("a", "b"), 1, 70 + 10 * n) for n in range(9)))
    design, points = named_designs()[name], {4: 1, 6: 1, 8: 0, 7: 1}
    measure = api.score(bank, points, design).measure
    answers = tuple(answer_of(bank[n], 2 - right, measure) for n, right in points.items())
    sitting = Sitting(
        id="1",
        name="Ann",
        answers=answers,
        measure=measure,
        ended=Ended.STOPPED,
        design_data=to_data(design),
    )
    middle = path_chart(sitting, bank, design_of(sitting)).series[2]
    assert middle.y[-1] == pytest.approx(measure.ability, abs=0.01)


def test_a_count_of_the_whole_bank_is_not_called_about():
    sitting = sat(ANN_A, "Week 1", 2, 100 * 10 / 12 + 0.01)  # 10 right of 12
    bank = Bank(tuple(BANK[answer.id] for answer in sitting.answers))
    assert result_lines(sitting, {}, bank=bank)[1] == "That is 83% of the whole bank."
    shorter = replace(sitting, answers=sitting.answers[:-1])
    assert result_lines(shorter, {}, bank=bank)[1] == "That is about 83% of the whole bank."
