from dataclasses import replace

import numpy as np

from tests.kinds import typed_question
from tests.sitting import read_on
from tests.support import make_bank, write_bank, wrong_of
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.display import html
from ucat.classroom.display.figures import UNITS
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.statistics.typed_answers import grouped
from ucat.classroom.reports.views.details import whole_question
from ucat.classroom.results.keys import accept_typed
from ucat.classroom.sitting import steps
from ucat.classroom.sitting.room import Room
from ucat.records import Bank

THIRD = typed_question(13, r"What is \(\frac{1}{3}\) m, in m?", "0.333", unit="m")


def test_ways_of_typing_one_answer_are_one_group():
    groups = grouped(THIRD, ["0.333", "1/2", ".5", "0,50 m", "1/2"], np.zeros(5))
    assert [(g.text, g.times, g.right) for g in groups] == [("1/2", 4, False), ("0.333", 1, True)]


def test_a_right_answer_that_the_key_lacks_is_found_and_a_common_mistake_is_not():
    rng, found, false_alarms = np.random.default_rng(1), 0, 0
    for _ in range(200):
        ability = rng.normal(0, 1, 100)
        knows = rng.random(100) < 1 / (1 + np.exp(-ability))
        right = rng.choice(["0.333", "1/3"], 100)
        texts = np.where(knows, right, rng.choice(["3", "0.3", "13"], 100)).tolist()
        likely = {group.text for group in grouped(THIRD, texts, ability) if group.likely}
        found += "1/3" in likely
        false_alarms += bool(likely - {"1/3"})
    assert found > 160 and false_alarms < 10


def test_accepting_an_answer_marks_the_past_again(tmp_path, no_sync):
    course = Course(write_bank(tmp_path, Bank((*make_bank(12, 85, 115), THIRD))))
    room = Room(course, Settings().override(length=13))
    for number in range(12):
        live, level = read_on(room.begin(f"Student {number}")), 11 if number < 6 else 2
        while isinstance(live.step, steps.Asking):
            question = course.bank[live.step.question.id]
            chosen = question.key if question.id <= level else wrong_of(question.id)
            text = "1/3 m" if level > 6 else str(number)
            live.submit(live.step.id, text if question.is_typed else chosen)
        live.file()
    row = make_report(course).questions[-1]
    assert 'students type "1/3 m"' in row.flags["typed answer"]
    html.write_report(page := tmp_path / "page.html", "T", [list(whole_question(row, UNITS))])
    assert "<mfrac>" in page.read_text("utf-8")

    mended = accept_typed(course, row.question, "1/3 m")
    assert (mended.measures, mended.without_choice) == (6, 0)
    assert replace(course.bank[13], accepted=THIRD.accepted) == THIRD
    row = make_report(course).questions[-1]
    assert (row.right, row.likely_right) == (6, [])
    raised = [s.revised.ability > s.measure.ability for s in course.read_history().sittings[:6]]
    assert raised == [True] * 6
